//! Which layer set each value of a row.

use datac_schema::model::{LayerId, LayerKind, Schema, StructId, Type, ships_to};

use crate::rows::{Segment, Slot, State};

pub struct Origin<'a> {
    /// Field names with dots between. Empty for the row itself, which the layer added.
    pub path: String,
    pub value: Slot<'a, Segment>,
    pub layer: LayerId,
}

/// A target's overrides are left out, and with `groups` so are the fields that do not ship to them.
pub fn origins<'a>(schema: &Schema, row: Slot<'a, Segment>, groups: Option<&[String]>) -> Vec<Origin<'a>> {
    let table = &schema[schema[row.owner.source].table];
    let added_by = schema[row.owner.source].layer;
    let value = table.key.first().map_or(row, |&position| row.field(position));
    let mut found = Vec::from_iter(added_by.map(|layer| Origin { path: String::new(), value, layer }));
    collect(schema, (row, table.row), "", groups, &mut found);
    found.retain(|origin| origin.path.is_empty() || Some(origin.layer) != added_by);
    found
}

fn collect<'a>(
    schema: &Schema,
    (record, id): (Slot<'a, Segment>, StructId),
    prefix: &str,
    groups: Option<&[String]>,
    found: &mut Vec<Origin<'a>>,
) {
    for (position, field) in schema[id].fields.iter().enumerate() {
        let (value, path) = (record.field(position), || format!("{prefix}{}", field.name));
        match field.ty.present() {
            _ if groups.is_some_and(|groups| !ships_to(&field.only, groups)) => {}
            _ if matches!(value.state(), State::Absent | State::Claimed | State::Computed) => {}
            Type::Struct(inner) if value.has_value() => {
                collect(schema, (value, *inner), &(path() + "."), groups, found)
            }
            _ => {
                let layer = value
                    .owner
                    .layer_of(schema, value.index)
                    .filter(|&it| schema[it].kind != LayerKind::Overrides);
                found.extend(layer.map(|layer| Origin { path: path(), value, layer }));
            }
        }
    }
}
