//! Chooses the cheapest way to bring one field of many records to its new values.

use datac_loader::hotfix::format::Writer;
use datac_loader::hotfix::format::program::{ADD, SET, STEP, little_endian};

use super::script::{Script, deflate};

/// Fewer changes than this cost less written one by one.
const FEW: usize = 4;
/// About what an operation costs before its values, and what it costs to name one changed value's place.
const OPERATION_COST: usize = 8;
const PLACE_COST: usize = 2;

/// The same field of consecutive records in the result.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) at: usize,
    pub(super) count: usize,
    pub(super) stride: usize,
    pub(super) width: usize,
}

impl Column {
    pub(super) fn read(self, bytes: &[u8], record: usize) -> u64 {
        little_endian(&bytes[self.at + record * self.stride..][..self.width])
    }

    /// From the first record to the last that `is_wanted`.
    fn trimmed(self, is_wanted: impl Fn(usize) -> bool) -> Option<(usize, Self)> {
        let (first, last) = ((0..self.count).position(&is_wanted)?, (0..self.count).rposition(&is_wanted)?);
        Some((first, Self { at: self.at + first * self.stride, count: last + 1 - first, ..self }))
    }
}

/// Adds to each value an amount that depends on the value alone. Moved strings, renumbered rows and a
/// balance pass that scales a field are all of this kind.
pub(super) struct ValueMap {
    /// The first value of each piece, and what it adds.
    pub(super) pieces: Vec<(u64, i64)>,
}

impl ValueMap {
    /// Each old value goes where most of its records went.
    pub(super) fn fitted(mut changes: Vec<(u64, u64)>, width: usize) -> Self {
        changes.sort_unstable();
        let mut pieces: Vec<(u64, i64)> = Vec::new();
        for same_old in changes.chunk_by(|left, right| left.0 == right.0) {
            let current = pieces.last().map_or(0, |piece| piece.1);
            let shifts =
                same_old.chunk_by(PartialEq::eq).map(|same| (same.len(), difference(same[0], width)));
            let commonest = shifts.max_by_key(|&(count, shift)| (count, shift == current));
            pieces.extend(
                commonest.filter(|&(_, shift)| shift != current).map(|(_, shift)| (same_old[0].0, shift)),
            );
        }
        Self { pieces }
    }

    pub(super) fn shift(&self, value: u64) -> i64 {
        self.pieces[..self.pieces.partition_point(|piece| piece.0 <= value)].last().map_or(0, |piece| piece.1)
    }

    pub(super) fn operands(&self) -> Vec<u8> {
        let (mut operands, mut last) = (Writer::default(), (0, 0));
        operands.size(self.pieces.len());
        for &piece in &self.pieces {
            operands.number(piece.0 - last.0).signed(piece.1.wrapping_sub(last.1));
            last = piece;
        }
        operands.0
    }
}

/// The shortest way from one value to the other, where numbers wrap at this width.
fn difference((old, new): (u64, u64), width: usize) -> i64 {
    let unused = 64 - 8 * width;
    (new.wrapping_sub(old) as i64) << unused >> unused
}

/// Does nothing if the values are best left to the last pass. `was_copied` says whether a record came
/// from an old one.
pub(super) fn mend(script: &mut Script<'_>, column: Column, was_copied: impl Fn(usize) -> bool) {
    let Some((first, column)) = column.trimmed(|record| script.differs(column, record)) else { return };
    let changes: Vec<(u64, u64)> = (0..column.count).map(|record| script.change(column, record)).collect();
    let width = column.width;
    let cost_of_leaving = |shift: &dyn Fn(u64) -> i64| {
        let (mut values, mut places) = (Writer::default(), 0);
        for (record, &change) in changes.iter().enumerate() {
            if difference(change, width) != shift(change.0) {
                values.raw(&change.1.to_le_bytes()[..width]);
                places += usize::from(was_copied(first + record));
            }
        }
        deflate(&values.0, 1).len() + places * PLACE_COST
    };
    if changes.iter().filter(|(old, new)| old != new).count() < FEW {
        return;
    }

    let copied = changes.iter().enumerate().filter(|(record, _)| was_copied(first + record));
    let map = ValueMap::fitted(copied.map(|(_, &change)| change).collect(), width);
    let mapped = cost(&map.operands()) + cost_of_leaving(&|old| map.shift(old));
    let (mut set, mut add, mut step, mut previous) =
        (Writer::default(), Writer::default(), Writer::default(), 0);
    for &(old, new) in &changes {
        set.raw(&new.to_le_bytes()[..width]);
        add.signed(difference((old, new), width));
        step.signed(difference((std::mem::replace(&mut previous, new), new), width));
    }
    let listed =
        [(SET, set.0), (ADD, add.0), (STEP, step.0)].map(|(code, values)| (cost(&values), code, values));
    let (listed, code, values) = listed.into_iter().min().expect("there are three");

    if cost_of_leaving(&|_| 0) <= mapped.min(listed) {
        return;
    }
    if mapped < listed {
        script.set_map(&map);
        script.remap(column);
    } else {
        script.adjust(code, column, &values);
    }
}

fn cost(operands: &[u8]) -> usize {
    OPERATION_COST + deflate(operands, 3).len()
}
