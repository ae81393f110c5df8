//! Finds what a test needs from outside. Where that is absent the test is skipped, but never in CI.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub fn repository() -> &'static Path {
    // Under Wine, the path that was compiled in lacks its drive.
    static TESTS: LazyLock<PathBuf> =
        LazyLock::new(|| std::path::absolute(env!("CARGO_MANIFEST_DIR")).expect("a folder"));
    TESTS.parent().expect("the tests lie inside the workspace")
}

/// The `datac` command: the one that `DATAC_BINARY` names, or else the one built with the caller.
pub fn datac() -> Command {
    let caller = std::env::current_exe().expect("the test has a path");
    let profile = caller.ancestors().nth(2).expect("tests lie in target/<profile>/deps");
    let built = profile.join(format!("datac-under-test{}", std::env::consts::EXE_SUFFIX));
    let mut command = Command::new(std::env::var_os("DATAC_BINARY").map_or(built, PathBuf::from));
    command.env("NO_COLOR", "1");
    command
}

/// A path under `../shared`, the real data that is not part of the project.
pub fn shared(path: &str) -> Option<PathBuf> {
    let found =
        repository().parent().map(|beside| beside.join("shared").join(path)).filter(|path| path.exists());
    or_skip(found, &format!("../shared/{path}"))
}

/// A program on `PATH`.
pub fn tool(name: &str) -> Option<PathBuf> {
    let (folders, file) =
        (std::env::var_os("PATH").unwrap_or_default(), format!("{name}{}", std::env::consts::EXE_SUFFIX));
    or_skip(
        std::env::split_paths(&folders).map(|folder| folder.join(&file)).find(|path| path.is_file()),
        name,
    )
}

/// A library's header, where the system's packages put it.
pub fn header(name: &str) -> Option<PathBuf> {
    or_skip(Some(Path::new("/usr/include").join(name)).filter(|path| path.is_file()), name)
}

fn or_skip(found: Option<PathBuf>, what: &str) -> Option<PathBuf> {
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{what} is missing, and CI skips nothing");
        // The test harness captures `eprintln!`, and this has to be seen.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {what} is not here");
    }
    found
}
