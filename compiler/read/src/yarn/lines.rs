//! Cuts a script into nodes, and each node's body into statements.

use std::ops::Range;

use super::expression::end_of;
use crate::{At, ReadError};

/// A file that is not Yarn at all would have a mistake on every line.
const MOST_ERRORS: usize = 100;

/// Some of the script's text.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece<'s> {
    pub(super) text: &'s str,
    start: usize,
}

impl<'s> Piece<'s> {
    pub(super) fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub(super) fn at(self) -> At {
        At::bytes(self.range())
    }

    pub(super) fn from(self, start: usize) -> Self {
        Self {
            text: self.text[start..].trim_start(),
            start: self.range().end - self.text[start..].trim_start().len(),
        }
    }

    pub(super) fn until(self, end: usize) -> Self {
        Self { text: self.text[..end].trim_end(), ..self }
    }

    pub(super) fn after(self, mark: &str) -> Option<Self> {
        self.text.starts_with(mark).then(|| self.from(mark.len()))
    }

    /// The run of these characters that it starts with, and the rest.
    pub(super) fn split(self, is_in: impl Fn(char) -> bool) -> (Self, Self) {
        let end = self.text.find(|next| !is_in(next)).unwrap_or(self.text.len());
        (self.until(end), self.from(end))
    }

    pub(super) fn word(self) -> (Self, Self) {
        self.split(|next| next.is_alphanumeric() || next == '_')
    }

    fn without_comment(self) -> Self {
        self.until(end_of(self.text, "//").unwrap_or(self.text.len()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Line,
    Option,
    /// A line of a group.
    Alternative,
    Command,
}

#[derive(Clone, Copy)]
pub(super) struct Statement<'s> {
    pub(super) sort: Sort,
    pub(super) whole: Piece<'s>,
    /// After the arrow, or between `<<` and `>>`.
    pub(super) inside: Piece<'s>,
    pub(super) indent: usize,
    /// The indentation of the blank line just above it.
    pub(super) gap: Option<(usize, Piece<'s>)>,
}

pub(super) struct Script<'s> {
    rest: Piece<'s>,
    /// The `---` of the node in hand.
    pub(super) opening: Piece<'s>,
    /// Those of the node in hand that are still to come, from the last to the first.
    statements: Vec<Statement<'s>>,
    /// As a statement's, for the node's `===`.
    pub(super) last_gap: Option<(usize, Piece<'s>)>,
    pub(super) errors: Vec<ReadError>,
}

impl<'s> Script<'s> {
    pub(super) fn new(text: &'s str) -> Self {
        Self {
            rest: Piece { text, start: 0 },
            opening: Piece::default(),
            statements: Vec::new(),
            last_gap: None,
            errors: Vec::new(),
        }
    }

    pub(super) fn refuse(&mut self, at: Piece<'_>, message: impl Into<String>, help: &str) {
        self.report(*ReadError::syntax(at.at(), message).help(help));
    }

    pub(super) fn report(&mut self, error: ReadError) {
        self.errors.extend((self.errors.len() < MOST_ERRORS).then_some(error));
    }

    pub(super) fn peek(&self) -> Option<Statement<'s>> {
        self.statements.last().copied()
    }

    pub(super) fn take(&mut self) -> Option<Statement<'s>> {
        self.statements.pop()
    }

    /// The next line as it is written, without the spaces around it, and how far it is indented.
    fn line(&mut self) -> Option<(Piece<'s>, Piece<'s>, usize)> {
        let Piece { text, start } = Some(self.rest).filter(|rest| !rest.text.is_empty())?;
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        self.rest = Piece { text: rest, start: start + text.len() - rest.len() };
        let whole = Piece { text: line.trim_end_matches('\r'), start };
        let spaces = whole.text.chars().take_while(|next| next.is_whitespace());
        Some((
            whole,
            whole.until(whole.text.len()).from(0),
            spaces.map(|space| if space == '\t' { 8 } else { 1 }).sum(),
        ))
    }

    /// Reads a node's body, and gives its headers.
    pub(super) fn next_node(&mut self) -> Option<Vec<(Piece<'s>, Piece<'s>)>> {
        let mut headers: Vec<(Piece<'s>, Piece<'s>)> = Vec::new();
        loop {
            let Some((_, line, _)) = self.line() else {
                let first = headers.first()?.0;
                self.refuse(
                    first,
                    "this node has no body",
                    "put `---` below its headers, and `===` after its last line",
                );
                return None;
            };
            let (name, rest) = line.split(|next| next != ':' && !next.is_whitespace());
            match rest.after(":") {
                _ if line.text.is_empty() || line.text.starts_with(['#']) || line.text.starts_with("//") => {}
                _ if line.without_comment().text == "---" => break self.opening = line,
                Some(value) if matches!(name.text, "title" | "subtitle" | "when") => {
                    headers.push((name, value.without_comment()))
                }
                Some(value) => headers.push((name, value)),
                None => self.refuse(
                    line,
                    "expected a header such as `title: Start`, or the `---` that ends them",
                    "a node's lines go between `---` and `===`",
                ),
            }
        }
        self.read_body();
        self.statements.reverse();
        Some(headers)
    }

    fn read_body(&mut self) {
        (self.statements, self.last_gap) = (Vec::new(), None);
        loop {
            let before = self.rest;
            let Some((written, line, indent)) = self.line() else { break };
            if line.text.starts_with("===") {
                // Nothing need part it from the next node's title.
                let rest = line.from(line.text.len() - line.text.trim_start_matches('=').len());
                self.rest = before.from(rest.start.min(written.range().end) - before.start);
                return;
            } else if line.text.is_empty() {
                self.last_gap = self.last_gap.or(Some((indent, written)));
            } else if line.text == "---" {
                self.refuse(
                    line,
                    "a node starts inside another",
                    "end the node above with `===`, before this one's title",
                );
            } else {
                self.add_statements(line, indent);
            }
        }
        self.refuse(self.opening, "this node never ends", "put `===` after its last line");
    }

    fn add_statements(&mut self, mut line: Piece<'s>, indent: usize) {
        while !line.text.is_empty() && !line.text.starts_with("//") {
            let (sort, whole, inside) = match (line.after("->"), line.after("=>")) {
                (Some(inside), _) => (Sort::Option, line, inside),
                (_, Some(inside)) => (Sort::Alternative, line, inside),
                _ if !line.text.starts_with("<<") => (Sort::Line, line, line),
                _ => match self.command(line) {
                    Some((whole, inside)) => (Sort::Command, whole, inside),
                    None => return,
                },
            };
            self.statements.push(Statement { sort, whole, inside, indent, gap: self.last_gap.take() });
            line = line.from(whole.text.len());
            while line.text.starts_with('#') {
                line = line.split(|next| !next.is_whitespace()).1;
            }
        }
    }

    /// The command that the text starts with, and what is inside it.
    pub(super) fn command(&mut self, text: Piece<'s>) -> Option<(Piece<'s>, Piece<'s>)> {
        let Some(end) = end_of(text.text, ">>").or_else(|| text.text.find(">>")) else {
            self.refuse(
                text,
                "this command does not end on its line",
                "close it with `>>`; for the characters themselves, write `\\<\\<`",
            );
            return None;
        };
        Some((text.until(end + 2), text.until(end).from(2)))
    }
}
