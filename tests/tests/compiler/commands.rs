//! `init`, `dump`, `refs`, `eval` and the exit codes.

use datac_tests::Project;
use serde_json::{Value, json};

fn starter() -> Project {
    let project = Project::empty();
    project.run(&["init"]).exits(0);
    project
}

#[test]
fn init_writes_a_project_that_builds_and_overwrites_nothing() {
    let project = starter();
    assert_eq!(project.problems(), [""; 0]);
    project.write("data/items.csv", "mine");
    project.run(&["init"]).exits(2);
    assert_eq!(project.text("data/items.csv"), "mine");
}

#[test]
fn dump_shows_a_row_a_table_or_everything() {
    let project = starter();
    project.build();
    let sword = json!({ "id": "sword", "name": "Iron Sword", "rarity": "common", "price": 120, "upgrade": "steel_sword" });
    assert_eq!(project.run(&["dump", "out/default", "items", "sword"]).exits(0).json(), sword);
    assert_eq!(project.run(&["dump", "out/default"]).exits(0).json()["items"][1], sword);
    let yaml = project.run(&["dump", "out/default", "items", "sword", "--format", "yaml"]).exits(0).stdout;
    assert_eq!(serde_yaml::from_str::<Value>(&yaml).unwrap(), sword);
    assert!(project.run(&["dump", "out/default", "items", "swrod"]).exits(1).stderr.contains("`sword`"));
    assert!(project.run(&["dump", "out"]).exits(2).stderr.contains("default"));
}

#[test]
fn refs_lists_both_directions_with_places() {
    let text = starter().run(&["refs", "items", "sword"]).exits(0).stdout;
    let expected = "items sword is referred to by 1 row:\n  monsters bandit  (drops[0].item)  data/monsters.yaml:15:15\n\
                    items sword refers to 1 row:\n  items steel_sword  (upgrade)  data/items.csv:3:29\n";
    assert_eq!(text, expected);
}

#[test]
fn eval_follows_the_rule_language() {
    let project = starter();
    for (expression, expected) in [
        ("sum(tables.items.map(i, i.price))", json!(623)),
        ("tables.items.filter(i, i.rarity > 'common').map(i, i.id)", json!(["steel_sword"])),
        ("tables.items['sword'].upgrade.price / 2.0", json!(240)),
        ("tables.monsters[1].respawn + '40m'", json!("1h")),
        (
            "tables.monsters.map(m, m.drops.map(d, d.item)).flatten().distinct()",
            json!(["wolf_pelt", "potion", "sword"]),
        ),
        ("tables.monsters.all(i, m, i == 0 || m.min_level > tables.monsters[i - 1].min_level)", json!(true)),
        ("'potion' in tables.items && !has(tables.items.get('axe'))", json!(true)),
        ("enums.Rarity.exists_one(r, !tables.items.exists(i, i.rarity == r))", json!(true)),
        ("1 / 0 == 1 || 'abc'.matches('^a.c$')", json!(true)),
        ("max(1, 2.5, -3) + abs(-7 % 4)", json!(5.5)),
        ("(date('2026-03-01') - date('2026-02-01')).days()", json!(28)),
    ] {
        assert_eq!(project.run(&["eval", expression]).exits(0).json(), expected, "{expression}");
    }
    for (expression, message) in [
        ("9223372036854775807 + 1", "overflows"),
        ("tables.items['potion'].upgrade.price", "is null"),
        ("tables.items[0].rarity == 'comon'", "did you mean `common`"),
        ("tables.itmes", "did you mean `items`"),
    ] {
        assert!(project.run(&["eval", expression]).exits(1).stderr.contains(message), "{expression}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    Project::empty().run(&["build", "."]).exits(2);
    starter().run(&["build", "--target", "nope"]).exits(2);
    starter().run(&["build", "--jobs", "0"]).exits(2);
}

#[test]
fn the_project_is_found_from_a_folder_below() {
    let project = starter();
    assert!(
        datac_tests::datac()
            .arg("build")
            .current_dir(project.path("data"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(project.path("out/default/base.pack").exists());
}
