//! The mounted packs of one build, seen as one set of tables.

use crate::format::BASE_CHUNK;
use crate::format::archive::root;
use crate::schema::Schema;
use crate::{Error, Pack, Table};

/// How many chunks can be mounted at once.
pub const MAX_MOUNTS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Mount<'a> {
    pub(crate) data: Pack<'a>,
    pub(crate) language: Pack<'a>,
}

impl Mount<'_> {
    pub(crate) const NONE: Self = Self { data: Pack::NONE, language: Pack::NONE };
}

/// The mounted chunks of one build. A table shows the rows of them all.
#[derive(Clone)]
pub struct Database<'a> {
    /// In the order that the project declares its chunks, whatever order they were mounted in.
    mounts: [Mount<'a>; MAX_MOUNTS],
    mount_count: usize,
}

impl<'a> Database<'a> {
    pub(crate) const CLOSED: Self = Self { mounts: [Mount::NONE; MAX_MOUNTS], mount_count: 0 };

    /// Opens `base.pack`, which holds the schema of the whole build.
    pub fn open(base: &'a [u8]) -> Result<Self, Error> {
        let data = Pack::open(base)?;
        let root = data.root();
        if root.bytes(root::CHUNK) != BASE_CHUNK.as_bytes() || !root.bytes(root::LOCALE).is_empty() {
            return Err(Error::NotBase);
        }
        let mut mounts = [Mount::NONE; MAX_MOUNTS];
        mounts[0].data = data;
        Ok(Self { mounts, mount_count: 1 })
    }

    /// Mounts a chunk's data pack, after the chunks that it needs. Or mounts a language pack on its
    /// chunk, in place of the language that the chunk had.
    pub fn mount(&mut self, bytes: &'a [u8]) -> Result<(), Error> {
        let pack = Pack::open(bytes)?;
        let base = self.mounts[0].data;
        if pack.project() != base.project() {
            return Err(Error::Mismatched);
        }
        if !pack.root().bytes(root::LOCALE).is_empty() {
            let position = self.position(pack.chunk()).ok_or(Error::NotMounted)?;
            self.mounts[position].language = pack;
            return Ok(());
        }
        if pack.root().u64(root::SCHEMA_ID) != base.root().u64(root::SCHEMA_ID) {
            return Err(Error::Mismatched);
        }
        if self.is_mounted(pack.chunk()) {
            return Err(Error::AlreadyMounted);
        }
        if !pack.needs().all(|chunk| self.is_mounted(chunk)) {
            return Err(Error::NeedsChunk);
        }
        if self.mount_count == MAX_MOUNTS {
            return Err(Error::TooManyMounts);
        }
        let order = |pack: Pack<'_>| pack.root().u32(root::CHUNK_ORDER);
        let position = 1 + self.packs().skip(1).take_while(|&other| order(other) <= order(pack)).count();
        self.mounts.copy_within(position..self.mount_count, position + 1);
        self.mounts[position] = Mount { data: pack, ..Mount::NONE };
        self.mount_count += 1;
        Ok(())
    }

    /// Unmounts a chunk and its language pack.
    pub fn unmount(&mut self, chunk: &str) -> Result<(), Error> {
        let position = self.position(chunk).ok_or(Error::NotMounted)?;
        if position == 0 || self.packs().any(|pack| pack.needs().any(|needed| needed == chunk)) {
            return Err(Error::StillNeeded);
        }
        self.mounts.copy_within(position + 1..self.mount_count, position);
        self.mount_count -= 1;
        Ok(())
    }

    /// Unmounts every language pack, so that text reads in the source language.
    pub fn unmount_languages(&mut self) {
        for mount in &mut self.mounts {
            mount.language = Pack::NONE;
        }
    }

    /// Whether the chunk is mounted.
    pub fn is_mounted(&self, chunk: &str) -> bool {
        self.position(chunk).is_some()
    }

    /// The mounted data packs, `base` first.
    pub fn packs(&self) -> impl ExactSizeIterator<Item = Pack<'a>> {
        self.mounts().iter().map(|mount| mount.data)
    }

    /// The build's description of itself.
    #[inline]
    pub fn schema(&self) -> Schema<'a> {
        Schema::of(self.mounts[0].data)
    }

    /// The table with this name, or with this first name if it has been renamed.
    pub fn table(&self, name: &str) -> Option<Table<'_>> {
        self.tables().find(|table| table.info().name() == name).or_else(|| {
            let id = crate::format::name_id(name);
            self.tables().find(|table| table.info().id() == id)
        })
    }

    /// Every table, in the order that the project declares them.
    pub fn tables(&self) -> impl ExactSizeIterator<Item = Table<'_>> {
        (0..self.schema().tables().len()).map(|index| Table::new(self, index))
    }

    #[inline]
    pub(crate) fn mounts(&self) -> &[Mount<'a>] {
        self.mounts.get(..self.mount_count).unwrap_or_default()
    }

    fn position(&self, chunk: &str) -> Option<usize> {
        self.packs().position(|pack| pack.chunk() == chunk)
    }
}
