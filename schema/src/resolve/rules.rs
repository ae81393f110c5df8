//! Rules, `referenced` and waivers.

use super::declare::Layered;
use super::reading::{Entry, owned};
use super::{Origin, Resolver};
use crate::diagnostic::{Code, Severity};
use crate::expr::{Expression, Needs, Scope, Ty, Wanted, compile};
use crate::model::{MessagePart, Rule, StructId, TableId, Type, Waiver};
use crate::node::{Node, NodeId, NodeValue};
use crate::syntax::{self, Setting};

impl Resolver<'_> {
    pub(super) fn resolve_checks(&mut self, parts: &[syntax::Project]) {
        let mut names = Vec::from_iter(Code::WAIVABLE.map(|code| code.name().to_owned()));
        for table in TableId::all(&self.schema) {
            self.table_checks(table, &mut names);
        }
        for id in StructId::all(&self.schema) {
            let draft = &self.structs[id.index()];
            let (layers, scope) = (
                draft.rules.clone(),
                Scope { table: None, ..self.scope(draft.origin, Some(Ty::Struct(id))) },
            );
            self.schema[id].rules = self.rules(&layers, &scope, &mut names);
        }
        let mut declared: Vec<Entry> = Vec::new();
        for part in parts {
            let (rules, graphs) = (self.entries(part.rules), self.entries(part.graphs));
            for entry in rules.iter().chain(&graphs) {
                match declared.iter().find(|first| first.name == entry.name) {
                    Some(first) => self.declared_twice(entry, self.span(first.key)),
                    None => declared.push(entry.clone()),
                }
            }
            let rules = self.rules(&Self::layer(Vec::new(), rules), &Scope::default(), &mut names);
            self.schema.rules.extend(rules);
            let graphs = self.graphs(&Self::layer(Vec::new(), graphs), None, &mut names);
            self.schema.graphs.extend(graphs);
        }
        for node in parts.iter().flat_map(|part| self.items(part.waive)).collect::<Vec<_>>() {
            let waiver = self.waiver(node, &names);
            self.schema.waivers.extend(waiver);
        }
    }

    fn table_checks(&mut self, table: TableId, names: &mut Vec<String>) {
        let draft = self.tables[table.index()];
        if self.schema[table].broken {
            // Their names still count, so that a waiver for one is not reported.
            let declared = [draft.own.rules, draft.template.rules].map(|setting| self.entries(setting));
            return names.extend(declared.into_iter().flatten().map(|entry| entry.name));
        }
        let (template_graphs, own_graphs) =
            (self.entries(draft.template.graphs), self.entries(draft.own.graphs));
        let mut graphs = Self::layer(template_graphs, own_graphs);
        let mut own_rules = Vec::new();
        for entry in self.entries(draft.own.rules) {
            // A table changes the rules of its template's structs, and turns its graphs off, by name too.
            let is_switch = !self.node(entry.value).is_map();
            let nested = self
                .structs
                .iter_mut()
                .filter(|draft| draft.origin.table == Some(table))
                .flat_map(|draft| &mut draft.rules);
            let mut layers = nested.chain(graphs.iter_mut().filter(|_| is_switch));
            match layers.find(|layer| layer.is_from_template(&entry.name)) {
                Some(layer) => layer.own = Some(entry),
                None => own_rules.push(entry),
            }
        }
        let rules = Self::layer(self.entries(draft.template.rules), own_rules);
        let scope = self.row_scope(table);
        self.schema[table].rules = self.rules(&rules, &scope, names);
        self.schema[table].graphs = self.graphs(&graphs, Some(table), names);
        let entry = draft.own.entry.and_then(|entry| self.predicate(entry.0, &scope));
        if let Some(story) = &mut self.schema[table].story {
            story.entry = entry;
        }
        if let Some(Setting(node, ..)) = draft.merged().referenced {
            self.schema[table].referenced = self.predicate(node, &scope);
            if self.schema[table].key.is_empty() && self.schema[table].referenced.is_some() {
                self.refuse(node, "nothing can refer to rows with no key");
            }
        }
    }

    pub(super) fn row_scope(&self, table: TableId) -> Scope {
        self.scope(
            Origin { table: Some(table), in_template: false },
            Some(Ty::Struct(self.schema[table].row)),
        )
    }

    pub(super) fn scope(&self, origin: Origin, this: Option<Ty>) -> Scope {
        let Some(space) = origin.table.map(|table| &self.spaces[table.index()]) else {
            return Scope { this, ..Scope::default() };
        };
        let enums = space.own.iter().chain(&space.template);
        let mut enums: Vec<_> = enums
            .filter_map(|(name, ty)| if let Type::Enum(id) = ty { Some((name.clone(), *id)) } else { None })
            .collect();
        enums.sort();
        let params = origin.table.map_or(Vec::new(), |table| self.schema[table].params.clone());
        Scope { this, table: origin.table, params, enums, ..Scope::default() }
    }

    /// An expression that picks some values. `None` if it picks none, or has a mistake.
    pub(super) fn predicate(&mut self, node: NodeId, scope: &Scope) -> Option<Expression> {
        let text = self.string(node)?;
        let text = match crate::literal::parse_bool(&text).or((text == "off").then_some(false)) {
            Some(picks_all) => picks_all.then_some("true")?,
            None => &text,
        };
        self.expression(node, text, 0..text.len(), scope, Wanted::Exactly(Ty::Bool))
    }

    pub(super) fn expression(
        &mut self,
        node: NodeId,
        text: &str,
        within: std::ops::Range<usize>,
        scope: &Scope,
        wanted: Wanted,
    ) -> Option<Expression> {
        let span = self.span(node);
        let errors = match compile(&self.schema, scope, (text, &span), within, wanted) {
            Ok(expression) => {
                self.diagnostics.extend(expression.integer_ratios());
                return Some(expression);
            }
            Err(errors) => errors,
        };
        let extends = scope
            .table
            .and_then(|table| self.tables[table.index()].own.extends)
            .map(|setting| self.span(setting.0));
        for error in errors {
            let error = error.diagnose(text, &span);
            self.report(match extends.clone().filter(|extends| extends.file != span.file) {
                Some(extends) => error
                    .related(extends, "with the fields and parameters that this table gives the template"),
                None => error,
            });
        }
        None
    }

    /// Adds every rule's name to `names`, even that of one with a mistake.
    fn rules(&mut self, layers: &[Layered], scope: &Scope, names: &mut Vec<String>) -> Vec<Rule> {
        if layers.is_empty() {
            return Vec::new();
        }
        let nested = self
            .structs
            .iter()
            .filter(|draft| draft.origin.table == scope.table)
            .flat_map(|draft| &draft.rules);
        let known = owned(
            layers
                .iter()
                .chain(nested)
                .filter_map(|layer| layer.template.as_ref())
                .map(|entry| entry.name.as_str()),
        );
        names.extend(layers.iter().filter_map(Layered::top).map(|entry| entry.name.clone()));
        layers
            .iter()
            .filter_map(
                |layer| if self.is_off(layer, &known) { None } else { self.rule(layer, scope.clone()) },
            )
            .collect()
    }

    fn rule(&mut self, layer: &Layered, mut scope: Scope) -> Option<Rule> {
        let short = |node| syntax::Rule { check: Some(Setting::new(node)), ..Default::default() };
        let [own, template] = [&layer.own, &layer.template]
            .map(|entry| entry.as_ref().and_then(|entry| self.short_or_long(entry.value, "a rule", short)));
        // A new check replaces the whole rule, whose message may no longer be true.
        let syntax = match (own, template) {
            (Some(own), Some(template)) if own.check.is_none() => own.or(template),
            _ => own.or(template)?,
        };
        let entry = layer.top()?;
        let Some(Setting(check, ..)) = syntax.check else {
            self.missing(entry.key, "the rule", "check");
            return None;
        };
        let mut needs = Needs::default();
        let mut loops = Vec::new();
        for entry in self.entries(syntax.r#for) {
            let (list, element) = self.list(entry.value, &scope, "for")?;
            if scope.locals.len() == 8 {
                self.refuse(entry.value, "a rule has at most 8 names in `for`");
                return None;
            }
            // With no element, there is nothing to check and no type to check the rule against.
            if list.root.is_empty_list() {
                return None;
            }
            needs.add(&list.needs);
            scope.first_cache = needs.caches;
            scope.locals.push((entry.name.clone(), element));
            loops.push((entry.name, list));
        }
        let check = self
            .string(check)
            .and_then(|text| self.expression(check, &text, 0..text.len(), &scope, Wanted::Exactly(Ty::Bool)));
        check.iter().for_each(|check| needs.add(&check.needs));
        let message = syntax
            .message
            .map_or(Some(Vec::new()), |setting| self.message(setting.0, &mut scope, &mut needs));
        Some(Rule {
            name: entry.name.clone(),
            span: self.span(entry.key),
            help: self.text(syntax.help),
            severity: self.severity(syntax.level),
            per_target: syntax
                .scope
                .and_then(|setting| self.word(setting.0, &[(false, "sources"), (true, "target")]))
                == Some(true),
            check: check?,
            message: message?,
            loops,
            settings: syntax.given().collect(),
            needs,
        })
    }

    pub(super) fn severity(&mut self, level: Option<Setting<String>>) -> Severity {
        let words = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Warning, "warn")];
        level.and_then(|setting| self.word(setting.0, &words)).unwrap_or(Severity::Error)
    }

    /// What a `for` or a `generate` runs over, with the type of its elements: an expression, or a list written out.
    pub(super) fn list(&mut self, node: NodeId, scope: &Scope, setting: &str) -> Option<(Expression, Ty)> {
        let list = if matches!(self.node(node).value, NodeValue::List(_) | NodeValue::Map(_)) {
            let scope = Scope { params: vec![("list".to_owned(), node)], ..scope.clone() };
            self.expression(node, "params.list", 0.."params.list".len(), &scope, Wanted::Anything)?
        } else {
            let text = self.string(node)?;
            self.expression(node, &text, 0..text.len(), scope, Wanted::Anything)?
        };
        match list.root.ty.clone() {
            Ty::List(element) | Ty::Map(element, _) => Some((list, *element)),
            other => {
                self.refuse(
                    node,
                    format!("`{setting}` needs a list, but this is {}", other.describe(&self.schema)),
                );
                None
            }
        }
    }

    /// Text with expressions in braces. `{{` and `}}` stand for the braces themselves.
    fn message(&mut self, node: NodeId, scope: &mut Scope, needs: &mut Needs) -> Option<Vec<MessagePart>> {
        if let Node { value: NodeValue::Map(_), span, .. } = self.node(node).clone() {
            let error = crate::diagnostic::Diagnostic::error(
                Code::NeedsQuotes,
                span,
                "YAML reads a message that starts with `{` as a mapping",
            );
            self.report(error.help("quote the whole value"));
            return None;
        }
        let text = self.string(node)?;
        let (mut parts, mut at) = (Vec::new(), 0);
        while let Some(open) = text[at..].find('{').map(|offset| at + offset) {
            let is_escape = text[open..].starts_with("{{");
            parts.push(MessagePart::Text(text[at..open + usize::from(is_escape)].replace("}}", "}")));
            if is_escape {
                at = open + 2;
                continue;
            }
            let Some(close) = text[open..].find('}').map(|offset| open + offset) else {
                let span = self.span(node).part(&text, open..open + 1);
                let error = crate::diagnostic::Diagnostic::error(
                    Code::InvalidExpression,
                    span,
                    "this `{` is never closed",
                );
                self.report(error.help("write `{{` for a brace"));
                return None;
            };
            scope.first_cache = needs.caches;
            let value = self.expression(node, &text, open + 1..close, scope, Wanted::Anything)?;
            needs.add(&value.needs);
            parts.push(MessagePart::Value(Box::new(value)));
            at = close + 1;
        }
        parts.push(MessagePart::Text(text[at..].replace("}}", "}")));
        Some(parts)
    }

    fn waiver(&mut self, node: NodeId, names: &[String]) -> Option<Waiver> {
        let syntax: syntax::Waiver = self.mapping(node, "a waiver")?;
        if self.text(syntax.reason).is_none() && syntax.reason.is_none() {
            self.missing(node, "the waiver", "reason");
        }
        let Some(rule) = syntax.rule else {
            self.missing(node, "the waiver", "rule");
            return None;
        };
        let table = syntax
            .table
            .map(|setting| self.table(setting.0).map(|table| self.schema[table].name.text.clone()));
        Some(Waiver {
            rule: self.lookup(rule.0, "rule or graph", names).map(|position| names[position].clone())?,
            table: table.map_or(Some(None), |table| table.map(Some))?,
            row: syntax
                .row
                .map(|_| crate::names::normal_form(&self.strings(syntax.row).join("|")).into_owned()),
            row_node: syntax.row.map(|setting| setting.0),
            span: self.span(node),
        })
    }
}
