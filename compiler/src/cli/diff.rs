//! `datac diff`: prints what differs between two builds.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_loader::Database;
use datac_packs::builds::OpenBuild;
use datac_packs::diff::{Audit, Changes, Ledger, compare};
use datac_packs::dump::to_json;
use datac_schema::diagnostic::list_of;

use super::dump::project_around;
use super::eval::evaluate;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The earlier build: one target's output folder, or a hotfix store
    old: PathBuf,
    /// The later build
    new: PathBuf,
    /// Exit with 1 if a game built for OLD could not read NEW
    #[arg(long)]
    compatible: bool,
    /// Exit with 1 if a number has changed in a table that this ledger covers, and no new entry says so
    #[arg(long, value_name = "TABLE")]
    ledger: Option<String>,
    /// How to print the differences
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// List every row, where the human form stops at 500 for each table and language
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let log = &mut super::terminal();
    let (old, new) = (OpenBuild::open(&args.old, log)?, OpenBuild::open(&args.new, log)?);
    let mut changes = compare(&old, &new)?;
    let audit = args.ledger.as_ref().map(|table| audit(table, (&old, &new), &args)).transpose()?;
    changes.missing_entries = audit.as_ref().map_or(Vec::new(), |audit| audit.missing.clone());
    let printed = print(&changes, audit.as_ref(), &args);
    // The verdict comes first, so that a closed pipe cannot turn a refusal into success.
    let reasons = changes.incompatibilities();
    if args.compatible && !reasons.is_empty() {
        let (old, new, reasons) = (args.old.display(), args.new.display(), reasons.join("\n  "));
        return Err(Failure::Data(format!("a game built for {old} could not read {new}:\n  {reasons}")));
    }
    if let Some(audit) = audit.filter(|audit| !audit.faults.is_empty()) {
        return Err(Failure::Data(format!(
            "the ledger does not agree with the builds:\n  {}",
            audit.faults.join("\n  ")
        )));
    }
    Ok(printed?)
}

fn audit(table: &str, (old, new): (&OpenBuild, &OpenBuild), args: &Args) -> Result<Audit, Failure> {
    let (old, new) = (old.database(None)?, new.database(None)?);
    let shipped = |build: &Database<'_>| {
        let rows =
            build.table(table).filter(|rows| !rows.is_empty()).map(|_| to_json(build, Some(table), &[]));
        rows.transpose().map(|rows| rows.as_ref().map(Ledger::of))
    };
    if let Some(ledger) = shipped(&new)? {
        return Ok(ledger.audit(shipped(&old)?.as_ref(), &old, &new));
    }
    let absent = || {
        Failure::Usage(format!("{} has no table `{table}`, and nor has a project here", args.new.display()))
    };
    let session = project_around(&args.new)
        .ok()
        .filter(|it| it.schema().table_named(table).is_some())
        .ok_or_else(absent)?;
    Ok(Ledger::of(&evaluate(&session, &format!("tables.{table}"), None)?).audit(None, &old, &new))
}

fn print_audit(out: &mut impl Write, audit: &Audit, args: &Args) -> std::io::Result<()> {
    match list_of(audit.covered.iter().map(String::as_str), "and") {
        _ if audit.covered.is_empty() => writeln!(out, "\nThe ledger names no table of this build.")?,
        tables => writeln!(out, "\nThe ledger covers {tables}.")?,
    }
    let is_in_yaml = || {
        let session = project_around(&args.new).ok()?;
        let schema = session.schema();
        let source = &schema[*schema[schema.table_named(args.ledger.as_ref()?)?].sources.first()?];
        Some(source.options.format_of(&source.path) == Some(datac_schema::model::Format::Yaml))
    };
    if !audit.missing.is_empty() {
        let start = if is_in_yaml() == Some(true) { '-' } else { ',' };
        writeln!(out, "Add these after its last entry, and fill in what is blank:")?;
        audit.missing.iter().try_for_each(|entry| writeln!(out, "{start} {entry}"))?;
    }
    Ok(())
}

fn print(changes: &Changes, audit: Option<&Audit>, args: &Args) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    match args.format {
        Format::Human if args.all => write!(out, "{changes:#}")?,
        Format::Human => write!(out, "{changes}")?,
        Format::Json => {
            serde_json::to_writer(&mut out, changes)?;
            writeln!(out)?;
        }
    }
    if let (Some(audit), Format::Human) = (audit, args.format) {
        print_audit(&mut out, audit, args)?;
    }
    out.flush()
}
