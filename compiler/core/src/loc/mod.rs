//! Languages: the texts to translate, their PO files, and a pack for each language.

mod contexts;
mod extract;
mod messages;
mod mods;
mod packs;
mod po;
mod status;

use std::borrow::Cow;
use std::sync::Arc;

pub use contexts::contexts;
use datac_host::files::Matches;
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::{LayerKind, MessageSyntax, Schema, TableId, TargetId};
pub use extract::{extract, wanted_texts};
use foldhash::HashMap;
pub(crate) use mods::check_mods_translations;
pub(crate) use packs::language_pack;
pub(crate) use po::legacy_charset;
use serde::{Deserialize, Serialize};
pub(crate) use status::check_translations;
pub use status::coverage;

use crate::compute::finished;
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query, query};
use crate::encode::{earlier_text_key, for_each_text, text_id};
use crate::project::{read_bytes, schema, sound_tables, text_from};
use crate::rows::{Edition, row_key_text};
use crate::tables::{aliases, has_text, placement};

/// A `text` value that ships and is translated.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    key: String,
    id: u64,
    /// In a layer's wording, how much of the key comes before the `@`.
    plain_length: Option<usize>,
    /// Its keys before its row was renamed.
    earlier_keys: Vec<String>,
    source: String,
    chunk: u32,
    row: u32,
    /// From the row's own, which depends on where its file was cut for threads.
    slot: u32,
    is_yarn: bool,
}

impl Text {
    /// The key of the text that a layer's wording takes the place of.
    fn key_beneath(&self) -> Option<&str> {
        self.key.get(..self.plain_length?)
    }

    fn syntax(&self) -> Option<MessageSyntax> {
        self.is_yarn.then_some(MessageSyntax::Yarn)
    }
}

/// The texts in the fields that ship to an audience.
#[apply(kept_query)]
fn texts(db: &dyn Db, edition: Edition, audience: TargetId) -> Vec<Text> {
    let schema = schema(db);
    let (rows, placement) = (finished(db, edition), placement(db, edition.table));
    let (groups, aliases, mut texts) = (&schema[audience].groups, aliases(db, edition.table), Vec::new());
    for (place, row) in rows.rows().zip(0..) {
        let Some(chunk) = placement.chunk(row).filter(|&chunk| schema[chunk].ship) else { continue };
        for_each_text(schema, edition.table, groups, place, row, &mut |text, key| {
            let earlier = aliases.into_iter().flat_map(|aliases| aliases.of_row(row)).filter_map(|alias| {
                let names = (row_key_text(schema, edition.table, place)?, alias.text(schema, edition.table));
                earlier_text_key(schema[edition.table].name.first(), (&names.0, &names.1), key)
            });
            let layer = text.owner.segment.layer_of(schema, text.index).map(|layer| &schema[layer]);
            let layer =
                layer.filter(|layer| layer.kind != LayerKind::Overrides && text.text().engine_key.is_empty());
            texts.push(Text {
                key: key.to_owned(),
                id: text.text().shipped_id.unwrap_or_else(|| text_id(key)),
                plain_length: layer.map(|layer| key.len() - 1 - layer.name.len()),
                earlier_keys: earlier.collect(),
                source: text.str().to_owned(),
                chunk: chunk.0,
                row,
                slot: text.index - place.index,
                is_yarn: schema[edition.table].is_script(),
            });
        });
    }
    texts
}

/// The editions of the tables with text that some target with a translation gets.
fn translated_editions(schema: &Schema) -> Vec<(Edition, TargetId)> {
    let is_translated = |&target: &TargetId| {
        schema
            .locales
            .iter()
            .flat_map(|locales| locales.translated())
            .any(|locale| schema[target].locales.iter().any(|own| own == locale))
    };
    let gets = |table: TableId, target: TargetId| {
        datac_schema::model::ships_to(&schema[table].only, &schema[target].groups)
    };
    let mut editions: Vec<(Edition, TargetId)> = Vec::new();
    for table in sound_tables(schema).filter(|&table| has_text(schema, table)) {
        for target in TargetId::all(schema).filter(is_translated).filter(|&target| gets(table, target)) {
            let edition =
                (Edition::for_target(schema, table, target), crate::select::audience(schema, table, target));
            editions.extend(Some(edition).filter(|edition| !editions.contains(edition)));
        }
    }
    editions
}

/// Every text to translate, in order. Targets share most of them, so a key may come more than once.
fn all_texts(db: &dyn Db) -> impl Iterator<Item = (Edition, &Text)> {
    let of_edition =
        move |(edition, audience)| texts(db, edition, audience).iter().map(move |text| (edition, text));
    translated_editions(schema(db)).into_iter().flat_map(of_edition)
}

/// One language's PO file.
#[derive(Default, PartialEq, Eq)]
struct Catalog {
    path: Arc<str>,
    exists: bool,
    entries: Vec<po::Entry>,
    /// The entries that are not obsolete.
    by_key: HashMap<String, usize>,
    /// The same, for a text whose key no entry has exactly.
    by_plain_key: HashMap<String, usize>,
    syntax: Option<MessageSyntax>,
    is_legacy: bool,
    diagnostics: Vec<Diagnostic>,
}

enum Translation<'a> {
    Good(&'a po::Entry),
    Missing,
    /// It is fuzzy, or was made for another source text.
    Stale(&'a po::Entry),
    Mismatched(&'a po::Entry, String),
}

impl Catalog {
    fn span(&self, entry: &po::Entry) -> Span {
        entry.at.span(&self.path, None)
    }

    fn syntax_of(&self, entry: &po::Entry) -> Option<MessageSyntax> {
        match entry.syntax().or(self.syntax) {
            None | Some(MessageSyntax::Printf) if entry.flags.iter().any(|flag| flag == "no-c-format") => {
                Some(MessageSyntax::Braces)
            }
            syntax => syntax,
        }
    }

    fn find(&self, text: &Text) -> Translation<'_> {
        let loosely = || {
            let position = self.by_plain_key.get(&plain_key(&text.key))?;
            Some(position).filter(|&&position| self.entries[position].is_for(&text.source))
        };
        let earlier = text.earlier_keys.iter().rev().filter_map(|key| self.by_key.get(key));
        let beneath = text.key_beneath().and_then(|key| self.by_key.get(key));
        let beneath = beneath.filter(|&&position| self.entries[position].is_for(&text.source));
        let positions = self.by_key.get(&text.key).or_else(loosely).into_iter().chain(earlier).chain(beneath);
        match positions.map(|&position| &self.entries[position]).find(|entry| !entry.translation.is_empty()) {
            None => Translation::Missing,
            Some(entry) if entry.is_fuzzy() || !entry.is_for(&text.source) => Translation::Stale(entry),
            Some(entry) => {
                messages::mismatch(&entry.source, &entry.translation, text.syntax().or(self.syntax_of(entry)))
                    .map_or(Translation::Good(entry), |fault| Translation::Mismatched(entry, fault))
            }
        }
    }
}

/// A key in lower case, as it may hold a tag, and without the ` [package id]` that Unreal's editor adds to
/// a namespace and leaves out of its PO files.
fn plain_key(key: &str) -> String {
    let without_id = key.split_once("],").and_then(|(before, after)| {
        let (namespace, id) = before.rsplit_once('[')?;
        id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| format!("{},{after}", namespace.trim_end()))
    });
    po::writable(without_id.as_deref().unwrap_or(key)).to_lowercase()
}

fn read_entries(db: &dyn Db, catalog: &mut Catalog) -> Result<(), Box<Diagnostic>> {
    let bytes = read_bytes(db, &catalog.path)?;
    let charset = legacy_charset(&bytes);
    let text = text_from(bytes, &catalog.path, charset)?;
    catalog.entries = po::parse(&text).map_err(|error| error.in_file(&catalog.path))?;
    catalog.is_legacy = charset.is_some();
    Ok(())
}

#[apply(query)]
fn catalog_at(db: &dyn Db, path: Arc<str>) -> Catalog {
    let (exists, syntax) = (
        matches!(db.glob(&path), Matches::Files(_)),
        schema(db).locales.as_ref().and_then(|locales| locales.syntax),
    );
    let mut catalog = Catalog { exists, path, syntax, ..Catalog::default() };
    timed(db, Stage::Translate, "", || {
        if exists && let Err(error) = read_entries(db, &mut catalog) {
            catalog.diagnostics.push(*error);
        }
        for (position, entry) in catalog.entries.iter().enumerate().filter(|(_, entry)| !entry.is_obsolete) {
            let Some(key) = &entry.context else { continue };
            catalog.by_plain_key.insert(plain_key(key), position);
            if let Some(first) = catalog.by_key.insert(key.clone(), position) {
                let error = Diagnostic::error(
                    Code::DuplicateKey,
                    catalog.span(entry),
                    format!("{} is translated twice", quote(key)),
                );
                catalog
                    .diagnostics
                    .push(error.related(catalog.span(&catalog.entries[first]), "the first is here"));
            }
        }
    });
    catalog
}

/// The project's own.
fn catalog<'db>(db: &'db dyn Db, locale: &str) -> &'db Catalog {
    catalog_at(db, schema(db).locales.as_ref().map(|locales| locales.file(locale)).unwrap_or_default().into())
}

/// A language's catalog, then those that it falls back to. In a kit they are the mods', from the top down.
fn catalogs<'db>(db: &'db dyn Db, locale: &str) -> Vec<&'db Catalog> {
    let chain = schema(db).locales.iter().flat_map(|locales| locales.chain(locale));
    if !schema(db).is_kit() {
        return chain.map(|locale| catalog(db, locale)).collect();
    }
    chain.flat_map(|locale| mods::catalogs(db, locale)).collect()
}

fn translate<'a>(catalogs: &[&'a Catalog], text: &Text) -> Option<Cow<'a, str>> {
    catalogs.iter().find_map(|catalog| {
        if let Translation::Good(entry) = catalog.find(text) {
            Some(entry.translation_of(&text.source))
        } else {
            None
        }
    })
}
