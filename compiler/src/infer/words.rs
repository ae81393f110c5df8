//! What names say, and how names and strings are written in a project file.

use std::collections::BTreeSet;

use datac_schema::names::loose;
use heck::ToSnakeCase;

use super::data::Node;

/// Last words that mark a value as the key of something.
pub(super) const KEY_WORDS: [&str; 10] =
    ["id", "key", "index", "identifier", "slug", "code", "ref", "guid", "uuid", "uid"];
/// Unreal's heading for a table's keys.
pub(super) const ROW_NAMES: &str = "---";
/// Members whose value says what kind of thing a mapping is.
pub(super) const KIND_WORDS: [&str; 5] = ["type", "kind", "$type", "_type", "class"];

/// A name's words, each in the singular.
pub(super) fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split('_').filter(|word| !word.is_empty()).map(singular).collect()
}

pub(super) fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    words(name).last().is_some_and(|last| endings.contains(&last.as_str()))
}

fn singular(word: &str) -> String {
    let without = |ending: &str| word.strip_suffix(ending).filter(|stem| stem.len() > 1);
    if ["ss", "us", "is", "species", "series"].iter().any(|ending| word.ends_with(ending)) {
        word.to_owned()
    } else if let Some(stem) = without("ies") {
        format!("{stem}y")
    } else if ["sses", "uses", "xes", "ches", "shes", "oes"].iter().any(|ending| word.ends_with(ending)) {
        without("es").unwrap_or(word).to_owned()
    } else {
        without("s").unwrap_or(word).to_owned()
    }
}

/// Whether two words from [`words`] are one noun. `zombies` and `houses` lose too much of their ends there.
pub(super) fn is_same_noun(a: &str, b: &str) -> bool {
    let stem = |word| str::trim_end_matches(word, ['e', 'i', 'y']);
    a == b || stem(a).len() > 2 && stem(a) == stem(b)
}

/// The name in snake case, starting with a letter.
pub(super) fn identifier(name: &str, fallback: &str) -> String {
    let name = name.to_snake_case();
    match name.chars().next() {
        None => fallback.to_owned(),
        Some(first) if first.is_alphabetic() => name,
        Some(_) => format!("{fallback}_{name}"),
    }
}

/// The first of the names that is free, or else the last with a number. It is then taken.
pub(super) fn claim(taken: &mut BTreeSet<String>, names: &[String]) -> String {
    let last = names.last().cloned().unwrap_or_default();
    let mut choices = names.iter().cloned().chain((2..).map(|number| format!("{last}{number}")));
    choices.find(|name| taken.insert(loose(name))).unwrap_or_default()
}

/// A YAML scalar that reads back as this text, inside `{ }` too.
pub(super) fn scalar(text: &str) -> String {
    let is_plain = text
        .starts_with(|first: char| first.is_alphanumeric() || matches!(first, '.' | '/' | '_' | '$'))
        && text.chars().all(|character| character.is_alphanumeric() || "_-./<>$".contains(character))
        && !datac_schema::node::is_null(text);
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

/// The names of the members that any of these mappings has.
pub(super) fn member_names<'a>(maps: impl IntoIterator<Item = &'a Node>) -> BTreeSet<String> {
    let names: BTreeSet<&str> = maps.into_iter().flat_map(Node::members).map(|member| &*member.0).collect();
    names.into_iter().map(loose).collect()
}

/// For each set, how much it has in common with the names that most of the sets have, from 0 to 1.
pub(super) fn likeness(sets: &[BTreeSet<String>]) -> Vec<f64> {
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    sets.iter().flatten().for_each(|name| *counts.entry(name).or_default() += 1);
    counts.retain(|_, count| *count * 2 > sets.len());
    let like = |set: &BTreeSet<String>| {
        let shared = set.iter().filter(|name| counts.contains_key(name.as_str())).count();
        shared as f64 / set.len().max(counts.len()).max(1) as f64
    };
    sets.iter().map(like).collect()
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_meet_their_singulars() {
        for (many, one) in [
            ("abilities", "ability"),
            ("Classes", "class"),
            ("statuses", "status"),
            ("zombies", "zombie"),
            ("houses", "house"),
            ("heroes", "hero"),
            ("species", "species"),
        ] {
            assert!(is_same_noun(&words(many)[0], &words(one)[0]), "{many}");
        }
        assert!(!is_same_noun("item", "stat"));
    }
}
