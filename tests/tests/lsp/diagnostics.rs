//! Diagnostics follow unsaved text and the disk.

use datac_tests::{Client, Project, datac};
use serde_json::json;

use super::{Editor, WOLF, game};

#[test]
fn an_unsaved_edit_shows_in_another_file_until_it_is_dropped() {
    let Editor { client, project } = &mut Editor::new(game());
    client.open("items.csv", &project.text("items.csv"));
    client.change("items.csv", 2, [5, 6], "m");
    let found = &client.diagnostics(WOLF, 1)[0];
    assert_eq!((&found["code"], &found["severity"]), (&json!("unknown-reference"), &json!(1)));
    assert_eq!(
        found["range"],
        json!({ "start": { "line": 7, "character": 12 }, "end": { "line": 7, "character": 18 } })
    );
    assert!(found["message"].as_str().unwrap().contains("did you mean `potiom`"));
    client.notify("textDocument/didClose", json!({ "textDocument": { "uri": client.uri("items.csv") } }));
    client.diagnostics(WOLF, 0);
}

#[test]
fn columns_count_what_the_editor_offers() {
    let project = game();
    for (offers, column) in [(json!(null), 12), (json!(["utf-8", "utf-16"]), 15), (json!(["utf-32"]), 11)] {
        let mut client =
            Client::start(datac(), &project.path(""), json!({ "general": { "positionEncodings": offers } }));
        client.open("items.csv", &project.text("items.csv"));
        client.change("items.csv", 3, [column, column + 1], "b");
        let found = &client.diagnostics("items.csv", 1)[0];
        assert_eq!(found["range"]["start"]["character"], column);
        assert!(found["message"].as_str().unwrap().contains("`bare`"));
    }
}

#[test]
fn files_that_are_not_open_are_watched_and_unsaved_ones_are_read() {
    let Editor { client, project } = &mut Editor::new(game());
    client.open("monsters/unsaved.yaml", "- id: rat\n  weapon: tooth\n");
    client.diagnostics("monsters/unsaved.yaml", 1);
    project.write("monsters/zoo.yaml", "- id: wolf\n");
    let related = &client.diagnostics("monsters/zoo.yaml", 1)[0]["relatedInformation"][0];
    assert_eq!(related["location"]["uri"], client.uri(WOLF));
    std::fs::remove_file(project.path("monsters/zoo.yaml")).unwrap();
    client.diagnostics("monsters/zoo.yaml", 0);
}

#[test]
fn a_project_file_under_any_name_is_checked_with_its_data() {
    let text = "datac: 1\nname: g\ntables:\n  t:\n    source: { path: ../t.csv, encoding: windows-1252 }\n    fields:\n      a: u9\n      b: { type: string, max_len: 1 }\n";
    let project = Project::empty().with("schemas/game.yaml", text).with("t.csv", b"a,b\n300,\xE9\n");
    let mut client = Editor::new(project);
    let client = &mut client.client;
    client.open("schemas/game.yaml", text);
    client.open("t.csv", "a,b\n300,é\n");
    client.diagnostics("schemas/game.yaml", 1);
    client.change("schemas/game.yaml", 6, [10, 11], "8");
    client.diagnostics("schemas/game.yaml", 0);
    assert_eq!(client.diagnostics("t.csv", 1)[0]["range"]["start"], json!({ "line": 1, "character": 0 }));
}

#[test]
fn a_flood_is_cut_short_with_a_count() {
    let project = Project::new("tables:\n  t: { source: t.csv, fields: { a: u8 } }\n")
        .with("t.csv", format!("a\n{}", "x\n".repeat(600)));
    let found = Editor::new(project).client.diagnostics("t.csv", 501);
    assert!(found[500]["message"].as_str().unwrap().starts_with("100 more"));
}
