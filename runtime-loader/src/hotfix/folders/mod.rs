//! A store in a folder beside the shipped build, with blocking I/O.

mod disk;
mod files;

use std::path::{Path, PathBuf};
use std::pin::pin;
use std::string::String;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

pub use disk::{Disk, RealDisk};
pub use files::Folders;

use super::store::{STATE_FILE, State};
use super::{Fault, HostedStore, Request, Response, SetAside, Subscription, Update, UpdateError};
use crate::mapped::PackFiles;
use crate::{Build, BuildError, PackEntry, PackSet};

/// Fetches a channel's files. Nothing that it returns is trusted.
pub trait Transport {
    /// Gives up after a time of its own choosing, and once the file outgrows [`Request::max_size`].
    fn fetch(&mut self, request: Request<'_>) -> io::Result<Response>;
}

/// The hotfixes that a device has installed over its shipped build (feature `std`).
///
/// ```no_run
/// use std::time::SystemTime;
/// use datac_loader::hotfix::{PublicKey, Store, Subscription, Transport};
///
/// fn play(keys: &[PublicKey], http: &mut dyn Transport) -> Result<(), Box<dyn std::error::Error>> {
///     let mut store = Store::open("cache/hotfixes", "data/client")?;
///     let mut build = store.build()?;
///     let live = Subscription::new("production", keys, b"this installation's id");
///     if store.update(&live, http, Some(SystemTime::now()))?.changed {
///         build = store.build()?;
///     }
///     Ok(())
/// }
/// ```
pub struct Store {
    hosted: HostedStore,
    folders: Folders,
}

impl Store {
    /// Opens the store in `folder`, which need not exist yet, over the shipped build in `base`. It writes
    /// nothing.
    pub fn open(folder: impl AsRef<Path>, base: impl AsRef<Path>) -> Result<Self, BuildError> {
        Self::open_on(Arc::new(RealDisk), folder.as_ref(), base.as_ref())
    }

    #[doc(hidden)]
    pub fn open_on(disk: Arc<dyn Disk>, folder: &Path, base: &Path) -> Result<Self, BuildError> {
        let mut folders = Folders::new(disk, folder.into(), base.into());
        let hosted = finish(HostedStore::open(&mut folders)).map_err(|fault| file_error(&folders, fault))?;
        Ok(Self { hosted, folders })
    }

    /// Where the shipped build lay when the store in `folder` was last updated.
    #[doc(hidden)]
    pub fn recorded_base(folder: &Path) -> Result<Option<String>, BuildError> {
        let path = folder.join(STATE_FILE);
        let state = fs::read(&path).map_err(|error| BuildError::Io(path, error))?;
        Ok(State::read(&state).ok().map(|state| state.base_folder))
    }

    /// The installed version. The shipped build is version 0.
    pub fn version(&self) -> u64 {
        self.hosted.version()
    }

    /// The channel that the store last followed.
    pub fn channel(&self) -> Option<&str> {
        self.hosted.channel()
    }

    /// Why the store's hotfixes were not used when it was opened, if they were not.
    pub fn set_aside(&self) -> Option<SetAside> {
        self.hosted.set_aside()
    }

    /// The list of the installed version's packs.
    pub fn set(&self) -> PackSet<'_> {
        self.hosted.set()
    }

    /// Fetches the channel's index and installs the version that it offers this client. It blocks, so
    /// call it off the main thread. Without `now`, expiry is not checked.
    pub fn update(
        &mut self,
        subscription: &Subscription<'_>,
        transport: &mut dyn Transport,
        now: Option<SystemTime>,
    ) -> Result<Update, UpdateError> {
        let now = now.and_then(|now| Some(now.duration_since(UNIX_EPOCH).ok()?.as_secs()));
        let (folders, fetch) =
            (&mut self.folders.clone(), async |request: Request<'_>| transport.fetch(request));
        finish(self.hosted.update(subscription, folders, fetch, now))
            .map_err(|fault| update_error(folders, fault))
    }

    /// Maps the installed version, as [`Build::open`] does. The build keeps its data over later updates,
    /// and patches a chunk or a language that has arrived since when it is mounted.
    pub fn build(&self) -> Result<Build, BuildError> {
        self.build_base()?.with_all_chunks()
    }

    /// Maps the `base` chunk of the installed version alone.
    pub fn build_base(&self) -> Result<Build, BuildError> {
        let kept = Self { hosted: self.hosted.clone(), folders: self.folders.clone() };
        Build::with_base(Arc::new(kept), self.set().bytes().into())
    }

    /// Where one of the [`set`](Self::set)'s packs lies, for a game that maps files itself. The pack is
    /// patched first if need be.
    pub fn locate(&self, entry: PackEntry<'_>) -> Result<PathBuf, BuildError> {
        self.path_of(finish(self.hosted.locate(&mut self.folders.clone(), entry)))
    }

    /// Where the installed version's `packs.set` lies.
    pub fn locate_set(&self) -> Result<PathBuf, BuildError> {
        self.path_of(finish(self.hosted.locate_set(&mut self.folders.clone())))
    }

    fn path_of(&self, located: Result<super::StoreFile, Fault<io::Error>>) -> Result<PathBuf, BuildError> {
        located.map(|file| self.folders.path(&file)).map_err(|fault| file_error(&self.folders, fault))
    }
}

impl PackFiles for Store {
    fn build_folder(&self) -> &Path {
        &self.folders.shipped
    }

    fn locate(&self, entry: PackEntry<'_>) -> Result<PathBuf, BuildError> {
        Store::locate(self, entry)
    }
}

fn finish<T>(work: impl Future<Output = T>) -> T {
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("blocking I/O never waits"),
    }
}

fn update_error(folders: &Folders, fault: Fault<io::Error>) -> UpdateError {
    UpdateError::Files(match fault {
        Fault::Update(error) => return error,
        Fault::Fetch(path, error) => return UpdateError::Transport(path, error),
        Fault::Read(file, error) => BuildError::Io(folders.path(&file), error),
        Fault::Write(file, error) => BuildError::Write(folders.path(&file), error),
        Fault::Absent(file) => BuildError::Io(
            folders.path(&file),
            io::Error::new(io::ErrorKind::NotFound, "there is no such file"),
        ),
        Fault::Pack(file, error) => BuildError::Pack(folders.path(&file), error),
        Fault::Patch(file, error) => BuildError::Patch(folders.path(&file), error),
    })
}

fn file_error(folders: &Folders, fault: Fault<io::Error>) -> BuildError {
    match update_error(folders, fault) {
        UpdateError::Files(error) => error,
        _ => unreachable!("only an update reaches the channel"),
    }
}
