//! Encodes a table's data: its rows, then a run of records for each type that they point at, then its
//! strings. Runs have one stride each, which is what keeps a hotfix small.

use datac_loader::KeyPart;
use datac_loader::format::{BY_KEY, KEY_PART_SIZE, MAX_PACK_SIZE, NO_KEY};
use datac_schema::expr::condition::compile_condition;
use datac_schema::layout::Layout;
use datac_schema::model::{LinkId, LinkTarget, Plain, Schema, StructId, Type};
use foldhash::HashMap;

use super::pool::Pool;
use super::texts::{has_text, text_ids};
use crate::check::named_variable;
use crate::db::Db;
use crate::link::{Linked, Linker, Place, Placement, Target, assets, placement, tags};
use crate::project::schema;
use crate::rows::{KeyBytes, State};
use crate::select::Slice;

/// What a run holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Records<'s> {
    /// The elements of a list, the entries of a map, or the points of a curve.
    Of(&'s Type),
    /// Optional structs and unions' variants.
    Struct(StructId),
    Keys(LinkId),
}

/// A place in one of the runs. The rows are run 0.
#[derive(Clone, Copy)]
struct Cursor {
    run: u32,
    at: u32,
}

impl Cursor {
    #[inline]
    fn skip(self, bytes: usize) -> Self {
        Self { at: self.at.wrapping_add(bytes as u32), ..self }
    }
}

/// The string pool, as the run that a pointer leads into.
const STRINGS: u32 = u32::MAX;

struct Encoder<'db> {
    db: &'db dyn Db,
    schema: &'db Schema,
    layout: &'db Layout,
    slice: Slice,
    linker: Linker<'db>,
    placements: Vec<Option<&'db Placement>>,
    run_numbers: HashMap<Records<'db>, u32>,
    runs: Vec<Vec<u8>>,
    pool: Pool,
    /// Offsets that are still relative to the run that they lead into.
    pointers: Vec<(Cursor, u32)>,
    /// For the row in hand: its texts' ids by slot, where its keyed lists lie by their first slot, and its
    /// `local` values with the elements that they name.
    text_ids: Vec<(u32, u64)>,
    lists: Vec<(u32, Cursor, usize)>,
    locals: Vec<(Cursor, u32, u32)>,
}

/// `None` if it is too large for a pack.
pub(super) fn encode<'db>(
    db: &'db dyn Db,
    slice: Slice,
    layout: &'db Layout,
    table: &'db Linked,
    rows: &[u32],
) -> Option<Vec<u8>> {
    let schema = schema(db);
    let row_struct = schema[slice.edition.table].row;
    let stride = layout.of(row_struct).size;
    let run_numbers = run_numbers(schema, row_struct);
    let mut encoder = Encoder {
        db,
        schema,
        layout,
        slice,
        linker: Linker::new(db),
        placements: vec![None; schema.tables.len()],
        runs: vec![Vec::new(); run_numbers.len() + 1],
        run_numbers,
        pool: Pool::with_capacity(
            rows.len()
                * schema[row_struct]
                    .fields
                    .iter()
                    .filter(|field| matches!(field.ty, Type::String | Type::Text))
                    .count()
                    .min(2),
        ),
        pointers: Vec::new(),
        text_ids: Vec::new(),
        lists: Vec::new(),
        locals: Vec::new(),
    };
    encoder.runs[0] = vec![0; rows.len().checked_mul(stride).filter(|&size| size <= MAX_PACK_SIZE)?];
    let has_text = has_text(schema, slice.edition.table);
    for (position, &number) in rows.iter().enumerate() {
        let row = table.row(number);
        if has_text {
            encoder.text_ids = text_ids(schema, slice, row, number);
        }
        encoder.record(Cursor { run: 0, at: (position * stride) as u32 }, row, row_struct);
        encoder.point_locals();
    }
    encoder.finish()
}

/// The runs are in the order of the schema, so that no edit to the rows can reorder them.
fn run_numbers(schema: &Schema, row: StructId) -> HashMap<Records<'_>, u32> {
    let mut numbers = HashMap::default();
    let mut add = |records| {
        let next = numbers.len() as u32 + 1;
        numbers.entry(records).or_insert(next);
    };
    for id in schema.nested_structs(row, |_| true) {
        add(Records::Struct(id));
        for field in &schema[id].fields {
            field.ty.visit(&mut |ty| match ty {
                Type::List(_) | Type::Map(..) | Type::Curve(_) => add(Records::Of(ty)),
                Type::Link(link) => add(Records::Keys(*link)),
                _ => {}
            });
        }
    }
    numbers
}

impl<'db> Encoder<'db> {
    fn finish(mut self) -> Option<Vec<u8>> {
        let sizes = self.runs.iter().map(Vec::len);
        let starts: Vec<usize> =
            sizes.clone().scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
        let strings: usize = sizes.sum();
        let size = Some(strings + self.pool.bytes.len()).filter(|&size| size <= MAX_PACK_SIZE)?;
        for (Cursor { run, at }, into) in self.pointers {
            let offset = self.runs[run as usize][at as usize..].first_chunk_mut()?;
            *offset = (u32::from_le_bytes(*offset)
                + starts.get(into as usize).copied().unwrap_or(strings) as u32)
                .to_le_bytes();
        }
        let mut data = std::mem::take(&mut self.runs[0]);
        data.reserve_exact(size - data.len());
        self.runs.iter().chain([&self.pool.bytes]).for_each(|run| data.extend_from_slice(run));
        Some(data)
    }

    #[inline]
    fn put<const N: usize>(&mut self, to: Cursor, bytes: [u8; N]) {
        self.runs[to.run as usize][to.at as usize..][..N].copy_from_slice(&bytes);
    }

    #[inline]
    fn put_pointer(&mut self, to: Cursor, target: Cursor) {
        self.put(to, target.at.to_le_bytes());
        self.pointers.push((to, target.run));
    }

    #[inline]
    fn put_bytes(&mut self, to: Cursor, bytes: &[u8]) {
        if !bytes.is_empty() {
            let at = self.pool.add(bytes);
            self.put_pointer(to, Cursor { run: STRINGS, at });
            self.put(to.skip(4), (bytes.len() as u32).to_le_bytes());
        }
    }

    #[inline]
    fn put_int(&mut self, to: Cursor, bits: u64, size: usize) {
        match size {
            1 => self.put(to, [bits as u8]),
            2 => self.put(to, (bits as u16).to_le_bytes()),
            4 => self.put(to, (bits as u32).to_le_bytes()),
            _ => self.put(to, bits.to_le_bytes()),
        }
    }

    #[inline]
    fn allocate(&mut self, records: Records<'db>, size: usize) -> Cursor {
        let run = self.run_numbers[&records];
        let bytes = &mut self.runs[run as usize];
        bytes.resize(bytes.len() + size, 0);
        Cursor { run, at: (bytes.len() - size) as u32 }
    }

    #[inline]
    fn record(&mut self, to: Cursor, record: Place<'db>, id: StructId) {
        let fields = &self.schema[id].fields;
        for placed in &self.layout.of(id).fields {
            let (value, field) = (record.field(placed.position), &fields[placed.position]);
            self.value(to.skip(placed.offset), value, &field.ty);
            if let (Some(copy), Type::Link(link), true) =
                (placed.key_copy, field.ty.present(), value.has_value())
            {
                self.key(to.skip(copy), value, *link, |encoder, part| {
                    encoder.layout.size_of(encoder.schema, part)
                });
            }
        }
    }

    fn boxed(&mut self, to: Cursor, record: Place<'db>, id: StructId) {
        let fields = self.allocate(Records::Struct(id), self.layout.of(id).size);
        self.put_pointer(to, fields);
        self.record(fields, record, id);
    }

    /// Null is all zeros, which is what the bytes start as.
    fn value(&mut self, to: Cursor, value: Place<'db>, ty: &'db Type) {
        match ty {
            _ if !value.has_value() => {}
            Type::Plain(Plain::F32) => self.put(to, (f64::from_bits(value.bits()) as f32).to_le_bytes()),
            Type::Plain(plain) => self.put_int(to, value.bits(), plain.size()),
            Type::Flags(_) => self.put_int(to, value.bits(), 8),
            Type::Enum(id) => {
                self.put(to, self.schema[*id].members[value.bits() as usize].value.to_le_bytes())
            }
            Type::String | Type::Json => self.put_bytes(to, value.str().as_bytes()),
            Type::Link(link) => self.link(to, value, *link),
            Type::Optional(inner) => {
                self.put(to, [1]);
                if let Type::Struct(id) = **inner {
                    self.boxed(to.skip(1), value, id)
                } else {
                    self.value(to.skip(1), value, inner)
                }
            }
            Type::Struct(id) => self.record(to, value, *id),
            Type::Union(id) => {
                let variant = &self.schema[*id].variants[value.variant()];
                self.put(to, variant.value().to_le_bytes());
                self.boxed(to.skip(4), value, variant.fields);
            }
            Type::List(element) => self.collection(to, value, ty, &[element]),
            Type::Map(key, item) => self.collection(to, value, ty, &[key, item]),
            Type::Curve(interpolation) => {
                self.collection(to, value, ty, &[&Type::Plain(Plain::F64); 2]);
                self.put(to.skip(8), [*interpolation as u8]);
            }
            Type::Text => {
                let id = self
                    .text_ids
                    .binary_search_by_key(&value.index, |text| text.0)
                    .map_or(0, |found| self.text_ids[found].1);
                self.put_bytes(to, value.str().as_bytes());
                self.put(to.skip(8), id.to_le_bytes());
                self.put_bytes(to.skip(16), value.text().engine_key.as_bytes());
            }
            Type::Condition => {
                self.put_bytes(to, value.str().as_bytes());
                self.put_bytes(
                    to.skip(8),
                    &compile_condition(self.schema, value.str())
                        .map(|condition| condition.code)
                        .unwrap_or_default(),
                );
            }
            Type::Variable => {
                // Games know a variable by its first name.
                let name = named_variable(self.schema, value.str()).map(|(variable, key)| {
                    [variable.name.first()].into_iter().chain(key).collect::<Vec<_>>().join(".")
                });
                self.put_bytes(to, name.unwrap_or_default().as_bytes());
            }
            Type::Invalid => {}
        }
    }

    /// Each record is one value of each of `parts`.
    fn collection(&mut self, to: Cursor, collection: Place<'db>, ty: &'db Type, parts: &[&'db Type]) {
        if collection.len() == 0 {
            return;
        }
        let first_size = self.layout.size_of(self.schema, parts[0]);
        let stride = first_size + parts.get(1).map_or(0, |second| self.layout.size_of(self.schema, second));
        let records = self.allocate(Records::Of(ty), collection.len() * stride);
        self.put_pointer(to, records);
        self.put(to.skip(4), (collection.len() as u32).to_le_bytes());
        if let [Type::Struct(_) | Type::Union(_)] = parts {
            self.lists.push((collection.field(0).index, records, stride));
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

    #[inline]
    fn link(&mut self, to: Cursor, value: Place<'db>, link: LinkId) {
        let (db, root) = (self.db, self.db.root());
        match (&self.schema[link].to, value.target()) {
            (LinkTarget::Rows { .. }, target) => self.reference(to, value, link, target),
            (LinkTarget::Local { .. }, Target::Element(position, slot)) => {
                self.locals.push((to, slot - position, position))
            }
            (LinkTarget::Tag { .. }, Target::Entry(entry)) => {
                self.put_bytes(to, tags(db, root).tags[entry as usize].name.as_bytes())
            }
            (LinkTarget::Asset { .. }, Target::Entry(entry)) => {
                self.put_bytes(to, assets(db, root).spelling(entry, value.key_part(0).str()).as_bytes())
            }
            (LinkTarget::Asset { .. }, _) => self.put_bytes(to, value.key_part(0).str().as_bytes()),
            _ => {}
        }
    }

    /// A row number where the row is in the same pack, and otherwise the row's key. No other pack's bytes
    /// then depend on where a row lies.
    #[inline]
    fn reference(&mut self, to: Cursor, value: Place<'db>, link: LinkId, target: Target) {
        let shipped = self.layout.link_tables(link);
        let which = match target {
            Target::Row(table, _) => shipped.iter().position(|&other| other == table),
            _ => shipped.first().map(|_| 0),
        };
        let Some(which) = which else { return self.put(to, NO_KEY.to_le_bytes()) };
        if shipped.len() > 1 {
            self.put(to.skip(4), [which as u8]);
        }
        if let Target::Row(table, row) = target {
            let placement = *self.placements[table.index()]
                .get_or_insert_with(|| placement(self.db, self.db.root(), table));
            if placement.chunk(row) == Some(self.slice.chunk) {
                return self.put(to, placement.number(row).to_le_bytes());
            }
        }
        let key = self.allocate(Records::Keys(link), self.schema[link].key.len() * KEY_PART_SIZE);
        self.put_pointer(to, Cursor { at: key.at | BY_KEY, ..key });
        self.key(key, value, link, |_, _| KEY_PART_SIZE);
    }

    /// Writes the key that a reference holds, as its row spells it.
    fn key(
        &mut self,
        mut to: Cursor,
        value: Place<'db>,
        link: LinkId,
        size_of: impl Fn(&Self, &Type) -> usize,
    ) {
        let (types, mut written) = (&self.schema[link].key, KeyBytes::default());
        let mut put = |encoder: &mut Self, (part, ty): (KeyPart<'_>, &Type)| {
            match part.as_str() {
                Some(text) => encoder.put_bytes(to, text.as_bytes()),
                None => encoder.put_int(to, part.as_int().unwrap_or(0) as u64, size_of(encoder, ty)),
            }
            to = to.skip(size_of(encoder, ty));
        };
        if let Target::Row(table, row) = value.target() {
            self.linker.keys(table).parts(row).zip(types).for_each(|part| put(self, part));
        } else if value.state() != State::Null && written.push(self.schema, value, &Type::Link(link)) {
            KeyBytes::parts(&written.0, types).zip(types).for_each(|part| put(self, part));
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
                self.put_pointer(to, records.skip(position as usize * stride));
            }
        }
        self.lists.clear();
    }
}
