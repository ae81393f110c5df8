//! Yarn Spinner 3 scripts, as rows of `std/story`. Expressions stay text, for [`expression`] to parse.

pub mod expression;
mod lines;
pub mod markup;
mod steps;

use std::ops::Range;

use crate::tape::{Kind, Tape};
use crate::{At, Documents, Item, ReadOutcome, Syntax};
use lines::{Piece, Script, Statement};

pub struct Yarn;

impl Documents for Yarn {
    fn read_part(&self, text: &str, _: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        let mut reader = Reader { script: Script::new(text), tape: Tape::new(text), open: Vec::new() };
        while let Some(headers) = reader.script.next_node() {
            if reader.node(&headers) {
                each(Item::Element(reader.tape.value(0)));
            }
            reader.tape.clear();
        }
        ReadOutcome::Whole(reader.script.errors)
    }

    fn cut_points(&self, text: &str) -> Vec<usize> {
        vec![0, text.len()]
    }

    fn syntax(&self) -> Syntax {
        Syntax::Script
    }
}

struct Reader<'s> {
    script: Script<'s>,
    tape: Tape<'s>,
    /// How many children each open list or map has so far.
    open: Vec<usize>,
}

impl<'s> Reader<'s> {
    /// False if it has no title.
    fn node(&mut self, headers: &[(Piece<'s>, Piece<'s>)]) -> bool {
        let named = |name: &'static str| headers.iter().filter(move |header| header.0.text == name);
        for (name, value) in named("title").chain(named("subtitle")).chain(named("when")) {
            if value.text.is_empty() {
                let example = if name.text == "when" {
                    "`when: always`, or give a condition"
                } else {
                    "a name after the colon"
                };
                self.script.refuse(
                    *name,
                    format!("`{}` has no value", name.text),
                    &format!("write {example}"),
                );
            }
        }
        for (name, _) in named("title").skip(1).chain(named("subtitle").skip(1)) {
            self.script.refuse(
                *name,
                format!("this node has a `{}` already", name.text),
                "is a `---` or a `===` missing above?",
            );
        }
        let Some(&(_, title)) = named("title").next() else {
            let start = headers.first().map_or(self.script.opening, |header| header.0);
            self.script.refuse(
                start,
                "this node has no title",
                "start it with a line such as `title: Start`",
            );
            return false;
        };
        let is_member = named("when").next().is_some();
        let body = |reader: &mut Self| {
            let is_taken = |name: &str| name == "title" || is_member && matches!(name, "when" | "subtitle");
            reader.list("headers", title, |reader| {
                for &(name, value) in headers.iter().filter(|header| !is_taken(header.0.text)) {
                    reader.record(name, |reader| {
                        [("name", name), ("value", value)].into_iter().for_each(|it| reader.text(it.0, it.1))
                    });
                }
            });
            reader.list("steps", title, Self::body);
        };
        self.record(title, |reader| {
            reader.text("id", title);
            if !is_member {
                return body(reader);
            }
            reader.list("members", title, |reader| {
                reader.record(title, |reader| {
                    named("subtitle").take(1).for_each(|header| reader.text("subtitle", header.1));
                    reader.list("when", title, |reader| {
                        named("when").for_each(|header| reader.element(header.1))
                    });
                    body(reader);
                })
            });
        });
        true
    }

    fn body(&mut self) {
        self.steps(None);
        while let Some(Statement { whole, .. }) = self.script.take() {
            self.script.refuse(
                whole,
                format!("nothing is open for `{}` to close", whole.text),
                "inside an option, it has to be indented as the option's other lines are",
            );
            self.steps(None);
        }
    }

    fn key(&mut self, name: &str, at: Piece<'_>) {
        self.tape.copy(Kind::Quoted, name, at.at());
    }

    fn count(&mut self) {
        self.open.last_mut().into_iter().for_each(|children| *children += 1);
    }

    fn element(&mut self, value: Piece<'_>) {
        self.count();
        self.tape.borrow(Kind::Quoted, value.range(), value.at());
    }

    fn text(&mut self, name: &str, value: Piece<'_>) {
        self.key(name, value);
        self.element(value);
    }

    /// A value that the script does not spell.
    fn word(&mut self, name: &str, word: &str, at: Piece<'_>) {
        self.key(name, at);
        self.count();
        self.tape.copy(Kind::Plain, word, at.at());
    }

    fn collection(&mut self, kind: Kind, at: At, fill: impl FnOnce(&mut Self)) {
        self.count();
        let position = self.tape.open(kind, at);
        self.open.push(0);
        fill(self);
        self.tape.close(position, self.open.pop().unwrap_or(0));
    }

    fn record(&mut self, at: Piece<'_>, fill: impl FnOnce(&mut Self)) {
        self.collection(Kind::Map, at.at(), fill);
    }

    fn list(&mut self, name: &str, at: Piece<'_>, fill: impl FnOnce(&mut Self)) {
        self.key(name, at);
        self.collection(Kind::List, at.at(), fill);
    }
}
