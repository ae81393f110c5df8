//! Which chunks use each table, variable, enum member, variant and tag, and so what a secret chunk takes with it.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::expr::condition::compile_condition;
use datac_schema::layout::{Declared, Withheld};
use datac_schema::model::{ChunkId, LinkId, LinkTarget, Schema, TargetId, Type, ships_to};

use crate::compute::finished;
use crate::db::{Db, apply, boundary_query, query};
use crate::link::{LinkedSlot, Linker, Referent};
use crate::project::{schema, sound_tables};
use crate::rows::{Edition, for_each_value};
use crate::tables::placement;

/// For each thing and each chunk whose rows use it, the first such row, and the value's slot from that row's.
/// With a target, only the fields that it gets count.
#[apply(query)]
pub(crate) fn uses(
    db: &dyn Db,
    edition: Edition,
    target: Option<TargetId>,
) -> BTreeMap<(Declared, ChunkId), (u32, u32)> {
    let (schema, placement, mut uses) = (schema(db), placement(db, edition.table), BTreeMap::new());
    let mut linker = Linker::new(db);
    uses.extend(
        schema.only_chunk(edition.table).map(|chunk| ((Declared::Table(edition.table), chunk), (0, 0))),
    );
    for (row, number) in finished(db, edition).rows().zip(0..) {
        let Some(chunk) = placement.chunk(number) else { continue };
        uses.entry((Declared::Table(edition.table), chunk)).or_insert((number, 0));
        for_each_value(schema, row, schema[edition.table].row, &mut |value, ty, field| {
            if target.is_some_and(|target| !ships_to(&field.only, &schema[target].groups)) {
                return false;
            }
            for_each_name(schema, &mut linker, value, ty, &mut |name| {
                uses.entry((name, chunk)).or_insert((number, value.index - row.index));
            });
            true
        });
    }
    uses
}

fn for_each_name(
    schema: &Schema,
    linker: &mut Linker<'_>,
    value: LinkedSlot<'_>,
    ty: &Type,
    visit: &mut dyn FnMut(Declared),
) {
    let tag = |link: LinkId, named: Referent| match (&schema[link].to, named) {
        (LinkTarget::Tag { .. }, Referent::Entry(entry)) => Some(Declared::Tag(entry)),
        _ => None,
    };
    match *ty {
        Type::Link(link) => tag(link, value.target()).into_iter().for_each(visit),
        Type::Enum(id) => visit(Declared::Member(id, value.bits() as usize)),
        Type::Union(id) => visit(Declared::Variant(id, value.variant())),
        Type::Flags(id) => (0..schema[id].members.len())
            .filter(|&position| value.bits() >> schema[id].members[position].value & 1 != 0)
            .for_each(|position| visit(Declared::Member(id, position))),
        Type::Condition if let Ok(condition) = compile_condition(schema, value.str()) => {
            let tags =
                condition.keys.iter().filter_map(|key| tag(key.link, linker.find(key.link, &key.text)));
            tags.chain(condition.names).for_each(visit)
        }
        Type::Variable if let Some((variable, key)) = schema.named_variable(value.str()) => {
            schema
                .variables
                .element_offset(variable)
                .map(Declared::Variable)
                .into_iter()
                .for_each(&mut *visit);
            let keyed = variable.key_link().zip(key);
            keyed.and_then(|(link, key)| tag(link, linker.find(link, key))).into_iter().for_each(&mut *visit);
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
        let edition = Edition::for_target(schema, table, target);
        let all =
            [Edition::plain(table), edition].into_iter().flat_map(|edition| uses(db, edition, None).keys());
        secret.extend(all.filter(|(_, chunk)| schema[target].hidden.contains(chunk)).map(|used| used.0));
        if ships_to(&schema[table].only, &schema[target].groups) {
            let shipped = uses(db, edition, Some(target)).keys();
            open.extend(
                shipped.filter(|(_, chunk)| schema[target].may_know(schema, *chunk)).map(|used| used.0),
            );
        }
    }
    Withheld { chunks: schema[target].hidden.clone(), names: &secret - &open }
}
