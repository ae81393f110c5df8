//! Computed fields and generated rows.

use std::collections::BTreeSet;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

use super::Resolver;
use super::reading::{Entry, owned};
use crate::diagnostic::{Code, Diagnostic, quote};
use crate::expr::{Expr, ExprKind, Expression, Scope, Ty, Wanted};
use crate::model::{
    FieldId, Formula, FormulaGroup, Guarded, LinkTarget, Schema, SourceId, StructId, TableChunk, TableId,
    Target, Type, ships_to,
};
use crate::syntax::{self, Setting};

impl Resolver<'_> {
    /// Its expression is compiled later, once every type is known.
    pub(super) fn formula(&mut self, ty: &Type, syntax: &syntax::Field) -> Option<Box<Formula>> {
        let Some(Setting(node, ..)) = syntax.compute else {
            for setting in [syntax.overridable, syntax.reveals].into_iter().flatten() {
                self.refuse(setting.0, "this is for a field that has `compute`");
            }
            return None;
        };
        if let Some(default) = syntax.default {
            let error = self.invalid(default.0, "a field cannot have both `default` and `compute`");
            self.report(error.help("with `overridable: true`, the formula is the default"));
        }
        let can_be_computed = match ty.leaf() {
            Type::Link(link) => !matches!(self.schema[*link].to, LinkTarget::Local { .. }),
            leaf => {
                matches!(leaf, Type::Plain(_) | Type::String | Type::Text | Type::Enum(_) | Type::Flags(_))
            }
        };
        let applies_to = "numbers, times, strings, enums and references, and lists and maps of them";
        self.require(Some(node), ty, can_be_computed, "compute", applies_to)?;
        let [overridable, reveals] =
            [syntax.overridable, syntax.reveals].map(|it| self.flag(it) == Some(true));
        Some(Box::new(Formula { expression: None, overridable, reveals }))
    }

    pub(super) fn resolve_formulas(&mut self) {
        self.refuse_early_fields();
        // One evaluator runs many formulas, so no two share a cache.
        let mut caches = 0;
        for id in StructId::all(&self.schema) {
            for position in 0..self.schema[id].fields.len() {
                let expression = self.compile_formula((id, position), caches);
                caches = expression.as_ref().map_or(caches, |expression| expression.needs.caches);
                if let Some(formula) = &mut self.schema[id].fields[position].formula {
                    formula.expression = expression;
                }
            }
        }
        self.group_formulas();
        let generators = std::mem::take(&mut self.generators);
        generators.iter().for_each(|(source, lists)| self.generator(*source, lists));
        generators.iter().for_each(|(source, _)| self.refuse_circular_generator(*source));
        for table in TableId::all(&self.schema) {
            self.diagnostics.extend(leaks(&self.schema, table));
        }
    }

    fn compile_formula(&mut self, (id, position): FieldId, first_cache: usize) -> Option<Expression> {
        let (field, draft) = (&self.schema[id].fields[position], &self.structs[id.index()]);
        let node = draft.fields[position].syntax.compute.filter(|_| field.formula.is_some())?.0;
        let wanted = Wanted::Field(Ty::of(&self.schema, &field.ty));
        let scope = self.scope(draft.origin, Some(Ty::Struct(id)));
        let scope = Scope { table: self.schema[id].row_of, first_cache, ..scope };
        let text = self.string(node)?;
        self.expression(node, &text, 0..text.len(), &scope, wanted)
    }

    /// What names or places a row is needed before any formula can run.
    fn refuse_early_fields(&mut self) {
        let (schema, mut early) = (&self.schema, Vec::new());
        for table in &schema.tables {
            let chunk = if let TableChunk::FromField(position) = table.chunk { Some(position) } else { None };
            early.extend(table.key.iter().chain(&table.aliases).map(|&at| (table.row, at, "names its row")));
            early.extend(chunk.map(|position| (table.row, position, "names its row's chunk")));
        }
        for &(table, position) in schema.tags.fields.iter() {
            early.push((schema[table].row, position, "declares tags"));
        }
        if let Some((table, Some(kind))) = schema.assets.table {
            early.push((schema[table].row, kind, "gives an asset's kind"));
        }
        for list in schema.structs.iter().flat_map(|entry| &entry.fields) {
            for id in schema.structs_of(list.ty.leaf()) {
                let key = list.key.as_ref().and_then(|name| schema[id].field_named(name));
                early.extend(key.map(|position| (id, position, "names an element")));
            }
        }
        for (id, position, job) in early {
            let Some(field) = self.schema[id].fields.get_mut(position) else { continue };
            if field.formula.take().is_some() {
                field.ty = Type::Invalid;
                let message = format!("`{}` {job}, so it cannot be computed", field.name);
                self.diagnostics.push(Diagnostic::error(
                    Code::InvalidSetting,
                    field.name.span.clone(),
                    message,
                ));
            }
        }
    }

    fn group_formulas(&mut self) {
        let schema = &self.schema;
        let (mut tables, mut fields) = (DiGraphMap::<TableId, ()>::new(), DiGraphMap::<FieldId, ()>::new());
        for table in TableId::all(schema).filter(|&table| !schema[table].broken) {
            for field in schema.computed_fields(table) {
                let (expression, field) = (schema.formula(field), fields.add_node(field));
                let read = expression.into_iter().flat_map(|expression| &expression.needs.tables);
                read.chain([&table]).for_each(|&other| _ = tables.add_edge(table, other, ()));
                let read = expression.into_iter().flat_map(|expression| expression.root.fields_read());
                read.for_each(|(_, other)| _ = fields.add_edge(field, other, ()));
            }
        }
        // Each component comes after those that it leads to.
        let order = tarjan_scc(&fields).concat();
        for mut members in tarjan_scc(&tables) {
            members.sort_unstable();
            let own: BTreeSet<FieldId> =
                members.iter().flat_map(|&it| self.schema.computed_fields(it)).collect();
            if !tables.contains_edge(members[0], members[0]) {
                continue;
            }
            let mut reach: BTreeSet<TableId> = members.iter().flat_map(|&it| tables.neighbors(it)).collect();
            let further = reach.iter().filter_map(|&table| self.schema.formula_group(table));
            reach.extend(Vec::from_iter(further.flat_map(|group| group.reach.iter().copied())));
            members
                .iter()
                .for_each(|&table| self.schema[table].formula_group = Some(self.schema.formula_groups.len()));
            let fields = order.iter().copied().filter(|field| own.contains(field)).collect();
            self.schema.formula_groups.push(FormulaGroup { tables: members, fields, reach });
        }
    }

    fn generator(&mut self, source: SourceId, lists: &[Entry]) {
        let table = self.schema[source].table;
        let names = owned(self.schema[self.schema[table].row].field_names());
        let scope = Scope { this: None, table: None, ..self.row_scope(table) };
        for entry in lists {
            let field = self.lookup(entry.key, "field", &names).map(|at| &self.schema.row_fields(table)[at]);
            let name = field.map(|field| field.source_names().first().unwrap_or(&entry.name).clone());
            match name.zip(self.list(entry.value, &scope, "generate")) {
                Some((_, (_, Ty::List(_) | Ty::Map(..) | Ty::Union(_) | Ty::Curve | Ty::Point))) => {
                    self.refuse(entry.value, "`generate` needs a list of single values");
                    self.schema[table].broken = true;
                }
                Some((name, (list, _))) => self.schema[source].generate.push((name, list)),
                None => self.schema[table].broken = true,
            }
        }
    }

    /// A list may read other tables, but none that needs the generated rows first.
    fn refuse_circular_generator(&mut self, source: SourceId) {
        let (schema, table) = (&self.schema, self.schema[source].table);
        let mut pending: Vec<TableId> = generated_from(schema, source).collect();
        let mut seen = BTreeSet::new();
        while let Some(other) = pending.pop() {
            if seen.insert(other) {
                pending.extend(needed_by(schema, other));
            }
        }
        if seen.contains(&table) {
            let message = format!("the rows of `{}` are generated from what needs them", schema[table].name);
            let error = Diagnostic::error(Code::ComputeCycle, schema[source].span.clone(), message);
            self.report(
                error.help("a table that `generate` reads cannot refer to the generated one, or read it"),
            );
            self.schema[table].broken = true;
        }
    }
}

fn generated_from(schema: &Schema, source: SourceId) -> impl Iterator<Item = TableId> {
    schema[source].generate.iter().flat_map(|list| &list.1.needs.tables).copied()
}

/// The tables that may be read to finish this one's rows.
fn needed_by(schema: &Schema, table: TableId) -> Vec<TableId> {
    if schema.has_type(table, |ty| *ty == Type::Path) {
        return TableId::all(schema).collect();
    }
    let variables = schema.variables.iter().filter(|_| schema.has_conditions(table));
    let links = schema.links_of(table).into_iter().chain(variables.flat_map(|variable| variable.ty.links()));
    let named = links.flat_map(|link| match &schema[link].to {
        LinkTarget::Tag { .. } => schema.tags.fields.iter().map(|field| field.0).collect(),
        LinkTarget::Asset { .. } => Vec::from_iter(schema.assets.table.map(|stand_ins| stand_ins.0)),
        _ => schema[link].tables().to_vec(),
    });
    let read = schema.formula_group(table).into_iter().flat_map(|group| group.reach.iter().copied());
    let generated = schema[table].sources.iter().flat_map(|&source| generated_from(schema, source));
    named.chain(read).chain(generated).collect()
}

/// The formulas that would tell a target of a field or a table that is kept from it.
fn leaks(schema: &Schema, table: TableId) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for Guarded { name, expression, field } in schema.guarded(table) {
        let leak = |target: &Target| {
            let lacks = |table: TableId| !ships_to(&schema[table].only, &target.groups);
            let hidden = expression.root.fields_read().find(|&(_, (id, position))| {
                !ships_to(&schema[id].fields[position].only, &target.groups)
                    || schema[id].row_of.is_some_and(lacks)
            });
            let is_hidden = |expr: &&Expr| matches!(expr.kind, ExprKind::Table(table) if lacks(table));
            hidden.map(|read| read.0).or_else(|| expression.root.descendants().find(is_hidden))
        };
        let mut getting = schema.targets.iter().filter(|target| schema.gets_field(target, table, field));
        if let Some((target, read)) = getting.find_map(|target| Some((target, leak(target)?))) {
            let message = format!(
                "`{}` ships to `{}`, which does not get {}",
                name,
                target.name,
                quote(expression.text_of(read))
            );
            let error = Diagnostic::error(Code::UnshippedReference, expression.span_of(read), message);
            found.push(error.help("give the field the same `only`, or `reveals: true` if this is meant"));
        }
    }
    found
}
