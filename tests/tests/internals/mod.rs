//! Tests that reach inside the compiler's crates.

mod hashes;
mod incremental;
mod literals;
mod readers;
mod shortcuts;
mod streaming;
mod suggestions;
