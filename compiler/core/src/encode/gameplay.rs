//! The gameplay hash: of the values that every target gets, without text, names or layout.

use datac_host::parallel;
use datac_loader::format::murmur64a;
use datac_schema::expr::condition::compile_condition;
use datac_schema::model::{ChunkId, LinkTarget, Schema, StructId, TableId, Type, ships_to};

use super::FRAGMENT_SIZE;
use super::data::{ROWS_AT_ONCE, is_number, stored_number, stored_variable};
use crate::compute::finished;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, Small, apply, kept_query};
use crate::link::{Linked, LinkedSegment, LinkedSlot, Referent};
use crate::project::{files_of, schema, sound_tables, stack};
use crate::rows::{Edition, children};
use crate::tables::{Placements, placement};

fn is_shared(schema: &Schema, only: &[String]) -> bool {
    schema.targets.iter().all(|target| ships_to(only, &target.groups))
}

pub(crate) fn shared_tables(schema: &Schema) -> impl Iterator<Item = TableId> {
    sound_tables(schema).filter(|&table| !schema.is_kit() && is_shared(schema, &schema[table].only))
}

/// A kit cannot tell which values the game's other targets get, so a mod counts by what its files say.
pub(crate) fn modded_hash(db: &dyn Db, shipped: &[u8]) -> Vec<u8> {
    let (schema, mut hash) = (schema(db), shipped.to_vec());
    for layer in stack(db).into_iter().map(|layer| &schema[layer]) {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&hash);
        let files = layer.sources.iter().flat_map(|&source| files_of(db, source));
        for file in files.chain([&layer.span.file]) {
            // A key may come from a file's name.
            hasher.update(blake3::hash(file.split_once('/').unwrap_or_default().1.as_bytes()).as_bytes());
            hasher.update(blake3::hash(&db.read(file).unwrap_or_default()).as_bytes());
        }
        hasher.finalize_xof().fill(&mut hash);
    }
    hash
}

/// The hash of some rows in order: a polynomial in the hash of each, so that it is the same wherever they were divided.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) struct RowsHash {
    pub(crate) rows: u32,
    sum: u128,
}

impl Small for RowsHash {}

impl RowsHash {
    const BASE: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

    pub(crate) fn then(self, next: Self) -> Self {
        let sum = self.sum.wrapping_mul(Self::BASE.wrapping_pow(next.rows)).wrapping_add(next.sum);
        Self { rows: self.rows + next.rows, sum }
    }

    pub(crate) fn to_bytes(self) -> Vec<u8> {
        [&self.rows.to_le_bytes()[..], &self.sum.to_le_bytes()].concat()
    }
}

/// Of a table's rows in the chunks that every target has.
#[apply(kept_query)]
pub(crate) fn whole_hash(db: &dyn Db, table: TableId) -> RowsHash {
    let is_unshared = schema(db).only_chunk(table).is_some_and(|chunk| !is_everywhere(schema(db), chunk));
    if is_unshared { RowsHash::default() } else { rows_hash(db, table, finished(db, Edition::plain(table))) }
}

fn is_everywhere(schema: &Schema, chunk: ChunkId) -> bool {
    schema.targets.iter().all(|target| target.chunks.contains(&chunk))
}

/// `rows` may be only some of the table's, if it is all in one chunk.
pub(crate) fn rows_hash(db: &dyn Db, table: TableId, rows: &Linked) -> RowsHash {
    let (schema, placement, placements) =
        (schema(db), placement(db, table), &Placements::named_by(db, table));
    timed(db, Stage::Hash, &schema[table].name.text, || {
        let shared_chunks = Vec::from_iter(ChunkId::all(schema).map(|chunk| is_everywhere(schema, chunk)));
        let fields = &Vec::from_iter(StructId::all(schema).map(|id| shared_fields(schema, id)));
        let has_secrets = schema.targets.iter().any(|target| !target.hidden.is_empty());
        let shared_tables = &Vec::from_iter(schema.tables.iter().map(|table| is_shared(schema, &table.only)));
        let hash_part = |part: &LinkedSegment| {
            let (mut stream, mut hash) = (
                Stream { schema, placements, fields, shared_tables, has_secrets, hash: 0 },
                RowsHash::default(),
            );
            let is_shared =
                |&number: &u32| placement.chunk(number).is_some_and(|chunk| shared_chunks[chunk.index()]);
            let numbers = (part.first_row..).take(part.segment.block.rows.len()).filter(is_shared);
            for firsts in
                Vec::from_iter(numbers.map(|number| part.row(number).bits() as u32)).chunks(ROWS_AT_ONCE)
            {
                for &sum in &stream.rows(part, firsts, schema[table].row)[..firsts.len()] {
                    hash = hash.then(RowsHash { rows: 1, sum: sum.into() });
                }
            }
            hash
        };
        let jobs = if rows.size() > FRAGMENT_SIZE { db.jobs() } else { 1 };
        parallel::map(jobs, &rows.parts, hash_part).into_iter().fold(RowsHash::default(), RowsHash::then)
    })
}

struct SharedFields<'db> {
    /// Stands for which fields they are.
    id: u64,
    /// In order of id, each with its position.
    fields: Vec<(usize, &'db Type)>,
}

fn shared_fields(schema: &Schema, id: StructId) -> SharedFields<'_> {
    let mut fields: Vec<_> = schema[id].fields.iter().enumerate().collect();
    fields.retain(|(_, field)| is_shared(schema, &field.only) && *field.ty.leaf() != Type::Text);
    fields.sort_by_key(|(_, field)| field.name.id);
    SharedFields {
        id: fields.iter().fold(0, |sum: u64, (_, field)| sum.wrapping_add(field.name.id)),
        fields: fields.into_iter().map(|(position, field)| (position, &field.ty)).collect(),
    }
}

struct Stream<'a, 'db> {
    schema: &'db Schema,
    placements: &'a Placements<'db>,
    /// By struct.
    fields: &'a [SharedFields<'db>],
    shared_tables: &'a [bool],
    has_secrets: bool,
    /// Of the row so far.
    hash: u64,
}

/// Each step can be undone, so two rows that differ in one number never agree.
#[inline(always)]
fn mixed(hash: u64, number: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (hash ^ number).wrapping_mul(ODD);
    (mixed ^ mixed >> 32).wrapping_mul(ODD).rotate_left(29)
}

impl<'db> Stream<'_, 'db> {
    #[inline]
    fn number(&mut self, number: u64) {
        self.hash = mixed(self.hash, number);
    }

    #[inline]
    fn string(&mut self, text: &[u8]) {
        self.number(murmur64a(text, 0));
    }

    /// What [`record`](Self::record) makes of each of these, worked out a field at a time, which is quicker.
    fn rows(&mut self, part: &'db LinkedSegment, firsts: &[u32], id: StructId) -> [u64; ROWS_AT_ONCE] {
        let (schema, shared, block) = (self.schema, &self.fields[id.index()], &*part.segment.block);
        let mut hashes = [mixed(0, shared.id); ROWS_AT_ONCE];
        for &(position, ty) in &shared.fields {
            let column = hashes.iter_mut().zip(block.column(firsts, position));
            match ty {
                _ if is_number(ty) => column.for_each(|(hash, bits)| {
                    *hash = mixed(*hash, bits.map_or(0, |bits| stored_number(schema, ty, bits).0))
                }),
                Type::String => column.for_each(|(hash, bits)| {
                    *hash = mixed(*hash, bits.map_or(0, |bits| murmur64a(block.bytes(bits), 0)))
                }),
                _ => {
                    for ((hash, _), &first) in column.zip(firsts) {
                        self.hash = *hash;
                        self.value(LinkedSlot { owner: part, index: first + position as u32 }, ty);
                        *hash = self.hash;
                    }
                }
            }
        }
        hashes
    }

    fn record(&mut self, record: LinkedSlot<'db>, id: StructId) {
        let (shared, first) = (&self.fields[id.index()], record.field(0));
        self.number(shared.id);
        for &(position, ty) in &shared.fields {
            self.value(first.at(first.index + position as u32), ty);
        }
    }

    #[inline(always)]
    fn value(&mut self, value: LinkedSlot<'db>, ty: &'db Type) {
        match ty {
            _ if !value.has_value() => self.number(0),
            Type::Plain(_) | Type::Enum(_) | Type::Flags(_) => {
                self.number(stored_number(self.schema, ty, value.bits()).0)
            }
            Type::String | Type::Json | Type::Path => self.string(value.bytes()),
            _ => self.compound(value, ty),
        }
    }

    fn compound(&mut self, value: LinkedSlot<'db>, ty: &'db Type) {
        match ty {
            Type::Optional(inner) => {
                self.number(1);
                self.value(value, inner);
            }
            Type::Variable => self.string(&stored_variable(self.schema, value.str())),
            Type::Condition => {
                let code = compile_condition(self.schema, value.str())
                    .map(|condition| condition.code)
                    .unwrap_or_default();
                self.string(&code);
            }
            Type::Struct(id) => self.record(value, *id),
            Type::Union(id) => {
                let variant = &self.schema[*id].variants[value.variant()];
                self.number(variant.name.id);
                self.record(value, variant.fields);
            }
            Type::List(element) => {
                self.number(value.len() as u64);
                value.elements().for_each(|child| self.value(child, element));
            }
            Type::Map(..) => {
                self.number(value.len() as u64);
                children(self.schema, value, ty, |_, child, ty| self.value(child, ty));
            }
            Type::Curve(interpolation) => {
                self.number(value.len() as u64 * 4 + *interpolation as u64);
                value.pairs().flat_map(<[_; 2]>::from).for_each(|number| self.number(number.bits()));
            }
            Type::Link(link) => {
                let link = &self.schema[*link];
                match (&link.to, value.target()) {
                    (_, Referent::Row(table, row)) if !self.is_known_to_all(table, row) => {
                        return self.number(0);
                    }
                    (LinkTarget::Rows { tables, .. }, Referent::Row(table, _)) if tables.len() > 1 => {
                        self.number(self.schema[table].name.id)
                    }
                    (_, Referent::Element(position, _)) => return self.number(u64::from(position) << 8 | 1),
                    _ => {}
                }
                self.number(1);
                link.key
                    .iter()
                    .enumerate()
                    .for_each(|(position, part)| self.value(value.key_part(position), part));
            }
            _ => {}
        }
    }

    /// Whether every target's reference to this row holds its key.
    #[inline]
    fn is_known_to_all(&self, table: TableId, row: u32) -> bool {
        let is_secret = |chunk| self.schema.targets.iter().any(|target| target.hidden.contains(&chunk));
        self.shared_tables[table.index()]
            && !(self.has_secrets && self.placements[table].chunk(row).is_some_and(is_secret))
    }
}
