//! Sums up, by language, the translations that are missing, stale or have the wrong placeholders.

use datac_schema::diagnostic::{Code, Diagnostic, Span, count_of, quote};
use foldhash::HashMap;

use super::messages::{Plural, plurals};
use super::{Catalog, Text, Translation, all_texts, catalogs, translate};
use crate::compute::finished;
use crate::db::{Db, apply, kept_query};
use crate::languages::{Categories, are_different_languages};
use crate::project::schema;
use crate::rows::Edition;
use crate::typing::Locator;

/// How many places a summary points at.
const SHOWN: usize = 5;

fn span_of(db: &dyn Db, (edition, text): (Edition, &Text)) -> Span {
    let row = finished(db, edition).row(text.row);
    Locator::new(db).span(row.at(row.index + text.slot).written())
}

/// Each text once. Two that a pack could not tell apart, and that read differently, are reported.
pub(super) fn distinct_texts<'db>(
    db: &'db dyn Db,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(Edition, &'db Text)> {
    let (mut distinct, mut by_id): (Vec<(Edition, &Text)>, _) = (Vec::new(), HashMap::default());
    for (edition, text) in all_texts(db) {
        match distinct.get(*by_id.entry(text.id).or_insert(distinct.len())) {
            None => distinct.push((edition, text)),
            Some(first) if first.1.source == text.source => {}
            Some(&first) => {
                let error = Diagnostic::error(
                    Code::DuplicateValue,
                    span_of(db, (edition, text)),
                    format!("two different texts have the key {}", quote(&text.key)),
                );
                diagnostics.push(error.related(span_of(db, first), "the first is here"));
            }
        }
    }
    distinct
}

/// For each translated language: how many texts it has a translation for, and how many there are.
pub fn coverage(db: &dyn Db) -> Vec<(String, usize, usize)> {
    let texts = distinct_texts(db, &mut Vec::new());
    let cover = |locale: &str| {
        let catalogs = catalogs(db, locale);
        (
            locale.to_owned(),
            texts.iter().filter(|(_, text)| translate(&catalogs, text).is_some()).count(),
            texts.len(),
        )
    };
    schema(db).locales.iter().flat_map(|locales| locales.translated()).map(cover).collect()
}

#[apply(kept_query)]
pub(crate) fn check_translations(db: &dyn Db) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let (Some(locales), texts) = (&schema(db).locales, distinct_texts(db, &mut diagnostics)) else {
        return diagnostics;
    };
    let categories = Categories::of(&locales.source);
    for &text in &texts {
        let own = plurals(&text.1.source, text.1.syntax().or(locales.syntax));
        diagnostics.extend(missing_plural(&locales.source, &categories, &own, &own, || span_of(db, text)));
    }
    for locale in locales.translated() {
        let categories = Categories::of(locale);
        let catalogs = catalogs(db, locale);
        let own = catalogs[0];
        diagnostics.extend(own.diagnostics.iter().cloned());
        diagnostics.extend(wrong_language(locale, own));
        let (mut missing, mut stale, mut mismatched) = (Vec::new(), Vec::new(), Vec::new());
        for &(edition, text) in texts.iter().filter(|_| own.diagnostics.is_empty()) {
            match own.find(text) {
                Translation::Missing if translate(&catalogs, text).is_none() => missing.push((edition, text)),
                Translation::Stale(entry) => {
                    stale.push((own.span(entry), format!("the source is now {}", quote(&text.source))))
                }
                Translation::Mismatched(entry, fault) => {
                    mismatched.push((own.span(entry), format!("this {fault}")))
                }
                Translation::Good(entry) => {
                    let [ours, theirs] = [&entry.translation, &entry.source]
                        .map(|words| plurals(words, text.syntax().or(own.syntax_of(entry))));
                    diagnostics
                        .extend(missing_plural(locale, &categories, &ours, &theirs, || own.span(entry)));
                }
                Translation::Missing => {}
            }
        }
        if !missing.is_empty() {
            let span = if own.exists { Span::start_of(&own.path) } else { locales.span.clone() };
            let message = format!(
                "`{locale}` has no translation for {} of {}",
                missing.len(),
                count_of(texts.len(), "text")
            );
            let warning = Diagnostic::warning(Code::MissingTranslation, span, message)
                .help(format!("run `datac loc extract`, then fill in {}", own.path));
            diagnostics.push(
                missing
                    .iter()
                    .take(SHOWN)
                    .fold(warning, |warning, &text| warning.related(span_of(db, text), "not translated")),
            );
        }
        let stale_help =
            "run `datac loc extract`, then review each entry that is marked `fuzzy` and remove the mark";
        diagnostics.extend(summary(
            Code::StaleTranslation,
            locale,
            stale,
            "for a source that has changed",
            stale_help,
        ));
        diagnostics.extend(summary(
            Code::PlaceholderMismatch,
            locale,
            mismatched,
            "with the wrong placeholders",
            "copy each placeholder from the source as it is",
        ));
    }
    diagnostics
}

fn wrong_language(locale: &str, catalog: &Catalog) -> Option<Diagnostic> {
    let header = catalog.entries.iter().find(|entry| entry.is_header())?;
    let named = header.setting("Language").filter(|named| are_different_languages(named, locale))?;
    let message = format!("this file ships as `{locale}`, but its header says `Language: {named}`");
    Some(
        Diagnostic::warning(Code::WrongLanguage, catalog.span(header), message)
            .help("put the right file here, or correct the header"),
    )
}

/// Where the source too has `other` alone, the wording is taken not to depend on the number.
fn missing_plural(
    locale: &str,
    categories: &Categories,
    choices: &[Plural],
    in_source: &[Plural],
    span: impl FnOnce() -> Span,
) -> Option<Diagnostic> {
    choices.iter().chain(in_source).any(|choice| choice.cases.len() > 1).then_some(())?;
    let missing = choices
        .iter()
        .map(|choice| categories.missing(choice.is_ordinal, &choice.cases))
        .find(|missing| !missing.is_empty())?;
    let cases: Vec<String> =
        missing.iter().map(|(category, number)| format!("`{category}` (as for {number})")).collect();
    let message = format!("a plural in `{locale}` needs a case for {}", cases.join(" and "));
    Some(
        Diagnostic::warning(Code::MissingPlural, span(), message)
            .help("add it; until then, those numbers get the wording of `other`"),
    )
}

pub(super) fn summary(
    code: Code,
    locale: &str,
    places: Vec<(Span, String)>,
    what: &str,
    help: &str,
) -> Option<Diagnostic> {
    let message =
        format!("`{locale}` has {} {what}, which will not ship", count_of(places.len(), "translation"));
    let mut places = places.into_iter();
    let (span, label) = places.next()?;
    Some(
        places.fold(
            Diagnostic::warning(code, span, message).label(label).help(help),
            |warning, (span, label)| warning.related(span, label),
        ),
    )
}
