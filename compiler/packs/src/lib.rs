//! The tools that work on finished builds. They never see a source.

mod budget;
pub mod builds;
pub mod diff;
pub mod dump;
pub mod hotfix;
pub mod json;
pub mod log;
