//! Finds the nodes that a conversation may start at, and those that a computed jump may go to.

use datac_schema::diagnostic::{Code, quote};
use datac_story::model::{Kind, Op, Owner, Step, Value};
use foldhash::HashSet;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::lowering::{Lowering, Record};
use crate::compute::evaluator;
use crate::eval::{Fault, Val, WORK_LIMIT};

impl<'db> Lowering<'db> {
    pub(super) fn find_entries(&mut self, rows: &[Record<'db>]) {
        let (roots, mut evaluator) = (self.roots(), evaluator(self.db, self.view));
        for (position, row) in rows.iter().enumerate() {
            (evaluator.locals[0], evaluator.work_left) = (Val::Record(row.slot, row.id), WORK_LIMIT);
            let picker =
                self.schema[row.slot.owner.table].story.as_ref().and_then(|story| story.entry.as_ref());
            // Each table's expression numbers its caches from the start.
            if row.slot.row_number() == 0 {
                evaluator.forget();
            }
            let is_entry =
                picker.map_or(Ok(roots.contains(&position)), |picker| evaluator.holds(&picker.root));
            if let (Err(Fault::At(fault)), Some(picker)) = (&is_entry, picker) {
                let error = self.locator.error(
                    Code::RuleFailed,
                    row.slot.written(),
                    format!("{} {}", quote(&picker.text[fault.0.clone()]), fault.1),
                );
                self.report(error.related(picker.span.clone(), "the table's `entry`"));
            }
            self.script.is_broken |= is_entry.is_err();
            let node = &mut self.script.story.nodes[position];
            (node.is_entry, node.visits) =
                (is_entry.unwrap_or(false), node.visits.filter(|_| self.script.rows[position].counts_visits));
        }
        self.aim_computed_jumps();
    }

    /// The nodes that nothing jumps or detours to. Of some that only lead to one another, it is `Start` or the first.
    fn roots(&self) -> HashSet<usize> {
        let story = &self.script.story;
        let mut graph = DiGraph::<(), ()>::new();
        story.nodes.iter().for_each(|_| _ = graph.add_node(()));
        for (step, position) in story.steps.iter().zip(0..) {
            if let Step::Enter { nodes, .. } = step {
                graph.extend_with_edges(nodes.iter().map(|&node| (story.node_of(position) as u32, node)));
            }
        }
        let root = |circle: Vec<NodeIndex>| {
            let members = HashSet::from_iter(circle.iter().copied());
            let is_led_to = circle
                .iter()
                .flat_map(|&node| graph.neighbors_directed(node, petgraph::Incoming))
                .any(|from| !members.contains(&from));
            let nodes = circle.into_iter().map(NodeIndex::index).filter(|_| !is_led_to);
            nodes.min_by_key(|&node| (story.texts[story.nodes[node].title as usize] != "Start", node))
        };
        kosaraju_scc(&graph).into_iter().filter_map(root).collect()
    }

    /// Where no string is made or comes from the game, only a title that is written somewhere can be meant.
    fn aim_computed_jumps(&mut self) {
        let (story, rows) = (&mut self.script.story, &self.script.rows);
        let is_computed = |step: &Step| matches!(step, Step::Enter { nodes, .. } if nodes.is_empty());
        if !story.steps.iter().any(is_computed) {
            return;
        }
        let is_text = |variable: u32| story.variables[variable as usize].kind == Kind::Text;
        let sources = story.steps.iter().filter(|step| {
            is_computed(step) || matches!(step, Step::Set { variable, .. } if is_text(*variable))
        });
        let ops = Vec::from_iter(sources.flat_map(Step::decisive).flatten().copied());
        let is_open = ops.iter().any(|op| {
            matches!(op, Op::Apply(_))
                || op.variable().is_some_and(|it| story.variables[it as usize].owner != Owner::Story)
        });
        let written = ops.iter().filter_map(|op| if let Op::Push(value) = op { Some(*value) } else { None });
        let written =
            HashSet::from_iter(written.chain(story.variables.iter().filter_map(|variable| variable.start)));
        for position in 0..story.steps.len() {
            let table = rows[story.node_of(position as u32)].table;
            let may_be_meant = |&node: &u32| {
                rows[node as usize].table == table
                    && (is_open || written.contains(&Value::Text(story.nodes[node as usize].title)))
            };
            if let Step::Enter { nodes, .. } = &mut story.steps[position]
                && nodes.is_empty()
            {
                nodes.extend((0..story.nodes.len() as u32).filter(may_be_meant));
            }
        }
    }
}
