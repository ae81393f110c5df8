//! The salsa database, and its inputs: the files and globs that queries have asked about.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use salsa::Setter;

use crate::cache::{Cache, Print};
use crate::files::{FileSystem, Matches, Stamp, expand};
use crate::timings::Timings;

/// The project. Every query takes it, so that each has a salsa struct for its key.
#[salsa::input]
pub(crate) struct Root {
    pub(crate) project_file: Arc<str>,
}

/// A file's contents are not kept, as they would outweigh everything else. Its revision stands for them.
#[salsa::input]
struct File {
    #[returns(copy)]
    revision: u64,
}

#[salsa::input]
struct Glob {
    matches: Matches,
}

struct Tracked {
    input: File,
    /// What the queries of this revision saw, once one has looked.
    seen: Option<Seen>,
    /// Bytes that were read to be hashed, kept for the query that is about to parse them.
    unparsed: Option<Vec<u8>>,
}

#[derive(Clone, PartialEq)]
struct Seen {
    stamp: Option<Stamp>,
    contents: Result<Print, io::ErrorKind>,
}

/// What all the clones of a database share.
pub(crate) struct Shared {
    pub(crate) files: Arc<dyn FileSystem>,
    pub(crate) jobs: usize,
    pub(crate) cache: OnceLock<Cache>,
    pub(crate) timings: Timings,
    pub(crate) progress: crate::parallel::Progress,
    root: OnceLock<Root>,
    tracked: Mutex<HashMap<Arc<str>, Tracked>>,
    globs: Mutex<HashMap<String, Glob>>,
    /// Files that could not be read, with the reason.
    unreadable: Mutex<BTreeMap<Arc<str>, String>>,
}

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    fn shared(&self) -> &Shared;
}

#[salsa::db]
#[derive(Clone)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    shared: Arc<Shared>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn shared(&self) -> &Shared {
        &self.shared
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Database {
    pub(crate) fn new(files: Arc<dyn FileSystem>, project_file: &str, jobs: usize) -> Self {
        let shared = Shared {
            files,
            jobs,
            cache: OnceLock::new(),
            timings: Timings::default(),
            progress: Default::default(),
            root: OnceLock::new(),
            tracked: Mutex::default(),
            globs: Mutex::default(),
            unreadable: Mutex::default(),
        };
        let db = Self { storage: salsa::Storage::default(), shared: Arc::new(shared) };
        db.shared.root.get_or_init(|| Root::new(&db, project_file.into()));
        db
    }

    /// Looks again at every file and glob that a query has used. True if any has changed.
    pub(crate) fn refresh(&mut self) -> bool {
        let shared = self.shared.clone();
        let mut changed = false;
        for (pattern, glob) in lock(&shared.globs).iter() {
            let matches = expand(&*shared.files, pattern);
            if *glob.matches(self) != matches {
                glob.set_matches(self).to(matches);
                changed = true;
            }
        }
        for (path, tracked) in lock(&shared.tracked).iter_mut() {
            let Some(before) = tracked.seen.as_mut() else { continue };
            if before.stamp.is_some() && before.stamp == shared.files.stamp(path) {
                continue;
            }
            let (now, _) = shared.look_at(path);
            if now.contents == before.contents {
                *before = now;
                continue;
            }
            let revision = tracked.input.revision(self);
            tracked.input.set_revision(self).to(revision + 1);
            (tracked.seen, tracked.unparsed, changed) = (None, None, true);
            lock(&shared.unreadable).remove(path);
        }
        changed
    }

    /// Every file that a query has read, in order.
    pub(crate) fn files_read(&self) -> Vec<Arc<str>> {
        let mut paths: Vec<Arc<str>> = lock(&self.shared.tracked).keys().cloned().collect();
        paths.sort_unstable();
        paths
    }

    /// Every path and glob that a query has looked for, in order.
    pub(crate) fn patterns(&self) -> Vec<String> {
        let mut patterns: Vec<String> = lock(&self.shared.globs).keys().cloned().collect();
        patterns.sort_unstable();
        patterns
    }

    /// Whether a file that exists could not be read, which is not the data's fault.
    pub(crate) fn met_io_failure(&self) -> bool {
        !lock(&self.shared.unreadable).is_empty()
    }
}

impl Shared {
    /// The stamp is taken first, so that a change during the read cannot hide behind it.
    fn look_at(&self, path: &str) -> (Seen, io::Result<Vec<u8>>) {
        let (stamp, bytes) = (self.files.stamp(path), self.files.read(path));
        let contents = bytes.as_ref().map(|bytes| Print::of_bytes(bytes, self.jobs)).map_err(io::Error::kind);
        (Seen { stamp, contents }, bytes)
    }
}

impl dyn Db + '_ {
    pub(crate) fn root(&self) -> Root {
        *self.shared().root.get().expect("a database has its root from the start")
    }

    pub(crate) fn glob(&self, pattern: &str) -> &Matches {
        let known = lock(&self.shared().globs).get(pattern).copied();
        let glob = known.unwrap_or_else(|| {
            let matches = expand(&*self.shared().files, pattern);
            *lock(&self.shared().globs).entry(pattern.to_owned()).or_insert_with(|| Glob::new(self, matches))
        });
        glob.matches(self)
    }

    /// Makes the running query depend on the file.
    fn track<T>(&self, path: &Arc<str>, use_entry: impl FnOnce(&mut Tracked) -> T) -> T {
        let (input, result) = {
            let mut tracked = lock(&self.shared().tracked);
            let entry = tracked.entry(path.clone());
            let entry =
                entry.or_insert_with(|| Tracked { input: File::new(self, 0), seen: None, unparsed: None });
            (entry.input, use_entry(entry))
        };
        input.revision(self);
        result
    }

    pub(crate) fn read(&self, path: &Arc<str>) -> io::Result<Vec<u8>> {
        if let Some(bytes) = self.track(path, |tracked| tracked.unparsed.take()) {
            return Ok(bytes);
        }
        let (now, bytes) = self.shared().look_at(path);
        let is_as_before =
            self.track(path, |tracked| tracked.seen.get_or_insert(now.clone()).contents == now.contents);
        if let Some(cache) = self.shared().cache.get() {
            // Results would otherwise be filed under the hash of contents that they did not come from.
            if is_as_before {
                cache.note_file(path, now.stamp, now.contents.ok())
            } else {
                cache.distrust_this_run()
            }
        }
        if let Err(error) = &bytes
            && !matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::FileTooLarge)
        {
            lock(&self.shared().unreadable).insert(path.clone(), error.to_string());
        }
        bytes
    }

    /// A hash of the file's contents, from its stamp where the cache knows that.
    pub(crate) fn content_print(&self, path: &Arc<str>) -> Option<Print> {
        if let Some(seen) = self.track(path, |tracked| tracked.seen.clone()) {
            return seen.contents.ok();
        }
        let stamp = self.shared().files.stamp(path);
        if let Some(print) =
            self.shared().cache.get().zip(stamp).and_then(|(cache, stamp)| cache.known_file(path, stamp))
        {
            self.track(path, |tracked| tracked.seen = Some(Seen { stamp, contents: Ok(print) }));
            return Some(print);
        }
        let bytes = self.read(path).ok();
        self.track(path, |tracked| {
            tracked.unparsed = bytes;
            tracked.seen.clone()?.contents.ok()
        })
    }

    /// Frees the bytes of a file that was hashed and then did not need parsing.
    pub(crate) fn forget_bytes(&self, path: &str) {
        if let Some(tracked) = lock(&self.shared().tracked).get_mut(path) {
            tracked.unparsed = None;
        }
    }
}
