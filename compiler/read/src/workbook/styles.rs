//! What an xlsx cell's style says of its value: that it is a date, how it is shown, and that it is struck out.

use foldhash::HashMap;

use super::xml::{Xml, attribute, is_on, name_of};
use crate::ReadResult;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Meaning {
    #[default]
    Number,
    Date,
    /// Its hours may run past a day.
    Duration,
}

#[derive(Default)]
pub(super) struct Style {
    pub(super) meaning: Meaning,
    /// Unless it shows a number as it is, alone or beside other text.
    pub(super) format: Option<String>,
    pub(super) is_struck: bool,
}

/// In the order that cells number them.
pub(super) fn read(text: &str) -> ReadResult<Vec<Style>> {
    let (mut xml, mut codes, mut struck_fonts, mut used) =
        (Xml::new(text), HashMap::default(), Vec::new(), Vec::new());
    while let Some(list) = xml.next_open()? {
        // A conditional format has fonts and number formats of its own.
        let mut depth = usize::from(matches!(name_of(&list), "numFmts" | "fonts" | "cellXfs"));
        while depth > 0 {
            let Some(tag) = xml.child()? else {
                depth -= 1;
                continue;
            };
            // An entry may be given once for a program's own use, and once more for every other reader.
            if matches!(name_of(&tag), "AlternateContent" | "Fallback") {
                depth += 1;
                continue;
            }
            let number = |name| attribute(&tag, name).and_then(|text| text.parse::<u32>().ok());
            let mut is_struck = false;
            while let Some(inner) = xml.child()? {
                is_struck |= name_of(&inner) == "strike" && is_on(&inner, "val");
                xml.skip()?;
            }
            match name_of(&tag) {
                "numFmt" => {
                    codes.extend(number("numFmtId").zip(attribute(&tag, "formatCode").map(String::from)))
                }
                "font" => struck_fonts.push(is_struck),
                "xf" => used.push((number("numFmtId").unwrap_or(0), number("fontId"))),
                _ => {}
            }
        }
    }
    let style = |(id, font): (u32, Option<u32>)| {
        let own = codes.get(&id).map(String::as_str);
        let meaning = match (own, id) {
            (Some(code), _) => meaning_of(code),
            (_, 46) => Meaning::Duration,
            // From 27 on they are the dates of East Asian calendars.
            (_, 14..=22 | 27..=36 | 45 | 47 | 50..=58) => Meaning::Date,
            _ => Meaning::Number,
        };
        // Excel's currency formats differ by country, but all of them group thousands.
        let code = ssfmt::format_code_from_id(id).or(own).or((41..=44).contains(&id).then_some("#,##0"));
        let format =
            code.filter(|code| !matches!(*code, "" | "@") && !code.to_ascii_lowercase().contains("general"));
        let is_struck = font.is_some_and(|font| struck_fonts.get(font as usize) == Some(&true));
        Style { meaning, format: format.map(String::from), is_struck }
    };
    Ok(used.into_iter().map(style).collect())
}

/// By the first letter of a date or a time in the format's first section, outside quotes and brackets.
fn meaning_of(code: &str) -> Meaning {
    let code = code.to_ascii_lowercase();
    let mut rest = code.as_str();
    while let Some(first) = rest.chars().next().filter(|&first| first != ';') {
        let after = &rest[first.len_utf8()..];
        let until = |end: char| after.split_once(end).unwrap_or((after, ""));
        rest = match first {
            '"' => until('"').1,
            '\\' | '_' | '*' => &after[after.ceil_char_boundary(1)..],
            '[' => match until(']') {
                (unit, _)
                    if ['h', 'm', 's']
                        .iter()
                        .any(|&it| !unit.is_empty() && unit.trim_matches(it).is_empty()) =>
                {
                    return Meaning::Duration;
                }
                (_, later) => later,
            },
            'g' if let Some(later) = rest.strip_prefix("general") => later,
            'e' if after.starts_with(['+', '-']) => after,
            'y' | 'm' | 'd' | 'h' | 's' | 'b' | 'e' | 'g' => return Meaning::Date,
            'a' if after.starts_with("/p") || after.starts_with("aa") => return Meaning::Date,
            _ => after,
        };
    }
    Meaning::Number
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_with_alternatives_counts_once() {
        let wrapped = |entry: &str| {
            format!(
                "<mc:AlternateContent><mc:Choice>{entry}</mc:Choice><mc:Fallback>{entry}</mc:Fallback></mc:AlternateContent>"
            )
        };
        let (font, plain) = (wrapped("<font/>"), wrapped("<xf/>"));
        let fonts = format!("<fonts>{font}<font><strike/></font></fonts>");
        let styles = read(&format!("{fonts}<cellXfs>{plain}{plain}<xf numFmtId='14' fontId='1'/></cellXfs>"))
            .ok()
            .unwrap();
        assert_eq!(styles.len(), 3);
        assert!(matches!(styles[2].meaning, Meaning::Date) && styles[2].is_struck);
    }
}
