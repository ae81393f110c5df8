//! `datac lsp`: starts the language server.

use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "An editor starts this command.\n\nExamples:\n  datac lsp\n  datac lsp game/datac.yaml"
)]
pub(crate) struct Args {
    /// A folder with a datac.yaml, or such a file. By default, the nearest above each file that is opened.
    pub(super) project: Option<PathBuf>,
    /// Use standard input and output, as is always done. Some editors pass this.
    #[arg(long)]
    stdio: bool,
}
