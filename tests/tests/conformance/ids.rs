//! Typed ids, constants, empty rows and renamed rows, in every language. A driver takes a build's folder.

use datac_tests::{Project, tool};

use super::suite::folder;
use super::toolchains::{self, Dotnet, driver, run_in};

/// The id of `sword` holds the hash that the pack format gives for that key.
const EXPECTED: &str = "\
keys: blade blade laser - 1 300 -
saved: blade
ids: items:e088a67957af375d levels:0000000000000000 [] distinct
refused: 5
constants: blade laser 0 true
empty: true false 0 [] [] 0 true true
gameplay: GAMEPLAY
";

/// It has aliases, and the sections of `packs.set` that the first release did not write. Never make it again.
const GOLDEN: &str = "golden/aliases";

pub fn project() -> Project {
    let project = Project::copy_of(&folder().join("renamed"));
    project.build();
    project
}

#[track_caller]
fn check(project: &Project, run: impl Fn(&str) -> String) {
    let manifest: serde_json::Value =
        serde_json::from_str(&project.text("out/default/manifest.json")).unwrap();
    assert_eq!(run("out/default"), EXPECTED.replace("GAMEPLAY", manifest["gameplay_hash"].as_str().unwrap()));
    // Each release of datac may work the hash out in its own way.
    let set = std::fs::read(folder().join(GOLDEN).join("packs.set")).unwrap();
    let stored = datac_loader::PackSet::open(&set).unwrap().gameplay_hash().unwrap();
    assert_eq!(
        run(folder().join(GOLDEN).to_str().unwrap()),
        EXPECTED.replace("GAMEPLAY", &format!("{stored:016x}"))
    );
}

#[test]
fn constants_name_only_what_each_reader_of_the_code_gets() {
    let project = project();
    project.edit("datac.yaml", "tags:", "targets: { full: {}, demo: { chunks: [base] } }\ntags:");
    assert!(!project.build().text("gen/Data.cs").contains("Laser"));
    project.edit("datac.yaml", "gen/Data.cs", "'gen/{target}/Data.cs'");
    let has_laser = |target| project.build().text(format!("gen/{target}/Data.cs")).contains("Laser");
    assert_eq!(["full", "demo"].map(has_laser), [true, false]);
}

#[test]
fn rust() {
    let project = project().with("src/main.rs", std::fs::read(driver("ids.rs")).unwrap());
    check(&project, |build| toolchains::cargo_run(&project, "ids", &[build]));
}

#[test]
fn cpp() {
    let (Some(compiler), Some(_)) = (tool("g++"), datac_tests::header("cereal/cereal.hpp")) else { return };
    let project = project();
    let mut command = toolchains::cpp(&compiler, &project.path("gen"), "-fexceptions -frtti");
    let program = [toolchains::link(&mut command, &driver("ids.cpp"), project.path("game"))];
    check(&project, |build| run_in(&project, &program, build));
}

/// As Unity compiles it, and as the .NET SDK does.
#[test]
fn csharp() {
    let (project, Some(dotnet)) = (project(), Dotnet::find()) else { return };
    let generated = project.path("gen");
    project.write("gen/Newtonsoft.Json.dll", project.read(dotnet.json_net()));
    let program = dotnet.program_with(
        &generated,
        &driver("Ids.cs"),
        &["-define:NET6_0_OR_GREATER", "-nowarn:1701", "Data.cs", "Datac.cs"],
    );
    check(&project, |build| run_in(&project, &program, build));

    project.write("gen/Unity.cs", "namespace UnityEngine { class SerializeField : System.Attribute { } }");
    dotnet.library(&generated, &["-define:UNITY_5_3_OR_NEWER", "Unity.cs"]);
    let program =
        dotnet.program_with(&generated, &driver("Ids.cs"), &["-define:UNITY_5_3_OR_NEWER", "-nowarn:1701"]);
    check(&project, |build| run_in(&project, &program, build));
}
