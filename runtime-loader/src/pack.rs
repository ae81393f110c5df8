//! One pack: its envelope, and the rows that it holds for each table.

use crate::Error;
use crate::bytes::{Archived, ArchivedVec, array, u32_at, u64_at};
use crate::format::archive::{VEC_SIZE, part, root};
use crate::format::{DIGEST_SIZE, HEADER_SIZE, MAX_PACK_SIZE, PACK_MAGIC, VERSION};

/// The bytes of one `.pack` file, at any alignment.
#[derive(Clone, Copy)]
pub struct Pack<'a> {
    bytes: &'a [u8],
}

impl<'a> Pack<'a> {
    pub(crate) const NONE: Self = Self { bytes: &[] };

    /// Checks the header. It reads nothing else.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        check_envelope(bytes, PACK_MAGIC, root::SIZE).map(|()| Self { bytes })
    }

    /// The whole file.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The project's `name`.
    pub fn project(self) -> &'a str {
        self.root().str(root::PROJECT)
    }

    /// The chunk that the pack holds or translates.
    pub fn chunk(self) -> &'a str {
        self.root().str(root::CHUNK)
    }

    /// A language pack's locale. A data pack has none.
    pub fn locale(self) -> Option<&'a str> {
        Some(self.root().str(root::LOCALE)).filter(|locale| !locale.is_empty())
    }

    /// The chunks that must be mounted before this one.
    pub fn needs(self) -> impl Iterator<Item = &'a str> {
        self.root().vec(root::NEEDS, VEC_SIZE).iter().map(|name| name.str(0))
    }

    /// The digest that the pack carries, which identifies its contents.
    pub fn digest(self) -> [u8; 32] {
        stored_digest(self.bytes)
    }

    /// Hashes the whole pack and compares the result with its digest.
    #[cfg(feature = "verify")]
    pub fn verify(self) -> Result<(), Error> {
        verify_digest(self.bytes)
    }

    #[inline]
    pub(crate) fn root(self) -> Archived<'a> {
        root_of(self.bytes, root::SIZE)
    }

    #[inline]
    pub(crate) fn parts(self) -> ArchivedVec<'a> {
        self.root().vec(root::PARTS, part::SIZE)
    }
}

pub(crate) fn check_envelope(bytes: &[u8], magic: [u8; 8], root_size: usize) -> Result<(), Error> {
    if !bytes.starts_with(&magic) {
        Err(Error::NotAPack)
    } else if bytes.len() < HEADER_SIZE {
        Err(Error::WrongSize)
    } else if u32_at(bytes, 8) != VERSION || u32_at(bytes, 12) != 0 {
        Err(Error::TooNew)
    } else if u64_at(bytes, 16) != bytes.len() as u64
        || !(HEADER_SIZE + root_size + DIGEST_SIZE..=MAX_PACK_SIZE).contains(&bytes.len())
    {
        Err(Error::WrongSize)
    } else {
        Ok(())
    }
}

/// rkyv writes the root last, just before the digest.
#[inline]
pub(crate) fn root_of(bytes: &[u8], root_size: usize) -> Archived<'_> {
    Archived { archive: bytes, at: bytes.len().saturating_sub(DIGEST_SIZE + root_size) }
}

pub(crate) fn stored_digest(bytes: &[u8]) -> [u8; 32] {
    array(bytes, bytes.len().saturating_sub(DIGEST_SIZE))
}

#[cfg(feature = "verify")]
pub(crate) fn verify_digest(bytes: &[u8]) -> Result<(), Error> {
    match bytes.split_last_chunk::<DIGEST_SIZE>() {
        Some((body, digest)) if blake3::hash(body) == *digest => Ok(()),
        _ => Err(Error::Damaged),
    }
}
