//! Results with many bytes. Those lie in a file of their own, which is mapped when it is needed.

use std::fs::File;

use datac_schema::archive::SharedBytes;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Cache, raw};
use crate::files::Stamp;
use crate::fingerprint::Fingerprint;
use crate::write::{Output, replace_files};

/// Fewer bytes lie in the index, which saves opening a file.
const WORTH_A_FILE: usize = 16 << 10;

#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(with = "raw")]
    value: Vec<u8>,
    /// Of the pieces, which lie end to end.
    lengths: Vec<usize>,
    bytes: Bytes,
}

#[derive(Serialize, Deserialize)]
enum Bytes {
    Inline(#[serde(with = "raw")] Vec<u8>),
    /// A file that is named by its hash. While it keeps its stamp, the hash need not be checked.
    File(Fingerprint, Option<Stamp>),
}

fn hash_of(pieces: &[SharedBytes]) -> Fingerprint {
    Fingerprint::of(&Vec::from_iter(pieces.iter().map(|piece| Fingerprint::of_bytes(piece, 1))))
}

fn split(bytes: &SharedBytes, lengths: &[usize]) -> Option<Vec<SharedBytes>> {
    let mut end = 0;
    let next = |len: &usize| {
        end += len;
        bytes.slice(end - len..end)
    };
    lengths.iter().map(next).collect()
}

impl Cache {
    pub fn get_blob<T: DeserializeOwned>(&self, key: Fingerprint) -> Option<(T, Vec<SharedBytes>)> {
        let mut stored: Stored = self.get(key)?;
        let pieces = match &mut stored.bytes {
            Bytes::Inline(bytes) => split(&std::mem::take(bytes).into(), &stored.lengths)?,
            &mut Bytes::File(hash, stamp) => {
                let path = self.blob_path(hash);
                let file = File::open(&path).ok()?;
                let now = Stamp::of_own_file(&path);
                // SAFETY: the cache's files are replaced by rename and never written into.
                let map =
                    SharedBytes::new(unsafe { memmap2::MmapOptions::new().populate().map(&file) }.ok()?);
                let pieces = split(&map, &stored.lengths)?;
                if now.is_none() || now != stamp {
                    (hash_of(&pieces) == hash).then_some(())?;
                    stored.bytes = Bytes::File(hash, now);
                    self.put_with_blob(key, &stored, Some((hash, map.len() as u64)));
                }
                pieces
            }
        };
        Some((postcard::from_bytes(&stored.value).ok()?, pieces))
    }

    pub fn put_blob(&self, key: Fingerprint, value: &impl Serialize, pieces: Vec<SharedBytes>) -> Option<()> {
        let value = postcard::to_stdvec(value).ok()?;
        let lengths: Vec<usize> = pieces.iter().map(|piece| piece.len()).collect();
        let size: usize = lengths.iter().sum();
        let (bytes, blob) = if size < WORTH_A_FILE {
            (Bytes::Inline(pieces.iter().flat_map(|piece| piece.iter().copied()).collect()), None)
        } else {
            let hash = hash_of(&pieces);
            let path = self.blob_path(hash);
            replace_files(&[Output { path: path.clone(), pieces }]).ok()?;
            (Bytes::File(hash, Stamp::of_own_file(&path)), Some((hash, size as u64)))
        };
        self.put_with_blob(key, &Stored { value, lengths, bytes }, blob);
        Some(())
    }
}
