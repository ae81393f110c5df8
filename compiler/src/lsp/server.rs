//! Reads the editor's messages and answers them. Diagnostics wait until no message does, so a burst of
//! keystrokes is checked once.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use datac_core::diagnostics::Columns;
use datac_host::failure::Failure;
use datac_read::Reader;
use datac_schema::model::Format;
use gen_lsp_types::{self as lsp, LspNotificationMethod as Notice, MessageType, ShowMessageParams};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use super::protocol::{path_of, read_message};
use super::publish::Published;
use super::questions::{self, Answer};
use super::workspace::Workspace;
use crate::watch::{LONGEST_WAIT, QUIET};

/// The first is for an editor that offers none.
const ENCODINGS: [(&str, Columns); 3] =
    [("utf-16", Columns::Utf16), ("utf-8", Columns::Utf8), ("utf-32", Columns::Utf32)];

/// The panic's own message goes to standard error, which editors keep as the server's log.
const PANICKED: &str = "the server met a bug of its own, which its log describes";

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
    /// The user has been told of a panic, and no check has come to its end since.
    has_panicked: bool,
    outbox: Vec<Message>,
}

pub(crate) fn serve(project: Option<&Path>) -> Result<(), Failure> {
    let (sender, events) = mpsc::channel();
    let disk = sender.clone();
    let mut workspace = Workspace::new(move || _ = disk.send(Event::Disk));
    project.map(|project| workspace.add(project)).transpose()?;
    std::thread::spawn(move || {
        loop {
            let message = read_message(&mut io::stdin().lock());
            let is_last = !matches!(message, Ok(Some(_)));
            if sender.send(Event::Message(message)).is_err() || is_last {
                break;
            }
        }
    });
    let mut server = Server::new(workspace);
    let (mut next, mut busy_since) = (events.recv().ok(), Instant::now());
    while let Some(event) = next {
        let may_wait = matches!(event, Event::Disk) && busy_since.elapsed() < LONGEST_WAIT;
        match event {
            Event::Disk => server.must_look = true,
            Event::Message(message) => match message
                .map_err(Failure::io("read", Path::new("standard input")))?
            {
                Some(Message::Request(Request { id, method, params })) => {
                    server.respond(id, |server| server.answer(&method, &params))
                }
                Some(Message::Notification(notice)) if notice.method != "exit" => {
                    server.guard(|server| server.notification(&notice));
                }
                Some(Message::Response(_)) => {}
                _ if server.phase == Phase::ShutDown => break,
                _ => return Err(Failure::Data("the editor left without asking for a shutdown".to_owned())),
            },
        }
        server.send()?;
        next = events.recv_timeout(if may_wait { QUIET } else { Duration::ZERO }).ok();
        if next.is_none() {
            server.publish();
            server.send()?;
            (next, busy_since) = (events.recv().ok(), Instant::now());
        }
    }
    Ok(())
}

fn notice<N: lsp::Notification>(params: N::Params) -> Message {
    Notification::new(N::METHOD.into(), params).into()
}

fn warning(message: impl std::fmt::Display) -> Message {
    notice::<lsp::ShowMessageNotification>(ShowMessageParams::new(
        MessageType::Warning,
        format!("datac: {message}"),
    ))
}

impl Server {
    fn new(workspace: Workspace) -> Self {
        let (published, must_look, has_panicked, outbox) = Default::default();
        Self {
            workspace,
            published,
            phase: Phase::Starting,
            must_look,
            must_publish: true,
            has_panicked,
            outbox,
        }
    }

    fn send(&mut self) -> io::Result<()> {
        self.outbox.drain(..).try_for_each(|message| message.write(&mut io::stdout().lock()))
    }

    /// `None` after a panic. One that comes back with each keystroke is shown once.
    fn guard<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        if result.is_none() {
            self.workspace.recover();
            self.outbox.extend((!self.has_panicked).then(|| warning(PANICKED)));
            self.has_panicked = true;
        }
        result
    }

    fn look(&mut self) {
        if std::mem::take(&mut self.must_look) {
            self.must_publish |= self.workspace.refresh();
        }
    }

    fn publish(&mut self) {
        if self.phase == Phase::Serving {
            self.guard(Self::check);
            self.guard(|server| server.workspace.follow());
        }
    }

    /// A check that panics is not tried again until something changes.
    fn check(&mut self) {
        self.look();
        if std::mem::take(&mut self.must_publish) {
            let changed = self.published.update(&mut self.workspace).into_iter();
            self.outbox.extend(changed.map(notice::<lsp::PublishDiagnosticsNotification>));
            self.has_panicked = false;
        }
    }

    /// Only what is needed is read, as editors leave out a version or a language that the protocol requires.
    fn notification(&mut self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        let Some(path) = path_of(uri).filter(|_| self.phase == Phase::Serving) else { return };
        self.must_look = true;
        match (Notice::from(method.as_str()), document["text"].as_str()) {
            // What an editor shows of a workbook is not its bytes.
            _ if matches!(Format::of_path(uri).map(Reader::of), Some(Reader::Workbook)) => {}
            (Notice::TextDocumentDidOpen, Some(text)) => {
                self.workspace.buffers.open(&path, uri, text);
                self.look();
                self.must_publish = true;
                self.outbox.extend(self.workspace.discover(&path).err().map(warning));
            }
            (Notice::TextDocumentDidChange, _) => {
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    self.workspace.buffers.change(uri, change, self.workspace.columns);
                }
            }
            (Notice::TextDocumentDidClose, _) => self.workspace.buffers.close(uri),
            _ => {}
        }
    }

    fn respond(&mut self, id: RequestId, answer: impl FnOnce(&mut Self) -> Answer) {
        let answer = self.guard(answer);
        // Recovering looks at the files, and so hides a change that has not been checked.
        self.must_publish |= answer.is_none();
        let response = match answer.unwrap_or_else(|| Err((ErrorCode::InternalError, PANICKED.to_owned()))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        };
        self.outbox.push(response.into());
    }

    fn answer(&mut self, method: &str, params: &Value) -> Answer {
        match (&self.phase, method) {
            (Phase::Starting, "initialize") => Ok(self.initialize(params)),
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
            _ => {
                // Edits that are worked out from a stale file would damage it, and the disk's notice may be late.
                self.must_look |= method == "textDocument/rename";
                self.look();
                questions::answer(&self.workspace, method, params, |text| self.outbox.push(warning(text)))
            }
        }
    }

    /// Untyped, so that no capability that datac has no use for can stop it from starting.
    fn initialize(&mut self, params: &Value) -> Value {
        let mut offers =
            params["capabilities"]["general"]["positionEncodings"].as_array().into_iter().flatten();
        let known = offers.find_map(|offer| ENCODINGS.into_iter().find(|known| offer == known.0));
        let (encoding, columns) = known.unwrap_or(ENCODINGS[0]);
        (self.phase, self.workspace.columns) = (Phase::Serving, columns);
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        if self.workspace.sessions().len() == 0 {
            for root in folders.chain([&params["rootUri"]]).filter_map(|uri| path_of(uri.as_str()?)) {
                self.outbox.extend(self.workspace.discover(&root).err().map(warning));
            }
        }
        json!({
            "serverInfo": { "name": "datac", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": encoding,
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": ["\"", ".", "|", "<", "!", "/"] },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
            },
        })
    }
}

#[cfg(test)]
mod tests;
