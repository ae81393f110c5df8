//! What every page needs, and what the first one shows: the tables, each target's size and the translations.

use std::collections::BTreeSet;
use std::path::Path;

use datac_core::rows::show;
use datac_host::write::Output;
use datac_schema::model::{Field, Schema, TableId, Target, Type};
use serde_json::{Value as Json, json};

use super::Findings;
use super::drawing::has_drawings;
use super::pieces::rows_a_piece;
use super::tables::{Tables, is_number};
use super::values::unit_of;

/// A struct's members are columns of their own, down to this depth.
const DEEPEST_COLUMN: usize = 3;
const MOST_KEY_COLUMNS: usize = 16;

pub(super) fn project(tables: &Tables<'_>, findings: &Findings) -> Json {
    let errors = findings.diagnostics.iter().filter(|found| found.diagnostic.is_error()).count();
    json!({
        "name": tables.schema.name,
        "tables": Json::from_iter(TableId::all(tables.schema).map(|id| table(tables, id))),
        "targets": findings.targets,
        "locales": datac_core::loc::coverage(tables.db),
        "errors": errors,
        "since": findings.since.as_ref().map(|since| json!({"build": since.build, "target": since.target, "layers": since.layers})),
    })
}

fn table(tables: &Tables<'_>, id: TableId) -> Json {
    let (schema, table, mut all) = (tables.schema, &tables.schema[id], Vec::new());
    columns(schema, schema.row_fields(id), &mut Vec::new(), &mut all);
    all.extend(map_columns(tables, id));
    json!({
        "name": table.name.text,
        "doc": table.name.doc,
        "count": tables.rows(id).len,
        "pieceRows": rows_a_piece(table),
        "key": table.key,
        "isSingle": table.single,
        "isIncomplete": tables.rows(id).incomplete || table.broken,
        "aliases": table.aliases,
        "fields": Vec::from_iter(schema.row_fields(id).iter().map(|field| &field.name.text)),
        "columns": all,
        "hasDrawings": has_drawings(table),
    })
}

fn columns<'s>(
    schema: &'s Schema,
    fields: &'s [Field],
    above: &mut Vec<(usize, &'s str)>,
    all: &mut Vec<Json>,
) {
    for (position, field) in fields.iter().enumerate() {
        above.push((position, &field.name.text));
        match field.ty.present() {
            Type::Struct(id) if above.len() < DEEPEST_COLUMN && field.formula.is_none() => {
                columns(schema, &schema[*id].fields, above, all);
            }
            ty => {
                let unit = if let Type::Plain(plain) = ty { unit_of(*plain) } else { None };
                let (positions, names): (Vec<usize>, Vec<&str>) = above.iter().copied().unzip();
                all.push(json!({
                    "name": names.join("."),
                    "positions": positions,
                    "type": schema.type_name(&field.ty),
                    "doc": field.name.doc,
                    "formula": field.expression().map(|formula| formula.text.trim()),
                    "isNumber": is_number(ty) || unit.is_some(),
                    "unit": unit.map(|unit| unit.0),
                }));
            }
        }
        above.pop();
    }
}

/// A map of numbers with few keys, such as a monster's stats, also has a column for each key.
fn map_columns(tables: &Tables<'_>, id: TableId) -> Vec<Json> {
    let (schema, mut all) = (tables.schema, Vec::new());
    for (position, field) in schema.row_fields(id).iter().enumerate() {
        let Type::Map(key_type, item_type) = field.ty.present() else { continue };
        let maps = tables.rows(id).rows().map(|row| row.field(position));
        let entries = maps.filter(|map| is_number(item_type) && map.has_value()).flat_map(|map| map.pairs());
        let mut keys = BTreeSet::new();
        let mut given = entries.map(|(key, _)| show(schema, key, key_type));
        if given.all(|key| !keys.insert(key) || keys.len() <= MOST_KEY_COLUMNS) {
            let ty = schema.type_name(item_type);
            all.extend(keys.iter().map(|key| {
                let name = format!("{}.{key}", field.name);
                json!({"name": name, "positions": [position], "key": key, "type": ty, "isNumber": true})
            }));
        }
    }
    all
}

pub(crate) fn pack_sizes(schema: &Schema, outputs: &[Output], out: &Path) -> Json {
    let describe = |target: &Target| {
        let folder = out.join(&target.name);
        let pack = |output: &Output| {
            let name = output.path.strip_prefix(&folder).ok()?.to_str()?.strip_suffix(".pack")?;
            Some(json!([name, output.size()]))
        };
        let packs: Json = outputs.iter().filter_map(pack).collect();
        json!({"name": target.name, "budget": target.budget.as_ref().map(|budget| budget.0), "packs": packs})
    };
    schema.targets.iter().map(describe).collect()
}
