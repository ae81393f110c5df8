//! `extends`: loads a template, fills in its parameters, and lays a table's own settings over it.

use std::sync::Arc;

use super::declare::{FieldDraft, Layered};
use super::reading::{Entry, owned};
use super::{Origin, Resolver};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{StructId, TableId};
use crate::node::{Node, NodeValue};
use crate::syntax::{self, Setting};
use crate::templates;

impl Resolver<'_> {
    /// The table's template, which is empty if it extends none. `None` if it cannot be read.
    pub(super) fn template(&mut self, table: TableId, own: &syntax::Table) -> Option<syntax::Table> {
        if let Some(when) = own.when {
            self.refuse(when.0, "`when` is for a template");
        }
        let Some(extends) = own.extends else {
            if let Some(with) = own.with {
                self.refuse(with.0, "`with` needs `extends`");
            }
            self.schema[table].params =
                self.entries(own.params).into_iter().map(|entry| (entry.name, entry.value)).collect();
            return Some(syntax::Table::default());
        };
        let path = self.template_path(extends)?;
        let mut root = self.files.load(&path, &mut self.schema.nodes, &mut self.diagnostics)?;
        let (declared, is_clean) =
            self.cleanly(|resolver| resolver.mapping::<syntax::Table>(root, "a template"));
        let declared = declared.filter(|declared| is_clean && self.is_known_version(declared.datac))?;
        if let Some(nested) = declared.extends {
            self.refuse(nested.0, "a template cannot extend another");
        }
        let mut params: Vec<_> =
            self.entries(declared.params).into_iter().map(|entry| (entry.name, entry.value)).collect();
        let names = owned(params.iter().map(|param| param.0.as_str()));
        for entry in self.entries(own.with) {
            if let Some(position) = self.lookup(entry.key, "parameter", &names) {
                let is_list = |node| matches!(self.node(node).value, NodeValue::List(_));
                let value = match is_list(params[position].1) && !is_list(entry.value) {
                    true => Node {
                        span: self.span(entry.value),
                        value: NodeValue::List(vec![entry.value]),
                        tag: None,
                    },
                    false => self.node(entry.value).clone(),
                };
                params[position].1 = self.schema.nodes.add(value);
            }
        }
        for entry in self.entries(declared.when) {
            let value = self.lookup(entry.key, "parameter", &names).map(|at| Setting::new(params[at].1));
            if self.flag(value) == Some(true) {
                root = self.schema.nodes.overlay(root, entry.value);
            }
        }
        let root = self.schema.nodes.substitute(root, &|node| {
            let NodeValue::Scalar { text, quoted: false } = &node.value else { return None };
            params.iter().find(|param| text.strip_prefix("params.") == Some(&param.0)).map(|param| param.1)
        });
        self.schema[table].params = params;
        self.mapping(root, "a template")
    }

    fn template_path(&mut self, extends: Setting<String>) -> Option<Arc<str>> {
        let name = self.string(extends.0)?;
        if name.starts_with("std/") && !name.contains('.') {
            return self
                .lookup(extends.0, "built-in template", &templates::builtin_names())
                .map(|_| name.into());
        }
        let path = self.path(extends.0)?;
        self.files.find(&path, &self.span(extends.0), &mut self.diagnostics).into_iter().next()
    }

    /// Adds a field to a row, or lays its settings over those of the template's field. A dotted name
    /// reaches into the template's structs.
    pub(super) fn add_row_field(&mut self, table: TableId, entry: &Entry, origin: Origin) {
        let draft = self.field_draft(entry, origin);
        let Some((path, name)) = entry.name.rsplit_once('.') else {
            return self.overlay_field(self.schema[table].row, draft);
        };
        let owners = self.template_structs_at(table, path, entry);
        let has_field =
            |id: &StructId| self.structs[id.index()].fields.iter().any(|field| field.name == name);
        let with_field: Vec<StructId> = owners.iter().copied().filter(has_field).collect();
        self.schema[table].broken |= owners.is_empty();
        for owner in if with_field.is_empty() { owners } else { with_field } {
            self.overlay_field(owner, FieldDraft { name: name.to_owned(), ..draft.clone() });
        }
    }

    fn overlay_field(&mut self, owner: StructId, draft: FieldDraft) {
        let fields = &mut self.structs[owner.index()].fields;
        match fields.iter_mut().find(|field| field.name == draft.name) {
            None => fields.push(draft),
            Some(field) => {
                let origin = if draft.syntax.r#type.is_some() { draft.origin } else { field.origin };
                *field = FieldDraft { syntax: draft.syntax.or(field.syntax), origin, ..draft };
            }
        }
    }

    fn template_structs_at(&mut self, table: TableId, path: &str, entry: &Entry) -> Vec<StructId> {
        let mut owners = vec![self.schema[table].row];
        let mut start = 0;
        for step in path.split('.') {
            let fields: Vec<FieldDraft> =
                owners.iter().flat_map(|id| self.structs[id.index()].fields.clone()).collect();
            let span = self.span(entry.key).part(&entry.name, start..start + step.len());
            let names = owned(fields.iter().map(|field| field.name.as_str()));
            let Some(position) = self.lookup_at(step, span.clone(), "field", &names) else {
                return Vec::new();
            };
            owners = self.named_structs(&fields[position]);
            owners.retain(|id| self.structs[id.index()].origin.table == Some(table));
            if owners.is_empty() {
                let error = Diagnostic::error(
                    Code::InvalidSetting,
                    span,
                    format!("`{step}` is not one of the template's structs"),
                );
                self.report(
                    error.help(
                        "a dotted name changes a template; declare other nested fields under `structs`",
                    ),
                );
                break;
            }
            start += step.len() + 1;
        }
        owners
    }

    /// The template's rules or graphs with the table's own laid over them by name.
    pub(super) fn layer(template: Vec<Entry>, own: Vec<Entry>) -> Vec<Layered> {
        let mut layers: Vec<Layered> =
            template.into_iter().map(|entry| Layered { template: Some(entry), own: None }).collect();
        for entry in own {
            match layers.iter_mut().find(|layer| layer.is_from_template(&entry.name)) {
                Some(layer) => layer.own = Some(entry),
                None => layers.push(Layered { template: None, own: Some(entry) }),
            }
        }
        layers
    }

    /// Whether the project turns a template's rule or graph off. Turning off what is not there is a mistake.
    pub(super) fn is_off(&mut self, layer: &Layered, known: &[String]) -> bool {
        let Some(own) = &layer.own else { return false };
        let is_off = self
            .node(own.value)
            .text()
            .is_some_and(|text| matches!(text.to_lowercase().as_str(), "off" | "false"));
        if is_off && layer.template.is_none() {
            self.lookup(own.key, "template's rule or graph", known);
        }
        is_off
    }
}

impl Layered {
    pub(crate) fn is_from_template(&self, name: &str) -> bool {
        self.template.as_ref().is_some_and(|entry| entry.name == name)
    }

    /// The entry that has the last word.
    pub fn top(&self) -> Option<&Entry> {
        self.own.as_ref().or(self.template.as_ref())
    }
}
