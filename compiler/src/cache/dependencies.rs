//! Hashes of what each result depends on, worked out without parsing any source that has not changed.

use std::sync::Arc;

use datac_schema::model::{LinkId, LinkTarget, TableId, TargetId};

use super::{Print, value};
use crate::db::{Db, Root};
use crate::files::Matches;
use crate::link::{assets, keys, placement, tags};
use crate::project::{project, schema};
use crate::rows::Edition;
use crate::typing::rows;

/// The compiler and the project's own files.
#[salsa::tracked(returns(copy))]
pub(crate) fn schema_print(db: &dyn Db, root: Root) -> Print {
    let files: Vec<_> = project(db, root).files.iter().map(|path| (path, db.content_print(path))).collect();
    Print::of(&(env!("CARGO_PKG_VERSION"), db.shared().cache.get().and_then(|cache| cache.compiler), files))
}

pub(crate) fn file_print(db: &dyn Db, path: &Arc<str>) -> Print {
    Print::of(&(schema_print(db, db.root()), path, db.content_print(path)))
}

fn pattern_print(db: &dyn Db, pattern: &str) -> Print {
    let files = if let Matches::Files(files) = db.glob(pattern) { files.as_slice() } else { &[] };
    Print::of(&(db.glob(pattern), files.iter().map(|path| db.content_print(path)).collect::<Vec<_>>()))
}

/// A table's rows.
#[salsa::tracked(returns(copy))]
pub(crate) fn rows_print(db: &dyn Db, root: Root, edition: Edition) -> Print {
    let schema = schema(db);
    let sources = schema[edition.table].sources.iter().copied().chain(edition.override_sources(schema));
    Print::of(&(
        schema_print(db, root),
        edition,
        sources.map(|source| pattern_print(db, &schema[source].path)).collect::<Vec<_>>(),
    ))
}

/// What other tables see of this one. It stays the same over an edit to any field but the key or the chunk.
#[salsa::tracked(returns(copy))]
fn keys_print(db: &dyn Db, root: Root, table: TableId) -> Print {
    let edition = Edition::plain(table);
    value(
        db,
        || ("keys", rows_print(db, root, edition)),
        || {
            Print::of(&(
                keys(db, root, table).print(),
                placement(db, root, table),
                &rows(db, root, edition).abstract_keys,
            ))
        },
    )
}

#[salsa::tracked(returns(copy))]
fn registries_print(db: &dyn Db, root: Root) -> (Print, Print) {
    (tags(db, root).print(), assets(db, root).print())
}

/// A table's rows, and all that their links lead to.
#[salsa::tracked(returns(copy))]
pub(crate) fn data_print(db: &dyn Db, root: Root, edition: Edition) -> Print {
    let schema = schema(db);
    let mut links: Vec<LinkId> = schema.links_of(edition.table);
    links.extend(schema.variables.iter().flat_map(|variable| variable.ty.links()));
    let targets = |link: LinkId| match &schema[link].to {
        LinkTarget::Rows { tables, .. } => tables.iter().map(|&table| keys_print(db, root, table)).collect(),
        LinkTarget::Tag { .. } => vec![registries_print(db, root).0],
        LinkTarget::Asset { .. } => vec![registries_print(db, root).1],
        LinkTarget::Local { .. } => Vec::new(),
    };
    Print::of(&(rows_print(db, root, edition), links.into_iter().flat_map(targets).collect::<Vec<_>>()))
}

/// The PO files.
pub(crate) fn translations_print(db: &dyn Db) -> Print {
    let files =
        schema(db).locales.iter().flat_map(|locales| locales.translated().map(|locale| locales.file(locale)));
    Print::of(&files.map(|file| pattern_print(db, &file)).collect::<Vec<_>>())
}

/// Everything that a build reads.
pub(crate) fn inputs_print(db: &dyn Db, targets: &[TargetId]) -> Print {
    let (schema, root) = (schema(db), db.root());
    let registered = schema.tags.files.iter().chain(&schema.assets.lists).map(|(pattern, _)| pattern);
    let contents: Vec<Print> = schema
        .sources
        .iter()
        .map(|source| &source.path)
        .chain(registered)
        .map(|pattern| pattern_print(db, pattern))
        .collect();
    let mounted: Vec<&Matches> = schema.assets.mounts.iter().map(|mount| db.glob(&mount.pattern())).collect();
    Print::of(&(
        schema_print(db, root),
        &project(db, root).diagnostics,
        targets,
        contents,
        mounted,
        translations_print(db),
    ))
}
