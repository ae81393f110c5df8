//! Compares the translations of each language that both builds have.

use std::collections::BTreeSet;

use datac_host::failure::Failure;
use datac_loader::{Database, Row, Text, Value};
use serde_json::Value as Json;

use super::changes::{FieldChange, LanguageChanges, TextChange};
use super::packs::locales;
use super::renames;
use super::rows::{is_compared, label};
use super::values::member_path;
use crate::budget::Budget;
use crate::builds::OpenBuild;

/// The changes, and the languages that could not be compared because a pack is not there.
pub(super) fn compare(
    old: &OpenBuild,
    new: &OpenBuild,
    absent: &BTreeSet<&str>,
) -> Result<(Vec<LanguageChanges>, Vec<String>), Failure> {
    let (mut languages, mut not_compared) = (Vec::new(), Vec::new());
    for &locale in locales(old.set()).intersection(&locales(new.set())) {
        let is_wanted = |entry: &datac_loader::PackEntry<'_>| {
            entry.locale() == Some(locale) && !absent.contains(entry.chunk())
        };
        let listed = |build: &OpenBuild| -> Vec<[u8; 32]> {
            build.set().packs().filter(is_wanted).map(|entry| entry.digest()).collect()
        };
        let is_whole = |build: &OpenBuild| {
            build.packs().filter(|(entry, _)| is_wanted(entry)).count() == listed(build).len()
        };
        if listed(old) == listed(new) {
            continue;
        }
        if !is_whole(old) || !is_whole(new) {
            not_compared.push(format!("language `{locale}`"));
            continue;
        }
        let texts = changed_texts(&old.database(Some(locale))?, &new.database(Some(locale))?, absent)?;
        if !texts.is_empty() {
            languages.push(LanguageChanges { locale: locale.to_owned(), texts });
        }
    }
    Ok((languages, not_compared))
}

/// Text that is gone takes its translations with it, and is reported with its row.
fn changed_texts(
    old: &Database<'_>,
    new: &Database<'_>,
    absent: &BTreeSet<&str>,
) -> Result<Vec<TextChange>, Failure> {
    let mut before = foldhash::HashMap::default();
    // A renamed row's texts have new ids, so they go by their place in it.
    let renamed: foldhash::HashMap<_, _> =
        renames(old, new).map(|(old, new)| (old.handle(), new.handle())).collect();
    let mut by_place = foldhash::HashMap::default();
    each_text(old, absent, &mut |text, place| {
        before.extend(text.id().zip(translation(text)));
        if let Some(&row) = Some(&renamed)
            .filter(|renamed| !renamed.is_empty())
            .and_then(|renamed| renamed.get(&place.row.handle()))
        {
            by_place.insert((row, place.path()), translation(text));
        }
    })?;
    let mut changes = Vec::new();
    each_text(new, absent, &mut |text, place| {
        let (old, new) = (text.id().and_then(|id| before.get(&id).copied()), translation(text));
        let old = old.or_else(|| {
            *Some(&by_place).filter(|texts| !texts.is_empty())?.get(&(place.row.handle(), place.path()))?
        });
        if old != new {
            changes.push(TextChange {
                table: place.row.table().info().name().to_owned(),
                row: label(place.row, place.position),
                translation: FieldChange {
                    field: place.path(),
                    old: old.map(Json::from),
                    new: new.map(Json::from),
                },
            });
        }
    })?;
    Ok(changes)
}

/// A translation lies in the language pack, even where it reads as its source does.
fn translation(text: Text<'_>) -> Option<&str> {
    Some(text.as_str()).filter(|&shown| !std::ptr::eq(shown, text.source()))
}

enum TextStep<'a> {
    Field(&'a str),
    Element(usize),
    Entry(Value<'a>, usize),
}

struct TextSite<'a> {
    row: Row<'a>,
    position: usize,
    steps: Vec<TextStep<'a>>,
    budget: Budget,
}

type Visit<'a, 'v> = dyn FnMut(Text<'a>, &TextSite<'a>) + 'v;

fn each_text<'a>(
    database: &'a Database<'_>,
    absent: &BTreeSet<&str>,
    visit: &mut Visit<'a, '_>,
) -> Result<(), Failure> {
    for table in database.tables() {
        for (position, row) in table.rows().filter(|&row| is_compared(row, absent)).enumerate() {
            let mut place = TextSite { row, position, steps: Vec::new(), budget: Budget::of(row) };
            place.walk(Value::Struct(row.record()), visit)?;
        }
    }
    Ok(())
}

impl<'a> TextSite<'a> {
    fn walk(&mut self, value: Value<'a>, visit: &mut Visit<'a, '_>) -> Result<(), Failure> {
        self.budget.spend(self.steps.len())?;
        if let Value::Text(text) = value {
            visit(text, self);
        }
        let mut enter = |step, value| {
            self.steps.push(step);
            let walked = self.walk(value, visit);
            self.steps.pop();
            walked
        };
        match value {
            Value::Struct(record) | Value::Union(_, _, record) => {
                record.fields().try_for_each(|(field, value)| enter(TextStep::Field(field.name()), value))
            }
            Value::List(list) => {
                list.iter().enumerate().try_for_each(|(at, value)| enter(TextStep::Element(at), value))
            }
            Value::Map(map) => map
                .iter()
                .enumerate()
                .try_for_each(|(at, (key, value))| enter(TextStep::Entry(key, at), value)),
            _ => Ok(()),
        }
    }

    fn path(&self) -> String {
        self.steps.iter().fold(String::new(), |path, step| match *step {
            TextStep::Field(name) => member_path(&path, name),
            TextStep::Element(position) => format!("{path}[{position}]"),
            TextStep::Entry(key, position) => {
                let name = match key {
                    Value::Int(number) => number.to_string(),
                    Value::UInt(number) => number.to_string(),
                    Value::Ref(reference) => reference.key().to_string(),
                    other => other.as_str().map_or_else(|| position.to_string(), str::to_owned),
                };
                member_path(&path, &name)
            }
        })
    }
}
