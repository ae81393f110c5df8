//! Real mods of Unciv and Cataclysm link with their files unedited, and with no source of the game at hand.

use std::collections::BTreeMap;
use std::path::Path;

use datac_tests::{Project, shared};
use serde_json::{Value, json};

use super::{ON_THE_GAME, dump, files, link, run, shipped, write_mod};

fn player_of(data: &Path, project: &str) -> Project {
    let project = project.replace("DATA/", "./").replacen("name: unciv", "name: game", 1).replacen(
        "name: cdda",
        "name: game",
        1,
    );
    shipped(&Project::copy_of(data).with("datac.yaml", project))
}

fn install(player: &Project, name: &str, data: &Path, settings: &str) {
    files(&Project::copy_of(data), "")
        .into_iter()
        .for_each(|(file, bytes)| player.write(format!("{name}/{file}"), bytes));
    write_mod(player, name, settings, &[]);
}

/// How often each message comes.
fn messages(player: &Project, mods: &str) -> Value {
    let mut counts = BTreeMap::<String, usize>::new();
    for found in run(player, &format!("mod check {mods} {ON_THE_GAME} --format json")).diagnostics() {
        *counts.entry(format!("{}: {}", found["code"], found["message"]).replace('"', "")).or_default() += 1;
    }
    json!(counts)
}

/// The line of `datac diff` for each table.
fn summary(player: &Project) -> Vec<String> {
    let said = run(player, "diff game modded --compatible").exits(0).stdout;
    said.lines().filter(|line| line.starts_with(char::is_alphabetic)).map(str::to_owned).collect()
}

#[test]
fn uncivs_brave_new_world() {
    let (Some(base), Some(data)) = (shared("data/unciv/base"), shared("data/unciv/mod")) else { return };
    let nations = "  nations: { source: Nations.json, key: name, unknown: ignore, fields: { name: string, leaderName: string? } }\n";
    let player = player_of(&base, &(include_str!("../formulas/unciv.yaml").to_owned() + nations));
    let whole = |file: &str| format!("{{ path: {file}.json, replace: true }}");
    let options = |table: &str| format!("{{ path: ModOptions.json, remove: {table}ToRemove }}");
    let settings = format!(
        "tables: {{ techs: {{ path: Techs.json, at: '*.techs', replace: true }}, units: {}, improvements: {}, resources: {}, \
         buildings: [{}, {}], nations: [{}, {}] }}",
        whole("Units"),
        whole("TileImprovements"),
        whole("TileResources"),
        options("buildings"),
        whole("Buildings"),
        options("nations"),
        whole("Nations"),
    );
    install(&player, "bnw", &data, &settings);
    // The mod's faults: it removes four cities that this ruleset does not have.
    let missing = ["Jakarta", "Lisbon", "Marrakech", "Warsaw"]
        .map(|city| (format!("unknown-reference: no row `{city}` in `nations` to remove"), 1));
    assert_eq!(messages(&player, "bnw"), json!(BTreeMap::from(missing)));
    link(&player, "bnw").exits(0);
    assert_eq!(
        summary(&player),
        [
            "techs: 2 added, 9 changed",
            "units: 19 added, 5 changed",
            "buildings: 70 added, 2 removed, 1 changed",
            "improvements: 5 added, 1 changed",
            "resources: 16 added, 1 changed",
            "nations: 25 added, 4 removed, 1 changed",
        ]
    );
    assert_eq!(dump(&player, "modded units Samurai")["upgradesTo"], "Rifleman");
    assert_eq!(
        dump(&player, "modded units Landsknecht")["obsoleteTech"],
        Value::Null,
        "a row is replaced whole"
    );
    assert_eq!(dump(&player, "modded improvements Landmark")["techRequired"], "Archaeology");
    run(&player, "dump modded nations Helsinki").exits(1);

    player.edit("bnw/Techs.json", "\"The Internet\"", "\"The Intranet\"");
    assert!(link(&player, "bnw").exits(1).stderr.contains("unknown-reference"));
}

#[test]
fn cataclysms_four_mods() {
    let (Some(base), Some(data)) = (shared("data/cdda/json"), shared("data/cdda/mods")) else { return };
    // The game's own data has a duplicate requirement and a missing item, which `formulas::real_games` lists.
    let project = include_str!("../formulas/cdda.yaml")
        .replace("what: ref<items|requirements>", "what: string")
        .replace("ref<requirements>", "string")
        .replace("type: requirement } }\n    key: id", "type: requirement } }");
    let player = player_of(&base, &(project + "mods: { templates: true }\n"));
    // In this game a row takes the place of its namesake, unless it names itself in `copy-from`.
    let source = |kind: &str| format!("{{ path: '**/*.json', where: {{ type: {kind} }}, replace: true }}");
    let [monsters, items, requirements, recipes] = ["MONSTER", "ITEM", "requirement", "recipe"].map(source);
    let settings = format!(
        "tables: {{ monsters: {monsters}, items: {items}, requirements: {requirements}, recipes: {recipes} }}"
    );
    let mods = ["CrazyCataclysm", "Generic_Guns", "Megafauna", "classic_zombies"];
    mods.iter().for_each(|name| install(&player, name, &data.join(name), &settings));
    let mods = mods.join(" ");
    assert_eq!(messages(&player, &mods), json!({}), "in these fields, no two of them disagree");
    link(&player, &mods).exits(0);
    let tables = [
        "monsters: 59 added, 21 changed",
        "items: 201 added, 25 changed",
        "requirements: 9 added",
        "recipes: 307 added",
    ];
    assert_eq!(summary(&player), tables);
    let has_flag = |build: &str| {
        dump(&player, &format!("{build} monsters mon_zombie"))["flags"]
            .as_array()
            .unwrap()
            .contains(&json!("WARM"))
    };
    assert_eq!(["game", "modded"].map(has_flag), [true, false]);
    assert_eq!(
        dump(&player, "modded monsters mon_zombie")["hp"],
        dump(&player, "game monsters mon_zombie")["hp"]
    );
    assert_eq!(dump(&player, "modded items large_bone")["weight"], 20_000_000);

    let rival = r#"[{ "type": "ITEM", "id": "laptop", "copy-from": "laptop", "price": "1 USD" }]"#;
    write_mod(&player, "rival", &settings, &[("a.json", rival)]);
    let conflict = "layer-conflict: `classic_zombies` and `rival` disagree about `price` of `laptop`";
    assert_eq!(messages(&player, &format!("{mods} rival")), json!({ conflict: 1 }));
}
