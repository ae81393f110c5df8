//! A source's `at` and `where`. What they only just leave out, and no other source takes, is reported.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::literal::parse_bool;
use datac_schema::model::{Source, Type};
use datac_schema::names::are_alike;
use datac_schema::suggest::is_slip;

use super::Typer;

/// `None` among the wanted stands for a member that is absent, null or blank.
fn is_among(value: Option<Value<'_>>, wanted: &[Option<String>]) -> bool {
    let is_flag = |text: &str| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
    wanted.iter().any(|wanted| match (value, wanted) {
        (Some(value), _) if value.is_collection() => false,
        (Some(value), Some(wanted)) => {
            value.text() == wanted || is_flag(wanted) && value.text().eq_ignore_ascii_case(wanted)
        }
        (Some(value), None) => value.is_null() || value.text().is_empty(),
        (None, wanted) => wanted.is_none(),
    })
}

/// `Weapon` and `weapon`, `1.0` and `1`, `yes` and `true`, no value and an empty one.
fn is_respelling(given: &str, wanted: &str) -> bool {
    given.eq_ignore_ascii_case(wanted)
        || match wanted.as_bytes() {
            [b'0'..=b'9' | b'-', ..] => {
                // Longer ones are ids, which a float cannot tell apart.
                wanted.len() < 16 && wanted.parse::<f64>().is_ok_and(|number| given.parse() == Ok(number))
            }
            _ => parse_bool(wanted).is_some_and(|flag| parse_bool(given) == Some(flag)),
        }
}

/// The name or the value that one keystroke would make a match, with what it would then be.
fn slip_in<'t, 'f>(
    row: Value<'t>,
    value: Option<Value<'t>>,
    (name, wanted): &'f (String, Vec<Option<String>>),
) -> Option<(Value<'t>, &'f str)> {
    match value {
        Some(value) => {
            let is_near = |wanted: &&String| is_slip(value.text(), wanted) || value.text().trim() == *wanted;
            Some((value, wanted.iter().flatten().filter(|wanted| !wanted.is_empty()).find(is_near)?))
        }
        None => row
            .entries()
            .find(|&(key, value)| is_slip(key.text(), name) && is_among(Some(value), wanted))
            .map(|(key, _)| (key, name.as_str())),
    }
}

fn holds_rows(value: Value<'_>) -> bool {
    value.elements().next().is_some_and(|first| first.kind() == Kind::Map)
}

impl Typer<'_> {
    pub(super) fn note_missed_rows(&mut self, value: Value<'_>, name: &str) {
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
        let is_keyed = self.reading.options.keyed;
        let are_rows = |rows: Value<'_>| holds_rows(rows) || is_keyed && rows.kind() == Kind::Map;
        for (key, _) in value.namesakes(name).filter(|(_, rows)| are_rows(*rows)) {
            let message = format!("these rows are not read: they lie one level below `at: {name}`");
            let help = "move them up, or leave this file out of the source";
            self.warn(Code::SkippedRow, key.at(), message, help);
        }
    }

    /// An element of a file that is a list, and so has nothing at `name`.
    pub(super) fn note_element_outside(&mut self, element: Value<'_>, name: &str) {
        self.note_rows_below(element, name);
        let mut own = self.schema.sources.iter().filter(|source| source.table == self.reading.table);
        let mut names = element.entries().map(|(key, _)| key.text()).peekable();
        if names.peek().is_some()
            && names.all(|name| self.reading.field_under(name).is_some())
            && own.all(|source| !source.options.at.is_empty())
        {
            let message = format!("this row is not read, as the source is `at: {name}`");
            self.warn(Code::SkippedRow, element.at(), message, format!("put the file's rows under `{name}`"));
        }
    }

    fn is_at_of_a_source(&self, name: &str) -> bool {
        self.schema.sources.iter().flat_map(|source| &source.options.at).any(|step| are_alike(step, name))
    }

    /// Whether the source's `where` takes the row.
    pub(super) fn is_selected(&mut self, row: Value<'_>) -> bool {
        let (mut misses, mut last_miss, mut is_for_spelling) = (0, None, true);
        for entry @ (name, wanted) in &self.reading.options.filter {
            let value = self.only_member(row, name);
            // A broken formula must not decide a row's fate unnoticed.
            if let Some(error) = value.and_then(|cell| self.reading.spoiled(&Type::Json, cell)) {
                self.report(error);
            }
            if !is_among(value, wanted) {
                (misses, last_miss) = (misses + 1, Some((value, entry)));
                let given = if is_among(value, &[None]) { "" } else { value.map_or("", Value::text) };
                is_for_spelling &= !value.is_some_and(Value::is_collection)
                    && wanted.iter().flatten().any(|wanted| is_respelling(given, wanted));
            }
        }
        let Some((value, miss)) = last_miss else { return true };
        if is_for_spelling {
            let message = "the source's `where` leaves this row out, for its spelling or letter case alone";
            self.warn(
                Code::AmbiguousValue,
                row.at(),
                message,
                "spell it as `where` does, or list both spellings under `where`; `null` there stands for no value",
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
            filter => filter.iter().all(|(name, wanted)| is_among(row.member(name), wanted)),
        }
    }
}
