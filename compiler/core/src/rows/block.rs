//! Typed rows, as flat arrays of 64-bit slots. A nested value is a range of further slots.
//!
//! | Type | A slot's bits |
//! |---|---|
//! | a plain type, flags | the value |
//! | an enum | the member's position |
//! | a string, text, JSON, a condition, a variable or a path | a range of `text` |
//! | a list; a map or a curve | a range of slots; the same, in pairs |
//! | a struct; a union | its first field's slot; the same, with the variant's position |
//! | a link | a position in `links` |

use datac_schema::model::{LinkId, Schema, StructId, Type, UnionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Not given, in a row that may still inherit it or for a field that a formula will fill.
    Absent,
    Null,
    /// It has been reported, and every later stage passes over it.
    Failed,
    /// A source's number for a computed field, as text, as it has to agree only to the digits written.
    Claimed,
    Given,
    /// It comes from the field's formula.
    Computed,
    /// It comes from the field's default.
    Default,
    /// Text that came from Unreal, or from a shipped pack. The slot leads to three more: the text, its key in
    /// Unreal, and 0 if it is not translated, 1 if it is, or else the id that it shipped with.
    EngineText,
}

impl State {
    #[inline]
    fn has_value(self) -> bool {
        matches!(self, Self::Given | Self::Computed | Self::Default | Self::EngineText)
    }
}

/// Where a row's values were written is kept apart, so that moving a row about changes nothing here.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub(super) bits: Vec<u64>,
    pub(super) states: Vec<State>,
    pub(super) text: String,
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

/// A slot's bytes, with those that a merged row keeps on where it came from.
pub(crate) const SLOT_SIZE: usize = 16;

#[inline]
pub fn pair(low: u32, high: usize) -> u64 {
    u64::from(low) | (high as u64) << 32
}

impl Block {
    /// The position of the row that a slot belongs to.
    pub fn row_of(&self, slot: u32) -> usize {
        self.rows.partition_point(|&start| start <= slot) - 1
    }

    /// The text of all its values, one after another.
    pub fn all_text(&self) -> &str {
        &self.text
    }

    /// About how many bytes a copy of all its values takes.
    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.bits.len() * SLOT_SIZE + self.text.len()
    }

    pub(crate) fn slot_count(&self) -> usize {
        self.bits.len()
    }

    /// Gives a slot that holds text some other text.
    pub(crate) fn respell(&mut self, slot: u32, text: &str) {
        self.bits[slot as usize] = pair(self.text.len() as u32, text.len());
        self.text.push_str(text);
    }

    pub(crate) fn clear(&mut self, slot: u32) {
        self.states[slot as usize] = State::Absent;
    }

    /// A field of each record whose first field is at one of these slots. It is `None` where it has no value.
    #[inline(always)]
    pub(crate) fn column<'a>(
        &'a self,
        firsts: &'a [u32],
        position: usize,
    ) -> impl Iterator<Item = Option<u64>> + 'a {
        let (bits, states) = (&self.bits[..], &self.states[..self.bits.len()]);
        let slots = firsts.iter().map(move |&first| first as usize + position);
        slots.map(move |slot| Some(bits[slot]).filter(|_| states[slot].has_value()))
    }

    /// What the bits of a slot that holds a string stand for.
    #[inline(always)]
    pub(crate) fn bytes(&self, bits: u64) -> &[u8] {
        &self.text.as_bytes()[bits as u32 as usize..][..(bits >> 32) as usize]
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
    pub shipped_id: Option<u64>,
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
        self.state().has_value()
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
                shipped_id: Some(self.field(2).bits()).filter(|&id| id > 1),
            },
            _ => TextValue { source: self.str(), engine_key: "", is_translated: true, shipped_id: None },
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
    pub fn is_empty(self) -> bool {
        self.len() == 0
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
    pub(crate) fn variant_struct(self, schema: &Schema, union: UnionId) -> StructId {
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
