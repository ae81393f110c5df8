//! Proves that whatever a shipped value needs ships with it.

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::expr::condition::compile_condition;
use datac_schema::model::{ChunkId, LinkId, LinkTarget, Schema, TargetId, Type, ships_to};

use crate::check::Report;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query};
use crate::link::{LinkedSlot, Linker, Referent, assets, linked};
use crate::project::schema;
use crate::rows::{Edition, Step, children, show};
use crate::select::for_target;
use crate::tables::placement;

/// Whether anything in the project can be absent while something else is there.
pub(crate) fn is_divided(schema: &Schema) -> bool {
    let tables = schema.tables.iter().map(|table| &table.only);
    let mut restrictions = tables
        .chain(schema.assets.mounts.iter().map(|mount| &mount.only))
        .chain(schema.variables.iter().map(|variable| &variable.only));
    schema.chunks.len() > 1 || restrictions.any(|only| !only.is_empty())
}

/// `targets` are those being built that get this edition of the table.
#[apply(kept_query)]
pub(crate) fn check_shipping(db: &dyn Db, edition: Edition, targets: Vec<TargetId>) -> Vec<Diagnostic> {
    let (schema, rows, placement) = (schema(db), linked(db, edition), placement(db, edition.table));
    let table = &schema[edition.table];
    timed(db, Stage::Check, &table.name.text, || {
        let gets = |chunk: ChunkId, target: &TargetId| {
            schema[*target].chunks.contains(&chunk) && ships_to(&table.only, &schema[*target].groups)
        };
        let by_chunk: Vec<Vec<TargetId>> = ChunkId::all(schema)
            .map(|chunk| targets.iter().copied().filter(|target| gets(chunk, target)).collect())
            .collect();
        let (mut walk, row_type) = (
            Walk { report: Report::new(db), linker: Linker::new(db), chunk: ChunkId::BASE },
            Type::Struct(table.row),
        );
        for (row, number) in rows.rows().zip(0..) {
            if let Some(chunk) = placement.chunk(number).filter(|&chunk| schema[chunk].ship) {
                walk.chunk = chunk;
                walk.value(row, &row_type, &by_chunk[chunk.index()]);
            }
        }
        walk.report.diagnostics
    })
}

/// Otherwise no condition need be compiled.
fn can_name_the_unshipped(schema: &Schema) -> bool {
    schema.variables.iter().any(|variable| !variable.only.is_empty())
        || schema.chunks.iter().any(|chunk| !chunk.ship)
}

struct Walk<'db> {
    report: Report<'db>,
    linker: Linker<'db>,
    /// That of the row in hand.
    chunk: ChunkId,
}

impl<'db> Walk<'db> {
    /// `targets` are those that get the value.
    fn value(&mut self, value: LinkedSlot<'db>, ty: &Type, targets: &[TargetId]) {
        let schema = self.report.schema;
        match ty.present() {
            _ if !value.has_value() => {}
            Type::Link(link) => self.link(value, *link, targets),
            Type::Condition if can_name_the_unshipped(schema) => {
                let Ok(condition) = compile_condition(schema, value.str()) else { return };
                for variable in condition.variables.into_iter().map(|position| &schema.variables[position]) {
                    self.require_groups(value, &variable.name.text, &variable.only, targets);
                }
                condition.keys.iter().for_each(|key| self.named_row(value, key.link, &key.text));
            }
            Type::Variable if let Some((variable, key)) = schema.named_variable(value.str()) => {
                self.require_groups(value, &variable.name.text, &variable.only, targets);
                if let (Type::Map(key_type, _), Some(key)) = (&variable.ty, key)
                    && let Type::Link(link) = **key_type
                {
                    self.named_row(value, link, key);
                }
            }
            _ => children(schema, value, ty, |step, child, ty| match step {
                Step::Field(field) if !field.only.is_empty() => {
                    let kept: Vec<TargetId> = targets
                        .iter()
                        .copied()
                        .filter(|&target| ships_to(&field.only, &schema[target].groups))
                        .collect();
                    self.value(child, ty, &kept);
                }
                _ if matches!(ty.present(), Type::Plain(_) | Type::String | Type::Text | Type::Enum(_)) => {}
                _ => self.value(child, ty, targets),
            }),
        }
    }

    /// A condition only compares a key, so like a soft reference it needs no more than that its row ships.
    fn named_row(&mut self, value: LinkedSlot<'db>, link: LinkId, key: &str) {
        let (db, schema) = (self.report.db, self.report.schema);
        if let Referent::Row(table, row) = self.linker.find(link, key)
            && let Some(chunk) = placement(db, table).chunk(row).filter(|&chunk| !schema[chunk].ship)
        {
            self.never_ships(value, key, chunk);
        }
    }

    fn never_ships(&mut self, value: LinkedSlot<'db>, name: &str, chunk: ChunkId) {
        let message =
            format!("{} is in `{}`, which never ships", quote(name), self.report.schema[chunk].name);
        let error = self.report.error(Code::UnshippedReference, value, message);
        self.report.add(error.help("nothing that ships may name it, even softly"));
    }

    fn link(&mut self, value: LinkedSlot<'db>, link: LinkId, targets: &[TargetId]) {
        let (db, schema) = (self.report.db, self.report.schema);
        let (chunk, only, is_soft) = match (&schema[link].to, value.target()) {
            (LinkTarget::Rows { soft, .. }, Referent::Row(table, row)) => {
                (placement(db, table).chunk(row), &schema[table].only, *soft)
            }
            (LinkTarget::Asset { .. }, Referent::Entry(entry)) => {
                let asset = &assets(db).assets[entry as usize];
                (Some(asset.chunk), &asset.only, false)
            }
            _ => return,
        };
        let Some(chunk) = chunk else { return };
        let (name, own, other) =
            (|| show(schema, value, &Type::Link(link)), &schema[self.chunk].name, &schema[chunk].name);
        if !schema[chunk].ship {
            self.never_ships(value, &name(), chunk);
        } else if !is_soft && !schema.chunk_reaches(self.chunk, chunk) {
            let needs = if self.chunk == ChunkId::BASE {
                String::new()
            } else {
                format!("add `{other}` to the `needs` of `{own}`, ")
            };
            let message = format!(
                "{} is in the chunk `{other}`, which may be absent when `{own}` is there",
                quote(&name())
            );
            let error = self.report.error(Code::UnshippedReference, value, message);
            let soften = if schema[link].tables().is_empty() { "" } else { ", or make the field `soft`" };
            self.report.add(error.help(format!("{needs}move one of the two{soften}")));
        } else if !is_soft && !only.is_empty() {
            self.require_groups(value, &name(), only, targets);
        }
    }

    fn require_groups(&mut self, value: LinkedSlot<'db>, name: &str, only: &[String], targets: &[TargetId]) {
        let schema = self.report.schema;
        let lacking: Vec<TargetId> =
            targets.iter().copied().filter(|&target| !ships_to(only, &schema[target].groups)).collect();
        if !lacking.is_empty() {
            let groups = datac_schema::diagnostic::list_of(only.iter().map(String::as_str), "and");
            let error = self.report.error(
                Code::UnshippedReference,
                value,
                format!("{} ships only to {groups}, but this value ships further", quote(name)),
            );
            self.report.add(for_target(schema, error.help("give this field the same `only`"), lacking));
        }
    }
}
