//! What a project says of the tables that are played, and of the variables that they share.

use super::expressions::Expression;
use super::{Constant, Field, Name, Schema, TableId};
use crate::node::NodeId;

#[derive(Clone, Debug)]
pub struct Story {
    /// It extends `std/dialogue`, and not `std/story`.
    pub is_dialogue: bool,
    /// Picks the rows that a conversation may start at.
    pub entry: Option<Expression>,
    /// With `None`, any command passes.
    pub commands: Option<Vec<Signature>>,
    /// With `None`, each function's types are inferred from its uses.
    pub functions: Option<Vec<Signature>>,
    /// Each one's name, and its expression as text.
    pub goals: Vec<(Name, NodeId)>,
}

/// Of one of the game's commands or functions.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Name,
    pub parameters: Vec<Field>,
    pub result: Option<Field>,
}

impl Signature {
    /// How many arguments it may be given. Optional ones at the end may be left out.
    pub fn counts(&self) -> std::ops::RangeInclusive<usize> {
        let is_needed = |parameter: &Field| !parameter.ty.is_optional() && parameter.default.is_none();
        self.parameters.iter().rposition(is_needed).map_or(0, |last| last + 1)..=self.parameters.len()
    }
}

/// What only a variable has.
#[derive(Clone, Debug, Default)]
pub struct Ownership {
    pub start: Option<Constant>,
    /// The game writes it, even if it has a `start`.
    pub is_games: bool,
    /// A story's writes stay within its `min` and `max`.
    pub clamps: bool,
}

impl Schema {
    pub fn stories(&self) -> impl Iterator<Item = (TableId, &Story)> + Clone {
        TableId::all(self).filter_map(|table| Some((table, self[table].story.as_ref()?)))
    }
}

impl super::Table {
    /// Whether it extends `std/story`.
    pub fn is_script(&self) -> bool {
        self.story.as_ref().is_some_and(|story| !story.is_dialogue)
    }
}
