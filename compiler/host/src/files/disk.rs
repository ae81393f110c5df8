//! The files under a project's folder.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::{Entry, EntryKind, FileSystem, MAX_FILE_SIZE, Stamp};

const SECOND: i128 = 1_000_000_000;

pub struct Disk {
    pub(super) root: PathBuf,
}

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self { root: root.join(".") }
    }
}

impl FileSystem for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let file = File::open(self.root.join(path))?;
        let size = file.metadata()?.len();
        if size > MAX_FILE_SIZE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(MAX_FILE_SIZE).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A file that changed a moment ago can change again within the same tick of the clock.
    fn stamp(&self, path: &str) -> Option<Stamp> {
        let stamp = Stamp::of(&fs::metadata(self.root.join(path)).ok()?)?;
        let tick = if stamp.is_coarse() { 3 * SECOND } else { SECOND / 50 };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?.as_nanos() as i128;
        (stamp.changed.max(stamp.modified) + tick < now).then_some(stamp)
    }

    fn is_file(&self, path: &str) -> bool {
        self.root.join(path).is_file()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(self.root.join(folder))? {
            let entry = entry?;
            let kind = match entry.file_type()? {
                kind if kind.is_dir() => EntryKind::Folder,
                kind if kind.is_symlink() && entry.path().is_dir() => EntryKind::LinkedFolder,
                kind if kind.is_file() || kind.is_symlink() => EntryKind::File,
                _ => continue,
            };
            entries.push(Entry { name: entry.file_name().to_string_lossy().into_owned(), kind });
        }
        Ok(entries)
    }
}

impl Stamp {
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let nanos = |seconds: i64, nanos: i64| i128::from(seconds) * SECOND + i128::from(nanos);
        Some(Self {
            size: metadata.len(),
            modified: nanos(metadata.mtime(), metadata.mtime_nsec()),
            changed: nanos(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
        })
    }

    /// Without a change time, an edit that keeps the size and the modification time would go unseen.
    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Option<Self> {
        None
    }

    /// The stamp of a file that datac wrote. It sets such a file's modification time more finely than the
    /// clock of the file system ticks, so the very next write changes the stamp, however soon it comes.
    pub fn of_own_file(metadata: &Metadata) -> Option<Self> {
        Self::of(metadata).filter(|stamp| !stamp.is_coarse())
    }

    /// Whether the file system keeps whole seconds only.
    fn is_coarse(self) -> bool {
        self.changed % SECOND == 0
    }
}
