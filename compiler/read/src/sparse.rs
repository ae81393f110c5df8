//! A grid that is held whole and may be read along either axis: a sheet, or CSV whose fields run down.

use super::csv::{Cell, RecordSource};
use super::{At, Position, ReadError, ReadResult};

/// Blank cells cost time up to each record's last value, so they have a limit of their own.
const MAX_SPANNED: u64 = 100_000_000;

/// Short records are padded no further. The padding gives a blank cell its own place.
const WIDEST_PADDING: u32 = 256;

pub struct Sparse<'s> {
    /// Each with its record and its position there, in that order.
    cells: Vec<(Position, Cell<'s>)>,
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
    pub(crate) fn of_sheet(cells: Vec<(Position, Cell<'s>)>, transpose: bool) -> ReadResult<Self> {
        let place: Turn = if transpose { flipped } else { |at| at };
        Self::new(cells, place, Some(place))
    }

    pub fn transposed(mut records: impl RecordSource<'s>) -> ReadResult<Self> {
        let (mut cells, mut record, mut row) = (Vec::new(), Vec::new(), 0);
        while records.next(&mut record)? {
            cells.extend(record.drain(..).zip(0..).map(|(cell, column)| (Position { row, column }, cell)));
            row += 1;
        }
        Self::new(cells, flipped, None)
    }

    fn new(mut cells: Vec<(Position, Cell<'s>)>, turn: Turn, blank_place: Option<Turn>) -> ReadResult<Self> {
        cells.iter_mut().for_each(|cell| cell.0 = turn(cell.0));
        cells.sort_by_key(|cell| cell.0);
        cells.dedup_by_key(|cell| cell.0);
        let (mut spanned, mut width) = (0, 0);
        for (Position { column: last, .. }, cell) in
            cells.chunk_by(|a, b| a.0.row == b.0.row).filter_map(<[_]>::last)
        {
            (spanned, width) = (spanned + u64::from(*last) + 1, width.max(last.saturating_add(1)));
            if spanned > MAX_SPANNED {
                let message = format!("the rows span more than {MAX_SPANNED} cells, blank ones included");
                return Err(
                    ReadError::limit(cell.at, message).help("clear the stray cells far from the table")
                );
            }
        }
        Ok(Self { cells, width: width.min(WIDEST_PADDING), blank_place })
    }

    pub fn has_several_records(&self) -> bool {
        self.cells.last().is_some_and(|cell| cell.0.row > 0)
    }

    pub fn records(&'s self) -> SparseRecords<'s> {
        SparseRecords { grid: self, rest: &self.cells, number: 0 }
    }
}

#[derive(Clone)]
pub struct SparseRecords<'s> {
    grid: &'s Sparse<'s>,
    rest: &'s [(Position, Cell<'s>)],
    number: u32,
}

impl<'s> RecordSource<'s> for SparseRecords<'s> {
    fn next(&mut self, cells: &mut Vec<Cell<'s>>) -> ReadResult<bool> {
        cells.clear();
        if self.rest.is_empty() {
            return Ok(false);
        }
        let held;
        (held, self.rest) =
            self.rest.split_at(self.rest.iter().take_while(|cell| cell.0.row == self.number).count());
        if let Some((last, cell)) = held.last() {
            cells.extend((0..self.grid.width.max(last.column + 1)).map(|column| {
                Cell {
                    text: "".into(),
                    at: self
                        .grid
                        .blank_place
                        .map_or(cell.at, |place| At::cell(place(Position { row: self.number, column }))),
                }
            }));
            for (position, cell) in held {
                cells[position.column as usize] = Cell { text: (*cell.text).into(), at: cell.at };
            }
        }
        self.number = self.number.saturating_add(1);
        Ok(true)
    }

    fn is_done(&self) -> bool {
        self.rest.is_empty()
    }
}
