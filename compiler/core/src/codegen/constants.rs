//! Constants for rows' keys and for tags. They give names away, so they hold only what every reader gets.

use std::collections::BTreeSet;

use datac_loader::Tag;
use datac_schema::model::{ChunkId, TableId, TargetId, ships_to};

use super::describe::doc_text;
use super::description::{Constant, Constants};
use super::languages::{Dialect, Role};
use super::names::Scope;
use super::types::{Declared, Types};
use crate::db::Db;
use crate::link::{Home, Referent, tags};
use crate::project::schema;
use crate::select::layout;
use crate::tables::{keys, placement};

/// `readers` are the targets that share the file.
pub(super) fn constants(
    db: &dyn Db,
    readers: &[TargetId],
    types: &Types<'_>,
    dialect: &dyn Dialect,
) -> Vec<Constants> {
    let schema = schema(db);
    let group = |doc: &str, name: String, id: Option<String>, values: Vec<(String, String)>| {
        let identifiers = Scope::default().claim_all(values.iter().map(|value| value.0.as_str()));
        let values = values.into_iter().zip(identifiers).map(|((text, value), identifier)| Constant {
            doc: doc_text(&format!("`{text}`")),
            name: dialect.member(Role::Constant, &identifier, &name),
            value,
        });
        Constants { doc: doc_text(doc), values: values.collect(), name, id }
    };
    let mut groups = Vec::new();
    for table in TableId::all(schema) {
        let Some(name) = types.find(Declared::Keys(table)) else { continue };
        let (keys, placement) = (keys(db, table), placement(db, table));
        let is_shipped =
            |chunk: ChunkId| readers.iter().all(|&target| schema[target].chunks.contains(&chunk));
        let rows = (0..keys.len() as u32).filter(|&row| placement.chunk(row).is_some_and(is_shipped));
        let values = rows.map(|row| (keys.text(schema, row), format!("{:#018x}", keys.hash_of(row))));
        let doc = format!("The ids of the rows of `{}`.", schema[table].name);
        groups.push(group(&doc, name, types.find(Declared::Id(table)), values.collect()));
    }

    let gets = |target: TargetId, entry: u32, homes: &[Home]| {
        let is_here = |home: &Home| {
            schema[target].chunks.contains(&home.chunk) && ships_to(&home.only, &schema[target].groups)
        };
        homes.iter().any(is_here)
            && !layout(db, target).withheld.has(datac_schema::layout::Declared::Tag(entry))
    };
    let declared = tags(db).tags.iter().zip(0..);
    let shipped =
        declared.filter(|(tag, entry)| readers.iter().all(|&target| gets(target, *entry, &tag.homes)));
    let with_parents =
        shipped.flat_map(|(tag, _)| std::iter::successors(Some(Tag::new(&tag.name)), |tag| tag.parent()));
    // A tag may spell its parent in another case.
    let entries = with_parents.filter_map(|tag| {
        if let Referent::Entry(entry) = tags(db).find(tag.as_str()) { Some(entry) } else { None }
    });
    let names = BTreeSet::from_iter(entries).into_iter().map(|entry| &tags(db).tags[entry as usize].name);
    let values: Vec<_> = names.map(|name| (name.clone(), name.clone())).collect();
    if !values.is_empty() {
        groups.push(group("The project's gameplay tags.", types.name(Declared::Tags), None, values));
    }
    groups
}
