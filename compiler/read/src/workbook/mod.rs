//! Reads the sheets of xlsx, xls and ods workbooks as cells of text.

mod archive;
mod ods;
mod styles;
mod values;
mod xlsx;
mod xlsx_cells;
mod xml;

use std::borrow::Cow;
use std::io::Cursor;
use std::sync::{Arc, Mutex, OnceLock};

use archive::Archive;
use calamine::{Data, Dimensions, Range, Reader, SheetType, SheetVisible, Sheets};
use datac_host::fingerprint::Fingerprint;
use datac_host::parallel::lock;
use datac_schema::archive::SharedBytes;
use datac_schema::model::Format;
pub use values::is_spreadsheet_error;
use xlsx::Xlsx;

use super::csv::RecordSource;
pub use super::sparse::Form;
use super::sparse::{Held, Look, Sparse};
use super::{At, Position, ReadError, ReadResult};

/// A sheet has no more cells with values, counting each that a merged cell covers.
const MAX_CELLS: usize = 8_000_000;
pub const MAX_UNPACKED: u64 = 512 << 20;

pub struct Workbook {
    book: Book,
    bytes: SharedBytes,
    jobs: usize,
}

enum Book {
    Xlsx(Box<Xlsx>),
    /// With a survey for each sheet of an ods file.
    Other(Box<Mutex<Sheets<Cursor<SharedBytes>>>>, Vec<ods::Survey>),
}

#[derive(Clone)]
pub struct SheetName {
    pub name: String,
    pub is_visible: bool,
}

#[derive(Default)]
pub struct Sheet {
    pub name: Arc<str>,
    text: String,
    /// Those that are not blank, row by row.
    cells: Vec<Held>,
    merges: Vec<Dimensions>,
    shown: Vec<Shown>,
}

/// What stands in a number's place.
enum Shown {
    As(Box<str>),
    /// A format's code, which is parsed when it is first needed.
    By(Box<str>, OnceLock<Option<Box<ssfmt::NumberFormat>>>),
}

impl Shown {
    fn by(code: &str) -> Self {
        Self::By(code.into(), OnceLock::new())
    }
}

fn damaged(error: impl std::fmt::Display) -> Box<ReadError> {
    ReadError::syntax(At::default(), format!("the workbook cannot be read: {error}"))
        .help("open it in a spreadsheet program and save it again, with no password")
}

fn too_many_cells(at: At) -> Box<ReadError> {
    ReadError::limit(at, format!("a sheet has more than {MAX_CELLS} cells"))
}

fn too_much_text() -> Box<ReadError> {
    ReadError::limit(At::default(), "a sheet holds more text than a workbook may unpack to")
}

impl Workbook {
    /// The contents say which kind of workbook it is. `format` only words the error for one that is none.
    pub fn open(bytes: SharedBytes, format: Format, most_unpacked: u64, jobs: usize) -> ReadResult<Self> {
        const ODS_CONTENT: &str = "content.xml";
        let reader = Cursor::new(bytes.clone());
        let book = if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
            Book::Other(Box::new(Sheets::Xls(Reader::new(reader).map_err(damaged)?).into()), Vec::new())
        } else if !bytes.starts_with(b"PK") {
            return Err(super::text::lfs_pointer(&bytes).unwrap_or_else(|| {
                let name = Format::NAMES.iter().find(|entry| entry.0 == format).map_or("", |entry| entry.1);
                ReadError::syntax(At::default(), format!("this file is not an {name} workbook"))
                    .help("if it is text, rename it or set `format: csv` on its source")
            }));
        } else {
            match Archive::open(bytes.clone(), most_unpacked)? {
                archive if archive.size(ODS_CONTENT).is_none() => {
                    Book::Xlsx(Box::new(Xlsx::open(archive, most_unpacked)?))
                }
                archive => {
                    archive.check_sizes()?;
                    let surveys = ods::survey(&archive.bytes_of(ODS_CONTENT)?)?;
                    Book::Other(Box::new(Sheets::Ods(Reader::new(reader).map_err(damaged)?).into()), surveys)
                }
            }
        };
        Ok(Self { book, bytes, jobs })
    }

    /// The sheets that have cells, as opposed to a chart.
    pub fn names(&self) -> Vec<SheetName> {
        let named = |sheet: &calamine::Sheet| SheetName {
            name: sheet.name.clone(),
            is_visible: sheet.visible == SheetVisible::Visible,
        };
        match &self.book {
            Book::Xlsx(book) => book.sheets.iter().map(|sheet| sheet.0.clone()).collect(),
            Book::Other(book, _) => lock(book)
                .sheets_metadata()
                .iter()
                .filter(|sheet| sheet.typ == SheetType::WorkSheet)
                .map(named)
                .collect(),
        }
    }

    /// Of all the bytes that a sheet is read from, or with no name of the whole file.
    pub fn fingerprint(&self, sheet: Option<&str>) -> Fingerprint {
        let own = if let Book::Xlsx(book) = &self.book {
            sheet.and_then(|name| book.fingerprint(name))
        } else {
            None
        };
        own.unwrap_or_else(|| Fingerprint::of_bytes(&self.bytes, 1))
    }

    pub fn sheet(&self, name: &str) -> ReadResult<Sheet> {
        let mut sheet = Sheet { name: name.into(), ..Sheet::default() };
        match &self.book {
            Book::Xlsx(book) => book.read(&mut sheet, self.jobs)?,
            Book::Other(book, surveys) => sheet.read_other(&mut lock(book), surveys)?,
        }
        if !sheet.cells.is_sorted_by_key(|cell| cell.position) {
            sheet.cells.sort_by_key(|cell| cell.position);
        }
        Ok(sheet)
    }
}

fn used_cells<T: calamine::CellType>(range: &Range<T>) -> impl Iterator<Item = (Position, &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range
        .used_cells()
        .map(move |(row, column, value)| ((top + row as u32, left + column as u32).into(), value))
}

impl Sheet {
    fn read_other(&mut self, book: &mut Sheets<Cursor<SharedBytes>>, surveys: &[ods::Survey]) -> ReadResult {
        let (name, none) = (&*self.name.clone(), ods::Survey::default());
        let survey = book
            .sheet_names()
            .iter()
            .position(|known| known == name)
            .and_then(|at| surveys.get(at))
            .unwrap_or(&none);
        let values = book.worksheet_range(name).map_err(damaged)?;
        for (at, value) in used_cells(&values) {
            let own = survey.texts.get(&at).map(|text| (Form::Text, text.clone()));
            self.add(at, own.unwrap_or_else(|| values::text_of(value)), survey)?;
        }
        if let Sheets::Xls(book) = book {
            self.merges = book.merge_cells_by_sheet_name(name).map_err(damaged)?;
            return Ok(());
        }
        let formulas = book.worksheet_formula(name).map_err(damaged)?;
        for (at, formula) in used_cells(&formulas).filter(|(at, _)| !survey.texts.contains_key(at)) {
            if values.get_value((at.row, at.column)).is_none_or(|value| *value == Data::Empty) {
                self.add(at, values::unsaved(formula.trim_start_matches("of:=")), survey)?;
            }
        }
        self.merges.clone_from(&survey.merges);
        Ok(())
    }

    fn add(&mut self, at: Position, (form, text): (Form, String), survey: &ods::Survey) -> ReadResult {
        if !text.is_empty() {
            let (shown, is_struck) = survey.looks.get(&at).cloned().unwrap_or_default();
            let shown = shown.filter(|_| form == Form::Number).map(Shown::As);
            let look = Look::new(form, shown.is_some().then_some(self.shown.len() as u32), is_struck);
            self.shown.extend(shown);
            self.cells.push(Held { look, ..Held::new(at, At::cell(at), &text, &mut self.text) });
        }
        self.check_size()
    }

    fn check_size(&self) -> ReadResult {
        match self.cells.get(MAX_CELLS) {
            Some(cell) => Err(too_many_cells(cell.at)),
            None if self.text.len() as u64 > 2 * MAX_UNPACKED => Err(too_much_text()),
            None => Ok(()),
        }
    }

    fn cell(&self, at: Position) -> Option<&Held> {
        self.cells.binary_search_by_key(&at, |cell| cell.position).ok().map(|position| &self.cells[position])
    }

    fn look(&self, at: At) -> Look {
        self.cell(at.position()).map(|cell| cell.look).unwrap_or_default()
    }

    /// What the spreadsheet takes a cell for.
    pub fn form(&self, at: At) -> Form {
        self.look(at).form
    }

    /// What a number's format shows in its place.
    pub fn shown(&self, at: At) -> Option<String> {
        let cell = self.cell(at.position())?;
        match &self.shown[cell.look.shown()?] {
            Shown::As(text) => Some(text.to_string()),
            Shown::By(code, format) => {
                let format =
                    format.get_or_init(|| ssfmt::NumberFormat::parse(code).ok().map(Box::new)).as_ref()?;
                Some(
                    format
                        .format(self.text[cell.text.range()].parse().ok()?, &Default::default())
                        .trim()
                        .into(),
                )
            }
        }
    }

    /// Whether a cell is struck out, in part or whole.
    pub fn is_struck(&self, at: At) -> bool {
        self.look(at).is_struck
    }

    /// Of all that can be learnt from it, however its file has it.
    pub fn fingerprint(&self) -> Fingerprint {
        let of_cell = |cell: &Held| {
            let (Position { row, column }, look) = (cell.position, cell.look);
            let flags = (look.form as u32) << 1 | u32::from(look.is_struck);
            let numbers = [
                row,
                column,
                cell.text.range().start as u32,
                cell.text.range().end as u32,
                flags,
                look.shown().map_or(u32::MAX, |it| it as u32),
            ];
            numbers.map(u32::to_le_bytes)
        };
        let of_cells = |cells: &[Held]| {
            Fingerprint::of_bytes(Vec::from_iter(cells.iter().map(of_cell)).as_flattened().as_flattened(), 1)
        };
        let cells = Vec::from_iter(self.cells.chunks(4096).map(of_cells));
        let shown = Vec::from_iter(self.shown.iter().map(|(Shown::As(text) | Shown::By(text, _))| text));
        let merges = Vec::from_iter(self.merges.iter().map(|area| (area.start, area.end)));
        Fingerprint::of(&(&self.name, Fingerprint::of_bytes(self.text.as_bytes(), 1), cells, shown, merges))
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
                return Err(too_many_cells(cell.at).help("this merged cell covers most of them: unmerge it"));
            }
            areas.push((cell, end));
        }
        let covered = areas.into_iter().flat_map(|(&cell, end)| {
            (cell.position.row..=end.0).flat_map(move |row| {
                (cell.position.column..=end.1)
                    .map(move |column| Held { position: Position { row, column }, ..cell })
            })
        });
        let mut cells = Cow::from(&self.cells[..]);
        if !self.merges.is_empty() {
            cells = covered.chain(self.cells.iter().copied()).collect();
        }
        Sparse::of_sheet(&self.text, cells, transpose)
    }
}

/// A sheet's name and its rows.
pub type SheetText = (String, Vec<Vec<String>>);

/// Each visible sheet as text, from row 1. A row ends with its last value, a date is
/// in ISO form, and a long run of blank rows ends a sheet.
pub fn sheet_texts(bytes: &[u8], format: Format) -> Result<Vec<SheetText>, String> {
    const LONGEST_GAP: usize = 10_000;
    let read = || {
        let (book, mut sheets) =
            (Workbook::open(bytes.to_vec().into(), format, MAX_UNPACKED, 1)?, Vec::new());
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
