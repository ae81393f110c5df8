//! Turns a node's statements into steps.

use super::Reader;
use super::expression::end_of;
use super::lines::{Piece, Sort, Statement};
use crate::{MAX_DEPTH, ReadError};

/// They end a block, and so are read by what opened it.
const CLOSERS: [&str; 6] = ["elseif", "else", "endif", "endonce", "case", "endenum"];

impl<'s> Statement<'s> {
    /// A command's first word, and the rest.
    fn keyword(self) -> Option<(&'s str, Piece<'s>)> {
        let (word, rest) = (self.sort == Sort::Command).then(|| self.inside.word())?;
        let is_whole = !self.inside.text[word.text.len()..].starts_with(['-', '.', ':']);
        is_whole.then_some((word.text, rest))
    }

    fn is_below(self, option: Option<usize>) -> bool {
        option.is_none_or(|indent| self.indent > indent)
    }
}

impl<'s> Reader<'s> {
    /// Reads up to the end of a block. `option` is the indentation of the option that they are in.
    pub(super) fn steps(&mut self, option: Option<usize>) {
        let goes_on = |next: &Statement<'_>| {
            next.is_below(option) && !next.keyword().is_some_and(|it| CLOSERS.contains(&it.0))
        };
        while let Some(first) = self.script.peek().filter(goes_on) {
            if self.open.len() + 8 > MAX_DEPTH {
                self.script.report(
                    *ReadError::limit(first.whole.at(), "blocks nest more than 29 deep")
                        .help("move some into a node of their own"),
                );
                while self.script.take().is_some() {}
                return;
            }
            self.record(first.whole, |reader| match first.sort {
                Sort::Option => reader.run_of(first, "options", "options"),
                Sort::Alternative => reader.run_of(first, "group", "lines"),
                Sort::Line => {
                    reader.script.take();
                    reader.word("type", "line", first.whole);
                    reader.line(first.inside);
                }
                Sort::Command => reader.command(first, option),
            });
        }
    }

    /// Options, or the lines of a group. As in Yarn, a blank line between two of them starts another run.
    fn run_of(&mut self, first: Statement<'s>, kind: &str, list: &str) {
        self.word("type", kind, first.whole);
        let joins = |next: &Statement<'_>| {
            next.sort == first.sort
                && next.indent >= first.indent
                && next.gap.is_none_or(|gap| gap.0 > first.indent)
        };
        self.list(list, first.whole, |reader| {
            while let Some(item) = reader.script.take() {
                let next = reader.script.peek();
                let gap =
                    next.map_or(reader.script.last_gap, |next| next.gap).filter(|gap| gap.0 > item.indent);
                if let Some((_, blank)) = gap.filter(|_| next.is_none()) {
                    reader.script.refuse(
                        blank,
                        "this line is indented below an option, and has nothing on it",
                        "write what the option leads to, or remove the spaces",
                    );
                }
                reader.record(item.whole, |reader| {
                    reader.line(item.inside);
                    reader.list("steps", item.whole, |reader| reader.steps(Some(item.indent)));
                });
                if !reader.script.peek().is_some_and(|next| joins(&next)) {
                    break;
                }
            }
        });
    }

    fn line(&mut self, line: Piece<'s>) {
        let (end, colon) = self.scan_words(line);
        let (mut words, mut rest) = (line.until(end), line.from(end));
        if let Some((speaker, after)) = named_in_markup(words)
            .or_else(|| Some((words.until(colon?), words.from(colon? + 1))))
            .filter(|it| !it.0.text.is_empty() && !it.1.text.is_empty())
        {
            self.text(if speaker.text.contains('{') { "spoken_by" } else { "speaker" }, speaker);
            words = after;
        }
        if words.text.is_empty() {
            self.script.refuse(
                line,
                "this line has no words",
                "for a `#` that is part of the line, write `\\#`",
            );
        }
        self.text("text", words);
        let (mut tags, mut given) = (Vec::new(), Vec::new());
        while !rest.text.is_empty() && !rest.text.starts_with("//") {
            let start = rest;
            let kind = if rest.text.starts_with("<<") {
                let Some((whole, inside)) = self.script.command(rest) else { break };
                rest = rest.from(whole.text.len());
                if given.contains(&"condition") { "condition" } else { self.condition(whole, inside) }
            } else if let Some(tag) = rest.after("#") {
                let name = tag.split(|next| !next.is_whitespace() && !matches!(next, '#' | '<')).0;
                let name = name.until(name.text.find("//").unwrap_or(name.text.len()));
                rest = tag.from(name.text.len());
                let known = [("line:", "id"), ("shadow:", "shadows")]
                    .into_iter()
                    .find_map(|(mark, field)| Some((field, name.after(mark)?)));
                let Some((field, value)) = known else {
                    tags.push(name);
                    continue;
                };
                if !given.contains(&"id") {
                    self.text(field, value);
                }
                "id"
            } else {
                self.script.refuse(
                    rest,
                    "words cannot follow a hashtag or a condition",
                    "to keep a `#` or a `<` in the line, put `\\` before it",
                );
                break;
            };
            if given.contains(&kind) {
                self.script.refuse(
                    start.until(start.text.len() - rest.text.len()),
                    format!("this line has its {kind} already"),
                    "remove one of the two",
                );
            }
            given.push(kind);
        }
        if let Some(&first) = tags.first() {
            self.list("tags", first, |reader| tags.into_iter().for_each(|tag| reader.element(tag)));
        }
    }

    /// Where a line's words end, and the colon after its speaker.
    fn scan_words(&mut self, line: Piece<'s>) -> (usize, Option<usize>) {
        let (bytes, mut at, mut colon, mut has_markup) = (line.text.as_bytes(), 0, None, false);
        loop {
            match &bytes[at..] {
                [] | [b'#', ..] | [b'<', b'<', ..] | [b'/', b'/', ..] => return (at, colon),
                [b'\\', next, ..] if next.is_ascii_punctuation() => at += 1,
                [b'\\', ..] => self.script.refuse(
                    line.from(at).until(1),
                    "a `\\` has to be followed by a punctuation mark",
                    "for the character itself, write `\\\\`",
                ),
                [b'{', ..] => match end_of(&line.text[at..], "}") {
                    Some(length) => at += length,
                    None => self.script.refuse(
                        line.from(at),
                        "this `{` is never closed",
                        "close it with `}`; for the character itself, write `\\{`",
                    ),
                },
                [b'[', ..] => has_markup = true,
                // The colon in `10:30` names no speaker.
                [b':', b'0'..=b'9', ..] if bytes[..at].last().is_some_and(u8::is_ascii_digit) => {}
                [b':', ..] if !has_markup => colon = colon.or(Some(at)),
                _ => {}
            }
            at += 1;
        }
    }

    /// `if ...`, `once` or `once if ...`.
    fn condition(&mut self, whole: Piece<'s>, inside: Piece<'s>) -> &'static str {
        let (first, rest) = inside.word();
        let (keyword, test) = if first.text == "once" { rest.word() } else { (first, rest) };
        if first.text == "once" {
            self.word("once", "true", first);
        }
        match keyword.text {
            "if" | "elseif" => self.expression("when", whole, test),
            "" if first.text == "once" && test.text.is_empty() => {}
            _ => self.script.refuse(
                whole,
                "expected `<<if ...>>`, `<<once>>` or `<<once if ...>>`",
                "a command goes on a line of its own",
            ),
        }
        "condition"
    }

    fn expression(&mut self, name: &str, whole: Piece<'s>, text: Piece<'s>) {
        if text.text.is_empty() {
            self.script.refuse(
                whole,
                format!("`{}` lacks its expression", whole.text),
                "write one before the `>>`",
            );
        }
        self.text(name, text);
    }

    fn command(&mut self, statement: Statement<'s>, option: Option<usize>) {
        let (whole, (keyword, rest)) = (statement.whole, statement.keyword().unwrap_or_default());
        self.script.take();
        let is_builtin = match keyword {
            "stop" | "return" => rest.text.is_empty(),
            _ => matches!(keyword, "if" | "once" | "set" | "declare" | "enum" | "jump" | "detour" | "call"),
        };
        self.word(
            "type",
            if !is_builtin {
                "command"
            } else if keyword == "once" {
                "if"
            } else {
                keyword
            },
            whole,
        );
        match keyword {
            _ if !is_builtin => self.expression("text", whole, statement.inside),
            "if" | "once" => self.list("branches", whole, |reader| {
                reader.branches(statement, &format!("end{keyword}"), option)
            }),
            "set" | "declare" => self.assignment(whole, keyword, rest),
            "enum" => self.enumeration(whole, rest),
            "call" => self.expression("value", whole, rest),
            "stop" | "return" => {}
            _ if rest.text.starts_with('{') && rest.text.ends_with('}') => {
                self.expression("computed", whole, rest.until(rest.text.len() - 1).from(1))
            }
            _ => self.expression("to", whole, rest),
        }
    }

    fn branches(&mut self, first: Statement<'s>, closer: &str, option: Option<usize>) {
        let (mut branch, mut is_last) = (first, false);
        loop {
            self.record(branch.whole, |reader| {
                if !is_last {
                    reader.condition(branch.whole, branch.inside);
                }
                reader.list("steps", branch.whole, |reader| reader.steps(option));
            });
            let next = self.script.peek().and_then(|next| Some((next, next.keyword()?)));
            let Some((next, (keyword, rest))) =
                next.filter(|it| it.1.0 == closer || it.1.0.starts_with("else"))
            else {
                return self.script.refuse(
                    first.whole,
                    "this block is never closed",
                    &format!("end it with `<<{closer}>>`; inside an option, keep its lines indented"),
                );
            };
            self.script.take();
            if keyword != "elseif" && !rest.text.is_empty() {
                self.script.refuse(
                    rest,
                    format!("nothing can follow `{keyword}`"),
                    "for another condition, write `<<elseif ...>>` as one word",
                );
            } else if keyword != closer && is_last {
                self.script.refuse(
                    next.whole,
                    "no branch can follow `<<else>>`",
                    &format!("is an `<<{closer}>>` missing above?"),
                );
            }
            if keyword == closer {
                return;
            }
            (branch, is_last) = (next, keyword == "else");
        }
    }

    fn assignment(&mut self, whole: Piece<'s>, keyword: &str, rest: Piece<'s>) {
        let (variable, rest) = rest.split(|next| !next.is_whitespace() && !"=+-*/%".contains(next));
        let (sign, after) =
            if rest.word().0.text == "to" { rest.word() } else { rest.split(|next| "=+*/%-".contains(next)) };
        let sign = sign.until(sign.text.find('=').map_or(sign.text.len(), |at| at + 1));
        let mut value = if sign.text == "to" { after } else { rest.from(sign.text.len()) };
        self.text("variable", variable);
        match sign.text {
            "=" | "to" => {}
            "+=" | "-=" | "*=" | "/=" | "%=" if keyword == "set" => self.text("operator", sign.until(1)),
            _ => {
                self.text("value", value);
                return self.script.refuse(
                    whole,
                    format!("`{}` is given no value", variable.text),
                    &format!("write `<<{keyword} $gold = 0>>`"),
                );
            }
        }
        if let Some((before, name)) = value.text.rsplit_once(" as ").filter(|it| {
            keyword == "declare" && it.1.chars().all(|next| next.is_alphanumeric() || " _".contains(next))
        }) {
            self.text("as", value.from(value.text.len() - name.len()));
            value = value.until(before.len());
        }
        self.expression("value", whole, value);
    }

    fn enumeration(&mut self, whole: Piece<'s>, name: Piece<'s>) {
        self.expression("name", whole, name);
        self.list("cases", whole, |reader| {
            while let Some(("case", rest)) = reader.script.peek().and_then(Statement::keyword) {
                let (case, (name, rest)) =
                    (reader.script.take().map_or(whole, |case| case.whole), rest.word());
                reader.record(case, |reader| {
                    reader.expression("name", case, name);
                    match rest.after("=") {
                        Some(value) => reader.expression("value", case, value),
                        None if rest.text.is_empty() => {}
                        None => reader.script.refuse(
                            rest,
                            "a case has a name, and perhaps a value",
                            "write `<<case Apple = 1>>`",
                        ),
                    }
                });
            }
        });
        match self.script.peek().and_then(Statement::keyword) {
            Some(("endenum", _)) => _ = self.script.take(),
            _ => self.script.refuse(
                whole,
                "this enum is never closed",
                "list each `<<case>>`, then end it with `<<endenum>>`",
            ),
        }
    }
}

/// `[character name="Bea"/]` at the start of a line.
fn named_in_markup(words: Piece<'_>) -> Option<(Piece<'_>, Piece<'_>)> {
    let name = words.after("[character")?.after("name")?.after("=")?.after("\"")?;
    let (name, rest) = name.split(|next| next != '"');
    Some((name, rest.after("\"")?.after("/")?.after("]")?))
}
