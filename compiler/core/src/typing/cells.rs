//! Values inside one cell: `a|b|c`, flow YAML, JSON and Unreal's `(X=1,Y=2)`.

use std::ops::Range;

use datac_read::tape::{Kind, Tape, Value};
use datac_read::text::align;
use datac_read::{At, ReadResult, json, unreal, yaml};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::Type;

use super::{Spec, Typer};

impl<'a> Typer<'a> {
    /// Types a cell that holds more than one scalar. False if it is to be typed as it is.
    #[inline]
    pub(super) fn nested_cell(&mut self, slot: u32, ty: &'a Type, cell: Value<'_>, spec: Spec<'a>) -> bool {
        let takes_collection = match ty.present() {
            Type::Plain(_) | Type::String | Type::Text | Type::Enum(_) => !spec.via.is_empty(),
            Type::Condition | Type::Variable | Type::Path => !spec.via.is_empty(),
            Type::Link(link) => {
                !spec.via.is_empty() || self.schema[*link].key.len() > 1 || cell.text().starts_with('(')
            }
            _ => true,
        };
        takes_collection && self.collection_in_cell(slot, ty, cell, spec)
    }

    fn collection_in_cell(&mut self, slot: u32, ty: &'a Type, cell: Value<'_>, spec: Spec<'a>) -> bool {
        let (text, separator) = (cell.text().trim(), self.reading.options.separator());
        let is_list = matches!(ty.present(), Type::List(_) | Type::Flags(_));
        if text.starts_with('(')
            && pieces(text, separator).nth(1).is_none()
            && self.unreal_value(slot, ty, cell, spec)
        {
            return true;
        }
        let is_bracketed =
            text.starts_with('[') && text.ends_with(']') || text.starts_with('{') && text.ends_with('}');
        // In a list of strings, `{name}` is a placeholder and `[b]Go[/b]` is markup.
        let is_text = is_list
            && (text.starts_with('{') || starts_with_markup(text))
            && matches!(ty.leaf(), Type::String | Type::Text)
            && !has_map(ty)
            && spec.via.is_empty();
        if is_list && (!is_bracketed || is_text || pieces(text, separator).nth(1).is_some()) {
            self.split(cell, separator, |typer, list| typer.value(slot, ty, list, spec));
            return true;
        }
        if let Some(slip) = is_list.then(|| self.regional.split_decimals(ty, cell)).flatten() {
            self.fail(slot, slip);
            return true;
        }
        let parsed = match json::parse(cell.text()) {
            Ok(tape) if is_bracketed || *ty.present() == Type::Json => Ok(tape),
            _ if text.starts_with('{') && !is_text || is_bracketed => yaml::parse(cell.text()),
            _ => return false,
        };
        let is_bare = |element: Value<'_>| element.kind() == Kind::Plain;
        if matches!(ty.present(), Type::List(element) if *element.present() == Type::Text)
            && parsed.as_ref().is_ok_and(|tape| tape.value(0).elements().any(is_bare))
        {
            let message =
                format!("{} is read as a list, so its brackets are not part of the text", quote(text));
            let help = format!("to keep them, write `[{text:?}]`; write a list of texts as `a{separator}b`");
            self.warn(Code::BracketedText, cell.at(), message, help);
        }
        self.with_parsed(slot, cell, parsed, |typer, value| typer.value(slot, ty, value, spec));
        true
    }

    /// Types text that starts with `(` in Unreal's form. False if it is to be taken as it is.
    #[cold]
    pub(super) fn unreal_value(&mut self, slot: u32, ty: &'a Type, value: Value<'_>, spec: Spec<'a>) -> bool {
        let text = value.text().trim();
        let is_unreal = match ty.present() {
            Type::Struct(id) if self.schema[*id].short.is_some() => text.contains('=') && text.ends_with(')'),
            Type::Struct(_) | Type::Union(_) | Type::Map(..) | Type::Curve(_) | Type::Flags(_) => true,
            // A key may have brackets and `=` in it, so only Unreal's own wrappers count.
            Type::Link(_) if spec.via.is_empty() => {
                let lower = text.to_ascii_lowercase().replace(' ', "");
                text.ends_with(')')
                    && ["tagname=", "rowname=", "assetpathname=", "packagename="]
                        .iter()
                        .any(|member| lower.contains(member))
            }
            Type::Json => self.reading.is_unreal && value.kind() == Kind::Cell && text.ends_with(')'),
            // Elsewhere than in Unreal's files, `(optional)` is a list of one string.
            Type::List(_) if !self.reading.is_unreal && matches!(ty.leaf(), Type::String | Type::Text) => {
                let inside = text[1..].strip_suffix(')').filter(|_| value.kind() == Kind::Cell);
                inside.is_some_and(|inside| {
                    inside.is_empty()
                        || inside.starts_with(['"', '('])
                        || inside.contains("(\"")
                        || inside.contains(',') && !inside.contains(' ')
                })
            }
            Type::List(_) => true,
            _ => !spec.via.is_empty() && text.contains('=') && text.ends_with(')'),
        };
        if is_unreal {
            let parsed = unreal::parse(value.text());
            self.with_parsed(slot, value, parsed, |typer, value| typer.value(slot, ty, value, spec));
        }
        is_unreal
    }

    /// Calls `use_value` with what was parsed out of a cell, or fails the slot.
    pub(super) fn with_parsed(
        &mut self,
        slot: u32,
        cell: Value<'_>,
        parsed: ReadResult<Tape<'_>>,
        use_value: impl FnOnce(&mut Self, Value<'_>),
    ) {
        let place = |at: At| self.place_in_cell(cell, at.range());
        match parsed {
            Ok(mut tape) => {
                tape.map_places(place);
                self.report_doubts(tape.value(0));
                let header = self.findings.header.take();
                use_value(self, tape.value(0));
                self.findings.header = header;
            }
            Err(error) => {
                let span = self.span(place(error.at));
                self.fail(slot, error.diagnose(span));
            }
        }
    }

    /// Calls `use_list` with the value's pieces, each as a cell.
    #[inline]
    pub(super) fn split(
        &mut self,
        value: Value<'_>,
        separator: char,
        use_list: impl FnOnce(&mut Self, Value<'_>),
    ) {
        self.split_all(value.at(), [value], separator, use_list)
    }

    /// The same, with the pieces of several values in one list.
    #[inline]
    pub(super) fn split_all<'t>(
        &mut self,
        at: At,
        values: impl IntoIterator<Item = Value<'t>>,
        separator: char,
        use_list: impl FnOnce(&mut Self, Value<'_>),
    ) {
        self.with_tape(|typer, tape| {
            let list = tape.open(Kind::List, at);
            values.into_iter().for_each(|value| typer.add_pieces(value, separator, tape));
            tape.close(list, tape.nodes.len() - 1);
            use_list(typer, tape.value(list));
        });
    }

    /// Puts the value's pieces on a tape, each as a cell.
    #[inline]
    pub(super) fn add_pieces(&self, value: Value<'_>, separator: char, tape: &mut Tape<'_>) {
        let text = value.text();
        for piece in pieces(text, separator) {
            let start = piece.end - text[piece.clone()].trim_start().len();
            let piece = start..start + text[piece].trim().len();
            tape.copy(Kind::Cell, &text[piece.clone()], self.place_in_cell(value, piece));
        }
    }

    /// Lends an empty tape. They are kept, as a cell with a list is too common to allocate for.
    #[inline]
    pub(super) fn with_tape(&mut self, work: impl FnOnce(&mut Self, &mut Tape<'static>)) {
        let mut tape = self.spare_tapes.pop().unwrap_or_default();
        work(self, &mut tape);
        tape.clear();
        self.spare_tapes.push(tape);
    }

    /// Where a part of a cell's text lies in the file. In a workbook, the cell itself.
    #[inline]
    fn place_in_cell(&self, cell: Value<'_>, part: Range<usize>) -> At {
        /// Aligning costs the length of the cell for each part of it.
        const LONGEST_ALIGNED: usize = 4096;
        let start = cell.at().range().start;
        let Some(written) = self.reading.text().and_then(|text| text.get(cell.at().range())) else {
            return cell.at();
        };
        let part = match written.len().checked_sub(cell.text().len()) {
            Some(0) => part,
            Some(2) => part.start + 1..part.end + 1,
            Some(_) if written.len() <= LONGEST_ALIGNED => align(written, cell.text(), part),
            _ => return cell.at(),
        };
        At::bytes(start + part.start..start + part.end)
    }
}

fn starts_with_markup(text: &str) -> bool {
    text.strip_prefix('[').and_then(|inside| inside.split_once(']')).is_some_and(|(tag, rest)| {
        !tag.contains([',', '[', '"', '\'']) && !rest.is_empty() && !rest.starts_with([']', ','])
    })
}

fn has_map(ty: &Type) -> bool {
    let mut found = false;
    ty.visit(&mut |ty| found |= matches!(ty, Type::Map(..)));
    found
}

/// The pieces between separators. Where a piece starts with a bracket, separators inside it do not count.
#[inline]
pub(super) fn pieces(text: &str, separator: char) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let skipped = start + bracketed_len(&text[start..]);
        let end = text.as_bytes()[skipped..]
            .iter()
            .position(|&byte| char::from(byte) == separator)
            .map(|length| skipped + length);
        next = end.map(|end| end + 1);
        Some(start..end.unwrap_or(text.len()))
    })
}

/// How far the text runs to close the bracket that it starts with. 0 if there is no such pair.
#[inline]
fn bracketed_len(text: &str) -> usize {
    if !text.trim_start().starts_with(['[', '{', '(']) {
        return 0;
    }
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' if is_quoted => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            b'[' | b'{' | b'(' if !is_quoted => depth += 1,
            b']' | b'}' | b')' if !is_quoted && depth == 1 => return at + 1,
            b']' | b'}' | b')' if !is_quoted => depth -= 1,
            _ => {}
        }
    }
    0
}
