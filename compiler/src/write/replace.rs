//! Replaces a set of files so that no reader ever sees a torn one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use datac_schema::archive::SharedBytes;

use crate::failure::Failure;

pub(super) const TEMPORARY: &str = ".datac-tmp";

/// A file to write, as pieces that it may share with others.
#[derive(Clone)]
pub(crate) struct Output {
    pub(crate) path: PathBuf,
    pub(crate) pieces: Vec<SharedBytes>,
}

impl Output {
    pub(crate) fn new(path: PathBuf, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, pieces: vec![bytes.into().into()] }
    }

    pub(crate) fn len(&self) -> usize {
        self.pieces.iter().map(|piece| piece.len()).sum()
    }

    /// Whether the file holds these very bytes already.
    pub(crate) fn is_current(&self) -> bool {
        let Ok(mut file) = File::open(&self.path) else { return false };
        let mut buffer = vec![0; self.len().min(128 << 10)];
        let mut blocks = self.pieces.iter().flat_map(|piece| piece.chunks(128 << 10));
        file.metadata().is_ok_and(|metadata| metadata.len() == self.len() as u64)
            && blocks.all(|block| {
                file.read_exact(&mut buffer[..block.len()]).is_ok() && buffer[..block.len()] == *block
            })
    }
}

/// Writes every changed file under a temporary name, then renames them in order, so that a full disk
/// changes nothing and a game's mapping of an old file stays valid. Gives how many changed.
pub(crate) fn replace_files(outputs: &[Output]) -> Result<usize, Failure> {
    let changed: Vec<&Output> = outputs.iter().filter(|output| !output.is_current()).collect();
    changed.iter().try_for_each(|output| refuse_read_only(&output.path))?;
    let staged: Vec<Staged> = changed.into_iter().map(Staged::write).collect::<Result<_, _>>()?;
    staged.iter().try_for_each(Staged::commit)?;
    Ok(staged.len())
}

/// A rename would replace it all the same, behind the back of the version control that locked it.
fn refuse_read_only(path: &Path) -> Result<(), Failure> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            Err(Failure::Usage(format!("{} is a folder, and a file has to go there", path.display())))
        }
        Ok(metadata) if metadata.permissions().readonly() => Err(Failure::Usage(format!(
            "{} is read-only; check it out (`p4 edit`) or make it writable, then try again",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// A temporary file that is removed unless it has been renamed into place.
struct Staged<'a> {
    temporary: PathBuf,
    path: &'a Path,
}

impl<'a> Staged<'a> {
    fn write(output: &'a Output) -> Result<Self, Failure> {
        if let Some(folder) = output.path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            fs::create_dir_all(folder).map_err(Failure::io("create", folder))?;
        }
        let staged = Self { temporary: temporary_beside(&output.path, ""), path: &output.path };
        let written = File::create(&staged.temporary).and_then(|file| {
            let mut writer = io::BufWriter::new(file);
            output.pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
            writer.flush()
        });
        written.map_err(Failure::io("write", &output.path)).map(|()| staged)
    }

    fn commit(&self) -> Result<(), Failure> {
        let mut renamed = fs::rename(&self.temporary, self.path);
        // Windows cannot replace a file that a game has mapped, but it can move that file aside.
        if cfg!(windows) && renamed.is_err() {
            let aside = temporary_beside(self.path, "-old");
            renamed = fs::rename(self.path, &aside).and_then(|()| fs::rename(&self.temporary, self.path));
            let _ = if renamed.is_ok() { fs::remove_file(&aside) } else { fs::rename(&aside, self.path) };
        }
        renamed.map_err(Failure::io("replace", self.path))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

fn temporary_beside(path: &Path, mark: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{name}.{}{mark}{TEMPORARY}", std::process::id()))
}
