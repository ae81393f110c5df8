//! Gathers a table's rows from its files, then applies inheritance and layers.

mod aliases;
mod changes;
mod chunks;
mod groups;
mod keys;
mod lineage;
mod merge;
mod merger;
mod origins;
mod parents;
mod pieces;
mod shipped;
mod stack;
mod streamed;
mod written;

use std::sync::Arc;

pub(crate) use aliases::renamed_row;
pub use aliases::{Aliases, aliases};
pub use chunks::{Placement, chunk_of};
pub(crate) use chunks::{Placements, placement};
use datac_schema::diagnostic::{Code, Diagnostic, Severity, quote};
use datac_schema::model::{Schema, SourceId, TableId, Type};
pub(crate) use keys::{COLLISION, key_hashes};
pub use keys::{Keys, keys};
pub use origins::{Origin, origins};
pub(crate) use pieces::pieces;
pub(crate) use shipped::{Overridables, shipped_aliases, shipped_part, shipped_rows};
pub(crate) use stack::own_keys;
pub(crate) use streamed::{
    Listed, are_settled, for_each_stretch, has_text, may_be_streamed, stretch_query, stretch_rows, stretches,
};
pub(crate) use written::{Edit, edits, layer_rows};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::{find_files, layers_on, project, readers_of, schema};
use crate::rows::{Edition, KeyBytes, Rows, Segment, Slot, row_key_text, show};
use crate::typing::{Locator, SourceRows, source_rows};

/// Makes the rows of a source that has `generate`. Its lists may read finished tables, so the stage that
/// finishes tables supplies this. The schema sees to it that none of them needs these rows.
pub(crate) struct Generator(pub(crate) fn(&dyn Db, SourceId) -> &SourceRows);

inventory::collect!(Generator);

/// A table's rows, with its target's overrides and then the layers that are on.
pub fn rows(db: &dyn Db, edition: Edition) -> &Rows {
    if is_layered(db, edition) { stack::layered(db, edition) } else { own_rows(db, edition.table) }
}

pub(crate) fn is_layered(db: &dyn Db, edition: Edition) -> bool {
    let has_layers = edition.override_layer(schema(db)).is_some() || !layers_on(db, edition.table).is_empty();
    has_layers && !schema(db)[edition.table].broken
}

/// As the table's own sources have them.
#[apply(query)]
pub(crate) fn own_rows(db: &dyn Db, id: TableId) -> Rows {
    let (schema, table) = (schema(db), &schema(db)[id]);
    if table.broken {
        return Rows { incomplete: true, ..Rows::default() };
    }
    let is_shipped = |source: &SourceId| schema.is_kit() && schema[*source].path.is_empty();
    let written = gather(db, table.sources.iter().copied().filter(|source| !is_shipped(source)));
    let mut rows = match table.inherit {
        Some(_) => timed(db, Stage::Merge, &table.name.text, || merge::inherited(db, id, written)),
        None if table.is_script() => groups::joined(schema, id, written),
        None => written,
    };
    for shipped in table.sources.iter().filter(|source| is_shipped(source)).map(|&it| shipped_rows(db, it)) {
        rows.segments.extend(shipped.segments.iter().cloned());
        rows.incomplete |= shipped.is_damaged;
    }
    rows
}

fn gather(db: &dyn Db, sources: impl Iterator<Item = SourceId>) -> Rows {
    let (schema, mut rows) = (schema(db), Rows::default());
    for source in sources {
        let read: Vec<&SourceRows> = if schema[source].generate.is_empty() {
            let files = find_files(db, &schema[source].path, &schema[source].span, &mut rows.diagnostics);
            files.iter().filter_map(|path| source_rows(db, path, source)).collect()
        } else {
            inventory::iter::<Generator>().map(|generator| generator.0(db, source)).collect()
        };
        rows.incomplete |= read.is_empty();
        for from_file in read {
            let settled = from_file
                .segments
                .iter()
                .map(|segment| with_keys_settled(db, segment, &mut rows.diagnostics));
            rows.segments.extend(settled);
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
fn with_keys_settled<'db>(
    db: &'db dyn Db,
    written: &'db Segment,
    diagnostics: &mut Vec<Diagnostic>,
) -> Segment {
    let (schema, mut segment, mut locator) = (schema(db), written.clone(), Locator::new(db));
    let table = schema[segment.source].table;
    for link in schema[table].key.iter().flat_map(|&position| schema.row_fields(table)[position].ty.links()) {
        let (tables, ignores_case) = (schema[link].tables(), segment.ignores_case);
        let may_differ = |&table: &TableId| {
            schema.has_aliases(table)
                || schema[link].key.contains(&Type::String) && (ignores_case || keys(db, table).ignores_case)
        };
        if !tables.iter().any(may_differ) {
            continue;
        }
        let known: Vec<(TableId, &Keys)> = tables.iter().map(|&table| (table, keys(db, table))).collect();
        for used in written.block.links.iter().filter(|used| used.link == link) {
            let (value, mut key) = (Slot { owner: written, index: used.slot }, KeyBytes::default());
            key.push(schema, value, &Type::Link(link));
            let current = known.iter().find_map(|(_, keys)| Some((*keys, keys.find(&key, ignores_case)?)));
            let found = current.or_else(|| {
                let (table, row) = find_renamed(db, tables, &key, ignores_case)?;
                let (earlier, current) =
                    (show(schema, value, &Type::Link(link)), keys(db, table).text(schema, row));
                diagnostics.push(renamed_at(&mut locator, value, &earlier, &current));
                Some((keys(db, table), row))
            });
            found.into_iter().for_each(|(keys, row)| segment.rekey(schema, used, keys.parts(row)));
        }
    }
    segment
}

/// The row of one of these tables that once had this key.
pub(crate) fn find_renamed(
    db: &dyn Db,
    tables: &[TableId],
    key: &KeyBytes,
    ignores_case: bool,
) -> Option<(TableId, u32)> {
    let find = |table| aliases(db, table)?.find(key, ignores_case || keys(db, table).ignores_case);
    tables.iter().find_map(|&table| Some((table, find(table)?)))
}

fn renamed_at<'db>(
    locator: &mut Locator<'db>,
    value: Slot<'db, Segment>,
    earlier: &str,
    current: &str,
) -> Diagnostic {
    let (message, help) = renamed_row(earlier, current);
    Diagnostic { severity: Severity::Warning, ..locator.error(Code::RenamedRow, value, message) }.help(help)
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
