//! Values read by name, through the schema that the pack carries.

use crate::cursor::{Cursor, Elements};
use crate::schema::{ChoiceInfo, FieldInfo, Kind, MemberInfo, StructInfo, TypeInfo};
use crate::{Condition, Curve, Date, DateTime, Duration, Fixed, Key, KeyPart, Row, Table, Tag, Text, Time};

/// A value of any type.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An optional value that is absent.
    Null,
    /// A value of a kind, or a union's variant, that this loader cannot read.
    Unrecognized,
    /// `bool`.
    Bool(bool),
    /// Any signed integer.
    Int(i64),
    /// Any unsigned integer.
    UInt(u64),
    /// `f32`.
    F32(f32),
    /// `f64`.
    F64(f64),
    /// `fixed`.
    Fixed(Fixed),
    /// `string`, an `asset`'s path or a `variable`'s name.
    String(&'a str),
    /// `text`.
    Text(Text<'a>),
    /// `json`, as JSON text.
    Json(&'a str),
    /// `time`.
    Time(Time),
    /// `duration`.
    Duration(Duration),
    /// `date`.
    Date(Date),
    /// `datetime`.
    DateTime(DateTime),
    /// An enum's member.
    Enum(MemberInfo<'a>),
    /// `flags`.
    Flags(Flags<'a>),
    /// `list`.
    List(List<'a>),
    /// `map`.
    Map(Map<'a>),
    /// A struct.
    Struct(Record<'a>),
    /// A union: its type, the variant and the variant's fields.
    Union(ChoiceInfo<'a>, MemberInfo<'a>, Record<'a>),
    /// `ref` or `soft`.
    Ref(Reference<'a>),
    /// `local`.
    Local(Local<'a>),
    /// `tag`.
    Tag(Tag<'a>),
    /// `curve`.
    Curve(Curve<'a>),
    /// `condition`.
    Condition(Condition<'a>),
}

impl<'a> Value<'a> {
    /// It does not recurse, since the types of a damaged pack can form a loop.
    fn read(mut cursor: Cursor<'a>, mut ty: TypeInfo<'a>) -> Self {
        if ty.kind() == Kind::Optional {
            if cursor.byte() == 0 {
                return Self::Null;
            }
            (cursor, ty) = (cursor.skip(1), ty.type_argument(0));
        }
        if ty.kind() == Kind::Boxed {
            (cursor, ty) = (cursor.follow(), ty.type_argument(0));
        }
        Self::read_present(cursor, ty).unwrap_or(Self::Unrecognized)
    }

    fn read_present(cursor: Cursor<'a>, ty: TypeInfo<'a>) -> Option<Self> {
        let kind = ty.kind();
        let int = || KeyPart::read(cursor.data, cursor.at, kind).as_int().unwrap_or(0) as i64;
        Some(match kind {
            Kind::Bool => Self::Bool(cursor.byte() != 0),
            Kind::I8 | Kind::I16 | Kind::I32 | Kind::I64 => Self::Int(int()),
            Kind::U8 | Kind::U16 | Kind::U32 | Kind::U64 => Self::UInt(int() as u64),
            Kind::F32 => Self::F32(f32::from_le_bytes(cursor.array())),
            Kind::F64 => Self::F64(f64::from_le_bytes(cursor.array())),
            Kind::Fixed => Self::Fixed(Fixed::from_bits(int())),
            Kind::String | Kind::Asset | Kind::Variable => Self::String(cursor.str()),
            Kind::Text => Self::Text(cursor.text()),
            Kind::Json => Self::Json(cursor.str()),
            Kind::Time => Self::Time(Time::from_micros(int())),
            Kind::Duration => Self::Duration(Duration::from_micros(int())),
            Kind::Date => Self::Date(Date::from_unix_days(int() as i32)),
            Kind::DateTime => Self::DateTime(DateTime::from_unix_micros(int())),
            Kind::Enum => Self::Enum(ty.choice()?.member_with_value(int() as i32)?),
            Kind::Flags => Self::Flags(Flags { bits: int() as u64, choice: ty.choice()? }),
            Kind::List => {
                let element = ty.element()?;
                Self::List(List { elements: cursor.elements(element.size()), element })
            }
            Kind::Map => {
                let (key, value) = (ty.key()?, ty.element()?);
                Self::Map(Map {
                    entries: cursor.elements(key.size().saturating_add(value.size())),
                    key,
                    value,
                })
            }
            Kind::Struct => Self::Struct(Record::new(cursor, ty.structure()?)),
            Kind::Union => {
                let union = ty.choice()?;
                let variant = union.member_with_value(i32::from_le_bytes(cursor.array()))?;
                Self::Union(union, variant, Record::new(cursor.skip(4).follow(), variant.structure()))
            }
            Kind::Ref | Kind::Soft => {
                let which = if ty.size() > 4 { cursor.skip(4).byte() } else { 0 };
                let table = Table::new(cursor.database, ty.argument(which.into()));
                let reference = Reference { cursor, table };
                if reference.key().parts().len() == 0 { Self::Null } else { Self::Ref(reference) }
            }
            Kind::Local => Self::Local(Local { cursor, ty }),
            Kind::Tag => Self::Tag(Tag::new(cursor.str())),
            Kind::Curve => Self::Curve(cursor.curve()),
            Kind::Condition => Self::Condition(cursor.condition()),
            Kind::Optional | Kind::Boxed | Kind::Unrecognized => return None,
        })
    }

    /// The fields of a struct or a union, or of what a reference or a `local` points at.
    pub fn as_record(self) -> Option<Record<'a>> {
        let value = if let Self::Local(local) = self { local.element() } else { self };
        match value {
            Self::Struct(record) | Self::Union(_, _, record) => Some(record),
            Self::Ref(reference) => reference.row().map(Row::record),
            _ => None,
        }
    }

    /// A field of [`as_record`](Self::as_record).
    pub fn field(self, name: &str) -> Option<Self> {
        self.as_record()?.field(name)
    }

    /// Whether it is an absent optional value.
    pub fn is_null(self) -> bool {
        matches!(self, Self::Null)
    }

    /// A `bool`.
    pub fn as_bool(self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(value) } else { None }
    }

    /// An integer of any type, if it fits.
    pub fn as_i64(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value),
            Self::UInt(value) => value.try_into().ok(),
            _ => None,
        }
    }

    /// An integer of any type, if it is not negative.
    pub fn as_u64(self) -> Option<u64> {
        match self {
            Self::Int(value) => value.try_into().ok(),
            Self::UInt(value) => Some(value),
            _ => None,
        }
    }

    /// A number of any type, to the nearest `f64`.
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(value as f64),
            Self::UInt(value) => Some(value as f64),
            Self::F32(value) => Some(value.into()),
            Self::F64(value) => Some(value),
            Self::Fixed(value) => Some(value.to_f64()),
            _ => None,
        }
    }

    /// A string, a tag, an enum member's name, or text in the mounted language.
    pub fn as_str(self) -> Option<&'a str> {
        match self {
            Self::String(value) | Self::Json(value) => Some(value),
            Self::Text(text) => Some(text.as_str()),
            Self::Tag(tag) => Some(tag.as_str()),
            Self::Enum(member) => Some(member.name()),
            _ => None,
        }
    }

    /// A list.
    pub fn as_list(self) -> Option<List<'a>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// A map.
    pub fn as_map(self) -> Option<Map<'a>> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }
}

/// The fields of a row, a struct or a union's variant.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    cursor: Cursor<'a>,
    info: StructInfo<'a>,
}

impl<'a> Record<'a> {
    pub(crate) fn new(cursor: Cursor<'a>, info: StructInfo<'a>) -> Self {
        Self { cursor, info }
    }

    /// Its description.
    pub fn info(self) -> StructInfo<'a> {
        self.info
    }

    /// The value of the field with this name, or with this first name if it has been renamed.
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        self.info.field(name).map(|field| self.read(field))
    }

    /// The field at this position, as declared, with its value.
    pub fn field_at(self, position: usize) -> Option<(FieldInfo<'a>, Value<'a>)> {
        (position < self.info.fields().len())
            .then(|| self.info.field_at(position))
            .map(|field| (field, self.read(field)))
    }

    /// Every field with its value.
    pub fn fields(self) -> impl ExactSizeIterator<Item = (FieldInfo<'a>, Value<'a>)> + Clone {
        self.info.fields().map(move |field| (field, self.read(field)))
    }

    fn read(self, field: FieldInfo<'a>) -> Value<'a> {
        Value::read(self.cursor.skip(field.offset()), field.ty())
    }
}

/// A list of values.
#[derive(Clone, Copy)]
pub struct List<'a> {
    elements: Elements<'a>,
    element: TypeInfo<'a>,
}

impl<'a> List<'a> {
    /// How many elements it has.
    pub fn len(self) -> usize {
        self.elements.len
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at this position.
    pub fn get(self, index: usize) -> Option<Value<'a>> {
        self.elements.get(index).map(|cursor| Value::read(cursor, self.element))
    }

    /// The elements, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        self.elements.map(move |cursor| Value::read(cursor, self.element))
    }
}

/// A map's entries, in source order.
#[derive(Clone, Copy)]
pub struct Map<'a> {
    entries: Elements<'a>,
    key: TypeInfo<'a>,
    value: TypeInfo<'a>,
}

impl<'a> Map<'a> {
    /// How many entries it has.
    pub fn len(self) -> usize {
        self.entries.len
    }

    /// Whether it has none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The key and the value at this position.
    pub fn entry(self, index: usize) -> Option<(Value<'a>, Value<'a>)> {
        self.entries.get(index).map(|cursor| self.read(cursor))
    }

    /// Each key with its value.
    pub fn iter(self) -> impl ExactSizeIterator<Item = (Value<'a>, Value<'a>)> + Clone {
        self.entries.map(move |cursor| self.read(cursor))
    }

    fn read(self, cursor: Cursor<'a>) -> (Value<'a>, Value<'a>) {
        (Value::read(cursor, self.key), Value::read(cursor.skip(self.key.size()), self.value))
    }
}

/// A set of an enum's members.
#[derive(Clone, Copy)]
pub struct Flags<'a> {
    bits: u64,
    choice: ChoiceInfo<'a>,
}

impl<'a> Flags<'a> {
    /// Bit `n` is set if the member numbered `n` is present.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The members that are present, as the enum declares them.
    pub fn iter(self) -> impl Iterator<Item = MemberInfo<'a>> + Clone {
        self.choice
            .members()
            .filter(move |member| self.bits.checked_shr(member.value() as u32).unwrap_or(0) & 1 != 0)
    }
}

/// A reference to a row.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    cursor: Cursor<'a>,
    table: Table<'a>,
}

impl<'a> Reference<'a> {
    /// The table that it points into.
    pub fn table(self) -> Table<'a> {
        self.table
    }

    /// The key that it holds.
    pub fn key(self) -> Key<'a> {
        self.cursor.linked_key(self.table)
    }

    /// The row. That of a `soft` reference is absent while its chunk is.
    pub fn row(self) -> Option<Row<'a>> {
        self.cursor.linked_row(self.table)
    }
}

/// A reference to an element of a keyed list in the same row.
#[derive(Clone, Copy)]
pub struct Local<'a> {
    cursor: Cursor<'a>,
    ty: TypeInfo<'a>,
}

impl<'a> Local<'a> {
    /// The struct or union that it points at.
    pub fn element(self) -> Value<'a> {
        Value::read(self.cursor.follow(), self.ty.type_argument(0))
    }

    /// The value of the member that names the element.
    pub fn key(self) -> Value<'a> {
        let (Value::Struct(record) | Value::Union(_, _, record)) = self.element() else {
            return Value::Unrecognized;
        };
        let key_field = record.info.fields().find(|field| field.id() as u32 as usize == self.ty.argument(1));
        key_field.map_or(Value::Unrecognized, |field| record.read(field))
    }
}
