//! Writes a line as the player sees it: translated, with its values filled in and its markup carried out.
//! A value is only ever text: nothing in it is taken for markup.

use core::ops::Range;

use super::code::{Outcome, Reader};
use super::machine::Machine;
use super::values::{Operand, Stack};
use super::{Event, Game, Line, StoryError};
use crate::Text;
use crate::bytes::utf8;
use crate::format::SECTION_PLURALS;
use crate::format::archive::part;
use crate::format::story::{CATEGORIES, Decimal, plural_position, say};

/// A line or a command, whose text is in the buffer.
pub(super) struct Said<'a> {
    is_command: bool,
    id: &'a str,
    tags: &'a str,
    speaker: Range<usize>,
    text: Range<usize>,
}

impl<'a> Said<'a> {
    pub(super) fn line(self, stack: Stack<'a>) -> Line<'a> {
        let buffer: &[u8] = stack.buffer;
        let [speaker, text] =
            [self.speaker, self.text].map(|range| utf8(buffer.get(range).unwrap_or_default()));
        Line { speaker: Some(speaker).filter(|name| !name.is_empty()), text, id: self.id, tags: self.tags }
    }

    pub(super) fn event(self, stack: Stack<'a>) -> Event<'a> {
        if self.is_command { Event::Command(self.line(stack).text) } else { Event::Line(self.line(stack)) }
    }
}

impl<'a> Machine<'a, '_, '_> {
    /// Runs the rest of a `SAY`, after its place.
    pub(super) fn say(&mut self) -> Outcome<Said<'a>> {
        let (kind, text_id, id, tags) =
            (self.code.byte()?, self.code.u64()?, self.code.str()?, self.code.str()?);
        let (speaker, source, placeholders) =
            (self.code.list(1)?, self.code.list(1)?, Reader(self.code.list(1)?));
        let translation = Text::new(source, text_id, &[], self.node.language).translation();
        let own_plurals =
            |_| self.node.language.parts().get_or_blank(0).section(part::SECTIONS, SECTION_PLURALS);
        let (text, plurals) =
            (translation.unwrap_or(source), translation.map_or(self.node.plurals, own_plurals));
        let mut writer = Writer {
            out: &mut self.stack,
            placeholders,
            shown: 0,
            plurals,
            has_escapes: kind == say::MARKED_UP,
        };
        let start = writer.out.used;
        writer.plain(speaker, None)?;
        let middle = writer.out.used;
        match kind {
            say::MARKED_UP => writer.marked_up(text, self.game)?,
            say::AS_WRITTEN | say::COMMAND => writer.plain(text, None)?,
            _ => return Err(StoryError::BadCode),
        }
        Ok(Said {
            is_command: kind == say::COMMAND,
            id,
            tags,
            speaker: start..middle,
            text: middle..self.stack.used,
        })
    }
}

struct Writer<'w, 'b> {
    /// It holds a value for each placeholder, in order.
    out: &'w mut Stack<'b>,
    /// Each as the text writes it, such as `{$name}`.
    placeholders: Reader<'w>,
    /// A bit for each placeholder that has been filled in.
    shown: u32,
    plurals: &'w [u8],
    has_escapes: bool,
}

impl Writer<'_, '_> {
    /// The length and the position of the placeholder that the text starts with. Of two that are written alike,
    /// as two throws of a die are, it is the first that has not been shown.
    fn placeholder(&self, text: &[u8]) -> Option<(usize, usize)> {
        let mut names = text.starts_with(b"{").then_some(self.placeholders)?;
        let all = (0..self.out.depth).map_while(|position| Some((names.list(1).ok()?, position)));
        let found = all.filter(|(name, _)| !name.is_empty() && text.starts_with(name));
        found.map(|(name, position)| (name.len(), position)).min_by_key(|found| self.shown >> found.1 & 1)
    }

    /// Splits at the first byte that `stops` takes, outside escapes, placeholders and perhaps quotes.
    fn split<'t>(&self, text: &'t [u8], minds_quotes: bool, stops: fn(u8) -> bool) -> (&'t [u8], &'t [u8]) {
        let (mut at, mut is_quoted) = (0, false);
        while let Some(&byte) = text.get(at).filter(|&&byte| is_quoted || !stops(byte)) {
            is_quoted ^= minds_quotes && byte == b'"';
            at += self.placeholder(&text[at..]).map_or(1 + usize::from(byte == b'\\'), |found| found.0);
        }
        text.split_at(at.min(text.len()))
    }

    /// `percent` stands for each `%`.
    fn plain(&mut self, mut text: &[u8], percent: Option<Operand>) -> Outcome {
        while !text.is_empty() {
            let (length, _) = match (text, self.placeholder(text), percent) {
                (_, Some((length, position)), _) => {
                    self.shown |= 1 << position;
                    (length, self.out.show(self.out.operands[position])?)
                }
                ([b'%', ..], _, Some(value)) => (1, self.out.show(value)?),
                ([b'\\', next, ..], ..) if self.has_escapes => (2, self.out.write(&[*next])?),
                _ => (1, self.out.write(&text[..1])?),
            };
            text = &text[length..];
        }
        Ok(())
    }

    fn marked_up(&mut self, mut text: &[u8], game: &mut dyn Game) -> Outcome {
        let start = self.out.used;
        loop {
            let (words, rest) = self.split(text, false, |byte| byte == b'[');
            self.plain(words, None)?;
            let Some(inside) = rest.get(1..) else { return Ok(()) };
            let (tag, after) = self.split(inside, true, |byte| matches!(byte, b']' | b'['));
            // Brackets that are doubled or never closed are text.
            let Some(after) = after.strip_prefix(b"]") else {
                let brackets = rest.iter().take_while(|&&byte| byte == b'[').count();
                self.out.write(&rest[..brackets])?;
                text = &rest[brackets..];
                continue;
            };
            let (tag, at) = (tag.trim_ascii(), self.out.used);
            let properties = tag.strip_suffix(b"/").unwrap_or(tag);
            text = after;
            match self.split(properties, false, |byte| matches!(byte, b' ' | b'=')).0 {
                name @ (b"select" | b"plural" | b"ordinal") => self.choose_wording(name, properties)?,
                b"nomarkup" => {
                    const END: &[u8] = b"[/nomarkup]";
                    let length = text.windows(END.len()).position(|next| next == END).unwrap_or(text.len());
                    self.plain(&text[..length], None)?;
                    text = text.get(length + END.len()..).unwrap_or_default();
                }
                _ => {
                    self.plain(tag, None)?;
                    game.markup(at - start, self.out.text(at..self.out.used));
                    self.out.used = at;
                    // As in Yarn, a tag that stands alone between two spaces takes one of them along.
                    let is_after_space = at == start || self.out.bytes(at - 1..at) == b" ";
                    let trims = self
                        .property(properties, b"trimwhitespace")
                        .map_or(tag.len() > 1 && tag.ends_with(b"/"), |value| value == b"true");
                    text = text.strip_prefix(b" ").filter(|_| trims && is_after_space).unwrap_or(text);
                }
            }
        }
    }

    /// A property's value, without its quotes.
    fn property<'t>(&self, mut tag: &'t [u8], wanted: &[u8]) -> Option<&'t [u8]> {
        while !tag.is_empty() {
            let (name, rest) = self.split(tag, true, |byte| byte.is_ascii_whitespace() || byte == b'=');
            tag = rest.trim_ascii_start();
            let Some(rest) = tag.strip_prefix(b"=") else { continue };
            let (value, rest) = self.split(rest.trim_ascii_start(), true, |byte| byte.is_ascii_whitespace());
            if name.eq_ignore_ascii_case(wanted) {
                return Some(
                    value.strip_prefix(b"\"").and_then(|inside| inside.strip_suffix(b"\"")).unwrap_or(value),
                );
            }
            tag = rest.trim_ascii_start();
        }
        None
    }

    /// With no case for the value and no `other`, the value itself is shown.
    fn choose_wording(&mut self, name: &[u8], tag: &[u8]) -> Outcome {
        let start = self.out.used;
        self.plain(self.property(tag, b"value").unwrap_or_default(), None)?;
        let (end, value) = (self.out.used, self.out.bytes(start..self.out.used));
        let category = |number: Decimal| {
            let scale = 10_u64.pow(number.decimals);
            let both = self.plurals.get(plural_position(
                number.digits / scale,
                number.digits % scale,
                number.decimals,
            ))?;
            CATEGORIES
                .get(usize::from(if name == b"plural" { both & 15 } else { both >> 4 }))
                .map(|name| name.as_bytes())
        };
        let case = if name == b"select" { Some(value) } else { Decimal::parse(value).and_then(category) };
        let wording = case.and_then(|case| self.property(tag, case)).or_else(|| self.property(tag, b"other"));
        self.plain(wording.unwrap_or(b"%"), Some(Operand::Text(start, end)))?;
        self.out.buffer.copy_within(end..self.out.used, start);
        self.out.used -= end - start;
        Ok(())
    }
}
