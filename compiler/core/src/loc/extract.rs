//! Brings the PO files up to date, and never loses a translation.

use foldhash::HashMap;

use super::po::{self, Entry};
use super::{Text, catalog, status};
use crate::db::Db;
use crate::project::schema;

/// Each language's file: its path and its new text. `None` if the project has no languages.
pub fn extract(db: &dyn Db) -> Option<Vec<(String, String)>> {
    let (schema, locales) = (schema(db), schema(db).locales.as_ref()?);
    let texts: Vec<&Text> =
        status::distinct_texts(db, &mut Vec::new()).into_iter().map(|(_, text)| text).collect();
    let file = |locale: &str| {
        let entries = update(&catalog(db, locale.to_owned()).entries, &texts, header(&schema.name, locale));
        (locales.file(locale), po::write(&entries))
    };
    Some(locales.translated().map(file).collect())
}

/// It has no dates, so that extracting again changes nothing.
fn header(project: &str, locale: &str) -> Entry {
    let translation = format!(
        "Project-Id-Version: {project}\nPO-Revision-Date: \nLast-Translator: \nLanguage-Team: \nLanguage: {}\nMIME-Version: 1.0\n\
         Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n",
        locale.replace('-', "_")
    );
    Entry { translation, ..Entry::default() }
}

fn update(old: &[Entry], texts: &[&Text], new_header: Entry) -> Vec<Entry> {
    let (mut by_key, mut by_source) = (HashMap::<&str, Vec<usize>>::default(), HashMap::default());
    for (position, entry) in
        old.iter().enumerate().filter(|(_, entry)| !entry.is_header() && entry.plurals.is_empty())
    {
        by_key.entry(entry.context.as_deref().unwrap_or_default()).or_default().push(position);
        if !entry.translation.is_empty() && !entry.is_fuzzy() {
            by_source.entry(entry.source.as_str()).or_insert(entry);
        }
    }
    let mut is_kept = vec![false; old.len()];
    let mut entries = vec![old.iter().find(|entry| entry.is_header()).cloned().unwrap_or(new_header)];
    for text in texts {
        let candidates = by_key.get(text.key.as_str()).into_iter().flatten().copied();
        let best = candidates.min_by_key(|&position| {
            (
                old[position].translation.is_empty(),
                old[position].source != text.source,
                old[position].is_obsolete,
            )
        });
        best.into_iter().for_each(|position| is_kept[position] = true);
        let mut entry = best.map(|position| old[position].clone()).unwrap_or_default();
        // A row that was renamed or copied gets a first draft from the same words elsewhere.
        let draft = by_source.get(text.source.as_str()).filter(|_| best.is_none());
        if let Some(draft) = draft {
            entry.translation.clone_from(&draft.translation);
        } else if entry.source != text.source && !entry.translation.is_empty() {
            entry.previous =
                entry.previous.take().filter(|_| entry.is_fuzzy()).or_else(|| Some(entry.source.clone()));
        }
        if entry.source != text.source && !entry.translation.is_empty() && !entry.is_fuzzy() {
            entry.flags.insert(0, "fuzzy".to_owned());
        }
        let previous = entry.previous.take().filter(|_| entry.is_fuzzy());
        entries.push(Entry {
            context: Some(text.key.clone()),
            source: text.source.clone(),
            previous,
            is_obsolete: false,
            ..entry
        });
    }
    let has_work = |entry: &Entry| {
        !entry.translation.is_empty() || !entry.plurals.is_empty() || !entry.comments.is_empty()
    };
    let unused =
        old.iter().zip(is_kept).filter(|(entry, is_kept)| !is_kept && !entry.is_header() && has_work(entry));
    entries.extend(unused.map(|(entry, _)| Entry { is_obsolete: true, ..entry.clone() }));
    entries
}
