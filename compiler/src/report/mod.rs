//! `datac report`: a static site about the data.
//!
//! The pages are drawn in the browser from data scripts, each loaded when it is first needed. They are
//! scripts because a page that is opened from disk may not fetch JSON.

mod graphs;
mod overview;
mod tables;
mod values;

use std::io::{self, Write};
use std::path::PathBuf;

use datac_core::diagnostics;
use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_schema::model::TableId;
use include_dir::{Dir, include_dir};
use serde_json::Value as Json;

use crate::cli::diagnostics::{Format, print};

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/report");

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  datac report\n  datac report game --out /tmp/game")]
pub(crate) struct Args {
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// The folder to put `report` in, in place of the project's `out`.
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let session = Session::open(args.project.as_deref(), None)?;
    let (schema, out) = (session.schema(), session.out(args.out.as_deref()));
    let compiled = session.compile(&session.targets(&[])?, &out);
    let _ = print(&compiled.diagnostics, Format::Human, &session.folder);
    if compiled.diagnostics.iter().any(|found| found.diagnostic.is_error()) {
        let summary = format!(
            "no report was written: {}",
            diagnostics::summary(&compiled.diagnostics).unwrap_or_default()
        );
        return Err(if session.database.met_io_failure() {
            Failure::Usage(summary)
        } else {
            Failure::Data(summary)
        });
    }
    // A target's folder ships, and the report shows what must not. No target's name has a dot.
    let is_taken = schema.targets.iter().any(|target| target.name.eq_ignore_ascii_case("report"));
    let folder = out.join(if is_taken { "report.site" } else { "report" });
    let data = folder.join("data");
    let script = |name: String, value: Json| {
        Output::new(data.join(format!("{name}.js")), format!("receive(\"{name}\", {value});\n"))
    };
    let reader = values::ValueReader::new(session.db());
    let mut outputs = vec![script(
        "project".to_owned(),
        overview::project(&reader, &compiled.outputs, &compiled.diagnostics, &out),
    )];
    for (table, backlinks) in TableId::all(schema).zip(tables::backlinks(&reader)) {
        outputs.push(script(format!("table-{}", table.index()), tables::table(&reader, table)));
        outputs.push(script(format!("backlinks-{}", table.index()), backlinks));
    }
    for (position, graph) in graphs::of_rows(schema).enumerate() {
        outputs.push(script(format!("graph-{position}"), graphs::draw_rows(&reader, graph)));
    }
    let pages = SITE.files().filter(|file| file.path().extension().is_some());
    outputs.extend(pages.map(|file| Output::new(folder.join(file.path()), file.contents())));
    replace_files(&outputs)?;
    // The rows of a table that is gone must not linger in a site that may be handed on.
    for entry in std::fs::read_dir(&data).map_err(Failure::io("read", &data))? {
        let path = entry.map_err(Failure::io("read", &data))?.path();
        if path.extension().is_some_and(|extension| extension == "js")
            && outputs.iter().all(|output| output.path != path)
        {
            std::fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
        }
    }
    let _ = writeln!(io::stderr(), "wrote {}", folder.join("index.html").display());
    Ok(())
}
