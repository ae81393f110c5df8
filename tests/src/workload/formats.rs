//! A table's rows as a source file. No string in the workload needs quotes in CSV or YAML.

use serde_json::Value;

use super::rows::Row;

#[derive(Clone, Copy)]
pub enum Format {
    Csv,
    Json,
    Yaml,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Csv, Self::Json, Self::Yaml];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Yaml => "yaml",
        }
    }

    pub(super) fn text(self, rows: impl Iterator<Item = Row>) -> String {
        match self {
            Self::Csv => {
                let mut rows = rows.peekable();
                let header = join(rows.peek().into_iter().flatten(), ",", |(name, _)| (*name).to_owned());
                let lines = join(rows, "\n", |row| join(&row, ",", |(_, value)| cell(value)));
                format!("{header}\n{lines}\n")
            }
            Self::Json => {
                let object = |row: Row| join(row, ",", |(name, value)| format!("\"{name}\":{value}"));
                format!("[\n{}\n]\n", join(rows, ",\n", |row| format!("{{{}}}", object(row))))
            }
            Self::Yaml => {
                let mapping =
                    |row: Row| join(row, "\n  ", |(name, value)| format!("{name}: {}", flow(&value)));
                rows.map(|row| format!("- {}\n", mapping(row))).collect()
            }
        }
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Array(elements) => join(elements, "|", cell),
        scalar => flow(scalar),
    }
}

fn flow(value: &Value) -> String {
    match value {
        Value::Array(elements) => format!("[{}]", join(elements, ", ", flow)),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(super) fn join<T>(
    parts: impl IntoIterator<Item = T>,
    between: &str,
    text: impl Fn(T) -> String,
) -> String {
    parts.into_iter().map(text).collect::<Vec<_>>().join(between)
}
