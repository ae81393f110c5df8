//! Completion in half-typed text.

use datac_tests::Project;
use serde_json::{Value, json};

use super::{Editor, edited, game};

const NEW: &str = "monsters/new.yaml";
const ITEMS: &str = "sword potion kit";

fn items(editor: &mut Editor, file: &str, text: &str) -> Vec<Value> {
    let list = editor.ask_in("completion", file, text, json!({})).unwrap();
    editor
        .client
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.client.uri(file) } }));
    list["items"].as_array().cloned().unwrap_or_default()
}

fn labels(editor: &mut Editor, file: &str, text: &str) -> String {
    items(editor, file, text).iter().map(|item| item["label"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn tables_offer_what_their_schema_allows() {
    let mut editor = Editor::new(game());
    for (file, text, expected) in [
        (NEW, "- id: a\n  we^\n  drops: []\n", "weapon kind on_death nodes abstract parent"),
        (NEW, "- id: a\n  weapon: ^\n", ITEMS),
        (NEW, "- id: a\n  drops:\n    - ^\n", "item weight"),
        (NEW, "- id: a\n  drops: [{ item: kit, ^ }]\n", "weight"),
        (NEW, "- id: a\n  drops: [{ item: s^\n- id: b\n", ITEMS),
        (NEW, "- id: a\n  kind: ^\n", "Beast Beast.Wolf Beast.Wolfhound"),
        (NEW, "- id: a\n  parent: ^\n", "beast a wolf"),
        (NEW, "- id: a\n  on_death: { type: ^ }\n", "give heal"),
        (NEW, "- id: a\n  on_death: !type:^\n", "give heal"),
        (NEW, "- id: a\n  on_death: { ^, type: heal }\n", "amount"),
        (NEW, "- id: a\n  on_death: !give\n    item: ^\n", ITEMS),
        (NEW, "- id: a\n  nodes:\n    - { id: x, next: ^ }\n    - { id: y }\n", "x y"),
        (NEW, "- id: a # ^\n", ""),
        ("easy.csv", "id,ra^\n", "name rarity parts"),
        ("easy.csv", "Balance pass\nid;Rarity\nkit;^\n", "common rare"),
        ("easy.csv", "id,rarity\n^", ITEMS),
        ("easy.csv", "^", "id name rarity parts"),
        ("easy.csv", "i^\nkit,rare\n", "id name rarity parts"),
        ("easy.csv", "sep=:\nid:rarity\nkit:^\n", "common rare"),
        ("easy.csv", "---,Rarity\n^", ITEMS),
        ("prices.json", r#"{"prices": {"kit": {"gold": 1, "^"}}}"#, "item deal"),
        ("prices.json", r#"{"prices": {"^"}}"#, ITEMS),
        ("prices.json", r#"{"prices": {"kit": {"deal": ^"#, "1|sword"),
        ("prices.json", r#"{"other": {"kit": {"^"}}}"#, ""),
        ("recipes.jsonl", "{\"level\": 1}\n{\"item\": \"^\"}\n", ITEMS),
    ] {
        assert_eq!(labels(&mut editor, file, text), expected, "{text}");
    }
}

#[test]
fn sub_headings_lead_into_a_struct() {
    let project = Project::new(
        "enums: { Size: [small, big] }\nstructs: { Body: { fields: { hp: u8, size: Size } } }\n\
         tables:\n  t: { source: t.csv, key: id, fields: { id: string, body: Body } }\n",
    );
    let mut editor = Editor::new(project.with("t.csv", ""));
    assert_eq!(labels(&mut editor, "t.csv", "id,body,\n,hp,size\nrat,1,^\n"), "small big");
    assert_eq!(labels(&mut editor, "t.csv", "id,body,\n,hp,s^\n"), "size");
}

#[test]
fn a_heading_means_to_the_editor_what_it_means_to_the_compiler() {
    let project = Project::new(
        "enums: { Size: [small, big] }\nstructs: { Body: { fields: { size: Size } } }\n\
         tables:\n  t: { source: t.csv, fields: { id: string, size: Size?, parts: list<Body> } }\n",
    );
    let mut editor = Editor::new(project.with("t.csv", ""));
    let unreal = "Size_2_0123456789ABCDEF0123456789ABCDEF";
    for heading in [unreal, "SIZE", "parts[0].size", "parts:0.size", "parts.size", "parts . size"] {
        editor.project.write("t.csv", format!("id,{heading}\nrat,big\n"));
        assert!(editor.project.build().dump("t").to_string().contains("big"), "{heading}");
        assert_eq!(labels(&mut editor, "t.csv", &format!("id,{heading}\nrat,^\n")), "small big", "{heading}");
    }
    assert_eq!(labels(&mut editor, "t.csv", "id,parts[0].^\n"), "size");
}

#[test]
fn an_offer_is_spelled_for_its_place() {
    let mut editor = Editor::new(game());
    for (file, text, label, expected) in [
        (NEW, "- id: a\n  we^\n", "weapon", "- id: a\n  weapon: \n"),
        (NEW, "- id: é🐺\n  weapon: s^x # c\n", "kit", "- id: é🐺\n  weapon: kit # c\n"),
        (NEW, "- on_death: !type:h^\n", "heal", "- on_death: !type:heal\n"),
        ("easy.csv", "id,parts\nkit,sword|p^|kit\n", "potion", "id,parts\nkit,sword|potion|kit\n"),
        ("recipes.jsonl", r#"{"item": k^}"#, "kit", r#"{"item": "kit"}"#),
        ("recipes.jsonl", r#"{"item": "k^"}"#, "kit", r#"{"item": "kit"}"#),
        ("recipes.jsonl", "{^}", "level", r#"{"level": }"#),
    ] {
        let offered = items(&mut editor, file, text);
        let item = offered
            .iter()
            .find(|item| item["label"] == label)
            .unwrap_or_else(|| panic!("{text}: {offered:?}"));
        assert_eq!(edited(&text.replace('^', ""), &[item["textEdit"].clone()]), expected);
    }
}

#[test]
fn the_project_file_offers_settings_types_and_tables() {
    let mut editor = Editor::new(game());
    let saved = editor.project.text("datac.yaml");
    for (old, new, expected) in [
        ("    source: items.csv\n", "    source: items.csv\n    ^\n", "single min_rows"),
        ("at: prices,", "at: prices, ^,", "format generate reveals where sheet"),
        ("at: prices,", "at: prices, format: ^,", "csv tsv json"),
        ("drops: list<Drop>", "drops: list<^>", "Rarity Drop Node"),
        ("drops: list<Drop>", "drops: list<ref<^", "items monsters prices recipes"),
        ("key: [level, item]", "key: [level, ^]", "level item"),
        ("default: sword", "default: ^", ITEMS),
        ("keyed: true", "keyed: ^", "true false"),
    ] {
        let offered = labels(&mut editor, "datac.yaml", &saved.replacen(old, new, 1));
        assert!(offered.contains(expected), "{new}: {offered}");
    }
}

#[test]
fn a_long_list_is_narrowed_by_what_is_typed() {
    let keys: String = (0..3000).map(|number| format!("k{number},\n")).collect();
    let project =
        Project::new("tables:\n  t: { source: t.csv, key: id, fields: { id: string, next: ref<t>? } }\n");
    let mut editor = Editor::new(project.with("t.csv", ""));
    let list = editor.ask_in("completion", "t.csv", &format!("id,next\n{keys}z,k299^"), json!({})).unwrap();
    assert_eq!((&list["isIncomplete"], list["items"].as_array().unwrap().len()), (&json!(true), 11));
}
