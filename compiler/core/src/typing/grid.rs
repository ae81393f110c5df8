//! Types the records of a CSV file or a sheet, under its header.

use std::ops::Range;

use datac_host::fingerprint::Fingerprint;
use datac_read::csv::{Cell, Delimiters, RecordSource, Records};
use datac_read::sparse::Sparse;
use datac_read::tape::{Kind, Tape};
use datac_read::{At, ReadResult};
use datac_schema::diagnostic::{Code, Diagnostic, Severity, count_of};
use datac_schema::model::Unknown;
use datac_schema::names::is_note;

use super::documents::RowTyper;
use super::flat_rows::FlatRows;
use super::header::Header;
use super::layout::{GridLayout, is_blank};
use super::row_doubts::RowDoubts;
use super::{Reading, Typer, other_rows};

/// The first of the results with the highest score. If none scores, the likeliest reading's own error.
fn best<T>(
    results: impl Iterator<Item = ReadResult<T>>,
    score: impl Fn(&T) -> (usize, bool),
) -> ReadResult<T> {
    let rank = |result: &ReadResult<T>| result.as_ref().map_or((0, true), &score);
    let best =
        results.reduce(|best, next| if next.is_ok() && rank(&next) > rank(&best) { next } else { best });
    best.expect("there is always a delimiter to try")
}

/// Picks the delimiter and the header under which the most headings name fields.
pub(super) fn csv_layout<'s>(
    text: &'s str,
    delimiters: Delimiters,
    reading: &Reading<'_>,
) -> ReadResult<GridLayout<Records<'s>>> {
    best(
        delimiters
            .readings(text, reading.options.delimiter)
            .into_iter()
            .map(|records| GridLayout::find(records, reading)),
        |layout| layout.score,
    )
}

/// The columns of CSV whose fields run down, and its delimiter.
pub(super) fn csv_columns<'s>(
    text: &'s str,
    delimiters: Delimiters,
    reading: &Reading<'_>,
) -> ReadResult<(Sparse<'s>, u8)> {
    let read = |records: Records<'s>| Ok((Sparse::transposed(records.clone())?, records.delimiter));
    best(delimiters.readings(text, reading.options.delimiter).into_iter().map(read), |(grid, _)| {
        let score = GridLayout::find(grid.records(), reading).map_or((0, false), |layout| layout.score);
        (score.0, grid.has_several_records())
    })
}

impl<'s> GridLayout<Records<'s>> {
    /// Of all that the header and the first records decide for the rest.
    pub(super) fn fingerprint(&self, text: &str, reading: &Reading<'_>) -> Fingerprint {
        let header = Header::new(reading, &self.headings, &mut Tape::new(text));
        let headings = Vec::from_iter(self.headings.iter().map(|heading| (&heading.levels, heading.at)));
        let (top, above) = (&text[..self.body.at], self.above.as_ref().map(|above| above.1));
        Fingerprint::of(&(
            top,
            above,
            self.body.delimiter,
            headings,
            RowDoubts::new(self, &header, reading).sampled(),
        ))
    }

    /// Types the records that start in `part`. False if the last of them runs past its end.
    pub(super) fn read_part(&self, part: Range<usize>, rows: &mut RowTyper<'_>) -> ReadResult<bool> {
        let mut records = self.body.clone();
        records.at = part.start;
        rows.typer.regional.has_semicolons = records.delimiter == b';';
        let is_first = part.start == self.body.at;
        self.read(&mut records, is_first, |records| records.at < part.end, rows)?;
        Ok(records.at == part.end)
    }
}

impl<'s, R: RecordSource<'s>> GridLayout<R> {
    pub(super) fn read_all(&self, rows: &mut RowTyper<'_>) -> ReadResult {
        self.read(&mut self.body.clone(), true, |_| true, rows)
    }

    #[inline]
    fn read(
        &self,
        records: &mut R,
        mut is_first: bool,
        goes_on: impl Fn(&R) -> bool,
        rows: &mut RowTyper<'_>,
    ) -> ReadResult {
        rows.typer.reading.is_unreal = self.is_unreal;
        let mut tape = Tape::new(rows.typer.reading.text().unwrap_or_default());
        let header = Header::new(&rows.typer.reading, &self.headings, &mut tape);
        rows.typer.findings.header = Some(header.at);
        let first_unheaded = header.is_headed.iter().take_while(|&&is_headed| is_headed).count();
        let flat = FlatRows::new(&header, &rows.typer);
        let doubts = RowDoubts::new(self, &header, &rows.typer.reading);
        let usual_width = doubts.usual_width;
        let mut grid = Grid { header, tape, first_unheaded, usual_width, group: Vec::new() };
        if is_first {
            self.check_rows_above(&mut grid, &mut rows.typer)?;
        }
        let (mut cells, is_continued) = (Vec::new(), rows.typer.reading.options.continued);
        while goes_on(records) && records.next(&mut cells)? {
            if let Some(delimiter) = records.multiline_delimiter() {
                doubts.check_quotes(&cells, delimiter, &mut rows.typer);
            }
            if cells.is_empty()
                || self.is_comment(&rows.typer.reading, &cells)
                || other_rows::repeats_header(&self.headings, &cells, &mut rows.typer)
                || records.is_done() && other_rows::is_totals(self.body.clone(), &cells, &mut rows.typer)?
            {
                continue;
            }
            let reported = rows.typer.findings.diagnostics.len();
            if is_continued {
                grid.continued(&cells, rows);
            } else {
                if !flat.as_ref().is_some_and(|flat| flat.type_row(&cells, records.sorts(), &mut rows.typer))
                {
                    grid.record(&cells, rows);
                }
                if is_first && !is_blank(&cells) {
                    is_first = false;
                    other_rows::suggest_skip(&cells, reported, &mut rows.typer);
                }
            }
            doubts.check(&cells, rows.typer.findings.diagnostics.len() > reported, &mut rows.typer);
        }
        grid.finish_group(rows);
        Ok(())
    }

    /// What lies above the header is taken for a title, which is wrong where it would do as rows.
    #[cold]
    fn check_rows_above(&self, grid: &mut Grid<'_, '_>, typer: &mut Typer<'_>) -> ReadResult {
        let Some((mut records, mut count)) = self.above.clone() else { return Ok(()) };
        let (mut cells, mut is_among_rows) = (Vec::new(), false);
        while count > 0 && records.next(&mut cells)? {
            let mut filled: Vec<&Cell<'_>> = cells.iter().filter(|cell| !cell.text.is_empty()).collect();
            filled.dedup_by_key(|cell| cell.at);
            let Some(first) = filled.first() else { continue };
            count -= 1;
            if is_note(&first.text) || typer.reading.is_comment(&cells) || filled.len() < self.score.0.min(2)
            {
                continue;
            }
            let names = filled.iter().filter(|cell| typer.reading.field_under(&cell.text).is_some());
            if names.count() * 2 > filled.len() {
                is_among_rows = true;
                continue;
            }
            let mut trial = RowTyper::new(typer.reading);
            grid.header.fill(&cells, first.at, &mut grid.tape);
            grid.type_row(&mut trial);
            // A row of names in another language has words where the rows have numbers.
            let is_misfit = |found: &Diagnostic| matches!(found.code, Code::WrongType | Code::UnknownVariant);
            let is_whole = filled.len() * 2 > self.score.0
                || !trial.typer.findings.diagnostics.iter().any(Diagnostic::is_error);
            let fits = !trial.typer.out.block.rows.is_empty()
                && !trial.typer.findings.diagnostics.iter().any(is_misfit);
            if is_among_rows || fits && is_whole {
                is_among_rows = true;
                let message = "this row is above the header, so it is not read, but it looks like data";
                let help =
                    "move the header to the top; if this is a title, name the header's row with `header`";
                typer.warn(Code::SkippedRow, first.at, message, help);
            }
        }
        Ok(())
    }
}

struct Grid<'s, 'c> {
    header: Header,
    tape: Tape<'s>,
    /// The columns before this one all have headings.
    first_unheaded: usize,
    usual_width: usize,
    /// A record, and those that continue it so far.
    group: Vec<Vec<Cell<'c>>>,
}

impl<'c> Grid<'_, 'c> {
    #[inline]
    fn record(&mut self, cells: &[Cell<'_>], rows: &mut RowTyper<'_>) {
        self.header.fill(cells, end_of(cells, rows), &mut self.tape);
        self.check_strays(cells, rows);
        self.type_row(rows);
    }

    #[inline]
    fn type_row(&self, rows: &mut RowTyper<'_>) {
        if self.tape.value(0).kind() == Kind::Map {
            rows.row(self.tape.value(0), None, &[]);
        }
    }

    fn continued(&mut self, cells: &[Cell<'c>], rows: &mut RowTyper<'_>) {
        if is_blank(cells) {
            return;
        }
        if !self.group.first().is_some_and(|first| self.header.continues(first, cells)) {
            self.finish_group(rows);
        }
        self.group.push(cells.to_vec());
    }

    fn finish_group(&mut self, rows: &mut RowTyper<'_>) {
        match &std::mem::take(&mut self.group)[..] {
            [] => {}
            [only] => self.record(only, rows),
            group => {
                self.header.fill_group(group, end_of(&group[0], rows), &mut self.tape, &mut rows.typer);
                group.iter().for_each(|cells| self.check_strays(cells, rows));
                self.type_row(rows);
            }
        }
    }

    #[inline]
    fn check_strays(&mut self, cells: &[Cell<'_>], rows: &mut RowTyper<'_>) {
        if cells.len() > self.usual_width
            && let Some(slip) = rows.typer.reading.pushed_along(cells, self.header.is_headed.len())
        {
            rows.typer.report(slip);
        }
        for (column, cell) in cells.iter().enumerate().skip(self.first_unheaded) {
            if !cell.text.is_empty() && self.header.is_headed.get(column) != Some(&true) {
                self.stray_cell(column, cell, rows);
                if column >= self.header.is_headed.len() {
                    break;
                }
            }
        }
    }

    #[cold]
    fn stray_cell(&mut self, column: usize, cell: &Cell<'_>, rows: &mut RowTyper<'_>) {
        let (typer, width) = (&mut rows.typer, self.header.is_headed.len());
        let (is_sheet, policy) = (typer.reading.sheet().is_some(), typer.schema[typer.reading.table].unknown);
        if column >= width && !is_sheet {
            let message = format!("this row has more cells than the header's {}", count_of(width, "column"));
            let help = "put quotes around a value that has the delimiter in it";
            typer.report(typer.error(Code::Syntax, cell.at, message).help(help));
            // Its values may have slid sideways. The first cell cannot have, and is most often the key.
            let first = self.tape.value(0).at();
            let cells = self.tape.nodes.iter_mut().filter(|node| node.kind == Kind::Cell && node.at != first);
            cells.for_each(|node| node.kind = Kind::Invalid);
        } else if policy != Unknown::Ignore
            && typer.findings.is_news(self.header.at, &format!("column {column}"))
        {
            // Each part of a large text file must say the same, so there the place is the header.
            let (at, message) = match is_sheet {
                true => (cell.at, "this cell has a value but no heading".to_owned()),
                false => (self.header.at, format!("column {} has values but no heading", column + 1)),
            };
            let severity = if policy == Unknown::Error { Severity::Error } else { Severity::Warning };
            let help = "clear it, or give it a heading; one that starts with `#` marks a column of notes";
            typer.report(Diagnostic { severity, ..typer.error(Code::UnknownField, at, message).help(help) });
        }
    }
}

/// The place of the cells that a short record lacks.
#[inline]
fn end_of(cells: &[Cell<'_>], rows: &RowTyper<'_>) -> At {
    let last = cells.last().map(|cell| cell.at).unwrap_or_default();
    if rows.typer.reading.sheet().is_some() { last } else { At::bytes(last.range().end..last.range().end) }
}
