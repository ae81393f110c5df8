//! References between rows of generated types.

use core::marker::PhantomData;

use super::{Place, Stored};
use crate::{Key, Table};

/// A generated row type.
pub trait RowType<'a>: Sized {
    /// The slot that its table is bound to.
    const TABLE: usize;

    /// The row that starts at `place`.
    fn at(place: Place<'a>) -> Self;
}

/// What a reference points at: a row type, or a generated choice between several.
pub trait Linked<'a>: Sized {
    /// The slots of the tables that the reference lists.
    const TABLES: &'static [usize];

    /// The row at `place`, in the table at this position in the list.
    fn linked(which: usize, place: Place<'a>) -> Self;
}

impl<'a, R: RowType<'a>> Linked<'a> for R {
    const TABLES: &'static [usize] = &[R::TABLE];

    #[inline]
    fn linked(_: usize, place: Place<'a>) -> Self {
        R::at(place)
    }
}

/// What a `soft` reference points at when none of its tables ships to this target. It is never found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unshipped;

impl<'a> Linked<'a> for Unshipped {
    const TABLES: &'static [usize] = &[];

    fn linked(_: usize, _: Place<'a>) -> Self {
        Self
    }
}

/// A `soft` reference: a key whose row may be in a chunk that is not mounted.
pub struct Soft<'a, T> {
    place: Place<'a>,
    target: PhantomData<T>,
}

impl<T> Clone for Soft<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Soft<'_, T> {}

impl<'a, T: Linked<'a>> Soft<'a, T> {
    /// The row, if it is mounted.
    #[inline]
    pub fn get(self) -> Option<T> {
        let row = self.place.cursor.linked_row(self.table())?;
        Some(T::linked(self.which(), self.place.with(row.cursor)))
    }

    /// The key, whether or not its row is mounted.
    pub fn key(self) -> Key<'a> {
        self.place.cursor.linked_key(self.table())
    }

    #[inline]
    fn which(self) -> usize {
        if T::TABLES.len() > 1 { self.place.cursor.skip(4).byte().into() } else { 0 }
    }

    #[inline]
    fn table(self) -> Table<'a> {
        self.place.table(T::TABLES.get(self.which()).copied().unwrap_or(usize::MAX))
    }
}

impl<'a, T: Linked<'a>> core::fmt::Debug for Soft<'a, T> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Soft").field(&self.key()).finish()
    }
}

impl<'a, T: Linked<'a>> Stored<'a> for Soft<'a, T> {
    type Value = Self;

    #[inline]
    fn size(_: Place<'a>) -> usize {
        if T::TABLES.len() > 1 { 5 } else { 4 }
    }

    #[inline]
    fn read(place: Place<'a>) -> Self {
        Self { place, target: PhantomData }
    }
}

/// Reads as the row `T` that a `ref` points at. datac proves that the row ships with the reference.
pub struct Ref<T>(PhantomData<T>);

impl<'a, T: Linked<'a>> Stored<'a> for Ref<T> {
    type Value = T;

    #[inline]
    fn size(place: Place<'a>) -> usize {
        Soft::<T>::size(place)
    }

    #[inline]
    fn read(place: Place<'a>) -> T {
        Soft::<T>::read(place).get().unwrap_or_else(|| T::linked(0, place.blank()))
    }
}
