//! The operations for one table: copy its records, move their offsets, mend their fields and rebuild its
//! indexes.

use std::ops::Range;

use datac_loader::hotfix::format::program::{HASH_KEYS, SORT_ROWS};

use super::anatomy::PackedTable;
use super::columns::{self, Column, ValueMap};
use super::records::{self, RecordSpan, Records, TableData};
use super::script::{Move, Script};
use super::shapes::Slot;
use super::{ShapedPack, bytes};

pub(super) struct TableDelta<'a> {
    old: ShapedPack<'a>,
    old_part: Option<&'a PackedTable<'a>>,
    new: ShapedPack<'a>,
    part: &'a PackedTable<'a>,
    /// `None` if the data has not changed.
    spans: Option<Vec<RecordSpan>>,
}

/// Records of one shape that lie side by side, and whether each came from an old one.
struct Run {
    records: Records,
    was_copied: Vec<bool>,
}

impl<'a> TableDelta<'a> {
    pub(super) fn new(
        old: ShapedPack<'a>,
        old_part: Option<&'a PackedTable<'a>>,
        new: ShapedPack<'a>,
        part: &'a PackedTable<'a>,
    ) -> Self {
        let is_same = old_part.is_some_and(|was| old.pack[was.data.clone()] == new.pack[part.data.clone()]);
        let spans = (!is_same)
            .then(|| records::spans(TableData::new(new, part), old_part.map(|was| TableData::new(old, was))));
        Self { old, old_part, new, part, spans }
    }

    /// The bytes that can be copied as they are.
    pub(super) fn moves(&self) -> Vec<Move> {
        let Some(was) = self.old_part else { return Vec::new() };
        let whole =
            |to: &Range<usize>, from: &Range<usize>| Move { to: to.start, from: from.start, len: to.len() };
        let indexes =
            self.part.indexes.iter().zip(&was.indexes).chain([(&self.part.key_slots, &was.key_slots)]);
        let same = indexes.filter(|&(to, from)| self.new.pack[to.clone()] == self.old.pack[from.clone()]);
        let mut moves: Vec<Move> = same.map(|(to, from)| whole(to, from)).collect();
        let Some(spans) = &self.spans else {
            moves.push(whole(&self.part.data, &was.data));
            return moves;
        };

        for (new, old) in self.paired().filter(|&(new, old)| self.is_same_layout(new, old)) {
            let len = new.end(self.new.shapes) - new.at;
            moves.push(Move { to: self.part.data.start + new.at, from: was.data.start + old.at, len });
        }
        let strings = |side: ShapedPack<'_>, part: &PackedTable<'_>, spans: &[RecordSpan]| {
            part.data.start + spans.last().map_or(0, |last| last.new.end(side.shapes))..part.data.end
        };
        let old_strings = strings(self.old, was, &records::spans(TableData::new(self.old, was), None));
        moves.extend(bytes::moves(
            self.old.pack,
            old_strings,
            self.new.pack,
            strings(self.new, self.part, spans),
        ));
        moves
    }

    /// Does the rest, once the moves have been made.
    pub(super) fn mend(&self, script: &mut Script<'_>) {
        self.spread_fields(script);
        let runs = self.runs();
        self.move_offsets(script, &runs);
        for run in &runs {
            for slot in &self.new.shapes[run.records.shape].slots {
                columns::mend(script, self.column(run.records, slot), |record| run.was_copied[record]);
            }
        }
        script.settle(self.part.data.clone());

        let PackedTable { table, key_slots, key_seed, indexes, .. } = self.part;
        let rows = (self.part, self.new.shapes[table.row].size);
        if !script.is_done(key_slots.clone()) {
            script.rebuild(HASH_KEYS, key_slots.clone(), rows, &table.key, *key_seed);
        }
        for (index, shape) in indexes.iter().zip(&table.indexes) {
            if !script.is_done(index.clone()) {
                let presence = shape.presence.map_or(0, |at| at as u64 + 1);
                script.rebuild(SORT_ROWS, index.clone(), rows, &shape.columns, presence);
            }
        }
    }

    fn paired(&self) -> impl Iterator<Item = (Records, Records)> {
        self.spans.iter().flatten().filter_map(|span| Some((span.new, span.old?)))
    }

    fn is_same_layout(&self, new: Records, old: Records) -> bool {
        self.new.shapes[new.shape].is_laid_out_as(&self.old.shapes[old.shape])
    }

    fn column(&self, records: Records, slot: &Slot) -> Column {
        let (at, stride) = (self.part.data.start + records.at + slot.at, self.new.shapes[records.shape].size);
        Column { at, count: records.count, stride, width: slot.width }
    }

    /// Where a struct has gained or lost fields, copies each stretch of those that it keeps.
    fn spread_fields(&self, script: &mut Script<'_>) {
        let old_data = self.old_part.map_or(0, |was| was.data.start);
        for (new, old) in self.paired().filter(|&(new, old)| !self.is_same_layout(new, old)) {
            let old_shape = &self.old.shapes[old.shape];
            let kept =
                |slot| Some((self.column(new, slot), old_data + old.at + old_shape.slot_like(slot)?.at));
            let mut kept: Vec<(Column, usize)> =
                self.new.shapes[new.shape].slots.iter().filter_map(kept).collect();
            kept.dedup_by(|(next, next_from), (last, last_from)| {
                let joins = (last.at + last.width, *last_from + last.width) == (next.at, *next_from);
                last.width += if joins { next.width } else { 0 };
                joins
            });
            kept.into_iter().for_each(|(column, from)| script.spread(column, from, old_shape.size));
        }
    }

    fn runs(&self) -> Vec<Run> {
        let spans = self.spans.as_deref().unwrap_or_default();
        let runs = spans.chunk_by(|last, next| last.new.is_followed_by(next.new, self.new.shapes));
        let as_run = |spans: &[RecordSpan]| {
            let was_copied: Vec<bool> = spans
                .iter()
                .flat_map(|span| std::iter::repeat_n(span.old.is_some(), span.new.count))
                .collect();
            Run { records: Records { count: was_copied.len(), ..spans[0].new }, was_copied }
        };
        runs.map(as_run).collect()
    }

    /// All the offsets of a table point into the same data, so one map serves them all.
    fn move_offsets(&self, script: &mut Script<'_>, runs: &[Run]) {
        let (mut columns, mut changes) = (Vec::new(), Vec::new());
        for run in runs {
            for slot in self.new.shapes[run.records.shape].slots.iter().filter(|slot| slot.is_offset()) {
                let column = self.column(run.records, slot);
                let copied = (0..column.count).filter(|&record| run.was_copied[record]);
                let copied = copied.map(|record| script.change(column, record));
                // Zero means empty, and stays so.
                changes.extend(copied.filter(|&(old, new)| old != 0 && new != 0));
                columns.push(column);
            }
        }
        let map = ValueMap::fitted(changes, 4);
        if map.pieces.is_empty() {
            return;
        }
        script.set_map(&map);
        for column in columns {
            if (0..column.count).any(|record| map.shift(script.change(column, record).0) != 0) {
                script.remap(column);
            }
        }
    }
}
