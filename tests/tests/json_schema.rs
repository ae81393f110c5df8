//! `datac schema`, judged by an independent validator: python-jsonschema's command.

use std::process::Command;

use datac_tests::{Project, repository, shared, tool};
use serde_json::{Value, json};

const PROJECT: &str = "\
enums:
  Rarity: [common, rare]
structs:
  Part: { fields: { count: { type: u8, min: 1, doc: How many. }, parts: list<Part> } }
unions:
  Effect: { variants: { heal: { fields: { amount: f32 } }, split: Part } }
tables:
  items:
    source: { path: items.json, at: all, where: { kind: item } }
    key: id
    unknown: error
    fields:
      id: string
      fire_rate: u16?
      rarity: Rarity?
      stacks: bool?
      part: Part?
      effects: list<Effect>
      next: { type: ref<items>?, via: index }
targets:
  pc:
";

/// What the validator says against a document, or `None` without the validator.
fn complaints(project: &Project, schema: &str, document: &Value) -> Option<String> {
    project.write("document.json", document.to_string());
    let mut command = Command::new(tool("jsonschema")?);
    command.args([
        "-F",
        "{error.message:.200}\n",
        "-i",
        "document.json",
        &format!("out/.schemas/{schema}.json"),
    ]);
    let output = command.env("PYTHONWARNINGS", "ignore").current_dir(project.path("")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success() == said.is_empty() && !said.contains("Traceback"), "{said}");
    Some(said)
}

fn yaml(text: &str) -> Value {
    serde_json::to_value(serde_yaml::from_str::<serde_yaml::Value>(text).unwrap()).unwrap()
}

#[test]
fn a_tables_schema_agrees_with_the_compiler() {
    let project = Project::new(PROJECT);
    project.run(&["schema"]).exits(0);
    assert!(project.text("out/.schemas/tables/items.json").contains("How many."));
    for (members, is_sound) in [
        (
            json!({ "Fire Rate": 3, "rarity": "RARE", "stacks": "yes", "#note": 1, "next": { "index": 7, "url": "" } }),
            true,
        ),
        (
            json!({ "fire_rate": "0x1F", "part": { "count": 1, "parts": { "count": 2 } }, "effects": [{ "type": "heal", "amount": 1.5 }] }),
            true,
        ),
        (json!({ "fire_rate": 70000 }), false),
        (json!({ "colour": 1 }), false),
        (json!({ "rarity": "epic" }), false),
        (json!({ "part": { "count": 1, "parts": [{ "count": 0 }] } }), false),
        (json!({ "effects": [{ "type": "heal", "amount": "lots" }] }), false),
        (json!({ "effects": [{ "type": "hurt" }] }), false),
    ] {
        let mut row = members.clone();
        (row["id"], row["kind"]) = (json!(7), json!("item"));
        let document = json!({ "all": [row, { "kind": "other", "colour": 1 }] });
        project.write("items.json", document.to_string());
        assert_eq!(project.check().is_empty(), is_sound, "{members}");
        let Some(said) = complaints(&project, "tables/items", &document) else { return };
        assert_eq!(said.is_empty(), is_sound, "{members}: {said}");
    }
}

#[test]
fn the_project_schema_takes_projects_and_refuses_a_misspelt_setting() {
    let project = Project::new(PROJECT);
    project.run(&["schema"]).exits(0);
    let starter = std::fs::read_to_string(repository().join("compiler/embedded/init/datac.yaml")).unwrap();
    for (text, is_sound) in [(PROJECT, true), (&starter, true), (&PROJECT.replace("min:", "least:"), false)] {
        let Some(said) = complaints(&project, "datac", &yaml(text)) else { return };
        assert_eq!(said.is_empty(), is_sound, "{said}");
    }
}

#[test]
fn real_files_that_build_are_valid() {
    let Some(root) = shared("") else { return };
    let (project, file) = (Project::empty(), root.join("projects/srd5e.yaml"));
    project.run(&["schema", file.to_str().unwrap(), "--out", "out"]).exits(0);
    let read = |path| std::fs::read_to_string(root.join(path)).unwrap();
    for (schema, document) in [
        ("datac", yaml(&read("projects/srd5e.yaml"))),
        ("datac", yaml(&read("projects/ss14.yaml"))),
        ("tables/spells", read("data/srd5e/json/5e-SRD-Spells.json").parse().unwrap()),
        ("tables/monsters", read("data/srd5e/json/5e-SRD-Monsters.json").parse().unwrap()),
    ] {
        assert_eq!(complaints(&project, schema, &document).unwrap_or_default(), "");
    }
}

#[test]
fn a_project_with_errors_gets_no_schemas() {
    let project = Project::new(&PROJECT.replace("u16", "u17"));
    assert!(project.run(&["schema"]).exits(1).stderr.contains("u17"));
    assert!(!project.path("out/.schemas").exists());
}
