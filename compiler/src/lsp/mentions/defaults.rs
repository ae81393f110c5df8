//! Finds the references in the project's own defaults.

use datac_schema::model::Type;
use datac_schema::node::{NodeId, NodeValue};

use super::{Finder, Mention, Role, Symbol};
use crate::lsp::expected::field_reading;
use crate::rows::KeyBytes;

impl<'db> Finder<'db> {
    pub(super) fn in_defaults(&self) -> Vec<Mention<'db>> {
        let mut found = Vec::new();
        for field in self.schema.structs.iter().flat_map(|entry| &entry.fields) {
            field.default.into_iter().for_each(|node| self.in_node(node, &field.ty, &mut found));
        }
        found
    }

    fn in_node(&self, id: NodeId, ty: &Type, found: &mut Vec<Mention<'db>>) {
        let (schema, node) = (self.schema, &self.schema.nodes[id]);
        match (ty.present(), &node.value) {
            (Type::Link(link), _) => {
                let (span, mut texts, mut spans) = (&node.span, Vec::new(), Vec::new());
                if let NodeValue::List(parts) = &node.value {
                    for part in parts.iter().map(|&part| &schema.nodes[part]) {
                        texts.extend(part.text());
                        spans.push(part.span.clone());
                    }
                } else if let Some(text) = node.text() {
                    for piece in text.splitn(schema[*link].key.len(), '|') {
                        let start = texts.iter().map(|earlier: &&str| earlier.len() + 1).sum();
                        spans.push(span.part(text, start..start + piece.len()));
                        texts.push(piece);
                    }
                }
                let key = KeyBytes::parse(schema, &schema[*link].key, &texts.join("|"))
                    .filter(|key| !key.0.is_empty());
                let Some((table, row)) = key.and_then(|key| self.target(*link, &key, false)) else { return };
                let mut visit =
                    |symbol, span| found.push(Mention { symbol, span, role: Role::Use, is_file_name: false });
                visit(Symbol::Row(table, row), span.clone());
                self.spelled(table, row, &|part| spans.get(part).unwrap_or(span).clone(), 0, &mut visit);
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
                    if let Some(field) = fields.and_then(|fields| field_reading(schema, fields, text(name))) {
                        self.in_node(item, &field.ty, found);
                    }
                }
            }
            _ => {}
        }
    }
}
