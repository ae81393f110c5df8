//! Files on Linux and macOS.

use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::Duration;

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

pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Asks for room for a file that is about to be written, which ext4 then fills and renames much sooner.
pub(crate) fn set_aside(file: &File, size: u64) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fallocate(file, rustix::fs::FallocateFlags::KEEP_SIZE, 0, size);
    let _ = (file, size);
}

/// What all the process's threads have used.
pub fn cpu_time() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}
