//! Prints diagnostics.

mod machine;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use codespan_reporting::term::termcolor::{BufferWriter, ColorChoice};
use datac_core::diagnostics::{Located, locate, summary, write_all};
use datac_core::driver::Session;
use datac_core::project::project;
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
        Format::Sarif => machine::sarif(diagnostics, &from_repository(folder), &mut out)?,
        Format::Github => machine::github(diagnostics, &from_repository(folder), &mut out)?,
    }
    out.flush()
}

/// A code host reads paths from the root of the repository, wherever the command ran.
fn from_repository(folder: &Path) -> PathBuf {
    let whole = folder.join(".").canonicalize().unwrap_or_default();
    let root = whole.ancestors().find(|root| root.join(".git").exists());
    root.and_then(|root| whole.strip_prefix(root).ok()).unwrap_or(folder).to_owned()
}

fn human(diagnostics: &[Located], folder: &Path) -> io::Result<()> {
    let writer =
        BufferWriter::stderr(if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never });
    let mut buffer = writer.buffer();
    write_all(diagnostics, folder, &mut buffer)?;
    writer.print(&buffer)
}

/// Stops a command that needs the project's own files, and no data, to be sound.
pub(crate) fn require_schema(session: &Session) -> Result<(), Failure> {
    let mistakes = &project(session.db()).diagnostics;
    if mistakes.iter().any(|mistake| mistake.is_error()) {
        human(&locate(session.db(), mistakes.clone()), &session.folder)?;
        return Err(Failure::Reported);
    }
    Ok(())
}

/// Stops a command that asks questions about a project whose values cannot all be read.
pub(crate) fn require_readable(session: &Session) -> Result<(), Failure> {
    let errors = session.unreadable();
    let Some(summary) = summary(&errors) else { return Ok(()) };
    human(&errors, &session.folder)?;
    Err(Failure::Data(format!("the project has {summary}, which must be mended first")))
}
