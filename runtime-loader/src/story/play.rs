//! The place in a conversation.

use super::StoryError;
use crate::bytes::{u32_at, u64_at};
use crate::format::story::{MAX_DETOURS, MAX_OPTIONS};

/// How one line or node of a group is picked from those that are available.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Saliency {
    /// The first.
    First,
    /// The first of those with the most conditions.
    Best,
    /// The best of those that have played least often.
    BestLeastRecentlySeen,
    /// The same, by chance among equals. It is Yarn's default.
    #[default]
    RandomBestLeastRecentlySeen,
}

/// A node, and the step in it that has just run. Both go by hashes, so that they outlast a hotfix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Frame {
    pub(super) node: u64,
    /// 0 at the node's start.
    pub(super) place: u32,
}

/// Below these, `phase` is the position of the option that has been chosen.
pub(super) const PASSED: u8 = 252;
pub(super) const CHOOSING_OR_PASSING: u8 = 253;
pub(super) const CHOOSING: u8 = 254;
pub(super) const RUNNING: u8 = 255;

const VERSION: u8 = 1;
const FRAMES: usize = 20;
const FRAME_SIZE: usize = 12;

/// A conversation under way. It holds no pointer, so it outlives a reload, and it can go in a save file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Play {
    /// The node that it began or last jumped to, then each detour.
    pub(super) frames: [Frame; MAX_DETOURS],
    pub(super) depth: usize,
    pub(super) phase: u8,
    pub(super) saliency: Saliency,
    /// A bit for each option on offer.
    pub(super) enabled: u64,
    seed: u64,
}

impl Play {
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const SIZE: usize = FRAMES + MAX_DETOURS * FRAME_SIZE;

    pub(super) fn new(node: u64, saliency: Saliency, seed: u64) -> Self {
        let mut frames = [Frame::default(); MAX_DETOURS];
        frames[0].node = node;
        Self { frames, depth: 1, phase: RUNNING, saliency, enabled: 0, seed }
    }

    /// Whether the conversation has ended.
    pub fn is_over(&self) -> bool {
        self.depth == 0
    }

    pub(super) fn is_choosing(&self) -> bool {
        !self.is_over() && matches!(self.phase, CHOOSING | CHOOSING_OR_PASSING)
    }

    /// Whether this one of the options on offer can be chosen.
    pub fn is_enabled(&self, position: usize) -> bool {
        self.is_choosing() && position < MAX_OPTIONS && self.enabled >> position & 1 != 0
    }

    /// Takes an option, or where the event allows it none.
    pub fn choose(&mut self, position: Option<usize>) -> Result<(), StoryError> {
        self.phase = match position {
            Some(position) if self.is_enabled(position) => position as u8,
            None if self.phase == CHOOSING_OR_PASSING => PASSED,
            _ => return Err(StoryError::NoSuchOption),
        };
        Ok(())
    }

    /// The same in Rust, C++ and C#, on every platform.
    pub fn to_bytes(&self) -> [u8; Self::SIZE] {
        let mut bytes = [0; Self::SIZE];
        bytes[..4].copy_from_slice(&[VERSION, self.depth as u8, self.phase, self.saliency as u8]);
        bytes[4..12].copy_from_slice(&self.enabled.to_le_bytes());
        bytes[12..FRAMES].copy_from_slice(&self.seed.to_le_bytes());
        for (frame, room) in
            self.frames.iter().take(self.depth).zip(bytes[FRAMES..].chunks_exact_mut(FRAME_SIZE))
        {
            room[..8].copy_from_slice(&frame.node.to_le_bytes());
            room[8..].copy_from_slice(&frame.place.to_le_bytes());
        }
        bytes
    }

    /// `None` for bytes that [`to_bytes`](Self::to_bytes) did not write.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        use Saliency::{Best, BestLeastRecentlySeen, First, RandomBestLeastRecentlySeen};
        let &[VERSION, depth, phase, saliency, ..] = bytes else { return None };
        let saliency =
            *[First, Best, BestLeastRecentlySeen, RandomBestLeastRecentlySeen].get(usize::from(saliency))?;
        let frame = |position| FRAMES + position * FRAME_SIZE;
        let frames = core::array::from_fn(|at| Frame {
            node: u64_at(bytes, frame(at)),
            place: u32_at(bytes, frame(at) + 8),
        });
        let play = Self {
            frames,
            depth: depth.into(),
            phase,
            saliency,
            enabled: u64_at(bytes, 4),
            seed: u64_at(bytes, 12),
        };
        (bytes.len() == Self::SIZE && play.depth <= MAX_DETOURS).then_some(play)
    }

    /// SplitMix64.
    pub(super) fn random(&mut self) -> u64 {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
