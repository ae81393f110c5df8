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
    place.edit("my game/data/datac.yaml", "damage: i32", "damage: i32, range: f32?");
    rebuilds(&[data, code], "damage 35");
}
