//! A static site about the data.
//!
//! The pages are drawn in the browser from data scripts, each loaded when it is first needed. They are
//! scripts because a page that is opened from disk may not fetch JSON.

mod graphs;
mod overview;
mod tables;
mod values;

use std::path::{Path, PathBuf};

use datac_core::driver::{Compiled, Session};
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_schema::model::TableId;
use include_dir::{Dir, include_dir};
use serde_json::Value as Json;

static SITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/report");

/// Gives the path of the first page.
pub(crate) fn write_site(session: &Session, compiled: &Compiled, out: &Path) -> Result<PathBuf, Failure> {
    let schema = session.schema();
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
        overview::project(&reader, &compiled.outputs, &compiled.diagnostics, out),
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
    Ok(folder.join("index.html"))
}
