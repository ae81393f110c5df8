//! Puts tables together into packs, and lists a build's packs in its set.

use datac_loader::format::{
    PACK_IS_STREAMED, READERS_FOLLOW_ALIASES, SECTION_GAMEPLAY_HASH, SECTION_ORIGINS, SECTION_READERS,
    SET_MAGIC,
};
use datac_schema::archive::{self, Part, SchemaTables, Section, serialize};
use datac_schema::model::{ChunkId, TableId, TargetId};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::encode::{
    PackFile, RowsHash, described, formulas_section, modded_hash, origins_section, shared_tables, whole_hash,
    whole_part,
};
use crate::project::schema;
use crate::select::{Slice, slices};
use crate::stream::{streamed_hash, streamed_part};

/// `None` if the rows would not fit in a pack.
pub(crate) fn encode_slice(db: &dyn Db, slice: Slice) -> Option<&Part> {
    streamed_part(db, slice).or_else(|| whole_part(db, slice).as_ref())
}

pub(crate) fn table_hash(db: &dyn Db, table: TableId) -> RowsHash {
    streamed_hash(db, table).unwrap_or_else(|| *whole_hash(db, table))
}

/// It is the same for every target, so overrides are left out.
fn gameplay_hash(db: &dyn Db) -> u64 {
    let schema = schema(db);
    let mut tables =
        Vec::from_iter(shared_tables(schema).map(|table| (schema[table].name.id, table_hash(db, table))));
    tables.sort_unstable_by_key(|table| table.0);
    let mut hasher = blake3::Hasher::new();
    for (id, hash) in tables.into_iter().filter(|table| table.1.rows > 0) {
        hasher.update(&id.to_le_bytes()).update(&hash.to_bytes());
    }
    let hash = hasher.finalize();
    u64::from_be_bytes(std::array::from_fn(|position| hash.as_bytes()[position]))
}

/// `None` if it is too large.
#[apply(query)]
pub(crate) fn data_pack(db: &dyn Db, target: TargetId, chunk: ChunkId) -> Option<PackFile> {
    let (schema, (tables, schema_id)) = (schema(db), described(db, target));
    let part =
        |slice: Option<_>| slice.map_or(Some(Part::default()), |slice| encode_slice(db, slice).cloned());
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
