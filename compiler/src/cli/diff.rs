//! `datac diff`: prints what differs between two builds.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_packs::builds::OpenBuild;
use datac_packs::diff::{Changes, compare};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The earlier build: one target's output folder, or a hotfix store
    old: PathBuf,
    /// The later build
    new: PathBuf,
    /// Exit with 1 if a game built for OLD could not read NEW
    #[arg(long)]
    compatible: bool,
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
    let changes = compare(&OpenBuild::open(&args.old, log)?, &OpenBuild::open(&args.new, log)?)?;
    let printed = print(&changes, &args);
    // The verdict comes first, so that a closed pipe cannot turn a refusal into success.
    let reasons = changes.incompatibilities();
    if args.compatible && !reasons.is_empty() {
        let (old, new, reasons) = (args.old.display(), args.new.display(), reasons.join("\n  "));
        return Err(Failure::Data(format!("a game built for {old} could not read {new}:\n  {reasons}")));
    }
    Ok(printed?)
}

fn print(changes: &Changes, args: &Args) -> std::io::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    match args.format {
        Format::Human if args.all => write!(out, "{changes:#}")?,
        Format::Human => write!(out, "{changes}")?,
        Format::Json => {
            serde_json::to_writer(&mut out, changes)?;
            writeln!(out)?;
        }
    }
    out.flush()
}
