//! A pack's envelope, and the schema that it carries.

use datac_loader::format::{BASE_CHUNK, DIGEST_SIZE, HEADER_SIZE, MAX_PACK_SIZE, PACK_MAGIC, VERSION};
use datac_schema::archive::{self, Part, SchemaTables, SharedBytes, serialize};
use datac_schema::model::TargetId;

use super::describe::describe;
use crate::db::{Db, apply, query};
use crate::project::schema;
use crate::select::layout;

/// A whole file, as pieces that it may share with others.
#[derive(Clone, PartialEq, Eq)]
pub struct PackFile {
    pub pieces: Vec<SharedBytes>,
    pub size: usize,
    /// Of all but the last 32 bytes, which hold it.
    pub digest: [u8; 32],
    /// Of the whole file.
    pub hash: blake3::Hash,
}

impl PackFile {
    pub(crate) fn seal(magic: [u8; 8], archive: Vec<SharedBytes>, jobs: usize) -> Option<Self> {
        let size = HEADER_SIZE + archive.iter().map(|piece| piece.len()).sum::<usize>() + DIGEST_SIZE;
        let required_features = 0_u32;
        let header = [
            &magic[..],
            &VERSION.to_le_bytes(),
            &required_features.to_le_bytes(),
            &(size as u64).to_le_bytes(),
        ]
        .concat();
        let mut pieces: Vec<SharedBytes> = std::iter::once(header.into()).chain(archive).collect();
        let (digest, hash) = datac_host::fingerprint::hash_with_digest(&pieces, jobs);
        pieces.push(digest.to_vec().into());
        (size <= MAX_PACK_SIZE).then_some(Self { pieces, size, digest, hash })
    }

    /// `None` if it is too large.
    pub(crate) fn of_root(root: &archive::Root, jobs: usize) -> Option<Self> {
        /// More than the schema and the list of tables can take.
        const MARGIN: usize = 64 << 20;
        if root.parts.iter().map(part_size).sum::<usize>() > MAX_PACK_SIZE - MARGIN {
            return None;
        }
        Self::seal(PACK_MAGIC, serialize(root).ok()?, jobs)
    }
}

pub(crate) fn part_size(part: &Part) -> usize {
    part.data.len() + part.key_slots.len() + part.indexes.iter().map(|index| index.len()).sum::<usize>()
}

/// The schema, and a hash of it that all the packs of a build carry.
#[apply(query)]
pub(crate) fn described(db: &dyn Db, target: TargetId) -> (SchemaTables, u64) {
    // A kit gives its types the game's layout, and not the game's ids.
    if let Some(base) = db.shipped().and_then(|shipped| shipped.pack(BASE_CHUNK, None)) {
        return (base.schema.clone(), base.schema_id);
    }
    let tables = describe(schema(db), layout(db, target));
    let mut hasher = blake3::Hasher::new();
    serialize(&tables).unwrap_or_default().iter().for_each(|piece| _ = hasher.update(piece));
    (tables, u64::from_le_bytes(std::array::from_fn(|position| hasher.finalize().as_bytes()[position])))
}
