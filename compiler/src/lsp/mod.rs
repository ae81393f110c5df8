//! `datac lsp`: the language server.

use crate::failure::Failure;

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(_args: Args) -> Result<(), Failure> {
    Err(Failure::Usage("not built yet".to_owned()))
}

#[derive(clap::Args)]
pub(crate) struct SchemaArgs {}

pub(crate) fn write_schemas(_args: SchemaArgs) -> Result<(), Failure> {
    Err(Failure::Usage("not built yet".to_owned()))
}
