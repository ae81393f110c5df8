//! Gives every value that was read its type from the schema, and puts it in a block.

mod cells;
mod collections;
mod defaults;
mod documents;
mod field_plans;
mod files;
mod flat_rows;
mod grid;
mod header;
mod headings;
mod json;
mod layout;
mod locate;
mod members;
mod other_rows;
mod reading;
mod records;
mod regional;
mod scalars;
mod sheets;
mod shortcuts;
mod slips;
mod unreal;
mod values;

use datac_read::At;
use datac_read::tape::{Tape, Value};
use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{Limits, Schema};
pub(crate) use defaults::{Defaults, missing_help};
pub(crate) use documents::{IS_ABSTRACT, PARENTS};
pub(crate) use field_plans::plan;
pub use files::{FilePlaces, file_places, file_rows, file_rows_the_long_way};
use foldhash::HashSet;
pub use headings::{HeadingStep, Role, heading_steps};
pub use layout::HEADER_SEARCH;
pub use locate::Locator;
use members::Members;
use reading::Reading;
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
}

#[derive(Default)]
struct Findings<'a> {
    diagnostics: Vec<Diagnostic>,
    /// The way from the row to the value in hand.
    path: Vec<Step<'a>>,
    /// The place of the grid's header, while the names in hand are its headings.
    header: Option<At>,
    said: HashSet<(At, String)>,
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
    is_partial: bool,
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
        let field = Some(path).filter(|path| !path.is_empty());
        self.findings.diagnostics.push(Diagnostic { field, table, ..diagnostic });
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
