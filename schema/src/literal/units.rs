//! Quantities such as `1 kg 500 g` and `15%`.

use super::parse_exact;
use crate::diagnostic::{Code, Diagnostic, Span, list_of, quote};
use crate::model::{Exact, Unit};
use crate::suggest::did_you_mean;

/// Whether a field with these units reads the text as a quantity, and not as a bare number.
pub fn has_unit(units: &[Unit], text: &str) -> bool {
    !units.is_empty() && !text.chars().all(is_in_number) && parse_exact(text).is_err()
}

/// No unit starts with such a character.
pub(crate) fn is_in_number(character: char) -> bool {
    character.is_ascii_digit() || character.is_whitespace() || "+-.,_'’".contains(character)
}

/// The sum of its parts. A minus at the start is the whole quantity's, unless a later part has a sign too.
/// `plainly` gives a part's number without the marks of a region.
pub fn quantity(
    units: &[Unit],
    text: &str,
    span: impl Fn() -> Span,
    mut plainly: impl FnMut(&str) -> Result<Option<String>, Box<Diagnostic>>,
) -> Result<Exact, Box<Diagnostic>> {
    let names = || units.iter().map(|unit| unit.0.as_str());
    let refuse = |message: String, help: Option<String>| {
        let help = help.unwrap_or_else(|| format!("the units are {}", list_of(names(), "and")));
        Box::new(Diagnostic::error(Code::WrongType, span(), message).help(help))
    };
    let malformed = || refuse(format!("expected a number with a unit, found {}", quote(text)), None);
    let (mut rest, mut parts) = (text.trim(), Vec::new());
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|next| !is_in_number(next)).unwrap_or(rest.len()));
        let starts = |unit: &&Unit| {
            after.strip_prefix(&unit.0).is_some_and(|next| next.chars().next().is_none_or(is_in_number))
        };
        let word = after.split(is_in_number).next().unwrap_or(after);
        let Some((name, worth)) = units.iter().filter(starts).max_by_key(|unit| unit.0.len()) else {
            return Err(match number.trim().is_empty() || word.is_empty() {
                true => malformed(),
                false => refuse(format!("{} is not a unit here", quote(word)), did_you_mean(word, names())),
            });
        };
        let number = number.trim();
        let amount = parse_exact(plainly(number)?.as_deref().unwrap_or(number)).map_err(|_| malformed())?;
        parts.push((amount.times(*worth), number.starts_with(['+', '-'])));
        rest = after[name.len()..].trim_start();
    }
    let is_negated = text.trim_start().starts_with('-') && !parts[1..].iter().any(|part| part.1);
    let add = |total: Exact, (part, has_sign): (Option<Exact>, bool)| {
        total.plus(part?.times(Exact::whole(if is_negated && !has_sign { -1 } else { 1 }))?)
    };
    let too_long =
        || Diagnostic::error(Code::OutOfRange, span(), format!("{} has too many digits", quote(text)));
    parts.into_iter().try_fold(Exact::whole(0), add).ok_or_else(|| Box::new(too_long()))
}
