//! Stories: Yarn scripts, their proofs, and the runner.

mod brute_force;
mod driver;
#[cfg(target_os = "linux")]
mod languages;
mod proofs;
mod runner;
mod suite;

use datac_tests::Project;

/// A table `story` that reads `story.yarn`. `rest` has more of its settings, or of the project's.
fn story(rest: &str, script: impl AsRef<[u8]>) -> Project {
    Project::new(&format!("tables:\n  story:\n    extends: std/story\n    source: story.yarn\n{rest}"))
        .with("story.yarn", script)
}
