//! Keeps results across runs. Each is filed with the list of what its query read, and serves again when all
//! on that list is as it was. An entry is therefore never wrong, only absent.

use std::sync::Arc;

use datac_host::cache::Cache;
use datac_host::fingerprint::Fingerprint;
use datac_host::parallel::lock;
use datac_schema::archive::{Part, Section};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::reads::recording;
use super::{Db, Input, Read, Traced, traced};

/// How many of a query's results are remembered, so that undoing an edit or going back to a branch is quick.
const RECENT: usize = 4;

/// A [`Read`] in the cache. A query's list is filed under its own hash, so queries share the lists below them.
#[derive(Hash, Serialize, Deserialize)]
enum StoredRead {
    Input(Input, Fingerprint),
    Boundary { name: String, arguments: Vec<u8>, value: Fingerprint },
    Query(Fingerprint),
}

/// Finds a boundary query from its name in the cache.
pub(crate) struct Boundary {
    pub(crate) name: &'static str,
    pub(crate) fingerprint: fn(&dyn Db, arguments: &[u8]) -> Option<Fingerprint>,
}

inventory::collect!(Boundary);

/// The result that an earlier run got from the same reads, or else a new one.
pub(crate) fn kept<T: Keep>(db: &dyn Db, query: Fingerprint, work: impl FnOnce() -> T) -> Traced<T> {
    let Some(cache) = db.cache() else { return traced(work) };
    let key = cache.key(&(db.project_file(), query));
    let mut recent: Vec<Fingerprint> = cache.get(key).unwrap_or_default();
    let restore = |&id: &Fingerprint| {
        recording(|| still_holds(db, cache, id)).0.then_some(())?;
        Some((T::load(cache, Fingerprint::of(&(key, id)))?, id))
    };
    let (value, id) = match recent.iter().find_map(restore) {
        // Lists that were checked before are not gone through again, so salsa has not seen every read.
        Some(restored) => (restored, db.report_untracked_read()).0,
        None => {
            let (value, reads) = recording(work);
            let id = store(cache, &reads);
            value.store(cache, Fingerprint::of(&(key, id)));
            // Fresh memory is the largest cost of a large build, and this frees some for the next result.
            let mapped = T::IS_LARGE.then(|| T::load(cache, Fingerprint::of(&(key, id)))).flatten();
            (mapped.unwrap_or(value), id)
        }
    };
    recent.retain(|other| *other != id);
    recent.insert(0, id);
    recent.truncate(RECENT);
    cache.put(key, &recent);
    Traced::new(value, Read::Query { reads: Vec::new(), id: id.into() })
}

/// Whether an earlier run has met all that `look` reads, just as it is now. From now on one has.
pub(crate) fn is_familiar(db: &dyn Db, look: impl FnOnce()) -> bool {
    let Some(cache) = db.cache() else { return false };
    let key = cache.key(&("familiar", stored(cache, &recording(look).1)));
    cache.get::<()>(key).ok_or_else(|| cache.put(key, &())).is_ok()
}

/// It stops at the first change, so it asks for nothing that the query itself would not ask for now.
fn still_holds(db: &dyn Db, cache: &Cache, id: Fingerprint) -> bool {
    let checked = &db.shared().checked_lists;
    if let Some(&holds) = lock(checked).get(&id) {
        return holds;
    }
    let is_same = |read: &StoredRead| match read {
        StoredRead::Input(input, before) => db.fingerprint(input) == *before,
        StoredRead::Query(id) => still_holds(db, cache, *id),
        StoredRead::Boundary { name, arguments, value } => {
            let boundary = inventory::iter::<Boundary>().find(|boundary| boundary.name == name);
            boundary.and_then(|boundary| (boundary.fingerprint)(db, arguments)) == Some(*value)
        }
    };
    let holds = cache.get::<Vec<StoredRead>>(id).is_some_and(|reads| reads.iter().all(is_same));
    lock(checked).insert(id, holds);
    holds
}

fn store(cache: &Cache, reads: &[Arc<Read>]) -> Fingerprint {
    let reads = stored(cache, reads);
    let id = Fingerprint::of(&reads);
    cache.put(id, &reads);
    id
}

fn stored(cache: &Cache, reads: &[Arc<Read>]) -> Vec<StoredRead> {
    let convert = |read: &Arc<Read>| match &**read {
        Read::Input(input, fingerprint) => StoredRead::Input(input.clone(), *fingerprint),
        Read::Query { reads, id } => StoredRead::Query(*id.get_or_init(|| store(cache, reads))),
        Read::Boundary { name, arguments, value } => {
            StoredRead::Boundary { name: (*name).to_owned(), arguments: arguments.clone(), value: *value }
        }
    };
    reads.iter().map(convert).collect()
}

/// A result that the cache can hold.
pub(crate) trait Keep: Sized {
    /// Then the cache's own file stands in for it from the start.
    const IS_LARGE: bool = true;

    fn load(cache: &Cache, key: Fingerprint) -> Option<Self>;
    fn store(&self, cache: &Cache, key: Fingerprint);
}

/// One that is small enough to lie in the cache's index.
pub(crate) trait Small: Serialize + DeserializeOwned {}

impl<T: Serialize + DeserializeOwned> Small for Vec<T> {}
impl Small for String {}
impl<T: Serialize + DeserializeOwned> Small for Option<Vec<T>> {}
impl Small for Fingerprint {}

impl<T: Small> Keep for T {
    const IS_LARGE: bool = false;

    fn load(cache: &Cache, key: Fingerprint) -> Option<Self> {
        cache.get(key)
    }

    fn store(&self, cache: &Cache, key: Fingerprint) {
        cache.put(key, self);
    }
}

impl Keep for Option<Part> {
    fn load(cache: &Cache, key: Fingerprint) -> Option<Self> {
        let ((key_seed, row_count, lookup, tags), pieces) = cache.get_blob::<(_, _, _, Vec<u32>)>(key)?;
        let mut pieces = pieces.into_iter();
        let (data, key_slots) = pieces.next().zip(pieces.next())?;
        let section = |tag| Some(Section { tag, bytes: pieces.next()?.to_vec() });
        let sections = tags.into_iter().map(section).collect::<Option<_>>()?;
        Some(Some(Part { key_seed, row_count, lookup, data, key_slots, sections, indexes: pieces.collect() }))
    }

    fn store(&self, cache: &Cache, key: Fingerprint) {
        let Some(Part { key_seed, row_count, lookup, data, key_slots, indexes, sections }) = self.clone()
        else {
            return;
        };
        let (tags, sections): (Vec<u32>, Vec<_>) =
            sections.into_iter().map(|it| (it.tag, it.bytes.into())).unzip();
        cache.put_blob(
            key,
            &(key_seed, row_count, lookup, tags),
            [vec![data, key_slots], sections, indexes].concat(),
        );
    }
}
