//! Fills a block.

use std::iter::repeat_n;

use datac_read::At;
use datac_schema::model::{LinkId, Schema, Type};

use super::key::slot_bits;
use super::{Block, KeyBytes, LinkUse, Slot, State, pair};

/// A slot's place is where it is written, or for a merged one where it was copied from.
pub struct BlockBuilder<Place = At> {
    pub block: Block,
    /// The place of each slot, if places are wanted.
    places: Option<Vec<Place>>,
}

/// How much a block held at some moment.
#[derive(Clone, Copy)]
pub struct Extent {
    slots: usize,
    text: usize,
    rows: usize,
    links: usize,
}

impl<Place: Copy + Default> BlockBuilder<Place> {
    pub fn new(with_places: bool) -> Self {
        Self { block: Block::default(), places: with_places.then(Vec::new) }
    }

    /// To change a block, or add to it. It keeps no places.
    pub(crate) fn over(block: Block) -> Self {
        Self { block, places: None }
    }

    /// Makes room for what this much text is likely to hold, as growing copies and touches twice the memory.
    pub(crate) fn expect_text(&mut self, bytes: usize) {
        let bytes = bytes.min(16 << 20);
        // Without the room, the arrays grow as they need to.
        let _ = (
            self.block.bits.try_reserve(bytes / 6),
            self.block.states.try_reserve(bytes / 6),
            self.block.text.try_reserve(bytes),
        );
    }

    /// Makes room for as many rows like those of another block.
    pub(crate) fn expect_like(&mut self, other: &Block, rows: usize) {
        let share = |total: usize| total.div_ceil(other.rows.len().max(1)) * rows.min(other.rows.len());
        self.block.bits.reserve(share(other.bits.len()));
        self.block.states.reserve(share(other.bits.len()));
        self.block.text.reserve(share(other.text.len()));
        self.places.iter_mut().for_each(|places| places.reserve(share(other.bits.len())));
    }

    /// For slots that were set to ranges of this text.
    pub(crate) fn with_text(mut self, text: String) -> Block {
        self.block.text = text;
        self.block
    }

    /// Adds absent slots and gives the first.
    #[inline]
    pub(crate) fn reserve(&mut self, count: usize, at: Place) -> u32 {
        let first = self.block.bits.len();
        // A fixed number is a store or two, where any other is a call.
        const FEW: usize = 16;
        if count <= FEW {
            self.block.bits.extend_from_slice(&[0; FEW]);
            self.block.states.extend_from_slice(&[State::Absent; FEW]);
        }
        self.block.bits.resize(first + count, 0);
        self.block.states.resize(first + count, State::Absent);
        if let Some(places) = &mut self.places {
            places.resize(first + count, at);
        }
        first as u32
    }

    #[inline]
    pub fn place(&mut self, slot: u32, at: Place) {
        if let Some(places) = &mut self.places {
            places[slot as usize] = at;
        }
    }

    #[inline]
    pub(crate) fn place_of(&self, slot: u32) -> Place {
        self.places.as_ref().map_or_else(Place::default, |places| places[slot as usize])
    }

    #[inline]
    pub fn set(&mut self, slot: u32, bits: u64) {
        self.block.bits[slot as usize] = bits;
        self.mark(slot, State::Given);
    }

    #[inline]
    pub fn mark(&mut self, slot: u32, state: State) {
        self.block.states[slot as usize] = state;
    }

    #[inline]
    pub(crate) fn set_text(&mut self, slot: u32, text: &str) {
        let bits = self.add_text(text);
        self.set(slot, bits);
    }

    /// Gives the bits of a slot that is to hold it.
    #[inline]
    pub(crate) fn add_text(&mut self, text: &str) -> u64 {
        let start = self.block.text.len();
        self.block.text.push_str(text);
        pair(start as u32, text.len())
    }

    /// Adds a slot with a value, where places are not wanted.
    #[inline]
    pub fn push(&mut self, bits: u64) -> u32 {
        self.block.bits.push(bits);
        self.block.states.push(State::Given);
        self.block.bits.len() as u32 - 1
    }

    /// Adds a row with absent fields, and gives the first field's slot.
    #[inline]
    pub(crate) fn start_row(&mut self, fields: usize, at: Place) -> u32 {
        let slot = self.reserve(1 + fields, at);
        self.set(slot, u64::from(slot) + 1);
        self.block.rows.push(slot);
        slot + 1
    }

    #[inline]
    pub fn extent(&self) -> Extent {
        let Block { bits, text, rows, links, .. } = &self.block;
        Extent { slots: bits.len(), text: text.len(), rows: rows.len(), links: links.len() }
    }

    /// Takes back all that has been added since, where places are not wanted.
    #[cold]
    pub(crate) fn shrink_to(&mut self, extent: Extent) {
        self.block.bits.truncate(extent.slots);
        self.block.states.truncate(extent.slots);
        self.block.text.truncate(extent.text);
        self.block.rows.truncate(extent.rows);
        self.block.links.truncate(extent.links);
    }

    #[inline]
    pub(crate) fn set_link(&mut self, slot: u32, link: LinkId, key: u32) {
        self.set(slot, self.block.links.len() as u64);
        self.block.links.push(LinkUse { link, slot, key });
    }

    /// Gives a link a key that is written as text, with `|` between its parts. False if it cannot be one.
    pub(crate) fn set_key(&mut self, schema: &Schema, slot: u32, link: LinkId, text: &str) -> bool {
        let types = &schema[link].key;
        let Some(key) = KeyBytes::parse(schema, types, text) else { return false };
        let first = self.reserve(types.len(), self.place_of(slot));
        for ((slot, part), ty) in (first..).zip(KeyBytes::parts(&key.0, types)).zip(types) {
            match part.as_str() {
                Some(text) => self.set_text(slot, text),
                None => self.set(slot, slot_bits(schema, part, ty)),
            }
        }
        self.set_link(slot, link, first);
        true
    }

    #[inline]
    pub fn slot(&self, index: u32) -> Slot<'_> {
        Slot { owner: &self.block, index }
    }

    /// Copies a value of another block, with all that is in it. `place` is given a slot of that block.
    #[inline]
    pub fn copy<Owner: AsRef<Block>>(
        &mut self,
        schema: &Schema,
        slot: u32,
        (value, ty): (Slot<'_, Owner>, &Type),
        place: &impl Fn(u32) -> Place,
    ) {
        self.place(slot, place(value.index));
        match ty {
            Type::Plain(_) | Type::Enum(_) if value.state() == State::Given => self.set(slot, value.bits()),
            Type::String if value.state() == State::Given => self.set_text(slot, value.str()),
            _ => self.copy_other(schema, slot, (value, ty), place),
        }
    }

    fn copy_other<Owner: AsRef<Block>>(
        &mut self,
        schema: &Schema,
        slot: u32,
        (value, ty): (Slot<'_, Owner>, &Type),
        place: &impl Fn(u32) -> Place,
    ) {
        // `high` is the upper half of the slot: a length or a variant.
        let mut children = |types: &mut dyn ExactSizeIterator<Item = &Type>, high: usize| {
            let first = self.reserve(types.len(), place(value.index));
            self.set(slot, pair(first, high));
            for (position, ty) in types.enumerate() {
                self.copy(schema, first + position as u32, (value.field(position), ty), place);
            }
        };
        let (len, bits) = (value.len(), &Type::Invalid);
        match ty.present() {
            _ if value.state() == State::Claimed => self.set_text(slot, value.str()),
            _ if !value.has_value() => {}
            Type::Text if value.state() == State::EngineText => {
                children(&mut [&Type::String, &Type::String, bits].into_iter(), 0);
            }
            textual if textual.is_textual() => self.set_text(slot, value.str()),
            Type::List(element) => children(&mut repeat_n(&**element, len), len),
            Type::Map(key, item) => children(&mut (0..2 * len).map(|at| &**[key, item][at % 2]), len),
            Type::Curve(_) => children(&mut repeat_n(bits, 2 * len), len),
            Type::Link(link) => {
                let key = self.reserve(schema[*link].key.len(), place(value.index));
                for (position, part) in schema[*link].key.iter().enumerate() {
                    self.copy(schema, key + position as u32, (value.key_part(position), part), place);
                }
                self.set_link(slot, *link, key);
            }
            _ => match value.record(schema, ty) {
                Some(id) => children(&mut schema[id].fields.iter().map(|field| &field.ty), value.variant()),
                None => self.set(slot, value.bits()),
            },
        }
        self.mark(slot, value.state());
    }

    /// Whether offsets still fit in 32 bits, with room for the largest row.
    pub(crate) fn has_room(&self) -> bool {
        self.block.bits.len().max(self.block.text.len()) < i32::MAX as usize
    }

    /// For a block that is soon dropped.
    pub(crate) fn into_inner(self) -> (Block, Vec<Place>) {
        (self.block, self.places.unwrap_or_default())
    }

    /// The copy is an exact fit. The allocator keeps all of an array that shrinks by less than half.
    pub fn finish(self) -> (Block, Vec<Place>) {
        (self.block.clone(), self.places.unwrap_or_default())
    }
}
