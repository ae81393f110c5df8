//! `datac hotfix`: signed patches and channels.

use std::path::Path;

use crate::builds::OpenBuild;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Usage("not built yet".to_owned()))
}

/// The build that a store holds, if the folder is a store.
pub(crate) fn open_store(_folder: &Path) -> Result<Option<OpenBuild>, Failure> {
    Ok(None)
}
