//! Reads the cells of an xlsx sheet, and the strings that they share.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use calamine::{Data, Dimensions, ExcelDateTime, ExcelDateTimeType};
use quick_xml::events::BytesStart;

use super::styles::{Meaning, Style};
use super::xml::{Tag, Xml, attribute, attributes, is_on, name_of};
use super::{Form, damaged, too_much_text, values};
use crate::sparse::{Held, Look};
use crate::{At, Position, ReadError, ReadResult};

#[derive(Default)]
pub(super) struct SharedStrings {
    text: String,
    /// Where each ends, and whether some of it is struck out.
    ends: Vec<(u32, bool)>,
}

impl SharedStrings {
    pub(super) fn read(text: &str) -> ReadResult<Self> {
        let (mut xml, mut strings) = (Xml::new(text), Self::default());
        while let Some(tag) = xml.next_open()? {
            if name_of(&tag) == "si" {
                let (text, is_struck) = rich_text(&mut xml)?;
                strings.text.push_str(&values::trimmed(&text));
                strings.ends.push((strings.text.len() as u32, is_struck));
            }
        }
        Ok(strings)
    }

    pub(super) fn joined(pieces: Vec<Self>) -> Self {
        let mut all = Self::default();
        for Self { text, ends } in pieces {
            let start = all.text.len() as u32;
            all.ends.extend(ends.into_iter().map(|(end, is_struck)| (start + end, is_struck)));
            all.text.push_str(&text);
        }
        all
    }

    fn get(&self, number: usize) -> Option<(&str, bool)> {
        let &(end, is_struck) = self.ends.get(number)?;
        let start = number.checked_sub(1).map_or(0, |before| self.ends[before].0);
        Some((&self.text[start as usize..end as usize], is_struck))
    }
}

/// The text of the element that is open, with its runs joined, and whether one of them is struck out.
#[inline]
fn rich_text<'x>(xml: &mut Xml<'x>) -> ReadResult<(Cow<'x, str>, bool)> {
    let (mut text, mut is_struck, mut depth) = (Cow::Borrowed(""), false, 1_usize);
    while depth > 0 {
        let Some(tag) = xml.child()? else {
            depth -= 1;
            continue;
        };
        match name_of(&tag) {
            "t" => {
                let run = xml.text()?;
                let bare = run.trim_matches([' ', '\t', '\r', '\n']);
                let is_whole =
                    bare.len() == run.len() || attribute(&tag, "space").as_deref() == Some("preserve");
                text += unescaped(if is_whole { run } else { bare.to_owned().into() });
            }
            // It says how to pronounce the text.
            "rPh" => xml.skip()?,
            name => (is_struck, depth) = (is_struck || name == "strike" && is_on(&tag, "val"), depth + 1),
        }
    }
    Ok((text, is_struck))
}

/// `_x000D_` stands for a UTF-16 unit.
#[inline]
fn unescaped(text: Cow<'_, str>) -> Cow<'_, str> {
    if !text.as_bytes().windows(2).any(|pair| pair == b"_x") {
        return text;
    }
    let (mut rest, mut units) = (&*text, Vec::new());
    while let Some(first) = rest.chars().next() {
        let digits = rest.strip_prefix("_x").and_then(|after| after.get(..5)?.strip_suffix('_'));
        let unit =
            digits.filter(|digits| !digits.starts_with('+')).and_then(|it| u16::from_str_radix(it, 16).ok());
        match unit {
            Some(unit) => units.push(unit),
            None => units.extend_from_slice(first.encode_utf16(&mut [0; 2])),
        }
        rest = &rest[unit.map_or(first.len_utf8(), |_| 7)..];
    }
    String::from_utf16_lossy(&units).into()
}

/// `C14`
#[inline]
fn position_of(name: &str) -> ReadResult<Position> {
    let parse = || {
        let (letters, digits) = name.split_at(name.bytes().take_while(u8::is_ascii_alphabetic).count());
        let add = |column: u32, letter: u8| column.checked_mul(26)?.checked_add(u32::from(letter & 0x1F));
        let column = letters.bytes().try_fold(0, add)?.checked_sub(1)?;
        Some(Position { row: digits.parse::<u32>().ok()?.checked_sub(1)?, column })
    };
    parse().ok_or_else(|| damaged("a cell has no proper address"))
}

/// A cell as its XML has it.
#[derive(Default)]
struct Written<'x> {
    position: Option<Position>,
    style: Option<u32>,
    kind: Cow<'x, str>,
    value: Option<Cow<'x, str>>,
    /// With whether some of it is struck out.
    inline: Option<(Cow<'x, str>, bool)>,
    formula: Option<Cow<'x, str>>,
}

fn any_cell<'x>(tag: &BytesStart<'_>, xml: &mut Xml<'x>) -> ReadResult<Written<'x>> {
    let mut cell = Written::default();
    for found in attributes(tag) {
        match found? {
            ("r", found) => cell.position = Some(position_of(&found.value)?),
            ("s", found) => cell.style = found.value.parse().ok(),
            ("t", found) => cell.kind = found.value.into_owned().into(),
            _ => {}
        }
    }
    while let Some(inner) = xml.child()? {
        match name_of(&inner) {
            "v" => cell.value = Some(xml.text()?),
            "is" => cell.inline = Some(rich_text(xml)?),
            "f" => cell.formula = Some(xml.text()?),
            _ => xml.skip()?,
        }
    }
    Ok(cell)
}

/// The same, several times as fast, for a cell with no formula that is written as the usual programs do it.
#[inline]
fn plain_cell(text: &str) -> Option<(Written<'_>, &str)> {
    #[inline(always)]
    fn until(text: &str, end: u8) -> Option<(&str, &str)> {
        text.split_at_checked(text.bytes().position(|byte| byte == end || matches!(byte, b'&' | b'\r'))?)
    }
    let (address, mut rest) = until(text.strip_prefix("<c r=\"")?, b'"')?;
    let mut cell = Written { position: Some(position_of(address).ok()?), ..Written::default() };
    if let Some((style, after)) = rest.strip_prefix("\" s=\"").and_then(|after| until(after, b'"')) {
        (cell.style, rest) = (style.parse().ok(), after);
    }
    if let Some((kind, after)) = rest.strip_prefix("\" t=\"").and_then(|after| until(after, b'"')) {
        (cell.kind, rest) = (kind.into(), after);
    }
    if let Some(after) = rest.strip_prefix("\"><v>") {
        let (value, after) = until(after, b'<')?;
        return Some((Written { value: Some(value.into()), ..cell }, after.strip_prefix("</v></c>")?));
    }
    if let Some(after) = rest.strip_prefix("\"/>") {
        return Some((cell, after));
    }
    let (text, after) = until(rest.strip_prefix("\"><is><t>")?, b'<')?;
    let inline = Some((unescaped(text.trim_matches([' ', '\t', '\n']).into()), false));
    Some((Written { inline, ..cell }, after.strip_prefix("</t></is></c>")?))
}

pub(super) struct CellReader<'a> {
    pub(super) strings: &'a SharedStrings,
    pub(super) styles: &'a [Style],
    pub(super) counts_from_1904: bool,
    /// How much more text the sheet may hold. Cells that share a long string would add up to any amount.
    pub(super) room: AtomicUsize,
}

/// Some of a sheet.
pub(super) struct Piece {
    pub(super) text: String,
    pub(super) cells: Vec<Held>,
    pub(super) merges: Vec<Dimensions>,
    /// No cell's place depends on how many rows came before this piece.
    pub(super) numbers_its_rows: bool,
    /// It has the end of the sheet.
    pub(super) is_closed: bool,
}

impl CellReader<'_> {
    pub(super) fn read(&self, text: &str) -> ReadResult<Piece> {
        // Some tools leave a comment or padding after it.
        let is_end =
            |tag: &str| tag.split(['>', ' ', '\n']).next().is_some_and(|it| it.ends_with("worksheet"));
        let is_closed = text.rsplit_once("</").is_some_and(|(_, last)| is_end(last));
        let cells = Vec::with_capacity(text.len().min(1 << 20) / 32);
        let mut piece =
            Piece { text: String::new(), cells, merges: Vec::new(), numbers_its_rows: true, is_closed };
        let (mut xml, mut last_row, mut counted) = (Xml::new(text), None, 0);
        while let Some(tag) = xml.next()? {
            let Tag::Open(tag) = tag else { continue };
            match name_of(&tag) {
                "row" => {
                    let number =
                        attribute(&tag, "r").map(|number| position_of(&format!("A{number}"))).transpose()?;
                    piece.numbers_its_rows &= number.is_some() || last_row.is_some();
                    let row =
                        number.map_or(last_row.map_or(0, |last: u32| last.saturating_add(1)), |at| at.row);
                    let mut next = Position { row: *last_row.insert(row), column: 0 };
                    loop {
                        let cell = match xml.shortcut(plain_cell) {
                            Some(cell) => cell,
                            None => match xml.child()? {
                                Some(tag) if name_of(&tag) == "c" => any_cell(&tag, &mut xml)?,
                                Some(_) => {
                                    xml.skip()?;
                                    continue;
                                }
                                None => break,
                            },
                        };
                        self.add(cell, &mut next, &mut piece)?;
                        if piece.text.len() - counted > 4096 {
                            self.take_room(
                                piece.text.len() - std::mem::replace(&mut counted, piece.text.len()),
                            )?;
                        }
                    }
                }
                "mergeCell" if let Some(area) = attribute(&tag, "ref") => {
                    let (start, end) = area.split_once(':').unwrap_or((&area, &area));
                    let (start, end) = (position_of(start)?, position_of(end)?);
                    piece
                        .merges
                        .push(Dimensions { start: (start.row, start.column), end: (end.row, end.column) });
                }
                _ => {}
            }
        }
        Ok(piece)
    }

    fn take_room(&self, bytes: usize) -> ReadResult {
        let taken =
            self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(bytes));
        taken.map(drop).map_err(|_| too_much_text())
    }

    #[inline]
    fn add(&self, cell: Written<'_>, next: &mut Position, piece: &mut Piece) -> ReadResult {
        let Written { position, style: style_number, kind, value, inline, formula } = cell;
        let position = position.unwrap_or(*next);
        next.column = position.column.saturating_add(1);
        let (style, mut is_struck) =
            (style_number.and_then(|number| self.styles.get(number as usize)), false);
        let value = match (inline, value) {
            (Some((text, has_strike)), _) => {
                is_struck = has_strike;
                Some((
                    Form::Text,
                    if values::is_trimmed(&text) { text } else { values::trimmed(&text).into() },
                ))
            }
            (_, Some(written)) if !matches!(&*kind, "inlineStr" | "is") => self
                .value(&kind, written, style, &mut is_struck)
                .map_err(|error| Box::new(ReadError { at: At::cell(position), ..*error }))?,
            _ => None,
        };
        let unsaved =
            |formula: Cow<'_, str>| values::unsaved(if formula.is_empty() { "…" } else { &formula });
        if let Some((form, text)) =
            value.or_else(|| formula.map(unsaved).map(|(form, text)| (form, text.into())))
        {
            let shown =
                style_number.filter(|_| form == Form::Number && style.is_some_and(|it| it.format.is_some()));
            let is_struck = is_struck || style.is_some_and(|style| style.is_struck);
            let held = || Held::new(position, At::cell(position), &text, &mut piece.text);
            piece.cells.extend(
                (!text.is_empty())
                    .then(held)
                    .map(|held| Held { look: Look::new(form, shown, is_struck), ..held }),
            );
        }
        Ok(())
    }

    /// `None` where no value is saved, which for a formula is not the same as empty text.
    #[inline]
    fn value<'t>(
        &'t self,
        kind: &str,
        written: Cow<'t, str>,
        style: Option<&Style>,
        is_struck: &mut bool,
    ) -> ReadResult<Option<(Form, Cow<'t, str>)>> {
        let (bare, meaning) = (written.trim_ascii(), style.map_or(Meaning::Number, |style| style.meaning));
        let data = match kind {
            "str" => Data::String(unescaped(written).into()),
            _ if bare.is_empty() => return Ok(None),
            "s" => {
                let (text, has_strike) = bare
                    .parse()
                    .ok()
                    .and_then(|number| self.strings.get(number))
                    .ok_or_else(|| damaged("a cell's text is missing"))?;
                *is_struck = has_strike;
                return Ok(Some((Form::Text, text.into())));
            }
            "" | "n" if meaning == Meaning::Number && values::is_as_shown(&written) => {
                return Ok(Some((Form::Number, written)));
            }
            "" | "n" => match (bare.parse::<f64>(), meaning) {
                (Ok(number), Meaning::Number) => Data::Float(number),
                (Ok(days), _) => {
                    let kind = if meaning == Meaning::Date {
                        ExcelDateTimeType::DateTime
                    } else {
                        ExcelDateTimeType::TimeDelta
                    };
                    Data::DateTime(ExcelDateTime::new(days, kind, self.counts_from_1904))
                }
                (Err(_), _) if kind.is_empty() => Data::String(written.into()),
                (Err(_), _) => return Err(damaged("a number cell holds no number")),
            },
            "b" if bare == "1" || bare.eq_ignore_ascii_case("true") => {
                return Ok(Some((Form::Text, "TRUE".into())));
            }
            "b" if bare == "0" || bare.eq_ignore_ascii_case("false") => {
                return Ok(Some((Form::Text, "FALSE".into())));
            }
            "e" => return Ok(Some((Form::Error, written))),
            "d" => Data::DateTimeIso(written.into()),
            _ => return Err(damaged("a cell is of no known kind")),
        };
        let (form, text) = values::text_of(&data);
        Ok(Some((form, text.into())))
    }
}
