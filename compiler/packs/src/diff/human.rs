//! The form of a comparison that goes in a review or in patch notes.

use std::cell::Cell;
use std::fmt::{self, Display, Formatter};

use datac_loader::format::BASE_CHUNK;
use serde_json::Value as Json;

use super::changes::{Change, Changes, FieldChange, RowChange, TableChanges};

/// The most rows of a table, or texts of a language, that are listed unless all are asked for.
const MOST_LISTED: usize = 500;
/// The characters shown of a row that is added or removed.
const ROW_WIDTH: usize = 200;

impl Display for Changes {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_first = Cell::new(true);
        let start = |f: &mut Formatter<'_>, heading: &str| {
            writeln!(f, "{}{heading}", if is_first.replace(false) { "" } else { "\n" })
        };
        if !self.structure.is_empty() {
            start(f, "Structure")?;
        }
        for change in &self.structure {
            let verdict = if change.compatible { "" } else { " (incompatible)" };
            writeln!(f, "  {} {}{verdict}", sign(change.change), change.message)?;
        }
        for table in &self.tables {
            start(f, &format!("{}: {}", table.table, summary(table)))?;
            list(f, &table.rows, write_row)?;
            list(f, &table.lost_aliases, |f, row| writeln!(f, "  - an earlier key of {}", one_line(row)))?;
        }
        for language in &self.languages {
            let count = language.texts.len();
            let plural = if count == 1 { "" } else { "s" };
            start(f, &format!("Language {}: {count} translation{plural}", language.locale))?;
            list(f, &language.texts, |f, text| {
                let change = match (&text.translation.old, &text.translation.new) {
                    (None, _) => Change::Added,
                    (_, None) => Change::Removed,
                    _ => Change::Changed,
                };
                let (table, row, field) = (&text.table, one_line(&text.row), &text.translation.field);
                writeln!(f, "  {} {table} {row} {field}: {}", sign(change), Values(&text.translation))
            })?;
        }
        if is_first.get() {
            let verdict = match self.identical {
                true => "No differences.",
                false if !self.not_compared.is_empty() => "No differences in what could be compared.",
                false => "No differences in values. The packs differ in layout, such as the order of fields.",
            };
            start(f, verdict)?;
        }
        if !self.not_compared.is_empty() {
            start(f, &format!("Not compared, as a pack is absent: {}", self.not_compared.join(", ")))?;
        }
        Ok(())
    }
}

fn list<T>(
    f: &mut Formatter<'_>,
    items: &[T],
    write: impl Fn(&mut Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    let shown = if f.alternate() { items.len() } else { items.len().min(MOST_LISTED) };
    items[..shown].iter().try_for_each(|item| write(f, item))?;
    match items.len() - shown {
        0 => Ok(()),
        rest => writeln!(f, "  and {rest} more, which `datac diff --all` lists"),
    }
}

fn sign(change: Change) -> char {
    match change {
        Change::Added => '+',
        Change::Removed => '-',
        Change::Renamed | Change::Changed => '~',
    }
}

fn summary(table: &TableChanges) -> String {
    let words = [
        (Change::Added, "added"),
        (Change::Removed, "removed"),
        (Change::Renamed, "renamed"),
        (Change::Changed, "changed"),
    ];
    let counts = words.into_iter().filter_map(|(change, word)| {
        let count = table.rows.iter().filter(|row| row.change == change).count();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let notes = [(table.reordered, "rows reordered"), (!table.lost_aliases.is_empty(), "aliases removed")];
    counts
        .chain(notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned()))
        .collect::<Vec<_>>()
        .join(", ")
}

fn write_row(f: &mut Formatter<'_>, row: &RowChange) -> fmt::Result {
    write!(f, "  {} {}", sign(row.change), one_line(&row.row))?;
    f.write_str(&row.credit(""))?;
    if let Some(old) = &row.old_row {
        write!(f, " (renamed from {})", one_line(old))?;
    }
    if let Some(new) = &row.merged_into {
        write!(f, " (merged into {})", one_line(new))?;
    }
    match &row.old_chunk {
        Some(old) => write!(f, " (moved from chunk {old} to {})", row.chunk)?,
        None if row.chunk != BASE_CHUNK => write!(f, " (chunk {})", row.chunk)?,
        None => {}
    }
    if let Some(value) = &row.value {
        // Fields with nothing in them would crowd out the rest.
        let mut filled = value.as_object().cloned().unwrap_or_default();
        filled.retain(|_, value| !is_blank(value));
        let text = Flow(&filled.into()).to_string();
        match text.char_indices().nth(ROW_WIDTH).filter(|_| !f.alternate()) {
            Some((end, _)) => write!(f, " {} …}}", &text[..end])?,
            None => write!(f, " {text}")?,
        }
    }
    writeln!(f)?;
    row.fields.iter().try_for_each(|change| {
        let verb = match (&change.old, &change.new) {
            (None, _) => "added ",
            (_, None) => "removed ",
            _ => "",
        };
        writeln!(f, "      {}: {verb}{}{}", change.field, Values(change), row.credit(&change.field))
    })
}

fn is_blank(value: &Json) -> bool {
    match value {
        Json::Array(elements) => elements.is_empty(),
        Json::Object(members) => members.is_empty(),
        other => other.is_null(),
    }
}

fn one_line(key: &str) -> String {
    if key.is_empty() || key.contains(char::is_control) {
        Json::from(key).to_string()
    } else {
        key.to_owned()
    }
}

struct Values<'a>(&'a FieldChange);

impl Display for Values<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let values = [&self.0.old, &self.0.new].into_iter().flatten();
        join(f, values, " → ", |f, value| Flow(value).fmt(f))
    }
}

/// A value on one line, with spaces to read by and no quotes around names.
struct Flow<'a>(&'a Json);

impl Display for Flow<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            Json::Array(elements) => {
                f.write_str("[")?;
                join(f, elements, ", ", |f, element| Flow(element).fmt(f))?;
                f.write_str("]")
            }
            Json::Object(members) => {
                f.write_str("{")?;
                join(f, members, ", ", |f, (name, value)| write!(f, "{}: {}", one_line(name), Flow(value)))?;
                f.write_str("}")
            }
            scalar => write!(f, "{scalar}"),
        }
    }
}

fn join<T>(
    f: &mut Formatter<'_>,
    items: impl IntoIterator<Item = T>,
    separator: &str,
    write: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(position, item)| {
        f.write_str(if position == 0 { "" } else { separator })?;
        write(f, item)
    })
}
