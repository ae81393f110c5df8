//! Matches the rows of each table, by key where there is one, and lists those that differ.

use std::collections::BTreeSet;

use datac_host::failure::Failure;
use datac_loader::{Database, Row, Table};

use super::align::align;
use super::changes::{Change, RowChange, TableChanges};
use super::hash::{self, Hashing};
use super::schema::same_key;
use super::{Pair, by_id, values};
use crate::json::{key_text, row_to_json};

pub(super) fn compare(
    old: &Database<'_>,
    new: &Database<'_>,
    absent: &BTreeSet<&str>,
) -> Result<Vec<TableChanges>, Failure> {
    let hashing = Hashing::new(old.schema(), new.schema());
    let mut tables = Vec::new();
    for pair in by_id(old.tables(), new.tables(), |table| table.info().id()) {
        let (table, old, new) = match pair {
            Pair::Added(new) => (new, None, Some(new)),
            Pair::Removed(old) => (old, Some(old), None),
            Pair::Both(old, new) => (new, Some(old), Some(new)),
        };
        let (before, after) =
            (HashedRows::read(old, absent, &hashing)?, HashedRows::read(new, absent, &hashing)?);
        let is_keyed =
            table.info().key_fields().len() > 0 && old.is_none_or(|old| same_key(old.info(), table.info()));
        let pairs = if is_keyed {
            let pairs = by_id(before.keys(), after.keys(), |(_, key)| key);
            pairs.into_iter().map(|pair| pair.map(|(position, _)| position)).collect()
        } else if before.rows.len() == 1 && after.rows.len() == 1 {
            vec![Pair::Both(0, 0)]
        } else {
            align(&before.hashes, &after.hashes, |old, new| {
                values::likeness(&hashing, before.rows[old].record(), after.rows[new].record())
            })
        };
        let mut rows = Vec::new();
        for &pair in &pairs {
            rows.extend(row_change(pair, &before, &after, &hashing)?);
        }
        let reordered = is_reordered(&pairs, &before, &after);
        if reordered || !rows.is_empty() {
            tables.push(TableChanges { table: table.info().name().to_owned(), reordered, rows });
        }
    }
    Ok(tables)
}

/// One build's rows of a table.
struct HashedRows<'a> {
    rows: Vec<Row<'a>>,
    hashes: Vec<u64>,
}

impl<'a> HashedRows<'a> {
    fn read(table: Option<Table<'a>>, absent: &BTreeSet<&str>, hashing: &Hashing) -> Result<Self, Failure> {
        let rows: Vec<Row<'a>> =
            table.into_iter().flatten().filter(|&row| is_compared(row, absent)).collect();
        Ok(Self { hashes: rows.iter().map(|&row| hashing.row(row)).collect::<Result<_, _>>()?, rows })
    }

    fn keys(&self) -> Vec<(usize, u64)> {
        self.rows.iter().map(|row| hash::key(row.key(), row.table().info())).enumerate().collect()
    }

    fn chunk(&self, position: usize) -> &'a str {
        self.rows[position].pack().chunk()
    }

    fn change(&self, change: Change, position: usize) -> RowChange {
        let (row, chunk) = (label(self.rows[position], position), self.chunk(position).to_owned());
        RowChange { change, row, chunk, old_chunk: None, value: None, fields: Vec::new() }
    }

    fn whole(&self, change: Change, position: usize) -> Result<Option<RowChange>, Failure> {
        Ok(Some(RowChange {
            value: Some(row_to_json(self.rows[position])?),
            ..self.change(change, position)
        }))
    }
}

pub(super) fn is_compared(row: Row<'_>, absent: &BTreeSet<&str>) -> bool {
    absent.is_empty() || !absent.contains(row.pack().chunk())
}

pub(super) fn label(row: Row<'_>, position: usize) -> String {
    if row.key().parts().len() == 0 { format!("#{}", position + 1) } else { key_text(row) }
}

fn row_change(
    pair: Pair<usize>,
    before: &HashedRows<'_>,
    after: &HashedRows<'_>,
    hashing: &Hashing,
) -> Result<Option<RowChange>, Failure> {
    let (old, new) = match pair {
        Pair::Added(new) => return after.whole(Change::Added, new),
        Pair::Removed(old) => return before.whole(Change::Removed, old),
        Pair::Both(old, new) => (old, new),
    };
    let old_chunk = (before.chunk(old) != after.chunk(new)).then(|| before.chunk(old).to_owned());
    let fields = match before.hashes[old] == after.hashes[new] {
        true => Vec::new(),
        false => values::compare_rows(hashing, before.rows[old], after.rows[new])?,
    };
    let differs = old_chunk.is_some() || !fields.is_empty();
    Ok(differs.then(|| RowChange { old_chunk, fields, ..after.change(Change::Changed, new) }))
}

/// A row that changes chunk changes its place too, which is no news.
fn is_reordered(pairs: &[Pair<usize>], before: &HashedRows<'_>, after: &HashedRows<'_>) -> bool {
    let stayed = pairs.iter().filter_map(|&pair| match pair {
        Pair::Both(old, new) if before.chunk(old) == after.chunk(new) => Some(old),
        _ => None,
    });
    !stayed.is_sorted()
}
