//! The one way in which stages see files: the disk, an editor's buffers, or memory in tests.

mod disk;
mod glob;
mod mounts;
mod overlay;
mod project_file;

use std::borrow::Cow;
use std::io;

pub use disk::Disk;
pub use glob::{Expansion, Matches, base_folder, expand, folders_that_matter, is_glob};
pub use mounts::{Mount, Mounts};
pub use overlay::{Overlay, Unsaved, real_path};
pub use project_file::{PROJECT_FILE, find_project};

pub use crate::system::Stamp;

/// No source is near this size, and offsets into one are 32 bits.
pub const MAX_FILE_SIZE: u64 = 1 << 30;

/// Paths are relative to the project, with `/` between folders.
pub trait FileSystem: Send + Sync {
    /// Fails with `FileTooLarge` past [`MAX_FILE_SIZE`].
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// A stamp that any later change to the file will alter, if there can be such a guarantee.
    fn stamp(&self, path: &str) -> Option<Stamp>;

    fn is_file(&self, path: &str) -> bool;

    /// The path in the case that it really has, on a system that would find it in any.
    fn spelling(&self, _path: &str) -> Option<String> {
        None
    }

    /// The path as people know it.
    fn shown<'a>(&self, path: &'a str) -> Cow<'a, str> {
        path.into()
    }

    /// A folder's entries, in any order. The project's own folder is the empty path.
    fn list(&self, folder: &str) -> io::Result<Vec<Entry>>;
}

pub struct Entry {
    pub name: String,
    pub kind: EntryKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    /// A link to a folder. `**` does not follow it, as it may lead back up.
    LinkedFolder,
}
