//! Several folders as one tree: a kit, and mods that can reach nothing but their own files.

use std::borrow::Cow;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Entry, FileSystem, Stamp, real_path};

pub struct Mount {
    /// The first part of its files' paths.
    pub name: String,
    folder: PathBuf,
    /// The folder with links followed.
    root: PathBuf,
    files: Arc<dyn FileSystem>,
    limit: Option<u64>,
}

pub struct Mounts(pub Vec<Mount>);

impl Mount {
    /// `limit` is the largest file that may be read, in bytes. Only a folder that is trusted has none.
    pub fn new(name: String, folder: &Path, files: Arc<dyn FileSystem>, limit: Option<u64>) -> Self {
        Self { name, folder: folder.to_owned(), root: real_path(&folder.join(".")), files, limit }
    }

    /// Where a file lies on disk, unless its path leads out of the folder.
    fn confine(&self, path: &str) -> io::Result<PathBuf> {
        let whole = self.folder.join(".").join(path);
        // Of a file that is not there, the nearest folder that is tells.
        let real = || whole.ancestors().find_map(|nearest| nearest.canonicalize().ok());
        let is_inside = self.limit.is_none() || real().is_none_or(|real| real.starts_with(&self.root));
        let outside = || io::Error::new(ErrorKind::NotFound, "it leads out of the mod's folder");
        is_inside.then_some(whole).ok_or_else(outside)
    }
}

impl Mounts {
    fn find<'a>(&self, path: &'a str) -> io::Result<(&Mount, &'a str)> {
        let (name, rest) = path.split_once('/').unwrap_or((path, ""));
        Ok((self.0.iter().find(|mount| mount.name == name).ok_or(ErrorKind::NotFound)?, rest))
    }
}

impl FileSystem for Mounts {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let (mount, path) = self.find(path)?;
        match (mount.confine(path)?.metadata(), mount.limit) {
            // A pipe would never end.
            (Ok(found), _) if !found.is_file() => {
                Err(io::Error::new(ErrorKind::NotFound, "it is not a plain file"))
            }
            (Ok(found), Some(limit)) if found.len() > limit => Err(io::Error::new(
                ErrorKind::FileTooLarge,
                format!("a mod's file may take at most {} MiB", limit >> 20),
            )),
            _ => mount.files.read(path),
        }
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        self.find(path).ok().and_then(|(mount, path)| mount.files.stamp(path))
    }

    fn is_file(&self, path: &str) -> bool {
        // Whatever is outside, reading it fails in the same words.
        self.find(path).is_ok_and(|(mount, path)| mount.files.is_file(path) || mount.confine(path).is_err())
    }

    fn shown<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let Ok((mount, rest)) = self.find(path) else { return path.into() };
        mount.folder.join(rest).to_string_lossy().replace('\\', "/").into()
    }

    fn list(&self, folder: &str) -> io::Result<Vec<Entry>> {
        let (mount, folder) = self.find(folder)?;
        // Even one that stays inside could lead round and round.
        let is_linked = !folder.is_empty() && mount.folder.join(folder).is_symlink();
        if mount.limit.is_some() && is_linked || mount.confine(folder).is_err() {
            return Err(io::Error::other("a mod's patterns do not follow links to folders"));
        }
        mount.files.list(folder)
    }
}
