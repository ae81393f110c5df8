//! Types the rows of a CSV file: finds its delimiter and its header, then reads the records below.

use datac_schema::diagnostic::{Code, count_of};
use datac_schema::model::Format;

use super::documents::RowTyper;
use super::header::{Header, names_a_field};
use crate::read::ReadResult;
use crate::read::csv::{Cell, Records};
use crate::read::tape::{At, Kind, Tape};

/// A title and notes above the header take no more rows than this.
const HEADER_SEARCH: usize = 20;

/// Where a file's rows start and how they are laid out.
pub(super) struct Csv<'s> {
    text: &'s str,
    delimiter: u8,
    headings: Vec<Cell<'s>>,
    pub(super) body: usize,
}

impl<'s> Csv<'s> {
    /// Picks the delimiter and the header row under which the most headings name fields.
    pub(super) fn detect(text: &'s str, format: Format, rows: &RowTyper<'_>) -> ReadResult<Self> {
        let options = rows.typer.input.options;
        let (declared, start) = match text.as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, b'\n', ..] => (Some(*delimiter), 6),
            _ => (None, 0),
        };
        let usual = if format == Format::Tsv { [b'\t', b',', b';', b'|'] } else { [b',', b';', b'\t', b'|'] };
        let delimiters = options.delimiter.or(declared).map_or(usual.to_vec(), |delimiter| vec![delimiter]);
        let mut best: Option<(usize, Self)> = None;
        for &delimiter in &delimiters {
            let (mut records, mut headings) = (Records::new(text, delimiter, start), Vec::new());
            for number in 1..=options.header.first().copied().unwrap_or(HEADER_SEARCH) {
                match records.next(&mut headings) {
                    Ok(true)
                        if options
                            .header
                            .first()
                            .map_or(!is_blank(&headings), |&wanted| wanted == number) => {}
                    Ok(true) => continue,
                    Err(error) if best.is_none() && delimiter == delimiters[0] && delimiters.len() == 1 => {
                        return Err(error);
                    }
                    _ => break,
                }
                let score = headings
                    .iter()
                    .filter(|cell| names_a_field(&rows.typer, &cell.text) || rows.reserves(&cell.text))
                    .count();
                if best.as_ref().is_none_or(|best| score > best.0) {
                    best =
                        Some((score, Self { text, delimiter, headings: headings.clone(), body: records.at }));
                }
            }
        }
        let Some((_, mut csv)) = best else {
            let mut records = Records::new(text, delimiters[0], start);
            while records.next(&mut Vec::new())? {}
            return Ok(Self { text, delimiter: delimiters[0], headings: Vec::new(), body: text.len() });
        };
        let mut records = Records::new(text, csv.delimiter, csv.body);
        for _ in 0..options.skip.min(text.len()) {
            records.next(&mut Vec::new())?;
        }
        csv.body = records.at;
        Ok(csv)
    }

    /// Types the records that start in `part`. False if the last of them runs past its end.
    pub(super) fn read(&self, part: std::ops::Range<usize>, rows: &mut RowTyper<'_>) -> ReadResult<bool> {
        let mut grid = Grid::new(&self.headings, Tape::new(self.text), rows);
        let (mut records, mut cells) = (Records::new(self.text, self.delimiter, part.start), Vec::new());
        while records.at < part.end && records.next(&mut cells)? {
            let end = cells.last().map_or(0, |cell| cell.at.1);
            grid.record(&cells, At(end, end), rows);
        }
        Ok(records.at == part.end)
    }
}

fn is_blank(cells: &[Cell<'_>]) -> bool {
    cells.iter().all(|cell| cell.text.is_empty())
}

/// Types records under a header.
pub(super) struct Grid<'s> {
    header: Header,
    tape: Tape<'s>,
    /// The columns before this one all have headings.
    first_unheaded: usize,
}

impl<'s> Grid<'s> {
    pub(super) fn new(headings: &[Cell<'_>], mut tape: Tape<'s>, rows: &mut RowTyper<'_>) -> Self {
        let header = Header::new(&rows.typer, headings, &mut tape);
        rows.typer.header = Some(header.at);
        Self {
            first_unheaded: header.is_headed.iter().take_while(|&&is_headed| is_headed).count(),
            header,
            tape,
        }
    }

    #[inline]
    pub(super) fn record(&mut self, cells: &[Cell<'_>], end: At, rows: &mut RowTyper<'_>) {
        self.header.fill(cells, end, &mut self.tape);
        let is_stray = |(column, cell): &(usize, &Cell<'_>)| {
            !cell.text.is_empty() && self.header.is_headed.get(*column) != Some(&true)
        };
        if let Some((column, cell)) = cells.iter().enumerate().skip(self.first_unheaded).find(is_stray) {
            self.stray_cell(column, cell, rows);
        }
        if self.tape.value(0).kind() == Kind::Map {
            rows.row(self.tape.value(0), None);
        }
    }

    #[cold]
    fn stray_cell(&mut self, column: usize, cell: &Cell<'_>, rows: &mut RowTyper<'_>) {
        let (typer, width) = (&mut rows.typer, self.header.is_headed.len());
        if column >= width {
            let message = format!("this row has more cells than the header's {}", count_of(width, "column"));
            typer.report(
                typer
                    .error(Code::Syntax, cell.at, message)
                    .help("put quotes around a value that has the delimiter in it"),
            );
            // Its values may have slid sideways. The first cell cannot have, and is most often the key.
            let first = self.tape.value(0).at();
            let cells = self.tape.nodes.iter_mut().filter(|node| node.kind == Kind::Cell && node.at != first);
            cells.for_each(|node| node.kind = Kind::Invalid);
        } else if typer.schema[typer.table].unknown != datac_schema::model::Unknown::Ignore
            && typer.said.insert((At(column as u32, 0), String::new()))
        {
            let warning = datac_schema::diagnostic::Diagnostic::warning(
                Code::UnknownField,
                typer.span(self.header.at),
                format!("column {} has values but no heading", column + 1),
            );
            typer.report(warning.help("give it a heading; one that starts with `#` marks a column of notes"));
        }
    }
}
