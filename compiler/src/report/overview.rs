//! What every page needs, and what the first one shows: the tables, each target's size and the translations.

use std::path::Path;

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

pub(super) fn project(tables: &Tables<'_>, findings: &Findings) -> Json {
    let errors = findings.diagnostics.iter().filter(|found| found.diagnostic.is_error()).count();
    json!({
        "name": tables.schema.name,
        "tables": Json::from_iter(TableId::all(tables.schema).map(|id| table(tables, id))),
        "targets": findings.targets,
        "locales": datac_core::loc::coverage(tables.db),
        "errors": errors,
        "since": findings.since.as_ref().map(|since| json!({"build": since.build, "target": since.target})),
    })
}

fn table(tables: &Tables<'_>, id: TableId) -> Json {
    let (schema, table, mut all) = (tables.schema, &tables.schema[id], Vec::new());
    columns(schema, schema.row_fields(id), &mut Vec::new(), &mut all);
    json!({
        "name": table.name.text,
        "doc": table.name.doc,
        "count": tables.rows(id).len,
        "pieceRows": rows_a_piece(table),
        "key": table.key,
        "isSingle": table.single,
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
