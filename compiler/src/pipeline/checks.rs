//! Runs every check and gathers what they find.

use std::sync::Arc;

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Schema, TableId, TargetId};

use crate::cache::{
    self, Print, data_print, file_print, is_familiar, rows_print, schema_print, translations_print,
};
use crate::check::{check_keys, check_policy, check_table, referrers, tables_read, waive};
use crate::db::{Database, Db};
use crate::link::{assets, tags};
use crate::loc::{check_translations, translated_editions};
use crate::parallel::map_queries;
use crate::project::{files_of, project, schema, sound_tables};
use crate::rows::Edition;
use crate::select::{check_shipping, is_divided};
use crate::typing::{file_rows, plan};

/// What is wrong with the project, in no particular order and perhaps more than once.
pub(crate) fn check(database: &Database, targets: &[TargetId]) -> Vec<Diagnostic> {
    let db: &dyn Db = database;
    let (schema, root) = (schema(db), db.root());
    let editions = editions(schema, targets);
    let mut diagnostics = [&project(db, root).diagnostics[..], &plan(db, root).diagnostics].concat();
    read_sources(database, &editions);
    diagnostics.extend(tags(db, root).diagnostics.iter().chain(&assets(db, root).diagnostics).cloned());
    let run = |db: &dyn Db, task: &Task| {
        cache::value(db, || (schema_print(db, root), task, task.inputs(db)), || task.run(db).clone())
    };
    diagnostics.extend(map_queries(database, &tasks(schema, &editions, targets), run).concat());
    // A text that could not be read would count as a translation that is not needed.
    if schema.locales.is_some() && !diagnostics.iter().any(|found| found.is_error() && found.rule.is_none()) {
        diagnostics.extend(run(db, &Task::Translations));
    }
    waive(schema, &mut diagnostics, targets.len() == schema.targets.len());
    diagnostics
}

/// Every table as its sources have it, and as each of these targets overrides it.
pub(super) fn editions(schema: &Schema, targets: &[TargetId]) -> Vec<Edition> {
    let of_table = |table| {
        targets
            .iter()
            .map(move |&target| Edition::for_target(schema, table, target))
            .chain([Edition::plain(table)])
    };
    let mut editions: Vec<Edition> = sound_tables(schema).flat_map(of_table).collect();
    editions.sort_unstable();
    editions.dedup();
    editions
}

fn files_in(db: &dyn Db, editions: impl Iterator<Item = Edition>) -> Vec<&Arc<str>> {
    let schema = schema(db);
    let sources = editions.flat_map(|edition| {
        schema[edition.table].sources.iter().copied().chain(edition.override_sources(schema))
    });
    let mut files: Vec<&Arc<str>> = sources.flat_map(|source| files_of(db, source)).collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// Hashes every source on all cores, and parses those that are new while their bytes are at hand.
pub(super) fn read_new_files(database: &Database, editions: &[Edition]) {
    let db: &dyn Db = database;
    if db.shared().cache.get().is_some() {
        schema_print(db, db.root());
    }
    map_queries(database, &files_in(db, editions.iter().copied()), |db, &path| {
        match is_familiar(db, || file_print(db, path)) {
            true => db.forget_bytes(path),
            false => _ = file_rows(db, db.root(), path.clone()),
        }
    });
}

/// Parses, on all cores, the files of every table that the cache does not know. This is only for speed: a
/// query reads any other file that it turns out to need.
fn read_sources(database: &Database, editions: &[Edition]) {
    let db: &dyn Db = database;
    read_new_files(database, editions);
    let changed = editions.iter().copied().filter(|&edition| {
        db.shared().cache.get().is_some() && !is_familiar(db, || rows_print(db, db.root(), edition))
    });
    map_queries(database, &files_in(db, changed), |db, &path| _ = file_rows(db, db.root(), path.clone()));
}

/// A check that can run beside the others.
#[derive(Hash)]
enum Task {
    Table(Edition),
    Keys(TableId),
    Shipping(Edition, Vec<TargetId>),
    Policy(Option<TableId>, Option<TargetId>),
    Translations,
}

impl Task {
    fn run<'db>(&self, db: &'db dyn Db) -> &'db Vec<Diagnostic> {
        match self {
            Self::Table(edition) => check_table(db, db.root(), *edition),
            Self::Keys(table) => check_keys(db, db.root(), *table),
            Self::Shipping(edition, targets) => check_shipping(db, db.root(), *edition, targets.clone()),
            Self::Policy(table, target) => check_policy(db, db.root(), *table, *target),
            Self::Translations => check_translations(db, db.root()),
        }
    }

    /// All that its result depends on, besides the schema.
    fn inputs(&self, db: &dyn Db) -> Vec<Print> {
        let schema = schema(db);
        let editions: Vec<Edition> = match *self {
            Self::Table(edition) | Self::Shipping(edition, _) => vec![edition],
            Self::Keys(table) => return vec![rows_print(db, db.root(), Edition::plain(table))],
            Self::Policy(table, target) => {
                let both = |table| {
                    [
                        Edition::plain(table),
                        target.map_or(Edition::plain(table), |target| {
                            Edition::for_target(schema, table, target)
                        }),
                    ]
                };
                let naming = table
                    .filter(|&table| schema[table].referenced.is_some())
                    .map(|table| referrers(schema, table));
                tables_read(schema, table)
                    .into_iter()
                    .flatten()
                    .flat_map(both)
                    .chain(naming.into_iter().flatten())
                    .collect()
            }
            Self::Translations => {
                translated_editions(schema).into_iter().map(|(edition, _)| edition).collect()
            }
        };
        let translations = matches!(self, Self::Translations).then(|| translations_print(db));
        editions.into_iter().map(|edition| data_print(db, db.root(), edition)).chain(translations).collect()
    }
}

fn tasks(schema: &Schema, editions: &[Edition], targets: &[TargetId]) -> Vec<Task> {
    let mut tasks: Vec<Task> = editions.iter().copied().map(Task::Table).collect();
    tasks.extend(sound_tables(schema).map(Task::Keys));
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
