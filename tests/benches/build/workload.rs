//! The generated projects, and how datac is run on them.

use std::path::PathBuf;
use std::process::Command;

use datac_tests::{Project, datac};

use crate::measure::time;

pub fn generate((script, python): &(PathBuf, PathBuf), rows: usize, tables: usize) -> Project {
    let project = Project::empty();
    time(
        Command::new(python)
            .arg(script)
            .arg(project.path(""))
            .args([rows.to_string(), format!("--tables={tables}")]),
    );
    project
}

pub fn build(project: &Project, file: &str) -> Command {
    let mut command = datac();
    command.args(["build", file, "--out", "out"]).current_dir(project.path(""));
    command
}

/// With no output and no cache to start from. It writes both.
pub fn cold(project: &Project, file: &str) -> f64 {
    let _ = std::fs::remove_dir_all(project.path("out"));
    time(&mut build(project, file))
}
