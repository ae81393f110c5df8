//! Encoded tables in the cache. A large one is a file that is mapped and written straight into its pack.

use std::fs::File;

use datac_schema::archive::{Part, Section, SharedBytes};
use serde::{Deserialize, Serialize};

use super::{Cache, raw};
use crate::files::Stamp;
use crate::fingerprint::{Fingerprint, hash_with_digest};
use crate::parallel::lock;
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
    /// Each with its tag. They are small.
    sections: Vec<(u32, Vec<u8>)>,
}

#[derive(Serialize, Deserialize)]
enum Bytes {
    Inline(#[serde(with = "raw")] Vec<u8>),
    /// A file that is named by its hash. While it keeps its stamp, the hash need not be checked.
    File(Fingerprint, Option<Stamp>),
}

impl Cache {
    /// It is written out by [`store_parts`](Self::store_parts).
    pub fn put_part(&self, key: Fingerprint, part: &Part) {
        lock(&self.unstored).push((key, part.clone()));
    }

    pub fn get_part(&self, key: Fingerprint) -> Option<Part> {
        let mut stored: Stored = self.get(key)?;
        let bytes = match &mut stored.bytes {
            Bytes::Inline(bytes) => std::mem::take(bytes).into(),
            &mut Bytes::File(hash, stamp) => {
                let path = self.blob_path(hash);
                let file = File::open(&path).ok()?;
                let now = Stamp::of_own_file(&path);
                // SAFETY: the cache's files are replaced by rename and never written into.
                let map = unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok()?;
                if now.is_none() || now != stamp {
                    (Fingerprint::of_bytes(&map, 1) == hash).then_some(())?;
                    stored.bytes = Bytes::File(hash, now);
                    self.put_with_blob(key, &stored, Some((hash, map.len() as u64)));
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
        let Stored { key_seed, row_count, lookup, sections, .. } = stored;
        Some(Part {
            key_seed,
            row_count,
            lookup,
            data: pieces.next()?,
            key_slots: pieces.next()?,
            indexes: pieces.collect(),
            sections: sections.into_iter().map(|(tag, bytes)| Section { tag, bytes }).collect(),
        })
    }

    /// Stores the tables that this run has encoded. It waits until now so that it can overlap the writing
    /// of the packs.
    pub fn store_parts(&self, jobs: usize) {
        let unstored = std::mem::take(&mut *lock(&self.unstored));
        crate::parallel::map(jobs, &unstored, |(key, part)| self.store_part(*key, part));
    }

    fn store_part(&self, key: Fingerprint, part: &Part) -> Option<()> {
        let pieces: Vec<SharedBytes> =
            [&part.data, &part.key_slots].into_iter().chain(&part.indexes).cloned().collect();
        let lengths: Vec<usize> = pieces.iter().map(|piece| piece.len()).collect();
        let size: usize = lengths.iter().sum();
        let (bytes, blob) = if size < WORTH_A_FILE {
            (Bytes::Inline(pieces.iter().flat_map(|piece| piece.iter().copied()).collect()), None)
        } else {
            let hash = Fingerprint::from(hash_with_digest(&pieces, 1).0);
            let path = self.blob_path(hash);
            replace_files(&[Output { path: path.clone(), pieces }]).ok()?;
            (Bytes::File(hash, Stamp::of_own_file(&path)), Some((hash, size as u64)))
        };
        self.put_with_blob(
            key,
            &Stored {
                key_seed: part.key_seed,
                row_count: part.row_count,
                lookup: part.lookup,
                lengths,
                bytes,
                sections: part.sections.iter().map(|section| (section.tag, section.bytes.clone())).collect(),
            },
            blob,
        );
        Some(())
    }
}
