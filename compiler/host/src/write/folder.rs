//! The output folder: one build writes to it at a time, and tidies up after earlier ones.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use datac_loader::PackSet;
use datac_loader::format::SET_FILE;

use super::replace::{TEMPORARY, replace};
use super::{MANIFEST_FILE, Output};
use crate::failure::Failure;

/// Writes the outputs under `out`, and removes what they make stale. Gives the paths that changed, and the
/// lock: while that is held, the files are still these.
pub fn put_in_place(
    out: &Path,
    outputs: &[Output],
    jobs: usize,
) -> Result<(Vec<PathBuf>, FolderLock), Failure> {
    let lock = FolderLock::take(out)?;
    remove_leftovers(outputs);
    let stale = stale_files(outputs);
    let changed = replace(jobs, outputs, false)?;
    stale.iter().try_for_each(|path| fs::remove_file(path).map_err(Failure::io("remove", path)))?;
    Ok((changed, lock))
}

/// Held until it is dropped, or the process ends in any way.
pub struct FolderLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl FolderLock {
    /// Waits for any other build that is writing to the folder.
    fn take(out: &Path) -> Result<Self, Failure> {
        fs::create_dir_all(out).map_err(Failure::io("create", out))?;
        // A folder can be locked as it is on Unix, which leaves no file behind and works where it is read-only.
        let file = if cfg!(unix) { File::open(out) } else { File::create(out.join(".lock")) };
        let file = file.map_err(Failure::io("lock", out))?;
        match file.lock() {
            Err(error) if error.kind() != std::io::ErrorKind::Unsupported => {
                Err(Failure::io("lock", out)(error))
            }
            _ => Ok(Self(file)),
        }
    }
}

/// The packs and manifests that earlier builds put in the targets' folders and this one does not.
pub fn stale_files(outputs: &[Output]) -> Vec<PathBuf> {
    let mut stale = Vec::new();
    for set in outputs.iter().filter(|output| output.path.ends_with(SET_FILE)) {
        let earlier = fs::read(&set.path).unwrap_or_default();
        let names =
            PackSet::open(&earlier).into_iter().flat_map(PackSet::packs).map(|entry| entry.to_string());
        let names = names.chain(set.path.exists().then(|| MANIFEST_FILE.to_owned()));
        let paths =
            names.filter(|name| !name.contains(['/', '\\'])).map(|name| set.path.with_file_name(name));
        stale.extend(paths.filter(|path| path.exists() && outputs.iter().all(|output| output.path != *path)));
    }
    stale
}

/// Removes what a build that was killed left under temporary names beside these outputs.
fn remove_leftovers(outputs: &[Output]) {
    let mut folders: Vec<&Path> = outputs
        .iter()
        .filter(|output| output.path.ends_with(SET_FILE))
        .filter_map(|output| output.path.parent())
        .collect();
    folders.dedup();
    for entry in folders.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        if entry.file_name().to_string_lossy().ends_with(TEMPORARY) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
