//! Computed fields, generated rows, the shapes of real games' data, and ledgers.

mod computed;
mod ledgers;
mod random;
mod real_games;
mod shapes;

use datac_tests::Project;
use serde_json::Value;

/// A table `t`, keyed by `id`, that reads `file`. `rest` has more of its settings, or of the project's.
fn table(fields: &str, rest: &str, file: &str, rows: &str) -> Project {
    let fields: String = fields.lines().map(|line| format!("      {}\n", line.trim())).collect();
    Project::new(&format!(
        "tables:\n  t:\n    source: {file}\n    key: id\n    fields:\n      id: string\n{fields}{rest}"
    ))
    .with(file, rows)
}

#[track_caller]
fn column(project: &Project, name: &str) -> Value {
    project.dump("t").as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}

/// Each diagnostic as `code: message`.
#[track_caller]
fn said(project: &Project) -> Vec<String> {
    let text = |found: &Value, name: &str| found[name].as_str().unwrap().to_owned();
    project
        .check()
        .iter()
        .map(|found| format!("{}: {}", text(found, "code"), text(found, "message")))
        .collect()
}
