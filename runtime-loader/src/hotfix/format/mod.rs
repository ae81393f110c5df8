//! The formats of patches, keys and channels, shared with the compiler. Not part of the stable
//! interface: `docs/patch-format.md` is.

#![allow(missing_docs)]

#[cfg(feature = "alloc")]
pub mod channel;
mod indexes;
pub mod program;
mod signed;
mod wire;

pub use signed::{MAX_SIGNERS, SIGNATURE_SIZE, Signed};
#[cfg(feature = "alloc")]
pub use wire::Writer;
pub use wire::{Hex, Reader, parse_key};

#[cfg(feature = "std")]
pub use super::folders::{Disk, Folders, RealDisk};
#[cfg(feature = "alloc")]
pub use super::store::STATE_FILE;

pub type Digest = [u8; 32];

pub const PATCH_MAGIC: [u8; 8] = *b"DATACFIX";
pub const INDEX_MAGIC: [u8; 8] = *b"DATACIDX";
pub const VERSION: u64 = 1;
/// The base of a pack that the old build lacks.
pub const NO_BASE: Digest = [0; 32];

pub const PUBLIC_KEY_PREFIX: &str = "datac-public-1:";
pub const SECRET_KEY_PREFIX: &str = "datac-secret-1:";
