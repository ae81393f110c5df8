//! A release's files, used outside the checkout as a studio would use them. They are built unoptimised.

mod cmake;
mod wine;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use datac_tests::{Project, files_under, repository, tool};

use crate::conformance::toolchains::{entries, run};

/// The release's file whose name ends so.
fn released(ending: &str) -> Option<PathBuf> {
    static FOLDER: OnceLock<Option<PathBuf>> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| {
        let (python, _, folder) =
            (tool("python3")?, tool("maturin")?, Path::new(env!("CARGO_TARGET_TMPDIR")).join("release"));
        let _ = std::fs::remove_dir_all(&folder);
        // Cargo sets these for a test, and a build script that sees them change runs again.
        let mut command = Command::new(python);
        for (name, _) in std::env::vars()
            .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
        run(command
            .arg(repository().join("packaging/release.py"))
            .args(["--profile", "dev", "--out"])
            .arg(&folder));
        Some(folder)
    });
    Some(
        entries(folder.as_ref()?)
            .into_iter()
            .find(|file| file.to_str().unwrap().ends_with(ending))
            .expect(ending),
    )
}

/// A new folder, with the archive's contents in `datac`.
fn unpacked(ending: &str) -> Option<Project> {
    let (archive, place) = (released(ending)?, Project::empty());
    let code = "import shutil, sys; shutil.unpack_archive(sys.argv[1], '.')";
    run(Command::new("python3").args(["-c", code]).arg(archive).current_dir(place.path("")));
    std::fs::rename(&entries(&place.path(""))[0], place.path("datac")).unwrap();
    Some(place)
}

fn goes_from_init_to_a_pack(place: &Project, program: &str) {
    let datac =
        |line: &str| run(Command::new(place.path(program)).args(line.split(' ')).current_dir(place.path("")));
    datac("init game");
    datac("build game");
    assert!(datac("dump game/out/default items sword").contains("\"id\": \"sword\""));
}

#[test]
#[ignore = "slow: CI runs it"]
fn an_archive_holds_the_program_and_all_that_goes_with_it() {
    let Some(place) = unpacked("linux-gnu.tar.gz") else { return };
    goes_from_init_to_a_pack(&place, "datac/bin/datac");
    assert!(place.text("datac/completions/_datac.ps1").contains("hotfix"));
    let licences = place.text("datac/THIRD-PARTY-LICENSES.txt");
    assert!(
        licences.contains("==== ring ")
            && licences.contains("Permission is hereby granted")
            && !licences.contains("proptest")
    );

    let sums = released("SHA256SUMS").unwrap();
    let checked = run(Command::new("sha256sum").arg("-c").arg(&sums).current_dir(sums.with_file_name("")));
    assert_eq!(checked.lines().count() + 1, entries(&sums.with_file_name("")).len());
}

#[test]
#[ignore = "slow: CI runs it"]
fn the_wheel_installs_the_program() {
    let (Some(wheel), place) = (released("x86_64.whl"), Project::empty()) else { return };
    run(Command::new("python3").args(["-m", "venv"]).arg(place.path("venv")));
    run(Command::new(place.path("venv/bin/pip")).args(["install", "--no-index"]).arg(wheel));
    goes_from_init_to_a_pack(&place, "venv/bin/datac");
}

/// Unity ignores a file of an archived package that has no `.meta` file.
#[test]
#[ignore = "slow: CI runs it"]
fn the_unity_package_describes_each_of_its_files() {
    let Some(place) = unpacked(".tgz") else { return };
    let files = files_under(&place.path("datac"));
    let assets = files.iter().filter(|file| file.extension().is_none_or(|extension| extension != "meta"));
    let ids: Vec<String> =
        assets.map(|file| place.text(format!("{}.meta", Path::new("datac").join(file).display()))).collect();
    assert_eq!(
        ids.iter().filter_map(|meta| meta.lines().nth(1)).collect::<std::collections::BTreeSet<_>>().len(),
        ids.len()
    );
    assert!(ids.iter().any(|meta| meta.contains("Standalone: Linux64")));
    let manifest: serde_json::Value = serde_json::from_str(&place.text("datac/package.json")).unwrap();
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
}
