//! Each table's rows, and what refers to them.

use std::collections::BTreeMap;

use datac_core::link::Referent;
use datac_schema::model::TableId;
use serde_json::{Value as Json, json};

use super::graphs::draw_elements;
use super::values::{Labels, ValueReader};

/// How many of one table's rows are named on the page of a row that they refer to. The rest are counted.
const NAMED_BACKLINKS: usize = 8;

pub(super) fn table(reader: &ValueReader<'_>, table: TableId) -> Json {
    let (rows, fields, mut labels) = (reader.rows(table), reader.schema.row_fields(table), Labels::new());
    let drawings: Json = rows.rows().map(|row| draw_elements(reader, table, row)).collect();
    let names: Json = (0..rows.len as u32).map(|row| reader.label(table, row)).collect();
    let rows: Json = rows.rows().map(|row| reader.fields(row, fields, &mut labels)).collect();
    let drawings = if reader.schema[table].graphs.is_empty() { json!([]) } else { drawings };
    Json::from_iter([("rows", rows), ("names", names), ("drawings", drawings), ("labels", json!(labels))])
}

/// For each table, by row: `[table, count, [[row, label], ...]]` for each table that refers to it.
pub(super) fn backlinks<'r>(reader: &'r ValueReader<'_>) -> impl Iterator<Item = Json> + 'r {
    let mut all = vec![BTreeMap::<u32, BTreeMap<TableId, Vec<u32>>>::new(); reader.schema.tables.len()];
    for source in TableId::all(reader.schema) {
        for (place, _, target) in reader.rows(source).links() {
            let Referent::Row(table, row) = target else { continue };
            let (rows, number) =
                (all[table.index()].entry(row).or_default().entry(source).or_default(), place.row_number());
            rows.extend((rows.last() != Some(&number)).then_some(number));
        }
    }
    let describe = move |(source, rows): (TableId, Vec<u32>)| {
        let named = rows.iter().take(NAMED_BACKLINKS).map(|&row| (row, reader.label(source, row)));
        json!([source.index(), rows.len(), Vec::from_iter(named)])
    };
    all.into_iter().map(move |rows| {
        rows.into_iter()
            .map(|(row, sources)| (row.to_string(), Json::from_iter(sources.into_iter().map(describe))))
            .collect()
    })
}
