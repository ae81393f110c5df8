//! The graphs whose nodes are rows, such as a tech tree or a script's jumps. Each gets a page.

use std::collections::BTreeSet;

use datac_core::eval::Val;
use datac_core::link::{LinkedSlot, Referent};
use datac_core::rows::show;
use datac_host::failure::Failure;
use datac_host::parallel;
use datac_schema::model::{Graph, GraphNodes, LinkTarget, Plain, Schema, StructId, TableId, Type};
use datac_story::model::{Op, Step};
use serde_json::{Value as Json, json};

use super::marks::Marks;
use super::parts::Splitter;
use super::paths::{follow, holds, labelled};
use super::{Shape, Sketch, layout};
use crate::report::site::Site;
use crate::report::tables::{Tables, first_text};

/// A page has whole pictures, and stops taking more at this many nodes.
const NODES_A_PAGE: usize = 300;

/// Gives each one's name and tables.
pub(in crate::report) fn write_graphs(site: &Site, tables: &Tables<'_>) -> Result<Json, Failure> {
    let schema = tables.schema;
    let all = schema.tables.iter().flat_map(|table| &table.graphs).chain(&schema.graphs);
    let declared = all.filter_map(|graph| {
        let GraphNodes::Rows { tables: ids, .. } = &graph.nodes else { return None };
        Some((ids.clone(), of_references(tables, graph, ids)))
    });
    let scripts = TableId::all(schema).filter(|&table| schema[table].is_script());
    let mut listed = Vec::new();
    for (ids, sketch) in declared.chain(scripts.map(|table| (vec![table], of_jumps(tables, table)))) {
        write_pages(site, &format!("graph-{}", listed.len()), &sketch)?;
        let owners = Vec::from_iter(ids.iter().map(|&id| schema[id].name.text.as_str())).join(", ");
        let ids = Vec::from_iter(ids.iter().map(|id| id.index()));
        listed.push(json!({"name": format!("{} ({owners})", sketch.name), "tables": ids}));
    }
    Ok(listed.into())
}

/// The graph's own file has the names on each page, for the search.
fn write_pages(site: &Site, name: &str, sketch: &Sketch) -> Result<(), Failure> {
    let (splitter, mut pages) = (Splitter::new(sketch), Vec::<Vec<Vec<usize>>>::new());
    for part in splitter.islands().iter().flat_map(|island| splitter.cut(island)) {
        match pages.last_mut() {
            Some(page) if page.iter().map(Vec::len).sum::<usize>() < NODES_A_PAGE => page.push(part),
            _ => pages.push(vec![part]),
        }
    }
    let draw = |(position, page): (usize, &Vec<Vec<usize>>)| {
        let pictures = page.iter().map(|part| layout::picture(&splitter.part(part)));
        site.add(&format!("{name}-{position}"), &Vec::from_iter(pictures))
    };
    parallel::map(parallel::cores(), pages.iter().enumerate(), draw)
        .into_iter()
        .collect::<Result<(), _>>()?;
    let names = |page: &Vec<Vec<usize>>| {
        Json::from_iter(
            page.iter().flatten().map(|&node| sketch.nodes[node].lines.first().map_or("", |it| &it.1)),
        )
    };
    site.add(name, &Vec::from_iter(pages.iter().map(names)))
}

fn of_references<'db>(tables: &Tables<'db>, graph: &'db Graph, ids: &[TableId]) -> Sketch {
    let schema = tables.schema;
    let first_node = |table: TableId| {
        let position = ids.iter().position(|&other| other == table)?;
        Some(ids[..position].iter().map(|&earlier| tables.rows(earlier).len).sum::<usize>())
    };
    let starts = if let GraphNodes::Rows { starts, .. } = &graph.nodes { &starts[..] } else { &[] };
    let (mut sketch, mut missing) =
        (Sketch { name: graph.name.clone(), is_across: true, ..Sketch::default() }, Vec::new());
    for &table in ids {
        let (ty, id) = (tables.row_type(table), schema[table].row);
        for (row, number) in tables.rows(table).rows().zip(0..) {
            let is_start =
                starts.iter().any(|it| it.0 == table && holds(tables, &it.1, Val::Record(row, id)));
            let shape = node(tables, table, number).with("said", caption(schema, row, id));
            let from = sketch.add(shape.marked(is_start.then_some("start")));
            for edge in graph.edges.iter().filter(|edge| edge.table == table) {
                follow(schema, &edge.path, (row, &ty), &mut |found| {
                    let (record, id) = found.record;
                    let said = first_text(record, &schema[id].fields, |ty| *ty == Type::Text);
                    let said = said.filter(|_| record.index != row.index).unwrap_or_default();
                    let label = || labelled(tables, graph, edge, &found, Shape::default().with("said", said));
                    match found.to {
                        Some((Referent::Row(table, to), _)) => {
                            sketch
                                .edges
                                .extend(first_node(table).map(|first| (from, first + to as usize, label())));
                        }
                        Some((Referent::Missing, _)) => missing.push((from, Shape::missing(), label())),
                        _ => {}
                    }
                });
            }
        }
    }
    with_loose_ends(sketch, missing)
}

/// Adds edges that lead to no row. Their boxes come last, so that a row's number finds its node.
fn with_loose_ends(mut sketch: Sketch, ends: Vec<(usize, Shape, Shape)>) -> Sketch {
    for (from, end, label) in ends {
        let to = sketch.add(end);
        sketch.edges.push((from, to, label));
    }
    sketch
}

fn of_jumps(tables: &Tables<'_>, table: TableId) -> Sketch {
    let (marks, mut loose) = (Marks::new(tables), Vec::new());
    let (story, rows) = (&marks.script.story, &marks.script.rows);
    let mut sketch = Sketch { name: "jumps".to_owned(), is_across: true, ..Sketch::default() };
    for (row, number) in tables.rows(table).rows().zip(0..) {
        let from = sketch.add(node(tables, table, number));
        let Some(own) = marks.node_of(row) else { continue };
        let found = BTreeSet::from_iter(marks.within(own).map(|mark| mark.2));
        let shape = &mut sketch.nodes[from];
        shape.classes.extend(found.iter().filter(|&&mark| mark != "dead"));
        shape.classes.extend(story.nodes[own].is_entry.then_some("start"));
        shape.lines.extend(found.contains("dead").then(|| ("fact", "has dead lines".to_owned())));
        for step in story.nodes[own].steps.clone() {
            let Step::Enter { is_detour, title, .. } = &story.steps[step as usize] else { continue };
            let label = Shape::default().with("fact", if *is_detour { "detour" } else { "" });
            let label = label.marked(marks.of(step, None));
            match (marks.named_node(step), &title[..]) {
                (Some(to), _) => sketch.edges.push((from, rows[to].row as usize, label)),
                (None, [Op::Push(_)]) => loose.push((from, Shape::missing(), label)),
                _ => loose.push((from, Shape::titled("worked out in play"), label)),
            }
        }
    }
    with_loose_ends(sketch, loose)
}

fn node(tables: &Tables<'_>, table: TableId, row: u32) -> Shape {
    Shape { link: Some(tables.link(table, row)), ..Shape::titled(tables.name(table, row)) }
}

/// The start of what players read in a row, or failing that its times and what it refers to.
fn caption(schema: &Schema, row: LinkedSlot<'_>, id: StructId) -> String {
    let fields = &schema[id].fields;
    let is_telling = |ty: &Type| match ty.present() {
        Type::Plain(plain) => *plain == Plain::Time,
        Type::Link(link) => matches!(schema[*link].to, LinkTarget::Rows { .. }),
        ty => matches!(ty, Type::Enum(_)),
    };
    let given =
        fields.iter().enumerate().filter(|(at, field)| is_telling(&field.ty) && row.field(*at).has_value());
    let facts = given.take(3).map(|(at, field)| show(schema, row.field(at), &field.ty));
    first_text(row, fields, |ty| *ty == Type::Text)
        .map_or_else(|| Vec::from_iter(facts).join(" · "), str::to_owned)
}
