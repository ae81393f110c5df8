//! Finds the line and column of an offset, quickly even in a file that is one long line.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use str_indices::{chars, lines_lf, utf16};

const BLOCK: usize = 2048;

/// What a column counts.
#[derive(Clone, Copy)]
pub enum Columns {
    Utf8,
    Utf16,
    Utf32,
}

/// An offset past the end stands for the end. Lines and columns count from 0, except in `position`.
#[derive(Default)]
pub struct Lines {
    pub text: Arc<String>,
    /// How many line breaks, characters and UTF-16 units come before each block. A count is made when it is needed.
    counts: [OnceLock<Vec<usize>>; 3],
}

const COUNTERS: [fn(&str) -> usize; 3] = [lines_lf::count_breaks, chars::count, utf16::count];
const BREAKS: usize = 0;
const CHARACTERS: usize = 1;
const UTF16_UNITS: usize = 2;

impl Lines {
    pub fn new(text: impl Into<Arc<String>>) -> Self {
        Self { text: text.into(), counts: Default::default() }
    }

    fn block_start(&self, block: usize) -> usize {
        self.text.floor_char_boundary(block * BLOCK)
    }

    fn counts(&self, counter: usize) -> &[usize] {
        self.counts[counter].get_or_init(|| {
            let blocks = (0..=self.text.len() / BLOCK)
                .map(|block| &self.text[self.block_start(block)..self.block_start(block + 1)]);
            blocks
                .scan(0, |count, block| Some(std::mem::replace(count, *count + COUNTERS[counter](block))))
                .collect()
        })
    }

    fn count(&self, counter: usize, bytes: Range<usize>) -> usize {
        let before = |offset: usize| {
            self.counts(counter)[offset / BLOCK]
                + COUNTERS[counter](&self.text[self.block_start(offset / BLOCK)..offset])
        };
        if bytes.len() < BLOCK {
            COUNTERS[counter](&self.text[bytes])
        } else {
            before(bytes.end) - before(bytes.start)
        }
    }

    /// That of a line past the last is the text's end.
    fn start_of(&self, line: usize) -> usize {
        let block = self.counts(BREAKS).partition_point(|&breaks| breaks < line).saturating_sub(1);
        let start = self.block_start(block);
        start + lines_lf::to_byte_idx(&self.text[start..], line - self.counts(BREAKS)[block])
    }

    /// The line and the column in characters, both from 1.
    pub(super) fn position(&self, offset: usize) -> (usize, usize) {
        (self.line_of(offset) + 1, self.column_of(offset, Columns::Utf32) + 1)
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.count(BREAKS, 0..self.text.floor_char_boundary(offset))
    }

    pub fn column_of(&self, offset: usize, columns: Columns) -> usize {
        let before = self.start_of(self.line_of(offset))..self.text.floor_char_boundary(offset);
        match columns {
            Columns::Utf8 => before.len(),
            Columns::Utf32 => self.count(CHARACTERS, before),
            Columns::Utf16 => self.count(UTF16_UNITS, before),
        }
    }

    /// A column past the end of its line is that end, and one inside a character is its start.
    pub fn offset(&self, line: usize, column: usize, columns: Columns) -> usize {
        let bytes = self.line(line);
        let line = &self.text[bytes.clone()];
        bytes.start
            + match columns {
                Columns::Utf8 => line.floor_char_boundary(column),
                Columns::Utf16 => utf16::to_byte_idx(line, column),
                Columns::Utf32 => chars::to_byte_idx(line, column),
            }
    }

    /// Without its line break. A line past the last is empty.
    pub(super) fn line(&self, line: usize) -> Range<usize> {
        let (start, next) = (self.start_of(line), self.start_of(line.saturating_add(1)));
        start..next - usize::from(self.text[start..next].ends_with('\n'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_what_was_agreed_and_odd_places_are_moved_back() {
        let lines = Lines::new("a\né🐺x\n".repeat(1000));
        for (columns, column) in [(Columns::Utf8, 6), (Columns::Utf16, 3), (Columns::Utf32, 2)] {
            assert_eq!(lines.column_of(8, columns), column);
            let places = [(1, column), (1, column - 1), (1, 99), (usize::MAX, 0)];
            assert_eq!(places.map(|(line, column)| lines.offset(line, column, columns)), [8, 4, 9, 10_000]);
        }
        assert_eq!([5, 10_001].map(|offset| lines.position(offset)), [(2, 2), (2001, 1)]);
    }
}
