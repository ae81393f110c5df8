//! A running example game, and the lines that it prints.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

pub struct Game {
    child: Child,
    lines: Receiver<String>,
}

impl Game {
    pub fn start(game: &mut Command) -> Self {
        let mut child = game.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("the game starts");
        let (screen, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            screen.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    #[track_caller]
    pub fn next_line(&self) -> String {
        self.lines.recv_timeout(Duration::from_secs(60)).expect("the game prints a line")
    }

    pub fn press_enter(&mut self) {
        self.child.stdin.as_mut().expect("it has not quit").write_all(b"\n").expect("the game is running");
    }

    /// Ends the game's input, at which it must exit without an error.
    #[track_caller]
    pub fn quit(mut self) {
        drop(self.child.stdin.take());
        assert!(self.child.wait().expect("it can be waited for").success());
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
