//! Writes a list of records as CSV that a spreadsheet opens safely.

use datac_host::failure::Failure;
use serde_json::{Map, Value as Json};

pub(super) fn to_csv(value: &Json) -> Result<Vec<u8>, Failure> {
    let records = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let (mut columns, mut rows) = (Map::new(), Vec::new());
    for record in records {
        let mut cells = Map::new();
        flatten(None, record, &mut cells);
        columns.extend(cells.keys().map(|name| (name.clone(), Json::Null)));
        rows.push(cells);
    }
    // A struct that is null in some rows has its members' columns alone.
    columns.retain(|name, _| {
        rows.iter().any(|row| row.get(name).is_some_and(|cell| !cell.is_null())) || {
            let prefix = format!("{name}.");
            !rows.iter().flat_map(Map::keys).any(|other| other.starts_with(&prefix))
        }
    });
    let mut sheet = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    if !rows.is_empty() {
        sheet.write_record(columns.keys().map(|name| as_text(name))).map_err(std::io::Error::from)?;
    }
    for row in &rows {
        let cells = columns.keys().map(|name| match row.get(name) {
            None | Some(Json::Null) => String::new(),
            Some(Json::String(text)) => as_text(text),
            Some(other) => other.to_string(),
        });
        sheet.write_record(cells).map_err(std::io::Error::from)?;
    }
    let bytes = sheet.into_inner().map_err(csv::IntoInnerError::into_error)?;
    // Without the mark, Excel reads the file in the machine's code page.
    Ok(if bytes.is_ascii() { bytes } else { ["\u{feff}".as_bytes(), &bytes].concat() })
}

/// A nested record gets a column for each member, such as `stats.hp`.
fn flatten(name: Option<String>, value: &Json, cells: &mut Map<String, Json>) {
    match value.as_object().filter(|members| !members.is_empty()) {
        Some(members) => members.iter().for_each(|(member, value)| {
            flatten(
                Some(name.as_ref().map_or_else(|| member.clone(), |name| format!("{name}.{member}"))),
                value,
                cells,
            )
        }),
        None => _ = cells.insert(name.unwrap_or_else(|| "value".to_owned()), value.clone()),
    }
}

/// A spreadsheet runs a cell that starts like a formula, even within quotes.
fn as_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}
