//! Types, fields and their limits.

use datac_loader::Interpolation;
use regex::Regex;

use super::expressions::Expression;
use super::name_index::{Choices, NameIndex};
use super::{EnumId, Exact, LinkId, Name, Plain, Rule, Schema, StructId, TableId, UnionId};
use crate::diagnostic::{Code, Span};
use crate::names::{authored_name, is_note, loose};
use crate::node::NodeId;

/// A search for the header tries cells of data as names, and those can be very long.
pub const LONGEST_NAME: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Plain(Plain),
    String,
    Text,
    Json,
    Enum(EnumId),
    Flags(EnumId),
    Optional(Box<Type>),
    List(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Struct(StructId),
    Union(UnionId),
    /// `ref`, `soft`, `local`, `tag` or `asset`.
    Link(LinkId),
    Curve(Interpolation),
    Condition,
    Variable,
    /// Names one value of one row. A pack holds it as a string.
    Path,
    /// A type with a mistake that has been reported. Its values are passed over.
    Invalid,
}

impl Type {
    pub const WORDS: [(Self, &str); 7] = [
        (Self::String, "string"),
        (Self::Text, "text"),
        (Self::Json, "json"),
        (Self::Curve(Interpolation::Linear), "curve"),
        (Self::Condition, "condition"),
        (Self::Variable, "variable"),
        (Self::Path, "path"),
    ];

    /// The type without its `?`.
    #[inline]
    pub fn present(&self) -> &Self {
        if let Self::Optional(inner) = self { inner } else { self }
    }

    #[inline]
    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Optional(_))
    }

    /// Whether its values are kept as they are written.
    #[inline]
    pub fn is_textual(&self) -> bool {
        matches!(self, Self::String | Self::Text | Self::Json | Self::Condition | Self::Variable | Self::Path)
    }

    /// What is inside all its lists, map values and `?`.
    pub fn leaf(&self) -> &Self {
        match self {
            Self::Optional(inner) | Self::List(inner) | Self::Map(_, inner) => inner.leaf(),
            _ => self,
        }
    }

    /// Whether a field of this type may be left out with no default.
    pub fn has_empty_value(&self) -> bool {
        matches!(self, Self::Optional(_) | Self::List(_) | Self::Map(..) | Self::Flags(_))
    }

    /// The links among the types that [`visit`](Self::visit) meets.
    pub fn links(&self) -> Vec<LinkId> {
        let mut links = Vec::new();
        self.visit(&mut |ty| links.extend(if let Self::Link(link) = ty { Some(*link) } else { None }));
        links
    }

    /// Visits the type and those written inside it, but not the fields of structs.
    pub fn visit<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Optional(inner) | Self::List(inner) => inner.visit(visit),
            Self::Map(key, value) => {
                key.visit(visit);
                value.visit(visit);
            }
            _ => {}
        }
    }
}

/// A value that names something else, and is checked once that is known.
#[derive(Clone, Debug)]
pub struct Link {
    pub to: LinkTarget,
    /// The parts of the key that it holds: integers, strings or enums.
    pub key: Vec<Type>,
    /// Keys that live outside the project.
    pub external: Vec<Regex>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum LinkTarget {
    Rows {
        tables: Vec<TableId>,
        soft: bool,
    },
    /// An element of the row's list with this name, which `key_member` names.
    Local {
        list: String,
        element: Type,
        key_member: String,
    },
    Tag {
        under: Option<String>,
    },
    Asset {
        kind: Option<String>,
    },
}

impl Link {
    pub fn tables(&self) -> &[TableId] {
        if let LinkTarget::Rows { tables, .. } = &self.to { tables } else { &[] }
    }

    /// Whether a game may find no row behind it.
    pub fn may_dangle(&self) -> bool {
        matches!(self.to, LinkTarget::Rows { soft, .. } if soft || !self.external.is_empty())
    }
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub name: Name,
    pub members: Vec<Member>,
    pub numbered: bool,
    /// Has a mistake that has been reported, so its members are not all known.
    pub broken: bool,
    pub(crate) choices: Choices,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Name,
    /// Its fixed number, or the low bits of its id.
    pub value: i32,
}

impl Enum {
    #[inline]
    pub fn find(&self, text: &str) -> Option<usize> {
        self.choices.find(self.members.iter().map(|member| &member.name), text)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.members.iter().map(|member| member.name.text.as_str())
    }
}

#[derive(Clone, Debug)]
pub struct Union {
    pub name: Name,
    pub tag: String,
    pub variants: Vec<Variant>,
    pub broken: bool,
    pub(crate) choices: Choices,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    pub fields: StructId,
}

impl Variant {
    /// The number that a pack stores.
    pub fn value(&self) -> i32 {
        self.name.id as i32
    }
}

impl Union {
    pub fn find(&self, text: &str) -> Option<usize> {
        self.choices.find(self.variants.iter().map(|variant| &variant.name), text)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.variants.iter().map(|variant| variant.name.text.as_str())
    }
}

/// What an undeclared column or member gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unknown {
    #[default]
    Warn,
    Error,
    Ignore,
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: Name,
    pub fields: Vec<Field>,
    pub unknown: Option<Unknown>,
    /// A list may give its fields in order.
    pub positional: bool,
    pub separator: Option<char>,
    /// The position of the field that a plain value stands for.
    pub short: Option<usize>,
    pub rules: Vec<Rule>,
    /// The table whose rows it describes.
    pub row_of: Option<TableId>,
    /// By their source names: as written, and loosely.
    pub(crate) readers: [NameIndex; 2],
}

impl Struct {
    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name.text == name)
    }

    pub fn field_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(|field| field.name.text.as_str())
    }

    /// The fields that read a source's member or heading: those with exactly this name, or else with this
    /// name spelled another way.
    pub fn fields_reading(&self, name: &str) -> &[usize] {
        let names = || self.fields.iter().map(|field| field.source_names().iter());
        let exact = self.readers[0].get(name, names().map(Iterator::cloned));
        if !exact.is_empty() || is_note(name) || name.len() > LONGEST_NAME {
            return exact;
        }
        let name = loose(authored_name(name).unwrap_or(name));
        self.readers[1].get(&name, names().map(|names| names.map(|name| loose(name))))
    }

    pub fn field_reading(&self, name: &str) -> Option<&Field> {
        self.fields_reading(name).first().map(|&position| &self.fields[position])
    }
}

impl Field {
    /// What its keys name, if it is a map whose keys name anything.
    pub fn key_link(&self) -> Option<LinkId> {
        let Type::Map(key, _) = &self.ty else { return None };
        if let Type::Link(link) = **key { Some(link) } else { None }
    }

    pub fn expression(&self) -> Option<&Expression> {
        self.formula.as_ref()?.expression.as_ref()
    }

    /// Whether a source's value for it is only compared with the formula's.
    #[inline]
    pub fn is_always_computed(&self) -> bool {
        self.formula.as_ref().is_some_and(|formula| !formula.overridable)
    }

    /// The names that a source may give it. None, if it is not read from a member.
    pub fn source_names(&self) -> &[String] {
        if let FieldSource::Names(names) = &self.from { names } else { &[] }
    }
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub default: Option<NodeId>,
    pub formula: Option<Box<Formula>>,
    pub from: FieldSource,
    /// Read where a row has no member for the field.
    pub from_parent: Option<ParentMember>,
    pub units: Vec<Unit>,
    pub separator: Option<char>,
    /// The members to read through to reach the value.
    pub via: Vec<String>,
    pub limits: Option<Box<Limits>>,
    pub unique: bool,
    pub index: bool,
    /// On a list: the member that names an element.
    pub key: Option<String>,
    /// On a list: the members that together may not repeat.
    pub unique_by: Vec<String>,
    /// The groups that it ships to. Empty means all.
    pub only: Vec<String>,
    pub allow: Vec<Code>,
    pub settings: super::Settings,
}

#[derive(Clone, Debug)]
pub struct Formula {
    /// `None` if it has a mistake that has been reported.
    pub expression: Option<Expression>,
    pub overridable: bool,
    /// It is meant to read what some of the field's targets do not get.
    pub reveals: bool,
}

/// Before the name of a member of the object that a row lies in.
pub const PARENT: &str = "$parent.";

/// A member of an object that a row lies in.
#[derive(Clone, Debug)]
pub struct ParentMember {
    /// 1 for the nearest object.
    pub levels: usize,
    pub path: Vec<String>,
}

/// A unit's name, and what one of it is worth.
pub type Unit = (String, Exact);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldSource {
    /// A member or column with one of these names.
    Names(Vec<String>),
    Stem,
    Dir,
    Path,
    /// The columns that are headed by numbers.
    Numbered,
}

#[derive(Clone, Debug, Default)]
pub struct Limits {
    pub min: Option<u64>,
    pub max: Option<u64>,
    pub constant: Option<Constant>,
    pub pattern: Option<(String, Regex)>,
    pub min_len: Option<usize>,
    pub max_len: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Constant {
    /// A plain value, or the position of an enum's member.
    Bits(u64),
    Text(String),
}

impl Schema {
    /// The type as a project would write it.
    pub fn type_name(&self, ty: &Type) -> String {
        let bracketed = |word: &str, argument: Option<&str>| match argument {
            Some(argument) => format!("{word}<{argument}>"),
            None => word.to_owned(),
        };
        match ty {
            Type::Plain(plain) => plain.name().to_owned(),
            Type::Enum(id) => self[*id].name.text.clone(),
            Type::Struct(id) => self[*id].name.text.clone(),
            Type::Union(id) => self[*id].name.text.clone(),
            Type::Flags(id) => format!("flags<{}>", self[*id].name),
            Type::Optional(inner) => format!("{}?", self.type_name(inner)),
            Type::List(inner) => format!("list<{}>", self.type_name(inner)),
            Type::Map(key, value) => format!("map<{}, {}>", self.type_name(key), self.type_name(value)),
            Type::Link(id) => match &self[*id].to {
                LinkTarget::Rows { tables, soft } => {
                    let names: Vec<&str> =
                        tables.iter().map(|&table| self[table].name.text.as_str()).collect();
                    bracketed(if *soft { "soft" } else { "ref" }, Some(&names.join("|")))
                }
                LinkTarget::Local { list, .. } => bracketed("local", Some(list)),
                LinkTarget::Tag { under } => bracketed("tag", under.as_deref()),
                LinkTarget::Asset { kind } => bracketed("asset", kind.as_deref()),
            },
            Type::Curve(_) => "curve".to_owned(),
            _ => Type::WORDS.iter().find(|entry| entry.0 == *ty).map_or("?", |entry| entry.1).to_owned(),
        }
    }

    /// The structs that a value of this type is: one for a struct, each variant's for a union.
    pub fn structs_of(&self, ty: &Type) -> Vec<StructId> {
        match ty {
            Type::Struct(id) => vec![*id],
            Type::Union(id) => self[*id].variants.iter().map(|variant| variant.fields).collect(),
            _ => Vec::new(),
        }
    }

    /// `root` and every struct nested in it, through the fields that `follow` accepts.
    pub fn nested_structs(&self, root: StructId, follow: impl Fn(&Field) -> bool) -> Vec<StructId> {
        self.structs_within(root, follow, |_| true)
    }

    /// The same, through only the variants that `keep` accepts.
    pub(crate) fn structs_within(
        &self,
        root: StructId,
        follow: impl Fn(&Field) -> bool,
        keep: impl Fn((UnionId, usize)) -> bool,
    ) -> Vec<StructId> {
        let (mut found, mut seen) = (vec![root], foldhash::HashSet::default());
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            for field in self[id].fields.iter().filter(|field| follow(field)) {
                for (position, nested) in self.structs_of(field.ty.leaf()).into_iter().enumerate() {
                    let is_kept = !matches!(field.ty.leaf(), Type::Union(union) if !keep((*union, position)));
                    if is_kept && nested != root && seen.insert(nested) {
                        found.push(nested);
                    }
                }
            }
            next += 1;
        }
        found
    }

    /// Every field of a table's rows, nested ones included.
    pub fn nested_fields(&self, table: TableId) -> impl Iterator<Item = &Field> {
        self.nested_structs(self[table].row, |_| true).into_iter().flat_map(|id| &self[id].fields)
    }

    /// Whether a table's rows can hold a `condition` or a `variable`.
    pub fn has_conditions(&self, table: TableId) -> bool {
        self.has_type(table, |ty| matches!(ty, Type::Condition | Type::Variable))
    }

    pub fn has_type(&self, table: TableId, is_it: impl Fn(&Type) -> bool) -> bool {
        let mut found = false;
        self.nested_fields(table).for_each(|field| field.ty.visit(&mut |ty| found |= is_it(ty)));
        found
    }

    /// Every link in a table's rows.
    pub fn links_of(&self, table: TableId) -> Vec<LinkId> {
        self.nested_fields(table).flat_map(|field| field.ty.links()).collect()
    }

    /// The parts that a key field or an indexed field is compared by.
    pub fn key_parts<'a>(&'a self, ty: &'a Type) -> &'a [Type] {
        match ty.present() {
            Type::Link(link) => &self[*link].key,
            other => std::slice::from_ref(other),
        }
    }
}
