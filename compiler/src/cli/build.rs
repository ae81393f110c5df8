//! `datac check` and `datac build`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use datac_schema::diagnostic::count_of;

use crate::diagnostics::{self, Format, Located};
use crate::failure::Failure;
use crate::pipeline::{Compiled, Session};
use crate::write::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac check\n  datac check game/datac.yaml --format github --deny-warnings"
)]
pub(crate) struct CheckArgs {
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// The folder for packs and the cache, in place of the project's `out`.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Only this target. It may be given more than once.
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// How to print diagnostics.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too.
    #[arg(long)]
    deny_warnings: bool,
    /// Neither read nor write the cache.
    #[arg(long)]
    no_cache: bool,
    /// How many threads to use. By default, one for each core.
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print where the time went, by stage and table.
    #[arg(long)]
    timings: bool,
    /// Write the files that the result depends on, for make or ninja.
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac build\n  datac build --watch\n  datac build --target switch2 --out /tmp/packs\n  datac build --verify"
)]
pub(crate) struct BuildArgs {
    #[command(flatten)]
    check: CheckArgs,
    /// Write nothing; fail and list the outputs that differ from a fresh build.
    #[arg(long, conflicts_with = "watch")]
    verify: bool,
    /// Build again whenever a file changes.
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Check,
    Verify,
    Build,
}

pub(super) fn check(args: &CheckArgs) -> Result<(), Failure> {
    once(args, Mode::Check)
}

pub(super) fn build(args: &BuildArgs) -> Result<(), Failure> {
    let options = &args.check;
    if !args.watch {
        return once(options, if args.verify { Mode::Verify } else { Mode::Build });
    }
    crate::watch::watch(
        open(options)?,
        |session| session.out(options.out.as_deref()),
        |session| run(session, options, Mode::Build),
    )
}

fn open(args: &CheckArgs) -> Result<Session, Failure> {
    Session::open(args.project.as_deref(), args.jobs.map(usize::from))
}

fn once(args: &CheckArgs, mode: Mode) -> Result<(), Failure> {
    // The process is about to end, and freeing every row first would only delay that.
    run(&std::mem::ManuallyDrop::new(open(args)?), args, mode)
}

fn run(session: &Session, args: &CheckArgs, mode: Mode) -> Result<(), Failure> {
    let start = Instant::now();
    let (targets, out) = (session.targets(&args.target)?, session.out(args.out.as_deref()));
    let Compiled { diagnostics, outputs } = session.compile(&targets, &out);
    let printed = diagnostics::print(&diagnostics, args.format, &session.folder);
    refuse(session, &diagnostics, args.deny_warnings)?;
    printed.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;
    let what = count_of(session.schema().tables.len(), "table");
    let done = match mode {
        Mode::Check => format!("checked {what}"),
        Mode::Verify => verify(&outputs).map(|()| format!("verified {}", count_of(outputs.len(), "file")))?,
        Mode::Build => {
            let changed = session.write(&outputs, &out)?;
            format!(
                "built {what} for {} into {}, {} changed",
                count_of(targets.len(), "target"),
                out.display(),
                count_of(changed, "file")
            )
        }
    };
    let warnings =
        diagnostics::summary(&diagnostics).map_or(String::new(), |summary| format!(", with {summary}"));
    let _ = writeln!(io::stderr(), "{done} in {:.2} s{warnings}", start.elapsed().as_secs_f64());
    let steps = session.db().shared().timings.take();
    if args.timings {
        let _ = write!(io::stderr(), "{}", crate::timings::report(session.db(), &steps));
    }
    Ok(())
}

/// Ends the diagnostics with their count, if they fail the build.
fn refuse(session: &Session, diagnostics: &[Located], deny_warnings: bool) -> Result<(), Failure> {
    let Some(first) = diagnostics.iter().find(|located| deny_warnings || located.diagnostic.is_error())
    else {
        return Ok(());
    };
    let summary = diagnostics::summary(diagnostics).unwrap_or_default();
    if session.database.met_io_failure() {
        return Err(Failure::Usage(format!("{summary}: some files could not be read")));
    }
    let denied = if first.diagnostic.is_error() { "" } else { ", and `--deny-warnings` is on" };
    let _ = writeln!(
        io::stderr(),
        "failed with {summary}{denied}; `datac explain {}` says more",
        first.diagnostic.code.name()
    );
    Err(Failure::Reported)
}

fn verify(outputs: &[Output]) -> Result<(), Failure> {
    let differing = outputs.iter().filter(|output| !output.is_current()).map(|output| output.path.clone());
    let paths: Vec<String> = differing
        .chain(crate::write::stale_packs(outputs))
        .map(|path| format!("\n  {}", path.display()))
        .collect();
    match paths.len() {
        0 => Ok(()),
        count => Err(Failure::Data(format!(
            "{} from a fresh build:{}",
            if count == 1 { "1 output differs".to_owned() } else { format!("{count} outputs differ") },
            paths.concat()
        ))),
    }
}
