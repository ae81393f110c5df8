//! Asks every question of a story, the cheap ways first.

use std::collections::{BTreeMap, BTreeSet};

use datac_loader::format::story as op;
use serde::{Deserialize, Serialize};

use crate::explorer::{Explorer, SavedId};
use crate::graph::Aim;
use crate::model::{Chooser, Expr, Op, Owner, Step, StepId, Story, VariableId};
pub use crate::replay::Conversation;
use crate::replay::describe;
use crate::solver::{Question, Solver};
use crate::world::World;

/// In states: for a first look at a question, for a full search, and for a whole story with some more for each step and goal.
const GLANCE: usize = 3000;
const SEARCH: usize = 1_000_000;
const BUDGET: usize = 4_000_000;
const BUDGET_A_STEP: usize = 40;
const BUDGET_A_GOAL: usize = 100_000;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Finding {
    /// No play takes this way, and so none shows these lines.
    DeadWay {
        step: StepId,
        way: u32,
        lines: Vec<StepId>,
    },
    /// Nothing leads to these lines.
    DeadLines(Vec<StepId>),
    /// This step's condition reads it, and no step sets it.
    Unset {
        variable: VariableId,
        step: StepId,
    },
    Softlock {
        step: StepId,
        play: Vec<Conversation>,
    },
    /// At a step and an arm of it, or with no such arm at the start of its node. With no place, it can never hold.
    GoalLost {
        goal: usize,
        at: Option<(StepId, u32)>,
        play: Vec<Conversation>,
    },
    OutOfRange {
        step: StepId,
        play: Vec<Conversation>,
    },
    /// `variables` are those that the search was following.
    Unproved {
        claim: Claim,
        variables: Vec<VariableId>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Claim {
    IsTaken(StepId, u32),
    StaysInRange(StepId),
    Ends(u32),
    IsNeverLost(usize),
}

pub fn prove(story: &Story) -> Vec<Finding> {
    let (world, mut findings) = (World::new(story), unset_variables(story));
    let mut prover = Prover::new(&world);
    if findings.is_empty() {
        prover.dead_lines();
    } else {
        // That warning stands for the lines behind such a variable, so here it may be anything.
        let mut lenient = story.clone();
        for finding in &findings {
            if let Finding::Unset { variable, .. } = finding {
                lenient.variables[*variable as usize].owner = Owner::Game;
            }
        }
        let world = World::new(&lenient);
        let mut prover = Prover::new(&world);
        prover.dead_lines();
        findings.append(&mut prover.findings);
    }
    prover.softlocks();
    prover.goals();
    prover.ranges();
    findings.append(&mut prover.findings);
    findings
}

fn unset_variables(story: &Story) -> Vec<Finding> {
    let written = story
        .steps
        .iter()
        .filter_map(|step| if let Step::Set { variable, .. } = step { Some(*variable) } else { None });
    let mut known = BTreeSet::from_iter(written);
    let gates = story.steps.iter().zip(0..).filter(|it| matches!(it.0, Step::Choice(_)));
    let reads = gates.flat_map(|(gate, step)| gate.reads().map(move |variable| (variable, step)));
    let unset = reads.filter(|&(variable, _)| {
        story.variables[variable as usize].owner == Owner::Story && known.insert(variable)
    });
    unset.map(|(variable, step)| Finding::Unset { variable, step }).collect()
}

struct Prover<'w> {
    story: &'w Story,
    solver: Solver<'w>,
    /// A game in which much has been done, once one has been needed.
    played_through: Option<SavedId>,
    findings: Vec<Finding>,
}

impl<'w> Prover<'w> {
    fn new(world: &'w World<'w>) -> Self {
        let work_left =
            BUDGET + BUDGET_A_STEP * world.story.steps.len() + BUDGET_A_GOAL * world.story.goals.len();
        let solver = Solver { world, explorer: Explorer::new(world), dead: Default::default(), work_left };
        let mut prover = Self { story: world.story, solver, played_through: None, findings: Vec::new() };
        prover.explore();
        prover
    }

    /// How much playing the whole story is worth, in steps.
    fn play_limit(&self) -> usize {
        SEARCH + 2 * BUDGET_A_STEP * self.story.steps.len()
    }

    fn explore(&mut self) {
        self.solver.explorer.explore(self.play_limit());
    }

    fn played_through(&mut self) -> SavedId {
        let limit = self.solver.explorer.work + self.play_limit() / 4;
        *self.played_through.get_or_insert_with(|| self.solver.explorer.play_through(limit))
    }

    /// Searches from a new game, and if that is too large looks for the same from games that are further on.
    fn settle(&mut self, question: &mut Question, near: StepId, claim: Claim) -> bool {
        // A goal spans whole quests.
        if self.solver.ask(
            question,
            0,
            if matches!(claim, Claim::IsNeverLost(_)) { 100 } else { 10 } * GLANCE,
        ) {
            return true;
        }
        self.ask_nearby(question, near, claim);
        if matches!(claim, Claim::IsTaken(step, way) if self.solver.explorer.has_taken(step, way))
            || self.solver.ask(question, 0, SEARCH)
        {
            return true;
        }
        if question.found.is_empty() {
            self.findings
                .push(Finding::Unproved { claim, variables: question.variables.iter().copied().collect() });
        }
        false
    }

    fn ask_nearby(&mut self, question: &mut Question, near: StepId, claim: Claim) {
        let aim = aim_of(claim);
        let nearest =
            self.solver.explorer.nearest(near, Question::new(self.solver.world, aim).variables.into_iter());
        let earlier = self
            .solver
            .explorer
            .lineage(nearest)
            .enumerate()
            .filter(|&(back, game)| game > 0 && (back + 1).is_power_of_two());
        for game in Vec::from_iter(earlier.map(|it| it.1)) {
            let mut local = Question::new(self.solver.world, aim);
            local.found = std::mem::take(&mut question.found);
            self.solver.ask(&mut local, game, 5 * GLANCE);
            // What cannot hold from there may well from a new game.
            local.found.remove(&None);
            question.found = local.found;
            if matches!(aim, Aim::Way(step, way) if self.solver.explorer.has_taken(step, way)) {
                return;
            }
        }
    }

    /// What has to hold for a way to be there.
    fn wanted(&self, step: StepId, way: u32) -> Expr {
        let any = |terms: Vec<Expr>| {
            terms.into_iter().reduce(|a, b| [a, b, vec![Op::Apply(op::OR)]].concat()).unwrap_or_default()
        };
        match &self.story.steps[step as usize] {
            Step::Choice(choice) => match choice.arms.get(way as usize) {
                Some(arm) => arm.when.clone(),
                None if choice.arms.iter().any(|arm| arm.when.is_empty()) => Expr::new(),
                None => {
                    [any(choice.arms.iter().map(|arm| arm.when.clone()).collect()), vec![Op::Apply(op::NOT)]]
                        .concat()
                }
            },
            Step::Set { variable, value } => {
                let declared = &self.story.variables[*variable as usize];
                let beyond = |(bound, code): (Option<_>, u8)| {
                    Some([&value[..], &[Op::Push(bound?), Op::Apply(code)]].concat())
                };
                any([(declared.least, op::LESS), (declared.most, op::GREATER)]
                    .into_iter()
                    .filter_map(beyond)
                    .collect())
            }
            _ => Expr::new(),
        }
    }

    fn climb(&mut self, step: StepId, way: u32) {
        let wanted = self.wanted(step, way);
        let nearest = self.solver.explorer.nearest(step, wanted.iter().filter_map(|op| op.variable()));
        for attempt in 0..3 {
            let game = if attempt == 2 { self.played_through() } else { nearest };
            let limit = (self.solver.explorer.work + 10 * GLANCE).min(3 * self.play_limit());
            match attempt {
                _ if self.solver.explorer.work > limit => return,
                1 => self.solver.explorer.borrow_quests(step, way, &wanted, limit),
                _ => self.solver.explorer.climb(game, step, &wanted, limit),
            }
            if self.solver.explorer.has_taken(step, way) {
                return;
            }
        }
    }

    /// The lines that only steps that no play has reached lead to, from this one on. `seen` are passed over.
    fn lines_behind(&self, first: Option<StepId>, seen: &mut BTreeSet<StepId>) -> Vec<StepId> {
        let (mut pending, mut lines) = (Vec::from_iter(first), Vec::new());
        while let Some(step) = pending.pop() {
            if self.solver.explorer.reached[step as usize].is_none() && seen.insert(step) {
                let own = &self.story.steps[step as usize];
                let has_words = matches!(own, Step::Show { is_line: true, .. })
                    || matches!(own, Step::Choice(choice) if choice.chooser == Chooser::Player);
                lines.extend(has_words.then_some(step));
                pending.extend(self.story.successors(step));
            }
        }
        lines.sort_unstable();
        lines
    }

    /// Where a way that is not taken would lead. A detour's return is the way of the step after it.
    fn beyond(&self, step: StepId, way: u32) -> Option<StepId> {
        if self.solver.explorer.reached[step as usize].is_some() {
            self.story.destination(step, way)
        } else {
            Some(step)
        }
    }

    fn is_option(&self, step: StepId, way: u32) -> bool {
        matches!(&self.story.steps[step as usize], Step::Choice(choice) if choice.chooser == Chooser::Player && (way as usize) < choice.arms.len())
    }

    /// The ways from the steps that have been reached that nothing is known of, and that some words depend on.
    fn open_ways(&self) -> Vec<(StepId, u32)> {
        let (explorer, mut open) = (&self.solver.explorer, Vec::new());
        for (own, step) in
            self.story.steps.iter().zip(0..).filter(|it| explorer.reached[it.1 as usize].is_some())
        {
            open.extend(
                (0..own.ways())
                    .filter(|_| matches!(own, Step::Choice(_) | Step::Enter { .. }))
                    .map(|way| (step, way)),
            );
            open.extend(matches!(own, Step::Enter { is_detour: true, .. }).then_some((step + 1, 0)));
        }
        open.retain(|&(step, way)| {
            let matters = || {
                self.is_option(step, way)
                    || !self.lines_behind(self.beyond(step, way), &mut BTreeSet::new()).is_empty()
            };
            !explorer.has_taken(step, way) && !self.solver.dead.contains(&(step, way)) && matters()
        });
        open
    }

    /// If no way out of the steps that have been reached is left in doubt, no other step can be reached.
    fn dead_lines(&mut self) {
        let (mut questions, mut given_up) = (BTreeMap::new(), BTreeSet::new());
        let mut effort = 0;
        while effort < 3 {
            let known = |prover: &Self| prover.solver.explorer.progress + prover.solver.dead.len();
            let before = known(self);
            for (step, way) in self.open_ways() {
                let (question, efforts) = questions
                    .entry((step, way))
                    .or_insert_with(|| (Question::new(self.solver.world, Aim::Way(step, way)), 0));
                if *efforts > effort || self.solver.explorer.has_taken(step, way) {
                    continue;
                }
                *efforts += 1;
                let is_settled = match effort {
                    0 => self.solver.ask(question, 0, GLANCE),
                    1 => {
                        self.climb(step, way);
                        false
                    }
                    _ => self.settle(question, step, Claim::IsTaken(step, way)),
                };
                if !self.solver.explorer.has_taken(step, way) {
                    self.solver.dead.extend(is_settled.then_some((step, way)));
                    given_up.extend((!is_settled && effort == 2).then_some((step, way)));
                }
                self.explore();
            }
            effort = if known(self) > before { 0 } else { effort + 1 };
        }
        let (explorer, mut seen) = (&self.solver.explorer, BTreeSet::new());
        let open = BTreeSet::from_iter(self.open_ways());
        self.findings.retain(|found| !matches!(*found, Finding::Unproved { claim: Claim::IsTaken(step, way), .. } if !open.contains(&(step, way))));
        given_up.into_iter().for_each(|(step, way)| _ = self.lines_behind(self.beyond(step, way), &mut seen));
        for (step, way) in BTreeSet::from_iter(self.solver.dead.iter().copied()) {
            let lines = self.lines_behind(self.beyond(step, way), &mut seen);
            match explorer.reached[step as usize] {
                _ if lines.is_empty() && !self.is_option(step, way) => {}
                Some(_) => self.findings.push(Finding::DeadWay { step, way, lines }),
                None => self.findings.push(Finding::DeadLines(lines)),
            }
        }
        let is_led_to = |step: &StepId| !self.solver.world.flow.predecessors[*step as usize].is_empty();
        let (later, first): (Vec<StepId>, Vec<StepId>) =
            (0..self.story.steps.len() as StepId).partition(is_led_to);
        for step in first.into_iter().chain(later) {
            let lines = self.lines_behind(Some(step), &mut seen);
            self.findings.extend((!lines.is_empty()).then_some(Finding::DeadLines(lines)));
        }
    }

    fn softlocks(&mut self) {
        let mut found: BTreeMap<StepId, Vec<Conversation>> = BTreeMap::new();
        let length = |play: &[Conversation]| play.iter().map(|it| 1 + it.choices.len()).sum::<usize>();
        for (node, entry) in self.story.nodes.iter().zip(0..) {
            if !node.is_entry || !self.solver.world.flow.risky.contains(&node.steps.start) {
                continue;
            }
            let mut question = Question::new(self.solver.world, Aim::Ending(entry));
            let last_reached =
                node.steps.clone().max_by_key(|&step| self.solver.explorer.reached[step as usize]);
            self.settle(&mut question, last_reached.unwrap_or(node.steps.start), Claim::Ends(entry));
            for (step, play) in question.found.into_iter().filter_map(|(place, play)| Some((place?.0, play)))
            {
                if found.get(&step).is_none_or(|other| length(&play) < length(other)) {
                    found.insert(step, play);
                }
            }
        }
        self.findings.extend(found.into_iter().map(|(step, play)| Finding::Softlock { step, play }));
    }

    fn goals(&mut self) {
        for goal in (0..self.story.goals.len()).filter(|_| !self.story.steps.is_empty()) {
            let mut question = Question::new(self.solver.world, Aim::Goal(goal));
            self.settle(&mut question, 0, Claim::IsNeverLost(goal));
            self.findings.extend(question.found.into_iter().map(|(at, play)| Finding::GoalLost {
                goal,
                at,
                play,
            }));
        }
    }

    fn ranges(&mut self) {
        for (own, step) in self.story.steps.iter().zip(0..) {
            if !matches!(own, Step::Set { variable, .. } if self.story.variables[*variable as usize].is_watched())
            {
                continue;
            }
            let mut question = Question::new(self.solver.world, Aim::Way(step, 1));
            if !self.solver.ask(&mut question, 0, 10 * GLANCE) {
                self.climb(step, 1);
                let played = self.solver.explorer.overflows.get(&step);
                let play = played.and_then(|(game, moves)| {
                    describe(self.solver.world, &[&self.solver.explorer.history(*game)[..], moves].concat())
                });
                match play {
                    Some(play) => _ = question.found.insert(None, play),
                    None => _ = self.settle(&mut question, step, Claim::StaysInRange(step)),
                }
            }
            self.findings
                .extend(question.found.into_values().next().map(|play| Finding::OutOfRange { step, play }));
        }
    }
}

fn aim_of(claim: Claim) -> Aim {
    match claim {
        Claim::IsTaken(step, way) => Aim::Way(step, way),
        Claim::StaysInRange(step) => Aim::Way(step, 1),
        Claim::Ends(node) => Aim::Ending(node),
        Claim::IsNeverLost(goal) => Aim::Goal(goal),
    }
}
