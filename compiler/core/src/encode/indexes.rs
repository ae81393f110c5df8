//! Builds a table's key index and secondary indexes.

use std::collections::BTreeMap;

use datac_host::parallel;
use datac_loader::KeyPart;
use datac_loader::format::{
    LOOKUP_DENSE, LOOKUP_HASHED, LOOKUP_NONE, SECTION_ALIASES, fill_key_slots, key_slot_count,
};
use datac_loader::schema::Kind;
use datac_schema::archive::{Part, Section};
use datac_schema::layout::Layout;
use datac_schema::model::{Schema, Type};

use super::describe::kind_of;
use super::fragments::{Fragment, join};
use crate::db::Db;
use crate::project::schema;
use crate::select::{Slice, layout};
use crate::tables::{aliases, shipped_aliases};

/// Work on fewer rows than this is not worth a thread.
const ROWS_A_TASK: usize = 16 << 10;

pub(super) fn with_kinds(
    schema: &Schema,
    layout: &Layout,
    columns: Vec<(usize, &Type)>,
) -> Vec<(usize, Kind)> {
    columns.into_iter().map(|(offset, ty)| (offset, kind_of(schema, layout, ty))).collect()
}

/// The part with all but its data and its other indexes.
fn key_index(key: &[(usize, Kind)], row_count: usize, fragments: &[&Fragment]) -> Part {
    let mut part = Part { row_count: row_count as u32, lookup: LOOKUP_NONE, ..Part::default() };
    let hashes =
        || fragments.iter().flat_map(|it| it.key_hashes.as_chunks().0).map(|&hash| u64::from_le_bytes(hash));
    let Some(first) = hashes().next() else { return part };
    let is_number = matches!(*key, [(_, kind)] if KeyPart::read(&[], 0, kind).as_int().is_some());
    if is_number && hashes().is_sorted_by(|a, b| a.wrapping_add(1) == *b) {
        return Part { lookup: LOOKUP_DENSE, key_seed: first, ..part };
    }
    let mut slots = vec![0; key_slot_count(row_count) * 4];
    let mut fill = |seed| {
        let mut hashes = hashes();
        fill_key_slots(&mut slots, seed, row_count as u32, |_| hashes.next().unwrap_or(0))
    };
    while !fill(part.key_seed) {
        part.key_seed += 1;
    }
    Part { lookup: LOOKUP_HASHED, key_slots: slots.into(), ..part }
}

/// A table's fragments as one part, with its indexes. `None` if it is too large for a pack.
pub(crate) fn joined(db: &dyn Db, slice: Slice, row_count: usize, fragments: &[&Fragment]) -> Option<Part> {
    let (schema, layout, id) = (schema(db), layout(db, slice.audience), slice.edition.table);
    let (row_layout, jobs) = (layout.of(schema[id].row), if fragments.len() > 1 { db.jobs() } else { 1 });
    let key = with_kinds(schema, layout, layout.key_columns(schema, id));
    let (data, mut part) =
        parallel::both(jobs, || join(jobs, fragments), || key_index(&key, row_count, fragments));
    let (mut data, stride, indexed_maps) = (data?, row_layout.size, Fragment::last_run(fragments));
    part.sections.extend(super::maps::section(&mut data[indexed_maps.clone()], indexed_maps.start));
    let read = |row: usize, &(offset, kind): &(usize, _)| KeyPart::read(&data, row * stride + offset, kind);
    for position in layout.indexed_fields(schema, id).into_iter().filter(|_| row_count > 0) {
        let columns = with_kinds(schema, layout, layout.columns(schema, id, position));
        let value = |row: u32| columns.iter().map(move |column| read(row as usize, column));
        let order = |&a: &u32, &b: &u32| value(a).partial_cmp(value(b)).unwrap_or(std::cmp::Ordering::Equal);
        let is_optional = matches!(schema.row_fields(id)[position].ty, Type::Optional(_));
        let presence = row_layout.fields.iter().find(|placed| is_optional && placed.position == position);
        let is_there =
            |&row: &u32| presence.is_none_or(|placed| data[row as usize * stride + placed.offset] != 0);
        let mut sorted = Vec::from_iter((0..part.row_count).filter(is_there));
        parallel::map(jobs, sorted.chunks_mut(row_count.div_ceil(jobs).max(ROWS_A_TASK)), |rows| {
            rows.sort_by(order)
        });
        // This only merges them.
        sorted.sort_by(order);
        part.indexes.push(sorted.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>().into());
    }
    Some(Part { data: data.into(), ..part })
}

/// `rows` are the numbers in the table of those in the pack.
pub(super) fn alias_section(
    db: &dyn Db,
    Slice { edition, chunk, .. }: Slice,
    rows: &[u32],
) -> Option<Section> {
    let own =
        aliases(db, edition.table).into_iter().flat_map(|it| &it.all).map(|alias| (alias.hash, alias.row));
    let all = shipped_aliases(db, edition.table, chunk).into_iter().chain(own);
    let entries: BTreeMap<u64, u32> =
        all.filter_map(|(hash, row)| Some((hash, rows.binary_search(&row).ok()? as u32))).collect();
    let bytes =
        entries.iter().flat_map(|(hash, row)| hash.to_le_bytes().into_iter().chain(row.to_le_bytes()));
    (!entries.is_empty()).then(|| Section { tag: SECTION_ALIASES, bytes: bytes.collect() })
}
