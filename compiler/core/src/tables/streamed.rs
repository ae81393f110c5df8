//! Picks out the large tables that need never be in memory whole, and gives their rows a stretch at a time.
//! It is a shortcut: where it gives up, the table's files are read whole, with the same result.

use std::ops::Range;
use std::sync::Arc;

use datac_read::SHORTEST_PART;
use datac_schema::model::{Field, Schema, SourceId, TableId, Type};

use super::with_keys_settled;
use crate::db::{Db, apply, fan_out, kept_query, query};
use crate::project::{files_of, find_files, readers_of, schema};
use crate::rows::Rows;
use crate::typing::{Habits, Stretch, stretches_of, type_stretch};

/// A table whose files are smaller than this on average is quick enough to read whole.
const SMALLEST_FILE: u64 = 3 * SHORTEST_PART as u64;

/// Whether each row can be finished without the others.
fn has_independent_rows(schema: &Schema, id: TableId) -> bool {
    let table = &schema[id];
    let is_plain = |&source: &SourceId| schema[source].generate.is_empty() && !schema[source].options.unreal;
    let is_the_key =
        |field: &Field| matches!(table.key[..], [key] if std::ptr::eq(field, &schema.row_fields(id)[key]));
    !(table.broken || schema.is_kit() || table.inherit.is_some() || table.story.is_some() || schema.has_aliases(id))
        && table.layers.is_empty()
        && table.sources.iter().all(is_plain)
        && schema.formula_group(id).is_none()
        && schema.only_chunk(id).is_some()
        && schema.nested_fields(id).all(|field| !field.unique || is_the_key(field))
        // Without a key, a text is known by its row's number.
        && !(table.key.is_empty() && has_text(schema, id))
}

pub(crate) fn has_text(schema: &Schema, table: TableId) -> bool {
    schema.nested_fields(table).any(|field| *field.ty.leaf() == Type::Text)
}

/// For each table, whether it may be streamed. One that something reads whole would only be typed twice.
#[apply(query)]
fn candidates(db: &dyn Db) -> Vec<bool> {
    let schema = schema(db);
    let has_secrets = schema.targets.iter().any(|target| !target.hidden.is_empty());
    let has_rules = |table: TableId| {
        let structs = schema.nested_structs(schema[table].row, |_| true);
        !schema[table].rules.is_empty() || structs.iter().any(|&id| !schema[id].rules.is_empty())
    };
    let is_read_whole = |table: TableId| {
        let mut named = schema.links_of(table).into_iter().flat_map(|link| schema[link].tables());
        has_secrets
            || has_rules(table)
            || !schema[table].graphs.is_empty()
            || schema.locales.is_some() && has_text(schema, table)
            || schema[table].referenced.is_some()
            || named.any(|&other| schema[other].referenced.is_some())
    };
    let mut candidates =
        Vec::from_iter(TableId::all(schema).map(|it| has_independent_rows(schema, it) && !is_read_whole(it)));
    let rules = (schema.tables.iter().flat_map(|table| &table.rules))
        .chain(schema.structs.iter().flat_map(|entry| &entry.rules))
        .chain(&schema.rules);
    let by_formulas =
        TableId::all(schema).filter_map(|table| schema.formula_group(table)).flat_map(|group| &group.reach);
    let by_tags = schema.tags.fields.iter().map(|field| &field.0);
    for table in rules.flat_map(|rule| &rule.needs.tables).chain(by_formulas).chain(by_tags) {
        candidates[table.index()] = false;
    }
    candidates
}

/// Whether a file is best left unread until its table's [`stretches`] are asked for.
pub(crate) fn may_be_streamed(db: &dyn Db, file: &Arc<str>) -> bool {
    let [source] = readers_of(db, file.clone())[..] else { return false };
    candidates(db)[schema(db)[source].table.index()] && db.size(file) > SMALLEST_FILE
}

/// All of a table's, in order, each with its start in its file.
pub(crate) fn stretches(db: &dyn Db, table: TableId) -> Option<&[(Stretch, usize)]> {
    #[apply(kept_query)]
    fn listed(db: &dyn Db, table: TableId) -> Option<Vec<(Stretch, usize)>> {
        let (schema, mut stretches, mut doubts) = (schema(db), Vec::new(), Vec::new());
        let files = Vec::from_iter(schema[table].sources.iter().flat_map(|&source| files_of(db, source)));
        (files.iter().map(|file| db.size(file)).sum::<u64>() > files.len() as u64 * SMALLEST_FILE)
            .then_some(())?;
        for &source in &schema[table].sources {
            for file in find_files(db, &schema[source].path, &schema[source].span, &mut doubts) {
                stretches.extend(stretches_of(db, source, file)?);
            }
        }
        doubts.is_empty().then_some(stretches)
    }
    candidates(db)[table.index()].then(|| listed(db, table).as_deref())?
}

/// Salsa frees what has been worked out from one of these once its table no longer lists it.
#[salsa::tracked]
pub(crate) struct Listed<'db> {
    pub(crate) stretch: Stretch,
}

/// A kept query about one stretch, which [`for_each_stretch`] asks.
macro_rules! stretch_query {
    ($(#[$doc:meta])* fn $name:ident($db:ident: &dyn Db, $stretch:ident: &Stretch) -> $out:ty $body:block) => {
        $(#[$doc])*
        fn $name($db: &dyn Db, listed: salsa::Id) -> &$out {
            #[salsa::tracked]
            fn memo<'db>($db: &'db dyn Db, listed: $crate::tables::Listed<'db>) -> $crate::db::Traced<$out> {
                let $stretch: &Stretch = listed.stretch($db);
                $crate::db::kept($db, Fingerprint::of(&(module_path!(), stringify!($name), $stretch)), || $body)
            }
            memo($db, salsa::plumbing::FromId::from_id(listed)).read()
        }
    };
}
pub(crate) use stretch_query;

/// On all cores.
pub(crate) fn for_each_stretch<R>(
    db: &dyn Db,
    table: TableId,
    query: fn(&dyn Db, salsa::Id) -> &Option<R>,
) -> Option<Vec<&R>> {
    // By their ids, as each thread has a database of its own to borrow them from.
    #[apply(query)]
    fn ids(db: &dyn Db, table: TableId) -> Vec<salsa::Id> {
        let all = stretches(db, table).unwrap_or_default().iter();
        all.map(|it| salsa::plumbing::AsId::as_id(&Listed::new(db, it.0.clone()))).collect()
    }
    fan_out(db, ids(db, table).iter(), query).into_iter().map(Option::as_ref).collect()
}

/// A stretch's rows, with what they show of the file's habits and where they lie.
pub(crate) fn stretch_rows(db: &dyn Db, stretch: &Stretch) -> Option<(Rows, Habits, Range<usize>)> {
    let typed = type_stretch(db, stretch)?;
    let mut rows = Rows { incomplete: typed.rows.incomplete, ..Rows::default() };
    for segment in &typed.rows.segments {
        // Keys that ignore case cannot be compared by their hashes.
        (!segment.ignores_case).then_some(())?;
        rows.segments.push(with_keys_settled(db, segment, &mut rows.diagnostics));
    }
    rows.diagnostics.extend(typed.rows.diagnostics);
    Some((rows, typed.habits, typed.range))
}

/// Whether each stretch reads as it would have in the light of the rest of its file.
pub(crate) fn are_settled<'a>(
    stretches: &[(Stretch, usize)],
    mut habits: impl Iterator<Item = &'a Habits>,
) -> bool {
    stretches.chunk_by(|one, next| one.0.file == next.0.file).all(|in_file| {
        let mut all = Habits::default();
        habits.by_ref().take(in_file.len()).for_each(|seen| all.add(seen));
        !all.settle_a_doubt()
    })
}
