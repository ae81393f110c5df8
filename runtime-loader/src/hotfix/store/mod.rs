//! A device's hotfixes: a folder beside the shipped build, which is never written.

mod disk;
mod error;
mod overlay;
mod state;
mod transport;
mod update;

use std::path::{Path, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::{fs, io, vec};

pub use disk::{Disk, RealDisk};
pub use error::UpdateError;
use overlay::Overlay;
pub use state::STATE_FILE;
use state::State;
pub use transport::{Request, Response, Transport};
pub use update::{Subscription, Update};

use crate::mapped::{PackFiles, read_set};
use crate::{Build, BuildError, PackEntry, PackSet};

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
    installed: Arc<Overlay>,
    set_aside: Option<SetAside>,
    /// The patched packs are hashed at the first update alone, so that polling costs next to nothing.
    is_checked: bool,
}

/// Why a store went back to the shipped build when it was opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SetAside {
    /// The game has been updated since, and the hotfixes were for its earlier data.
    BaseChanged,
    /// The store's state is damaged, or comes from a newer loader.
    Unreadable,
}

impl Store {
    /// Opens the store in `folder`, which need not exist yet, over the shipped build in `base`. It writes
    /// nothing.
    pub fn open(folder: impl AsRef<Path>, base: impl AsRef<Path>) -> Result<Self, BuildError> {
        Self::open_on(Arc::new(RealDisk), folder.as_ref(), base.as_ref())
    }

    #[doc(hidden)]
    pub fn open_on(disk: Arc<dyn Disk>, folder: &Path, base: &Path) -> Result<Self, BuildError> {
        let set = read_set(base)?;
        let shipped = crate::pack::stored_digest(&set);
        let (mut state, mut set_aside) = match read_state(folder)? {
            None => (State::default().moved_to(shipped), None),
            Some(Ok(state)) if state.base == shipped => (state, None),
            Some(Ok(state)) => (state.moved_to(shipped), Some(SetAside::BaseChanged)),
            Some(Err(_)) => (State::default().moved_to(shipped), Some(SetAside::Unreadable)),
        };
        let patches = std::mem::take(&mut state.patches);
        let mut installed =
            Overlay { folder: folder.into(), base: base.into(), disk, state, sets: vec![set] };
        if patches.into_iter().try_for_each(|patch| installed.push(patch)).is_err() {
            installed.truncate(0);
            installed.state = installed.state.moved_to(shipped);
            set_aside = Some(SetAside::Unreadable);
        }
        Ok(Self { installed: Arc::new(installed), set_aside, is_checked: false })
    }

    /// Where the shipped build lay when the store in `folder` was last updated.
    #[doc(hidden)]
    pub fn recorded_base(folder: &Path) -> Result<Option<String>, BuildError> {
        Ok(read_state(folder)?.and_then(Result::ok).map(|state| state.base_folder))
    }

    /// The installed version. The shipped build is version 0.
    pub fn version(&self) -> u64 {
        self.installed.state.version as u64
    }

    /// The channel that the store last followed.
    pub fn channel(&self) -> Option<&str> {
        self.installed.state.floors.last().map(|floor| &*floor.channel)
    }

    /// Why the store's hotfixes were not used when it was opened, if they were not.
    pub fn set_aside(&self) -> Option<SetAside> {
        self.set_aside
    }

    /// The list of the installed version's packs. Its digest tells whether two players have the same data.
    pub fn set(&self) -> PackSet<'_> {
        self.installed.set()
    }

    /// Maps the installed version, as [`Build::open`] does. The build keeps its data over later updates,
    /// and patches a chunk or a language that has arrived since when it is mounted.
    pub fn build(&self) -> Result<Build, BuildError> {
        self.build_base()?.with_all_chunks()
    }

    /// Maps the `base` chunk of the installed version alone.
    pub fn build_base(&self) -> Result<Build, BuildError> {
        Build::with_base(self.installed.clone(), self.set().bytes().into())
    }

    /// Where one of the [`set`](Self::set)'s packs lies, for a game that maps files itself. The pack is
    /// patched first if need be.
    pub fn locate(&self, entry: PackEntry<'_>) -> Result<PathBuf, BuildError> {
        self.installed.locate(entry)
    }

    /// Where the installed version's `packs.set` lies.
    pub fn locate_set(&self) -> Result<PathBuf, BuildError> {
        self.installed.locate_set()
    }
}

fn read_state(folder: &Path) -> Result<Option<Result<State, super::Error>>, BuildError> {
    let path = folder.join(STATE_FILE);
    match fs::read(&path) {
        Ok(bytes) => Ok(Some(State::read(&bytes))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(BuildError::Io(path, error)),
    }
}
