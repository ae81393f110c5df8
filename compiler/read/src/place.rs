//! Where a value is written in its file.

use std::ops::Range;
use std::sync::Arc;

use datac_schema::diagnostic::Span;

/// A [`Span`] without its file and sheet, so that it is small enough to keep for every value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct At(u32, u32);

/// A cell's position in a grid, from 0. Positions sort row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub row: u32,
    pub column: u32,
}

impl At {
    /// In a text.
    #[inline]
    pub fn bytes(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }

    /// In a sheet.
    #[inline]
    pub fn cell(position: Position) -> Self {
        Self(position.row, position.column)
    }

    pub fn of(span: &Span) -> Self {
        Self(span.start, span.end)
    }

    /// For a place in a text.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    /// For a place in a text: the same start, and this end.
    #[inline]
    pub fn until(self, end: usize) -> Self {
        Self(self.0, end as u32)
    }

    pub(crate) fn position(self) -> Position {
        Position { row: self.0, column: self.1 }
    }

    pub fn span(self, file: &Arc<str>, sheet: Option<&Arc<str>>) -> Span {
        Span { sheet: sheet.cloned(), ..Span::new(file, self.0, self.1) }
    }
}

impl From<(u32, u32)> for Position {
    fn from((row, column): (u32, u32)) -> Self {
        Self { row, column }
    }
}
