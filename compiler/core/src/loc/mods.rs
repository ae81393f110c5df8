//! The translations of a modded build: those that mods bring, over those that shipped.

use std::borrow::Cow;
use std::cell::LazyCell;

use datac_host::files::Matches;
use datac_loader::format::{SECTION_PLURALS, TRANSLATION_SIZE};
use datac_schema::archive::Section;
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::{ChunkId, LayerId, LayerKind, SourceId};
use foldhash::{HashMap, HashSet};

use super::status::summary;
use super::{Catalog, Text, Translation, all_texts, catalog_at};
use crate::db::{Db, apply, query};
use crate::encode::text_id;
use crate::project::{schema, stack};
use crate::tables::{shipped_part, shipped_rows};

/// The mods' files for one language, from the top down.
pub(super) fn catalogs<'db>(db: &'db dyn Db, locale: &str) -> Vec<&'db Catalog> {
    let of_layer = |layer: LayerId| {
        let LayerKind::Mod { translations } = &schema(db)[layer].kind else { return None };
        Some(catalog_at(db, translations.replace("{locale}", locale).into())).filter(|catalog| catalog.exists)
    };
    stack(db).into_iter().rev().filter_map(of_layer).collect()
}

/// A shipped language pack, with the words that each of its translations was made for.
#[derive(Default)]
pub(super) struct ShippedWords<'db> {
    translations: HashMap<(u64, &'db [u8]), &'db str>,
    pub(super) plurals: Option<&'db Section>,
}

impl<'db> ShippedWords<'db> {
    pub(super) fn of(db: &'db dyn Db, chunk: ChunkId, locale: &str) -> Self {
        let (schema, mut translations) = (schema(db), HashMap::default());
        let part = db.shipped().and_then(|it| it.pack(&schema[chunk].name, Some(locale))?.parts.first());
        let Some(part) = part.filter(|part| part.row_count > 0) else { return Self::default() };
        let entry = |entry: &[u8; TRANSLATION_SIZE]| {
            let (id, span) = (u128::from_le_bytes(*entry) as u64, (u128::from_le_bytes(*entry) >> 64) as u64);
            Some((
                id,
                std::str::from_utf8(part.data.get(span as u32 as usize..)?.get(..(span >> 32) as usize)?)
                    .ok()?,
            ))
        };
        let by_id: HashMap<u64, &str> =
            part.data.as_chunks().0.iter().take(part.row_count as usize).filter_map(entry).collect();
        for source in
            SourceId::all(schema).filter(|&it| schema[it].path.is_empty() && schema[it].chunk == Some(chunk))
        {
            let data = shipped_part(db, schema[source].table, chunk).map_or(&[][..], |part| &part.data);
            let texts = shipped_rows(db, source).texts.iter();
            translations.extend(
                texts.filter_map(|(id, words)| Some(((*id, data.get(words.clone())?), *by_id.get(id)?))),
            );
        }
        Self { translations, plurals: part.sections.iter().find(|section| section.tag == SECTION_PLURALS) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.translations.is_empty()
    }

    pub(super) fn translate(&self, text: &'db Text) -> Option<Cow<'db, str>> {
        let id = text.key_beneath().map_or(text.id, text_id);
        self.translations.get(&(id, text.source.as_bytes())).map(|&words| words.into())
    }
}

/// Those for languages that the game is not translated into.
fn unread_files(db: &dyn Db, layer: LayerId) -> Vec<Diagnostic> {
    let LayerKind::Mod { translations } = &schema(db)[layer].kind else { return Vec::new() };
    let Matches::Files(files) = db.glob(&translations.replace("{locale}", "*")) else { return Vec::new() };
    let locales = schema(db).locales.iter().flat_map(|locales| locales.translated());
    let read = Vec::from_iter(locales.map(|locale| translations.replace("{locale}", locale)));
    let unread = files.iter().filter(|&file| !read.iter().any(|read| **read == **file));
    let message = "this file is not read, as the game is not translated into that language";
    unread.map(|file| Diagnostic::warning(Code::SkippedFile, Span::start_of(file), message)).collect()
}

/// A mod need not translate anything, so only what its files get wrong is reported.
#[apply(query)]
pub(crate) fn check_mods_translations(db: &dyn Db) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::from_iter(stack(db).into_iter().flat_map(|layer| unread_files(db, layer)));
    let keys: LazyCell<HashSet<&str>, _> = LazyCell::new(|| {
        all_texts(db).flat_map(|(_, text)| [&text.key, text.key_beneath().unwrap_or_default()]).collect()
    });
    for locale in schema(db).locales.iter().flat_map(|locales| locales.translated()) {
        for catalog in catalogs(db, locale) {
            diagnostics.extend(catalog.diagnostics.iter().cloned());
            let strays = catalog
                .entries
                .iter()
                .filter(|it| !it.is_obsolete && !it.is_header() && !it.translation.is_empty());
            let strays =
                strays.filter(|entry| entry.context.as_deref().is_none_or(|key| !keys.contains(key)));
            let strays =
                strays.map(|entry| (catalog.span(entry), "no text has this `msgctxt`".to_owned())).collect();
            let help = "a `msgctxt` is the table, the row's key and the field, as in `items/sword/name`";
            diagnostics.extend(summary(Code::StaleTranslation, locale, strays, "for no text", help));
            let (mut stale, mut mismatched) = (Vec::new(), Vec::new());
            for (_, text) in all_texts(db) {
                let own = catalog
                    .by_key
                    .get(text.key_beneath().unwrap_or(&text.key))
                    .map(|&at| &catalog.entries[at]);
                match (catalog.find(text), own) {
                    (Translation::Mismatched(entry, fault), _) => {
                        mismatched.push((catalog.span(entry), format!("this {fault}")))
                    }
                    (Translation::Stale(_) | Translation::Missing, Some(entry))
                        if !entry.translation.is_empty() =>
                    {
                        stale
                            .push((catalog.span(entry), format!("the source is now {}", quote(&text.source))))
                    }
                    _ => {}
                }
            }
            let help = "give the entry the text's words as its `msgid`, and no `fuzzy` mark";
            diagnostics.extend(summary(Code::StaleTranslation, locale, stale, "for other words", help));
            let help = "copy each placeholder from the source as it is";
            diagnostics.extend(summary(
                Code::PlaceholderMismatch,
                locale,
                mismatched,
                "with the wrong placeholders",
                help,
            ));
        }
    }
    diagnostics
}
