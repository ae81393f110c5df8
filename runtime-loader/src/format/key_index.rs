//! The key index: linear probing over `u32` slots, each holding tag bits above a row number plus one.

pub fn key_slot_count(rows: usize) -> usize {
    rows + rows / 2 + 1
}

/// The walk along the slots for one key.
pub(crate) struct Probe {
    slot: usize,
    slot_count: usize,
    left: usize,
    tag: u32,
    row_mask: u32,
}

impl Probe {
    #[inline]
    pub(crate) fn new(key_hash: u64, seed: u64, rows: u32, slot_count: usize) -> Self {
        let mut mixed = key_hash ^ seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed = (mixed ^ (mixed >> 33)).wrapping_mul(0xff51_afd7_ed55_8ccd);
        mixed = (mixed ^ (mixed >> 33)).wrapping_mul(0xc4ce_b9fe_1a85_ec53);
        mixed ^= mixed >> 33;
        let row_mask = u32::MAX.checked_shr(rows.leading_zeros()).unwrap_or(0);
        let slot = (((mixed >> 32) * slot_count as u64) >> 32) as usize;
        Self { slot, slot_count, left: slot_count, tag: mixed as u32 & !row_mask, row_mask }
    }

    #[inline]
    fn advance(&mut self) {
        self.left -= 1;
        self.slot = if self.slot + 1 == self.slot_count { 0 } else { self.slot + 1 };
    }

    /// The next row whose tag matches. A damaged index with no empty slot still ends.
    #[inline]
    pub(crate) fn next_row(&mut self, slots: &[u8]) -> Option<u32> {
        while self.left > 0 {
            let entry = u32::from_le_bytes(*slots.as_chunks().0.get(self.slot)?);
            if entry == 0 {
                break;
            }
            self.advance();
            if entry & !self.row_mask == self.tag {
                return Some((entry & self.row_mask).wrapping_sub(1));
            }
        }
        None
    }
}

/// Fills `slots` in row order. Gives up, returning false, once probes average more than 16 a row: the
/// caller then tries the next seed.
pub fn fill_key_slots(slots: &mut [u8], seed: u64, rows: u32, mut key_hash: impl FnMut(u32) -> u64) -> bool {
    slots.fill(0);
    let (slots, _) = slots.as_chunks_mut::<4>();
    let mut budget = u64::from(rows) * 16 + 1024;
    for row in 0..rows {
        let mut probe = Probe::new(key_hash(row), seed, rows, slots.len());
        loop {
            let Some(slot) = slots.get_mut(probe.slot) else { return false };
            if *slot == [0; 4] {
                *slot = (probe.tag | (row + 1)).to_le_bytes();
                break;
            }
            if budget == 0 || probe.left == 0 {
                return false;
            }
            budget -= 1;
            probe.advance();
        }
    }
    true
}
