//! gdb shows a row's fields. It works them out from the natvis file, so this tests that file's expressions too.

use std::process::Command;

use datac_tests::tool;

use super::{ids, toolchains};

const PROGRAM: &str = r#"
#include "data.hpp"
#include "datac_hotfix.hpp"
void stop(game::ItemsRow club, const game::ItemsRow& blade, game::ItemsRow laser, game::ItemsRow empty) {
    static_cast<void>(club == blade && laser == empty);
}
int main() {
    datac::HotfixStore store;
    datac::PatchedBuild<game::Data> build;
    if (!store.open("out/default", "store").ok() || build.open(store)) return 1;
    const auto items = build.data().items();
    stop(*items.get("club"), *items.get("blade"), *items.get("laser"), {});
}
"#;

const SHOWN: &str = r#"
club = "club" = {id = "club", earlier = {}, name = "Club", price = 5, rarity = game::Rarity::Common, kind = "Item.Melee", stats.weight = 3, stats.note = "heavy", upgrade = "blade"}
blade = "blade" = {id = "blade", earlier = {"stick", "sword"}, name = "Épée", price = 40, rarity = game::Rarity::Rare, kind = "Item.Melee", stats.weight = 1.5, stats.note = null, upgrade = null}
laser = "laser" = {id = "laser", earlier = {"ray"}, name = "Laser", price = 99, rarity = game::Rarity::Rare, kind = "Item.Ranged", stats.weight = 2, stats.note = null, upgrade = "club"}
empty = empty
"#;

#[test]
fn gdb_shows_a_row_s_fields() {
    let (Some(compiler), Some(gdb)) = (tool("g++"), tool("gdb")) else { return };
    let project = ids::project().with("game.cpp", PROGRAM);
    let mut command = toolchains::cpp(&compiler, &project.path("gen"), "-g");
    toolchains::link(&mut command, &project.path("game.cpp"), project.path("game"));
    let mut command = Command::new(gdb);
    command.args(["-batch", "-nx", "game"]).env("LC_ALL", "C.UTF-8").current_dir(project.path(""));
    let lines = ["set debuginfod enabled off", "source gen/datac_gdb.py", "break stop", "run", "info args"];
    let printed = toolchains::run(command.args(lines.into_iter().flat_map(|line| ["-ex", line])));
    assert!(printed.ends_with(SHOWN), "{printed}");
}
