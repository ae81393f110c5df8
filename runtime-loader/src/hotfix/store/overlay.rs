//! One version's packs: the shipped ones that are unchanged, and patched copies of the rest.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::vec::Vec;
use std::{format, fs, vec};

use memmap2::Mmap;

use super::disk::{Disk, replace};
use super::state::State;
use crate::format::SET_FILE;
use crate::hotfix::format::{Digest, Hex};
use crate::hotfix::{Error, Part, Patch};
use crate::mapped::{PackFiles, map_file, path_in};
use crate::{BuildError, Pack, PackEntry, PackSet};

/// A patched file is named by its digest and this.
pub(super) const PATCHED: &str = ".patched";

/// It holds its patches, so a match that outlasts its version can still mount a chunk.
#[derive(Clone)]
pub(super) struct Overlay {
    pub(super) folder: PathBuf,
    pub(super) base: PathBuf,
    pub(super) disk: Arc<dyn Disk>,
    pub(super) state: State,
    /// The shipped `packs.set`, then that which each patch makes.
    pub(super) sets: Vec<Vec<u8>>,
}

impl Overlay {
    /// The version's `packs.set`.
    pub(super) fn set(&self) -> PackSet<'_> {
        self.set_after(self.sets.len() - 1)
    }

    pub(super) fn set_after(&self, patches: usize) -> PackSet<'_> {
        PackSet::open(&self.sets[patches]).expect("each set was opened when it was read or made")
    }

    /// Adds a patch that a verified index vouches for.
    pub(super) fn push(&mut self, patch: Vec<u8>) -> Result<(), Error> {
        let set = Patch::vouched(&patch, self.set())?.set().apply_to_vec(self.set().bytes())?;
        PackSet::open(&set).map_err(|_| Error::Damaged)?;
        self.sets.push(set);
        self.state.patches.push(patch);
        Ok(())
    }

    /// Goes back to the build that the first patches make.
    pub(super) fn truncate(&mut self, patches: usize) {
        self.state.patches.truncate(patches);
        self.sets.truncate(patches + 1);
    }

    pub(super) fn patched_path(&self, digest: Digest) -> PathBuf {
        self.folder.join(format!("{}{PATCHED}", Hex(&digest)))
    }

    /// Where the version's `packs.set` lies. It is written first if need be.
    pub(super) fn locate_set(&self) -> Result<PathBuf, BuildError> {
        if self.state.patches.is_empty() {
            return Ok(self.base.join(SET_FILE));
        }
        let (set, path) = (self.set().bytes(), self.patched_path(self.set().digest()));
        if !fs::read(&path).is_ok_and(|stored| stored == set) {
            replace(&*self.disk, &path, set).map_err(|error| BuildError::Write(path.clone(), error))?;
        }
        Ok(path)
    }

    /// Patches each changed pack that the device holds, one at a time.
    pub(super) fn patch_all(&self) -> Result<(), BuildError> {
        self.locate_set()?;
        for entry in self.set().packs().filter(|&entry| self.parts_for(entry).next().is_some()) {
            match self.locate(entry) {
                Err(error) if error.is_absence() && (entry.is_streamed() || entry.locale().is_some()) => {}
                located => drop(located?),
            }
        }
        Ok(())
    }

    /// Removes the patched packs that have decayed on the disk, so that they are made again. True if any had.
    pub(super) fn remove_damaged(&self) -> bool {
        let mut has_removed = false;
        for entry in self.set().packs() {
            let path = self.patched_path(entry.digest());
            if path.exists() && map_intact(&path, entry.digest()).is_none() {
                has_removed |= self.disk.remove(&path).is_ok();
            }
        }
        has_removed
    }

    /// The parts that lead to a pack, the last one first.
    fn parts_for(&self, entry: PackEntry<'_>) -> impl Iterator<Item = Part<'_>> {
        self.state.patches.iter().enumerate().rev().filter_map(move |(number, patch)| {
            Patch::vouched(patch, self.set_after(number)).ok()?.find(entry.chunk(), entry.locale())
        })
    }

    /// Makes a pack from the latest earlier form of it that the device has.
    fn patch(&self, entry: PackEntry<'_>, shipped: &Path) -> Result<Vec<u8>, BuildError> {
        let (mut parts, mut earlier) = (vec![], None);
        for part in self.parts_for(entry) {
            parts.push(part);
            let Some(digest) = part.base_digest() else { break };
            earlier = map_intact(&self.patched_path(digest), digest).or_else(|| map_pack(shipped, digest));
            if earlier.is_some() {
                break;
            }
        }
        if earlier.is_none() && parts.last().is_none_or(|first| first.base_digest().is_some()) {
            return Err(match shipped.metadata() {
                Ok(_) => BuildError::Pack(shipped.into(), crate::Error::NotInSet),
                Err(error) => BuildError::Io(shipped.into(), error),
            });
        }
        let mut pack: Option<Vec<u8>> = None;
        for part in parts.into_iter().rev() {
            let patched = part.apply_to_vec(pack.as_deref().or(earlier.as_deref()).unwrap_or_default());
            pack = Some(patched.map_err(|error| BuildError::Patch(shipped.into(), error))?);
        }
        pack.filter(|pack| crate::pack::stored_digest(pack) == entry.digest())
            .ok_or_else(|| BuildError::Patch(shipped.into(), Error::WrongResult))
    }
}

impl PackFiles for Overlay {
    fn build_folder(&self) -> &Path {
        &self.base
    }

    fn locate(&self, entry: PackEntry<'_>) -> Result<PathBuf, BuildError> {
        let (shipped, patched) = (path_in(&self.base, entry)?, self.patched_path(entry.digest()));
        if self.parts_for(entry).next().is_none() || map_pack(&shipped, entry.digest()).is_some() {
            return Ok(shipped);
        }
        if map_pack(&patched, entry.digest()).is_none() {
            let pack = self.patch(entry, &shipped)?;
            replace(&*self.disk, &patched, &pack)
                .map_err(|error| BuildError::Write(patched.clone(), error))?;
        }
        Ok(patched)
    }
}

/// The file, if it is a pack that carries this digest.
fn map_pack(path: &Path, digest: Digest) -> Option<Mmap> {
    map_file(path).ok().filter(|map| Pack::open(map).is_ok_and(|pack| pack.digest() == digest))
}

fn map_intact(path: &Path, digest: Digest) -> Option<Mmap> {
    map_pack(path, digest).filter(|map| crate::pack::verify_digest(map).is_ok())
}
