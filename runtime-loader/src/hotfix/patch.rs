//! A verified patch, and applying its parts.

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use super::format::program::{Machine, PIECE_SIZE};
use super::format::{Digest, NO_BASE, PATCH_MAGIC, Reader, Signed};
use super::{Error, PublicKey};
use crate::format::{DIGEST_SIZE, MAX_PACK_SIZE};
use crate::pack::stored_digest;
use crate::{Pack, PackSet};

/// A patch whose signature has been checked: one part for `packs.set`, and one for each changed pack.
#[derive(Clone, Copy)]
pub struct Patch<'a> {
    rank: usize,
    set: Part<'a>,
    packs: Reader<'a>,
}

impl<'a> Patch<'a> {
    /// Checks that one of `keys` signed these very bytes, and that they patch the build that `base`
    /// lists. The keys run from the lowest rank to the highest.
    pub fn verify(bytes: &'a [u8], keys: &[PublicKey], base: PackSet<'_>) -> Result<Self, Error> {
        let signed = Signed::open(bytes, PATCH_MAGIC)?;
        let rank = signed.verify(keys)?;
        Self::read(signed, base).map(|patch| Self { rank, ..patch })
    }

    /// For a patch that a verified index vouches for by its hash.
    #[cfg(feature = "alloc")]
    pub(super) fn vouched(bytes: &'a [u8], base: PackSet<'_>) -> Result<Self, Error> {
        Self::read(Signed::open(bytes, PATCH_MAGIC)?, base)
    }

    fn read(signed: Signed<'a>, base: PackSet<'_>) -> Result<Self, Error> {
        let mut body = Reader::new(signed.body);
        if body.text()? != base.project() {
            return Err(Error::OtherProject);
        }
        if body.text()? != base.target() {
            return Err(Error::OtherTarget);
        }
        let patch = Self { rank: 0, set: Part::read(&mut body)?, packs: body };
        while !body.is_empty() {
            Part::read(&mut body)?;
        }
        if *patch.set.base == base.digest() { Ok(patch) } else { Err(Error::OtherBase) }
    }

    /// The position among the keys of the highest that signed. To retire the lower ones, remember it
    /// and pass only the keys from there on.
    pub fn rank(self) -> usize {
        self.rank
    }

    /// The part that makes the new `packs.set`, which is the base of the next patch.
    pub fn set(self) -> Part<'a> {
        self.set
    }

    /// The part of each pack that changes or is new.
    pub fn parts(self) -> impl Iterator<Item = Part<'a>> + Clone {
        let mut rest = self.packs;
        core::iter::from_fn(move || Part::read(&mut rest).ok())
    }

    /// The part for a chunk's data pack, or for one of its language packs. An unchanged pack has none.
    pub fn find(self, chunk: &str, locale: Option<&str>) -> Option<Part<'a>> {
        self.parts().find(|part| part.chunk() == chunk && part.locale() == locale)
    }
}

/// What turns one file of the old build into that of the new.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    chunk: &'a str,
    locale: &'a str,
    base: &'a Digest,
    result: &'a Digest,
    size: usize,
    program_size: usize,
    buffer_size: usize,
    deflated: &'a [u8],
}

impl<'a> Part<'a> {
    fn read(body: &mut Reader<'a>) -> Result<Self, Error> {
        let (chunk, locale, base, result) = (body.text()?, body.text()?, body.array()?, body.array()?);
        let (size, program_size, pieces) = (body.size()?, body.size()?, body.size()?);
        let buffer_size = pieces
            .checked_mul(PIECE_SIZE)
            .and_then(|map_size| map_size.checked_add(program_size)?.checked_add(size))
            .filter(|_| (DIGEST_SIZE..=MAX_PACK_SIZE).contains(&size))
            .ok_or(Error::Damaged)?;
        Ok(Self { chunk, locale, base, result, size, program_size, buffer_size, deflated: body.bytes()? })
    }

    /// The chunk that the pack holds or translates. It is empty for `packs.set`.
    pub fn chunk(self) -> &'a str {
        self.chunk
    }

    /// A language pack's locale.
    pub fn locale(self) -> Option<&'a str> {
        Some(self.locale).filter(|locale| !locale.is_empty())
    }

    /// The digest of the file that it patches. A pack that the old build lacks has none.
    pub fn base_digest(self) -> Option<[u8; 32]> {
        Some(*self.base).filter(|digest| *digest != NO_BASE)
    }

    /// The digest of the file that it makes.
    pub fn result_digest(self) -> [u8; 32] {
        *self.result
    }

    /// The size of the file that it makes.
    pub fn result_size(self) -> usize {
        self.size
    }

    /// What [`apply`](Self::apply) needs: room for the result, and a little to work in.
    pub fn buffer_size(self) -> usize {
        self.buffer_size
    }

    /// Writes the new file at the start of `buffer`, checks it against its digest and returns it.
    /// `base` is the old file, or empty for a new pack.
    pub fn apply<'b>(self, base: &[u8], buffer: &'b mut [u8]) -> Result<&'b [u8], Error> {
        if stored_digest(base) != *self.base {
            return Err(Error::OtherBase);
        }
        let buffer = buffer.get_mut(..self.buffer_size).ok_or(Error::BufferTooSmall)?;
        let (result, work) = buffer.split_at_mut(self.size);
        let (program, map) = work.split_at_mut(self.program_size);
        let flags = TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
        let inflated = decompress(&mut DecompressorOxide::new(), self.deflated, program, 0, flags);
        if inflated != (TINFLStatus::Done, self.deflated.len(), program.len()) {
            return Err(Error::Damaged);
        }

        let (body, digest) = result.split_at_mut(self.size - DIGEST_SIZE);
        body.fill(0);
        Machine::default().run(program, base, body, map)?;
        if blake3::hash(body) != *self.result {
            return Err(Error::WrongResult);
        }
        digest.copy_from_slice(self.result);
        let opened = match self.chunk {
            "" => PackSet::open(result).map(drop),
            _ => Pack::open(result).map(drop),
        };
        match opened {
            Ok(()) => Ok(result),
            Err(crate::Error::TooNew) => Err(Error::TooNew),
            Err(_) => Err(Error::Damaged),
        }
    }

    /// Applies the part into a buffer of its own (feature `std` or `store`).
    #[cfg(feature = "alloc")]
    pub fn apply_to_vec(self, base: &[u8]) -> Result<alloc::vec::Vec<u8>, Error> {
        let mut buffer = alloc::vec::Vec::new();
        buffer.try_reserve_exact(self.buffer_size).map_err(|_| Error::BufferTooSmall)?;
        buffer.resize(self.buffer_size, 0);
        self.apply(base, &mut buffer)?;
        buffer.truncate(self.size);
        Ok(buffer)
    }
}
