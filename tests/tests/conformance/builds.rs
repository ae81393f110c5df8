//! One call opens a build in C++ and C#, and both say the same of a folder that is not as it should be.

use std::path::PathBuf;
use std::process::Command;

use datac_tests::{Project, tool};

use super::toolchains::{self, Dotnet, driver};

/// In alphabetical order, `arena` comes before the chunk that it needs.
const PROJECT: &str = "
chunks: {arena: {needs: [winter], install: streamed}, winter: {install: streamed}, voices: {}}
locales: {source: en, all: [en, fr, de]}
codegen: {cpp: gen/data.hpp, csharp: gen/Data.cs}
tables:
  items:
    source: [base.csv, {path: arena.csv, chunk: arena}, {path: winter.csv, chunk: winter}, {path: voices.csv, chunk: voices}]
    key: id
    fields: {id: string, name: text}
";
const CHUNKS: [&str; 4] = ["base", "arena", "winter", "voices"];

/// What is done to the folder (`file=source`, or `file=` to remove it), the driver's calls, and what it prints.
const CASES: [(&str, &str, &str); 14] = [
    ("", "open:", "base arena winter voices"),
    ("", "open:fr locale:en", "BASE ARENA WINTER VOICES; base arena winter voices"),
    ("", "open:it", "NoSuchLocale it"),
    (
        "voices.fr.pack=renamed.pack",
        "open:de locale:fr",
        "base arena winter voices; NotInSet voices.fr.pack base arena winter voices",
    ),
    ("packs.set=", "open:", "NoFile packs.set"),
    ("packs.set=out/default/base.pack", "open:", "NotAPack packs.set"),
    ("voices.pack=", "open:", "NoFile voices.pack"),
    ("voices.pack=old/default/voices.pack", "open:", "NotInSet voices.pack"),
    ("voices.pack=out/default/winter.pack", "open:", "NotInSet voices.pack"),
    (
        "arena.pack=old/default/arena.pack",
        "open: mount:arena",
        "base winter voices; NotInSet arena.pack base winter voices",
    ),
    ("winter.pack=", "open: mount:arena", "base voices; NeedsChunk winter base voices"),
    (
        "",
        "open: mount:moon mount:base",
        "base arena winter voices; NoSuchChunk moon base arena winter voices; AlreadyMounted base base arena winter voices",
    ),
    (
        "voices.de.pack=",
        "open:fr locale:de",
        "BASE ARENA WINTER VOICES; NoFile voices.de.pack BASE ARENA WINTER VOICES",
    ),
    (
        "arena.fr.pack=",
        "open:fr arrive:out/default mount:arena",
        "BASE WINTER VOICES; BASE WINTER VOICES; BASE ARENA WINTER VOICES",
    ),
];

/// `old` is the build before, in which every row had another name.
fn project() -> Project {
    let project = Project::new(PROJECT);
    for (out, mark) in [("old", "!"), ("out", "")] {
        CHUNKS.iter().for_each(|chunk| {
            project.write(format!("{chunk}.csv"), format!("id,name\n{chunk},{chunk}{mark}\n"))
        });
        let entry = |chunk: &str| {
            format!(
                "msgctxt \"items/{chunk}/name\"\nmsgid \"{chunk}\"\nmsgstr \"{}\"\n\n",
                chunk.to_uppercase()
            )
        };
        project.write("loc/fr.po", CHUNKS.map(entry).concat());
        project.write("loc/de.po", "");
        project.run(&["build", "--out", out]).exits(0);
    }
    // One bit of the project's name is flipped, under the same digest.
    let mut pack = project.read("out/default/voices.fr.pack");
    let name = pack.windows(4).rposition(|bytes| bytes == b"game").unwrap();
    pack[name] ^= 1;
    project.with("renamed.pack", pack)
}

fn check(project: &Project, program: &[PathBuf]) {
    for (number, (change, calls, expected)) in CASES.into_iter().enumerate() {
        let folder = project.path(format!("case{number}"));
        for file in toolchains::entries(&project.path("out/default")) {
            project.write(folder.join(file.file_name().unwrap()), project.read(&file));
        }
        match change.split_once('=') {
            Some((file, "")) => std::fs::remove_file(folder.join(file)).unwrap(),
            Some((file, source)) => project.write(folder.join(file), project.read(source)),
            None => {}
        }
        let mut command = Command::new(&program[0]);
        command.args(&program[1..]).arg(folder).args(calls.split(' ')).current_dir(project.path(""));
        let printed = toolchains::run(&mut command);
        assert_eq!(printed.lines().map(str::trim).collect::<Vec<_>>().join("; "), expected, "{change}");
    }
}

#[test]
fn cpp() {
    let Some(compiler) = tool("g++") else { return };
    let project = project();
    let mut command = toolchains::cpp(&compiler, &project.path("gen"), toolchains::SANITIZED);
    toolchains::run(command.arg(driver("builds.cpp")).arg("-o").arg(project.path("game")));
    check(&project, &[project.path("game")]);
}

#[test]
fn csharp() {
    let Some(dotnet) = Dotnet::find() else { return };
    let project = project();
    dotnet.library(&project.path("gen"), &[]);
    check(&project, &dotnet.program(&project.path("gen"), &driver("Builds.cs")));
}
