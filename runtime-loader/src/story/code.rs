//! Finds a node's code in the mounted packs, and reads it.

use super::{Story, StoryError};
use crate::Pack;
use crate::bytes::{slice, u32_at, u64_at, usize_at, utf8};
use crate::format::archive::part;
use crate::format::story::NODE_ENTRY_SIZE;
use crate::format::{SECTION_PLURALS, SECTION_STORY};

pub(super) type Outcome<T = ()> = Result<T, StoryError>;

/// Reads on through some bytes. Reading past their end is `BadCode`.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn take(&mut self, count: usize) -> Outcome<&'a [u8]> {
        self.0.split_off(..count).ok_or(StoryError::BadCode)
    }

    pub(super) fn byte(&mut self) -> Outcome<u8> {
        self.0.split_off_first().copied().ok_or(StoryError::BadCode)
    }

    pub(super) fn u32(&mut self) -> Outcome<u32> {
        self.take(4).map(|bytes| u32_at(bytes, 0))
    }

    pub(super) fn u64(&mut self) -> Outcome<u64> {
        self.take(8).map(|bytes| u64_at(bytes, 0))
    }

    /// A count, then that many items of this size.
    pub(super) fn list(&mut self, size: usize) -> Outcome<&'a [u8]> {
        self.u32().and_then(|count| self.take((count as usize).saturating_mul(size)))
    }

    pub(super) fn str(&mut self) -> Outcome<&'a str> {
        self.list(1).map(utf8)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) hash: u64,
    pub(super) title: &'a str,
    /// The variable that counts visits, by title. Empty if they are not counted.
    pub(super) visits: &'a str,
    /// Each place's hash and offset, in order of hash.
    places: &'a [[u8; 8]],
    code: &'a [u8],
    /// Those of the source language.
    pub(super) plurals: &'a [u8],
    pub(super) language: Pack<'a>,
}

impl<'a> Story<'a> {
    pub(super) fn node(self, hash: u64) -> Option<Node<'a>> {
        self.table.parts().find_map(|part| {
            let section = part.entry.section(part::SECTIONS, SECTION_STORY);
            let entries = Reader(section).list(NODE_ENTRY_SIZE).ok()?.as_chunks::<NODE_ENTRY_SIZE>().0;
            let entry = &entries[entries.binary_search_by_key(&hash, |entry| u64_at(entry, 0)).ok()?];
            let mut bytes = Reader(slice(section, usize_at(entry, 8), usize_at(entry, 12))?);
            let (title, visits, places) =
                (bytes.str().ok()?, bytes.str().ok()?, bytes.list(8).ok()?.as_chunks().0);
            let plurals = part.entry.section(part::SECTIONS, SECTION_PLURALS);
            Some(Node { hash, title, visits, places, code: bytes.0, plurals, language: part.mount.language })
        })
    }
}

impl<'a> Node<'a> {
    pub(super) fn at(&self, offset: u32) -> Outcome<Reader<'a>> {
        self.code.get(offset as usize..).map(Reader).ok_or(StoryError::BadCode)
    }

    pub(super) fn place(&self, place: u32) -> Outcome<Reader<'a>> {
        match self.places.binary_search_by_key(&place, |entry| u32_at(entry, 0)) {
            _ if place == 0 => self.at(0),
            Ok(position) => self.at(u32_at(&self.places[position], 4)),
            Err(_) => Err(StoryError::PlaceGone),
        }
    }
}
