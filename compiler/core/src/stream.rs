//! Types, links, checks and encodes a large table a stretch at a time, and keeps only what comes of each. That
//! spreads over any number of cores, needs little memory, and after an edit is done again for one stretch alone.
//! Each function here gives `None` for a table that has to be read whole.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Mutex;

use datac_host::cache::Cache;
use datac_host::fingerprint::Fingerprint;
use datac_host::parallel::lock;
use datac_schema::archive::{Part, SharedBytes};
use datac_schema::diagnostic::{Diagnostic, Span};
use datac_schema::model::{TableId, TargetId};
use serde::{Deserialize, Serialize};

use crate::check::{check_some, check_some_keys, is_divided, shipping_faults};
use crate::db::timings::{Stage, timed};
use crate::db::{Db, Keep, apply, kept_query, query};
use crate::encode::{Encoding, Fragment, RowsHash, bucketed, find_repeats, joined, rows_hash};
use crate::link::link_rows;
use crate::project::{project, schema};
use crate::rows::{Edition, Rows};
use crate::select::{Slice, slices};
use crate::tables::{are_settled, for_each_stretch, key_hashes, stretch_query, stretch_rows, stretches};
use crate::typing::{Habits, Stretch, plan};

/// All that is kept of a stretch.
struct Digest {
    facts: Facts,
    /// Of its keys, [`bucketed`].
    key_hashes: SharedBytes,
    /// One for each of [`slices_of`] its table, unless it has errors.
    fragments: Vec<Fragment>,
}

#[derive(Serialize, Deserialize)]
struct Facts {
    habits: Habits,
    rows: usize,
    gameplay: RowsHash,
    diagnostics: Vec<Diagnostic>,
    /// Where it lay when those were found.
    range: Range<usize>,
}

/// So that salsa asks for the other stretches on all cores, and does not check them one by one.
impl PartialEq for Digest {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Keep for Option<Digest> {
    fn load(cache: &Cache, key: Fingerprint) -> Option<Self> {
        let (facts, mut pieces) = cache.get_blob(key)?;
        let key_hashes = pieces.pop()?;
        let fragments = pieces.as_chunks().0.iter().cloned().map(Fragment::from_pieces).collect();
        Some(Some(Digest { facts, key_hashes, fragments }))
    }

    fn store(&self, cache: &Cache, key: Fingerprint) {
        if let Some(Digest { facts, key_hashes, fragments }) = self {
            let pieces = fragments.iter().cloned().flat_map(Fragment::into_pieces);
            cache.put_blob(key, facts, pieces.chain([key_hashes.clone()]).collect());
        }
    }
}

/// Each way in which the project's targets get a table, whichever of them are being built.
fn slices_of(db: &dyn Db, table: TableId) -> BTreeSet<Slice> {
    let (schema, chunk) = (schema(db), schema(db).only_chunk(table));
    let getting = TargetId::all(schema)
        .filter_map(|it| Some((it, chunk.filter(|chunk| schema[it].chunks.contains(chunk))?)));
    let all = getting.flat_map(|(target, chunk)| slices(db, target, chunk).flatten());
    all.filter(|slice| slice.edition.table == table).collect()
}

#[apply(stretch_query)]
fn digest(db: &dyn Db, stretch: &Stretch) -> Option<Digest> {
    let (schema, (rows, habits, range)) = (schema(db), stretch_rows(db, stretch)?);
    let table = schema[stretch.source].table;
    let (name, linked) = (&schema[table].name.text, link_rows(db, table, &rows, &[]));
    let (diagnostics, key_hashes) = timed(db, Stage::Check, name, || {
        let diagnostics = [&rows.diagnostics[..], &check_some(db, table, &linked)].concat();
        (diagnostics, bucketed(&key_hashes(schema, table, &rows)))
    });
    // These name the targets that are being built, which a stretch does not know.
    let targets = Vec::from_iter(TargetId::all(schema));
    if is_divided(schema) && !shipping_faults(db, Edition::plain(table), &targets, &linked).is_empty() {
        return None;
    }
    let (mut gameplay, mut fragments) = (RowsHash::default(), Vec::new());
    if !diagnostics
        .iter()
        .chain(&project(db).diagnostics)
        .chain(&plan(db).diagnostics)
        .any(Diagnostic::is_error)
    {
        let numbers = Vec::from_iter(0..linked.len as u32);
        let encode =
            |slice| timed(db, Stage::Encode, name, || Encoding::new(db, slice).fragment(&linked, &numbers));
        fragments = slices_of(db, table).into_iter().map(encode).collect::<Option<_>>()?;
        gameplay = rows_hash(db, table, &linked);
    }
    Some(Digest {
        facts: Facts { habits, rows: linked.len, gameplay, diagnostics, range },
        key_hashes,
        fragments,
    })
}

fn digests(db: &dyn Db, table: TableId) -> Option<Vec<&Digest>> {
    let stretches = stretches(db, table)?;
    let all = for_each_stretch(db, table, digest)?;
    are_settled(stretches, all.iter().map(|digest| &digest.facts.habits)).then_some(all)
}

/// All that is wrong with a table's rows, its keys and what ships with it.
pub(crate) fn check_streamed(db: &dyn Db, table: TableId) -> Option<&Vec<Diagnostic>> {
    #[apply(kept_query)]
    fn check(db: &dyn Db, table: TableId) -> Option<Vec<Diagnostic>> {
        let (settings, stretches, digests) = (&schema(db)[table], stretches(db, table)?, digests(db, table)?);
        let rows: usize = digests.iter().map(|digest| digest.facts.rows).sum();
        (settings.min_rows..=settings.max_rows.unwrap_or(rows)).contains(&rows).then_some(())?;
        let own = stretches.iter().zip(&digests).flat_map(|(stretch, digest)| moved(&digest.facts, stretch));
        let keys =
            timed(db, Stage::Keys, &settings.name.text, || check_keys(db, table, stretches, &digests))?;
        Some(own.chain(keys).collect())
    }
    stretches(db, table).and_then(|_| check(db, table).as_ref())
}

/// A stretch's diagnostics, at the place where it lies now.
fn moved<'a>(
    facts: &'a Facts,
    (stretch, start): &'a (Stretch, usize),
) -> impl Iterator<Item = Diagnostic> + 'a {
    let shift = |span: &mut Span| {
        if span.file == stretch.file
            && facts.range.start <= span.start as usize
            && span.end as usize <= facts.range.end
        {
            for offset in [&mut span.start, &mut span.end] {
                *offset = (*offset as usize - facts.range.start + *start) as u32;
            }
        }
    };
    facts.diagnostics.iter().cloned().map(move |mut found| {
        shift(&mut found.span);
        found.related.iter_mut().for_each(|related| shift(&mut related.span));
        found
    })
}

/// Only the stretches with a key whose hash repeats are typed again.
fn check_keys(
    db: &dyn Db,
    table: TableId,
    stretches: &[(Stretch, usize)],
    digests: &[&Digest],
) -> Option<Vec<Diagnostic>> {
    let (lists, suspects) =
        (Vec::from_iter(digests.iter().map(|it| &*it.key_hashes)), Mutex::new(BTreeSet::new()));
    find_repeats(db.jobs(), &lists, u64::MAX, |later, first| {
        lock(&suspects).extend([later.list, first.list])
    });
    let mut rows = Rows::default();
    for &position in &*lock(&suspects) {
        // Of two stretches with the same text, the first would be found for both.
        let (stretch, start) = &stretches[position];
        let (typed, ..) = stretch_rows(db, stretch).filter(|typed| typed.2.start == *start)?;
        rows.segments.extend(typed.segments);
    }
    Some(check_some_keys(db, table, &rows))
}

/// The cache keeps the fragments and not this, so that a build writes the table's bytes to it only once.
pub(crate) fn streamed_part(db: &dyn Db, slice: Slice) -> Option<&Part> {
    #[apply(query)]
    fn part(db: &dyn Db, slice: Slice) -> Option<Part> {
        let (table, digests) = (slice.edition.table, digests(db, slice.edition.table)?);
        let which = slices_of(db, table).into_iter().position(|other| other == slice)?;
        let fragments: Vec<&Fragment> =
            digests.iter().map(|it| it.fragments.get(which)).collect::<Option<_>>()?;
        timed(db, Stage::Encode, &schema(db)[table].name.text, || {
            let rows = digests.iter().map(|digest| digest.facts.rows).sum();
            joined(db, slice, rows, &fragments)
        })
    }
    stretches(db, slice.edition.table).and_then(|_| part(db, slice).as_ref())
}

pub(crate) fn streamed_hash(db: &dyn Db, table: TableId) -> Option<RowsHash> {
    Some(
        digests(db, table)?
            .iter()
            .map(|digest| digest.facts.gameplay)
            .fold(RowsHash::default(), RowsHash::then),
    )
}
