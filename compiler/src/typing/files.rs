//! Reads a file once for all the sources that name it, in parts on several cores if it is large.

use std::ops::Range;
use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{Format, SourceId};

use super::documents::RowTyper;
use super::grid::Csv;
use super::{Input, Typer, plan};
use crate::db::{Db, Root};
use crate::parallel;
use crate::project::{diagnose_read, read_text, readers_of, schema};
use crate::read::tape::At;
use crate::read::{Item, ReadError, csv, cut_points, json, yaml};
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

/// How the reading of one part of a file went.
enum Outcome {
    /// It ended where it was meant to, perhaps having passed over some bad lines.
    Whole(Vec<ReadError>),
    /// It has to be read another way.
    Unsure,
    Failed(ReadError),
}

impl From<crate::read::ReadResult<bool>> for Outcome {
    fn from(result: crate::read::ReadResult<bool>) -> Self {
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
                let failed = |&source| SourceRows {
                    source,
                    segments: Vec::new(),
                    diagnostics: vec![(*error).clone()],
                    incomplete: true,
                };
                reader.rows.extend(alike.iter().map(failed));
            }
        }
        reader
    }

    fn read_as(
        &mut self,
        format: Option<Format>,
        encoding: Option<&str>,
        sources: &[SourceId],
    ) -> Result<(), Box<Diagnostic>> {
        let Some(format) = format.filter(|format| !format.is_workbook()) else {
            let error = Diagnostic::error(
                Code::InvalidSetting,
                schema(self.db)[sources[0]].span.clone(),
                format!("cannot tell the format of `{}`", self.path),
            );
            return Err(Box::new(
                error.help("set `format` on the source: `csv`, `tsv`, `json`, `jsonl` or `yaml`"),
            ));
        };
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
                    &text,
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
                self.in_parts(&text, sources, &cut_points(&text, 0, jobs, csv::boundary), &read, &read);
            }
            Format::Yaml => {
                let quick = |part, typers: &mut [RowTyper<'_>]| {
                    Ok(yaml::read_plain(&text, part, &mut |item| to_all(typers, item))).into()
                };
                let sure = |_, typers: &mut [RowTyper<'_>]| {
                    yaml::read(&text, &mut |item| to_all(typers, item)).map(|()| true).into()
                };
                self.in_parts(&text, sources, &cut_points(&text, 0, jobs, yaml::boundary), &quick, &sure);
            }
            _ => sources.iter().for_each(|&source| self.read_csv(&text, format, source)),
        }
        Ok(())
    }

    fn read_csv(&mut self, text: &str, format: Format, source: SourceId) {
        let span = |at: At| Span::new(self.path, at.0, at.1);
        match Csv::detect(text, format, &self.typers(text, &span)(source)) {
            Ok(csv) => {
                let read = |part, typers: &mut [RowTyper<'_>]| csv.read(part, &mut typers[0]).into();
                self.in_parts(
                    text,
                    &[source],
                    &cut_points(text, csv.body, self.db.shared().jobs, csv::boundary),
                    &read,
                    &read,
                );
            }
            Err(error) => self.rows.push(SourceRows {
                source,
                segments: Vec::new(),
                diagnostics: vec![diagnose_read(self.path, *error)],
                incomplete: true,
            }),
        }
    }

    /// Makes typers on any thread.
    fn typers<'t>(
        &self,
        text: &'t str,
        span: &'t (dyn Fn(At) -> Span + Sync),
    ) -> impl Fn(SourceId) -> RowTyper<'t> + Sync + use<'a, 't>
    where
        'a: 't,
    {
        let (schema, plan, file, with_places) =
            (schema(self.db), plan(self.db, self.db.root()), self.path, self.with_places);
        move |source| {
            let source = &schema[source];
            let is_partial = source.is_override || schema[source.table].inherit.is_some();
            let input =
                Input { file, text: Some(text), options: &source.options, span, is_partial, with_places };
            RowTyper::new(Typer::new(schema, plan, source.table, input))
        }
    }

    /// Reads each part with `quick`. Unless all of them go well, reads the whole again with `sure`, so that
    /// the result never depends on where the file was cut.
    fn in_parts(
        &mut self,
        text: &str,
        sources: &[SourceId],
        cuts: &[usize],
        quick: &ReadPart<'_>,
        sure: &ReadPart<'_>,
    ) {
        let path = self.path;
        let span = |at: At| Span::new(path, at.0, at.1);
        let typer = self.typers(text, &span);
        let run = |read: &ReadPart<'_>, part: Range<usize>| {
            let mut typers: Vec<RowTyper<'_>> = sources.iter().map(|&source| typer(source)).collect();
            let outcome = read(part, &mut typers);
            (
                outcome,
                typers
                    .into_iter()
                    .map(|rows| (rows.typer.out.finish(), rows.typer.diagnostics))
                    .collect::<Vec<_>>(),
            )
        };
        let ranges: Vec<Range<usize>> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let mut parts = parallel::map(ranges.len(), &ranges, |part| run(quick, part.clone()));
        if !parts.iter().all(|part| matches!(part.0, Outcome::Whole(_))) {
            parts.clear();
            parts.push(run(sure, cuts[0]..text.len()));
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
                errors.into_iter().map(|error| diagnose_read(path, error)).collect();
            for (rows, ((block, places), diagnostics)) in self.rows[first..].iter_mut().zip(typed) {
                rows.diagnostics.extend(diagnostics.into_iter().chain(errors.iter().cloned()));
                rows.incomplete |= !errors.is_empty();
                if !block.rows.is_empty() {
                    let source = rows.source;
                    rows.segments.push(Segment {
                        block: Arc::new(block),
                        source,
                        file: path.clone(),
                        position,
                        ignores_case: false,
                        merged: None,
                    });
                    self.places.0.push(SegmentPlaces { source, position, sheet: None, places });
                }
            }
        }
    }
}

type ReadPart<'a> = dyn Fn(Range<usize>, &mut [RowTyper<'_>]) -> Outcome + Sync + 'a;
