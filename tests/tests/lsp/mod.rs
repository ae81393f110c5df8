//! `datac lsp`, over the protocol and in Neovim.

mod completion;
mod diagnostics;
mod navigation;
mod neovim;
mod rename;

use datac_tests::{Client, Project, datac};
use serde_json::{Value, json};

const PROJECT: &str = "\
tags: [tags.yaml]
enums:
  Rarity: [common, rare]
structs:
  Drop: { fields: { item: ref<items>, weight: { type: u8, default: 1, doc: How often it falls. } } }
  Node: { fields: { id: string, next: local<nodes>? } }
unions:
  Effect: { variants: { give: Drop, heal: { fields: { amount: u8 } } } }
tables:
  items:
    source: items.csv
    key: id
    fields: { id: string, name: string, rarity: Rarity, parts: list<ref<items>> }
  monsters:
    source: monsters/*.yaml
    key: id
    inherit: { parent: parent, abstract: abstract }
    fields:
      id: string
      weapon: { type: ref<items>, default: sword }
      drops: list<Drop>
      kind: tag<Beast>?
      on_death: Effect?
      nodes: { type: list<Node>, key: id }
  prices:
    source: { path: prices.json, at: prices, keyed: true }
    key: item
    fields: { item: ref<items>, gold: u32, deal: ref<recipes>? }
  recipes:
    source: recipes.jsonl
    key: [level, item]
    fields: { level: u8, item: ref<items> }
targets:
  default: {}
  easy: { overrides: { items: easy.csv } }
";

const MONSTERS: &str = "\
- id: beast
  abstract: true
  drops: [{ item: 'sword' }]
- id: wolf # not a sword
  parent: beast
  kind: Beast.Wolf
  drops:
    - item: potion
  nodes:
    - { id: sleep, next: hunt }
    - { id: hunt, next: sleep }
";

const WOLF: &str = "monsters/wild beasts.yaml";

fn game() -> Project {
    Project::new(PROJECT)
        .with("tags.yaml", "- Beast.Wolfhound\n- Beast.Wolf\n- Plant\n")
        .with("items.csv", "id,name,rarity,parts\r\nsword,sword,common,\r\npotion,Potion,common,\r\nkit,\"🐺, é\",rare,potion|sword\r\n")
        .with("easy.csv", "id,rarity\nsword,rare\n")
        .with(WOLF, MONSTERS)
        .with("prices.json", r#"{"prices": {"sword": {"item": "sword", "gold": 5}, "kit": {"gold": 9, "deal": "1|sword"}}}"#)
        .with("recipes.jsonl", "{\"level\": 1, \"item\": \"sword\"}\n")
}

/// The server ends before its folder goes. Under Wine, `remove_dir_all` spins on a folder that is still watched.
struct Editor {
    client: Client,
    project: Project,
}

impl Editor {
    fn new(project: Project) -> Self {
        Self { client: Client::start(datac(), &project.path(""), json!({})), project }
    }

    /// Opens a file with this text, and asks about the place of the `^` in it.
    fn ask_in(&mut self, method: &str, file: &str, text: &str, mut params: Value) -> Result<Value, String> {
        let (before, after) = text.split_once('^').expect("a cursor");
        self.client.open(file, &format!("{before}{after}"));
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        params["textDocument"] = json!({ "uri": self.client.uri(file) });
        params["position"] = json!({ "line": before.matches('\n').count(), "character": column });
        self.client.request(&format!("textDocument/{method}"), params)
    }

    /// The same in the saved file, where `near` is some of its text with a `^`.
    fn ask(&mut self, method: &str, file: &str, near: &str, params: Value) -> Result<Value, String> {
        let text = self.project.text(file).replacen(&near.replace('^', ""), near, 1);
        self.ask_in(method, file, &text, params)
    }

    fn file_of(&self, uri: &str) -> String {
        uri.strip_prefix(&self.client.uri("")).expect("a file of the project").replace("%20", " ")
    }
}

/// The text after edits that do not overlap.
fn edited(text: &str, edits: &[Value]) -> String {
    let mut units: Vec<u16> = text.encode_utf16().collect();
    let offset = |position: &Value| {
        let lines = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        lines.flat_map(str::encode_utf16).count() + position["character"].as_u64().unwrap() as usize
    };
    for edit in edits.iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

#[test]
fn bad_requests_are_refused_and_the_server_goes_on() {
    let mut editor = Editor::new(game());
    let client = &mut editor.client;
    assert!(client.request("textDocument/formatting", json!({})).unwrap_err().contains("has no"));
    assert!(client.request("textDocument/hover", json!({})).unwrap_err().contains("position"));
    for file in ["items.csv", "nowhere.csv"] {
        let far = json!({ "textDocument": { "uri": client.uri(file) }, "position": { "line": 99, "character": 99 } });
        assert_eq!(client.request("textDocument/hover", far), Ok(Value::Null));
    }
    assert_eq!(client.request("shutdown", Value::Null), Ok(Value::Null));
    client.notify("exit", Value::Null);
    assert!(client.server.wait().unwrap().success());
}

#[test]
fn every_request_is_answered_at_every_keystroke() {
    let mut editor = Editor::new(game());
    for file in [WOLF, "items.csv", "prices.json", "recipes.jsonl", "datac.yaml"] {
        let text = editor.project.text(file);
        for (at, _) in text.char_indices().step_by(text.len() / 200 + 1) {
            for typed in [format!("{}^", &text[..at]), format!("{}^{}", &text[..at], &text[at..])] {
                for method in ["completion", "hover", "definition", "references"] {
                    editor.ask_in(method, file, &typed, json!({})).unwrap();
                }
            }
        }
        editor.client.open(file, &text);
    }
}
