//! Gives every value that was read its type from the schema, and puts it in a block.

mod cells;
mod collections;
mod documents;
mod field_plans;
mod files;
mod flat_rows;
mod grid;
mod header;
mod headings;
mod json;
mod layers;
mod layout;
mod locate;
mod members;
mod other_rows;
mod records;
mod regional;
mod scalars;
mod sheets;
mod shortcuts;
mod slips;
mod unreal;
mod values;

use datac_read::tape::{At, Tape, Value};
use datac_read::workbook::Sheet;
use datac_read::yaml::lost_value;
use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{Field, Limits, Schema, SourceOptions, TableId};
pub(crate) use documents::{IS_ABSTRACT, PARENTS};
pub use field_plans::plan;
pub use files::{FilePlaces, file_places, file_rows, file_rows_the_long_way};
use foldhash::HashSet;
pub(crate) use layers::{Layer, Merger};
pub use locate::Locator;

use crate::rows::{BlockBuilder, State, Step, path_text};

/// Types the rows of one table from one part of one file.
struct Typer<'a> {
    schema: &'a Schema,
    plan: &'a field_plans::Plan,
    table: TableId,
    input: Input<'a>,
    out: BlockBuilder,
    diagnostics: Vec<Diagnostic>,
    /// The way from the row to the value in hand.
    path: Vec<Step<'a>>,
    members: members::Members,
    /// Which fields have been given, for each record that is open.
    given: Vec<bool>,
    /// What has been said about a header, which would otherwise be said for every row.
    said: HashSet<(At, String)>,
    /// The fields whose defaults are being typed. Their mistakes are reported once, with the project's.
    open_defaults: Vec<&'a Field>,
    met_endless_default: bool,
    /// For a grid, the place of its header.
    header: Option<At>,
    spare_tapes: Vec<Tape<'static>>,
    /// Shortcuts keep no places, and know nothing of a sheet's kinds of cell.
    takes_shortcuts: bool,
    is_unreal: bool,
    /// The place of the member that holds Unreal's name for the row in hand, if no field is to read it.
    row_name_at: Option<At>,
    has_semicolons: bool,
    /// How the whole file writes numbers and dates, once it has been through a first time.
    known: regional::Habits,
    seen: regional::Habits,
}

/// What a typer knows of where its values come from.
#[derive(Clone, Copy)]
struct Input<'a> {
    file: &'a str,
    /// The file's text. A workbook has none, and its places are cells.
    text: Option<&'a str>,
    sheet: Option<&'a Sheet>,
    options: &'a SourceOptions,
    span: &'a (dyn Fn(At) -> Span + Sync),
    /// Its rows may leave fields out, to inherit them or because they are overrides.
    is_partial: bool,
    is_override: bool,
    with_places: bool,
}

/// What a field asks of the values in it.
#[derive(Clone, Copy, Default)]
struct Spec<'a> {
    limits: Option<&'a Limits>,
    via: &'a [String],
    is_partial: bool,
}

impl<'a> Typer<'a> {
    fn new(schema: &'a Schema, plan: &'a field_plans::Plan, table: TableId, input: Input<'a>) -> Self {
        Self {
            schema,
            plan,
            table,
            input,
            out: BlockBuilder::new(input.with_places),
            diagnostics: Vec::new(),
            path: Vec::new(),
            members: members::Members::default(),
            given: Vec::new(),
            said: HashSet::default(),
            open_defaults: Vec::new(),
            met_endless_default: false,
            header: None,
            spare_tapes: Vec::new(),
            takes_shortcuts: !input.with_places && input.sheet.is_none(),
            is_unreal: input.options.unreal,
            row_name_at: None,
            has_semicolons: false,
            known: regional::Habits::default(),
            seen: regional::Habits::default(),
        }
    }

    fn span(&self, at: At) -> Span {
        (self.input.span)(at)
    }

    fn error(&self, code: Code, at: At, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.span(at), message)
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if self.open_defaults.is_empty() {
            let path = path_text(self.schema, self.path.iter().copied(), self.out.slot(0));
            let table = self.schema.tables.get(self.table.index()).map(|table| table.name.text.clone());
            self.diagnostics.push(Diagnostic {
                field: Some(path).filter(|path| !path.is_empty()),
                table,
                ..diagnostic
            });
        }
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
        self.path.push(step);
        let result = work(self);
        self.path.pop();
        result
    }
}
