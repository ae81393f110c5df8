//! Rename changes every use of a key and nothing else, or refuses.

use datac_tests::Project;
use serde_json::json;

use crate::{Editor, MONSTERS, WOLF, edited, game};

/// Saves the edits, and gives the project, which must still be sound.
fn renamed(project: Project, file: &str, near: &str, new: &str) -> Project {
    let mut editor = Editor::new(project);
    let edit = editor.ask("rename", file, near, json!({ "newName": new })).unwrap();
    for (uri, edits) in edit["changes"].as_object().unwrap() {
        let file = editor.file_of(uri);
        editor.project.write(&file, edited(&editor.project.text(&file), edits.as_array().unwrap()));
    }
    assert_eq!(editor.project.problems(), [""; 0]);
    editor.project
}

#[test]
fn a_key_is_renamed_in_every_file_from_any_of_its_uses() {
    let old = game();
    for (file, near) in [("items.csv", "s^word"), (WOLF, "'sw^ord'"), ("prices.json", "1|sw^ord")] {
        let new = renamed(game(), file, near, "long blade");
        for file in ["datac.yaml", "easy.csv", "prices.json", "recipes.jsonl"] {
            assert_eq!(new.text(file), old.text(file).replace("sword", "long blade"));
        }
        assert_eq!(new.text(WOLF), MONSTERS.replace("'sword'", "'long blade'"));
        let items = old.text("items.csv").replace("\nsword", "\nlong blade").replace("|sword", "|long blade");
        assert_eq!(new.text("items.csv"), items);
    }
}

#[test]
fn abstract_rows_and_elements_are_renamed() {
    assert_eq!(
        renamed(game(), WOLF, "parent: b^east", "animal").text(WOLF),
        MONSTERS.replace("beast", "animal")
    );
    assert_eq!(renamed(game(), WOLF, "id: h^unt", "prowl").text(WOLF), MONSTERS.replace("hunt", "prowl"));
}

#[test]
fn a_key_in_a_rule_is_pointed_out() {
    let mut editor = Editor::new(game());
    editor.project.edit(
        "datac.yaml",
        "targets:",
        "rules: { heals: \"tables.items.exists(i, i.id == 'potion')\" }\ntargets:",
    );
    for near in ["s^word", "p^otion"] {
        editor.ask("rename", "items.csv", near, json!({ "newName": "new" })).unwrap();
    }
    assert_eq!(editor.client.warnings, ["datac: `potion` is still written in `datac.yaml`"]);
}

#[test]
fn unreal_cells_and_transposed_tables_are_renamed() {
    let (across, cells) =
        ("id,a,b,c,d\nnext,b,c,d,a\n", "---,drops\nrat,\"((Item=\"\"a\"\"),(Item=A),(Item=b))\"\n");
    let project = Project::new(
        "structs: { Drop: { fields: { item: ref<t> } } }\ntables:\n  t: { source: { path: t.csv, transpose: true }, key: id, fields: { id: string, next: ref<t> } }\n  u: { source: u.csv, key: id, fields: { id: string, drops: list<Drop> } }\n",
    );
    let project = renamed(project.with("t.csv", across).with("u.csv", cells), "t.csv", "d,^a", "z");
    assert_eq!(project.text("t.csv"), across.replace('a', "z"));
    assert_eq!(project.text("u.csv"), cells.replace("\"a", "\"z").replace("=A", "=z"));
}

fn pair(key: &str) -> Project {
    Project::new(&format!(
        "tables:\n  a: {{ source: a.json, key: id, fields: {{ id: {key}, to: ref<a|b>? }} }}\n  b: {{ source: 'b/*.json', key: id, fields: {{ id: {{ type: {key}, from: $stem }} }} }}\n"
    ))
    .with("a.json", r#"[{"id": 1, "to": 9}, {"id": 2, "to": 1}]"#)
    .with("b/9.json", "{}")
}

#[test]
fn a_number_in_json_gets_quotes_only_when_it_becomes_a_word() {
    assert_eq!(
        renamed(pair("u8"), "a.json", "^1", "7").text("a.json"),
        r#"[{"id": 7, "to": 9}, {"id": 2, "to": 7}]"#
    );
    assert_eq!(
        renamed(pair("string"), "a.json", "^1", "x").text("a.json"),
        r#"[{"id": "x", "to": 9}, {"id": 2, "to": "x"}]"#
    );
}

#[test]
fn a_rename_that_would_do_harm_is_refused() {
    for (project, file, near, new, reason) in [
        (game(), "items.csv", "s^word", "kit", "`items` already has"),
        (game(), WOLF, "w^olf", "beast", "`monsters` already has"),
        (game(), WOLF, "s^leep", "hunt", "the list already has"),
        (game().with("monsters/copy.yaml", "- id: wolf\n"), WOLF, "w^olf", "dog", "several rows have"),
        (game(), "items.csv", "s^word", "a,b", "would need quotes"),
        (game(), "items.csv", "s^word", "null", "would need quotes"),
        (game(), "items.csv", "P^otion", "x", "no key here"),
        (game(), "recipes.jsonl", "^1", "2", "only a key that is one"),
        (
            game().with("monsters/bad.yaml", "- id: [\n"),
            "items.csv",
            "s^word",
            "x",
            "mend `monsters/bad.yaml`",
        ),
        (pair("u8"), "a.json", "^1", "300", "not a `u8`"),
        (pair("u8"), "a.json", "^1", "9", "`b` already has"),
        (pair("u8"), "a.json", "^9", "8", "rename the file"),
    ] {
        let refusal = Editor::new(project).ask("rename", file, near, json!({ "newName": new })).unwrap_err();
        assert!(refusal.contains(reason), "{near} to {new}: {refusal}");
    }
}
