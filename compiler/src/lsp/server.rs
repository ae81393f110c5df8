//! Reads the editor's messages and answers them. Diagnostics wait until no message does, so a burst of
//! keystrokes is checked once.

use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use datac_host::failure::Failure;
use datac_schema::model::Format;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::protocol::{Columns, path_of};
use super::publish::Published;
use super::view::{Point, View};
use super::workspace::Workspace;
use super::{completion, hover, navigation, rename};
use crate::watch::{LONGEST_WAIT, QUIET};

enum Event {
    Message(io::Result<Option<Message>>),
    Disk,
}

#[derive(PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server {
    workspace: Workspace,
    published: Published,
    phase: Phase,
    /// A file may have changed since the databases last looked.
    must_look: bool,
    must_publish: bool,
}

/// A request's result, or why it is refused.
type Answer = Result<Value, (ErrorCode, String)>;

pub(super) fn serve(project: Option<&Path>) -> Result<(), Failure> {
    let (sender, events) = mpsc::channel();
    let disk = sender.clone();
    let mut workspace = Workspace::new(move || _ = disk.send(Event::Disk));
    project.map(|project| workspace.add(project)).transpose()?;
    std::thread::spawn(move || {
        loop {
            let message = Message::read(&mut io::stdin().lock());
            let is_last = !matches!(message, Ok(Some(_)));
            if sender.send(Event::Message(message)).is_err() || is_last {
                break;
            }
        }
    });
    let mut server = Server {
        workspace,
        published: Published::default(),
        phase: Phase::Starting,
        must_look: false,
        must_publish: true,
    };
    let (mut next, mut busy_since) = (events.recv().ok(), Instant::now());
    while let Some(event) = next {
        let may_wait = matches!(event, Event::Disk) && busy_since.elapsed() < LONGEST_WAIT;
        match event {
            Event::Disk => server.must_look = true,
            Event::Message(message) => match message
                .map_err(Failure::io("read", Path::new("standard input")))?
            {
                Some(Message::Request(request)) => server.request(request)?,
                Some(Message::Notification(notice)) if notice.method != "exit" => {
                    server.notification(&notice)?
                }
                Some(Message::Response(_)) => {}
                _ if server.phase == Phase::ShutDown => break,
                _ => return Err(Failure::Data("the editor left without asking for a shutdown".to_owned())),
            },
        }
        next = events.recv_timeout(if may_wait { QUIET } else { Duration::ZERO }).ok();
        if next.is_none() {
            server.publish()?;
            (next, busy_since) = (events.recv().ok(), Instant::now());
        }
    }
    Ok(())
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

pub(super) fn warn(message: &str) -> io::Result<()> {
    send(Notification::new(
        "window/showMessage".into(),
        json!({ "type": 2, "message": format!("datac: {message}") }),
    ))
}

fn report(outcome: Result<(), Failure>) -> io::Result<()> {
    outcome.or_else(|failure| warn(&failure.to_string()))
}

impl Server {
    fn look(&mut self) {
        if std::mem::take(&mut self.must_look) {
            self.must_publish |= self.workspace.refresh();
        }
    }

    fn publish(&mut self) -> io::Result<()> {
        if self.phase == Phase::Serving {
            self.look();
            if std::mem::take(&mut self.must_publish) {
                self.published.update(&self.workspace).into_iter().try_for_each(send)?;
            }
            self.workspace.follow();
        }
        Ok(())
    }

    fn notification(&mut self, Notification { method, params }: &Notification) -> io::Result<()> {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        let Some(path) = path_of(uri).filter(|_| self.phase == Phase::Serving) else { return Ok(()) };
        self.must_look = true;
        match (method.as_str(), document["text"].as_str()) {
            // What an editor shows of a workbook is not its bytes.
            _ if Format::of_path(uri).is_some_and(Format::is_workbook) => {}
            ("textDocument/didOpen", Some(text)) => {
                self.workspace.buffers.open(&path, uri, text);
                self.look();
                self.must_publish = true;
                report(self.workspace.discover(&path))?;
            }
            ("textDocument/didChange", _) => {
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    self.workspace.buffers.change(uri, change, self.workspace.columns);
                }
            }
            ("textDocument/didClose", _) => self.workspace.buffers.close(uri),
            _ => {}
        }
        Ok(())
    }

    fn request(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let answer = match (&self.phase, method.as_str()) {
            (Phase::Starting, "initialize") => Ok(self.initialize(&params)?),
            (Phase::Starting, _) => {
                Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned()))
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                Err((ErrorCode::InvalidRequest, format!("it is too late for `{method}`")))
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ => self.answer(&method, &params),
        };
        send(match answer {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        })
    }

    fn initialize(&mut self, params: &Value) -> io::Result<Value> {
        self.phase = Phase::Serving;
        self.workspace.columns = Columns::choose(&params["capabilities"]["general"]["positionEncodings"]);
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        if self.workspace.views().len() == 0 {
            for root in folders.chain([&params["rootUri"]]).filter_map(|uri| path_of(uri.as_str()?)) {
                report(self.workspace.discover(&root))?;
            }
        }
        Ok(json!({
            "serverInfo": { "name": "datac", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.workspace.columns.name(),
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": ["\"", ".", "|", "<", "!", "/"] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
            },
        }))
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        let handler: fn(&mut View<'_>, &Point, &Value) -> Result<Option<Value>, String> = match method {
            "textDocument/completion" => |view, point, _| Ok(completion::complete(view, point)),
            "textDocument/hover" => |view, point, _| Ok(hover::hover(view, point)),
            "textDocument/definition" => |view, point, _| Ok(navigation::definition(view, point)),
            "textDocument/references" => |view, point, params| {
                Ok(navigation::references(view, point, params["context"]["includeDeclaration"] == true))
            },
            "textDocument/prepareRename" => |view, point, _| rename::prepare(view, point).map(Some),
            "textDocument/rename" => |view, point, params| {
                rename::rename(view, point, params["newName"].as_str().unwrap_or_default()).map(Some)
            },
            _ => return Err((ErrorCode::MethodNotFound, format!("datac has no `{method}`"))),
        };
        let invalid = || (ErrorCode::InvalidParams, "expected a `textDocument` and a `position`".to_owned());
        let uri = params["textDocument"]["uri"].as_str().ok_or_else(invalid)?;
        // Edits that are worked out from a stale file would damage it, and the disk's notice may be late.
        self.must_look |= method == "textDocument/rename";
        self.look();
        let Some((mut view, file)) = path_of(uri).and_then(|path| self.workspace.owner(&path)) else {
            return Ok(Value::Null);
        };
        let point = view.point(file, &params["position"]).ok_or_else(invalid)?;
        handler(&mut view, &point, params)
            .map(Option::unwrap_or_default)
            .map_err(|reason| (ErrorCode::RequestFailed, reason))
    }
}
