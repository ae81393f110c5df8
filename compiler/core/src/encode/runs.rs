//! The bytes of a table's data as they are written: its rows, then a run of records for each type that
//! they point at, then its strings. Runs have one stride each, which is what keeps a hotfix small.

use std::borrow::Cow;
use std::thread::Scope;

use datac_loader::format::MAX_PACK_SIZE;
use datac_schema::layout::Layout;
use datac_schema::model::{LinkId, Schema, StructId, Type};
use foldhash::HashMap;

use super::strings::{Expected, Pooled, Strings};

/// What a run holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Records<'s> {
    /// The elements of a list, the entries of a map, or the points of a curve.
    Of(&'s Type),
    /// Optional structs and unions' variants.
    Struct(StructId),
    Keys(LinkId),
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

pub(super) struct Runs<'scope, 'db> {
    numbers: HashMap<Records<'db>, u32>,
    runs: Vec<Vec<u8>>,
    /// Offsets that are still relative to the run that they lead into.
    pointers: Vec<(Cursor, u32)>,
    strings: Strings<'scope, 'db>,
    /// Where each string's offset is to go.
    string_pointers: Vec<Cursor>,
}

/// The runs are in the order of the schema, so that no edit to the rows can reorder them. What does not ship
/// has no say, as a kit does not know of it.
pub(super) fn run_numbers<'s>(
    schema: &'s Schema,
    layout: &Layout,
    structs: Vec<StructId>,
) -> HashMap<Records<'s>, u32> {
    let mut numbers = HashMap::default();
    let mut add = |records| {
        let next = numbers.len() as u32 + 1;
        numbers.entry(records).or_insert(next);
    };
    for id in structs {
        add(Records::Struct(id));
        for field in layout.of(id).fields.iter().map(|placed| &schema[id].fields[placed.position]) {
            field.ty.visit(&mut |ty| match ty {
                Type::List(_) | Type::Map(..) | Type::Curve(_) => add(Records::Of(ty)),
                Type::Link(link) => add(Records::Keys(*link)),
                _ => {}
            });
        }
    }
    numbers
}

impl<'scope, 'db: 'scope> Runs<'scope, 'db> {
    pub(super) fn new(
        numbers: HashMap<Records<'db>, u32>,
        rows_size: usize,
        expected: Expected,
        other_core: Option<&'scope Scope<'scope, '_>>,
    ) -> Self {
        let mut runs = vec![Vec::new(); numbers.len() + 1];
        // All the rest goes after the rows in the end.
        runs[0].reserve_exact(rows_size + expected.bytes);
        runs[0].resize(rows_size, 0);
        let (strings, string_pointers) =
            (Strings::new(expected, other_core), Vec::with_capacity(expected.strings));
        Self { numbers, runs, pointers: Vec::new(), strings, string_pointers }
    }

    /// `None` if it is too large for a pack.
    pub(super) fn finish(self) -> Option<Vec<u8>> {
        let Self { mut runs, pointers, strings, string_pointers, .. } = self;
        let Pooled { pool, offsets } = strings.finish();
        let sizes = runs.iter().map(Vec::len);
        let starts: Vec<usize> =
            sizes.clone().scan(0, |end, size| Some(std::mem::replace(end, *end + size))).collect();
        let pool_start: usize = sizes.sum();
        let size = Some(pool_start + pool.bytes.len()).filter(|&size| size <= MAX_PACK_SIZE)?;
        let into_runs = pointers.into_iter().map(|(to, run)| (to, starts[run as usize] as u32));
        let into_pool = string_pointers.into_iter().zip(offsets).map(|(to, at)| (to, pool_start as u32 + at));
        for (Cursor { run, at }, more) in into_runs.chain(into_pool) {
            let offset = runs[run as usize][at as usize..].first_chunk_mut()?;
            *offset = (u32::from_le_bytes(*offset) + more).to_le_bytes();
        }
        let mut data = std::mem::take(&mut runs[0]);
        data.reserve_exact(size - data.len());
        runs.iter().chain([&pool.bytes]).for_each(|run| data.extend_from_slice(run));
        data.shrink_to_fit();
        Some(data)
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
    pub(super) fn put_bytes(&mut self, to: Cursor, bytes: impl Into<Cow<'db, [u8]>>) {
        let bytes = bytes.into();
        if !bytes.is_empty() {
            self.put(to.skip(4), (bytes.len() as u32).to_le_bytes());
            self.string_pointers.push(to);
            self.strings.add(bytes);
        }
    }

    #[inline]
    pub(super) fn allocate(&mut self, records: Records<'db>, size: usize) -> Cursor {
        let run = self.numbers[&records];
        let bytes = &mut self.runs[run as usize];
        bytes.resize(bytes.len() + size, 0);
        Cursor { run, at: (bytes.len() - size) as u32 }
    }
}
