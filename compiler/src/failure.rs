//! Why a command stops, and the exit code for it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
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
    Print(#[from] io::Error),
}

impl Failure {
    /// For `map_err`: `Failure::io("read", path)`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}

/// Prints a failure that has not been printed yet.
pub(crate) fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    let failure = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        // Whatever was reading the output, such as `head`, has seen enough.
        Err(Failure::Print(error)) if error.kind() == io::ErrorKind::BrokenPipe => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::from(1),
        Err(failure) => failure,
    };
    let _ = writeln!(io::stderr(), "error: {failure}");
    ExitCode::from(if matches!(failure, Failure::Data(_)) { 1 } else { 2 })
}
