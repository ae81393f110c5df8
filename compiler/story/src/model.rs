//! What a story does, without its words or its names, so that an edit to those proves nothing again.

use std::ops::Range;

use datac_loader::format::story as op;
use serde::{Deserialize, Serialize};

pub type StepId = u32;
pub type VariableId = u32;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Story {
    pub variables: Vec<Variable>,
    /// The strings that expressions have, each once.
    pub texts: Vec<String>,
    /// In order of their steps.
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
    pub goals: Vec<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Bool(bool),
    /// An `f64`'s bits.
    Number(u64),
    /// A position in the story's `texts`.
    Text(u32),
    /// In a proof: the game's to choose, and not read yet.
    Free,
    /// In a proof: not followed.
    Unknown,
}

impl Value {
    pub fn of(number: f64) -> Self {
        Self::Number(op::narrowed(number).to_bits())
    }

    pub fn number(self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(bits)) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Owner {
    /// Only steps change it.
    #[default]
    Story,
    /// It may have any value when a conversation starts.
    Game,
    /// It counts a node's visits, or notes that a `once` has been used.
    Runner,
    /// It is the result of one call, and may have any value each time.
    Call,
    /// No proof can follow it.
    Nobody,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    #[default]
    Number,
    Text,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Variable {
    pub owner: Owner,
    pub kind: Kind,
    pub start: Option<Value>,
    /// All that it can be, where that is a list.
    pub members: Vec<Value>,
    pub least: Option<Value>,
    pub most: Option<Value>,
    pub is_whole: bool,
    pub clamps: bool,
}

impl Variable {
    pub fn bounds(&self) -> (f64, f64) {
        let bound = |bound: Option<Value>, none| bound.and_then(Value::number).unwrap_or(none);
        (bound(self.least, f64::NEG_INFINITY), bound(self.most, f64::INFINITY))
    }

    /// Whether a step has to be proved to keep it in its range.
    pub(crate) fn is_watched(&self) -> bool {
        self.owner == Owner::Story && !self.clamps && self.least.or(self.most).is_some()
    }
}

/// In postfix order. An empty condition holds.
pub type Expr = Vec<Op>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Push(Value),
    Load(VariableId),
    /// An entry of a map, whose key is on the stack.
    Entry(VariableId),
    Call {
        result: VariableId,
        arguments: u8,
    },
    /// One of the runner's instructions.
    Apply(u8),
}

impl Op {
    pub fn operands(self) -> usize {
        match self {
            Self::Push(_) | Self::Load(_) => 0,
            Self::Entry(_) | Self::Apply(op::NOT..=op::TO_BOOL) => 1,
            Self::Call { arguments, .. } => arguments.into(),
            Self::Apply(op::SELECT) => 3,
            Self::Apply(_) => 2,
        }
    }

    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Load(variable) | Self::Entry(variable) | Self::Call { result: variable, .. } => {
                Some(variable)
            }
            _ => None,
        }
    }
}

/// Works an expression out from its operands up.
pub fn fold<T, E>(expr: &[Op], mut apply: impl FnMut(Op, &[T]) -> Result<T, E>) -> Result<Option<T>, E> {
    let mut stack = Vec::new();
    for &op in expr {
        let start = stack.len().saturating_sub(op.operands());
        let result = apply(op, &stack[start..])?;
        stack.truncate(start);
        stack.push(result);
    }
    Ok(stack.pop())
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Node {
    /// A position in the story's `texts`.
    pub title: u32,
    pub steps: Range<StepId>,
    /// It counts the node's visits, if anything reads them.
    pub visits: Option<VariableId>,
    pub is_entry: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// A line, or else a command or a call.
    Show {
        values: Vec<Expr>,
        is_line: bool,
    },
    Set {
        variable: VariableId,
        value: Expr,
    },
    Goto(StepId),
    Choice(Choice),
    /// A jump, or a detour, which returns to the `Goto` after it. `nodes` has each that `title` may name.
    Enter {
        is_detour: bool,
        title: Expr,
        nodes: Vec<u32>,
    },
    Return,
    Stop,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Choice {
    pub chooser: Chooser,
    pub arms: Vec<Arm>,
    /// Where it goes with no arm.
    pub otherwise: Option<StepId>,
    /// Where its arms meet again, if all the steps up to there are theirs.
    pub join: Option<StepId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Chooser {
    /// It has one arm.
    Condition,
    /// They may always take `otherwise`, if there is one.
    Player,
    Saliency,
    /// The player, who may be too slow for any arm.
    Interrupt,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Arm {
    pub when: Expr,
    /// Those in an option's words.
    pub values: Vec<Expr>,
    pub to: StepId,
}

impl Step {
    /// The expressions that decide what happens.
    pub fn decisive(&self) -> impl Iterator<Item = &Expr> {
        let (own, arms) = match self {
            Self::Set { value, .. } | Self::Enter { title: value, .. } => (Some(value), &[][..]),
            Self::Choice(choice) => (None, &choice.arms[..]),
            _ => (None, &[][..]),
        };
        own.into_iter().chain(arms.iter().map(|arm| &arm.when))
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Show { values, .. } => values.iter_mut().collect(),
            Self::Set { value, .. } | Self::Enter { title: value, .. } => vec![value],
            Self::Choice(choice) => choice
                .arms
                .iter_mut()
                .flat_map(|arm| [&mut arm.when].into_iter().chain(&mut arm.values))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn reads(&self) -> impl Iterator<Item = VariableId> {
        self.decisive().flatten().filter_map(|op| op.variable())
    }

    /// How many ways lead on. A `Set`'s second is out of its range, and a choice's last is with no arm.
    pub fn ways(&self) -> u32 {
        match self {
            Self::Set { .. } => 2,
            Self::Choice(choice) => choice.arms.len() as u32 + 1,
            Self::Enter { nodes, .. } => nodes.len() as u32 + 1,
            _ => 1,
        }
    }
}

impl Story {
    pub fn node_of(&self, step: StepId) -> usize {
        self.nodes.partition_point(|node| node.steps.end <= step)
    }

    /// The nodes that a conversation may start at.
    pub(crate) fn entries(&self) -> impl Iterator<Item = u32> {
        (0..self.nodes.len() as u32).filter(|&node| self.nodes[node as usize].is_entry)
    }

    /// The step that a way leads to. A return has none of its own.
    pub fn destination(&self, step: StepId, way: u32) -> Option<StepId> {
        match &self.steps[step as usize] {
            Step::Show { .. } | Step::Set { .. } => Some(step + 1),
            Step::Goto(to) => Some(*to),
            Step::Choice(choice) => choice.arms.get(way as usize).map(|arm| arm.to).or(choice.otherwise),
            Step::Enter { nodes, .. } => {
                nodes.get(way as usize).map(|&node| self.nodes[node as usize].steps.start)
            }
            Step::Return | Step::Stop => None,
        }
    }

    /// Each step that may follow this one, with the one that a detour returns to.
    pub fn successors(&self, step: StepId) -> impl Iterator<Item = StepId> {
        let own = &self.steps[step as usize];
        let back = matches!(own, Step::Enter { is_detour: true, .. }).then_some(step + 1);
        (0..own.ways()).filter_map(move |way| self.destination(step, way)).chain(back)
    }
}
