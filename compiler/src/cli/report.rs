//! `datac report`: checks the project, and writes a site about it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use datac_core::diagnostics::{self, locate};
use datac_core::driver::{Session, outputs};
use datac_host::failure::Failure;
use datac_packs::builds::OpenBuild;
use datac_packs::diff::compare;
use datac_schema::diagnostic::Diagnostic;
use serde_json::json;

use super::diagnostics::{Format, print};
use crate::report::{Findings, Since, pack_sizes, write_site};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  datac report\n  datac report game --out /tmp/game\n  \
                        datac report --since shipped/pc")]
pub(crate) struct Args {
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// The folder to put `report` in, in place of the project's `out`.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Mark what has changed from this build: one target's folder, or a hotfix store.
    #[arg(long, value_name = "BUILD")]
    since: Option<PathBuf>,
    /// Compare BUILD with the project with this layer on. It may be given more than once.
    #[arg(long, value_name = "NAME", requires = "since")]
    layer: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let mut session = Session::open(args.project.as_deref(), None)?;
    let (out, targets) = (session.out(args.out.as_deref()), session.targets(&[])?);
    let since = args.since.as_ref().map(|build| since(&mut session, build, &args.layer)).transpose()?;
    let mut found = session.check_layered(&targets, true);
    session.turn_on(&[])?;
    let is_buildable = !found.iter().any(Diagnostic::is_error);
    let built = is_buildable.then(|| outputs(&session.database, &targets, &session.folder, &out, &mut found));
    let sizes = pack_sizes(session.schema(), &built.unwrap_or_default(), &out);
    let findings = Findings { diagnostics: locate(session.db(), found), targets: sizes, since };
    let _ = print(&findings.diagnostics, Format::Human, &session.folder);
    let failure = if session.database.met_io_failure() { Failure::Usage } else { Failure::Data };
    // The site needs every row at once, and has no room for the packs beside them.
    session.database = session.database.anew();

    // A project that could not be read has no targets, and may not have said where its report goes.
    let outcome = if targets.is_empty() {
        "no report was written"
    } else {
        let page = write_site(&mut session, &findings, &out)?;
        let _ = writeln!(io::stderr(), "wrote {}", page.display());
        "the report shows each one"
    };
    if findings.diagnostics.iter().any(|found| found.diagnostic.is_error()) {
        let summary = diagnostics::summary(&findings.diagnostics).unwrap_or_default();
        return Err(failure(format!("{summary}: {outcome}")));
    }
    Ok(())
}

/// Builds the target that an earlier build is for, in memory, and compares the two.
fn since(session: &mut Session, build: &Path, layers: &[String]) -> Result<Since, Failure> {
    let old = OpenBuild::open(build, &mut super::terminal())?;
    let target = old.set().target().to_owned();
    session.turn_on(layers)?;
    let outputs = session.compile(&session.targets(std::slice::from_ref(&target))?, Path::new("")).outputs;
    session.turn_on(&[])?;
    let new =
        (!outputs.is_empty()).then(|| OpenBuild::from_outputs(Path::new(&target), &outputs)).transpose()?;
    let changes = new.map(|new| compare(&old, &new)).transpose()?;
    Ok(Since { build: build.display().to_string(), target, layers: layers.to_vec(), changes: json!(changes) })
}
