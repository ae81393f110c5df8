//! The `layers` and `mods` settings.

use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use super::Resolver;
use super::reading::owned;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{Layer, LayerId, LayerKind, Moddable, TableId};
use crate::names::normal_form;
use crate::node::NodeId;
use crate::syntax::{self, Named, Setting, SourceSyntax};

/// Each is checked on its own, and against each of the others.
pub(super) const MOST_LAYERS: usize = 1000;

impl Resolver<'_> {
    pub(super) fn layers(&mut self, project: &syntax::Project) {
        let entries = self.entries(project.layers);
        if let Some(extra) = entries.get(MOST_LAYERS) {
            let message = format!("a project has at most {MOST_LAYERS} layers");
            return self.report(Diagnostic::error(Code::Limit, self.span(extra.key), message));
        }
        self.check_file_names(&entries, "layer");
        let mut declared = Vec::new();
        for entry in &entries {
            // The keys of their texts end in `@` and this name.
            if let Some(target) = self.schema.targets.iter().find(|target| target.name == entry.name) {
                self.declared_twice(entry, target.span.clone());
            }
            let syntax: syntax::Layer = self.mapping(entry.value, "a layer").unwrap_or_default();
            let layer = self.add_layer(&entry.name, self.span(entry.key), LayerKind::Own);
            self.layer_rows(layer, &syntax);
            declared.push((layer, syntax));
        }
        self.relate_layers(&declared);
    }

    pub(super) fn add_layer(&mut self, name: &str, span: Span, kind: LayerKind) -> LayerId {
        let (name, (sources, removals, needs, excludes)) = (name.to_owned(), Default::default());
        self.schema.layers.push(Layer { name, span, kind, sources, removals, needs, excludes });
        LayerId::from_index(self.schema.layers.len() - 1)
    }

    pub(super) fn layer_rows(&mut self, layer: LayerId, syntax: &syntax::Layer) {
        self.layer_tables(layer, syntax.tables);
        for entry in self.entries(syntax.remove) {
            let Some(table) = self.table_for(layer, entry.key).filter(|&it| self.has_keys(it, entry.key))
            else {
                continue;
            };
            for node in self.items(Some(Setting::<()>::new(entry.value))) {
                let key = normal_form(&self.strings(Some(Setting::<()>::new(node))).join("|")).into_owned();
                let span = self.span(node);
                self.schema[layer].removals.push((table, key, span));
            }
        }
    }

    pub(super) fn layer_tables(&mut self, layer: LayerId, tables: Option<Setting<Named<SourceSyntax>>>) {
        for entry in self.entries(tables) {
            let Some(table) = self.table_for(layer, entry.key) else { continue };
            let only_changes = self.schema[layer].kind == LayerKind::Overrides;
            if !only_changes || self.schema[table].single || self.has_keys(table, entry.key) {
                let sources = self.sources(table, Some(Setting::new(entry.value)), Some(layer));
                self.schema[layer].sources.extend(sources);
            }
        }
    }

    /// The table that a node names, which from now on has this layer.
    fn table_for(&mut self, layer: LayerId, node: NodeId) -> Option<TableId> {
        let table = self.table(node)?;
        if self.schema[layer].is_mod() && self.schema[table].moddable == Moddable::No {
            let message = format!("the game does not let mods change `{}`", self.schema[table].name);
            self.report(Diagnostic::error(Code::NotModdable, self.span(node), message));
            return None;
        }
        if self.schema[table].layers.last() != Some(&layer) {
            self.schema[table].layers.push(layer);
        }
        Some(table)
    }

    /// Reports a setting that names rows of a table that has no key.
    pub(super) fn has_keys(&mut self, table: TableId, node: NodeId) -> bool {
        let table = &self.schema[table];
        let has_keys = !table.key.is_empty() || table.broken;
        if !has_keys {
            self.refuse(node, format!("`{}` has no key, so this cannot name its rows", table.name));
        }
        has_keys
    }

    /// Settles `needs` and `excludes` among these layers, which are all of one kind.
    pub(super) fn relate_layers(&mut self, declared: &[(LayerId, syntax::Layer)]) {
        let names = owned(declared.iter().map(|(layer, _)| self.schema[*layer].name.as_str()));
        let mut needs = DiGraphMap::<LayerId, ()>::new();
        for &(layer, syntax) in declared {
            needs.add_node(layer);
            for node in self.items(syntax.needs) {
                let Some(needed) = self.named_layer(node, &names, layer, true).map(|at| declared[at].0)
                else {
                    continue;
                };
                if Dfs::new(&needs, needed).iter(&needs).any(|other| other == layer) {
                    let (name, other) = (&self.schema[layer].name, &self.schema[needed].name);
                    let message = format!("`{name}` and `{other}` need each other");
                    self.report(Diagnostic::error(Code::GraphCycle, self.span(node), message));
                } else {
                    needs.add_edge(layer, needed, ());
                }
            }
            for node in self.items(syntax.excludes) {
                let other =
                    self.named_layer(node, &names, layer, false).map(|at| (declared[at].0, self.span(node)));
                self.schema[layer].excludes.extend(other);
            }
        }
        for layer in petgraph::algo::toposort(&needs, None).unwrap_or_default().into_iter().rev() {
            self.schema[layer].needs = self.schema.stack(needs.neighbors(layer));
        }
        for &(layer, _) in declared.iter().filter(|it| self.schema[it.0].kind == LayerKind::Own) {
            if let Some((one, other, span)) = self.schema.exclusion(&self.schema.stack([layer])) {
                let [layer, one, other] = [layer, one, other].map(|layer| &self.schema[layer].name);
                let message = format!("`{layer}` can never be on: it needs both `{one}` and `{other}`");
                self.diagnostics.push(Diagnostic::error(Code::InvalidSetting, span.clone(), message));
            }
        }
    }

    /// A mod may exclude one that nobody has.
    fn named_layer(&mut self, node: NodeId, names: &[String], by: LayerId, is_needed: bool) -> Option<usize> {
        if !self.schema[by].is_mod() {
            return self.lookup(node, "layer", names);
        }
        let name = self.string(node)?;
        let position = names.iter().position(|known| *known == name);
        if position.is_none() && is_needed {
            let message = format!("{} needs `{name}`, which is not among the mods", self.schema[by].title());
            self.report(
                Diagnostic::error(Code::UnknownName, self.span(node), message).help("name its folder too"),
            );
        }
        position
    }

    pub(super) fn moddable(&mut self, project: &syntax::Project) {
        let Some(syntax) = project.mods.and_then(|it| self.mapping::<syntax::Mods>(it.0, "`mods`")) else {
            return;
        };
        self.schema.shares_templates = self.flag(syntax.templates) == Some(true);
        let Some(tables) = syntax.tables else { return };
        self.schema.tables.iter_mut().for_each(|table| table.moddable = Moddable::No);
        let listed: Vec<(NodeId, Option<NodeId>)> = match self.node(tables.0).is_map() {
            true => self.entries(Some(tables)).iter().map(|entry| (entry.key, Some(entry.value))).collect(),
            false => self.items(Some(tables)).into_iter().map(|node| (node, None)).collect(),
        };
        for (name, fields) in listed {
            let Some(table) = self.table(name) else { continue };
            let word = fields.map_or(Some("true"), |fields| self.node(fields).text());
            self.schema[table].moddable = match word {
                Some("true") => Moddable::Wholly,
                Some("false") => Moddable::No,
                _ => {
                    let names = self.items(fields.map(Setting::<()>::new));
                    Moddable::Fields(
                        names.into_iter().filter_map(|name| self.row_field(table, name)).collect(),
                    )
                }
            };
        }
    }
}
