//! Records that type well, and whose shape says that they are not what was meant. Each is judged by the
//! grid's first records and its own neighbours, so the result does not depend on where a file was cut.

use datac_read::csv::{Cell, RecordSource};
use datac_read::workbook::is_spreadsheet_error;
use datac_schema::diagnostic::{Code, Diagnostic, count_of, quote};
use datac_schema::names::is_note;

use super::header::Header;
use super::headings::Heading;
use super::layout::{GridLayout, is_blank};
use super::{Reading, Typer};
use crate::rows::row_key_text;

pub(super) struct RowDoubts<'h> {
    headings: &'h [Heading],
    first_column: usize,
    /// How many cells a line of text has, where some programs end each with a delimiter.
    pub(super) usual_width: usize,
    /// A record with fewer cells is an odd one. 0 where rows end as they please.
    full_width: usize,
    /// Not where the first column holds notes, or values such as colours that all start with `#`.
    minds_comments: bool,
    /// A bit for the first letter and the length of each heading, to tell most records from a header at a glance.
    initials: u128,
    /// In a sheet, the key's columns.
    keys: Vec<usize>,
    /// In an override: see [`Header::spread_collections`].
    spread: Vec<(String, Vec<usize>)>,
}

#[inline]
fn initial(text: &str) -> u128 {
    text.bytes().next().map_or(0, |byte| 1 << ((usize::from(byte | 0x20) + 29 * text.len()) % 128))
}

impl<'h> RowDoubts<'h> {
    pub(super) fn new<'s>(
        layout: &'h GridLayout<impl RecordSource<'s>>,
        header: &Header,
        reading: &Reading<'_>,
    ) -> Self {
        const SAMPLE: usize = 20;
        let first_column = layout.first_column();
        let (mut records, mut cells, mut sample) = (layout.body.clone(), Vec::new(), Vec::new());
        while sample.len() < SAMPLE && records.next(&mut cells).unwrap_or(false) {
            if !is_blank(&cells) && !layout.is_comment(reading, &cells) {
                let first = cells.get(first_column).map_or("", |cell| &cell.text);
                sample.push((cells.len(), first.is_empty() || is_note(first)));
            }
        }
        let (headings, is_lines) =
            (&layout.headings[..], reading.sheet().is_none() && !reading.options.transpose);
        let read = headings.iter().rposition(|heading| reading.field_under(heading.top()).is_some());
        let width = read.map_or(0, |last| last + 1);
        let full = sample.iter().filter(|record| record.0 >= width).count();
        let narrowest = sample.iter().map(|record| record.0).min().unwrap_or(0);
        Self {
            headings,
            first_column,
            usual_width: if is_lines { narrowest.max(headings.len()) } else { usize::MAX },
            full_width: if is_lines && full * 3 >= sample.len() * 2 { width } else { 0 },
            minds_comments: !headings.get(first_column).is_some_and(|first| is_note(first.top()))
                && !sample.iter().all(|record| record.1),
            initials: headings.iter().fold(0, |all, heading| all | initial(heading.top())),
            keys: if reading.sheet().is_some() { header.identity.clone() } else { Vec::new() },
            spread: if reading.layer.is_some() { header.spread_collections(reading) } else { Vec::new() },
        }
    }

    /// What the first records have shown.
    pub(super) fn sampled(&self) -> (usize, usize, bool) {
        (self.usual_width, self.full_width, self.minds_comments)
    }

    /// `is_reported` if typing the record has found something wrong with it.
    #[inline]
    pub(super) fn check(&self, cells: &[Cell<'_>], is_reported: bool, typer: &mut Typer<'_>) {
        let Some(first) = cells.get(self.first_column) else { return };
        if self.minds_comments && is_note(&first.text) && !is_spreadsheet_error(&first.text) {
            let mark = if first.text.starts_with('#') { "#" } else { "//" };
            let message = format!("this row starts with `{mark}`, and is still read as data");
            let help = format!("to pass over such rows, set `comments: \"{mark}\"` on the source");
            return typer.warn(Code::CommentRow, first.at, message, help);
        }
        if is_reported {
            return;
        }
        if cells.len() < self.full_width {
            self.check_short(cells, typer);
        }
        if cells.get(self.first_column + 1).is_some_and(|second| self.initials & initial(&second.text) != 0)
            && self.initials & initial(&first.text) != 0
        {
            self.check_headings(cells, typer);
        }
        if !self.keys.is_empty() || !self.spread.is_empty() {
            self.check_merged_key(cells, typer);
            self.check_spread(cells, typer);
        }
    }

    #[cold]
    fn check_short(&self, cells: &[Cell<'_>], typer: &mut Typer<'_>) {
        let (Some(text), [first, .., last] | [first @ last]) = (typer.reading.text(), cells) else { return };
        let (before, after) = (&text[..first.at.range().start], &text[last.at.range().end..]);
        // Excel leaves the delimiters off the ends of sixteen rows at a time.
        let is_short = |line: &str| {
            !line.trim().is_empty()
                && !is_note(line)
                && line.matches([',', ';', '\t', '|']).count() + 1 < self.full_width
        };
        let is_in_a_run =
            before.rsplit('\n').nth(1).into_iter().chain(after.split('\n').nth(1)).any(is_short);
        if !is_blank(cells) && !is_in_a_run {
            let message = format!(
                "this row has {} where the others have {}, so its values may be in the wrong columns",
                count_of(cells.len(), "cell"),
                self.headings.len()
            );
            typer.warn(Code::ShortRow, last.at, message, "give it a cell for each column, blank or not");
        }
    }

    /// The header of another file, with its columns in another order.
    fn check_headings(&self, cells: &[Cell<'_>], typer: &mut Typer<'_>) {
        let is_heading = |cell: &Cell<'_>| {
            self.headings.iter().any(|heading| heading.top().eq_ignore_ascii_case(&cell.text))
        };
        if cells.iter().all(is_heading) && cells[0].text != cells[1].text {
            let message = "this row looks like a second header, and is read as data";
            typer.warn(Code::AmbiguousValue, cells[0].at, message, "remove it: a file has one header");
        }
    }

    fn check_merged_key(&self, cells: &[Cell<'_>], typer: &mut Typer<'_>) {
        let Some((key, cell)) = self.keys.first().and_then(|&key| Some((key, cells.get(key)?))) else {
            return;
        };
        let is_covered = |(other, heading): (&Cell<'_>, &Heading)| {
            other.at == cell.at && heading.at != self.headings[key].at && !heading.levels.is_empty()
        };
        if !cell.text.is_empty() && cells.iter().zip(self.headings).any(is_covered) {
            let message = format!(
                "{} is merged over the key and other fields, and is read as a row",
                quote(&cell.text)
            );
            let help = "if it is a banner, start it with `#` and set `comments: \"#\"` on the source";
            typer.warn(Code::MergedBanner, cell.at, message, help);
        }
    }

    /// Only the overridden row can tell whether anything is lost, so these are sifted when the two are merged.
    fn check_spread(&self, cells: &[Cell<'_>], typer: &mut Typer<'_>) {
        for (field, columns) in &self.spread {
            let mut given = columns.iter().filter_map(|&column| cells.get(column));
            if let Some((cell, &row)) =
                given.find(|cell| !cell.text.is_empty()).zip(typer.out.block.rows.last())
            {
                let message = "this replaces the whole list or map, and so drops what it does not repeat";
                let warning = Diagnostic::warning(Code::PartialOverride, typer.span(cell.at), message);
                typer.report(Diagnostic {
                    field: Some(field.clone()),
                    row: row_key_text(typer.schema, typer.reading.table, typer.out.slot(row)),
                    ..warning.help("fill in each value that is to stay")
                });
            }
        }
    }

    /// Looks for a quoted cell whose lines would each be a row, were it not for the quote.
    #[cold]
    pub(super) fn check_quotes(&self, cells: &[Cell<'_>], delimiter: u8, typer: &mut Typer<'_>) {
        let width = self.headings.len();
        let header = self.headings.first().zip(typer.reading.text());
        let header = header.and_then(|(first, text)| text.get(first.at.range().start..)?.lines().next());
        // Where the header has a space after each delimiter, so do the rows.
        let is_spaced = header.is_some_and(|line| parting_delimiters(line, delimiter) == 0);
        for (column, cell) in
            cells.iter().enumerate().filter(|(_, cell)| width > 1 && cell.text.contains('\n'))
        {
            let lines: Vec<&str> = cell.text.split('\n').collect();
            let is_row = |&(number, line): &(usize, &&str)| {
                let before = if number == 0 { column } else { 0 };
                let after = if number + 1 == lines.len() { cells.len() - column - 1 } else { 0 };
                let inside = if is_spaced {
                    line.matches(char::from(delimiter)).count()
                } else {
                    parting_delimiters(line, delimiter)
                };
                before + inside + after + 1 == width && !(line.starts_with('(') && line.ends_with(')'))
            };
            let rows = lines.iter().enumerate().filter(is_row).count();
            let written = lines.iter().filter(|line| !line.is_empty()).count().max(2);
            if rows * 2 > written && !cell.text.trim_start().starts_with(['[', '{', '(']) {
                let message =
                    format!("this quote swallows what looks like {}", count_of(lines.len() - 1, "more row"));
                let help = "close the quote on its line, or write `\"\"` for a quote inside a quoted cell";
                typer.warn(Code::LostQuote, cell.at.until(cell.at.range().start + 1), message, help);
            }
        }
    }
}

/// How many of a line's delimiters are not punctuation as prose has it.
fn parting_delimiters(line: &str, delimiter: u8) -> usize {
    let bytes = line.as_bytes();
    let is_prose = |at: usize| {
        let digits = bytes[at + 1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_thousands =
            digits == 3 && (bytes.get(at + 4) == Some(&b' ') || bytes[at + 1..at + 4] == *b"000");
        delimiter != b'\t' && (bytes.get(at + 1) == Some(&b' ') || is_thousands)
    };
    memchr::memchr_iter(delimiter, bytes).filter(|&at| !is_prose(at)).count()
}
