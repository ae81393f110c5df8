//! `packs.set`: the list of one build's packs, by digest.

use crate::bytes::{Archived, array, u32_at};
use crate::format::archive::{set, set_entry};
use crate::format::{
    PACK_IS_STREAMED, READERS_FOLLOW_ALIASES, SECTION_GAMEPLAY_HASH, SECTION_READERS, SET_MAGIC,
};
use crate::pack::{check_envelope, root_of, stored_digest};
use crate::{Error, Pack};

/// The contents of `packs.set`. A build writes it last, so a pack that it does not list comes from
/// another build.
#[derive(Clone, Copy)]
pub struct PackSet<'a> {
    root: Archived<'a>,
}

impl<'a> PackSet<'a> {
    /// Checks the header.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        check_envelope(bytes, SET_MAGIC, set::SIZE).map(|()| Self { root: root_of(bytes, set::SIZE) })
    }

    /// The whole file.
    pub fn bytes(self) -> &'a [u8] {
        self.root.archive
    }

    /// The project's `name`.
    pub fn project(self) -> &'a str {
        self.root.str(set::PROJECT)
    }

    /// The target that the build is for.
    pub fn target(self) -> &'a str {
        self.root.str(set::TARGET)
    }

    /// The language of the data packs' own text, if the project names one.
    pub fn source_locale(self) -> Option<&'a str> {
        Some(self.root.str(set::SOURCE_LOCALE)).filter(|locale| !locale.is_empty())
    }

    /// Equal where two builds play alike. It covers what all of the project's targets share, and no text.
    /// A build by a datac that wrote none has none.
    pub fn gameplay_hash(self) -> Option<u64> {
        self.root.section(set::SECTIONS, SECTION_GAMEPLAY_HASH).first_chunk().copied().map(u64::from_le_bytes)
    }

    /// Whether a game that shipped with this build finds a row by an earlier key.
    #[doc(hidden)]
    pub fn follows_aliases(self) -> bool {
        u32_at(self.root.section(set::SECTIONS, SECTION_READERS), 0) & READERS_FOLLOW_ALIASES != 0
    }

    /// Identifies the whole build.
    pub fn digest(self) -> [u8; 32] {
        stored_digest(self.bytes())
    }

    /// Hashes the file and compares the result with its digest.
    #[cfg(feature = "verify")]
    pub fn verify(self) -> Result<(), Error> {
        crate::pack::verify_digest(self.bytes())
    }

    /// Every pack. A chunk comes after those that it needs, and before its language packs.
    pub fn packs(self) -> impl ExactSizeIterator<Item = PackEntry<'a>> + Clone {
        self.root.vec(set::PACKS, set_entry::SIZE).iter().map(PackEntry)
    }

    /// The entry for a chunk's data pack, or for one of its language packs.
    pub fn find(self, chunk: &str, locale: Option<&str>) -> Option<PackEntry<'a>> {
        self.packs().find(|entry| entry.chunk() == chunk && entry.locale() == locale)
    }

    /// Whether the pack belongs to this build. It compares digests and hashes nothing.
    pub fn check(self, pack: Pack<'_>) -> Result<(), Error> {
        match self.find(pack.chunk(), pack.locale()) {
            Some(entry) if entry.digest() == pack.digest() => Ok(()),
            _ => Err(Error::NotInSet),
        }
    }
}

/// One pack of a build. It displays as the pack's file name.
#[derive(Clone, Copy)]
pub struct PackEntry<'a>(Archived<'a>);

impl<'a> PackEntry<'a> {
    /// The chunk that the pack holds or translates.
    pub fn chunk(self) -> &'a str {
        self.0.str(set_entry::CHUNK)
    }

    /// A language pack's locale.
    pub fn locale(self) -> Option<&'a str> {
        Some(self.0.str(set_entry::LOCALE)).filter(|locale| !locale.is_empty())
    }

    /// The pack's size in bytes.
    pub fn size(self) -> usize {
        self.0.usize(set_entry::PACK_SIZE)
    }

    /// Whether the chunk arrives after the game is installed.
    pub fn is_streamed(self) -> bool {
        self.0.u32(set_entry::FLAGS) & PACK_IS_STREAMED != 0
    }

    /// Refuses a name that would lead out of the build's folder.
    #[cfg(any(feature = "std", feature = "store"))]
    pub(crate) fn file_name(self) -> Result<alloc::string::String, Error> {
        Some(alloc::format!("{self}")).filter(|name| !name.contains(['/', '\\', ':'])).ok_or(Error::Damaged)
    }

    /// The pack's digest.
    pub fn digest(self) -> [u8; 32] {
        array(self.0.archive, self.0.at.wrapping_add(set_entry::DIGEST))
    }
}

impl core::fmt::Display for PackEntry<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self.locale() {
            Some(locale) => write!(f, "{}.{locale}.pack", self.chunk()),
            None => write!(f, "{}.pack", self.chunk()),
        }
    }
}
