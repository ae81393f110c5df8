//! A graph of the elements of a row's list, such as a conversation or a schedule.

use datac_core::eval::Val;
use datac_core::link::{LinkedSlot, Referent, member};
use datac_core::rows::show;
use datac_schema::model::{Graph, GraphNodes, LinkTarget, StructId, Type};

use super::marks::Marks;
use super::paths::{follow, holds, labelled};
use super::{Shape, Sketch};
use crate::report::tables::{Tables, words};

struct Sketcher<'t, 'db> {
    tables: &'t Tables<'db>,
    graph: &'db Graph,
    /// The list's name, and the type of its elements.
    list: (&'db str, &'db Type),
    /// With the slot of each one's text.
    marks: Vec<(u32, &'static str)>,
    is_dialogue: bool,
    sketch: Sketch,
}

pub(super) fn sketch<'db>(
    tables: &Tables<'db>,
    marks: Option<&Marks<'db>>,
    graph: &'db Graph,
    row: LinkedSlot<'db>,
) -> Option<Sketch> {
    let GraphNodes::Elements { list, start } = graph.nodes else { return None };
    let (schema, table) = (tables.schema, row.owner.table);
    let field = &schema.row_fields(table)[list];
    let nodes = Some(row.field(list)).filter(|list| list.has_value() && !list.is_empty())?.elements();
    let start = start.map(|start| row.field(start)).filter(|start| start.has_value());
    let mut sketcher = Sketcher {
        tables,
        graph,
        list: (&field.name.text, field.ty.leaf()),
        marks: marks.map_or(Vec::new(), |marks| marks.of_texts(row)),
        is_dialogue: schema[table].story.as_ref().is_some_and(|story| story.is_dialogue),
        sketch: Sketch { name: graph.name.clone(), ..Sketch::default() },
    };
    nodes.clone().for_each(|node| sketcher.node(node, field.key.as_deref().unwrap_or_default()));
    nodes.enumerate().for_each(|(position, node)| sketcher.edges(position, node));
    let start = if let Some(Referent::Element(at, _)) = start.map(LinkedSlot::target) { at } else { 0 };
    sketcher.sketch.nodes[start as usize].classes.push("start");
    Some(sketcher.sketch)
}

impl<'db> Sketcher<'_, 'db> {
    fn node(&mut self, node: LinkedSlot<'db>, key: &str) {
        let (schema, ty) = (self.tables.schema, self.list.1);
        let shape = node.has_value().then(|| node.record(schema, ty)).flatten().map(|id| {
            let heading =
                [key, "speaker"].map(|name| member(schema, node, ty, name).filter(|it| it.0.has_value()));
            let heading = heading.into_iter().flatten().map(|(value, ty)| show(schema, value, ty));
            let is_edge = |name: &str| self.graph.edges.iter().any(|edge| edge.path[0] == name);
            let is_fact = |name: &str| name != key && name != "speaker" && !is_edge(name);
            self.described(Shape::titled(Vec::from_iter(heading).join(" · ")), (node, id), is_fact)
        });
        self.sketch.add(shape.unwrap_or_else(|| Shape::titled("no value")));
    }

    /// Adds what players read in a record, whole, and then its other fields.
    fn described(
        &self,
        mut shape: Shape,
        (record, id): (LinkedSlot<'db>, StructId),
        is_fact: impl Fn(&str) -> bool,
    ) -> Shape {
        let (schema, fields) = (self.tables.schema, &self.tables.schema[id].fields);
        let text = fields.iter().position(|field| *field.ty.present() == Type::Text);
        if let Some(value) = text.map(|at| record.field(at)) {
            let marks = self.marks.iter().filter(|mark| mark.0 == value.index).map(|mark| mark.1);
            shape = shape.with("said", words(schema, value, &Type::Text)).marked(marks);
        }
        let is_said = |name: &str| text.is_some_and(|at| fields[at].name.text == name);
        shape.with_facts(schema, (record, id), |name| {
            is_fact(name) && !is_said(name) && !(self.is_dialogue && name == "end")
        })
    }

    fn edges(&mut self, from: usize, node: LinkedSlot<'db>) {
        let (graph, schema, ty) = (self.graph, self.tables.schema, self.list.1);
        let Some(id) = node.has_value().then(|| node.record(schema, ty)).flatten() else { return };
        let this = if matches!(ty, Type::Union(_)) { Val::Data(node, ty) } else { Val::Record(node, id) };
        let mut is_end = graph.ends.iter().any(|(_, test)| holds(self.tables, test, this.clone()));
        for edge in &graph.edges {
            follow(schema, &edge.path, (node, ty), &mut |found| {
                let is_own = found.record.0.index == node.index;
                let to = match found.to.filter(|_| !self.says_end(found.record)) {
                    Some((Referent::Element(to, _), LinkTarget::Local { list, .. }))
                        if list == self.list.0 =>
                    {
                        to as usize
                    }
                    Some((Referent::Missing, _)) => self.sketch.add(Shape::missing()),
                    // An option that leads nowhere is a way out, and the reason that its node counts as an end.
                    None if !is_own && !graph.ends.is_empty() => {
                        is_end = false;
                        self.sketch.add(Shape::ending())
                    }
                    _ => return,
                };
                let is_fact = |name: &str| edge.path.last().is_none_or(|link| link != name);
                let words = if is_own {
                    Shape::default()
                } else {
                    self.described(Shape::default(), found.record, is_fact)
                };
                let label = labelled(self.tables, graph, edge, &found, words);
                self.sketch.edges.push((from, to, label));
            });
        }
        if is_end || self.says_end((node, id)) {
            let end = self.sketch.add(Shape::ending());
            self.sketch.edges.push((from, end, Shape::default()));
        }
    }

    /// In a conversation, `end` wins over `next`.
    fn says_end(&self, (record, id): (LinkedSlot<'db>, StructId)) -> bool {
        let end = self.tables.schema[id].field_named("end").map(|at| record.field(at));
        self.is_dialogue && end.is_some_and(|end| end.has_value() && end.bits() != 0)
    }
}
