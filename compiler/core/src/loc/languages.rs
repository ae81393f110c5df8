//! What CLDR knows of a language: that it is one, and its plural categories.

use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};
use unic_langid::LanguageIdentifier;

use super::messages::Plural;

/// `pt_BR.UTF-8` as `pt`, with retired and overlapping codes as one.
fn language_of(locale: &str) -> String {
    let code = locale.split(['-', '_', '.', '@']).next().unwrap_or_default().to_lowercase();
    let aliases = [("iw", "he"), ("in", "id"), ("no", "nb"), ("tl", "fil"), ("mo", "ro")];
    aliases.iter().find(|alias| alias.0 == code).map_or(code, |alias| alias.1.to_owned())
}

fn rules(locale: &str, kind: PluralRuleType) -> Option<PluralRules> {
    let create = |name: &str| PluralRules::create(name.parse::<LanguageIdentifier>().ok()?, kind).ok();
    create(locale).or_else(|| create(&language_of(locale)))
}

/// False too where either is a name of the studio's own, such as `french` or `pirate`.
pub(super) fn are_different_languages(a: &str, b: &str) -> bool {
    language_of(a) != language_of(b)
        && [a, b].iter().all(|locale| rules(locale, PluralRuleType::CARDINAL).is_some())
}

/// The category of each whole number up to 1000. Those that only fractions or millions have are not asked for.
pub(super) struct Categories {
    cardinal: Vec<&'static str>,
    ordinal: Vec<&'static str>,
}

impl Categories {
    pub(super) fn of(locale: &str) -> Self {
        let name = |category| match category {
            PluralCategory::ZERO => "zero",
            PluralCategory::ONE => "one",
            PluralCategory::TWO => "two",
            PluralCategory::FEW => "few",
            // CLDR 42 took this one out of Hebrew, and the crate's data is older.
            PluralCategory::MANY if language_of(locale) != "he" => "many",
            _ => "other",
        };
        let all = |kind| {
            let each = |rules: PluralRules| {
                (0..=1000_u32).map(|number| rules.select(number).map_or("other", name)).collect()
            };
            rules(locale, kind).map(each).unwrap_or_default()
        };
        Self { cardinal: all(PluralRuleType::CARDINAL), ordinal: all(PluralRuleType::ORDINAL) }
    }

    /// Each category that a choice has no case for, with the first number that needs it.
    pub(super) fn missing(&self, plural: &Plural) -> Vec<(&'static str, usize)> {
        let mut missing: Vec<(&str, usize)> = Vec::new();
        for (number, &category) in
            if plural.is_ordinal { &self.ordinal } else { &self.cardinal }.iter().enumerate()
        {
            let is_met = plural.cases.contains(category) || missing.iter().any(|known| known.0 == category);
            if !is_met && !plural.cases.contains(&format!("={number}")) {
                missing.push((category, number));
            }
        }
        missing
    }
}
