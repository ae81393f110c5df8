//! Finds the enum members and variants whose names ship, though no row that uses them does.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::layout::Declared;
use datac_schema::model::{ChunkId, TableId, TargetId};

use crate::compute::finished;
use crate::db::{Db, apply, kept_query};
use crate::project::{schema, sound_tables};
use crate::rows::Edition;
use crate::select::{layout, uses};
use crate::typing::Locator;

#[apply(kept_query)]
pub(crate) fn check_unshipped_members(db: &dyn Db) -> Vec<Diagnostic> {
    let (schema, mut shipped, mut unshipped) = (schema(db), BTreeSet::new(), BTreeMap::new());
    let layouts = || TargetId::all(schema).map(|target| layout(db, target));
    for table in
        sound_tables(schema).filter(|&table| schema.only_chunk(table).is_none_or(|chunk| !schema[chunk].ship))
    {
        for (&(name, chunk), &place) in uses(db, Edition::plain(table), None) {
            let is_declared_there = match name {
                Declared::Member(id, _) => layouts().any(|layout| layout.enums.contains(&id)),
                Declared::Variant(id, _) => layouts().any(|layout| layout.unions.contains(&id)),
                _ => false,
            };
            if is_declared_there && !schema[chunk].ship && !schema[chunk].secret {
                unshipped.entry(name).or_insert((table, chunk, place));
            }
        }
    }
    for table in sound_tables(schema).filter(|_| !unshipped.is_empty()) {
        let editions = TargetId::all(schema).map(|target| Edition::for_target(schema, table, target));
        let all = editions.flat_map(|edition| uses(db, edition, None).keys());
        shipped.extend(all.filter(|(_, chunk)| schema[*chunk].ship).map(|(name, _)| *name));
    }
    let mut locator = Locator::new(db);
    let warning = |(name, (table, chunk, (row, slot))): (Declared, (TableId, ChunkId, (u32, u32)))| {
        let name = match name {
            _ if shipped.contains(&name) => return None,
            Declared::Member(id, position) => &schema[id].members[position].name,
            Declared::Variant(id, position) => &schema[id].variants[position].name,
            _ => return None,
        };
        let (chunk, row) = (&schema[chunk].name, finished(db, Edition::plain(table)).row(row));
        let message =
            format!("only rows that never ship use `{name}`, but its name is in packs and generated code");
        let warning = Diagnostic::warning(Code::UnshippedMember, name.span.clone(), message)
            .related(locator.span(row.at(row.index + slot).written()), "used here");
        Some(warning.help(format!("set `secret: true` on the chunk `{chunk}` to leave such names out")))
    };
    unshipped.into_iter().filter_map(warning).collect()
}
