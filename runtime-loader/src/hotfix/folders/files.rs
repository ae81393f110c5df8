//! A store's files in plain folders.

use std::boxed::Box;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{self, PathBuf};
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

use super::disk::{Disk, replace};
use crate::hotfix::store::{LOCK_FILE, STATE_FILE};
use crate::hotfix::{FileBytes, Files, StoreFile};
use crate::mapped::map_file;

/// Each clone takes its own lock, and holds it until it is dropped.
pub struct Folders {
    pub(super) shipped: PathBuf,
    stored: PathBuf,
    disk: Arc<dyn Disk>,
    lock: Option<File>,
}

#[allow(missing_docs)]
impl Folders {
    pub fn new(disk: Arc<dyn Disk>, stored: PathBuf, shipped: PathBuf) -> Self {
        Self { shipped, stored, disk, lock: None }
    }

    pub(super) fn path(&self, file: &StoreFile) -> PathBuf {
        let folder = if matches!(file, StoreFile::Shipped(_)) { &self.shipped } else { &self.stored };
        folder.join(file.name())
    }
}

impl Clone for Folders {
    fn clone(&self) -> Self {
        Self::new(self.disk.clone(), self.stored.clone(), self.shipped.clone())
    }
}

impl Drop for Folders {
    /// Closing is not enough while a process that another thread is starting has a copy of the file.
    fn drop(&mut self) {
        let _ = self.lock.as_ref().map(File::unlock);
    }
}

impl Files for Folders {
    type Error = io::Error;

    async fn read(&mut self, file: &StoreFile) -> io::Result<Option<FileBytes>> {
        let read = match file.name() {
            // Windows would not replace these while they were mapped.
            STATE_FILE | crate::format::SET_FILE => {
                fs::read(self.path(file)).map(|bytes| Box::new(bytes) as FileBytes)
            }
            _ => map_file(&self.path(file)).map(|map| Box::new(map) as FileBytes),
        };
        match read {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some),
        }
    }

    async fn replace(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        replace(&*self.disk, &self.stored.join(name), bytes)
    }

    async fn remove(&mut self, name: &str) -> io::Result<()> {
        self.disk.remove(&self.stored.join(name))
    }

    async fn list(&mut self) -> io::Result<Vec<String>> {
        Ok(fs::read_dir(&self.stored)?
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .collect())
    }

    async fn lock(&mut self) -> io::Result<bool> {
        if path::absolute(&self.shipped)
            .is_ok_and(|shipped| path::absolute(&self.stored).ok() == Some(shipped))
        {
            return Err(io::Error::other("a store needs another folder than the shipped build's"));
        }
        self.disk.create_folder(&self.stored)?;
        // Windows locks no file that is open for appending alone.
        let file = File::options().read(true).append(true).create(true).open(self.stored.join(LOCK_FILE))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(false),
            Err(TryLockError::Error(error))
                if cfg!(windows) && error.kind() != io::ErrorKind::Unsupported =>
            {
                return Err(error);
            }
            // Where a drive has no locks, which Unix has several errors for, each file is still replaced whole.
            _ => self.lock = Some(file),
        }
        Ok(true)
    }

    fn shipped_folder(&self) -> Option<String> {
        Some(path::absolute(&self.shipped).ok()?.to_string_lossy().into())
    }
}
