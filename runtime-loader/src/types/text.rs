//! Text that players read, in the mounted language.

use core::cmp::Ordering;
use core::fmt;

use crate::Pack;
use crate::bytes::{pooled, u64_at, utf8};
use crate::format::TRANSLATION_SIZE;
use crate::format::archive::part;

/// A `text` value. It displays in the language that is mounted on its chunk.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    source: &'a [u8],
    id: u64,
    engine_key: &'a [u8],
    language: Pack<'a>,
}

impl<'a> Text<'a> {
    #[inline]
    pub(crate) fn new(source: &'a [u8], id: u64, engine_key: &'a [u8], language: Pack<'a>) -> Self {
        Self { source, id, engine_key, language }
    }

    /// Text that reads the same in every language.
    pub const fn untranslated(text: &'a str) -> Self {
        Self { source: text.as_bytes(), id: 0, engine_key: &[], language: Pack::NONE }
    }

    /// The translation, or the source text where there is none.
    pub fn as_str(self) -> &'a str {
        utf8(self.translation().unwrap_or(self.source))
    }

    /// The text in the source language.
    pub fn source(self) -> &'a str {
        utf8(self.source)
    }

    /// A hash of the text's stable key. Text that is never translated has none.
    pub fn id(self) -> Option<u64> {
        Some(self.id).filter(|&id| id != 0)
    }

    /// The key that the text had in Unreal, as `namespace,key` or `table,key`.
    pub fn engine_key(self) -> Option<&'a str> {
        Some(utf8(self.engine_key)).filter(|key| !key.is_empty())
    }

    pub(crate) fn translation(self) -> Option<&'a [u8]> {
        let (id, translations) = (self.id()?, self.language.parts().get(0)?);
        let data = translations.bytes(part::DATA);
        let (mut low, mut high) = (0, translations.usize(part::ROW_COUNT).min(data.len() / TRANSLATION_SIZE));
        while low < high {
            let middle = low + (high - low) / 2;
            match u64_at(data, middle * TRANSLATION_SIZE).cmp(&id) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(pooled(data, middle * TRANSLATION_SIZE + 8)),
            }
        }
        None
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl PartialEq<&str> for Text<'_> {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}
