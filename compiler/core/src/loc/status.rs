//! Sums up, by language, the translations that are missing, stale or have the wrong placeholders.

use datac_schema::diagnostic::{Code, Diagnostic, Span, count_of, quote};
use foldhash::HashMap;

use super::{Text, Translation, all_texts, catalogs, translate};
use crate::db::{Db, apply, kept_query};
use crate::encode::text_id;
use crate::link::linked;
use crate::project::schema;
use crate::rows::Edition;
use crate::typing::Locator;

/// How many places a summary points at.
const SHOWN: usize = 5;

fn span_of(db: &dyn Db, (edition, text): (Edition, &Text)) -> Span {
    let row = linked(db, edition).row(text.row);
    Locator::new(db).span(row.at(row.index + text.slot).written())
}

/// Each text once. Two that a pack could not tell apart, and that read differently, are reported.
pub(super) fn distinct_texts<'db>(
    db: &'db dyn Db,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<(Edition, &'db Text)> {
    let (mut distinct, mut by_id): (Vec<(Edition, &Text)>, _) = (Vec::new(), HashMap::default());
    for (edition, text) in all_texts(db) {
        match distinct.get(*by_id.entry(text_id(&text.key)).or_insert(distinct.len())) {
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
    for locale in locales.translated() {
        let catalogs = catalogs(db, locale);
        let own = catalogs[0];
        diagnostics.extend(own.diagnostics.iter().cloned());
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
                _ => {}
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

fn summary(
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
