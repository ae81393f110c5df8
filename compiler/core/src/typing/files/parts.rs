//! Types the parts of a file on several cores, and joins what they give.

use std::ops::Range;
use std::sync::Arc;

use datac_host::parallel;
use datac_read::tape::At;
use datac_read::workbook::Sheet;
use datac_read::{ReadError, ReadResult};
use datac_schema::diagnostic::{Diagnostic, Span};
use datac_schema::model::SourceId;

use super::{FileReader, SegmentPlaces, SourceRows};
use crate::project::schema;
use crate::rows::Segment;
use crate::typing::documents::RowTyper;
use crate::typing::regional::Habits;
use crate::typing::{Input, Typer, plan};

/// What values are read from.
#[derive(Clone, Copy)]
pub(super) enum Medium<'t> {
    Text(&'t str),
    Sheet(&'t Sheet),
}

impl Medium<'_> {
    fn sheet_name(self) -> Option<Arc<str>> {
        if let Self::Sheet(sheet) = self { Some(sheet.name.clone()) } else { None }
    }

    pub(super) fn span(self, path: &Arc<str>, at: At) -> Span {
        Span { sheet: self.sheet_name(), ..Span::new(path, at.0, at.1) }
    }

    fn diagnose(self, path: &Arc<str>, error: ReadError) -> Diagnostic {
        let span = self.span(path, error.at);
        error.diagnose(span)
    }
}

/// How the reading of one part of a file went.
pub(super) enum Outcome {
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
    /// Makes typers on any thread.
    pub(super) fn typers<'t>(
        &self,
        medium: Medium<'t>,
        span: &'t (dyn Fn(At) -> Span + Sync),
    ) -> impl Fn(SourceId) -> RowTyper<'t> + Sync + use<'a, 't>
    where
        'a: 't,
    {
        let (schema, plan, file, with_places) = (schema(self.db), plan(self.db), self.path, self.with_places);
        let (text, sheet) = match medium {
            Medium::Text(text) => (Some(text), None),
            Medium::Sheet(sheet) => (None, Some(sheet)),
        };
        move |source| {
            let source = &schema[source];
            let is_partial = source.is_override || schema[source.table].inherit.is_some();
            let input = Input {
                file,
                text,
                sheet,
                options: &source.options,
                span,
                is_partial,
                is_override: source.is_override,
                with_places,
            };
            RowTyper::new(Typer::new(schema, plan, source.table, input))
        }
    }

    /// Reads each part with `quick`. Unless all of them go well, reads the whole again with `sure`, so that
    /// the result never depends on where the file was cut.
    pub(super) fn in_parts(
        &mut self,
        medium: Medium<'_>,
        sources: &[SourceId],
        cuts: &[usize],
        quick: &ReadPart<'_>,
        sure: &ReadPart<'_>,
    ) {
        let (path, jobs) = (self.path, self.db.jobs());
        let span = |at| medium.span(path, at);
        let typer = self.typers(medium, &span);
        let run = |read: &ReadPart<'_>, part: Range<usize>, known: &[Habits]| {
            let mut typers: Vec<RowTyper<'_>> = sources.iter().map(|&source| typer(source)).collect();
            typers.iter_mut().zip(known).for_each(|(rows, known)| rows.typer.known = known.clone());
            if let [only] = typers.as_mut_slice() {
                only.typer.out.expect_text(part.len());
            }
            let outcome = read(part, &mut typers);
            let finish =
                |RowTyper { typer, .. }| (typer.out.finish(), typer.diagnostics, typer.is_unreal, typer.seen);
            (outcome, typers.into_iter().map(finish).collect::<Vec<_>>())
        };
        let ranges: Vec<Range<usize>> = cuts.windows(2).map(|pair| pair[0]..pair[1]).collect();
        let run_all = |known: &[Habits]| {
            let mut parts = parallel::map(jobs, &ranges, |part| run(quick, part.clone(), known));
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
                    self.places.segments.push(SegmentPlaces {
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
