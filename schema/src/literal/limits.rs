//! Says how a value misses its field's limits, whether it was written, inherited or computed.

use super::display;
use crate::diagnostic::{Code, count_of, quote};
use crate::model::{Constant, Enum, Limits, Plain};

impl Limits {
    /// Such as "is below the minimum of 1".
    #[inline]
    pub fn missed_by(&self, plain: Plain, bits: u64) -> Option<String> {
        let (relation, limit) = match (self.min, self.max, &self.constant) {
            (Some(least), ..) if plain.compare(bits, least).is_lt() => ("below the minimum of", least),
            (_, Some(most), _) if plain.compare(bits, most).is_gt() => ("above the maximum of", most),
            (.., &Some(Constant::Bits(only))) if plain.compare(bits, only).is_ne() => {
                ("not allowed: the value must be", only)
            }
            _ => return None,
        };
        Some(format!("is {relation} {}", display(plain, limit)))
    }

    pub fn missed_by_member(&self, members: &Enum, position: usize) -> Option<String> {
        let Some(Constant::Bits(only)) = self.constant else { return None };
        let name = &members.members[only as usize].name;
        (position as u64 != only).then(|| format!("is not allowed: the value must be `{name}`"))
    }

    pub fn missed_by_text(&self, text: &str) -> Option<(Code, String)> {
        match (&self.pattern, &self.constant) {
            (Some((pattern, regex)), _) if !regex.is_match(text) => {
                Some((Code::PatternMismatch, format!("does not match the pattern {}", quote(pattern))))
            }
            (_, Some(Constant::Text(only))) if text != only => {
                Some((Code::OutOfRange, format!("is not allowed: the value must be {}", quote(only))))
            }
            _ => None,
        }
    }

    /// Such as "has 1 element, and it needs at least 2".
    pub fn missed_by_length(&self, length: usize, unit: &str) -> Option<String> {
        let limit = match (self.min_len, self.max_len) {
            (Some(least), _) if length < least => format!("it needs at least {least}"),
            (_, Some(most)) if length > most => format!("it may have at most {most}"),
            _ => return None,
        };
        Some(format!("has {}, and {limit}", count_of(length, unit)))
    }
}
