//! The containers that generated code gives, such as [`List`] and [`Soft`].

mod containers;
mod id;
mod references;
mod stored;
mod tables;

pub use containers::{Flags, Iter, List, Map};
pub use id::{Id, NotAnId};
pub use references::{Ref, Soft, Unshipped};
pub use tables::{Found, Rows};
// Code that an earlier release generated calls these, so they stay; games are not to.
#[doc(hidden)]
pub use {
    crate::bind::{Expect, What},
    containers::{EnumType, MapKey},
    id::TableType,
    references::{Linked, RowType},
    stored::{Indirect, Stored},
    tables::{Bound, BoundTable},
};

use crate::bind::ABSENT;
use crate::cursor::Cursor;
use crate::{Database, Handle, Row, Table};

#[inline]
fn slot_value(slots: &[u16], slot: usize) -> usize {
    slots.get(slot).copied().unwrap_or(ABSENT).into()
}

/// Where a value lies. Two places are equal when they are the same value in the same pack.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Place<'a> {
    cursor: Cursor<'a>,
    slots: &'a [u16],
}

impl<'a> Place<'a> {
    /// Where a default row lies. Its slots are all zero.
    pub fn nowhere(slots: &'a [u16]) -> Self {
        Self { cursor: Cursor::blank(&Database::CLOSED), slots }
    }

    /// Whether all that is read here is zero or empty.
    pub fn is_nowhere(self) -> bool {
        self.cursor.data.is_empty()
    }

    /// Reads the field that is bound to this slot.
    #[inline]
    pub fn field<T: Stored<'a>>(self, slot: usize) -> T::Value {
        T::read(self.skip(self.slot(slot)))
    }

    /// Reads a field, or where the pack lacks it the value that `fallback` encodes.
    #[inline]
    pub fn field_or<T: Stored<'a>>(self, slot: usize, fallback: &'static [u8]) -> T::Value {
        T::read(match self.slot(slot) {
            offset if offset != usize::from(ABSENT) => self.skip(offset),
            _ => self.with(Cursor { data: fallback, ..Cursor::blank(self.cursor.database) }),
        })
    }

    /// What a slot is bound to: for a struct, its size.
    #[inline]
    pub fn slot(self, slot: usize) -> usize {
        slot_value(self.slots, slot)
    }

    /// The number of the union's variant here, and where its fields lie.
    #[inline]
    pub fn variant(self) -> (i32, Self) {
        (i32::from_le_bytes(self.cursor.array()), self.with(self.cursor.skip(4).follow()))
    }

    /// The row that starts here, in the table that is bound to this slot.
    pub fn row(self, table_slot: usize) -> Row<'a> {
        Row { cursor: self.cursor, table: self.slot(table_slot) }
    }

    /// The handle of the row that starts here.
    pub fn handle(self, table_slot: usize) -> Handle {
        self.row(table_slot).handle().unwrap_or(Handle::from_bytes([0; 16]))
    }

    fn identity(self) -> Option<(*const u8, usize)> {
        (!self.is_nowhere()).then_some((self.cursor.data.as_ptr(), self.cursor.at))
    }

    #[inline]
    fn table(self, slot: usize) -> Table<'a> {
        Table::new(self.cursor.database, self.slot(slot))
    }

    #[inline]
    fn with(self, cursor: Cursor<'a>) -> Self {
        Self { cursor, ..self }
    }

    #[inline]
    fn skip(self, bytes: usize) -> Self {
        self.with(self.cursor.skip(bytes))
    }

    #[inline]
    fn blank(self) -> Self {
        self.with(Cursor::blank(self.cursor.database))
    }
}

impl PartialEq for Place<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Place<'_> {}

impl core::hash::Hash for Place<'_> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
