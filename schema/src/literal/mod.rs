//! Reads a value of a plain type from text, as the 64 bits that the compiler keeps it in.

mod decimal;
mod limits;
mod regional;
mod time;
mod units;

pub use decimal::{parse_exact, parse_fixed, parse_integer};
pub use regional::{WrittenDate, number_with};
pub use time::{MICROS_PER_DAY, MICROS_PER_MINUTE, date_from_parts};
pub(crate) use units::is_in_number;
pub use units::{has_unit, quantity};

use datac_loader::{Date, DateTime, Duration, Fixed, Time};

use crate::diagnostic::{Code, Diagnostic, Span, quote};
use crate::model::Plain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LiteralError {
    #[error("it is not written as one")]
    Malformed,
    #[error("it is not a whole number")]
    Fractional,
    #[error("it does not fit")]
    OutOfRange,
    #[error("it is too close to zero")]
    Vanishes,
}

#[inline]
pub fn parse(plain: Plain, text: &str) -> Result<u64, LiteralError> {
    match plain {
        Plain::Bool => parse_bool(text).map(u64::from).ok_or(LiteralError::Malformed),
        Plain::Int(int) => {
            let value = parse_integer(text)?;
            if int.range().contains(&value) { Ok(value as u64) } else { Err(LiteralError::OutOfRange) }
        }
        Plain::F32 => parse_float::<f32>(text).map(f64::to_bits),
        Plain::F64 => parse_float::<f64>(text).map(f64::to_bits),
        Plain::Fixed => parse_fixed(text).map(|bits| bits as u64),
        Plain::Time => time::parse_time(text).map(|micros| micros as u64),
        Plain::Duration => time::parse_duration(text).map(|micros| micros as u64),
        Plain::Date => time::parse_date(text).map(|days| days as u64),
        Plain::DateTime => time::parse_datetime(text).map(|micros| micros as u64),
    }
}

#[inline]
pub fn parse_bool(text: &str) -> Option<bool> {
    let is_any = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_any(["true", "yes", "1"]) { Some(true) } else { is_any(["false", "no", "0"]).then_some(false) }
}

/// Rounds once, at the field's own width. An `f32` is then widened, which is exact.
#[inline]
fn parse_float<F: fast_float2::FastFloat + Into<f64>>(text: &str) -> Result<f64, LiteralError> {
    let has_digit =
        |text: &str, digits: std::ops::RangeInclusive<u8>| text.bytes().any(|byte| digits.contains(&byte));
    let value: f64 = match fast_float2::parse::<F, _>(text) {
        Ok(value) => value.into(),
        Err(_) => {
            let plain =
                decimal::without_separators(text).or_else(|| Some(parse_integer(text).ok()?.to_string()));
            plain
                .and_then(|text| fast_float2::parse::<F, _>(text).ok())
                .ok_or(LiteralError::Malformed)?
                .into()
        }
    };
    if !value.is_finite() {
        return Err(if has_digit(text, b'0'..=b'9') {
            LiteralError::OutOfRange
        } else {
            LiteralError::Malformed
        });
    }
    if value == 0.0 && has_digit(text.split(['e', 'E']).next().unwrap_or(text), b'1'..=b'9') {
        return Err(LiteralError::Vanishes);
    }
    Ok(value)
}

/// The value as a source would write it.
pub fn display(plain: Plain, bits: u64) -> String {
    let signed = bits as i64;
    match plain {
        Plain::Bool => (bits != 0).to_string(),
        Plain::Int(int) => int.widen(bits).to_string(),
        Plain::F32 => (f64::from_bits(bits) as f32).to_string(),
        Plain::F64 => f64::from_bits(bits).to_string(),
        Plain::Fixed => Fixed::from_bits(signed).to_string(),
        Plain::Time => Time::from_micros(signed).to_string(),
        Plain::Duration => Duration::from_micros(signed).to_string(),
        Plain::Date => Date::from_unix_days(signed as i32).to_string(),
        Plain::DateTime => DateTime::from_unix_micros(signed).to_string(),
    }
}

/// What a value of the type looks like, to follow "expected".
pub fn expectation(plain: Plain) -> &'static str {
    match plain {
        Plain::Bool => "true or false",
        Plain::Int(_) => "a whole number",
        Plain::F32 | Plain::F64 | Plain::Fixed => "a number",
        Plain::Time => "a time such as `06:30`",
        Plain::Duration => "a duration such as `1h30m` or `180ms`",
        Plain::Date => "a date such as `2026-03-04`",
        Plain::DateTime => "a date and time such as `2026-03-04T18:00:00Z`",
    }
}

pub fn diagnose(plain: Plain, text: &str, error: LiteralError, span: Span) -> Diagnostic {
    let (found, name) = (quote(text), plain.name());
    match error {
        LiteralError::Malformed | LiteralError::Fractional => {
            let help = (plain == Plain::Duration && parse_fixed(text).is_ok())
                .then(|| format!("give it a unit, as in `{text}s` or `{text}ms`"));
            let message = format!("expected {}, found {found}", expectation(plain));
            Diagnostic::error(Code::WrongType, span, message).maybe_help(help)
        }
        LiteralError::Vanishes => {
            Diagnostic::error(Code::OutOfRange, span, format!("{found} is too close to zero for `{name}`"))
        }
        LiteralError::OutOfRange => {
            let range = match plain {
                Plain::Int(int) => Some(format!("{} to {}", int.range().start(), int.range().end())),
                Plain::Fixed => Some("-2147483648 to just under 2147483648".to_owned()),
                Plain::Time => Some("00:00 to 47:59".to_owned()),
                Plain::Date | Plain::DateTime => {
                    Some("the days of the calendar from year 0 to 9999".to_owned())
                }
                _ => None,
            };
            Diagnostic::error(Code::OutOfRange, span, format!("{found} does not fit in `{name}`"))
                .maybe_help(range.map(|range| format!("`{name}` holds {range}")))
        }
    }
}
