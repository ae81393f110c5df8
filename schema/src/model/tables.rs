//! Tables and the files that they are read from.

use super::expressions::Expression;
use super::{
    ChunkId, Graph, LayerId, Moddable, Name, Rule, Schema, Settings, SourceId, StructId, TableId, Type,
    Unknown,
};
use crate::diagnostic::{Code, Span};
use crate::node::NodeId;

#[derive(Clone, Debug)]
pub struct Table {
    pub name: Name,
    pub row: StructId,
    pub sources: Vec<SourceId>,
    /// Those that change it, in the order that they are declared.
    pub layers: Vec<LayerId>,
    pub moddable: Moddable,
    /// What its expressions read as `params`.
    pub params: Vec<(String, NodeId)>,
    pub settings: Settings,
    /// The positions of the key's fields. Empty for rows with no key.
    pub key: Vec<usize>,
    /// The key with references followed: integers, strings and enums.
    pub key_parts: Vec<Type>,
    /// The position of the field that lists a row's earlier keys.
    pub aliases: Option<usize>,
    /// Generated code has a constant for each key.
    pub constants: bool,
    pub single: bool,
    pub min_rows: usize,
    pub max_rows: Option<usize>,
    pub unknown: Unknown,
    pub inherit: Option<Inherit>,
    /// Its position among the schema's groups, if it has formulas.
    pub(crate) formula_group: Option<usize>,
    /// Picks the rows that something must refer to.
    pub referenced: Option<Expression>,
    /// Its rows are played.
    pub story: Option<super::Story>,
    pub rules: Vec<Rule>,
    pub graphs: Vec<Graph>,
    pub chunk: TableChunk,
    /// The groups that it ships to. Empty means all.
    pub only: Vec<String>,
    /// Has a mistake that has been reported and that leaves its rows unreadable.
    pub broken: bool,
}

impl Table {
    /// The members that need no field, in the rows of a source with these options.
    pub fn reserved_members<'a>(&'a self, options: &'a SourceOptions) -> impl Iterator<Item = &'a str> {
        let inherit = self.inherit.iter().flat_map(|inherit| {
            inherit.is_abstract.iter().chain([&inherit.parent]).chain(inherit.changes.iter().map(|it| &it.1))
        });
        options.filter.iter().map(|entry| &entry.0).chain(&options.remove).chain(inherit).map(String::as_str)
    }
}

impl Schema {
    /// Whether a row can have earlier keys: its own, or those of a row that its key refers to.
    pub fn has_aliases(&self, table: TableId) -> bool {
        let links = self[table].key.iter().flat_map(|&position| self.row_fields(table)[position].ty.links());
        let mut targets = links.flat_map(|link| self[link].tables());
        !self[table].broken
            && (self[table].aliases.is_some() || targets.any(|&other| self.has_aliases(other)))
    }
}

#[derive(Clone, Debug)]
pub struct Inherit {
    pub parent: String,
    pub is_abstract: Option<String>,
    /// The member for each kind of change that rows may make, in the order that they apply.
    pub changes: Vec<(Change, String)>,
}

/// What a row does to a value that it inherits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Add,
    Multiply,
    Append,
    Remove,
}

impl Change {
    pub fn is_for_numbers(self) -> bool {
        matches!(self, Self::Add | Self::Multiply)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableChunk {
    Fixed(ChunkId),
    /// Each row names its chunk in the field at this position.
    FromField(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Csv,
    Tsv,
    Json,
    JsonLines,
    Yaml,
    Yarn,
    Xlsx,
    Xls,
    Ods,
}

impl Format {
    pub const NAMES: [(Self, &str); 9] = [
        (Self::Csv, "csv"),
        (Self::Tsv, "tsv"),
        (Self::Json, "json"),
        (Self::JsonLines, "jsonl"),
        (Self::Yaml, "yaml"),
        (Self::Yarn, "yarn"),
        (Self::Xlsx, "xlsx"),
        (Self::Xls, "xls"),
        (Self::Ods, "ods"),
    ];

    pub fn of_path(path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
        match extension.as_str() {
            "yml" => Some(Self::Yaml),
            "ndjson" => Some(Self::JsonLines),
            "jsonc" | "uplugin" | "uproject" => Some(Self::Json),
            "tab" => Some(Self::Tsv),
            "xlsm" => Some(Self::Xlsx),
            _ => Self::NAMES.iter().find(|entry| entry.1 == extension).map(|entry| entry.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DateOrder {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

#[derive(Clone, Debug)]
pub struct Source {
    pub table: TableId,
    /// A path or a glob, from the project's folder. Empty if the rows are generated, or a shipped build's.
    pub path: String,
    /// Fields by name, each with a list. There is a row for every combination.
    pub generate: Vec<(String, Expression)>,
    /// Those lists are meant to read what some of the table's targets do not get.
    pub reveals: bool,
    pub span: Span,
    /// Its rows are this layer's, so they may give only some fields.
    pub layer: Option<LayerId>,
    pub chunk: Option<ChunkId>,
    pub options: SourceOptions,
    pub allow: Vec<Code>,
}

impl SourceOptions {
    /// The format that the source reads one of its files in.
    pub fn format_of(&self, file: &str) -> Option<Format> {
        self.format.or_else(|| Format::of_path(file))
    }
}

/// In a source's `at`: each element of a list, or value of a map.
pub const EACH: &str = "*";

/// How a file is read. What is not given is detected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceOptions {
    pub format: Option<Format>,
    pub at: Vec<String>,
    /// Members, each with the values that a wanted row may have for it. `None` stands for no value.
    pub filter: Vec<(String, Vec<Option<String>>)>,
    pub keyed: bool,
    pub sheet: Option<String>,
    /// The header's rows, from 1.
    pub header: Vec<usize>,
    pub skip: usize,
    pub transpose: bool,
    pub continued: bool,
    pub encoding: Option<String>,
    pub delimiter: Option<u8>,
    pub list_separator: Option<char>,
    pub decimal: Option<char>,
    pub date_order: Option<DateOrder>,
    pub unreal: bool,
    /// What starts a row of a grid that is passed over.
    pub comments: Vec<String>,
    /// In a layer: a row takes the place of the one beneath it, whole.
    pub replace: bool,
    /// In a layer: the member of an entry that holds the keys of rows to remove.
    pub remove: Option<String>,
}

impl SourceOptions {
    /// What parts a list in a cell.
    #[inline]
    pub fn separator(&self) -> char {
        self.list_separator.unwrap_or('|')
    }
}
