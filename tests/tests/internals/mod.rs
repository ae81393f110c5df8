//! Tests that reach inside the compiler's crates.

mod incremental;
mod readers;
mod shortcuts;
