//! What a layer's files and settings say of a table, before anything is known of the rows beneath.

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{LayerId, Schema, TableId};

use super::{gather, groups};
use crate::db::{Db, apply, query};
use crate::project::{MOD_LIMITS, files_of, past_limit, schema};
use crate::rows::{KeyBytes, Rows, Segment, Slot, State};
use crate::typing::{Locator, file_rows, mod_overrun, removal_in};

/// One thing that a layer does.
#[derive(Clone, Copy)]
pub(crate) enum Edit<'a> {
    /// It changes or adds a row.
    Row(Slot<'a, Segment>),
    /// An entry in a file removes one. This is its key, as text.
    RemovingEntry(Slot<'a, Segment>),
    RemovingSetting(&'a str, &'a Span),
}

impl<'a> Edit<'a> {
    /// The key of the row that it removes.
    pub(crate) fn removed(self) -> Option<&'a str> {
        match self {
            Self::Row(_) => None,
            Self::RemovingEntry(key) => Some(key.str()),
            Self::RemovingSetting(key, _) => Some(key),
        }
    }

    /// `None` if it has failed, or cannot be one of the table's. It is empty in a table with no key.
    pub(crate) fn key(self, schema: &Schema, table: TableId) -> Option<KeyBytes> {
        let Self::Row(row) = self else {
            return KeyBytes::parse(schema, &schema[table].key_parts, self.removed()?);
        };
        let mut key = KeyBytes::default();
        key.set_row(schema, table, row).then_some(key)
    }

    pub(crate) fn ignores_case(self) -> bool {
        matches!(self, Self::Row(slot) | Self::RemovingEntry(slot) if slot.owner.ignores_case)
    }

    pub(crate) fn span(self, locator: &mut Locator<'a>) -> Span {
        match self {
            Self::Row(row) => locator.span(locator.row_mark(row)),
            Self::RemovingEntry(key) => locator.span(key),
            Self::RemovingSetting(_, span) => span.clone(),
        }
    }
}

/// In the order that they apply: the `remove` setting, then the files.
pub(crate) fn edits(db: &dyn Db, layer: LayerId, table: TableId) -> impl Iterator<Item = Edit<'_>> {
    let settings = schema(db)[layer].removals.iter().filter(move |removal| removal.0 == table);
    let entries = layer_rows(db, layer, table).iter().filter_map(|row| match removal_in(row) {
        Some(key) => (key.state() == State::Claimed).then_some(Edit::RemovingEntry(key)),
        None => Some(Edit::Row(row)),
    });
    settings.map(|(_, key, span)| Edit::RemovingSetting(key, span)).chain(entries)
}

#[apply(query)]
pub(crate) fn layer_rows(db: &dyn Db, layer: LayerId, table: TableId) -> Rows {
    let schema = schema(db);
    if let Some(error) = schema[layer].is_mod().then(|| refusal(db, layer).clone()).flatten() {
        return Rows { incomplete: true, diagnostics: vec![error], ..Rows::default() };
    }
    let written = gather(db, schema.layer_sources(layer, table));
    if schema[table].is_script() { groups::joined(schema, table, written) } else { written }
}

/// The first limit that a mod passes. Its files are read one by one, so that it is refused before it has
/// taken much more than the limit.
#[apply(query)]
fn refusal(db: &dyn Db, layer: LayerId) -> Option<Diagnostic> {
    let (schema, (mut bytes, mut rows, mut size, mut mistakes)) = (schema(db), (0, 0, 0, 0));
    let mut files = Vec::from_iter(schema[layer].sources.iter().flat_map(|&source| files_of(db, source)));
    files.sort_unstable();
    // A file counts once for each source, as each goes through it.
    let files = files.chunk_by(|one, next| one == next);
    for readers in files.clone() {
        bytes += db.read(readers[0]).map_or(0, |bytes| (bytes.len() * readers.len()) as u64);
        if bytes > MOD_LIMITS.files {
            return Some(past_limit(
                Span::start_of(readers[0]),
                format!("{} MiB of files", MOD_LIMITS.files >> 20),
            ));
        }
    }
    for path in files.map(|readers| readers[0]) {
        for read in file_rows(db, path.clone()) {
            if let Some(error) = read.diagnostics.iter().find(|found| found.code == Code::Limit) {
                return Some(error.clone());
            }
            rows += read.segments.iter().map(|segment| segment.rows().len()).sum::<usize>();
            size += read.segments.iter().map(|segment| segment.block.size()).sum::<usize>();
            mistakes += read.diagnostics.len();
        }
        if let Some(error) = mod_overrun(rows, size, mistakes, || Span::start_of(path)) {
            return Some(error);
        }
    }
    None
}
