//! `datac dump`: a build's rows, read back through the runtime loader.

mod unreal;
mod yaml;

use std::io::{self, Write};
use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_loader::schema::Kind;
use datac_loader::{Database, KeyPart, Row, Table};
use datac_packs::json;
use datac_schema::suggest::{did_you_mean, hint};
pub(crate) use json::{key_text, row_to_json};
use serde_json::Value as Json;

use crate::builds::OpenBuild;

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
    let build = OpenBuild::open(&args.build)?;
    let database = build.database(args.locale.as_deref())?;
    let rows = |table: Table<'_>| table.rows().map(row_to_json).collect::<Result<Json, _>>();
    let is_unreal = matches!(args.format, Format::UnrealJson);
    let dumped = match &args.table {
        None if is_unreal => {
            return Err(Failure::Usage("Unreal imports one table from a file: name the table".to_owned()));
        }
        Some(name) if is_unreal => {
            let table = find_table(&database, name)?;
            if let Some(warning) = unreal::name_clash(table) {
                writeln!(io::stderr(), "warning: {warning}")?;
            }
            match args.key.is_empty() {
                true => unreal::rows(table.rows())?,
                false => unreal::rows([find_row(table, &args.key)?])?,
            }
        }
        None => database
            .tables()
            .map(|table| Ok((table.info().name(), rows(table)?)))
            .collect::<Result<Json, Failure>>()?,
        Some(name) if args.key.is_empty() => rows(find_table(&database, name)?)?,
        Some(name) => row_to_json(find_row(find_table(&database, name)?, &args.key)?)?,
    };
    let mut out = io::BufWriter::new(io::stdout().lock());
    match args.format {
        Format::Json | Format::UnrealJson => writeln!(out, "{dumped:#}")?,
        Format::Yaml => out.write_all(yaml::to_yaml(&dumped)?.as_bytes())?,
    }
    Ok(out.flush()?)
}

fn find_table<'a>(database: &'a Database<'_>, name: &str) -> Result<Table<'a>, Failure> {
    database.table(name).ok_or_else(|| {
        let names: Vec<&str> = database.tables().map(|table| table.info().name()).collect();
        Failure::Usage(format!(
            "the build has no table `{name}`; {}",
            hint(name, names).unwrap_or_else(|| "it has none at all".to_owned())
        ))
    })
}

fn find_row<'a>(table: Table<'a>, arguments: &[String]) -> Result<Row<'a>, Failure> {
    let (name, columns) = (table.info().name(), table.info().key_columns());
    let joined = datac_schema::names::normal_form(&arguments.join("|")).into_owned();
    let texts: Vec<&str> = joined.splitn(columns.len(), '|').collect();
    if texts.len() != columns.len() || arguments.len() > columns.len() {
        let fields: Vec<&str> = table.info().key_fields().map(|field| field.name()).collect();
        let key = if fields.is_empty() {
            "has no key".to_owned()
        } else {
            format!(
                "has a key of {}: {}",
                datac_schema::diagnostic::count_of(columns.len(), "part"),
                fields.join(", ")
            )
        };
        return Err(Failure::Usage(format!("`{name}` {key}")));
    }
    let parts: Option<Vec<KeyPart<'_>>> = columns
        .zip(texts)
        .map(|(column, text)| match column.ty().kind() {
            Kind::Bool => datac_schema::literal::parse_bool(text).map(Into::into),
            _ => column.parse(text),
        })
        .collect();
    parts.and_then(|parts| table.get(parts.as_slice())).ok_or_else(|| {
        let near = did_you_mean(&joined, table.rows().filter_map(|row| row.key().as_str()));
        Failure::Data(format!(
            "no row `{joined}` in `{name}`{}",
            near.map_or(String::new(), |near| format!("; {near}"))
        ))
    })
}
