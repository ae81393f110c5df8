//! A database and its tables, as generated code holds them.

use core::marker::PhantomData;
use core::ops::RangeBounds;

use super::{Place, RowType, slot_value};
use crate::bind::{ABSENT, Expect, What, bind};
use crate::cursor::Cursor;
use crate::table::Lookup;
use crate::{AsKey, Database, Error, Handle, Index, Matches, Pack, Row, Table};

/// A database, with the slots that generated code bound to it.
#[derive(Clone)]
pub struct Bound<'a, const SLOTS: usize, const TABLES: usize> {
    database: Database<'a>,
    slots: [u16; SLOTS],
    /// The number of each generated table, and how to search its rows in `base`.
    tables: [(usize, Lookup<'a>); TABLES],
}

impl<'a, const SLOTS: usize, const TABLES: usize> Bound<'a, SLOTS, TABLES> {
    /// Checks the database's schema against what the generated code expects.
    pub fn new(database: Database<'a>, expected: &[Expect; SLOTS]) -> Result<Self, Error> {
        let mut slots = [ABSENT; SLOTS];
        let base = database.packs().next().unwrap_or(Pack::NONE);
        bind(base, expected, &mut slots)?;
        let mut numbers = expected.iter().zip(&slots).filter(|(expect, _)| expect.what == What::Table);
        let tables = core::array::from_fn(|_| {
            let number = numbers.next().map_or(ABSENT, |(_, &number)| number).into();
            (number, Lookup::new(database.schema().table(number), base, number))
        });
        Ok(Self { database, slots, tables })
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

    /// The table at this position among the generated ones.
    #[inline]
    pub fn table(&self, ordinal: usize) -> BoundTable<'_> {
        let (number, base) = &self.tables[ordinal];
        BoundTable { table: Table::new(&self.database, *number), base, slots: &self.slots }
    }
}

/// A table whose rows come as generated types.
#[derive(Clone, Copy)]
pub struct BoundTable<'a> {
    table: Table<'a>,
    base: &'a Lookup<'a>,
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
        let cursor = key.with_parts(|parts| self.table.get_with(self.base, parts))?;
        Some(R::at(Place { cursor, slots: self.slots }))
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
        Rows { rows: self.table.rows(), slots: self.slots, row: PhantomData }
    }

    /// The rows that have this value, in the index that is bound to this slot.
    pub fn equal<R: RowType<'a>>(self, slot: usize, value: impl AsKey + Copy) -> Found<'a, R> {
        self.range(slot, value..=value)
    }

    /// The rows whose value lies in this range, in the index that is bound to this slot.
    pub fn range<R: RowType<'a>, V: AsKey + Copy>(
        self,
        slot: usize,
        range: impl RangeBounds<V>,
    ) -> Found<'a, R> {
        let rows = Index::new(self.table, slot_value(self.slots, slot)).range(range);
        Rows { rows, slots: self.slots, row: PhantomData }
    }
}

/// Rows of a generated type.
#[derive(Clone)]
pub struct Rows<'a, R, I = crate::Rows<'a>> {
    rows: I,
    slots: &'a [u16],
    row: PhantomData<R>,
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
