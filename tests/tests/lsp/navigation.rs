//! Hover, go to definition and find references.

use serde_json::{Value, json};

use super::{Editor, WOLF, game};

/// Each location as `file:line:column`, from 0.
fn places(editor: &mut Editor, method: &str, file: &str, near: &str, params: Value) -> Vec<String> {
    let found = editor.ask(method, file, near, params).unwrap();
    let place = |location: &Value| {
        let start = &location["range"]["start"];
        format!(
            "{}:{}:{}",
            editor.file_of(location["uri"].as_str().unwrap()),
            start["line"],
            start["character"]
        )
    };
    found.as_array().into_iter().flatten().map(place).collect()
}

#[test]
fn hover_shows_the_row_or_the_declaration() {
    let mut editor = Editor::new(game());
    for (file, near, expected) in [
        (WOLF, "item: po^tion", "# items potion, in items.csv\nid: potion\nname: Potion\nrarity: common"),
        ("items.csv", "potion|s^word", "id: sword"),
        (WOLF, "parent: ^beast", "drops: [{item: sword, weight: 1}]"),
        (WOLF, "next: hunt^", "id: hunt\nnext: sleep"),
        (WOLF, "ki^nd", "kind: tag<Beast>?"),
        ("items.csv", "rar^ity", "rarity: Rarity"),
        ("datac.yaml", "ke^yed", "A mapping is key"),
    ] {
        let hover = editor.ask("hover", file, near, json!({})).unwrap();
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)),
            "{near}: {hover}"
        );
    }
}

#[test]
fn a_name_leads_to_its_definition() {
    let mut editor = Editor::new(game());
    for (file, near, expected) in [
        (WOLF, "item: po^tion", "items.csv:2:0"),
        (WOLF, "parent: be^ast", "monsters/wild beasts.yaml:0:6"),
        (WOLF, "next: h^unt", "monsters/wild beasts.yaml:10:12"),
        (WOLF, "Beast.W^olf", "tags.yaml:1:2"),
        (WOLF, "ki^nd", "datac.yaml:23:6"),
        ("easy.csv", "s^word", "items.csv:1:0"),
        ("easy.csv", ",ra^re", "datac.yaml:4:19"),
        ("prices.json", "{\"sw^ord", "items.csv:1:0"),
        ("prices.json", "1^|sword", "recipes.jsonl:0:10"),
        ("datac.yaml", "default: sw^ord", "items.csv:1:0"),
        ("datac.yaml", "ref<ite^ms>", "datac.yaml:11:2"),
        ("datac.yaml", "monsters/^*", "monsters/wild beasts.yaml:0:0"),
    ] {
        assert_eq!(places(&mut editor, "definition", file, near, json!({})), [expected], "{near}");
    }
}

#[test]
fn references_are_found_in_every_format() {
    let mut editor = Editor::new(game());
    let mut find = |with_definition: bool| {
        places(
            &mut editor,
            "references",
            "items.csv",
            "s^word",
            json!({ "context": { "includeDeclaration": with_definition } }),
        )
    };
    let uses = [
        "datac.yaml:21:43",
        "easy.csv:1:0",
        "items.csv:3:24",
        "monsters/wild beasts.yaml:2:18",
        "prices.json:0:12",
        "prices.json:0:30",
        "prices.json:0:81",
        "recipes.jsonl:0:21",
    ];
    assert_eq!(find(false), uses);
    assert_eq!(find(true), [&uses[..2], &["items.csv:1:0"], &uses[2..]].concat());
}

#[test]
fn hover_shows_computed_values_and_their_formulas() {
    let fields = "{ id: string, hit: u8, next: ref<t>?, twice: { type: u8, compute: self.hit * 2 } }";
    let project =
        datac_tests::Project::new(&format!("tables:\n  t: {{ source: t.csv, key: id, fields: {fields} }}"));
    let mut editor = Editor::new(project.with("t.csv", "id,hit,next,twice\naxe,4,bow,8\nbow,35,,\n"));
    for (near, expected) in [
        ("bow,3^5", "twice: 70  # = self.hit * 2"),
        ("4,b^ow", "hit: 35\ntwice: 70  # = self.hit * 2"),
        ("bow,^8", "twice: 8  # = self.hit * 2"),
        ("tw^ice", "twice: u8 = self.hit * 2"),
    ] {
        let hover = editor.ask("hover", "t.csv", near, json!({})).unwrap();
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|text| text.contains(expected)),
            "{near}: {hover}"
        );
    }
}
