//! Reads Unreal's text form of a value: `(X=1,Y=2)`, `("a","b")` and `NSLOCTEXT("ns", "key", "Hello")`.

use std::borrow::Cow;

use datac_schema::names::normal_form;

use super::tape::{Kind, Tape};
use super::{At, MAX_DEPTH, ReadError, ReadResult};

/// `(a=1)` is a map and `(1,2)` a list, as is `()`. A member with nothing after its `=` is a blank cell.
pub fn parse(text: &str) -> ReadResult<Tape<'_>> {
    let mut parser = Parser { text, at: 0, tape: Tape::new(text) };
    parser.value(0)?;
    match parser.peek() {
        None => Ok(parser.tape),
        Some(_) => Err(parser.error("expected nothing after the closing `)`")),
    }
}

/// The value of `name` in an ini file's `(Name="value",Other=word)`. What follows that value may be anything.
pub fn ini_member(entry: &str, name: &str) -> Option<String> {
    let mut parser = Parser { text: entry, at: 0, tape: Tape::new(entry) };
    let (is_broken, count) = (parser.value(0).is_err(), parser.tape.nodes.len());
    let text = |position| parser.tape.value(position).text();
    let value = (2..count).step_by(2).find(|value| text(value - 1).trim().eq_ignore_ascii_case(name))?;
    // A quote that someone typed inside a comment does not end it.
    let rest = entry.get(parser.at..).filter(|_| is_broken && value + 1 == count).unwrap_or_default();
    let rest = rest.trim_end().trim_end_matches(')').split(',').next().unwrap_or_default();
    Some(format!("{}{}", text(value), rest.replace('"', "")).trim().to_owned())
}

/// The microseconds of an `FTimespan`: `+00000001.02:30:00.000000000`.
pub fn timespan(text: &str) -> Option<i64> {
    let (sign, text) =
        text.strip_prefix('+').map(|rest| (1, rest)).or(text.strip_prefix('-').map(|rest| (-1, rest)))?;
    let [days, clock, fraction] = text.split('.').collect::<Vec<_>>()[..] else { return None };
    let [hours, minutes, seconds] = clock.split(':').collect::<Vec<_>>()[..] else { return None };
    let number =
        |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(i64::from);
    let nanos =
        number(&format!("{fraction:0<9}")).filter(|nanos| nanos % 1000 == 0 && fraction.len() <= 9)?;
    let seconds = ((number(days)? * 24 + number(hours)?) * 60 + number(minutes)?) * 60 + number(seconds)?;
    Some(sign * seconds.checked_mul(1_000_000)?.checked_add(nanos / 1000)?)
}

/// A string table's text, with its escapes read.
pub fn unescaped(mut text: &str) -> String {
    let mut value = String::new();
    while let Some(stop) = text.find('\\') {
        let (character, length) = escape(&text[stop..]).unwrap_or(('\\', 1));
        value.push_str(&text[..stop]);
        value.push(character);
        text = &text[stop + length..];
    }
    super::text::with_plain_line_ends(value + text)
}

/// An `FText`.
#[derive(Debug, PartialEq)]
pub struct EngineText {
    pub source: String,
    /// `namespace,key` or `table,key`, or empty.
    pub key: String,
    pub is_translated: bool,
}

/// None for text that is not one of the three macros.
#[inline]
pub fn engine_text(text: &str) -> Option<ReadResult<EngineText>> {
    let name = ["NSLOCTEXT(", "INVTEXT(", "LOCTABLE("].into_iter().find(|name| text.starts_with(name))?;
    Some(text_macro(&name[..name.len() - 1], &text[name.len() - 1..]))
}

fn text_macro(name: &str, arguments: &str) -> ReadResult<EngineText> {
    let tape = parse(arguments)?;
    let arguments: Option<Vec<&str>> =
        tape.value(0).elements().map(|part| (part.kind() == Kind::Quoted).then(|| part.text())).collect();
    let (source, key, is_translated) = match (name, &arguments.unwrap_or_default()[..]) {
        ("NSLOCTEXT", [namespace, key, source]) => (*source, format!("{namespace},{key}"), true),
        ("INVTEXT", [source]) => (*source, String::new(), false),
        ("LOCTABLE", [table, key]) => (*key, format!("{table},{key}"), false),
        _ => {
            return Err(ReadError::syntax(At::default(), format!("`{name}` has the wrong arguments")).help(
                r#"write `NSLOCTEXT("namespace", "key", "text")`, `INVTEXT("text")` or `LOCTABLE("table", "key")`"#,
            ));
        }
    };
    Ok(EngineText { source: super::text::with_plain_line_ends(source.to_owned()), key, is_translated })
}

struct Parser<'s> {
    text: &'s str,
    at: usize,
    tape: Tape<'s>,
}

impl Parser<'_> {
    fn peek(&mut self) -> Option<u8> {
        self.at = self.text.len() - self.text[self.at..].trim_ascii_start().len();
        self.text.as_bytes().get(self.at).copied()
    }

    fn error(&self, message: &str) -> Box<ReadError> {
        ReadError::syntax(At::bytes(self.at..self.text.ceil_char_boundary(self.at + 1)), message)
    }

    fn value(&mut self, depth: usize) -> ReadResult {
        match self.peek() {
            Some(b'(') => self.group(depth),
            Some(b'"') => self.quoted(),
            _ => self.word(b",)"),
        }
    }

    fn group(&mut self, depth: usize) -> ReadResult {
        let open = At::bytes(self.at..self.at + 1);
        if depth >= MAX_DEPTH {
            return Err(ReadError::too_deep(open));
        }
        let (position, mut children) = (self.tape.open(Kind::List, open), 0);
        self.at += 1;
        while self.peek() != Some(b')') {
            match self.peek() {
                Some(b'(' | b'"') => self.value(depth + 1)?,
                _ => self.word(b",)=")?,
            }
            let kind = if self.peek() == Some(b'=') { Kind::Map } else { Kind::List };
            if children > 0 && kind != self.tape.nodes[position].kind {
                return Err(self.error("some of these values have names and some do not"));
            }
            self.tape.nodes[position].kind = kind;
            if kind == Kind::Map {
                self.at += 1;
                self.value(depth + 1)?;
            }
            children += 1;
            match self.peek() {
                Some(b',') => self.at += 1,
                Some(b')') => {}
                Some(_) => return Err(self.error("expected `,` or `)`")),
                None => return Err(ReadError::syntax(open, "this bracket is never closed")),
            }
        }
        self.at += 1;
        self.tape.close(position, children);
        self.tape.end_at(position, self.at);
        Ok(())
    }

    /// Text with no quotes around it. It may have some inside: `INVTEXT("a, b")`, `Texture2D'"/Game/A"'`.
    fn word(&mut self, stops: &[u8]) -> ReadResult {
        let (start, mut depth) = (self.at, 0_usize);
        while let Some(&byte) =
            self.text.as_bytes().get(self.at).filter(|byte| depth > 0 || !stops.contains(byte))
        {
            match byte {
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'"' => {
                    self.string()?;
                    continue;
                }
                _ => {}
            }
            self.at += 1;
        }
        let range = start..start + self.text[start..self.at].trim_ascii_end().len();
        let kind = if range.is_empty() { Kind::Cell } else { Kind::Plain };
        self.tape.borrow(kind, range.clone(), At::bytes(range));
        Ok(())
    }

    fn quoted(&mut self) -> ReadResult {
        let (open, value) = (self.at, self.string()?);
        self.tape.copy(Kind::Quoted, &value, At::bytes(open..self.at));
        Ok(())
    }

    fn string(&mut self) -> ReadResult<String> {
        let (mut rest, mut value) = (&self.text[self.at + 1..], String::new());
        loop {
            let stop = rest.find(['"', '\\']).ok_or_else(|| self.error("this quote is never closed"))?;
            value.push_str(&rest[..stop]);
            if rest.as_bytes()[stop] == b'"' {
                self.at = self.text.len() - rest.len() + stop + 1;
                return Ok(value);
            }
            // As in Unreal, a backslash that starts no escape stands for itself.
            let (character, length) = escape(&rest[stop..]).unwrap_or(('\\', 1));
            value.push(character);
            rest = &rest[stop + length..];
        }
    }
}

fn escape(text: &str) -> Option<(char, usize)> {
    match text.as_bytes().get(1)? {
        b'\'' => Some(('\'', 2)),
        b'"' | b'\\' | b'n' | b'r' | b't' | b'u' => super::json::escape(text.as_bytes()),
        _ => None,
    }
}

/// The package that any of Unreal's spellings names: `Class'/Game/A.A'`, `/Game/A.A_C` and `/Game/A`.
pub fn asset_path(written: &str) -> Cow<'_, str> {
    let written = written.trim();
    let inner = written
        .strip_suffix('\'')
        .and_then(|rest| rest.split_once('\''))
        .map_or(written, |(_, inner)| inner.trim_matches('"'));
    let package = inner.rsplit_once('.').filter(|(package, object)| {
        let name = package.rsplit('/').next().unwrap_or(package);
        name == *object || object.strip_suffix("_C") == Some(name)
    });
    let path = package.map_or(inner, |(package, _)| package);
    if path.contains('\\') {
        normal_form(&path.replace('\\', "/")).into_owned().into()
    } else {
        normal_form(path)
    }
}
