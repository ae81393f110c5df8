//! The pack format's constants and hashes, shared with the compiler. Not part of the stable interface:
//! `docs/pack-format.md` is.

#![allow(missing_docs)]

pub mod archive;
mod hash;
mod key_index;
pub mod opcode;
pub mod story;

pub(crate) use hash::hash_parts;
pub use hash::{key_hash, map_hash, murmur64a, name_id};
pub(crate) use key_index::Probe;
pub use key_index::{fill_key_slots, key_slot_count};

pub const PACK_MAGIC: [u8; 8] = *b"DATACPAK";
pub const SET_MAGIC: [u8; 8] = *b"DATACSET";
pub const VERSION: u32 = 1;
/// Magic, version, required-feature bits and the file's size.
pub const HEADER_SIZE: usize = 24;
/// A file ends with the BLAKE3 hash of all that precedes it.
pub const DIGEST_SIZE: usize = 32;
pub const MAX_PACK_SIZE: usize = i32::MAX as usize;
pub const SET_FILE: &str = "packs.set";
pub const BASE_CHUNK: &str = "base";

pub const MAX_KEY_PARTS: usize = 8;
/// Set in a reference that holds the offset of a key instead of a row number.
pub const BY_KEY: u32 = 1 << 31;
/// A soft reference into a table that the target does not have.
pub const NO_KEY: u32 = u32::MAX;
/// Each part of a key that a reference spells out takes this much.
pub const KEY_PART_SIZE: usize = 8;
/// A language pack's row: a text's id, then its translation.
pub const TRANSLATION_SIZE: usize = 16;

pub const LOOKUP_NONE: u32 = 0;
pub const LOOKUP_HASHED: u32 = 1;
pub const LOOKUP_DENSE: u32 = 2;

/// A part's section: the hash of each earlier key and the number of its row, in order of hash.
pub const SECTION_ALIASES: u32 = 1;
pub const ALIAS_SIZE: usize = 12;
/// A section of `packs.set`: a `u64`.
pub const SECTION_GAMEPLAY_HASH: u32 = 2;
/// A section of `packs.set`: a `u32` of what the readers that came with this build can do.
pub const SECTION_READERS: u32 = 3;
pub const READERS_FOLLOW_ALIASES: u32 = 1;
/// A part's section: the code that plays its rows.
pub const SECTION_STORY: u32 = 4;
/// A section of a story's part, or of a language pack's: each number's plural categories.
pub const SECTION_PLURALS: u32 = 5;
/// A section of a story's part, for tools: its variables, as JSON.
pub const SECTION_STORY_VARIABLES: u32 = 6;
/// A part's section, for linking mods: which values of overridable fields a source gave.
pub const SECTION_GIVEN: u32 = 7;
/// A section of `packs.set`, for tools: the layer that set each value, as JSON.
pub const SECTION_ORIGINS: u32 = 8;
/// A section of `packs.set`, for linking mods: a `u64` that changes with the formulas.
pub const SECTION_FORMULAS: u32 = 9;
/// A part's section: where its data lists the maps that have an index, and how many it lists.
pub const SECTION_MAP_INDEXES: u32 = 10;
/// In that list: the offset of a map's entries, then the span of its index.
pub const MAP_INDEX_ENTRY_SIZE: usize = 12;
pub const LARGEST_UNINDEXED_MAP: usize = 32;

pub const TABLE_IS_SINGLE: u32 = 1;
pub const FIELD_HAS_DEFAULT: u32 = 1;
pub const ENUM_IS_NUMBERED: u32 = 1;
pub const PACK_IS_STREAMED: u32 = 1;
