//! Finds the places that may mean a key, though no type says that they do. A rename only points them out.

use datac_core::project::{project, readers};
use datac_core::rows::{Segment, State, row_key_text};
use datac_schema::diagnostic::Span;
use datac_schema::model::{Schema, TableId, Type};
use datac_schema::templates;

use super::Subject;
use crate::mentions::literals::{self, Literal};
use crate::mentions::{Finder, Symbol, Written, for_each_written, may_spell};
use crate::view::View;

/// Some of them are certain uses too.
pub(super) fn find<'db>(view: &mut View<'db>, subject: &Subject<'db>) -> Vec<Span> {
    let mut found = in_project(view, subject);
    found.extend(in_rows(view, subject));
    found
}

impl Subject<'_> {
    fn table(&self) -> Option<TableId> {
        if let Symbol::Row(table, _) = self.mention.symbol { Some(table) } else { None }
    }

    /// Most numbers are not keys, so one counts only in an expression that reads such keys.
    fn may_be(&self, literal: &Literal) -> bool {
        let is_beside = |tables: &[TableId]| self.table().is_some_and(|table| tables.contains(&table));
        literal.text == self.text
            && (literal.tables.is_empty() || literal.form.is_none())
            && (*self.ty == Type::String || is_beside(&literal.numbered) || is_beside(&literal.tables))
    }

    fn is_in_json(&self, schema: &Schema, json: &str) -> bool {
        // A dialogue's `set` gives a variable its value as JSON.
        let is_held = |table| {
            schema.variables.iter().any(
                |variable| matches!(variable.ty.leaf(), Type::Link(link) if may_spell(schema, *link, table)),
            )
        };
        match self.ty {
            Type::String => json.contains(&serde_json::Value::from(self.text.as_str()).to_string()),
            _ => json.trim_matches('"') == self.text && self.table().is_some_and(is_held),
        }
    }
}

fn in_project(view: &mut View<'_>, subject: &Subject<'_>) -> Vec<Span> {
    let (schema, key, is_word) = (view.schema, &subject.text, *subject.ty == Type::String);
    let mut found = Vec::new();
    for (expression, literal) in literals::in_checks(schema) {
        let is_own = templates::builtin(&expression.span.file).is_none();
        // A parameter, or a list under `for`, is written in one place and used in another. A word is found
        // below where it is written.
        let is_doubtful = match literal.form {
            Some(_) => subject.may_be(&literal),
            None => !is_word && (subject.may_be(&literal) || is_own && literal.text == *key),
        };
        found.extend(is_doubtful.then(|| expression.span.part(&expression.text, literal.range)));
    }
    if is_word {
        found.extend(project(view.db).files.iter().flat_map(|file| view.whole_words(file, key)));
        return found;
    }
    for waiver in schema.waivers.iter().filter(|waiver| waiver.table.is_none()) {
        let node = waiver.row_node.filter(|_| waiver.row.as_ref() == Some(key));
        found.extend(node.map(|node| schema.nodes[node].span.clone()));
    }
    let filtered = schema.sources.iter().filter(|source| {
        source.options.filter.iter().any(|it| it.1.iter().flatten().any(|wanted| wanted == key))
    });
    found.extend(filtered.map(|source| source.span.clone()));
    found
}

fn in_rows<'db>(view: &mut View<'db>, subject: &Subject<'db>) -> Vec<Span> {
    let (schema, finder, mut found) = (view.schema, Finder::new(view.db), Vec::new());
    let mut search = |row: Written<'db>| {
        let table = schema[row.owner.source].table;
        // A row's name is often its key over again.
        let is_own = || {
            subject.table() == Some(table) && row_key_text(schema, table, row).as_ref() == Some(&subject.text)
        };
        for_each_written(schema, row, &mut |value, ty, _| {
            match ty {
                _ if value.state() == State::Default => return false,
                Type::String if *subject.ty == Type::String && value.str() == subject.text && !is_own() => {
                    found.push(view.locator.span(value));
                }
                Type::Json if subject.is_in_json(schema, value.str()) => found.push(view.locator.span(value)),
                Type::Condition | Type::Variable | Type::Path => {
                    let all = literals::in_value(schema, ty, value.str()).into_iter();
                    let doubtful = all.filter(|literal| subject.may_be(literal));
                    found.extend(doubtful.map(|it| view.locator.span(value).part(value.str(), it.range)));
                }
                _ => {}
            }
            true
        });
    };
    match subject.mention.symbol {
        // An element's key means nothing outside its row.
        Symbol::Element { list, .. } => {
            let block = &list.owner.block;
            search(list.at(block.rows[block.row_of(list.index)]));
        }
        _ => {
            let files = readers(finder.db).keys();
            files.flat_map(|file| finder.segments(file)).flat_map(Segment::rows).for_each(search);
        }
    }
    found
}
