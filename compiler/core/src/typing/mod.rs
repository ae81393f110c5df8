//! Gives every value that was read its type from the schema, and puts it in a block.

mod cells;
mod changes;
mod collections;
mod defaults;
mod digits;
mod documents;
mod field_plans;
mod files;
mod flat_rows;
mod generated;
mod grid;
mod header;
mod headings;
mod heritage;
mod json;
mod layers;
mod layout;
mod locate;
mod members;
mod other_rows;
mod quantities;
mod reading;
mod records;
mod regional;
mod row_doubts;
mod scalars;
mod selection;
mod sheets;
mod shortcuts;
mod slips;
mod tuples;
mod unreal;
mod values;

use datac_read::At;
use datac_read::tape::{Kind, Tape, Value};
use datac_schema::diagnostic::{Code, Diagnostic, Severity, Span, quote};
use datac_schema::model::{Change, EnumId, Field, Limits, Schema, Unit};
use datac_schema::names::are_alike;
use datac_schema::suggest::Suggester;
pub(crate) use defaults::{Defaults, missing_help};
pub(crate) use field_plans::plan;
pub use files::{FilePlaces, SourceRows, file_places, file_rows, file_rows_the_long_way};
pub(crate) use files::{
    Stretch, read_sheet_ahead, reads_workbook, source_rows, stretches_of, text_rows, type_stretch,
};
use foldhash::{HashMap, HashSet};
pub(crate) use generated::generated_rows;
pub use headings::{HeadingStep, Role, heading_steps};
pub(crate) use heritage::{IS_ABSTRACT, PARENTS};
pub use heritage::{changes_in, parents_in};
pub(crate) use layers::{mod_overrun, removal_in};
pub use layout::HEADER_SEARCH;
pub use locate::Locator;
use members::Members;
use reading::Reading;
pub(crate) use regional::Habits;
use regional::Regional;

use crate::rows::{BlockBuilder, State, Step, path_text};

/// Walks values beside their types, and fills a block. What needs neither the walk nor the block is not
/// here: see [`Reading`], [`Regional`], [`Defaults`] and [`Members`].
struct Typer<'a> {
    schema: &'a Schema,
    reading: Reading<'a>,
    out: BlockBuilder,
    findings: Findings<'a>,
    members: Members,
    defaults: Defaults<'a>,
    regional: Regional<'a>,
    spare_tapes: Vec<Tape<'static>>,
    /// While the members in hand are changes to inherited values, and not values.
    change: Option<Change>,
}

#[derive(Default)]
struct Findings<'a> {
    diagnostics: Vec<Diagnostic>,
    /// The way from the row to the value in hand.
    path: Vec<Step<'a>>,
    /// The place of the grid's header, while the names in hand are its headings.
    header: Option<At>,
    said: HashSet<(At, String)>,
    suggesters: HashMap<EnumId, Suggester<'a>>,
}

impl Findings<'_> {
    /// What is wrong with a header would otherwise be said for every row.
    fn is_news(&mut self, at: At, subject: &str) -> bool {
        self.said.insert((at, subject.to_owned()))
    }
}

/// What a field asks of the values in it.
#[derive(Clone, Copy, Default)]
struct Spec<'a> {
    limits: Option<&'a Limits>,
    via: &'a [String],
    units: &'a [Unit],
    /// For the outermost list, map or struct.
    separator: Option<char>,
    /// The list, where the value only picks elements to take out of it.
    removing_from: Option<&'a Field>,
    is_partial: bool,
}

impl<'a> Spec<'a> {
    #[inline]
    fn of(field: &'a Field) -> Self {
        let (limits, via, units) = (field.limits.as_deref(), &field.via, &field.units);
        Self { limits, via, units, separator: field.separator, removing_from: None, is_partial: false }
    }
}

impl<'a> Typer<'a> {
    fn new(reading: Reading<'a>) -> Self {
        Self {
            schema: reading.schema,
            reading,
            out: BlockBuilder::new(reading.with_places),
            findings: Findings::default(),
            members: Members::default(),
            defaults: Defaults::under(reading),
            regional: Regional::new(reading),
            spare_tapes: Vec::new(),
            change: None,
        }
    }

    fn span(&self, at: At) -> Span {
        self.reading.span(at)
    }

    fn error(&self, code: Code, at: At, message: impl Into<String>) -> Diagnostic {
        self.reading.error(code, at, message)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        let path = path_text(self.schema, self.findings.path.iter().copied(), self.out.slot(0));
        let table = self.reading.owner().map(|table| table.name.text.clone());
        let field = Some(path).filter(|path| !path.is_empty()).or(diagnostic.field);
        self.findings.diagnostics.push(Diagnostic { field, table, ..diagnostic });
    }

    #[cold]
    fn warn(&mut self, code: Code, at: At, message: impl Into<String>, help: impl Into<String>) {
        self.report(Diagnostic::warning(code, self.span(at), message).help(help));
    }

    /// Reports what the reader found doubtful on the tape that this value is on.
    #[inline]
    fn report_doubts(&mut self, value: Value<'_>) {
        for doubt in value.doubts() {
            self.report(doubt.warning(|at| self.span(at)));
        }
    }

    /// A map's value under a name that no field stands for. A second one that differs is reported.
    fn only_member<'t>(&mut self, map: Value<'t>, name: &str) -> Option<Value<'t>> {
        let given =
            |(key, value): &(Value<'_>, Value<'_>)| are_alike(key.text(), name) && !value.is_blank_cell();
        let mut all = map.entries().filter(given);
        let Some(only) = all.next() else { return map.member(name) };
        if all.next().is_none() {
            return Some(only.1);
        }
        let (first, value) = map.namesakes(name).find(given).unwrap_or(only);
        let differs = |other: Value<'_>| other.is_collection() || other.text() != value.text();
        for (key, other) in map.entries().filter(given) {
            if key.at() == first.at() || !differs(other) {
                continue;
            }
            // Beside the very name, one that only looks like it may be another tool's.
            let is_other_name = first.text() == name && key.text() != name;
            let severity = if is_other_name { Severity::Warning } else { Severity::Error };
            // A heading stands for every row, so there the cells are what to point at.
            let (at, first) = if other.kind() == Kind::Cell { (other, value) } else { (key, first) };
            let error = self.error(Code::DuplicateField, at.at(), format!("{} is given twice", quote(name)));
            self.report(
                Diagnostic { severity, ..error }
                    .related(self.span(first.at()), "this is the one that is read"),
            );
        }
        Some(value)
    }

    #[cold]
    fn fail(&mut self, slot: u32, diagnostic: Diagnostic) {
        self.report(diagnostic);
        self.out.mark(slot, State::Failed);
    }

    #[cold]
    fn wrong_type(&mut self, slot: u32, value: Value<'_>, expected: &str) {
        self.fail(
            slot,
            self.error(
                Code::WrongType,
                value.at(),
                format!("expected {expected}, found {}", value.describe()),
            ),
        );
    }

    #[inline]
    fn within<T>(&mut self, step: Step<'a>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.findings.path.push(step);
        let result = work(self);
        self.findings.path.pop();
        result
    }
}
