//! Prints diagnostics.

mod machine;

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use codespan_reporting::term::termcolor::{BufferWriter, ColorChoice};
use datac_core::diagnostics::{Located, summary, write_all};
use datac_core::driver::Session;
use datac_host::failure::Failure;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// With source lines, on standard error.
    #[default]
    Human,
    /// One JSON object on each line.
    Json,
    /// One SARIF 2.1.0 log.
    Sarif,
    /// GitHub Actions annotations.
    Github,
}

/// `folder` is the project's, as the user named it, so that a terminal or a code host can open each path.
pub(crate) fn print(diagnostics: &[Located], format: Format, folder: &Path) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match format {
        Format::Human => return human(diagnostics, folder),
        Format::Json => machine::json(diagnostics, &mut out)?,
        Format::Sarif => machine::sarif(diagnostics, folder, &mut out)?,
        Format::Github => machine::github(diagnostics, folder, &mut out)?,
    }
    out.flush()
}

fn human(diagnostics: &[Located], folder: &Path) -> io::Result<()> {
    let writer =
        BufferWriter::stderr(if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never });
    let mut buffer = writer.buffer();
    write_all(diagnostics, folder, &mut buffer)?;
    writer.print(&buffer)
}

/// Stops a command that asks questions about a project whose values cannot all be read.
pub(crate) fn require_readable(session: &Session) -> Result<(), Failure> {
    let errors = session.unreadable();
    let Some(summary) = summary(&errors) else { return Ok(()) };
    human(&errors, &session.folder)?;
    Err(Failure::Data(format!("the project has {summary}, which must be mended first")))
}
