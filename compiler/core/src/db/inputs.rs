//! The files and globs that queries have asked about. Nothing else reaches a query from outside.

use std::any::Any;
use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};

use datac_host::files::{Expansion, Matches, Stamp, expand};
use datac_host::fingerprint::Fingerprint;
use datac_host::parallel::lock;
use foldhash::HashMap;
use salsa::Setter;
use serde::{Deserialize, Serialize};

use super::{Database, Db, Read, Shared, Traced};

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    File(Arc<str>),
    /// A path or a pattern that was looked for.
    Glob(Arc<str>),
    /// Which layers are on.
    Layers,
}

#[derive(Default)]
pub(super) struct Inputs {
    files: Mutex<HashMap<Arc<str>, TrackedFile>>,
    globs: Mutex<HashMap<Arc<str>, Glob>>,
    in_order: Mutex<Vec<Input>>,
}

/// A file's contents are not kept, as they would outweigh everything else. Its revision stands for them.
#[salsa::input]
struct File {
    #[returns(copy)]
    revision: u64,
}

#[salsa::input]
struct Glob {
    matches: Traced<Expansion>,
}

struct TrackedFile {
    input: File,
    /// What the queries of this revision saw, once one has looked.
    seen: Option<Seen>,
    /// Bytes that were read to be hashed, kept for the query that is about to parse them.
    unparsed: Option<Vec<u8>>,
    cut: Arc<OnceLock<Option<CutText>>>,
}

/// A large file's text, which the queries about its stretches share.
pub(crate) struct CutText {
    pub(crate) text: Arc<String>,
    /// What the typer has made of its header.
    pub(crate) header: Box<dyn Any + Send + Sync>,
    /// Each with a hash of all the text that its rows depend on.
    pub(crate) stretches: Vec<(Fingerprint, Range<usize>)>,
}

#[derive(Clone, Copy)]
struct Seen {
    stamp: Option<Stamp>,
    contents: Result<Fingerprint, io::ErrorKind>,
    size: u64,
}

impl Seen {
    fn fingerprint(self) -> Fingerprint {
        self.contents.unwrap_or_else(|kind| Fingerprint::of(&kind))
    }
}

impl Shared {
    /// The stamp is taken first, so that a change during the read cannot hide behind it.
    fn look_at(&self, path: &str) -> (Seen, io::Result<Vec<u8>>) {
        let (stamp, bytes) = (self.files.stamp(path), self.files.read(path));
        let hash = |bytes: &Vec<u8>| Fingerprint::of_bytes(bytes, self.jobs);
        let size = bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        (Seen { stamp, contents: bytes.as_ref().map(hash).map_err(io::Error::kind), size }, bytes)
    }

    fn expand(&self, pattern: &Arc<str>) -> Traced<Expansion> {
        let matches = expand(&*self.files, pattern);
        let read = Read::Input(Input::Glob(pattern.clone()), Fingerprint::of(&matches));
        Traced::new(matches, read)
    }
}

impl Database {
    /// Looks again at every file and glob that a query has used. True if any has changed.
    pub fn refresh(&mut self) -> bool {
        let (shared, mut changed) = (self.shared.clone(), false);
        shared.is_refreshed.store(true, Ordering::Relaxed);
        for (pattern, glob) in lock(&shared.inputs.globs).iter() {
            let matches = shared.expand(pattern);
            if *glob.matches(self) != matches {
                glob.set_matches(self).to(matches);
                changed = true;
            }
        }
        for (path, tracked) in lock(&shared.inputs.files).iter_mut() {
            let Some(before) = tracked.seen.as_mut() else { continue };
            if before.stamp.is_some() && before.stamp == shared.files.stamp(path) {
                continue;
            }
            let (now, bytes) = shared.look_at(path);
            if now.contents == before.contents {
                *before = now;
                continue;
            }
            let revision = tracked.input.revision(self);
            tracked.input.set_revision(self).to(revision + 1);
            // A large file is costly to read again, and the queries that follow are about to need it.
            tracked.unparsed = bytes.ok().filter(|_| tracked.cut.get().is_some());
            (tracked.seen, changed) = (tracked.unparsed.is_some().then_some(now), true);
        }
        if changed {
            lock(&shared.inputs.files).values_mut().for_each(|tracked| tracked.cut = Arc::default());
        }
        changed
    }

    /// Turns these layers on, with those that they need, and the rest off.
    pub fn set_layers(&mut self, names: Vec<String>) {
        let root = (self as &dyn Db).root();
        if *root.layers(self) != names {
            self.shared.is_refreshed.fetch_or(self.shared.cache.get().is_some(), Ordering::Relaxed);
            root.set_layers(self).to(names);
        }
    }

    /// All that queries have asked about, in the order that they first did.
    pub fn inputs(&self) -> Vec<Input> {
        lock(&self.shared.inputs.in_order).clone()
    }

    /// Whether a file that exists could not be read, which is not the data's fault.
    pub fn met_io_failure(&self) -> bool {
        let files = lock(&self.shared.inputs.files);
        let mut failures = files.values().filter_map(|tracked| tracked.seen?.contents.err());
        failures.any(|kind| !matches!(kind, io::ErrorKind::NotFound | io::ErrorKind::FileTooLarge))
    }
}

impl dyn Db + '_ {
    pub fn layers(&self) -> &[String] {
        let names = self.root().layers(self);
        Arc::new(Read::Input(Input::Layers, Fingerprint::of(names))).record();
        names
    }

    pub fn glob(&self, pattern: &str) -> &Matches {
        &self.expansion(pattern).matches
    }

    pub(crate) fn expansion(&self, pattern: &str) -> &Expansion {
        let (shared, inputs) = (self.shared(), &self.shared().inputs);
        let known = lock(&inputs.globs).get(pattern).copied();
        let glob = known.unwrap_or_else(|| {
            let pattern: Arc<str> = pattern.into();
            let matches = shared.expand(&pattern);
            *lock(&inputs.globs).entry(pattern.clone()).or_insert_with(|| {
                lock(&inputs.in_order).push(Input::Glob(pattern));
                Glob::new(self, matches)
            })
        });
        glob.matches(self).read()
    }

    pub fn read(&self, path: &Arc<str>) -> io::Result<Vec<u8>> {
        let (seen, bytes) = self.take_bytes(path);
        self.depend_on(path, seen);
        bytes
    }

    /// What an input is now. A file is read for this only if the cache does not know its stamp.
    pub fn fingerprint(&self, input: &Input) -> Fingerprint {
        match input {
            Input::Glob(pattern) => Fingerprint::of(self.expansion(pattern)),
            Input::Layers => Fingerprint::of(&self.layers().to_vec()),
            Input::File(path) => self.seen(path).fingerprint(),
        }
    }

    /// In bytes, or 0 if the file cannot be read.
    pub(crate) fn size(&self, path: &Arc<str>) -> u64 {
        self.seen(path).size
    }

    fn seen(&self, path: &Arc<str>) -> Seen {
        let seen = self.track(path, |tracked| tracked.seen).unwrap_or_else(|| {
            let stamp = self.shared().files.stamp(path);
            let known = self.cache().zip(stamp).and_then(|(cache, stamp)| cache.known_file(path, stamp));
            let (seen, unparsed) = match known {
                Some(contents) => {
                    (Seen { stamp, contents: Ok(contents), size: stamp.map_or(0, Stamp::size) }, None)
                }
                None => {
                    let (seen, bytes) = self.load(path);
                    (seen, bytes.ok())
                }
            };
            self.track(path, |tracked| {
                tracked.unparsed = unparsed;
                *tracked.seen.get_or_insert(seen)
            })
        });
        self.depend_on(path, seen);
        seen
    }

    /// A file as `cut` makes it, which is done once. The running query does not come to depend on the file, so
    /// it may use only a stretch whose hash is among its own arguments.
    pub(crate) fn cut_text(
        &self,
        path: &Arc<str>,
        cut: impl FnOnce(Vec<u8>) -> Option<CutText>,
    ) -> Arc<OnceLock<Option<CutText>>> {
        let held = self.track(path, |tracked| tracked.cut.clone());
        held.get_or_init(|| cut(self.take_bytes(path).1.ok()?));
        held
    }

    /// A file's text, if it is at hand.
    pub(crate) fn held_text(&self, path: &str) -> Option<Arc<String>> {
        Some(lock(&self.shared().inputs.files).get(path)?.cut.get()?.as_ref()?.text.clone())
    }

    /// Frees the files that are in memory. A query that needs one reads it again.
    pub(crate) fn forget_texts(&self) {
        for tracked in lock(&self.shared().inputs.files).values_mut() {
            (tracked.cut, tracked.unparsed) = Default::default();
        }
    }

    /// Frees the bytes of a file that was hashed and then did not need parsing.
    pub(crate) fn forget_bytes(&self, path: &Arc<str>) {
        self.track(path, |tracked| tracked.unparsed = None);
    }

    fn take_bytes(&self, path: &Arc<str>) -> (Seen, io::Result<Vec<u8>>) {
        match self.track(path, |tracked| tracked.seen.zip(tracked.unparsed.take())) {
            Some((seen, bytes)) => (seen, Ok(bytes)),
            None => self.load(path),
        }
    }

    fn load(&self, path: &Arc<str>) -> (Seen, io::Result<Vec<u8>>) {
        let (now, bytes) = self.shared().look_at(path);
        let before = self.track(path, |tracked| *tracked.seen.get_or_insert(now));
        match (self.cache(), now.stamp, now.contents) {
            // Results would otherwise be filed under the hash of contents that they did not come from.
            (Some(cache), ..) if before.contents != now.contents => cache.distrust_this_run(),
            (Some(cache), Some(stamp), Ok(contents)) => cache.note_file(path, stamp, contents),
            _ => {}
        }
        (now, bytes)
    }

    /// Tells salsa and the cache that the running query depends on the file.
    fn depend_on(&self, path: &Arc<str>, seen: Seen) {
        self.track(path, |tracked| tracked.input).revision(self);
        Arc::new(Read::Input(Input::File(path.clone()), seen.fingerprint())).record();
    }

    fn track<T>(&self, path: &Arc<str>, use_entry: impl FnOnce(&mut TrackedFile) -> T) -> T {
        let inputs = &self.shared().inputs;
        use_entry(lock(&inputs.files).entry(path.clone()).or_insert_with(|| {
            lock(&inputs.in_order).push(Input::File(path.clone()));
            TrackedFile { input: File::new(self, 0), seen: None, unparsed: None, cut: Arc::default() }
        }))
    }
}
