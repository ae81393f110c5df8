//! Finds the line and column of an offset, quickly even in a file that is one long line.

use std::ops::Range;

use ropey::Rope;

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
    pub text: String,
    rope: Rope,
}

impl Lines {
    pub fn new(text: String) -> Self {
        Self { rope: Rope::from_str(&text), text }
    }

    /// The line and the column in characters, both from 1.
    pub(super) fn position(&self, offset: usize) -> (usize, usize) {
        (self.line_of(offset) + 1, self.column_of(offset, Columns::Utf32) + 1)
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.rope.byte_to_line(offset.min(self.text.len()))
    }

    pub fn column_of(&self, offset: usize, columns: Columns) -> usize {
        let start = self.rope.line_to_byte(self.line_of(offset));
        let before = self.rope.byte_slice(start..self.text.floor_char_boundary(offset));
        match columns {
            Columns::Utf8 => before.len_bytes(),
            Columns::Utf16 => before.len_utf16_cu(),
            Columns::Utf32 => before.len_chars(),
        }
    }

    /// A column past the end of its line is that end, and one inside a character is its start.
    pub fn offset(&self, line: usize, column: usize, columns: Columns) -> usize {
        let bytes = self.line(line);
        let line = self.rope.byte_slice(bytes.clone());
        let characters = match columns {
            Columns::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Columns::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
            Columns::Utf32 => column.min(line.len_chars()),
        };
        bytes.start + line.char_to_byte(characters)
    }

    /// Without its line break. A line past the last is empty.
    pub(super) fn line(&self, line: usize) -> Range<usize> {
        let start = |line| (line < self.rope.len_lines()).then(|| self.rope.line_to_byte(line));
        let end = start(line.saturating_add(1)).map_or(self.text.len(), |next| next - 1);
        start(line).unwrap_or(end)..end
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
