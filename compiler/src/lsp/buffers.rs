//! The editor's open files, laid over the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use datac_core::diagnostics::Lines;
use datac_host::files::{Disk, Entry, EntryKind, FileSystem, Stamp};
use datac_host::parallel::lock;
use serde_json::Value;

use super::protocol::Columns;

#[derive(Clone)]
pub(super) struct Buffer {
    /// As the editor spells it.
    pub(super) uri: String,
    pub(super) lines: Arc<Lines>,
}

/// By [`real_path`].
#[derive(Default)]
pub(super) struct Buffers(Mutex<BTreeMap<PathBuf, Buffer>>);

/// One name for a file however it is reached, even if it has not been saved yet.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.to_owned())
}

/// The readers see `\n` alone, and a line and a column mean the same either way.
fn plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

impl Buffers {
    pub(super) fn open(&self, path: &Path, uri: &str, text: &str) {
        let lines = Arc::new(Lines::new(plain_line_ends(text.trim_start_matches('\u{feff}'))));
        lock(&self.0).insert(real_path(path), Buffer { uri: uri.to_owned(), lines });
    }

    pub(super) fn close(&self, uri: &str) {
        lock(&self.0).retain(|_, buffer| buffer.uri != uri);
    }

    /// Applies one of a `didChange` notification's changes.
    pub(super) fn change(&self, uri: &str, change: &Value, columns: Columns) -> Option<()> {
        let mut buffers = lock(&self.0);
        let lines = &mut buffers.values_mut().find(|buffer| buffer.uri == uri)?.lines;
        let (start, end) = match &change["range"] {
            Value::Null => (0, lines.text.len()),
            range => (columns.offset(lines, &range["start"])?, columns.offset(lines, &range["end"])?),
        };
        let new = plain_line_ends(change["text"].as_str()?);
        *lines = Arc::new(Lines::new([&lines.text[..start], &new, &lines.text[end.max(start)..]].concat()));
        Some(())
    }

    pub(super) fn get(&self, path: &Path) -> Option<Buffer> {
        let buffers = lock(&self.0);
        // Every file of a project is asked about after each keystroke, and few of them are open.
        let is_named = buffers.keys().any(|open| open.file_name() == path.file_name());
        buffers.get(&(is_named || path.is_symlink()).then(|| real_path(path))?).cloned()
    }
}

pub(super) struct Overlay {
    pub(super) disk: Disk,
    pub(super) folder: PathBuf,
    pub(super) buffers: Arc<Buffers>,
}

impl Overlay {
    fn buffer(&self, path: &str) -> Option<Buffer> {
        self.buffers.get(&self.folder.join(path))
    }
}

impl FileSystem for Overlay {
    /// The editor has decoded a buffer already, and a byte order mark overrules a source's `encoding`.
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match self.buffer(path) {
            Some(buffer) => Ok(["\u{feff}", &buffer.lines.text].concat().into_bytes()),
            None => self.disk.read(path),
        }
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.disk.stamp(path).filter(|_| self.buffer(path).is_none())
    }

    fn is_file(&self, path: &str) -> bool {
        self.disk.is_file(path) || self.buffer(path).is_some()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Entry>> {
        let (mut entries, folder) = (self.disk.list(folder)?, real_path(&self.folder.join(folder)));
        for open in lock(&self.buffers.0).keys().filter(|open| open.parent() == Some(&folder)) {
            let name = open.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if entries.iter().all(|entry| entry.name != name) {
                entries.push(Entry { name, kind: EntryKind::File });
            }
        }
        Ok(entries)
    }
}
