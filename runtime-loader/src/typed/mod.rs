//! What generated code is made of. Games meet the containers here, such as [`List`] and [`Soft`]; the
//! rest is called by generated code alone.

mod containers;
mod references;
mod stored;

pub use containers::{EnumType, Flags, Iter, List, Map, MapKey};
pub use references::{Linked, Ref, RowType, Soft};
pub use stored::{Indirect, Stored};

pub use crate::bind::Expect;
use crate::bind::{ABSENT, bind};
use crate::cursor::Cursor;
use crate::{AsKey, Database, Error, Handle, Index, Matches, Row, Table};

/// A database, with the slots that generated code bound to it.
#[derive(Clone)]
pub struct Bound<'a, const SLOTS: usize> {
    database: Database<'a>,
    slots: [u16; SLOTS],
}

impl<'a, const SLOTS: usize> Bound<'a, SLOTS> {
    /// Checks the database's schema against what the generated code expects.
    pub fn new(database: Database<'a>, expected: &[Expect; SLOTS]) -> Result<Self, Error> {
        let mut slots = [ABSENT; SLOTS];
        bind(database.schema(), expected, &mut slots)?;
        Ok(Self { database, slots })
    }

    /// The database.
    pub fn database(&self) -> &Database<'a> {
        &self.database
    }

    /// Mounts a pack. All the packs of a build share a schema, so the slots stay good.
    pub fn mount(&mut self, pack: &'a [u8]) -> Result<(), Error> {
        self.database.mount(pack)
    }

    /// Unmounts a chunk.
    pub fn unmount(&mut self, chunk: &str) -> Result<(), Error> {
        self.database.unmount(chunk)
    }

    /// Unmounts every language pack.
    pub fn unmount_languages(&mut self) {
        self.database.unmount_languages();
    }

    /// The table that is bound to this slot.
    #[inline]
    pub fn table(&self, slot: usize) -> BoundTable<'_> {
        Place { cursor: Cursor::blank(&self.database), slots: &self.slots }.table(slot)
    }
}

/// A table whose rows come as generated types.
#[derive(Clone, Copy)]
pub struct BoundTable<'a> {
    table: Table<'a>,
    slots: &'a [u16],
}

impl<'a> BoundTable<'a> {
    /// The table, for reading by name.
    pub fn untyped(self) -> Table<'a> {
        self.table
    }

    /// The row with this key.
    #[inline]
    pub fn get<R: RowType<'a>>(self, key: impl AsKey) -> Option<R> {
        self.table.get(key).map(|row| typed_row(row, self.slots))
    }

    /// The row that a handle names.
    pub fn resolve<R: RowType<'a>>(self, handle: Handle) -> Option<R> {
        self.table.resolve(handle).map(|row| typed_row(row, self.slots))
    }

    /// The row at this position.
    pub fn row<R: RowType<'a>>(self, position: usize) -> Option<R> {
        self.table.row(position).map(|row| typed_row(row, self.slots))
    }

    /// The row of a `single` table in the `base` chunk.
    pub fn single<R: RowType<'a>>(self) -> R {
        let blank = Place { cursor: Cursor::blank(self.table.database), slots: self.slots };
        self.row(0).unwrap_or_else(|| R::at(blank))
    }

    /// Every row.
    pub fn rows<R: RowType<'a>>(self) -> Rows<'a, R> {
        Rows { rows: self.table.rows(), slots: self.slots, row: core::marker::PhantomData }
    }

    /// What `find` gets from the index that is bound to this slot.
    pub fn search<R: RowType<'a>>(
        self,
        slot: usize,
        find: impl FnOnce(Index<'a>) -> Matches<'a>,
    ) -> Found<'a, R> {
        let rows = find(Index::new(self.table, slot_value(self.slots, slot)));
        Rows { rows, slots: self.slots, row: core::marker::PhantomData }
    }
}

/// Rows of a generated type.
#[derive(Clone)]
pub struct Rows<'a, R, I = crate::Rows<'a>> {
    rows: I,
    slots: &'a [u16],
    row: core::marker::PhantomData<R>,
}

/// The rows that an index found.
pub type Found<'a, R> = Rows<'a, R, Matches<'a>>;

impl<'a, R: RowType<'a>, I: Iterator<Item = Row<'a>>> Iterator for Rows<'a, R, I> {
    type Item = R;

    #[inline]
    fn next(&mut self) -> Option<R> {
        self.rows.next().map(|row| typed_row(row, self.slots))
    }
}

#[inline]
fn typed_row<'a, R: RowType<'a>>(row: Row<'a>, slots: &'a [u16]) -> R {
    R::at(Place { cursor: row.cursor, slots })
}

#[inline]
fn slot_value(slots: &[u16], slot: usize) -> usize {
    slots.get(slot).copied().unwrap_or(ABSENT).into()
}

/// Where a value lies. Two places are equal when they are the same value in the same pack.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    cursor: Cursor<'a>,
    slots: &'a [u16],
}

impl<'a> Place<'a> {
    /// Reads the field that is bound to this slot.
    #[inline]
    pub fn field<T: Stored<'a>>(self, slot: usize) -> T::Value {
        T::read(self.skip(self.slot(slot)))
    }

    /// Reads a field that the pack may lack.
    #[inline]
    pub fn field_or<T: Stored<'a>>(self, slot: usize, fallback: T::Value) -> T::Value {
        if self.slot(slot) == usize::from(ABSENT) { fallback } else { self.field::<T>(slot) }
    }

    /// Reads a field that is null or empty where the pack lacks it.
    #[inline]
    pub fn field_or_empty<T: Stored<'a>>(self, slot: usize) -> T::Value {
        self.field_or::<T>(slot, T::read(self.blank()))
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

    #[inline]
    fn table(self, slot: usize) -> BoundTable<'a> {
        BoundTable { table: Table::new(self.cursor.database, self.slot(slot)), slots: self.slots }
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
        core::ptr::eq(self.cursor.data, other.cursor.data) && self.cursor.at == other.cursor.at
    }
}

impl Eq for Place<'_> {}

impl core::fmt::Debug for Place<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{}+{}", self.cursor.mount.data.chunk(), self.cursor.at)
    }
}
