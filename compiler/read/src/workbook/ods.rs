//! What calamine does not tell of an ods file, or tells wrongly, and whether its sheets fit in memory.

use calamine::Dimensions;
use foldhash::{HashMap, HashSet};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::xml::entity;
use super::{MAX_CELLS, damaged};
use crate::{At, Position, ReadError, ReadResult};

#[derive(Clone, Default)]
pub(super) struct Survey {
    pub(super) merges: Vec<Dimensions>,
    /// What a number shows in its place, and whether some of a cell is struck out.
    pub(super) looks: HashMap<Position, (Option<Box<str>>, bool)>,
    /// The text of each cell that calamine misreads: one with a drawing in it, or a formula that gives "".
    pub(super) texts: HashMap<Position, String>,
}

/// One for each sheet. calamine fills in all the blank cells between a sheet's values, so those count
/// towards the limit here.
pub(super) fn survey(content: &[u8]) -> ReadResult<Vec<Survey>> {
    let mut sheets: Vec<Survey> = Vec::new();
    let (mut row, mut repeats, mut column) = (0_u32, 0, 0_u32);
    let (mut width, mut area, mut earlier_area) = (0, 0, 0);
    let (mut style, mut struck_styles) = (String::new(), HashSet::default());
    let mut reader = Reader::from_reader(content);
    // As lenient as calamine, which reads the same text next.
    reader.config_mut().check_end_names = false;
    loop {
        let (tag, has_body) = &match reader.read_event().map_err(damaged)? {
            Event::Start(tag) => (tag, true),
            Event::Empty(tag) => (tag, false),
            Event::Eof => return Ok(sheets),
            _ => continue,
        };
        match tag.name().0 {
            "style:style" => style = attribute(tag, "style:name").unwrap_or_default(),
            "style:text-properties"
                if attribute(tag, "style:text-line-through-style").is_some_and(|line| line != "none") =>
            {
                struck_styles.insert(style.clone());
            }
            "table:table" => {
                sheets.push(Survey::default());
                (row, repeats, width, area, earlier_area) = (0, 0, 0, 0, earlier_area + area);
            }
            "table:table-row" => {
                (row, repeats, column) =
                    (row.saturating_add(repeats), count(tag, "table:number-rows-repeated"), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let number = sheets.len();
                let Some(sheet) = sheets.last_mut() else { continue };
                let spans =
                    (count(tag, "table:number-rows-spanned"), count(tag, "table:number-columns-spanned"));
                if spans != (1, 1) {
                    let end = (row.saturating_add(spans.0 - 1), column.saturating_add(spans.1 - 1));
                    sheet.merges.push(Dimensions { start: (row, column), end });
                }
                let columns = column..column.saturating_add(count(tag, "table:number-columns-repeated"));
                column = columns.end;
                if !has_value(tag) {
                    continue;
                }
                let rows = row..row.saturating_add(repeats);
                width = column.max(width);
                area = u64::from(rows.end) * u64::from(width);
                if area.saturating_add(earlier_area) > MAX_CELLS as u64 {
                    return Err(too_wide(number, rows.end, column));
                }
                if *has_body {
                    let body = Body::read(&mut reader, tag, &struck_styles)?;
                    body.note(
                        tag,
                        rows.flat_map(|row| columns.clone().map(move |column| (row, column).into())),
                        sheet,
                    );
                }
            }
            _ => {}
        }
    }
}

/// What is inside a cell's element.
#[derive(Default)]
struct Body {
    text: String,
    paragraphs: usize,
    has_drawing: bool,
    is_struck: bool,
}

impl Body {
    fn read(
        reader: &mut Reader<&[u8]>,
        cell: &BytesStart<'_>,
        struck_styles: &HashSet<String>,
    ) -> ReadResult<Self> {
        /// More spaces than a cell can hold.
        const MOST_SPACES: u32 = 32_768;
        let is_struck = |tag: &BytesStart<'_>, name| {
            !struck_styles.is_empty()
                && attribute(tag, name).is_some_and(|style| struck_styles.contains(&style))
        };
        let (mut body, mut depth) =
            (Self { is_struck: is_struck(cell, "table:style-name"), ..Self::default() }, 0);
        loop {
            let event = reader.read_event().map_err(damaged)?;
            match &event {
                Event::Start(tag)
                    if tag.name().0.starts_with("draw:") || tag.name().0 == "office:annotation" =>
                {
                    body.has_drawing |= tag.name().0.starts_with("draw:");
                    reader.read_to_end(tag.name()).map_err(damaged)?;
                }
                Event::Start(tag) | Event::Empty(tag) => {
                    depth += usize::from(matches!(event, Event::Start(_)));
                    body.is_struck |= is_struck(tag, "text:style-name");
                    match tag.name().0 {
                        "text:p" => {
                            body.text.push_str(if body.paragraphs > 0 { "\n" } else { "" });
                            body.paragraphs += 1;
                        }
                        "text:line-break" => body.text.push('\n'),
                        "text:tab" => body.text.push('\t'),
                        "text:s" if body.text.len() < MOST_SPACES as usize => {
                            body.text.push_str(&" ".repeat(count(tag, "text:c").min(MOST_SPACES) as usize))
                        }
                        _ => {}
                    }
                }
                Event::End(_) if depth > 0 => depth -= 1,
                Event::End(_) | Event::Eof => return Ok(body),
                _ if depth > 0 => push_text(&event, &mut body.text),
                _ => {}
            }
        }
    }

    fn note(self, cell: &BytesStart<'_>, positions: impl Iterator<Item = Position>, sheet: &mut Survey) {
        let (text, number) = (super::values::trimmed(&self.text), attribute(cell, "office:value"));
        let kind = attribute(cell, "office:value-type");
        let is_misread = match kind.as_deref() {
            None => self.paragraphs > 0 && text.is_empty(),
            Some(kind) => kind == "string" && (self.has_drawing || self.paragraphs > 0 && text.is_empty()),
        };
        let shown =
            number.filter(|number| self.paragraphs > 0 && *number != text).map(|_| text.as_str().into());
        let look = (shown, self.is_struck);
        for at in positions.take_while(|_| is_misread || look.1 || look.0.is_some()) {
            sheet.texts.extend(is_misread.then(|| (at, text.clone())));
            sheet.looks.insert(at, look.clone());
        }
    }
}

fn too_wide(sheet: usize, row: u32, column: u32) -> Box<ReadError> {
    let message = format!(
        "the workbook spans more than {MAX_CELLS} cells: sheet {sheet} has a value in row {row}, column {column}"
    );
    ReadError::limit(At::default(), message)
        .help("clear that cell if it is a stray one, or save the file as xlsx")
}

fn has_value(cell: &BytesStart<'_>) -> bool {
    let is_value =
        |name: &str| name == "table:formula" || name.starts_with("office:") && name.contains("value");
    cell.attributes().with_checks(false).flatten().any(|attribute| is_value(attribute.key.0))
}

fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let attribute = tag.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// An attribute that counts something, and is 1 if absent.
fn count(tag: &BytesStart<'_>, name: &str) -> u32 {
    let value = attribute(tag, name).unwrap_or_default();
    let digits = value.trim().trim_start_matches('+').chars().map_while(|digit| digit.to_digit(10));
    digits.fold(0, |count: u32, digit| count.saturating_mul(10).saturating_add(digit)).max(1)
}

/// Adds the characters of an event that is text or an entity.
fn push_text(event: &Event<'_>, text: &mut String) {
    match event {
        Event::Text(piece) => text.push_str(piece),
        Event::GeneralRef(name) => text.push_str(&entity(name).unwrap_or_default()),
        _ => {}
    }
}
