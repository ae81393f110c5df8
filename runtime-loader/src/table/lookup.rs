//! Finds a row by key among those that one pack holds for a table.

use crate::bytes::{Archived, are_equal, pooled, u16_at, u64_at, usize_at};
use crate::format::archive::{column, part, root, table};
use crate::format::{ALIAS_SIZE, LOOKUP_DENSE, LOOKUP_HASHED, Probe, SECTION_ALIASES};
use crate::schema::{Kind, TableInfo};
use crate::{Key, KeyPart, Pack};

/// All that a search reads from the archive, so that generated code can keep it.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub(crate) data: &'a [u8],
    pub(crate) aliases: &'a [[u8; ALIAS_SIZE]],
    slots: &'a [u8],
    columns: &'a [u8],
    seed: u64,
    stride: usize,
    len: usize,
    method: u32,
    row_count: u32,
    /// Where a row has its key, if that is one string and is hashed.
    string_key: Option<u16>,
}

impl<'a> Lookup<'a> {
    pub(crate) fn new(info: TableInfo<'a>, pack: Pack<'a>, number: usize) -> Self {
        let entry = pack.root().list(root::PARTS, part::SIZE).get_or_blank(number);
        let (data, stride, len) = rows(info, entry);
        let (columns, method) =
            (info.entry.list(table::KEY_COLUMNS, column::SIZE).as_bytes(), entry.u32(part::LOOKUP));
        let is_string = columns.len() == column::SIZE
            && Kind::from_number(u16_at(columns, column::KIND).into()).is_string();
        Self {
            string_key: (is_string && method == LOOKUP_HASHED).then(|| u16_at(columns, column::OFFSET)),
            data,
            aliases: entry.section(part::SECTIONS, SECTION_ALIASES).as_chunks().0,
            slots: entry.bytes(part::KEY_SLOTS),
            columns,
            seed: entry.u64(part::KEY_SEED),
            stride,
            len,
            method,
            row_count: entry.u32(part::ROW_COUNT),
        }
    }

    /// Where the row starts that once had a key with this hash.
    pub(crate) fn find_renamed(&self, hash: u64) -> Option<usize> {
        let position = self.aliases.binary_search_by_key(&hash, |alias| u64_at(alias, 0)).ok()?;
        let row = usize_at(self.aliases.get(position)?, 8);
        (row < self.len).then(|| row * self.stride)
    }

    /// Where the row with this key starts. The commonest kind of key has a short way of its own.
    #[inline(always)]
    pub(crate) fn find_key(&self, hash: u64, key: &[KeyPart<'_>]) -> Option<usize> {
        let Some(text) = KeyPart::lone_string(key) else { return self.find(hash, |found| found.is(key)) };
        let offset = self.string_key?;
        let mut probe = Probe::new(hash, self.seed, self.row_count, self.slots.len() / 4);
        loop {
            let number = probe.next_row(self.slots)? as usize;
            let at = number.wrapping_mul(self.stride);
            if number < self.len && are_equal(pooled(self.data, at + usize::from(offset)), text) {
                return Some(at);
            }
        }
    }

    /// Where the row starts in the data.
    #[inline(always)]
    pub(crate) fn find(&self, hash: u64, is_wanted: impl Fn(Key<'a>) -> bool) -> Option<usize> {
        let mut probe = Probe::new(hash, self.seed, self.row_count, self.slots.len() / 4);
        // One loop serves both methods, so that the comparison is inlined once.
        loop {
            let number = match self.method {
                LOOKUP_HASHED => probe.next_row(self.slots)? as usize,
                LOOKUP_DENSE => usize::try_from(hash.wrapping_sub(self.seed)).ok()?,
                _ => return None,
            };
            let at = number.wrapping_mul(self.stride);
            if number < self.len
                && is_wanted(Key { columns: self.columns, data: self.data, at, spelled_out: false })
            {
                return Some(at);
            }
            if self.method == LOOKUP_DENSE {
                return None;
            }
        }
    }
}

/// A part's data, the size of a row and the number of rows.
#[inline]
pub(super) fn rows<'a>(info: TableInfo<'_>, entry: Archived<'a>) -> (&'a [u8], usize, usize) {
    let (data, stride) = (entry.bytes(part::DATA), info.entry.usize(table::ROW_SIZE).max(1));
    // A count that the data cannot hold is damage, and would make iteration run for ever.
    let count = entry.usize(part::ROW_COUNT);
    (data, stride, if count.checked_mul(stride).is_some_and(|size| size <= data.len()) { count } else { 0 })
}
