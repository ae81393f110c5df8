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
    let hashing = Hashing::new(old, new);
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
            let pairs = by_id(before.keys_to_match(&hashing), after.keys(), |(_, key)| key);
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
            let mut change = row_change(pair, &before, &after, &hashing)?;
            if let (Some(change), Pair::Removed(position), Some(new)) =
                (&mut change, pair, new.filter(|_| is_keyed))
            {
                change.merged_into =
                    before.rows[position].handle().and_then(|handle| new.resolve(handle)).map(key_text);
            }
            rows.extend(change);
        }
        let lost_aliases = old.zip(new).map_or_else(Vec::new, |(old, new)| lost_aliases(old, new, absent));
        let reordered = is_reordered(&pairs, &before, &after);
        if reordered || !rows.is_empty() || !lost_aliases.is_empty() {
            tables.push(TableChanges {
                table: table.info().name().to_owned(),
                reordered,
                rows,
                lost_aliases,
            });
        }
    }
    Ok(tables)
}

/// The rows that both builds have, and that an earlier key of theirs finds only in the old one.
fn lost_aliases(old: Table<'_>, new: Table<'_>, absent: &BTreeSet<&str>) -> Vec<String> {
    let lost = old.aliases().filter(|&(earlier, row)| {
        let now = row.handle().and_then(|handle| new.resolve(handle));
        is_compared(row, absent)
            && now.is_some_and(|now| new.resolve(earlier).and_then(Row::handle) != now.handle())
    });
    Vec::from_iter(lost.map(|(_, row)| key_text(row)).collect::<BTreeSet<_>>())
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

    /// A renamed row goes by its new key, unless another row here has that already.
    fn keys_to_match(&self, hashing: &Hashing) -> Vec<(usize, u64)> {
        let (mut keys, mut taken) = (self.keys(), None);
        for (position, row) in self.rows.iter().enumerate().filter(|(_, row)| hashing.is_renamed(**row)) {
            let current = hashing.current_key(row.key(), row.table().info());
            let all = || keys.iter().map(|key| key.1).collect::<foldhash::HashSet<_>>();
            if taken.get_or_insert_with(all).insert(current) {
                keys[position].1 = current;
            }
        }
        keys
    }

    fn chunk(&self, position: usize) -> &'a str {
        self.rows[position].pack().chunk()
    }

    fn change(&self, change: Change, position: usize) -> RowChange {
        let (row, chunk) = (label(self.rows[position], position), self.chunk(position).to_owned());
        RowChange {
            layers: Default::default(),
            change,
            row,
            chunk,
            old_row: None,
            merged_into: None,
            old_chunk: None,
            value: None,
            fields: Vec::new(),
        }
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
    let is_renamed = hashing.is_renamed(before.rows[old]);
    let (change, old_row) = if is_renamed {
        (Change::Renamed, Some(key_text(before.rows[old])))
    } else {
        (Change::Changed, None)
    };
    let differs = is_renamed || old_chunk.is_some() || !fields.is_empty();
    Ok(differs.then(|| RowChange { old_row, old_chunk, fields, ..after.change(change, new) }))
}

/// A row that changes chunk changes its place too, which is no news.
fn is_reordered(pairs: &[Pair<usize>], before: &HashedRows<'_>, after: &HashedRows<'_>) -> bool {
    let stayed = pairs.iter().filter_map(|&pair| match pair {
        Pair::Both(old, new) if before.chunk(old) == after.chunk(new) => Some(old),
        _ => None,
    });
    !stayed.is_sorted()
}
