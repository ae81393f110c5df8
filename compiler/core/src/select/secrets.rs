//! Which chunks use each table, variable, enum member and variant, and so what a secret chunk takes with it.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::expr::condition::compile_condition;
use datac_schema::layout::{Declared, Withheld};
use datac_schema::model::{ChunkId, Schema, TargetId, Type};

use crate::db::{Db, apply, boundary_query, query};
use crate::link::{LinkedSlot, linked};
use crate::project::{schema, sound_tables};
use crate::rows::{Edition, for_each_value};
use crate::tables::placement;

/// For each thing and each chunk whose rows use it, the first such row, and the value's slot from that row's.
#[apply(query)]
pub(crate) fn uses(db: &dyn Db, edition: Edition) -> BTreeMap<(Declared, ChunkId), (u32, u32)> {
    let (schema, placement, mut uses) = (schema(db), placement(db, edition.table), BTreeMap::new());
    uses.extend(
        schema.only_chunk(edition.table).map(|chunk| ((Declared::Table(edition.table), chunk), (0, 0))),
    );
    for (row, number) in linked(db, edition).rows().zip(0..) {
        let Some(chunk) = placement.chunk(number) else { continue };
        uses.entry((Declared::Table(edition.table), chunk)).or_insert((number, 0));
        for_each_value(schema, row, schema[edition.table].row, &mut |value, ty, _| {
            for_each_name(schema, value, ty, &mut |name| {
                uses.entry((name, chunk)).or_insert((number, value.index - row.index));
            });
            true
        });
    }
    uses
}

fn for_each_name(schema: &Schema, value: LinkedSlot<'_>, ty: &Type, visit: &mut dyn FnMut(Declared)) {
    match *ty {
        Type::Enum(id) => visit(Declared::Member(id, value.bits() as usize)),
        Type::Union(id) => visit(Declared::Variant(id, value.variant())),
        Type::Flags(id) => (0..schema[id].members.len())
            .filter(|&position| value.bits() >> schema[id].members[position].value & 1 != 0)
            .for_each(|position| visit(Declared::Member(id, position))),
        Type::Condition => compile_condition(schema, value.str())
            .into_iter()
            .flat_map(|condition| condition.names)
            .for_each(visit),
        Type::Variable if let Some((variable, key)) = schema.named_variable(value.str()) => {
            schema
                .variables
                .element_offset(variable)
                .map(Declared::Variable)
                .into_iter()
                .for_each(&mut *visit);
            if let (Type::Map(key_type, _), Some(key)) = (&variable.ty, key)
                && let Type::Enum(id) = **key_type
            {
                schema[id].find(key).into_iter().for_each(|position| visit(Declared::Member(id, position)));
            }
        }
        _ => {}
    }
}

/// What the target's hidden chunks use, and no other chunk that ships does.
#[apply(boundary_query)]
pub(super) fn withheld(db: &dyn Db, target: TargetId) -> Withheld {
    let schema = schema(db);
    let (mut secret, mut open) = (BTreeSet::new(), BTreeSet::new());
    for table in sound_tables(schema) {
        for &(name, chunk) in uses(db, Edition::for_target(schema, table, target)).keys() {
            if schema[target].hidden.contains(&chunk) {
                secret.insert(name);
            } else if schema[chunk].ship {
                open.insert(name);
            }
        }
    }
    Withheld { chunks: schema[target].hidden.clone(), names: &secret - &open }
}
