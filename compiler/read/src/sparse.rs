//! A grid that is held whole and may be read along either axis: a sheet, or CSV whose fields run down.

use std::borrow::Cow;

use super::csv::{Cell, RecordSource, Sort};
use super::{At, Position, ReadError, ReadResult};

/// Blank cells cost time up to each record's last value, so they have a limit of their own.
const MAX_SPANNED: u64 = 100_000_000;

/// Short records are padded no further. The padding gives a blank cell its own place.
const WIDEST_PADDING: u32 = 256;

/// What the spreadsheet takes a cell for. The schema decides what it is, but must know what was lost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Text,
    Number,
    /// A number with more whole digits than a spreadsheet keeps.
    LongNumber,
    Date,
    /// A time of day or a length of time.
    Clock,
    /// Such as `#REF!`.
    Error,
    /// A formula with no saved result.
    Unsaved,
}

/// How a cell looks to its designer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Look {
    pub(crate) form: Form,
    /// Some of it, or all.
    pub(crate) is_struck: bool,
    /// For a number with a format, one more than a position in its sheet's list of those.
    shown: u32,
}

impl Look {
    #[inline]
    pub(crate) fn new(form: Form, shown: Option<u32>, is_struck: bool) -> Self {
        Self { form, is_struck, shown: shown.map_or(0, |position| position + 1) }
    }

    pub(crate) fn shown(self) -> Option<usize> {
        (self.shown as usize).checked_sub(1)
    }

    #[inline]
    fn sort(self) -> Sort {
        match self.form {
            Form::Text if !self.is_struck => Sort::Text,
            Form::Number if !self.is_struck => Sort::Number { has_format: self.shown != 0 },
            _ => Sort::Other,
        }
    }
}

/// A cell of a grid that keeps the text of all of them together.
#[derive(Clone, Copy)]
pub(crate) struct Held {
    pub(crate) position: Position,
    pub(crate) at: At,
    pub(crate) text: At,
    pub(crate) look: Look,
}

impl Held {
    #[inline]
    pub(crate) fn new(position: Position, at: At, text: &str, all_text: &mut String) -> Self {
        all_text.push_str(text);
        Self {
            position,
            at,
            text: At::bytes(all_text.len() - text.len()..all_text.len()),
            look: Look::default(),
        }
    }

    /// For when more text has been put before its own.
    #[inline]
    pub(crate) fn moved(self, by: u32) -> Self {
        let text = self.text.range();
        Self { text: At::bytes(text.start + by as usize..text.end + by as usize), ..self }
    }
}

pub struct Sparse<'s> {
    text: Cow<'s, str>,
    /// In order of position, which is a record and a place in it.
    cells: Cow<'s, [Held]>,
    width: u32,
    /// The place of a cell that is not held, from its record and position. Text has no such places.
    blank_place: Option<Turn>,
}

type Turn = fn(Position) -> Position;

fn flipped(Position { row, column }: Position) -> Position {
    Position { row: column, column: row }
}

impl<'s> Sparse<'s> {
    /// Of two cells at one position, the first is kept.
    pub(crate) fn of_sheet(text: &'s str, cells: Cow<'s, [Held]>, transpose: bool) -> ReadResult<Self> {
        Self::new(text.into(), cells, transpose, Some(if transpose { flipped } else { |at| at }))
    }

    pub fn transposed(mut records: impl RecordSource<'s>) -> ReadResult<Self> {
        let (mut text, mut cells, mut record, mut row) = (String::new(), Vec::new(), Vec::new(), 0);
        while records.next(&mut record)? {
            let held = |(cell, column): (&Cell<'_>, _)| {
                Held::new(Position { row, column }, cell.at, &cell.text, &mut text)
            };
            cells.extend(record.iter().zip(0..).map(held));
            row += 1;
        }
        Self::new(text.into(), cells.into(), true, None)
    }

    fn new(
        text: Cow<'s, str>,
        mut cells: Cow<'s, [Held]>,
        transpose: bool,
        blank_place: Option<Turn>,
    ) -> ReadResult<Self> {
        if transpose {
            cells.to_mut().iter_mut().for_each(|cell| cell.position = flipped(cell.position));
        }
        if !cells.is_sorted_by(|one, next| one.position < next.position) {
            cells.to_mut().sort_by_key(|cell| cell.position);
            cells.to_mut().dedup_by_key(|cell| cell.position);
        }
        let (mut spanned, mut width) = (0, 0);
        for cell in cells.chunk_by(|a, b| a.position.row == b.position.row).filter_map(<[_]>::last) {
            let last = cell.position.column;
            (spanned, width) = (spanned + u64::from(last) + 1, width.max(last.saturating_add(1)));
            if spanned > MAX_SPANNED {
                let message = format!("the rows span more than {MAX_SPANNED} cells, blank ones included");
                return Err(
                    ReadError::limit(cell.at, message).help("clear the stray cells far from the table")
                );
            }
        }
        Ok(Self { text, cells, width: width.min(WIDEST_PADDING), blank_place })
    }

    pub fn has_several_records(&self) -> bool {
        self.cells.last().is_some_and(|cell| cell.position.row > 0)
    }

    pub fn records(&'s self) -> SparseRecords<'s> {
        SparseRecords { grid: self, rest: &self.cells, number: 0, sorts: Vec::new() }
    }
}

#[derive(Clone)]
pub struct SparseRecords<'s> {
    grid: &'s Sparse<'s>,
    rest: &'s [Held],
    number: u32,
    sorts: Vec<Sort>,
}

impl<'s> RecordSource<'s> for SparseRecords<'s> {
    fn next(&mut self, cells: &mut Vec<Cell<'s>>) -> ReadResult<bool> {
        cells.clear();
        if self.rest.is_empty() {
            return Ok(false);
        }
        let held;
        (held, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|cell| cell.position.row == self.number).count());
        if let Some(cell @ Held { position: last, .. }) = held.last() {
            cells.extend((0..self.grid.width.max(last.column + 1)).map(|column| {
                Cell {
                    text: "".into(),
                    at: self
                        .grid
                        .blank_place
                        .map_or(cell.at, |place| At::cell(place(Position { row: self.number, column }))),
                }
            }));
            self.sorts.clear();
            self.sorts.resize(cells.len(), Sort::Text);
            for cell in held {
                cells[cell.position.column as usize] =
                    Cell { text: self.grid.text[cell.text.range()].into(), at: cell.at };
                self.sorts[cell.position.column as usize] = cell.look.sort();
            }
        }
        self.number = self.number.saturating_add(1);
        Ok(true)
    }

    fn sorts(&self) -> &[Sort] {
        &self.sorts
    }

    fn is_done(&self) -> bool {
        self.rest.is_empty()
    }
}
