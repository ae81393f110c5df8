//! One version's packs: the shipped ones that are unchanged, and patched copies of the rest.

use alloc::boxed::Box;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::state::State;
use super::{Fault, FileBytes, Files, StoreFile};
use crate::format::SET_FILE;
use crate::hotfix::format::{Digest, Hex};
use crate::hotfix::{Error, Part, Patch};
use crate::pack::{stored_digest, verify_digest};
use crate::{Pack, PackEntry, PackSet};

/// A patched file is named by its digest and this.
pub(super) const PATCHED: &str = ".patched";

/// It holds its patches, so a match that outlasts its version can still mount a chunk.
#[derive(Clone)]
pub(super) struct Overlay {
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

    /// Where the version's `packs.set` lies. It is written first if need be.
    pub(super) async fn locate_set<F: Files>(&self, files: &mut F) -> Result<StoreFile, Fault<F::Error>> {
        if self.state.patches.is_empty() {
            return Ok(StoreFile::Shipped(SET_FILE.into()));
        }
        let (set, file) = (self.set().bytes(), patched_file(self.set().digest()));
        if !matches!(files.read(&file).await, Ok(Some(stored)) if (*stored).as_ref() == set) {
            replace(files, &file, set).await?;
        }
        Ok(file)
    }

    /// Where a pack lies, once it is patched if need be. Its bytes come too if they had to be read.
    pub(super) async fn locate<F: Files>(
        &self,
        files: &mut F,
        entry: PackEntry<'_>,
    ) -> Result<(StoreFile, Option<FileBytes>), Fault<F::Error>> {
        let name =
            entry.file_name().map_err(|error| Fault::Pack(StoreFile::Shipped(SET_FILE.into()), error))?;
        let (shipped, patched) = (StoreFile::Shipped(name), patched_file(entry.digest()));
        if self.parts_for(entry).next().is_none() {
            return Ok((shipped, None));
        }
        for file in [&patched, &shipped] {
            if let Ok(bytes) = read_pack(files, file, entry.digest()).await {
                return Ok((file.clone(), Some(bytes)));
            }
        }
        let pack = self.patch(files, entry, shipped).await?;
        replace(files, &patched, &pack).await?;
        Ok((patched, Some(Box::new(pack))))
    }

    /// Patches each changed pack that the device holds, one at a time.
    pub(super) async fn patch_all<F: Files>(&self, files: &mut F) -> Result<(), Fault<F::Error>> {
        self.locate_set(files).await?;
        for entry in self.set().packs() {
            match self.locate(files, entry).await {
                Err(fault) if fault.is_absence() && (entry.is_streamed() || entry.locale().is_some()) => {}
                located => drop(located?),
            }
        }
        Ok(())
    }

    /// Removes the patched packs that have decayed on the disk, so that they are made again. True if any had.
    pub(super) async fn remove_damaged(&self, files: &mut impl Files) -> bool {
        let mut has_removed = false;
        for entry in self.set().packs().filter(|&entry| self.parts_for(entry).next().is_some()) {
            let file = patched_file(entry.digest());
            if !matches!(read_intact(files, &file, entry.digest()).await, Ok(_) | Err(Fault::Absent(_))) {
                has_removed |= files.remove(file.name()).await.is_ok();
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
    async fn patch<F: Files>(
        &self,
        files: &mut F,
        entry: PackEntry<'_>,
        shipped: StoreFile,
    ) -> Result<Vec<u8>, Fault<F::Error>> {
        let (mut parts, mut earlier) = (vec![], Ok(None));
        for part in self.parts_for(entry) {
            parts.push(part);
            earlier = match part.base_digest() {
                None => Ok(None),
                Some(digest) => match read_intact(files, &patched_file(digest), digest).await {
                    Ok(bytes) => Ok(Some(bytes)),
                    Err(_) => read_pack(files, &shipped, digest).await.map(Some),
                },
            };
            if earlier.is_ok() {
                break;
            }
        }
        let mut pack: FileBytes = earlier?.unwrap_or_else(|| Box::new([]));
        let apply = |part: Part<'_>, base: &FileBytes| {
            part.apply_to_vec((**base).as_ref()).map_err(|error| Fault::Patch(shipped.clone(), error))
        };
        for &part in parts[1..].iter().rev() {
            pack = Box::new(apply(part, &pack)?);
        }
        Some(apply(parts[0], &pack)?)
            .filter(|pack| stored_digest(pack) == entry.digest())
            .ok_or(Fault::Patch(shipped, Error::WrongResult))
    }
}

pub(super) fn patched_file(digest: Digest) -> StoreFile {
    StoreFile::Stored(format!("{}{PATCHED}", Hex(&digest)))
}

pub(super) async fn read<F: Files>(
    files: &mut F,
    file: &StoreFile,
) -> Result<Option<FileBytes>, Fault<F::Error>> {
    files.read(file).await.map_err(|error| Fault::Read(file.clone(), error))
}

pub(super) async fn replace<F: Files>(
    files: &mut F,
    file: &StoreFile,
    bytes: &[u8],
) -> Result<(), Fault<F::Error>> {
    files.replace(file.name(), bytes).await.map_err(|error| Fault::Write(file.clone(), error))
}

/// The file, if it is a pack that carries this digest.
pub(super) async fn read_pack<F: Files>(
    files: &mut F,
    file: &StoreFile,
    digest: Digest,
) -> Result<FileBytes, Fault<F::Error>> {
    let bytes = read(files, file).await?.ok_or_else(|| Fault::Absent(file.clone()))?;
    let error = match Pack::open((*bytes).as_ref()) {
        Ok(pack) if pack.digest() == digest => return Ok(bytes),
        Err(error) if error.is_absence() => error,
        _ => crate::Error::NotInSet,
    };
    Err(Fault::Pack(file.clone(), error))
}

async fn read_intact<F: Files>(
    files: &mut F,
    file: &StoreFile,
    digest: Digest,
) -> Result<FileBytes, Fault<F::Error>> {
    let bytes = read_pack(files, file, digest).await?;
    verify_digest((*bytes).as_ref()).map_err(|error| Fault::Pack(file.clone(), error))?;
    Ok(bytes)
}
