//! `datac diff`, and its verdicts held against the loader's own.

use datac_tests::{Project, Run};
use serde_json::json;

const SCHEMA: &str = "
enums:
  Rarity: [common, rare]
  Slot: {head: 1, hand: 2}
structs:
  Drop: {fields: {item: string, weight: u16}}
  Heal: {fields: {amount: u8}}
unions:
  Effect: {variants: {heal: Heal, drop: Drop}}
variables: {level: i32}
chunks: {dlc: {install: streamed}}
tables:
  items:
    source: [{path: items.yaml}, {path: dlc.yaml, chunk: dlc}]
    key: id
    unknown: ignore
    fields:
      id: string
      price: {type: u16, index: true}
      rarity: Rarity
      slot: Slot?
      name: text?
      drops: list<Drop>
      stats: map<string, f32>
      effect: Effect?
      falloff: curve?
  waves:
    source: waves.csv
    fields: {monster: string, count: u8, delay: u8}
";

const ITEMS: &str = "
- {id: sword, price: 10, rarity: rare, slot: hand, name: Sword, stats: {hit: 1.5, crit: 0.1}, falloff: [[0, 1]]}
- id: chest
  price: 5
  rarity: common
  drops: [{item: gold, weight: 3}, {item: gem, weight: 1}]
  effect: {type: heal, amount: 4}
- {id: stick, price: 1, rarity: common}
";

fn game() -> Project {
    Project::new(SCHEMA)
        .with("items.yaml", ITEMS)
        .with("dlc.yaml", "- {id: pearl, price: 99, rarity: rare}\n")
        .with("waves.csv", "monster,count,delay\nrat,3,0\nrat,3,0\nbat,5,10\nogre,1,60\n")
}

/// Builds into `old`, makes each edit (a file, its old text and its new), and builds into `new`.
fn edited(project: Project, edits: &[[&str; 3]]) -> Project {
    project.run(&["build", "--out", "old"]).exits(0);
    edits.iter().for_each(|[file, old, new]| project.edit(file, old, new));
    project.run(&["build", "--out", "new"]).exits(0);
    project
}

fn diff(project: &Project, flags: &[&str]) -> Run {
    project.run(&[&["diff", "old/default", "new/default"], flags].concat())
}

#[track_caller]
fn assert_prints(edits: &[[&str; 3]], expected: &str) {
    assert_eq!(diff(&edited(game(), edits), &[]).exits(0).stdout, expected.trim_start());
}

#[test]
fn equal_builds_have_no_differences() {
    assert_prints(&[], "No differences.\n");
}

#[test]
fn rows_are_matched_by_key_down_to_nested_fields() {
    let edits = [
        ["items.yaml", "price: 10", "price: 12"],
        ["items.yaml", "hit: 1.5, crit: 0.1", "hit: 2, long reach: 1"],
        ["items.yaml", "[{item: gold, weight: 3}", "[{item: key, weight: 9}, {item: gold, weight: 4}"],
        ["items.yaml", "amount: 4", "amount: 6"],
        ["items.yaml", "id: stick", "id: twig"],
    ];
    let expected = r#"
items: 1 added, 1 removed, 2 changed
  ~ sword
      price: 10 → 12
      stats.hit: 1.5 → 2.0
      stats["long reach"]: added 1.0
      stats.crit: removed 0.1
  ~ chest
      drops[0]: added {item: "key", weight: 9}
      drops[1].weight: 3 → 4
      effect.amount: 4 → 6
  + twig {id: "twig", price: 1, rarity: "common"}
  - stick {id: "stick", price: 1, rarity: "common"}
"#;
    assert_prints(&edits, expected);
}

#[test]
fn rows_with_no_key_are_lined_up() {
    let edits = [
        ["waves.csv", "delay\n", "delay\nwolf,2,1\n"],
        ["waves.csv", "bat,5", "bat,6"],
        ["waves.csv", "ogre,1,60\n", ""],
    ];
    let expected = r#"
waves: 1 added, 1 removed, 1 changed
  + #1 {monster: "wolf", count: 2, delay: 1}
  ~ #4
      count: 5 → 6
  - #4 {monster: "ogre", count: 1, delay: 60}
"#;
    assert_prints(&edits, expected);
}

#[test]
fn a_change_of_order_or_chunk_is_told() {
    let stick = "- {id: stick, price: 1, rarity: common}\n";
    let moved = "items: 1 changed\n  ~ stick (moved from chunk base to dlc)\n";
    assert_prints(&[["items.yaml", stick, ""], ["dlc.yaml", "\n", &format!("\n{stick}")]], moved);
    assert_prints(&[["items.yaml", stick, ""], ["items.yaml", "\n", stick]], "items: rows reordered\n");
}

#[test]
fn a_rename_is_a_rename_and_changes_no_row() {
    let edits = [
        ["datac.yaml", "  items:\n", "  goods:\n    was: items\n"],
        ["datac.yaml", "price: {", "cost: {was: price, "],
        ["datac.yaml", "[common, rare]", "[common, {scarce: {was: rare}}]"],
        ["datac.yaml", "delay: u8}", "delay: u8, boss: bool?}"],
    ];
    let expected = "
Structure
  ~ table `goods` renamed from `items`
  ~ field `goods.cost` renamed from `price`
  + field `waves.boss` added: `bool?`
  ~ member `Rarity.scarce` renamed from `rare`
";
    assert_prints(&edits, expected);
}

#[test]
fn what_a_dump_does_not_show_is_compared_too() {
    let expected = "items: 1 changed\n  ~ sword\n      falloff (interpolation): \"linear\" → \"cubic\"\n";
    assert_prints(&[["datac.yaml", "curve?", "{type: curve?, interpolation: cubic}"]], expected);
}

#[test]
fn json_holds_the_same() {
    let project =
        edited(game(), &[["dlc.yaml", "99", "98, slot: head"], ["datac.yaml", ", index: true", ""]]);
    let expected = json!({
        "version": 1, "identical": false, "compatible": false,
        "structure": [{"change": "removed", "kind": "index", "name": "items.price",
            "message": "index `items.price` removed", "compatible": false}],
        "tables": [{"table": "items", "reordered": false, "rows": [{"change": "changed", "row": "pearl", "chunk": "dlc",
            "fields": [{"field": "price", "old": 99, "new": 98}, {"field": "slot", "old": null, "new": "head"}]}]}],
        "languages": [], "not_compared": [],
    });
    assert_eq!(diff(&project, &["--format", "json"]).exits(0).json(), expected);
    assert_eq!(diff(&project, &["--format", "json", "--compatible"]).exits(1).json(), expected);
}

#[test]
fn compatible_refuses_what_an_old_game_could_not_read() {
    let waves = &SCHEMA[SCHEMA.find("  waves:").unwrap()..];
    for (old, new, reason) in [
        (waves, "", "table `waves` removed"),
        ("      rarity: Rarity\n", "", "field `items.rarity` removed"),
        ("weight: u16", "weight: u32", "field `Drop.weight` changed from `u16` to `u32`"),
        ("rarity: Rarity", "rarity: Rarity?", "field `items.rarity` changed from `Rarity` to `Rarity?`"),
        ("key: id", "key: [id, rarity]", "table `items` had the key `id` and now has the key `id, rarity`"),
        ("hand: 2", "hand: 3", "member `Slot.hand` renumbered from 2 to 3"),
        ("[common, rare]", "{common: 0, rare: 1}", "field `items.rarity` holds another `Rarity`"),
        ("drop: Drop", "drop: Heal", "variant `Effect.drop` changed from `Drop` to `Heal`"),
        ("level: i32", "level: i32, met: bool", "variable `met` added"),
        ("level: i32", "level: f32", "variable `level` changed from `i32` to `f32`"),
        ("      tags: {type: list<u8>, default: [1]}\n", "", "field `items.tags` removed"),
        ("install: streamed", "install: first", "chunk `dlc` is now installed first"),
        ("spare: {}", "other: {}", "chunk `spare` removed"),
        ("name: game", "name: sequel", "project `sequel` renamed from `game`"),
    ] {
        let project = game();
        project.edit("datac.yaml", "chunks: {", "chunks: {spare: {}, ");
        project.edit("datac.yaml", "      slot:", "      tags: {type: list<u8>, default: [1]}\n      slot:");
        let run = diff(&edited(project, &[["datac.yaml", old, new]]), &["--compatible"]).exits(1);
        assert!(run.stderr.contains(reason) && run.stderr.lines().count() == 2, "{reason}\n{}", run.stderr);
    }
}

#[test]
fn compatible_accepts_what_an_old_game_reads_and_says_how() {
    for (old, new, note) in [
        ("      slot: Slot?\n", "", "field `items.slot` removed: a game built before reads it as null"),
        (
            "      drops: list<Drop>\n",
            "",
            "field `items.drops` removed: a game built before reads it as empty",
        ),
        (
            "[common, rare]",
            "[junk, rare, common]",
            "member `Rarity.junk` added: a game built before reads it as unknown",
        ),
        ("head: 1", "hat: 1", "member `Slot.hat` added: a game built before reads it as `head`"),
        (", drop: Drop", "", "variant `Effect.drop` removed"),
        ("rarity: Rarity", "rarity: {type: Rarity, index: true}", "index `items.rarity` added"),
        ("count: u8, delay: u8", "delay: u8, count: u8", "No differences in values."),
    ] {
        let run = diff(&edited(game(), &[["datac.yaml", old, new]]), &["--compatible"]).exits(0);
        assert!(run.stdout.contains(note) && !run.stdout.contains("changed\n"), "{note}\n{}", run.stdout);
    }
}

#[test]
fn a_language_that_players_have_cannot_go() {
    let project = game();
    project.edit("datac.yaml", "chunks:", "locales: {source: en, all: [en, fr]}\nchunks:");
    let run = diff(&edited(project, &[["datac.yaml", "[en, fr]", "[en]"]]), &["--compatible"]).exits(1);
    assert!(run.stderr.contains("language `fr` removed"), "{}", run.stderr);
}

#[test]
fn a_chunk_that_has_not_arrived_has_not_lost_its_rows() {
    let project = edited(game(), &[["dlc.yaml", "99", "98"]]);
    std::fs::remove_file(project.path("new/default/dlc.pack")).unwrap();
    let expected =
        "No differences in what could be compared.\n\nNot compared, as a pack is absent: chunk `dlc`\n";
    assert_eq!(diff(&project, &[]).exits(0).stdout, expected);
}

#[test]
fn a_long_list_is_cut_unless_all_is_asked_for() {
    let added: String = (0..600).map(|number| format!("m{number},1,1\n")).collect();
    let project = edited(game(), &[["waves.csv", "ogre", &format!("{added}ogre")]]);
    assert!(diff(&project, &[]).stdout.ends_with("  and 100 more, which `datac diff --all` lists\n"));
    assert_eq!(diff(&project, &["--all"]).stdout.lines().count(), 601);
}

#[test]
fn a_folder_that_is_no_build_is_a_usage_error() {
    let run = edited(game(), &[]).run(&["diff", "old", "new/default"]).exits(2);
    assert!(run.stderr.contains("name one target's folder"), "{}", run.stderr);
}

#[test]
fn a_single_table_must_keep_its_one_row() {
    let project = Project::new("tables: {rules: {source: rules.csv, single: true, fields: {lives: u8}}}");
    let edits = [["datac.yaml", "single: true, ", ""], ["rules.csv", "3", "3\n5"]];
    let run = diff(&edited(project.with("rules.csv", "lives\n3\n"), &edits), &["--compatible"]).exits(1);
    assert!(run.stderr.contains("table `rules` had one row in `base` and now has 2"), "{}", run.stderr);
}

#[test]
fn translations_are_compared_by_language() {
    let project = Project::copy_of(&datac_tests::repository().join("runtime-loader/tests/fixture"));
    let edits = [
        ["loc/fr.po", "Bonjour", "Salut"],
        ["loc/fr.po", "\"Sabre\"", "\"\""],
        ["loc/fr.po", "\"Ore\"\nmsgstr \"", "\"Ore\"\nmsgstr \"Minerai"],
    ];
    let expected = r#"Language fr: 3 translations
  + items ore name: "Minerai"
  - items cutlass name: "Sabre"
  ~ sample #1 nodes[1].line: "Bonjour" → "Salut"
"#;
    assert_eq!(diff(&edited(project, &edits), &[]).exits(0).stdout, expected);
}
