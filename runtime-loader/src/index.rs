//! Secondary indexes: each chunk's row numbers sorted by value, merged as they are read.

use core::cmp::Ordering;
use core::ops::{Bound, RangeBounds};

use crate::bytes::{u16_at, usize_at};
use crate::format::archive::{VEC_SIZE, column, index, part};
use crate::schema::Kind;
use crate::table::Part;
use crate::{AsKey, Key, MAX_MOUNTS, Row, Table};

/// Finds a table's rows by the value of one field. Rows where it is null are not listed.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    table: Table<'a>,
    number: usize,
}

impl<'a> Index<'a> {
    pub(crate) fn new(table: Table<'a>, number: usize) -> Self {
        Self { table, number }
    }

    /// The rows that have this value, in the table's order. For a reference, give the key that it holds.
    pub fn equal(self, value: impl AsKey + Copy) -> Matches<'a> {
        self.range(value..=value)
    }

    /// The rows whose value lies in this range, in order of value.
    pub fn range<V: AsKey + Copy>(self, range: impl RangeBounds<V>) -> Matches<'a> {
        let mut matches = Matches { index: self, pending: [(0, 0); MAX_MOUNTS] };
        for (part, pending) in self.table.parts().zip(&mut matches.pending) {
            let sorted = self.sorted(part);
            let start = match range.start_bound() {
                Bound::Included(&value) => sorted.count_while(value, Ordering::is_lt),
                Bound::Excluded(&value) => sorted.count_while(value, Ordering::is_le),
                Bound::Unbounded => 0,
            };
            let end = match range.end_bound() {
                Bound::Included(&value) => sorted.count_while(value, Ordering::is_le),
                Bound::Excluded(&value) => sorted.count_while(value, Ordering::is_lt),
                Bound::Unbounded => sorted.len(),
            };
            *pending = (start, end);
        }
        matches
    }

    fn sorted(self, part: Part<'a>) -> Sorted<'a> {
        let entry = self.table.info().index_entries().get_or_blank(self.number);
        Sorted {
            part,
            numbers: part.entry.vec(part::INDEXES, VEC_SIZE).get_or_blank(self.number).bytes(0),
            columns: entry.vec(index::COLUMNS, column::SIZE).as_bytes(),
        }
    }
}

/// One chunk's rows in order of value.
#[derive(Clone, Copy)]
struct Sorted<'a> {
    part: Part<'a>,
    numbers: &'a [u8],
    columns: &'a [u8],
}

impl<'a> Sorted<'a> {
    fn len(self) -> u32 {
        (self.numbers.len() / 4) as u32
    }

    fn get(self, position: u32) -> Option<(Row<'a>, Key<'a>)> {
        let row = self.part.row(usize_at(self.numbers, position as usize * 4))?;
        Some((row, row.columns(self.columns)))
    }

    fn count_while(self, value: impl AsKey, holds: fn(Ordering) -> bool) -> u32 {
        value.with_parts(|parts| {
            let kind = Kind::from_number(u16_at(self.columns, column::KIND).into());
            let given = parts.iter().map(|part| part.as_stored(kind));
            let (mut low, mut high) = (0, self.len());
            while low < high {
                let middle = low + (high - low) / 2;
                if self.get(middle).is_some_and(|(_, stored)| holds(stored.compare(given.clone()))) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            low
        })
    }
}

/// The rows that an index found.
#[derive(Clone)]
pub struct Matches<'a> {
    index: Index<'a>,
    /// For each mount, the positions in its sorted rows that are still to come.
    pending: [(u32, u32); MAX_MOUNTS],
}

impl<'a> Iterator for Matches<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        let mut least: Option<(&mut u32, Row<'a>, Key<'a>)> = None;
        for (part, (next, end)) in self.index.table.parts().zip(&mut self.pending) {
            if *next < *end
                && let Some((row, value)) = self.index.sorted(part).get(*next)
                && least.as_ref().is_none_or(|(_, _, least)| value.compare(least.parts()).is_lt())
            {
                least = Some((next, row, value));
            }
        }
        let (next, row, _) = least?;
        *next += 1;
        Some(row)
    }
}
