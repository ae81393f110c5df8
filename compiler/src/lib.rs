//! A compiler for game data. It is mostly used as the `datac` command; [`Compiler`] runs a build from a
//! `build.rs`.

mod api;
mod builds;
mod cache;
mod check;
mod cli;
mod codegen;
mod db;
mod diagnostics;
mod diff;
mod dump;
mod encode;
mod eval;
mod failure;
mod files;
#[cfg(any(fuzzing, test))]
#[doc(hidden)]
pub mod fuzzing;
mod hotfix;
mod infer;
mod link;
mod loc;
mod lsp;
mod parallel;
mod pipeline;
mod project;
mod read;
mod report;
mod rows;
mod select;
mod timings;
mod typing;
mod watch;
mod write;

pub use api::{Built, Compiler, Error};

/// The `datac` binary's `main`. Not part of the stable interface.
#[doc(hidden)]
pub fn run_command_line() -> std::process::ExitCode {
    cli::run()
}
