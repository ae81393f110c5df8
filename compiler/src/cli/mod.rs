//! The command line.

pub(crate) mod build;
mod depfile;
pub(crate) mod diagnostics;
mod diff;
mod dump;
mod eval;
mod explain;
mod hotfix;
mod infer;
mod init;
mod loc;
mod lsp;
mod mods;
mod play;
mod progress;
mod refs;
mod report;
mod schema;
mod sheet;
mod timings;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use datac_host::failure::Failure;
use datac_packs::log::Log;

/// Checks game data and compiles it into packs that a game maps into memory.
///
/// Exit codes: 0 for success; 1 when the data, the schema or a patch is at fault; 2 for wrong usage or an
/// I/O failure.
#[derive(Parser)]
#[command(name = "datac", bin_name = "datac", version, after_help = EXAMPLES)]
pub(crate) enum Command {
    /// Write a small working project.
    Init(init::Args),
    /// Write a project for the data files in a folder.
    Infer(infer::Args),
    /// Make every check that a build makes, and write no pack.
    Check(build::CheckArgs),
    /// Check the project and write its packs and generated code.
    Build(build::BuildArgs),
    /// Print a build's rows, read back as a game reads them.
    Dump(dump::Args),
    /// Compare two builds by table, row and field.
    Diff(diff::Args),
    /// List what refers to a row, and what it refers to.
    Refs(refs::Args),
    /// Print the value of a rule expression over the project.
    Eval(eval::Args),
    /// Play a conversation in the terminal.
    Play(play::Args),
    /// Explain a diagnostic's code, or show a built-in template.
    Explain(explain::Args),
    /// Work with translations.
    Loc(loc::Args),
    /// Write a static HTML site about the data.
    Report(report::Args),
    /// Write JSON Schemas for the project file and each table's files.
    Schema(schema::Args),
    /// Run a language server on standard input and output.
    Lsp(lsp::Args),
    /// Create, publish and apply signed hotfixes.
    #[command(subcommand)]
    Hotfix(hotfix::Command),
    /// Make a kit for modders, and check and link their mods.
    #[command(subcommand)]
    Mod(mods::Command),
    /// Print a shell's completion script.
    #[command(
        after_help = "Example:\n  datac completions bash > ~/.local/share/bash-completion/completions/datac"
    )]
    Completions { shell: clap_complete::Shell },
}

const EXAMPLES: &str = "\
Examples:
  datac init my-game && cd my-game     start a project
  datac build                          check it and write out/default/base.pack
  datac dump out/default items sword   read a row back
  datac explain unknown-reference      learn what an error means";

pub(crate) fn run() -> ExitCode {
    let command = Command::parse();
    let started = datac_host::parallel::on_large_stack(|| dispatch(command));
    exit_code(started.unwrap_or_else(|error| Err(Failure::Usage(format!("cannot start a thread: {error}")))))
}

fn dispatch(command: Command) -> Result<(), Failure> {
    match command {
        Command::Init(args) => init::run(args),
        Command::Infer(args) => infer::run(args),
        Command::Check(args) => build::check(&args),
        Command::Build(args) => build::build(&args),
        Command::Dump(args) => dump::run(&args),
        Command::Diff(args) => diff::run(args),
        Command::Refs(args) => refs::run(&args),
        Command::Eval(args) => eval::run(&args),
        Command::Play(args) => play::run(&args),
        Command::Explain(args) => explain::run(&args),
        Command::Loc(args) => loc::run(args),
        Command::Report(args) => report::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Lsp(args) => crate::lsp::serve(args.project.as_deref()),
        Command::Hotfix(command) => hotfix::run(command),
        Command::Mod(command) => mods::run(command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Command as clap::CommandFactory>::command(),
                "datac",
                &mut script,
            );
            Ok(std::io::Write::write_all(&mut std::io::stdout(), &script)?)
        }
    }
}

fn terminal() -> Log {
    Log { results: Box::new(io::stdout()), remarks: Box::new(io::stderr()) }
}

/// Prints a failure that has not been printed yet.
fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    let failure = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        // Whatever was reading the output, such as `head`, has seen enough.
        Err(Failure::Printing(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Failure::Reported) => return ExitCode::from(1),
        Err(failure) => failure,
    };
    let _ = writeln!(io::stderr(), "error: {failure}");
    ExitCode::from(if matches!(failure, Failure::Data(_)) { 1 } else { 2 })
}
