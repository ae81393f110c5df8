//! Splits CSV into records of cells, with their places.

use std::borrow::Cow;

use super::scan::{self, Window};
use super::{At, ReadError, ReadResult};

/// One cell of a CSV file or a sheet.
#[derive(Clone, Debug, Default)]
pub struct Cell<'s> {
    pub text: Cow<'s, str>,
    pub at: At,
}

/// All that a shortcut needs to know of a sheet's cell.
#[derive(Clone, Copy)]
pub enum Sort {
    /// Like any cell of a CSV file.
    Text,
    Number {
        has_format: bool,
    },
    Other,
}

/// Hands out the records of a grid in order. A copy goes on from the same point.
pub trait RecordSource<'s>: Clone {
    /// Reads the next record into `cells`. False at the end.
    fn next(&mut self, cells: &mut Vec<Cell<'s>>) -> ReadResult<bool>;

    /// Whether all the records to come are blank.
    fn is_done(&self) -> bool;

    /// Those of the last record's cells, unless all are text.
    fn sorts(&self) -> &[Sort] {
        &[]
    }

    /// The delimiter, if a quote in the last record ran over more than one line of text.
    fn multiline_delimiter(&self) -> Option<u8> {
        None
    }
}

/// Those that a file may have, the likeliest first.
#[derive(Clone, Copy)]
pub struct Delimiters([u8; 4]);

impl Delimiters {
    pub(crate) const COMMA_FIRST: Self = Self(*b",;\t|");
    pub(crate) const TAB_FIRST: Self = Self(*b"\t,;|");

    /// The text's records under each, or under the one that its source or a first line of `sep=;` names.
    pub fn readings(self, text: &str, named: Option<u8>) -> Vec<Records<'_>> {
        let (declared, start) = match text.as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\n', ..] => (Some(*delimiter), 6),
            [b'"', b's', b'e', b'p', b'=', delimiter, b'"', b'\n', ..] => (Some(*delimiter), 8),
            _ => (None, 0),
        };
        let delimiters = named.or(declared).map_or(self.0.to_vec(), |one| vec![one]);
        delimiters.into_iter().map(|delimiter| Records::new(text, delimiter, start)).collect()
    }
}

#[derive(Clone)]
pub struct Records<'s> {
    text: &'s str,
    pub delimiter: u8,
    /// Where the last value ends.
    end: usize,
    /// Where the next record starts.
    pub at: usize,
    spans_lines: bool,
}

/// The start of the next line, which is the start of a record unless it lies inside quotes.
pub(crate) fn next_line(rest: &[u8]) -> Option<usize> {
    memchr::memchr(b'\n', rest).map(|found| found + 1)
}

#[inline(always)]
fn trimmed(text: &str, start: usize, end: usize) -> Cell<'_> {
    match text.as_bytes()[start..end] {
        [b'!'..=0x7F, .., b'!'..=0x7F] | [b'!'..=0x7F] => Cell {
            // SAFETY: the bytes are in the text, and start and end with ASCII characters.
            text: Cow::Borrowed(unsafe { text.get_unchecked(start..end) }),
            at: At::bytes(start..end),
        },
        _ => {
            let rest = text[start..end].trim_start_matches([' ', '\t']);
            let (start, text) = (end - rest.len(), rest.trim_end_matches([' ', '\t']));
            Cell { text: Cow::Borrowed(text), at: At::bytes(start..start + text.len()) }
        }
    }
}

impl<'s> RecordSource<'s> for Records<'s> {
    #[inline]
    fn is_done(&self) -> bool {
        self.at >= self.end
    }

    #[inline]
    fn multiline_delimiter(&self) -> Option<u8> {
        self.spans_lines.then_some(self.delimiter)
    }

    fn next(&mut self, cells: &mut Vec<Cell<'s>>) -> ReadResult<bool> {
        cells.clear();
        self.spans_lines = false;
        let bytes = self.text.as_bytes();
        if self.at >= bytes.len() {
            return Ok(false);
        }
        if self.unquoted_cells(cells) {
            return Ok(true);
        }
        loop {
            self.skip_padding();
            cells.push(if bytes.get(self.at) == Some(&b'"') { self.quoted()? } else { self.unquoted() });
            let is_last = bytes.get(self.at) != Some(&self.delimiter);
            self.at = (self.at + 1).min(bytes.len());
            if is_last {
                return Ok(true);
            }
        }
    }
}

impl<'s> Records<'s> {
    pub fn new(text: &'s str, delimiter: u8, at: usize) -> Self {
        let end = text.trim_end_matches([' ', '\t', '\n', char::from(delimiter)]).len();
        Self { text, delimiter, end, at, spans_lines: false }
    }

    /// Where the records to come might be cut, with their start and their end. Blank ones at the end stay with
    /// the last that is not.
    pub fn cut_points(&self) -> Vec<usize> {
        let shape = |at| {
            let (mut records, mut cells) = (Self { at, ..*self }, Vec::new());
            let is_stray =
                |cell: &Cell<'_>| cell.text.ends_with('"') && cell.text.len() == cell.at.range().len();
            (records.next(&mut cells).is_ok() && !cells.iter().any(is_stray)).then_some(cells.len())
        };
        // A line inside a quoted cell is seldom as wide as the usual record.
        let (mut first, mut cells) = (Self { at: self.at, ..*self }, Vec::new());
        let widths = std::iter::from_fn(|| first.next(&mut cells).ok()?.then_some(cells.len()));
        let mut widths = Vec::from_iter(widths.take(9));
        widths.sort_unstable();
        let width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        let is_likely = |at| shape(at).is_some_and(|cells| cells >= width);
        let written = &self.text.as_bytes()[..self.end.max(self.at)];
        let mut points = super::documents::cut_points(written, self.at, next_line, is_likely);
        points.pop();
        points.push(self.text.len());
        points
    }

    #[inline]
    fn skip_padding(&mut self) {
        while matches!(self.text.as_bytes().get(self.at), Some(&byte @ (b' ' | b'\t')) if byte != self.delimiter)
        {
            self.at += 1;
        }
    }

    /// Reads cells up to the end of the record, or else up to the first with a quote in it: that is false.
    #[inline]
    fn unquoted_cells(&mut self, cells: &mut Vec<Cell<'s>>) -> bool {
        let (bytes, mut from) = (self.text.as_bytes(), self.at);
        loop {
            // Most records end in the first two such steps, so the loops are easy to predict.
            let (mut delimiters, mut stops) = (0, 0);
            for (window, offset) in Window::four_at(bytes, from).into_iter().zip([0, 16, 32, 48]) {
                delimiters |= u64::from(window.any_of([self.delimiter])) << offset;
                stops |= u64::from(window.any_of([b'\n', b'"'])) << offset;
            }
            delimiters &= stops.wrapping_sub(1) & !stops;
            let mut start = self.at;
            cells.extend((0..delimiters.count_ones()).map(|_| {
                let end = from + delimiters.trailing_zeros() as usize;
                delimiters &= delimiters - 1;
                trimmed(self.text, std::mem::replace(&mut start, end + 1), end)
            }));
            self.at = start;
            from += stops.trailing_zeros() as usize;
            match bytes.get(from) {
                _ if stops == 0 => {}
                Some(b'"') => return false,
                _ => {
                    cells.push(trimmed(self.text, self.at, from));
                    self.at = (from + 1).min(bytes.len());
                    return true;
                }
            }
        }
    }

    #[inline]
    fn unquoted(&mut self) -> Cell<'s> {
        let start = self.at;
        self.at = scan::first(self.text.as_bytes(), start, |window| window.any_of([self.delimiter, b'\n']));
        trimmed(self.text, start, self.at)
    }

    fn quoted(&mut self) -> ReadResult<Cell<'s>> {
        let (open, bytes) = (self.at, self.text.as_bytes());
        let never_closed = || {
            ReadError::syntax(At::bytes(open..open + 1), "this quote is never closed")
                .help("close it, or write `\"\"` for a quote inside a quoted cell, never `\\\"`")
        };
        let (mut close, mut has_doubled_quotes) = (open + 1, false);
        loop {
            close += memchr::memchr(b'"', &bytes[close..]).ok_or_else(never_closed)?;
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            (close, has_doubled_quotes) = (close + 2, true);
        }
        let inside = &self.text[open + 1..close];
        self.at = close + 1;
        self.skip_padding();
        if bytes.get(self.at).is_some_and(|&byte| byte != self.delimiter && byte != b'\n') {
            // `"Big" Joe` is a value that happens to start with a quote. Across cells, it is a lost quote.
            if inside.contains(['\n', char::from(self.delimiter)]) {
                return Err(never_closed());
            }
            self.at = open;
            return Ok(self.unquoted());
        }
        self.spans_lines |= inside.contains('\n');
        let text =
            if has_doubled_quotes { Cow::Owned(inside.replace("\"\"", "\"")) } else { Cow::Borrowed(inside) };
        Ok(Cell { text, at: At::bytes(open..close + 1) })
    }
}
