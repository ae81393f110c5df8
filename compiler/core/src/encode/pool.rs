//! A table's strings: each once, in order of first use, and ending in NUL so that C can use it in place.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// The hash table is our own because a large one spends its time waiting for memory, and
/// [`add_all`](Self::add_all) has to ask for many slots at once.
pub struct Pool {
    pub bytes: Vec<u8>,
    slots: Vec<Known>,
    count: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Known {
    hash: u32,
    start: u32,
}

const FREE: Known = Known { hash: 0, start: u32::MAX };

impl Default for Pool {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

#[inline]
fn hash_of(text: &[u8]) -> u32 {
    FixedState::default().hash_one(text) as u32
}

impl Pool {
    pub(super) fn with_capacity(strings: usize, bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), slots: vec![FREE; strings * 3 / 2 + 16], count: 0 }
    }

    /// The string's offset in the pool.
    pub fn add(&mut self, text: &[u8]) -> u32 {
        self.add_hashed(text, hash_of(text))
    }

    pub(super) fn add_all(&mut self, texts: &[impl AsRef<[u8]>], offsets: &mut Vec<u32>) {
        const AT_ONCE: usize = 64;
        for texts in texts.chunks(AT_ONCE) {
            let mut hashes = [0; AT_ONCE];
            hashes.iter_mut().zip(texts).for_each(|(hash, text)| *hash = hash_of(text.as_ref()));
            // These reads do not depend on each other, so their waits overlap.
            std::hint::black_box(hashes.iter().fold(0, |all, &hash| all | self.slots[self.home(hash)].hash));
            offsets.extend(texts.iter().zip(hashes).map(|(text, hash)| self.add_hashed(text.as_ref(), hash)));
        }
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot for this hash that is free or that `is_wanted`.
    #[inline]
    fn probe(&self, hash: u32, is_wanted: impl Fn(Known) -> bool) -> usize {
        let mut slot = self.home(hash);
        while self.slots[slot] != FREE && !is_wanted(self.slots[slot]) {
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
        slot
    }

    #[inline]
    fn add_hashed(&mut self, text: &[u8], hash: u32) -> u32 {
        if self.count * 4 > self.slots.len() * 3 {
            self.grow();
        }
        let is_same = |known: Known| {
            known.hash == hash
                && matches!(self.bytes[known.start as usize..].strip_prefix(text), Some([0, ..]))
        };
        let slot = self.probe(hash, is_same);
        if self.slots[slot] == FREE {
            self.slots[slot] = Known { hash, start: self.bytes.len() as u32 };
            self.count += 1;
            self.bytes.extend_from_slice(text);
            self.bytes.push(0);
        }
        self.slots[slot].start
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![FREE; self.slots.len() * 2];
        for known in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&known| known != FREE) {
            let slot = self.probe(known.hash, |_| false);
            self.slots[slot] = known;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holds_each_string_once_however_it_grows() {
        let texts: Vec<String> = (0..20_000).map(|number| (number * 7 % 5_000).to_string()).collect();
        let (mut pool, mut offsets) = (Pool::default(), Vec::new());
        pool.add_all(&texts, &mut offsets);
        assert_eq!(pool.bytes, (texts[..5_000].join("\0") + "\0").as_bytes());
        for (text, offset) in texts.iter().zip(offsets) {
            assert!(pool.bytes[offset as usize..].starts_with(format!("{text}\0").as_bytes()));
            assert_eq!(pool.add(text.as_bytes()), offset);
        }
    }
}
