//! Finds the places where two rows differ, down to a nested field, an element or a map's entry.

use datac_host::failure::Failure;
use datac_loader::value::{List, Map, Record};
use datac_loader::{Row, Value};
use serde_json::Value as Json;

use super::align::align;
use super::changes::FieldChange;
use super::hash::Hashing;
use super::{Pair, by_id};
use crate::json::row_to_json;

pub(super) fn compare_rows(
    hashing: &Hashing,
    old: Row<'_>,
    new: Row<'_>,
) -> Result<Vec<FieldChange>, Failure> {
    let mut comparison = Comparison { hashing, found: Vec::new() };
    comparison.records("", (old.record(), &row_to_json(old)?), (new.record(), &row_to_json(new)?));
    Ok(comparison.found)
}

/// The share of their common fields in which two records agree. A first field that agrees counts for
/// more, as it mostly names the thing.
pub(super) fn likeness(hashing: &Hashing, old: Record<'_>, new: Record<'_>) -> f32 {
    let (mut same, mut all) = (0.0, 0.0);
    for (position, (old, new)) in common_fields(old, new).enumerate() {
        let agrees = hashing.of(old.1) == hashing.of(new.1);
        let weight = if position == 0 && agrees { 2.0 } else { 1.0 };
        all += weight;
        same += if agrees { weight } else { 0.0 };
    }
    // Two records of one field have nothing to tell an edit from a replacement by.
    if all <= 1.0 { 0.5 } else { same / all }
}

type NamedValue<'a> = (&'a str, Value<'a>);

pub(super) fn common_fields<'a>(
    old: Record<'a>,
    new: Record<'a>,
) -> impl Iterator<Item = (NamedValue<'a>, NamedValue<'a>)> {
    let mut before: Vec<_> = old.fields().collect();
    before.reverse();
    new.fields().filter_map(move |(field, value)| {
        let old = before.remove(before.iter().rposition(|(old, _)| old.id() == field.id())?);
        Some(((old.0.name(), old.1), (field.name(), value)))
    })
}

/// Something read from a pack, beside the way that `datac dump` shows it.
type Shown<'j, T> = (T, &'j Json);

struct Comparison<'p> {
    hashing: &'p Hashing,
    found: Vec<FieldChange>,
}

impl Comparison<'_> {
    fn note(&mut self, field: String, old: Option<&Json>, new: Option<&Json>) {
        if old != new {
            self.found.push(FieldChange { field, old: old.cloned(), new: new.cloned() });
        }
    }

    fn records(&mut self, path: &str, old: Shown<'_, Record<'_>>, new: Shown<'_, Record<'_>>) {
        for ((old_name, before), (name, after)) in common_fields(old.0, new.0) {
            self.values(|| member_path(path, name), (before, &old.1[old_name]), (after, &new.1[name]));
        }
    }

    fn values(
        &mut self,
        path: impl FnOnce() -> String,
        old: Shown<'_, Value<'_>>,
        new: Shown<'_, Value<'_>>,
    ) {
        if self.hashing.of(old.0) == self.hashing.of(new.0) {
            return;
        }
        let path = path();
        if let Some((before, after)) = same_shape(old.0, new.0) {
            return self.records(&path, (before, old.1), (after, new.1));
        }
        match (old.0, new.0) {
            (Value::List(before), Value::List(after)) => self.lists(&path, (before, old.1), (after, new.1)),
            (Value::Map(before), Value::Map(after)) => self.maps(&path, (before, old.1), (after, new.1)),
            (Value::Json(_), Value::Json(_)) => self.json(path, Some(old.1), Some(new.1)),
            _ => {
                self.note(path.clone(), Some(old.1), Some(new.1));
                if let Some((aspect, before, after)) = unshown_difference(old.0, new.0) {
                    self.note(format!("{path} ({aspect})"), Some(&before), Some(&after));
                }
            }
        }
    }

    fn lists(&mut self, path: &str, old: Shown<'_, List<'_>>, new: Shown<'_, List<'_>>) {
        let (before, after): (Vec<_>, Vec<_>) = (old.0.iter().collect(), new.0.iter().collect());
        let hashing = self.hashing;
        let hash_all =
            |values: &[Value<'_>]| values.iter().map(|&value| hashing.of(value)).collect::<Vec<_>>();
        let pairs = align(&hash_all(&before), &hash_all(&after), |old, new| {
            match (same_shape(before[old], after[new]), before[old]) {
                (Some((old, new)), _) => likeness(hashing, old, new),
                (None, Value::Union(..)) => 0.0,
                (None, _) => 0.5,
            }
        });
        let kept =
            pairs.iter().filter_map(|&pair| if let Pair::Both(old, _) = pair { Some(old) } else { None });
        if !kept.is_sorted() {
            return self.note(path.to_owned(), Some(old.1), Some(new.1));
        }
        let element = |position: usize| format!("{path}[{position}]");
        for pair in pairs {
            match pair {
                Pair::Added(at) => self.note(element(at), None, Some(&new.1[at])),
                Pair::Removed(at) => self.note(element(at), Some(&old.1[at]), None),
                Pair::Both(from, to) => {
                    self.values(|| element(to), (before[from], &old.1[from]), (after[to], &new.1[to]));
                }
            }
        }
    }

    fn maps(&mut self, path: &str, old: Shown<'_, Map<'_>>, new: Shown<'_, Map<'_>>) {
        let hashing = self.hashing;
        let mut kept = Vec::new();
        for pair in by_id(entries(old), entries(new), |entry| hashing.of(entry.key)) {
            match pair {
                Pair::Added(new) => self.note(member_path(path, new.name), None, Some(new.value.1)),
                Pair::Removed(old) => self.note(member_path(path, old.name), Some(old.value.1), None),
                Pair::Both(old, new) => {
                    self.values(|| member_path(path, new.name), old.value, new.value);
                    kept.push((old.position, new.name));
                }
            }
        }
        if !kept.is_sorted() {
            let names = |kept: &[(usize, &str)]| kept.iter().map(|entry| entry.1).collect::<Json>();
            let after = names(&kept);
            kept.sort_unstable();
            self.note(format!("{path} (order)"), Some(&names(&kept)), Some(&after));
        }
    }

    fn json(&mut self, path: String, old: Option<&Json>, new: Option<&Json>) {
        let (Some(Json::Object(old)), Some(Json::Object(new))) = (old, new) else {
            return self.note(path, old, new);
        };
        for name in new.keys().chain(old.keys().filter(|name| !new.contains_key(*name))) {
            self.json(member_path(&path, name), old.get(name), new.get(name));
        }
    }
}

#[derive(Clone, Copy)]
struct MapEntry<'a, 'j> {
    position: usize,
    key: Value<'a>,
    name: &'j str,
    value: Shown<'j, Value<'a>>,
}

fn entries<'a, 'j>((map, json): Shown<'j, Map<'a>>) -> impl Iterator<Item = MapEntry<'a, 'j>> {
    let both = map.iter().zip(json.as_object().into_iter().flatten()).enumerate();
    both.map(|(position, ((key, value), (name, json)))| MapEntry {
        position,
        key,
        name,
        value: (value, json),
    })
}

/// The fields of two structs, or of two unions of one variant. A struct of another type counts only if it
/// has the same fields, so that no value goes unmentioned.
pub(super) fn same_shape<'a>(old: Value<'a>, new: Value<'a>) -> Option<(Record<'a>, Record<'a>)> {
    let (old, new) = match (old, new) {
        (Value::Struct(old), Value::Struct(new)) => (old, new),
        (Value::Union(_, was, old), Value::Union(_, is, new)) if was.id() == is.id() => (old, new),
        _ => return None,
    };
    let ids = |record: Record<'a>| record.info().fields().map(|field| field.id());
    (old.info().id() == new.info().id() || ids(old).eq(ids(new))).then_some((old, new))
}

/// What a game can see of a value and a dump does not show.
fn unshown_difference(old: Value<'_>, new: Value<'_>) -> Option<(&'static str, Json, Json)> {
    match (old, new) {
        (Value::Curve(old), Value::Curve(new)) => {
            let [old, new] = [old, new].map(|curve| format!("{:?}", curve.interpolation()).to_lowercase());
            Some(("interpolation", old.into(), new.into()))
        }
        (Value::Text(old), Value::Text(new)) => {
            Some(("engine key", old.engine_key().into(), new.engine_key().into()))
        }
        (Value::Ref(old), Value::Ref(new)) => {
            let (old, new) = (old.table().info(), new.table().info());
            (old.id() != new.id()).then(|| ("table", old.name().into(), new.name().into()))
        }
        _ => None,
    }
}

pub(super) fn member_path(path: &str, name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    match path {
        "" => name.to_owned(),
        _ if is_plain => format!("{path}.{name}"),
        _ => format!("{path}[{}]", Json::from(name)),
    }
}
