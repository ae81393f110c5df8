//! A compiler for game data. It is mostly used as the `datac` command; [`Compiler`] runs a build from a
//! `build.rs`, which can turn off the default `cli` feature. With the `mods` feature, `Linker` links mods onto a
//! shipped game.

#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "the commands are where files and printing belong"
)]

mod api;

#[cfg(feature = "cli")]
mod infer;
#[cfg(feature = "mods")]
mod linker;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod watch;

#[cfg(feature = "cli")]
mod lsp;

#[cfg(feature = "cli")]
mod cli;

pub use api::{Built, Compiler, Error};
#[cfg(feature = "mods")]
pub use linker::Linker;

/// The `datac` binary's `main`. Not part of the stable interface.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub fn run_command_line() -> std::process::ExitCode {
    cli::run()
}
