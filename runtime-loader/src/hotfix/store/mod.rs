//! A device's hotfixes, kept beside the shipped build. The game does all the I/O, when it suits the game.

mod error;
mod host;
mod overlay;
mod state;
mod update;

use alloc::sync::Arc;
use alloc::vec;

pub use error::{Fault, UpdateError};
pub use host::{FileBytes, Files, Request, Response, StoreFile};
use overlay::{Overlay, read};
pub use state::STATE_FILE;
pub(super) use state::State;
#[cfg(feature = "std")]
pub(super) use update::{LOCK_FILE, TEMPORARY};
pub use update::{Subscription, Update};

use crate::format::SET_FILE;
use crate::{PackEntry, PackSet};

/// The hotfixes that a device has installed, through the game's own [`Files`] (feature `store`).
///
/// Its futures need no particular executor, and dropping one leaves the store whole. A clone keeps its
/// version over the original's updates, as a running match does.
#[derive(Clone)]
pub struct HostedStore {
    installed: Arc<Overlay>,
    set_aside: Option<SetAside>,
    /// The patched packs are read at the first update alone, so that polling costs next to nothing.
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

impl HostedStore {
    /// Opens the store, which need not exist yet. It writes nothing.
    pub async fn open<F: Files>(files: &mut F) -> Result<Self, Fault<F::Error>> {
        let set_file = StoreFile::Shipped(SET_FILE.into());
        let set = read(files, &set_file).await?.ok_or_else(|| Fault::Absent(set_file.clone()))?;
        let set = (*set).as_ref().to_vec();
        let shipped = PackSet::open(&set).map_err(|error| Fault::Pack(set_file, error))?.digest();
        let stored = read(files, &StoreFile::Stored(STATE_FILE.into())).await?;
        let (mut state, mut set_aside) = match stored.map(|bytes| State::read((*bytes).as_ref())) {
            None => (State::default().moved_to(shipped), None),
            Some(Ok(state)) if state.base == shipped => (state, None),
            Some(Ok(state)) => (state.moved_to(shipped), Some(SetAside::BaseChanged)),
            Some(Err(_)) => (State::default().moved_to(shipped), Some(SetAside::Unreadable)),
        };
        let patches = core::mem::take(&mut state.patches);
        let mut installed = Overlay { state, sets: vec![set] };
        if patches.into_iter().try_for_each(|patch| installed.push(patch)).is_err() {
            installed.truncate(0);
            installed.state = installed.state.moved_to(shipped);
            set_aside = Some(SetAside::Unreadable);
        }
        Ok(Self { installed: Arc::new(installed), set_aside, is_checked: false })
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

    /// The list of the installed version's packs.
    pub fn set(&self) -> PackSet<'_> {
        self.installed.set()
    }

    /// One of the [`set`](Self::set)'s packs, checked against it. The pack is patched first if need be.
    pub async fn read<F: Files>(
        &self,
        files: &mut F,
        entry: PackEntry<'_>,
    ) -> Result<FileBytes, Fault<F::Error>> {
        match self.installed.locate(files, entry).await? {
            (_, Some(bytes)) => Ok(bytes),
            (file, None) => overlay::read_pack(files, &file, entry.digest()).await,
        }
    }

    #[cfg(feature = "std")]
    pub(super) async fn locate<F: Files>(
        &self,
        files: &mut F,
        entry: PackEntry<'_>,
    ) -> Result<StoreFile, Fault<F::Error>> {
        Ok(self.installed.locate(files, entry).await?.0)
    }

    #[cfg(feature = "std")]
    pub(super) async fn locate_set<F: Files>(&self, files: &mut F) -> Result<StoreFile, Fault<F::Error>> {
        self.installed.locate_set(files).await
    }
}
