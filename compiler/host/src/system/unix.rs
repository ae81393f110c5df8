//! Files on Linux and macOS.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{SECOND, Stamp};

pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let (metadata, nanos) =
        (path.metadata().ok()?, |seconds: i64, nanos: i64| i128::from(seconds) * SECOND + i128::from(nanos));
    Some(Stamp {
        size: metadata.len(),
        modified: nanos(metadata.mtime(), metadata.mtime_nsec()),
        changed: nanos(metadata.ctime(), metadata.ctime_nsec()),
        inode: metadata.ino(),
    })
}

pub(crate) fn is_held(_: &io::Error) -> bool {
    false
}

/// No open file stands in the way of a rename here.
pub(crate) fn claim(_: &Path) -> io::Result<Option<File>> {
    Ok(None)
}

/// A file to lock that leaves nothing in the folder: the folder itself.
pub(crate) fn lock_without_trace(folder: &Path) -> io::Result<File> {
    File::open(folder)
}
