//! Reads a file of any format, and finds where its rows are.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use datac_read::text::{decode, foreign_lines};
use datac_read::{Documents, Item, ReadError, ReadResult, Reader};
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{Format, PARENT};
use datac_schema::names::is_note;

use super::data::{Arrangement, Datum, Node, Origin, Sample};
use super::grids;
use super::words::{ends_with_any, likeness, mean, member_names, scalar};

/// Members that describe a file rather than hold its data.
const ABOUT_THE_FILE: [&str; 3] = ["$schema", "version", "comment"];

/// `legacy` is the encoding of the folder's files that are not Unicode.
pub(super) fn read(
    file: &Arc<str>,
    format: Format,
    bytes: Vec<u8>,
    legacy: Option<&str>,
) -> Result<Vec<Sample>, Box<Diagnostic>> {
    let diagnose = |error: Box<ReadError>| Box::new(error.in_file(file));
    let origin = Rc::new(Origin { file: file.clone(), sheet: None });
    let encoding = legacy.filter(|_| decode(bytes.clone(), None).1.is_some());
    let mut parts = match Reader::of(format) {
        Reader::Workbook => return grids::sheets(file, format, &bytes),
        Reader::Delimited(delimiters) => {
            let text = text_of(bytes, encoding).map_err(diagnose)?;
            Vec::from_iter(grids::csv(&text, delimiters, &origin).map_err(diagnose)?)
        }
        Reader::Documents(documents) => {
            let text = text_of(bytes, encoding).map_err(diagnose)?;
            parts(file, values(&text, documents, &origin).map_err(diagnose)?)?
        }
    };
    for part in &mut parts {
        part.options.extend(encoding.map(|encoding| ("encoding", encoding.to_owned())));
    }
    Ok(parts)
}

fn text_of(bytes: Vec<u8>, encoding: Option<&str>) -> ReadResult<String> {
    match decode(bytes, encoding) {
        (_, Some(error)) if error.code == Code::Encoding => {
            Err(error.help("save it as UTF-8, or name its encoding, as in `--encoding windows-1252`"))
        }
        (text, error) => error.or_else(|| foreign_lines(&text)).map_or(Ok(text), Err),
    }
}

/// The file's top values, and whether they came in a list.
fn values(text: &str, documents: &dyn Documents, origin: &Rc<Origin>) -> ReadResult<(Vec<Node>, bool)> {
    let (mut values, mut is_list) = (Vec::new(), documents.has_row_per_line());
    let mut keep = |item: Item<'_>| {
        let (Item::Element(value) | Item::Document(value)) = item;
        let node = Node::of(value, origin, None);
        is_list |= node.is_list() || matches!(item, Item::Element(_));
        match node.datum {
            Datum::List(elements) if matches!(item, Item::Document(_)) => values.extend(elements),
            Datum::Null => {}
            _ => values.push(node),
        }
    };
    let error = documents.read(text, &mut keep).errors().into_iter().next();
    error.map_or(Ok((values, is_list)), |error| Err(Box::new(error)))
}

fn parts(file: &Arc<str>, (values, is_list): (Vec<Node>, bool)) -> Result<Vec<Sample>, Box<Diagnostic>> {
    if let Some(odd) = values.iter().find(|value| !value.is_map()) {
        let error = Diagnostic::error(Code::WrongType, odd.span(), "this is not a row");
        return Err(Box::new(error.help("a row is a mapping from the names of fields to their values")));
    }
    Ok(match values.as_slice() {
        [] => Vec::new(),
        [only] if !is_list && only.member("datac").is_some() => Vec::new(),
        [only] if !is_list => wrapped(file, only)
            .or_else(|| Some(vec![keyed(file, only)?]))
            .unwrap_or_else(|| vec![Sample::new(file, Arrangement::Single, values)]),
        _ => vec![listed(file, None, values)],
    })
}

fn holds_rows(value: &Node) -> bool {
    value.is_list() && !value.elements().is_empty() && value.elements().iter().all(Node::is_map)
}

/// A list of rows, or of the groups that they lie in.
fn listed(file: &Arc<str>, at: Option<&str>, rows: Vec<Node>) -> Sample {
    let (inner, rows) = grouped(&rows).map_or((None, rows), |(name, rows)| (Some(format!("*.{name}")), rows));
    let at = Vec::from_iter(at.into_iter().chain(inner.as_deref())).join(".");
    let options = Vec::from_iter((!at.is_empty()).then(|| ("at", scalar(&at))));
    Sample { options, ..Sample::new(file, Arrangement::List, rows) }
}

/// `[{era: ancient, techs: [{name: ...}]}]`: groups with no name of their own, around rows that have one.
/// Each row gets its group's other members.
fn grouped(groups: &[Node]) -> Option<(Rc<str>, Vec<Node>)> {
    const NAMES: [&str; 3] = ["id", "key", "name"];
    let name = &groups.first()?.members().iter().find(|member| holds_rows(&member.1))?.0;
    let mut rows = Vec::new();
    for group in groups {
        let (inner, own): (Vec<_>, Vec<_>) = group.members().iter().partition(|member| member.0 == *name);
        let is_plain =
            |member: &&(Rc<str>, Node)| !member.1.any(&Node::is_map) && !ends_with_any(&member.0, &NAMES);
        let [(_, inner)] = inner[..] else { return None };
        let has_dots = group.members().iter().any(|member| member.0.contains('.'));
        (inner.is_list()
            && inner.elements().iter().all(Node::is_map)
            && own.iter().all(is_plain)
            && !has_dots)
            .then_some(())?;
        let own = own.iter().filter(|member| !is_note(&member.0));
        let own = Vec::from_iter(own.map(|(name, value)| (format!("{PARENT}{name}").into(), value.clone())));
        rows.extend(
            inner.elements().iter().map(|row| row.beside(Datum::Map([row.members(), &own].concat()))),
        );
    }
    let tells_apart = |name: &&str| {
        let mut seen = BTreeSet::new();
        rows.iter().all(|row| row.member(name).and_then(Node::text).is_some_and(|key| seen.insert(key)))
    };
    NAMES.iter().any(tells_apart).then(|| (name.clone(), rows))
}

/// `{weapons: [...], armor: [...]}`: a table under each member.
fn wrapped(file: &Arc<str>, document: &Node) -> Option<Vec<Sample>> {
    let is_about =
        |(name, value): &&(Rc<str>, Node)| ABOUT_THE_FILE.contains(&&**name) && value.text().is_some();
    let tables: Vec<_> = document.members().iter().filter(|member| !is_about(member)).collect();
    let part = |(name, value): &&(Rc<str>, Node)| {
        let mut part = match holds_rows(value) {
            true => listed(file, Some(name), value.elements().to_vec()),
            false => keyed(file, value).map(|part| Sample {
                options: [vec![("at", scalar(name))], part.options].concat(),
                ..part
            })?,
        };
        part.name = (tables.len() > 1).then(|| name.to_string());
        (!name.contains('.')).then_some(part)
    };
    tables.iter().map(part).collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())
}

/// `{wolf: {...}, rat: {...}}`, where the mappings are alike.
fn keyed(file: &Arc<str>, mapping: &Node) -> Option<Sample> {
    let entries: Vec<_> = mapping.members().iter().filter(|entry| &*entry.0 != "$schema").collect();
    let names: Vec<_> = entries.iter().map(|entry| member_names([&entry.1])).collect();
    if entries.len() < 2 || !entries.iter().all(|entry| entry.1.is_map()) || mean(&likeness(&names)) < 0.5 {
        return None;
    }
    let is_free = |name: &&str| {
        entries.iter().all(|(key, row)| row.member(name).is_none_or(|own| own.text() == Some(key)))
    };
    let name: Rc<str> = ["id", "key", "row_key"].into_iter().find(is_free)?.into();
    let row = |(key, row): &&(Rc<str>, Node)| {
        let others = row.members().iter().filter(|member| member.0 != name).cloned();
        let key = (name.clone(), row.beside(Datum::Bare((**key).into())));
        row.beside(Datum::Map(std::iter::once(key).chain(others).collect()))
    };
    let rows = entries.iter().map(row).collect();
    Some(Sample {
        options: vec![("keyed", "true".to_owned())],
        ..Sample::new(file, Arrangement::Keyed, rows)
    })
}
