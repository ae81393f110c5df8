//! Finds the name that a misspelt one was meant to be.

use crate::diagnostic::{list_of, quote};
use crate::names::loose;

/// Longer names are not typed by hand, and comparing them costs the square of their length.
const LONGEST: usize = 256;

/// The candidate within a few slips of `name`. The first of equally near ones wins.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let name = loose(name);
    let length = name.chars().count();
    let allowed = (length / 3).clamp(1, 4);
    let distance = |candidate: &str| {
        let candidate = loose(candidate);
        let other_length = candidate.chars().count();
        let distance =
            (length.abs_diff(other_length) <= allowed).then(|| strsim::osa_distance(&name, &candidate))?;
        (distance <= allowed && distance < length.max(other_length)).then_some(distance)
    };
    let near = candidates.into_iter().filter_map(|candidate| Some((distance(candidate)?, candidate)));
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// Whether one slip of the fingers turns one into the other: a letter more, fewer or wrong, or two swapped.
pub fn is_slip(a: &str, b: &str) -> bool {
    if a.as_bytes().first() != b.as_bytes().first() && a.as_bytes().last() != b.as_bytes().last() {
        return false;
    }
    let same = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|pair| pair.0.len_utf8()).sum()
    };
    let start = same(&mut a.chars().zip(b.chars()));
    let end = same(&mut a[start..].chars().rev().zip(b[start..].chars().rev()));
    let (ours, theirs) = (a[start..a.len() - end].chars(), b[start..b.len() - end].chars());
    let lengths = (ours.clone().count(), theirs.clone().count());
    let is_one = lengths.0.max(lengths.1) == 1 || lengths.0 == 2 && ours.clone().rev().eq(theirs.clone());
    // Numbered names, and short ones, differ by one character on purpose.
    is_one
        && a.chars().count().max(b.chars().count()) > 3
        && !ours.chain(theirs).any(|character| character.is_ascii_digit())
}

pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(name, candidates).map(suggestion)
}

pub fn suggestion(name: &str) -> String {
    format!("did you mean {}?", quote(name))
}

/// The nearest candidate, or else what they all are.
pub fn hint<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str> + Clone) -> Option<String> {
    candidates.clone().into_iter().next()?;
    did_you_mean(name, candidates.clone()).or_else(|| Some(format!("expected {}", list_of(candidates, "or"))))
}

/// Suggests from many names without comparing against them all. A slip leaves the start or the end of a
/// name alone, so what was meant lies close by when names are sorted forwards or backwards.
pub struct Suggester<'a> {
    forwards: Vec<(Vec<u8>, &'a str)>,
    backwards: Vec<(Vec<u8>, &'a str)>,
}

impl<'a> Suggester<'a> {
    /// Up to this many names are all compared.
    const FEW: usize = 32;
    const NEIGHBOURS: usize = 3;

    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut forwards: Vec<_> = names.into_iter().map(|name| (loose(name).into_bytes(), name)).collect();
        forwards.sort_unstable();
        let mut backwards = forwards.clone();
        backwards.iter_mut().for_each(|(bytes, _)| bytes.reverse());
        backwards.sort_unstable();
        Self { forwards, backwards }
    }

    /// As [`hint`] does. `names` are those that it was made from.
    pub fn hint(&self, name: &str, names: impl IntoIterator<Item = &'a str>) -> String {
        self.nearest(name).map_or_else(|| format!("expected {}", list_of(names, "or")), suggestion)
    }

    pub fn nearest(&self, name: &str) -> Option<&'a str> {
        if self.forwards.len() <= Self::FEW {
            return nearest(name, self.forwards.iter().map(|entry| entry.1));
        }
        let mut bytes = loose(name).into_bytes();
        let mut candidates = Self::around(&self.forwards, &bytes);
        bytes.reverse();
        candidates.extend(Self::around(&self.backwards, &bytes));
        nearest(name, candidates)
    }

    /// The names on either side, and the first few that share as long a start as any name does.
    fn around(sorted: &[(Vec<u8>, &'a str)], bytes: &[u8]) -> Vec<&'a str> {
        let position = |bytes: &[u8]| sorted.partition_point(|entry| entry.0.as_slice() < bytes);
        let at = position(bytes);
        let beside = at.saturating_sub(Self::NEIGHBOURS)..(at + Self::NEIGHBOURS).min(sorted.len());
        let shared = |entry: &(Vec<u8>, &str)| entry.0.iter().zip(bytes).take_while(|(a, b)| a == b).count();
        let first = position(&bytes[..sorted[beside.clone()].iter().map(shared).max().unwrap_or(0)]);
        let group = first..(first + Self::NEIGHBOURS).min(beside.start).max(first);
        sorted[beside].iter().chain(&sorted[group]).map(|entry| entry.1).collect()
    }
}
