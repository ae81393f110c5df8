//! Walks a table's new records beside the old ones that they came from.

use datac_loader::KeyPart;
use datac_loader::format::{BY_KEY, NO_KEY, key_hash, murmur64a};

use super::ShapedPack;
use super::anatomy::{PackedTable, number};
use super::pairing::pair;
use super::shapes::{KeyColumn, Role, ShapeId, Shapes, Slot};

/// Deeper records are left to the last pass, so that a pack with a loop cannot overflow the stack.
const MAX_DEPTH: usize = 200;

/// Records of one shape that lie side by side. `at` is from the start of the table's data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Records {
    pub(super) at: usize,
    pub(super) count: usize,
    pub(super) shape: ShapeId,
}

/// New records, and as many old ones if they had any.
#[derive(Clone, Copy)]
pub(super) struct RecordSpan {
    pub(super) new: Records,
    pub(super) old: Option<Records>,
}

/// One table's data in one pack.
#[derive(Clone, Copy)]
pub(super) struct TableData<'a> {
    data: &'a [u8],
    shapes: &'a Shapes,
    rows: Records,
    key: &'a [KeyColumn],
}

impl Records {
    pub(super) fn end(self, shapes: &Shapes) -> usize {
        self.at + self.count * shapes[self.shape].size
    }

    fn one(self, position: usize, shapes: &Shapes) -> Self {
        Self { at: self.at + position * shapes[self.shape].size, count: 1, ..self }
    }

    pub(super) fn is_followed_by(self, next: Self, shapes: &Shapes) -> bool {
        self.shape == next.shape && self.end(shapes) == next.at
    }
}

impl<'a> TableData<'a> {
    pub(super) fn new(side: ShapedPack<'a>, part: &PackedTable<'a>) -> Self {
        let rows = Records { at: 0, count: part.rows, shape: part.table.row };
        Self { data: &side.pack[part.data.clone()], shapes: side.shapes, rows, key: &part.table.key }
    }

    /// The records that a slot owns, with the number that chose their shape.
    fn follow(self, record: usize, slot: &Slot) -> Option<(Records, u64)> {
        let at = record + slot.at;
        let word = |at| number(self.data, at, 4);
        let (offset, count, shape, choice) = match &slot.role {
            Role::Plain | Role::Pooled | Role::Local => return None,
            Role::List(shape) => (word(at), word(at + 4), *shape, 0),
            Role::Boxed(shape) => (word(at), 1, *shape, 0),
            Role::Union(variants) => {
                let variant = word(at - 4);
                (word(at), 1, variants.iter().find(|(value, _)| *value == variant as i32)?.1, variant)
            }
            Role::Link { skip, keys } => {
                let link =
                    Some(word(at + skip) as u32).filter(|&link| link & BY_KEY != 0 && link != NO_KEY)?;
                let table = if keys.len() > 1 { number(self.data, at + skip + 4, 1) } else { 0 };
                ((link & !BY_KEY).into(), 1, *keys.get(table as usize)?, table)
            }
        };
        let records = Records { at: offset as usize, count: count as usize, shape };
        (offset != 0 && records.end(self.shapes) <= self.data.len()).then_some((records, choice))
    }

    /// What each record is known by: its key if `key` has columns, or else what it holds itself.
    fn ids(self, records: Records, key: &[KeyColumn]) -> Vec<u64> {
        let mut parts = Vec::new();
        let mut id = |at: usize| {
            if key.is_empty() {
                return self.shapes[records.shape].slots.iter().fold(0, |id, slot| self.mix(id, at, slot));
            }
            parts.clear();
            parts.extend(key.iter().map(|column| KeyPart::read(self.data, at + column.at, column.kind)));
            key_hash(&parts)
        };
        (0..records.count).map(|position| id(records.one(position, self.shapes).at)).collect()
    }

    fn mix(self, id: u64, record: usize, slot: &Slot) -> u64 {
        let at = record + slot.at;
        let (start, len) = match slot.role {
            Role::Pooled => (number(self.data, at, 4) as usize, number(self.data, at + 4, 4) as usize),
            _ if slot.is_offset() => return id,
            _ => (at, slot.width),
        };
        murmur64a(self.data.get(start..start + len).unwrap_or_default(), id)
    }
}

/// Every record of `new`, in order of position.
pub(super) fn spans(new: TableData<'_>, old: Option<TableData<'_>>) -> Vec<RecordSpan> {
    let mut matcher = Matcher {
        new,
        old: old.unwrap_or(new),
        spans: Vec::new(),
        last_of_shape: vec![None; new.shapes.len()],
        records_left: new.data.len(),
    };
    matcher.visit(new.rows, old.map(|old| old.rows), 0);
    matcher.spans.sort_by_key(|span| span.new.at);

    // Records that several slots share were met more than once.
    let mut spans: Vec<RecordSpan> = Vec::new();
    for mut span in matcher.spans {
        let covered = spans.last().map_or(0, |last| last.new.end(new.shapes));
        let repeated = covered.saturating_sub(span.new.at).div_ceil(new.shapes[span.new.shape].size);
        if repeated < span.new.count {
            let count = span.new.count - repeated;
            span.new = Records { count, ..span.new.one(repeated, new.shapes) };
            span.old = span.old.map(|old| Records { count, ..old.one(repeated, matcher.old.shapes) });
            if !spans.last_mut().is_some_and(|last| last.absorb(span, new.shapes, matcher.old.shapes)) {
                spans.push(span);
            }
        }
    }
    spans
}

impl RecordSpan {
    fn absorb(&mut self, next: Self, new_shapes: &Shapes, old_shapes: &Shapes) -> bool {
        let old_continues = match (self.old, next.old) {
            (Some(old), Some(next)) => old.is_followed_by(next, old_shapes),
            (old, next) => old == next,
        };
        let continues = old_continues && self.new.is_followed_by(next.new, new_shapes);
        if continues {
            std::iter::once(&mut self.new).chain(&mut self.old).for_each(|side| side.count += next.new.count);
        }
        continues
    }
}

struct Matcher<'a> {
    new: TableData<'a>,
    old: TableData<'a>,
    spans: Vec<RecordSpan>,
    last_of_shape: Vec<Option<usize>>,
    /// Bounds the work on a pack whose offsets loop.
    records_left: usize,
}

impl Matcher<'_> {
    fn visit(&mut self, new: Records, old: Option<Records>, depth: usize) {
        if depth > MAX_DEPTH || new.count > self.records_left {
            return;
        }
        self.records_left -= new.count;
        let (new_shapes, old_shapes) = (self.new.shapes, self.old.shapes);
        // A list that keeps its length was most likely edited in place.
        let pairs = old.filter(|old| depth == 0 || old.count != new.count).map(|old| {
            let (old_key, new_key) =
                if depth == 0 { (self.old.key, self.new.key) } else { (&[][..], &[][..]) };
            pair(&self.old.ids(old, old_key), &self.new.ids(new, new_key))
        });
        let owners = new_shapes[new.shape]
            .slots
            .iter()
            .filter(|slot| !matches!(slot.role, Role::Plain | Role::Pooled));
        let owners: Vec<(&Slot, Option<&Slot>)> =
            owners.map(|slot| (slot, old.and_then(|old| old_shapes[old.shape].slot_like(slot)))).collect();

        for position in 0..new.count {
            let old_position = pairs.as_ref().map_or(Some(position), |pairs| pairs[position]);
            let old = old.zip(old_position).map(|(old, position)| old.one(position, old_shapes));
            let new = new.one(position, new_shapes);
            self.record(RecordSpan { new, old });
            for &(slot, old_slot) in &owners {
                let Some((owned, choice)) = self.new.follow(new.at, slot) else { continue };
                let was = old.zip(old_slot).and_then(|(old, slot)| self.old.follow(old.at, slot));
                self.visit(owned, was.filter(|was| was.1 == choice).map(|was| was.0), depth + 1);
            }
        }
    }

    fn record(&mut self, span: RecordSpan) {
        let last = &mut self.last_of_shape[span.new.shape];
        if !last.is_some_and(|last| self.spans[last].absorb(span, self.new.shapes, self.old.shapes)) {
            *last = Some(self.spans.len());
            self.spans.push(span);
        }
    }
}
