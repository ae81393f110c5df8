//! Go to definition, and find references.

use datac_core::link::tags;
use datac_host::files::Matches;
use datac_schema::diagnostic::Span;
use serde_json::Value;

use super::mentions::{self, Role, Symbol};
use super::view::{Point, View};
use super::{expected, project_file};

pub(super) fn definition(view: &mut View<'_>, point: &Point) -> Option<Value> {
    let spans = match mentions::at(view, point).first().map(|mention| mention.symbol) {
        Some(Symbol::Tag(tag)) => vec![tag_declaration(view, tag)?],
        Some(symbol) => vec![view.locator.span(symbol.key(view.schema)?.0)],
        None if view.is_project_file(&point.file) => match project_file::named(view, point) {
            Some(name) => vec![name.span.clone()],
            None => project_file::source_files(view, point),
        },
        None => vec![expected::declaration(view, point)?.0.span.clone()],
    };
    Some(spans.iter().map(|span| view.location_of(span)).collect())
}

pub(super) fn references(view: &mut View<'_>, point: &Point, with_definition: bool) -> Option<Value> {
    let symbol = mentions::at(view, point).first()?.symbol;
    let wanted =
        mentions::of(view, symbol).into_iter().filter(|mention| with_definition || mention.role == Role::Use);
    Some(wanted.map(|mention| view.location_of(&mention.span)).collect())
}

/// The registry keeps no places, so this is the first place that lists the whole name.
fn tag_declaration(view: &mut View<'_>, tag: u32) -> Option<Span> {
    let (db, declared) = (view.db, &view.schema.tags);
    let name = &tags(db).tags[tag as usize].name;
    let listed = declared.listed.iter().find(|entry| entry.0 == *name).map(|entry| entry.1.clone());
    let mut files = declared.files.iter().flat_map(|(pattern, _)| match db.glob(pattern) {
        Matches::Files(files) => &files[..],
        _ => &[],
    });
    listed.or_else(|| {
        files.find_map(|file| {
            let lines = view.places.of(&Span::start_of(file)).text;
            let start = whole_words(&lines.text, name).next()?;
            Some(Span::new(file, start as u32, (start + name.len()) as u32))
        })
    })
}

/// Where a name is written, other than as a part of a longer one.
pub(super) fn whole_words<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_inside = |character: char| character.is_alphanumeric() || matches!(character, '_' | '.');
    let starts = text.match_indices(name).map(|found| found.0);
    starts.filter(move |&start| {
        !text[..start].ends_with(is_inside) && !text[start + name.len()..].starts_with(is_inside)
    })
}
