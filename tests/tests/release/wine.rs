//! The release for Windows, under Wine.

use std::path::Path;
use std::process::Command;

use datac_tests::{Game, Project, datac, files_under, repository, tool};

use super::cmake::{configured, ninja};
use super::{released, run, unpacked};

const ARCHIVE: &str = "windows-gnu.zip";

fn wine(place: &Project, program: &str) -> Command {
    let mut command = Command::new("wine64");
    command.arg(place.path(program)).current_dir(place.path(""));
    command
}

#[test]
#[ignore = "slow: CI runs it"]
fn the_sample_game_builds_to_the_same_bytes() {
    let Some(place) = tool("wine64").and_then(|_| unpacked(ARCHIVE)) else { return };
    let sample = Project::copy_of(&repository().join("source-data"));
    let build = |command: &mut Command, out: &str| {
        run(command
            .args(["build", "--no-cache", "--deny-warnings", "--out", out])
            .current_dir(sample.path("")));
        let read = |file: &Path| (file.strip_prefix(sample.path(out)).unwrap().to_owned(), sample.read(file));
        files_under(&sample.path(out))
            .iter()
            .map(|file| read(&sample.path(out).join(file)))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    let (here, there) =
        (build(&mut datac(), "linux"), build(&mut wine(&place, "datac/bin/datac.exe"), "windows"));
    assert!(here.len() > 300 && here == there);
    assert!(
        run(Command::new("python3").args(["-m", "zipfile", "-l"]).arg(released("win_amd64.whl").unwrap()))
            .contains("scripts/datac.exe")
    );
}

#[test]
#[ignore = "slow: CI runs it"]
fn the_data_is_rebuilt_while_a_game_has_it_mapped() {
    let own_program = format!("-DDATAC_EXECUTABLE={}", datac().get_program().display());
    let options = [
        "-DCMAKE_SYSTEM_NAME=Windows",
        "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++",
        "-DCMAKE_EXE_LINKER_FLAGS=-static",
        &own_program,
    ];
    let Some(place) = tool("wine64").and_then(|_| configured(ARCHIVE, &options)) else { return };
    ninja(&place);
    let mut game = Game::start(&mut wine(&place, "build/game.exe"));
    assert_eq!(game.next_line(), "damage 30");
    for damage in [35, 40] {
        place.write("my game/data/weapons/guns.csv", format!("id,damage\nrifle,{damage}\n"));
        run(wine(&place, "datac/bin/datac.exe").args([
            "build",
            "my game/data",
            "--out",
            "build/frontier-data",
        ]));
        game.press_enter();
        assert_eq!(game.next_line(), format!("damage {damage}, and the first match keeps 30"));
    }
    game.quit();
}
