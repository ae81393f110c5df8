//! A table's rows in pieces, so that neither a page nor the command needs all of them at once.

use datac_host::failure::Failure;
use datac_schema::model::{Table, TableId};
use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::drawing::{Drawer, has_drawings};
use super::origins::Tracer;
use super::site::Site;
use super::tables::Tables;
use super::values::Encoder;

/// A multiple of the rows on a page.
pub(super) fn rows_a_piece(table: &Table) -> usize {
    if has_drawings(table) { 100 } else { 5000 }
}

pub(super) fn write(site: &Site, tables: &Tables<'_>, table: TableId) -> Result<(), Failure> {
    site.add(&format!("keys-{}", table.index()), &tables.keys(table))?;
    let (numbers, drawer) = (Vec::from_iter(0..tables.rows(table).len as u32), Drawer::new(tables, table));
    let mut tracer = Tracer::new(tables, table);
    let mut pieces = numbers.chunks(rows_a_piece(&tables.schema[table])).enumerate();
    pieces.try_for_each(|(position, rows)| {
        site.add(
            &format!("rows-{}-{position}", table.index()),
            &piece(tables, table, rows, &drawer, &mut tracer),
        )
    })
}

pub(super) fn piece<'db>(
    tables: &Tables<'db>,
    table: TableId,
    numbers: &[u32],
    drawer: &Drawer<'_, '_>,
    tracer: &mut Tracer<'db>,
) -> Json {
    let mut encoder = Encoder::new(tables);
    let (linked, keys, fields) = (tables.rows(table), tables.keys(table), tables.schema.row_fields(table));
    // Most rows have the same origins.
    let (mut origins, mut positions) = (Vec::new(), HashMap::default());
    let mut row = |number: u32| {
        let (key, name) = (keys[number as usize].as_str(), tables.name(table, number));
        let origin = *positions.entry(tracer.trace(linked.row(number))).or_insert_with_key(|traced| {
            origins.push(json!(traced));
            origins.len() - 1
        });
        let head = [key.into(), if name == key { Json::Null } else { name.into() }, origin.into()];
        Json::from_iter(head.into_iter().chain(encoder.fields(linked.row(number), fields)))
    };
    let rows = Json::from_iter(numbers.iter().map(|&number| row(number)));
    let parts = [("rows", rows), ("atoms", encoder.atoms.into()), ("origins", origins.into())];
    Json::from_iter(parts.into_iter().chain([("drawings", drawer.draw(numbers))]))
}
