//! What the compiler needs of the machine: files, threads, hashes and the cache's folder. It knows nothing
//! of tables.

pub mod cache;
pub mod failure;
pub mod files;
pub mod fingerprint;
pub mod parallel;
pub mod write;
