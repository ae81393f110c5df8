//! Tables: rows by position, key, handle and index.

use core::ffi::c_char;
use core::mem::MaybeUninit;
use core::ops::Bound;

use datac_loader::{Handle, Matches, Table};

use crate::boundary::{self, DatacString, give, keep, kept, kept_mut};
use crate::database::{DatacDatabase, opened};
use crate::scalar::{DatacScalar, Parts};
use crate::value::{DatacValue, row_of};

/// A table, across all mounted chunks.
#[repr(C)]
pub struct DatacTable {
    pub name: DatacString,
    pub row_count: usize,
    opaque: [MaybeUninit<u64>; 8],
}

/// Names a row by its table and key. It stays good over reloads, hotfixes and game updates, and is the
/// same on every platform, so it can go in a save file.
#[repr(C)]
#[derive(Default)]
pub struct DatacHandle {
    pub bytes: [u8; 16],
}

/// The rows that an index found and that are still to come.
#[repr(C)]
pub struct DatacMatches {
    opaque: [MaybeUninit<u64>; 80],
}

impl Default for DatacTable {
    fn default() -> Self {
        Self { name: DatacString::default(), row_count: 0, opaque: keep(None::<Table<'_>>) }
    }
}

impl From<Table<'_>> for DatacTable {
    fn from(table: Table<'_>) -> Self {
        Self { name: table.info().name().into(), row_count: table.len(), opaque: keep(Some(table)) }
    }
}

impl Default for DatacMatches {
    fn default() -> Self {
        Self { opaque: keep(None::<Matches<'_>>) }
    }
}

impl From<Matches<'_>> for DatacMatches {
    fn from(matches: Matches<'_>) -> Self {
        Self { opaque: keep(Some(matches)) }
    }
}

unsafe fn table_of(table: *const DatacTable) -> Option<Table<'static>> {
    kept(&table.as_ref()?.opaque).copied()
}

/// The table with this name, or with this first name if it has been renamed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_table(
    database: *const DatacDatabase,
    name: *const c_char,
    out: *mut DatacTable,
) -> bool {
    give(out, opened(database).and_then(|database| database.table(boundary::name(name))))
}

/// The table at this position, as the project declares them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_table_at(
    database: *const DatacDatabase,
    position: usize,
    out: *mut DatacTable,
) -> bool {
    give(out, opened(database).and_then(|database| database.tables().nth(position)))
}

/// The row at this position: `base` first, then the other chunks. Positions change from build to build.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_row_at(
    table: *const DatacTable,
    position: usize,
    out: *mut DatacValue,
) -> bool {
    give(out, table_of(table).and_then(|table| table.row(position)))
}

/// The row whose key is this one part: `datac_get(&weapons, datac_string("rifle"), &row)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_get(table: *const DatacTable, key: DatacScalar, out: *mut DatacValue) -> bool {
    datac_get_parts(table, &key, 1, out)
}

/// The row whose key has these parts. A key field that is a reference has the parts of the key it holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_get_parts(
    table: *const DatacTable,
    parts: *const DatacScalar,
    count: usize,
    out: *mut DatacValue,
) -> bool {
    let get =
        |table: Table<'static>| table.get(Parts::read(parts, count, table.info().key_columns())?.as_slice());
    give(out, table_of(table).and_then(get))
}

/// A row's handle. A row with no key has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_handle(row: *const DatacValue, out: *mut DatacHandle) -> bool {
    give(out, row_of(row).and_then(|row| row.handle()).map(|handle| DatacHandle { bytes: handle.to_bytes() }))
}

/// The row that a handle was taken from, in this build or in an earlier one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_resolve(
    database: *const DatacDatabase,
    handle: DatacHandle,
    out: *mut DatacValue,
) -> bool {
    let handle = Handle::from_bytes(handle.bytes);
    give(out, opened(database).and_then(|database| database.tables().find_map(|table| table.resolve(handle))))
}

/// Finds the rows whose indexed field has this value, in the table's order. For a reference, give the parts
/// of the key that it holds, or the first few. False if the field has no index or holds no such type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_find(
    table: *const DatacTable,
    field: *const c_char,
    parts: *const DatacScalar,
    count: usize,
    out: *mut DatacMatches,
) -> bool {
    let value = Bound::Included((parts, count));
    give(out, search(table, field, value, value))
}

/// Finds the rows whose indexed field lies between two values, in order of value. A null end is open.
/// False if the field has no index or holds no such type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_find_range(
    table: *const DatacTable,
    field: *const c_char,
    low: *const DatacScalar,
    include_low: bool,
    high: *const DatacScalar,
    include_high: bool,
    out: *mut DatacMatches,
) -> bool {
    let end = |value: *const DatacScalar, is_included| match (value.is_null(), is_included) {
        (true, _) => Bound::Unbounded,
        (false, true) => Bound::Included((value, 1)),
        (false, false) => Bound::Excluded((value, 1)),
    };
    give(out, search(table, field, end(low, include_low), end(high, include_high)))
}

/// Takes the next row that an index found. False at the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_next(matches: *mut DatacMatches, out: *mut DatacValue) -> bool {
    let matches = matches.as_mut().and_then(|matches| kept_mut::<Matches<'static>>(&mut matches.opaque));
    give(out, matches.and_then(Iterator::next))
}

type End = Bound<(*const DatacScalar, usize)>;

unsafe fn search(
    table: *const DatacTable,
    field: *const c_char,
    low: End,
    high: End,
) -> Option<Matches<'static>> {
    let (table, field) = (table_of(table)?, boundary::name(field));
    let id = table.info().row().field(field)?.id();
    let (_, columns) = table.info().indexes().find(|(field, _)| field.id() == id)?;
    let read = |end: End| {
        Some(match end {
            Bound::Included((first, count)) => Bound::Included(Parts::read(first, count, columns.clone())?),
            Bound::Excluded((first, count)) => Bound::Excluded(Parts::read(first, count, columns.clone())?),
            Bound::Unbounded => Bound::Unbounded,
        })
    };
    let (low, high) = (read(low)?, read(high)?);
    Some(
        table
            .index(field)?
            .range::<&[_]>((low.as_ref().map(Parts::as_slice), high.as_ref().map(Parts::as_slice))),
    )
}
