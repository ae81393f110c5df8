//! The cache across runs. Results are filed under a hash of all that they depend on, so an entry is never
//! wrong, only absent. A cache that is damaged or cannot be written costs time and nothing else.

mod blobs;
mod dependencies;
mod hashing;
mod print;
mod store;

use std::hash::Hash;

pub(crate) use blobs::part;
pub(crate) use dependencies::{
    data_print, file_print, inputs_print, rows_print, schema_print, translations_print,
};
pub(crate) use hashing::hash_with_digest;
pub(crate) use print::Print;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub(crate) use store::Cache;

use crate::db::Db;

/// The result that an earlier run filed under this key, or else a new one. Without a cache the key is not
/// worked out.
pub(crate) fn value<K: Hash, T: Serialize + DeserializeOwned>(
    db: &dyn Db,
    key: impl FnOnce() -> K,
    compute: impl FnOnce() -> T,
) -> T {
    let Some(cache) = db.shared().cache.get() else { return compute() };
    let key = Print::of(&key());
    cache.get(key).unwrap_or_else(|| {
        let value = compute();
        cache.put(key, &value, None);
        value
    })
}

/// Whether an earlier run has met this key. From now on one has.
pub(crate) fn is_familiar<K: Hash>(db: &dyn Db, key: impl FnOnce() -> K) -> bool {
    let mut is_familiar = true;
    value(db, key, || is_familiar = false);
    is_familiar
}
