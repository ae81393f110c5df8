//! Reads a file once for all the sources that name it, in parts on several cores if it is large.

mod grids;
mod parts;
mod stretches;
mod workbooks;

use std::ops::Range;
use std::sync::Arc;

use datac_read::{At, Documents, Item, Reader};
use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{Format, SourceId};

pub(crate) use stretches::{Stretch, stretch_places, stretches_of, type_stretch};
pub(crate) use workbooks::{read_sheet_ahead, reads_workbook, sheet_places};

use super::documents::RowTyper;
use super::reading::Medium;
use super::regional::Habits;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::{read_text, readers_of, schema};
use crate::rows::Segment;

/// What one source makes of one file.
#[derive(PartialEq, Eq)]
pub struct SourceRows {
    pub source: SourceId,
    pub segments: Vec<Segment>,
    pub diagnostics: Vec<Diagnostic>,
    /// Some of the file could not be read.
    pub incomplete: bool,
}

#[derive(Default, PartialEq, Eq)]
pub struct FilePlaces {
    segments: Vec<SegmentPlaces>,
    /// For each source that reads the file as CSV, with its rows running down.
    pub headers: Vec<HeaderPlaces>,
}

/// The header that the typer found, which an editor's completion goes by too.
#[derive(PartialEq, Eq)]
pub struct HeaderPlaces {
    pub delimiter: u8,
    /// Each column's headings from the top down, and the place of the lowest.
    pub columns: Vec<(Vec<String>, At)>,
    /// Where the rows start.
    pub body: usize,
}

#[derive(PartialEq, Eq)]
struct SegmentPlaces {
    source: SourceId,
    position: usize,
    sheet: Option<Arc<str>>,
    places: Vec<At>,
}

impl FilePlaces {
    /// A file that has changed since its rows were read may lack the slot, and then its start stands in.
    pub fn span(&self, segment: &Segment, slot: u32) -> Span {
        let found = self
            .segments
            .iter()
            .find(|places| (places.source, places.position) == (segment.source, segment.position));
        let at = found.and_then(|found| found.places.get(slot as usize)).copied().unwrap_or_default();
        at.span(&segment.file, found.and_then(|found| found.sheet.as_ref()))
    }
}

/// What each of the file's sources makes of it.
pub fn file_rows(db: &dyn Db, path: Arc<str>) -> impl Iterator<Item = &SourceRows> {
    readers_of(db, path.clone()).iter().flat_map(move |&source| source_rows(db, &path, source))
}

pub(crate) fn source_rows<'db>(
    db: &'db dyn Db,
    path: &Arc<str>,
    source: SourceId,
) -> Option<&'db SourceRows> {
    let all = match reads_workbook(schema(db), source, path) {
        true => workbooks::sheet_rows(db, path.clone(), source),
        false => text_rows(db, path.clone()),
    };
    all.iter().find(|rows| rows.source == source)
}

/// For the sources that read the file as text.
#[apply(query)]
pub(crate) fn text_rows(db: &dyn Db, path: Arc<str>) -> Vec<SourceRows> {
    let is_text =
        readers_of(db, path.clone()).iter().any(|&source| !reads_workbook(schema(db), source, &path));
    if is_text {
        timed(db, Stage::Read, &path, || FileReader::read(db, &path, false).rows)
    } else {
        Vec::new()
    }
}

/// For those too.
#[apply(query)]
pub fn file_places(db: &dyn Db, path: Arc<str>) -> FilePlaces {
    timed(db, Stage::Locate, &path, || FileReader::read(db, &path, true).places)
}

/// What [`file_rows`] must equal: typing with places takes no shortcuts.
pub fn file_rows_the_long_way(db: &dyn Db, path: &Arc<str>) -> Vec<SourceRows> {
    let sheets =
        readers_of(db, path.clone()).iter().filter(|&&source| reads_workbook(schema(db), source, path));
    let sheets = sheets.flat_map(|&source| workbooks::read(FileReader::new(db, path, true), source).rows);
    FileReader::read(db, path, true).rows.into_iter().chain(sheets).collect()
}

struct FileReader<'a> {
    db: &'a dyn Db,
    path: &'a Arc<str>,
    with_places: bool,
    rows: Vec<SourceRows>,
    places: FilePlaces,
    /// The one stretch to read, with its position, where the rest of the file is not wanted.
    only: Option<(usize, Range<usize>)>,
    /// What that stretch has shown, if it could be read alone.
    habits: Option<Habits>,
}

impl<'a> FileReader<'a> {
    fn new(db: &'a dyn Db, path: &'a Arc<str>, with_places: bool) -> Self {
        Self {
            db,
            path,
            with_places,
            rows: Vec::new(),
            places: FilePlaces::default(),
            only: None,
            habits: None,
        }
    }

    fn read(db: &'a dyn Db, path: &'a Arc<str>, with_places: bool) -> Self {
        let (schema, mut sources) = (schema(db), readers_of(db, path.clone()).clone());
        let mut reader = Self::new(db, path, with_places);
        let reading = |source: SourceId| {
            (schema[source].options.format_of(path), schema[source].options.encoding.as_deref())
        };
        while let Some((format, encoding)) = sources.first().map(|&first| reading(first)) {
            let alike: Vec<SourceId> =
                sources.extract_if(.., |source| reading(*source) == (format, encoding)).collect();
            if let Err(error) = reader.read_as(format, encoding, &alike) {
                alike.iter().for_each(|&source| reader.fail(source, (*error).clone()));
            }
        }
        reader
    }

    fn fail(&mut self, source: SourceId, error: Diagnostic) {
        self.rows.push(SourceRows {
            source,
            segments: Vec::new(),
            diagnostics: vec![error],
            incomplete: true,
        });
    }

    fn read_as(
        &mut self,
        format: Option<Format>,
        encoding: Option<&str>,
        sources: &[SourceId],
    ) -> Result<(), Box<Diagnostic>> {
        let Some(format) = format else {
            let error = Diagnostic::error(
                Code::InvalidSetting,
                schema(self.db)[sources[0]].span.clone(),
                format!("cannot tell the format of `{}`", self.path),
            );
            let names = Format::NAMES.map(|(_, name)| name).join("`, `");
            return Err(Box::new(error.help(format!("set `format` on the source to one of `{names}`"))));
        };
        let text = || read_text(self.db, self.path, encoding);
        match Reader::of(format) {
            Reader::Documents(documents) => self.read_documents(documents, &text()?, sources),
            // Each sheet is a query of its own.
            Reader::Workbook => {}
            Reader::Delimited(delimiters) => {
                let text = text()?;
                for &source in sources {
                    if let Err(error) = self.read_csv(&text, delimiters, source) {
                        self.fail(source, error.in_file(self.path));
                    }
                }
            }
        }
        Ok(())
    }

    fn read_documents(&mut self, documents: &dyn Documents, text: &str, sources: &[SourceId]) {
        let to_all = |typers: &mut [RowTyper<'_>], item: Item<'_>| {
            typers.iter_mut().for_each(|typer| typer.item(item))
        };
        self.in_parts(
            Medium::Text(text),
            sources,
            (0..text.len(), &|| documents.cut_points(text)),
            &|part, typers| documents.read_part(text, part, &mut |item| to_all(typers, item)),
            &|_, typers| documents.read(text, &mut |item| to_all(typers, item)),
        );
    }
}
