//! Signed patches that turn one build's packs into another's, byte for byte (feature `hotfix`).
//!
//! A `Store` (feature `std`) follows a channel and does all of this in a folder. A `HostedStore` (feature
//! `store`) does the same through the game's own I/O. With no allocator, verify a patch and then apply it
//! to each pack that the device holds:
//!
//! ```
//! use datac_loader::PackSet;
//! use datac_loader::hotfix::{Error, Patch, PublicKey};
//!
//! fn patched_base<'a>(
//!     download: &[u8],
//!     keys: &[PublicKey],
//!     shipped_set: PackSet<'_>,
//!     shipped_base: &'a [u8],
//!     buffer: &'a mut [u8],
//! ) -> Result<&'a [u8], Error> {
//!     let patch = Patch::verify(download, keys, shipped_set)?;
//!     match patch.find("base", None) {
//!         Some(part) => part.apply(shipped_base, buffer),
//!         None => Ok(shipped_base),
//!     }
//! }
//! ```
//!
//! The old bytes are only read, so a running match can keep them. A [`Handle`](crate::Handle) finds its
//! row again in the new ones.

mod error;
#[cfg(feature = "std")]
mod folders;
#[doc(hidden)]
pub mod format;
mod key;
mod patch;
#[cfg(feature = "alloc")]
mod store;

pub use error::Error;
#[cfg(feature = "std")]
pub use folders::{Store, Transport};
pub use key::PublicKey;
pub use patch::{Part, Patch};
#[cfg(feature = "alloc")]
pub use store::{
    Fault, FileBytes, Files, HostedStore, Request, Response, SetAside, StoreFile, Subscription, Update,
    UpdateError,
};
