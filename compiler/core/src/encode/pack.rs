//! Puts tables together into packs, and lists a build's packs in its set.

use datac_loader::format::{
    BASE_CHUNK, DIGEST_SIZE, HEADER_SIZE, MAX_PACK_SIZE, PACK_IS_STREAMED, PACK_MAGIC,
    READERS_FOLLOW_ALIASES, SECTION_GAMEPLAY_HASH, SECTION_ORIGINS, SECTION_READERS, SET_MAGIC, VERSION,
};
use datac_schema::archive::{self, Part, SchemaTables, Section, SharedBytes, serialize};
use datac_schema::model::{ChunkId, TargetId};

use super::describe::describe;
use super::gameplay::modded_hash;
use super::layers::{formulas_section, origins_section};
use super::{encode_slice, gameplay_hash};
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::schema;
use crate::select::{layout, slices};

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
    fn seal(magic: [u8; 8], archive: Vec<SharedBytes>, jobs: usize) -> Option<Self> {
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

/// `None` if it is too large.
#[apply(query)]
pub(crate) fn data_pack(db: &dyn Db, target: TargetId, chunk: ChunkId) -> Option<PackFile> {
    let (schema, (tables, schema_id)) = (schema(db), described(db, target));
    let part =
        |slice: Option<_>| slice.map_or(Some(Part::default()), |slice| encode_slice(db, slice).clone());
    let shipped = db.shipped().and_then(|shipped| shipped.pack(&schema[chunk].name, None));
    let pack = archive::Root {
        schema_id: *schema_id,
        project: schema.name.clone().into(),
        chunk: schema[chunk].name.clone().into(),
        needs: schema[chunk].needs.iter().map(|&needed| schema[needed].name.clone().into()).collect(),
        parts: slices(db, target, chunk).map(part).collect::<Option<_>>()?,
        schema: if chunk == ChunkId::BASE { tables.clone() } else { SchemaTables::default() },
        chunk_order: shipped.map_or(chunk.0, |pack| pack.chunk_order),
        ..archive::Root::default()
    };
    timed(db, Stage::Hash, &schema[chunk].name, || PackFile::of_root(&pack, db.jobs()))
}

/// `packs` are in the order that they can be mounted in, each with its chunk and locale.
pub(crate) fn set_file(
    db: &dyn Db,
    target: TargetId,
    packs: &[(ChunkId, Option<&str>, &PackFile)],
) -> Option<Vec<u8>> {
    let schema = schema(db);
    let entry = |&(chunk, locale, pack): &(ChunkId, Option<&str>, &PackFile)| archive::SetEntry {
        chunk: schema[chunk].name.clone().into(),
        locale: locale.unwrap_or_default().into(),
        size: pack.size as u32,
        flags: if schema[chunk].streamed { PACK_IS_STREAMED } else { 0 },
        digest: pack.digest,
    };
    let set = archive::Set {
        project: schema.name.clone().into(),
        target: db.shipped().map_or_else(|| schema[target].name.clone().into(), |it| it.set.target.clone()),
        source_locale: schema
            .locales
            .as_ref()
            .map(|locales| locales.source.clone())
            .unwrap_or_default()
            .into(),
        packs: packs.iter().map(entry).collect(),
        sections: set_sections(db, target),
    };
    Some(
        PackFile::seal(SET_MAGIC, serialize(&set).ok()?, 1)?
            .pieces
            .iter()
            .flat_map(|piece| piece.iter().copied())
            .collect(),
    )
}

fn set_sections(db: &dyn Db, target: TargetId) -> Vec<Section> {
    let mut sections = Vec::new();
    if let Some(shipped) = db.shipped() {
        sections.clone_from(&shipped.set.sections);
        for hash in sections.iter_mut().filter(|section| section.tag == SECTION_GAMEPLAY_HASH) {
            hash.bytes = modded_hash(db, &hash.bytes);
        }
    } else {
        sections.push(Section { tag: SECTION_GAMEPLAY_HASH, bytes: gameplay_hash(db).to_le_bytes().into() });
        sections.push(Section { tag: SECTION_READERS, bytes: READERS_FOLLOW_ALIASES.to_le_bytes().into() });
        sections.extend(formulas_section(db, target));
    }
    let earlier = sections.extract_if(.., |section| section.tag == SECTION_ORIGINS).last();
    sections.extend(origins_section(db, target, earlier.as_ref()));
    sections
}
