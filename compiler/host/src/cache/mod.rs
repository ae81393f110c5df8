//! The cache's folder: one index of small results, and a file for each large one. A cache that is damaged
//! or cannot be written costs time and nothing else.

mod blobs;

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::Stamp;
use crate::fingerprint::Fingerprint;
use crate::parallel::lock;
use crate::write::{Output, TEMPORARY, replace_files};

/// Other tools may keep files in the same folder, so the cache's own have a prefix.
const INDEX: &str = "datac-index";
const BLOB_PREFIX: &str = "datac-";
/// What the latest run did not use is kept, newest first, up to as much again as it did use and this more.
const SPARE_BYTES: u64 = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// How many times it has been saved.
    run: u64,
    files: HashMap<String, KnownFile>,
    entries: HashMap<Fingerprint, Entry>,
}

#[derive(Serialize, Deserialize)]
struct KnownFile {
    stamp: Stamp,
    contents: Fingerprint,
    last_run: u64,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(with = "raw")]
    value: Vec<u8>,
    /// The name and size of a file that belongs to it.
    blob: Option<(Fingerprint, u64)>,
    last_run: u64,
}

pub struct Cache {
    folder: PathBuf,
    /// Tells one build of datac from another, even where they share a version number.
    compiler: Option<Fingerprint>,
    index: Mutex<Index>,
    is_changed: AtomicBool,
    is_distrusted: AtomicBool,
}

impl Cache {
    pub fn open(out: &Path) -> Self {
        let folder = out.join(".cache");
        let mut index = Index::read(&folder.join(INDEX)).unwrap_or_default();
        index.run += 1;
        Self {
            folder,
            compiler: identify_compiler(),
            index: Mutex::new(index),
            is_changed: false.into(),
            is_distrusted: false.into(),
        }
    }

    /// Where this build of datac files a result.
    pub fn key(&self, name: &impl std::hash::Hash) -> Fingerprint {
        Fingerprint::of(&(self.compiler, name))
    }

    /// The hash of a file's contents, if it had this stamp when it was hashed.
    pub fn known_file(&self, path: &str, stamp: Stamp) -> Option<Fingerprint> {
        let index = &mut *lock(&self.index);
        let known = index.files.get_mut(path).filter(|known| known.stamp == stamp)?;
        known.last_run = index.run;
        Some(known.contents)
    }

    pub fn note_file(&self, path: &str, stamp: Stamp, contents: Fingerprint) {
        if self.known_file(path, stamp) != Some(contents) {
            let index = &mut *lock(&self.index);
            index.files.insert(path.to_owned(), KnownFile { stamp, contents, last_run: index.run });
            self.is_changed.store(true, Ordering::Relaxed);
        }
    }

    /// A file changed while it was in use, so nothing from this run is kept.
    pub fn distrust_this_run(&self) {
        self.is_distrusted.store(true, Ordering::Relaxed);
    }

    pub fn get<T: DeserializeOwned>(&self, key: Fingerprint) -> Option<T> {
        let index = &mut *lock(&self.index);
        let entry = index.entries.get_mut(&key)?;
        entry.last_run = index.run;
        postcard::from_bytes(&entry.value).ok()
    }

    pub fn put(&self, key: Fingerprint, value: &impl Serialize) {
        self.put_with_blob(key, value, None);
    }

    fn put_with_blob(&self, key: Fingerprint, value: &impl Serialize, blob: Option<(Fingerprint, u64)>) {
        let Ok(value) = postcard::to_stdvec(value) else { return };
        let index = &mut *lock(&self.index);
        if index.entries.get(&key).is_none_or(|known| known.value != value) {
            self.is_changed.store(true, Ordering::Relaxed);
        }
        index.entries.insert(key, Entry { value, blob, last_run: index.run });
    }

    /// A run that was answered by one entry has not used the others, but it must not drop them: that is
    /// `is_shortcut`.
    pub fn save(&self, is_shortcut: bool) {
        if !self.is_changed.swap(false, Ordering::Relaxed) || self.is_distrusted.load(Ordering::Relaxed) {
            return;
        }
        let index = &mut *lock(&self.index);
        if !is_shortcut {
            index.trim();
        }
        let Ok(mut bytes) = postcard::to_stdvec(index) else { return };
        bytes.extend(checksum(&bytes));
        // The index is written as it is needed, and a build is right without it.
        let _ = replace_files(&[Output::new(self.folder.join(INDEX), bytes)]);
        let _ = fs::File::create_new(self.folder.join(".gitignore"))
            .and_then(|mut file| file.write_all(b"*datac-*\n.gitignore\n"));
        self.remove_unlisted(index);
    }

    fn blob_path(&self, hash: Fingerprint) -> PathBuf {
        self.folder.join(format!("{BLOB_PREFIX}{hash}"))
    }

    /// Removes the files that datac wrote and no longer needs, and no others.
    fn remove_unlisted(&self, index: &Index) {
        let listed: foldhash::HashSet<PathBuf> = index.blobs().map(|hash| self.blob_path(hash)).collect();
        let is_hash = |text: &str| blake3::Hash::from_hex(text).is_ok();
        let is_own =
            |name: &str| name.strip_prefix(BLOB_PREFIX).is_some_and(is_hash) || name.ends_with(TEMPORARY);
        let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let own = files.filter(|file| file.file_name().to_str().is_some_and(is_own)).map(|file| file.path());
        let mut unlisted: Vec<PathBuf> = own.filter(|path| !listed.contains(path)).collect();
        // An older datac's names have no prefix. Its index says which files are its own.
        let unprefixed = self.folder.join("index");
        if let Some(old) = Index::read(&unprefixed) {
            unlisted.extend(old.blobs().map(|hash| self.folder.join(hash.to_string())).chain([unprefixed]));
        }
        unlisted.iter().for_each(|path| _ = fs::remove_file(path));
    }
}

impl Index {
    fn read(path: &Path) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        let (body, _) = bytes.split_last_chunk().filter(|(body, hash)| checksum(body) == **hash)?;
        postcard::from_bytes(body).ok()
    }

    fn blobs(&self) -> impl Iterator<Item = Fingerprint> {
        self.entries.values().filter_map(|entry| Some(entry.blob?.0))
    }

    fn trim(&mut self) {
        /// Stamps are small, but files come and go.
        const RUNS_KEPT: u64 = 16;
        const ENTRY_OVERHEAD: u64 = 256;
        let run = self.run;
        self.files.retain(|_, known| known.last_run + RUNS_KEPT > run);
        let mut size_by_run = BTreeMap::<u64, u64>::new();
        for entry in self.entries.values() {
            *size_by_run.entry(entry.last_run).or_default() +=
                ENTRY_OVERHEAD + entry.value.len() as u64 + entry.blob.map_or(0, |blob| blob.1);
        }
        let mut room = 2 * size_by_run.get(&run).copied().unwrap_or(0) + SPARE_BYTES;
        let fitting = size_by_run
            .iter()
            .rev()
            .take_while(|&(_, &size)| room.checked_sub(size).inspect(|&left| room = left).is_some());
        let oldest = fitting.last().map_or(run, |(&run, _)| run).max(run.saturating_sub(RUNS_KEPT));
        self.entries.retain(|_, entry| entry.last_run >= oldest);
    }
}

/// The executable's size and headers, where linkers put an id of the build. Hashing all of it would take
/// longer than a build with nothing to do.
fn identify_compiler() -> Option<Fingerprint> {
    let (file, mut headers) = (fs::File::open(std::env::current_exe().ok()?).ok()?, Vec::new());
    (&file).take(16 << 10).read_to_end(&mut headers).ok()?;
    Some(Fingerprint::of(&(file.metadata().ok()?.len(), headers)))
}

/// Change the key with the layout of [`Index`], so that an index in another layout is never decoded.
fn checksum(bytes: &[u8]) -> [u8; 32] {
    blake3::Hasher::new().update(b"datac cache 1 0.1.0").update(bytes).finalize().into()
}

/// Bytes in one piece, where serde would take a `Vec<u8>` one at a time.
mod raw {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        <&[u8]>::deserialize(deserializer).map(<[u8]>::to_vec)
    }
}
