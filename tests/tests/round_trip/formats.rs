//! Writes rows as source files, choosing at random among the spellings that each format allows.

use rand::Rng;
use rand::rngs::SmallRng;
use serde_json::Value as Json;

use super::rows::plain;
use super::schema::{Field, Schema, Table, Type};

#[derive(Clone, Copy)]
pub enum Format {
    Json,
    JsonLines,
    Yaml,
    Csv,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::JsonLines => "jsonl",
            Self::Yaml => "yaml",
            Self::Csv => "csv",
        }
    }

    pub fn write(self, schema: &Schema, table: &Table, rows: &[Json], random: &mut SmallRng) -> String {
        match self {
            Self::Json => serde_json::to_string_pretty(rows).unwrap(),
            Self::JsonLines => rows.iter().map(|row| format!("{}\n", without_nulls(row))).collect(),
            Self::Yaml => rows.iter().map(|row| format!("-{}", yaml(row, 2, random))).collect(),
            Self::Csv => csv(schema, table, rows, random),
        }
    }
}

/// An optional field that is left out is null.
fn without_nulls(row: &Json) -> Json {
    Json::Object(row.as_object().unwrap().clone().into_iter().filter(|(_, value)| !value.is_null()).collect())
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text != "null" && text.chars().all(|letter| letter.is_alphanumeric() || letter == '.')
}

/// JSON, with the characters escaped that YAML does not allow as they are.
fn flow(value: &Json) -> String {
    value.to_string().replace('\u{7f}', "\\u007f").replace('\u{2028}', "\\u2028")
}

/// What follows a `-` or a `key:`, up to the end of its last line.
fn yaml(value: &Json, indent: usize, random: &mut SmallRng) -> String {
    let margin = " ".repeat(indent);
    let is_block = indent == 2 || random.random_bool(0.7);
    match value {
        Json::Array(items) if is_block && !items.is_empty() => items
            .iter()
            .fold("\n".to_owned(), |text, item| format!("{text}{margin}-{}", yaml(item, indent + 2, random))),
        // A `json` value has no schema to say that `007` is a string.
        Json::Object(members) if is_block && !members.is_empty() && !members.contains_key("list") => {
            members.iter().fold("\n".to_owned(), |text, (name, member)| {
                format!("{text}{margin}{}:{}", yaml_string(name, random), yaml(member, indent + 2, random))
            })
        }
        Json::String(text) => format!(" {}\n", yaml_string(text, random)),
        other => format!(" {}\n", flow(other)),
    }
}

fn yaml_string(text: &str, random: &mut SmallRng) -> String {
    match random.random_range(0..4) {
        0..=2 if is_word(text) => text.to_owned(),
        0 | 1 if !text.contains(|letter: char| letter.is_control() || letter == '\u{2028}') => {
            format!("'{}'", text.replace('\'', "''"))
        }
        _ => flow(&text.into()),
    }
}

/// A heading, the place of its value in a row, and that value's type.
struct Column<'a>(String, String, &'a Type);

/// A struct may spread over columns of its own, unless all of them could be blank.
fn columns<'a>(
    schema: &'a Schema,
    fields: &'a [Field],
    within: Option<&Column<'_>>,
    random: &mut SmallRng,
) -> Vec<Column<'a>> {
    let of_field = |field: &'a Field| {
        let column = match within {
            Some(Column(heading, place, _)) => {
                Column(format!("{heading}.{}", field.name), format!("{place}/{}", field.name), &field.ty)
            }
            None => Column(field.name.clone(), format!("/{}", field.name), &field.ty),
        };
        match field.ty {
            Type::Struct(number) if can_spread(&schema.structs[number]) && random.random_bool(0.7) => {
                columns(schema, &schema.structs[number], Some(&column), random)
            }
            _ => vec![column],
        }
    };
    fields.iter().flat_map(of_field).collect()
}

/// A nested string may be empty, which a cell cannot say.
fn can_spread(fields: &[Field]) -> bool {
    let is_string = |field: &Field| matches!(field.ty.to_string().trim_end_matches('?'), "string" | "text");
    let may_be_blank = |field: &Field| matches!(field.ty, Type::Optional(_) | Type::List(_));
    !fields.iter().any(is_string) && !fields.iter().all(may_be_blank)
}

fn cell(value: &Json, ty: &Type, random: &mut SmallRng) -> String {
    let is_plain = |item: &Json| item.is_number() || item.as_str().is_some_and(is_word);
    let text = match (value, ty) {
        (Json::Null, _) => return String::new(),
        (Json::Array(items), Type::List(_)) if items.iter().all(is_plain) && random.random_bool(0.7) => {
            items.iter().map(plain).collect::<Vec<_>>().join("|")
        }
        (Json::Array(_) | Json::Object(_), _) => flow(value),
        _ => plain(value),
    };
    let needs_quotes = text.trim() != text || text.contains([',', '"', '\n']) || text.starts_with('#');
    if needs_quotes || (!text.is_empty() && random.random_bool(0.1)) {
        format!("\"{}\"", text.replace('"', "\"\""))
    } else {
        text
    }
}

fn csv(schema: &Schema, table: &Table, rows: &[Json], random: &mut SmallRng) -> String {
    let columns = columns(schema, &table.fields, None, random);
    let line_end = if random.random_bool(0.5) { "\n" } else { "\r\n" };
    let mut text = columns.iter().map(|column| column.0.as_str()).collect::<Vec<_>>().join(",") + line_end;
    for row in rows {
        let cells = columns.iter().map(|Column(_, place, ty)| cell(row.pointer(place).unwrap(), ty, random));
        text += &(cells.collect::<Vec<_>>().join(",") + line_end);
    }
    text
}
