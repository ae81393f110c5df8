//! The rows that each target and each layer has otherwise than the sources do.

use std::sync::Arc;

use datac_core::driver::Session;
use datac_core::link::Linked;
use datac_core::rows::is_same_value;
use datac_host::failure::Failure;
use datac_schema::model::{TableId, TargetId};
use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::drawing::{Drawer, Mark};
use super::origins::Tracer;
use super::pieces::piece;
use super::site::Site;
use super::tables::Tables;

/// A table with no layer on. It outlasts turning one on.
pub(super) struct Source {
    rows: Linked,
    keys: Vec<String>,
    /// By row, for a story.
    marks: Vec<Vec<Mark>>,
}

pub(super) fn sources(tables: Tables<'_>) -> Vec<Source> {
    let copy = |table| {
        let rows = tables.rows(table);
        (Linked { parts: rows.parts.clone(), ..*rows }, marks(&tables, table))
    };
    let copies = Vec::from_iter(TableId::all(tables.schema).map(copy));
    copies
        .into_iter()
        .zip(tables.into_keys())
        .map(|((rows, marks), keys)| Source { rows, keys, marks })
        .collect()
}

fn marks(tables: &Tables<'_>, table: TableId) -> Vec<Vec<Mark>> {
    let (drawer, is_story) = (Drawer::new(tables, table), tables.schema[table].story.is_some());
    tables.rows(table).rows().take_while(|_| is_story).map(|row| drawer.marks_in(row)).collect()
}

/// Gives each view's name, and how many rows of each table differ in it.
pub(super) fn write(site: &Site, session: &mut Session, sources: &[Source]) -> Result<Vec<Json>, Failure> {
    let schema = session.schema();
    let targets = TargetId::all(schema).map(|target| (schema[target].name.clone(), Some(target)));
    let layers = schema.optional_layers().map(|layer| (schema[layer].name.clone(), None));
    let mut views = Vec::new();
    for (name, target) in Vec::from_iter(targets.chain(layers)) {
        if target.is_none() {
            session.turn_on(std::slice::from_ref(&name))?;
        }
        let (tables, mut counts) = (Tables::new(session.db(), target), Vec::new());
        for (table, source) in TableId::all(tables.schema).zip(sources) {
            let (rows, removed) = differences(&tables, table, source);
            counts.push(rows.len() + removed.len());
            if rows.len() + removed.len() > 0 {
                let (drawer, mut tracer) = (Drawer::new(&tables, table), Tracer::new(&tables, table));
                let mut data = piece(&tables, table, &rows, &drawer, &mut tracer);
                data["removed"] = removed.into();
                site.add(&format!("view-{}-{}", views.len(), table.index()), &data)?;
            }
        }
        views.push(json!({"kind": if target.is_some() { "target" } else { "layer" }, "name": name, "counts": counts}));
    }
    Ok(views)
}

/// The numbers of the rows that are added or changed, and the keys of those that are removed.
fn differences<'s>(
    tables: &Tables<'_>,
    table: TableId,
    Source { rows: source, keys, marks: marked }: &'s Source,
) -> (Vec<u32>, Vec<&'s str>) {
    let (rows, ty) = (tables.rows(table), tables.row_type(table));
    let blocks =
        |rows: &Linked| Vec::from_iter(rows.parts.iter().map(|part| Arc::as_ptr(&part.segment.block)));
    let marks = marks(tables, table);
    if blocks(rows) == blocks(source) && marks == *marked {
        return Default::default();
    }
    let mut unmatched: HashMap<&str, u32> = keys.iter().map(String::as_str).zip(0..).collect();
    let differs = |&number: &u32| {
        let before = unmatched.remove(tables.keys(table)[number as usize].as_str());
        !before.is_some_and(|before| {
            is_same_value(tables.schema, source.row(before), rows.row(number), &ty)
                && marked.get(before as usize) == marks.get(number as usize)
        })
    };
    let different = (0..rows.len as u32).filter(differs).collect();
    (different, keys.iter().map(String::as_str).filter(|key| unmatched.contains_key(key)).collect())
}
