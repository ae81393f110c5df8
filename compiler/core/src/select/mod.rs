//! Decides what each target ships, and finds the targets that can share work.

mod secrets;

use datac_schema::diagnostic::{Diagnostic, Related};
use datac_schema::layout::{Layout, Withheld};
use datac_schema::model::{ChunkId, Schema, TableId, TargetId};
pub(crate) use secrets::uses;

use crate::db::{Db, apply, query};
use crate::project::schema;
use crate::rows::Edition;

#[apply(query)]
pub fn layout(db: &dyn Db, target: TargetId) -> Layout {
    let schema = schema(db);
    let withheld = if schema[target].hidden.is_empty() {
        Withheld::default()
    } else {
        secrets::withheld(db, target).clone()
    };
    Layout::new(schema, &schema[target].groups, withheld)
}

/// Whether a row is in one of the target's chunks.
pub(crate) fn ships_row(db: &dyn Db, target: TargetId, table: TableId, row: u32) -> bool {
    crate::tables::placement(db, table)
        .chunk(row)
        .is_some_and(|chunk| schema(db)[target].chunks.contains(&chunk))
}

/// One table's rows in one chunk, as some targets get them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slice {
    pub edition: Edition,
    pub chunk: ChunkId,
    /// The first target that sees the table's fields as these targets do.
    pub audience: TargetId,
}

/// For each table that a target has, how it gets that table in the `base` chunk.
#[apply(query)]
fn base_slices(db: &dyn Db, target: TargetId) -> Vec<Slice> {
    let schema = schema(db);
    let slice = |&table: &TableId| Slice {
        edition: Edition::for_target(schema, table, target),
        chunk: ChunkId::BASE,
        audience: audience(schema, table, target),
    };
    layout(db, target).tables.iter().map(slice).collect()
}

/// The slice of each of a target's tables, or `None` where the table can have no rows in the chunk.
pub(crate) fn slices(db: &dyn Db, target: TargetId, chunk: ChunkId) -> impl Iterator<Item = Option<Slice>> {
    let may_have_rows =
        move |slice: &Slice| schema(db).only_chunk(slice.edition.table).is_none_or(|only| only == chunk);
    base_slices(db, target).iter().map(move |&slice| Some(Slice { chunk, ..slice }).filter(may_have_rows))
}

pub(crate) fn audience(schema: &Schema, table: TableId, target: TargetId) -> TargetId {
    if target.index() == 0 || !schema[target].hidden.is_empty() {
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
    TargetId::all(schema)
        .find(|&other| schema[other].hidden.is_empty() && sees(other).eq(sees(target)))
        .unwrap_or(target)
}

/// The first target whose pack for this chunk is the same as this target's.
pub(crate) fn pack_owner(db: &dyn Db, target: TargetId, chunk: ChunkId) -> TargetId {
    let is_same = |&other: &TargetId| {
        layout(db, other) == layout(db, target) && slices(db, other, chunk).eq(slices(db, target, chunk))
    };
    TargetId::all(schema(db)).take(target.index()).find(is_same).unwrap_or(target)
}

/// Notes on a diagnostic that only these targets meet it.
pub fn for_target(
    schema: &Schema,
    mut diagnostic: Diagnostic,
    targets: impl IntoIterator<Item = TargetId>,
) -> Diagnostic {
    diagnostic.related.extend(targets.into_iter().map(|target| Related {
        span: schema[target].span.clone(),
        message: format!("for the target `{}`", schema[target].name),
        is_target: true,
    }));
    diagnostic
}
