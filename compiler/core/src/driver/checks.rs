//! Runs every check and gathers what they find.

use std::sync::Arc;

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Language, Schema, SourceId, TableId, TargetId};

use super::portability::check_portability;
use crate::check::{
    check_keys, check_policy, check_shipping, check_stories, check_table, check_unshipped_members,
    drop_allowed, has_policy, is_divided, waive,
};
use crate::codegen::name_collisions;
use crate::compute::check_generated;
use crate::db::{Database, Db, Input, is_familiar, map_queries};
use crate::link::{assets, tags};
use crate::loc::{check_mods_translations, check_translations};
use crate::project::{files_of, layers_on, project, readers_of, schema, sound_tables};
use crate::rows::Edition;
use crate::select::layout;
use crate::story::is_overridden;
use crate::stream::check_streamed;
use crate::tables::may_be_streamed;
use crate::typing::{plan, read_sheet_ahead, reads_workbook, text_rows};

/// What is wrong with the project, in no particular order and perhaps more than once.
pub fn check(database: &Database, targets: &[TargetId]) -> Vec<Diagnostic> {
    let db: &dyn Db = database;
    let schema = schema(db);
    let editions = editions(schema, targets);
    let mut diagnostics = [&project(db).diagnostics[..], &plan(db).diagnostics].concat();
    read_sources(database, &editions);
    diagnostics.extend(tags(db).diagnostics.iter().chain(&assets(db).diagnostics).cloned());
    let overriding = targets.iter().copied().filter(|&target| is_overridden(db, target)).map(Some);
    let stories =
        Vec::from_iter([None].into_iter().chain(overriding).filter(|_| schema.stories().next().is_some()));
    let all = stories.iter().copied().map(Task::Stories).chain(tasks(schema, &editions, targets));
    let run = |db: &dyn Db, task: &Task| task.run(db).clone();
    diagnostics.extend(map_queries(database, &Vec::from_iter(all), run).concat());
    let verdicts = Vec::from_iter(stories.iter().map(|&overrides| check_stories(db, overrides)));
    let is_overruled = |found: &mut Diagnostic| {
        !verdicts.is_empty() && verdicts.iter().all(|verdicts| verdicts.overrules(found))
    };
    let overruled = Vec::from_iter(diagnostics.extract_if(.., is_overruled));
    // A text that could not be read would count as a translation that is not needed.
    let is_read =
        schema.is_kit() || !diagnostics.iter().any(|found| found.is_error() && found.rule.is_none());
    if schema.locales.is_some() && is_read {
        diagnostics.extend(run(db, &Task::Translations));
    }
    if !diagnostics.iter().any(Diagnostic::is_error) {
        if schema.chunks.iter().any(|chunk| !chunk.ship && !chunk.secret) {
            diagnostics.extend(check_unshipped_members(db).iter().cloned());
        }
        let has_code = schema.codegen.iter().any(|setting| setting.language != Language::UnrealTags);
        diagnostics.extend(
            targets
                .iter()
                .filter(|_| has_code)
                .flat_map(|&target| name_collisions(schema, layout(db, target))),
        );
    }
    diagnostics.extend(check_portability(db));
    drop_allowed(db, &mut diagnostics);
    // A waiver for one of these was needed once, so it is not called needless.
    diagnostics.extend(overruled);
    waive(schema, &mut diagnostics, targets.len() == schema.targets.len());
    diagnostics.retain_mut(|found| !is_overruled(found));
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
        // A mod's files are read one by one, to hold it to its limits.
        let on = layers_on(db, edition.table).iter().copied().filter(|&layer| !schema[layer].is_mod());
        let layers = on.chain(edition.override_layer(schema));
        let own = schema[edition.table].sources.iter().copied();
        own.chain(layers.flat_map(move |layer| schema.layer_sources(layer, edition.table)))
    });
    let mut files: Vec<&Arc<str>> = sources.flat_map(|source| files_of(db, source)).collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// Whether an earlier run has met these files as they are now, under this schema.
fn are_familiar(db: &dyn Db, files: &[&Arc<str>]) -> bool {
    is_familiar(db, || {
        schema(db);
        files.iter().for_each(|&path| _ = db.fingerprint(&Input::File(path.clone())));
    })
}

/// Hashes every source on all cores, and parses those that are new while their bytes are at hand.
pub(super) fn read_new_files(database: &Database, editions: &[Edition]) {
    let new = map_queries(database, &files_in(database, editions.iter().copied()), |db, &path| {
        let is_new = !are_familiar(db, &[path]);
        match is_new {
            _ if may_be_streamed(db, path) => {}
            true => _ = text_rows(db, path.clone()),
            false => db.forget_bytes(path),
        }
        let sheets = readers_of(db, path.clone())
            .iter()
            .filter(|&&source| is_new && reads_workbook(schema(db), source, path));
        Vec::from_iter(sheets.map(|&source| (path, source)))
    });
    map_queries(database, &new.concat(), |db, &(path, source)| read_sheet_ahead(db, path, source));
}

/// Parses, on all cores, the files of every table that the cache does not know. This is only for speed: a
/// query reads any other file that it turns out to need.
fn read_sources(database: &Database, editions: &[Edition]) {
    let db: &dyn Db = database;
    read_new_files(database, editions);
    if db.cache().is_some() {
        let is_changed = |&edition: &Edition| !are_familiar(db, &files_in(db, [edition].into_iter()));
        let mut changed = files_in(db, editions.iter().copied().filter(is_changed));
        changed.retain(|path| !may_be_streamed(db, path));
        map_queries(database, &changed, |db, &path| _ = text_rows(db, path.clone()));
    }
}

/// A check that can run beside the others.
#[derive(Clone)]
enum Task {
    Table(Edition),
    Keys(TableId),
    Shipping(Edition, Vec<TargetId>),
    Policy(Option<TableId>, Option<TargetId>),
    Generated(SourceId, TargetId),
    Stories(Option<TargetId>),
    Translations,
}

impl Task {
    fn run<'db>(&self, db: &'db dyn Db) -> &'db Vec<Diagnostic> {
        match self {
            Self::Table(edition) => {
                check_streamed(db, edition.table).unwrap_or_else(|| check_table(db, *edition))
            }
            Self::Keys(table) | Self::Shipping(Edition { table, .. }, _)
                if check_streamed(db, *table).is_some() =>
            {
                const { &Vec::new() }
            }
            Self::Keys(table) => check_keys(db, *table),
            Self::Shipping(edition, targets) => check_shipping(db, *edition, targets.clone()),
            Self::Policy(table, target) => check_policy(db, *table, *target),
            Self::Generated(source, target) => check_generated(db, *source, *target),
            Self::Stories(overrides) => &check_stories(db, *overrides).diagnostics,
            Self::Translations if schema(db).is_kit() => check_mods_translations(db),
            Self::Translations => check_translations(db),
        }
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
    for &target in targets.iter().filter(|&&target| editions.iter().any(|it| it.overrides == Some(target))) {
        let generated = SourceId::all(schema)
            .filter(|&id| !schema[id].generate.is_empty() && !schema[schema[id].table].broken);
        tasks.extend(generated.map(|source| Task::Generated(source, target)));
    }
    let subjects: Vec<Option<TableId>> =
        sound_tables(schema).map(Some).chain([None]).filter(|&table| has_policy(schema, table)).collect();
    for target in [None].into_iter().chain(targets.iter().copied().map(Some)) {
        tasks.extend(subjects.iter().map(|&table| Task::Policy(table, target)));
    }
    tasks
}
