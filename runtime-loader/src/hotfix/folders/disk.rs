//! The store's writes, behind a trait so that tests can fail each in turn.

use std::fs::{self, File};
use std::io::{self, Write};
use std::panic::RefUnwindSafe;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{format, process};

use crate::hotfix::store::TEMPORARY;

#[allow(missing_docs)]
pub trait Disk: Send + Sync + RefUnwindSafe {
    fn create_folder(&self, path: &Path) -> io::Result<()>;
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn remove(&self, path: &Path) -> io::Result<()>;
}

#[allow(missing_docs)]
pub struct RealDisk;

impl Disk for RealDisk {
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::create(path)?;
        file.write_all(bytes)?;
        file.sync_all()
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)?;
        // Not every system can flush a folder. A rename that is lost leaves the old file, which is safe.
        let _ = to.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }
}

/// Leaves the old file or the new one, wherever it is cut off.
pub(super) fn replace(disk: &dyn Disk, path: &Path, bytes: &[u8]) -> io::Result<()> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let unique = WRITES.fetch_add(1, Ordering::Relaxed);
    let temporary = path.with_extension(format!("{}-{unique}.{TEMPORARY}", process::id()));
    let attempt = || disk.write(&temporary, bytes).and_then(|()| disk.rename(&temporary, path));
    // A mount takes no lock, so an update on another thread may clear its temporary file away.
    let again =
        |error: io::Error| if error.kind() == io::ErrorKind::NotFound { attempt() } else { Err(error) };
    attempt().or_else(again).inspect_err(|_| {
        let _ = disk.remove(&temporary);
    })
}
