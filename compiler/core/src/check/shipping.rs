//! Proves that whatever a shipped value needs ships with it.

use std::collections::BTreeSet;

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::expr::condition::compile_condition;
use datac_schema::layout::Declared;
use datac_schema::model::{ChunkId, LinkId, LinkTarget, Schema, TableId, TargetId, Type, ships_to};
use datac_schema::path::Path;

use crate::check::{Report, revealed};
use crate::compute::finished;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query};
use crate::link::{Linked, LinkedSlot, Linker, Referent, Tags, assets, tags};
use crate::project::schema;
use crate::rows::{Edition, Step, children, show};
use crate::select::for_target;
use crate::story::{Use, script};
use crate::tables::placement;

/// Whether anything in the project can be absent while something else is there.
pub(crate) fn is_divided(schema: &Schema) -> bool {
    let tables = schema.tables.iter().map(|table| &table.only);
    let mut restrictions = tables
        .chain(schema.assets.mounts.iter().map(|mount| &mount.only))
        .chain(schema.variables.iter().map(|variable| &variable.only))
        .chain(schema.tags.fields.iter().map(|&(table, position)| &schema.row_fields(table)[position].only));
    let has_paths = || TableId::all(schema).any(|table| schema.has_type(table, |ty| *ty == Type::Path));
    schema.chunks.len() > 1 || has_paths() || restrictions.any(|only| !only.is_empty())
}

/// `targets` are those being built that get this edition of the table.
#[apply(kept_query)]
pub(crate) fn check_shipping(db: &dyn Db, edition: Edition, targets: Vec<TargetId>) -> Vec<Diagnostic> {
    shipping_faults(db, edition, &targets, finished(db, edition))
}

/// `rows` may be only some of the table's, if it is all in one chunk.
pub(crate) fn shipping_faults(
    db: &dyn Db,
    edition: Edition,
    targets: &[TargetId],
    rows: &Linked,
) -> Vec<Diagnostic> {
    let (schema, placement) = (schema(db), placement(db, edition.table));
    let table = &schema[edition.table];
    timed(db, Stage::Check, &table.name.text, || {
        let gets = |chunk: ChunkId, target: &TargetId| {
            schema[*target].chunks.contains(&chunk) && ships_to(&table.only, &schema[*target].groups)
        };
        let by_chunk: Vec<Vec<TargetId>> = ChunkId::all(schema)
            .map(|chunk| targets.iter().copied().filter(|target| gets(chunk, target)).collect())
            .collect();
        let (mut walk, row_type) = (
            Walk { report: Report::new(db), linker: Linker::new(db), tags: None, chunk: ChunkId::BASE },
            Type::Struct(table.row),
        );
        let mut getting = BTreeSet::new();
        for (row, number) in rows.rows().zip(0..) {
            if let Some(chunk) = placement.chunk(number).filter(|&chunk| schema[chunk].ship) {
                walk.chunk = chunk;
                getting.insert(chunk);
                walk.value(row, &row_type, &by_chunk[chunk.index()]);
                // A key is written out, whatever it refers to.
                for &position in &table.key {
                    let (key, ty) = (row.field(position), &schema.row_fields(edition.table)[position].ty);
                    if let (Type::Link(link), true) = (ty, key.has_value())
                        && matches!(schema[*link].to, LinkTarget::Rows { soft: true, .. })
                    {
                        walk.name(
                            key,
                            Some(*link),
                            key.target(),
                            &show(schema, key, ty),
                            &by_chunk[chunk.index()],
                        );
                    }
                }
            }
        }
        let uses = table.is_script().then(|| &script(db, edition.overrides, None).uses);
        for (place, used) in uses.into_iter().flatten().filter(|it| it.0.table == edition.table) {
            let Some(chunk) = placement.chunk(place.row).filter(|&chunk| schema[chunk].ship) else {
                continue;
            };
            let (value, targets) = (place.value(db, edition.overrides), &by_chunk[chunk.index()]);
            match used {
                Use::Variable(position) => walk.require_groups(
                    value,
                    &schema.variables[*position].name.text,
                    &schema.variables[*position].only,
                    targets,
                ),
                Use::Key { link, text, .. } => {
                    let named = walk.linker.find(*link, text);
                    walk.name(value, Some(*link), named, text, targets);
                }
                Use::Node { .. } => {}
            }
        }
        let getting = getting.iter().flat_map(|chunk| &by_chunk[chunk.index()]).copied().collect();
        revealed::check(&mut walk.report, edition.table, &getting);
        walk.report.diagnostics
    })
}

/// Otherwise no condition need be compiled.
fn can_name_the_unshipped(schema: &Schema) -> bool {
    schema.variables.iter().any(|variable| !variable.only.is_empty() || !variable.ty.links().is_empty())
}

struct Walk<'db> {
    report: Report<'db>,
    linker: Linker<'db>,
    tags: Option<&'db Tags>,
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
                for name in condition.names {
                    if let Declared::Variable(position) = name {
                        let variable = &schema.variables[position];
                        self.require_groups(value, &variable.name.text, &variable.only, targets);
                    }
                }
                for key in condition.keys {
                    let named = self.linker.find(key.link, &key.text);
                    self.name(value, Some(key.link), named, &key.text, targets);
                }
            }
            Type::Variable if let Some((variable, key)) = schema.named_variable(value.str()) => {
                self.require_groups(value, &variable.name.text, &variable.only, targets);
                if let Some((link, key)) = variable.key_link().zip(key) {
                    let named = self.linker.find(link, key);
                    self.name(value, Some(link), named, key, targets);
                }
            }
            Type::Path if let Ok(path) = Path::parse(schema, value.str()) => {
                let named = self.linker.row_of(&path);
                self.name(value, None, named, value.str(), targets);
                path.groups.iter().for_each(|only| self.require_groups(value, value.str(), only, targets));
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

    /// A name that is written into the pack. What it names need not be mounted, but must be no secret there.
    fn name(
        &mut self,
        value: LinkedSlot<'db>,
        link: Option<LinkId>,
        named: Referent,
        name: &str,
        targets: &[TargetId],
    ) {
        let (db, schema) = (self.report.db, self.report.schema);
        let (chunk, only, targets) = match (named, link.map(|link| &schema[link].to)) {
            (Referent::Row(table, row), _) => {
                (placement(db, table).chunk(row), &schema[table].only, targets.to_vec())
            }
            (Referent::Entry(entry), Some(LinkTarget::Tag { .. })) => {
                let tag = &self.tags.get_or_insert_with(|| tags(db)).tags[entry as usize];
                let strangers =
                    targets.iter().copied().filter(|&target| !tag.is_known_to(schema, &schema[target]));
                let strangers: Vec<TargetId> = strangers.collect();
                let Some(home) = tag.known_in.first().filter(|_| !strangers.is_empty()) else { return };
                (Some(home.chunk), &home.only, strangers)
            }
            (Referent::Entry(entry), _) => {
                let asset = &assets(db).assets[entry as usize];
                (Some(asset.chunk), &asset.only, targets.to_vec())
            }
            _ => return,
        };
        let Some(chunk) = chunk else { return };
        let without: Vec<TargetId> =
            targets.iter().copied().filter(|&target| schema[target].hidden.contains(&chunk)).collect();
        if !schema[chunk].ship {
            self.never_ships(value, name, chunk);
        } else if !without.is_empty() {
            let message = format!(
                "{} is in the secret chunk `{}`, but this value ships without it",
                quote(name),
                schema[chunk].name
            );
            let error = self.report.error(Code::UnshippedReference, value, message);
            self.report.add(for_target(schema, error.help("move this row into that chunk"), without));
        } else {
            self.require_groups(value, name, only, &targets);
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
            (LinkTarget::Tag { .. }, named) => {
                return self.name(value, Some(link), named, value.key_part(0).str(), targets);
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
