//! Proves what the types alone cannot: keys, references, rules and graphs.

mod allowed;
mod conditions;
mod conflicts;
mod duplicates;
mod graphs;
mod invariants;
mod links;
mod orphans;
mod policy;
mod revealed;
mod row_counts;
mod rules;
mod shipping;
mod stories;
mod strings;
mod unshipped;
mod waivers;

pub(crate) use allowed::drop_allowed;
pub(crate) use conflicts::check_conflicts;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::TableId;
pub use orphans::referrers;
pub(crate) use policy::{check_policy, has_policy};
pub(crate) use rules::THE_RULE;
pub(crate) use shipping::{check_shipping, is_divided, shipping_faults};
pub(crate) use stories::check_stories;
pub(crate) use unshipped::check_unshipped_members;
pub use waivers::waive;

use crate::compute::{finished, mistakes};
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query};
use crate::link::Linked;
use crate::project::schema;
use crate::rows::{Edition, Rows};
use crate::tables::{Keys, aliases, rows};
use crate::typing::Locator;

/// Apart from [`check_table`], so that one large table keeps two cores at work.
#[apply(kept_query)]
pub(crate) fn check_keys(db: &dyn Db, table: TableId) -> Vec<Diagnostic> {
    timed(db, Stage::Check, &schema(db)[table].name.text, || {
        let mut report = Report::new(db);
        duplicates::check_keys(&mut report, table);
        report
            .diagnostics
            .extend(aliases(db, table).into_iter().flat_map(|aliases| aliases.diagnostics.clone()));
        report.diagnostics
    })
}

/// Everything else that is wrong with a table's own rows.
#[apply(kept_query)]
pub(crate) fn check_table(db: &dyn Db, edition: Edition) -> Vec<Diagnostic> {
    let (schema, table, rows) = (schema(db), finished(db, edition), rows(db, edition));
    timed(db, Stage::Check, &schema[edition.table].name.text, || {
        let mut report =
            Report { diagnostics: [&rows.diagnostics, mistakes(db, edition)].concat(), ..Report::new(db) };
        if edition.overrides.is_none() {
            row_counts::check(&mut report, edition.table, table);
        }
        check_values(&mut report, edition, table);
        report.diagnostics
    })
}

fn check_values<'db>(report: &mut Report<'db>, edition: Edition, rows: &'db Linked) {
    duplicates::check_values(report, edition.table, rows);
    strings::check(report, edition.table, rows);
    links::check(report, rows);
    conditions::check(report, edition, rows);
}

/// What [`check_table`] would find in the values of these rows, which are only some of the table's.
pub(crate) fn check_some(db: &dyn Db, table: TableId, rows: &Linked) -> Vec<Diagnostic> {
    let mut report = Report::new(db);
    check_values(&mut report, Edition::plain(table), rows);
    report.diagnostics
}

/// The same for [`check_keys`].
pub(crate) fn check_some_keys(db: &dyn Db, table: TableId, rows: &Rows) -> Vec<Diagnostic> {
    let mut report = Report::new(db);
    duplicates::report_keys(&mut report, table, rows, &Keys::new(schema(db), table, rows));
    report.diagnostics
}

/// Where a check puts what it finds.
pub struct Report<'db> {
    pub db: &'db dyn Db,
    pub schema: &'db datac_schema::model::Schema,
    pub locator: Locator<'db>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'db> Report<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        Self { db, schema: schema(db), locator: Locator::new(db), diagnostics: Vec::new() }
    }

    pub fn error(
        &mut self,
        code: datac_schema::diagnostic::Code,
        at: crate::link::LinkedSlot<'db>,
        message: impl Into<String>,
    ) -> Diagnostic {
        self.locator.error(code, at.written(), message)
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}
