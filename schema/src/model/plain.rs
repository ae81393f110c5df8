//! The types whose values fit in 64 bits.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Int {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

impl Int {
    #[inline]
    pub fn range(self) -> RangeInclusive<i128> {
        let bits = Plain::Int(self).size() as u32 * 8;
        if self.is_signed() { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1 << bits) - 1 }
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The number that these bits stand for.
    #[inline]
    pub fn widen(self, bits: u64) -> i128 {
        if self == Self::U64 { bits.into() } else { (bits as i64).into() }
    }
}

/// A type whose values are 64 bits: a float as an `f64`, and everything else as an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Plain {
    Bool,
    Int(Int),
    F32,
    F64,
    Fixed,
    Time,
    Duration,
    Date,
    DateTime,
}

impl Plain {
    pub const ALL: [(Self, &str); 16] = [
        (Self::Bool, "bool"),
        (Self::Int(Int::I8), "i8"),
        (Self::Int(Int::I16), "i16"),
        (Self::Int(Int::I32), "i32"),
        (Self::Int(Int::I64), "i64"),
        (Self::Int(Int::U8), "u8"),
        (Self::Int(Int::U16), "u16"),
        (Self::Int(Int::U32), "u32"),
        (Self::Int(Int::U64), "u64"),
        (Self::F32, "f32"),
        (Self::F64, "f64"),
        (Self::Fixed, "fixed"),
        (Self::Time, "time"),
        (Self::Duration, "duration"),
        (Self::Date, "date"),
        (Self::DateTime, "datetime"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// Its bytes in a pack.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::Int(Int::I8 | Int::U8) => 1,
            Self::Int(Int::I16 | Int::U16) => 2,
            Self::Int(Int::I32 | Int::U32) | Self::F32 | Self::Date => 4,
            _ => 8,
        }
    }

    #[inline]
    pub fn is_number(self) -> bool {
        matches!(self, Self::Int(_) | Self::F32 | Self::F64 | Self::Fixed)
    }

    #[inline]
    pub fn compare(self, left: u64, right: u64) -> Ordering {
        match self {
            Self::Int(Int::U64) => left.cmp(&right),
            Self::F32 | Self::F64 => {
                f64::from_bits(left).partial_cmp(&f64::from_bits(right)).unwrap_or(Ordering::Equal)
            }
            _ => (left as i64).cmp(&(right as i64)),
        }
    }

    #[inline]
    pub fn is_within(self, bits: u64, least: Option<u64>, most: Option<u64>) -> bool {
        least.is_none_or(|least| self.compare(bits, least).is_ge())
            && most.is_none_or(|most| self.compare(bits, most).is_le())
    }
}
