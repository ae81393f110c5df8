//! Lowers the rows of every story and dialogue to one program, as they share their variables.

mod commands;
mod declarations;
mod dialogue;
mod entries;
mod expressions;
mod functions;
mod inlining;
mod lowering;
mod steps;
mod types;
mod variables;

use std::collections::BTreeSet;

pub use commands::arguments_of;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{FieldId, LinkId, Schema, TableId, Target, TargetId, ships_to};
use datac_story::code::{Name, Words};
use datac_story::model::{Kind, StepId, Story, VariableId};
use datac_story::proof::{Finding, prove};
use serde_json::{Value as Json, json};

use crate::compute::finished;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, boundary_query, kept_query, query};
use crate::eval::View;
use crate::link::LinkedSlot;
use crate::project::schema;

/// A value in a row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub table: TableId,
    pub row: u32,
    /// From the row's own.
    pub slot: u32,
}

impl Place {
    fn of(value: LinkedSlot<'_>) -> Self {
        let (block, row) = (&value.owner.segment.block, value.row_number());
        Self {
            table: value.owner.table,
            row,
            slot: value.index - block.rows[(row - value.owner.first_row) as usize],
        }
    }

    pub fn value(self, db: &dyn Db, overrides: Option<TargetId>) -> LinkedSlot<'_> {
        let row = finished(db, View::with(overrides).edition(schema(db), self.table)).row(self.row);
        row.at(row.index + self.slot)
    }
}

/// What a step, or one way from it, is in the sources.
#[derive(Clone, PartialEq, Eq)]
pub struct Detail {
    pub words: Words,
    /// Its text, if it has any.
    pub at: Place,
    /// Its condition, if it has one.
    pub gate: Place,
}

/// The row that a node is made from.
#[derive(PartialEq, Eq)]
pub struct Row {
    pub table: TableId,
    pub row: u32,
    pub key: Place,
    pub counts_visits: bool,
    /// Those that it declares or uses.
    pub variables: BTreeSet<VariableId>,
}

/// What a script names in its text.
#[derive(PartialEq, Eq)]
pub enum Use {
    /// One of the project's, by position.
    Variable(usize),
    /// `part` is where it is in the value's text.
    Key { link: LinkId, text: String, part: std::ops::Range<usize> },
    /// A title in an expression, such as `visited("Gate")`.
    Node { title: String, part: std::ops::Range<usize> },
}

/// How `datac play` and messages know a variable.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Label {
    pub text: String,
    /// Its enum's cases, each with its value as text.
    pub cases: Vec<(String, String)>,
    pub declared: Option<Place>,
}

#[derive(Default, PartialEq, Eq)]
pub struct Script {
    pub story: Story,
    /// By variable.
    pub names: Vec<Name>,
    pub labels: Vec<Label>,
    /// By node. They are in order of table and row.
    pub rows: Vec<Row>,
    /// By step: its own, or one for each of its ways.
    details: Vec<Vec<Detail>>,
    /// Each goal's table, and its position there.
    pub goals: Vec<(TableId, usize)>,
    pub uses: Vec<(Place, Use)>,
    /// Those that each table's code is made from.
    pub fields: BTreeSet<(TableId, FieldId)>,
    pub diagnostics: Vec<Diagnostic>,
    /// Some mistake, here or in an earlier stage, leaves it unfit to be proved.
    pub is_broken: bool,
}

impl Script {
    pub fn detail(&self, step: StepId, way: usize) -> &Detail {
        let details = &self.details[step as usize];
        &details[way.min(details.len() - 1)]
    }

    pub fn details_of(&self, node: usize) -> impl Iterator<Item = &Detail> {
        self.story.nodes[node].steps.clone().flat_map(|step| &self.details[step as usize])
    }

    /// Whether the target gets every field that the table's code is made from.
    pub(crate) fn ships_code(&self, schema: &Schema, table: TableId, target: &Target) -> bool {
        let mut fields = self.fields.iter().filter(|field| field.0 == table);
        fields.all(|&(_, (id, position))| ships_to(&schema[id].fields[position].only, &target.groups))
    }

    /// A variable's entry in a pack's list of them.
    pub(crate) fn listing(&self, variable: VariableId) -> (String, Json) {
        let (declared, name, label) = (
            &self.story.variables[variable as usize],
            &self.names[variable as usize],
            &self.labels[variable as usize],
        );
        let kind = match declared.kind {
            Kind::Bool => "bool",
            Kind::Number => "number",
            Kind::Text => "string",
        };
        let stored = Vec::from_iter([&name.name].into_iter().chain(&name.key).map(String::as_str)).join(".");
        (
            label.text.clone(),
            json!({ "name": stored, "type": kind, "has_start": declared.start.is_some(), "cases": label.cases }),
        )
    }
}

/// Whether a layer that is on changes any story.
pub(crate) fn is_layered(db: &dyn Db) -> bool {
    schema(db).stories().any(|(table, _)| !crate::project::layers_on(db, table).is_empty())
}

/// Whether a target's overrides change any story.
pub(crate) fn is_overridden(db: &dyn Db, target: TargetId) -> bool {
    schema(db)
        .stories()
        .any(|(table, _)| View::Overridden(target).edition(schema(db), table).overrides.is_some())
}

/// `audience` is a target from which some of the project's names are kept.
#[apply(query)]
pub fn script(db: &dyn Db, overrides: Option<TargetId>, audience: Option<TargetId>) -> Script {
    let tables = Vec::from_iter(
        schema(db)
            .stories()
            .map(|(table, _)| (table, finished(db, View::with(overrides).edition(schema(db), table)))),
    );
    timed(db, Stage::Story, "", || lowering::lower(db, &tables, View::with(overrides), audience))
}

/// All that a proof reads. An edit to a line's words leaves it as it is.
#[apply(boundary_query)]
fn logic(db: &dyn Db, overrides: Option<TargetId>) -> Story {
    script(db, overrides, None).story.clone()
}

#[apply(kept_query)]
pub fn findings(db: &dyn Db, overrides: Option<TargetId>) -> Vec<Finding> {
    let story = logic(db, overrides);
    timed(db, Stage::Prove, "", || prove(story))
}
