//! Why a store cannot be opened, read or updated.

use alloc::string::String;
use core::fmt;

use super::StoreFile;
use crate::hotfix::Error;

/// Why a [`HostedStore`](super::HostedStore) cannot be opened, read or updated. It holds what it held before.
#[derive(Debug)]
#[non_exhaustive]
pub enum Fault<E> {
    /// The channel or its files are refused, or the store is busy.
    Update(UpdateError),
    /// The game could not fetch the channel's file at this path.
    Fetch(String, E),
    /// The game could not read this file.
    Read(StoreFile, E),
    /// The game could not write this file.
    Write(StoreFile, E),
    /// This file is not there.
    Absent(StoreFile),
    /// This file is not what it should be.
    Pack(StoreFile, crate::Error),
    /// This shipped pack could not be patched.
    Patch(StoreFile, Error),
}

impl<E> Fault<E> {
    /// Whether a streamed chunk or a language has yet to arrive.
    pub(super) fn is_absence(&self) -> bool {
        match self {
            // A download may still hold its file.
            Self::Absent(_) | Self::Read(..) => true,
            Self::Pack(_, error) => error.is_absence(),
            _ => false,
        }
    }
}

impl<E> From<UpdateError> for Fault<E> {
    fn from(error: UpdateError) -> Self {
        Self::Update(error)
    }
}

impl<E: fmt::Display> fmt::Display for Fault<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Update(error) => error.fmt(f),
            Self::Fetch(path, error) => write!(f, "cannot fetch `{path}`: {error}"),
            Self::Read(file, error) => write!(f, "cannot read {file}: {error}"),
            Self::Write(file, error) => write!(f, "cannot write {file}: {error}"),
            Self::Absent(file) => write!(f, "{file} is not there"),
            Self::Pack(file, error) => write!(f, "{file}: {error}"),
            Self::Patch(file, error) => write!(f, "cannot patch {file}: {error}"),
        }
    }
}

impl<E: core::error::Error> core::error::Error for Fault<E> {}

/// Why an update fails. The store holds what it held before, so the game plays on and tries later.
#[derive(Debug)]
#[non_exhaustive]
pub enum UpdateError {
    /// The transport could not fetch the file at this path.
    #[cfg(feature = "std")]
    Transport(String, std::io::Error),
    /// The host does not have the file at this path, or not yet.
    NotFound(String),
    /// The file at this path is refused.
    Refused(String, Error),
    /// The file at this path, or the update that needs it, is larger than allowed.
    TooLarge(String),
    /// The index is that of the channel with this name.
    OtherChannel(String),
    /// The index is signed by a key that a higher one has retired.
    RetiredKey,
    /// The index is older than one that the store has seen, or contradicts it.
    Stale,
    /// The index has expired.
    Expired,
    /// Another process or thread is updating the store.
    Busy,
    /// A file of the store or of the shipped build cannot be read, written or patched.
    #[cfg(feature = "std")]
    Files(crate::BuildError),
}

#[cfg(feature = "std")]
impl From<crate::BuildError> for UpdateError {
    fn from(error: crate::BuildError) -> Self {
        Self::Files(error)
    }
}

impl fmt::Display for UpdateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            #[cfg(feature = "std")]
            Self::Transport(path, error) => write!(f, "cannot fetch `{path}`: {error}"),
            Self::NotFound(path) => write!(f, "the channel has no `{path}`; try again later"),
            Self::Refused(path, error) => write!(f, "`{path}` is refused: {error}"),
            Self::TooLarge(path) => write!(f, "`{path}` is larger than allowed"),
            Self::OtherChannel(name) => write!(f, "the index is that of another channel, `{name}`"),
            Self::RetiredKey => f.write_str("the index is signed by a key that has been retired"),
            Self::Stale => {
                f.write_str("the index is older than one that this store has seen, or contradicts it")
            }
            Self::Expired => f.write_str("the index has expired"),
            Self::Busy => f.write_str("the store is being updated already"),
            #[cfg(feature = "std")]
            Self::Files(error) => error.fmt(f),
        }
    }
}

impl core::error::Error for UpdateError {}
