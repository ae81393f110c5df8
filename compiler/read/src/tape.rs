//! A value as a flat list of nodes. Every format is read into one, a row at a time.

use std::ops::Range;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::names::are_alike;

use crate::At;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Unquoted YAML, or JSON's numbers and words. It may spell null.
    Plain,
    Quoted,
    /// A cell of a grid. It may hold a list or a nested value, and a blank one is absent.
    Cell,
    /// Nothing at all, then a comment with no space in it: `color: #ff0000`.
    LostToComment,
    /// Unquoted text that a comma cut short: `{text: Hello, stranger}`.
    CutByComma,
    /// A value that has been reported already.
    Invalid,
    List,
    Map,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub kind: Kind,
    /// Whether a scalar's text lies in the tape's own buffer rather than in the source.
    is_copied: bool,
    pub at: At,
    /// A scalar's text, or a collection's number of children and of nodes below it.
    extent: (u32, u32),
    /// One more than the position of its YAML tag, or 0.
    tag: u32,
}

impl Node {
    #[inline]
    fn nodes_below(self) -> usize {
        if matches!(self.kind, Kind::List | Kind::Map) { self.extent.1 as usize } else { 0 }
    }

    pub fn text_len(self) -> usize {
        if matches!(self.kind, Kind::List | Kind::Map) { 0 } else { (self.extent.1 - self.extent.0) as usize }
    }
}

/// Something that is valid in its format, and almost surely not what was meant.
pub struct Doubt {
    pub code: Code,
    pub at: At,
    /// The name of the member that it is under.
    pub member: Option<String>,
    pub message: String,
    pub help: &'static str,
}

impl Doubt {
    pub fn warning(&self, span: impl Fn(At) -> Span) -> Diagnostic {
        let warning = Diagnostic::warning(self.code, span(self.at), &self.message).help(self.help);
        Diagnostic { field: self.member.clone(), ..warning }
    }
}

#[derive(Default)]
pub struct Tape<'s> {
    pub source: &'s str,
    pub nodes: Vec<Node>,
    copied: String,
    /// How much of `copied` outlives [`clear`](Self::clear).
    kept: usize,
    tags: Vec<(String, At)>,
    pub doubts: Vec<Doubt>,
}

impl<'s> Tape<'s> {
    pub fn new(source: &'s str) -> Self {
        Self { source, ..Self::default() }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.copied.truncate(self.kept);
        self.tags.clear();
        self.doubts.clear();
    }

    /// Adds a scalar whose text is `source[text]`.
    #[inline]
    pub fn borrow(&mut self, kind: Kind, text: Range<usize>, at: At) {
        self.nodes.push(Node {
            kind,
            is_copied: false,
            at,
            extent: (text.start as u32, text.end as u32),
            tag: 0,
        });
    }

    /// Adds a scalar with any text.
    #[inline]
    pub fn copy(&mut self, kind: Kind, text: &str, at: At) {
        let start = self.copied.len() as u32;
        self.copied.push_str(text);
        self.nodes.push(Node {
            kind,
            is_copied: true,
            at,
            extent: (start, self.copied.len() as u32),
            tag: 0,
        });
    }

    /// A scalar that can be pushed again after every [`clear`](Self::clear), such as a column's heading.
    pub fn keep(&mut self, text: &str, at: At) -> Node {
        self.copy(Kind::Quoted, text, at);
        self.kept = self.copied.len();
        self.nodes.remove(self.nodes.len() - 1)
    }

    /// Starts a list or a map, and gives its position.
    #[inline]
    pub fn open(&mut self, kind: Kind, at: At) -> usize {
        self.nodes.push(Node { kind, is_copied: false, at, extent: (0, 0), tag: 0 });
        self.nodes.len() - 1
    }

    /// Stretches a collection's place to its closing bracket.
    #[inline]
    pub(crate) fn end_at(&mut self, position: usize, end: usize) {
        self.nodes[position].at = self.nodes[position].at.until(end);
    }

    /// `children` counts a list's elements or a map's entries.
    #[inline]
    pub fn close(&mut self, position: usize, children: usize) {
        self.nodes[position].extent = (children as u32, (self.nodes.len() - position - 1) as u32);
    }

    pub fn set_tag(&mut self, position: usize, tag: String, at: At) {
        self.tags.push((tag, at));
        self.nodes[position].tag = self.tags.len() as u32;
    }

    #[inline]
    pub fn value(&self, position: usize) -> Value<'_> {
        Value { tape: self, position }
    }

    /// Moves every place, for a value that was parsed out of a cell.
    pub fn map_places(&mut self, map: impl Fn(At) -> At) {
        self.nodes.iter_mut().for_each(|node| node.at = map(node.at));
        self.tags.iter_mut().for_each(|tag| tag.1 = map(tag.1));
        self.doubts.iter_mut().for_each(|doubt| doubt.at = map(doubt.at));
    }
}

/// A node of a tape, with those below it.
#[derive(Clone, Copy)]
pub struct Value<'t> {
    tape: &'t Tape<'t>,
    position: usize,
}

impl<'t> Value<'t> {
    #[inline]
    fn node(self) -> &'t Node {
        &self.tape.nodes[self.position]
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.node().kind
    }

    #[inline]
    pub fn at(self) -> At {
        self.node().at
    }

    /// The positions of its nodes.
    #[inline]
    pub fn nodes(self) -> Range<usize> {
        self.position..self.position + 1 + self.node().nodes_below()
    }

    /// A scalar's text. A collection has none.
    #[inline(always)]
    pub fn text(self) -> &'t str {
        let node = self.node();
        let buffer = if node.is_copied { &self.tape.copied } else { self.tape.source };
        if matches!(node.kind, Kind::List | Kind::Map) {
            ""
        } else {
            &buffer[node.extent.0 as usize..node.extent.1 as usize]
        }
    }

    #[inline]
    pub fn tag(self) -> Option<(&'t str, At)> {
        let (tag, at) = self.tape.tags.get((self.node().tag as usize).checked_sub(1)?)?;
        Some((tag, *at))
    }

    #[inline]
    pub fn is_blank_cell(self) -> bool {
        self.kind() == Kind::Cell && self.node().text_len() == 0
    }

    /// Unreal writes an empty struct or map as it does an empty list.
    pub fn is_empty_list(self) -> bool {
        self.kind() == Kind::List && self.node().extent.0 == 0
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self.kind() == Kind::Plain && self.node().tag == 0 && datac_schema::node::is_null(self.text())
    }

    /// A list's elements. Anything else has none.
    #[inline]
    pub fn elements(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        let mut next = self.position + 1;
        (0..self.count(Kind::List)).map(move |_| self.take(&mut next))
    }

    /// A map's keys and values. Anything else has none.
    #[inline]
    pub fn entries(self) -> impl ExactSizeIterator<Item = (Self, Self)> + Clone {
        let mut next = self.position + 1;
        (0..self.count(Kind::Map)).map(move |_| (self.take(&mut next), self.take(&mut next)))
    }

    /// The entries of a map that have this name, matched as a field's name is.
    pub fn namesakes(self, name: &str) -> impl Iterator<Item = (Self, Self)> + Clone {
        let is_exact = self.entries().any(|(key, _)| key.text() == name);
        self.entries()
            .filter(move |(key, _)| if is_exact { key.text() == name } else { are_alike(key.text(), name) })
    }

    /// The first value under this name. What reads a source must not pass over the others.
    pub fn member(self, name: &str) -> Option<Self> {
        self.namesakes(name).next().map(|(_, value)| value)
    }

    /// Those of the whole tape that it is on.
    #[inline]
    pub fn doubts(self) -> &'t [Doubt] {
        &self.tape.doubts
    }

    #[inline]
    pub fn is_collection(self) -> bool {
        matches!(self.kind(), Kind::List | Kind::Map)
    }

    /// In words, to follow "found".
    pub fn describe(self) -> String {
        match self.kind() {
            Kind::List => "a list".to_owned(),
            Kind::Map => "a mapping".to_owned(),
            _ if self.text().is_empty() => "nothing".to_owned(),
            _ => datac_schema::diagnostic::quote(self.text()),
        }
    }

    #[inline]
    fn count(self, kind: Kind) -> usize {
        if self.kind() == kind { self.node().extent.0 as usize } else { 0 }
    }

    #[inline]
    fn take(self, next: &mut usize) -> Self {
        let value = Self { position: *next, ..self };
        *next = value.nodes().end;
        value
    }
}
