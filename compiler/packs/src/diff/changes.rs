//! What a comparison finds. These structs are also the shape of `--format json`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value as Json;

pub(super) const JSON_VERSION: u32 = 1;

/// What differs between two builds. It displays as `datac diff` prints it, and with `{:#}` in full.
#[derive(Serialize)]
pub struct Changes {
    pub(super) version: u32,
    /// Byte for byte.
    pub(super) identical: bool,
    pub(super) compatible: bool,
    pub(super) structure: Vec<StructureChange>,
    pub(super) tables: Vec<TableChanges>,
    pub(super) languages: Vec<LanguageChanges>,
    /// Packs that a build lists and that are not there, as on a device.
    pub(super) not_compared: Vec<String>,
    /// What `--ledger` asks to be added.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_entries: Vec<Json>,
}

impl Changes {
    /// Each reason why a game built for the old build could not read the new one.
    pub fn incompatibilities(&self) -> Vec<String> {
        let breaking = self.structure.iter().filter(|change| !change.compatible);
        breaking.map(|change| change.message.clone()).collect()
    }

    /// Each key that a save may hold, and that no longer finds a row.
    pub(crate) fn lost_keys(&self) -> Vec<String> {
        let gone = self.rows().filter(|(_, row)| row.change == Change::Removed && row.merged_into.is_none());
        let aliases = self
            .tables
            .iter()
            .flat_map(|table| table.lost_aliases.iter().map(move |row| (&table.table, row)));
        let aliases = aliases.map(|(table, row)| format!("an earlier key of `{row}` of `{table}`"));
        gone.map(|(table, row)| format!("`{}` of `{table}`", row.row)).chain(aliases).collect()
    }

    /// Each key that finds its row only through an alias now.
    pub(crate) fn renames(&self) -> Vec<String> {
        let rename = |(table, row): (&str, &RowChange)| {
            let renamed = row.old_row.as_ref().map(|old| (old, &row.row));
            let (old, new) = renamed.or(row.merged_into.as_ref().map(|new| (&row.row, new)))?;
            Some(format!("`{old}` of `{table}` is now `{new}`"))
        };
        self.rows().filter_map(rename).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&str, &RowChange)> {
        self.tables.iter().flat_map(|table| table.rows.iter().map(|row| (table.table.as_str(), row)))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Change {
    Added,
    Removed,
    Renamed,
    Changed,
}

/// A change to the schema, or to the list of chunks and languages.
#[derive(Serialize)]
pub(super) struct StructureChange {
    pub(super) change: Change,
    /// Such as `table` or `field`.
    pub(super) kind: &'static str,
    pub(super) name: String,
    pub(super) message: String,
    pub(super) compatible: bool,
}

/// The thing that a change is about, as its kind and its name.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a>(pub(super) &'static str, pub(super) &'a str);

impl Subject<'_> {
    pub(super) fn added(self) -> StructureChange {
        self.says(Change::Added, "added")
    }

    pub(super) fn removed(self) -> StructureChange {
        self.says(Change::Removed, "removed")
    }

    pub(super) fn changed(self, how: &str) -> StructureChange {
        self.says(Change::Changed, how)
    }

    pub(super) fn renamed(self, old: &str, new: &str) -> Option<StructureChange> {
        (old != new).then(|| self.says(Change::Renamed, &format!("renamed from `{old}`")))
    }

    fn says(self, change: Change, how: &str) -> StructureChange {
        let Self(kind, name) = self;
        let message = format!("{kind} `{name}` {how}");
        StructureChange { change, kind, name: name.to_owned(), message, compatible: true }
    }
}

impl StructureChange {
    pub(super) fn breaking(self) -> Self {
        Self { compatible: false, ..self }
    }

    pub(super) fn noting(self, note: &str) -> Self {
        Self { message: format!("{}: {note}", self.message), ..self }
    }
}

#[derive(Serialize)]
pub(super) struct TableChanges {
    pub(super) table: String,
    /// Rows that both builds have in the same chunk come in another order.
    pub(super) reordered: bool,
    pub(super) rows: Vec<RowChange>,
    /// The rows that one of their earlier keys no longer finds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) lost_aliases: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct RowChange {
    pub(super) change: Change,
    /// Its key, or for a row with none `#` and its position from 1.
    pub(super) row: String,
    pub(super) chunk: String,
    /// Its key before it was renamed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) old_row: Option<String>,
    /// For a row that is removed, the row that its key now finds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) merged_into: Option<String>,
    /// The chunk that it has moved from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) old_chunk: Option<String>,
    /// All of a row that is added or removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<Json>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) fields: Vec<FieldChange>,
    /// In the new build, the layer that set each field, or under an empty name the one that added or removed the row.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) layers: BTreeMap<String, String>,
}

/// An element or entry that is added has no `old`, and one that is removed has no `new`.
#[derive(Serialize)]
pub(super) struct FieldChange {
    pub(super) field: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) old: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) new: Option<Json>,
}

#[derive(Serialize)]
pub(super) struct LanguageChanges {
    pub(super) locale: String,
    pub(super) texts: Vec<TextChange>,
}

#[derive(Serialize)]
pub(super) struct TextChange {
    pub(super) table: String,
    pub(super) row: String,
    #[serde(flatten)]
    pub(super) translation: FieldChange,
}
