//! Types the parts of a file on several cores, and joins what they give.

use std::ops::Range;
use std::sync::Arc;

use datac_host::parallel;
use datac_read::{ReadError, ReadOutcome};
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::SourceId;

use super::{FileReader, SegmentPlaces, SourceRows};
use crate::project::{readers_of, schema};
use crate::rows::Segment;
use crate::typing::documents::RowTyper;
use crate::typing::plan;
use crate::typing::reading::{Medium, NO_TABLE, Reading};
use crate::typing::regional::Habits;

impl<'a> FileReader<'a> {
    pub(super) fn reading<'t>(&self, medium: Medium<'t>, source: SourceId) -> Reading<'t>
    where
        'a: 't,
    {
        let plain = Reading::plain(schema(self.db), plan(self.db), NO_TABLE, self.path);
        let readers = readers_of(self.db, self.path.clone()).len();
        Reading { medium, readers, with_places: self.with_places, ..plain.of_source(source) }
    }

    /// The limits on defaults and on mods are for a whole file, and a continued row may run over a cut.
    pub(super) fn may_cut(&self, sources: &[SourceId]) -> bool {
        let is_continued = sources.iter().any(|&source| schema(self.db)[source].options.continued);
        !(plan(self.db).has_large_default || self.db.shipped().is_some() || is_continued)
    }

    /// Reads each part with `quick`. Unless all of them go well, reads the whole again with `sure`, so that
    /// the result never depends on where the file was cut.
    pub(super) fn in_parts(
        &mut self,
        medium: Medium<'_>,
        sources: &[SourceId],
        (whole, cuts): (Range<usize>, &dyn Fn() -> Vec<usize>),
        quick: &ReadPart<'_>,
        sure: &ReadPart<'_>,
    ) {
        let (path, jobs) = (self.path, self.db.jobs());
        let is_stretch = self.only.is_some();
        let readings: Vec<Reading<'_>> = sources.iter().map(|&source| self.reading(medium, source)).collect();
        let run = |read: &ReadPart<'_>, part: Range<usize>, known: &[Habits]| {
            let mut typers: Vec<RowTyper<'_>> = readings.iter().copied().map(RowTyper::new).collect();
            typers.iter_mut().zip(known).for_each(|(rows, known)| rows.typer.regional.known = known.clone());
            if let [only] = typers.as_mut_slice() {
                only.typer.out.expect_text(part.len());
            }
            let outcome = read(part, &mut typers);
            let finish = |RowTyper { mut typer, .. }| {
                typer.findings.diagnostics.extend(typer.defaults.overrun());
                (
                    if is_stretch { typer.out.into_inner() } else { typer.out.finish() },
                    typer.findings.diagnostics,
                    typer.reading.is_unreal,
                    typer.regional.seen,
                )
            };
            (outcome, typers.into_iter().map(finish).collect::<Vec<_>>())
        };
        let ranges: Vec<Range<usize>> = match &self.only {
            Some((_, stretch)) => vec![stretch.clone()],
            None if self.may_cut(sources) => cuts().windows(2).map(|pair| pair[0]..pair[1]).collect(),
            None => vec![whole.clone()],
        };
        let run_all = |known: &[Habits]| {
            let mut parts = parallel::map(jobs, &ranges, |part| run(quick, part.clone(), known));
            if !parts.iter().all(|part| matches!(part.0, ReadOutcome::Whole(_))) {
                parts.clear();
                parts.extend((!is_stretch).then(|| run(sure, whole.clone(), known)));
            }
            parts
        };
        let mut habits = vec![Habits::default(); sources.len()];
        let mut parts = run_all(&habits);
        for (_, typed) in &parts {
            habits.iter_mut().zip(typed).for_each(|(habits, (.., seen))| habits.add(seen));
        }
        if is_stretch {
            self.habits = habits.pop().filter(|_| !parts.is_empty());
        } else if habits.iter().any(Habits::settle_a_doubt) {
            parts.clear();
            parts = run_all(&habits);
        }
        let diagnose = |error: ReadError| {
            let span = error.at.span(path, medium.sheet_name());
            error.diagnose(span)
        };
        let first = self.rows.len();
        self.rows.extend(sources.iter().map(|&source| SourceRows {
            source,
            segments: Vec::new(),
            diagnostics: Vec::new(),
            incomplete: false,
        }));
        for ((outcome, typed), position) in
            parts.into_iter().zip(self.only.as_ref().map_or(0, |only| only.0)..)
        {
            let errors: Vec<Diagnostic> = outcome.errors().into_iter().map(diagnose).collect();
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
                        is_stretch,
                        merged: None,
                    });
                    self.places.segments.push(SegmentPlaces {
                        source,
                        position,
                        sheet: medium.sheet_name().cloned(),
                        places,
                    });
                }
            }
        }
    }
}

type ReadPart<'a> = dyn Fn(Range<usize>, &mut [RowTyper<'_>]) -> ReadOutcome + Sync + 'a;
