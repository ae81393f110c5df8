//! Types as generated code reads them, and the names of those that it declares.

use std::collections::HashMap;

use datac_schema::layout::Layout;
use datac_schema::model::{EnumId, LinkTarget, Name, Plain, Schema, StructId, TableId, Type, UnionId};

use super::languages::{Dialect, Role};
use super::names::{Identifier, Scope};

pub(super) enum Ty {
    Plain(Plain),
    String,
    Text,
    Tag,
    Curve,
    Condition,
    Enum(String),
    Flags {
        member: String,
        set: String,
    },
    Optional(Box<Ty>),
    List(Box<Ty>),
    Map(Box<Ty>, Box<Ty>),
    Struct {
        name: String,
        size_slot: usize,
    },
    Union(String),
    /// An offset to the value: an optional struct, or what a `local` names.
    Indirect(Box<Ty>),
    /// `target` is a row, a choice of rows, or none if no table ships. `tables` are their ordinals.
    Reference {
        target: Option<String>,
        tables: Vec<usize>,
        soft: bool,
    },
}

impl Ty {
    /// The bytes that a value takes, unless only an open pack can tell.
    pub(crate) fn size(&self) -> Option<usize> {
        Some(match self {
            Self::Struct { .. } => return None,
            Self::Optional(present) => 1 + present.size()?,
            Self::Plain(plain) => plain.size(),
            Self::Enum(_) | Self::Indirect(_) => 4,
            Self::Reference { tables, .. } => 4 + usize::from(tables.len() > 1),
            Self::Curve => 9,
            Self::Condition => 16,
            Self::Text => 24,
            Self::String
            | Self::Tag
            | Self::Flags { .. }
            | Self::List(_)
            | Self::Map(..)
            | Self::Union(_) => 8,
        })
    }

    pub(crate) fn is_flat(&self) -> bool {
        !self.has_leaf(&|leaf| {
            matches!(
                leaf,
                Self::Reference { soft: false, .. }
                    | Self::Struct { .. }
                    | Self::Union(_)
                    | Self::Indirect(_)
            )
        })
    }

    pub(crate) fn has_leaf(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        match self {
            Self::Optional(inner) | Self::List(inner) => inner.has_leaf(test),
            Self::Map(key, value) => key.has_leaf(test) || value.has_leaf(test),
            leaf => test(leaf),
        }
    }
}

/// A type that generated code declares.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Declared {
    Enum(EnumId),
    Flags(EnumId),
    Record(StructId),
    Union(UnionId),
    UnionKind(UnionId),
    Table(TableId),
    RowChoice(Vec<TableId>),
    RowChoiceKind(Vec<TableId>),
    Id(TableId),
    Keys(TableId),
    Tags,
}

pub(super) struct Types<'a> {
    schema: &'a Schema,
    layout: &'a Layout,
    names: HashMap<Declared, String>,
    /// The identifier of each of the layout's tables.
    pub tables: Vec<Identifier>,
    /// Each list of several tables that a shipped reference has.
    pub row_choices: Vec<Vec<TableId>>,
}

impl<'a> Types<'a> {
    /// The project's own types choose their names before those that are derived.
    pub fn new(schema: &'a Schema, layout: &'a Layout, dialect: &dyn Dialect) -> Self {
        let structs = layout.structs.iter().filter(|&&id| schema[id].row_of.is_none());
        let own: Vec<(Declared, &Name)> =
            (layout.enums.iter().map(|&id| (Declared::Enum(id), &schema[id].name)))
                .chain(layout.unions.iter().map(|&id| (Declared::Union(id), &schema[id].name)))
                .chain(structs.map(|&id| (Declared::Record(id), &schema[id].name)))
                .collect();
        let mut scope = Scope::default();
        let identifiers = scope.claim_all(own.iter().map(|(_, name)| name.text.as_str()));
        let mut settled: HashMap<_, _> =
            own.into_iter().map(|(declared, _)| declared).zip(identifiers).collect();

        let tables =
            Scope::default().claim_all(layout.tables.iter().map(|&id| schema[id].name.text.as_str()));
        let mut types = Self { schema, layout, names: HashMap::new(), tables, row_choices: Vec::new() };
        let mut derived = Vec::new();
        for (&id, name) in layout.tables.iter().zip(&types.tables) {
            derived.push((Declared::Record(schema[id].row), name.between("", "row")));
            derived.push((Declared::Table(id), name.between("", "table")));
        }
        for &id in &layout.unions {
            derived.push((Declared::UnionKind(id), settled[&Declared::Union(id)].between("", "kind")));
        }
        for ty in shipped_types(schema, layout) {
            match *ty {
                Type::Flags(id) => {
                    derived.push((Declared::Flags(id), settled[&Declared::Enum(id)].between("", "flags")));
                }
                Type::Link(link) if layout.link_tables(link).len() > 1 => {
                    let listed = layout.link_tables(link).to_vec();
                    let words: Vec<_> =
                        listed.iter().map(|&id| types.tables[types.ordinal(id)].snake()).collect();
                    let name = Identifier::of(&words.join("_or_"));
                    derived.push((Declared::RowChoiceKind(listed.clone()), name.between("", "kind")));
                    derived.push((Declared::RowChoice(listed.clone()), name));
                    if !types.row_choices.contains(&listed) {
                        types.row_choices.push(listed);
                    }
                }
                _ => {}
            }
        }
        // These choose last, as code that was generated without them must keep its names.
        let keyed = layout
            .tables
            .iter()
            .zip(&types.tables)
            .filter(|(id, _)| !schema[**id].key.is_empty() && !schema[**id].single);
        for (&id, name) in keyed {
            derived.push((Declared::Id(id), name.between("", "id")));
            derived.extend(schema[id].constants.then(|| (Declared::Keys(id), name.between("", "keys"))));
        }
        derived.push((Declared::Tags, Identifier::of("tags")));
        for (declared, wanted) in derived {
            settled.entry(declared).or_insert_with(|| scope.claim(&wanted));
        }
        types.names = settled
            .into_iter()
            .map(|(declared, name)| (declared, dialect.spell(Role::Type, &name)))
            .collect();
        types
    }

    /// The name of a type, if it ships.
    pub fn find(&self, declared: Declared) -> Option<String> {
        self.names.get(&declared).cloned()
    }

    /// The name of a type that the layout lists.
    pub fn name(&self, declared: Declared) -> String {
        self.names[&declared].clone()
    }

    pub(crate) fn ordinal(&self, table: TableId) -> usize {
        self.layout.tables.partition_point(|&other| other < table)
    }

    /// `None` for a type that cannot be read without something that does not ship.
    pub fn of(&self, ty: &Type, size_slots: &HashMap<StructId, usize>) -> Option<Ty> {
        let boxed = |inner: &Type| self.of(inner, size_slots).map(Box::new);
        Some(match ty {
            Type::Plain(plain) => Ty::Plain(*plain),
            Type::String | Type::Json | Type::Variable | Type::Path => Ty::String,
            Type::Text => Ty::Text,
            Type::Curve(_) => Ty::Curve,
            Type::Condition => Ty::Condition,
            Type::Enum(id) => Ty::Enum(self.find(Declared::Enum(*id))?),
            Type::Flags(id) => {
                Ty::Flags { member: self.find(Declared::Enum(*id))?, set: self.find(Declared::Flags(*id))? }
            }
            Type::Optional(inner) if matches!(**inner, Type::Struct(_)) => {
                Ty::Optional(Box::new(Ty::Indirect(boxed(inner)?)))
            }
            Type::Optional(inner) => Ty::Optional(boxed(inner)?),
            Type::List(inner) => Ty::List(boxed(inner)?),
            Type::Map(key, value) => Ty::Map(boxed(key)?, boxed(value)?),
            Type::Struct(id) => {
                Ty::Struct { name: self.find(Declared::Record(*id))?, size_slot: *size_slots.get(id)? }
            }
            Type::Union(id) => Ty::Union(self.find(Declared::Union(*id))?),
            Type::Link(link) => match &self.schema[*link].to {
                LinkTarget::Rows { .. } => {
                    let tables = self.layout.link_tables(*link);
                    let target = match tables {
                        [table] => self.find(Declared::Record(self.schema[*table].row)),
                        _ => self.find(Declared::RowChoice(tables.to_vec())),
                    };
                    let tables = tables.iter().map(|&table| self.ordinal(table)).collect();
                    Ty::Reference { target, tables, soft: self.layout.may_dangle(self.schema, *link) }
                }
                LinkTarget::Local { element, .. } => Ty::Indirect(boxed(element)?),
                LinkTarget::Tag { .. } => Ty::Tag,
                LinkTarget::Asset { .. } => Ty::String,
            },
            Type::Invalid => return None,
        })
    }
}

/// Every type that is written in a shipped field.
fn shipped_types<'a>(schema: &'a Schema, layout: &Layout) -> Vec<&'a Type> {
    let mut types = Vec::new();
    for &id in &layout.structs {
        for field in &layout.of(id).fields {
            schema[id].fields[field.position].ty.visit(&mut |ty| types.push(ty));
        }
    }
    types
}
