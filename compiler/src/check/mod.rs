//! Proves what the types alone cannot: keys, references, rules and graphs.

mod conditions;
mod duplicates;
mod graphs;
mod invariants;
mod links;
mod orphans;
mod policy;
mod row_counts;
mod rules;
mod waivers;

pub(crate) use conditions::named_variable;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::TableId;
pub(crate) use duplicates::duplicate_key;
pub(crate) use orphans::referrers;
pub(crate) use policy::{check_policy, tables_read};
pub(crate) use waivers::waive;

use crate::db::{Db, Root};
use crate::link::linked;
use crate::project::schema;
use crate::rows::{Edition, Locator};
use crate::timings::{Stage, timed};
use crate::typing::rows;

/// Apart from [`check_table`], so that one large table keeps two cores at work.
#[salsa::tracked]
pub(crate) fn check_keys(db: &dyn Db, _root: Root, table: TableId) -> Vec<Diagnostic> {
    timed(db, Stage::Check, &schema(db)[table].name.text, || {
        let mut report = Report::new(db);
        duplicates::check_keys(&mut report, table);
        report.diagnostics
    })
}

/// Everything else that is wrong with a table's own rows.
#[salsa::tracked]
pub(crate) fn check_table(db: &dyn Db, root: Root, edition: Edition) -> Vec<Diagnostic> {
    let (schema, rows, table) = (schema(db), rows(db, root, edition), linked(db, root, edition));
    timed(db, Stage::Check, &schema[edition.table].name.text, || {
        let mut report = Report { diagnostics: rows.diagnostics.clone(), ..Report::new(db) };
        if edition.overrides.is_none() {
            row_counts::check(&mut report, edition.table, table);
        }
        duplicates::check_values(&mut report, edition.table, table);
        links::check(&mut report, table);
        conditions::check(&mut report, edition.table, table);
        report.diagnostics
    })
}

/// Where a check puts what it finds.
pub(crate) struct Report<'db> {
    pub(crate) db: &'db dyn Db,
    pub(crate) schema: &'db datac_schema::model::Schema,
    pub(crate) locator: Locator<'db>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl<'db> Report<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> Self {
        Self { db, schema: schema(db), locator: Locator::new(db), diagnostics: Vec::new() }
    }

    pub(crate) fn error(
        &mut self,
        code: datac_schema::diagnostic::Code,
        at: crate::link::Place<'db>,
        message: impl Into<String>,
    ) -> Diagnostic {
        self.locator.error(code, at.written(), message)
    }

    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }
}

/// "a → b → a", with the middle of a long path left out.
pub(crate) fn arrows(names: impl Iterator<Item = String>) -> String {
    const ENDS: usize = 6;
    let mut names: Vec<String> = names.collect();
    if let left_out @ 2.. = names.len().saturating_sub(2 * ENDS) {
        names.splice(ENDS..ENDS + left_out, [format!("({left_out} more)")]);
    }
    names.join(" → ")
}
