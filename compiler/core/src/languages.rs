//! What CLDR knows of a language: that it is one, and its plural categories.

use std::collections::BTreeSet;

use datac_loader::format::story::{CATEGORIES, PLURALS_SIZE, plural_position};
use intl_pluralrules::{PluralCategory, PluralRuleType, PluralRules};
use unic_langid::LanguageIdentifier;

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
pub(crate) fn are_different_languages(a: &str, b: &str) -> bool {
    language_of(a) != language_of(b)
        && [a, b].iter().all(|locale| rules(locale, PluralRuleType::CARDINAL).is_some())
}

fn name(locale: &str, category: PluralCategory) -> &'static str {
    match category {
        PluralCategory::ZERO => "zero",
        PluralCategory::ONE => "one",
        PluralCategory::TWO => "two",
        PluralCategory::FEW => "few",
        // CLDR 42 took this one out of Hebrew, and the crate's data is older.
        PluralCategory::MANY if language_of(locale) != "he" => "many",
        _ => "other",
    }
}

/// What the runner finds a number's categories in: the cardinal in the low half of a byte, and the ordinal above it.
pub(crate) fn plural_table(locale: &str) -> Vec<u8> {
    let rules = [PluralRuleType::CARDINAL, PluralRuleType::ORDINAL].map(|kind| rules(locale, kind));
    let wholes = (0..2000).chain([1_000_000]).map(|whole| (whole, 0, 0));
    let fractions = [(1, 1..10), (2, 1..100), (3, 101..200)].into_iter().flat_map(|(decimals, fractions)| {
        fractions.flat_map(move |fraction| (0..3).map(move |whole| (whole, fraction, decimals)))
    });
    let mut table = vec![0; PLURALS_SIZE];
    for (whole, fraction, decimals) in wholes.chain(fractions) {
        let number = if decimals == 0 {
            whole.to_string()
        } else {
            format!("{whole}.{fraction:00$}", decimals as usize)
        };
        let [cardinal, ordinal] = rules.each_ref().map(|rules| {
            let category = rules.as_ref().and_then(|rules| rules.select(number.as_str()).ok());
            let category = category.map(|category| name(locale, category));
            CATEGORIES.iter().position(|&known| Some(known) == category).unwrap_or(0) as u8
        });
        // A fraction has no place in an order.
        let ordinal = if decimals == 0 { ordinal } else { 0 };
        table[plural_position(whole, fraction, decimals)] = cardinal | ordinal << 4;
    }
    table
}

/// The category of each whole number up to 1000. Those that only fractions or millions have are not asked for.
pub(crate) struct Categories {
    cardinal: Vec<&'static str>,
    ordinal: Vec<&'static str>,
}

impl Categories {
    pub(crate) fn of(locale: &str) -> Self {
        let all = |kind| {
            let each = |rules: PluralRules| {
                (0..=1000_u32)
                    .map(|number| rules.select(number).map_or("other", |category| name(locale, category)))
                    .collect()
            };
            rules(locale, kind).map(each).unwrap_or_default()
        };
        Self { cardinal: all(PluralRuleType::CARDINAL), ordinal: all(PluralRuleType::ORDINAL) }
    }

    /// Each category that a choice has no case for, with the first number that needs it.
    pub(crate) fn missing(&self, is_ordinal: bool, cases: &BTreeSet<String>) -> Vec<(&'static str, usize)> {
        let mut missing: Vec<(&str, usize)> = Vec::new();
        for (number, &category) in if is_ordinal { &self.ordinal } else { &self.cardinal }.iter().enumerate()
        {
            let is_met = cases.contains(category) || missing.iter().any(|known| known.0 == category);
            if !is_met && !cases.contains(&format!("={number}")) {
                missing.push((category, number));
            }
        }
        missing
    }
}
