//! `datac infer` writes a project that builds, and says what looks wrong in the data.

use std::collections::BTreeSet;
use std::path::Path;

use datac_tests::{Project, shared};
use serde_json::{Value, json};

/// The project file, which must build, and what `infer` printed.
#[track_caller]
fn infer(project: &Project, dir: impl AsRef<Path>) -> (String, String) {
    let run = project.run(&["infer", dir.as_ref().to_str().unwrap(), "--output", "datac.yaml"]).exits(0);
    project.build();
    (project.text("datac.yaml"), run.stderr)
}

#[track_caller]
fn has_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in\n{text}"));
}

const ITEMS: &str = "\
id,Display Name,rarity,weight,zip,stackable,tags,stats.hp,upgrade,added
sword,Sword,common,1.5,007,no,sharp|metal,3,axe,2026-01-02
axe,Axe,common,2,010,no,metal,4,,2026-01-02
bow,Bow,rare,0.25,123,no,,,sword,2026-01-03
herb,Herb,common,0.1,124,yes,,1,,2026-01-04
gem,Gem,rare,0.1,125,yes,,1,,2026-01-04
ore,Ore,common,9,126,yes,,1,,2026-01-04
";

#[test]
fn guesses_types_keys_enums_structs_and_references() {
    let project = Project::empty()
        .with("items.csv", ITEMS)
        .with("prices.csv", "item_id,level,gold\nsword,1,5\nsword,2,6\naxe,1,7\n")
        .with("monsters/wolf.yaml", "hp: 8\ndrops: [{item: herb, chance: 0.5}]\n")
        .with("monsters/rat.yaml", "hp: 2\ndrops: [{item: gem, chance: 1}]\nboss: true\n")
        .with("settings.json", r#"{"gravity": 9.80665001, "seed": 18446744073709551615}"#)
        .with("biomes.yaml", "marsh: {damp: 3, ruler: rat}\nridge: {damp: 0, ruler: wolf}\n");
    let (text, said) = infer(&project, ".");
    has_all(
        &text,
        &["Rarity: [common, rare]", "upgrade: ref<items>?", "item: ref<items>", "ruler: ref<monsters>"],
    );
    has_all(
        &text,
        &[
            "key: [item_id, level]",
            "item_id: ref<items>",
            "\"monsters/*.yaml\"",
            "gravity: f64",
            "added: date",
        ],
    );
    assert!(!said.contains("warning"), "{said}");
    let sword = json!({"id": "sword", "display_name": "Sword", "rarity": "common", "weight": 1.5, "zip": "007",
        "stackable": false, "tags": ["sharp", "metal"], "stats": {"hp": 3}, "upgrade": "axe", "added": "2026-01-02"});
    assert_eq!(project.dump("items")[0], sword);
    assert_eq!(
        project.dump("monsters")[1],
        json!({"id": "wolf", "hp": 8, "drops": [{"item": "herb", "chance": 0.5}], "boss": null})
    );
    assert_eq!(project.dump("biomes")[0], json!({"id": "marsh", "damp": 3, "ruler": "rat"}));
}

#[test]
fn reports_what_looks_wrong_with_places_and_still_builds() {
    let project = Project::empty()
        .with("items.csv", ITEMS)
        .with("loot.csv", "id,item,count\n1,sword,1\n2,axe,2\n3,swrod,1O\n3,bow,4\n")
        .with("npcs.yaml", "- {id: a, speed: 1}\n- {id: b, speed: 2}\n- {id: c, sped: 3}\n")
        .with("colors.yaml", "- id: red\n  color: #ff0000\n")
        .with("broken.json", "[{\"id\": 1");
    let (text, said) = infer(&project, ".");
    has_all(
        &said,
        &["loot.csv:4:3", "did you mean `sword`?", "loot.csv:4:9", "loot.csv:5:1", "npcs.yaml:3:"],
    );
    has_all(&said, &["broken.json:1:", "colors.yaml:2:"]);
    has_all(
        &text,
        &["# ref<items>, but for `swrod`", "# numbers, but for `1O`", "# key: [id], but for 1 repeated row"],
    );
    has_all(&text, &["# color is left out"]);
    assert_eq!(project.dump("loot")[2], json!({"id": 3, "item": "swrod", "count": "1O"}));
}

#[test]
fn small_numbers_need_a_name_to_be_references() {
    let project = Project::empty()
        .with("zones.csv", "id,name\n1,Marsh\n2,Ridge\n3,Cave\n")
        .with("quests.csv", "id,name,start_zone_id,stars\n1,A,3,1\n2,B,1,2\n");
    has_all(&infer(&project, ".").0, &["start_zone_id: ref<zones>", "stars: i32"]);
}

#[test]
fn takes_files_as_designers_save_them() {
    let project = Project::empty()
        .with(
            "data/Shop List.csv",
            b"Prices for spring;;\r\nid;Price (gp);note\r\nint;int;string\r\n1;5;caf\xe9 cr\xe8me\r\n",
        )
        .with("data/growth.csv", "stat,1,5\nhp,10,50\n")
        .with("data/empty.csv", "id,name\n")
        .with("data/world.json", r#"{"version": 1, "towns": [{"id": "a"}], "roads": [{"length": 2}]}"#)
        .with("data/effects.yaml", "- {id: a, does: [!heal {hp: 1}, !stun {}]}\n");
    let untold = project.run(&["infer", "data", "--output", "untold.yaml"]).exits(0).stderr;
    has_all(&untold, &["Shop List.csv", "left out", "--encoding windows-1252"]);
    project.run(&["infer", "data", "--output", "datac.yaml", "--encoding", "windows-1252"]).exits(0);
    has_all(&project.text("datac.yaml"), &["min_rows: 0", "at: towns"]);
    assert_eq!(project.dump("shop_list"), json!([{"id": 1, "price_gp": 5, "note": "café crème"}]));
    assert_eq!(project.dump("growth")[0]["curve"][1][1].as_f64(), Some(50.0));
    assert_eq!(project.dump("roads"), json!([{"length": 2}]));
    assert_eq!(project.dump("effects")[0]["does"], json!([{"type": "heal", "hp": 1}, {"type": "stun"}]));
}

#[test]
fn files_that_mix_kinds_give_a_table_for_each() {
    let project = Project::empty()
        .with("a.yml", "- {type: gas, id: air, mass: 1}\n- {type: job, id: cook, pay: 2}\n")
        .with("b.yml", "- {type: gas, id: neon, mass: 3}\n");
    infer(&project, ".");
    assert_eq!(project.dump("gas"), json!([{"id": "air", "mass": 1}, {"id": "neon", "mass": 3}]));
}

#[test]
fn subfolders_that_sort_one_kind_of_file_are_one_table() {
    let project = Project::empty()
        .with("monsters/marsh/rat.yaml", "hp: 2\n")
        .with("monsters/ridge/wolf.yaml", "hp: 8\n");
    has_all(&infer(&project, ".").0, &["monsters/**/*.yaml"]);
    assert_eq!(project.dump("monsters"), json!([{"id": "rat", "hp": 2}, {"id": "wolf", "hp": 8}]));
}

#[test]
fn loosens_what_does_not_compile_and_says_so() {
    let project = Project::empty()
        .with("ragged.csv", "id,name\n1,a\n2,b,c\n")
        .with("accents.csv", "id,size\n\u{e9},1\ne\u{301},2\n")
        .with("twice.json", r#"[{"id": "a", "hp": 1, "hp": 2}]"#);
    let (text, said) = infer(&project, ".");
    has_all(&text, &["# ragged is left out", "# key: [id], but", "# hp is left out"]);
    has_all(&said, &["ragged.csv:3:5", "`ragged` is left out", "accents.csv:3:1", "twice.json:1:"]);
    assert_eq!(project.dump("accents").as_array().unwrap().len(), 2);
}

#[test]
fn a_glob_never_takes_in_the_project_file() {
    let project = Project::empty().with("wolf.yaml", "hp: 8\n").with("rat.yaml", "hp: 2\n");
    has_all(&infer(&project, ".").0, &["- rat.yaml", "- wolf.yaml"]);
}

#[test]
fn overwrites_nothing_and_refuses_a_folder_with_no_data() {
    let project =
        Project::empty().with("data/items.csv", ITEMS).with("notes/a.txt", "").with("bad/a.json", "[");
    project.run(&["infer", "data"]).exits(0);
    project.run(&["build", "data"]).exits(0);
    let first = project.text("data/datac.yaml");
    project.write("data/datac.yaml", "datac: 1 # mine");
    has_all(&project.run(&["infer", "data"]).exits(2).stderr, &["exists already"]);
    assert_eq!(project.text("data/datac.yaml"), "datac: 1 # mine");
    project.run(&["infer", "data", "--output", "data/again.yaml"]).exits(0);
    assert_eq!(project.text("data/again.yaml"), first, "a project and its build are not data");
    project.run(&["infer", "notes"]).exits(2);
    project.run(&["infer", "absent"]).exits(2);
    project.run(&["infer", "bad"]).exits(1);
    assert!(!project.path("bad/datac.yaml").exists());
}

#[test]
fn finds_the_references_of_pokeapi() {
    let Some(folder) = shared("data/pokeapi") else { return };
    let (text, said) = infer(&Project::empty(), folder.join("csv"));
    let (mut found, mut table) = (BTreeSet::new(), "");
    for line in text.lines().filter_map(|line| line.split('#').next()) {
        let (name, setting) = line.split_once(':').unwrap_or_default();
        table = if name.starts_with("    ") || name.is_empty() { table } else { name.trim() };
        found.extend(
            setting
                .split_once("ref<")
                .and_then(|split| Some([table, name.trim(), split.1.split('>').next()?])),
        );
    }
    let facts: Value = serde_json::from_slice(&std::fs::read(folder.join("facts.json")).unwrap()).unwrap();
    let known = facts["foreign_keys"].as_array().unwrap().iter();
    let known: BTreeSet<_> =
        known.map(|key| ["table", "column", "target"].map(|part| key[part].as_str().unwrap())).collect();
    let right = found.intersection(&known).count();
    println!("{right} of {} found, in {} guesses", known.len(), found.len());
    assert!(right * 100 >= known.len() * 80, "missed {:?}", known.difference(&found));
    assert!(right * 100 >= found.len() * 97, "wrong: {:?}", found.difference(&known));
    has_all(&said, &["roseli-berry", "item_game_indices.csv:323", "location_area_prose.csv"]);
}

#[test]
fn srd5e_builds_with_nothing_left_out() {
    let Some(folder) = shared("data/srd5e/json") else { return };
    let project = Project::empty();
    let (text, _) = infer(&project, folder);
    assert!(!text.contains("left out"), "{text}");
    has_all(&text, &["ref<damage_types>", "ref<magic_schools>"]);
    assert_eq!(project.dump("monsters").as_array().unwrap().len(), 334);
}

#[test]
fn reads_unreal_exports() {
    let table = r#"---,Tint,Title,Damage_2_5C32556442B4DA4D7EAE1A8610E0A950
Fire,"(R=1,G=0.5)","NSLOCTEXT(""ui"", ""fire"", ""Flame"")",7
"#;
    let project = Project::empty().with("DT_Spells.csv", table).with("plain.csv", ",Cost\nFire,2\nIce,3\n");
    infer(&project, ".");
    let fire = json!({"row_name": "Fire", "tint": {"r": 1, "g": 0.5}, "title": "Flame", "damage": 7});
    assert_eq!(project.dump("dt_spells"), json!([fire]));
    assert_eq!(project.dump("plain")[1], json!({"row_name": "Ice", "cost": 3}));
}

#[test]
fn reads_decimal_commas_and_never_guesses_at_thousands() {
    let project = Project::empty().with("ore.csv", "id;mass;price\niron;1,5;1,200\ntin;2;3,400\n");
    infer(&project, ".");
    assert_eq!(project.dump("ore")[0], json!({"id": "iron", "mass": 1.5, "price": "1,200"}));
}

#[test]
fn real_workbooks_and_exports_build() {
    for (folder, expected) in [("data/xlsx", "sheet: Heroes"), ("data/unreal", "title: text")] {
        let Some(folder) = shared(folder) else { return };
        has_all(&infer(&Project::empty(), folder).0, &[expected]);
    }
}

#[test]
fn a_note_beside_a_row_is_no_header_and_rows_that_are_left_out_are_named() {
    let project = Project::empty()
        .with("pets.csv", "id,name,,\na,Axe,,\nb,Bow,old,check\nc,Cat,,\n")
        .with("props.csv", "id,kind,size\nsign,text,long\nhoe,tool,big\npike,weapon,small\n");
    has_all(&infer(&project, ".").1, &["props.csv:2:1", "is left out"]);
    assert_eq!(project.dump("pets").as_array().unwrap().len(), 3);
}

#[test]
fn an_older_encoding_is_named_and_never_guessed() {
    let project =
        Project::empty().with("old.csv", b"id,name\na,caf\xe9\n").with("new.csv", "key,word\nb,th\u{e9}\n");
    let said = project.run(&["infer", ".", "--output", "first.txt"]).exits(0).stderr;
    has_all(&said, &["old.csv", "is not valid UTF-8, so the file is left out", "--encoding windows-1252"]);
    project.run(&["infer", ".", "--encoding", "ansi"]).exits(2);
    project.run(&["infer", ".", "--encoding", "latin1"]).exits(0);
    assert_eq!(project.build().dump("old")[0]["name"], "café");
    assert_eq!(project.dump("new")[0]["word"], "thé");
}
