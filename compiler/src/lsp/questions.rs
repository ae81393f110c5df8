//! Answers the requests about a place in a file.

use std::collections::HashMap;

use datac_ide::{self as ide, Completions, Kind, View};
use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, Hover, LspRequestMethod as Method, MarkupContent,
    MarkupKind, PrepareRenamePlaceholder, Range, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
};
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol::{offset, path_of, range};
use super::workspace::Workspace;

/// A request's result, or why it is refused.
pub(super) type Answer = Result<Value, (ErrorCode, String)>;

enum Question<'a> {
    Completion,
    Hover,
    Definition,
    /// Whether the definition counts as one.
    References(bool),
    PrepareRename,
    Rename(&'a str),
}

/// `warn` takes what the user should be shown besides.
pub(super) fn answer(
    workspace: &Workspace,
    method: &str,
    params: &Value,
    warn: impl FnMut(String),
) -> Answer {
    // These are read one by one, as editors leave out some of what the protocol requires.
    let question = match Method::from(method) {
        Method::TextDocumentCompletion => Question::Completion,
        Method::TextDocumentHover => Question::Hover,
        Method::TextDocumentDefinition => Question::Definition,
        Method::TextDocumentReferences => {
            Question::References(params["context"]["includeDeclaration"] == true)
        }
        Method::TextDocumentPrepareRename => Question::PrepareRename,
        Method::TextDocumentRename => Question::Rename(params["newName"].as_str().unwrap_or_default()),
        _ => return Err((ErrorCode::MethodNotFound, format!("datac has no `{method}`"))),
    };
    let place = TextDocumentPositionParams::deserialize(params)
        .map_err(|_| (ErrorCode::InvalidParams, "expected a `textDocument` and a `position`".to_owned()))?;
    let Some((session, file)) = path_of(&place.text_document.uri.0).and_then(|path| workspace.owner(&path))
    else {
        return Ok(Value::Null);
    };
    let (view, mut locator) = (&mut View::new(session.db()), workspace.locator(session));
    let lines = view.lines(&file);
    let point = &view.point(file, offset(&lines, place.position, workspace.columns));
    let range = |bytes| range(&lines, bytes, workspace.columns);
    let locate = |places: Vec<_>| Vec::from_iter(places.iter().map(&mut locator));
    let refused = |reason| (ErrorCode::RequestFailed, reason);
    Ok(match question {
        Question::Completion => {
            json!(ide::complete(view, point).map(|found| list(range(found.bytes.clone()), found)))
        }
        Question::Hover => {
            let markdown = |text| Hover::new(MarkupContent::new(MarkupKind::Markdown, text).into(), None);
            json!(ide::hover(view, point).map(markdown))
        }
        Question::Definition => json!(ide::definition(view, point).map(locate)),
        Question::References(with_definition) => {
            json!(ide::references(view, point, with_definition).map(locate))
        }
        Question::PrepareRename => {
            let (key, bytes) = ide::prepare_rename(view, point).map_err(refused)?;
            json!(PrepareRenamePlaceholder::new(range(bytes), key))
        }
        Question::Rename(new) => {
            let renaming = ide::rename(view, point, new).map_err(refused)?;
            renaming.warnings.into_iter().for_each(warn);
            let mut changes: HashMap<_, Vec<_>> = HashMap::new();
            for (place, text) in renaming.edits {
                let location = locator(&place);
                changes.entry(location.uri).or_default().push(TextEdit::new(location.range, text));
            }
            json!(WorkspaceEdit::new(Some(changes), None, None))
        }
    })
}

fn list(range: Range, found: Completions) -> CompletionList {
    let items = found.offers.into_iter().enumerate().map(|(position, (offer, written))| CompletionItem {
        label: offer.text,
        kind: Some(match offer.kind {
            Kind::Field => CompletionItemKind::Field,
            Kind::Type => CompletionItemKind::Class,
            Kind::Literal => CompletionItemKind::Value,
            Kind::Asset => CompletionItemKind::File,
            Kind::Key => CompletionItemKind::Reference,
            Kind::Member => CompletionItemKind::EnumMember,
        }),
        detail: offer.detail,
        documentation: offer.doc.map(Into::into),
        sort_text: Some(format!("{position:04}")),
        text_edit: Some(TextEdit::new(range, written).into()),
        ..CompletionItem::default()
    });
    CompletionList::new(found.is_incomplete, None, None, items.collect())
}
