//! The tools that work on finished builds. They never see a source.

pub mod json;
