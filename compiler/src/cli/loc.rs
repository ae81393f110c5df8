//! `datac loc`.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_core::driver::Session;
use datac_core::loc::{coverage, extract, wanted_texts};
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_schema::diagnostic::count_of;

use super::diagnostics::require_readable;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write or update a gettext PO file for each language.
    #[command(after_help = "Example:\n  datac loc extract")]
    Extract {
        /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
        project: Option<PathBuf>,
    },
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let Command::Extract { project } = args.command;
    let mut session = Session::open(project.as_deref(), None)?;
    require_readable(&session)?;
    let help = "the project has no `locales`; add them, as in `locales: { source: en, all: [en, fr] }`";
    let mut texts = wanted_texts(session.db());
    for name in
        Vec::from_iter(session.schema().optional_layers().map(|layer| session.schema()[layer].name.clone()))
    {
        session.turn_on(&[name])?;
        require_readable(&session)?;
        texts.extend(wanted_texts(session.db()));
    }
    session.turn_on(&[])?;
    let files = extract(session.db(), &texts).ok_or_else(|| Failure::Data(help.to_owned()))?;
    let output = |(path, text): (String, String)| Output::new(session.folder.join(path), text);
    replace_files(&files.into_iter().map(output).collect::<Vec<_>>())?;
    session.database.refresh();
    for (locale, translated, total) in coverage(session.db()) {
        let _ = writeln!(io::stderr(), "{locale}: {translated} of {} translated", count_of(total, "text"));
    }
    Ok(())
}
