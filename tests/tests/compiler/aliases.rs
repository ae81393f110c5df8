//! Renamed rows: in sources, translations, comparisons and hotfixes.

use datac_tests::{Project, repository};
use serde_json::json;

use crate::hotfix::studio::{Studio, says};

const GAME: &str = "
variables: { bag: 'map<ref<items>, i32>' }
chunks: { dlc: {} }
locales: { source: en, all: [en, fr] }
targets: { default: {}, phone: { overrides: { items: phone.csv } } }
tables:
  items:
    source: items.csv
    key: id
    aliases: earlier
    inherit: {}
    fields: { id: string, earlier: list<string>, name: text, price: i32 }
  prices:
    source: prices.csv
    key: [item, level]
    fields: { item: ref<items>, level: u8, gold: i32 }
  shops:
    source: shops.yaml
    key: id
    chunk: dlc
    fields: { id: string, sells: list<ref<items>>, stock: 'map<ref<items>, i32>', offer: ref<prices>, when: condition }
";

/// `key` is what the other sources call the first item.
fn game(row: &str, key: &str) -> Project {
    Project::new(GAME)
        .with("items.csv", format!("id,earlier,name,price,parent\n{row},Sword,40,\nsabre,,Sabre,,{key}\n"))
        .with("phone.csv", format!("id,price\n{key},30\n"))
        .with("prices.csv", format!("item,level,gold\n{key},1,5\n"))
        .with("shops.yaml", format!("- id: smith\n  sells: [{key}]\n  stock: {{ {key}: 2 }}\n  offer: {key}|1\n  when: bag['{key}'] > 0\n"))
        .with("loc/fr.po", [("sword", "Sword", "Épée"), ("sabre", "Sabre", "Cimeterre")].map(translation).concat())
}

fn translation((key, source, text): (&str, &str, &str)) -> String {
    format!("msgctxt \"items/{key}/name\"\nmsgid \"{source}\"\nmsgstr \"{text}\"\n\n")
}

#[test]
fn every_use_of_an_old_key_is_warned_of_and_ships_as_the_new_one() {
    let (stale, tidy) = (game("blade,sword", "sword"), game("blade,sword", "blade"));
    let places = [
        "items.csv:3:15",
        "phone.csv:2:1",
        "prices.csv:2:1",
        "shops.yaml:2:11",
        "shops.yaml:3:12",
        "shops.yaml:4:10",
        "shops.yaml:5:13",
    ];
    assert_eq!(stale.problems(), places.map(|place| format!("renamed-row {place}")));
    assert_eq!(stale.check()[0]["help"], "it is read as `blade`: write that instead");
    assert_eq!(tidy.problems(), [""; 0]);
    for target in ["default", "phone"] {
        let set = |project: &Project| project.build().read(format!("out/{target}/packs.set"));
        assert!(set(&stale) == set(&tidy), "{target}");
    }
    assert_eq!(tidy.dump("items")[1], json!({ "id": "sabre", "earlier": [], "name": "Sabre", "price": 40 }));
}

#[test]
fn a_condition_gets_the_new_key_in_a_form_that_parses() {
    let shipped = |ty: &str, key: &str, old: &str, condition: &str| {
        let tables = format!(
            "variables: {{ bag: 'map<ref<t>, i32>', at: ref<t> }}\n\
             tables:\n  t: {{ source: t.yaml, key: id, aliases: was, fields: {{ id: {ty}, was: list<{ty}>, when: condition }} }}\n"
        );
        let project = Project::new(&tables)
            .with("t.yaml", format!("{{ id: '{key}', was: [{old}], when: '{condition}' }}"));
        (project.check()[0]["severity"] == "warning").then(|| project.dump("t")[0]["when"].clone())
    };
    assert_eq!(shipped("string", "9mm", "pistol", "bag.pistol > 0"), Some("bag.`9mm` > 0".into()));
    assert_eq!(shipped("i32", "-9", "1", "at == 1"), Some("at == -9".into()));
    assert_eq!(shipped("string", "a`b", "pistol", "bag.pistol > 0"), None);
}

#[test]
fn an_earlier_key_is_never_another_row_s() {
    for (rows, problem) in [
        ("blade,sword,A,1,\nsword,,B,1,", "duplicate-key items.csv:2:7"),
        ("blade,sword,A,1,\nsabre,sword,B,1,", "duplicate-key items.csv:3:7"),
    ] {
        let project =
            game("blade,", "blade").with("items.csv", format!("id,earlier,name,price,parent\n{rows}\n"));
        assert_eq!(project.problems(), [problem]);
    }
    // A row that is renamed back may still list the key that it has.
    assert_eq!(game("sword,blade|sword", "sword").problems(), [""; 0]);
}

#[test]
fn the_setting_names_a_list_of_keys() {
    for (table, problem) in [
        ("key: id, aliases: n, fields: { id: string, n: i32 }", "invalid-setting"),
        ("key: id, aliases: was, fields: { id: string, n: i32 }", "unknown-name"),
        ("aliases: n, fields: { id: string, n: list<string> }", "invalid-setting"),
        ("constants: true, fields: { id: string, n: i32 }", "invalid-setting"),
        (
            "key: [id, n], aliases: was, fields: { id: string, n: i32, was: { type: list<string>, default: [a] } }",
            "wrong-type",
        ),
    ] {
        let project = Project::new(&format!("tables:\n  items: {{ source: a.csv, {table} }}\n"))
            .with("a.csv", "id,n\na,1\n");
        assert_eq!(
            project.check().iter().map(|found| &found["code"]).collect::<Vec<_>>(),
            [problem],
            "{table}"
        );
    }
}

#[test]
fn translations_follow_and_extract_files_them_under_the_new_key() {
    let project = game("blade,sword", "blade");
    let name = || {
        project.build().run(&["dump", "out/default", "items", "sword", "--locale", "fr"]).exits(0).json()["name"].clone()
    };
    assert_eq!(name(), "Épée");
    project.run(&["loc", "extract"]).exits(0);
    let file = project.text("loc/fr.po");
    assert!(
        file.contains(translation(("blade", "Sword", "Épée")).trim())
            && !file.contains("sword")
            && !file.contains("fuzzy"),
        "{file}"
    );
    assert_eq!(name(), "Épée");
}

/// `old` has the sword, and `out` these items.
fn after(items: &str, key: &str) -> Studio {
    let (old, new) = (Studio(game("sword,", "sword")), Studio::of(game(items, key)));
    old.build();
    old.files("out/default").iter().for_each(|(name, bytes)| new.write(format!("old/{name}"), bytes));
    new.build();
    new
}

const CREATE: &str = "create --base old --new out/default --key daily --output fix";

#[test]
fn a_rename_is_one_change_and_needs_no_leave_to_remove() {
    let studio = after("blade,sword", "blade");
    let shown = studio.run(&["diff", "old", "out/default"]).stdout;
    let expected = "\
items: 1 renamed
  ~ blade (renamed from sword)
      id: \"sword\" → \"blade\"
      earlier[0]: added \"sword\"

prices: 1 renamed
  ~ blade|1 (renamed from sword|1)

shops: 1 changed
  ~ smith (chunk dlc)
      when: \"bag['sword'] > 0\" → \"bag['blade'] > 0\"
";
    assert_eq!(shown, expected);
    studio.hotfix(CREATE).exits(0);
    studio.round_trip("old", "out/default");

    // Saves may hold the first key for ever.
    studio.copy("out/default", "old");
    studio.edit("items.csv", "blade,sword", "blade,");
    studio.build();
    says(studio.hotfix(CREATE), 1, "an earlier key of `blade` of `items`");
}

#[test]
fn a_row_may_be_merged_into_another() {
    let studio = after("sword,", "sword");
    studio.write("items.csv", "id,earlier,name,price\nsword,sabre,Sword,40\n");
    studio.build();
    says(studio.hotfix(CREATE), 0, "- sabre (merged into sword)");
}

#[test]
fn a_game_of_the_first_release_is_sent_no_rename() {
    let studio = Studio(Project::copy_of(&repository().join("tests/tests/hotfix/golden")));
    studio.edit(
        "datac.yaml",
        "fields: { id: string,",
        "aliases: earlier\n    fields: { id: string, earlier: list<string>,",
    );
    studio.write("weapons.csv", "id,earlier,name,damage\ncarbine,rifle,Rifle,30\nknife,,Knife,7\n");
    studio.snapshot("today");
    let publish = "publish --channel live --base shipped --build today --key daily --allow-removals";
    says(
        studio.hotfix(publish),
        1,
        "could not follow these renames:\n  `rifle` of `weapons` is now `carbine`",
    );
}
