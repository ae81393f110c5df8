//! What the compiler needs of the machine: files, threads, hashes and the cache's folder. It knows nothing
//! of what a table's rows hold.

#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "files are this crate's job")]

pub mod failure;
pub mod parallel;
mod system;

pub mod files;
pub mod fingerprint;
pub mod write;

pub mod cache;

pub use system::{cpu_time, patiently};
