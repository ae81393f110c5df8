//! Writes a part's operations, and keeps what the device will have after them.

use std::ops::Range;

use datac_loader::hotfix::format::Writer;
use datac_loader::hotfix::format::program::{self as op, Machine, PIECE_SIZE};

use super::anatomy::PackedTable;
use super::body_size;
use super::bytes::common_prefix;
use super::columns::{Column, ValueMap};
use super::shapes::KeyColumn;

/// Two copies are one if this little lies between them on both sides. What differs there is written later.
const BRIDGE: usize = 256;
/// Starting another write costs about as much as writing this many bytes that are right already.
const WRITE_COST: usize = 4;

/// A part's operations.
pub(in crate::hotfix) struct Program {
    pub(in crate::hotfix) size: usize,
    /// The most pieces that any of its maps has.
    pub(in crate::hotfix) pieces: usize,
    pub(in crate::hotfix) deflated: Vec<u8>,
}

/// Bytes of the base that the result repeats.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) to: usize,
    pub(super) from: usize,
    pub(super) len: usize,
}

pub(super) struct Script<'a> {
    base: &'a [u8],
    goal: &'a [u8],
    image: Vec<u8>,
    map: Vec<u8>,
    machine: Machine,
    operations: Vec<u8>,
}

impl<'a> Script<'a> {
    pub(super) fn new(base: &'a [u8], new: &'a [u8]) -> Self {
        let goal = &new[..body_size(new)];
        let image = vec![0; goal.len()];
        Self { base, goal, image, map: Vec::new(), machine: Machine::default(), operations: Vec::new() }
    }

    /// The value that a record has so far, and the one that it must have.
    pub(super) fn change(&self, column: Column, record: usize) -> (u64, u64) {
        (column.read(&self.image, record), column.read(self.goal, record))
    }

    pub(super) fn differs(&self, column: Column, record: usize) -> bool {
        let (old, new) = self.change(column, record);
        old != new
    }

    pub(super) fn is_done(&self, range: Range<usize>) -> bool {
        self.image[range.clone()] == self.goal[range]
    }

    pub(super) fn copy_all(&mut self, mut moves: Vec<Move>) {
        moves.retain(|each| each.len > 0);
        moves.sort_by_key(|each| each.to);
        moves.dedup_by(|next, last| {
            let distance = next.to - last.to;
            let joins = next.from == last.from + distance && distance <= last.len + BRIDGE;
            if joins {
                last.len = last.len.max(distance + next.len);
            }
            joins
        });
        for Move { to, from, len } in moves {
            let from = distance(self.machine.from, from);
            self.run(self.operation_at(op::COPY, to).signed(from).size(len));
        }
    }

    /// Copies one field of old records that have another layout.
    pub(super) fn spread(&mut self, column: Column, from: usize, stride: usize) {
        let from = distance(self.machine.from, from);
        self.run(self.operation_on(op::SPREAD, column).signed(from).size(stride));
    }

    pub(super) fn set_map(&mut self, map: &ValueMap) {
        self.map.resize(self.map.len().max(map.pieces.len() * PIECE_SIZE), 0);
        self.run(Writer(vec![op::MAP]).raw(&map.operands()));
    }

    pub(super) fn remap(&mut self, column: Column) {
        self.adjust(op::REMAP, column, &[]);
    }

    pub(super) fn adjust(&mut self, code: u8, column: Column, values: &[u8]) {
        self.run(self.operation_on(code, column).raw(values));
    }

    /// Rebuilds an index from the part's data, which must be settled. `last` is the operation's own operand.
    pub(super) fn rebuild(
        &mut self,
        code: u8,
        index: Range<usize>,
        (part, stride): (&PackedTable<'_>, usize),
        columns: &[KeyColumn],
        last: u64,
    ) {
        let as_archived = |column: &KeyColumn| (column.at as u64 | (column.kind as u64) << 16).to_le_bytes();
        let mut operation = Writer(vec![code]);
        operation.size(index.start).size(index.len()).size(part.data.start).size(part.data.len());
        operation
            .size(part.rows)
            .size(stride)
            .bytes(&columns.iter().flat_map(as_archived).collect::<Vec<_>>());
        self.run(operation.number(last));
    }

    /// Writes whatever still differs in this range.
    pub(super) fn settle(&mut self, Range { mut start, end }: Range<usize>) {
        loop {
            start += common_prefix(&self.image[start..end], &self.goal[start..end]);
            if start == end {
                return;
            }
            let mut stop = start + 1;
            while let Some(last) =
                (stop..end.min(stop + WRITE_COST + 1)).rfind(|&at| self.image[at] != self.goal[at])
            {
                stop = last + 1;
            }
            self.run(self.operation_at(op::WRITE, start).bytes(&self.goal[start..stop]));
            start = stop;
        }
    }

    pub(super) fn finish(mut self) -> Program {
        self.settle(0..self.goal.len());
        let deflated = deflate(&self.operations, 9);
        Program { size: self.operations.len(), pieces: self.map.len() / PIECE_SIZE, deflated }
    }

    fn operation_at(&self, code: u8, to: usize) -> Writer {
        let mut operation = Writer(vec![code]);
        operation.signed(distance(self.machine.to, to));
        operation
    }

    fn operation_on(&self, code: u8, column: Column) -> Writer {
        let mut operation = self.operation_at(code, column.at);
        operation.size(column.count).size(column.stride).size(column.width);
        operation
    }

    /// An operation that the device would refuse is dropped, with what it did before it failed. That
    /// happens only for an index that this release would not have written.
    fn run(&mut self, operation: &Writer) {
        if self.machine.run(&operation.0, self.base, &mut self.image, &mut self.map).is_ok() {
            return self.operations.extend_from_slice(&operation.0);
        }
        self.machine = Machine::default();
        self.image.fill(0);
        let replayed = self.machine.run(&self.operations, self.base, &mut self.image, &mut self.map);
        replayed.expect("these operations have run before");
    }
}

fn distance(from: usize, to: usize) -> i64 {
    to as i64 - from as i64
}

pub(super) fn deflate(bytes: &[u8], level: u8) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, level)
}
