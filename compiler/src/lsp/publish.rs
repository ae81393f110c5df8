//! Tells the editor of each file whose diagnostics have changed.

use std::collections::BTreeMap;

use datac_core::diagnostics::{Located, locate};
use datac_core::driver::check;
use lsp_server::Notification;
use serde_json::{Value, json};

use super::view::View;
use super::workspace::Workspace;

/// A wrong type in the schema faults every row, and editors stall on so many.
const MOST_IN_A_FILE: usize = 500;

/// What the editor is showing, by URI.
#[derive(Default)]
pub(super) struct Published(BTreeMap<String, Vec<Value>>);

impl Published {
    pub(super) fn update(&mut self, workspace: &Workspace) -> Vec<Notification> {
        let mut now: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for mut view in workspace.views() {
            let targets = view.session.targets(&[]).unwrap_or_default();
            let located = locate(view.db, check(&view.session.database, &targets));
            for in_file in located.chunk_by(|a, b| a.place.file == b.place.file) {
                let uri = view.location(&in_file[0].place)["uri"].as_str().unwrap_or_default().to_owned();
                now.entry(uri).or_default().extend(diagnostics(&mut view, in_file));
            }
        }
        let cleared = self.0.keys().filter(|uri| !now.contains_key(*uri)).map(|uri| (uri, &[][..]));
        let changed = now.iter().filter(|(uri, found)| self.0.get(*uri) != Some(found));
        let notifications =
            cleared.chain(changed.map(|(uri, found)| (uri, &found[..]))).map(|(uri, found)| {
                Notification::new(
                    "textDocument/publishDiagnostics".into(),
                    json!({ "uri": uri, "diagnostics": found }),
                )
            });
        let notifications = notifications.collect();
        self.0 = now;
        notifications
    }
}

fn diagnostics(view: &mut View<'_>, in_file: &[Located]) -> Vec<Value> {
    let mut shown: Vec<&Located> = in_file.iter().collect();
    shown.sort_by_key(|located| !located.diagnostic.is_error());
    let mut found: Vec<Value> =
        shown.iter().take(MOST_IN_A_FILE).map(|located| diagnostic(view, located)).collect();
    if let Some(next) = shown.get(MOST_IN_A_FILE) {
        found.push(json!({
            "range": view.location(&next.place)["range"],
            "severity": 3,
            "source": "datac",
            "message": format!("{} more in this file; `datac check` lists them", shown.len() - MOST_IN_A_FILE),
        }));
    }
    found
}

fn diagnostic(view: &mut View<'_>, Located { diagnostic, place, related }: &Located) -> Value {
    let cell = place.sheet.as_ref().zip(place.cell()).map(|(sheet, cell)| format!("{sheet}!{cell}: "));
    let notes: String =
        diagnostic.label.iter().chain(&diagnostic.help).flat_map(|note| ["\n", note]).collect();
    let related: Vec<Value> = related
        .iter()
        .zip(&diagnostic.related)
        .map(|(place, related)| json!({ "location": view.location(place), "message": related.message }))
        .collect();
    json!({
        "range": view.location(place)["range"],
        "severity": if diagnostic.is_error() { 1 } else { 2 },
        "code": diagnostic.code.name(),
        "source": "datac",
        "message": format!("{}{}{notes}", cell.unwrap_or_default(), diagnostic.message),
        "relatedInformation": related,
    })
}
