//! Tells the editor of each file whose diagnostics have changed.

use std::collections::BTreeMap;

use datac_core::diagnostics::{Located, Location, locate};
use gen_lsp_types::{
    self as lsp, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, PublishDiagnosticsParams, Uri,
};

use super::workspace::Workspace;

/// A wrong type in the schema faults every row, and editors stall on so many.
const MOST_IN_A_FILE: usize = 500;

/// What the editor is showing, by URI.
#[derive(Default)]
pub(super) struct Published(BTreeMap<String, Vec<Diagnostic>>);

type ToLocation<'a> = dyn FnMut(&Location) -> lsp::Location + 'a;

impl Published {
    pub(super) fn update(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut now: BTreeMap<_, _> = self.0.keys().map(|uri| (uri.clone(), Vec::new())).collect();
        for (found, session) in workspace.check().into_iter().zip(workspace.sessions()) {
            let (located, locator) = (locate(session.db(), found), &mut workspace.locator(session));
            for in_file in located.chunk_by(|a, b| a.place.file == b.place.file) {
                now.entry(locator(&in_file[0].place).uri.0)
                    .or_default()
                    .extend(diagnostics(locator, in_file));
            }
        }
        let changed = now.iter().filter(|(uri, found)| self.0.get(*uri) != Some(found));
        let changed = changed
            .map(|(uri, found)| PublishDiagnosticsParams::new(Uri(uri.clone()), None, found.clone()))
            .collect();
        now.retain(|_, found| !found.is_empty());
        self.0 = now;
        changed
    }
}

fn diagnostics(locator: &mut ToLocation<'_>, in_file: &[Located]) -> Vec<Diagnostic> {
    let mut shown: Vec<&Located> = in_file.iter().collect();
    shown.sort_by_key(|located| !located.diagnostic.is_error());
    let rest = shown.get(MOST_IN_A_FILE).map(|next| Diagnostic {
        range: locator(&next.place).range,
        severity: Some(DiagnosticSeverity::Information),
        source: Some("datac".to_owned()),
        message: format!("{} more in this file; `datac check` lists them", shown.len() - MOST_IN_A_FILE)
            .into(),
        ..Diagnostic::default()
    });
    shown.iter().take(MOST_IN_A_FILE).map(|located| diagnostic(locator, located)).chain(rest).collect()
}

fn diagnostic(locator: &mut ToLocation<'_>, Located { diagnostic, place, related }: &Located) -> Diagnostic {
    let cell = place.sheet.as_ref().zip(place.cell()).map(|(sheet, cell)| format!("{sheet}!{cell}: "));
    let notes: String =
        diagnostic.label.iter().chain(&diagnostic.help).flat_map(|note| ["\n", note]).collect();
    let related = (related.iter().zip(&diagnostic.related))
        .map(|(place, related)| DiagnosticRelatedInformation::new(locator(place), related.message.clone()));
    Diagnostic {
        related_information: Some(related.collect()),
        range: locator(place).range,
        severity: Some(if diagnostic.is_error() {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        code: Some(diagnostic.code.name().into()),
        source: Some("datac".to_owned()),
        message: format!("{}{}{notes}", cell.unwrap_or_default(), diagnostic.message).into(),
        ..Diagnostic::default()
    }
}
