//! What would break on another system is a diagnostic on this one, whichever this is.

use std::collections::BTreeSet;
use std::path::PathBuf;

use datac_tests::{Project, files_under};

fn project(settings: &str, source: &str) -> Project {
    Project::new(&format!("{settings}\ntables:\n  t: {{ source: '{source}', fields: {{ v: i32 }} }}\n"))
        .with("data/items.csv", "v\n1\n")
}

#[test]
fn a_path_in_the_wrong_case_is_given_its_spelling() {
    for (source, help) in [("Data/Items.CSV", "`data/items.csv`"), ("DATA/*.csv", "`data/*.csv`")] {
        let found = project("", source).check();
        let code = if cfg!(target_os = "linux") { "missing-file" } else { "not-portable" };
        assert_eq!((found.len(), found[0]["code"].as_str()), (1, Some(code)));
        assert!(found[0]["help"].as_str().is_some_and(|text| text.contains(help)), "{found:?}");
    }
}

#[test]
fn names_that_windows_cannot_have_are_warned_of() {
    for (settings, words) in [
        (
            "targets: { con: {} }",
            "`out/con` will not work on every system: Windows keeps the name `CON` for a device",
        ),
        ("chunks: { Aux: {} }", "`Aux.pack`"),
        ("chunks: { com1: {} }", "`com1.pack`"),
        ("codegen: { cpp: nul.hpp }", "`nul.hpp`"),
        ("codegen: { cpp: 'gen./a.hpp' }", "a dot or a space"),
        ("codegen: { rust: 'a?.rs' }", "allows no `?`"),
        ("codegen: { csharp: datac.cs }", "take it for `datac.cs`"),
        ("codegen: { rust: Data/data.rs }", "take it for `data`"),
    ] {
        let found = project(settings, "data/items.csv").check();
        assert!(found.iter().all(|found| found["code"] == "not-portable" && found["line"] == 3), "{found:?}");
        assert!(
            found.iter().any(|found| found["message"].as_str().unwrap().contains(words)),
            "{settings}: {found:?}"
        );
    }
    for settings in [
        "chunks: { console: {}, com10: {}, aux: { ship: false } }",
        "chunks: { aux: {} }\nallow: not-portable",
    ] {
        assert_eq!(project(settings, "data/items.csv").problems(), [""; 0]);
    }
    assert_eq!(project("targets: { pc: {}, PC: {} }", "data/items.csv").check()[0]["severity"], "error");
}

#[test]
#[cfg(target_os = "linux")]
fn sources_that_windows_could_not_check_out_are_warned_of() {
    for file in ["Items.csv", "prn.csv", "Act 1: Intro.csv"] {
        let project = project("", "data/*.csv").with(format!("data/{file}"), "v\n2\n");
        assert_eq!(project.problems(), ["not-portable datac.yaml:5:16"], "{file}");
    }
}

#[test]
fn sarif_names_a_whole_path_by_a_file_uri() {
    let project = project("", "data/items.csv").with("data/items.csv", "v\nx\n");
    let log = project.run(&["check", project.path("").to_str().unwrap(), "--format", "sarif"]).json();
    let uri = log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        .as_str()
        .unwrap();
    let path = project.path("data/items.csv").display().to_string().replace('\\', "/");
    assert_eq!(uri, format!("file:///{}", path.trim_start_matches('/')));
}

#[test]
fn a_translation_or_a_mount_in_the_wrong_case_is_reported() {
    let settings = "locales: { source: en, all: [en, fr], files: 'Loc/{locale}.PO' }";
    let found = project(settings, "data/items.csv").with("loc/fr.po", "").check();
    assert_eq!((&found[0]["code"], &found[0]["help"]), (&"not-portable".into(), &"write `loc/fr.po`".into()));
    let found =
        project("assets: { mounts: { /Game: Content } }", "data/items.csv").with("content/a.png", "").check();
    assert_eq!(found[0]["code"], if cfg!(target_os = "linux") { "missing-file" } else { "not-portable" });
}

#[test]
fn a_drive_is_warned_of() {
    let found =
        project("out: 'D:/packs'", "data/items.csv").run(&["check", "--no-cache", "--format", "json"]).json();
    assert_eq!(found["message"], "`D:` will not work on every system: only Windows has drives");
}

#[test]
fn a_chunk_that_is_renamed_in_case_alone_keeps_its_pack() {
    let project = project("chunks: { DLC: {} }", "data/items.csv");
    project.build().edit("datac.yaml", "DLC", "dlc");
    let listed = project.build().run(&["build", "--list"]).exits(0).stdout;
    let names = |paths: Vec<PathBuf>| -> BTreeSet<String> {
        paths.iter().map(|path| path.file_name().unwrap().display().to_string()).collect()
    };
    let built = names(files_under(&project.path("out/default")));
    assert_eq!(built, ["base.pack", "dlc.pack", "manifest.json", "packs.set"].map(String::from).into());
    assert_eq!(names(listed.lines().map(PathBuf::from).collect()), built);
}
