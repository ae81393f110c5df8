//! Makes a view's moves in the real game, and says what a player would have to type.

use serde::{Deserialize, Serialize};

use crate::explorer::Explorer;
use crate::model::{Chooser, Op, Owner, Step, StepId, Value, VariableId};
use crate::world::{Move, State, World};

/// One `datac play`.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conversation {
    pub node: u32,
    /// The variables that it reads, and that are the game's or no longer at their start.
    pub given: Vec<(VariableId, String)>,
    /// From 1. A 0 takes none.
    pub choices: Vec<u32>,
    /// The same for groups and interrupts. Empty if there was never more than one way.
    pub picks: Vec<u32>,
    /// Each call's result, in order.
    pub answers: Vec<(VariableId, String)>,
    /// Each step that it passes, with the way that it takes from there.
    pub ways: Vec<(StepId, u32)>,
}

pub(crate) struct Replay {
    pub(crate) moves: Vec<Move>,
    pub(crate) state: State,
    /// The ways that were not there, and were taken all the same.
    pub(crate) forced: Vec<(StepId, u32)>,
}

fn pass_lines(world: &World<'_>, state: &mut State) {
    while let Some(step) =
        state.step.filter(|&step| matches!(world.story.steps[step as usize], Step::Show { .. }))
    {
        state.step = Some(step + 1);
    }
}

/// Fills in what the view passed over, up to the place of its last state.
pub(crate) fn replay(
    world: &World<'_>,
    explorer: &mut Explorer<'_>,
    state: State,
    seen: &[Move],
    last: &State,
) -> Replay {
    let mut replay = Replay { moves: Vec::new(), state, forced: Vec::new() };
    let conversations = Vec::from_iter(seen.chunk_by(|_, next| !matches!(next, Move::Start(_))));
    for (position, &conversation) in conversations.iter().enumerate() {
        let is_games = |next: &&Move| matches!(next, Move::Assume(variable, _) if world.story.variables[*variable as usize].owner == Owner::Game);
        conversation[..1]
            .iter()
            .chain(conversation.iter().filter(is_games))
            .for_each(|&next| replay.make(world, next));
        let mut answers = Vec::new();
        for &next in conversation[1..].iter().filter(|next| !is_games(next)) {
            let Move::Take { step, way, .. } = next else {
                answers.push(next);
                continue;
            };
            replay.go_to(world, Some(step));
            answers.drain(..).for_each(|answer| replay.make(world, answer));
            replay.take(world, explorer, step, way);
        }
        replay.go_to(world, last.step.filter(|_| position + 1 == conversations.len()));
        answers.into_iter().for_each(|answer| replay.make(world, answer));
    }
    replay
}

impl Replay {
    fn make(&mut self, world: &World<'_>, next: Move) {
        self.moves.push(next);
        world.make(&world.whole, &mut self.state, next);
    }

    /// The view passes over only what every play gets through.
    fn go_to(&mut self, world: &World<'_>, aim: Option<StepId>) {
        while self.state.step != aim {
            pass_lines(world, &mut self.state);
            let Some(step) = self.state.step.filter(|&step| Some(step) != aim) else { return };
            match world.way_out(&world.ways(&world.whole, &self.state, step)) {
                Some((next, _)) => self.make(world, next),
                None => {
                    self.forced.push((step, 0));
                    return world.end(&world.whole, &mut self.state);
                }
            }
        }
    }

    /// Where the game has still to choose values that the view did not follow, some are tried.
    fn take(&mut self, world: &World<'_>, explorer: &mut Explorer<'_>, step: StepId, wanted: u32) {
        const TRIES: usize = 32;
        let is_set = matches!(world.story.steps[step as usize], Step::Set { .. });
        for tries in 1.. {
            let (mut ways, mut assumed) = (world.ways(&world.whole, &self.state, step), Vec::new());
            while let Some((Move::Assume(variable, _), _)) = ways.first().copied() {
                assumed.push(variable);
                self.make(world, ways[if tries == 1 { 0 } else { explorer.random(ways.len()) }].0);
                ways = world.ways(&world.whole, &self.state, step);
            }
            let found = ways
                .iter()
                .find(|it| matches!(it.0, Move::Take { way, .. } if way == wanted || is_set && wanted == 0));
            if found.is_some() || assumed.is_empty() || tries == TRIES {
                self.forced.extend(found.is_none().then_some((step, wanted)));
                let forced = ways
                    .first()
                    .filter(|_| is_set)
                    .map_or(Move::Take { step, way: wanted, value: Value::Unknown }, |way| way.0);
                return self.make(world, found.map_or(forced, |way| way.0));
            }
            self.moves.truncate(self.moves.len() - assumed.len());
            assumed.into_iter().for_each(|variable| self.state.values[variable as usize] = Value::Free);
        }
    }
}

/// The play from a new game. `None` if it rests on something that no proof can follow.
pub(crate) fn describe(world: &World<'_>, moves: &[Move]) -> Option<Vec<Conversation>> {
    let (story, mut state, mut play) = (world.story, world.new_game(), Vec::new());
    let typed = |value| if let Value::Bool(value) = value { value.to_string() } else { world.show(value) };
    for moves in moves.chunk_by(|_, next| !matches!(next, Move::Start(_))) {
        let (mut start, mut told, mut read, mut had_picks) =
            (state.values.clone(), Conversation::default(), Vec::new(), false);
        let mut note = |told: &mut Conversation, state: &State, step: StepId| {
            let own = &story.steps[step as usize];
            let shown = match own {
                Step::Show { values, .. } => Vec::from_iter(values),
                Step::Choice(choice) => choice.arms.iter().flat_map(|arm| &arm.values).collect(),
                _ => Vec::new(),
            };
            for &next in own.decisive().chain(shown).flatten() {
                match next {
                    Op::Load(variable) => read.push(variable),
                    Op::Call { result, .. } => told.answers.extend(
                        chosen(world, result, state.values[result as usize]).map(|it| (result, typed(it))),
                    ),
                    _ => {}
                }
            }
        };
        for &next in moves {
            match next {
                Move::Start(node) => told.node = node,
                Move::Assume(variable, value) => start[variable as usize] = value,
                Move::Take { step, way, .. } => {
                    (state.step?..=step).for_each(|step| note(&mut told, &state, step));
                    told.ways.extend((state.step?..step).map(|line| (line, 0)).chain([(step, way)]));
                    let ways = world.ways(&world.whole, &state, step);
                    ways.contains(&(next, true)).then_some(())?;
                    if let Step::Choice(choice) = &story.steps[step as usize] {
                        let (number, has_arm) =
                            ((way + 1) % (choice.arms.len() as u32 + 1), (way as usize) < choice.arms.len());
                        match choice.chooser {
                            Chooser::Player if has_arm || ways.len() > 1 => told.choices.push(number),
                            Chooser::Saliency | Chooser::Interrupt if has_arm || ways.len() > 1 => {
                                told.picks.push(number);
                                had_picks |= has_arm && ways.len() > 1;
                            }
                            _ => {}
                        }
                    }
                }
            }
            world.make(&world.whole, &mut state, next);
        }
        if let Some(first) = state.step {
            pass_lines(world, &mut state);
            (first..=state.step?).for_each(|step| note(&mut told, &state, step));
            told.ways.extend((first..state.step?).map(|line| (line, 0)));
        }
        read.sort_unstable();
        read.dedup();
        let given = |variable: VariableId| {
            let (declared, value) = (&story.variables[variable as usize], start[variable as usize]);
            let value = if value == Value::Free {
                declared.start.or_else(|| chosen(world, variable, value))?
            } else {
                value
            };
            (value != Value::Unknown && Some(value) != declared.start).then(|| (variable, typed(value)))
        };
        told.given = read.into_iter().filter_map(given).collect();
        told.picks.retain(|_| had_picks);
        play.push(told);
    }
    Some(play)
}

/// The game's value, or where it made no difference any that the game may give.
fn chosen(world: &World<'_>, variable: VariableId, value: Value) -> Option<Value> {
    if value == Value::Free {
        world.domains[variable as usize].samples.first().copied()
    } else {
        Some(value).filter(|&it| it != Value::Unknown)
    }
}
