//! The index of a large map. Its entries stay in source order, which is all that an older reader knows of.

use datac_loader::KeyPart;
use datac_loader::format::{MAP_INDEX_ENTRY_SIZE, SECTION_MAP_INDEXES, key_hash, map_hash};
use datac_schema::archive::Section;
use datac_schema::model::{LinkTarget, Plain, Schema, Type};

use crate::link::LinkedSlot;

/// Whether a stored key of this type is sure to hash as the key that a game asks for.
pub(super) fn can_index(schema: &Schema, key: &Type) -> bool {
    match key {
        Type::Plain(Plain::Int(_)) | Type::String | Type::Enum(_) => true,
        Type::Link(link) => !matches!(schema[*link].to, LinkTarget::Local { .. }),
        _ => false,
    }
}

/// Each key's hash above its entry's number, in order.
pub(super) fn index<'a>(
    schema: &Schema,
    ty: &Type,
    keys: impl Iterator<Item = (u32, LinkedSlot<'a>)>,
) -> Vec<u64> {
    let part = |value: LinkedSlot<'a>, ty: &Type| match ty {
        Type::String => KeyPart::from(value.str()),
        Type::Enum(id) => schema[*id].members[value.bits() as usize].value.into(),
        _ => value.bits().into(),
    };
    let hash = |key: LinkedSlot<'a>| match ty {
        Type::Link(link) => key_hash(&Vec::from_iter(
            schema[*link].key.iter().enumerate().map(|(at, ty)| part(key.key_part(at), ty)),
        )),
        _ => key_hash(&[part(key, ty)]),
    };
    let mut index =
        Vec::from_iter(keys.map(|(number, key)| u64::from(map_hash(hash(key))) << 32 | u64::from(number)));
    index.sort_unstable();
    index
}

/// Sorts the list of a table's indexed maps, which lies at `start` in its data, and gives the section that leads to it.
pub(super) fn section(list: &mut [u8], start: usize) -> Option<Section> {
    let (maps, _) = list.as_chunks_mut::<MAP_INDEX_ENTRY_SIZE>();
    maps.sort_unstable_by_key(|map| map.first_chunk().map(|&entries| u32::from_le_bytes(entries)));
    let bytes = [start, maps.len()].map(|number| (number as u32).to_le_bytes()).concat();
    (!maps.is_empty()).then_some(Section { tag: SECTION_MAP_INDEXES, bytes })
}
