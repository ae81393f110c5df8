//! The files under a project's folder.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::{Entry, EntryKind, FileSystem, MAX_FILE_SIZE, Stamp};
use crate::parallel;
use crate::system::{fill_from, patiently};

pub struct Disk {
    pub(super) root: PathBuf,
    jobs: usize,
}

/// A large file is read in blocks of this size on all cores, as most of the time goes on fresh memory.
const BLOCK: usize = 4 << 20;

impl Disk {
    pub fn new(root: &Path) -> Self {
        Self { root: root.join("."), jobs: 1 }
    }

    pub fn with_jobs(self, jobs: usize) -> Self {
        Self { jobs, ..self }
    }
}

impl FileSystem for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let file = patiently(|| File::open(self.root.join(path)))?;
        let size = file.metadata()?.len();
        if size > MAX_FILE_SIZE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = vec![0; size as usize + 1];
        let read = |(number, block)| fill_from(&file, (number * BLOCK) as u64, block);
        let counts = parallel::map(self.jobs, bytes.chunks_mut(BLOCK).enumerate(), read);
        // Otherwise the file is changing, or is one that does not know its size.
        if counts.into_iter().sum::<io::Result<usize>>().is_ok_and(|count| count as u64 == size) {
            bytes.pop();
        } else {
            bytes.clear();
            File::open(self.root.join(path))?.take(MAX_FILE_SIZE).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        Stamp::of_settled_file(&self.root.join(path))
    }

    fn spelling(&self, path: &str) -> Option<String> {
        let real = Some(self.root.join(path))
            .filter(|_| cfg!(any(windows, target_os = "macos")))?
            .canonicalize()
            .ok()?;
        let mut real_parts = real.iter().rev().map(|part| part.to_str().unwrap_or_default());
        // A part that differs in more than case is a link, or `..`.
        let respelled = path.rsplit('/').map(|part| {
            real_parts.next().filter(|real| real.to_lowercase() == part.to_lowercase()).unwrap_or(part)
        });
        let mut parts: Vec<&str> = respelled.collect();
        parts.reverse();
        Some(parts.join("/"))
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
