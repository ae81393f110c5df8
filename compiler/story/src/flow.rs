//! What the steps alone show, whatever the variables are.

use std::hash::Hash;

use foldhash::HashSet;

use crate::model::{Chooser, Step, StepId, Story, VariableId};

pub(crate) struct Flow {
    pub(crate) predecessors: Vec<Vec<StepId>>,
    /// For a step from which a player can always leave its node and all that follow: above that of the next step on the way.
    pub(crate) rank: Vec<Option<u32>>,
    /// The steps that lead to one with no rank. From any other, no choice can leave a player stuck.
    pub(crate) risky: HashSet<StepId>,
    /// For each step, how many before it could hold a player up or lead out of a choice's arms.
    obstacles: Vec<u32>,
    /// By variable, the steps that change it. A node's first step stands for its visits.
    pub(crate) writers: Vec<Vec<StepId>>,
    pub(crate) readers: Vec<Vec<StepId>>,
    /// By node, those that jump or detour to it.
    callers: Vec<Vec<usize>>,
    callees: Vec<Vec<usize>>,
}

impl Flow {
    pub(crate) fn of(story: &Story) -> Self {
        let by_variable = vec![Vec::new(); story.variables.len()];
        let mut flow = Self {
            predecessors: vec![Vec::new(); story.steps.len()],
            rank: vec![None; story.steps.len()],
            risky: HashSet::default(),
            obstacles: vec![0],
            writers: by_variable.clone(),
            readers: by_variable,
            callers: vec![Vec::new(); story.nodes.len()],
            callees: vec![Vec::new(); story.nodes.len()],
        };
        for (step, id) in story.steps.iter().zip(0..) {
            story.successors(id).for_each(|next| flow.predecessors[next as usize].push(id));
            step.reads().for_each(|variable| flow.readers[variable as usize].push(id));
            let is_obstacle = match step {
                Step::Set { variable, .. } => {
                    flow.writers[*variable as usize].push(id);
                    false
                }
                Step::Choice(choice) => {
                    choice.join.is_none()
                        || choice.otherwise.is_none() && choice.arms.iter().all(|arm| !arm.when.is_empty())
                }
                Step::Enter { nodes, .. } => {
                    nodes.iter().for_each(|&node| flow.callers[node as usize].push(story.node_of(id)));
                    flow.callees[story.node_of(id)].extend(nodes.iter().map(|&node| node as usize));
                    true
                }
                _ => matches!(step, Step::Return | Step::Stop),
            };
            flow.obstacles.push(flow.obstacles[id as usize] + u32::from(is_obstacle));
        }
        for node in &story.nodes {
            node.visits.into_iter().for_each(|visits| flow.writers[visits as usize].push(node.steps.start));
        }
        flow.rank_steps(story);
        flow.risky = flow.leading_to(Vec::from_iter(
            (0..story.steps.len() as StepId).filter(|&step| flow.rank[step as usize].is_none()),
        ));
        flow
    }

    /// These steps, and all that lead to them.
    pub(crate) fn leading_to(&self, steps: Vec<StepId>) -> HashSet<StepId> {
        reachable(steps, |step| &self.predecessors[step as usize])
    }

    fn rank_steps(&mut self, story: &Story) {
        let mut waiting =
            Vec::from_iter((0..story.steps.len() as StepId).map(|step| story.successors(step).count()));
        let is_end = |&step: &StepId| {
            waiting[step as usize] == 0 && !matches!(story.steps[step as usize], Step::Choice(_))
        };
        let mut ranked = Vec::from_iter((0..story.steps.len() as StepId).filter(is_end));
        ranked.iter().for_each(|&step| self.rank[step as usize] = Some(0));
        let mut position = 0;
        while let Some(&next) = ranked.get(position) {
            position += 1;
            for &step in &self.predecessors[next as usize] {
                waiting[step as usize] -= 1;
                let is_sure = match &story.steps[step as usize] {
                    Step::Choice(choice) if choice.chooser != Chooser::Condition => {
                        let is_open = choice.chooser != Chooser::Interrupt
                            && choice.arms.iter().any(|arm| arm.to == next && arm.when.is_empty());
                        is_open
                            || if choice.chooser == Chooser::Saliency {
                                waiting[step as usize] == 0
                            } else {
                                choice.otherwise == Some(next)
                            }
                    }
                    _ => waiting[step as usize] == 0,
                };
                if is_sure && self.rank[step as usize].is_none() {
                    self.rank[step as usize] = Some(position as u32);
                    ranked.push(step);
                }
            }
        }
    }

    /// Whether every play that reaches the first step goes on to the second.
    pub(crate) fn is_clear(&self, from: StepId, to: StepId) -> bool {
        self.obstacles[from as usize] == self.obstacles[to as usize]
    }

    /// The entries whose conversations may come to one of these steps, in order.
    pub(crate) fn entries_to(&self, story: &Story, steps: impl IntoIterator<Item = StepId>) -> Vec<u32> {
        let nodes = steps.into_iter().map(|step| story.node_of(step)).collect();
        let seen = reachable(nodes, |node| &self.callers[node]);
        let mut entries = Vec::from_iter(
            seen.into_iter().filter(|&node| story.nodes[node].is_entry).map(|node| node as u32),
        );
        entries.sort_unstable();
        entries
    }

    /// The nodes that conversations from these entries may come to.
    pub(crate) fn nodes_from(&self, entries: &[u32]) -> HashSet<usize> {
        reachable(entries.iter().map(|&entry| entry as usize).collect(), |node| &self.callees[node])
    }

    pub(crate) fn writers_of(
        &self,
        variables: impl IntoIterator<Item = VariableId>,
    ) -> impl Iterator<Item = StepId> {
        variables.into_iter().flat_map(|variable| &self.writers[variable as usize]).copied()
    }
}

/// These, and all that `next` leads to from them.
fn reachable<'a, T: Copy + Eq + Hash + 'a>(mut pending: Vec<T>, next: impl Fn(T) -> &'a [T]) -> HashSet<T> {
    let mut seen = HashSet::default();
    while let Some(item) = pending.pop() {
        if seen.insert(item) {
            pending.extend(next(item));
        }
    }
    seen
}
