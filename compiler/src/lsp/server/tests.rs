//! The server outlives a panic, and does not grow as it is used.

use tempfile::TempDir;

use super::*;
use crate::lsp::protocol::uri_of;
use crate::lsp::workspace::MOST_NEW_INPUTS;

fn project(source: &str) -> String {
    format!("datac: 1\nname: g\ntables:\n  t: {{ source: {source}, fields: {{ a: u8 }} }}\n")
}

fn start() -> (Server, TempDir) {
    let (mut server, folder) = (Server::new(Workspace::new(|| ())), TempDir::new().unwrap());
    std::fs::write(folder.path().join("datac.yaml"), project("t.csv")).unwrap();
    server.initialize(&json!({ "rootUri": uri_of(folder.path()) }));
    edit(&mut server, &folder, "didOpen", "t.csv", "a\n1\n");
    (server, folder)
}

/// Gives a file this text, and returns what the server then sends.
fn edit(server: &mut Server, folder: &TempDir, method: &str, file: &str, text: &str) -> Value {
    let document = json!({ "uri": uri_of(&folder.path().join(file)), "text": text });
    let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
    server.notification(&Notification::new(format!("textDocument/{method}"), params));
    server.publish();
    json!(std::mem::take(&mut server.outbox))
}

#[test]
fn a_panic_is_answered_and_shown_once_and_the_next_edit_is_checked() {
    let (mut server, folder) = start();
    for (text, mistakes) in [("a\nx\n", 1), ("a\n1\n", 0)] {
        server.respond(1.into(), |_| panic!("in a request"));
        server.guard(|_| panic!("in a check"));
        server.publish();
        let sent = json!(std::mem::take(&mut server.outbox));
        assert_eq!(sent[0]["params"]["message"], format!("datac: {PANICKED}"));
        assert_eq!((&sent[1]["error"]["code"], &sent[2]), (&json!(-32603), &Value::Null));
        let sent = edit(&mut server, &folder, "didChange", "t.csv", text);
        assert_eq!(sent[0]["params"]["diagnostics"].as_array().unwrap().len(), mistakes);
    }
}

#[test]
fn edits_leave_neither_timings_nor_half_typed_paths_behind() {
    let (mut server, folder) = start();
    edit(&mut server, &folder, "didOpen", "datac.yaml", &project("t.csv"));
    for number in 0..MOST_NEW_INPUTS * 2 + 50 {
        let source = format!("t{number}.csv");
        let sent = edit(&mut server, &folder, "didChange", "datac.yaml", &project(&source));
        assert!(sent.to_string().contains(&source), "{sent}");
    }
    let session = server.workspace.sessions().next().unwrap();
    assert!(session.database.inputs().len() < MOST_NEW_INPUTS);
    assert!(session.db().shared().timings.take().len() < 20);
}
