//! Walks a value and those inside it, beside its type.

use datac_schema::model::{Field, Schema, StructId, Type};

use super::{Block, KeyBytes, Slot, State};

/// How a value is reached from the one that holds it.
#[derive(Clone, Copy)]
pub enum Step<'s> {
    Field(&'s Field),
    Element(usize),
    /// A map's key, or with `is_value` the value for the key in this slot.
    Entry {
        key: u32,
        key_type: &'s Type,
        is_value: bool,
    },
}

/// Calls `visit` with each value directly inside `value`.
#[inline]
pub fn children<'a, 's, Owner: AsRef<Block>>(
    schema: &'s Schema,
    value: Slot<'a, Owner>,
    ty: &'s Type,
    mut visit: impl FnMut(Step<'s>, Slot<'a, Owner>, &'s Type),
) {
    match ty.present() {
        _ if !value.has_value() => {}
        Type::List(element) => value
            .elements()
            .enumerate()
            .for_each(|(position, item)| visit(Step::Element(position), item, element)),
        Type::Map(key_type, value_type) => {
            for (key, item) in value.pairs() {
                visit(Step::Entry { key: key.index, key_type, is_value: false }, key, key_type);
                visit(Step::Entry { key: key.index, key_type, is_value: true }, item, value_type);
            }
        }
        _ => {
            let fields = value.record(schema, ty).map_or(&[][..], |id| &schema[id].fields);
            fields
                .iter()
                .enumerate()
                .for_each(|(position, field)| visit(Step::Field(field), value.field(position), &field.ty));
        }
    }
}

/// Calls `visit` with every value inside a record that is not null and has not failed, each with its type
/// and the field that holds it. `visit` says whether to look inside the value.
pub fn for_each_value<'a, 's, Owner: AsRef<Block>>(
    schema: &'s Schema,
    record: Slot<'a, Owner>,
    id: StructId,
    visit: &mut impl FnMut(Slot<'a, Owner>, &'s Type, &'s Field) -> bool,
) {
    for (position, field) in schema[id].fields.iter().enumerate() {
        descend(schema, record.field(position), &field.ty, field, visit);
    }
}

fn descend<'a, 's, Owner: AsRef<Block>>(
    schema: &'s Schema,
    value: Slot<'a, Owner>,
    ty: &'s Type,
    field: &'s Field,
    visit: &mut impl FnMut(Slot<'a, Owner>, &'s Type, &'s Field) -> bool,
) {
    if value.has_value() && visit(value, ty.present(), field) {
        children(schema, value, ty, |step, child, ty| {
            descend(schema, child, ty, if let Step::Field(inner) = step { inner } else { field }, visit);
        });
    }
}

/// Calls `visit` with each value of the struct `id` in a row of `row_id`, which may be the row itself.
#[inline(always)]
pub fn for_each_record<'a, Owner: AsRef<Block>>(
    schema: &Schema,
    (row, row_id): (Slot<'a, Owner>, StructId),
    id: StructId,
    mut visit: impl FnMut(Slot<'a, Owner>),
) {
    if id == row_id {
        return visit(row);
    }
    for_each_nested(schema, (row, row_id), id, &mut visit);
}

fn for_each_nested<'a, Owner: AsRef<Block>>(
    schema: &Schema,
    (row, row_id): (Slot<'a, Owner>, StructId),
    id: StructId,
    visit: &mut dyn FnMut(Slot<'a, Owner>),
) {
    for_each_value(schema, row, row_id, &mut |value, ty, _| {
        if value.record(schema, ty) == Some(id) {
            visit(value);
        }
        matches!(ty.leaf(), Type::Struct(_) | Type::Union(_))
    });
}

/// Whether a game would read the two as one value.
pub fn is_same_value<Owner: AsRef<Block>>(
    schema: &Schema,
    one: Slot<'_, Owner>,
    other: Slot<'_, Owner>,
    ty: &Type,
) -> bool {
    let mut bytes = [KeyBytes::default(), KeyBytes::default()];
    if !one.has_value() || !other.has_value() {
        return one.state() == other.state() && (one.state() != State::Claimed || one.str() == other.str());
    }
    if bytes[0].push(schema, one, ty) || matches!(ty.present(), Type::Link(_)) {
        bytes[1].push(schema, other, ty);
        return bytes[0] == bytes[1];
    }
    // The upper half of a slot is a length or a variant.
    let mut is_same = one.len() == other.len();
    if let Type::Curve(_) = ty.present() {
        return is_same && (0..2 * one.len()).all(|at| one.field(at).bits() == other.field(at).bits());
    }
    children(schema, one, ty, |_, part, ty| {
        let position = (part.index - one.field(0).index) as usize;
        is_same = is_same && is_same_value(schema, part, other.field(position), ty);
    });
    is_same
}
