//! Layers change, add and remove rows. An event, a mod and a target's overrides are each one.

use super::{LayerId, Schema, SourceId, TableId};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Layer {
    pub name: String,
    pub span: Span,
    pub kind: LayerKind,
    pub sources: Vec<SourceId>,
    /// The rows that its `remove` setting names, each with its key as text.
    pub removals: Vec<(TableId, String, Span)>,
    /// All that it needs, directly or not, in the order that they apply.
    pub needs: Vec<LayerId>,
    pub excludes: Vec<(LayerId, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayerKind {
    /// One of the project's `layers`.
    Own,
    /// A target's. All targets have the same keys, so it only changes rows.
    Overrides,
    /// `translations` is a path with `{locale}` in it.
    Mod { translations: String },
}

impl Layer {
    pub fn is_mod(&self) -> bool {
        matches!(self.kind, LayerKind::Mod { .. })
    }

    /// Such as "the mod `long_nights`".
    pub fn title(&self) -> String {
        match self.kind {
            LayerKind::Own => format!("the layer `{}`", self.name),
            LayerKind::Overrides => format!("the target `{}`", self.name),
            LayerKind::Mod { .. } => format!("the mod `{}`", self.name),
        }
    }
}

/// What mods may do to a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Moddable {
    #[default]
    Wholly,
    /// They may change the fields at these positions, and neither add nor remove rows.
    Fields(Vec<usize>),
    No,
}

/// What a project is for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Game,
    /// It describes a build whose schema and formulas have this id, and its tables' rows are that build's.
    Kit { id: u64 },
    /// A mod that has been opened on its own, with the kit and the mods that it names.
    Mod { kit: Option<String>, needs: Vec<String> },
}

impl Schema {
    /// The layers that can be turned on.
    pub fn optional_layers(&self) -> impl Iterator<Item = LayerId> + Clone + '_ {
        LayerId::all(self).filter(|&layer| self[layer].kind != LayerKind::Overrides)
    }

    /// Whether any of those names the table.
    pub fn has_optional_layers(&self, table: TableId) -> bool {
        self[table].layers.iter().any(|&layer| self[layer].kind != LayerKind::Overrides)
    }

    pub fn layer_named(&self, name: &str) -> Option<LayerId> {
        self.optional_layers().find(|&layer| self[layer].name == name)
    }

    /// These layers in order, each once, and after those that it needs.
    pub fn stack(&self, layers: impl IntoIterator<Item = LayerId>) -> Vec<LayerId> {
        let mut is_in = vec![false; self.layers.len()];
        let all = layers.into_iter().flat_map(|layer| self[layer].needs.iter().copied().chain([layer]));
        all.filter(|layer| !std::mem::replace(&mut is_in[layer.index()], true)).collect()
    }

    /// One of these layers that excludes another, with that one and the place that says so.
    pub fn exclusion(&self, stack: &[LayerId]) -> Option<(LayerId, LayerId, &Span)> {
        stack.iter().find_map(|&layer| {
            let (other, span) = self[layer].excludes.iter().find(|other| stack.contains(&other.0))?;
            Some((layer, *other, span))
        })
    }

    pub fn layer_sources(
        &self,
        layer: LayerId,
        table: TableId,
    ) -> impl Iterator<Item = SourceId> + Clone + '_ {
        self[layer].sources.iter().copied().filter(move |&source| self[source].table == table)
    }

    pub fn is_kit(&self) -> bool {
        matches!(self.role, Role::Kit { .. })
    }
}
