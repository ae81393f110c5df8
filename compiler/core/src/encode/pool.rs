//! Strings: each once, in order of first use, and ending in NUL so that C can use it in place.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

pub struct Pool {
    pub bytes: Vec<u8>,
    /// Where each string starts, and then where the next would.
    pub(super) starts: Vec<u32>,
    /// For each string, half of its hash above its number.
    pub(super) entries: Vec<u64>,
    table: HashTable<u64>,
}

pub(super) const HASH_BITS: u64 = !(u32::MAX as u64);

impl Default for Pool {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl Pool {
    pub(super) fn with_capacity(strings: usize, bytes: usize) -> Self {
        let mut starts = Vec::with_capacity(strings + 1);
        starts.push(0);
        let (entries, table) = (Vec::with_capacity(strings), HashTable::with_capacity(strings));
        Self { bytes: Vec::with_capacity(bytes), starts, entries, table }
    }

    /// The string's offset in the pool.
    pub fn add(&mut self, text: &[u8]) -> u32 {
        let number = self.number(text);
        self.starts[number as usize]
    }

    /// The string whose number and length are the halves of this.
    #[inline]
    pub(super) fn get(&self, span: u64) -> &[u8] {
        &self.bytes[self.starts[span as u32 as usize] as usize..][..(span >> 32) as usize]
    }

    /// How many different strings were added before this one first was.
    #[inline]
    pub(super) fn number(&mut self, text: &[u8]) -> u32 {
        let Self { bytes, starts, entries, table } = self;
        let hash = FixedState::default().hash_one(text) & HASH_BITS;
        let spread = |entry: &u64| entry & HASH_BITS | entry >> 32;
        let is_same = |&entry: &u64| {
            let number = entry as u32 as usize;
            entry & HASH_BITS == hash
                && bytes.get(starts[number] as usize..starts[number + 1].wrapping_sub(1) as usize)
                    == Some(text)
        };
        match table.entry(spread(&hash), is_same, spread) {
            Entry::Occupied(known) => *known.get() as u32,
            Entry::Vacant(free) => {
                let number = entries.len() as u32;
                entries.push(*free.insert(hash | u64::from(number)).get());
                bytes.extend_from_slice(text);
                bytes.push(0);
                starts.push(bytes.len() as u32);
                number
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_each_string_once_however_it_grows() {
        let texts: Vec<String> = (0..20_000).map(|number| (number * 7 % 5_000).to_string()).collect();
        let mut pool = Pool::default();
        let offsets = Vec::from_iter(texts.iter().map(|text| pool.add(text.as_bytes())));
        assert_eq!(pool.bytes, (texts[..5_000].join("\0") + "\0").as_bytes());
        for (text, offset) in texts.iter().zip(offsets) {
            assert!(pool.bytes[offset as usize..].starts_with(format!("{text}\0").as_bytes()));
        }
    }
}
