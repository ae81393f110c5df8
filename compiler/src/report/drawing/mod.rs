//! Graphs as pictures: those inside a row, those of rows, and stories.

mod elements;
mod layout;
mod marks;
mod parts;
mod paths;
mod rows;
mod story;

use datac_core::link::LinkedSlot;
use datac_core::rows::State;
use datac_host::parallel;
use datac_schema::model::{GraphNodes, Schema, StructId, Table, TableId};
pub(super) use marks::Mark;
use marks::Marks;
use parts::Splitter;
pub(super) use rows::write_graphs;
use serde_json::{Value as Json, json};

use super::tables::{Tables, words};

/// Of a record's other fields, a box or a label has at most this many, and this many characters of each.
const MOST_FACTS: usize = 6;
const LONGEST_FACT: usize = 300;

/// A graph before it is laid out.
#[derive(Default)]
struct Sketch {
    name: String,
    nodes: Vec<Shape>,
    edges: Vec<(usize, usize, Shape)>,
    /// It runs from left to right, and not down.
    is_across: bool,
}

/// A node's box, or an edge's label.
#[derive(Clone, Default)]
struct Shape {
    /// Each with its class in the style sheet.
    lines: Vec<(&'static str, String)>,
    classes: Vec<&'static str>,
    link: Option<Json>,
}

impl Shape {
    fn titled(title: impl Into<String>) -> Self {
        Self::default().with("title", title)
    }

    fn ending() -> Self {
        Self::titled("END").marked(["end"])
    }

    fn missing() -> Self {
        Self::titled("missing").marked(["stuck"])
    }

    fn with(mut self, class: &'static str, text: impl Into<String>) -> Self {
        self.lines.extend(Some((class, text.into())).filter(|line| !line.1.is_empty()));
        self
    }

    fn marked(mut self, classes: impl IntoIterator<Item = &'static str>) -> Self {
        self.classes.extend(classes);
        self
    }

    /// Adds the record's fields that are wanted, and are not empty or at their default.
    fn with_facts(
        mut self,
        schema: &Schema,
        (record, id): (LinkedSlot<'_>, StructId),
        is_wanted: impl Fn(&str) -> bool,
    ) -> Self {
        let facts = schema[id].fields.iter().enumerate().filter_map(|(at, field)| {
            let value = Some(record.field(at)).filter(|it| it.state() != State::Default)?;
            let text = is_wanted(&field.name.text).then(|| words(schema, value, &field.ty))?;
            let cut = text.floor_char_boundary(LONGEST_FACT);
            let more = if cut < text.len() { "…" } else { "" };
            (!text.is_empty()).then(|| format!("{}: {}{more}", field.name, &text[..cut]))
        });
        let shown = |(position, fact)| ("fact", if position < MOST_FACTS { fact } else { "…".to_owned() });
        self.lines.extend(facts.take(MOST_FACTS + 1).enumerate().map(shown));
        self
    }
}

impl Sketch {
    fn add(&mut self, node: Shape) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }
}

pub(super) fn has_drawings(table: &Table) -> bool {
    table.is_script() || table.graphs.iter().any(|graph| matches!(graph.nodes, GraphNodes::Elements { .. }))
}

/// Draws what is inside the rows of one table.
pub(super) struct Drawer<'t, 'db> {
    tables: &'t Tables<'db>,
    table: TableId,
    marks: Option<Marks<'db>>,
}

impl<'t, 'db> Drawer<'t, 'db> {
    pub(super) fn new(tables: &'t Tables<'db>, table: TableId) -> Self {
        Self { tables, table, marks: tables.schema[table].story.as_ref().map(|_| Marks::new(tables)) }
    }

    /// What the proofs mark in a row. It can change while the row does not.
    pub(super) fn marks_in(&self, row: LinkedSlot<'_>) -> Vec<Mark> {
        let within = |marks: &Marks<'_>| Some(marks.within(marks.node_of(row)?).collect());
        self.marks.as_ref().and_then(within).unwrap_or_default()
    }

    /// For each of the rows, its graphs. Nothing for a table that has none.
    pub(super) fn draw(&self, numbers: &[u32]) -> Json {
        let (tables, table) = (self.tables, &self.tables.schema[self.table]);
        let sketches = |&number: &u32| {
            let row = tables.rows(self.table).row(number);
            let marks = self.marks.as_ref();
            let story =
                marks.filter(|_| table.is_script()).and_then(|marks| story::sketch(tables, marks, row));
            let graphs = table.graphs.iter().filter_map(|graph| elements::sketch(tables, marks, graph, row));
            Vec::from_iter(story.into_iter().chain(graphs))
        };
        let sketches = Vec::from_iter(numbers.iter().filter(|_| has_drawings(table)).map(sketches));
        let is_unproved = self.marks.as_ref().is_some_and(|marks| marks.script.is_broken);
        let draw = |sketch: &Sketch| {
            let splitter = Splitter::new(sketch);
            let parts = splitter.cut(&splitter.islands().concat());
            let pictures = Vec::from_iter(parts.iter().map(|part| layout::picture(&splitter.part(part))));
            json!({"name": sketch.name, "pictures": pictures, "isUnproved": is_unproved})
        };
        parallel::map(parallel::cores(), &sketches, |row| Json::from_iter(row.iter().map(draw))).into()
    }
}
