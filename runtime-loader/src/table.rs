//! Tables and rows: lookup by key, iteration, and handles.

mod lookup;

pub(crate) use lookup::Lookup;

use crate::bytes::{Archived, u64_at, usize_at};
use crate::cursor::Cursor;
use crate::database::Mount;
use crate::format::archive::{column, table};
use crate::format::key_hash;
use crate::schema::TableInfo;
use crate::value::Record;
use crate::{AsKey, Database, Index, Key, KeyPart, Pack, Value};

/// A table, across all mounted chunks.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub(crate) database: &'a Database<'a>,
    number: usize,
}

impl<'a> Table<'a> {
    #[inline]
    pub(crate) fn new(database: &'a Database<'a>, number: usize) -> Self {
        Self { database, number }
    }

    /// The table's name, fields and key.
    #[inline]
    pub fn info(self) -> TableInfo<'a> {
        self.database.schema().table(self.number)
    }

    /// How many rows are mounted.
    pub fn len(self) -> usize {
        self.parts().fold(0, |count, part| count.saturating_add(part.len()))
    }

    /// Whether no row is mounted.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The row with this key, or that had it before a rename: `get("rifle")`, `get(25)`, `get((25, "en"))`.
    #[inline]
    pub fn get(self, key: impl AsKey) -> Option<Row<'a>> {
        key.with_parts(|parts| self.find(key_hash(parts), Some(parts)))
    }

    /// The row that a handle was taken from, in this build or in an earlier one.
    pub fn resolve(self, handle: Handle) -> Option<Row<'a>> {
        if handle.table != self.info().id() {
            return None;
        }
        self.with_hash(handle.key)
    }

    /// A handle from before each rename, with its row.
    #[doc(hidden)]
    pub fn aliases(self) -> impl Iterator<Item = (Handle, Row<'a>)> {
        self.parts().flat_map(move |part| {
            let handle = move |alias| Handle { table: self.info().id(), key: u64_at(alias, 0) };
            Lookup::new(self.info(), part.mount.data, self.number)
                .aliases
                .iter()
                .filter_map(move |alias| Some((handle(alias), part.row(usize_at(alias, 8))?)))
        })
    }

    /// The row at this position in [`rows`](Self::rows). Positions change from build to build.
    pub fn row(self, mut position: usize) -> Option<Row<'a>> {
        for part in self.parts() {
            match position.checked_sub(part.len()) {
                Some(rest) => position = rest,
                None => return part.row(position),
            }
        }
        None
    }

    /// Every row in source order: those of `base`, then each chunk's as the project declares them.
    pub fn rows(self) -> Rows<'a> {
        Rows { part: self.part(&Mount::NONE), next: 0, later: self.database.mounts() }
    }

    /// The index on this field.
    pub fn index(self, field: &str) -> Option<Index<'a>> {
        let id = self.info().row().field(field)?.id();
        let number = self.info().indexes().position(|(field, _)| field.id() == id)?;
        Some(Index::new(self, number))
    }

    /// As [`get`](Self::get), given the lookup of `base`, where most searches end.
    #[inline(always)]
    pub(crate) fn get_with(self, base: &Lookup<'a>, key: &[KeyPart<'_>]) -> Option<Cursor<'a>> {
        let (database, hash) = (self.database, key_hash(key));
        let (mount, later) = database.mounts().split_first()?;
        match base.find_key(hash, key) {
            Some(at) => Some(Cursor { database, mount, data: base.data, at }),
            None if later.is_empty() && base.aliases.is_empty() => None,
            // The key is made again here, or else every lookup would have to put it in memory.
            None => match KeyPart::lone_string(key) {
                Some(text) => self.find(hash, Some(&[KeyPart(crate::key::Part::Str(text))])),
                None => self.find(hash, Some(key)),
            }
            .map(|row| row.cursor),
        }
    }

    /// With no key, it finds the row whose key has this hash. It is out of line, so that it is compiled once.
    #[inline(never)]
    fn find(self, hash: u64, key: Option<&[KeyPart<'_>]>) -> Option<Row<'a>> {
        let is_wanted = |found: Key<'_>| {
            key.map_or_else(|| found.hash() == hash, |key| found.parts().eq(key.iter().copied()))
        };
        self.database.mounts().iter().find_map(|mount| {
            let lookup = Lookup::new(self.info(), mount.data, self.number);
            // No alias is any row's key, so it does not matter which is tried first.
            Some(self.row_at(
                mount,
                lookup.data,
                lookup.find(hash, is_wanted).or_else(|| lookup.find_renamed(hash))?,
            ))
        })
    }

    /// No two keys of a table share a hash.
    pub(crate) fn with_hash(self, hash: u64) -> Option<Row<'a>> {
        self.find(hash, None)
    }

    #[inline]
    fn row_at(self, mount: &'a Mount<'a>, data: &'a [u8], at: usize) -> Row<'a> {
        Row { cursor: Cursor { database: self.database, mount, data, at }, table: self.number }
    }

    #[inline]
    pub(crate) fn key_columns(self) -> &'a [u8] {
        self.info().entry.vec(table::KEY_COLUMNS, column::SIZE).as_bytes()
    }

    #[inline]
    pub(crate) fn parts(self) -> impl Iterator<Item = Part<'a>> {
        self.database.mounts().iter().map(move |mount| self.part(mount))
    }

    #[inline]
    pub(crate) fn part(self, mount: &'a Mount<'a>) -> Part<'a> {
        let entry = mount.data.parts().get_or_blank(self.number);
        let (data, stride, len) = lookup::rows(self.info(), entry);
        Part { table: self, mount, entry, data, stride, len }
    }
}

impl<'a> IntoIterator for Table<'a> {
    type Item = Row<'a>;
    type IntoIter = Rows<'a>;

    fn into_iter(self) -> Rows<'a> {
        self.rows()
    }
}

/// The rows that one pack holds for a table.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    table: Table<'a>,
    pub(crate) mount: &'a Mount<'a>,
    pub(crate) entry: Archived<'a>,
    data: &'a [u8],
    stride: usize,
    len: usize,
}

impl<'a> Part<'a> {
    #[inline]
    fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn row(self, number: usize) -> Option<Row<'a>> {
        (number < self.len).then(|| self.table.row_at(self.mount, self.data, number * self.stride))
    }
}

/// The rows of a table, in order.
#[derive(Clone)]
pub struct Rows<'a> {
    part: Part<'a>,
    next: usize,
    later: &'a [Mount<'a>],
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    #[inline]
    fn next(&mut self) -> Option<Row<'a>> {
        loop {
            if let Some(row) = self.part.row(self.next) {
                self.next += 1;
                return Some(row);
            }
            let (mount, later) = self.later.split_first()?;
            *self = Self { part: self.part.table.part(mount), next: 0, later };
        }
    }
}

/// One row of a table.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) cursor: Cursor<'a>,
    pub(crate) table: usize,
}

impl<'a> Row<'a> {
    /// The table that the row is in.
    pub fn table(self) -> Table<'a> {
        Table::new(self.cursor.database, self.table)
    }

    /// The pack that the row comes from, which knows its chunk.
    pub fn pack(self) -> Pack<'a> {
        self.cursor.mount.data
    }

    /// The row's key.
    pub fn key(self) -> Key<'a> {
        self.columns(self.table().key_columns())
    }

    /// A handle that finds this row again after a reload. A row with no key has none.
    pub fn handle(self) -> Option<Handle> {
        let key = self.key();
        (key.parts().len() > 0).then(|| Handle { table: self.table().info().id(), key: key.hash() })
    }

    /// The value of a field.
    pub fn field(self, name: &str) -> Option<Value<'a>> {
        self.record().field(name)
    }

    /// All the fields.
    pub fn record(self) -> Record<'a> {
        Record::new(self.cursor, self.table().info().row())
    }

    #[inline]
    pub(crate) fn columns(self, columns: &'a [u8]) -> Key<'a> {
        Key { columns, data: self.cursor.data, at: self.cursor.at, spelled_out: false }
    }
}

/// Names a row by its table and key, without borrowing a pack. It stays good over reloads, hotfixes and
/// game updates, so it can go in a save file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Handle {
    pub(crate) table: u64,
    pub(crate) key: u64,
}

impl Handle {
    /// The handle as bytes that are the same on every platform.
    pub fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.table) | u128::from(self.key) << 64).to_le_bytes()
    }

    /// The handle that gave these bytes.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let bits = u128::from_le_bytes(bytes);
        Self { table: bits as u64, key: (bits >> 64) as u64 }
    }
}
