//! Plays the story for real, to see most of its ways taken before any search is needed.
//!
//! Each time that a variable gets a new sort of value, the game is kept, and the conversations that read the
//! variable are played from there. That follows a chain of quests in time that grows with its length alone.

use std::collections::{BTreeSet, VecDeque};
use std::convert::Infallible;

use datac_loader::format::story as op;
use foldhash::{HashMap, HashSet};

use crate::model::{Expr, Op, Step, StepId, Value, VariableId, fold};
use crate::world::{Move, State, World};

/// A game between two conversations.
pub(crate) type SavedId = usize;

/// Every so many games in a row have all their values, so that none is far from one that does.
const WHOLE_EVERY: usize = 64;
/// How many values count as new, of a variable whose values have no classes.
const MOST_NOVELTIES: usize = 16;
/// How often a player earns a little, and tries again.
const MOST_EARNINGS: usize = 8;

struct Saved {
    parent: SavedId,
    depth: usize,
    /// The conversation that led here.
    moves: Vec<Move>,
    changes: Vec<(VariableId, Value)>,
    whole: Option<State>,
}

pub(crate) struct Explorer<'w> {
    world: &'w World<'w>,
    /// By step, the game in which a conversation first came to it.
    pub(crate) reached: Vec<Option<SavedId>>,
    /// By step and way, how often it has been taken.
    taken: Vec<Vec<u32>>,
    /// For each step that has left a variable's range, the play up to there.
    pub(crate) overflows: HashMap<StepId, (SavedId, Vec<Move>)>,
    saved: Vec<Saved>,
    /// By variable: the sorts of value that it has had, and the game with the newest.
    novelties: Vec<(HashSet<Result<usize, Value>>, SavedId)>,
    readers: Vec<Option<Vec<u32>>>,
    pending: VecDeque<(SavedId, Vec<u32>)>,
    /// It grows with each way that is taken for the first time, and each new sort of value.
    pub(crate) progress: usize,
    /// How many steps have been played.
    pub(crate) work: usize,
    seed: u64,
}

impl<'w> Explorer<'w> {
    pub(crate) fn new(world: &'w World<'w>) -> Self {
        let (story, start) = (world.story, world.new_game());
        let novelty = |(domain, &value): (&crate::domains::Domain, &Value)| {
            (HashSet::from_iter([domain.class(value).ok_or(value)]), 0)
        };
        Self {
            world,
            reached: vec![None; story.steps.len()],
            taken: story
                .steps
                .iter()
                .map(|step| vec![0; if let Step::Show { .. } = step { 0 } else { step.ways() as usize }])
                .collect(),
            overflows: HashMap::default(),
            novelties: world.domains.iter().zip(&start.values).map(novelty).collect(),
            saved: vec![Saved {
                parent: 0,
                depth: 0,
                moves: Vec::new(),
                changes: Vec::new(),
                whole: Some(start),
            }],
            readers: vec![None; story.variables.len()],
            pending: VecDeque::from([(0, story.entries().collect())]),
            progress: 0,
            work: 0,
            seed: 0,
        }
    }

    pub(crate) fn random(&mut self, count: usize) -> usize {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as usize % count
    }

    pub(crate) fn has_taken(&self, step: StepId, way: u32) -> bool {
        self.taken[step as usize][way as usize] > 0
    }

    /// A game and those before it, back to the new game.
    pub(crate) fn lineage(&self, game: SavedId) -> impl Iterator<Item = SavedId> {
        std::iter::successors(Some(game), |&game| (game > 0).then(|| self.saved[game].parent))
    }

    pub(crate) fn state(&self, game: SavedId) -> State {
        let mut later =
            Vec::from_iter(self.lineage(game).take_while(|&game| self.saved[game].whole.is_none()));
        let base = later.last().map_or(game, |&first| self.saved[first].parent);
        let mut state = self.saved[base].whole.clone().unwrap_or_else(|| self.world.new_game());
        while let Some(game) = later.pop() {
            self.saved[game]
                .changes
                .iter()
                .for_each(|&(variable, value)| state.values[variable as usize] = value);
        }
        state
    }

    /// Every move from the new game to this one.
    pub(crate) fn history(&self, game: SavedId) -> Vec<Move> {
        Vec::from_iter(self.lineage(game))
            .into_iter()
            .rev()
            .flat_map(|game| &self.saved[game].moves)
            .copied()
            .collect()
    }

    /// The game that is likeliest to be near this step, with these variables as it needs them.
    pub(crate) fn nearest(&self, step: StepId, variables: impl Iterator<Item = VariableId>) -> SavedId {
        variables
            .map(|variable| self.novelties[variable as usize].1)
            .chain(self.reached[step as usize])
            .max()
            .unwrap_or(0)
    }

    /// Makes these moves, which start a conversation, and plays on by the ways that have been taken least.
    /// `None` if one of them cannot be made in this game, or it does not come to an end.
    fn walk(&mut self, game: SavedId, start: &State, opening: &[Move]) -> Option<(State, Vec<Move>)> {
        let (world, mut state, mut moves) = (self.world, start.clone(), Vec::new());
        for count in 0.. {
            while let Some(step) = state.step {
                self.reached[step as usize].get_or_insert(game);
                let Step::Show { .. } = world.story.steps[step as usize] else { break };
                state.step = Some(step + 1);
            }
            let next = match (opening.get(count), state.step) {
                (Some(&Move::Take { step, way, .. }), _) => {
                    let ways = state
                        .step
                        .filter(|&at| at == step)
                        .map(|step| world.ways(&world.whole, &state, step))?;
                    let is_set = matches!(world.story.steps[step as usize], Step::Set { .. });
                    let is_same =
                        |next: &Move| matches!(*next, Move::Take { way: own, .. } if is_set || own == way);
                    ways.into_iter().map(|way| way.0).find(is_same)?
                }
                (Some(&next), _) => next,
                (None, None) => break,
                // In a long conversation there is time to wander, and then to find the way out.
                (None, Some(step)) if count < opening.len() + 2000 || self.is_new(step) => {
                    self.least_taken(&state, step)?
                }
                (None, Some(step)) if count < opening.len() + 4000 + world.story.steps.len() / 8 => {
                    world.way_out(&world.ways(&world.whole, &state, step))?.0
                }
                _ => return None,
            };
            self.work += 1;
            moves.push(next);
            if let Move::Take { step, way, .. } = next {
                let taken = &mut self.taken[step as usize][way as usize];
                (self.progress, *taken) = (self.progress + usize::from(*taken == 0), taken.saturating_add(1));
                if way == 1 && matches!(world.story.steps[step as usize], Step::Set { .. }) {
                    self.overflows.entry(step).or_insert_with(|| (game, moves.clone()));
                }
            }
            world.make(&world.whole, &mut state, next);
        }
        Some((state, moves))
    }

    fn is_new(&self, step: StepId) -> bool {
        self.taken[step as usize].iter().all(|&count| count == 0)
    }

    fn least_taken(&mut self, state: &State, step: StepId) -> Option<Move> {
        let mut ways = self.world.ways(&self.world.whole, state, step);
        let is_untaken =
            |next: Move| matches!(next, Move::Take { step, way, .. } if !self.has_taken(step, way));
        if ways.iter().any(|way| is_untaken(way.0)) {
            ways.retain(|way| is_untaken(way.0));
        }
        (!ways.is_empty()).then(|| ways[self.random(ways.len())].0)
    }

    /// Keeps a game if it has a new sort of value, or if it `is_wanted`.
    fn save(
        &mut self,
        parent: SavedId,
        before: &State,
        (after, moves): &(State, Vec<Move>),
        is_wanted: bool,
    ) -> SavedId {
        let values = before.values.iter().zip(&after.values).zip(0..);
        let changes = Vec::from_iter(
            values.filter(|((old, new), _)| old != new).map(|((_, &new), variable)| (variable, new)),
        );
        let (world, game, mut entries) = (self.world, self.saved.len(), Vec::new());
        for &(variable, value) in &changes {
            let (class, (known, newest)) =
                (world.domains[variable as usize].class(value), &mut self.novelties[variable as usize]);
            if (class.is_some() || known.len() < MOST_NOVELTIES) && known.insert(class.ok_or(value)) {
                (*newest, self.progress) = (game, self.progress + 1);
                let steps = &world.flow.readers[variable as usize];
                let gates = steps.iter().copied().filter(|&step| !matches!(world.story.steps[step as usize], Step::Set { variable: own, .. } if own == variable));
                entries.extend(
                    self.readers[variable as usize]
                        .get_or_insert_with(|| world.flow.entries_to(world.story, gates))
                        .iter(),
                );
            }
        }
        if changes.is_empty()
            || entries.is_empty() && !is_wanted && self.novelties.iter().all(|it| it.1 != game)
        {
            return parent;
        }
        entries.sort_unstable();
        entries.dedup();
        self.pending.push_back((game, entries));
        let depth = self.saved[parent].depth + 1;
        let whole = depth.is_multiple_of(WHOLE_EVERY).then(|| after.clone());
        self.saved.push(Saved { parent, depth, moves: moves.clone(), changes, whole });
        game
    }

    /// Plays a conversation again and again, until that shows nothing new.
    fn try_out(&mut self, game: SavedId, start: &State, entry: u32) {
        const PATIENCE: usize = 2;
        let mut idle = 0;
        while idle < PATIENCE {
            let (progress, outcome) = (self.progress, self.walk(game, start, &[Move::Start(entry)]));
            outcome.into_iter().for_each(|outcome| _ = self.save(game, start, &outcome, false));
            idle = if self.progress > progress { 0 } else { idle + 1 };
        }
    }

    /// Follows up all that is new, unless the work reaches `limit` first.
    pub(crate) fn explore(&mut self, limit: usize) {
        while let Some((game, entries)) = self.pending.pop_front().filter(|it| it.0 == 0 || self.work < limit)
        {
            let start = self.state(game);
            entries.into_iter().for_each(|entry| self.try_out(game, &start, entry));
        }
    }

    /// Makes the moves that a search has found, and finishes their last conversation.
    pub(crate) fn follow(&mut self, mut game: SavedId, moves: &[Move]) {
        let mut state = self.state(game);
        for conversation in moves.chunk_by(|_, next| !matches!(next, Move::Start(_))) {
            if !self.play_on(&mut game, &mut state, conversation) {
                return;
            }
        }
    }

    /// Plays every conversation in turn in one game, so that what many of them give adds up. Gives that game.
    pub(crate) fn play_through(&mut self, limit: usize) -> SavedId {
        const PATIENCE: usize = 3;
        let (story, mut game, mut state, mut idle) = (self.world.story, 0, self.state(0), 0);
        while idle < PATIENCE && self.work < limit {
            let progress = self.progress;
            for entry in story.entries() {
                self.play_on(&mut game, &mut state, &[Move::Start(entry)]);
            }
            idle = if self.progress > progress { 0 } else { idle + 1 };
        }
        game
    }

    /// Keeps each conversation that brings a condition nearer to holding, and then tries those that lead to its step.
    pub(crate) fn climb(&mut self, mut game: SavedId, step: StepId, wanted: &Expr, limit: usize) {
        const PATIENCE: usize = 3;
        let (world, mut state, mut idle) = (self.world, self.state(game), 0);
        let writers = world
            .flow
            .entries_to(world.story, world.flow.writers_of(wanted.iter().filter_map(|op| op.variable())));
        let mut left = self.distance(&state, wanted);
        while left > 0.0 && idle < PATIENCE && self.work < limit {
            idle += 1;
            for &entry in &writers {
                let outcome = self.walk(game, &state, &[Move::Start(entry)]);
                if let Some(outcome) = outcome.filter(|outcome| self.distance(&outcome.0, wanted) < left) {
                    (left, idle) = (self.distance(&outcome.0, wanted), 0);
                    (game, state) = (self.save(game, &state, &outcome, true), outcome.0);
                }
            }
        }
        world
            .flow
            .entries_to(world.story, [step])
            .into_iter()
            .for_each(|entry| self.try_out(game, &state, entry));
    }

    /// False if the conversation cannot be played so.
    fn play_on(&mut self, game: &mut SavedId, state: &mut State, opening: &[Move]) -> bool {
        let Some(outcome) = self.walk(*game, state, opening) else { return false };
        (*game, *state) = (self.save(*game, state, &outcome, true), outcome.0);
        true
    }

    /// The open conversations that change a shared counter which these steps read.
    fn earners(&self, steps: impl Iterator<Item = StepId>) -> BTreeSet<u32> {
        let reads = steps.flat_map(|step| self.world.story.steps[step as usize].reads());
        reads
            .filter_map(|variable| self.world.shared[variable as usize].as_ref())
            .flat_map(|shared| &shared.open_entries)
            .copied()
            .collect()
    }

    /// Does in one game what the last conversation of another did to its quest, and first earns what that costs.
    fn repeat(&mut self, other: SavedId, game: &mut SavedId, state: &mut State) {
        let (world, Saved { moves, changes, .. }) = (self.world, &self.saved[other]);
        let (moves, own) = (
            moves.clone(),
            Vec::from_iter(
                changes.iter().copied().filter(|change| world.shared[change.0 as usize].is_none()),
            ),
        );
        let is_done =
            |state: &State| own.iter().all(|&(variable, value)| state.values[variable as usize] == value);
        let steps = moves
            .iter()
            .filter_map(|next| if let Move::Take { step, .. } = *next { Some(step) } else { None });
        let earners = self.earners(steps);
        for _ in 0..MOST_EARNINGS {
            if is_done(state) || self.play_on(game, state, &moves) {
                return;
            }
            earners.iter().for_each(|&entry| _ = self.play_on(game, state, &[Move::Start(entry)]));
            // Another way through it may do the same.
            self.play_on(game, state, &moves[..1]);
        }
    }

    /// From the game that first came to a step, plays again the quests that other games have seen change what a
    /// condition reads, until it holds. A quest that has this step in it would leave it behind, and is passed over.
    pub(crate) fn borrow_quests(&mut self, step: StepId, way: u32, wanted: &Expr, limit: usize) {
        let (world, mut game) = (self.world, self.reached[step as usize].unwrap_or(0));
        let (own, mut state) = (world.flow.entries_to(world.story, [step]), self.state(game));
        for writer in world.flow.writers_of(wanted.iter().filter_map(|op| op.variable())) {
            let Some(other) = self.reached[writer as usize].filter(|_| self.work < limit) else { continue };
            let last = world.flow.entries_to(world.story, [writer]);
            if last.iter().any(|entry| own.contains(entry)) {
                continue;
            }
            let (mut tried, mut after) = (game, state.clone());
            for earlier in Vec::from_iter(self.lineage(other)).into_iter().rev() {
                if !matches!(self.saved[earlier].moves.first(), Some(Move::Start(entry)) if own.contains(entry))
                {
                    self.repeat(earlier, &mut tried, &mut after);
                }
            }
            last.into_iter()
                .for_each(|entry| _ = self.play_on(&mut tried, &mut after, &[Move::Start(entry)]));
            if self.distance(&after, wanted) < self.distance(&state, wanted) {
                (game, state) = (tried, after);
            }
            if self.distance(&state, wanted) == 0.0 {
                // Those quests may have spent what it costs to come to the step.
                let steps = own.iter().flat_map(|&entry| world.story.nodes[entry as usize].steps.clone());
                let earners = self.earners(steps);
                for _ in 0..MOST_EARNINGS {
                    own.iter().for_each(|&entry| self.try_out(game, &state, entry));
                    if self.has_taken(step, way) || earners.is_empty() {
                        break;
                    }
                    earners
                        .iter()
                        .for_each(|&entry| _ = self.play_on(&mut game, &mut state, &[Move::Start(entry)]));
                }
                return;
            }
        }
    }

    /// How far a condition is from holding. It is 0 if it does, or if that is up to the game.
    fn distance(&self, state: &State, wanted: &Expr) -> f64 {
        /// A value, and how far it is from false and from true.
        type Part = (Value, [f64; 2]);
        let Ok(result) = fold::<Part, Infallible>(wanted, |next, parts| {
            let value = match next {
                Op::Apply(code) => self.world.apply(code, &Vec::from_iter(parts.iter().map(|part| part.0))),
                _ => self.world.evaluate(&self.world.whole, &state.values, &[next]).unwrap_or(Value::Unknown),
            };
            let gap = parts
                .first()
                .and_then(|it| it.0.number())
                .zip(parts.last().and_then(|it| it.0.number()))
                .map_or(0.0, |(a, b)| (a - b).abs());
            Ok((
                value,
                match (next, parts) {
                    (Op::Apply(op::NOT), [(_, [from_false, from_true])]) => [*from_true, *from_false],
                    (Op::Apply(op::AND), [(_, a), (_, b)]) => [a[0].min(b[0]), a[1] + b[1]],
                    (Op::Apply(op::OR), [(_, a), (_, b)]) => [a[0] + b[0], a[1].min(b[1])],
                    _ => [true, false].map(|other| if value == Value::Bool(other) { 1.0 + gap } else { 0.0 }),
                },
            ))
        });
        result.map_or(0.0, |part| part.1[1])
    }
}
