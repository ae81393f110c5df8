//! A story's settings, and who owns each variable.

use super::reading::Entry;
use super::{Origin, Resolver};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Constant, Field, Format, Ownership, Plain, Signature, Story, TableId, Type};
use crate::syntax;

impl Resolver<'_> {
    pub(super) fn ownership(&mut self, variable: &Field, syntax: &syntax::Field) -> Ownership {
        let (ty, limits) = (variable.ty.leaf(), variable.limits.as_deref());
        let given = syntax.start.filter(|_| *ty != Type::Invalid);
        let start = given.and_then(|start| self.constant(start.0, ty));
        if let (Some(given), Some(Constant::Bits(bits)), Type::Plain(plain)) = (given, &start, ty)
            && let Some(miss) = limits.and_then(|limits| limits.missed_by(*plain, *bits))
        {
            self.report(Diagnostic::error(
                Code::OutOfRange,
                self.span(given.0),
                format!("the `start` of `{}` {miss}", variable.name),
            ));
        }
        let [is_games, clamps] = [syntax.game, syntax.clamp].map(|setting| self.flag(setting) == Some(true));
        if let Some(clamp) = syntax
            .clamp
            .filter(|_| clamps && *ty != Type::Invalid && limits.is_none_or(|it| it.min.or(it.max).is_none()))
        {
            self.refuse(clamp.0, "`clamp` needs a `min` or a `max`");
        }
        Ownership { start, is_games, clamps }
    }

    pub(super) fn resolve_stories(&mut self) {
        for table in TableId::all(&self.schema) {
            let syntax = self.tables[table.index()].own;
            if let Some(plays) = syntax.plays.filter(|_| !self.schema.is_kit()) {
                self.refuse(plays.0, "this is for a kit; a project has `extends`");
            }
            let template =
                syntax.extends.or(syntax.plays).and_then(|it| self.node(it.0).text()).unwrap_or_default();
            let (is_dialogue, is_script) = (template == "std/dialogue", template == "std/story");
            let for_scripts = [
                syntax.entry.map(|it| it.0),
                syntax.commands.map(|it| it.0),
                syntax.functions.map(|it| it.0),
            ];
            let misplaced = for_scripts
                .into_iter()
                .filter(|_| !is_script)
                .chain([syntax.goals.filter(|_| !is_script && !is_dialogue).map(|it| it.0)]);
            misplaced
                .flatten()
                .for_each(|node| self.refuse(node, "this is for a table that has `extends: std/story`"));
            let is_yarn = |&source: &crate::model::SourceId| {
                self.schema[source].options.format_of(&self.schema[source].path) == Some(Format::Yarn)
            };
            if let Some(source) =
                self.schema[table].sources.iter().copied().find(is_yarn).filter(|_| !is_script)
            {
                let error = Diagnostic::error(
                    Code::InvalidSetting,
                    self.schema[source].span.clone(),
                    "a Yarn script can only fill a story",
                );
                self.report(error.help("give the table `extends: std/story`"));
                self.schema[table].broken = true;
            }
            if is_script || is_dialogue {
                let origin = Origin { table: Some(table), in_template: false };
                let commands = syntax.commands.map(|all| {
                    self.entries_of(all.0).iter().map(|entry| self.command(entry, origin)).collect()
                });
                let functions = syntax.functions.map(|all| {
                    self.entries_of(all.0).iter().filter_map(|entry| self.function(entry, origin)).collect()
                });
                let goals = self.entries(syntax.goals);
                let goals = goals
                    .iter()
                    .filter_map(|goal| {
                        self.string(goal.value).map(|_| (self.name(goal, None, None), goal.value))
                    })
                    .collect();
                self.schema[table].story =
                    Some(Story { is_dialogue, entry: None, commands, functions, goals });
            }
        }
    }

    fn command(&mut self, entry: &Entry, origin: Origin) -> Signature {
        let parameters =
            self.entries_of(entry.value).iter().map(|entry| self.parameter(entry, origin)).collect();
        Signature { name: self.name(entry, None, None), parameters, result: None }
    }

    fn function(&mut self, entry: &Entry, origin: Origin) -> Option<Signature> {
        let syntax: syntax::Function = self.mapping(entry.value, "a function")?;
        let parameters =
            self.entries(syntax.args).iter().map(|entry| self.parameter(entry, origin)).collect();
        let result = syntax
            .returns
            .map(|returns| self.parameter(&Entry { value: returns.0, ..entry.clone() }, origin));
        Some(Signature { name: self.name(entry, syntax.doc, None), parameters, result })
    }

    fn parameter(&mut self, entry: &Entry, origin: Origin) -> Field {
        let draft = self.field_draft(entry, origin);
        let field = self.field(&draft, false);
        let is_single = match field.ty.present() {
            Type::Plain(plain) => !matches!(plain, Plain::Date | Plain::DateTime),
            Type::Link(link) => !matches!(self.schema[*link].to, crate::model::LinkTarget::Local { .. }),
            other => matches!(other, Type::String | Type::Enum(_) | Type::Invalid),
        };
        if !is_single {
            let error = self.invalid(
                entry.value,
                format!("a script cannot pass a `{}`", self.schema.type_name(&field.ty)),
            );
            self.report(
                error.help("use a bool, number, time, duration, string, enum, reference, tag or asset"),
            );
        }
        if is_single { field } else { Field { ty: Type::Invalid, ..field } }
    }
}
