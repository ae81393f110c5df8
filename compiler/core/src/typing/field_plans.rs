//! What the typer works out once for a schema: fields' names as they are matched, defaults and shortcuts.

use datac_read::tape::{At, Tape};
use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{FieldSource, Schema, SourceOptions, StructId, TableId};
use datac_schema::names::loose;

use super::shortcuts::Shortcut;
use super::{Input, Typer};
use crate::db::{Db, apply, query};
use crate::project::{schema, to_tape};

pub struct Plan {
    /// For each struct, for each of its fields.
    fields: Vec<Vec<FieldPlan>>,
    /// A default is written the same way whatever a source's options say.
    pub(super) plain_options: SourceOptions,
    /// Defaults that do not fit their fields.
    pub diagnostics: Vec<Diagnostic>,
}

pub(super) struct FieldPlan {
    pub(super) loose_names: Vec<String>,
    pub(super) default: Option<Tape<'static>>,
    pub(super) shortcut: Option<Shortcut>,
}

/// It changes whenever the schema does.
impl PartialEq for Plan {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Plan {
    #[inline]
    pub(super) fn fields(&self, id: StructId) -> &[FieldPlan] {
        &self.fields[id.index()]
    }
}

#[apply(query)]
pub fn plan(db: &dyn Db) -> Plan {
    let schema = schema(db);
    let field_plan = |field: &datac_schema::model::Field| FieldPlan {
        loose_names: if let FieldSource::Names(names) = &field.from {
            names.iter().map(|name| loose(name)).collect()
        } else {
            Vec::new()
        },
        default: field.default.map(|node| to_tape(&schema.nodes, node)),
        shortcut: Shortcut::of(schema, field),
    };
    let fields = schema.structs.iter().map(|entry| entry.fields.iter().map(field_plan).collect()).collect();
    let mut plan = Plan { fields, plain_options: SourceOptions::default(), diagnostics: Vec::new() };
    plan.diagnostics = StructId::all(schema).flat_map(|id| check_defaults(schema, &plan, id)).collect();
    plan
}

fn check_defaults(schema: &Schema, plan: &Plan, id: StructId) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (field, field_plan) in schema[id].fields.iter().zip(plan.fields(id)) {
        let (Some(node), Some(tape)) = (field.default, &field_plan.default) else { continue };
        let file = &schema.nodes[node].span.file;
        let span = |at: At| Span::new(file, at.0, at.1);
        let input = Input {
            file,
            text: None,
            sheet: None,
            options: &plan.plain_options,
            span: &span,
            is_override: false,
            is_partial: false,
            with_places: false,
        };
        // A struct's default belongs to no table.
        let mut typer = Typer::new(schema, plan, schema[id].row_of.unwrap_or(TableId(u32::MAX)), input);
        let slot = typer.out.reserve(1, At::default());
        typer.default_value(slot, field, tape.value(0));
        if typer.met_endless_default {
            diagnostics.push(typer.error(
                Code::InvalidSetting,
                tape.value(0).at(),
                "this default needs itself, so it never ends",
            ));
        }
        diagnostics.append(&mut typer.diagnostics);
    }
    diagnostics
}
