//! How a cell looks to its designer, where that is not what it holds.

use std::io::Cursor;

use calamine::{Reader as _, Style, Xlsx};
use foldhash::{HashMap, HashSet};
use quick_xml::Reader;
use quick_xml::events::Event;

use super::{Form, Sheet};
use crate::Position;

#[derive(Clone, Default)]
pub(super) struct Look {
    /// A number, as its format shows it.
    pub(super) shown: Option<Box<str>>,
    /// Some of it, or all.
    pub(super) is_struck: bool,
}

pub(super) type Looks = HashMap<Position, Look>;

pub(super) fn is_struck(style: &Style) -> bool {
    style.font.as_ref().is_some_and(|font| font.strikethrough)
}

/// Its format, unless that shows the number as it is, alone or beside other text.
pub(super) fn number_format(style: &Style) -> Option<&str> {
    let format = style.number_format.as_ref()?;
    let code = format.format_id.and_then(ssfmt::format_code_from_id).unwrap_or(&format.format_code);
    (!matches!(code, "" | "@") && !code.to_ascii_lowercase().contains("general")).then_some(code)
}

/// It reads the sheet again, as calamine gives either a cell's style or its formula. `None` for a file that
/// cannot be read, which has been reported.
pub(super) fn of_xlsx(bytes: &[u8], sheet: &Sheet<'_>) -> Option<Looks> {
    let mut book = Xlsx::new(Cursor::new(bytes)).ok()?;
    let mut cells = book.worksheet_cells_reader(&sheet.name).ok()?;
    let parse = |style| number_format(style).and_then(|code| ssfmt::NumberFormat::parse(code).ok());
    let styles: Vec<_> = cells.styles().iter().map(|style| (parse(style), is_struck(style))).collect();
    let (mut looks, options) = (Looks::default(), ssfmt::FormatOptions::default());
    while let Some((row, column, style)) = cells.next_style_id().ok()? {
        let Some(((at, form, text), (format, is_struck))) =
            sheet.cell((row, column).into()).zip(styles.get(style))
        else {
            continue;
        };
        let number = text.parse().ok().filter(|_| *form == Form::Number);
        let shown =
            format.as_ref().zip(number).map(|(format, number)| format.format(number, &options).trim().into());
        if shown.is_some() || *is_struck {
            looks.insert(*at, Look { shown, is_struck: *is_struck });
        }
    }
    Some(looks)
}

/// The texts that are struck out in part. calamine joins a text's runs and does not say which text a cell has.
pub(super) fn struck_texts(parts: &[Vec<u8>]) -> HashSet<String> {
    let mut texts = HashSet::default();
    for part in parts {
        let mut reader = Reader::from_reader(&part[..]);
        let (mut text, mut is_in_text, mut has_strike) = (String::new(), false, false);
        while let Some(event) = reader.read_event().ok().filter(|event| *event != Event::Eof) {
            match &event {
                Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                    "si" | "is" => (text, has_strike) = (String::new(), false),
                    "t" => is_in_text = matches!(event, Event::Start(_)),
                    "strike" => {
                        let value = tag.try_get_attribute("val").ok().flatten();
                        has_strike |= value.is_none_or(|value| !matches!(&*value.value, "0" | "false"));
                    }
                    "rPh" => _ = reader.read_to_end(tag.name()),
                    _ => {}
                },
                Event::End(tag) => {
                    is_in_text = false;
                    if has_strike && matches!(tag.local_name().as_ref(), "si" | "is") {
                        texts.insert(super::values::trimmed(&text));
                    }
                }
                _ if is_in_text => push_text(&event, &mut text),
                _ => {}
            }
        }
    }
    texts
}

/// Adds the characters of an event that is text or an entity.
pub(super) fn push_text(event: &Event<'_>, text: &mut String) {
    match event {
        Event::Text(piece) => text.push_str(piece),
        Event::GeneralRef(name) => {
            let name: &str = name;
            text.push_str(&quick_xml::escape::unescape(&format!("&{name};")).unwrap_or_default())
        }
        _ => {}
    }
}
