//! What only a layer's files have: entries that remove rows, and a mod's limits.

use datac_read::At;
use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::Layer;

use super::Typer;
use crate::project::{MOD_LIMITS, past_limit};
use crate::rows::{Segment, Slot, State};

/// The key, as text, if this row of a layer's file stands for a removal.
pub(crate) fn removal_in(row: Slot<'_, Segment>) -> Option<Slot<'_, Segment>> {
    (row.state() == State::Null).then(|| row.field(0))
}

/// The error, if a mod's rows, values or mistakes have passed their limit.
pub(crate) fn mod_overrun(
    rows: usize,
    size: usize,
    mistakes: usize,
    span: impl FnOnce() -> Span,
) -> Option<Diagnostic> {
    let what = match () {
        () if rows > MOD_LIMITS.rows => format!("{} rows", MOD_LIMITS.rows),
        () if size > MOD_LIMITS.values => format!("{} MiB of values", MOD_LIMITS.values >> 20),
        () if mistakes > MOD_LIMITS.mistakes => format!("{} errors and warnings", MOD_LIMITS.mistakes),
        () => return None,
    };
    Some(past_limit(span(), what))
}

impl Typer<'_> {
    /// Adds a row for each key that the entry removes. False if it is a row like any other.
    pub(super) fn removals(&mut self, entry: Value<'_>) -> bool {
        let keys = self.reading.options.remove.as_ref().and_then(|name| self.only_member(entry, name));
        // A mapping under the same name may be the table's `inherit.remove`.
        let Some(keys) = keys.filter(|it| it.kind() != Kind::Map && !it.is_null() && !it.is_blank_cell())
        else {
            return false;
        };
        let is_read = |(name, value): &(Value<'_>, Value<'_>)| {
            let fields = self.schema[self.reading.row()].fields_reading(name.text());
            !fields.is_empty()
                && !value.is_blank_cell()
                && !self.reading.reserves(name.text())
                && value.text() != keys.text()
        };
        if let Some((name, _)) = entry.entries().find(is_read).filter(|_| !keys.is_collection()) {
            let message = format!("this entry removes a row, so its {} is not read", quote(name.text()));
            self.warn(
                Code::SkippedRow,
                name.at(),
                message,
                "if this starts another row, give it an entry of its own",
            );
        }
        for key in keys.elements().chain(Some(keys).filter(|keys| !keys.is_collection())) {
            let parts =
                Vec::from_iter(key.elements().chain(Some(key).filter(|key| key.kind() != Kind::List)));
            if self.is_past_mod_limit(key.at()) {
                break;
            }
            let first = self.out.start_row(self.row_slots(), key.at());
            self.out.mark(first - 1, State::Null);
            match parts.iter().find(|part| part.is_collection()) {
                Some(&part) => self.wrong_type(first, part, "the key of a row to remove"),
                None => {
                    self.out.set_text(first, &Vec::from_iter(parts.iter().map(|part| part.text())).join("|"));
                    self.out.mark(first, State::Claimed);
                }
            }
        }
        true
    }

    /// What to do about a member that no field reads.
    pub(super) fn unknown_help(&self, name: &str) -> String {
        let is_of_row = self.reading.layer.is_some() && self.findings.path.is_empty();
        match self.reading.owner() {
            _ if is_of_row && matches!(name, "delete" | "remove") => {
                format!("if it names a row to remove, set `remove: {name}` on the source")
            }
            Some(table) if is_of_row && table.name.text == name => {
                format!("if the rows are under it, set `at: {name}` on the source")
            }
            _ if self.reading.layer.is_some_and(Layer::is_mod) => {
                "the game does not read it; start its name with `#` to say so".to_owned()
            }
            _ => "declare it under `fields`, start its name with `#`, or set `unknown: ignore`".to_owned(),
        }
    }

    /// Stops one file early. What all of a mod's files come to is judged once they have been read.
    #[inline]
    pub(super) fn is_past_mod_limit(&mut self, at: At) -> bool {
        if !self.reading.layer.is_some_and(Layer::is_mod) {
            return false;
        }
        // Each source that reads the file has a typer of its own at the same time.
        let (block, share) = (&self.out.block, self.reading.readers);
        let mistakes = self.findings.diagnostics.len() * share;
        let Some(error) = mod_overrun(block.rows.len(), block.size() * share, mistakes, || self.span(at))
        else {
            return false;
        };
        if self.findings.is_news(At::default(), "") {
            self.report(error);
        }
        true
    }
}
