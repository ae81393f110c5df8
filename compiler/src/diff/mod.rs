//! `datac diff`: two builds compared by table, row and field.

use crate::builds::OpenBuild;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Usage("not built yet".to_owned()))
}

/// What differs between two builds. It displays as `datac diff` prints it.
pub(crate) struct Changes {}

pub(crate) fn compare(_old: &OpenBuild, _new: &OpenBuild) -> Result<Changes, Failure> {
    Ok(Changes {})
}

impl Changes {
    /// Each reason why a game built for the old build could not read the new one.
    pub(crate) fn incompatibilities(&self) -> Vec<String> {
        Vec::new()
    }

    /// Each row that is gone, as its table's name and its key.
    pub(crate) fn removed_rows(&self) -> Vec<(String, String)> {
        Vec::new()
    }
}

impl std::fmt::Display for Changes {
    fn fmt(&self, _f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}
