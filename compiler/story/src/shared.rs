//! Counters that many quests change, such as gold. A question about one quest need not play all the others: it
//! is enough to let each of their changes happen at any time.

use foldhash::HashSet;

use crate::flow::Flow;
use crate::model::{Owner, Step, StepId, Story, VariableId};

/// With no more steps that change it than this, a variable's conversations are simply played.
const FEW_WRITERS: usize = 8;

pub(crate) struct Shared {
    /// One step for each different change.
    pub(crate) changes: Vec<StepId>,
    /// For each different change, an entry that makes it behind no condition, if there is one.
    pub(crate) open_entries: Vec<u32>,
}

impl Shared {
    pub(crate) fn of(story: &Story, flow: &Flow, variable: VariableId) -> Option<Self> {
        let writers = Some(&flow.writers[variable as usize]).filter(|writers| {
            writers.len() > FEW_WRITERS && story.variables[variable as usize].owner == Owner::Story
        })?;
        let (mut shared, mut known, mut open) =
            (Self { changes: Vec::new(), open_entries: Vec::new() }, HashSet::default(), HashSet::default());
        for &step in writers {
            let (own, node) = (&story.steps[step as usize], story.node_of(step));
            if own.reads().any(|read| read != variable) {
                return None;
            }
            shared.changes.extend(known.insert(own).then_some(step));
            let is_gate =
                |earlier: &Step| matches!(earlier, Step::Choice(_)) && earlier.reads().next().is_some();
            let before = &story.steps[story.nodes[node].steps.start as usize..step as usize];
            if story.nodes[node].is_entry && !open.contains(own) && !before.iter().any(is_gate) {
                open.insert(own);
                shared.open_entries.push(node as u32);
            }
        }
        Some(shared)
    }
}
