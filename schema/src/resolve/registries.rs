//! The `tags` and `assets` settings.

use super::Resolver;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{ChunkId, LinkTarget, Mount, TableId, Type};
use crate::node::NodeId;
use crate::syntax::{self, Setting};

impl Resolver<'_> {
    pub(super) fn registries(&mut self, project: &syntax::Project) {
        let ((), tags_are_clean) = self.cleanly(|resolver| {
            resolver.items(project.tags).into_iter().for_each(|node| _ = resolver.tag_source(node))
        });
        let (_, assets_are_clean) =
            self.cleanly(|resolver| project.assets.and_then(|setting| resolver.assets(setting.0)));
        for link in &mut self.schema.links {
            let (setting, is_set, is_clean) = match link.to {
                LinkTarget::Tag { .. } => ("tags", project.tags.is_some(), tags_are_clean),
                LinkTarget::Asset { .. } => ("assets", project.assets.is_some(), assets_are_clean),
                _ => continue,
            };
            if !is_set {
                let error = Diagnostic::error(
                    Code::InvalidSetting,
                    link.span.clone(),
                    format!("the project registers no {setting}"),
                );
                self.diagnostics.push(
                    error.help(format!("add `{setting}:` to the project, or make the field a `string`")),
                );
            }
            if !is_set || !is_clean {
                link.key.clear();
            }
        }
    }

    pub(super) fn table(&mut self, node: NodeId) -> Option<TableId> {
        let name = self.string(node)?;
        self.table_at(&name, self.span(node))
    }

    fn tag_source(&mut self, node: NodeId) -> Option<()> {
        if self.node(node).is_map() {
            let syntax: syntax::TagField = self.mapping(node, "a source of tags")?;
            let (Some(table), Some(field)) = (syntax.table, syntax.field) else {
                self.refuse(node, "expected both `table` and `field`");
                return None;
            };
            let table = self.table(table.0)?;
            let position = self.row_field(table, field.0)?;
            if !matches!(self.schema.row_fields(table)[position].ty.leaf(), Type::String | Type::Invalid) {
                self.refuse(field.0, "the field that declares tags must hold strings");
            }
            self.schema.tags.fields.push((table, position));
            return Some(());
        }
        let (text, span) = (self.string(node)?, self.span(node));
        if text.contains(['/', '\\', '*'])
            || [".ini", ".yaml", ".yml", ".json"].iter().any(|ending| text.ends_with(ending))
        {
            let path = self.path(node)?;
            self.schema.tags.files.push((path, span));
        } else {
            self.schema.tags.listed.push((text, span));
        }
        Some(())
    }

    fn assets(&mut self, node: NodeId) -> Option<()> {
        let syntax: syntax::Assets = self.mapping(node, "`assets`")?;
        for entry in self.entries(syntax.mounts) {
            let mount = self.mount(&entry.name, entry.value);
            self.schema.assets.mounts.extend(mount);
        }
        for node in self.items(syntax.list) {
            let list = self.path(node).map(|path| (path, self.span(node)));
            self.schema.assets.lists.extend(list);
        }
        for entry in self.entries(syntax.kinds) {
            let globs = self.items(Some(Setting::<()>::new(entry.value)));
            let globs =
                globs.into_iter().filter_map(|node| Some((self.string(node)?, self.span(node)))).collect();
            self.schema.assets.kinds.push((entry.name, globs));
        }
        self.schema.assets.table = Some(self.stand_ins(syntax.table?.0)?);
        Some(())
    }

    fn mount(&mut self, root: &str, node: NodeId) -> Option<Mount> {
        let short = |node| syntax::Mount { path: Some(Setting::new(node)), ..Default::default() };
        let syntax: syntax::Mount = self.short_or_long(node, "a mount", short)?;
        let Some(path) = syntax.path else {
            self.missing(node, "the mount", "path");
            return None;
        };
        Some(Mount {
            root: root.trim_end_matches('/').to_owned(),
            folder: self.path(path.0)?,
            span: self.span(path.0),
            chunk: syntax.chunk.and_then(|setting| self.chunk(setting.0)).unwrap_or(ChunkId::BASE),
            only: self.strings(syntax.only),
        })
    }

    fn stand_ins(&mut self, node: NodeId) -> Option<(TableId, Option<usize>)> {
        let short = |node| syntax::AssetTable { name: Some(Setting::new(node)), kind: None };
        let syntax: syntax::AssetTable = self.short_or_long(node, "the table of assets", short)?;
        let Some(name) = syntax.name else {
            self.missing(node, "the table of assets", "name");
            return None;
        };
        let table = self.table(name.0)?;
        if !self.schema[table].broken && self.schema[table].key_parts != [Type::String] {
            self.refuse(name.0, "the table of assets needs a key of one string");
        }
        let kind = match syntax.kind {
            Some(setting) => Some(self.row_field(table, setting.0)?),
            None => self.schema[self.schema[table].row].field_named("asset_type"),
        };
        Some((table, kind))
    }
}
