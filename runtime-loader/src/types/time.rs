//! Times of day, durations, dates and instants. Each displays as a source file would write it.

use core::fmt;

const MILLISECOND: i64 = 1000;
const SECOND: i64 = 1000 * MILLISECOND;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// A time of day, from `00:00` to just before `48:00`, so that a night shift can end after it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    /// The time this long after midnight.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// The time `hour:minute`.
    pub const fn new(hour: u8, minute: u8) -> Self {
        Self(hour as i64 * HOUR + minute as i64 * MINUTE)
    }

    /// Microseconds since midnight.
    pub const fn as_micros(self) -> i64 {
        self.0
    }

    /// Whole minutes since midnight.
    pub const fn as_minutes(self) -> i64 {
        self.0 / MINUTE
    }

    /// What a clock shows: `25:30` gives `01:30`.
    pub const fn on_the_clock(self) -> Self {
        Self(self.0.rem_euclid(DAY))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / HOUR, self.0 % HOUR / MINUTE)?;
        if self.0 % MINUTE == 0 { Ok(()) } else { write_seconds(f, self.0 % MINUTE) }
    }
}

fn write_seconds(f: &mut fmt::Formatter<'_>, micros: i64) -> fmt::Result {
    write!(f, ":{:02}", micros / SECOND)?;
    match micros % SECOND {
        0 => Ok(()),
        fraction if fraction % MILLISECOND == 0 => write!(f, ".{:03}", fraction / MILLISECOND),
        fraction => write!(f, ".{fraction:06}"),
    }
}

/// A length of time in microseconds. It may be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Duration(i64);

impl Duration {
    /// A duration of this many microseconds.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// Its microseconds.
    pub const fn as_micros(self) -> i64 {
        self.0
    }

    /// Its whole milliseconds.
    pub const fn as_millis(self) -> i64 {
        self.0 / MILLISECOND
    }

    /// Its seconds.
    pub fn as_secs_f64(self) -> f64 {
        self.0 as f64 / SECOND as f64
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0 {
            return f.write_str("0s");
        }
        f.write_str(if self.0 < 0 { "-" } else { "" })?;
        let mut rest = self.0.unsigned_abs();
        for (size, unit) in
            [(DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s"), (MILLISECOND, "ms"), (1, "us")]
        {
            if rest >= size as u64 {
                write!(f, "{}{unit}", rest / size as u64)?;
                rest %= size as u64;
            }
        }
        Ok(())
    }
}

/// A day in the Gregorian calendar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(i32);

impl Date {
    /// The day this many days after 1970-01-01.
    pub const fn from_unix_days(days: i32) -> Self {
        Self(days)
    }

    /// Days since 1970-01-01.
    pub const fn unix_days(self) -> i32 {
        self.0
    }

    /// The year, the month from 1 and the day from 1.
    pub const fn year_month_day(self) -> (i32, u8, u8) {
        // Years counted from March put the leap day last; 400 of them repeat exactly.
        let days = self.0 as i64 + 719_468;
        let (era, day_of_era) = (days.div_euclid(146_097), days.rem_euclid(146_097));
        let year_of_era = (day_of_era - day_of_era / 1460 + day_of_era / 36_524 - day_of_era / 146_096) / 365;
        let day_of_year = day_of_era - (365 * year_of_era + year_of_era / 4 - year_of_era / 100);
        let month_from_march = (5 * day_of_year + 2) / 153;
        let day = day_of_year - (153 * month_from_march + 2) / 5 + 1;
        let year = era * 400 + year_of_era + month_from_march / 10;
        (year as i32, ((month_from_march + 2) % 12 + 1) as u8, day as u8)
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (year, month, day) = self.year_month_day();
        write!(f, "{year:04}-{month:02}-{day:02}")
    }
}

/// An instant, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateTime(i64);

impl DateTime {
    /// The instant this long after 1970-01-01T00:00:00Z.
    pub const fn from_unix_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// Microseconds since 1970-01-01T00:00:00Z, leap seconds aside.
    pub const fn unix_micros(self) -> i64 {
        self.0
    }

    /// Its date.
    pub const fn date(self) -> Date {
        Date(self.0.div_euclid(DAY) as i32)
    }

    /// Its time of day.
    pub const fn time(self) -> Time {
        Time(self.0.rem_euclid(DAY))
    }
}

impl fmt::Display for DateTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let micros = self.time().0;
        write!(f, "{}T{:02}:{:02}", self.date(), micros / HOUR, micros % HOUR / MINUTE)?;
        write_seconds(f, micros % MINUTE)?;
        f.write_str("Z")
    }
}
