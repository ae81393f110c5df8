//! Follows a graph's edges from a node to the references that they are made of.

use datac_core::link::{LinkedSlot, Referent};
use datac_core::rows::children;
use datac_schema::model::{LinkTarget, Schema, StructId, Type};

pub(super) struct Found<'a, 's> {
    /// The record that holds the reference.
    pub(super) record: (LinkedSlot<'a>, StructId),
    /// `None` if it is null.
    pub(super) to: Option<(Referent, &'s LinkTarget)>,
}

pub(super) fn follow<'a, 's>(
    schema: &'s Schema,
    path: &[String],
    (value, ty): (LinkedSlot<'a>, &Type),
    visit: &mut dyn FnMut(Found<'a, 's>),
) {
    let Some((name, rest)) = path.split_first().filter(|_| value.has_value()) else { return };
    let Some(id) = value.record(schema, ty) else { return };
    if let Some(position) = schema[id].field_named(name) {
        descend(schema, rest, (value.field(position), &schema[id].fields[position].ty), (value, id), visit);
    }
}

fn descend<'a, 's>(
    schema: &'s Schema,
    path: &[String],
    (value, ty): (LinkedSlot<'a>, &'s Type),
    record: (LinkedSlot<'a>, StructId),
    visit: &mut dyn FnMut(Found<'a, 's>),
) {
    match ty.present() {
        Type::Link(link) if path.is_empty() => {
            visit(Found { record, to: value.has_value().then(|| (value.target(), &schema[*link].to)) });
        }
        Type::List(_) | Type::Map(..) => {
            children(schema, value, ty, |_, inner, ty| descend(schema, path, (inner, ty), record, visit));
        }
        _ => follow(schema, path, (value, ty), visit),
    }
}
