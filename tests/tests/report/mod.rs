//! `datac report`, as Chromium and Firefox draw it from disk.

mod browser;
mod drawings;
mod notes;
mod tables;

use datac_tests::{Project, repository};

#[track_caller]
fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its turn in\n{text}")).1
    });
}

fn reported(project: Project) -> Project {
    project.run(&["report"]).exits(0);
    project
}

/// A project that holds the sample game's report.
fn sample() -> Project {
    let project = Project::empty();
    project.run(&["report", repository().join("source-data").to_str().unwrap(), "--out", "out"]).exits(0);
    project
}
