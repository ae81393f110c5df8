//! Finds what repeats among many lists of hashes. The lists are sorted into buckets, so that each core takes
//! buckets of its own, and each bucket's hash table stays in that core's cache.

use datac_host::parallel;
use datac_schema::archive::SharedBytes;

const BUCKETS: usize = 256;
const BUCKETS_A_TASK: usize = 4;

#[inline]
fn bucket_of(entry: u64) -> usize {
    (entry >> 56) as usize
}

/// The entries in order of their buckets, and within one as they were.
pub(crate) fn bucketed(entries: &[u64]) -> SharedBytes {
    let (mut next, mut sorted) = ([0; BUCKETS + 1], vec![[0; 8]; entries.len()]);
    entries.iter().for_each(|&entry| next[bucket_of(entry) + 1] += 1);
    (1..BUCKETS).for_each(|bucket| next[bucket] += next[bucket - 1]);
    for &entry in entries {
        sorted[next[bucket_of(entry)]] = entry.to_le_bytes();
        next[bucket_of(entry)] += 1;
    }
    sorted.into_flattened().into()
}

#[derive(Clone, Copy)]
pub(crate) struct Listed {
    pub(crate) list: usize,
    pub(crate) entry: u64,
}

/// Calls `on_repeat` with each entry that agrees in `hash_bits` with an earlier one, and with the first of those. The
/// lists are [`bucketed`], and the upper half of an entry is all hash.
pub(crate) fn find_repeats(
    jobs: usize,
    lists: &[&[u8]],
    hash_bits: u64,
    on_repeat: impl Fn(Listed, Listed) + Sync,
) {
    parallel::map(jobs, (0..BUCKETS).step_by(BUCKETS_A_TASK), |first| {
        let bucket_at = |entry: &[u8; 8]| bucket_of(u64::from_le_bytes(*entry));
        let lists = lists.iter().map(|list| list.as_chunks().0);
        let mut rests =
            Vec::from_iter(lists.map(|list| &list[list.partition_point(|it| bucket_at(it) < first)..]));
        let (mut all, mut slots) = (Vec::new(), Vec::new());
        for bucket in first..first + BUCKETS_A_TASK {
            all.clear();
            for (list, rest) in rests.iter_mut().enumerate() {
                let (before, entries) = (all.len(), rest.iter().take_while(|it| bucket_at(it) == bucket));
                all.extend(entries.map(|&entry| Listed { list, entry: u64::from_le_bytes(entry) }));
                *rest = &rest[all.len() - before..];
            }
            // A table that is mostly empty makes the first probe easy to predict.
            let mask = (all.len() * 4).next_power_of_two() - 1;
            slots.clear();
            slots.resize(mask + 1, u32::MAX);
            'entries: for (&listed, position) in all.iter().zip(0..) {
                let mut slot = (listed.entry >> 32) as usize & mask;
                while let Some(&earlier) = all.get(slots[slot] as usize) {
                    if (earlier.entry ^ listed.entry) & hash_bits == 0 {
                        on_repeat(listed, earlier);
                        continue 'entries;
                    }
                    slot = (slot + 1) & mask;
                }
                slots[slot] = position;
            }
        }
    });
}
