//! Pairs each record of a new sequence with the old one that it most likely was.

use foldhash::{HashMap, HashMapExt};

/// For each new id, the position of an old one. Records with an id of their own are found wherever they
/// have moved. Any other continues from the pair before it, as an edited record does.
pub(super) fn pair(old: &[u64], new: &[u64]) -> Vec<Option<usize>> {
    let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(|(old, new)| old == new).count();
    let (old_end, middle) = (old.len() - same_end, &new[same_start..new.len() - same_end]);

    let mut only_place: HashMap<u64, Option<usize>> = HashMap::new();
    for (at, &id) in old.iter().enumerate().take(old_end).skip(same_start) {
        only_place.entry(id).and_modify(|place| *place = None).or_insert(Some(at));
    }
    let anchors: Vec<Option<usize>> = middle.iter().map(|id| *only_place.get(id)?).collect();
    let mut is_anchor = vec![false; old_end];
    anchors.iter().flatten().for_each(|&at| is_anchor[at] = true);

    let mut next = same_start;
    let middle = anchors.into_iter().map(|anchor| {
        let paired = anchor.or((is_anchor.get(next) == Some(&false)).then_some(next));
        next = paired.map_or(next, |at| at + 1);
        paired
    });
    (0..same_start).map(Some).chain(middle).chain((old_end..old.len()).map(Some)).collect()
}

#[cfg(test)]
mod tests {
    use super::pair;

    #[test]
    fn inserted_moved_and_edited_records_are_told_apart() {
        assert_eq!(pair(&[1, 2, 3], &[1, 9, 2, 3]), [Some(0), None, Some(1), Some(2)]);
        assert_eq!(pair(&[1, 2, 3], &[3, 1, 2]), [Some(2), Some(0), Some(1)]);
        assert_eq!(pair(&[1, 2, 3, 4], &[8, 2, 9]), [Some(0), Some(1), Some(2)]);
        assert_eq!(pair(&[5, 5, 5], &[5, 5]), [Some(0), Some(1)]);
        assert_eq!(pair(&[], &[7]), [None]);
    }
}
