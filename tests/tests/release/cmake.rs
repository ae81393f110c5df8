//! The manual's CMake game, built with ninja against an unpacked archive.

use std::process::Command;

use datac_tests::{Page, Project, tool};

use super::{run, unpacked};

/// Its sources and its data are in `my game`, and it builds into `build`.
pub fn configured(archive: &str, options: &[&str]) -> Option<Project> {
    let (cmake, _, place) = (tool("cmake")?, tool("ninja")?, unpacked(archive)?);
    let page = Page::read("install");
    page.write("install", &place);
    page.assert_used(&["cmake"]);
    let mut command = Command::new(cmake);
    command.args(["-G", "Ninja", "-S", "my game", "-B", "build"]).args(options).current_dir(place.path(""));
    run(command.arg(format!("-DCMAKE_PREFIX_PATH={}", place.path("datac").display())));
    Some(place)
}

pub fn ninja(place: &Project) -> String {
    run(Command::new("ninja").current_dir(place.path("build")))
}

#[test]
#[ignore = "slow: CI runs it"]
fn an_edit_costs_one_rebuild_and_then_nothing() {
    let Some(place) = configured("linux-gnu.tar.gz", &[]) else { return };
    let rebuilds = |steps: &[&str], damage: &str| {
        let built = ninja(&place);
        let done: Vec<&str> =
            ["Building the data", "Building CXX"].into_iter().flat_map(|step| built.matches(step)).collect();
        assert_eq!(done, steps, "{built}");
        assert!(ninja(&place).contains("no work to do"));
        assert_eq!(run(&mut Command::new(place.path("build/game"))).trim(), damage);
    };
    let [data, code] = ["Building the data", "Building CXX"];
    rebuilds(&[data, code], "damage 30");
    place.edit("my game/data/weapons/guns.csv", "30", "35");
    rebuilds(&[data], "damage 35");
    // A file that the glob comes to match, and an edit that changes no pack.
    place.write("my game/data/weapons/more.csv", "id,damage\naxe,9\n");
    rebuilds(&[data], "damage 35");
    place.edit("my game/data/weapons/more.csv", "9", "9.0");
    rebuilds(&[data], "damage 35");
    std::fs::remove_file(place.path("build/frontier-data/pc/base.pack")).unwrap();
    rebuilds(&[data], "damage 35");
    place.edit("my game/data/datac.yaml", "damage: i32", "damage: i32, range: f32?");
    rebuilds(&[data, code], "damage 35");
}

#[test]
#[ignore = "slow: CI runs it"]
fn two_targets_share_a_header_that_comes_back_when_it_is_deleted() {
    let (Some(cmake), Some(place)) = (tool("cmake"), unpacked("linux-gnu.tar.gz")) else { return };
    place.write("datac.yaml", "datac: 1\nname: game\ncodegen: { cpp: gen/data.hpp }\ntargets: { a: {}, b: {} }\ntables:\n  t: { source: t.csv, fields: { v: i32 } }\n");
    place.write("t.csv", "v\n1\n");
    let lines = "cmake_minimum_required(VERSION 3.21)\nproject(game CXX)\nfind_package(datac 0.1 REQUIRED)\n\
                 datac_add_data(a PROJECT . TARGET a)\ndatac_add_data(b PROJECT . TARGET b)\n";
    place.write("CMakeLists.txt", lines);
    for generator in ["Ninja", "Unix Makefiles"] {
        let cmake =
            |arguments: &[&str]| run(Command::new(&cmake).args(arguments).current_dir(place.path("")));
        cmake(&[
            "-G",
            generator,
            "-B",
            generator,
            &format!("-DCMAKE_PREFIX_PATH={}", place.path("datac").display()),
        ]);
        for _ in 0..2 {
            cmake(&["--build", generator]);
            std::fs::remove_file(place.path("gen/data.hpp")).expect(generator);
        }
    }
}
