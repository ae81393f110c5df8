//! Reads JSON, with comments and trailing commas, and JSON Lines.

use std::ops::Range;

use super::documents::cut_points;
use super::scan::{self, Window};
use super::tape::{Kind, Tape};
use super::{At, Documents, Item, MAX_DEPTH, ReadError, ReadOutcome, ReadResult, Syntax};

pub struct Json;

impl Documents for Json {
    fn read_part(&self, text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        read(text, part, each).into()
    }

    fn cut_points(&self, text: &str) -> Vec<usize> {
        cut_points(text.as_bytes(), 0, boundary(text), |_| true)
    }

    fn syntax(&self) -> Syntax {
        Syntax::Json
    }
}

/// Reads `text[part]`, which is all of it or lies between two of [`boundary`]'s guesses. False if the
/// part does not end between two elements of the top list.
pub fn read(text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadResult<bool> {
    let mut parser = Parser { bytes: text.as_bytes(), at: part.start, tape: Tape::new(text) };
    let is_last = part.end == text.len();
    if part.start == 0 && parser.peek()? != Some(b'[') {
        if is_last {
            parser.value(0)?;
            parser.end("the end of the file")?;
            each(Item::Document(parser.tape.value(0)));
        }
        return Ok(is_last);
    }
    let open = parser.at;
    parser.at += usize::from(part.start == 0);
    while parser.peek()? != Some(b']') {
        if !is_last && parser.at >= part.end {
            return Ok(parser.at == part.end);
        }
        parser.tape.clear();
        parser.value(1)?;
        parser.separator(b']', open)?;
        each(Item::Element(parser.tape.value(0)));
    }
    parser.at += 1;
    parser.end("the end of the file").map(|()| is_last)
}

/// The start of what is likely an object in the top list: one that follows another's end and a comma.
/// `indent` is the white space before the first of them.
fn boundary(whole: &str) -> impl Fn(&[u8]) -> Option<usize> {
    let body = whole.trim_start().strip_prefix('[').unwrap_or_default();
    let indent = &body[..body.len() - body.trim_start().len()];
    let needle = format!("}},{indent}{{");
    move |rest| memchr::memmem::find(rest, needle.as_bytes()).map(|found| found + needle.len() - 1)
}

pub(crate) struct JsonLines;

impl Documents for JsonLines {
    /// A bad line does not stop the others from being read.
    fn read_part(&self, text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        let mut parser = Parser { bytes: &[], at: part.start, tape: Tape::new(text) };
        let mut errors = Vec::new();
        while parser.at < part.end {
            let end = memchr::memchr(b'\n', &text.as_bytes()[parser.at..part.end])
                .map_or(part.end, |length| parser.at + length);
            parser.bytes = &text.as_bytes()[..end];
            parser.tape.clear();
            if !matches!(parser.peek(), Ok(None)) {
                match parser.value(0).and_then(|()| parser.end("one value on each line")) {
                    Ok(()) => each(Item::Document(parser.tape.value(0))),
                    Err(error) => errors.push(*error),
                }
            }
            parser.at = end + 1;
        }
        ReadOutcome::Whole(errors)
    }

    fn cut_points(&self, text: &str) -> Vec<usize> {
        cut_points(text.as_bytes(), 0, super::csv::next_line, |_| true)
    }

    fn syntax(&self) -> Syntax {
        Syntax::Json
    }

    fn has_row_per_line(&self) -> bool {
        true
    }
}

/// Reads text that is one value.
pub fn parse(text: &str) -> ReadResult<Tape<'_>> {
    let mut parser = Parser { bytes: text.as_bytes(), at: 0, tape: Tape::new(text) };
    parser.value(0)?;
    parser.end("the end of the value").map(|()| parser.tape)
}

/// Whether the text is a number as JSON writes them.
pub fn is_number(text: &[u8]) -> bool {
    after_number(text) == Some(&[])
}

/// What follows the number that the text starts with.
#[inline(always)]
fn after_number(text: &[u8]) -> Option<&[u8]> {
    #[inline(always)]
    fn digits(text: &[u8]) -> Option<&[u8]> {
        let count = scan::first(text, 0, Window::non_digits);
        (count > 0).then(|| &text[count..])
    }
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    let rest = unsigned.strip_prefix(b"0").or_else(|| digits(unsigned))?;
    match rest.strip_prefix(b".").map_or(Some(rest), digits)? {
        [b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..] => digits(exponent),
        rest => Some(rest),
    }
}

struct Parser<'s> {
    bytes: &'s [u8],
    at: usize,
    tape: Tape<'s>,
}

impl Parser<'_> {
    /// The next byte that is not white space or a comment.
    #[inline(always)]
    fn peek(&mut self) -> ReadResult<Option<u8>> {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                Some(b'/') => self.comment()?,
                byte => return Ok(byte.copied()),
            }
        }
    }

    #[cold]
    fn comment(&mut self) -> ReadResult {
        let rest = &self.bytes[self.at..];
        self.at += match rest {
            [b'/', b'/', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            [b'/', b'*', body @ ..] => match memchr::memmem::find(body, b"*/") {
                Some(length) => length + 4,
                None => {
                    return Err(ReadError::syntax(
                        At::bytes(self.at..self.at + 2),
                        "this comment is never closed",
                    ));
                }
            },
            _ => return Err(self.expected("a value")),
        };
        Ok(())
    }

    fn end(&mut self, expected: &str) -> ReadResult {
        match self.peek()? {
            None => Ok(()),
            Some(b'{') if self.bytes.len() == self.tape.source.len() => Err(self
                .expected(expected)
                .help("for one object on each line, set `format: jsonl` on the source")),
            Some(_) => Err(self.expected(expected)),
        }
    }

    #[inline(always)]
    fn value(&mut self, depth: usize) -> ReadResult {
        match self.peek()? {
            Some(b'"') => self.string(),
            Some(b'{') => self.collection(Kind::Map, b'}', depth),
            Some(b'[') => self.collection(Kind::List, b']', depth),
            _ => self.word(),
        }
    }

    fn collection(&mut self, kind: Kind, close: u8, depth: usize) -> ReadResult {
        let open = self.at;
        if depth >= MAX_DEPTH {
            return Err(ReadError::too_deep(At::bytes(open..open + 1)));
        }
        let (position, mut children) = (self.tape.open(kind, At::bytes(open..open + 1)), 0);
        self.at += 1;
        while self.peek()? != Some(close) {
            if kind == Kind::Map {
                self.key()?;
            }
            self.value(depth + 1)?;
            self.separator(close, open)?;
            children += 1;
        }
        self.at += 1;
        self.tape.close(position, children);
        self.tape.end_at(position, self.at);
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self) -> ReadResult {
        if self.bytes.get(self.at) != Some(&b'"') {
            return Err(self.expected("a name in double quotes"));
        }
        self.string()?;
        if self.peek()? != Some(b':') {
            return Err(self.expected("`:`"));
        }
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    fn separator(&mut self, close: u8, open: usize) -> ReadResult {
        match self.peek()? {
            Some(b',') => self.at += 1,
            Some(byte) if byte == close => {}
            Some(_) => return Err(self.expected(&format!("`,` or `{}`", char::from(close)))),
            None => return Err(ReadError::syntax(At::bytes(open..open + 1), "this bracket is never closed")),
        }
        Ok(())
    }

    #[inline(always)]
    fn word(&mut self) -> ReadResult {
        let rest = &self.bytes[self.at..];
        let after = match rest {
            [b't', b'r', b'u', b'e', after @ ..] | [b'n', b'u', b'l', b'l', after @ ..] => Some(after),
            [b'f', b'a', b'l', b's', b'e', after @ ..] => Some(after),
            _ => after_number(rest),
        };
        let goes_on = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
        let Some(after) = after.filter(|after| !after.first().is_some_and(goes_on)) else {
            return Err(self.expected("a value").help(
                "JSON has numbers such as `-1.5`, `true`, `false`, `null`, and text in double quotes",
            ));
        };
        let range = self.at..self.bytes.len() - after.len();
        self.at = range.end;
        self.tape.borrow(Kind::Plain, range.clone(), At::bytes(range));
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> ReadResult {
        let open = self.at;
        let stop = string_stop(self.bytes, open + 1);
        if self.bytes.get(stop) != Some(&b'"') {
            return self.escaped_string(open, stop);
        }
        self.at = stop + 1;
        self.tape.borrow(Kind::Quoted, open + 1..stop, At::bytes(open..self.at));
        Ok(())
    }

    fn escaped_string(&mut self, open: usize, mut stop: usize) -> ReadResult {
        let mut value = self.tape.source[open + 1..stop].to_owned();
        loop {
            match self.bytes.get(stop) {
                Some(b'"') => break,
                Some(b'\\') => {
                    let (character, length) = escape(&self.bytes[stop..]).ok_or_else(|| {
                        ReadError::syntax(At::bytes(stop..stop + 1), "this is not one of JSON's escapes")
                            .help("write `\\\\` for a backslash")
                    })?;
                    value.push(character);
                    let start = stop + length;
                    stop = string_stop(self.bytes, start);
                    value.push_str(&self.tape.source[start..stop]);
                }
                None | Some(b'\n') => {
                    let error =
                        ReadError::syntax(At::bytes(open..open + 1), "this quote is not closed on its line");
                    return Err(error.help("write `\\n` for a line break inside text"));
                }
                Some(_) => {
                    let error = ReadError::syntax(
                        At::bytes(stop..stop + 1),
                        "a control character must be escaped in JSON",
                    );
                    return Err(error.help("write `\\t` for a tab"));
                }
            }
        }
        self.at = stop + 1;
        self.tape.copy(Kind::Quoted, &value, At::bytes(open..self.at));
        Ok(())
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<ReadError> {
        let rest = &self.tape.source[self.at..self.bytes.len()];
        let word = rest
            .find(|character: char| !character.is_alphanumeric() && !"-+._".contains(character))
            .unwrap_or(rest.len());
        let found = &rest[..word.max(rest.chars().next().map_or(0, char::len_utf8))];
        let described =
            if found.is_empty() { "nothing more".to_owned() } else { datac_schema::diagnostic::quote(found) };
        ReadError::syntax(
            At::bytes(self.at..self.at + found.len()),
            format!("expected {what}, found {described}"),
        )
    }
}

#[inline(always)]
fn string_stop(bytes: &[u8], at: usize) -> usize {
    scan::first(bytes, at, |window| window.any_of([b'"', b'\\']) | window.controls())
}

/// The character that an escape stands for, and the escape's length.
pub(super) fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)? as u16))
    };
    let character = match *bytes.get(1)? {
        b'u' => {
            let character = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?.ok()?;
            return Some((character, 6 * character.len_utf16()));
        }
        b'n' => '\n',
        b't' => '\t',
        b'r' => '\r',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        byte @ (b'"' | b'\\' | b'/') => byte.into(),
        _ => return None,
    };
    Some((character, 2))
}
