//! A fast reader for the YAML that tables are mostly written in: a list of rows in block style, with
//! one-line scalars and flow collections. It gives up on anything else, and on every mistake, and the
//! full parser then reads the file.

use std::ops::Range;

use crate::tape::{Kind, Tape};
use crate::{At, Item, MAX_DEPTH, scan};

/// Reads the elements in `text[part]`. False if it gave up, and then what it handed on must be dropped.
pub fn read_plain(text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> bool {
    let bytes = &text.as_bytes()[..part.end];
    let mut parser = Parser { bytes, at: part.start, line: part.start, tape: Tape::new(text) };
    !has_odd_characters(&bytes[part.start..]) && parser.top_list(each).is_some()
}

/// Control characters, tabs, and the few wider characters that YAML treats specially.
fn has_odd_characters(bytes: &[u8]) -> bool {
    let has_any = |is_odd: fn(u8) -> bool| {
        bytes.chunks(4096).any(|block| block.iter().fold(false, |found, &byte| found | is_odd(byte)))
    };
    let is_special = |at: usize| {
        matches!(
            bytes[at..],
            [0xC2, 0x80..=0x9F, ..] | [0xEF, 0xBB, 0xBF, ..] | [0xEF, 0xBF, 0xBE | 0xBF, ..]
        )
    };
    has_any(|byte| (byte < b' ') & (byte != b'\n') | (byte == 0x7F))
        || memchr::memchr2_iter(0xC2, 0xEF, bytes).any(is_special)
}

struct Parser<'s> {
    bytes: &'s [u8],
    at: usize,
    /// Where the current line starts.
    line: usize,
    tape: Tape<'s>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Block,
    Flow,
}

/// For each byte, whether it means something else at the start of an unquoted scalar.
const CANNOT_START: [bool; 256] = {
    let (mut table, mut bytes) = ([false; 256], b"\n -?:,[]{}#&*!|>'\"%@`<".as_slice());
    while let [byte, rest @ ..] = bytes {
        table[*byte as usize] = true;
        bytes = rest;
    }
    table
};

impl Parser<'_> {
    fn top_list(&mut self, each: &mut dyn FnMut(Item<'_>)) -> Option<()> {
        let mut indent = self.next_content();
        if self.at == self.line
            && self.bytes[self.at..].starts_with(b"---\n")
            && self.tape.source[..self.at].lines().all(|line| line.is_empty() || line.starts_with('#'))
        {
            self.at += 3;
            indent = self.finish_line()?;
        }
        while let Some(column) = indent {
            (column == 0 && self.is_at_dash()).then_some(())?;
            self.tape.clear();
            indent = self.element(0, 1)?;
            each(Item::Element(self.tape.value(0)));
        }
        Some(())
    }

    /// The end of the input reads as the end of a line.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.bytes.get(at).copied().unwrap_or(b'\n')
    }

    #[inline]
    fn skip_spaces(&mut self) -> u8 {
        while self.byte(self.at) == b' ' {
            self.at += 1;
        }
        self.byte(self.at)
    }

    #[inline]
    fn is_at_dash(&self) -> bool {
        self.byte(self.at) == b'-' && self.byte(self.at + 1) == b' '
    }

    /// From the start of a line, goes to the next thing that is not a comment, and gives its column.
    #[inline]
    fn next_content(&mut self) -> Option<usize> {
        while self.at < self.bytes.len() {
            self.line = self.at;
            match self.skip_spaces() {
                b'\n' => self.at += 1,
                b'#' => self.skip_line(),
                _ => return Some(self.at - self.line),
            }
        }
        self.at = self.bytes.len();
        None
    }

    fn skip_line(&mut self) {
        self.at += memchr::memchr(b'\n', &self.bytes[self.at..])
            .map_or(self.bytes.len() - self.at, |length| length + 1);
    }

    /// Nothing but a comment may be left on the line. Like every function that ends a line, it gives the
    /// next content's column, or `Some(None)` at the end of the input.
    #[inline]
    fn finish_line(&mut self) -> Option<Option<usize>> {
        match self.skip_spaces() {
            b'\n' => self.at += 1,
            b'#' if self.byte(self.at - 1) == b' ' => self.skip_line(),
            _ => return None,
        }
        Some(self.next_content())
    }

    /// An element of a block list, from its dash at column `indent`.
    fn element(&mut self, indent: usize, depth: usize) -> Option<Option<usize>> {
        self.at += 1;
        self.skip_spaces();
        let (start, nodes) = (self.at, self.tape.nodes.len());
        self.inline_value(Style::Block, depth)?;
        if self.byte(self.at) != b':' {
            return self.finish_line().filter(|next| next.is_none_or(|column| column <= indent));
        }
        self.at = start;
        self.tape.nodes.truncate(nodes);
        self.block_map(start - self.line, depth).filter(|next| next.is_none_or(|column| column <= indent))
    }

    fn block_list(&mut self, indent: usize, depth: usize) -> Option<Option<usize>> {
        let (position, mut children) = (self.open(Kind::List, depth)?, 0);
        loop {
            let next = self.element(indent, depth + 1)?;
            children += 1;
            if next != Some(indent) || !self.is_at_dash() {
                self.close_block(position, children);
                return Some(next);
            }
        }
    }

    fn block_map(&mut self, indent: usize, depth: usize) -> Option<Option<usize>> {
        let (position, mut children) = (self.open(Kind::Map, depth)?, 0);
        loop {
            self.key(Style::Block)?;
            let next = self.block_value(indent, depth + 1)?;
            children += 1;
            if next != Some(indent) {
                self.close_block(position, children);
                return next.is_none_or(|column| column < indent).then_some(next);
            }
        }
    }

    /// What follows the colon of a key at column `indent`.
    #[inline]
    fn block_value(&mut self, indent: usize, depth: usize) -> Option<Option<usize>> {
        let after_colon = self.at;
        let first = self.skip_spaces();
        if first != b'\n' && first != b'#' {
            self.inline_value(Style::Block, depth)?;
            return self.finish_line();
        }
        match self.finish_line()? {
            Some(column) if column >= indent && self.is_at_dash() => self.block_list(column, depth),
            Some(column) if column > indent => self.block_map(column, depth),
            _ if first == b'#' => None,
            next => {
                self.tape.borrow(Kind::Plain, 0..0, At::bytes(after_colon..after_colon));
                Some(next)
            }
        }
    }

    #[inline(always)]
    fn key(&mut self, style: Style) -> Option<()> {
        let start = self.at;
        self.scalar(style)?;
        self.at += 1;
        // YAML limits the length of a key like this one.
        (self.byte(self.at - 1) == b':'
            && matches!(self.byte(self.at), b' ' | b'\n')
            && self.at - start < 1000)
            .then_some(())
    }

    #[inline(always)]
    fn inline_value(&mut self, style: Style, depth: usize) -> Option<()> {
        match self.byte(self.at) {
            b'[' => self.flow(Kind::List, b']', depth),
            b'{' => self.flow(Kind::Map, b'}', depth),
            _ => self.scalar(style),
        }
    }

    fn flow(&mut self, kind: Kind, close: u8, depth: usize) -> Option<()> {
        let (position, mut children) = (self.open(kind, depth)?, 0);
        self.at += 1;
        while self.skip_spaces() != close {
            if kind == Kind::Map {
                self.key(Style::Flow)?;
                self.skip_spaces();
            }
            self.inline_value(Style::Flow, depth + 1)?;
            children += 1;
            match self.skip_spaces() {
                b',' => self.at += 1,
                byte if byte == close => {}
                _ => return None,
            }
        }
        self.at += 1;
        self.tape.close(position, children);
        self.tape.end_at(position, self.at);
        Some(())
    }

    #[inline(always)]
    fn scalar(&mut self, style: Style) -> Option<()> {
        let (start, first) = (self.at, self.byte(self.at));
        if CANNOT_START[usize::from(first)]
            && !(first == b'-' && self.byte(start + 1).is_ascii_alphanumeric())
        {
            return self.quoted(first);
        }
        loop {
            self.at = scan::first(self.bytes, self.at, |window| match style {
                Style::Block => window.any_of(*b"\n:#"),
                Style::Flow => window.any_of(*b"\n:#,[]{}"),
            });
            let is_inside = match self.byte(self.at) {
                b':' => !matches!(self.byte(self.at + 1), b' ' | b'\n' | b',' | b'[' | b']' | b'{' | b'}'),
                b'#' => self.byte(self.at - 1) != b' ',
                _ => false,
            };
            if !is_inside {
                break;
            }
            self.at += 1;
        }
        let end = start + self.bytes[start..self.at].trim_ascii_end().len();
        self.tape.borrow(Kind::Plain, start..end, At::bytes(start..end));
        Some(())
    }

    /// Quoted text on one line, with no escapes.
    fn quoted(&mut self, quote: u8) -> Option<()> {
        let start = self.at;
        let end = start
            + 1
            + memchr::memchr3(
                quote,
                b'\n',
                b'\\',
                self.bytes.get(start + 1..).filter(|_| matches!(quote, b'"' | b'\''))?,
            )?;
        self.at = end + 1;
        self.tape.borrow(Kind::Quoted, start + 1..end, At::bytes(start..self.at));
        (self.byte(end) == quote && self.byte(self.at) != quote).then_some(())
    }

    #[inline]
    fn open(&mut self, kind: Kind, depth: usize) -> Option<usize> {
        (depth < MAX_DEPTH).then(|| self.tape.open(kind, At::bytes(self.at..self.at)))
    }

    #[inline]
    fn close_block(&mut self, position: usize, children: usize) {
        self.tape.close(position, children);
        self.tape.nodes[position].at = self.tape.nodes[position + 1].at;
    }
}
