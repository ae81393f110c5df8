//! How each plain type is read.

use core::marker::PhantomData;

use super::Place;
use crate::{Condition, Curve, Date, DateTime, Duration, Fixed, Tag, Text, Time};

/// A type as a pack stores it.
pub trait Stored<'a> {
    /// What reading it gives.
    type Value;

    /// The bytes that one value takes, in the pack that `place` is in.
    fn size(place: Place<'a>) -> usize;

    /// Reads the value that lies at `place`.
    fn read(place: Place<'a>) -> Self::Value;
}

macro_rules! stored {
    ($($ty:ty, $size:expr, |$cursor:ident| $read:expr;)*) => {$(
        impl<'a> Stored<'a> for $ty {
            type Value = Self;

            #[inline]
            fn size(_: Place<'a>) -> usize {
                $size
            }

            #[inline]
            fn read(place: Place<'a>) -> Self {
                let $cursor = place.cursor;
                $read
            }
        }
    )*};
}

macro_rules! stored_numbers {
    ($($ty:ty)*) => {
        stored! { $($ty, size_of::<$ty>(), |cursor| <$ty>::from_le_bytes(cursor.array());)* }
    };
}

stored_numbers!(i8 i16 i32 i64 u8 u16 u32 u64 f32 f64);

stored! {
    bool, 1, |cursor| cursor.byte() != 0;
    &'a str, 8, |cursor| cursor.str();
    Text<'a>, 24, |cursor| cursor.text();
    Tag<'a>, 8, |cursor| Tag::new(cursor.str());
    Curve<'a>, 9, |cursor| cursor.curve();
    Condition<'a>, 16, |cursor| cursor.condition();
    Fixed, 8, |cursor| Fixed::from_bits(i64::from_le_bytes(cursor.array()));
    Time, 8, |cursor| Time::from_micros(i64::from_le_bytes(cursor.array()));
    Duration, 8, |cursor| Duration::from_micros(i64::from_le_bytes(cursor.array()));
    Date, 4, |cursor| Date::from_unix_days(i32::from_le_bytes(cursor.array()));
    DateTime, 8, |cursor| DateTime::from_unix_micros(i64::from_le_bytes(cursor.array()));
}

impl<'a, T: Stored<'a>> Stored<'a> for Option<T> {
    type Value = Option<T::Value>;

    #[inline]
    fn size(place: Place<'a>) -> usize {
        1 + T::size(place)
    }

    #[inline]
    fn read(place: Place<'a>) -> Self::Value {
        (place.cursor.byte() != 0).then(|| T::read(place.skip(1)))
    }
}

/// Reads as `T`, which lies elsewhere in the row: the element that a `local` names, or an optional struct.
pub struct Indirect<T>(PhantomData<T>);

impl<'a, T: Stored<'a>> Stored<'a> for Indirect<T> {
    type Value = T::Value;

    #[inline]
    fn size(_: Place<'a>) -> usize {
        4
    }

    #[inline]
    fn read(place: Place<'a>) -> T::Value {
        T::read(place.with(place.cursor.follow()))
    }
}
