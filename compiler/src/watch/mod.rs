//! `datac build --watch`: rebuilds as files change.

mod watcher;

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use datac_core::driver::Session;
use datac_host::failure::Failure;
pub(crate) use watcher::Watcher;

/// A save is several steps, and the files are whole only once they have been still for this long.
pub(crate) const QUIET: Duration = Duration::from_millis(15);
/// A folder that is never still does not put a build off for longer than this.
pub(crate) const LONGEST_WAIT: Duration = Duration::from_millis(500);

/// Calls `build` now and after every change, until it fails. It says whether it could write its output.
/// `out` gives the folder whose changes are the build's own.
pub(crate) fn watch(
    mut session: Session,
    out: impl Fn(&Session) -> PathBuf,
    build: impl Fn(&mut Session) -> Result<bool, Failure>,
) -> Result<(), Failure> {
    let (sender, changes) = mpsc::channel();
    let mut watcher = Watcher::new(move || _ = sender.send(()));
    loop {
        let kept = if build(&mut session)? { "" } else { "the output is as it was; " };
        watcher.follow(&session, &out(&session));
        let _ = writeln!(io::stderr(), "{kept}watching for changes");
        loop {
            wait_for_stillness(&changes);
            watcher.follow(&session, &out(&session));
            if session.database.refresh() {
                break;
            }
        }
    }
}

fn wait_for_stillness(changes: &Receiver<()>) {
    let _ = changes.recv();
    let first = Instant::now();
    while first.elapsed() < LONGEST_WAIT && changes.recv_timeout(QUIET).is_ok() {}
}
