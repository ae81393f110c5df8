//! The states of a story and the moves between them, as the runner would make them.
//!
//! A [`View`] follows some of the variables. To it any other may have any value, so it sees every play that there
//! is, and perhaps more.

use std::cell::RefCell;

use datac_loader::format::story::{self as op, Decimal, MAX_DETOURS, accepts, arithmetic};
use indexmap::IndexSet;

use crate::domains::{self, Domain};
use crate::flow::Flow;
use crate::model::{Choice, Chooser, Op, Owner, Step, StepId, Story, Value, VariableId, fold};
use crate::shared::Shared;

/// A longer string is not followed, as a loop could double it for ever.
const LONGEST_TEXT: usize = 1000;

pub(crate) struct World<'s> {
    pub(crate) story: &'s Story,
    pub(crate) flow: Flow,
    pub(crate) domains: Vec<Domain>,
    /// By variable.
    pub(crate) shared: Vec<Option<Shared>>,
    /// The story's strings, two that it does not have, and those that its steps have made.
    pub(crate) texts: RefCell<IndexSet<String, foldhash::fast::FixedState>>,
    /// It follows every variable exactly.
    pub(crate) whole: View,
}

#[derive(Default)]
pub(crate) struct View {
    pub(crate) variables: Vec<VariableId>,
    /// By variable, its position in a state.
    slots: Vec<Option<u32>>,
    /// The positions of the game's.
    games: Vec<u32>,
    /// How far counters are followed past their caps. With `None`, all the way.
    pub(crate) reach: Option<f64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct State {
    /// `None` between conversations.
    pub(crate) step: Option<StepId>,
    /// The step that each detour returns to.
    pub(crate) detours: Vec<StepId>,
    pub(crate) values: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Move {
    Start(u32),
    /// The game's value for a variable, or a function's result.
    Assume(VariableId, Value),
    /// `value` is what a `Set` gives.
    Take {
        step: StepId,
        way: u32,
        value: Value,
    },
}

/// A move, and whether it can be made whatever the variables that are not followed are.
pub(crate) type Way = (Move, bool);

impl View {
    pub(crate) fn new(story: &Story, variables: Vec<VariableId>, reach: Option<f64>) -> Self {
        let mut view = Self { slots: vec![None; story.variables.len()], reach, ..Self::default() };
        for (&variable, slot) in variables.iter().zip(0..) {
            view.slots[variable as usize] = Some(slot);
            view.games.extend((story.variables[variable as usize].owner == Owner::Game).then_some(slot));
        }
        Self { variables, ..view }
    }

    pub(crate) fn slot(&self, variable: VariableId) -> Option<usize> {
        self.slots[variable as usize].map(|slot| slot as usize)
    }
}

impl<'s> World<'s> {
    pub(crate) fn new(story: &'s Story) -> Self {
        let mut texts = IndexSet::from_iter(story.texts.iter().cloned());
        for number in 1.. {
            if texts.insert(format!("other{number}")) && texts.len() == story.texts.len() + 2 {
                break;
            }
        }
        let whole = View::new(story, (0..story.variables.len() as VariableId).collect(), None);
        let flow = Flow::of(story);
        let shared = whole.variables.iter().map(|&variable| Shared::of(story, &flow, variable)).collect();
        Self { story, flow, shared, domains: domains::of(story), texts: RefCell::new(texts), whole }
    }

    pub(crate) fn new_game(&self) -> State {
        let values = self.story.variables.iter().map(|variable| match variable.owner {
            Owner::Story | Owner::Runner => variable.start.unwrap_or(Value::Unknown),
            Owner::Game | Owner::Call => Value::Free,
            Owner::Nobody => Value::Unknown,
        });
        State { step: None, detours: Vec::new(), values: values.collect() }
    }

    /// A whole state as a view sees it.
    pub(crate) fn seen(&self, view: &View, state: &State) -> State {
        let values = view
            .variables
            .iter()
            .map(|&variable| self.capped(view, variable, state.values[variable as usize]));
        State { step: state.step, detours: state.detours.clone(), values: values.collect() }
    }

    fn capped(&self, view: &View, variable: VariableId, value: Value) -> Value {
        let bounds =
            self.domains[variable as usize].cap.zip(view.reach).map(|(cap, reach)| cap.bounds(reach));
        match (value.number(), bounds) {
            (Some(number), Some((low, _))) if number < low => Value::of(f64::NEG_INFINITY),
            (Some(number), Some((_, high))) if number > high => Value::of(f64::INFINITY),
            _ => value,
        }
    }

    /// An `Err` is a variable that the game has still to give a value.
    pub(crate) fn evaluate(&self, view: &View, values: &[Value], expr: &[Op]) -> Result<Value, VariableId> {
        let result = fold(expr, |next, operands| match next {
            Op::Push(value) => Ok(value),
            Op::Apply(code) => Ok(self.apply(code, operands)),
            Op::Load(variable) | Op::Entry(variable) | Op::Call { result: variable, .. } => {
                Some(view.slot(variable).map_or(Value::Unknown, |slot| values[slot]))
                    .filter(|&value| value != Value::Free)
                    .ok_or(variable)
            }
        });
        result.map(|value| value.unwrap_or(Value::Bool(true)))
    }

    fn text(&self, text: String) -> Value {
        if text.len() > LONGEST_TEXT {
            Value::Unknown
        } else {
            Value::Text(self.texts.borrow_mut().insert_full(text).0 as u32)
        }
    }

    /// As a player sees it.
    pub(crate) fn show(&self, value: Value) -> String {
        match value {
            Value::Bool(value) => if value { "True" } else { "False" }.to_owned(),
            Value::Text(text) => self.texts.borrow()[text as usize].clone(),
            _ => String::from_utf8_lossy(Decimal::of(value.number().unwrap_or(0.0)).text(&mut [0; 24]))
                .into_owned(),
        }
    }

    /// What would be an error in the runner is unknown.
    pub(crate) fn apply(&self, code: u8, operands: &[Value]) -> Value {
        use Value::{Bool, Number, Text, Unknown};
        let number = |position: usize| operands.get(position).and_then(|value| value.number()).unwrap_or(0.0);
        match (code, operands) {
            (op::AND | op::OR, _) if operands.contains(&Bool(code == op::OR)) => Bool(code == op::OR),
            (op::SELECT, &[Bool(test), then, otherwise]) => {
                if test {
                    then
                } else {
                    otherwise
                }
            }
            _ if operands.iter().any(|value| matches!(value, Unknown | Value::Free)) => Unknown,
            (op::AND | op::OR, _) => Bool(code == op::AND),
            (op::NOT, &[Bool(value)]) => Bool(!value),
            (op::TO_STRING, &[value]) => self.text(self.show(value)),
            (op::TO_BOOL, &[value @ Bool(_)]) | (op::TO_NUMBER, &[value @ Number(_)]) => value,
            (op::TO_BOOL, [Number(_)]) => Bool(number(0) != 0.0),
            (op::TO_BOOL, &[text]) => self.show(text).trim().to_lowercase().parse().map_or(Unknown, Bool),
            (op::TO_NUMBER, &[Bool(value)]) => Value::of(value.into()),
            (op::TO_NUMBER, &[text]) => {
                Decimal::parse(self.show(text).as_bytes()).map_or(Unknown, |it| Value::of(it.value()))
            }
            (op::ADD, &[left @ Text(_), right]) => self.text(self.show(left) + &self.show(right)),
            (op::EQUAL | op::NOT_EQUAL, [left, right]) => Bool((left == right) == (code == op::EQUAL)),
            (op::LESS..=op::GREATER_OR_EQUAL, [Number(_), _]) => {
                Bool(accepts(code, number(0).total_cmp(&number(1))))
            }
            (op::LESS..=op::GREATER_OR_EQUAL, &[left, right]) => {
                Bool(accepts(code, self.show(left).cmp(&self.show(right))))
            }
            _ => {
                let is_capped = !(number(0) + number(1)).is_finite();
                arithmetic(code, number(0), number(1))
                    .filter(|result| result.is_finite() || is_capped)
                    .map_or(Unknown, Value::of)
            }
        }
    }

    /// The moves from a state within a conversation. There is none where the player is stuck.
    pub(crate) fn ways(&self, view: &View, state: &State, step: StepId) -> Vec<Way> {
        let take = |way, value, is_sure| (Move::Take { step, way, value }, is_sure);
        let evaluate = |expr| self.evaluate(view, &state.values, expr);
        let ways = match &self.story.steps[step as usize] {
            Step::Choice(choice) => self.arms(choice, step, &evaluate),
            Step::Set { variable, value } if view.slot(*variable).is_some() => {
                evaluate(value).map(|value| self.outcomes(view, state, step, *variable, value))
            }
            Step::Enter { is_detour: true, .. } if state.detours.len() + 1 >= MAX_DETOURS => Ok(Vec::new()),
            Step::Enter { title, nodes, .. } => evaluate(title).map(|title| {
                let named = nodes
                    .iter()
                    .position(|&node| title == Value::Text(self.story.nodes[node as usize].title));
                match title {
                    Value::Unknown => (0..=nodes.len()).map(|way| take(way as u32, title, false)).collect(),
                    _ => vec![take(named.unwrap_or(nodes.len()) as u32, Value::Unknown, true)],
                }
            }),
            _ => Ok(vec![take(0, Value::Unknown, true)]),
        };
        ways.unwrap_or_else(|variable| {
            self.domains[variable as usize]
                .samples
                .iter()
                .map(|&value| (Move::Assume(variable, value), true))
                .collect()
        })
    }

    fn arms<'e>(
        &self,
        choice: &'e Choice,
        step: StepId,
        evaluate: &impl Fn(&'e [Op]) -> Result<Value, VariableId>,
    ) -> Result<Vec<Way>, VariableId> {
        let (take, mut ways) =
            (|way, is_sure| (Move::Take { step, way, value: Value::Unknown }, is_sure), Vec::new());
        for (arm, way) in choice.arms.iter().zip(0..) {
            ways.extend(
                Some(evaluate(&arm.when)?)
                    .filter(|&holds| holds != Value::Bool(false))
                    .map(|holds| take(way, holds == Value::Bool(true))),
            );
        }
        let is_free = matches!(choice.chooser, Chooser::Player | Chooser::Interrupt);
        if choice.otherwise.is_some() && (is_free || !ways.iter().any(|way| way.1)) {
            ways.push(take(choice.arms.len() as u32, is_free || ways.is_empty()));
        }
        Ok(ways)
    }

    /// A counter that comes back from beyond its cap may land on any of the values that are one step within.
    fn outcomes(
        &self,
        view: &View,
        state: &State,
        step: StepId,
        variable: VariableId,
        value: Value,
    ) -> Vec<Way> {
        let declared = &self.story.variables[variable as usize];
        let (least, most) = declared.bounds();
        let outcome = |value: Value| {
            let number = value.number().map(|number| {
                if declared.clamps && number.is_finite() { number.clamp(least, most) } else { number }
            });
            // Only the step that leaves the range is at fault.
            let is_beyond =
                |number: Option<f64>| number.is_some_and(|number| !(least..=most).contains(&number));
            let before = view.slot(variable).and_then(|slot| state.values[slot].number());
            let is_outside = declared.is_watched() && is_beyond(number) && !is_beyond(before);
            let stored = number
                .map_or(value, |number| Value::of(if declared.is_whole { number.trunc() } else { number }));
            (Move::Take { step, way: is_outside.into(), value: self.capped(view, variable, stored) }, true)
        };
        let mut ways = vec![outcome(value)];
        if value == Value::Unknown && declared.is_watched() {
            ways.push((Move::Take { step, way: 1, value }, false));
        }
        let cap = self.domains[variable as usize].cap.zip(view.reach);
        if let (Some(beyond), Some((cap, reach))) =
            (value.number().filter(|number| number.is_infinite()), cap)
            && let (Some(slot), Step::Set { value: expr, .. }) =
                (view.slot(variable), &self.story.steps[step as usize])
        {
            let ((low, high), side, mut values) = (cap.bounds(reach), beyond.signum(), state.values.clone());
            let mut from =
                (((if side > 0.0 { high } else { low }) * side / cap.grain).floor() + 1.0) * cap.grain * side;
            loop {
                values[slot] = Value::of(from);
                match self
                    .evaluate(view, &values, expr)
                    .ok()
                    .filter(|to| to.number().is_some_and(|to| (low..=high).contains(&to)))
                {
                    Some(to) => ways.push(outcome(to)),
                    None => break,
                }
                from += cap.grain * side;
            }
        }
        ways
    }

    pub(crate) fn make(&self, view: &View, state: &mut State, next: Move) {
        let (step, way, value) = match next {
            Move::Start(node) => return state.step = Some(self.story.nodes[node as usize].steps.start),
            Move::Assume(variable, value) => {
                return view.slot(variable).into_iter().for_each(|slot| state.values[slot] = value);
            }
            Move::Take { step, way, value } => (step, way, value),
        };
        let own = &self.story.steps[step as usize];
        for variable in
            own.reads().filter(|&variable| self.story.variables[variable as usize].owner == Owner::Call)
        {
            self.make(view, state, Move::Assume(variable, Value::Free));
        }
        state.step = Some(match (own, self.story.destination(step, way)) {
            (Step::Set { variable, .. }, _) => {
                self.make(view, state, Move::Assume(*variable, value));
                step + 1
            }
            (Step::Enter { is_detour: true, .. }, Some(to)) => {
                state.detours.push(step + 1);
                to
            }
            (Step::Enter { .. }, Some(to)) => {
                self.leave_all(view, state);
                to
            }
            (Step::Return, _) if let Some(back) = state.detours.pop() => {
                self.leave(view, state, step);
                back
            }
            (_, Some(to)) => to,
            (_, None) => return self.end(view, state),
        });
    }

    fn leave(&self, view: &View, state: &mut State, step: StepId) {
        let visits = self.story.nodes[self.story.node_of(step)].visits;
        if let Some((visits, slot)) = visits.and_then(|visits| Some((visits, view.slot(visits)?))) {
            state.values[slot] =
                self.capped(view, visits, self.apply(op::ADD, &[state.values[slot], Value::of(1.0)]));
        }
    }

    fn leave_all(&self, view: &View, state: &mut State) {
        for step in std::mem::take(&mut state.detours).into_iter().chain(state.step.take()) {
            self.leave(view, state, step);
        }
    }

    pub(crate) fn end(&self, view: &View, state: &mut State) {
        self.leave_all(view, state);
        view.games.iter().for_each(|&slot| state.values[slot as usize] = Value::Free);
    }

    /// The move that leads out of the conversation soonest, as far as the steps alone show.
    pub(crate) fn way_out(&self, ways: &[Way]) -> Option<Way> {
        let rank = |way: &Way| match way.0 {
            Move::Take { step, way, .. } => self
                .story
                .destination(step, way)
                .map_or(0, |to| self.flow.rank[to as usize].unwrap_or(u32::MAX)),
            _ => 0,
        };
        ways.iter().copied().min_by_key(rank)
    }
}
