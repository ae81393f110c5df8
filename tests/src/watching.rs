//! A running `datac build --watch`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

pub struct Watching {
    child: Child,
    pub lines: Receiver<String>,
}

impl Watching {
    pub fn start(mut datac: Command, folder: &Path) -> Self {
        let command = datac.args(["build", "--watch"]).current_dir(folder).stderr(Stdio::piped());
        let mut child = command.spawn().expect("datac starts");
        let (printed, (sender, lines)) = (BufReader::new(child.stderr.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            printed.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// What the next build prints.
    #[track_caller]
    pub fn next_build(&self) -> String {
        let mut printed = String::new();
        while !printed.contains("watching for changes") {
            let Ok(line) = self.lines.recv_timeout(Duration::from_secs(30)) else {
                panic!("no build came\n{printed}")
            };
            printed += &(line + "\n");
        }
        printed
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
