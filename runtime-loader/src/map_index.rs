//! Finds the entries of a large map that may have a key.

use crate::KeyPart;
use crate::bytes::{slice, u32_at, usize_at};
use crate::cursor::{Cursor, Elements};
use crate::format::archive::{part, root};
use crate::format::{LARGEST_UNINDEXED_MAP, MAP_INDEX_ENTRY_SIZE, SECTION_MAP_INDEXES, key_hash, map_hash};

impl<'a> Elements<'a> {
    /// The first of a map's entries that `has_key`. A map with no index is searched from its start.
    #[inline]
    pub(crate) fn find_entry(
        mut self,
        key: &[KeyPart<'_>],
        has_key: impl Fn(Cursor<'a>) -> bool,
    ) -> Option<Cursor<'a>> {
        let Some(index) = self.get(0).filter(|_| self.len > LARGEST_UNINDEXED_MAP).and_then(index_of) else {
            return self.find(|&entry| has_key(entry));
        };
        let hash = map_hash(key_hash(key));
        let alike = index.get(index.partition_point(|entry| u32_at(entry, 4) < hash)..)?.iter();
        let alike = alike.take_while(|entry| u32_at(*entry, 4) == hash);
        alike.filter_map(|entry| self.get(usize_at(entry, 0))).find(|&entry| has_key(entry))
    }
}

/// The index of the map whose entries start here.
fn index_of(Cursor { mount, data, at, .. }: Cursor<'_>) -> Option<&[[u8; 8]]> {
    // The parts' data lie in order, so the one that ends where this does is found by halving.
    let parts = mount.data.root().list(root::PARTS, part::SIZE);
    let end_of = |position| parts.get_or_blank(position).bytes(part::DATA).as_ptr_range().end;
    let (mut low, mut high) = (0, parts.len);
    while low < high {
        let middle = low + (high - low) / 2;
        (low, high) =
            if end_of(middle) < data.as_ptr_range().end { (middle + 1, high) } else { (low, middle) };
    }
    let part = parts.get(low).filter(|part| core::ptr::eq(part.bytes(part::DATA), data))?;
    let section = part.section(part::SECTIONS, SECTION_MAP_INDEXES);
    let listed = slice(data, usize_at(section, 0), usize_at(section, 4).checked_mul(MAP_INDEX_ENTRY_SIZE)?)?;
    let (maps, _) = listed.as_chunks::<MAP_INDEX_ENTRY_SIZE>();
    let map = maps.get(maps.binary_search_by_key(&at, |map| usize_at(map, 0)).ok()?)?;
    Some(slice(data, usize_at(map, 4), usize_at(map, 8).checked_mul(8)?)?.as_chunks().0)
}
