//! A compiler for game data.
#![allow(dead_code, unused_imports)]

mod builds;
mod codegen;
mod diff;
mod dump;
mod failure;
mod hotfix;
mod write;

#[derive(clap::Parser)]
enum Command {
    Diff(diff::Args),
    Hotfix(hotfix::Args),
}

#[doc(hidden)]
pub fn run_command_line() -> std::process::ExitCode {
    failure::exit_code(match clap::Parser::parse() {
        Command::Diff(args) => diff::run(args),
        Command::Hotfix(args) => hotfix::run(args),
    })
}
