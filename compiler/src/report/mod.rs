//! A static site about the data.
//!
//! The pages are drawn in the browser from data scripts, each loaded when it is first needed.
//! `embedded/report/types.d.ts` gives the shape of each.

mod backlinks;
mod drawing;
mod notes;
mod origins;
mod overview;
mod pieces;
mod site;
mod tables;
mod values;
mod views;

use std::path::{Path, PathBuf};

use datac_core::diagnostics::Located;
use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_schema::model::TableId;
pub(crate) use overview::pack_sizes;
use serde_json::{Value as Json, json};

use site::Site;
use tables::Tables;

/// What checking and building the project has found.
pub(crate) struct Findings {
    pub(crate) diagnostics: Vec<Located>,
    /// From [`pack_sizes`].
    pub(crate) targets: Json,
    pub(crate) since: Option<Since>,
}

/// What has changed from an earlier build.
pub(crate) struct Since {
    pub(crate) build: String,
    pub(crate) target: String,
    pub(crate) layers: Vec<String>,
    /// As `datac diff --format json` has them. Null if errors kept the project from being built.
    pub(crate) changes: Json,
}

/// Gives the path of the first page.
pub(crate) fn write_site(session: &mut Session, findings: &Findings, out: &Path) -> Result<PathBuf, Failure> {
    // A target's folder ships, and the report shows what must not. No target's name has a dot.
    let is_taken = session.schema().targets.iter().any(|target| target.name.eq_ignore_ascii_case("report"));
    let site = Site::start(out.join(if is_taken { "report.site" } else { "report" }))?;
    let tables = Tables::new(session.db(), None);
    for table in TableId::all(tables.schema) {
        pieces::write(&site, &tables, table)?;
        backlinks::write(&site, &tables, table)?;
    }
    let graphs = drawing::write_graphs(&site, &tables)?;
    let mut project = overview::project(&tables, findings);
    (project["graphs"], project["noted"]) = (graphs, notes::write(&site, &tables, findings)?);
    let sources = views::sources(tables);
    project["views"] = json!(views::write(&site, session, &sources)?);
    site.add("project", &project)?;
    site.finish()
}
