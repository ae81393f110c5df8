//! Where each value lies in a pack, for the targets that share a set of groups.
//!
//! Readers take bytes at any alignment, so nothing is padded.

use std::collections::BTreeSet;

use datac_loader::format::name_id;

use crate::model::{
    ChunkId, EnumId, Field, LinkId, LinkTarget, Member, Schema, StructId, TableId, Type, UnionId, Variant,
    ships_to,
};

/// Generated code binds offsets as `u16`.
pub(crate) const MAX_STRUCT_SIZE: usize = u16::MAX as usize - 1;

/// Something that the project declares and that rows use. Numbers are positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Declared {
    Table(TableId),
    Member(EnumId, usize),
    Variant(UnionId, usize),
    Variable(usize),
    Tag(u32),
}

/// The secret chunks that a target is without, and all that only they use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Withheld {
    pub chunks: Vec<ChunkId>,
    pub names: BTreeSet<Declared>,
}

impl Withheld {
    pub fn has(&self, name: Declared) -> bool {
        self.names.contains(&name)
    }
}

/// What some targets see of the schema. Whatever does not ship to them is not mentioned.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    pub tables: Vec<TableId>,
    pub structs: Vec<StructId>,
    pub enums: Vec<EnumId>,
    pub unions: Vec<UnionId>,
    /// The positions of the variables that ship.
    pub variables: Vec<usize>,
    pub withheld: Withheld,
    by_struct: Vec<Option<StructLayout>>,
    /// For each link, those of its tables that ship.
    link_tables: Vec<Vec<TableId>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StructLayout {
    pub size: usize,
    pub fields: Vec<FieldLayout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldLayout {
    /// Its position among the struct's declared fields.
    pub position: usize,
    pub offset: usize,
    /// A reference that is a key or is indexed is followed by a copy of the key that it holds, so that
    /// a lookup compares plain values. This is where the copy starts.
    pub key_copy: Option<usize>,
}

impl Layout {
    pub fn new(schema: &Schema, groups: &[String], withheld: Withheld) -> Self {
        let ships = |field: &Field| ships_to(&field.only, groups);
        let tables: Vec<TableId> = TableId::all(schema)
            .filter(|&table| ships_to(&schema[table].only, groups) && !schema.never_ships(table))
            .filter(|&table| !withheld.has(Declared::Table(table)))
            .collect();
        let shipped_tables = |tables_of_link: &[TableId]| {
            tables_of_link.iter().copied().filter(|table| tables.binary_search(table).is_ok()).collect()
        };
        let link_tables = schema.links.iter().map(|link| shipped_tables(link.tables())).collect();
        let is_known = |(union, variant)| !withheld.has(Declared::Variant(union, variant));
        let mut structs: Vec<StructId> = tables
            .iter()
            .flat_map(|&table| schema.structs_within(schema[table].row, ships, is_known))
            .collect();
        sort_unique(&mut structs);

        let variables: Vec<usize> = (0..schema.variables.len())
            .filter(|&at| ships(&schema.variables[at]) && !withheld.has(Declared::Variable(at)))
            .collect();
        let fields = structs.iter().flat_map(|&id| &schema[id].fields);
        let fields = fields.chain(variables.iter().map(|&at| &schema.variables[at]));
        let (mut enums, mut unions) = (Vec::new(), Vec::new());
        for field in fields.filter(|field| ships(field)) {
            field.ty.visit(&mut |ty| match ty {
                Type::Enum(id) | Type::Flags(id) => enums.push(*id),
                Type::Union(id) => unions.push(*id),
                _ => {}
            });
        }
        sort_unique(&mut enums);
        sort_unique(&mut unions);

        let by_struct = vec![None; schema.structs.len()];
        let mut layout = Self { tables, structs, enums, unions, variables, withheld, by_struct, link_tables };
        for id in layout.structs.clone() {
            layout.lay_out(schema, id, groups);
        }
        layout
    }

    fn lay_out(&mut self, schema: &Schema, id: StructId, groups: &[String]) {
        if self.by_struct[id.index()].is_some() {
            return;
        }
        let key = schema[id].row_of.map_or(&[][..], |table| &schema[table].key);
        let mut layout = StructLayout::default();
        for (position, field) in schema[id].fields.iter().enumerate() {
            if !ships_to(&field.only, groups) {
                continue;
            }
            if let Type::Struct(nested) = field.ty {
                self.lay_out(schema, nested, groups);
            }
            let offset = layout.size;
            layout.size = layout.size.saturating_add(self.size_of(schema, &field.ty));
            let is_row_link =
                matches!(field.ty.present(), Type::Link(link) if !schema[*link].tables().is_empty());
            let key_copy = (is_row_link && (self.is_indexed(schema, field) || key.contains(&position)))
                .then_some(layout.size);
            if key_copy.is_some() {
                layout.size +=
                    schema.key_parts(&field.ty).iter().map(|part| self.size_of(schema, part)).sum::<usize>();
            }
            layout.fields.push(FieldLayout { position, offset, key_copy });
        }
        // No value is empty, so a list's length is bounded by the size of the data.
        layout.size = layout.size.max(1);
        self.by_struct[id.index()] = Some(layout);
    }

    /// `root` and the structs that ship inside it, nearest first.
    pub fn structs_within(&self, schema: &Schema, root: StructId, groups: &[String]) -> Vec<StructId> {
        let is_known = |(union, variant)| !self.withheld.has(Declared::Variant(union, variant));
        schema.structs_within(root, |field| ships_to(&field.only, groups), is_known)
    }

    pub fn members<'a>(&self, schema: &'a Schema, id: EnumId) -> Vec<&'a Member> {
        let members = schema[id].members.iter().enumerate();
        members.filter(|&(at, _)| !self.withheld.has(Declared::Member(id, at))).map(|entry| entry.1).collect()
    }

    pub fn variants<'a>(&self, schema: &'a Schema, id: UnionId) -> Vec<&'a Variant> {
        let variants = schema[id].variants.iter().enumerate();
        variants
            .filter(|&(at, _)| !self.withheld.has(Declared::Variant(id, at)))
            .map(|entry| entry.1)
            .collect()
    }

    /// An index on a reference into tables that do not ship would give their keys away.
    pub fn is_indexed(&self, schema: &Schema, field: &Field) -> bool {
        field.index
            && !matches!(field.ty.present(), Type::Link(link) if self.link_tables(*link).len() < schema[*link].tables().len())
    }

    /// The layout of a struct that ships.
    #[inline]
    pub fn of(&self, id: StructId) -> &StructLayout {
        static NOT_SHIPPED: StructLayout = StructLayout { size: 1, fields: Vec::new() };
        self.by_struct[id.index()].as_ref().unwrap_or(&NOT_SHIPPED)
    }

    #[inline]
    pub fn link_tables(&self, link: LinkId) -> &[TableId] {
        &self.link_tables[link.index()]
    }

    /// The bytes that a value takes where it lies.
    #[inline]
    pub fn size_of(&self, schema: &Schema, ty: &Type) -> usize {
        match ty {
            Type::Plain(plain) => plain.size(),
            Type::Enum(_) => 4,
            Type::Text => 24,
            Type::Curve(_) => 9,
            Type::Condition => 16,
            Type::Struct(id) => self.of(*id).size,
            Type::Optional(inner) if matches!(**inner, Type::Struct(_)) => 1 + 4,
            Type::Optional(inner) => 1 + self.size_of(schema, inner),
            Type::Link(link) => match schema[*link].to {
                LinkTarget::Rows { .. } => 4 + usize::from(self.link_tables(*link).len() > 1),
                LinkTarget::Local { .. } => 4,
                LinkTarget::Tag { .. } | LinkTarget::Asset { .. } => 8,
            },
            _ => 8,
        }
    }

    /// The offset and type of each part of a key field or an indexed field.
    pub fn columns<'a>(&self, schema: &'a Schema, table: TableId, position: usize) -> Vec<(usize, &'a Type)> {
        let ty = &schema.row_fields(table)[position].ty;
        let Some(field) = self.of(schema[table].row).fields.iter().find(|field| field.position == position)
        else {
            return Vec::new();
        };
        let mut next = field.key_copy.unwrap_or(field.offset + usize::from(ty.is_optional()));
        let mut columns = Vec::new();
        for part in schema.key_parts(ty) {
            columns.push((next, part));
            next += self.size_of(schema, part);
        }
        columns
    }

    pub fn key_columns<'a>(&self, schema: &'a Schema, table: TableId) -> Vec<(usize, &'a Type)> {
        schema[table].key.iter().flat_map(|&position| self.columns(schema, table, position)).collect()
    }

    /// The positions of a table's indexed fields.
    pub fn indexed_fields(&self, schema: &Schema, table: TableId) -> Vec<usize> {
        let positions = self.of(schema[table].row).fields.iter().map(|field| field.position);
        positions.filter(|&position| self.is_indexed(schema, &schema.row_fields(table)[position])).collect()
    }

    /// Changes exactly when code generated for the old type could not read the new one.
    pub fn type_id(&self, schema: &Schema, ty: &Type) -> u64 {
        name_id(&self.signature(schema, ty))
    }

    fn signature(&self, schema: &Schema, ty: &Type) -> String {
        match ty {
            Type::Enum(id) => format!(
                "{}:{:x}",
                if schema[*id].numbered { "numbered" } else { "enum" },
                schema[*id].name.id
            ),
            Type::Flags(id) => format!("flags:{:x}", schema[*id].name.id),
            Type::Struct(id) => format!("struct:{:x}", schema[*id].name.id),
            Type::Union(id) => format!("union:{:x}", schema[*id].name.id),
            Type::Optional(inner) => format!("{}?", self.signature(schema, inner)),
            Type::List(inner) => format!("list<{}>", self.signature(schema, inner)),
            Type::Map(key, value) => {
                format!("map<{},{}>", self.signature(schema, key), self.signature(schema, value))
            }
            Type::Link(link) => match &schema[*link].to {
                LinkTarget::Rows { .. } => {
                    let ids: Vec<String> = self
                        .link_tables(*link)
                        .iter()
                        .map(|&table| format!("{:x}", schema[table].name.id))
                        .collect();
                    format!(
                        "{}<{}>",
                        if self.may_dangle(schema, *link) { "soft" } else { "ref" },
                        ids.join("|")
                    )
                }
                LinkTarget::Local { element, .. } => format!("local<{}>", self.signature(schema, element)),
                LinkTarget::Tag { .. } => "tag".to_owned(),
                LinkTarget::Asset { .. } => "asset".to_owned(),
            },
            Type::Path => schema.type_name(&Type::String),
            _ => schema.type_name(ty),
        }
    }

    /// Whether a game may find no row behind a reference.
    pub fn may_dangle(&self, schema: &Schema, link: LinkId) -> bool {
        schema[link].may_dangle() || self.link_tables(link).is_empty()
    }
}

fn sort_unique<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
