//! What a field is where a record leaves it out. A default is typed once for a file, as a source's value
//! is, and then copied. Packs and generated code both take it from here.

use std::mem::swap;
use std::sync::Arc;

use datac_read::At;
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{Field, Schema, StructId, TableId, Type};
use foldhash::HashMap;

use super::Typer;
use super::field_plans::{Plan, plan};
use super::reading::{NO_TABLE, Reading};
use crate::db::Db;
use crate::project::{schema, to_tape};
use crate::rows::{Block, BlockBuilder, Slot, State};

/// In bytes of memory. A default that is no larger costs about as much as the row that leaves it out.
pub(super) const SMALL_DEFAULT: usize = 512;
const LARGEST_DEFAULT: usize = 4 << 20;
/// What the larger ones may add to the rows of one file.
const MOST_ADDED: usize = 256 << 20;

pub(crate) struct Defaults<'a> {
    reading: Reading<'a>,
    /// By a field's struct and position. `None` while it is being typed.
    typed: HashMap<(StructId, usize), Option<Block>>,
    met_endless: bool,
    added: usize,
    /// The first field whose default there was no more room for.
    overrun: Option<&'a Field>,
}

impl<'a> Defaults<'a> {
    /// `file` is what a field with `from: $stem` inside a default tells of.
    pub(crate) fn new(db: &'a dyn Db, file: &'a Arc<str>, table: Option<TableId>) -> Self {
        Self::under(Reading::plain(schema(db), plan(db), table.unwrap_or(NO_TABLE), file))
    }

    pub(super) fn under(Reading { schema, plan, table, file, layer, .. }: Reading<'a>) -> Self {
        let reading = Reading { layer, ..Reading::plain(schema, plan, table, file) };
        Self { reading, typed: HashMap::default(), met_endless: false, added: 0, overrun: None }
    }

    /// Gives an absent field its default, or null, or no elements. One with a formula stays absent. False if
    /// it must be given.
    #[inline]
    pub(crate) fn fill<Place: Copy + Default>(
        &mut self,
        out: &mut BlockBuilder<Place>,
        slot: u32,
        id: StructId,
        position: usize,
    ) -> bool {
        let (schema, field) = (self.reading.schema, &self.reading.schema[id].fields[position]);
        let may_be_empty = || field.limits.as_ref().is_none_or(|limits| limits.min_len.unwrap_or(0) == 0);
        let room = MOST_ADDED - self.added;
        match (self.get(id, position), &field.ty) {
            (Some(default), _) if default.owner.size() > room.max(SMALL_DEFAULT) => {
                out.mark(slot, State::Failed);
                self.overrun.get_or_insert(field);
            }
            (Some(default), ty) => {
                // Everything in a default is placed where the record that leaves it out is.
                let place = out.place_of(slot);
                out.copy(schema, slot, (default, ty), &|_| place);
                if default.state() == State::Given {
                    out.mark(slot, State::Default);
                }
                self.added += Some(default.owner.size()).filter(|&size| size > SMALL_DEFAULT).unwrap_or(0);
            }
            (None, ty) if field.default.is_some() || *ty == Type::Invalid => out.mark(slot, State::Failed),
            (None, _) if field.formula.is_some() => {}
            (None, Type::Optional(_)) => out.mark(slot, State::Null),
            (None, ty) if ty.has_empty_value() && may_be_empty() => out.set(slot, 0),
            _ => return false,
        }
        true
    }

    /// The error, if some default was left out for its size.
    pub(crate) fn overrun(&self) -> Option<Diagnostic> {
        let (field, file) = (self.overrun?, self.reading.file);
        let message = format!("this default adds more than {} MiB to the rows of {file}", MOST_ADDED >> 20);
        Some(too_large(self.reading.schema, field, message))
    }

    /// None if the field has no default, or one that needs itself.
    #[inline]
    pub(crate) fn get(&mut self, id: StructId, position: usize) -> Option<Slot<'_>> {
        let field = &self.reading.schema[id].fields[position];
        field.default?;
        if !self.typed.contains_key(&(id, position)) {
            self.typed.insert((id, position), None);
            // Its mistakes are reported once, with the project's.
            let (block, _) = self.type_default(field);
            self.typed.insert((id, position), Some(block));
        }
        let block = self.typed[&(id, position)].as_ref();
        self.met_endless |= block.is_none();
        block.map(|owner| Slot { owner, index: 0 })
    }

    #[cold]
    fn type_default(&mut self, field: &'a Field) -> (Block, Vec<Diagnostic>) {
        let mut typer = Typer::new(self.reading);
        let slot = typer.out.reserve(1, At::default());
        swap(self, &mut typer.defaults);
        if let Some(node) = field.default {
            typer.whole_value(slot, field, to_tape(&self.reading.schema.nodes, node).value(0), &[], false);
        }
        swap(self, &mut typer.defaults);
        if typer.out.block.size() > LARGEST_DEFAULT || self.overrun.is_some() {
            let message =
                format!("this default takes more than {} MiB, with those inside it", LARGEST_DEFAULT >> 20);
            typer.findings.diagnostics.push(too_large(self.reading.schema, field, message));
            typer.out = BlockBuilder::new(false);
            typer.out.reserve(1, At::default());
            typer.out.mark(slot, State::Failed);
        }
        (typer.out.block, typer.findings.diagnostics)
    }
}

fn too_large(schema: &Schema, field: &Field, message: String) -> Diagnostic {
    let span = field.default.map_or(&field.name.span, |node| &schema.nodes[node].span);
    Diagnostic::error(Code::Limit, span.clone(), message)
        .help("put the value in a row of its own, and refer to that")
}

/// The ways in which a struct's defaults do not fit their fields. `largest` is raised to the size of each.
pub(super) fn check_defaults(
    schema: &Schema,
    plan: &Plan,
    id: StructId,
    largest: &mut usize,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for field in &schema[id].fields {
        let Some(span) = field.default.map(|node| &schema.nodes[node].span) else { continue };
        let table = schema[id].row_of.unwrap_or(NO_TABLE);
        let mut defaults = Defaults::under(Reading::plain(schema, plan, table, &span.file));
        let (block, mistakes) = defaults.type_default(field);
        *largest = block.size().max(*largest);
        diagnostics.extend(mistakes);
        let message = "this default needs itself, so it never ends";
        diagnostics.extend(
            defaults.met_endless.then(|| Diagnostic::error(Code::InvalidSetting, span.clone(), message)),
        );
    }
    diagnostics
}

pub(crate) fn missing_help(schema: &Schema, field: &Field) -> String {
    let ty = schema.type_name(&field.ty);
    format!("give it a value, or in the project give it a `default` or the type `{ty}?`")
}
