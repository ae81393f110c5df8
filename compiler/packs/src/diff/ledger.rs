//! Holds the numbers that differ between two builds against a balance ledger's entries.

use std::collections::{BTreeMap, BTreeSet};

use datac_loader::value::Record;
use datac_loader::{Database, Row, Table, Value};
use datac_schema::path::{self, respelled};
use serde_json::{Map, Value as Json};

use super::values::{common_fields, same_shape};
use crate::budget::Budget;
use crate::json::{key_text, plain_text, value_to_json};

/// Every record in a table that has a `target`, a `before` and an `after`.
#[derive(Default)]
pub struct Ledger {
    /// By target, from the first to the last.
    histories: BTreeMap<String, Vec<Entry>>,
    /// An entry with every member left blank.
    blank: Map<String, Json>,
}

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    before: f64,
    after: f64,
}

#[derive(Default)]
pub struct Audit {
    /// The tables that the ledger names.
    pub covered: BTreeSet<String>,
    pub faults: Vec<String>,
    /// The entries to add.
    pub missing: Vec<Json>,
}

impl Ledger {
    pub fn of(rows: &Json) -> Self {
        let mut ledger = Self::default();
        ledger.gather(rows);
        ledger
    }

    fn gather(&mut self, value: &Json) {
        match (value, value["target"].as_str(), value["before"].as_f64().zip(value["after"].as_f64())) {
            (Json::Object(members), Some(target), Some((before, after))) => {
                self.histories.entry(respelled(target)).or_default().push(Entry { before, after });
                let blank = |value: &Json| match value {
                    Json::String(_) => "".into(),
                    Json::Number(_) => 0.into(),
                    _ => Json::Null,
                };
                self.blank = members.iter().map(|(name, value)| (name.clone(), blank(value))).collect();
            }
            (Json::Object(members), ..) => members.values().for_each(|member| self.gather(member)),
            (Json::Array(items), ..) => items.iter().for_each(|item| self.gather(item)),
            _ => {}
        }
    }

    fn history(&self, target: &str) -> &[Entry] {
        self.histories.get(target).map_or(&[], Vec::as_slice)
    }

    /// What this ledger had for a target that `later` has, perhaps under an earlier name.
    fn history_before(&self, later: &Self, target: &str) -> &[Entry] {
        let renamed = self.histories.iter().find(|(name, entries)| {
            !later.histories.contains_key(*name) && later.history(target).starts_with(entries)
        });
        self.histories.get(target).or(renamed.map(|it| it.1)).map_or(&[], Vec::as_slice)
    }

    /// `earlier` is the ledger as the old build has it. One that does not ship is in neither build.
    /// The builds must have been compared, which refuses a pack whose values loop.
    pub fn audit(&self, earlier: Option<&Self>, old: &Database<'_>, new: &Database<'_>) -> Audit {
        let targets = [self].into_iter().chain(earlier).flat_map(|ledger| ledger.histories.keys());
        let named = BTreeSet::from_iter(
            targets.filter_map(|target| Some(path::split(target).ok()?.first()?.text.clone())),
        );
        // One with no entries would otherwise pass for ever.
        let is_covered = |table: &Table<'_>| named.is_empty() || named.contains(table.info().name());
        let (mut audit, mut numbers) = (Audit::default(), BTreeMap::new());
        for table in new.tables().filter(is_covered) {
            audit.covered.insert(table.info().name().to_owned());
            let Some(was) = old.tables().find(|was| was.info().id() == table.info().id()) else { continue };
            for (before, after) in was.rows().filter_map(|before| Some((before, successor(before, table)?))) {
                let key = (!table.info().is_single()).then(|| key_text(after));
                let mut names = Vec::from_iter([table.info().name().to_owned()].into_iter().chain(key));
                in_records(&mut names, before.record(), after.record(), &mut |names, actual| {
                    // A new entry for a value that has not changed has to start from that value too.
                    let is_changed = actual.before != actual.after;
                    let target = (is_changed || earlier.is_some())
                        .then(|| path::join(names.iter().map(String::as_str)));
                    numbers.extend(
                        target.filter(|it| is_changed || self.histories.contains_key(it)).zip(Some(actual)),
                    );
                });
            }
        }
        for (target, actual) in numbers {
            let history = self.history(&target);
            let known = match earlier {
                Some(earlier) => overlap(earlier.history_before(self, &target), history),
                None if history.last().is_some_and(|last| last.after == actual.before) => history.len(),
                None => history
                    .iter()
                    .rposition(|entry| entry.before == actual.before)
                    .unwrap_or(history.len().saturating_sub(1)),
            };
            let (first, reached) =
                (history.get(known), history[known..].last().map_or(actual.before, |last| last.after));
            if let Some(first) = first.filter(|first| first.before != actual.before) {
                let (before, was) = (first.before, actual.before);
                audit
                    .faults
                    .push(format!("the entry for `{target}` has `before: {before}`, but it was {was}"));
            }
            if reached != actual.after {
                audit
                    .faults
                    .push(format!("`{target}` went from {reached} to {} with no entry", actual.after));
                let number = |value: f64| serde_json::from_str(&value.to_string()).unwrap_or_default();
                let given =
                    [("target", target.into()), ("before", number(reached)), ("after", number(actual.after))];
                let mut entry = self.blank.clone();
                entry.extend(given.map(|(name, value)| (name.to_owned(), value)));
                audit.missing.push(entry.into());
            }
        }
        audit
    }
}

/// How many of the first entries are the last ones of the earlier ledger, which may have been cut short since.
fn overlap(earlier: &[Entry], history: &[Entry]) -> usize {
    (0..=earlier.len())
        .map(|cut| &earlier[cut..])
        .find(|kept| history.starts_with(kept))
        .map_or(0, <[Entry]>::len)
}

fn successor<'a>(row: Row<'_>, table: Table<'a>) -> Option<Row<'a>> {
    if table.info().is_single() { table.row(0) } else { table.resolve(row.handle()?) }
}

/// Takes the names in a number's path, and its two values.
type Visit<'v> = dyn FnMut(&[String], Entry) + 'v;

fn in_records(names: &mut Vec<String>, old: Record<'_>, new: Record<'_>, visit: &mut Visit<'_>) {
    common_fields(old, new).for_each(|(old, new)| in_values(names, new.0.to_owned(), (old.1, new.1), visit));
}

/// Elements go by position, as they do in a path.
fn in_values(
    names: &mut Vec<String>,
    name: String,
    (old, new): (Value<'_>, Value<'_>),
    visit: &mut Visit<'_>,
) {
    names.push(name);
    match (old, new) {
        _ if let Some((before, after)) = number(old).zip(number(new)) => {
            visit(names, Entry { before, after })
        }
        _ if let Some((old, new)) = same_shape(old, new) => in_records(names, old, new, visit),
        (Value::List(old), Value::List(new)) => old
            .iter()
            .zip(new.iter())
            .enumerate()
            .for_each(|(at, pair)| in_values(names, at.to_string(), pair, visit)),
        (Value::Map(old), Value::Map(new)) => {
            let named = |(key, value)| {
                Some((plain_text(&value_to_json(key, &mut Budget::unlimited(), 0).ok()?), value))
            };
            let before = BTreeMap::from_iter(old.iter().filter_map(named));
            for (key, after) in new.iter().filter_map(named) {
                before
                    .get(&key)
                    .into_iter()
                    .for_each(|&before| in_values(names, key.clone(), (before, after), visit));
            }
        }
        _ => {}
    }
    names.pop();
}

/// An `f32` counts by its digits, and a duration in seconds.
fn number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::F32(value) => value.to_string().parse().ok(),
        Value::Fixed(value) => value.to_string().parse().ok(),
        Value::Duration(value) => Some(value.as_micros() as f64 / 1e6),
        _ => value.as_f64(),
    }
}
