//! One node of a script as a graph of its steps. Lines that always follow one another share a box.

use datac_core::link::LinkedSlot;
use datac_core::rows::{children, show};
use datac_schema::model::{Schema, StructId, Type};
use datac_story::model::{Chooser, Owner, Step, StepId};
use foldhash::{HashMap, HashSet};

use super::marks::Marks;
use super::{Shape, Sketch};
use crate::report::tables::{Tables, words};

/// A record, and the name of its variant if it is a union's.
type Record<'db> = (LinkedSlot<'db>, StructId, String);

struct Sketcher<'t, 'db> {
    tables: &'t Tables<'db>,
    marks: &'t Marks<'db>,
    row: LinkedSlot<'db>,
    /// For each of the row's slots, the record that it is or that holds it.
    records: HashMap<u32, Record<'db>>,
}

pub(super) fn sketch<'db>(tables: &Tables<'db>, marks: &Marks<'db>, row: LinkedSlot<'db>) -> Option<Sketch> {
    let (story, id) = (&marks.script.story, tables.schema[row.owner.table].row);
    let steps = story.nodes[marks.node_of(row)?].steps.clone();
    let mut sketcher = Sketcher { tables, marks, row, records: HashMap::default() };
    index(tables.schema, row, &Type::Struct(id), &(row, id, String::new()), &mut sketcher.records);

    // Steps only lead forwards within a node, so all the ways into one are known when it is reached.
    let mut sketch = Sketch { name: "story".to_owned(), ..Sketch::default() };
    let start = sketch.add(Shape::titled("START").marked(["start"]));
    let first = Shape::default().marked(marks.of(steps.start, None).filter(|&mark| mark == "played"));
    let (mut ways_in, mut runs) = (HashMap::default(), HashSet::default());
    ways_in.insert(steps.start, vec![(start, first)]);
    for step in steps {
        let arriving: Vec<(usize, Shape)> = ways_in.remove(&step).unwrap_or_default();
        let is_plain = matches!(story.steps[step as usize], Step::Show { .. } | Step::Set { .. });
        let leaving = match sketcher
            .shape(step)
            .filter(|shape| !arriving.is_empty() || shape.classes != ["end"])
        {
            None => vec![(story.destination(step, 0), arriving)],
            Some(shape) => {
                let node = match &arriving[..] {
                    [(run, _)]
                        if is_plain && runs.contains(run) && sketch.nodes[*run].classes == shape.classes =>
                    {
                        sketch.nodes[*run].lines.extend(shape.lines);
                        *run
                    }
                    _ => {
                        let node = sketch.add(shape);
                        sketch.edges.extend(arriving.into_iter().map(|(from, label)| (from, node, label)));
                        node
                    }
                };
                runs.extend(is_plain.then_some(node));
                sketcher.ways(step).into_iter().map(|(to, label)| (to, vec![(node, label)])).collect()
            }
        };
        for (to, ways) in leaving {
            to.into_iter().for_each(|to| ways_in.entry(to).or_default().extend_from_slice(&ways));
        }
    }
    Some(sketch)
}

fn index<'db>(
    schema: &Schema,
    value: LinkedSlot<'db>,
    ty: &Type,
    holder: &Record<'db>,
    records: &mut HashMap<u32, Record<'db>>,
) {
    let id = value.has_value().then(|| value.record(schema, ty)).flatten();
    let own = id.map(|id| (value, id, show(schema, value, ty)));
    let record = own.as_ref().unwrap_or(holder);
    records.insert(value.index, record.clone());
    children(schema, value, ty, |_, inner, ty| index(schema, inner, ty, record, records));
}

impl<'db> Sketcher<'_, 'db> {
    fn record(&self, step: StepId, way: usize) -> Option<&Record<'db>> {
        self.records.get(&(self.row.index + self.marks.script.detail(step, way).at.slot))
    }

    /// `None` for a step that the writer did not write.
    fn shape(&self, step: StepId) -> Option<Shape> {
        let script = self.marks.script;
        let shape = match &script.story.steps[step as usize] {
            Step::Goto(_) => return None,
            Step::Set { variable, .. }
                if script.story.variables[*variable as usize].owner == Owner::Runner =>
            {
                return None;
            }
            Step::Show { is_line: true, .. } => Shape::default().with("said", self.line(step, 0)),
            Step::Show { .. } | Step::Set { .. } => Shape::default().with("fact", self.command(step)),
            Step::Choice(choice) => Shape::titled(match choice.chooser {
                Chooser::Condition => "if",
                Chooser::Saliency => "the game picks",
                Chooser::Player | Chooser::Interrupt => "the player picks",
            }),
            Step::Enter { .. } => {
                let to = self.marks.named_node(step).map(|node| &script.rows[node]);
                Shape {
                    link: to.map(|to| self.tables.link(to.table, to.row)),
                    ..Shape::titled(self.command(step))
                }
            }
            Step::Return | Step::Stop => Shape::ending(),
        };
        Some(shape.marked(self.marks.of(step, None)))
    }

    /// Where a step leads within its node, with each way's label.
    fn ways(&self, step: StepId) -> Vec<(Option<StepId>, Shape)> {
        let marked = |way: usize, label: Shape| label.marked(self.marks.of(step, Some(way as u32)));
        match &self.marks.script.story.steps[step as usize] {
            Step::Choice(choice) => {
                let arms = choice.arms.iter().enumerate().map(|(way, arm)| {
                    let said = (choice.chooser == Chooser::Player).then(|| self.line(step, way));
                    let mut label = Shape::default().with("said", said.unwrap_or_default());
                    if let Some(&(record, id, _)) = self.record(step, way) {
                        let is_gate = |name: &str| matches!(name, "when" | "once" | "subtitle");
                        label = label.with_facts(self.tables.schema, (record, id), is_gate);
                    }
                    (Some(arm.to), marked(way, label.marked((!arm.when.is_empty()).then_some("gated"))))
                });
                let is_needed = choice.arms.iter().all(|arm| !arm.when.is_empty());
                let otherwise = marked(choice.arms.len(), Shape::default().with("fact", "otherwise"));
                arms.chain([(choice.otherwise.filter(|_| is_needed), otherwise)]).collect()
            }
            Step::Show { .. } | Step::Set { .. } | Step::Enter { is_detour: true, .. } => {
                vec![(Some(step + 1), marked(0, Shape::default()))]
            }
            _ => Vec::new(),
        }
    }

    fn line(&self, step: StepId, way: usize) -> String {
        let words = &self.marks.script.detail(step, way).words;
        if words.speaker.is_empty() {
            words.text.clone()
        } else {
            format!("{}: {}", words.speaker, words.text)
        }
    }

    /// Much as Yarn writes it, such as `set $coins -= 5`.
    fn command(&self, step: StepId) -> String {
        let Some((record, id, variant)) = self.record(step, 0) else { return String::new() };
        let schema = self.tables.schema;
        let parts = schema[*id].fields.iter().enumerate().map(|(at, field)| {
            words(schema, record.field(at), &field.ty) + if field.name.text == "operator" { "=" } else { "" }
        });
        Vec::from_iter([variant.clone()].into_iter().chain(parts).filter(|part| !part.is_empty())).join(" ")
    }
}
