//! Lists, maps and flags of generated types.

use core::fmt;
use core::marker::PhantomData;

use super::{Linked, Place, Ref, Soft, Stored};
use crate::cursor::Elements;
use crate::{AsKey, KeyPart, Tag};

/// A `list`. Its elements read as `T` does.
pub struct List<'a, T> {
    elements: Elements<'a>,
    slots: &'a [u16],
    element: PhantomData<T>,
}

impl<T> Clone for List<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for List<'_, T> {}

impl<'a, T: Stored<'a>> List<'a, T> {
    /// How many elements it has.
    #[inline]
    pub fn len(self) -> usize {
        self.elements.len
    }

    /// Whether it has none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at this position.
    #[inline]
    pub fn get(self, index: usize) -> Option<T::Value> {
        self.elements.get(index).map(|cursor| T::read(Place { cursor, slots: self.slots }))
    }

    /// The elements, in order.
    #[inline]
    pub fn iter(self) -> Iter<'a, T> {
        Iter(self)
    }
}

impl<'a, T: Stored<'a>> Stored<'a> for List<'a, T> {
    type Value = Self;

    #[inline]
    fn size(_: Place<'a>) -> usize {
        8
    }

    #[inline]
    fn read(place: Place<'a>) -> Self {
        Self { elements: place.cursor.elements(T::size(place)), slots: place.slots, element: PhantomData }
    }
}

impl<'a, T: Stored<'a>> IntoIterator for List<'a, T> {
    type Item = T::Value;
    type IntoIter = Iter<'a, T>;

    #[inline]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<'a, T: Stored<'a, Value: fmt::Debug>> fmt::Debug for List<'a, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The elements of a list, or the entries of a map.
pub struct Iter<'a, T>(List<'a, T>);

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self(self.0)
    }
}

impl<'a, T: Stored<'a>> Iterator for Iter<'a, T> {
    type Item = T::Value;

    #[inline]
    fn next(&mut self) -> Option<T::Value> {
        self.0.elements.next().map(|cursor| T::read(Place { cursor, slots: self.0.slots }))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.elements.size_hint()
    }
}

impl<'a, T: Stored<'a>> ExactSizeIterator for Iter<'a, T> {}

impl<'a, K: Stored<'a>, V: Stored<'a>> Stored<'a> for (K, V) {
    type Value = (K::Value, V::Value);

    #[inline]
    fn size(place: Place<'a>) -> usize {
        K::size(place) + V::size(place)
    }

    #[inline]
    fn read(place: Place<'a>) -> Self::Value {
        (K::read(place), V::read(place.skip(K::size(place))))
    }
}

/// A `map`: its entries, in source order.
pub type Map<'a, K, V> = List<'a, (K, V)>;

impl<'a, K: MapKey<'a>, V: Stored<'a>> List<'a, (K, V)> {
    /// The value for this key, which for a reference is the key of its row. A large map has an index.
    pub fn find(self, key: impl AsKey) -> Option<V::Value> {
        let place = |cursor| Place { cursor, slots: self.slots };
        let place = place(
            key.with_parts(|parts| self.elements.find_entry(parts, |entry| K::is(place(entry), parts)))?,
        );
        Some(V::read(place.skip(K::size(place))))
    }
}

/// A type that a map's keys can have.
pub trait MapKey<'a>: Stored<'a> {
    /// Whether the key that lies at `place` has these parts.
    fn is(place: Place<'a>, parts: &[KeyPart<'_>]) -> bool;
}

macro_rules! plain_map_keys {
    ($($ty:ty),*) => {$(
        impl<'a> MapKey<'a> for $ty {
            fn is(place: Place<'a>, parts: &[KeyPart<'_>]) -> bool {
                parts == [Self::read(place).into()]
            }
        }
    )*};
}

plain_map_keys!(i8, i16, i32, i64, u8, u16, u32, u64, &'a str, Tag<'a>);

impl<'a, E: EnumType + Stored<'a>> MapKey<'a> for E {
    fn is(place: Place<'a>, parts: &[KeyPart<'_>]) -> bool {
        <i32 as MapKey>::is(place, parts)
    }
}

impl<'a, T: Linked<'a>> MapKey<'a> for Soft<'a, T> {
    fn is(place: Place<'a>, parts: &[KeyPart<'_>]) -> bool {
        Self::read(place).key().is(parts)
    }
}

impl<'a, T: Linked<'a>> MapKey<'a> for Ref<T> {
    fn is(place: Place<'a>, parts: &[KeyPart<'_>]) -> bool {
        Soft::<T>::is(place, parts)
    }
}

/// A generated enum.
pub trait EnumType: Copy {
    /// The member that is stored as this number.
    fn from_number(number: i32) -> Self;

    /// The number that the member is stored as.
    fn number(self) -> i32;
}

/// `flags`: a set of the members of `E`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Flags<E> {
    bits: u64,
    member: PhantomData<E>,
}

impl<E: EnumType> Flags<E> {
    /// The set in which bit `n` stands for the member numbered `n`.
    pub const fn from_bits(bits: u64) -> Self {
        Self { bits, member: PhantomData }
    }

    /// Bit `n` is set if the member numbered `n` is present.
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// Whether the member is present.
    #[inline]
    pub fn contains(self, member: E) -> bool {
        self.bits.checked_shr(member.number() as u32).is_some_and(|bits| bits & 1 != 0)
    }

    /// Whether no member is.
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// The members that are present, by number.
    pub fn iter(self) -> impl Iterator<Item = E> + Clone {
        (0..64).filter(move |bit| self.bits >> bit & 1 != 0).map(E::from_number)
    }
}

impl<E: EnumType + fmt::Debug> fmt::Debug for Flags<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl<'a, E: EnumType> Stored<'a> for Flags<E> {
    type Value = Self;

    #[inline]
    fn size(_: Place<'a>) -> usize {
        8
    }

    #[inline]
    fn read(place: Place<'a>) -> Self {
        Self::from_bits(u64::read(place))
    }
}
