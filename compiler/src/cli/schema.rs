//! `datac schema`: writes JSON Schemas for editors that have no language client.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_ide::{project_schema, table_schema};
use datac_schema::diagnostic::count_of;
use datac_schema::model::TableId;

use super::diagnostics::require_schema;

/// No target's name has a dot.
const FOLDER: &str = ".schemas";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  datac schema\n  datac schema game/datac.yaml --out build")]
pub(crate) struct Args {
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// The folder that gets `.schemas`, in place of the project's `out`.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let session = Session::open(args.project.as_deref(), None)?;
    let (schema, folder) = (session.schema(), session.out(args.out.as_deref()).join(FOLDER));
    require_schema(&session)?;
    let tables =
        TableId::all(schema).map(|id| (format!("tables/{}.json", schema[id].name), table_schema(schema, id)));
    let outputs: Vec<Output> = std::iter::once(("datac.json".to_owned(), project_schema()))
        .chain(tables)
        .map(|(name, contents)| Output::new(folder.join(name), format!("{contents:#}\n")))
        .collect();
    replace_files(&outputs)?;
    let _ = writeln!(io::stderr(), "wrote {} into {}", count_of(outputs.len(), "schema"), folder.display());
    Ok(())
}
