//! Follows a graph's edges from a node to the references that they are made of, and labels them.

use datac_core::compute::evaluator;
use datac_core::eval::{Val, View, WORK_LIMIT};
use datac_core::link::{LinkedSlot, Referent};
use datac_core::rows::children;
use datac_schema::expr::Expression;
use datac_schema::model::{Edge, Graph, LinkTarget, Schema, StructId, Type};

use super::Shape;
use crate::report::tables::Tables;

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

/// An edge with no words of its own is told from the graph's other kinds by its field.
pub(super) fn labelled<'db>(
    tables: &Tables<'db>,
    graph: &Graph,
    edge: &'db Edge,
    &Found { record: (record, id), .. }: &Found<'db, '_>,
    mut words: Shape,
) -> Shape {
    let is_wordless = words.lines.first().is_none_or(|line| line.0 != "said");
    let has_kinds = graph.edges.iter().any(|other| other.path != edge.path);
    if is_wordless && has_kinds && edge.path != ["next"] {
        words.lines.insert(0, ("title", edge.path[0].clone()));
    }
    let is_optional = edge.optional.as_ref().is_some_and(|test| holds(tables, test, Val::Record(record, id)));
    words.marked(is_optional.then_some("gated"))
}

/// A test that fails has been reported.
pub(super) fn holds<'db>(tables: &Tables<'db>, test: &'db Expression, this: Val<'db>) -> bool {
    let mut evaluator = evaluator(tables.db, View::with(tables.overrides));
    (evaluator.locals[0], evaluator.work_left) = (this, WORK_LIMIT);
    evaluator.holds(&test.root).unwrap_or(false)
}
