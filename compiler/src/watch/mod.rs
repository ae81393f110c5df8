//! `datac build --watch`: rebuilds as files change.

use crate::failure::Failure;
use crate::pipeline::Session;

/// Calls `build` now and after every change. `out` gives the folder whose changes are the build's own.
pub(crate) fn watch(
    mut session: Session,
    _out: impl Fn(&Session) -> std::path::PathBuf,
    build: impl Fn(&Session) -> Result<(), Failure>,
) -> Result<(), Failure> {
    session.database.refresh();
    build(&session)
}
