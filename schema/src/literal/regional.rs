//! Numbers and dates as a spreadsheet writes them in some country, turned into the plain forms.

use crate::model::DateOrder;

/// The number with `decimal` as its decimal mark, if the text can be read so. Any other mark must part
/// the whole digits into thousands.
pub fn number_with(decimal: char, text: &str) -> Option<String> {
    let (sign, text) = match text.strip_prefix(['-', '\u{2212}']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (text, exponent) = text.split_at(text.find(['e', 'E']).unwrap_or(text.len()));
    let (whole, fraction) = text.split_once(decimal).unwrap_or((text, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let whole = match whole.chars().find(|character| !character.is_ascii_digit()) {
        None => whole.to_owned(),
        Some(mark @ ('.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '\u{2019}')) => {
            let (first, groups) = whole.split_once(mark)?;
            let is_grouped = (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && groups.split(mark).all(|group| group.len() == 3 && is_digits(group));
            is_grouped.then(|| whole.replace(mark, ""))?
        }
        Some(_) => return None,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    (is_digits(fraction) && whole.len() + fraction.len() > 0)
        .then(|| format!("{sign}{whole}{point}{fraction}{exponent}"))
}

/// A date that is not in ISO form.
#[derive(Debug, PartialEq, Eq)]
pub enum WrittenDate<'a> {
    /// It can mean only this, in ISO form.
    Clear(String),
    /// Two numbers, the year, and whatever follows: `03/04/2026 18:00`.
    YearLast(u8, u8, &'a str, &'a str),
    /// `03/04/26`.
    ShortYear,
}

impl<'a> WrittenDate<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (mut parts, mut rest) = ([""; 3], text);
        for part in &mut parts {
            rest = rest.trim_start_matches(['/', '.', '-', ' ', ',']);
            (*part, rest) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
        }
        let rest = rest.strip_prefix(',').unwrap_or(rest);
        let small = |text: &str| text.parse::<u8>().ok().filter(|_| text.len() <= 2);
        let [first, second, last] = parts;
        if first.len() == 4 && small(second).is_some() {
            // Unreal's form: `2026.03.04-18.00.00`.
            let time = rest.strip_prefix('-')?.replacen('.', ":", 2);
            return Some(Self::Clear(format!("{first}-{second}-{last}T{time}")));
        }
        last.parse::<u16>().ok()?;
        let named = month(first).zip(small(second)).or(month(second).zip(small(first)));
        let numbers = small(first).zip(small(second));
        match (named, numbers, last.len()) {
            (Some((month, day)), _, 4) => Some(Self::Clear(format!("{last}-{month}-{day}{rest}"))),
            (_, Some((first, second)), 4) => Some(Self::YearLast(first, second, last, rest)),
            (Some(_), _, 2) | (_, Some(_), 2) => Some(Self::ShortYear),
            _ => None,
        }
    }

    /// The order that it must be in, if one of its numbers is too large for a month.
    pub fn own_order(&self) -> Option<DateOrder> {
        match *self {
            Self::YearLast(13.., ..=12, ..) => Some(DateOrder::DayMonthYear),
            Self::YearLast(..=12, 13.., ..) => Some(DateOrder::MonthDayYear),
            _ => None,
        }
    }

    /// In ISO form, if `order` is enough to tell what it means.
    pub fn iso(&self, order: Option<DateOrder>) -> Option<String> {
        let (first, second, year, rest) = match self {
            Self::Clear(iso) => return Some(iso.clone()),
            Self::ShortYear => return None,
            Self::YearLast(first, second, year, rest) => (first, second, year, rest),
        };
        match order {
            Some(DateOrder::DayMonthYear) => Some(format!("{year}-{second}-{first}{rest}")),
            Some(DateOrder::MonthDayYear) => Some(format!("{year}-{first}-{second}{rest}")),
            _ => {
                (first == second || *first.min(second) > 12).then(|| format!("{year}-{first}-{second}{rest}"))
            }
        }
    }
}

/// An English month's number, from its name or at least three letters of it.
fn month(name: &str) -> Option<usize> {
    const MONTHS: &str =
        "january february march april may june july august september october november december";
    let name = name.to_ascii_lowercase();
    MONTHS
        .split(' ')
        .position(|month| name.len() >= 3 && month.starts_with(&name))
        .map(|position| position + 1)
}
