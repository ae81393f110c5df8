//! Encoded tables in the cache. A large one is a file that is mapped and written straight into its pack.

use std::fs::File;
use std::hash::Hash;

use datac_schema::archive::{Part, SharedBytes};
use serde::{Deserialize, Serialize};

use super::store::raw;
use super::{Cache, Print, hash_with_digest};
use crate::db::{Db, lock};
use crate::files::Stamp;
use crate::write::{Output, replace_files};

/// A smaller table lies in the index, which saves opening a file.
const WORTH_A_FILE: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
struct Stored {
    key_seed: u64,
    row_count: u32,
    lookup: u32,
    /// Of the data, the key index and each secondary index, which lie end to end.
    lengths: Vec<usize>,
    bytes: Bytes,
}

#[derive(Serialize, Deserialize)]
enum Bytes {
    Inline(#[serde(with = "raw")] Vec<u8>),
    /// A file that is named by its hash. While it keeps its stamp, the hash need not be checked.
    File(Print, Option<Stamp>),
}

/// As [`value`](super::value), for an encoded table.
pub(crate) fn part<K: Hash>(
    db: &dyn Db,
    key: impl FnOnce() -> K,
    compute: impl FnOnce() -> Option<Part>,
) -> Option<Part> {
    let Some(cache) = db.shared().cache.get() else { return compute() };
    let key = Print::of(&key());
    cache.load_part(key).or_else(|| compute().inspect(|part| lock(&cache.unstored).push((key, part.clone()))))
}

impl Cache {
    fn load_part(&self, key: Print) -> Option<Part> {
        let mut stored: Stored = self.get(key)?;
        let bytes = match &mut stored.bytes {
            Bytes::Inline(bytes) => std::mem::take(bytes).into(),
            &mut Bytes::File(hash, stamp) => {
                let file = File::open(self.folder.join(hash.to_string())).ok()?;
                let now = Stamp::of_own_file(&file.metadata().ok()?);
                // SAFETY: the cache's files are replaced by rename and never written into.
                let map = unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok()?;
                if now.is_none() || now != stamp {
                    (Print::of_bytes(&map, 1) == hash).then_some(())?;
                    stored.bytes = Bytes::File(hash, now);
                    self.put(key, &stored, Some((hash, map.len() as u64)));
                }
                SharedBytes::new(map)
            }
        };
        let mut start = 0;
        let pieces = stored.lengths.iter().map(|len| {
            start += len;
            bytes.slice(start - len..start)
        });
        let mut pieces = pieces.collect::<Option<Vec<_>>>()?.into_iter();
        let Stored { key_seed, row_count, lookup, .. } = stored;
        Some(Part {
            key_seed,
            row_count,
            lookup,
            data: pieces.next()?,
            key_slots: pieces.next()?,
            indexes: pieces.collect(),
            sections: Vec::new(),
        })
    }

    /// Stores the tables that this run has encoded. It waits until now so that it can overlap the writing
    /// of the packs.
    pub(crate) fn store_parts(&self, jobs: usize) {
        let unstored = std::mem::take(&mut *lock(&self.unstored));
        crate::parallel::map(jobs, &unstored, |(key, part)| self.store_part(*key, part));
    }

    fn store_part(&self, key: Print, part: &Part) -> Option<()> {
        let pieces: Vec<SharedBytes> =
            [&part.data, &part.key_slots].into_iter().chain(&part.indexes).cloned().collect();
        let lengths: Vec<usize> = pieces.iter().map(|piece| piece.len()).collect();
        let size: usize = lengths.iter().sum();
        let (bytes, blob) = if size < WORTH_A_FILE {
            (Bytes::Inline(pieces.iter().flat_map(|piece| piece.iter().copied()).collect()), None)
        } else {
            let hash = Print::from(hash_with_digest(&pieces, 1).0);
            let path = self.folder.join(hash.to_string());
            replace_files(&[Output { path: path.clone(), pieces }]).ok()?;
            (Bytes::File(hash, Stamp::of_own_file(&path.metadata().ok()?)), Some((hash, size as u64)))
        };
        self.put(
            key,
            &Stored {
                key_seed: part.key_seed,
                row_count: part.row_count,
                lookup: part.lookup,
                lengths,
                bytes,
            },
            blob,
        );
        Some(())
    }
}
