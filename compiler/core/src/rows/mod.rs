//! A table's typed rows, and the ways to build, walk and show them.

mod block;
mod builder;
mod key;
mod show;
mod walk;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub(crate) use block::SLOT_SIZE;
pub use block::{Block, LinkUse, Slot, State, pair};
pub use builder::BlockBuilder;
use datac_loader::KeyPart;
use datac_schema::diagnostic::{Diagnostic, Span};
use datac_schema::model::{ChunkId, LayerId, Schema, SourceId, TableId, TargetId};
pub use key::KeyBytes;
pub(crate) use show::path_text;
pub use show::{row_key_text, show};
pub use walk::{Step, children, for_each_record, for_each_value, is_same_value};

/// A table as some targets see it: as its sources have it, or with one target's overrides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edition {
    pub table: TableId,
    /// The first target that has these overrides, so that targets with the same ones share the work.
    pub overrides: Option<TargetId>,
}

impl Edition {
    pub fn plain(table: TableId) -> Self {
        Self { table, overrides: None }
    }

    pub fn for_target(schema: &Schema, table: TableId, target: TargetId) -> Self {
        // An override of what its formulas read changes the table too.
        let matters = move |other: TableId| {
            other == table || schema.formula_group(table).is_some_and(|group| group.reach.contains(&other))
        };
        let files = |target: TargetId| {
            let sources = schema[schema[target].overrides].sources.iter().map(|&source| &schema[source]);
            sources.filter(move |it| matters(it.table)).map(|it| (it.table, &it.path, &it.options))
        };
        let alike = || TargetId::all(schema).find(|&other| files(other).eq(files(target)));
        Self { table, overrides: files(target).next().and_then(|_| alike()) }
    }

    /// The layer with its target's overrides, if they change this very table.
    pub(crate) fn override_layer(self, schema: &Schema) -> Option<LayerId> {
        Some(schema[self.overrides?].overrides).filter(|layer| schema[self.table].layers.contains(layer))
    }
}

/// Some consecutive rows of a table, all from one file.
#[derive(Clone, PartialEq, Eq)]
pub struct Segment {
    pub block: Arc<Block>,
    pub source: SourceId,
    pub file: Arc<str>,
    /// Its position among the blocks that the file was read into.
    pub position: usize,
    /// As in Unreal, its keys and references ignore case.
    pub ignores_case: bool,
    /// It was typed without the rest of its file, and so can be its places.
    pub is_stretch: bool,
    pub merged: Option<Arc<Merged>>,
}

/// Where the values of rows that inherit or are layered came from.
#[derive(Eq)]
pub struct Merged {
    pub layers: Arc<Vec<Segment>>,
    pub origins: Vec<LayerSlot>,
}

/// Each layer's segments lead to those of all the layers beneath it, so going down would take 2ⁿ steps. Two that
/// are alike and are called different only make their readers run again.
impl PartialEq for Merged {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&Segment, &Segment)| match (&one.merged, &other.merged) {
            (Some(merged), Some(others)) => {
                Arc::ptr_eq(merged, others) && Arc::ptr_eq(&one.block, &other.block)
            }
            _ => one == other,
        };
        let (layers, others) = (&self.layers, &other.layers);
        self.origins == other.origins
            && (Arc::ptr_eq(layers, others)
                || layers.len() == others.len() && layers.iter().zip(&**others).all(is_same))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct LayerSlot {
    pub layer: u32,
    pub slot: u32,
}

impl AsRef<Block> for Segment {
    #[inline]
    fn as_ref(&self) -> &Block {
        &self.block
    }
}

impl Segment {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Slot<'_, Self>> + Clone {
        self.block.rows.iter().map(|&index| Slot { owner: self, index })
    }

    /// The segment that a slot was read into from a file, and the slot there.
    pub fn origin(&self, slot: u32) -> (&Self, u32) {
        match &self.merged {
            Some(merged) => {
                let LayerSlot { layer, slot } = merged.origins[slot as usize];
                merged.layers[layer as usize].origin(slot)
            }
            None => (self, slot),
        }
    }

    /// The layer that a slot's value was written in.
    pub fn layer_of(&self, schema: &Schema, slot: u32) -> Option<LayerId> {
        schema[self.origin(slot).0.source].layer
    }

    /// The same file's rows, with values that were copied from `layers`.
    pub(crate) fn remade(&self, rows: BlockBuilder<LayerSlot>, layers: &Arc<Vec<Self>>) -> Self {
        let (block, origins) = rows.finish();
        let merged = Some(Arc::new(Merged { layers: layers.clone(), origins }));
        Self { block: Arc::new(block), merged, ..self.clone() }
    }

    /// Gives a slot that holds text this spelling, if there is one. The block is copied only if it differs.
    pub(crate) fn respell(&mut self, slot: u32, spelling: Option<&str>) {
        if let Some(spelling) =
            spelling.filter(|&spelling| Slot { owner: &*self, index: slot }.str() != spelling)
        {
            Arc::make_mut(&mut self.block).respell(slot, spelling);
        }
    }

    /// Makes a reference hold this key.
    pub(crate) fn rekey<'a>(
        &mut self,
        schema: &Schema,
        used: &LinkUse,
        key: impl Iterator<Item = KeyPart<'a>>,
    ) {
        for ((slot, part), ty) in (used.key..).zip(key).zip(&schema[used.link].key) {
            let bits = key::slot_bits(schema, part, ty);
            match part.as_str() {
                None if self.block.bits[slot as usize] != bits => {
                    Arc::make_mut(&mut self.block).bits[slot as usize] = bits
                }
                text => self.respell(slot, text),
            }
        }
    }

    /// The chunk that its source names.
    pub fn chunk(&self, schema: &Schema) -> Option<ChunkId> {
        schema[self.source].chunk
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Rows {
    pub segments: Vec<Segment>,
    /// A file could not be read, so a row that seems to be missing may not be.
    pub incomplete: bool,
    /// The keys of abstract rows, as text.
    pub abstract_keys: BTreeSet<String>,
    /// Those rows, with what they inherit, where a layer or a kit may need them.
    pub templates: Vec<Segment>,
    /// The numbers of the rows that layers have changed or added, in order.
    pub layered: Vec<u32>,
    /// By key, as text.
    pub removed: BTreeMap<String, Removed>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A row that a layer has taken out.
#[derive(Clone, PartialEq, Eq)]
pub struct Removed {
    pub layer: LayerId,
    pub span: Span,
    pub chunk: Option<ChunkId>,
}

impl Rows {
    pub fn iter(&self) -> impl Iterator<Item = Slot<'_, Segment>> + Clone {
        self.segments.iter().flat_map(Segment::rows)
    }

    pub(crate) fn len(&self) -> usize {
        self.segments.iter().map(|segment| segment.block.rows.len()).sum()
    }
}
