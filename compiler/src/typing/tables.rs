//! Gathers a table's rows from its files, then applies inheritance and a target's overrides.

use datac_schema::model::SourceId;

use super::{file_rows, merge};
use crate::db::{Db, Root};
use crate::project::{find_files, schema};
use crate::rows::{Edition, Rows};
use crate::timings::{Stage, timed};

/// With overrides, the diagnostics are those of the overrides alone.
#[salsa::tracked]
pub(crate) fn rows(db: &dyn Db, root: Root, edition: Edition) -> Rows {
    let schema = schema(db);
    let table = &schema[edition.table];
    if table.broken {
        return Rows { incomplete: true, ..Rows::default() };
    }
    if edition.overrides.is_some() {
        let (plain, overrides) =
            (rows(db, root, Edition::plain(edition.table)), gather(db, edition.override_sources(schema)));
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
        let read = files.iter().flat_map(|path| file_rows(db, db.root(), path.clone()));
        for from_file in read.filter(|from_file| from_file.source == source) {
            rows.segments.extend(from_file.segments.iter().cloned());
            rows.diagnostics.extend(from_file.diagnostics.iter().cloned());
            rows.incomplete |= from_file.incomplete;
        }
    }
    rows
}
