//! Durations and percentages, as the hotfix commands read and print them.

use std::time::Duration;

use datac_loader::hotfix::format::channel::EVERYONE;
use datac_schema::literal;
use datac_schema::model::Plain;

const LONGEST: u64 = 100 * 365 * 86_400;

/// How long an index is good for.
#[derive(Clone, Copy)]
pub struct Lifetime(pub Option<Duration>);

pub fn lifetime(text: &str) -> Result<Lifetime, String> {
    if text == "never" { Ok(Lifetime(None)) } else { duration(text).map(Some).map(Lifetime) }
}

/// A source's duration, less what an expiry would lose or mistake: a fraction, a sign, or `1M` for a month.
/// The terms are read one by one, as they may come in any order.
pub fn duration(text: &str) -> Result<Duration, String> {
    let is_plain = text.ends_with(['w', 'd', 'h', 'm', 's'])
        && text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || "+wdhms".contains(c));
    let term = |term: &str| Some(literal::parse(Plain::Duration, term.trim()).ok()? / 1_000_000);
    let seconds: Option<u64> = text.split_inclusive(char::is_alphabetic).map(term).sum();
    let seconds = seconds.filter(|seconds| is_plain && (1..=LONGEST).contains(seconds));
    seconds
        .map(Duration::from_secs)
        .ok_or_else(|| "write a duration from 1s up, such as 90s, 1h30m or 14d".to_owned())
}

/// Its two largest units, such as `3d 4h`.
pub(super) fn roughly(seconds: u64) -> String {
    let mut rest = seconds;
    let counts = [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)].into_iter().map(|(name, unit)| {
        let count = rest / unit;
        rest %= unit;
        (count, name)
    });
    let largest = counts.skip_while(|&(count, name)| count == 0 && name != 's').take(2);
    let terms =
        largest.filter(|&(count, _)| count > 0 || seconds == 0).map(|(count, name)| format!("{count}{name}"));
    terms.collect::<Vec<_>>().join(" ")
}

/// In hundredths of a percent.
pub fn rollout(text: &str) -> Result<u16, String> {
    let number = text.strip_suffix('%').unwrap_or(text);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let share = format!("{whole}{fraction:0<2}").parse().ok();
    share
        .filter(|&share| share <= EVERYONE && fraction.len() <= 2 && !whole.is_empty())
        .ok_or_else(|| "write a percentage from 0 to 100, with at most two decimals".to_owned())
}

pub(super) fn percent(rollout: u16) -> String {
    format!("{}%", f64::from(rollout) / 100.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_need_their_units() {
        for right in ["1h30m", "30m 1h", "45m45m", " +90 m"] {
            assert_eq!(duration(right), Ok(Duration::from_secs(5400)), "{right}");
        }
        assert_eq!(duration("2w"), Ok(Duration::from_secs(14 * 86_400)));
        for wrong in ["", "30", "0s", "1.5h", "-1d", "5y", "1h30", "1h0", "1M", "5ms", "99999999w"] {
            assert!(duration(wrong).is_err(), "{wrong}");
        }
        assert_eq!([0, 59, 3600, 273_700].map(roughly), ["0s", "59s", "1h", "3d 4h"]);
    }

    #[test]
    fn rollouts_are_exact() {
        assert_eq!(["0", "0.5", "12.25%", "100"].map(rollout), [Ok(0), Ok(50), Ok(1225), Ok(10_000)]);
        for wrong in ["", "%", "100.01", "-1", "1.234", "ten"] {
            assert!(rollout(wrong).is_err(), "{wrong}");
        }
        assert_eq!([50, 1225, 10_000].map(percent), ["0.5%", "12.25%", "100%"]);
    }
}
