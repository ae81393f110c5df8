//! Decides what each target ships, and finds the targets that can share work.

mod references;

use datac_schema::diagnostic::Diagnostic;
use datac_schema::layout::Layout;
use datac_schema::model::{ChunkId, Schema, TableId, TargetId};
pub(crate) use references::{check_shipping, is_divided};

use crate::db::{Db, Root};
use crate::project::schema;
use crate::rows::Edition;

#[salsa::tracked]
pub(crate) fn layout(db: &dyn Db, _root: Root, target: TargetId) -> Layout {
    Layout::new(schema(db), &schema(db)[target].groups)
}

/// One table's rows in one chunk, as some targets get them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Slice {
    pub(crate) edition: Edition,
    pub(crate) chunk: ChunkId,
    /// The first target that sees the table's fields as these targets do.
    pub(crate) audience: TargetId,
}

/// For each table that a target has, how it gets that table in the `base` chunk.
#[salsa::tracked]
fn base_slices(db: &dyn Db, root: Root, target: TargetId) -> Vec<Slice> {
    let schema = schema(db);
    let slice = |&table: &TableId| Slice {
        edition: Edition::for_target(schema, table, target),
        chunk: ChunkId::BASE,
        audience: audience(schema, table, target),
    };
    layout(db, root, target).tables.iter().map(slice).collect()
}

/// The slice of each of a target's tables, or `None` where the table can have no rows in the chunk.
pub(crate) fn slices(db: &dyn Db, target: TargetId, chunk: ChunkId) -> impl Iterator<Item = Option<Slice>> {
    let may_have_rows =
        move |slice: &Slice| schema(db).only_chunk(slice.edition.table).is_none_or(|only| only == chunk);
    base_slices(db, db.root(), target)
        .iter()
        .map(move |&slice| Some(Slice { chunk, ..slice }).filter(may_have_rows))
}

pub(crate) fn audience(schema: &Schema, table: TableId, target: TargetId) -> TargetId {
    if target.index() == 0 {
        return target;
    }
    let linked = schema
        .links_of(table)
        .into_iter()
        .flat_map(|link| schema[link].tables())
        .map(|&other| &schema[other].only);
    let restrictions: Vec<&Vec<String>> = schema
        .nested_fields(table)
        .map(|field| &field.only)
        .chain(linked)
        .chain([&schema[table].only])
        .collect();
    let sees = |target: TargetId| {
        restrictions.iter().map(move |only| datac_schema::model::ships_to(only, &schema[target].groups))
    };
    TargetId::all(schema).find(|&other| sees(other).eq(sees(target))).unwrap_or(target)
}

/// The first target whose pack for this chunk is the same as this target's.
pub(crate) fn pack_owner(db: &dyn Db, target: TargetId, chunk: ChunkId) -> TargetId {
    let is_same = |&other: &TargetId| {
        layout(db, db.root(), other) == layout(db, db.root(), target)
            && slices(db, other, chunk).eq(slices(db, target, chunk))
    };
    TargetId::all(schema(db)).take(target.index()).find(is_same).unwrap_or(target)
}

/// Starts the note on a diagnostic that only some targets meet.
pub(crate) const FOR_TARGET: &str = "for the target";

pub(crate) fn for_target(
    schema: &Schema,
    diagnostic: Diagnostic,
    targets: impl IntoIterator<Item = TargetId>,
) -> Diagnostic {
    targets.into_iter().fold(diagnostic, |diagnostic, target| {
        diagnostic.related(schema[target].span.clone(), format!("{FOR_TARGET} `{}`", schema[target].name))
    })
}
