//! The tools that work on finished builds. They never see a source.

mod budget;
pub mod log;

#[expect(clippy::disallowed_methods, reason = "a build is a folder of files")]
pub mod builds;
pub mod json;

pub mod diff;
pub mod dump;

#[expect(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "keys, patches and channels are files"
)]
pub mod hotfix;
