//! Runs every check and gathers what they find.

use std::sync::Arc;

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Schema, TargetId};

use crate::check::check_table;
use crate::db::{Database, Db};
use crate::link::{assets, tags};
use crate::parallel::map_queries;
use crate::project::{files_of, project, sound_tables};
use crate::rows::Edition;
use crate::typing::{file_rows, plan};

/// Every table as its sources have it, and as each of these targets overrides it.
pub(super) fn editions(schema: &Schema, targets: &[TargetId]) -> Vec<Edition> {
    let overridden = sound_tables(schema)
        .flat_map(|table| targets.iter().map(move |&target| Edition::for_target(schema, table, target)));
    let mut editions: Vec<Edition> = sound_tables(schema).map(Edition::plain).chain(overridden).collect();
    editions.sort_unstable();
    editions.dedup();
    editions
}

/// What is wrong with the project, in no particular order and perhaps more than once.
pub(crate) fn check(database: &Database, targets: &[TargetId]) -> Vec<Diagnostic> {
    let (db, root): (&dyn Db, _) = (database, (database as &dyn Db).root());
    let (schema, mut diagnostics) = (&project(db, root).schema, project(db, root).diagnostics.clone());
    let editions = editions(schema, targets);
    let sources = editions.iter().flat_map(|edition| {
        schema[edition.table].sources.iter().copied().chain(edition.override_sources(schema))
    });
    let mut files: Vec<&Arc<str>> = sources.flat_map(|source| files_of(db, source)).collect();
    files.sort_unstable();
    files.dedup();
    diagnostics.extend(plan(db, root).diagnostics.iter().cloned());
    map_queries(database, &files, |db, &path| _ = file_rows(db, root, path.clone()));
    diagnostics.extend(tags(db, root).diagnostics.iter().chain(&assets(db, root).diagnostics).cloned());
    diagnostics.extend(
        map_queries(database, &editions, |db, &edition| check_table(db, root, edition).clone()).concat(),
    );
    diagnostics
}
