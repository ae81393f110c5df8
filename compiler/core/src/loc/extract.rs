//! Brings the PO files up to date, and never loses a translation.

use foldhash::{HashMap, HashSet};

use super::po::{self, Entry};
use super::{Text, catalog, plain_key, status};
use crate::db::Db;
use crate::project::schema;

/// The texts to translate, with the layers that are on.
pub fn wanted_texts(db: &dyn Db) -> Vec<Text> {
    status::distinct_texts(db, &mut Vec::new()).into_iter().map(|(_, text)| text.clone()).collect()
}

/// Each language's file: its path and its new text. `None` if the project has no languages. Of the texts
/// with one key, the first counts.
pub fn extract(db: &dyn Db, wanted: &[Text]) -> Option<Vec<(String, String)>> {
    let (schema, locales) = (schema(db), schema(db).locales.as_ref()?);
    let mut sources = HashMap::<&str, &str>::default();
    let texts = Vec::from_iter(wanted.iter().filter(|text| {
        let is_repeated = text.key_beneath().and_then(|key| sources.get(key)) == Some(&&*text.source);
        !is_repeated && !sources.contains_key(&*text.key) && sources.insert(&text.key, &text.source).is_none()
    }));
    let file = |locale: &str| {
        let entries = update(&catalog(db, locale).entries, &texts, header(&schema.name, locale));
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
    let (mut by_key, mut by_source) = (HashMap::<String, Vec<usize>>::default(), HashMap::default());
    for (position, entry) in
        old.iter().enumerate().filter(|(_, entry)| !entry.is_header() && entry.plurals.is_empty())
    {
        by_key.entry(plain_key(entry.context.as_deref().unwrap_or_default())).or_default().push(position);
        if !entry.translation.is_empty() && !entry.is_fuzzy() {
            by_source.entry(entry.source.as_str()).or_insert(entry);
        }
    }
    let mut is_kept = vec![false; old.len()];
    let mut entries = vec![old.iter().find(|entry| entry.is_header()).map_or(new_header, as_utf8)];
    let keys: HashSet<&str> = texts.iter().map(|text| text.key.as_str()).collect();
    for text in texts {
        let key_at = |position: usize| old[position].context.as_deref().unwrap_or_default();
        let is_free = |&position: &usize| {
            key_at(position) == text.key || !is_kept[position] && !keys.contains(key_at(position))
        };
        let its_keys = [&text.key].into_iter().chain(text.earlier_keys.iter().rev());
        let candidates =
            its_keys.filter_map(|key| by_key.get(&plain_key(key))).flatten().copied().filter(is_free);
        let best = candidates.min_by_key(|&position| {
            (
                old[position].translation.is_empty(),
                !old[position].is_for(&text.source),
                old[position].is_obsolete,
            )
        });
        best.into_iter().for_each(|position| is_kept[position] = true);
        let mut entry = best.map(|position| old[position].clone()).unwrap_or_default();
        // Where Unreal wrote the entry in its own way, it must find it again.
        if entry.is_for(&text.source)
            && entry.context.as_ref().is_some_and(|key| key.contains(',') && !text.earlier_keys.contains(key))
        {
            entries.push(Entry { is_obsolete: false, ..entry });
            continue;
        }
        // A row that was copied, or renamed with no alias, gets a first draft from the same words elsewhere.
        let draft = by_source.get(text.source.as_str()).filter(|_| best.is_none());
        if let Some(draft) = draft {
            entry.translation.clone_from(&draft.translation);
        } else if !entry.is_for(&text.source) && !entry.translation.is_empty() {
            entry.previous =
                entry.previous.take().filter(|_| entry.is_fuzzy()).or_else(|| Some(entry.source.clone()));
        }
        if !entry.is_for(&text.source) && !entry.translation.is_empty() && !entry.is_fuzzy() {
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
    let identity = |entry: &Entry| (entry.context.clone(), po::writable(&entry.source).into_owned());
    let mut written: HashMap<_, usize> = entries.iter().map(identity).zip(0..).collect();
    for (entry, _) in unused {
        let entry = Entry { is_obsolete: true, ..entry.clone() };
        let position = *written.entry(identity(&entry)).or_insert(entries.len());
        match entries.get_mut(position) {
            // gettext refuses a second entry for one text, even an obsolete one.
            Some(first) => first.comments.extend(
                po::write(&[entry]).lines().map(|line| format!("# {}", line.trim_start_matches("#~ "))),
            ),
            None => entries.push(entry),
        }
    }
    entries
}

/// The file is written as UTF-8, whatever it was.
fn as_utf8(header: &Entry) -> Entry {
    let charset = header.setting("Content-Type").and_then(|value| value.split_once("charset="));
    let other = charset.map(|split| split.1).filter(|name| !name.eq_ignore_ascii_case("utf-8"));
    let translation =
        other.map(|name| header.translation.replace(&format!("charset={name}"), "charset=UTF-8"));
    Entry { translation: translation.unwrap_or_else(|| header.translation.clone()), ..header.clone() }
}
