//! Keys: what a caller looks a row up by, and what a row or a reference stores.

use core::cmp::Ordering;
use core::fmt;

use crate::bytes::{are_equal, array, pooled, u16_at, u64_at, utf8};
use crate::format::archive::column;
use crate::format::{KEY_PART_SIZE, MAX_KEY_PARTS, hash_parts};
use crate::schema::Kind;
use crate::{Date, DateTime, Duration, Fixed, Tag, Time};

/// One part of a key, or an indexed value. Strings are compared exactly; packs hold keys in Unicode
/// normal form C.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct KeyPart<'a>(pub(crate) Part<'a>);

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Part<'a> {
    Int(i128),
    Float(f64),
    Str(&'a [u8]),
    /// Only a caller gives one. A stored `fixed` reads as its bits.
    Fixed(Fixed),
}

impl<'a> KeyPart<'a> {
    /// The part, if it is a string.
    pub fn as_str(self) -> Option<&'a str> {
        match self.0 {
            Part::Str(bytes) => Some(utf8(bytes)),
            _ => None,
        }
    }

    /// The part, if it is an integer, or the number that an enum's member is stored as.
    pub fn as_int(self) -> Option<i128> {
        match self.0 {
            Part::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The bytes of a key that is one string.
    #[inline(always)]
    pub(crate) fn lone_string(key: &[Self]) -> Option<&'a [u8]> {
        if let [Self(Part::Str(bytes))] = key { Some(bytes) } else { None }
    }

    /// Reads a value of this kind from a table's data.
    #[doc(hidden)]
    #[inline]
    pub fn read(data: &'a [u8], at: usize, kind: Kind) -> Self {
        Self(match kind {
            _ if kind.is_string() => Part::Str(pooled(data, at)),
            Kind::I32 | Kind::Enum | Kind::Date => Part::Int(i32::from_le_bytes(array(data, at)).into()),
            Kind::U32 => Part::Int(u32::from_le_bytes(array(data, at)).into()),
            Kind::Bool | Kind::U8 => Part::Int(u8::from_le_bytes(array(data, at)).into()),
            Kind::I8 => Part::Int(i8::from_le_bytes(array(data, at)).into()),
            Kind::I16 => Part::Int(i16::from_le_bytes(array(data, at)).into()),
            Kind::U16 => Part::Int(u16_at(data, at).into()),
            Kind::U64 => Part::Int(u64_at(data, at).into()),
            Kind::F32 => Part::Float(f32::from_le_bytes(array(data, at)).into()),
            Kind::F64 => Part::Float(f64::from_le_bytes(array(data, at))),
            _ => Part::Int((u64_at(data, at) as i64).into()),
        })
    }

    /// The caller's number as a column of this kind holds it: no `f32` equals the `f64` 0.1, and a
    /// `fixed` 5 is not stored as 5.
    pub(crate) fn as_stored(self, kind: Kind) -> Self {
        Self(match (self.0, kind) {
            (Part::Fixed(number), Kind::Fixed) => Part::Int(number.to_bits().into()),
            (Part::Int(number), Kind::Fixed) => Part::Int(number << 32),
            (Part::Float(number), Kind::Fixed) => {
                let steps = number * Fixed::ONE.to_bits() as f64;
                // Truncation leaves under one step, which is then rounded.
                let whole = steps as i128;
                Part::Int(whole.saturating_add(((steps - whole as f64) * 2.0) as i128))
            }
            (Part::Fixed(number), _) => return Self::from(number.to_f64()).as_stored(kind),
            (Part::Float(number), Kind::F32) => Part::Float((number as f32).into()),
            (part, _) => part,
        })
    }

    /// Orders a stored value against one that a caller gave, who may write `5` for `5.0`.
    pub(crate) fn compare(self, other: KeyPart<'_>) -> Ordering {
        let ordering = match (self.0, other.0) {
            (Part::Float(stored), Part::Int(given)) => stored.partial_cmp(&(given as i64 as f64)),
            (Part::Int(stored), Part::Float(given)) => (stored as i64 as f64).partial_cmp(&given),
            (stored, given) => stored.partial_cmp(&given),
        };
        ordering.unwrap_or(Ordering::Less)
    }
}

impl fmt::Debug for KeyPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Part::Int(number) => number.fmt(f),
            Part::Float(number) => number.fmt(f),
            Part::Fixed(number) => number.fmt(f),
            Part::Str(bytes) => utf8(bytes).fmt(f),
        }
    }
}

impl fmt::Display for KeyPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Part::Str(bytes) => f.pad(utf8(bytes)),
            _ => fmt::Debug::fmt(self, f),
        }
    }
}

macro_rules! key_parts {
    ($($ty:ty: |$value:ident| $part:expr;)*) => {$(
        impl<'a> From<$ty> for KeyPart<'a> {
            #[inline]
            fn from($value: $ty) -> Self {
                Self($part)
            }
        }
    )*};
}

key_parts! {
    bool: |value| Part::Int(value.into());
    i8: |value| Part::Int(value.into());
    i16: |value| Part::Int(value.into());
    i32: |value| Part::Int(value.into());
    i64: |value| Part::Int(value.into());
    u8: |value| Part::Int(value.into());
    u16: |value| Part::Int(value.into());
    u32: |value| Part::Int(value.into());
    u64: |value| Part::Int(value.into());
    f32: |value| Part::Float(value.into());
    f64: |value| Part::Float(value);
    &'a str: |value| Part::Str(value.as_bytes());
    Tag<'a>: |value| Part::Str(value.as_str().as_bytes());
    Fixed: |value| Part::Fixed(value);
    Time: |value| Part::Int(value.as_micros().into());
    Duration: |value| Part::Int(value.as_micros().into());
    Date: |value| Part::Int(value.unix_days().into());
    DateTime: |value| Part::Int(value.unix_micros().into());
}

/// Something that names a row: one part, a tuple or slice of parts, or a stored [`Key`].
pub trait AsKey {
    /// Calls `use_parts` with the key's parts.
    fn with_parts<R>(self, use_parts: impl FnOnce(&[KeyPart<'_>]) -> R) -> R;
}

impl<'a, T: Into<KeyPart<'a>>> AsKey for T {
    #[inline]
    fn with_parts<R>(self, use_parts: impl FnOnce(&[KeyPart<'_>]) -> R) -> R {
        use_parts(&[self.into()])
    }
}

impl AsKey for &[KeyPart<'_>] {
    #[inline]
    fn with_parts<R>(self, use_parts: impl FnOnce(&[KeyPart<'_>]) -> R) -> R {
        use_parts(self)
    }
}

macro_rules! tuple_keys {
    ($(($($part:ident $position:tt),*))*) => {$(
        impl<'a, $($part: Into<KeyPart<'a>>),*> AsKey for ($($part,)*) {
            #[inline]
            fn with_parts<R>(self, use_parts: impl FnOnce(&[KeyPart<'_>]) -> R) -> R {
                use_parts(&[$(self.$position.into()),*])
            }
        }
    )*};
}

tuple_keys! {
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}

/// A key as a pack holds it, in a row or spelled out by a reference.
#[derive(Clone, Copy, Default)]
pub struct Key<'a> {
    /// The archived columns of the table's key.
    pub(crate) columns: &'a [u8],
    pub(crate) data: &'a [u8],
    pub(crate) at: usize,
    pub(crate) spelled_out: bool,
}

impl<'a> Key<'a> {
    /// The parts, in order. A row of a table with no key has none.
    pub fn parts(self) -> impl ExactSizeIterator<Item = KeyPart<'a>> + Clone {
        (0..self.part_count()).map(move |position| self.part(position))
    }

    /// The key, if it is one string.
    pub fn as_str(self) -> Option<&'a str> {
        (self.part_count() == 1).then(|| self.part(0))?.as_str()
    }

    /// The key, if it is one integer.
    pub fn as_int(self) -> Option<i128> {
        (self.part_count() == 1).then(|| self.part(0))?.as_int()
    }

    #[inline]
    fn part_count(self) -> usize {
        (self.columns.len() / column::SIZE).min(MAX_KEY_PARTS)
    }

    /// Out of line, so that a game carries one copy.
    #[inline(never)]
    fn part(&self, position: usize) -> KeyPart<'a> {
        let (at, kind) = self.column(position);
        KeyPart::read(self.data, at, kind)
    }

    /// Where a part lies, and its kind.
    #[inline]
    fn column(&self, position: usize) -> (usize, Kind) {
        let entry = position * column::SIZE;
        let kind = Kind::from_number(u16_at(self.columns, entry + column::KIND).into());
        // A spelled-out integer is widened to 64 bits, so its low bytes read as the narrow type does.
        let offset = match self.spelled_out {
            true => position * KEY_PART_SIZE,
            false => u16_at(self.columns, entry + column::OFFSET).into(),
        };
        (self.at.wrapping_add(offset), kind)
    }

    #[inline]
    pub(crate) fn is(self, parts: &[KeyPart<'_>]) -> bool {
        self.part_count() == parts.len()
            && parts.iter().enumerate().all(|(position, part)| match (part.0, self.column(position)) {
                (Part::Str(given), (at, Kind::String)) => are_equal(pooled(self.data, at), given),
                (Part::Int(given), (at, Kind::I32)) => {
                    given == i32::from_le_bytes(array(self.data, at)).into()
                }
                _ => self.part(position) == *part,
            })
    }

    /// Compares the leading parts only, so that a prefix of a composite value finds all that share it.
    pub(crate) fn compare<'b>(self, parts: impl Iterator<Item = KeyPart<'b>>) -> Ordering {
        let mut orderings = self.parts().zip(parts).map(|(stored, given)| stored.compare(given));
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    }

    #[inline(never)]
    pub(crate) fn hash(self) -> u64 {
        hash_parts(self.parts())
    }
}

impl AsKey for Key<'_> {
    fn with_parts<R>(self, use_parts: impl FnOnce(&[KeyPart<'_>]) -> R) -> R {
        let mut parts = [KeyPart(Part::Int(0)); MAX_KEY_PARTS];
        for (part, stored) in parts.iter_mut().zip(self.parts()) {
            *part = stored;
        }
        use_parts(&parts[..self.part_count()])
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.parts().eq(other.parts())
    }
}

/// The parts, joined by `|`.
impl fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, part) in self.parts().enumerate() {
            f.write_str(if position == 0 { "" } else { "|" })?;
            part.fmt(f)?;
        }
        Ok(())
    }
}

impl fmt::Debug for Key<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.parts()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_of_any_type_compares_by_value() {
        let order = |bits: i64, given: KeyPart<'_>| KeyPart::from(bits).compare(given.as_stored(Kind::Fixed));
        assert!(order(5 << 32, 5.into()).is_eq() && order(6, 5.into()).is_lt());
        assert!(order(429_496_730, 0.1.into()).is_eq() && order(-429_496_730, (-0.1).into()).is_eq());
        assert!(order(7, Fixed::from_bits(7).into()).is_eq());
        assert!(
            order(i64::MAX, u64::MAX.into()).is_lt() && order(i64::MIN, f64::NEG_INFINITY.into()).is_gt()
        );
        assert!(KeyPart::from(5).compare(KeyPart::from(Fixed::from_int(5)).as_stored(Kind::I32)).is_eq());
    }
}
