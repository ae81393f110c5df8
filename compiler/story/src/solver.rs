//! Answers one question, following as few variables as it can.
//!
//! A view sees every real play, so what it cannot reach is proved out of reach. What it does reach is replayed in
//! the real game. If that fails, the view takes in the variables that it failed on, and the search starts again.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::explorer::{Explorer, SavedId};
use crate::graph::{Aim, Graph, Link, Slice};
use crate::model::{Owner, Step, StepId, Value, VariableId};
use crate::replay::{Conversation, describe, replay};
use crate::world::{Move, View, World};

/// A player who has chosen to nest more detours than this is not stuck for want of room for another.
const FAIR_DEPTH: usize = 8;
const FURTHEST_REACH: f64 = 64.0;

pub(crate) struct Solver<'w> {
    pub(crate) world: &'w World<'w>,
    pub(crate) explorer: Explorer<'w>,
    pub(crate) dead: HashSet<(StepId, u32)>,
    /// In states.
    pub(crate) work_left: usize,
}

/// A step and a way from it. A goal that can never hold has none.
pub(crate) type Place = Option<(StepId, u32)>;

pub(crate) struct Question {
    aim: Aim,
    /// What the searches so far have had to follow.
    pub(crate) variables: BTreeSet<VariableId>,
    reach: f64,
    /// It still hopes to be answered without playing every quest that shares a counter.
    summarises: bool,
    /// Each fault, with its play.
    pub(crate) found: BTreeMap<Place, Vec<Conversation>>,
}

/// If a view leaves some state in doubt, the variables that may settle it.
type Doubts = Option<Vec<VariableId>>;

/// A fault that a view sees, and the last link of the way to it.
struct Suspect {
    place: Place,
    last: Option<Link>,
}

impl Question {
    pub(crate) fn new(world: &World<'_>, aim: Aim) -> Self {
        let mut question =
            Self { aim, variables: BTreeSet::new(), reach: 1.0, summarises: true, found: BTreeMap::new() };
        match aim {
            Aim::Way(step, way) => question.follow(world, deciding(&world.story.steps[step as usize], way)),
            Aim::Goal(goal) => question
                .follow(world, world.story.goals[goal].iter().filter_map(|op| op.variable()).collect()),
            Aim::Ending(_) => {}
        }
        question
    }

    /// With each variable come those that its values come from.
    fn follow(&mut self, world: &World<'_>, mut pending: Vec<VariableId>) {
        while let Some(variable) = pending.pop() {
            if world.story.variables[variable as usize].owner != Owner::Nobody
                && self.variables.insert(variable)
            {
                pending.extend(&world.domains[variable as usize].sources);
            }
        }
    }
}

/// The variables that decide whether a way is there.
fn deciding(step: &Step, way: u32) -> Vec<VariableId> {
    match step {
        Step::Choice(choice) if let Some(arm) = choice.arms.get(way as usize) => {
            arm.when.iter().filter_map(|op| op.variable()).collect()
        }
        Step::Set { variable, .. } => vec![*variable],
        _ => step.reads().collect(),
    }
}

impl Solver<'_> {
    /// Searches from a game. True if nothing more is to be found from there: a way has then been taken unless it is
    /// out of reach, and for any other aim each fault is in the question.
    pub(crate) fn ask(&mut self, question: &mut Question, game: SavedId, limit: usize) -> bool {
        let allowed = limit.min(self.work_left);
        let mut work_left = allowed;
        let is_settled = self.refine(question, game, &mut work_left).is_some();
        self.work_left -= allowed - work_left;
        is_settled
    }

    fn refine(&mut self, question: &mut Question, game: SavedId, work_left: &mut usize) -> Option<()> {
        let (world, start) = (self.world, self.explorer.state(game));
        loop {
            let view =
                View::new(world.story, question.variables.iter().copied().collect(), Some(question.reach));
            let (slice, followed) = (
                Slice::new(world, view, question.aim, &self.dead, question.summarises),
                question.variables.len(),
            );
            *work_left = work_left.checked_sub(1 + slice.size())?;
            let graph = Graph::of(&slice, world.seen(&slice.view, &start), work_left)?;
            let (suspects, doubts) = match question.aim {
                Aim::Way(step, way) => (
                    Vec::from_iter(graph.hit.map(|_| Suspect { place: Some((step, way)), last: graph.hit })),
                    None,
                ),
                Aim::Ending(_) => softlocks(&slice, &graph),
                Aim::Goal(_) => losses(&slice, &graph),
            };
            let (mut is_open, mut tried) = (doubts.is_some(), BTreeSet::new());
            for Suspect { place, last } in suspects {
                if question.found.contains_key(&place) || !tried.insert(place) {
                    continue;
                }
                if graph.way_back(last).any(|link| link.is_elsewhere) {
                    (question.summarises, is_open) = (false, true);
                    continue;
                }
                let end = graph.state(last.map_or(0, |link| link.to));
                let real = replay(world, &mut self.explorer, start.clone(), &graph.moves(&slice, last), end);
                *work_left = work_left.checked_sub(real.moves.len() / 4)?;
                let is_way = matches!(question.aim, Aim::Way(..));
                let mut arrived = world.seen(&slice.view, &real.state);
                arrived.step = end.step;
                // The view's fault holds for every value that the game had still to choose.
                arrived
                    .values
                    .iter_mut()
                    .zip(&end.values)
                    .filter(|it| *it.1 == Value::Free)
                    .for_each(|(real, seen)| *real = *seen);
                if !real.forced.is_empty() || !is_way && arrived != *end {
                    real.forced.iter().for_each(|&(step, way)| {
                        question.follow(world, deciding(&world.story.steps[step as usize], way))
                    });
                    is_open = true;
                } else if is_way {
                    self.explorer.follow(game, &real.moves);
                    let is_fault = place.is_some_and(|(step, _)| {
                        matches!(world.story.steps[step as usize], Step::Set { .. })
                    });
                    if is_fault {
                        question.found.insert(
                            place,
                            describe(world, &[self.explorer.history(game), real.moves].concat())?,
                        );
                    }
                    return Some(());
                } else {
                    question
                        .found
                        .insert(place, describe(world, &[self.explorer.history(game), real.moves].concat())?);
                }
            }
            if !is_open {
                return (!graph.has_gaps).then_some(());
            }
            question.follow(world, doubts.into_iter().flatten().collect());
            if question.variables.len() == followed && slice.is_summary() {
                question.summarises = false;
            } else if question.variables.len() == followed {
                let has_caps =
                    question.variables.iter().any(|&variable| world.domains[variable as usize].cap.is_some());
                question.reach =
                    Some(question.reach * 4.0).filter(|&reach| has_caps && reach <= FURTHEST_REACH)?;
            }
        }
    }
}

fn between_conversations(slice: &Slice<'_>, graph: &Graph, for_sure: bool) -> Vec<bool> {
    graph.leading_to(slice, graph.states.iter().map(|state| state.0.step.is_none()).collect(), for_sure)
}

/// Each place where a player is stuck or goes round for ever, and what leaves others in doubt.
fn softlocks(slice: &Slice<'_>, graph: &Graph) -> (Vec<Suspect>, Doubts) {
    let [may_end, must_end] = [false, true].map(|for_sure| between_conversations(slice, graph, for_sure));
    let (onward, is_lost) = (graph.onward(), |state: usize| graph.states[state].1 && !may_end[state]);
    let nearest_first =
        Vec::from_iter(graph.links.iter().map(|link| link.to).filter(|&state| is_lost(state)));
    let suspect = |state: usize, step: Option<StepId>| {
        let mut way = graph.way_back(graph.arrivals[state]);
        let last =
            way.find(|link| graph.state(link.to).detours.len() <= FAIR_DEPTH).filter(|link| is_lost(link.to));
        last.map(|_| Suspect { place: step.map(|step| (step, 0)), last })
    };
    let mut suspects = Vec::from_iter(
        nearest_first
            .iter()
            .filter(|&&state| onward[state].is_none())
            .filter_map(|&state| suspect(state, graph.state(state).step)),
    );
    let mut explained =
        graph.leading_to(slice, (0..onward.len()).map(|state| onward[state].is_none()).collect(), false);
    for mut state in nearest_first {
        let mut way = Vec::new();
        while !std::mem::replace(&mut explained[state], true) {
            way.push(state);
            state = onward[state].unwrap_or(state);
        }
        let circle =
            way.iter().skip_while(|&&earlier| earlier != state).filter_map(|&state| graph.state(state).step);
        // The last step of a loop is the one that leads back.
        suspects.extend(circle.max().and_then(|step| suspect(state, Some(step))));
    }
    (suspects, all_doubts(slice, graph, |state| graph.states[state].1 && may_end[state] && !must_end[state]))
}

/// Each choice after which a goal can never hold. One that leads to a softlock is that fault alone.
fn losses(slice: &Slice<'_>, graph: &Graph) -> (Vec<Suspect>, Doubts) {
    let goals = graph.goals(slice);
    let (may_win, must_win) =
        (graph.leading_to(slice, goals.clone(), false), graph.leading_to(slice, goals, true));
    if !may_win[0] {
        return (vec![Suspect { place: None, last: None }], None);
    }
    let may_end = between_conversations(slice, graph, false);
    let suspect = |&link: &Link| {
        let blamed = graph.way_back(Some(link)).find(|link| slice.costs(link.opening)).map(|link| match link
            .opening
        {
            Move::Take { step, way, .. } => (step, way),
            Move::Start(node) => (slice.world.story.nodes[node as usize].steps.start, u32::MAX),
            Move::Assume(..) => (0, u32::MAX),
        });
        Suspect { place: blamed, last: Some(link) }
    };
    let losing =
        graph.links.iter().filter(|link| must_win[link.from] && !may_win[link.to] && may_end[link.to]);
    let is_in_doubt = |state: usize| may_win[state] && !must_win[state];
    let doubts = (0..may_win.len()).any(is_in_doubt).then(|| {
        one_way_to_win(slice, graph, &may_win, &must_win)
            .or_else(|| all_doubts(slice, graph, is_in_doubt))
            .unwrap_or_default()
    });
    (losing.map(suspect).collect(), doubts)
}

/// The variables that decide it. Counters multiply states, so those that a player can earn come in last.
fn one_way_to_win(slice: &Slice<'_>, graph: &Graph, may_win: &[bool], must_win: &[bool]) -> Doubts {
    /// Of a shared counter that cannot simply be earned, as it brings other quests in.
    const HIGH_PRICE: usize = 16;
    let world = slice.world;
    let needed = |step: StepId, way| {
        deciding(&world.story.steps[step as usize], way)
            .into_iter()
            .filter(|&variable| slice.view.slot(variable).is_none())
    };
    let is_earned = |variable: VariableId| {
        world.shared[variable as usize].as_ref().map(|shared| !shared.open_entries.is_empty())
    };
    let price = |step, way| {
        needed(step, way)
            .map(|variable| if is_earned(variable) == Some(false) { HIGH_PRICE } else { 1 })
            .sum()
    };
    let is_for_sale = |link: &Link| match (graph.state(link.from).step, link.opening) {
        (Some(_), Move::Take { step, way, .. }) => {
            needed(step, way).all(|variable| is_earned(variable) == Some(true))
        }
        _ => false,
    };
    let may_buy = graph.leading_by(slice, must_win.to_vec(), |link| link.is_sure || is_for_sale(link));
    [(&may_buy[..], false), (must_win, true)].into_iter().find_map(|(aims, takes_earned)| {
        let first = (0..aims.len()).find(|&state| may_win[state] && !aims[state])?;
        let variables =
            graph.cheapest_doubts(first, aims, price).into_iter().flat_map(|(step, way)| needed(step, way));
        Some(Vec::from_iter(variables.filter(|&variable| takes_earned || is_earned(variable) != Some(true))))
            .filter(|variables| !variables.is_empty())
    })
}

fn all_doubts(slice: &Slice<'_>, graph: &Graph, is_among: impl Fn(usize) -> bool) -> Doubts {
    let steps = Some(graph.doubts(is_among)).filter(|steps| !steps.is_empty())?;
    Some(steps.into_iter().flat_map(|step| slice.world.story.steps[step as usize].reads()).collect())
}
