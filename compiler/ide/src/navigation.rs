//! Go to definition, and find references.

use datac_core::diagnostics::Location;
use datac_core::link::tags;
use datac_host::files::Matches;
use datac_schema::diagnostic::Span;

use crate::mentions::{self, Role, Symbol};
use crate::view::{Point, View};
use crate::{expected, project_file};

pub fn definition(view: &mut View<'_>, point: &Point) -> Option<Vec<Location>> {
    let spans = match mentions::at(view, point).first().map(|mention| mention.symbol) {
        Some(Symbol::Tag(tag)) => vec![tag_declaration(view, tag)?],
        Some(symbol) => vec![view.locator.span(symbol.key(view.schema)?.0)],
        None if view.is_project_file(&point.file) => match project_file::named(view, point) {
            Some(name) => vec![name.span.clone()],
            None => project_file::source_files(view, point),
        },
        None => vec![expected::declaration(view, point)?.0.span.clone()],
    };
    Some(spans.iter().map(|span| view.places.of(span)).collect())
}

pub fn references(view: &mut View<'_>, point: &Point, with_definition: bool) -> Option<Vec<Location>> {
    let symbol = mentions::at(view, point).first()?.symbol;
    let wanted =
        mentions::of(view, symbol).into_iter().filter(|mention| with_definition || mention.role == Role::Use);
    Some(wanted.map(|mention| view.places.of(&mention.span)).collect())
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
    listed.or_else(|| files.find_map(|file| view.whole_words(file, name).into_iter().next()))
}
