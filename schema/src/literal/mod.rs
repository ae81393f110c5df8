//! Reads a value of a plain type from text, as the 64 bits that the compiler keeps it in.

mod decimal;
mod regional;
mod time;

pub use decimal::{parse_fixed, parse_integer};
pub use regional::{WrittenDate, number_with};
pub use time::{MICROS_PER_DAY, MICROS_PER_MINUTE, date_from_parts};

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Int;

    fn round_trip(plain: Plain, text: &str) -> Result<String, LiteralError> {
        parse(plain, text).map(|bits| display(plain, bits))
    }

    #[test]
    fn reads_each_spelling() {
        let (i64, u64) = (Plain::Int(Int::I64), Plain::Int(Int::U64));
        for (plain, text, expected) in [
            (Plain::Bool, "YES", "true"),
            (i64, "12.0", "12"),
            (i64, "1e3", "1000"),
            (i64, "1500e-2", "15"),
            (i64, "0x1F", "31"),
            (i64, "-0x1f", "-31"),
            (i64, "007", "7"),
            (i64, "1_000", "1000"),
            (i64, "0e999999999999", "0"),
            (i64, "-9223372036854775808", "-9223372036854775808"),
            (u64, "18446744073709551615", "18446744073709551615"),
            (u64, "1.8446744073709551615e19", "18446744073709551615"),
            (Plain::F32, "0.3", "0.3"),
            (Plain::F32, "0x10", "16"),
            (Plain::F64, ".5", "0.5"),
            (Plain::Fixed, "0.1", "0.1"),
            (Plain::Fixed, "-2147483648", "-2147483648"),
            (Plain::Fixed, "25e-1", "2.5"),
            (Plain::Time, "6:30", "06:30"),
            (Plain::Time, "47:59:59.5", "47:59:59.500"),
            (Plain::Time, "12:15 AM", "00:15"),
            (Plain::Time, "6:30pm", "18:30"),
            (Plain::Duration, "90m", "1h30m"),
            (Plain::Duration, "1.5 s", "1s500ms"),
            (Plain::Duration, "-180ms", "-180ms"),
            (Plain::Duration, "1:30:00", "1h30m"),
            (Plain::Duration, "0", "0s"),
            (Plain::Date, "2024-02-29", "2024-02-29"),
            (Plain::Date, "0001-01-01", "0001-01-01"),
            (Plain::Date, "2026-03-04 00:00:00", "2026-03-04"),
            (Plain::DateTime, "2026-03-04T18:00:00+02:00", "2026-03-04T16:00:00Z"),
            (Plain::DateTime, "1969-12-31 23:59", "1969-12-31T23:59:00Z"),
        ] {
            assert_eq!(round_trip(plain, text).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn refuses_what_it_cannot_keep() {
        use LiteralError::*;
        for (plain, text, expected) in [
            (Plain::Int(Int::U8), "256", OutOfRange),
            (Plain::Int(Int::U8), "-1", OutOfRange),
            (Plain::Int(Int::U8), "1.5", Fractional),
            (Plain::Int(Int::U64), "1e400", OutOfRange),
            (Plain::Int(Int::U8), "1e", Malformed),
            (Plain::Int(Int::U8), "_1", Malformed),
            (Plain::Int(Int::U8), "0x-1", Malformed),
            (Plain::F32, "1e39", OutOfRange),
            (Plain::F32, "1e-60", Vanishes),
            (Plain::F64, "NaN", Malformed),
            (Plain::F64, "inf", Malformed),
            (Plain::Fixed, "2147483648", OutOfRange),
            (Plain::Fixed, "1e-11", Vanishes),
            (Plain::Time, "48:00", OutOfRange),
            (Plain::Time, "06:60", Malformed),
            (Plain::Duration, "5", Malformed),
            (Plain::Duration, "1:30", Malformed),
            (Plain::Duration, "1m1m", Malformed),
            (Plain::Date, "2026-02-30", OutOfRange),
            (Plain::Date, "2026-03-04T12:00", Malformed),
        ] {
            assert_eq!(parse(plain, text), Err(expected), "{text}");
        }
    }

    /// 2^-33 is exactly half a step: ties go away from zero.
    #[test]
    fn fixed_rounds_to_the_nearest_step() {
        assert_eq!(parse_fixed("0.1"), Ok(429_496_730));
        assert_eq!(parse_fixed("-0.1"), Ok(-429_496_730));
        assert_eq!(parse_fixed("1.000000000116415321826934814453125"), Ok((1 << 32) + 1));
        assert_eq!(parse_fixed("1.000000000116415321826934814453124999"), Ok(1 << 32));
    }
}
