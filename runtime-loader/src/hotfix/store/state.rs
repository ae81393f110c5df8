//! The one file that says what a store holds. Replacing it is what installs a version.

use alloc::string::String;
use alloc::vec::Vec;

use crate::hotfix::format::{Digest, Reader, Writer};
use crate::hotfix::{Error, PublicKey};

#[allow(missing_docs)]
pub const STATE_FILE: &str = "hotfix.state";
const MAGIC: [u8; 8] = *b"DATACSTO";
/// Apart from that of patches, as a device that cannot read its state forgets its floors and retired keys.
const VERSION: u64 = 1;

#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct State {
    /// Where the shipped build lay at the last update, for tools.
    pub(crate) base_folder: String,
    pub(super) base: Digest,
    pub(super) version: usize,
    /// One for each channel that the store has followed, the current one last.
    pub(super) floors: Vec<Floor>,
    /// The last index that was accepted, and the transport's validator for it, or else nothing.
    pub(super) index: Vec<u8>,
    pub(super) validator: String,
    /// The patches that lead from the base to the version. They are kept for packs that arrive later.
    pub(super) patches: Vec<Vec<u8>>,
}

/// What the next index of a channel must not fall below.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Floor {
    pub(super) channel: String,
    pub(super) signer: PublicKey,
    pub(super) serial: u64,
    pub(super) version: usize,
}

impl State {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Error> {
        crate::pack::verify_digest(bytes).map_err(|_| Error::Damaged)?;
        let file = &mut Reader::new(bytes.strip_prefix(&MAGIC).ok_or(Error::WrongKind)?);
        if file.number()? != VERSION {
            return Err(Error::TooNew);
        }
        Ok(Self {
            base_folder: file.text()?.into(),
            base: *file.array()?,
            version: file.size()?,
            floors: file.list(|file| {
                let (channel, signer) = (file.text()?.into(), PublicKey::from_bytes(*file.array()?));
                Ok(Floor { channel, signer, serial: file.number()?, version: file.size()? })
            })?,
            index: file.bytes()?.into(),
            validator: file.text()?.into(),
            patches: file.list(|file| Ok(file.bytes()?.into()))?,
        })
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut file = Writer::default();
        file.raw(&MAGIC).number(VERSION).text(&self.base_folder).raw(&self.base).size(self.version);
        file.list(&self.floors, |file, floor| {
            file.text(&floor.channel).raw(&floor.signer.to_bytes()).number(floor.serial).size(floor.version)
        });
        file.bytes(&self.index).text(&self.validator).list(&self.patches, |file, patch| file.bytes(patch));
        let digest = blake3::hash(&file.0);
        file.raw(digest.as_bytes());
        file.0
    }

    /// Version 0 of another base. Retired keys stay retired.
    pub(super) fn moved_to(self, base: Digest) -> Self {
        let floors = self.floors.into_iter().map(|floor| Floor { serial: 0, version: 0, ..floor }).collect();
        Self { base, floors, ..Self::default() }
    }
}
