//! Rows and values: their fields, elements and keys, and what they point at.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use datac_loader::{Row, Value};

use crate::boundary::{self, DatacString, give, keep, kept};
use crate::scalar::*;

/// A row, or a value of any type. `kind` says which members are filled; the others are zero or empty.
#[repr(C)]
pub struct DatacValue {
    pub kind: DatacKind,
    pub integer: i64,
    pub real: f64,
    pub string: DatacString,
    pub count: usize,
    opaque: [MaybeUninit<u64>; 26],
}

#[derive(Clone, Copy)]
enum Held {
    Row(Row<'static>),
    Value(Value<'static>),
}

impl DatacValue {
    fn new(scalar: DatacScalar, count: usize, held: Option<Held>) -> Self {
        let DatacScalar { kind, integer, real, string } = scalar;
        Self { kind, integer, real, string, count, opaque: keep(held) }
    }
}

impl Default for DatacValue {
    fn default() -> Self {
        Self::new(DatacScalar::default(), 0, None)
    }
}

impl From<Row<'static>> for DatacValue {
    fn from(row: Row<'static>) -> Self {
        let scalar = DatacScalar::text(DATAC_ROW, row.table().info().name(), 0);
        Self::new(scalar, row.record().fields().len(), Some(Held::Row(row)))
    }
}

impl From<Value<'static>> for DatacValue {
    fn from(value: Value<'static>) -> Self {
        let count = match value {
            Value::Flags(flags) => flags.iter().count(),
            Value::List(list) => list.len(),
            Value::Map(map) => map.len(),
            Value::Struct(record) | Value::Union(_, _, record) => record.fields().len(),
            Value::Curve(curve) => curve.points().len(),
            _ => 0,
        };
        Self::new(scalar_of(value), count, Some(Held::Value(value)))
    }
}

fn scalar_of(value: Value<'_>) -> DatacScalar {
    let (whole, text) = (DatacScalar::whole, DatacScalar::text);
    match value {
        Value::Null => whole(DATAC_NULL, 0),
        Value::Bool(value) => datac_bool(value),
        Value::Int(value) => datac_int(value),
        Value::UInt(value) => datac_uint(value),
        Value::F32(value) => datac_float(value.into()),
        Value::F64(value) => datac_float(value),
        Value::Fixed(value) => datac_fixed(value.to_bits()),
        Value::String(value) => text(DATAC_STRING, value, 0),
        Value::Text(value) => text(DATAC_TEXT, value.as_str(), value.id().unwrap_or(0) as i64),
        Value::Json(value) => text(DATAC_JSON, value, 0),
        Value::Time(value) => whole(DATAC_TIME, value.as_micros()),
        Value::Duration(value) => whole(DATAC_DURATION, value.as_micros()),
        Value::Date(value) => whole(DATAC_DATE, value.unix_days().into()),
        Value::DateTime(value) => whole(DATAC_DATETIME, value.unix_micros()),
        Value::Enum(member) => text(DATAC_ENUM, member.name(), member.value().into()),
        Value::Flags(flags) => whole(DATAC_FLAGS, flags.bits() as i64),
        Value::List(_) => whole(DATAC_LIST, 0),
        Value::Map(_) => whole(DATAC_MAP, 0),
        Value::Struct(_) => whole(DATAC_STRUCT, 0),
        Value::Union(_, variant, _) => text(DATAC_UNION, variant.name(), variant.value().into()),
        Value::Ref(reference) => text(DATAC_REF, reference.table().info().name(), 0),
        Value::Local(_) => whole(DATAC_LOCAL, 0),
        Value::Tag(tag) => text(DATAC_TAG, tag.as_str(), 0),
        Value::Curve(curve) => whole(DATAC_CURVE, curve.interpolation() as i64),
        Value::Condition(condition) => text(DATAC_CONDITION, condition.source(), 0),
        _ => whole(DATAC_UNRECOGNIZED, 0),
    }
}

unsafe fn held(value: *const DatacValue) -> Option<Held> {
    kept(&value.as_ref()?.opaque).copied()
}

pub(crate) unsafe fn row_of(row: *const DatacValue) -> Option<Row<'static>> {
    if let Held::Row(row) = held(row)? { Some(row) } else { None }
}

/// A row reads as the struct of its fields.
pub(crate) unsafe fn value_of(value: *const DatacValue) -> Option<Value<'static>> {
    Some(match held(value)? {
        Held::Row(row) => Value::Struct(row.record()),
        Held::Value(value) => value,
    })
}

/// A field of a row, a struct or a union, or of what a reference or a `local` points at. A field that has
/// been renamed answers to its first name too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_field(
    value: *const DatacValue,
    name: *const c_char,
    out: *mut DatacValue,
) -> bool {
    give(out, value_of(value).and_then(|value| value.field(boundary::name(name))))
}

/// The element of a list, or the member of flags, at this position.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_element(
    value: *const DatacValue,
    position: usize,
    out: *mut DatacValue,
) -> bool {
    let element = match value_of(value) {
        Some(Value::List(list)) => list.get(position),
        Some(Value::Flags(flags)) => flags.iter().nth(position).map(Value::Enum),
        _ => None,
    };
    give(out, element)
}

/// The entry of a map at this position. Or the field of a row, a struct or a union, with its name as the key.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_entry(
    value: *const DatacValue,
    position: usize,
    out_key: *mut DatacValue,
    out: *mut DatacValue,
) -> bool {
    let entry = match value_of(value) {
        Some(Value::Map(map)) => map.entry(position),
        Some(Value::Struct(record) | Value::Union(_, _, record)) => {
            record.field_at(position).map(|(field, value)| (Value::String(field.name()), value))
        }
        _ => None,
    };
    give(out_key, entry.map(|entry| entry.0));
    give(out, entry.map(|entry| entry.1))
}

/// The row that a reference points at, or the element that a `local` does. A `soft` reference has no row
/// while its chunk is not mounted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_follow(value: *const DatacValue, out: *mut DatacValue) -> bool {
    match value_of(value) {
        Some(Value::Ref(reference)) => give(out, reference.row()),
        Some(Value::Local(local)) => give(out, Some(local.element())),
        _ => give(out, None::<DatacValue>),
    }
}

/// The key of a row, or the one that a reference or a `local` holds. Writes at most `capacity` parts, and
/// returns how many the key has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_key(
    value: *const DatacValue,
    parts: *mut DatacScalar,
    capacity: usize,
) -> usize {
    let write = |position: usize, part| {
        if !parts.is_null() && position < capacity {
            parts.add(position).write(part);
        }
    };
    let held = match held(value) {
        Some(Held::Value(Value::Local(local))) => Some(Held::Value(local.key())),
        other => other.filter(|held| matches!(held, Held::Row(_) | Held::Value(Value::Ref(_)))),
    };
    let (key, table) = match held {
        None => return 0,
        Some(Held::Row(row)) => (row.key(), row.table()),
        Some(Held::Value(Value::Ref(reference))) => (reference.key(), reference.table()),
        Some(Held::Value(name)) => {
            write(0, scalar_of(name));
            return 1;
        }
    };
    for (position, (part, column)) in key.parts().zip(table.info().key_columns()).enumerate() {
        write(position, DatacScalar::from_key_part(part, column));
    }
    key.parts().len()
}

/// The chunk that a row comes from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_row_chunk(row: *const DatacValue) -> DatacString {
    row_of(row).map_or("", |row| row.pack().chunk()).into()
}
