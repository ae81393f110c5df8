//! Finds the keys in the project's own files: in defaults, rules, graphs and waivers.

use datac_schema::diagnostic::{Code, Span};
use datac_schema::model::{Graph, Rule, TableId, Type, Waiver};
use datac_schema::node::{NodeId, NodeValue};

use super::{Finder, Form, Mention, Role, Symbol, literals};

fn used<'db>(symbol: Symbol<'db>, span: Span, form: Form) -> Mention<'db> {
    Mention { symbol, span, role: Role::Use, form }
}

impl<'db> Finder<'db> {
    pub(super) fn in_project(&self) -> Vec<Mention<'db>> {
        let (schema, mut found) = (self.schema, Vec::new());
        for field in schema.structs.iter().flat_map(|entry| &entry.fields).chain(&schema.variables) {
            field.default.into_iter().for_each(|node| self.in_node(node, &field.ty, &mut found));
        }
        for (expression, literal) in literals::in_checks(schema) {
            self.in_literal(&literal, &mut |symbol, range, form| {
                found.push(used(symbol, expression.span.part(&expression.text, range), form))
            });
        }
        for waiver in &schema.waivers {
            if let Some((node, table)) = waiver.row_node.zip(self.waived_table(waiver)) {
                self.in_key(node, &[table], &mut found);
            }
        }
        found
    }

    /// The table that it names, or else the only one with such a row that its rule can fail in.
    fn waived_table(&self, waiver: &Waiver) -> Option<TableId> {
        let (schema, row) = (self.schema, waiver.row.as_ref()?);
        if let Some(name) = &waiver.table {
            return schema.table_named(name);
        }
        let declares = |rules: &[Rule], graphs: &[Graph]| {
            let mut names = rules.iter().map(|rule| &rule.name).chain(graphs.iter().map(|graph| &graph.name));
            names.any(|name| *name == waiver.rule)
        };
        let may_fail = |&table: &TableId| {
            let nested = schema.nested_structs(schema[table].row, |_| true);
            declares(&schema.rules, &schema.graphs)
                || declares(&schema[table].rules, &schema[table].graphs)
                || nested.iter().any(|&id| declares(&schema[id].rules, &[]))
                || waiver.rule == Code::UnusedRow.name() && schema[table].referenced.is_some()
        };
        let mut tables =
            TableId::all(schema).filter(may_fail).filter(|&table| self.by_text(&[table], row).is_some());
        tables.next().filter(|_| tables.next().is_none())
    }

    /// A key that is a list of its parts, or one text.
    fn in_key(&self, id: NodeId, tables: &[TableId], found: &mut Vec<Mention<'db>>) -> Option<()> {
        let (schema, node) = (self.schema, &self.schema.nodes[id]);
        let mut visit = |symbol, span| found.push(used(symbol, span, Form::Value));
        let NodeValue::List(parts) = &node.value else {
            let text = node.text()?;
            self.named(tables, text, &mut |symbol, range| visit(symbol, node.span.part(text, range)));
            return Some(());
        };
        let parts: Vec<_> = parts.iter().map(|&part| &schema.nodes[part]).collect();
        let texts: Vec<&str> = parts.iter().filter_map(|part| part.text()).collect();
        let (table, row) = self.by_text(tables, &texts.join("|"))?;
        let span = |part: usize| parts.get(part).map_or(&node.span, |part| &part.span).clone();
        visit(Symbol::Row(table, row), if parts.len() == 1 { span(0) } else { node.span.clone() });
        self.spelled(table, row, &span, 0, &mut visit);
        Some(())
    }

    fn in_node(&self, id: NodeId, ty: &Type, found: &mut Vec<Mention<'db>>) {
        let (schema, node) = (self.schema, &self.schema.nodes[id]);
        match (ty.present(), &node.value) {
            (Type::Link(link), _) => _ = self.in_key(id, schema[*link].tables(), found),
            (ty @ (Type::Condition | Type::Variable | Type::Path), NodeValue::Scalar { text, .. }) => {
                self.in_text(ty, text, &mut |symbol, range, form| {
                    found.push(used(symbol, node.span.part(text, range), form))
                });
            }
            (Type::List(element), NodeValue::List(items)) => {
                items.iter().for_each(|&item| self.in_node(item, element, found))
            }
            (Type::List(element), _) => self.in_node(id, element, found),
            (Type::Map(key_type, item_type), NodeValue::Map(entries)) => {
                for &(key, item) in entries {
                    self.in_node(key, key_type, found);
                    self.in_node(item, item_type, found);
                }
            }
            (ty, NodeValue::Map(entries)) => {
                let text = |node: NodeId| schema.nodes[node].text().unwrap_or_default();
                let fields = match ty {
                    Type::Union(id) => {
                        let by_member = entries
                            .iter()
                            .find(|entry| text(entry.0) == schema[*id].tag)
                            .map(|entry| text(entry.1));
                        let name = node.tag.as_ref().and_then(|tag| tag.0.rsplit(':').next()).or(by_member);
                        name.and_then(|name| schema[*id].find(name))
                            .map(|variant| schema[*id].variants[variant].fields)
                    }
                    other => schema.structs_of(other).pop(),
                };
                for &(name, item) in entries {
                    if let Some(field) = fields.and_then(|fields| schema[fields].field_reading(text(name))) {
                        self.in_node(item, &field.ty, found);
                    }
                }
            }
            _ => {}
        }
    }
}
