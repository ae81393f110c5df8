//! A chunk's language pack: translations in order of their texts' ids. Fallbacks are settled here, so a
//! device needs one language's packs alone.

use std::borrow::Cow;

use datac_loader::format::TRANSLATION_SIZE;
use datac_schema::archive::{Part, Root as Archive};
use datac_schema::model::{ChunkId, TableId, TargetId};

use super::mods::ShippedWords;
use super::{catalogs, texts, translate};
use crate::db::{Db, apply, query};
use crate::encode::{PackFile, Pool, plural_section};
use crate::project::schema;
use crate::select::slices;
use crate::tables::has_text;

/// `None` if it is too large. The source language's is empty, so that a game can treat all languages alike.
#[apply(query)]
pub(crate) fn language_pack(
    db: &dyn Db,
    target: TargetId,
    chunk: ChunkId,
    locale: String,
) -> Option<PackFile> {
    let (schema, catalogs) = (schema(db), catalogs(db, &locale));
    let shipped = ShippedWords::of(db, chunk, &locale);
    let slices = slices(db, target, chunk).flatten().filter(|slice| {
        (!catalogs.is_empty() || !shipped.is_empty()) && has_text(schema, slice.edition.table)
    });
    let texts = slices
        .flat_map(|slice| texts(db, slice.edition, slice.audience))
        .filter(|text| text.chunk == chunk.0);
    let mut translations: Vec<(u64, Cow<'_, str>)> = texts
        .filter_map(|text| Some((text.id, translate(&catalogs, text).or_else(|| shipped.translate(text))?)))
        .collect();
    translations.sort_unstable();
    translations.dedup_by_key(|translation| translation.0);
    let (mut data, mut pool, strings) = (Vec::new(), Pool::default(), translations.len() * TRANSLATION_SIZE);
    for (id, translation) in &translations {
        data.extend(id.to_le_bytes());
        data.extend((strings as u32).wrapping_add(pool.add(translation.as_bytes())).to_le_bytes());
        data.extend((translation.len() as u32).to_le_bytes());
    }
    data.append(&mut pool.bytes);
    let words = translations.iter().filter(|_| TableId::all(schema).any(|table| schema[table].is_script()));
    let plurals = plural_section(&locale, words.map(|translation| &*translation.1));
    let sections = Vec::from_iter(plurals.or_else(|| shipped.plurals.cloned()));
    let part = Part { row_count: translations.len() as u32, data: data.into(), sections, ..Part::default() };
    let (project, chunk) = (schema.name.clone().into(), schema[chunk].name.clone().into());
    PackFile::of_root(
        &Archive { project, chunk, locale: locale.into(), parts: vec![part], ..Archive::default() },
        1,
    )
}
