//! The output folder: one build writes to it at a time, and tidies up after earlier ones.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use datac_loader::format::SET_FILE;
use datac_loader::{Pack, PackSet};

use super::replace::{TEMPORARY, replace};
use super::{MANIFEST_FILE, Output};
use crate::failure::Failure;
use crate::system::lock_without_trace;

/// Writes the outputs under `out`, and removes the files that `stale` names. Gives the paths that changed, and the
/// lock: while that is held, the files are still these.
pub fn put_in_place(
    out: &Path,
    outputs: &[Output],
    stale: impl FnOnce() -> Vec<PathBuf>,
    jobs: usize,
) -> Result<(Vec<PathBuf>, FolderLock), Failure> {
    let holds_packs = outputs.iter().any(|output| output.path == out.join(SET_FILE));
    let lock = FolderLock::take(out, holds_packs)?;
    remove_leftovers(outputs);
    Ok((replace(jobs, outputs, &stale(), false)?, lock))
}

/// Held until it is dropped, or the process ends in any way.
pub struct FolderLock(#[expect(dead_code, reason = "closing the file releases the lock")] File);

impl FolderLock {
    /// Waits for any other build that is writing to the folder.
    fn take(out: &Path, holds_packs: bool) -> Result<Self, Failure> {
        fs::create_dir_all(out).map_err(Failure::io("create", out))?;
        // Only a file's lock holds between machines that share a folder. One that is read-only, or that is
        // copied into a game as it is, gets no such file.
        let (own, inside) = (|| lock_without_trace(out), || File::create(out.join(".lock")));
        let file = if holds_packs { own() } else { inside().or_else(|error| own().map_err(|_| error)) };
        let locked = file.and_then(|file| match file.lock() {
            Err(error) if error.kind() != std::io::ErrorKind::Unsupported => Err(error),
            _ => Ok(file),
        });
        locked.map(Self).map_err(Failure::io("lock", out))
    }
}

/// The packs and manifests that earlier builds put in the targets' folders and this one does not.
pub fn stale_files(outputs: &[Output]) -> Vec<PathBuf> {
    let (mut stale, current) =
        (Vec::new(), HashSet::<&PathBuf>::from_iter(outputs.iter().map(|output| &output.path)));
    for set in outputs.iter().filter(|output| output.path.ends_with(SET_FILE)) {
        let earlier = fs::read(&set.path).unwrap_or_default();
        let earlier = PackSet::open(&earlier).ok();
        let mut listed: Vec<String> =
            earlier.into_iter().flat_map(PackSet::packs).map(|entry| entry.to_string()).collect();
        listed.extend(set.path.exists().then(|| MANIFEST_FILE.to_owned()));
        // A build that was killed may have replaced the set and left a pack that the set no longer lists.
        let is_own_pack = |path: &Path, name: &str| {
            let bytes = name.ends_with(".pack").then(|| fs::read(path).ok()).flatten().unwrap_or_default();
            Pack::open(&bytes).ok().zip(earlier).is_some_and(|(pack, set)| {
                let parts: Vec<&str> =
                    [pack.chunk()].into_iter().chain(pack.locale()).chain(["pack"]).collect();
                pack.project() == set.project() && parts.join(".") == name
            })
        };
        for entry in set.path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if !current.contains(&path) && (listed.contains(&name) || is_own_pack(&path, &name)) {
                stale.push(path);
            }
        }
    }
    stale.sort_unstable();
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
