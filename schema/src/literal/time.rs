//! Times, durations and dates. Nothing here depends on the machine's zone or locale.

use jiff::civil;

use super::LiteralError::{self, Malformed, OutOfRange};
use super::decimal::{Decimal, split_sign};

const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_MINUTE: i64 = 60 * MICROS_PER_SECOND;
const MICROS_PER_HOUR: i64 = 60 * MICROS_PER_MINUTE;
pub const MICROS_PER_DAY: i64 = 24 * MICROS_PER_HOUR;

fn number(text: &str, lengths: std::ops::RangeInclusive<usize>) -> Result<i64, LiteralError> {
    let is_number = lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_number).ok_or(Malformed)
}

/// `h:mm`, `h:mm:ss` or `h:mm:ss.fff`.
fn parse_clock(text: &str) -> Result<i64, LiteralError> {
    let (hours, rest) = text.split_once(':').ok_or(Malformed)?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    let (minutes, seconds) = (number(minutes, 2..=2)?, number(seconds, 2..=2)?);
    let nanos = number(fraction, 1..=9)? * 10_i64.pow(9 - fraction.len() as u32);
    if minutes > 59 || seconds > 59 {
        return Err(Malformed);
    }
    Ok(number(hours, 1..=6)? * MICROS_PER_HOUR
        + minutes * MICROS_PER_MINUTE
        + seconds * MICROS_PER_SECOND
        + nanos / 1000)
}

pub(super) fn parse_time(text: &str) -> Result<i64, LiteralError> {
    let lower = text.to_ascii_lowercase();
    let half_day = [("am", 0), ("pm", 12)]
        .into_iter()
        .find_map(|(mark, hours)| Some((lower.strip_suffix(mark)?, hours)));
    let Some((clock, hours)) = half_day else {
        return parse_clock(text)
            .and_then(|micros| if micros < 2 * MICROS_PER_DAY { Ok(micros) } else { Err(OutOfRange) });
    };
    let micros = parse_clock(clock.trim_end())?;
    if !(MICROS_PER_HOUR..13 * MICROS_PER_HOUR).contains(&micros) {
        return Err(Malformed);
    }
    Ok(micros % (12 * MICROS_PER_HOUR) + hours * MICROS_PER_HOUR)
}

pub(super) fn parse_duration(text: &str) -> Result<i64, LiteralError> {
    let (negative, unsigned) = split_sign(text);
    // `1:30` could be hours or minutes, so a clock needs all three parts.
    let magnitude = match unsigned {
        "0" => 0,
        _ if unsigned.matches(':').count() == 2 => parse_clock(unsigned)?.into(),
        _ => parse_amounts(unsigned)?,
    };
    (if negative { -magnitude } else { magnitude }).try_into().map_err(|_| OutOfRange)
}

/// Amounts with units, largest first: `1h 30m`.
fn parse_amounts(mut text: &str) -> Result<i128, LiteralError> {
    let (mut total, mut previous_unit) = (0, i64::MAX);
    loop {
        let (amount, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').ok_or(Malformed)?);
        let rest = rest.trim_start();
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
        let unit = match unit.to_ascii_lowercase().as_str() {
            "w" | "week" | "weeks" => 7 * MICROS_PER_DAY,
            "d" | "day" | "days" => MICROS_PER_DAY,
            "h" | "hr" | "hrs" | "hour" | "hours" => MICROS_PER_HOUR,
            "m" | "min" | "mins" | "minute" | "minutes" => MICROS_PER_MINUTE,
            "s" | "sec" | "secs" | "second" | "seconds" => MICROS_PER_SECOND,
            "ms" => 1000,
            "us" | "µs" | "μs" => 1,
            _ => return Err(Malformed),
        };
        if unit >= previous_unit {
            return Err(Malformed);
        }
        total += Decimal::parse(amount).ok_or(Malformed)?.scaled(unit as u64)?;
        (text, previous_unit) = (rest.trim_start(), unit);
        if text.is_empty() {
            return Ok(total);
        }
    }
}

/// Days since 1970-01-01.
pub fn date_from_parts(year: i64, month: i64, day: i64) -> Result<i64, LiteralError> {
    let parts = (i16::try_from(year), i8::try_from(month), i8::try_from(day));
    let (Ok(year @ 0..), Ok(month), Ok(day)) = parts else { return Err(OutOfRange) };
    let date = civil::Date::new(year, month, day).map_err(|_| OutOfRange)?;
    Ok(date.duration_since(civil::date(1970, 1, 1)).as_hours() / 24)
}

/// A spreadsheet adds `00:00:00` to a date, which is harmless. Any other time would be lost.
pub(super) fn parse_date(text: &str) -> Result<i64, LiteralError> {
    match split_datetime(text)? {
        (days, 0, 0) => Ok(days),
        _ => Err(Malformed),
    }
}

/// With no offset, the time is in UTC.
pub(super) fn parse_datetime(text: &str) -> Result<i64, LiteralError> {
    let (days, time, offset) = split_datetime(text)?;
    let micros = days * MICROS_PER_DAY + time - offset;
    let years = date_from_parts(0, 1, 1)?..=date_from_parts(9999, 12, 31)?;
    if years.contains(&micros.div_euclid(MICROS_PER_DAY)) { Ok(micros) } else { Err(OutOfRange) }
}

/// The date in days, then the time and the zone's offset in microseconds.
fn split_datetime(text: &str) -> Result<(i64, i64, i64), LiteralError> {
    let (date, rest) = text.split_once(['T', 't', ' ']).unwrap_or((text, "00:00"));
    let parts: Vec<&str> = date.split(['-', '/', '.']).collect();
    let [year, month, day] = parts[..] else { return Err(Malformed) };
    let days = date_from_parts(number(year, 4..=4)?, number(month, 1..=2)?, number(day, 1..=2)?)?;
    let (time, zone) = rest.split_at(rest.find(['Z', 'z', 'U', '+', '-']).unwrap_or(rest.len()));
    let time = parse_time(time.trim())?;
    if time >= MICROS_PER_DAY {
        return Err(OutOfRange);
    }
    Ok((days, time, parse_offset(zone)?))
}

fn parse_offset(zone: &str) -> Result<i64, LiteralError> {
    if matches!(zone, "" | "Z" | "z" | "UTC") {
        return Ok(0);
    }
    let (negative, clock) = split_sign(zone);
    let (hours, minutes) = clock.split_at_checked(2).ok_or(Malformed)?;
    let minutes =
        if minutes.is_empty() { 0 } else { number(minutes.strip_prefix(':').unwrap_or(minutes), 2..=2)? };
    match (number(hours, 2..=2)?, minutes) {
        (hours @ 0..24, 0..60) => {
            Ok((hours * 60 + minutes) * MICROS_PER_MINUTE * if negative { -1 } else { 1 })
        }
        _ => Err(OutOfRange),
    }
}
