//! The kinds of value, and the plain values that a game passes in: parts of keys, and its variables.

use core::ffi::c_char;

use datac_loader::format::MAX_KEY_PARTS;
use datac_loader::schema::{ColumnInfo, Kind};
use datac_loader::{Fixed, KeyPart, Variable};

use crate::boundary::{DatacString, c_bytes, elements};

/// What a value is, and so which of its members are filled. Later releases add more.
pub type DatacKind = u32;

/// Nothing was found.
pub const DATAC_NONE: DatacKind = 0;
/// An optional value that is absent.
pub const DATAC_NULL: DatacKind = 1;
/// Something that a newer datac wrote.
pub const DATAC_UNRECOGNIZED: DatacKind = 2;
/// `integer` is 0 or 1.
pub const DATAC_BOOL: DatacKind = 3;
/// `integer`; and `real`, to the nearest double.
pub const DATAC_INT: DatacKind = 4;
/// `(uint64_t)integer`; and `real`, to the nearest double.
pub const DATAC_UINT: DatacKind = 5;
/// `real`, from an `f32` or an `f64`.
pub const DATAC_FLOAT: DatacKind = 6;
/// `integer` is the number times 2^32; `real` is for display.
pub const DATAC_FIXED: DatacKind = 7;
/// `string`: a `string`, an asset's path or a variable's name.
pub const DATAC_STRING: DatacKind = 8;
/// `string` is in the mounted language; `integer` is the text's id, or 0 if it is never translated.
pub const DATAC_TEXT: DatacKind = 9;
/// `string` is JSON text.
pub const DATAC_JSON: DatacKind = 10;
/// `integer` is microseconds since midnight.
pub const DATAC_TIME: DatacKind = 11;
/// `integer` is microseconds.
pub const DATAC_DURATION: DatacKind = 12;
/// `integer` is days since 1970-01-01.
pub const DATAC_DATE: DatacKind = 13;
/// `integer` is microseconds since 1970-01-01T00:00:00Z.
pub const DATAC_DATETIME: DatacKind = 14;
/// `string` is the member's name; `integer` is its number, which a rename keeps.
pub const DATAC_ENUM: DatacKind = 15;
/// `(uint64_t)integer` has a bit for each member's number; `count` members are its elements.
pub const DATAC_FLAGS: DatacKind = 16;
/// `count` elements.
pub const DATAC_LIST: DatacKind = 17;
/// `count` entries.
pub const DATAC_MAP: DatacKind = 18;
/// `count` fields.
pub const DATAC_STRUCT: DatacKind = 19;
/// `count` fields; `string` and `integer` are the variant's name and number.
pub const DATAC_UNION: DatacKind = 20;
/// `count` fields; `string` is the name of the row's table.
pub const DATAC_ROW: DatacKind = 21;
/// A `ref` or a `soft`; `string` is the name of the table that it points into.
pub const DATAC_REF: DatacKind = 22;
/// A `local`.
pub const DATAC_LOCAL: DatacKind = 23;
/// `string` is the tag's full name.
pub const DATAC_TAG: DatacKind = 24;
/// `count` points; `integer` is 0 for linear, 1 for constant and 2 for cubic.
pub const DATAC_CURVE: DatacKind = 25;
/// `string` is the expression as it was written.
pub const DATAC_CONDITION: DatacKind = 26;

/// The most parts that a key has.
pub const DATAC_MAX_KEY_PARTS: usize = 8;
const _: () = assert!(DATAC_MAX_KEY_PARTS == MAX_KEY_PARTS);

/// A part of a key, a value to search an index for, or a variable's value.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DatacScalar {
    pub kind: DatacKind,
    pub integer: i64,
    pub real: f64,
    pub string: DatacString,
}

/// A `bool`.
#[unsafe(no_mangle)]
pub extern "C" fn datac_bool(value: bool) -> DatacScalar {
    DatacScalar::whole(DATAC_BOOL, value.into())
}

/// An integer. In a key or an index it also stands for an enum's number, a time, a duration or a date.
#[unsafe(no_mangle)]
pub extern "C" fn datac_int(value: i64) -> DatacScalar {
    DatacScalar { real: value as f64, ..DatacScalar::whole(DATAC_INT, value) }
}

/// An integer that may be above `INT64_MAX`.
#[unsafe(no_mangle)]
pub extern "C" fn datac_uint(value: u64) -> DatacScalar {
    DatacScalar { real: value as f64, ..DatacScalar::whole(DATAC_UINT, value as i64) }
}

/// An `f32` or an `f64`.
#[unsafe(no_mangle)]
pub extern "C" fn datac_float(value: f64) -> DatacScalar {
    DatacScalar { real: value, ..DatacScalar::whole(DATAC_FLOAT, 0) }
}

/// The `fixed` number `bits` / 2^32.
#[unsafe(no_mangle)]
pub extern "C" fn datac_fixed(bits: i64) -> DatacScalar {
    DatacScalar { real: Fixed::from_bits(bits).to_f64(), ..DatacScalar::whole(DATAC_FIXED, bits) }
}

/// A string, a tag or the name of an enum's member. It points at `text` and does not copy it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_string(text: *const c_char) -> DatacScalar {
    let string = DatacString { data: text, size: c_bytes(text).len() };
    DatacScalar { string, ..DatacScalar::whole(DATAC_STRING, 0) }
}

impl Default for DatacScalar {
    fn default() -> Self {
        Self::whole(DATAC_NONE, 0)
    }
}

impl DatacScalar {
    pub(crate) fn whole(kind: DatacKind, integer: i64) -> Self {
        Self { kind, integer, real: 0.0, string: DatacString::default() }
    }

    pub(crate) fn text(kind: DatacKind, text: &str, integer: i64) -> Self {
        Self { string: text.into(), ..Self::whole(kind, integer) }
    }

    pub(crate) fn from_key_part(part: KeyPart<'_>, column: ColumnInfo<'_>) -> Self {
        let Some(number) = part.as_int() else {
            return Self::text(DATAC_STRING, part.as_str().unwrap_or_default(), 0);
        };
        let member = column.ty().choice().and_then(|choice| choice.member_with_value(number as i32));
        match (member, column.ty().kind()) {
            (Some(member), _) => Self::text(DATAC_ENUM, member.name(), number as i64),
            (None, Kind::Bool) => datac_bool(number != 0),
            (None, Kind::U8 | Kind::U16 | Kind::U32 | Kind::U64) => datac_uint(number as u64),
            (None, _) => datac_int(number as i64),
        }
    }

    /// A number of the wrong kind for a `fixed` column finds nothing, where its bits would find wrong rows.
    unsafe fn to_key_part(self, column: ColumnInfo<'_>) -> Option<KeyPart<'static>> {
        let kind = column.ty().kind();
        let holds_text = matches!(kind, Kind::String | Kind::Tag | Kind::Asset | Kind::Variable);
        match self.kind {
            DATAC_STRING if kind == Kind::Enum => column.parse(self.string.as_str()?),
            DATAC_STRING | DATAC_TAG if holds_text => self.string.as_str().map(Into::into),
            _ if holds_text || (kind == Kind::Fixed) != (self.kind == DATAC_FIXED) => None,
            DATAC_UINT => Some((self.integer as u64).into()),
            DATAC_FLOAT => Some(self.real.into()),
            DATAC_FIXED => Some(Fixed::from_bits(self.integer).into()),
            DATAC_BOOL | DATAC_INT | DATAC_TIME..=DATAC_ENUM => Some(self.integer.into()),
            _ => None,
        }
    }

    pub(crate) fn from_variable(variable: Variable<'_>) -> Self {
        match variable {
            Variable::Bool(value) => datac_bool(value),
            Variable::Int(value) => datac_int(value),
            Variable::Float(value) => datac_float(value),
            Variable::Fixed(value) => datac_fixed(value.to_bits()),
            Variable::Str(text) => Self::text(DATAC_STRING, text, 0),
            _ => Self::whole(DATAC_UNRECOGNIZED, 0),
        }
    }

    pub(crate) unsafe fn to_variable(self) -> Option<Variable<'static>> {
        match self.kind {
            DATAC_BOOL => Some(Variable::Bool(self.integer != 0)),
            DATAC_INT | DATAC_TIME..=DATAC_DATETIME => Some(Variable::Int(self.integer)),
            DATAC_UINT if self.integer >= 0 => Some(Variable::Int(self.integer)),
            DATAC_FLOAT => Some(Variable::Float(self.real)),
            DATAC_FIXED => Some(Variable::Fixed(Fixed::from_bits(self.integer))),
            // Not `DATAC_ENUM`, which has the member's present name, where conditions compare its first.
            DATAC_STRING | DATAC_TAG => self.string.as_str().map(Variable::Str),
            _ => None,
        }
    }
}

/// The caller's scalars as the leading parts of a key or of an indexed value.
pub(crate) struct Parts {
    parts: [KeyPart<'static>; MAX_KEY_PARTS],
    count: usize,
}

impl Parts {
    pub(crate) unsafe fn read<'a>(
        first: *const DatacScalar,
        count: usize,
        mut columns: impl Iterator<Item = ColumnInfo<'a>>,
    ) -> Option<Self> {
        let (given, mut parts) = (elements(first, count), [KeyPart::from(0); MAX_KEY_PARTS]);
        for (position, scalar) in given.iter().enumerate() {
            *parts.get_mut(position)? = scalar.to_key_part(columns.next()?)?;
        }
        (!given.is_empty()).then_some(Self { parts, count: given.len() })
    }

    pub(crate) fn as_slice(&self) -> &[KeyPart<'static>] {
        self.parts.get(..self.count).unwrap_or_default()
    }
}
