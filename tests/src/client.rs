//! An editor's side of the protocol.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

pub struct Client {
    pub server: Child,
    messages: Receiver<Value>,
    root: PathBuf,
    /// What the server has asked to be shown to the user.
    pub warnings: Vec<Value>,
    /// What the editor would be showing, by URI.
    diagnostics: BTreeMap<String, Vec<Value>>,
}

fn read(from: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<String> =
        from.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.first()?.strip_prefix("Content-Length: ")?.parse().ok()?];
    from.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Client {
    pub fn start(mut datac: Command, root: &Path, capabilities: Value) -> Self {
        let command = datac.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().expect("datac starts");
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message))
        });
        let mut client = Self {
            server,
            messages,
            root: root.to_owned(),
            warnings: Vec::new(),
            diagnostics: BTreeMap::new(),
        };
        client
            .request("initialize", json!({ "rootUri": client.uri(""), "capabilities": capabilities }))
            .unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, file: &str) -> String {
        let path = self.root.join(file).display().to_string().replace('\\', "/");
        format!("file:///{}", path.trim_start_matches('/')).replace(' ', "%20")
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.server.stdin.as_mut().unwrap().write_all(framed.as_bytes()).expect("the server is running");
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let Ok(message) = self.messages.recv_timeout(Duration::from_secs(30)) else {
            panic!("the server fell silent, showing {:#?}", self.diagnostics)
        };
        if let (Some(uri), Some(found)) =
            (message["params"]["uri"].as_str(), message["params"]["diagnostics"].as_array())
        {
            self.diagnostics.insert(uri.to_owned(), found.clone());
        }
        self.warnings.extend(message["params"].get("message").cloned());
        message
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The result, or the error's message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(json!({ "id": 1, "method": method, "params": params }));
        let response = std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == 1).unwrap();
        response["error"]["message"]
            .as_str()
            .map_or(Ok(response["result"].clone()), |message| Err(message.to_owned()))
    }

    pub fn open(&mut self, file: &str, text: &str) {
        let document = json!({ "uri": self.uri(file), "languageId": "", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces the text between two columns of a line.
    pub fn change(&mut self, file: &str, line: usize, columns: [usize; 2], text: &str) {
        let [start, end] = columns.map(|column| json!({ "line": line, "character": column }));
        let changes = json!([{ "range": { "start": start, "end": end }, "text": text }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": { "uri": self.uri(file) }, "contentChanges": changes }),
        );
    }

    /// Waits until a file shows so many diagnostics.
    #[track_caller]
    pub fn diagnostics(&mut self, file: &str, count: usize) -> Vec<Value> {
        loop {
            match self.diagnostics.get(&self.uri(file)) {
                Some(found) if found.len() == count => return found.clone(),
                _ => self.receive(),
            };
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
