//! The schema as the search for a patch sees it: records of fixed size, whose slots are numbers or
//! point at other records.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use datac_loader::format::{KEY_PART_SIZE, TRANSLATION_SIZE};
use datac_loader::schema::{ColumnInfo, Kind, Schema, StructInfo, TableInfo, TypeInfo};

pub(super) type ShapeId = usize;

const CURVE_POINT_SIZE: usize = 16;

#[derive(Default)]
pub(in crate::hotfix) struct Shape {
    pub(super) size: usize,
    pub(super) slots: Vec<Slot>,
}

/// A number of up to eight bytes in a record.
pub(super) struct Slot {
    /// The same in another build if the field and its type are.
    pub(super) id: u64,
    pub(super) at: usize,
    pub(super) width: usize,
    pub(super) role: Role,
}

pub(super) enum Role {
    Plain,
    /// The offset of a string, followed by its length.
    Pooled,
    /// The offset of records, followed by their count.
    List(ShapeId),
    Boxed(ShapeId),
    /// The offset of a record whose variant is the number before it.
    Union(Vec<(i32, ShapeId)>),
    /// The offset of a record that something else owns.
    Local,
    /// A row's number or a key's offset, `skip` bytes in. With it are the bytes that say whether it is
    /// null and which table it is in, so that each table's rows are a range of values of their own.
    Link {
        skip: usize,
        keys: Vec<ShapeId>,
    },
}

#[derive(Default)]
pub(super) struct TableShape {
    pub(super) id: u64,
    pub(super) row: ShapeId,
    pub(super) key: Vec<KeyColumn>,
    pub(super) indexes: Vec<IndexShape>,
}

pub(super) struct IndexShape {
    pub(super) columns: Vec<KeyColumn>,
    /// The byte of a row that is zero if the index does not list it.
    pub(super) presence: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct KeyColumn {
    pub(super) at: usize,
    pub(super) kind: Kind,
}

#[derive(Default)]
pub(in crate::hotfix) struct Shapes {
    pub(super) tables: Vec<TableShape>,
    pub(super) translations: TableShape,
    shapes: Vec<Shape>,
    known: HashMap<u64, ShapeId>,
}

impl Slot {
    pub(super) fn is_offset(&self) -> bool {
        !matches!(self.role, Role::Plain | Role::Link { .. })
    }
}

impl Shape {
    pub(super) fn slot_like(&self, other: &Slot) -> Option<&Slot> {
        self.slots.iter().find(|slot| (slot.id, slot.width) == (other.id, other.width))
    }

    pub(super) fn is_laid_out_as(&self, other: &Self) -> bool {
        let place = |slot: &Slot| (slot.id, slot.at, slot.width);
        self.size == other.size && self.slots.iter().map(place).eq(other.slots.iter().map(place))
    }

    fn add(&mut self, path: u64, at: usize, width: usize, role: Role) {
        if (1..=8).contains(&width) && at + width <= self.size {
            self.slots.push(Slot { id: path, at, width, role });
        }
    }

    /// An offset and a count.
    fn add_pair(&mut self, path: u64, at: usize, role: Role) {
        self.add(path, at, 4, role);
        self.add(hash((path, "count")), at + 4, 4, Role::Plain);
    }
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id]
    }
}

impl Shapes {
    pub(in crate::hotfix) fn of(schema: Schema<'_>) -> Self {
        let mut shapes = Self::default();
        shapes.tables = schema.tables().map(|table| shapes.table(table)).collect();
        shapes.translations.key.push(KeyColumn { at: 0, kind: Kind::U64 });
        shapes.translations.row = shapes.intern(hash("translation"), TRANSLATION_SIZE, |_, shape| {
            shape.add(0, 0, 8, Role::Plain);
            shape.add_pair(1, 8, Role::Pooled);
        });
        shapes
    }

    pub(super) fn len(&self) -> usize {
        self.shapes.len()
    }

    /// The shape is known before it is filled, since a struct can hold a list of itself.
    fn intern(&mut self, key: u64, size: usize, fill: impl FnOnce(&mut Self, &mut Shape)) -> ShapeId {
        let id = *self.known.entry(key).or_insert(self.shapes.len());
        if id == self.shapes.len() {
            self.shapes.push(Shape::default());
            let mut shape = Shape { size: size.max(1), slots: Vec::new() };
            fill(self, &mut shape);
            self.shapes[id] = shape;
        }
        id
    }

    fn table(&mut self, table: TableInfo<'_>) -> TableShape {
        let row = self.intern(hash(("row", table.id())), table.row().size(), |shapes, shape| {
            shapes.add_fields(shape, 0, 0, table.row());
            // After a reference that is a key or is indexed lies a copy of the key that it holds.
            let indexed = table.indexes().flat_map(|(_, columns)| columns);
            for (number, column) in table.key_columns().chain(indexed).enumerate() {
                if !shape.slots.iter().any(|slot| (slot.at..slot.at + slot.width).contains(&column.offset()))
                {
                    shapes.add_value(shape, hash(("copy", number)), column.offset(), column.ty());
                }
            }
            shape.slots.sort_by_key(|slot| slot.at);
        });
        let key_column = |column: ColumnInfo<'_>| KeyColumn { at: column.offset(), kind: column.ty().kind() };
        let indexes = table.indexes().map(|(field, columns)| IndexShape {
            columns: columns.map(key_column).collect(),
            presence: (field.ty().kind() == Kind::Optional).then(|| field.offset()),
        });
        let key = table.key_columns().map(key_column).collect();
        TableShape { id: table.id(), row, key, indexes: indexes.collect() }
    }

    /// The record that holds these values side by side.
    fn record(&mut self, values: &[TypeInfo<'_>]) -> ShapeId {
        let key = hash(values.iter().map(|&ty| signature(ty)).collect::<Vec<_>>());
        self.intern(key, values.iter().map(|ty| ty.size()).sum(), |shapes, shape| {
            let mut at = 0;
            for (number, &ty) in values.iter().enumerate() {
                shapes.add_value(shape, hash(number), at, ty);
                at += ty.size();
            }
        })
    }

    fn structure(&mut self, structure: StructInfo<'_>) -> ShapeId {
        let fill = |shapes: &mut Self, shape: &mut Shape| shapes.add_fields(shape, 0, 0, structure);
        self.intern(struct_signature(structure), structure.size(), fill)
    }

    fn spelled_out_key(&mut self, table: TableInfo<'_>) -> ShapeId {
        // A reference into several tables keeps all their keys in one run.
        let kinds: Vec<Kind> = table.key_columns().map(|column| column.ty().kind()).collect();
        self.intern(hash(("key", &kinds)), kinds.len() * KEY_PART_SIZE, |shapes, shape| {
            for (number, column) in table.key_columns().enumerate() {
                shapes.add_value(shape, hash(number), number * KEY_PART_SIZE, column.ty());
            }
        })
    }

    fn add_fields(&mut self, shape: &mut Shape, path: u64, at: usize, structure: StructInfo<'_>) {
        for field in structure.fields() {
            self.add_value(shape, hash((path, field.id(), field.type_id())), at + field.offset(), field.ty());
        }
    }

    fn add_value(&mut self, shape: &mut Shape, path: u64, at: usize, ty: TypeInfo<'_>) {
        let within = |name: &str| hash((path, name));
        let values: Vec<TypeInfo<'_>> = ty.key().into_iter().chain(ty.element()).collect();
        match ty.kind() {
            Kind::String | Kind::Tag | Kind::Asset | Kind::Variable | Kind::Json => {
                shape.add_pair(path, at, Role::Pooled);
            }
            Kind::Text => {
                shape.add_pair(path, at, Role::Pooled);
                shape.add(within("id"), at + 8, 8, Role::Plain);
                shape.add_pair(within("engine key"), at + 16, Role::Pooled);
            }
            Kind::Condition => {
                shape.add_pair(path, at, Role::Pooled);
                shape.add_pair(within("code"), at + 8, Role::Pooled);
            }
            Kind::Curve => {
                let point = self.intern(hash("point"), CURVE_POINT_SIZE, |_, shape| {
                    (0..2).for_each(|axis| shape.add(axis as u64, axis * 8, 8, Role::Plain));
                });
                shape.add_pair(path, at, Role::List(point));
                shape.add(within("interpolation"), at + 8, 1, Role::Plain);
            }
            Kind::List | Kind::Map => shape.add_pair(path, at, Role::List(self.record(&values))),
            Kind::Boxed => shape.add(path, at, 4, Role::Boxed(self.record(&values))),
            Kind::Local => shape.add(path, at, 4, Role::Local),
            Kind::Struct => {
                ty.structure().into_iter().for_each(|inner| self.add_fields(shape, path, at, inner))
            }
            Kind::Union => {
                let members = ty.choice().into_iter().flat_map(|union| union.members());
                let variants = members.map(|member| (member.value(), self.structure(member.structure())));
                shape.add(path, at, 4, Role::Plain);
                shape.add(within("variant"), at + 4, 4, Role::Union(variants.collect()));
            }
            Kind::Ref | Kind::Soft => shape.add(path, at, ty.size(), self.link(0, ty)),
            Kind::Optional if matches!(values[0].kind(), Kind::Ref | Kind::Soft) => {
                shape.add(path, at, ty.size(), self.link(1, values[0]));
            }
            Kind::Optional if ty.size() <= 5 && !matches!(values[0].kind(), Kind::Boxed | Kind::Local) => {
                shape.add(path, at, ty.size(), Role::Plain);
            }
            Kind::Optional => {
                shape.add(path, at, 1, Role::Plain);
                self.add_value(shape, within("present"), at + 1, values[0]);
            }
            _ => shape.add(path, at, ty.size(), Role::Plain),
        }
    }

    fn link(&mut self, skip: usize, ty: TypeInfo<'_>) -> Role {
        Role::Link { skip, keys: ty.tables().map(|table| self.spelled_out_key(table)).collect() }
    }
}

/// Tells types apart without following a struct into its fields' types.
fn signature(ty: TypeInfo<'_>) -> u64 {
    let inner = (ty.key().map(signature), ty.element().map(signature), ty.structure().map(struct_signature));
    let tables: Vec<u64> = ty.tables().map(TableInfo::id).collect();
    hash((ty.kind(), ty.size(), inner, ty.choice().map(|choice| choice.id()), tables))
}

fn struct_signature(structure: StructInfo<'_>) -> u64 {
    let fields = structure.fields().map(|field| (field.id(), field.type_id(), field.offset()));
    hash((structure.id(), fields.collect::<Vec<_>>()))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
