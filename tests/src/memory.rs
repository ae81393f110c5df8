//! Files in memory, for tests.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use datac_host::files::{Entry, EntryKind, FileSystem, Stamp};

#[derive(Default)]
pub struct Memory(Mutex<BTreeMap<String, Vec<u8>>>);

impl Memory {
    pub fn write(&self, path: &str, contents: impl Into<Vec<u8>>) {
        self.0.lock().unwrap().insert(path.to_owned(), contents.into());
    }

    pub fn remove(&self, path: &str) {
        self.0.lock().unwrap().remove(path);
    }
}

impl FileSystem for Memory {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn stamp(&self, _: &str) -> Option<Stamp> {
        None
    }

    fn is_file(&self, path: &str) -> bool {
        self.0.lock().unwrap().contains_key(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Entry>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let files = self.0.lock().unwrap();
        let below = files.keys().filter_map(|path| path.strip_prefix(&prefix));
        let entries: BTreeMap<&str, EntryKind> = below
            .map(|rest| {
                rest.split_once('/').map_or((rest, EntryKind::File), |(name, _)| (name, EntryKind::Folder))
            })
            .collect();
        Ok(entries.into_iter().map(|(name, kind)| Entry { name: name.to_owned(), kind }).collect())
    }
}
