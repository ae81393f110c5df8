//! `datac schema`: JSON Schemas for the project file and for each table's files.

mod table;

use std::io::{self, Write};
use std::path::PathBuf;

use datac_core::diagnostics::locate;
use datac_core::driver::Session;
use datac_core::project::project;
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_schema::diagnostic::count_of;
use datac_schema::model::TableId;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use crate::cli::diagnostics::{self, Format};

/// No target's name has a dot.
const FOLDER: &str = ".schemas";

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  datac schema\n  datac schema game/datac.yaml --out build")]
pub(crate) struct SchemaArgs {
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// The folder that gets `.schemas`, in place of the project's `out`.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn write_schemas(args: SchemaArgs) -> Result<(), Failure> {
    let session = Session::open(args.project.as_deref(), None)?;
    let (db, schema, folder) =
        (session.db(), session.schema(), session.out(args.out.as_deref()).join(FOLDER));
    let mistakes = &project(db).diagnostics;
    if mistakes.iter().any(|mistake| mistake.is_error()) {
        diagnostics::print(&locate(db, mistakes.clone()), Format::Human, &session.folder)?;
        return Err(Failure::Reported);
    }
    let tables = TableId::all(schema)
        .map(|id| (format!("tables/{}.json", schema[id].name), table::table_schema(schema, id)));
    let outputs: Vec<Output> = std::iter::once(("datac.json".to_owned(), project_schema()))
        .chain(tables)
        .map(|(name, contents)| Output::new(folder.join(name), format!("{contents:#}\n")))
        .collect();
    replace_files(&outputs)?;
    let _ = writeln!(io::stderr(), "wrote {} into {}", count_of(outputs.len(), "schema"), folder.display());
    Ok(())
}

/// In draft 7, which is the one that every editor reads.
pub(super) fn project_schema() -> Value {
    // Unlike datac, an editor takes `1.10` or `true` for something other than text, and a bare `pc:` for null.
    let widen = RecursiveTransform(|schema: &mut schemars::Schema| {
        let Some(kinds) = schema.get_mut("type") else { return };
        match kinds.as_str().or(kinds[0].as_str()) {
            Some("string") => *kinds = json!(["string", "number", "boolean", "null"]),
            Some("object") => *kinds = json!(["object", "null"]),
            _ => {}
        }
    });
    let generator = SchemaSettings::draft07().with_transform(widen).into_generator();
    generator.into_root_schema_for::<datac_schema::syntax::Project>().into()
}
