//! Why an update fails.

use std::string::String;
use std::{fmt, io};

use crate::BuildError;
use crate::hotfix::Error;

/// Why an update fails. The store holds what it held before, so the game plays on and tries later.
#[derive(Debug)]
#[non_exhaustive]
pub enum UpdateError {
    /// The transport could not fetch the file at this path.
    Transport(String, io::Error),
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
    Files(BuildError),
}

impl From<BuildError> for UpdateError {
    fn from(error: BuildError) -> Self {
        Self::Files(error)
    }
}

impl fmt::Display for UpdateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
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
            Self::Files(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for UpdateError {}
