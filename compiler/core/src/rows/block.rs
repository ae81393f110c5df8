//! Typed rows, as flat arrays of 64-bit slots. A nested value is a range of further slots.
//!
//! | Type | A slot's bits |
//! |---|---|
//! | a plain type, flags | the value |
//! | an enum | the member's position |
//! | a string, text, JSON, a condition or a variable | a range of `text` |
//! | a list; a map or a curve | a range of slots; the same, in pairs |
//! | a struct; a union | its first field's slot; the same, with the variant's position |
//! | a link | a position in `links` |

use datac_read::tape::At;
use datac_schema::model::{LinkId, Schema, StructId, Type, UnionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Not given, in a row that may still inherit it.
    Absent,
    Null,
    /// It has been reported, and every later stage passes over it.
    Failed,
    Given,
    /// It comes from the field's default.
    Default,
    /// Text that came from Unreal. The slot leads to three more: the text, its key, and whether it is
    /// translated.
    EngineText,
}

/// Where a row's values were written is kept apart, so that moving a row about changes nothing here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    bits: Vec<u64>,
    states: Vec<State>,
    text: String,
    /// Each row's slot, which holds a struct. The row's other slots lie between it and the next row's.
    pub rows: Vec<u32>,
    /// In row order.
    pub links: Vec<LinkUse>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkUse {
    pub link: LinkId,
    pub slot: u32,
    /// The first of the slots that hold the key's parts.
    pub key: u32,
}

#[inline]
pub fn pair(low: u32, high: usize) -> u64 {
    u64::from(low) | (high as u64) << 32
}

impl Block {
    /// The position of the row that a slot belongs to.
    pub fn row_of(&self, slot: u32) -> usize {
        self.rows.partition_point(|&start| start <= slot) - 1
    }

    pub fn text_len(&self) -> usize {
        self.text.len()
    }

    pub fn slots_of(&self, row: usize) -> std::ops::Range<u32> {
        self.rows[row]..self.rows.get(row + 1).copied().unwrap_or(self.bits.len() as u32)
    }
}

impl AsRef<Block> for Block {
    #[inline]
    fn as_ref(&self) -> &Block {
        self
    }
}

#[derive(Default)]
pub struct BlockBuilder {
    pub block: Block,
    /// The place of each slot, if places are wanted.
    pub places: Option<Vec<At>>,
}

/// How much a block held at some moment.
#[derive(Clone, Copy)]
pub struct Extent {
    slots: usize,
    text: usize,
    rows: usize,
    links: usize,
}

impl BlockBuilder {
    pub fn new(with_places: bool) -> Self {
        Self { block: Block::default(), places: with_places.then(Vec::new) }
    }

    /// Makes room for what this much text is likely to hold, as growing copies and touches twice the memory.
    pub fn expect_text(&mut self, bytes: usize) {
        let bytes = bytes.min(16 << 20);
        // Without the room, the arrays grow as they need to.
        let _ = (
            self.block.bits.try_reserve(bytes / 6),
            self.block.states.try_reserve(bytes / 6),
            self.block.text.try_reserve(bytes),
        );
    }

    /// Adds absent slots and gives the first.
    #[inline]
    pub fn reserve(&mut self, count: usize, at: At) -> u32 {
        let first = self.block.bits.len();
        self.block.bits.resize(first + count, 0);
        self.block.states.resize(first + count, State::Absent);
        if let Some(places) = &mut self.places {
            places.resize(first + count, at);
        }
        first as u32
    }

    #[inline]
    pub fn place(&mut self, slot: u32, at: At) {
        if let Some(places) = &mut self.places {
            places[slot as usize] = at;
        }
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
    pub fn set_text(&mut self, slot: u32, text: &str) {
        let bits = self.add_text(text);
        self.set(slot, bits);
    }

    /// Gives the bits of a slot that is to hold it.
    #[inline]
    pub fn add_text(&mut self, text: &str) -> u64 {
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
    pub fn start_row(&mut self, fields: usize, at: At) -> u32 {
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
    pub fn shrink_to(&mut self, extent: Extent) {
        self.block.bits.truncate(extent.slots);
        self.block.states.truncate(extent.slots);
        self.block.text.truncate(extent.text);
        self.block.rows.truncate(extent.rows);
        self.block.links.truncate(extent.links);
    }

    #[inline]
    pub fn set_link(&mut self, slot: u32, link: LinkId, key: u32) {
        self.set(slot, self.block.links.len() as u64);
        self.block.links.push(LinkUse { link, slot, key });
    }

    #[inline]
    pub fn slot(&self, index: u32) -> Slot<'_> {
        Slot { owner: &self.block, index }
    }

    /// Whether offsets still fit in 32 bits, with room for the largest row.
    pub fn has_room(&self) -> bool {
        self.block.bits.len().max(self.block.text.len()) < i32::MAX as usize
    }

    pub fn finish(mut self) -> (Block, Vec<At>) {
        self.block.bits.shrink_to_fit();
        self.block.states.shrink_to_fit();
        self.block.text.shrink_to_fit();
        self.block.rows.shrink_to_fit();
        self.block.links.shrink_to_fit();
        (self.block, self.places.unwrap_or_default())
    }
}

/// One value. It does not know its type: callers walk the schema beside it.
pub struct Slot<'a, Owner = Block> {
    pub owner: &'a Owner,
    pub index: u32,
}

impl<Owner> Clone for Slot<'_, Owner> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Owner> Copy for Slot<'_, Owner> {}

/// A `text` value.
pub struct TextValue<'a> {
    pub source: &'a str,
    /// Unreal's `namespace,key`, or empty.
    pub engine_key: &'a str,
    pub is_translated: bool,
}

impl<'a, Owner: AsRef<Block>> Slot<'a, Owner> {
    #[inline]
    fn block(self) -> &'a Block {
        self.owner.as_ref()
    }

    #[inline]
    pub fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    #[inline]
    pub fn state(self) -> State {
        self.block().states[self.index as usize]
    }

    #[inline]
    pub fn has_value(self) -> bool {
        matches!(self.state(), State::Given | State::Default | State::EngineText)
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.block().bits[self.index as usize]
    }

    #[inline(always)]
    fn text_range(self) -> std::ops::Range<usize> {
        let bits = if self.state() == State::EngineText { self.field(0).bits() } else { self.bits() };
        bits as u32 as usize..bits as u32 as usize + (bits >> 32) as usize
    }

    #[inline(always)]
    pub fn str(self) -> &'a str {
        &self.block().text[self.text_range()]
    }

    /// Unlike [`str`](Self::str), it does not have to read the text.
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.block().text.as_bytes()[self.text_range()]
    }

    pub fn text(self) -> TextValue<'a> {
        match self.state() {
            State::EngineText => TextValue {
                source: self.str(),
                engine_key: self.field(1).str(),
                is_translated: self.field(2).bits() != 0,
            },
            _ => TextValue { source: self.str(), engine_key: "", is_translated: true },
        }
    }

    /// A struct's or a union's field, or a list's element.
    #[inline]
    pub fn field(self, position: usize) -> Self {
        self.at(self.bits() as u32 + position as u32)
    }

    /// A list's elements, a map's entries or a curve's points.
    #[inline]
    pub fn len(self) -> usize {
        (self.bits() >> 32) as usize
    }

    #[inline]
    pub fn elements(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..self.len()).map(move |position| self.field(position))
    }

    /// A map's keys and values, or a curve's x and y.
    #[inline]
    pub fn pairs(self) -> impl ExactSizeIterator<Item = (Self, Self)> + Clone {
        (0..self.len()).map(move |position| (self.field(2 * position), self.field(2 * position + 1)))
    }

    #[inline]
    pub fn variant(self) -> usize {
        (self.bits() >> 32) as usize
    }

    #[inline]
    pub fn variant_struct(self, schema: &Schema, union: UnionId) -> StructId {
        schema[union].variants[self.variant()].fields
    }

    /// The fields that a struct or a union here has.
    #[inline]
    pub fn record(self, schema: &Schema, ty: &Type) -> Option<StructId> {
        match ty.present() {
            _ if !self.has_value() => None,
            Type::Struct(id) => Some(*id),
            Type::Union(id) => Some(self.variant_struct(schema, *id)),
            _ => None,
        }
    }

    /// A part of a link's key.
    #[inline]
    pub fn key_part(self, position: usize) -> Self {
        self.at(self.block().links[self.bits() as usize].key + position as u32)
    }
}
