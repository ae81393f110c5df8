//! A position in a table's data, and the reads that generated and by-name access share.

use crate::bytes::{array, pooled, pooled_str, slice, u32_at, u64_at, usize_at};
use crate::database::Mount;
use crate::format::{BY_KEY, NO_KEY};
use crate::{Condition, Curve, Database, Key, Row, Table, Text};

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    pub(crate) database: &'a Database<'a>,
    pub(crate) mount: &'a Mount<'a>,
    pub(crate) data: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> Cursor<'a> {
    /// Where a damaged reference leads: everything read here is zero or empty.
    #[inline]
    pub(crate) fn blank(database: &'a Database<'a>) -> Self {
        Self { database, mount: &Mount::NONE, data: &[], at: 0 }
    }

    #[inline]
    pub(crate) fn skip(self, bytes: usize) -> Self {
        Self { at: self.at.wrapping_add(bytes), ..self }
    }

    /// Follows the offset that lies here.
    #[inline]
    pub(crate) fn follow(self) -> Self {
        Self { at: usize_at(self.data, self.at), ..self }
    }

    #[inline]
    pub(crate) fn array<const N: usize>(self) -> [u8; N] {
        array(self.data, self.at)
    }

    #[inline]
    pub(crate) fn byte(self) -> u8 {
        u8::from_le_bytes(self.array())
    }

    #[inline]
    pub(crate) fn str(self) -> &'a str {
        pooled_str(self.data, self.at)
    }

    #[inline]
    pub(crate) fn text(self) -> Text<'a> {
        let id = u64_at(self.data, self.at.wrapping_add(8));
        let engine_key = pooled(self.data, self.at.wrapping_add(16));
        Text::new(pooled(self.data, self.at), id, engine_key, self.mount.language)
    }

    pub(crate) fn curve(self) -> Curve<'a> {
        let points = self.elements(Curve::POINT_SIZE);
        let bytes = slice(self.data, points.first.at, points.len * Curve::POINT_SIZE).unwrap_or_default();
        Curve::new(bytes, self.skip(8).byte())
    }

    pub(crate) fn condition(self) -> Condition<'a> {
        Condition::new(self.str(), pooled(self.data, self.at.wrapping_add(8)))
    }

    /// The elements of the list or map here. One that does not fit in the data is empty.
    #[inline]
    pub(crate) fn elements(self, stride: usize) -> Elements<'a> {
        let (first, len, stride) =
            (self.follow(), usize_at(self.data, self.at.wrapping_add(4)), stride.max(1));
        let fits = len.checked_mul(stride).and_then(|size| slice(self.data, first.at, size)).is_some();
        Elements { first, len: if fits { len } else { 0 }, stride }
    }

    /// The row that the reference here points at, if it is mounted.
    #[inline]
    pub(crate) fn linked_row(self, table: Table<'a>) -> Option<Row<'a>> {
        match u32_at(self.data, self.at) {
            number if number & BY_KEY == 0 => table.part(self.mount).row(number as usize),
            _ => self.linked_row_by_key(table),
        }
    }

    #[cold]
    fn linked_row_by_key(self, table: Table<'a>) -> Option<Row<'a>> {
        let key = Some(self.spelled_key(table)).filter(|key| key.parts().len() > 0)?;
        table.with_hash(key.hash())
    }

    /// The key that the reference here holds, whether or not its row is mounted.
    pub(crate) fn linked_key(self, table: Table<'a>) -> Key<'a> {
        match u32_at(self.data, self.at) {
            number if number & BY_KEY == 0 => {
                table.part(self.mount).row(number as usize).map(Row::key).unwrap_or_default()
            }
            _ => self.spelled_key(table),
        }
    }

    fn spelled_key(self, table: Table<'a>) -> Key<'a> {
        match u32_at(self.data, self.at) {
            NO_KEY => Key::default(),
            offset => Key {
                columns: table.key_columns(),
                data: self.data,
                at: (offset & !BY_KEY) as usize,
                spelled_out: true,
            },
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Elements<'a> {
    first: Cursor<'a>,
    pub(crate) len: usize,
    stride: usize,
}

impl<'a> Elements<'a> {
    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<Cursor<'a>> {
        (index < self.len).then(|| self.first.skip(index * self.stride))
    }
}

impl<'a> Iterator for Elements<'a> {
    type Item = Cursor<'a>;

    #[inline]
    fn next(&mut self) -> Option<Cursor<'a>> {
        let first = self.get(0)?;
        (self.first, self.len) = (first.skip(self.stride), self.len - 1);
        Some(first)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.len, Some(self.len))
    }
}

impl ExactSizeIterator for Elements<'_> {}
