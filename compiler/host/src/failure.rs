//! Why a command stops.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The data is at fault, and what is wrong with it has been printed.
    #[error("the data has errors")]
    Reported,
    /// The data, the schema, a pack or a patch is at fault.
    #[error("{0}")]
    Data(String),
    /// The command was used wrongly, or its surroundings refuse it.
    #[error("{0}")]
    Usage(String),
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },
    #[error("cannot print: {0}")]
    Printing(#[from] io::Error),
}

impl Failure {
    /// For `map_err`: `Failure::io("read", path)`.
    pub fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}
