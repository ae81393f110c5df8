//! Gathers a table's rows from its files, then applies inheritance and a target's overrides.

mod chunks;
mod keys;
mod layers;
mod lineage;
mod merge;

use std::sync::Arc;

pub use chunks::Placement;
pub(crate) use chunks::placement;
use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::{Schema, SourceId, TableId, Type};
pub use keys::{Keys, keys};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::{find_files, project, readers_of, schema};
use crate::rows::{Edition, KeyBytes, Rows, Segment, Slot, row_key_text};
use crate::typing::{Locator, file_rows};

/// With overrides, the diagnostics are those of the overrides alone.
#[apply(query)]
pub fn rows(db: &dyn Db, edition: Edition) -> Rows {
    let schema = schema(db);
    let table = &schema[edition.table];
    if table.broken {
        return Rows { incomplete: true, ..Rows::default() };
    }
    if edition.overrides.is_some() {
        let (plain, overrides) =
            (rows(db, Edition::plain(edition.table)), gather(db, edition.override_sources(schema)));
        return timed(db, Stage::Merge, &table.name.text, || {
            merge::overridden(db, edition.table, plain, overrides)
        });
    }
    let written = gather(db, table.sources.iter().copied());
    match table.inherit {
        Some(_) => timed(db, Stage::Merge, &table.name.text, || merge::inherited(db, edition.table, written)),
        None => written,
    }
}

fn gather(db: &dyn Db, sources: impl Iterator<Item = SourceId>) -> Rows {
    let (schema, mut rows) = (schema(db), Rows::default());
    for source in sources {
        let files = find_files(db, &schema[source].path, &schema[source].span, &mut rows.diagnostics);
        rows.incomplete |= files.is_empty();
        let read = files.iter().flat_map(|path| file_rows(db, path.clone()));
        for from_file in read.filter(|from_file| from_file.source == source) {
            rows.segments
                .extend(from_file.segments.iter().map(|segment| with_keys_settled(db, segment.clone())));
            rows.diagnostics.extend(from_file.diagnostics.iter().cloned());
            rows.incomplete |= from_file.incomplete;
        }
    }
    let is_read =
        |file: &Arc<str>| !readers_of(db, file.clone()).is_empty() || project(db).files.contains(file);
    rows.diagnostics.retain(|found| found.code != Code::SkippedFile || !is_read(&found.related[0].span.file));
    rows
}

/// A key that is a reference takes the spelling of the row that it names, before any two keys are compared.
fn with_keys_settled(db: &dyn Db, mut segment: Segment) -> Segment {
    let (schema, written) = (schema(db), segment.block.clone());
    let table = schema[segment.source].table;
    let links = schema[table].key.iter().flat_map(|&position| schema.row_fields(table)[position].ty.links());
    for link in links.filter(|&link| schema[link].key.contains(&Type::String)) {
        let tables: Vec<&Keys> = schema[link].tables().iter().map(|&table| keys(db, table)).collect();
        if !segment.ignores_case && !tables.iter().any(|keys| keys.ignores_case) {
            continue;
        }
        for used in written.links.iter().filter(|used| used.link == link) {
            let (value, mut key) = (Slot { owner: &*written, index: used.slot }, KeyBytes::default());
            key.push(schema, value, &Type::Link(link));
            let found = tables.iter().find_map(|keys| Some((keys, keys.find(&key, segment.ignores_case)?)));
            for (slot, part) in found.into_iter().flat_map(|(keys, row)| (used.key..).zip(keys.parts(row))) {
                segment.respell(slot, part.as_str());
            }
        }
    }
    segment
}

pub(crate) fn duplicate_key<'db>(
    locator: &mut Locator<'db>,
    schema: &Schema,
    table: TableId,
    row: Slot<'db, Segment>,
    first: Slot<'db, Segment>,
) -> Diagnostic {
    let key = row_key_text(schema, table, row).map_or("row".to_owned(), |key| format!("row {}", quote(&key)));
    let first = locator.span(locator.row_mark(first));
    let error = locator.error(
        Code::DuplicateKey,
        locator.row_mark(row),
        format!("`{}` has a {key} already", schema[table].name),
    );
    error.related(first, "the first is here")
}
