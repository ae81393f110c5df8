//! A table's strings: each once, in order of first use, and ending in NUL so that C can use it in place.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

#[derive(Default)]
pub(crate) struct Pool {
    pub(crate) bytes: Vec<u8>,
    /// Each string's offset and length, and enough of its hash to grow the table without reading it.
    known: HashTable<(u32, u32, u32)>,
}

impl Pool {
    pub(crate) fn with_capacity(strings: usize) -> Self {
        Self { bytes: Vec::new(), known: HashTable::with_capacity(strings) }
    }

    /// The string's offset in the pool.
    #[inline]
    pub(crate) fn add(&mut self, text: &[u8]) -> u32 {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = FixedState::default().hash_one(text) as u32;
        let is_same = |&(start, len, other): &(u32, u32, u32)| {
            other == hash && self.bytes.get(start as usize..start as usize + len as usize) == Some(text)
        };
        match self.known.entry(spread(hash), is_same, |known| spread(known.2)) {
            Entry::Occupied(known) => known.get().0,
            Entry::Vacant(free) => {
                let start = self.bytes.len() as u32;
                free.insert((start, text.len() as u32, hash));
                self.bytes.extend_from_slice(text);
                self.bytes.push(0);
                start
            }
        }
    }
}
