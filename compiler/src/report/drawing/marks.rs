//! What the proofs say of each step of the stories: that it is dead, or on a play that goes wrong.

use std::collections::BTreeSet;

use datac_core::link::LinkedSlot;
use datac_core::story::{Script, findings, script};
use datac_story::model::{Op, Step, StepId, Value};
use datac_story::proof::Finding;

use crate::report::tables::Tables;

/// A step, a way from it unless the mark is on the step itself, and a class in the style sheet.
pub(in crate::report) type Mark = (StepId, Option<u32>, &'static str);

pub(super) struct Marks<'db> {
    pub(super) script: &'db Script,
    marks: BTreeSet<Mark>,
}

impl<'db> Marks<'db> {
    pub(super) fn new(tables: &Tables<'db>) -> Self {
        let (script, mut marks) = (script(tables.db, tables.overrides, None), BTreeSet::new());
        for finding in if script.is_broken { &[][..] } else { findings(tables.db, tables.overrides) } {
            let (dead, play) = match finding {
                Finding::DeadWay { step, way, lines } => {
                    marks.insert((*step, Some(*way), "dead"));
                    (&lines[..], &[][..])
                }
                Finding::DeadLines(lines) => (&lines[..], &[][..]),
                Finding::Softlock { step, play } => {
                    marks.insert((*step, None, "stuck"));
                    (&[][..], &play[..])
                }
                Finding::GoalLost { at, play, .. } => {
                    marks.extend(
                        at.map(|(step, way)| (step, Some(way).filter(|&it| it != u32::MAX), "stuck")),
                    );
                    (&[][..], &play[..])
                }
                _ => continue,
            };
            marks.extend(dead.iter().map(|&step| (step, None, "dead")));
            let ways = play.iter().flat_map(|conversation| &conversation.ways);
            marks.extend(ways.flat_map(|&(step, way)| [(step, None, "played"), (step, Some(way), "played")]));
        }
        Self { script, marks }
    }

    /// The story's node that a row is.
    pub(super) fn node_of(&self, row: LinkedSlot<'_>) -> Option<usize> {
        let wanted = (row.owner.table, row.row_number());
        self.script.rows.binary_search_by_key(&wanted, |row| (row.table, row.row)).ok()
    }

    pub(super) fn of(&self, step: StepId, way: Option<u32>) -> impl Iterator<Item = &'static str> {
        let marks = self.marks.range((step, way, "")..);
        marks.take_while(move |mark| (mark.0, mark.1) == (step, way)).map(|mark| mark.2)
    }

    /// The node that a jump or a detour spells out the title of.
    pub(super) fn named_node(&self, step: StepId) -> Option<usize> {
        let story = &self.script.story;
        let Step::Enter { title, nodes, .. } = &story.steps[step as usize] else { return None };
        let mut nodes = nodes.iter().map(|&node| node as usize);
        nodes.find(|&node| *title == [Op::Push(Value::Text(story.nodes[node].title))])
    }

    /// Those anywhere in a node, with steps counted from its first.
    pub(super) fn within(&self, node: usize) -> impl Iterator<Item = Mark> {
        let steps = &self.script.story.nodes[node].steps;
        self.marks
            .range((steps.start, None, "")..(steps.end, None, ""))
            .map(|&(step, way, class)| (step - steps.start, way, class))
    }

    /// Those of a conversation's lines and options, each with the slot of its text.
    pub(super) fn of_texts(&self, row: LinkedSlot<'_>) -> Vec<(u32, &'static str)> {
        let (story, mut found) = (&self.script.story, Vec::new());
        for step in self.node_of(row).into_iter().flat_map(|node| story.nodes[node].steps.clone()) {
            let slot = |way| row.index + self.script.detail(step, way).at.slot;
            let arms = match &story.steps[step as usize] {
                Step::Show { .. } => 0,
                Step::Choice(choice) => choice.arms.len(),
                _ => continue,
            };
            // A choice's last detail is the line that it follows.
            found.extend(self.of(step, None).map(|mark| (slot(arms), mark)));
            for way in 0..arms {
                found.extend(self.of(step, Some(way as u32)).map(|mark| (slot(way), mark)));
            }
        }
        found
    }
}
