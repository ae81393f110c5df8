//! Where each table's bytes lie in a pack.

use std::ops::Range;

use datac_loader::format::archive::{VEC_SIZE, part, root};
use datac_loader::hotfix::format::program::little_endian;

use super::shapes::TableShape;
use super::{ShapedPack, body_size};

pub(super) const ENTRY_SIZE: usize = part::SIZE;

pub(super) struct Anatomy<'a> {
    /// What precedes the first table.
    pub(super) head: Range<usize>,
    pub(super) parts: Vec<PackedTable<'a>>,
    /// The archived entries that point at the parts.
    pub(super) entries: Range<usize>,
    /// The schema and the root.
    pub(super) tail: Range<usize>,
}

/// One table's rows in one pack.
pub(super) struct PackedTable<'a> {
    pub(super) table: &'a TableShape,
    pub(super) rows: usize,
    pub(super) key_seed: u64,
    pub(super) data: Range<usize>,
    pub(super) key_slots: Range<usize>,
    pub(super) indexes: Vec<Range<usize>>,
}

impl<'a> Anatomy<'a> {
    pub(super) fn of(ShapedPack { pack, shapes }: ShapedPack<'a>) -> Self {
        let root = body_size(pack).saturating_sub(root::SIZE);
        let is_language = !archived_vec(pack, root + root::LOCALE, 1).is_empty();
        let tables = if is_language { std::slice::from_ref(&shapes.translations) } else { &shapes.tables };
        let entries = archived_vec(pack, root + root::PARTS, part::SIZE);
        let read_part = |(entry, table): (usize, &'a TableShape)| {
            let data = archived_vec(pack, entry + part::DATA, 1);
            let indexes = archived_vec(pack, entry + part::INDEXES, VEC_SIZE).step_by(VEC_SIZE);
            PackedTable {
                table,
                rows: (number(pack, entry + part::ROW_COUNT, 4) as usize)
                    .min(data.len() / shapes[table.row].size),
                key_seed: number(pack, entry + part::KEY_SEED, 8),
                data,
                key_slots: archived_vec(pack, entry + part::KEY_SLOTS, 1),
                indexes: indexes.map(|index| archived_vec(pack, index, 1)).collect(),
            }
        };
        let parts: Vec<PackedTable<'_>> =
            entries.clone().step_by(part::SIZE).zip(tables).map(read_part).collect();
        let head = 0..parts.first().map_or(entries.start, |first| first.data.start);
        Self { head, parts, tail: entries.end..body_size(pack), entries }
    }
}

/// Zero if it lies outside the bytes.
pub(super) fn number(bytes: &[u8], at: usize, width: usize) -> u64 {
    bytes.get(at..at + width).map_or(0, little_endian)
}

fn archived_vec(pack: &[u8], at: usize, stride: usize) -> Range<usize> {
    let start = at.saturating_add_signed(number(pack, at, 4) as i32 as isize);
    let end = start.saturating_add(number(pack, at + 4, 4) as usize * stride);
    if end <= body_size(pack) { start..end } else { 0..0 }
}
