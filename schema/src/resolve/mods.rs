//! A kit, and the mods that are laid over it. A mod is a stranger's, so it gives rows and nothing else.

use std::sync::Arc;

use super::Resolver;
use super::layers::MOST_LAYERS;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{ChunkId, LayerId, LayerKind, Role, Source, TableId};
use crate::node::NodeId;
use crate::syntax;

const MOST_SOURCES: usize = 1000;

impl Resolver<'_> {
    /// False if the file is not what the command is for.
    pub(super) fn role(&mut self, root: NodeId, project: &syntax::Project, wants_kit: bool) -> bool {
        if let Some(setting) = project.r#mod {
            let syntax = self.mapping::<syntax::Mod>(setting.0, "`mod`").unwrap_or_default();
            self.schema.role = Role::Mod {
                kit: syntax.kit.and_then(|it| self.path(it.0)),
                needs: self.strings(syntax.needs),
            };
            let error = self.invalid(setting.0, "this is a mod, so it is checked against its game's kit");
            self.report(
                error.help("run `datac mod check MOD --kit KIT`; for an editor, set `kit` under `mod` to the kit's folder"),
            );
            return false;
        }
        match (self.text(project.kit).map(|id| u64::from_str_radix(&id, 16)), wants_kit) {
            (None, false) => return true,
            (Some(Ok(id)), true) => self.schema.role = Role::Kit { id },
            (_, true) => self.refuse(root, "this is not a kit as `datac mod kit` writes it"),
            (_, false) => {
                self.refuse(root, "this is a kit: it has no rows of its own, and `datac mod` reads it")
            }
        }
        self.schema.is_kit()
    }

    pub(super) fn mods(&mut self, files: &[Arc<str>]) {
        self.shipped_sources();
        if let Some(extra) = files.get(MOST_LAYERS) {
            let message = format!("at most {MOST_LAYERS} mods can be linked together");
            return self.report(Diagnostic::error(Code::Limit, Span::start_of(extra), message));
        }
        let mut declared = Vec::new();
        for file in files {
            self.confine = file.rfind('/').map(|slash| file[..=slash].to_owned());
            declared.extend(self.one_mod(file));
        }
        self.confine = None;
        self.relate_layers(&declared);
        if let Some((one, other, span)) =
            self.schema.exclusion(&Vec::from_iter(self.schema.optional_layers()))
        {
            let message =
                format!("{} cannot be linked with `{}`", self.schema[one].title(), self.schema[other].name);
            let error = Diagnostic::error(Code::LayerConflict, span.clone(), message);
            self.report(
                error.related(self.schema[other].span.clone(), "the other mod").help("leave one of them out"),
            );
        }
    }

    /// Each table gets a source for each chunk, which stands for its rows in that chunk's pack.
    fn shipped_sources(&mut self) {
        for table in TableId::all(&self.schema) {
            for chunk in ChunkId::all(&self.schema) {
                let (span, (path, generate, options, allow)) =
                    (self.schema[table].name.span.clone(), Default::default());
                let (reveals, layer, chunk) = (false, None, Some(chunk));
                let source = self.add_source(Source {
                    table,
                    path,
                    generate,
                    reveals,
                    span,
                    layer,
                    chunk,
                    options,
                    allow,
                });
                self.schema[table].sources.push(source);
            }
        }
    }

    fn one_mod(&mut self, file: &Arc<str>) -> Option<(LayerId, syntax::Layer)> {
        let (root, project) = self.load_project_file(file)?;
        let name = self.header(root, &project).filter(|name| !name.is_empty())?;
        for (setting, node) in project.given().filter(|it| !matches!(it.0, "datac" | "name" | "mod")) {
            let error = self.invalid(node, format!("a mod cannot set `{setting}`"));
            self.report(error.help("it gives rows for the game's tables, under `mod`, and nothing else"));
        }
        let Some(setting) = project.r#mod else {
            self.missing(root, "the mod's project file", "mod");
            return None;
        };
        let (syntax, span) = (self.mapping::<syntax::Mod>(setting.0, "`mod`")?, self.span(project.name?.0));
        let Some(of) = syntax.of else {
            self.missing(setting.0, "`mod`", "of");
            return None;
        };
        let game = self.string(of.0)?;
        if game != self.schema.name {
            self.refuse(
                of.0,
                format!("the mod `{name}` is for `{game}`, and the kit is for `{}`", self.schema.name),
            );
            return None;
        }
        if let Some(first) = self.schema.layer_named(&name) {
            let error = Diagnostic::error(Code::DuplicateKey, span, format!("two mods are called `{name}`"));
            self.report(error.related(self.schema[first].span.clone(), "the first is here"));
            return None;
        }
        let usual = || format!("{}loc/{{locale}}.po", self.confine.as_deref().unwrap_or_default());
        let translations = syntax.translations.map_or(Some(usual()), |setting| self.path(setting.0))?;
        if let Some(setting) = syntax.translations.filter(|_| !translations.contains("{locale}")) {
            self.refuse(setting.0, "the path needs `{locale}`, so that each language has a file of its own");
        }
        for node in self.items(syntax.assets) {
            let list = self.path(node).map(|path| (path, self.span(node)));
            self.schema.assets.lists.extend(list);
        }
        let layer = self.add_layer(&name, span.clone(), LayerKind::Mod { translations });
        let syntax::Mod { tables, remove, needs, excludes, doc, .. } = syntax;
        let rows = syntax::Layer { tables, remove, needs, excludes, doc };
        self.layer_rows(layer, &rows);
        if self.schema[layer].sources.len() > MOST_SOURCES {
            self.report(Diagnostic::error(
                Code::Limit,
                span,
                format!("a mod has at most {MOST_SOURCES} sources"),
            ));
            self.schema[layer].sources.clear();
        }
        Some((layer, rows))
    }
}
