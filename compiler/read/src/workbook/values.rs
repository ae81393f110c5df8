//! A workbook's typed cells as the text that a designer sees in them.

use calamine::{Data, ExcelDateTime};

use crate::sparse::Form;

/// Whether a text is an error as some spreadsheet writes it, in any language: `#REF!`, `#N/A`, `Err:502`.
pub fn is_spreadsheet_error(text: &str) -> bool {
    let Some(name) = text.strip_prefix('#') else {
        return text.strip_prefix("Err:5").is_some_and(|code| code.len() == 2 && code.parse::<u8>().is_ok());
    };
    let is_shouted = |word: &str| {
        word.chars().all(|letter| letter.is_uppercase() || "/0¡¿".contains(letter))
            && word.contains(char::is_uppercase)
    };
    match name.strip_suffix(['!', '?']) {
        Some(word) => is_shouted(word) && word.chars().count() > 2,
        None => {
            ["NV", "YOK", "HIÁNYZIK", "GETTING_DATA"].contains(&name)
                || is_shouted(name) && name.chars().count() == 3 && name.contains('/')
        }
    }
}

pub(super) fn unsaved(formula: &str) -> (Form, String) {
    (Form::Unsaved, format!("={formula}"))
}

/// Whether [`trimmed`] would leave it as it is.
#[inline]
pub(super) fn is_trimmed(text: &str) -> bool {
    !text.starts_with([' ', '\t']) && !text.ends_with([' ', '\t']) && !text.as_bytes().contains(&b'\r')
}

/// Whether [`number`] would give this very text for the number that it spells.
#[inline]
pub(super) fn is_as_shown(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let (whole, fraction) = digits.split_at(digits.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let is_fraction = |digits: &[u8]| {
        digits.iter().all(u8::is_ascii_digit) && digits.last().is_some_and(|&last| last != b'0')
    };
    digits.len() <= 15
        && text != "-0"
        && matches!(whole, [_] | [b'1'..=b'9', ..])
        && (fraction.is_empty() || fraction.strip_prefix(b".").is_some_and(is_fraction))
}

pub(super) fn trimmed(text: &str) -> String {
    crate::text::with_plain_line_ends(text.trim_matches([' ', '\t']).to_owned())
}

pub(super) fn text_of(value: &Data) -> (Form, String) {
    match value {
        Data::Empty => (Form::Text, String::new()),
        Data::String(text) => (Form::Text, trimmed(text)),
        Data::Bool(value) => (Form::Text, if *value { "TRUE" } else { "FALSE" }.to_owned()),
        Data::Int(value) => number(*value as f64),
        Data::Float(value) => number(*value),
        Data::DateTime(value) => date_or_clock(value),
        Data::DateTimeIso(text) if text.contains('-') => (Form::Date, text.clone()),
        Data::DateTimeIso(text) => (Form::Clock, text.clone()),
        Data::DurationIso(text) => (Form::Clock, iso_seconds(text).map_or_else(|| text.clone(), clock)),
        Data::Error(error) => (Form::Error, error.to_string()),
    }
}

/// A spreadsheet shows 15 digits. Those after them are the noise of its binary arithmetic.
fn number(value: f64) -> (Form, String) {
    if value.abs() >= 1e15 {
        return (Form::LongNumber, value.to_string());
    }
    let shown = if value.fract() == 0.0 { value } else { format!("{value:.14e}").parse().unwrap_or(value) };
    (Form::Number, (shown + 0.0).to_string())
}

/// A time is stored as a part of a day, so 25:30 looks like a date at the very start of the calendar.
fn date_or_clock(value: &ExcelDateTime) -> (Form, String) {
    /// The day after 9999-12-31.
    const END_OF_CALENDAR: f64 = 2_958_466.0;
    let days = value.as_f64();
    if value.is_duration() || days < 2.0 {
        return (Form::Clock, clock(days * 86_400.0));
    }
    if !(..END_OF_CALENDAR).contains(&days) {
        return number(days);
    }
    let (year, month, day, hour, minute, second, milli) = value.to_ymd_hms_milli();
    let time = match (hour, minute, second, milli) {
        (0, 0, 0, 0) => String::new(),
        (.., 0) => format!("T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    };
    (Form::Date, format!("{year:04}-{month:02}-{day:02}{time}"))
}

fn clock(seconds: f64) -> String {
    let (sign, millis) = (if seconds < 0.0 { "-" } else { "" }, (seconds.abs() * 1000.0).round() as u64);
    let fraction = if millis % 1000 == 0 { String::new() } else { format!(".{:03}", millis % 1000) };
    format!("{sign}{:02}:{:02}:{:02}{fraction}", millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60)
}

/// `PT25H30M00S`, as ods writes a time.
fn iso_seconds(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let (days, time) = text.strip_prefix('P')?.split_once('T')?;
    let mut seconds =
        if days.is_empty() { 0.0 } else { days.strip_suffix('D')?.parse::<f64>().ok()? * 86_400.0 };
    for amount in time.split_inclusive(['H', 'M', 'S']) {
        let (count, unit) = [('H', 3600.0), ('M', 60.0), ('S', 1.0)]
            .into_iter()
            .find_map(|(mark, unit)| Some((amount.strip_suffix(mark)?, unit)))?;
        seconds += count.parse::<f64>().ok()? * unit;
    }
    Some(sign * seconds)
}
