//! The database that remembers what queries gave, within a process through salsa and across processes
//! through the cache. Both go by what each query really read.

#[expect(clippy::disallowed_methods, reason = "this is where reads are recorded")]
mod inputs;
mod kept;
mod queries;
mod reads;
mod shipped;
pub mod timings;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use datac_host::cache::Cache;
use datac_host::files::FileSystem;
use datac_host::fingerprint::Fingerprint;
use datac_host::parallel;
use foldhash::HashMap;
pub(crate) use inputs::CutText;
pub use inputs::Input;
pub(crate) use kept::{Boundary, Keep, Small, is_familiar, kept};
pub(crate) use macro_rules_attribute::apply;
pub(crate) use queries::{boundary_query, kept_query, memo, query};
pub(crate) use reads::{Read, Traced, traced};
pub use shipped::Shipped;

/// Every query takes it, so that each has a salsa struct for its key.
#[salsa::input]
pub(crate) struct Root {
    /// The names of the layers that are on.
    layers: Vec<String>,
}

/// What all the clones of a database share.
pub struct Shared {
    pub files: Arc<dyn FileSystem>,
    pub timings: timings::Timings,
    pub progress: Progress,
    project_file: Arc<str>,
    /// With this, the project is a kit.
    shipped: Option<Arc<Shipped>>,
    jobs: usize,
    root: OnceLock<Root>,
    inputs: inputs::Inputs,
    cache: OnceLock<Cache>,
    /// For each of the cache's lists of reads that has been looked at, whether it still holds.
    checked_lists: Mutex<HashMap<Fingerprint, bool>>,
    is_refreshed: AtomicBool,
}

/// How many pieces of work [`map_queries`] has been given, and how many it has done.
#[derive(Default)]
pub struct Progress {
    pub planned: AtomicU64,
    pub done: AtomicU64,
}

#[salsa::db]
pub trait Db: salsa::Database {
    fn shared(&self) -> &Shared;

    /// The same database, for another thread.
    fn fork(&self) -> Box<dyn Db>;
}

#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    pub shared: Arc<Shared>,
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    #[inline]
    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn fork(&self) -> Box<dyn Db> {
        Box::new(self.clone())
    }
}

impl Database {
    pub fn new(files: Arc<dyn FileSystem>, project_file: &str, jobs: usize) -> Self {
        Self::over(None, files, project_file, jobs)
    }

    /// The same project with the same layers on, and nothing worked out.
    pub fn anew(&self) -> Self {
        let Shared { shipped, files, project_file, jobs, .. } = &*self.shared;
        let mut fresh = Self::over(shipped.clone(), files.clone(), project_file, *jobs);
        fresh.set_layers((self as &dyn Db).layers().to_vec());
        fresh
    }

    pub(crate) fn over(
        shipped: Option<Arc<Shipped>>,
        files: Arc<dyn FileSystem>,
        project_file: &str,
        jobs: usize,
    ) -> Self {
        let shared = Shared {
            files,
            shipped,
            timings: Default::default(),
            progress: Progress::default(),
            project_file: project_file.into(),
            jobs,
            root: OnceLock::new(),
            inputs: Default::default(),
            cache: OnceLock::new(),
            checked_lists: Mutex::default(),
            is_refreshed: false.into(),
        };
        let db = Self { storage: salsa::Storage::default(), shared: Arc::new(shared) };
        db.shared.root.get_or_init(|| Root::new(&db, Vec::new()));
        db
    }
}

impl dyn Db + '_ {
    pub(crate) fn root(&self) -> Root {
        *self.shared().root.get().expect("a database has its root from the start")
    }

    pub fn project_file(&self) -> &Arc<str> {
        &self.shared().project_file
    }

    pub(crate) fn shipped(&self) -> Option<&Shipped> {
        self.shared().shipped.as_deref()
    }

    pub fn jobs(&self) -> usize {
        self.shared().jobs
    }

    pub(crate) fn cache(&self) -> Option<&Cache> {
        self.shared().cache()
    }
}

impl Shared {
    /// From now on, kept queries look in the cache before they work.
    pub fn open_cache(&self, open: impl FnOnce() -> Cache) -> Option<&Cache> {
        self.cache.get_or_init(open);
        self.cache()
    }

    /// There is none after a refresh. A result that salsa then finds unchanged does not run again, so its
    /// record of what it read would name files as they used to be.
    fn cache(&self) -> Option<&Cache> {
        self.cache.get().filter(|_| !self.is_refreshed.load(Ordering::Relaxed))
    }
}

/// `work` on each item, in the items' order, with a clone of the database for each thread. It must be
/// called from outside any query.
pub(crate) fn map_queries<T: Sync, R: Send>(
    db: &Database,
    items: &[T],
    work: impl Fn(&dyn Db, &T) -> R + Sync,
) -> Vec<R> {
    let progress = &db.shared.progress;
    progress.planned.fetch_add(items.len() as u64, Ordering::Relaxed);
    parallel::map_with((db as &dyn Db, || db.fork()), db.shared.jobs, items, |db, item| {
        (work(db, item), progress.done.fetch_add(1, Ordering::Relaxed)).0
    })
}

/// A query's result for each item, worked out on all cores, from inside another query.
pub(crate) fn fan_out<'db, 'a, T: Clone + Sync + 'a, R>(
    db: &'db dyn Db,
    items: impl ExactSizeIterator<Item = &'a T> + Clone + Send,
    query: fn(&dyn Db, T) -> &R,
) -> Vec<&'db R> {
    let work_out = |db: &(dyn Db + 'static), item: &T| _ = query(db, item.clone());
    reads::recording(|| parallel::map_with((db, || db.fork()), db.jobs(), items.clone(), work_out));
    // Only what this thread asks for counts as read.
    items.map(|item| query(db, item.clone())).collect()
}
