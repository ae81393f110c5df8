//! Rename changes every use of a key and nothing else, or refuses.

use datac_tests::Project;
use serde_json::{Value, json};

use super::{Editor, MONSTERS, WOLF, edited, game};

/// Saves the edits, and gives the project and the warnings.
fn saved(project: Project, file: &str, near: &str, new: &str) -> (Project, Vec<Value>) {
    let mut editor = Editor::new(project);
    let edit = editor.ask("rename", file, near, json!({ "newName": new })).unwrap();
    for (uri, edits) in edit["changes"].as_object().unwrap() {
        let file = editor.file_of(uri);
        editor.project.write(&file, edited(&editor.project.text(&file), edits.as_array().unwrap()));
    }
    (editor.project, std::mem::take(&mut editor.client.warnings))
}

/// The rename must leave no doubt, and a sound project.
#[track_caller]
fn renamed(project: Project, file: &str, near: &str, new: &str) -> Project {
    let (project, warnings) = saved(project, file, near, new);
    assert_eq!((project.problems(), warnings), (vec![], vec![]));
    project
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

/// `KEY` stands wherever the item is meant.
const CHECKED: &str = r#"
variables: { owned: "map<ref<items>, i32>", held: ref<items> }
tables:
  items:
    source: items.csv
    key: id
    fields: { id: string, price: u8 }
    referenced: self.id == 'KEY'
    rules:
      priced: self.price > 0
      cheap: { check: "self.id in ['KEY', \"kit\"] || self.price > 9", message: "{rows.get('KEY').price}" }
  recipes:
    source: recipes.csv
    key: [level, item]
    fields: { level: u8, item: ref<items> }
    rules: { early: self.level < 2 }
  monsters:
    source: monsters.json
    key: id
    fields:
      id: string
      weapon: ref<items>
      leader: ref<monsters>?
      drops: map<ref<items>, u8>
      when: { type: condition, default: "held != 'KEY'" }
      add: map<variable, i32>
    graphs: { packs: { edges: [leader], start: "self.weapon == 'KEY'", require: [reachable] } }
    rules:
      armed-well: 'self.weapon == ''KEY'' && ''KEY'' in self.drops && self.drops[''KEY''] > 0'
      listed: >-
        {'KEY': true}[self.weapon] &&
        'KEY' in tables.items.map(i, i.id) && string(self.weapon) == "KEY"
waive:
  - { rule: priced, row: KEY, reason: A gift. }
  - { rule: early, table: recipes, row: [2, KEY], reason: Old. }
  - { rule: early, table: recipes, row: 3|KEY, reason: Old. }
"#;

fn checked(key: &str, name: &str) -> Project {
    let monsters = r#"[{"id": "rat", "weapon": "KEY", "drops": {"KEY": 1}, "add": {"owned.KEY": 1},
        "when": "held == \"KEY\" && owned['kit'] < owned['KEY'] + owned.NAME"}]"#;
    Project::new(&CHECKED.replace("KEY", key))
        .with("items.csv", format!("id,price\n{key},0\nkit,5\n"))
        .with("recipes.csv", format!("level,item\n2,{key}\n3,{key}\n"))
        .with("monsters.json", monsters.replace("KEY", key).replace("NAME", name))
}

#[test]
fn rules_graphs_waivers_and_conditions_are_renamed() {
    for (file, near, key, name) in [
        ("items.csv", "s^word", "blade", "blade"),
        ("datac.yaml", "get('sw^ord')", "long blade", "`long blade`"),
        ("monsters.json", "< owned['s^word']", "2h", "`2h`"),
    ] {
        let (new, expected) = (renamed(checked("sword", "sword"), file, near, key), checked(key, name));
        for file in ["datac.yaml", "items.csv", "recipes.csv", "monsters.json"] {
            assert_eq!(new.text(file), expected.text(file));
        }
    }
}

#[test]
fn a_number_is_renamed_only_where_it_is_a_key() {
    let project = |key: &str| {
        Project::new(&format!(
            "tables:\n  t:\n    source: t.csv\n    key: id\n    fields: {{ id: u8, n: u8 }}\n    rules:\n      \
             a: self.n > 1\n      b: rows.get({key}).n < 1 + 1\n      c: self.id >= 1\n\
             waive: [{{ rule: a, table: t, row: {key}, reason: Old. }}]\n"
        ))
        .with("t.csv", format!("id,n\n{key},1\n"))
    };
    let (new, warnings) = saved(project("1"), "t.csv", "^1,", "007");
    assert_eq!((new.text("datac.yaml"), new.problems()), (project("7").text("datac.yaml"), vec![]));
    let places = "datac.yaml:10:26; datac.yaml:10:30; datac.yaml:11:21";
    assert_eq!(warnings, [format!("datac: `1` is left where it may or may not mean this key: {places}")]);
}

#[test]
fn what_may_be_the_key_is_left_and_pointed_out() {
    let project = Project::new(
        "variables: { last: string }\ntables:\n  \
         a: { extends: both.yaml, source: a.csv }\n  b: { extends: both.yaml, source: b.csv }\n  \
         c: { source: c.yaml, fields: { name: string, when: condition, data: json } }\n\
         waive: [{ rule: long, row: axe, reason: Old. }]\n",
    )
    .with("both.yaml", "key: id\nfields: { id: string }\nrules: { long: self.id != 'axe' }\n")
    .with("a.csv", "id\naxe\n")
    .with("b.csv", "id\nbow\naxe\n")
    .with("c.yaml", "name: axe\nwhen: last == 'axe'\ndata: [axe]\n");
    let files = ["datac.yaml", "both.yaml", "b.csv", "c.yaml"];
    let old = files.map(|file| project.text(file));
    let (new, warnings) = saved(project, "a.csv", "a^xe", "hatchet");
    assert_eq!((files.map(|file| new.text(file)), new.text("a.csv")), (old, "id\nhatchet\n".to_owned()));
    let places = "b.csv:3:1; both.yaml:3:28; c.yaml:1:7; c.yaml:2:16; c.yaml:3:7; datac.yaml:8:28";
    assert_eq!(warnings, [format!("datac: `axe` is left where it may or may not mean this key: {places}")]);
}

#[test]
fn a_use_in_a_workbook_is_pointed_out() {
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Loot").unwrap().write_column(0, 0, ["item", "kit", "potion"]).unwrap();
    let project = game().with("loot.xlsx", book.save_to_buffer().unwrap());
    project.edit(
        "datac.yaml",
        "targets:",
        "  loot: { source: loot.xlsx, fields: { item: ref<items> } }\ntargets:",
    );
    let (_, warnings) = saved(project, "items.csv", "p^otion", "tonic");
    let expected = "so change `potion` yourself at: loot.xlsx, sheet `Loot`, cell A3";
    assert_eq!(warnings, [format!("datac: an editor cannot change a workbook, {expected}")]);
}

/// Every text has a translation, so a context that is left behind is a warning.
fn translated() -> Project {
    let project = Project::new(
        "locales: { source: en, all: [en, fr] }
structs:
  Line: { fields: { id: string, text: text } }
  Offer: { fields: { item: ref<items>, text: text } }
tables:
  items: { source: items.csv, key: id, was: things, fields: { id: string, name: text } }
  hints: { source: hints.csv, key: [level, item], fields: { level: u8, item: ref<items>, text: text } }
  shops:
    source: shops.yaml
    key: id
    fields:
      id: string
      lines: { type: list<Line>, key: id }
      offers: { type: list<Offer>, key: item }
      praise: map<ref<items>, text>
targets: { default: {}, kids: { overrides: { items: kids.csv } } }
",
    )
    .with("items.csv", "id,name\nsword,Sword\nswordfish,Fish\n")
    .with("kids.csv", "id,name\nsword,Stick\n")
    .with("hints.csv", "level,item,text\n1,sword,Swing\n")
    .with(
        "shops.yaml",
        "- { id: inn, lines: [{ id: hi, text: A }], offers: [{ item: sword, text: B }], praise: { sword: C } }\n\
         - { id: forge, lines: [{ id: hi, text: D }] }\n",
    );
    project.run(&["loc", "extract"]).exits(0);
    let entries = project.text("loc/fr.po").replace("msgstr \"\"\n\n", "msgstr \"Oui\"\n\n");
    let entries = entries.strip_suffix("\"\"\n").unwrap().to_owned() + "\"Oui\"\n";
    project
        .with("loc/fr.po", entries + "\n#~ msgctxt \"things/sword/lore\"\n#~ msgid \"E\"\n#~ msgstr \"F\"\n")
}

#[test]
fn translations_follow_a_row_and_an_element() {
    let (project, old) = (translated(), translated().text("loc/fr.po"));
    project.edit("loc/fr.po", "msgctxt \"hints/1|sw", "msgctxt \"\"\n\"hints/1|sw\"\n\"");
    let new = renamed(project, "items.csv", "s^word", "arms/blade");
    assert_eq!(
        new.text("loc/fr.po"),
        old.replace("sword/", r"arms\\/blade/").replace("sword\"", "arms\\\\/blade\"")
    );
    let new = renamed(translated(), "shops.yaml", "h^i", "hello");
    assert_eq!(new.text("loc/fr.po"), old.replace("inn/lines/hi/", "inn/lines/hello/"));
}

#[test]
fn translations_that_would_be_lost_stop_a_rename() {
    let stale = "\nmsgctxt \"things/axe/name\"\nmsgid \"Axe\"\nmsgstr \"Hache\"\n";
    for (added, reason) in [(stale, "already translates `things/axe/name`"), ("msgid", "mend `loc/fr.po`")] {
        let project = translated();
        project.write("loc/fr.po", project.text("loc/fr.po") + added);
        let refusal = Editor::new(project).ask("rename", "items.csv", "s^word", json!({ "newName": "axe" }));
        assert!(refusal.as_ref().unwrap_err().contains(reason), "{refusal:?}");
    }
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
        saved(pair("string"), "a.json", "^1", "x").0.text("a.json"),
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

#[test]
fn a_key_is_renamed_in_paths_formulas_and_changes_to_what_is_inherited() {
    let body = "tables:
  t:
    source: t.yaml
    key: id
    inherit: { append: with }
    fields:
      id: string
      parts: list<ref<t>>
      about: list<path>
      is_axe: { type: bool, compute: \"self.id == 'axe'\" }
";
    let rows = "- { id: axe, about: [t.axe.is_axe, \"t['axe'].id\"] }\n- { id: kit, parent: axe, with: { parts: [axe] } }\n";
    let new = renamed(Project::new(body).with("t.yaml", rows), "t.yaml", "t.a^xe.is", "adze");
    let expected = |text: &str| text.replace("axe", "adze").replace("is_adze", "is_axe");
    assert_eq!(new.text("t.yaml"), expected(rows));
    assert!(new.text("datac.yaml").ends_with(&expected(body)));
}

#[test]
fn nodes_and_the_keys_in_commands_are_renamed_in_scripts() {
    const SCRIPT: &str = "title: Start\r\n---\r\nBea: The Gate, or a sword?\r\n<<if visited(\"Gate\")>>\r\n<<give sword>>\r\n<<endif>>\r\n\
        <<jump Gate>>\r\n===\r\ntitle: Gate\r\n---\r\nHalt.\r\n===\r\n";
    let project = || {
        let tables = "tables:
  story: { extends: std/story, source: a.yarn, commands: { give: { item: ref<items> } } }
  items: { source: items.csv, key: id, fields: { id: string } }\n";
        Project::new(tables).with("a.yarn", SCRIPT).with("items.csv", "id\nsword\n")
    };
    for near in ["title: G^ate", "jump G^ate", "\"Ga^te"] {
        let expected = SCRIPT.replace("Gate", "Door").replace("The Door", "The Gate");
        assert_eq!(renamed(project(), "a.yarn", near, "Door").text("a.yarn"), expected);
    }
    assert_eq!(
        renamed(project(), "items.csv", "sw^ord", "axe").text("a.yarn"),
        SCRIPT.replace("give sword", "give axe")
    );
    let mut editor = Editor::new(project());
    assert!(
        editor
            .ask("rename", "a.yarn", "give sw^ord", json!({ "newName": "long sword" }))
            .unwrap_err()
            .contains("a.yarn:5:8")
    );
    let defined = editor.ask("definition", "a.yarn", "jump G^ate", json!({})).unwrap();
    assert_eq!(defined[0]["range"]["start"], json!({ "line": 8, "character": 7 }));
    editor.client.change("a.yarn", 6, [7, 11], "Gaet");
    assert_eq!(editor.client.diagnostics("a.yarn", 1)[0]["code"], "unknown-reference");
}
