//! A build's rows, read back through the runtime loader.

mod unreal;
mod yaml;

use datac_host::failure::Failure;
use datac_loader::schema::Kind;
use datac_loader::{Database, KeyPart, Row, Table};
use datac_schema::diagnostic::count_of;
use datac_schema::suggest::{did_you_mean, hint};
use serde_json::Value as Json;
pub use unreal::EngineNames;
pub use yaml::to_yaml;

use crate::json::row_to_json;
use crate::log::Log;

/// Every table, one table, or the row of it that has this key.
pub fn to_json(database: &Database<'_>, table: Option<&str>, key: &[String]) -> Result<Json, Failure> {
    let rows = |table: Table<'_>| table.rows().map(row_to_json).collect::<Result<Json, _>>();
    match table {
        None => database.tables().map(|table| Ok((table.info().name(), rows(table)?))).collect(),
        Some(name) if key.is_empty() => rows(find_table(database, name)?),
        Some(name) => row_to_json(find_row(find_table(database, name)?, key)?),
    }
}

/// One table, or the row of it that has this key, as Unreal's importers read it.
pub fn to_unreal(
    database: &Database<'_>,
    table: &str,
    key: &[String],
    names: &EngineNames,
    log: &mut Log,
) -> Result<Json, Failure> {
    let table = find_table(database, table)?;
    let rows = if key.is_empty() { table.rows().collect() } else { vec![find_row(table, key)?] };
    unreal::name_clash(table)
        .into_iter()
        .chain(unreal::row_name_faults(&rows))
        .for_each(|warning| log.warn(warning));
    unreal::rows(&rows, names)
}

pub fn find_table<'a>(database: &'a Database<'_>, name: &str) -> Result<Table<'a>, Failure> {
    database.table(name).ok_or_else(|| {
        let names: Vec<&str> = database.tables().map(|table| table.info().name()).collect();
        let hint = hint(name, names).unwrap_or_else(|| "it has none at all".to_owned());
        Failure::Usage(format!("the build has no table `{name}`; {hint}"))
    })
}

fn find_row<'a>(table: Table<'a>, arguments: &[String]) -> Result<Row<'a>, Failure> {
    let (name, columns) = (table.info().name(), table.info().key_columns());
    let joined = datac_schema::names::normal_form(&arguments.join("|")).into_owned();
    let texts: Vec<&str> = joined.splitn(columns.len(), '|').collect();
    if texts.len() != columns.len() || arguments.len() > columns.len() {
        let fields: Vec<&str> = table.info().key_fields().map(|field| field.name()).collect();
        let key = if fields.is_empty() {
            "has no key".to_owned()
        } else {
            format!("has a key of {}: {}", count_of(columns.len(), "part"), fields.join(", "))
        };
        return Err(Failure::Usage(format!("`{name}` {key}")));
    }
    let parts: Option<Vec<KeyPart<'_>>> = columns
        .zip(texts)
        .map(|(column, text)| match column.ty().kind() {
            Kind::Bool => datac_schema::literal::parse_bool(text).map(Into::into),
            _ => column.parse(text),
        })
        .collect();
    parts.and_then(|parts| table.get(parts.as_slice())).ok_or_else(|| {
        let near = did_you_mean(&joined, table.rows().filter_map(|row| row.key().as_str()));
        let near = near.map_or(String::new(), |near| format!("; {near}"));
        Failure::Data(format!("no row `{joined}` in `{name}`{near}"))
    })
}
