//! The bytes of a table's data as they are written: its rows, then a run of records for each type that
//! they point at, then its strings. Runs have one stride each, which is what keeps a hotfix small.

use datac_loader::KeyPart;
use datac_loader::format::{MAX_PACK_SIZE, key_hash, murmur64a};
use datac_loader::schema::Kind;
use datac_schema::layout::Layout;
use datac_schema::model::{LinkId, Schema, StructId, Type};
use foldhash::HashMap;

use super::{Fragment, Pool, bucketed};

/// What a run holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Records {
    /// The elements of a list, the entries of a map, or the points of a curve, by the address of that type in the
    /// schema.
    Of(usize),
    /// Optional structs and unions' variants.
    Struct(StructId),
    Keys(LinkId),
    /// The indexes of large maps. It and the next are the last runs.
    MapIndexes,
    /// Where each of those maps lies, and its index.
    IndexedMaps,
}

impl Records {
    #[inline]
    pub(super) fn of(ty: &Type) -> Self {
        Self::Of(std::ptr::from_ref(ty).addr())
    }
}

/// A place in one of the runs.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    run: u32,
    at: u32,
}

impl Cursor {
    pub(super) const FIRST_ROW: Self = Self { run: 0, at: 0 };

    #[inline]
    pub(super) fn skip(self, bytes: usize) -> Self {
        Self { at: self.at.wrapping_add(bytes as u32), ..self }
    }
}

pub(super) struct Runs<'a> {
    numbers: &'a RunNumbers,
    runs: Vec<Vec<u8>>,
    /// Each place that holds an offset in a run, with that run. A string's number counts as one in a last run.
    pointers: Vec<(Cursor, u32)>,
    strings: Pool,
}

pub(super) struct RunNumbers {
    by_records: HashMap<Records, u32>,
    count: u32,
}

/// The runs are in the order of the schema, so that no edit to the rows can reorder them. What does not ship
/// has no say, as a kit does not know of it.
pub(super) fn run_numbers(schema: &Schema, layout: &Layout, structs: Vec<StructId>) -> RunNumbers {
    let (mut numbers, mut first_alike) =
        (RunNumbers { by_records: HashMap::default(), count: 1 }, HashMap::default());
    let mut add = |records, alike| {
        let number = *numbers.by_records.entry(alike).or_insert(numbers.count);
        numbers.by_records.insert(records, number);
        numbers.count = numbers.count.max(number + 1);
    };
    for id in structs {
        add(Records::Struct(id), Records::Struct(id));
        for field in layout.of(id).fields.iter().map(|placed| &schema[id].fields[placed.position]) {
            field.ty.visit(&mut |ty| match ty {
                Type::List(_) | Type::Map(..) | Type::Curve(_) => {
                    add(Records::of(ty), *first_alike.entry(ty).or_insert(Records::of(ty)))
                }
                Type::Link(link) => add(Records::Keys(*link), Records::Keys(*link)),
                _ => {}
            });
        }
    }
    add(Records::MapIndexes, Records::MapIndexes);
    add(Records::IndexedMaps, Records::IndexedMaps);
    numbers
}

impl<'a> Runs<'a> {
    pub(super) fn new(numbers: &'a RunNumbers, rows_size: usize, strings: Pool) -> Self {
        let mut runs = vec![Vec::new(); numbers.count as usize];
        runs[0] = vec![0; rows_size];
        Self { numbers, runs, pointers: Vec::with_capacity(2 * strings.entries.capacity()), strings }
    }

    /// Keys are read back from the rows, so that an index agrees with what a loader will compare.
    fn key_hashes(&self, stride: usize, key: &[(usize, Kind)]) -> Vec<u8> {
        let mut parts = Vec::new();
        let hash = |row: usize| {
            let string = |at: usize| {
                self.strings
                    .get(self.runs[0][row + at..].first_chunk().map_or(0, |span| u64::from_le_bytes(*span)))
            };
            if let [(at, Kind::String)] = *key {
                return murmur64a(string(at), 0).to_le_bytes();
            }
            parts.clear();
            parts.extend(key.iter().map(|&(at, kind)| match kind {
                _ if kind.is_string() => str::from_utf8(string(at)).unwrap_or_default().into(),
                _ => KeyPart::read(&self.runs[0], row + at, kind),
            }));
            key_hash(&parts).to_le_bytes()
        };
        let end = if key.is_empty() { 0 } else { self.runs[0].len() };
        Vec::from_iter((0..end).step_by(stride).map(hash)).into_flattened()
    }

    /// `None` if it is too large for a pack.
    pub(super) fn finish(self, stride: usize, key: &[(usize, Kind)]) -> Option<Fragment> {
        let key_hashes = self.key_hashes(stride, key).into();
        let Self { runs, pointers, strings, .. } = self;
        let mut starts = vec![0];
        runs.iter().for_each(|run| starts.push(starts[starts.len() - 1] + run.len()));
        let size = starts[runs.len()];
        (size + runs.len() + strings.bytes.len() <= MAX_PACK_SIZE).then_some(())?;
        let (mut records, mut addresses) = (runs.concat(), vec![0_u8; size.div_ceil(64) * 8]);
        for (to, run) in pointers {
            let at = starts[to.run as usize] + to.at as usize;
            let offset = records[at..].first_chunk_mut()?;
            *offset = (u32::from_le_bytes(*offset) + starts[run as usize] as u32 + run).to_le_bytes();
            addresses[at / 8] |= 1 << (at % 8);
        }
        Some(Fragment {
            records: records.into(),
            run_ends: Vec::from_iter(starts[1..].iter().flat_map(|&end| (end as u32).to_le_bytes())).into(),
            addresses: addresses.into(),
            // A copy is an exact fit, and the allocator can use the pool's memory for the next fragment.
            strings: strings.bytes.to_vec().into(),
            string_starts: Vec::from_iter(strings.starts.iter().map(|start| start.to_le_bytes()))
                .into_flattened()
                .into(),
            string_entries: bucketed(&strings.entries),
            key_hashes,
        })
    }

    #[inline(always)]
    pub(super) fn put<const N: usize>(&mut self, to: Cursor, bytes: [u8; N]) {
        self.runs[to.run as usize][to.at as usize..][..N].copy_from_slice(&bytes);
    }

    /// Writes the low `size` bytes of each value, `stride` bytes apart.
    #[inline(always)]
    pub(super) fn put_ints(
        &mut self,
        to: Cursor,
        stride: usize,
        values: impl Iterator<Item = u64>,
        size: usize,
    ) {
        #[inline(always)]
        fn put_all<const N: usize>(bytes: &mut [u8], stride: usize, values: impl Iterator<Item = u64>) {
            for (position, value) in values.enumerate() {
                bytes[position * stride..][..N].copy_from_slice(&value.to_le_bytes()[..N]);
            }
        }
        let bytes = &mut self.runs[to.run as usize][to.at as usize..];
        match size {
            1 => put_all::<1>(bytes, stride, values),
            2 => put_all::<2>(bytes, stride, values),
            4 => put_all::<4>(bytes, stride, values),
            _ => put_all::<8>(bytes, stride, values),
        }
    }

    #[inline]
    pub(super) fn put_pointer(&mut self, to: Cursor, target: Cursor) {
        self.put(to, target.at.to_le_bytes());
        self.pointers.push((to, target.run));
    }

    #[inline(always)]
    pub(super) fn put_bytes(&mut self, to: Cursor, bytes: &[u8]) {
        if !bytes.is_empty() {
            let number = self.strings.number(bytes);
            self.put(to, (u64::from(number) | (bytes.len() as u64) << 32).to_le_bytes());
            self.pointers.push((to, self.numbers.count));
        }
    }

    #[inline]
    pub(super) fn allocate(&mut self, records: Records, size: usize) -> Cursor {
        let run = self.numbers.by_records[&records];
        let bytes = &mut self.runs[run as usize];
        bytes.resize(bytes.len() + size, 0);
        Cursor { run, at: (bytes.len() - size) as u32 }
    }
}
