//! A finished build, and the mods to link onto it. It stays the same for as long as its database lives.

use std::sync::Arc;

use datac_schema::archive::{Part, Root, Set, SharedBytes, deserialize};

pub struct Shipped {
    pub(crate) set: Set,
    packs: Vec<Root>,
    /// Each mod's project file.
    pub(crate) mods: Vec<Arc<str>>,
}

impl Shipped {
    /// From the bytes of `packs.set` and of the packs that are present. `None` if one is damaged.
    pub fn new(set: SharedBytes, packs: impl Iterator<Item = SharedBytes>) -> Option<Self> {
        Some(Self {
            set: deserialize(set)?,
            packs: packs.map(deserialize).collect::<Option<_>>()?,
            mods: Vec::new(),
        })
    }

    /// A data pack has no locale.
    pub(crate) fn pack(&self, chunk: &str, locale: Option<&str>) -> Option<&Root> {
        let locale = locale.unwrap_or_default().as_bytes();
        self.packs.iter().find(|pack| pack.chunk == chunk.as_bytes() && pack.locale == locale)
    }

    /// `position` is the table's among those that the build has.
    pub(crate) fn part(&self, chunk: &str, position: usize) -> Option<&Part> {
        self.pack(chunk, None)?.parts.get(position)
    }
}
