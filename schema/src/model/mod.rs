//! A project with every name resolved.

mod checks;
mod exact;
pub(crate) mod expressions;
mod formulas;
mod layers;
mod name_index;
mod plain;
mod registries;
mod shipping;
mod stories;
mod tables;
mod types;

pub use checks::*;
pub use exact::*;
pub use formulas::*;
pub use layers::*;
pub use plain::*;
pub use registries::*;
pub use shipping::*;
pub use stories::*;
pub use tables::*;
pub use types::*;

use crate::diagnostic::{Code, Span};
use crate::node::{NodeId, Nodes};

/// Settings as they are written, by name, for a kit to write again.
pub type Settings = Vec<(&'static str, NodeId)>;

macro_rules! ids {
    ($($id:ident: $list:ident of $item:ty;)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub struct $id(pub u32);

        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }

            pub fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            pub fn all(schema: &Schema) -> impl ExactSizeIterator<Item = Self> + Clone + use<> {
                (0..schema.$list.len() as u32).map(Self)
            }
        }

        impl std::ops::Index<$id> for Schema {
            type Output = $item;

            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl std::ops::IndexMut<$id> for Schema {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }
    )*};
}

ids! {
    EnumId: enums of Enum;
    StructId: structs of Struct;
    UnionId: unions of Union;
    LinkId: links of Link;
    TableId: tables of Table;
    SourceId: sources of Source;
    ChunkId: chunks of Chunk;
    TargetId: targets of Target;
    LayerId: layers of Layer;
}

/// Where the project has mistakes, the parts at fault are marked and the rest is whole, so that the data
/// can still be checked in the same run.
#[derive(Debug, Default)]
pub struct Schema {
    pub name: String,
    pub role: Role,
    pub out: String,
    pub enums: Vec<Enum>,
    /// Declared structs, unions' inline variants and the tables' rows.
    pub structs: Vec<Struct>,
    pub unions: Vec<Union>,
    /// Each named type, with the table that it is declared in and its name there.
    pub declared_types: Vec<(Type, Option<TableId>, String)>,
    pub links: Vec<Link>,
    pub tables: Vec<Table>,
    pub(crate) tables_by_name: std::collections::HashMap<String, TableId>,
    pub sources: Vec<Source>,
    pub formula_groups: Vec<FormulaGroup>,
    pub rules: Vec<Rule>,
    pub graphs: Vec<Graph>,
    pub waivers: Vec<Waiver>,
    /// The warnings that are off everywhere.
    pub allow: Vec<Code>,
    pub tags: Tags,
    pub assets: Assets,
    pub variables: Vec<Field>,
    /// One for each variable.
    pub ownership: Vec<Ownership>,
    /// `base` is first.
    pub chunks: Vec<Chunk>,
    pub locales: Option<Locales>,
    pub targets: Vec<Target>,
    pub layers: Vec<Layer>,
    /// A kit holds the abstract rows that shipped ones inherit from.
    pub shares_templates: bool,
    pub codegen: Vec<Codegen>,
    /// Defaults are kept as written, for the compiler to type as it types rows.
    pub nodes: Nodes,
}

/// The name of a table, type, field or member, with what it was called before.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    /// Oldest first.
    pub was: Vec<String>,
    /// What shipped games know it by: a hash of its first name.
    pub id: u64,
    pub span: Span,
    pub doc: Option<String>,
}

impl Name {
    pub fn first(&self) -> &str {
        self.was.first().unwrap_or(&self.text)
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

impl Schema {
    /// The variable that a `variable` value names, and for `reputation.empire` the key of its entry.
    pub fn named_variable<'t>(&self, text: &'t str) -> Option<(&Field, Option<&'t str>)> {
        let find = |name: &str| self.variables.iter().find(|variable| variable.name.text == name);
        let entry = || text.split_once('.').and_then(|(name, key)| Some((find(name)?, Some(key))));
        find(text).map(|variable| (variable, None)).or_else(entry)
    }

    pub fn table_named(&self, name: &str) -> Option<TableId> {
        self.tables_by_name.get(name).copied()
    }

    pub fn table_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.tables.iter().map(|table| table.name.text.as_str())
    }

    pub fn chunk_named(&self, name: &str) -> Option<ChunkId> {
        ChunkId::all(self).find(|&chunk| self[chunk].name == name)
    }

    pub fn row_fields(&self, table: TableId) -> &[Field] {
        &self[self[table].row].fields
    }
}
