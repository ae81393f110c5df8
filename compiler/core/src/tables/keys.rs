//! A table's keys. They are a copy, so that an edit to any other field leaves the tables that refer to
//! this one alone.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use datac_host::cache::Cache;
use datac_host::fingerprint::Fingerprint;
use datac_loader::KeyPart;
use datac_loader::format::{MAX_KEY_PARTS, key_hash, murmur64a};
use datac_schema::archive::SharedBytes;
use datac_schema::model::{Schema, TableId, Type};
use datac_schema::suggest::Suggester;
use foldhash::HashMap;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::db::timings::{Stage, timed};
use crate::db::{Db, Keep, apply, boundary_query};
use crate::project::schema;
use crate::rows::{Edition, KeyBytes, Rows, Segment, Slot};
use crate::tables::{are_settled, for_each_stretch, rows, stretch_query, stretch_rows, stretches};
use crate::typing::{Habits, Stretch};

pub(crate) const COLLISION: &str =
    "this key has the same 64-bit hash as another, so a game could not tell them apart";

pub struct Keys {
    types: Vec<Type>,
    bytes: Vec<u8>,
    /// Where each row's key ends in `bytes`. One that has failed is empty.
    ends: Vec<usize>,
    /// After most edits the keys are the same, and nothing looks one up.
    index: OnceLock<Index>,
    /// The first and the last row of each key in lower case.
    folded: OnceLock<HashMap<KeyBytes, (u32, u32)>>,
    pub incomplete: bool,
    pub(crate) ignores_case: bool,
}

struct Index {
    rows: HashTable<u32>,
    duplicates: Vec<(u32, u32)>,
    collisions: Vec<(u32, u32)>,
}

impl Keys {
    /// All that the rest is worked out from.
    fn essence(&self) -> (&[Type], &[u8], &[usize], bool, bool) {
        let Self { types, bytes, ends, incomplete, ignores_case, index: _, folded: _ } = self;
        (types, bytes, ends, *incomplete, *ignores_case)
    }
}

impl PartialEq for Keys {
    fn eq(&self, other: &Self) -> bool {
        self.essence() == other.essence()
    }
}

impl Hash for Keys {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.essence().hash(state);
    }
}

#[apply(boundary_query)]
pub fn keys(db: &dyn Db, table: TableId) -> Keys {
    let schema = schema(db);
    timed(db, Stage::Keys, &schema[table].name.text, || {
        streamed_keys(db, table).unwrap_or_else(|| Keys::new(schema, table, rows(db, Edition::plain(table))))
    })
}

fn streamed_keys(db: &dyn Db, table: TableId) -> Option<Keys> {
    let stretches = stretches(db, table)?;
    let all = for_each_stretch(db, table, stretch_keys)?;
    are_settled(stretches, all.iter().map(|part| &part.habits)).then_some(())?;
    let mut keys = Keys::new(schema(db), table, &Rows::default());
    for part in all {
        let (start, ends) = (keys.bytes.len(), part.ends.as_chunks().0);
        keys.ends.extend(ends.iter().map(|&end| start + u32::from_le_bytes(end) as usize));
        keys.bytes.extend_from_slice(&part.bytes);
        keys.incomplete |= part.incomplete;
    }
    Some(keys)
}

struct StretchKeys {
    habits: Habits,
    incomplete: bool,
    bytes: SharedBytes,
    ends: SharedBytes,
}

/// So that salsa asks for the other stretches on all cores, and does not check them one by one.
impl PartialEq for StretchKeys {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Keep for Option<StretchKeys> {
    fn load(cache: &Cache, key: Fingerprint) -> Option<Self> {
        let ((habits, incomplete), pieces) = cache.get_blob(key)?;
        let [bytes, ends] = pieces.try_into().ok()?;
        Some(Some(StretchKeys { habits, incomplete, bytes, ends }))
    }

    fn store(&self, cache: &Cache, key: Fingerprint) {
        if let Some(StretchKeys { habits, incomplete, bytes, ends }) = self {
            cache.put_blob(key, &(habits, incomplete), vec![bytes.clone(), ends.clone()]);
        }
    }
}

/// Apart from all else that is made of a stretch, since that may need these very keys.
#[apply(stretch_query)]
fn stretch_keys(db: &dyn Db, stretch: &Stretch) -> Option<StretchKeys> {
    let (schema, (rows, habits, _)) = (schema(db), stretch_rows(db, stretch)?);
    let Keys { bytes, ends, incomplete, .. } = Keys::new(schema, schema[stretch.source].table, &rows);
    let ends = Vec::from_iter(ends.into_iter().flat_map(|end| (end as u32).to_le_bytes()));
    Some(StretchKeys { habits, incomplete, bytes: bytes.into(), ends: ends.into() })
}

/// A hash of each key that has not failed. Two are equal just when the keys' handles would be.
pub(crate) fn key_hashes(schema: &Schema, table: TableId, rows: &Rows) -> Vec<u64> {
    let (mut key, types) = (KeyBytes::default(), &schema[table].key_parts);
    let string = if let [position] = schema[table].key[..] { Some(position) } else { None };
    let string = string.filter(|&position| schema.row_fields(table)[position].ty == Type::String);
    let hash = |row: Slot<'_, Segment>| match string.map(|position| row.field(position)) {
        // The typer has put it in its normal form.
        Some(text) => text.has_value().then(|| murmur64a(text.bytes(), 0)),
        None => key.set_row(schema, table, row).then(|| hash_of(&key.0, types)),
    };
    let hashes = rows.iter().filter(|_| !types.is_empty()).filter_map(hash);
    hashes.map(|hash| hash.wrapping_mul(GOLDEN)).collect()
}

const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A lone integer is its own hash, which a hash table needs spread out.
#[inline]
fn spread(hash: u64) -> u64 {
    let product = u128::from(hash) * u128::from(GOLDEN);
    product as u64 ^ (product >> 64) as u64
}

#[inline]
pub(super) fn hash_of(bytes: &[u8], types: &[Type]) -> u64 {
    // What `key_hash` gives for one string, without checking again that the bytes are UTF-8.
    if let ([Type::String], [text @ .., _]) = (types, bytes) {
        return murmur64a(text, 0);
    }
    let mut parts = KeyBytes::parts(bytes, types);
    if types.len() == 1 {
        return key_hash(parts.next().as_slice());
    }
    let parts: [KeyPart<'_>; MAX_KEY_PARTS] = std::array::from_fn(|_| parts.next().unwrap_or(0.into()));
    key_hash(&parts[..types.len()])
}

impl Keys {
    pub fn new(schema: &Schema, table: TableId, rows: &Rows) -> Self {
        let count = if schema[table].key.is_empty() { 0 } else { rows.len() };
        let mut keys = Self {
            types: schema[table].key_parts.clone(),
            bytes: Vec::new(),
            ends: Vec::with_capacity(count),
            index: OnceLock::new(),
            folded: OnceLock::new(),
            incomplete: rows.incomplete,
            ignores_case: rows.segments.iter().any(|segment| segment.ignores_case),
        };
        let mut key = KeyBytes::default();
        for row in rows.iter().take(count) {
            if key.set_row(schema, table, row) {
                keys.bytes.extend_from_slice(&key.0);
            }
            keys.ends.push(keys.bytes.len());
        }
        keys
    }

    /// Each row whose key an earlier row has, with that row.
    pub fn duplicates(&self) -> &[(u32, u32)] {
        &self.index().duplicates
    }

    /// The same for different keys that share a hash, which a handle could not tell apart.
    pub(crate) fn collisions(&self) -> &[(u32, u32)] {
        &self.index().collisions
    }

    #[inline]
    fn index(&self) -> &Index {
        self.index.get_or_init(|| self.new_index())
    }

    /// The hashes are those that a pack's index and a game's handles have.
    fn new_index(&self) -> Index {
        let hashes = Vec::from_iter((0..self.len() as u32).map(|row| self.hash_of(row)));
        let (mut index, mut duplicates, mut collisions) =
            (HashTable::with_capacity(self.len()), Vec::new(), Vec::new());
        for row in 0..self.ends.len() as u32 {
            let hash_of_row = |row: &u32| hashes[*row as usize];
            if self.key(row).is_empty() {
                continue;
            }
            let first = match index.entry(
                spread(hash_of_row(&row)),
                |other| hash_of_row(other) == hash_of_row(&row),
                |row| spread(hash_of_row(row)),
            ) {
                Entry::Occupied(first) => *first.get(),
                Entry::Vacant(free) => *free.insert(row).get(),
            };
            let same_but_for_case = self
                .ignores_case
                .then(|| self.find_folded(self.key(row)))
                .flatten()
                .filter(|&first| first != row);
            if let Some(first) = same_but_for_case
                .or(Some(first).filter(|&first| first != row && self.key(first) == self.key(row)))
            {
                duplicates.push((row, first));
            } else if first != row {
                collisions.push((row, first));
            }
        }
        Index { rows: index, duplicates, collisions }
    }

    #[inline]
    pub(crate) fn key(&self, row: u32) -> &[u8] {
        let start = row.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.bytes[start..self.ends[row as usize]]
    }

    /// The first row with this key.
    #[inline]
    pub fn find(&self, key: &KeyBytes, ignores_case: bool) -> Option<u32> {
        let exact = self
            .index()
            .rows
            .find(spread(hash_of(&key.0, &self.types)), |&row| self.key(row) == key.0)
            .copied();
        exact.or_else(|| (ignores_case || self.ignores_case).then(|| self.find_folded(&key.0))?)
    }

    /// The first row whose key is this very string.
    #[inline]
    pub(crate) fn find_exact(&self, text: &[u8]) -> Option<u32> {
        let is_same = |&row: &u32| self.key(row).split_last().is_some_and(|(_, key)| key == text);
        self.index().rows.find(spread(murmur64a(text, 0)), is_same).copied()
    }

    /// The row that a handle with this hash finds.
    pub(super) fn with_hash(&self, hash: u64) -> Option<u32> {
        self.index().rows.find(spread(hash), |&row| self.hash_of(row) == hash).copied()
    }

    /// What the row's handle holds.
    pub fn hash_of(&self, row: u32) -> u64 {
        hash_of(self.key(row), &self.types)
    }

    pub fn text(&self, schema: &Schema, row: u32) -> String {
        KeyBytes::text(schema, self.key(row), &self.types)
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Where keys may differ in case alone, one that could be either of two names neither.
    fn find_folded(&self, key: &[u8]) -> Option<u32> {
        let folded = self.folded.get_or_init(|| {
            let mut folded = HashMap::default();
            for row in 0..self.ends.len() as u32 {
                folded.entry(KeyBytes::folded(self.key(row), &self.types)).or_insert((row, row)).1 = row;
            }
            folded
        });
        let &(first, last) = folded.get(&KeyBytes::folded(key, &self.types))?;
        (self.ignores_case || self.key(first) == self.key(last)).then_some(first)
    }

    #[inline]
    pub fn parts(&self, row: u32) -> impl Iterator<Item = KeyPart<'_>> {
        KeyBytes::parts(self.key(row), &self.types)
    }

    /// The keys, if each is one string.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len() as u32)
            .filter(|_| self.types == [Type::String])
            .filter_map(|row| self.parts(row).next()?.as_str())
    }

    pub fn suggester(&self) -> Suggester<'_> {
        Suggester::new(self.names())
    }
}
