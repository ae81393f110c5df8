//! `datac check` and `datac build`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use datac_core::diagnostics::{self, Located};
use datac_core::driver::{Finished, Mode, Request, Session, generated_paths, target_paths};
use datac_core::project::stack;
use datac_host::failure::Failure;
use datac_host::write::MANIFEST_FILE;
use datac_schema::diagnostic::{count_of, list_of};
use datac_schema::model::TargetId;

use super::diagnostics::{Format, print, require_schema};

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
    /// Turn this layer on. It may be given more than once, and a later one wins.
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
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
    /// Read no data, and print the path of each file that a build writes, for a build system.
    #[arg(long, conflicts_with_all = ["watch", "verify"])]
    list: bool,
}

pub(super) fn check(args: &CheckArgs) -> Result<(), Failure> {
    once(args, Mode::Check)
}

pub(super) fn build(args: &BuildArgs) -> Result<(), Failure> {
    let options = &args.check;
    if args.list {
        return list(options);
    }
    if !args.watch {
        return once(options, if args.verify { Mode::Verify } else { Mode::Build });
    }
    crate::watch::watch(
        open(options)?,
        |session| session.out(options.out.as_deref()),
        |session| match run(session, options, Mode::Build, false) {
            Ok(()) => Ok(true),
            Err(failure @ Failure::Printing(_)) => Err(failure),
            failed => {
                super::exit_code(failed);
                Ok(false)
            }
        },
    )
}

fn list(args: &CheckArgs) -> Result<(), Failure> {
    let session = open(args)?;
    require_schema(&session)?;
    let (targets, out) = (session.targets(&args.target)?, session.out(args.out.as_deref()));
    let code = generated_paths(session.schema(), &targets, (&session.folder, &out));
    let built = targets.iter().flat_map(|&target| target_paths(session.schema(), target, &out));
    let mut paths = built.chain(code);
    Ok(paths.try_for_each(|path| writeln!(io::stdout(), "{}", path.display()))?)
}

fn manifests(session: &Session, targets: &[TargetId], out: &Path) -> Vec<PathBuf> {
    targets.iter().map(|&target| out.join(&session.schema()[target].name).join(MANIFEST_FILE)).collect()
}

fn open(args: &CheckArgs) -> Result<Session, Failure> {
    Session::open(args.project.as_deref(), args.jobs.map(usize::from))
}

fn once(args: &CheckArgs, mode: Mode) -> Result<(), Failure> {
    // The process is about to end, and freeing every row first would only delay that.
    run(&mut std::mem::ManuallyDrop::new(open(args)?), args, mode, !args.no_cache)
}

/// A watcher keeps its results in memory, and has no use for the cache.
fn run(session: &mut Session, args: &CheckArgs, mode: Mode, uses_cache: bool) -> Result<(), Failure> {
    let start = super::timings::Start::now();
    session.turn_on(&args.layer)?;
    let (targets, out) = (session.targets(&args.target)?, session.out(args.out.as_deref()));
    let request =
        Request { mode, targets: &targets, out: &out, deny_warnings: args.deny_warnings, uses_cache };
    let Finished { diagnostics, changed } =
        super::progress::showing(&session.database.shared.clone().progress, || session.run(&request));
    let printed = print(&diagnostics, args.format, &session.folder);
    let steps = session.db().shared().timings.take();
    if args.timings {
        let _ = write!(io::stderr(), "{}", super::timings::report(session.db(), &steps, start));
    }
    let changed = changed.map_err(|failure| {
        if let Failure::Reported = failure { sum_up(session, &diagnostics) } else { failure }
    })?;
    printed.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?;
    if let Some(depfile) = &args.depfile {
        super::depfile::write(
            session,
            depfile,
            &if mode == Mode::Build { manifests(session, &targets, &out) } else { vec![depfile.clone()] },
        )?;
    }
    let (tables, targets) =
        (count_of(session.schema().tables.len(), "table"), count_of(targets.len(), "target"));
    let on =
        Vec::from_iter(stack(session.db()).into_iter().map(|layer| session.schema()[layer].name.as_str()));
    let targets = if on.is_empty() { targets } else { format!("{targets} ({} on)", list_of(on, "and")) };
    let done = match mode {
        Mode::Check => format!("checked {tables} for {targets}"),
        Mode::Verify if changed.is_empty() => format!("verified {tables} for {targets}"),
        Mode::Verify => {
            changed.iter().try_for_each(|path| writeln!(io::stderr(), "differs: {}", path.display()))?;
            return Err(Failure::Data(format!(
                "a fresh build would change {}",
                count_of(changed.len(), "file")
            )));
        }
        Mode::Build => format!(
            "built {tables} for {targets} into {}, {} changed,",
            out.display(),
            count_of(changed.len(), "file")
        ),
    };
    let warnings =
        diagnostics::summary(&diagnostics).map_or(String::new(), |summary| format!(", with {summary}"));
    let _ = writeln!(io::stderr(), "{done} in {:.2} s{warnings}", start.wall.elapsed().as_secs_f64());
    Ok(())
}

/// Ends diagnostics that fail the build with their count.
fn sum_up(session: &Session, diagnostics: &[Located]) -> Failure {
    let summary = diagnostics::summary(diagnostics).unwrap_or_default();
    if session.database.met_io_failure() {
        return Failure::Usage(format!("{summary}: some files could not be read"));
    }
    let reason = match diagnostics.iter().find(|located| located.diagnostic.is_error()) {
        Some(first) => format!("; `datac explain {}` says more", first.diagnostic.code.name()),
        None => ", as `--deny-warnings` is on".to_owned(),
    };
    let _ = writeln!(io::stderr(), "failed with {summary}{reason}");
    Failure::Reported
}
