//! Reads the packs that `datac build` writes, in place, with no allocation.
//!
//! Most games use the code that datac generates, which sits on this crate. Without it, read by name:
//!
//! ```
//! use datac_loader::Database;
//!
//! fn rifle_damage(pack: &[u8]) -> Option<i64> {
//!     let database = Database::open(pack).ok()?;
//!     let rifle = database.table("weapons")?.get("rifle")?;
//!     rifle.field("ammo")?.field("damage")?.as_i64()
//! }
//! ```
//!
//! # Damaged packs
//!
//! Opening looks at a pack's envelope alone, so its cost does not depend on the number of rows. Every
//! later read is bounds-checked: whatever the bytes, no accessor panics, hangs or reads outside them.
//! A damaged value reads as some other value, so check bytes that may have been altered with
//! `Pack::verify` (feature `verify`). Offsets in a damaged pack can form a loop: code that recurses
//! through values must cap its own depth.

#![no_std]
#![cfg_attr(not(feature = "std"), forbid(unsafe_code))]
#![deny(unsafe_code, missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bind;
mod bytes;
mod cursor;
mod database;
mod error;
#[doc(hidden)]
pub mod format;
#[cfg(feature = "hotfix")]
pub mod hotfix;
mod index;
mod key;
mod map_index;
#[cfg(feature = "std")]
mod mapped;
mod pack;
pub mod schema;
mod set;
pub mod story;
mod table;
pub mod typed;
mod types;
pub mod value;

pub use database::{Database, MAX_MOUNTS};
pub use error::Error;
pub use index::{Index, Matches};
pub use key::{AsKey, Key, KeyPart};
#[cfg(feature = "std")]
pub use mapped::{Build, BuildError};
pub use pack::Pack;
pub use set::{PackEntry, PackSet};
pub use table::{Handle, Row, Rows, Table};
pub use types::condition::{Condition, ConditionError, Variable, Variables};
pub use types::curve::{Curve, Interpolation};
pub use types::fixed::Fixed;
pub use types::tag::Tag;
pub use types::text::Text;
pub use types::time::{Date, DateTime, Duration, Time};
pub use value::Value;
