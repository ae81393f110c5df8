//! Code generated for the fixture reads the packs of later versions of it, or refuses them by name.

use datac_tests::Project;

use super::suite::{Suite, assert_same, fixture};
use super::toolchains::{run, rustc};

const EVERYTHING: &str = "open base.pack mount dlc.pack mount sequel.pack rows queries";

/// The fixture with these replacements in its project file.
fn changed(edits: &[(&str, &str)]) -> Project {
    let project = fixture();
    edits.iter().for_each(|(old, new)| project.edit("datac.yaml", old, new));
    project
}

#[track_caller]
fn read(project: &Project, script: &str) -> String {
    Suite::get().run_in(&project.build().path("out/client"), script)
}

#[test]
fn additions_and_renames_change_nothing() {
    let project = changed(&[
        (
            "tables:\n",
            "tables:\n  added:\n    source: data/spells.yaml\n    fields: { id: string, cost: i32 }\n",
        ),
        (
            "      id: { type: string, index: true }\n",
            "      added: { type: f64, default: 1, index: true }\n      id: { type: string, index: true }\n",
        ),
        (
            "{ hp: i32, speed: f32 }",
            "{ armour: { type: u8, default: 7 }, speed: f32, health: { type: i32, was: hp, from: hp } }",
        ),
        ("[common, rare,", "[junk, rare, common,"),
        ("{ fire: 0,", "{ wind: 9, flame: { value: 0, was: fire },"),
        ("      heal: Heal\n", "      curse: Heal\n      heal: Heal\n"),
        ("  curves:\n", "  ramps:\n    was: curves\n"),
    ]);
    assert_same("the later build", &Suite::get().run(EVERYTHING), &read(&project, EVERYTHING));
}

#[test]
fn a_field_that_the_pack_lacks_reads_as_its_default() {
    let project = fixture();
    let text = project.text("datac.yaml");
    let defaults = text.find("# The defaults start").unwrap()..text.find("# The defaults end").unwrap();
    project.edit("datac.yaml", &text[defaults], "");
    assert_same("without the fields", &Suite::get().run(EVERYTHING), &read(&project, EVERYTHING));
}

#[test]
fn a_default_in_generated_code_is_the_packs_however_it_is_spelled() {
    let defaults = r#"
      sense: { type: tag, default: fire.hot }
      icon: { type: asset, default: "Texture2D'/game/ui/icon.icon'" }
      title: { type: text, default: 'NSLOCTEXT("ui", "title", "Hello")' }
      padded: { type: "u8?", default: " 7 " }
      start: { type: date, default: 25.12.2026 }"#;
    let project = Project::new(&format!(
        "codegen: {{ rust: data.rs }}\ntags: tags.yaml\nassets: {{ list: assets.txt }}\n\
         tables:\n  t:\n    source: t.csv\n    key: id\n    fields:\n      id: string{defaults}\n"
    ));
    let project =
        project.with("tags.yaml", "[Fire.Hot]").with("assets.txt", "/Game/UI/Icon").with("t.csv", "id\na\n");
    let program = r#"mod data;
        fn main() {
            let bytes = std::fs::read("out/default/base.pack").unwrap();
            let data = data::Data::open(&bytes).unwrap();
            let (row, title) = data.t().get("a").map(|row| (row, row.title())).unwrap();
            let key = (title.engine_key(), title.id());
            print!("{} {} {title} {:?} {:?} {key:?}", row.sense(), row.icon(), row.padded(), row.start());
        }"#;
    project.build().write("game.rs", program);
    run(rustc("rustc", &project.path(""), "0").arg("game.rs"));
    let read = || run(std::process::Command::new(project.path("game")).current_dir(project.path("")));
    let from_the_pack = read();
    assert!(from_the_pack.starts_with("Fire.Hot /Game/UI/Icon Hello Some(7)"), "{from_the_pack}");
    project.edit("datac.yaml", defaults, "");
    project.build();
    assert_eq!(read(), from_the_pack);
}

#[test]
fn new_members_and_variants_read_as_unrecognized() {
    let project = changed(&[
        ("[common,", "[mythic, common,"),
        ("      heal: Heal\n", "      heal: Heal\n      curse: Heal\n"),
    ]);
    project.edit("data/items.yaml", "rarity: common", "rarity: mythic");
    project.edit("data/items.yaml", "type: heal", "type: curse");
    let expected = (Suite::get().run("open base.pack rows"))
        .replacen("\"Sword\" } #common", "\"Sword\" } #", 1)
        .replacen("{ \"heal\" 3 }", "unrecognized", 1);
    assert!(expected.contains("} # 5") && expected.contains("unrecognized"));
    assert_same("the later build", &expected, &read(&project, "open base.pack rows"));
}

#[test]
fn what_the_code_cannot_read_is_refused_by_name() {
    for (old, new, refusal) in [
        ("cost: i32", "cost: i64", "Changed spells.cost"),
        ("speed: f32", "speed: f64", "Changed Stats.speed"),
        ("cost: i32", "mana: { type: i32, from: cost }", "Missing spells.cost"),
        ("  curves:\n", "  ramps:\n", "Missing curves"),
        ("    key: class\n", "    key: max\n", "Changed open.class"),
        ("    key: class\n", "    key: [class, max]\n", "Changed open"),
        ("{ type: f32?, index: true }", "f32?", "Missing items.weight"),
        ("ice: 1", "ice: 2", "Changed Element.ice"),
        ("heal: Heal", "heal: { fields: { amount: i32 } }", "Changed Effect.heal"),
        (
            "    source: data/tuning.yaml\n",
            "    source: data/tuning.yaml\n    chunk: dlc\n",
            "Changed tuning",
        ),
    ] {
        assert_eq!(read(&changed(&[(old, new)]), "open base.pack").trim(), refusal);
    }
}
