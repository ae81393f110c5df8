//! Reads any YAML, with anchors, merge keys and several documents.

mod doubts;
mod plain;

use std::collections::BTreeMap;
use std::ops::Range;

use datac_schema::diagnostic::{self, Code, Diagnostic, quote};
use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, StructureStyle, Tag};
pub use plain::read_plain;

use super::documents::cut_points;
use super::tape::{Doubt, Kind, Tape, Value};
use super::{At, Documents, Item, MAX_DEPTH, ReadError, ReadOutcome, ReadResult, Syntax};

/// How many nodes the aliases of one file may add. Long text counts as several.
const MAX_ALIASED: usize = 2_000_000;

pub struct Yaml;

impl Documents for Yaml {
    fn read(&self, text: &str, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        read(text, each).map(|()| true).into()
    }

    fn read_part(&self, text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        Ok(read_plain(text, part, each)).into()
    }

    /// At lines that begin an element of the top list.
    fn cut_points(&self, text: &str) -> Vec<usize> {
        cut_points(
            text.as_bytes(),
            0,
            |rest| memchr::memmem::find(rest, b"\n- ").map(|found| found + 1),
            |_| true,
        )
    }

    fn syntax(&self) -> Syntax {
        Syntax::Yaml
    }
}

pub fn read(text: &str, each: &mut dyn FnMut(Item<'_>)) -> ReadResult {
    build(text, &mut |tape| {
        each(Item::Document(tape.value(0)));
        tape.clear();
    })
    .map(drop)
}

/// Reads text that is one document. With none, it gives null.
pub fn parse(text: &str) -> ReadResult<Tape<'_>> {
    let mut tape = build(text, &mut |_| {})?;
    if tape.nodes.is_empty() {
        tape.copy(Kind::Plain, "", At::default());
    }
    match tape.nodes.get(tape.value(0).nodes().end) {
        Some(second) => Err(ReadError::syntax(second.at, "expected one YAML document, found another")),
        None => Ok(tape),
    }
}

fn build<'s>(text: &'s str, end_of_document: &mut dyn FnMut(&mut Tape<'s>)) -> ReadResult<Tape<'s>> {
    let mut builder = Builder {
        tape: Tape::new(text),
        open: Vec::new(),
        anchors: HashMap::default(),
        unused: BTreeMap::new(),
        aliased: 0,
    };
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| syntax_error(text, &error))?;
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                builder.note_doubts(&value, style, anchor_id, &span);
                builder.scalar(&value, style, anchor_id, tag.as_deref(), &span)?
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                builder.start(Kind::List, style, anchor_id, tag.as_deref(), &span)?
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                builder.start(Kind::Map, style, anchor_id, tag.as_deref(), &span)?
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end(&span)?,
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, &span)?,
            Event::DocumentEnd { .. } => {
                builder.tape.doubts.extend(std::mem::take(&mut builder.unused).into_values());
                end_of_document(&mut builder.tape);
                builder.anchors.clear();
            }
            _ => {}
        }
    }
    Ok(builder.tape)
}

fn bytes_of(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

fn syntax_error(text: &str, error: &ScanError) -> Box<ReadError> {
    let at = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    let message = error.info();
    let is_tab = matches!(
        error.kind(),
        ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabAtBlockScalarStart
            | ErrorKind::TabInIndentation
            | ErrorKind::TabInPlainScalar
    );
    // The parser blames the value above a line that starts with a tab.
    let tab = text[at..].split_once('\n').filter(|(_, next)| is_tab && next.starts_with('\t'));
    let at = tab.filter(|_| !text[at..].starts_with('\t')).map_or(at, |(line, _)| at + line.len() + 1);
    let place = At::bytes(at..text.ceil_char_boundary(at + 1));
    if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
        return ReadError::too_deep(place);
    }
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line = text[start..].lines().next().unwrap_or_default();
    let value = line.split_once(": ").map_or("", |(_, value)| value.trim_start());
    let error = ReadError::syntax(place, message);
    if line[..line.len() - line.trim_start().len()].contains('\t') {
        error.help("YAML is indented with spaces, never tabs")
    } else if value.starts_with(['!', '&', '*', '@', '`', '%', '>', '|', '[', '{', '\'', '"'])
        || value.contains(": ")
    {
        error.help("if the value is text, quote the whole of it: YAML gives a meaning to `: ` inside it and to punctuation at its start")
    } else {
        error
    }
}

struct Builder<'s> {
    tape: Tape<'s>,
    open: Vec<Open>,
    /// Each anchor's nodes and their height.
    anchors: HashMap<usize, (Vec<super::tape::Node>, usize)>,
    /// The anchors on unquoted scalars that no alias has used so far.
    unused: BTreeMap<usize, Doubt>,
    aliased: usize,
}

struct Open {
    position: usize,
    anchor: usize,
    is_flow: bool,
    /// A map counts its keys and its values.
    children: usize,
    /// The positions of its last two children.
    last: [usize; 2],
    height: usize,
    has_merge_key: bool,
}

impl Builder<'_> {
    fn scalar(
        &mut self,
        value: &str,
        style: ScalarStyle,
        anchor: usize,
        tag: Option<&Tag>,
        span: &Span,
    ) -> ReadResult {
        let (source, mut range) = (self.tape.source, bytes_of(span));
        let is_plain = matches!(style, ScalarStyle::Plain { .. })
            && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        let mut kind = if is_plain { Kind::Plain } else { Kind::Quoted };
        let value = if matches!(style, ScalarStyle::Plain { implicit: true, .. }) { "" } else { value };
        if is_plain && value.is_empty() && tag.is_none() {
            range.end = range.start;
            if let Some(key) = self.key_awaiting_value() {
                let after_key = self.tape.nodes[key].at.range().end.min(source.len());
                let Some(rest) = source[after_key..].trim_start_matches([' ', '\t']).strip_prefix(':') else {
                    if self.rejoin_cut_value(key) {
                        return Ok(());
                    }
                    self.tape.copy(kind, "", At::bytes(after_key..after_key));
                    return self.added(self.tape.nodes.len() - 1, anchor, 0);
                };
                range = source.len() - rest.len()..source.len() - rest.len();
            }
            if let Some(comment) = lost_comment(source, range.start) {
                (kind, range) = (Kind::LostToComment, comment);
            }
        }
        let position = self.tape.nodes.len();
        match source.get(range.clone()) {
            Some(written) if written == value || kind == Kind::LostToComment => {
                self.tape.borrow(kind, range.clone(), At::bytes(range))
            }
            _ => self.tape.copy(kind, value, At::bytes(range)),
        }
        self.tag(position, tag, span);
        if let Some(open) = self.open.last_mut() {
            open.has_merge_key |= is_plain && value == "<<" && open.children % 2 == 0;
        }
        self.added(position, anchor, 0)
    }

    fn note_doubts(&mut self, value: &str, style: ScalarStyle, anchor: usize, span: &Span) {
        let (source, range) = (self.tape.source, bytes_of(span));
        let member = |builder: &Self| {
            let is_in_value =
                |open: &&Open| builder.tape.nodes[open.position].kind == Kind::Map && open.children % 2 == 1;
            let open = builder.open.iter().rfind(is_in_value)?;
            Some(builder.tape.value(open.last[1]).text().to_owned())
        };
        let is_plain = matches!(style, ScalarStyle::Plain { .. });
        if is_plain && anchor != 0 {
            let doubt =
                doubts::anchor(source, range.start).map(|doubt| Doubt { member: member(self), ..doubt });
            self.unused.extend(doubt.map(|doubt| (anchor, doubt)));
        }
        if value.is_empty() || span.start.line() == span.end.line() {
            return;
        }
        let Some(written) = source.get(range.clone()) else { return };
        let doubt = if is_plain {
            doubts::folded_list(written, range.start, self.key_awaiting_value().is_none())
        } else {
            doubts::lost_quote(source, range)
        };
        let doubt = doubt.map(|doubt| Doubt { member: member(self), ..doubt });
        self.tape.doubts.extend(doubt);
    }

    fn key_awaiting_value(&self) -> Option<usize> {
        let open = self.open.last().filter(|open| self.tape.nodes[open.position].kind == Kind::Map)?;
        (open.children % 2 == 1).then_some(open.last[1])
    }

    /// In `{text: Hello, stranger}`, `stranger` is a key with no colon. It is put back with its value,
    /// which is then marked.
    fn rejoin_cut_value(&mut self, key: usize) -> bool {
        let Some(open) = self.open.last_mut().filter(|open| open.is_flow && open.children >= 3) else {
            return false;
        };
        let value = self.tape.value(open.last[0]);
        if !matches!(value.kind(), Kind::Plain | Kind::CutByComma)
            || value.text().is_empty()
            || self.tape.nodes[key].kind != Kind::Plain
        {
            return false;
        }
        let whole = value.at().range().start..self.tape.nodes[key].at.range().end;
        if whole.is_empty() {
            return false;
        }
        self.tape.nodes.truncate(open.last[0]);
        self.tape.borrow(Kind::CutByComma, whole.clone(), At::bytes(whole));
        (open.children, open.last) = (open.children - 1, [open.last[0]; 2]);
        true
    }

    fn tag(&mut self, position: usize, tag: Option<&Tag>, span: &Span) {
        let Some(tag) = tag.filter(|tag| !tag.is_yaml_core_schema()) else { return };
        let range = bytes_of(&span.tag_span().unwrap_or(*span));
        let written = tag.original();
        self.tape.set_tag(
            position,
            written.strip_prefix('!').unwrap_or(&written).to_owned(),
            At::bytes(range),
        );
    }

    fn start(
        &mut self,
        kind: Kind,
        style: StructureStyle,
        anchor: usize,
        tag: Option<&Tag>,
        span: &Span,
    ) -> ReadResult {
        let at = At::bytes(bytes_of(span));
        if self.open.len() >= MAX_DEPTH {
            return Err(ReadError::too_deep(at));
        }
        let position = self.tape.open(kind, at);
        self.tag(position, tag, span);
        let is_flow = matches!(style, StructureStyle::Flow);
        self.open.push(Open {
            position,
            anchor,
            is_flow,
            children: 0,
            last: [0; 2],
            height: 0,
            has_merge_key: false,
        });
        Ok(())
    }

    fn end(&mut self, span: &Span) -> ReadResult {
        let Some(open) = self.open.pop() else { return Ok(()) };
        let (position, is_map) = (open.position, self.tape.nodes[open.position].kind == Kind::Map);
        self.tape.close(position, if is_map { open.children / 2 } else { open.children });
        // A block has no brackets to point at, so its first child stands for it.
        self.tape.nodes[position].at = match self.tape.nodes.get(position + 1) {
            Some(first) if !open.is_flow => first.at,
            _ => self.tape.nodes[position].at.until(bytes_of(span).end),
        };
        if open.has_merge_key && is_map {
            self.merge(position)?;
        }
        self.added(position, open.anchor, open.height + 1)
    }

    /// Replaces each `<<` entry with the entries that it brings and the map does not have.
    fn merge(&mut self, position: usize) -> ReadResult {
        let is_merge = |key: super::tape::Value<'_>| key.kind() == Kind::Plain && key.text() == "<<";
        let map = self.tape.value(position);
        let mut entries: Vec<_> = map.entries().filter(|(key, _)| !is_merge(*key)).collect();
        let mut names: HashSet<&str> = entries.iter().map(|(key, _)| key.text()).collect();
        for (key, value) in map.entries().filter(|(key, _)| is_merge(*key)) {
            for merged in value.elements().chain((value.kind() != Kind::List).then_some(value)) {
                if merged.kind() != Kind::Map {
                    return Err(ReadError::syntax(
                        key.at(),
                        format!("`<<` merges mappings, but this has {}", merged.describe()),
                    ));
                }
                let fresh: Vec<_> = merged.entries().filter(|(key, _)| !names.contains(key.text())).collect();
                names.extend(fresh.iter().map(|(key, _)| key.text()));
                entries.extend(fresh);
            }
        }
        let nodes: Vec<_> = entries
            .iter()
            .flat_map(|(key, value)| &self.tape.nodes[key.nodes().start..value.nodes().end])
            .copied()
            .collect();
        let count = entries.len();
        self.tape.nodes.truncate(position + 1);
        self.tape.nodes.extend(nodes);
        self.tape.close(position, count);
        Ok(())
    }

    fn alias(&mut self, anchor: usize, span: &Span) -> ReadResult {
        let at = At::bytes(bytes_of(span));
        self.unused.remove(&anchor);
        let Some((nodes, height)) = self.anchors.get(&anchor) else {
            return Err(ReadError::syntax(at, "this alias lies inside the value that it names"));
        };
        self.aliased += nodes.iter().map(|node| 1 + node.text_len() / 32).sum::<usize>();
        if self.aliased > MAX_ALIASED {
            return Err(ReadError::limit(
                at,
                format!("the file's aliases expand to more than {MAX_ALIASED} values"),
            ));
        }
        if self.open.len() + height > MAX_DEPTH {
            return Err(ReadError::too_deep(at));
        }
        let (position, height) = (self.tape.nodes.len(), *height);
        self.tape.nodes.extend(nodes);
        self.added(position, 0, height)
    }

    /// Notes a finished node with its parent and its anchor.
    fn added(&mut self, position: usize, anchor: usize, height: usize) -> ReadResult {
        if anchor != 0 {
            // Anchors inside anchors each hold a copy, so they count too.
            self.aliased += (self.tape.nodes.len() - position) / 4;
            if self.aliased > MAX_ALIASED {
                return Err(ReadError::limit(
                    self.tape.nodes[position].at,
                    "the file's anchors hold too many values",
                ));
            }
            self.anchors.insert(anchor, (self.tape.nodes[position..].to_vec(), height));
        }
        if let Some(open) = self.open.last_mut() {
            (open.children, open.last, open.height) =
                (open.children + 1, [open.last[1], position], open.height.max(height));
        }
        Ok(())
    }
}

/// A comment with no space after its `#`, where a value should be.
pub fn lost_comment(source: &str, at: usize) -> Option<Range<usize>> {
    let rest = source.get(at..)?.trim_start_matches([' ', '\t']);
    let word = rest
        .split_whitespace()
        .next()
        .filter(|word| word.len() > 1 && rest.starts_with('#') && !word.starts_with("##"))?;
    Some(source.len() - rest.len()..source.len() - rest.len() + word.len())
}

/// The mistake, if YAML has swallowed some of a value that was meant as text.
#[cold]
pub fn lost_value(value: Value<'_>, span: impl Fn(At) -> diagnostic::Span) -> Option<Diagnostic> {
    let text = value.text();
    let (at, message, whole) = match (value.kind(), value.tag()) {
        (Kind::LostToComment, _) => (
            value.at(),
            format!("YAML reads {} as a comment, which leaves no value", quote(text)),
            text.to_owned(),
        ),
        (Kind::CutByComma, _) => {
            (value.at(), format!("inside `{{ }}`, YAML ends {} at its comma", quote(text)), text.to_owned())
        }
        (Kind::Plain | Kind::Quoted, Some((tag, at))) => {
            let message =
                format!("YAML reads {} as a tag and leaves it out of the value", quote(&format!("!{tag}")));
            (at, message, format!("!{tag} {text}").trim_end().to_owned())
        }
        _ => return None,
    };
    Some(Diagnostic::error(Code::NeedsQuotes, span(at), message).help(format!("quote it: {whole:?}")))
}
