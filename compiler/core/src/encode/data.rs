//! Encodes a table's rows, value by value.

use datac_loader::format::{
    BY_KEY, KEY_PART_SIZE, LARGEST_UNINDEXED_MAP, MAP_INDEX_ENTRY_SIZE, MAX_PACK_SIZE, NO_KEY,
};
use datac_schema::expr::condition::compile_condition_without;
use datac_schema::layout::{FieldLayout, Layout};
use datac_schema::model::{Field, LinkId, LinkTarget, Plain, Schema, StructId, Type};

use super::indexes::with_kinds;
use super::runs::{Cursor, Records, RunNumbers, Runs, run_numbers};
use super::texts::text_ids;
use super::{Fragment, Pool, maps};
use crate::db::Db;
use crate::link::{Linked, LinkedSegment, LinkedSlot, Referent};
use crate::project::schema;
use crate::select::{Slice, layout};
use crate::tables::{Placements, has_text};

/// Numbers are written a column at a time, for as many rows as stay in the processor's cache.
pub(super) const ROWS_AT_ONCE: usize = 128;

/// All that encoding needs from the database, so that it can run on any thread.
pub(crate) struct Encoding<'db> {
    schema: &'db Schema,
    layout: &'db Layout,
    slice: Slice,
    placements: Placements<'db>,
    runs: RunNumbers,
}

struct Encoder<'db> {
    schema: &'db Schema,
    layout: &'db Layout,
    slice: Slice,
    placements: &'db Placements<'db>,
    out: Runs<'db>,
    /// For the row in hand: its texts' ids by slot, where its keyed lists lie by their first slot, and its
    /// `local` values with the elements that they name.
    text_ids: Vec<(u32, u64)>,
    lists: Vec<(u32, Cursor, usize)>,
    locals: Vec<(Cursor, u32, u32)>,
}

impl<'db> Encoding<'db> {
    pub(crate) fn new(db: &'db dyn Db, slice: Slice) -> Self {
        let (schema, layout, table) = (schema(db), layout(db, slice.audience), slice.edition.table);
        let structs = layout.structs_within(schema, schema[table].row, &schema[slice.audience].groups);
        Self {
            schema,
            layout,
            slice,
            placements: Placements::named_by(db, table),
            runs: run_numbers(schema, layout, structs),
        }
    }

    /// The rows with these numbers. `None` if they are too large for a pack.
    pub(crate) fn fragment(&self, table: &Linked, rows: &[u32]) -> Option<Fragment> {
        let Self { schema, layout, slice, ref placements, ref runs } = *self;
        let row_struct = schema[slice.edition.table].row;
        let (fields, stride) = (&schema[row_struct].fields, layout.of(row_struct).size);
        let rows_size = rows.len().checked_mul(stride).filter(|&size| size <= MAX_PACK_SIZE)?;
        let is_string = |field: &&Field| matches!(field.ty, Type::String | Type::Text);
        let text: usize = table.parts.iter().map(|part| part.segment.block.all_text().len()).sum();
        let strings = Pool::with_capacity(
            rows.len() * fields.iter().filter(is_string).count(),
            text.div_ceil(table.len.max(1)) * rows.len(),
        );
        let (out, has_text) = (Runs::new(runs, rows_size, strings), has_text(schema, slice.edition.table));
        let mut encoder = Encoder {
            schema,
            layout,
            slice,
            placements,
            out,
            text_ids: Vec::new(),
            lists: Vec::new(),
            locals: Vec::new(),
        };
        let (numbers, others): (Vec<FieldLayout>, Vec<FieldLayout>) =
            layout.of(row_struct).fields.iter().partition(|placed| is_number(&fields[placed.position].ty));
        let (mut to, mut firsts) = (Cursor::FIRST_ROW, Vec::new());
        for (part, group) in batches(table, rows) {
            let (block, row) = (&*part.segment.block, |number: u32| part.row(number));
            firsts.clear();
            firsts.extend(group.iter().map(|&number| row(number).bits() as u32));
            for placed in &numbers {
                let values = block.column(&firsts, placed.position).map(Option::unwrap_or_default);
                encoder.numbers(to.skip(placed.offset), stride, values, &fields[placed.position].ty);
            }
            for (&number, &first) in group.iter().zip(&firsts) {
                if has_text {
                    encoder.text_ids = text_ids(schema, slice, row(number), number);
                }
                encoder.fields(to, LinkedSlot { owner: part, index: first }, fields, &others);
                encoder.point_locals();
                to = to.skip(stride);
            }
        }
        encoder
            .out
            .finish(stride, &with_kinds(schema, layout, layout.key_columns(schema, slice.edition.table)))
    }
}

/// The rows with these numbers, which are in order, in batches that each lie in one segment.
fn batches<'a>(
    table: &'a Linked,
    mut rows: &'a [u32],
) -> impl Iterator<Item = (&'a LinkedSegment, &'a [u32])> {
    std::iter::from_fn(move || {
        let part = table.row(*rows.first()?).owner;
        let end = part.first_row + part.segment.block.rows.len() as u32;
        Some((
            part,
            rows.split_off(..rows[..rows.len().min(ROWS_AT_ONCE)].partition_point(|&row| row < end))?,
        ))
    })
}

#[inline]
pub(super) fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Plain(_) | Type::Enum(_) | Type::Flags(_))
}

/// A slot's number as a pack holds it, and its size there.
#[inline(always)]
pub(crate) fn stored_number(schema: &Schema, ty: &Type, bits: u64) -> (u64, usize) {
    match ty {
        Type::Plain(Plain::F32) => ((f64::from_bits(bits) as f32).to_bits().into(), 4),
        Type::Plain(plain) => (bits, plain.size()),
        Type::Enum(id) => (schema[*id].members.get(bits as usize).map_or(0, |member| member.value as u64), 4),
        _ => (bits, 8),
    }
}

/// Games know a variable by its first name.
pub(super) fn stored_variable(schema: &Schema, text: &str) -> Vec<u8> {
    let parts = schema
        .named_variable(text)
        .map(|(variable, key)| Vec::from_iter([variable.name.first()].into_iter().chain(key)));
    parts.unwrap_or_default().join(".").into_bytes()
}

impl<'db> Encoder<'db> {
    /// Writes values of a type that [`is_number`], `stride` bytes apart.
    #[inline(always)]
    fn numbers(&mut self, to: Cursor, stride: usize, values: impl Iterator<Item = u64>, ty: &Type) {
        let (schema, (_, size)) = (self.schema, stored_number(self.schema, ty, 0));
        match ty {
            Type::Plain(Plain::F32) | Type::Enum(_) => {
                self.out.put_ints(to, stride, values.map(|bits| stored_number(schema, ty, bits).0), 4)
            }
            _ => self.out.put_ints(to, stride, values, size),
        }
    }

    fn record(&mut self, to: Cursor, record: LinkedSlot<'db>, id: StructId) {
        self.fields(to, record.field(0), &self.schema[id].fields, &self.layout.of(id).fields);
    }

    #[inline(always)]
    fn fields(&mut self, to: Cursor, first: LinkedSlot<'db>, fields: &'db [Field], wanted: &[FieldLayout]) {
        for placed in wanted {
            let (value, field) = (first.at(first.index + placed.position as u32), &fields[placed.position]);
            self.value(to.skip(placed.offset), value, &field.ty);
            if let (Some(copy), Type::Link(link), true) =
                (placed.key_copy, field.ty.present(), value.has_value())
                && !self.is_withheld(value.target())
            {
                self.key(to.skip(copy), value, *link, |encoder, part| {
                    encoder.layout.size_of(encoder.schema, part)
                });
            }
        }
    }

    fn boxed(&mut self, to: Cursor, record: LinkedSlot<'db>, id: StructId) {
        let fields = self.out.allocate(Records::Struct(id), self.layout.of(id).size);
        self.out.put_pointer(to, fields);
        self.record(fields, record, id);
    }

    /// Null is all zeros, which is what the bytes start as.
    #[inline(always)]
    fn value(&mut self, to: Cursor, value: LinkedSlot<'db>, ty: &'db Type) {
        match ty {
            _ if !value.has_value() => {}
            Type::String | Type::Json => {
                self.out.put_bytes(to, value.owner.segment.block.bytes(value.bits()))
            }
            _ if is_number(ty) => self.numbers(to, 0, std::iter::once(value.bits()), ty),
            Type::Link(link) => self.link(to, value, *link),
            _ => self.compound(to, value, ty),
        }
    }

    fn compound(&mut self, to: Cursor, value: LinkedSlot<'db>, ty: &'db Type) {
        match ty {
            Type::Optional(inner) => {
                self.out.put(to, [1]);
                if let Type::Struct(id) = **inner {
                    self.boxed(to.skip(1), value, id)
                } else {
                    self.value(to.skip(1), value, inner)
                }
            }
            Type::Struct(id) => self.record(to, value, *id),
            Type::Union(id) => {
                let variant = &self.schema[*id].variants[value.variant()];
                self.out.put(to, variant.value().to_le_bytes());
                self.boxed(to.skip(4), value, variant.fields);
            }
            Type::List(element) => self.collection(to, value, ty, &[element]),
            Type::Map(key, item) => self.collection(to, value, ty, &[key, item]),
            Type::Curve(interpolation) => {
                self.collection(to, value, ty, &[&Type::Plain(Plain::F64); 2]);
                self.out.put(to.skip(8), [*interpolation as u8]);
            }
            Type::Text => {
                let id = self
                    .text_ids
                    .binary_search_by_key(&value.index, |text| text.0)
                    .map_or(0, |found| self.text_ids[found].1);
                self.out.put_bytes(to, value.bytes());
                self.out.put(to.skip(8), id.to_le_bytes());
                self.out.put_bytes(to.skip(16), value.text().engine_key.as_bytes());
            }
            Type::Condition => {
                self.out.put_bytes(to, value.bytes());
                self.out.put_bytes(
                    to.skip(8),
                    &compile_condition_without(self.schema, value.str(), &self.layout.withheld)
                        .map(|condition| condition.code)
                        .unwrap_or_default(),
                );
            }
            Type::Path => self.out.put_bytes(to, datac_schema::path::respelled(value.str()).as_bytes()),
            Type::Variable => self.out.put_bytes(to, &stored_variable(self.schema, value.str())),
            // `value` writes these itself.
            Type::Plain(_) | Type::Enum(_) | Type::Flags(_) | Type::String | Type::Json | Type::Link(_) => {}
            Type::Invalid => {}
        }
    }

    /// Each record is one value of each of `parts`.
    fn collection(&mut self, to: Cursor, collection: LinkedSlot<'db>, ty: &'db Type, parts: &[&'db Type]) {
        if collection.is_empty() {
            return;
        }
        let first_size = self.layout.size_of(self.schema, parts[0]);
        let stride = first_size + parts.get(1).map_or(0, |second| self.layout.size_of(self.schema, second));
        let records = self.out.allocate(Records::of(ty), collection.len() * stride);
        self.out.put_pointer(to, records);
        self.out.put(to.skip(4), (collection.len() as u32).to_le_bytes());
        if collection.len() > LARGEST_UNINDEXED_MAP && matches!(ty, Type::Map(..)) {
            self.index_map(records, collection, parts[0]);
        }
        if let [Type::Struct(_) | Type::Union(_)] = parts {
            self.lists.push((collection.field(0).index, records, stride));
        }
        if let [element] = parts
            && is_number(element)
        {
            return self.numbers(records, stride, collection.elements().map(LinkedSlot::bits), element);
        }
        for position in 0..collection.len() {
            for (which, part) in parts.iter().enumerate() {
                self.value(
                    records.skip(position * stride + which * first_size),
                    collection.field(position * parts.len() + which),
                    part,
                );
            }
        }
    }

    #[cold]
    fn index_map(&mut self, entries: Cursor, map: LinkedSlot<'db>, key: &Type) {
        if !maps::can_index(self.schema, key) {
            return;
        }
        // A key that the pack leaves out cannot be found, and its hash would give it away.
        let is_written = |&(_, value): &(u32, LinkedSlot<'db>)| match key {
            Type::Link(link) if matches!(self.schema[*link].to, LinkTarget::Rows { .. }) => {
                self.shipped_table(*link, value.target()).is_some()
            }
            _ => true,
        };
        let index =
            maps::index(self.schema, key, (0..).zip(map.pairs().map(|entry| entry.0)).filter(is_written));
        let (listed, hashes) = (
            self.out.allocate(Records::IndexedMaps, MAP_INDEX_ENTRY_SIZE),
            self.out.allocate(Records::MapIndexes, index.len() * 8),
        );
        self.out.put_pointer(listed, entries);
        self.out.put_pointer(listed.skip(4), hashes);
        self.out.put(listed.skip(8), (index.len() as u32).to_le_bytes());
        self.out.put_ints(hashes, 8, index.into_iter(), 8);
    }

    #[inline]
    fn link(&mut self, to: Cursor, value: LinkedSlot<'db>, link: LinkId) {
        match (&self.schema[link].to, value.target()) {
            (LinkTarget::Rows { .. }, target) => self.reference(to, value, link, target),
            (LinkTarget::Local { .. }, Referent::Element(position, slot)) => {
                self.locals.push((to, slot - position, position))
            }
            (LinkTarget::Local { .. }, _) => {}
            _ => self.out.put_bytes(to, value.key_part(0).bytes()),
        }
    }

    /// Whether it is a row whose key this pack must not give away.
    #[inline]
    fn is_withheld(&self, target: Referent) -> bool {
        let (Referent::Row(table, row), hidden @ [_, ..]) = (target, &self.layout.withheld.chunks[..]) else {
            // Where there are no errors, it is a shipped pack's reference that has no key.
            return target == Referent::Unknown;
        };
        self.placements[table].chunk(row).is_some_and(|chunk| hidden.contains(&chunk))
    }

    /// Which of a reference's tables the pack names. `None` if it holds no key.
    #[inline]
    fn shipped_table(&self, link: LinkId, target: Referent) -> Option<usize> {
        let shipped = self.layout.link_tables(link);
        match target {
            _ if self.is_withheld(target) => None,
            Referent::Row(table, _) => shipped.iter().position(|&other| other == table),
            _ => shipped.first().map(|_| 0),
        }
    }

    /// A row number where the row is in the same pack, and otherwise the row's key. No other pack's bytes
    /// then depend on where a row lies.
    #[inline]
    fn reference(&mut self, to: Cursor, value: LinkedSlot<'db>, link: LinkId, target: Referent) {
        let Some(which) = self.shipped_table(link, target) else {
            return self.out.put(to, NO_KEY.to_le_bytes());
        };
        if self.layout.link_tables(link).len() > 1 {
            self.out.put(to.skip(4), [which as u8]);
        }
        if let Referent::Row(table, row) = target {
            let placement = &self.placements[table];
            if placement.chunk(row) == Some(self.slice.chunk) {
                return self.out.put(to, placement.number(row).to_le_bytes());
            }
        }
        let key = self.out.allocate(Records::Keys(link), self.schema[link].key.len() * KEY_PART_SIZE);
        self.out.put_pointer(to, key.skip(BY_KEY as usize));
        self.key(key, value, link, |_, _| KEY_PART_SIZE);
    }

    /// Writes the key that a reference holds.
    fn key(
        &mut self,
        mut to: Cursor,
        value: LinkedSlot<'db>,
        link: LinkId,
        size_of: impl Fn(&Self, &Type) -> usize,
    ) {
        for (position, ty) in self.schema[link].key.iter().enumerate() {
            let (part, size) = (value.key_part(position), size_of(self, ty));
            match ty {
                Type::String => self.out.put_bytes(to, part.bytes()),
                Type::Enum(id) => {
                    let number = i64::from(self.schema[*id].members[part.bits() as usize].value);
                    self.out.put_ints(to, 0, std::iter::once(number as u64), size)
                }
                _ => self.out.put_ints(to, 0, std::iter::once(part.bits()), size),
            }
            to = to.skip(size);
        }
    }

    /// A `local` may come before its list, so it is written once the whole row has been.
    #[inline]
    fn point_locals(&mut self) {
        if !self.locals.is_empty() {
            self.lists.sort_unstable_by_key(|list| list.0);
        }
        while let Some((to, first_slot, position)) = self.locals.pop() {
            if let Ok(found) = self.lists.binary_search_by_key(&first_slot, |list| list.0) {
                let (_, records, stride) = self.lists[found];
                self.out.put_pointer(to, records.skip(position as usize * stride));
            }
        }
        self.lists.clear();
    }
}
