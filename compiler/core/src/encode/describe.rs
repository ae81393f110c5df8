//! The schema as `base.pack` carries it. What does not ship to the target is not mentioned.

use datac_loader::format::{ENUM_IS_NUMBERED, FIELD_HAS_DEFAULT, TABLE_IS_SINGLE};
use datac_loader::schema::Kind;
use datac_schema::archive::{self, SchemaTables};
use datac_schema::layout::Layout;
use datac_schema::model::{Field, Int, LinkTarget, Name, Plain, Schema, StructId, TableId, Type};
use foldhash::HashMap;

pub(super) fn kind_of(schema: &Schema, layout: &Layout, ty: &Type) -> Kind {
    match ty {
        Type::Plain(plain) => match plain {
            Plain::Bool => Kind::Bool,
            Plain::Int(Int::I8) => Kind::I8,
            Plain::Int(Int::I16) => Kind::I16,
            Plain::Int(Int::I32) => Kind::I32,
            Plain::Int(Int::I64) => Kind::I64,
            Plain::Int(Int::U8) => Kind::U8,
            Plain::Int(Int::U16) => Kind::U16,
            Plain::Int(Int::U32) => Kind::U32,
            Plain::Int(Int::U64) => Kind::U64,
            Plain::F32 => Kind::F32,
            Plain::F64 => Kind::F64,
            Plain::Fixed => Kind::Fixed,
            Plain::Time => Kind::Time,
            Plain::Duration => Kind::Duration,
            Plain::Date => Kind::Date,
            Plain::DateTime => Kind::DateTime,
        },
        Type::String => Kind::String,
        Type::Text => Kind::Text,
        Type::Json => Kind::Json,
        Type::Enum(_) => Kind::Enum,
        Type::Flags(_) => Kind::Flags,
        Type::Optional(_) => Kind::Optional,
        Type::List(_) => Kind::List,
        Type::Map(..) => Kind::Map,
        Type::Struct(_) => Kind::Struct,
        Type::Union(_) => Kind::Union,
        Type::Link(link) => match schema[*link].to {
            LinkTarget::Rows { .. } if layout.may_dangle(schema, *link) => Kind::Soft,
            LinkTarget::Rows { .. } => Kind::Ref,
            LinkTarget::Local { .. } => Kind::Local,
            LinkTarget::Tag { .. } => Kind::Tag,
            LinkTarget::Asset { .. } => Kind::Asset,
        },
        Type::Curve(_) => Kind::Curve,
        Type::Condition => Kind::Condition,
        Type::Variable => Kind::Variable,
        Type::Path => Kind::String,
        Type::Invalid => Kind::Unrecognized,
    }
}

pub(super) fn describe(schema: &Schema, layout: &Layout) -> SchemaTables {
    let mut describer = Describer { schema, layout, types: Vec::new(), numbers: HashMap::default() };
    let tables = layout.tables.iter().map(|&table| describer.table(table)).collect();
    let structs = layout.structs.iter().map(|&id| describer.structure(id)).collect();
    let variables =
        layout.variables.iter().map(|&position| describer.field(&schema.variables[position], 0)).collect();
    let member = |name: &Name, value, structure| {
        let first_name = if name.first() == name.text { "" } else { name.first() };
        archive::Member { id: name.id, name: bytes(name), value, structure, first_name: first_name.into() }
    };
    let enums = layout.enums.iter().map(|&id| (id, &schema[id])).map(|(id, entry)| archive::Choice {
        id: entry.name.id,
        name: bytes(&entry.name),
        members: layout
            .members(schema, id)
            .into_iter()
            .map(|entry| member(&entry.name, entry.value, u32::MAX))
            .collect(),
        tag: Vec::new(),
        flags: if entry.numbered { ENUM_IS_NUMBERED } else { 0 },
    });
    let unions = layout.unions.iter().map(|&id| (id, &schema[id])).map(|(id, entry)| archive::Choice {
        id: entry.name.id,
        name: bytes(&entry.name),
        members: layout
            .variants(schema, id)
            .into_iter()
            .map(|variant| {
                member(&variant.name, variant.value(), number_in(&layout.structs, &variant.fields))
            })
            .collect(),
        tag: entry.tag.clone().into(),
        flags: 0,
    });
    SchemaTables {
        tables,
        structs,
        choices: enums.chain(unions).collect(),
        types: describer.types,
        variables,
    }
}

fn bytes(name: &Name) -> Vec<u8> {
    name.text.clone().into()
}

/// The lists of a layout are sorted.
fn number_in<T: Ord>(list: &[T], item: &T) -> u32 {
    list.binary_search(item).map_or(u32::MAX, |position| position as u32)
}

struct Describer<'a> {
    schema: &'a Schema,
    layout: &'a Layout,
    types: Vec<archive::Type>,
    numbers: HashMap<archive::Type, u32>,
}

impl Describer<'_> {
    fn table(&mut self, id: TableId) -> archive::Table {
        let (schema, layout, table) = (self.schema, self.layout, &self.schema[id]);
        let shipped: Vec<usize> = layout.of(table.row).fields.iter().map(|field| field.position).collect();
        let mut index = |position| archive::Index {
            field: number_in(&shipped, &position),
            columns: self.columns(layout.columns(schema, id, position)),
        };
        archive::Table {
            id: table.name.id,
            name: bytes(&table.name),
            row_struct: number_in(&layout.structs, &table.row),
            row_size: layout.of(table.row).size as u32,
            indexes: layout.indexed_fields(schema, id).into_iter().map(&mut index).collect(),
            key_columns: self.columns(layout.key_columns(schema, id)),
            key_fields: table.key.iter().map(|position| number_in(&shipped, position)).collect(),
            flags: if table.single { TABLE_IS_SINGLE } else { 0 },
        }
    }

    fn columns(&mut self, columns: Vec<(usize, &Type)>) -> Vec<archive::Column> {
        let column = |(offset, ty)| archive::Column {
            offset: offset as u16,
            kind: kind_of(self.schema, self.layout, ty) as u16,
            ty: self.ty(ty),
        };
        columns.into_iter().map(column).collect()
    }

    fn structure(&mut self, id: StructId) -> archive::Struct {
        let (declared, layout) = (&self.schema[id], self.layout.of(id));
        let fields = layout
            .fields
            .iter()
            .map(|placed| self.field(&declared.fields[placed.position], placed.offset))
            .collect();
        archive::Struct {
            id: declared.name.id,
            name: bytes(&declared.name),
            fields,
            size: layout.size as u32,
        }
    }

    fn field(&mut self, field: &Field, offset: usize) -> archive::Field {
        let type_id = self.layout.type_id(self.schema, &field.ty);
        let has_default = field.default.is_some_and(|node| !self.schema.nodes[node].is_null());
        archive::Field {
            id: field.name.id,
            name: bytes(&field.name),
            type_id,
            offset: offset as u32,
            ty: self.ty(&field.ty),
            flags: if has_default { FIELD_HAS_DEFAULT } else { 0 },
        }
    }

    fn ty(&mut self, ty: &Type) -> u32 {
        let (schema, layout) = (self.schema, self.layout);
        let arguments = match ty {
            Type::Enum(id) | Type::Flags(id) => vec![number_in(&layout.enums, id)],
            Type::Union(id) => vec![layout.enums.len() as u32 + number_in(&layout.unions, id)],
            Type::Struct(id) => vec![number_in(&layout.structs, id)],
            Type::Optional(inner) if matches!(**inner, Type::Struct(_)) => {
                let boxed =
                    archive::Type { kind: Kind::Boxed as u32, size: 4, arguments: vec![self.ty(inner)] };
                vec![self.number(boxed)]
            }
            Type::Optional(inner) | Type::List(inner) => vec![self.ty(inner)],
            Type::Map(key, value) => vec![self.ty(key), self.ty(value)],
            Type::Link(link) => match &schema[*link].to {
                LinkTarget::Local { element, key_member, .. } => {
                    let key = schema
                        .structs_of(element)
                        .into_iter()
                        .flat_map(|id| &schema[id].fields)
                        .find(|field| field.name.text == *key_member);
                    vec![self.ty(element), key.map_or(0, |field| field.name.id as u32)]
                }
                _ => layout.link_tables(*link).iter().map(|table| number_in(&layout.tables, table)).collect(),
            },
            _ => Vec::new(),
        };
        self.number(archive::Type {
            kind: kind_of(schema, layout, ty) as u32,
            size: layout.size_of(schema, ty) as u32,
            arguments,
        })
    }

    fn number(&mut self, ty: archive::Type) -> u32 {
        *self.numbers.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            self.types.len() as u32 - 1
        })
    }
}
