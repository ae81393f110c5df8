//! Strings that are valid, and that a spreadsheet, an escape or a join of two files has most likely spoiled.

use datac_read::Reader;
use datac_read::workbook::is_spreadsheet_error;
use datac_schema::diagnostic::{Code, Diagnostic, Severity, is_invisible, quote};
use datac_schema::model::{Field, TableId, Type};

use super::Report;
use crate::link::{Linked, LinkedSlot};
use crate::rows::{Segment, State, for_each_value};

/// A string, with what its lints need to know of where it is.
struct Subject<'a> {
    text: &'a str,
    /// It names something, so it is compared with others.
    is_key: bool,
    reader: Option<Reader>,
}

/// A message, and what to do about it.
type Finding = Option<(String, &'static str)>;

type Lint = fn(&Subject<'_>) -> Finding;

const LINTS: [(Code, Lint); 5] = [
    (Code::SpreadsheetError, spreadsheet_error),
    (Code::ShortenedNumber, shortened_number),
    (Code::BackslashEscape, escaped_path),
    (Code::BackslashEscape, escaped_quote),
    (Code::InvisibleCharacter, invisible_character),
];

/// A control character, or the first byte of an invisible one that is not ASCII.
fn may_be_unseen(byte: u8) -> bool {
    (byte < b' ') | matches!(byte, 0x7F | 0xC2 | 0xE2 | 0xEF)
}

fn unseen_characters(text: &str) -> impl Iterator<Item = (usize, char)> {
    const STRIDE: usize = 32;
    let runs = text.as_bytes().chunks(STRIDE).zip((0..).step_by(STRIDE));
    runs.filter(|(bytes, _)| has_any(bytes, may_be_unseen))
        .flat_map(|(bytes, start)| bytes.iter().zip(start..))
        .filter_map(|(&byte, at)| may_be_unseen(byte).then(|| Some((at, text[at..].chars().next()?)))?)
}

/// With no early exit, so that it compiles to vector instructions.
fn has_any(bytes: &[u8], is_wanted: impl Fn(u8) -> bool) -> bool {
    bytes.iter().fold(false, |any, &byte| any | is_wanted(byte))
}

/// Whether any lint could fire on this text or a part of it. Most tables end here, at the speed of memory.
fn may_be_spoiled(text: &str) -> bool {
    let is_odd = |byte: u8| may_be_unseen(byte) | matches!(byte, b'#' | b'+' | b'\\');
    text.as_bytes().chunks(256).any(|bytes| has_any(bytes, is_odd)) || text.contains("Err:")
}

fn spreadsheet_error(subject: &Subject<'_>) -> Finding {
    is_spreadsheet_error(subject.text).then(|| {
        let message =
            format!("{} looks like a spreadsheet's error, and would ship as text", quote(subject.text));
        (message, "mend the formula, and export the sheet again")
    })
}

/// `7.65612E+16`
fn shortened_number(subject: &Subject<'_>) -> Finding {
    let (digits, exponent) = Some(subject.text).filter(|text| text.len() <= 12)?.split_once("E+")?;
    let is_number = digits.replace(',', ".").parse().is_ok_and(|number: f64| (1.0..10.0).contains(&number));
    (is_number && exponent.parse().is_ok_and(|exponent: u8| exponent >= 11)).then(|| {
        let message =
            format!("{} is a long number that has lost its digits in a spreadsheet", quote(subject.text));
        (message, "format the column as Text, and type the value again")
    })
}

/// `"art\tools\axe.png"`, in a format that has escapes.
fn escaped_path(&Subject { text, reader, .. }: &Subject<'_>) -> Finding {
    matches!(reader?, Reader::Documents(_)).then_some(())?;
    let has_extension = text.rsplit_once('.').is_some_and(|(stem, extension)| {
        (2..=6).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && extension.contains(char::is_alphabetic)
            && stem.ends_with(char::is_alphanumeric)
    });
    let has_drive =
        matches!(text.as_bytes(), [_, b':', b'\\' | 0..b' ', next, ..] if next.is_ascii_alphanumeric());
    let signs = [has_extension, !text.contains(' '), text.contains('\\')];
    let looks_like_a_path = has_drive || signs.into_iter().filter(|&sign| sign).count() > 1;
    let is_from_a_path = |&(at, character): &(usize, char)| {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_between_names = after.starts_with(char::is_lowercase)
            && (before.ends_with(char::is_alphanumeric) || has_drive && at == 2);
        match character {
            '\u{7}' | '\u{8}' | '\u{b}' => true,
            '\u{1b}' => after.starts_with(char::is_lowercase),
            '\t' | '\n' | '\r' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => {
                is_between_names && looks_like_a_path
            }
            _ => false,
        }
    };
    let (_, character) = unseen_characters(text).find(is_from_a_path)?;
    let message =
        format!("an escape has made the control character U+{:04X} in {}", u32::from(character), quote(text));
    Some((message, "write a path with `/`, or write `\\\\` for each backslash"))
}

/// `"What is \"that\"?"`, in CSV.
fn escaped_quote(&Subject { text, reader, .. }: &Subject<'_>) -> Finding {
    (matches!(reader?, Reader::Delimited(_)) && text.starts_with('"') && text.contains("\\\"")).then(|| {
        let message = "CSV has no backslash escapes, so this keeps its backslashes and its outer quotes";
        (message.to_owned(), "write `\"\"` for a quote inside a quoted cell")
    })
}

fn invisible_character(&Subject { text, is_key, .. }: &Subject<'_>) -> Finding {
    let is_stray = |&(at, character): &(usize, char)| match character {
        '\0' | '\u{4}' | '\u{1a}' | '\u{feff}' => true,
        // Some scripts, and emoji, are spelled with joiners.
        '\u{200c}' | '\u{200d}' => {
            let beside = [text[..at].chars().last(), text[at..].chars().nth(1)];
            is_key && beside.iter().any(|other| other.is_none_or(|other| other.is_ascii()))
        }
        // Between two lines, it can be seen.
        '\n' | '\r' => is_key && (text[..at].trim().is_empty() || text[at..].trim().is_empty()),
        _ => is_key && is_invisible(character),
    };
    let (_, character) = unseen_characters(text).find(is_stray)?;
    let message = format!("{} has the invisible character U+{:04X} in it", quote(text), u32::from(character));
    Some((message, "type the value again without it"))
}

pub(super) fn check<'db>(report: &mut Report<'db>, table: TableId, rows: &'db Linked) {
    let schema = report.schema;
    let keys = schema[table].key.iter().map(|&position| &schema.row_fields(table)[position]);
    let element_keys: Vec<&String> =
        schema.nested_fields(table).filter_map(|list| list.key.as_ref()).collect();
    let is_key = |field: &Field| {
        field.index
            || keys.clone().any(|key| std::ptr::eq(key, field))
            || element_keys.contains(&&field.name.text)
    };
    let is_shipped = |segment: &Segment| schema.is_kit() && segment.merged.is_none();
    for part in
        rows.parts.iter().filter(|it| !is_shipped(&it.segment) && may_be_spoiled(it.segment.block.all_text()))
    {
        for &index in &part.segment.block.rows {
            for_each_value(
                schema,
                LinkedSlot { owner: part, index },
                schema[table].row,
                &mut |value, ty, field| {
                    match ty {
                        Type::String | Type::Text => {
                            lint(report, value, || *ty == Type::String && is_key(field))
                        }
                        Type::Map(key, _) if **key == Type::String => {
                            value.pairs().for_each(|(key, _)| lint(report, key, || true))
                        }
                        _ => {}
                    }
                    value.state() != State::Default
                },
            );
        }
    }
}

#[inline]
fn lint<'db>(report: &mut Report<'db>, value: LinkedSlot<'db>, is_key: impl Fn() -> bool) {
    if !value.has_value() || value.state() == State::Default || !may_be_spoiled(value.str()) {
        return;
    }
    let origin = value.owner.segment.origin(value.index).0;
    let reader = report.schema[origin.source].options.format_of(&origin.file).map(Reader::of);
    let subject = Subject { text: value.str(), is_key: is_key(), reader };
    if let Some((code, (message, help))) =
        LINTS.iter().find_map(|(code, lint)| Some((*code, lint(&subject)?)))
    {
        let warning = report.error(code, value, message).help(help);
        report.add(Diagnostic { severity: Severity::Warning, ..warning });
    }
}
