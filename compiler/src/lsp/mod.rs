//! What editors use: the language server, and JSON Schemas for those without it.

mod buffers;
mod completion;
mod cursor;
mod expected;
mod hover;
mod json_schema;
mod mentions;
mod navigation;
mod project_file;
mod protocol;
mod publish;
mod rename;
mod server;
mod view;
mod workspace;

use std::path::PathBuf;

use datac_host::failure::Failure;
pub(crate) use json_schema::{SchemaArgs, write_schemas};

#[derive(clap::Args)]
#[command(
    after_help = "An editor starts this command.\n\nExamples:\n  datac lsp\n  datac lsp game/datac.yaml"
)]
pub(crate) struct Args {
    /// A folder with a datac.yaml, or such a file. By default, the nearest above each file that is opened.
    project: Option<PathBuf>,
    /// Use standard input and output, as is always done. Some editors pass this.
    #[arg(long)]
    stdio: bool,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    server::serve(args.project.as_deref())
}
