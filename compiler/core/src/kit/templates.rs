//! The abstract rows that shipped rows inherit from, as a source would write them, for mods to inherit from too.

use datac_schema::model::{Plain, Schema, StructId, TableId, Target, TargetId, Type, ships_to};
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value, json};

use super::Secrets;
use crate::db::Db;
use crate::project::{files_of, schema};
use crate::rows::{Edition, Segment, Slot, State, for_each_value, row_key_text, show};
use crate::select::{layout, ships_row};
use crate::tables::rows;
use crate::typing::{file_rows, parents_in};

pub(super) const FILE: &str = "templates.json";

/// The member of the file that has the rows of the target's table at this position.
pub(super) fn member(position: usize) -> String {
    format!("table_{position}")
}

pub(super) fn of_target(db: &dyn Db, target: TargetId, secrets: &Secrets<'_>) -> Map<String, Value> {
    let (schema, mut all) = (schema(db), Map::new());
    for (position, &table) in layout(db, target).tables.iter().enumerate().filter(|_| schema.shares_templates)
    {
        let templates = &rows(db, Edition::plain(table)).templates;
        let wanted = if templates.is_empty() { continue } else { ancestors(db, target, table) };
        let rows = templates.iter().flat_map(Segment::rows).filter_map(|row| {
            let key = row_key_text(schema, table, row).filter(|key| wanted.contains(key))?;
            let mut is_open = true;
            for_each_value(schema, row, schema[table].row, &mut |value, ty, field| {
                let (ships, text) =
                    (ships_to(&field.only, &schema[target].groups), || show(schema, value, ty));
                is_open &= !ships
                    || !match ty {
                        Type::Link(link) => secrets.is_secret(&text(), schema[*link].tables()),
                        Type::Enum(_)
                        | Type::Flags(_)
                        | Type::Union(_)
                        | Type::Condition
                        | Type::Variable
                        | Type::Path => secrets.are_in_prose(&text()),
                        _ => false,
                    };
                ships && value.state() != State::Default
            });
            is_open.then(|| (key, record(schema, &schema[target], row, schema[table].row).into()))
        });
        all.insert(member(position), Map::from_iter(rows).into());
    }
    all
}

/// The keys of the rows that the target ships, and of all that they inherit from.
fn ancestors(db: &dyn Db, target: TargetId, table: TableId) -> HashSet<String> {
    let (schema, mut parents) = (schema(db), HashMap::default());
    let (fields, key) = (schema.row_fields(table), schema[table].key[0]);
    for &source in &schema[table].sources {
        let read = files_of(db, source)
            .iter()
            .flat_map(|file| file_rows(db, file.clone()))
            .filter(|it| it.source == source);
        for row in read.flat_map(|read| &read.segments).flat_map(Segment::rows) {
            let names = parents_in(schema, row).map(|name| show(schema, name, &fields[key].ty));
            parents.extend(row_key_text(schema, table, row).map(|key| (key, Vec::from_iter(names))));
        }
    }
    let ships = |row| ships_row(db, target, table, row);
    let shipped = rows(db, Edition::plain(table)).iter().zip(0..).filter(|(_, number)| ships(*number));
    let (mut pending, mut found) =
        (Vec::from_iter(shipped.filter_map(|it| row_key_text(schema, table, it.0))), HashSet::default());
    while let Some(key) = pending.pop() {
        pending.extend(parents.remove(&key).unwrap_or_default());
        found.insert(key);
    }
    found
}

fn record(schema: &Schema, target: &Target, record: Slot<'_, Segment>, id: StructId) -> Map<String, Value> {
    let key = schema[id].row_of.map_or(&[][..], |table| &schema[table].key);
    let fields = schema[id]
        .fields
        .iter()
        .enumerate()
        .filter(|(at, it)| !key.contains(at) && ships_to(&it.only, &target.groups));
    let members = fields.filter_map(|(position, field)| {
        let given = Some(record.field(position))
            .filter(|it| matches!(it.state(), State::Given | State::Null | State::EngineText))?;
        let wrapped = field
            .via
            .iter()
            .rev()
            .fold(value(schema, target, given, &field.ty), |inner, name| json!({ name: inner }));
        Some((field.source_names().first().filter(|_| !field.is_always_computed())?.clone(), wrapped))
    });
    members.collect()
}

fn value(schema: &Schema, target: &Target, slot: Slot<'_, Segment>, ty: &Type) -> Value {
    let number = |slot: Slot<'_, Segment>| f64::from_bits(slot.bits());
    match ty.present() {
        _ if !slot.has_value() => Value::Null,
        Type::List(element) => slot.elements().map(|it| value(schema, target, it, element)).collect(),
        Type::Map(key, item) => {
            slot.pairs().map(|it| (show(schema, it.0, key), value(schema, target, it.1, item))).collect()
        }
        Type::Curve(_) => slot.pairs().map(|(x, y)| json!([number(x), number(y)])).collect(),
        Type::Flags(_) => show(schema, slot, ty).split('|').filter(|name| !name.is_empty()).collect(),
        Type::Struct(id) => record(schema, target, slot, *id).into(),
        Type::Union(id) => {
            let mut members = record(schema, target, slot, slot.variant_struct(schema, *id));
            members.insert(schema[*id].tag.clone(), show(schema, slot, ty).into());
            members.into()
        }
        bare if *bare == Type::Json
            || matches!(bare, Type::Plain(it) if it.is_number() || *it == Plain::Bool) =>
        {
            serde_json::from_str(&show(schema, slot, ty)).unwrap_or_default()
        }
        _ => show(schema, slot, ty).into(),
    }
}
