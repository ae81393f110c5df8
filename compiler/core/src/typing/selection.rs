//! A source's `at` and `where`. What they only just leave out, and no other source takes, is reported.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::{Source, Type};
use datac_schema::names::are_alike;
use datac_schema::suggest::is_slip;

use super::Typer;

/// What `where` compares. A member that is absent, null or blank has no text.
fn text_of(value: Option<Value<'_>>) -> Option<&str> {
    match value {
        Some(value) if value.is_collection() => None,
        Some(value) if !value.is_null() => Some(value.text()),
        _ => Some(""),
    }
}

fn is_among(value: Option<Value<'_>>, wanted: &[String], ignores_case: bool) -> bool {
    let is_flag = |text: &str| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
    let is_same = |given: &str, wanted: &String| {
        given == wanted || (ignores_case || is_flag(wanted)) && given.eq_ignore_ascii_case(wanted)
    };
    text_of(value).is_some_and(|given| wanted.iter().any(|wanted| is_same(given, wanted)))
}

/// The name or the value that one keystroke would make a match, with what it would then be.
fn slip_in<'t, 'f>(
    row: Value<'t>,
    value: Option<Value<'t>>,
    (name, wanted): &'f (String, Vec<String>),
) -> Option<(Value<'t>, &'f str)> {
    match value {
        Some(value) => {
            let is_near = |wanted: &&String| is_slip(value.text(), wanted) || value.text().trim() == *wanted;
            Some((value, wanted.iter().filter(|wanted| !wanted.is_empty()).find(is_near)?))
        }
        None => row
            .entries()
            .find(|&(key, value)| is_slip(key.text(), name) && is_among(Some(value), wanted, false))
            .map(|(key, _)| (key, name.as_str())),
    }
}

fn holds_rows(value: Value<'_>) -> bool {
    value.elements().next().is_some_and(|first| first.kind() == Kind::Map)
}

impl Typer<'_> {
    /// What lies at the source's `at`.
    pub(super) fn rows_in<'t>(&mut self, document: Value<'t>) -> Option<Value<'t>> {
        self.reading.options.at.iter().try_fold(document, |value, name| {
            let found = self.only_member(value, name);
            if found.is_none() {
                self.note_missed_rows(value, name);
            }
            found
        })
    }

    fn note_missed_rows(&mut self, value: Value<'_>, name: &str) {
        for (key, rows) in
            value.entries().filter(|(key, rows)| rows.is_collection() && is_slip(key.text(), name))
        {
            if !self.is_at_of_a_source(key.text()) && (holds_rows(rows) || rows.kind() == Kind::Map) {
                let message = format!("{} is not read, as the source is `at: {name}`", quote(key.text()));
                self.warn(Code::SkippedRow, key.at(), message, format!("did you mean `{name}`?"));
            }
        }
        let members = value.entries().filter(|(key, _)| !self.is_at_of_a_source(key.text()));
        for below in members.map(|(_, below)| below).chain(value.elements()).collect::<Vec<_>>() {
            self.note_rows_below(below, name);
        }
    }

    /// `value` lies one level below where the source looks for `name`.
    pub(super) fn note_rows_below(&mut self, value: Value<'_>, name: &str) {
        for (key, _) in value.namesakes(name).filter(|(_, rows)| holds_rows(*rows)) {
            let message = format!("these rows are not read: they lie one level below `at: {name}`");
            let help = "move them up, or leave this file out of the source";
            self.warn(Code::SkippedRow, key.at(), message, help);
        }
    }

    fn is_at_of_a_source(&self, name: &str) -> bool {
        self.schema.sources.iter().flat_map(|source| &source.options.at).any(|step| are_alike(step, name))
    }

    /// Whether the source's `where` takes the row.
    pub(super) fn is_selected(&mut self, row: Value<'_>) -> bool {
        let (mut misses, mut last_miss, mut is_for_case) = (0, None, true);
        for entry @ (name, wanted) in &self.reading.options.filter {
            let value = self.only_member(row, name);
            // A broken formula must not decide a row's fate unnoticed.
            if let Some(error) = value.and_then(|cell| self.reading.spoiled(&Type::Json, cell)) {
                self.report(error);
            }
            if !is_among(value, wanted, false) {
                (misses, last_miss) = (misses + 1, Some((value, entry)));
                is_for_case &= is_among(value, wanted, true);
            }
        }
        let Some((value, miss)) = last_miss else { return true };
        if is_for_case {
            let message = "the source's `where` leaves this row out, for letter case alone";
            self.warn(
                Code::AmbiguousValue,
                row.at(),
                message,
                "correct the case, or list both spellings under `where`",
            );
        } else if misses == 1
            && let Some((slip, meant)) = slip_in(row, value, miss)
            && !self.schema.sources.iter().any(|source| self.takes(source, row))
        {
            let message = format!("the source's `where` leaves this row out, for {}", quote(slip.text()));
            self.warn(Code::SkippedRow, slip.at(), message, format!("did you mean {}?", quote(meant)));
        }
        false
    }

    /// Whether a source is likely to read this row. One with a `where` is taken to read the same files.
    fn takes(&self, source: &Source, row: Value<'_>) -> bool {
        match &source.options.filter[..] {
            [] => *source.path == **self.reading.file && source.options.at == self.reading.options.at,
            filter => filter.iter().all(|(name, wanted)| is_among(row.member(name), wanted, false)),
        }
    }
}
