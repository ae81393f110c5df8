//! Reads the sheets of xlsx, xls and ods workbooks as cells of text.

mod archive;
mod looks;
mod ods;
mod values;

use std::io::Cursor;
use std::sync::{Arc, OnceLock};

use calamine::{
    Data, DataRef, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets, XlsxFormulaMetadata,
};
use datac_schema::model::Format;
use foldhash::HashSet;
use looks::{Look, Looks};
pub use values::{Form, is_spreadsheet_error};

use super::csv::{Cell, RecordSource};
use super::sparse::Sparse;
use super::{At, Position, ReadError, ReadResult};

/// A sheet has no more cells with values, counting each that a merged cell covers.
const MAX_CELLS: usize = 8_000_000;
pub const MAX_UNPACKED: u64 = 512 << 20;

pub struct Workbook<'b> {
    book: Sheets<Cursor<&'b [u8]>>,
    bytes: &'b [u8],
    /// One for each sheet of an ods file.
    surveys: Vec<ods::Survey>,
    struck_texts: Arc<HashSet<String>>,
}

pub struct SheetName {
    pub name: String,
    pub is_visible: bool,
}

pub struct Sheet<'b> {
    pub name: Arc<str>,
    /// Those that are not blank, row by row.
    cells: Vec<(Position, Form, Box<str>)>,
    merges: Vec<Dimensions>,
    /// The workbook's. In an xlsx file, looks are read from them when they are first asked for.
    bytes: &'b [u8],
    looks: OnceLock<Looks>,
    may_have_formats: bool,
    may_have_strikes: bool,
    struck_texts: Arc<HashSet<String>>,
}

fn damaged(error: impl std::fmt::Display) -> Box<ReadError> {
    ReadError::syntax(At::default(), format!("the workbook cannot be read: {error}"))
        .help("open it in a spreadsheet program and save it again, with no password")
}

fn too_many_cells(at: At) -> Box<ReadError> {
    ReadError::limit(at, format!("a sheet has more than {MAX_CELLS} cells"))
}

impl<'b> Workbook<'b> {
    /// The contents say which kind of workbook it is. `format` only words the error for one that is none.
    pub fn open(bytes: &'b [u8], format: Format, most_unpacked: u64) -> ReadResult<Self> {
        let (reader, mut surveys, mut struck_texts) = (Cursor::new(bytes), Vec::new(), Arc::default());
        let book = if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            Sheets::Xls(Reader::new(reader).map_err(damaged)?)
        } else if !bytes.starts_with(b"PK") {
            return Err(super::text::lfs_pointer(bytes).unwrap_or_else(|| {
                let name = Format::NAMES.iter().find(|entry| entry.0 == format).map_or("", |entry| entry.1);
                ReadError::syntax(At::default(), format!("this file is not an {name} workbook"))
                    .help("if it is text, rename it or set `format: csv` on its source")
            }));
        } else {
            let parts = archive::check(bytes, most_unpacked)?;
            struck_texts = Arc::new(looks::struck_texts(&parts.with_strikes));
            match parts.ods_content {
                Some(content) => {
                    surveys = ods::survey(&content)?;
                    Sheets::Ods(Reader::new(reader).map_err(damaged)?)
                }
                None => Sheets::Xlsx(Reader::new(reader).map_err(damaged)?),
            }
        };
        Ok(Self { book, bytes, surveys, struck_texts })
    }

    /// The sheets that have cells, as opposed to a chart.
    pub fn names(&self) -> Vec<SheetName> {
        let sheets = self.book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets
            .map(|sheet| SheetName {
                name: sheet.name.clone(),
                is_visible: sheet.visible == SheetVisible::Visible,
            })
            .collect()
    }

    pub fn sheet(&mut self, name: &str) -> ReadResult<Sheet<'b>> {
        let mut sheet = Sheet {
            name: name.into(),
            cells: Vec::new(),
            merges: Vec::new(),
            bytes: self.bytes,
            looks: OnceLock::new(),
            may_have_formats: false,
            may_have_strikes: false,
            struck_texts: self.struck_texts.clone(),
        };
        let position = self.book.sheet_names().iter().position(|known| known == name);
        match &mut self.book {
            // As a range, a sheet with one stray cell could take hundreds of gigabytes.
            Sheets::Xlsx(book) => {
                sheet.merges = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
                let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
                sheet.may_have_formats =
                    cells.styles().iter().any(|style| looks::number_format(style).is_some());
                sheet.may_have_strikes = cells.styles().iter().any(looks::is_struck);
                while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
                    let value = match (cell.value, cell.formula) {
                        (DataRef::Empty, Some(XlsxFormulaMetadata::Normal { formula })) => {
                            values::unsaved(&formula)
                        }
                        (DataRef::Empty, Some(_)) => values::unsaved("…"),
                        (value, _) => values::text_of(&value.into()),
                    };
                    sheet.add(cell.pos.into(), value)?;
                }
            }
            Sheets::Xls(book) => {
                sheet.merges = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
                let values = book.worksheet_range(name).map_err(damaged)?;
                used_cells(&values).try_for_each(|(at, value)| sheet.add(at, values::text_of(value)))?;
            }
            book => {
                let survey = position.and_then(|at| self.surveys.get(at)).cloned().unwrap_or_default();
                let values = book.worksheet_range(name).map_err(damaged)?;
                for (at, value) in used_cells(&values) {
                    let own = survey.texts.get(&at).map(|text| (Form::Text, text.clone()));
                    sheet.add(at, own.unwrap_or_else(|| values::text_of(value)))?;
                }
                let formulas = book.worksheet_formula(name).map_err(damaged)?;
                for (at, formula) in used_cells(&formulas).filter(|(at, _)| !survey.texts.contains_key(at)) {
                    if values.get_value((at.row, at.column)).is_none_or(|value| *value == Data::Empty) {
                        sheet.add(at, values::unsaved(formula.trim_start_matches("of:=")))?;
                    }
                }
                (sheet.may_have_formats, sheet.may_have_strikes) = (true, true);
                (sheet.merges, sheet.looks) = (survey.merges, survey.looks.into());
            }
        }
        sheet.cells.sort_by_key(|cell| cell.0);
        Ok(sheet)
    }
}

fn used_cells<T: calamine::CellType>(range: &Range<T>) -> impl Iterator<Item = (Position, &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range
        .used_cells()
        .map(move |(row, column, value)| ((top + row as u32, left + column as u32).into(), value))
}

impl Sheet<'_> {
    fn add(&mut self, at: Position, (form, text): (Form, String)) -> ReadResult {
        if !text.is_empty() {
            self.cells.push((at, form, text.into()));
        }
        if self.cells.len() > MAX_CELLS { Err(too_many_cells(At::cell(at))) } else { Ok(()) }
    }

    fn cell(&self, at: Position) -> Option<&(Position, Form, Box<str>)> {
        self.cells.binary_search_by_key(&at, |cell| cell.0).ok().map(|position| &self.cells[position])
    }

    /// What the spreadsheet takes a cell for.
    pub fn form(&self, at: At) -> Form {
        self.cell(at.position()).map_or(Form::Text, |cell| cell.1)
    }

    fn look(&self, at: At) -> Option<&Look> {
        self.looks.get_or_init(|| looks::of_xlsx(self.bytes, self).unwrap_or_default()).get(&at.position())
    }

    /// What a number's format shows in its place.
    pub fn shown(&self, at: At) -> Option<&str> {
        (self.may_have_formats && self.form(at) == Form::Number).then(|| self.look(at)?.shown.as_deref())?
    }

    /// Whether a cell is struck out, in part or whole.
    #[inline]
    pub fn is_struck(&self, at: At) -> bool {
        let has_struck_text = |(_, form, text): &(Position, Form, Box<str>)| {
            *form == Form::Text && self.struck_texts.contains(&**text)
        };
        self.may_have_strikes && self.look(at).is_some_and(|look| look.is_struck)
            || !self.struck_texts.is_empty() && self.cell(at.position()).is_some_and(has_struck_text)
    }

    pub fn is_empty(&self) -> bool {
        self.cells.is_empty()
    }

    /// Its rows, or its columns. Every cell that a merged cell covers is that cell, with its place.
    pub fn records(&self, transpose: bool) -> ReadResult<Sparse<'_>> {
        let mut areas = Vec::new();
        let mut count = self.cells.len() as u64;
        for &Dimensions { start, end } in &self.merges {
            let Some(cell) = self.cell(start.into()) else { continue };
            let extent = |start: u32, end: u32| u64::from(end.saturating_sub(start)) + 1;
            count = count.saturating_add(extent(start.0, end.0).saturating_mul(extent(start.1, end.1)) - 1);
            if count > MAX_CELLS as u64 {
                return Err(
                    too_many_cells(At::cell(cell.0)).help("this merged cell covers most of them: unmerge it")
                );
            }
            areas.push((cell, end));
        }
        let covered = areas.into_iter().flat_map(|(cell, end)| {
            (cell.0.row..=end.0).flat_map(move |row| {
                (cell.0.column..=end.1).map(move |column| (Position { row, column }, cell))
            })
        });
        let cells = covered.chain(self.cells.iter().map(|cell| (cell.0, cell)));
        let cells = cells
            .map(|(position, (at, _, text))| (position, Cell { text: (**text).into(), at: At::cell(*at) }));
        Sparse::of_sheet(cells.collect(), transpose)
    }
}

/// A sheet's name and its rows.
pub type SheetText = (String, Vec<Vec<String>>);

/// Each visible sheet as text, from row 1. A row ends with its last value, a date is
/// in ISO form, and a long run of blank rows ends a sheet.
pub fn sheet_texts(bytes: &[u8], format: Format) -> Result<Vec<SheetText>, String> {
    const LONGEST_GAP: usize = 10_000;
    let read = || {
        let (mut book, mut sheets) = (Workbook::open(bytes, format, MAX_UNPACKED)?, Vec::new());
        for SheetName { name, .. } in book.names().into_iter().filter(|sheet| sheet.is_visible) {
            let sheet = book.sheet(&name)?;
            let grid = sheet.records(false)?;
            let (mut records, mut cells, mut rows, mut gap) = (grid.records(), Vec::new(), Vec::new(), 0);
            while gap < LONGEST_GAP && records.next(&mut cells)? {
                let length = cells.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
                gap = if length == 0 { gap + 1 } else { 0 };
                rows.push(cells[..length].iter().map(|cell| cell.text.to_string()).collect());
            }
            rows.truncate(rows.len() - gap);
            sheets.push((name, rows));
        }
        Ok(sheets)
    };
    read().map_err(|error: Box<ReadError>| error.message)
}
