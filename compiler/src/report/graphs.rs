//! The nodes and edges of the project's graphs. The page lays them out.

use datac_core::link::{LinkedSlot, Referent, member};
use datac_core::rows::{children, show};
use datac_schema::model::{Edge, Graph, GraphNodes, LinkTarget, Schema, TableId, Type};
use serde_json::{Value as Json, json};

use super::values::{ValueReader, first_text};

/// The graphs whose nodes are rows, which each get a page.
pub(super) fn of_rows(schema: &Schema) -> impl Iterator<Item = &Graph> {
    let all = schema.tables.iter().flat_map(|table| &table.graphs).chain(&schema.graphs);
    all.filter(|graph| matches!(graph.nodes, GraphNodes::Rows { .. }))
}

pub(super) fn tables_of(graph: &Graph) -> &[TableId] {
    if let GraphNodes::Rows { tables, .. } = &graph.nodes { tables } else { &[] }
}

pub(super) fn draw_rows(reader: &ValueReader<'_>, graph: &Graph) -> Json {
    let (schema, tables) = (reader.schema, tables_of(graph));
    let first_node = |table: TableId| {
        let position = tables.iter().position(|&other| other == table)?;
        Some(tables[..position].iter().map(|&earlier| reader.rows(earlier).len).sum::<usize>())
    };
    let (mut nodes, mut edges) = (Vec::new(), Vec::new());
    for &table in tables {
        let ty = Type::Struct(schema[table].row);
        for (row, number) in reader.rows(table).rows().zip(0..) {
            for edge in graph.edges.iter().filter(|edge| edge.table == table) {
                follow(schema, edge, row, &ty, &mut |target, _, label| {
                    if let Referent::Row(table, row) = target {
                        edges.extend(
                            first_node(table).map(|first| json!([nodes.len(), first + row as usize, label])),
                        );
                    }
                });
            }
            let (label, detail) = (reader.label(table, number), caption(schema, row, &ty));
            nodes.push(json!({"label": label, "detail": detail, "row": [table.index(), number]}));
        }
    }
    json!({"name": graph.name, "nodes": nodes, "edges": edges})
}

/// The graphs inside one row.
pub(super) fn draw_elements(reader: &ValueReader<'_>, table: TableId, row: LinkedSlot<'_>) -> Json {
    let (schema, fields) = (reader.schema, reader.schema.row_fields(table));
    let draw = |graph: &Graph| {
        let GraphNodes::Elements { list, start } = graph.nodes else { return None };
        let (field, ty) = (&fields[list], fields[list].ty.leaf());
        let position = |target, to: &LinkTarget| match (target, to) {
            (Referent::Element(position, _), LinkTarget::Local { list, .. }) if *list == field.name.text => {
                Some(position)
            }
            _ => None,
        };
        let (mut nodes, mut edges, mut first) = (Vec::new(), Vec::new(), 0);
        for node in Some(row.field(list)).filter(|list| list.has_value())?.elements() {
            for edge in &graph.edges {
                follow(schema, edge, node, ty, &mut |target, to, label| {
                    edges.extend(position(target, to).map(|to| json!([nodes.len(), to, label])));
                });
            }
            let label =
                member(schema, node, ty, field.key.as_deref()?).map(|(key, ty)| show(schema, key, ty));
            nodes.push(json!({"label": label, "detail": caption(schema, node, ty)}));
        }
        if let Some(start) = start {
            let mut note = |target, to: &LinkTarget, _: &str| first = position(target, to).unwrap_or(first);
            descend(schema, &[], row.field(start), &fields[start].ty, "", &mut note);
        }
        Some(json!({"name": graph.name, "nodes": nodes, "edges": edges, "start": first}))
    };
    schema[table].graphs.iter().filter_map(draw).collect()
}

/// What players read in a record, or failing that its times and what it refers to.
fn caption(schema: &Schema, record: LinkedSlot<'_>, ty: &Type) -> String {
    let Some(fields) = record.record(schema, ty).map(|id| &schema[id].fields) else { return String::new() };
    let is_telling = |ty: &Type| match ty.present() {
        Type::Plain(plain) => *plain == datac_schema::model::Plain::Time,
        Type::Link(link) => matches!(schema[*link].to, LinkTarget::Rows { .. }),
        ty => matches!(ty, Type::Enum(_)),
    };
    let facts = || {
        let given = fields
            .iter()
            .enumerate()
            .filter(|(at, field)| is_telling(&field.ty) && record.field(*at).has_value());
        Vec::from_iter(given.take(3).map(|(at, field)| show(schema, record.field(at), &field.ty))).join(" · ")
    };
    first_text(record, fields, |ty| *ty == Type::Text).map_or_else(facts, str::to_owned)
}

/// Takes what an edge leads to, the kind of link that it is, and the text that stands beside it.
type Visit<'v> = dyn FnMut(Referent, &LinkTarget, &str) + 'v;

fn follow(schema: &Schema, edge: &Edge, node: LinkedSlot<'_>, ty: &Type, visit: &mut Visit<'_>) {
    let Some((name, rest)) = edge.path.split_first() else { return };
    if let Some((value, ty)) = member(schema, node, ty, name) {
        descend(schema, rest, value, ty, "", visit);
    }
}

fn descend(
    schema: &Schema,
    path: &[String],
    value: LinkedSlot<'_>,
    ty: &Type,
    label: &str,
    visit: &mut Visit<'_>,
) {
    match ty.present() {
        _ if !value.has_value() => {}
        Type::Link(link) if path.is_empty() => visit(value.target(), &schema[*link].to, label),
        Type::List(_) | Type::Map(..) => {
            children(schema, value, ty, |_, child, ty| descend(schema, path, child, ty, label, visit))
        }
        _ => {
            let Some((id, (name, rest))) = value.record(schema, ty).zip(path.split_first()) else { return };
            let label = first_text(value, &schema[id].fields, |ty| *ty == Type::Text).unwrap_or(label);
            if let Some((inner, ty)) = member(schema, value, ty, name) {
                descend(schema, rest, inner, ty, label, visit);
            }
        }
    }
}
