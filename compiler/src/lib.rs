//! A compiler for game data. It is mostly used as the `datac` command; [`Compiler`] runs a build from a
//! `build.rs`.

mod api;
mod cli;
mod infer;
mod lsp;
mod report;
mod watch;

pub use api::{Built, Compiler, Error};

/// The `datac` binary's `main`. Not part of the stable interface.
#[doc(hidden)]
pub fn run_command_line() -> std::process::ExitCode {
    cli::run()
}
