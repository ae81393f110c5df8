//! Says when a project's files may have changed. Folders are watched and never files, as most editors save
//! by putting a new file in the old one's place.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use datac_core::db::Input;
use datac_core::driver::Session;
use datac_host::files::base_folder;
use notify::event::{EventKind, ModifyKind};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};

/// How often to look where the system gives no notice of changes.
const POLL: Duration = Duration::from_millis(500);

pub(crate) struct Watcher {
    wake: Arc<dyn Fn() + Send + Sync>,
    scope: Option<Arc<Scope>>,
    /// A watched folder has gone, and its watch with it, though another may have taken its name.
    is_stale: Arc<AtomicBool>,
    notices: Option<RecommendedWatcher>,
    /// The polling thread ends when this is dropped.
    polling: Option<mpsc::Sender<()>>,
}

#[derive(PartialEq)]
struct Scope {
    /// Real paths, each with whether the folders inside it are watched too.
    folders: BTreeMap<PathBuf, bool>,
    /// Those of the files that are read. Writes to any other kind, such as a running game's log, are noise.
    extensions: BTreeSet<Option<OsString>>,
    out: Option<PathBuf>,
}

impl Watcher {
    /// `wake` is called on any thread, and more often than there are changes.
    pub(crate) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { wake: Arc::new(wake), scope: None, is_stale: Arc::default(), notices: None, polling: None }
    }

    /// Watches all that the session has looked at so far.
    pub(crate) fn follow(&mut self, session: &Session, out: &Path) {
        let scope = Arc::new(Scope::of(session, out));
        let is_stale = self.is_stale.swap(false, Ordering::Relaxed);
        if self.polling.is_some() || !is_stale && self.scope.as_ref() == Some(&scope) {
            return;
        }
        self.notices = None;
        match self.start(&scope) {
            Ok(notices) => (self.notices, self.scope) = (Some(notices), Some(scope)),
            // A folder has gone since it was found, so the next call finds the rest.
            Err(error) if is_absence(&error) => self.scope = None,
            Err(error) => self.poll(&error),
        }
        // A change from before the watch began has had no notice.
        (self.wake)();
    }

    fn start(&self, scope: &Arc<Scope>) -> notify::Result<RecommendedWatcher> {
        let (wake, is_stale, watched) = (self.wake.clone(), self.is_stale.clone(), scope.clone());
        let mut notices = notify::recommended_watcher(move |event: notify::Result<Event>| {
            match event {
                Ok(event) if watched.ignores(&event) => return,
                Ok(event) if !event.need_rescan() && !watched.loses_a_folder(&event) => {}
                _ => is_stale.store(true, Ordering::Relaxed),
            }
            wake();
        })?;
        for (folder, &is_deep) in &scope.folders {
            notices.watch(
                folder,
                if is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive },
            )?;
        }
        Ok(notices)
    }

    fn poll(&mut self, reason: &notify::Error) {
        let _ = writeln!(io::stderr(), "warning: cannot watch the files ({reason}); looking twice a second");
        let ((sender, end), wake) = (mpsc::channel(), self.wake.clone());
        self.polling = Some(sender);
        std::thread::spawn(move || {
            while end.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                wake();
            }
        });
    }
}

fn is_absence(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::Io(error) => error.kind() == io::ErrorKind::NotFound,
        kind => matches!(kind, notify::ErrorKind::PathNotFound),
    }
}

fn extension(path: &Path) -> Option<OsString> {
    path.extension().map(OsStr::to_ascii_lowercase)
}

impl Scope {
    fn of(session: &Session, out: &Path) -> Self {
        let project = Path::new(".").join(&session.folder);
        let (mut shallow, mut deep, mut extensions) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for input in session.database.inputs() {
            let (Input::File(pattern) | Input::Glob(pattern)) = input else { continue };
            let pattern = session.db().shared().files.shown(&pattern);
            let path = Path::new(&*pattern);
            // The folders on the way count too: any of them may be made, moved or replaced.
            shallow.extend(path.ancestors().skip(1).map(|folder| project.join(folder)));
            extensions.insert(extension(path));
            if project.join(path).is_symlink()
                && let Ok(real) = project.join(path).canonicalize()
            {
                extensions.insert(extension(&real));
                shallow.extend(real.parent().map(Path::to_owned));
            }
            let base = Path::new(base_folder(&pattern).0);
            if pattern.contains("**") || path.parent() != Some(base) {
                deep.insert(project.join(base));
            }
        }
        let real = |folders: BTreeSet<PathBuf>, is_deep| {
            let existing = folders.into_iter().filter_map(|folder| folder.canonicalize().ok());
            existing.filter(|folder| folder.is_dir()).map(move |folder| (folder, is_deep))
        };
        let all: BTreeMap<PathBuf, bool> = real(shallow, false).chain(real(deep, true)).collect();
        let mut folders = all.clone();
        folders.retain(|folder, _| !folder.ancestors().skip(1).any(|above| all.get(above) == Some(&true)));
        let out = out.canonicalize().ok().filter(|out| !all.keys().any(|folder| folder.starts_with(out)));
        Self { folders, extensions, out }
    }

    fn ignores(&self, event: &Event) -> bool {
        let is_write = matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)));
        let is_noise = |path: &PathBuf| {
            self.out.as_ref().is_some_and(|out| path.starts_with(out))
                || is_write && !self.extensions.contains(&extension(path))
        };
        event.kind.is_access() || !event.paths.is_empty() && event.paths.iter().all(is_noise)
    }

    fn loses_a_folder(&self, event: &Event) -> bool {
        matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)))
            && event.paths.iter().any(|path| self.folders.contains_key(path))
    }
}
