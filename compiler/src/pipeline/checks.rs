//! Runs every check and gathers what they find.

use std::sync::Arc;

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Schema, TableId, TargetId};

use crate::check::{check_policy, check_table, tables_read, waive};
use crate::db::{Database, Db};
use crate::link::{assets, tags};
use crate::parallel::map_queries;
use crate::project::{files_of, project, sound_tables};
use crate::rows::Edition;
use crate::select::{check_shipping, is_divided};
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
        map_queries(database, &tasks(schema, &editions, targets), |db, task| task.run(db).clone()).concat(),
    );
    waive(schema, &mut diagnostics, targets.len() == schema.targets.len());
    diagnostics
}

/// A check that can run beside the others.
#[derive(Hash)]
pub(crate) enum Task {
    Table(Edition),
    Shipping(Edition, Vec<TargetId>),
    Policy(Option<TableId>, Option<TargetId>),
}

impl Task {
    fn run<'db>(&self, db: &'db dyn Db) -> &'db Vec<Diagnostic> {
        match self {
            Self::Table(edition) => check_table(db, db.root(), *edition),
            Self::Shipping(edition, targets) => check_shipping(db, db.root(), *edition, targets.clone()),
            Self::Policy(table, target) => check_policy(db, db.root(), *table, *target),
        }
    }
}

fn tasks(schema: &Schema, editions: &[Edition], targets: &[TargetId]) -> Vec<Task> {
    let mut tasks: Vec<Task> = editions.iter().copied().map(Task::Table).collect();
    for &edition in editions.iter().filter(|_| is_divided(schema)) {
        let getting = targets
            .iter()
            .copied()
            .filter(|&target| Edition::for_target(schema, edition.table, target) == edition);
        tasks.push(Task::Shipping(edition, getting.collect()));
    }
    let subjects: Vec<Option<TableId>> = sound_tables(schema)
        .map(Some)
        .chain([None])
        .filter(|&table| tables_read(schema, table).is_some())
        .collect();
    for target in [None].into_iter().chain(targets.iter().copied().map(Some)) {
        tasks.extend(subjects.iter().map(|&table| Task::Policy(table, target)));
    }
    tasks
}
