//! The compiler, driven through its command line.

mod aliases;
mod cache;
mod commands;
mod conditions;
mod diagnostics;
mod explain;
mod gameplay_hash;
mod languages;
mod messages;
mod other_tools;
mod outputs;
mod real_projects;
mod rules;
mod secrets;
mod targets;

use datac_tests::Project;

/// A table `items`, keyed by `id`, with more fields and settings and these rows.
fn items(fields: &str, settings: &str, csv: &str) -> Project {
    let table = format!(
        "tables:\n  items:\n    source: items.csv\n    key: id\n    fields: {{ id: string, {fields} }}\n{settings}"
    );
    Project::new(&table).with("items.csv", csv)
}
