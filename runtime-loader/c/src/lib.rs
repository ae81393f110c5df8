//! The C interface to `datac-loader`, for reading by name. `docs/c.md` is its manual.
//!
//! # Safety
//!
//! Every function has the one contract that opens `include/datac.h`: each pointer is null or points at
//! what its type says, as this library or zeroing left it, and what a struct borrows is still there.
//! The `'static` lifetimes here stand for that promise.

#![no_std]
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the contract above is the only one")]

#[cfg(feature = "store")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod boundary;
mod database;
mod files;
#[cfg(feature = "hotfix")]
mod hotfix;
#[cfg(all(feature = "store", not(feature = "std")))]
mod memory;
mod scalar;
mod special;
mod status;
#[cfg(feature = "store")]
mod store;
mod table;
mod value;

/// The loader does not panic, whatever its bytes. Were it to, the game's own crash handler is the place.
#[cfg(not(feature = "std"))]
#[panic_handler]
fn stop(_: &core::panic::PanicInfo<'_>) -> ! {
    abort()
}

/// cbindgen:ignore
#[cfg(not(feature = "std"))]
unsafe extern "C" {
    safe fn abort() -> !;
}
