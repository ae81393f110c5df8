//! Lines up two sequences whose items have no keys: rows, or a list's elements.

use std::collections::VecDeque;
use std::ops::Range;

use super::Pair;

/// How far ahead an edited item looks for its earlier self.
const LOOK_AHEAD: usize = 32;

/// Pairs the positions of equal items, wherever they lie. Among those left between two pairs that are in
/// order, it pairs the ones that `likeness` scores at a half or more. The result is in the new order.
pub(super) fn align(old: &[u64], new: &[u64], likeness: impl Fn(usize, usize) -> f32) -> Vec<Pair<usize>> {
    let partners = equal_items(old, new);
    let mut taken = vec![false; old.len()];
    partners.iter().flatten().for_each(|&position| taken[position] = true);

    let mut pairs = Vec::with_capacity(new.len());
    let mut start = (0, 0);
    for anchor in longest_run_in_order(&partners).into_iter().chain([(old.len(), new.len())]) {
        let free = (start.0..anchor.0).filter(|&position| !taken[position]).collect();
        fill_gap(free, start.1..anchor.1, &partners, &likeness, &mut pairs);
        pairs.extend((anchor.1 < new.len()).then_some(Pair::Both(anchor.0, anchor.1)));
        start = (anchor.0 + 1, anchor.1 + 1);
    }
    pairs
}

/// For each new item, the position of an equal old one.
fn equal_items(old: &[u64], new: &[u64]) -> Vec<Option<usize>> {
    let mut partners = vec![None; new.len()];
    // Items that have kept their distance from either end go first, so that repeats pair as they lay.
    let head = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = tails.take_while(|(old, new)| old == new).count();
    (0..head).for_each(|position| partners[position] = Some(position));
    (1..=tail).for_each(|back| partners[new.len() - back] = Some(old.len() - back));

    let mut repeats = foldhash::HashMap::<u64, [Vec<usize>; 2]>::default();
    for (side, items) in [old, new].into_iter().enumerate() {
        (head..items.len() - tail).for_each(|at| repeats.entry(items[at]).or_default()[side].push(at));
    }
    for [mut before, mut after] in repeats.into_values() {
        // Where one side has more of an item, the extra ones are first sought where the other side differs.
        let mut extra = before.len().abs_diff(after.len());
        let longer = if before.len() > after.len() { &mut before } else { &mut after };
        longer.retain(|&at| {
            let is_extra = extra > 0 && old.get(at) != new.get(at);
            extra -= usize::from(is_extra);
            !is_extra
        });
        before.into_iter().zip(after).for_each(|(before, after)| partners[after] = Some(before));
    }
    partners
}

/// The most (old, new) pairs that are in the same order on both sides.
fn longest_run_in_order(partners: &[Option<usize>]) -> Vec<(usize, usize)> {
    // `ends[n]` is the best last pair for a run of n + 1, and `before` links each pair to the one before.
    let (mut ends, mut before) = (Vec::<(usize, usize)>::new(), vec![None; partners.len()]);
    for (new, old) in partners.iter().enumerate().filter_map(|(new, old)| Some((new, (*old)?))) {
        let length = ends.partition_point(|end| end.0 < old);
        before[new] = length.checked_sub(1).map(|previous| ends[previous]);
        match ends.get_mut(length) {
            Some(end) => *end = (old, new),
            None => ends.push((old, new)),
        }
    }
    let mut run: Vec<_> = std::iter::successors(ends.last().copied(), |pair| before[pair.1]).collect();
    run.reverse();
    run
}

fn fill_gap(
    mut free: VecDeque<usize>,
    gap: Range<usize>,
    partners: &[Option<usize>],
    likeness: impl Fn(usize, usize) -> f32,
    pairs: &mut Vec<Pair<usize>>,
) {
    let mut unmatched = partners[gap.clone()].iter().filter(|partner| partner.is_none()).count();
    for new in gap.clone() {
        if let Some(old) = partners[new] {
            pairs.push(Pair::Both(old, new));
            continue;
        }
        // With as many left on each side, the next one is taken if it is alike at all.
        let spare_old = free.len().saturating_sub(unmatched).min(LOOK_AHEAD);
        let spare_new = unmatched.saturating_sub(free.len()).min(LOOK_AHEAD);
        unmatched -= 1;
        let best_within = |reach: usize| {
            let scores = free.iter().take(reach + 1).map(|&old| likeness(old, new)).enumerate();
            scores
                .filter(|(_, score)| *score >= 0.5)
                .reduce(|best, next| if next.1 > best.1 { next } else { best })
        };
        let suits_a_later_one = |&(skipped, score): &(usize, f32)| {
            let later = (new + 1..gap.end).filter(|&later| partners[later].is_none());
            later.take(spare_new).any(|later| likeness(free[skipped], later) > score)
        };
        match best_within(spare_old)
            .or_else(|| best_within(LOOK_AHEAD))
            .filter(|best| !suits_a_later_one(best))
        {
            Some((skipped, _)) => {
                pairs.extend(free.drain(..skipped).map(Pair::Removed));
                pairs.extend(free.pop_front().map(|old| Pair::Both(old, new)));
            }
            None => pairs.push(Pair::Added(new)),
        }
    }
    pairs.extend(free.into_iter().map(Pair::Removed));
}

#[cfg(test)]
mod tests {
    use super::Pair::{Added, Both, Removed};
    use super::*;

    /// Items are alike if they share their tens.
    fn edits(old: &[u64], new: &[u64]) -> Vec<Pair<usize>> {
        let mut pairs = align(old, new, |before, after| f32::from(old[before] / 10 == new[after] / 10));
        pairs.retain(|pair| !matches!(*pair, Both(before, after) if old[before] == new[after]));
        pairs
    }

    #[test]
    fn an_insertion_does_not_disturb_what_follows() {
        assert_eq!(edits(&[10, 20, 30, 40], &[10, 90, 20, 31, 40]), [Added(1), Both(2, 3)]);
        assert_eq!(edits(&[10, 20, 30], &[21, 31]), [Removed(0), Both(1, 0), Both(2, 1)]);
    }

    #[test]
    fn repeats_pair_where_they_lie() {
        assert_eq!(edits(&[10, 10, 10, 10, 10], &[10, 11, 10, 12, 10]), [Both(1, 1), Both(3, 3)]);
        assert_eq!(
            align(&[10, 10, 20], &[30, 10, 10], |_, _| 0.0),
            [Added(0), Both(0, 1), Both(1, 2), Removed(2)]
        );
    }

    #[test]
    fn a_moved_item_is_still_itself() {
        assert_eq!(align(&[10, 20, 30], &[30, 10, 20], |_, _| 0.0), [Both(2, 0), Both(0, 1), Both(1, 2)]);
    }

    proptest::proptest! {
        #[test]
        fn every_item_is_placed_once(
            old in proptest::collection::vec(0..40u64, 0..30),
            new in proptest::collection::vec(0..40u64, 0..30),
        ) {
            let (mut olds, mut news) = (Vec::new(), Vec::new());
            for pair in align(&old, &new, |before, after| f32::from(old[before] / 10 == new[after] / 10)) {
                olds.extend(if let Removed(at) | Both(at, _) = pair { Some(at) } else { None });
                news.extend(if let Added(at) | Both(_, at) = pair { Some(at) } else { None });
            }
            olds.sort_unstable();
            assert!(olds.into_iter().eq(0..old.len()) && news.into_iter().eq(0..new.len()));
        }
    }
}
