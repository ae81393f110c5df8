//! A table's settings.

use super::reading::owned;
use super::{Origin, Resolver};
use crate::model::{Change, Inherit, TableChunk, TableId};
use crate::names::are_alike;
use crate::node::NodeId;
use crate::syntax;

impl Resolver<'_> {
    pub(super) fn resolve_tables(&mut self) {
        for id in TableId::all(&self.schema) {
            // With no template to start from, most of what the table says cannot be judged.
            if self.schema[id].broken && self.tables[id.index()].own.extends.is_some() {
                continue;
            }
            self.row_fields(id);
            let ((), is_clean) = self.cleanly(|resolver| resolver.table_settings(id));
            self.schema[id].broken |= !is_clean;
        }
    }

    fn row_fields(&mut self, id: TableId) {
        let draft = self.tables[id.index()];
        for (fields, in_template) in [(draft.template.fields, true), (draft.own.fields, false)] {
            for entry in self.entries(fields) {
                self.add_row_field(id, &entry, Origin { table: Some(id), in_template });
            }
        }
    }

    fn table_settings(&mut self, id: TableId) {
        let draft = self.tables[id.index()];
        let (syntax, owner) = (draft.merged(), format!("the table `{}`", self.schema[id].name));
        let has_fields = !self.structs[self.schema[id].row.index()].fields.is_empty();
        let has_rows = self.schema.is_kit() || !self.items(syntax.source).is_empty();
        for (is_there, setting) in [(has_fields, "fields"), (has_rows, "source")] {
            if !is_there && !self.schema[id].broken {
                self.missing(draft.key, &owner, setting);
            }
        }
        self.schema[id].sources = self.sources(id, syntax.source, None);
        for node in self.items(syntax.key).into_iter().filter(|_| has_fields) {
            match self.row_field(id, node) {
                Some(position) if self.schema[id].key.contains(&position) => {
                    self.refuse(node, "the key names this field twice")
                }
                position => self.schema[id].key.extend(position),
            }
        }
        self.row_counts(id, &syntax);
        self.schema[id].aliases =
            syntax.aliases.filter(|_| has_fields).and_then(|setting| self.row_field(id, setting.0));
        self.schema[id].constants = self.flag(syntax.constants) == Some(true);
        let about_keys = [syntax.aliases.map(|setting| setting.0), syntax.constants.map(|setting| setting.0)];
        for node in about_keys.into_iter().flatten() {
            if self.items(syntax.key).is_empty() || self.schema[id].single {
                self.refuse(node, "this is for a table that has a `key` and is not `single`");
            }
        }
        self.schema[id].unknown = self.unknown_policy(syntax.unknown).unwrap_or_default();
        self.schema[id].only = self.strings(syntax.only);
        if self.schema[id].name.doc.is_none() {
            self.schema[id].name.doc = self.text(syntax.doc);
        }
        if let Some(setting) = syntax.inherit {
            self.schema[id].inherit = self.inherit(setting.0);
            if self.items(syntax.key).len() != 1 {
                self.refuse(
                    setting.0,
                    "rows name their parents by key, so `inherit` needs a key of one field",
                );
            }
        }
        if let Some(chunk) = syntax.chunk.and_then(|setting| self.table_chunk(id, setting.0)) {
            self.schema[id].chunk = chunk;
        }
    }

    /// The position of the row's field that a node names.
    pub(super) fn row_field(&mut self, table: TableId, node: NodeId) -> Option<usize> {
        let names = owned(
            self.structs[self.schema[table].row.index()].fields.iter().map(|field| field.name.as_str()),
        );
        self.lookup(node, "field", &names)
    }

    fn row_counts(&mut self, id: TableId, syntax: &syntax::Table) {
        let single = self.flag(syntax.single) == Some(true);
        let (min_rows, max_rows) = (self.count(syntax.min_rows).unwrap_or(1), self.count(syntax.max_rows));
        if let Some(setting) = syntax.max_rows.or(syntax.min_rows).filter(|_| single) {
            self.refuse(setting.0, "a `single` table has exactly one row");
        } else if let Some(setting) = syntax.max_rows.filter(|_| max_rows.is_some_and(|most| most < min_rows))
        {
            self.refuse(setting.0, "`max_rows` is below `min_rows`");
        }
        let table = &mut self.schema[id];
        (table.single, table.min_rows, table.max_rows) =
            (single, min_rows, if single { Some(1) } else { max_rows });
    }

    fn inherit(&mut self, node: NodeId) -> Option<Inherit> {
        let syntax: syntax::Inherit = self.mapping(node, "`inherit`")?;
        let parent = self.text(syntax.parent).unwrap_or_else(|| "parent".to_owned());
        let kinds = [Change::Add, Change::Multiply, Change::Append, Change::Remove];
        let settings = kinds.into_iter().zip([syntax.add, syntax.multiply, syntax.append, syntax.remove]);
        let mut inherit = Inherit { parent, is_abstract: self.text(syntax.r#abstract), changes: Vec::new() };
        for (change, node) in settings.filter_map(|(change, setting)| Some((change, setting?.0))) {
            let name = self.string(node)?;
            let mut taken = inherit.changes.iter().map(|it| &it.1).chain(&inherit.is_abstract);
            if taken.any(|other| are_alike(other, &name)) || are_alike(&inherit.parent, &name) {
                self.refuse(node, format!("`inherit` names the member `{name}` twice"));
            }
            inherit.changes.push((change, name));
        }
        Some(inherit)
    }

    fn table_chunk(&mut self, id: TableId, node: NodeId) -> Option<TableChunk> {
        if !self.node(node).is_map() {
            return self.chunk(node).map(TableChunk::Fixed);
        }
        let Some(from) = self.mapping::<syntax::ChunkField>(node, "`chunk`")?.from else {
            self.missing(node, "`chunk`", "from");
            return None;
        };
        self.row_field(id, from.0).map(TableChunk::FromField)
    }
}
