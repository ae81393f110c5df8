//! Finds the stretches of old bytes that new ones repeat, in strings and other bytes with no records.

use std::cell::OnceCell;
use std::ops::Range;

use datac_loader::format::murmur64a;

use super::script::Move;

/// A match near the last one is cheap to name, so it may be short.
const NEAR_MATCH: usize = 8;
const NEAR_BEHIND: usize = 128;
const NEAR_AHEAD: usize = 384;
const FAR_MATCH: usize = 16;
/// A far match of this length is taken for the place where the two now run side by side.
const SURE_MATCH: usize = 48;

pub(super) fn moves(old: &[u8], old_range: Range<usize>, new: &[u8], new_range: Range<usize>) -> Vec<Move> {
    let (old, new) = (&old[old_range.clone()], &new[new_range.clone()]);
    let (mut moves, far) = (Vec::new(), OnceCell::new());
    // `home` is where the old bytes are expected to go on.
    let (mut to, mut done, mut home) = (0, 0, 0usize);
    while let Some(start) = new.get(to..to + NEAR_MATCH).filter(|_| !old.is_empty()) {
        let with_len = |from: usize| (common_prefix(&old[from..], &new[to..]), from);
        let window = home.saturating_sub(NEAR_BEHIND)..(home + NEAR_AHEAD).min(old.len());
        let near =
            memchr::memmem::find_iter(&old[window.clone()], start).map(|at| with_len(window.start + at));
        let near = near.chain([with_len(home)]).filter(|(len, _)| *len >= NEAR_MATCH);
        let near = near.max_by_key(|&(len, from)| (len, std::cmp::Reverse(from.abs_diff(home))));
        let near_len = near.map_or(0, |(len, _)| len);
        let far = (near_len < SURE_MATCH)
            .then(|| far.get_or_init(|| MatchIndex::of(old)).find(&new[to..]).map(with_len))
            .flatten()
            .filter(|&(len, _)| len >= FAR_MATCH.max(near_len + NEAR_MATCH));
        let Some((len, from)) = far.or(near) else {
            to += 1;
            continue;
        };
        let back =
            old[..from].iter().rev().zip(new[done..to].iter().rev()).take_while(|(a, b)| a == b).count();
        moves.push(Move {
            to: new_range.start + to - back,
            from: old_range.start + from - back,
            len: len + back,
        });
        if far.is_none() || len + back >= SURE_MATCH {
            home = from + len;
        }
        to += len;
        done = to;
    }
    moves
}

pub(super) fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    let blocks = left.as_chunks::<32>().0.iter().zip(right.as_chunks::<32>().0);
    let same = blocks.take_while(|(left, right)| left == right).count() * 32;
    same + left[same..].iter().zip(&right[same..]).take_while(|(left, right)| left == right).count()
}

/// One place for each hash of [`FAR_MATCH`] bytes.
struct MatchIndex(Vec<u32>);

impl MatchIndex {
    fn of(bytes: &[u8]) -> Self {
        const MOST_SLOTS: usize = 8 << 20;
        let mut places = Self(vec![0; bytes.len().next_power_of_two().min(MOST_SLOTS)]);
        // Every other place is enough, since a match is extended backwards. In a large table, fewer have to do.
        for (at, window) in
            bytes.windows(FAR_MATCH).enumerate().step_by(2 * bytes.len().div_ceil(places.0.len()).max(1))
        {
            let slot = places.slot(window);
            places.0[slot] = at as u32;
        }
        places
    }

    fn slot(&self, window: &[u8]) -> usize {
        murmur64a(window, 0) as usize & (self.0.len() - 1)
    }

    fn find(&self, bytes: &[u8]) -> Option<usize> {
        Some(self.0[self.slot(bytes.get(..FAR_MATCH)?)] as usize)
    }
}
