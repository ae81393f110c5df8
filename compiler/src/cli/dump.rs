//! `datac dump`: prints a build's rows.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_packs::builds::OpenBuild;
use datac_packs::dump::{to_json, to_unreal, to_yaml};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac dump out/default\n  datac dump out/default items --format yaml\n  datac dump out/pc items sword --locale fr"
)]
pub(crate) struct Args {
    /// One target's output folder, or a hotfix store.
    build: PathBuf,
    /// Only this table.
    table: Option<String>,
    /// Only the row with this key. A key of several parts takes one argument for each.
    #[arg(allow_negative_numbers = true)]
    key: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show text in this language.
    #[arg(long)]
    locale: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Json,
    Yaml,
    /// One table, as Unreal's DataTable and CurveTable importers read it.
    UnrealJson,
}

pub(crate) fn run(args: &Args) -> Result<(), Failure> {
    let log = &mut super::terminal();
    let build = OpenBuild::open(&args.build, log)?;
    let database = build.database(args.locale.as_deref())?;
    let dumped = match (args.format, args.table.as_deref()) {
        (Format::UnrealJson, None) => {
            return Err(Failure::Usage("Unreal imports one table from a file: name the table".to_owned()));
        }
        (Format::UnrealJson, Some(table)) => to_unreal(&database, table, &args.key, log)?,
        (_, table) => to_json(&database, table, &args.key)?,
    };
    let mut out = io::BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Json | Format::UnrealJson => writeln!(out, "{dumped:#}")?,
        Format::Yaml => out.write_all(to_yaml(&dumped)?.as_bytes())?,
    }
    Ok(out.flush()?)
}
