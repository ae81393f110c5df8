//! The disk, with texts laid over it that are not saved there.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::{Disk, Entry, EntryKind, FileSystem, Stamp};
use crate::parallel::lock;

/// Texts by their [`real_path`].
pub type Unsaved = Arc<Mutex<BTreeMap<PathBuf, String>>>;

/// One name for a file however it is reached, even if it has not been saved yet.
pub fn real_path(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

pub struct Overlay {
    pub disk: Disk,
    pub unsaved: Unsaved,
}

impl Overlay {
    fn with_text<T>(&self, path: &str, look: impl FnOnce(&String) -> T) -> Option<T> {
        let (path, unsaved) = (self.disk.root.join(path), lock(&self.unsaved));
        // Every file of a project is asked about after each keystroke, and few of them are open.
        let is_named = unsaved.keys().any(|open| open.file_name() == path.file_name());
        unsaved.get(&(is_named || path.is_symlink()).then(|| real_path(&path))?).map(look)
    }
}

impl FileSystem for Overlay {
    /// A text is decoded already, and a byte order mark overrules a source's `encoding`.
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let marked = self.with_text(path, |text| ["\u{feff}", text].concat().into_bytes());
        marked.map_or_else(|| self.disk.read(path), Ok)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.disk.stamp(path).filter(|_| self.with_text(path, |_| ()).is_none())
    }

    fn spelling(&self, path: &str) -> Option<String> {
        self.disk.spelling(path)
    }

    fn is_file(&self, path: &str) -> bool {
        self.disk.is_file(path) || self.with_text(path, |_| ()).is_some()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Entry>> {
        let (mut entries, folder) = (self.disk.list(folder)?, real_path(&self.disk.root.join(folder)));
        for open in lock(&self.unsaved).keys().filter(|open| open.parent() == Some(&folder)) {
            let name = open.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if entries.iter().all(|entry| entry.name != name) {
                entries.push(Entry { name, kind: EntryKind::File });
            }
        }
        Ok(entries)
    }
}
