//! Signed patches that turn one build's packs into another's, byte for byte (feature `hotfix`).
//!
//! With `std`, a `Store` follows a channel and does all of this. Without it, verify a patch and then
//! apply it to each pack that the device holds:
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
#[doc(hidden)]
pub mod format;
mod key;
mod patch;
#[cfg(feature = "std")]
mod store;

pub use error::Error;
pub use key::PublicKey;
pub use patch::{Part, Patch};
#[cfg(feature = "std")]
pub use store::{Request, Response, SetAside, Store, Subscription, Transport, Update, UpdateError};
