//! The C# on Mono, which is the nearest thing to Unity's runtime, and the Unity package over a stand-in for Unity.

use std::path::PathBuf;
use std::process::Command;

use datac_tests::{datac, files_under, repository};

use super::suite::{ALL_PACKS, Suite, assert_same, fixture, run_drivers};
use super::toolchains::{self, Dotnet, driver};
use crate::hotfix::studio::Studio;

#[test]
fn mono_reads_what_every_other_language_does() {
    let (project, Some(dotnet)) = (fixture(), Dotnet::find()) else { return };
    let Some(line) = dotnet.for_mono(&project.build().path("gen/client"), &[driver("Driver.cs")]) else {
        return;
    };
    let script = format!(
        "open base.pack mount dlc.pack mount sequel.pack mount base.fr.pack rows queries constants arithmetic damage 101 {ALL_PACKS}"
    );
    let found = run_drivers(&vec![("mono", line)], &Suite::get().packs(), &script);
    assert_same("Mono", &Suite::get().run(&script), &found);
}

#[test]
fn the_unity_package_builds_reads_and_takes_a_hotfix() {
    let (studio, Some(dotnet)) = (Studio::new(), Dotnet::find()) else { return };
    studio.edit("datac.yaml", "tables:", "codegen: { csharp: gen/Data.cs }\ntables:");
    studio.with_damage("v1", 35);
    studio.publish("v1", "").exits(0);
    studio.with_damage("unpublished", 30);
    let package = repository().join("packaging/unity");
    let code = files_under(&package).into_iter().map(|file| package.join(file));
    let sources: Vec<PathBuf> = code
        .filter(|file| file.extension().is_some_and(|end| end == "cs"))
        .chain([driver("Unity.cs")])
        .collect();
    let Some(line) = dotnet.for_mono(&studio.path("gen"), &sources) else { return };
    let run = |what: &str| {
        let mut command = Command::new(&line[0]);
        command
            .arg(&line[1])
            .arg(what)
            .env("LD_LIBRARY_PATH", toolchains::c_libraries())
            .env("LC_ALL", "C.UTF-8");
        toolchains::run(command.current_dir(studio.path(""))).replace(studio.path("").to_str().unwrap(), "")
    };

    studio.write("ProjectSettings/Datac.json", r#"{ "program": "tools/datac" }"#);
    assert!(run("play").starts_with("Error cannot run datac: "));
    studio.write(
        "ProjectSettings/Datac.json",
        serde_json::json!({ "program": datac().get_program().to_str() }).to_string(),
    );
    studio.edit("datac.yaml", "gen/Data.cs", "out/Data.cs");
    studio.write("Assets/StreamingAssets/Data/default/gone.pack", "");
    assert_eq!(run("play"), "playing: True\n");
    let shipped = files_under(&studio.path("Assets/StreamingAssets/Data"));
    assert_eq!(shipped.len(), files_under(&studio.path("out/default")).len(), "{shipped:?}");
    for platform in ["folder", "apk"] {
        assert_eq!(run(platform), "30 fr Dunes\nversion 1: 35\n", "{platform}");
    }
    assert_eq!(studio.damage("stores/folder"), 35);

    studio.edit("maps.csv", "knife", "<b>knif");
    let shown = "Error <a href=\"maps.csv\" line=\"2\">maps.csv:2:13</a>: error[unknown-reference]: no row `<\u{200b}b>knif` in `weapons`";
    let printed = run("play");
    assert!(printed.starts_with(shown) && printed.ends_with("playing: False\n"), "{printed}");
    assert!(run("build").ends_with("the build failed\n"));
}
