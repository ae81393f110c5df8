//! Builds a table's key index and secondary indexes.

use std::collections::BTreeMap;

use datac_host::parallel;
use datac_loader::KeyPart;
use datac_loader::format::{
    LOOKUP_DENSE, LOOKUP_HASHED, LOOKUP_NONE, SECTION_ALIASES, fill_key_slots, key_hash, key_slot_count,
};
use datac_schema::archive::{Part, Section};
use datac_schema::model::Type;

use super::describe::kind_of;
use crate::db::Db;
use crate::project::schema;
use crate::select::{Slice, layout};
use crate::tables::{aliases, shipped_aliases};

/// Work on fewer rows than this is not worth a thread.
const ROWS_A_TASK: usize = 16 << 10;

/// Values are read back from `data`, so that an index agrees with what a loader will compare.
pub(crate) fn with_indexes(db: &dyn Db, slice: Slice, row_count: usize, data: Vec<u8>) -> Part {
    let (schema, layout, id, jobs) = (schema(db), layout(db, slice.audience), slice.edition.table, db.jobs());
    let row_layout = layout.of(schema[id].row);
    let stride = row_layout.size;
    let with_kinds = |columns: Vec<(usize, &Type)>| {
        columns.into_iter().map(|(offset, ty)| (offset, kind_of(schema, layout, ty))).collect::<Vec<_>>()
    };
    let read = |row: usize, &(offset, kind): &(usize, _)| KeyPart::read(&data, row * stride + offset, kind);
    let mut part = Part { row_count: row_count as u32, lookup: LOOKUP_NONE, ..Part::default() };

    let key = with_kinds(layout.key_columns(schema, id));
    if !key.is_empty() && row_count > 0 {
        let mut hashes = vec![0; row_count];
        parallel::map(jobs, hashes.chunks_mut(ROWS_A_TASK).enumerate(), |(task, hashes)| {
            let mut parts = Vec::new();
            for (hash, row) in hashes.iter_mut().zip(task * ROWS_A_TASK..) {
                parts.clear();
                parts.extend(key.iter().map(|column| read(row, column)));
                *hash = key_hash(&parts);
            }
        });
        let is_dense = key.len() == 1
            && read(0, &key[0]).as_int().is_some()
            && hashes.is_sorted_by(|a, b| a.wrapping_add(1) == *b);
        if is_dense {
            (part.lookup, part.key_seed) = (LOOKUP_DENSE, hashes[0]);
        } else {
            let mut slots = vec![0; key_slot_count(row_count) * 4];
            while !fill_key_slots(&mut slots, part.key_seed, part.row_count, |row| hashes[row as usize]) {
                part.key_seed += 1;
            }
            (part.lookup, part.key_slots) = (LOOKUP_HASHED, slots.into());
        }
    }
    for position in layout.indexed_fields(schema, id).into_iter().filter(|_| row_count > 0) {
        let columns = with_kinds(layout.columns(schema, id, position));
        let value = |row: u32| columns.iter().map(move |column| read(row as usize, column));
        let order = |&a: &u32, &b: &u32| value(a).partial_cmp(value(b)).unwrap_or(std::cmp::Ordering::Equal);
        let is_optional = matches!(schema.row_fields(id)[position].ty, Type::Optional(_));
        let presence = row_layout.fields.iter().find(|placed| is_optional && placed.position == position);
        let is_there = |&row: &u32| presence.is_none_or(|placed| data[row as usize * stride + placed.offset] != 0);
        let mut sorted = Vec::from_iter((0..part.row_count).filter(is_there));
        parallel::map(jobs, sorted.chunks_mut(row_count.div_ceil(jobs).max(ROWS_A_TASK)), |rows| rows.sort_by(order));
        // This only merges them.
        sorted.sort_by(order);
        part.indexes.push(sorted.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>().into());
    }
    Part { data: data.into(), ..part }
}

/// `rows` are the numbers in the table of those in the pack.
pub(super) fn alias_section(db: &dyn Db, Slice { edition, chunk, .. }: Slice, rows: &[u32]) -> Option<Section> {
    let own =
        aliases(db, edition.table).into_iter().flat_map(|it| &it.all).map(|alias| (alias.hash, alias.row));
    let all = shipped_aliases(db, edition.table, chunk).into_iter().chain(own);
    let entries: BTreeMap<u64, u32> =
        all.filter_map(|(hash, row)| Some((hash, rows.binary_search(&row).ok()? as u32))).collect();
    let bytes =
        entries.iter().flat_map(|(hash, row)| hash.to_le_bytes().into_iter().chain(row.to_le_bytes()));
    (!entries.is_empty()).then(|| Section { tag: SECTION_ALIASES, bytes: bytes.collect() })
}
