//! What the first page shows: the tables, the graphs, each target's size, translations and warnings.

use std::path::Path;

use datac_core::diagnostics::Located;
use datac_host::write::Output;
use datac_schema::model::{Field, Graph, GraphNodes, TableId, Target};
use serde_json::{Value as Json, json};

use super::graphs;
use super::values::{ValueReader, is_number};

pub(super) fn project(
    reader: &ValueReader<'_>,
    outputs: &[Output],
    warnings: &[Located],
    out: &Path,
) -> Json {
    let schema = reader.schema;
    let graph = |graph: &Graph| json!({"name": graph.name, "tables": Vec::from_iter(graphs::tables_of(graph).iter().map(|table| table.index()))});
    let warning = |Located { diagnostic, place, .. }: &Located| {
        json!([
            format!("{}:{}", place.file, place.cell().unwrap_or(place.start.0.to_string())),
            diagnostic.message
        ])
    };
    json!({
        "name": schema.name,
        "tables": Json::from_iter(TableId::all(schema).map(|id| table(reader, id))),
        "graphs": Json::from_iter(graphs::of_rows(schema).map(graph)),
        "targets": Json::from_iter(schema.targets.iter().map(|each| target(each, outputs, out))),
        "locales": datac_core::loc::coverage(reader.db),
        "warnings": Json::from_iter(warnings.iter().map(warning)),
    })
}

fn table(reader: &ValueReader<'_>, id: TableId) -> Json {
    let (schema, table) = (reader.schema, &reader.schema[id]);
    let field = |field: &Field| json!({"name": field.name.text, "type": schema.type_name(&field.ty), "doc": field.name.doc, "isNumber": is_number(&field.ty)});
    json!({
        "name": table.name.text,
        "doc": table.name.doc,
        "count": reader.rows(id).len,
        "key": table.key,
        "fields": Json::from_iter(schema.row_fields(id).iter().map(field)),
        "hasDrawings": table.graphs.iter().any(|graph| matches!(graph.nodes, GraphNodes::Elements { .. })),
    })
}

fn target(target: &Target, outputs: &[Output], out: &Path) -> Json {
    let folder = out.join(&target.name);
    let pack = |output: &Output| {
        let name = output.path.strip_prefix(&folder).ok()?.to_str()?.strip_suffix(".pack")?;
        Some(json!([name, output.size()]))
    };
    let packs: Json = outputs.iter().filter_map(pack).collect();
    json!({"name": target.name, "budget": target.budget.as_ref().map(|budget| budget.0), "packs": packs})
}
