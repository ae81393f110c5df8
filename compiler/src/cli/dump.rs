//! `datac dump`: prints a build's rows.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use datac_core::driver::Session;
use datac_core::rows::Edition;
use datac_core::tables::rows;
use datac_host::failure::Failure;
use datac_host::files::PROJECT_FILE;
use datac_packs::builds::OpenBuild;
use datac_packs::dump::{EngineNames, to_json, to_unreal, to_yaml};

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
        (Format::UnrealJson, Some(table)) => to_unreal(
            &database,
            table,
            &args.key,
            &engine_names(&args.build, table).unwrap_or_default(),
            log,
        )?,
        (_, table) => to_json(&database, table, &args.key)?,
    };
    let mut out = io::BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Json | Format::UnrealJson => writeln!(out, "{dumped:#}")?,
        Format::Yaml => out.write_all(to_yaml(&dumped)?.as_bytes())?,
    }
    Ok(out.flush()?)
}

/// The project around a build, or else the one around the current folder.
pub(super) fn project_around(build: &Path) -> Result<Session, Failure> {
    let build = build.canonicalize().map_err(Failure::io("open", build))?;
    Session::open(build.ancestors().find(|folder| folder.join(PROJECT_FILE).is_file()), None)
}

/// A pack does not say what a source calls a field, such as `bIsUnique`. The project does, where it reads
/// the table from Unreal's files.
fn engine_names(build: &Path, table: &str) -> Option<EngineNames> {
    let session = project_around(build).ok()?;
    let (schema, table) = (session.schema(), session.schema().table_named(table)?);
    rows(session.db(), Edition::plain(table)).segments.iter().find(|segment| segment.ignores_case)?;
    let structs = schema.nested_structs(schema[table].row, |_| true).into_iter().map(|id| &schema[id]);
    let names = structs.flat_map(|entry| {
        entry.fields.iter().filter_map(|field| {
            let name =
                field.source_names().first().filter(|name| **name != field.name.text && *name != "---")?;
            Some(((entry.name.text.clone(), field.name.text.clone()), name.clone()))
        })
    });
    Some(names.collect())
}
