//! Reads a file once for all the sources that name it, in parts on several cores if it is large.

use std::ops::Range;
use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{Format, SourceId};

use super::documents::RowTyper;
use super::grid::{csv_columns, csv_layout};
use super::layout::Layout;
use super::regional::Habits;
use super::sheets::pick_sheet;
use super::{Input, Typer, plan};
use crate::db::{Db, Root};
use crate::parallel;
use crate::project::{diagnose_read, read_bytes, read_text, readers_of, schema};
use crate::read::tape::At;
use crate::read::workbook::{Sheet, Workbook};
use crate::read::{Item, ReadError, ReadResult, csv, cut_points, json, yaml};
use crate::rows::Segment;
use crate::timings::{Stage, timed};

/// What one source makes of one file.
#[derive(PartialEq, Eq)]
pub(crate) struct SourceRows {
    pub(crate) source: SourceId,
    pub(crate) segments: Vec<Segment>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Some of the file could not be read.
    pub(crate) incomplete: bool,
}

#[derive(Default, PartialEq, Eq)]
pub(crate) struct FilePlaces(Vec<SegmentPlaces>);

#[derive(PartialEq, Eq)]
struct SegmentPlaces {
    source: SourceId,
    position: usize,
    sheet: Option<Arc<str>>,
    places: Vec<At>,
}

impl FilePlaces {
    /// A file that has changed since its rows were read may lack the slot, and then its start stands in.
    pub(crate) fn span(&self, segment: &Segment, slot: u32) -> Span {
        let found = self
            .0
            .iter()
            .find(|places| (places.source, places.position) == (segment.source, segment.position));
        let At(start, end) =
            found.and_then(|found| found.places.get(slot as usize)).copied().unwrap_or_default();
        Span { sheet: found.and_then(|found| found.sheet.clone()), ..Span::new(&segment.file, start, end) }
    }
}

#[salsa::tracked]
pub(crate) fn file_rows(db: &dyn Db, _root: Root, path: Arc<str>) -> Vec<SourceRows> {
    timed(db, Stage::Read, &path, || FileReader::read(db, &path, false).rows)
}

#[salsa::tracked]
pub(crate) fn file_places(db: &dyn Db, _root: Root, path: Arc<str>) -> FilePlaces {
    timed(db, Stage::Locate, &path, || FileReader::read(db, &path, true).places)
}

struct FileReader<'a> {
    db: &'a dyn Db,
    path: &'a Arc<str>,
    with_places: bool,
    rows: Vec<SourceRows>,
    places: FilePlaces,
}

/// What values are read from.
#[derive(Clone, Copy)]
enum Medium<'t> {
    Text(&'t str),
    Sheet(&'t Sheet),
}

impl Medium<'_> {
    fn sheet_name(self) -> Option<Arc<str>> {
        if let Self::Sheet(sheet) = self { Some(sheet.name.clone()) } else { None }
    }

    fn span(self, path: &Arc<str>, at: At) -> Span {
        Span { sheet: self.sheet_name(), ..Span::new(path, at.0, at.1) }
    }

    fn diagnose(self, path: &Arc<str>, error: ReadError) -> Diagnostic {
        let span = self.span(path, error.at);
        error.diagnose(span)
    }
}

/// How the reading of one part of a file went.
enum Outcome {
    /// It ended where it was meant to, perhaps having passed over some bad lines.
    Whole(Vec<ReadError>),
    /// It has to be read another way.
    Unsure,
    Failed(ReadError),
}

impl From<ReadResult<bool>> for Outcome {
    fn from(result: ReadResult<bool>) -> Self {
        result.map_or_else(
            |error| Self::Failed(*error),
            |is_whole| if is_whole { Self::Whole(Vec::new()) } else { Self::Unsure },
        )
    }
}

impl<'a> FileReader<'a> {
    fn read(db: &'a dyn Db, path: &'a Arc<str>, with_places: bool) -> Self {
        let (schema, mut sources) = (schema(db), readers_of(db, db.root(), path.clone()).clone());
        let mut reader = Self { db, path, with_places, rows: Vec::new(), places: FilePlaces::default() };
        let reading = |source: SourceId| {
            (
                schema[source].options.format.or_else(|| Format::of_path(path)),
                schema[source].options.encoding.as_deref(),
            )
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
            return Err(Box::new(error.help(
                "set `format` on the source: `csv`, `tsv`, `json`, `jsonl`, `yaml`, `xlsx`, `xls` or `ods`",
            )));
        };
        if format.is_workbook() {
            return self.read_workbook(format, sources);
        }
        let (text, jobs) = (read_text(self.db, self.path, encoding)?, self.db.shared().jobs);
        let to_all = |typers: &mut [RowTyper<'_>], item: Item<'_>| {
            typers.iter_mut().for_each(|typer| typer.item(item))
        };
        match format {
            Format::Json => {
                let read = |part, typers: &mut [RowTyper<'_>]| {
                    json::read(&text, part, &mut |item| to_all(typers, item)).into()
                };
                self.in_parts(
                    Medium::Text(&text),
                    sources,
                    &cut_points(&text, 0, jobs, json::boundary(&text)),
                    &read,
                    &read,
                );
            }
            Format::JsonLines => {
                let read = |part, typers: &mut [RowTyper<'_>]| {
                    Outcome::Whole(json::read_lines(&text, part, &mut |item| to_all(typers, item)))
                };
                self.in_parts(
                    Medium::Text(&text),
                    sources,
                    &cut_points(&text, 0, jobs, csv::boundary),
                    &read,
                    &read,
                );
            }
            Format::Yaml => {
                let quick = |part, typers: &mut [RowTyper<'_>]| {
                    Ok(yaml::read_plain(&text, part, &mut |item| to_all(typers, item))).into()
                };
                let sure = |_, typers: &mut [RowTyper<'_>]| {
                    yaml::read(&text, &mut |item| to_all(typers, item)).map(|()| true).into()
                };
                self.in_parts(
                    Medium::Text(&text),
                    sources,
                    &cut_points(&text, 0, jobs, yaml::boundary),
                    &quick,
                    &sure,
                );
            }
            _ => {
                for &source in sources {
                    if let Err(error) = self.read_csv(&text, format, source) {
                        self.fail(source, diagnose_read(self.path, *error));
                    }
                }
            }
        }
        Ok(())
    }

    fn read_csv(&mut self, text: &str, format: Format, source: SourceId) -> ReadResult {
        let (medium, path) = (Medium::Text(text), self.path);
        let span = |at| medium.span(path, at);
        let (rows, options) = (self.typers(medium, &span)(source), &schema(self.db)[source].options);
        if options.transpose {
            let (grid, delimiter) = csv_columns(text, format, &rows)?;
            let layout = Layout::find(grid.records(), &rows)?;
            self.whole(medium, source, &|rows| {
                rows.typer.has_semicolons = delimiter == b';';
                layout.read_all(rows)
            });
            return Ok(());
        }
        let layout = csv_layout(text, format, &rows)?;
        let jobs = if options.continued { 1 } else { self.db.shared().jobs };
        let read = |part, typers: &mut [RowTyper<'_>]| layout.read_part(part, &mut typers[0]).into();
        self.in_parts(
            medium,
            &[source],
            &cut_points(text, layout.body.at, jobs, csv::boundary),
            &read,
            &read,
        );
        Ok(())
    }

    fn read_workbook(&mut self, format: Format, sources: &[SourceId]) -> Result<(), Box<Diagnostic>> {
        let (bytes, path) = (read_bytes(self.db, self.path)?, self.path);
        let mut book = Workbook::open(&bytes, format).map_err(|error| diagnose_read(path, *error))?;
        for &source in sources {
            let span = |_| Span::start_of(path);
            let rows = self.typers(Medium::Text(""), &span)(source);
            let read = pick_sheet(&mut book, &rows).and_then(|sheet| {
                self.read_sheet(&sheet, source, &rows).map_err(|error| (Some(sheet.name.to_string()), error))
            });
            if let Err((sheet, error)) = read {
                let span = match sheet {
                    Some(sheet) => {
                        Span { sheet: Some(sheet.into()), ..Span::new(path, error.at.0, error.at.1) }
                    }
                    None => schema(self.db)[source].span.clone(),
                };
                self.fail(source, error.diagnose(span));
            }
        }
        Ok(())
    }

    fn read_sheet(&mut self, sheet: &Sheet, source: SourceId, rows: &RowTyper<'_>) -> ReadResult {
        let grid = sheet.records(rows.typer.input.options.transpose)?;
        let layout = Layout::find(grid.records(), rows)?;
        self.whole(Medium::Sheet(sheet), source, &|rows| layout.read_all(rows));
        Ok(())
    }

    fn whole(
        &mut self,
        medium: Medium<'_>,
        source: SourceId,
        read: &(dyn Fn(&mut RowTyper<'_>) -> ReadResult + Sync),
    ) {
        let read = |_, typers: &mut [RowTyper<'_>]| read(&mut typers[0]).map(|()| true).into();
        self.in_parts(medium, &[source], &[0, 0], &read, &read);
    }

    /// Makes typers on any thread.
    fn typers<'t>(
        &self,
        medium: Medium<'t>,
        span: &'t (dyn Fn(At) -> Span + Sync),
    ) -> impl Fn(SourceId) -> RowTyper<'t> + Sync + use<'a, 't>
    where
        'a: 't,
    {
        let (schema, plan, file, with_places) =
            (schema(self.db), plan(self.db, self.db.root()), self.path, self.with_places);
        let (text, sheet) = match medium {
            Medium::Text(text) => (Some(text), None),
            Medium::Sheet(sheet) => (None, Some(sheet)),
        };
        move |source| {
            let source = &schema[source];
            let is_partial = source.is_override || schema[source.table].inherit.is_some();
            let input = Input { file, text, sheet, options: &source.options, span, is_partial, with_places };
            RowTyper::new(Typer::new(schema, plan, source.table, input))
        }
    }

    /// Reads each part with `quick`. Unless all of them go well, reads the whole again with `sure`, so that
    /// the result never depends on where the file was cut.
    fn in_parts(
        &mut self,
        medium: Medium<'_>,
        sources: &[SourceId],
        cuts: &[usize],
        quick: &ReadPart<'_>,
        sure: &ReadPart<'_>,
    ) {
        let path = self.path;
        let span = |at| medium.span(path, at);
        let typer = self.typers(medium, &span);
        let run = |read: &ReadPart<'_>, part: Range<usize>, known: &[Habits]| {
            let mut typers: Vec<RowTyper<'_>> = sources.iter().map(|&source| typer(source)).collect();
            typers.iter_mut().zip(known).for_each(|(rows, known)| rows.typer.known = known.clone());
            let outcome = read(part, &mut typers);
            let finish =
                |RowTyper { typer, .. }| (typer.out.finish(), typer.diagnostics, typer.is_unreal, typer.seen);
            (outcome, typers.into_iter().map(finish).collect::<Vec<_>>())
        };
        let ranges: Vec<Range<usize>> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let run_all = |known: &[Habits]| {
            let mut parts = parallel::map(ranges.len(), &ranges, |part| run(quick, part.clone(), known));
            if !parts.iter().all(|part| matches!(part.0, Outcome::Whole(_))) {
                parts.clear();
                parts.push(run(sure, cuts[0]..cuts[cuts.len() - 1], known));
            }
            parts
        };
        let mut habits = vec![Habits::default(); sources.len()];
        let mut parts = run_all(&habits);
        for (_, typed) in &parts {
            habits.iter_mut().zip(typed).for_each(|(habits, (.., seen))| habits.add(seen));
        }
        if habits.iter().any(Habits::settle_a_doubt) {
            parts.clear();
            parts = run_all(&habits);
        }
        let first = self.rows.len();
        self.rows.extend(sources.iter().map(|&source| SourceRows {
            source,
            segments: Vec::new(),
            diagnostics: Vec::new(),
            incomplete: false,
        }));
        for (position, (outcome, typed)) in parts.into_iter().enumerate() {
            let errors = match outcome {
                Outcome::Whole(errors) => errors,
                Outcome::Failed(error) => vec![error],
                Outcome::Unsure => Vec::new(),
            };
            let errors: Vec<Diagnostic> =
                errors.into_iter().map(|error| medium.diagnose(path, error)).collect();
            for (rows, ((block, places), diagnostics, ignores_case, _)) in
                self.rows[first..].iter_mut().zip(typed)
            {
                rows.diagnostics.extend(diagnostics.into_iter().chain(errors.iter().cloned()));
                rows.incomplete |= !errors.is_empty();
                if !block.rows.is_empty() {
                    let source = rows.source;
                    rows.segments.push(Segment {
                        block: Arc::new(block),
                        source,
                        file: path.clone(),
                        position,
                        ignores_case,
                        merged: None,
                    });
                    self.places.0.push(SegmentPlaces {
                        source,
                        position,
                        sheet: medium.sheet_name(),
                        places,
                    });
                }
            }
        }
    }
}

type ReadPart<'a> = dyn Fn(Range<usize>, &mut [RowTyper<'_>]) -> Outcome + Sync + 'a;
