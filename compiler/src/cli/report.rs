//! `datac report`: checks the project, and writes a site about it.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_core::diagnostics;
use datac_core::driver::Session;
use datac_host::failure::Failure;

use super::diagnostics::{Format, print};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  datac report\n  datac report game --out /tmp/game")]
pub(crate) struct Args {
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// The folder to put `report` in, in place of the project's `out`.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let session = Session::open(args.project.as_deref(), None)?;
    let out = session.out(args.out.as_deref());
    let compiled = session.compile(&session.targets(&[])?, &out);
    let _ = print(&compiled.diagnostics, Format::Human, &session.folder);
    if compiled.diagnostics.iter().any(|found| found.diagnostic.is_error()) {
        let summary = diagnostics::summary(&compiled.diagnostics).unwrap_or_default();
        let failure = if session.database.met_io_failure() { Failure::Usage } else { Failure::Data };
        return Err(failure(format!("no report was written: {summary}")));
    }
    let page = crate::report::write_site(&session, &compiled, &out)?;
    let _ = writeln!(io::stderr(), "wrote {}", page.display());
    Ok(())
}
