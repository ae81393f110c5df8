//! Numbers, times and dates as people write them.

use datac_schema::literal::{LiteralError, display, parse, parse_fixed};
use datac_schema::model::{Int, Plain};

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
