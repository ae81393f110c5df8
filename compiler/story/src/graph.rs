//! Every state that a view can reach, nearest first, and which of them can still come to an aim.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use foldhash::HashSet;
use indexmap::IndexSet;

use crate::model::{Chooser, Step, StepId, Value, VariableId};
use crate::world::{Move, State, View, World};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aim {
    /// To take this way from this step.
    Way(StepId, u32),
    /// To end every conversation that starts at this node.
    Ending(u32),
    Goal(usize),
}

/// A view, and the parts of the story that matter to it and to an aim.
pub(crate) struct Slice<'a> {
    pub(crate) world: &'a World<'a>,
    pub(crate) view: View,
    aim: Aim,
    /// The ways that no play takes.
    dead: &'a HashSet<(StepId, u32)>,
    /// The steps that change what the view follows, and the aim's, in order.
    marks: Vec<StepId>,
    /// The steps that lead to those.
    leading: HashSet<StepId>,
    entries: Vec<u32>,
    /// The changes that stand for the conversations which are left out.
    elsewhere: Vec<StepId>,
}

impl<'a> Slice<'a> {
    /// In one that `summarises`, the changes to shared counters stand for the other quests that make them.
    pub(crate) fn new(
        world: &'a World<'a>,
        view: View,
        aim: Aim,
        dead: &'a HashSet<(StepId, u32)>,
        summarises: bool,
    ) -> Self {
        let (flow, variables) = (&world.flow, view.variables.iter().copied());
        let shared = |variable: VariableId| world.shared[variable as usize].as_ref().filter(|_| summarises);
        let aimed = if let Aim::Way(step, _) = aim { Some(step) } else { None };
        let mut entries = flow.entries_to(
            world.story,
            flow.writers_of(variables.clone().filter(|&variable| shared(variable).is_none())).chain(aimed),
        );
        entries.extend(if let Aim::Ending(entry) = aim { Some(entry) } else { None });
        entries.extend(variables.clone().filter_map(shared).flat_map(|shared| &shared.open_entries));
        entries.sort_unstable();
        entries.dedup();
        let elsewhere =
            variables.clone().filter_map(shared).flat_map(|shared| &shared.changes).copied().collect();
        let nodes = flow.nodes_from(&entries);
        let mut marks = Vec::from_iter(
            flow.writers_of(variables)
                .chain(aimed)
                .filter(|&step| nodes.contains(&world.story.node_of(step))),
        );
        marks.sort_unstable();
        Self { leading: flow.leading_to(marks.clone()), world, view, aim, dead, marks, entries, elsewhere }
    }

    pub(crate) fn is_summary(&self) -> bool {
        !self.elsewhere.is_empty()
    }

    /// What it cost to find.
    pub(crate) fn size(&self) -> usize {
        self.leading.len() / 8
    }

    fn is_goal(&self, state: &State) -> bool {
        let Aim::Goal(goal) = self.aim else { return false };
        self.world.evaluate(&self.view, &state.values, &self.world.story.goals[goal])
            != Ok(Value::Bool(false))
    }

    /// Goes on over all that leaves no choice, or makes no difference. It stops at a jump, which may close a loop.
    fn run_on(&self, state: &mut State, moves: &mut Vec<Move>) {
        let (world, flow) = (self.world, &self.world.flow);
        while let Some(step) = state.step.filter(|_| !self.is_hit(moves)) {
            let own = &world.story.steps[step as usize];
            let is_idle = |step: &StepId| {
                let ends = if matches!(self.aim, Aim::Ending(_)) {
                    !flow.risky.contains(step)
                } else {
                    flow.rank[*step as usize].is_some()
                };
                ends && !self.leading.contains(step)
            };
            let next_mark = || self.marks.get(self.marks.partition_point(|&mark| mark < step));
            match own {
                Step::Show { .. } => state.step = Some(step + 1),
                _ if matches!(moves.last(), Some(Move::Take { value, .. }) if *value != Value::Unknown)
                    && self.is_goal(state) =>
                {
                    return;
                }
                _ if is_idle(&step) && state.detours.iter().all(is_idle) => world.end(&self.view, state),
                Step::Choice(choice)
                    if choice.join.is_some_and(|join| {
                        flow.is_clear(step, join) && next_mark().is_none_or(|&mark| mark >= join)
                    }) =>
                {
                    state.step = choice.join
                }
                Step::Enter { .. } => return,
                _ => match world.ways(&self.view, state, step)[..] {
                    [(next @ Move::Take { way, .. }, true)]
                        if !self.costs(next)
                            && world.story.destination(step, way).is_none_or(|to| to > step) =>
                    {
                        moves.push(next);
                        world.make(&self.view, state, next);
                    }
                    _ => return,
                },
            }
        }
    }

    fn is_hit(&self, moves: &[Move]) -> bool {
        matches!(moves.last(), Some(&Move::Take { step, way, .. }) if self.aim == Aim::Way(step, way))
    }

    fn chooser(&self, step: StepId) -> Option<Chooser> {
        if let Step::Choice(choice) = &self.world.story.steps[step as usize] {
            Some(choice.chooser)
        } else {
            None
        }
    }

    /// A play's length is in conversations and choices.
    pub(crate) fn costs(&self, next: Move) -> bool {
        match next {
            Move::Take { step, .. } => self.chooser(step) == Some(Chooser::Player),
            _ => matches!(next, Move::Start(_)),
        }
    }

    /// Each first move from a state, and whether it is sure.
    fn openings(&self, state: &State) -> Vec<(Move, bool)> {
        let Some(step) = state.step else {
            let changes = self.elsewhere.iter().flat_map(|&step| self.world.ways(&self.view, state, step));
            let starts = self.entries.iter().map(|&entry| (Move::Start(entry), true));
            return starts.chain(changes.map(|way| (way.0, false))).collect();
        };
        let mut ways = self.world.ways(&self.view, state, step);
        ways.retain(|way| !matches!(way.0, Move::Take { step, way, .. } if self.dead.contains(&(step, way))));
        ways
    }

    fn after(&self, state: &State, opening: Move, moves: &mut Vec<Move>) -> State {
        let mut next = state.clone();
        moves.push(opening);
        self.world.make(&self.view, &mut next, opening);
        next.step = next.step.filter(|_| state.step.is_some() || matches!(opening, Move::Start(_)));
        self.run_on(&mut next, moves);
        next
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) opening: Move,
    pub(crate) is_sure: bool,
    /// It stands for another quest, and so cannot be played.
    pub(crate) is_elsewhere: bool,
    /// It is no interrupt, which a player may be too slow for.
    is_open: bool,
}

#[derive(Default)]
pub(crate) struct Graph {
    /// Each with whether it is in the conversation that has to end.
    pub(crate) states: IndexSet<(State, bool), foldhash::fast::FixedState>,
    /// By state, the last link of the shortest way to it.
    pub(crate) arrivals: Vec<Option<Link>>,
    /// In order of how far their starts are.
    pub(crate) links: Vec<Link>,
    /// The link that takes the aim's way.
    pub(crate) hit: Option<Link>,
    /// Some of the game's values were not tried.
    pub(crate) has_gaps: bool,
}

impl Graph {
    /// `None` if it takes more work than is left.
    pub(crate) fn of(slice: &Slice<'_>, start: State, work_left: &mut usize) -> Option<Self> {
        let (mut graph, mut lengths, mut moves) = (Self::default(), vec![0], Vec::new());
        graph.states.insert((start, false));
        graph.arrivals.push(None);
        let (mut pending, mut shortest_hit) = (VecDeque::from([(0, 0)]), u32::MAX);
        // States that only other quests lead to come last, so that a way to any other can be played.
        const FAR: u32 = u32::MAX - 2;
        let mut far = Vec::new();
        while let Some((from, length)) =
            pending.pop_front().or_else(|| far.pop()).filter(|next| next.1 < shortest_hit)
        {
            let (state, is_watched) = graph.states[from].clone();
            for (opening, is_sure) in
                if length == lengths[from] { slice.openings(&state) } else { Vec::new() }
            {
                *work_left = work_left.checked_sub(1 + state.values.len() / 16)?;
                moves.clear();
                let (next, costs) = (slice.after(&state, opening, &mut moves), slice.costs(opening));
                let is_watched = next.step.is_some()
                    && (is_watched
                        || matches!(opening, Move::Start(entry) if slice.aim == Aim::Ending(entry)));
                let is_open = !matches!(opening, Move::Take { step, way, .. } if slice.chooser(step) == Some(Chooser::Interrupt) && way + 1 < slice.world.story.steps[step as usize].ways());
                graph.has_gaps |= matches!(opening, Move::Assume(variable, _) if !slice.world.domains[variable as usize].is_complete);
                let is_elsewhere = state.step.is_none() && !matches!(opening, Move::Start(_));
                let length = if is_elsewhere { FAR } else { FAR.min(length + u32::from(costs)) };
                let to = graph.states.insert_full((next, is_watched)).0;
                let link = Link { from, to, opening, is_sure, is_elsewhere, is_open };
                lengths.resize(graph.states.len(), u32::MAX);
                graph.arrivals.resize(graph.states.len(), None);
                if slice.is_hit(&moves) && length < shortest_hit {
                    (graph.hit, shortest_hit) = (Some(link), length);
                }
                if length < lengths[to] {
                    (lengths[to], graph.arrivals[to]) = (length, Some(link));
                    match costs {
                        _ if length == FAR => far.push((to, length)),
                        true => pending.push_back((to, length)),
                        false => pending.push_front((to, length)),
                    }
                }
                graph.links.extend((from != to || state.step.is_some()).then_some(link));
            }
        }
        Some(graph)
    }

    pub(crate) fn state(&self, position: usize) -> &State {
        &self.states[position].0
    }

    /// The links of the shortest way that ends with this one, from the last to the first.
    pub(crate) fn way_back(&self, last: Option<Link>) -> impl Iterator<Item = Link> {
        std::iter::successors(last, |link| self.arrivals[link.from])
    }

    pub(crate) fn moves(&self, slice: &Slice<'_>, last: Option<Link>) -> Vec<Move> {
        let mut moves = Vec::new();
        for link in Vec::from_iter(self.way_back(last)).into_iter().rev() {
            slice.after(self.state(link.from), link.opening, &mut moves);
        }
        moves
    }

    pub(crate) fn goals(&self, slice: &Slice<'_>) -> Vec<bool> {
        self.states.iter().map(|state| slice.is_goal(&state.0)).collect()
    }

    /// The states that lead to one of `aims`: in some play that the view sees, or `for_sure` in the real game.
    pub(crate) fn leading_to(&self, slice: &Slice<'_>, aims: Vec<bool>, for_sure: bool) -> Vec<bool> {
        self.leading_by(slice, aims, |link| !for_sure || link.is_sure)
    }

    pub(crate) fn leading_by(
        &self,
        slice: &Slice<'_>,
        mut aims: Vec<bool>,
        is_counted_on: impl Fn(&Link) -> bool,
    ) -> Vec<bool> {
        let (mut incoming, mut open) = (vec![Vec::new(); aims.len()], vec![0_usize; aims.len()]);
        for link in self.links.iter().filter(|link| link.is_open || matches!(slice.aim, Aim::Goal(_))) {
            incoming[link.to].push((link.from, is_counted_on(link)));
            open[link.from] += 1;
        }
        let mut pending = Vec::from_iter((0..aims.len()).filter(|&state| aims[state]));
        while let Some(state) = pending.pop() {
            for &(from, is_sure) in &incoming[state] {
                open[from] -= 1;
                // One way of any other step is there, though the view cannot tell which. Options may all be disabled.
                let has_some =
                    || self.state(from).step.is_some_and(|step| slice.chooser(step) != Some(Chooser::Player));
                if !aims[from] && (is_sure || open[from] == 0 && has_some()) {
                    aims[from] = true;
                    pending.push(from);
                }
            }
        }
        aims
    }

    /// The steps at which the view cannot tell the way, in these states.
    pub(crate) fn doubts(&self, is_among: impl Fn(usize) -> bool) -> HashSet<StepId> {
        self.links
            .iter()
            .filter(|link| !link.is_sure && is_among(link.from))
            .filter_map(|link| self.state(link.from).step)
            .collect()
    }

    /// The doubtful links of the cheapest way from a state to one of `aims`.
    pub(crate) fn cheapest_doubts(
        &self,
        from: usize,
        aims: &[bool],
        cost: impl Fn(StepId, u32) -> usize,
    ) -> Vec<(StepId, u32)> {
        let (mut outgoing, mut arrivals) = (vec![Vec::new(); aims.len()], vec![None; aims.len()]);
        for (position, link) in self.links.iter().enumerate().filter(|it| !it.1.is_elsewhere) {
            outgoing[link.from].push(position);
        }
        let doubt = |link: &Link| match link.opening {
            Move::Take { step, way, .. } if !link.is_sure => Some((step, way)),
            _ => None,
        };
        let mut pending = BinaryHeap::from([Reverse((0, from, None))]);
        while let Some(Reverse((total, state, by))) = pending.pop() {
            if arrivals[state].is_some() {
                continue;
            }
            arrivals[state] = Some(by);
            if aims[state] {
                let back =
                    std::iter::successors(by, |&link: &usize| arrivals[self.links[link].from].flatten());
                return back.filter_map(|link| doubt(&self.links[link])).collect();
            }
            for &position in &outgoing[state] {
                let link = &self.links[position];
                pending.push(Reverse((
                    total + doubt(link).map_or(0, |(step, way)| cost(step, way)),
                    link.to,
                    Some(position),
                )));
            }
        }
        Vec::new()
    }

    /// By state, the first link out of it that is no interrupt.
    pub(crate) fn onward(&self) -> Vec<Option<usize>> {
        let mut onward = vec![None; self.states.len()];
        self.links
            .iter()
            .rev()
            .filter(|link| link.is_open)
            .for_each(|link| onward[link.from] = Some(link.to));
        onward
    }
}
