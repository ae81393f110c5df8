//! Joins the encodings of a table's rows, a few thousand in each, on all cores. The bytes are the same wherever the
//! table was divided.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use datac_host::parallel;
use datac_loader::format::{BY_KEY, MAX_PACK_SIZE};
use datac_schema::archive::SharedBytes;

use super::pool::HASH_BITS;
use super::repeats::{Listed, find_repeats};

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
    pub(crate) const PIECES: usize = 6;

    pub(crate) fn into_pieces(self) -> [SharedBytes; Self::PIECES] {
        [self.records, self.run_ends, self.addresses, self.strings, self.string_starts, self.string_entries]
    }

    pub(crate) fn from_pieces(pieces: [SharedBytes; Self::PIECES]) -> Self {
        let [records, run_ends, addresses, strings, string_starts, string_entries] = pieces;
        Self { records, run_ends, addresses, strings, string_starts, string_entries }
    }

    fn run(&self, run: usize) -> std::ops::Range<usize> {
        run.checked_sub(1).map_or(0, |before| u32_at(&self.run_ends, before))..u32_at(&self.run_ends, run)
    }

    fn string_count(&self) -> usize {
        self.string_entries.len() / 8
    }
}

/// A table's data: its rows, the other runs, then the strings. `None` if it is too large for a pack.
pub(crate) fn join(jobs: usize, fragments: &[&Fragment]) -> Option<Vec<u8>> {
    let count = Some(fragments.iter().map(|it| it.string_count()).sum()).filter(|&count| count < REPEAT as usize)?;
    let offsets = Vec::from_iter(std::iter::repeat_with(AtomicU32::default).take(count));
    let joining = Vec::from_iter(fragments.iter().scan(0, |next, &fragment| {
        let first_string = std::mem::replace(next, *next + fragment.string_count());
        let (strings, starts) = (&*fragment.strings, &*fragment.string_starts);
        Some(Joining { fragment, strings, starts, first_string, offsets: &offsets[first_string..*next] })
    }));
    if fragments.len() > 1 {
        mark_repeats(jobs, &joining);
    }
    let new_sizes = parallel::map(jobs, &joining, |it| it.new_strings().map(|(_, text)| text.len()).sum::<usize>());
    let size = fragments.iter().map(|it| it.records.len()).chain(new_sizes.iter().copied()).sum();
    let mut data = Vec::with_capacity(Some(size).filter(|&size| size <= MAX_PACK_SIZE)?);

    let (mut rest, mut start) = (&mut data.spare_capacity_mut()[..size], 0);
    let mut take = |len| (std::mem::replace(&mut start, size - rest.len() + len), rest.split_off_mut(..len).unwrap_or_default());
    let mut shares = Vec::from_iter(fragments.iter().map(|_| Vec::new()));
    for run in 0..fragments.first().map_or(0, |first| first.run_ends.len() / 4) {
        shares.iter_mut().zip(fragments).for_each(|(shares, fragment)| shares.push(take(fragment.run(run).len())));
    }
    let pools = Vec::from_iter(new_sizes.into_iter().map(take));
    assert!(rest.is_empty(), "each fragment's runs add up to its records");
    parallel::map(jobs, joining.iter().zip(pools), |(fragment, pool)| fragment.write_strings(pool));
    parallel::map(jobs, joining.iter().zip(shares), |(fragment, shares)| fragment.write_records(shares, &offsets));
    // SAFETY: the shares and the pools cover all these bytes, and each has been filled.
    unsafe { data.set_len(size) };
    Some(data)
}

fn mark_repeats(jobs: usize, fragments: &[Joining<'_>]) {
    let lists = Vec::from_iter(fragments.iter().map(|it| &*it.fragment.string_entries));
    find_repeats(jobs, &lists, HASH_BITS, |later, first| {
        let locate = |Listed { list, entry }| (&fragments[list], entry as u32 as usize);
        let ((later, number), (first, first_number)) = (locate(later), locate(first));
        let is_same = later.string(number) == first.string(first_number);
        if is_same {
            later.offsets[number].store(REPEAT | (first.first_string + first_number) as u32, Relaxed);
        }
        is_same
    });
}

/// Some of the table's data, and where it starts.
type Share<'a> = (usize, &'a mut [MaybeUninit<u8>]);

impl Joining<'_> {
    /// With its NUL.
    #[inline]
    fn string(&self, number: usize) -> &[u8] {
        &self.strings[u32_at(self.starts, number)..u32_at(self.starts, number + 1)]
    }

    #[inline]
    fn new_strings(&self) -> impl Iterator<Item = (&AtomicU32, &[u8])> {
        let new = self.offsets.iter().enumerate().filter(|(_, offset)| offset.load(Relaxed) < REPEAT);
        new.map(|(number, offset)| (offset, self.string(number)))
    }

    fn write_strings(&self, (start, pool): Share<'_>) {
        let mut at = 0;
        for (offset, text) in self.new_strings() {
            offset.store((start + at) as u32, Relaxed);
            pool[at..at + text.len()].write_copy_of_slice(text);
            at += text.len();
        }
        assert_eq!(at, pool.len(), "these are the strings that were measured");
    }

    fn write_records(&self, shares: Vec<Share<'_>>, all_offsets: &[AtomicU32]) {
        let Fragment { records, addresses, .. } = self.fragment;
        let runs = Vec::from_iter((0..shares.len()).map(|run| self.fragment.run(run)));
        // For each run, its first address and its start in the table's data.
        let moves = Vec::from_iter(shares.iter().enumerate().map(|(run, share)| (runs[run].start + run, share.0)));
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
            for word in run.start / 64..run.end.div_ceil(64) {
                let mut bits = u64::from_le_bytes(words[word]);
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
