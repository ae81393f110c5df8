//! Joins the encodings of a table's rows, a few thousand in each, on all cores. The bytes are the same wherever the
//! table was divided.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use datac_host::parallel;
use datac_loader::format::{BY_KEY, MAX_PACK_SIZE};
use datac_schema::archive::SharedBytes;
use foldhash::HashMap;

use super::pool::HASH_BITS;
use super::repeats::find_repeats;

/// Some consecutive rows, encoded. All of it is bytes, so that the cache can map it. Numbers are little-endian.
#[derive(Clone)]
pub(crate) struct Fragment {
    /// Its share of each run, end to end. Where an offset is to go there is an address: a position here, plus the
    /// number of its run; or past all of those, the number of a string.
    pub(super) records: SharedBytes,
    /// A `u32` for each run: where its share ends.
    pub(super) run_ends: SharedBytes,
    /// A bit for each byte of `records`, which is set where an address starts, in whole `u64`s.
    pub(super) addresses: SharedBytes,
    /// These three are those of a [`Pool`](super::Pool), with its entries [`bucketed`](super::bucketed).
    pub(super) strings: SharedBytes,
    pub(super) string_starts: SharedBytes,
    pub(super) string_entries: SharedBytes,
    /// A `u64` for each row, if the table has a key.
    pub(super) key_hashes: SharedBytes,
}

#[inline]
fn u32_at(bytes: &[u8], position: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[position]) as usize
}

/// A fragment, with its bytes at hand and what has been worked out about it.
struct Joining<'a> {
    fragment: &'a Fragment,
    strings: &'a [u8],
    starts: &'a [u8],
    /// How many strings the fragments before it have.
    first_string: usize,
    /// For each string, [`REPEAT`] and where in all the fragments' strings it was first, or else its offset.
    offsets: &'a [AtomicU32],
}

const REPEAT: u32 = 1 << 31;

impl Fragment {
    pub(crate) const PIECES: usize = 7;

    pub(crate) fn into_pieces(self) -> [SharedBytes; Self::PIECES] {
        [
            self.records,
            self.run_ends,
            self.addresses,
            self.strings,
            self.string_starts,
            self.string_entries,
            self.key_hashes,
        ]
    }

    pub(crate) fn from_pieces(pieces: [SharedBytes; Self::PIECES]) -> Self {
        let [records, run_ends, addresses, strings, string_starts, string_entries, key_hashes] = pieces;
        Self { records, run_ends, addresses, strings, string_starts, string_entries, key_hashes }
    }

    fn run(&self, run: usize) -> std::ops::Range<usize> {
        run.checked_sub(1).map_or(0, |before| u32_at(&self.run_ends, before))..u32_at(&self.run_ends, run)
    }

    /// Where the last run lies in the data that these make.
    pub(super) fn last_run(fragments: &[&Self]) -> std::ops::Range<usize> {
        let end: usize = fragments.iter().map(|it| it.records.len()).sum();
        end - fragments.iter().map(|it| it.run(it.run_ends.len() / 4 - 1).len()).sum::<usize>()..end
    }

    fn string_count(&self) -> usize {
        self.string_entries.len() / 8
    }
}

/// A table's data: its rows, the other runs, then the strings. `None` if it is too large for a pack.
pub(super) fn join(jobs: usize, fragments: &[&Fragment]) -> Option<Vec<u8>> {
    let count =
        Some(fragments.iter().map(|it| it.string_count()).sum()).filter(|&count| count < REPEAT as usize)?;
    let offsets = Vec::from_iter(std::iter::repeat_with(AtomicU32::default).take(count));
    let joining = Vec::from_iter(fragments.iter().scan(0, |next, &fragment| {
        let first_string = std::mem::replace(next, *next + fragment.string_count());
        let (strings, starts) = (&*fragment.strings, &*fragment.string_starts);
        Some(Joining { fragment, strings, starts, first_string, offsets: &offsets[first_string..*next] })
    }));
    let new_sizes = mark_repeats(jobs, &joining);
    let size = fragments.iter().map(|it| it.records.len()).chain(new_sizes.iter().copied()).sum();
    let mut data = Vec::with_capacity(Some(size).filter(|&size| size <= MAX_PACK_SIZE)?);

    let (mut rest, mut start) = (&mut data.spare_capacity_mut()[..size], 0);
    let mut take = |len| {
        (
            std::mem::replace(&mut start, size - rest.len() + len),
            rest.split_off_mut(..len).unwrap_or_default(),
        )
    };
    let mut shares = Vec::from_iter(fragments.iter().map(|_| Vec::new()));
    for run in 0..fragments.first().map_or(0, |first| first.run_ends.len() / 4) {
        shares
            .iter_mut()
            .zip(fragments)
            .for_each(|(shares, fragment)| shares.push(take(fragment.run(run).len())));
    }
    let pools = Vec::from_iter(new_sizes.into_iter().map(take));
    assert!(rest.is_empty(), "each fragment's runs add up to its records");
    parallel::map(jobs, joining.iter().zip(pools), |(fragment, pool)| fragment.write_strings(pool));
    parallel::map(jobs, joining.iter().zip(shares), |(fragment, shares)| {
        fragment.write_records(shares, &offsets)
    });
    // SAFETY: the shares and the pools cover all these bytes, and each has been filled.
    unsafe { data.set_len(size) };
    Some(data)
}

/// Gives the size of the strings that are first met in each fragment.
fn mark_repeats<'a>(jobs: usize, fragments: &'a [Joining<'_>]) -> Vec<usize> {
    let lists = Vec::from_iter(fragments.iter().map(|it| &*it.fragment.string_entries));
    if lists.len() > 1 {
        find_repeats(jobs, &lists, HASH_BITS, |later, first| {
            let first = fragments[first.list].first_string as u32 + first.entry as u32;
            fragments[later.list].offsets[later.entry as u32 as usize].store(REPEAT | first, Relaxed);
        });
    }
    // So far only their hashes are known to agree. The strings are compared in the order that they lie in.
    let firsts = Vec::from_iter(fragments.iter().map(|it| it.first_string));
    let compare = |fragment: &Joining<'_>| {
        let (mut size, mut unlike) = (fragment.strings.len(), Vec::new());
        for (number, mark) in fragment.offsets.iter().enumerate() {
            let Some(first) = mark.load(Relaxed).checked_sub(REPEAT).map(|first| first as usize) else {
                continue;
            };
            let earlier = &fragments[firsts.partition_point(|&start| start <= first) - 1];
            size -= fragment.string(number).len();
            unlike.extend(
                (fragment.string(number) != earlier.string(first - earlier.first_string)).then_some(number),
            );
        }
        (size, unlike)
    };
    let mut few = HashMap::default();
    let settle = |(fragment, (mut size, unlike)): (&'a Joining<'_>, (usize, Vec<usize>))| {
        for number in unlike {
            let (text, own) = (fragment.string(number), (fragment.first_string + number) as u32);
            let first = *few.entry(text).or_insert(own);
            size += if first == own { text.len() } else { 0 };
            fragment.offsets[number].store(if first == own { 0 } else { REPEAT | first }, Relaxed);
        }
        size
    };
    fragments.iter().zip(parallel::map(jobs, fragments, compare)).map(settle).collect()
}

/// Some of the table's data, and where it starts.
type Share<'a> = (usize, &'a mut [MaybeUninit<u8>]);

impl Joining<'_> {
    /// With its NUL.
    #[inline]
    fn string(&self, number: usize) -> &[u8] {
        &self.strings[u32_at(self.starts, number)..u32_at(self.starts, number + 1)]
    }

    fn write_strings(&self, (start, pool): Share<'_>) {
        // The strings between two repeats are copied together.
        let (mut at, mut from) = (0, 0);
        let mut copy = |bytes: &[u8], at: usize| pool[at..at + bytes.len()].write_copy_of_slice(bytes).len();
        for (number, offset) in self.offsets.iter().enumerate() {
            let own = u32_at(self.starts, number);
            if offset.load(Relaxed) < REPEAT {
                offset.store((start + at + own - from) as u32, Relaxed);
            } else {
                at += copy(&self.strings[from..own], at);
                from = u32_at(self.starts, number + 1);
            }
        }
        at += copy(&self.strings[from..], at);
        assert_eq!(at, pool.len(), "these are the strings that were measured");
    }

    fn write_records(&self, shares: Vec<Share<'_>>, all_offsets: &[AtomicU32]) {
        let Fragment { records, addresses, .. } = self.fragment;
        let runs = Vec::from_iter((0..shares.len()).map(|run| self.fragment.run(run)));
        // For each run, its first address and its start in the table's data.
        let moves =
            Vec::from_iter(shares.iter().enumerate().map(|(run, share)| (runs[run].start + run, share.0)));
        let first_string = records.len() + runs.len();
        let offset_of = |address: usize| match address.checked_sub(first_string) {
            Some(number) => match self.offsets[number].load(Relaxed) {
                first @ REPEAT.. => all_offsets[(first - REPEAT) as usize].load(Relaxed),
                offset => offset,
            },
            None => {
                let (first, start) = moves[moves.partition_point(|run| run.0 <= address) - 1];
                (start + address - first) as u32
            }
        };
        let words: &[[u8; 8]] = addresses.as_chunks().0;
        for (run, (_, share)) in runs.into_iter().zip(shares) {
            let share = share.write_copy_of_slice(&records[run.clone()]);
            for (word, &bits) in words[..run.end.div_ceil(64)].iter().enumerate().skip(run.start / 64) {
                let mut bits = u64::from_le_bytes(bits);
                while bits != 0 {
                    let at = (word * 64 + bits.trailing_zeros() as usize).wrapping_sub(run.start);
                    bits &= bits - 1;
                    // A word may be partly another run's.
                    if let Some(place) = share.get_mut(at..).and_then(<[u8]>::first_chunk_mut) {
                        let address = u32::from_le_bytes(*place);
                        *place = (address & BY_KEY | offset_of((address & !BY_KEY) as usize)).to_le_bytes();
                    }
                }
            }
        }
    }
}
