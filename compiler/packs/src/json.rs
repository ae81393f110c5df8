//! Turns the loader's values into JSON values.

use datac_host::failure::Failure;
use datac_loader::schema::{ColumnInfo, Kind};
use datac_loader::value::{Record, Reference};
use datac_loader::{KeyPart, Row, Value};
use serde_json::{Map, Number, Value as Json};

use crate::budget::Budget;

/// A row as `datac dump` shows it.
pub fn row_to_json(row: Row<'_>) -> Result<Json, Failure> {
    record_to_json(row.record(), Map::new(), &mut Budget::of(row), 0)
}

fn record_to_json(
    record: Record<'_>,
    mut object: Map<String, Json>,
    budget: &mut Budget,
    depth: usize,
) -> Result<Json, Failure> {
    for (field, value) in record.fields() {
        object.insert(field.name().to_owned(), value_to_json(value, budget, depth + 1)?);
    }
    Ok(Json::Object(object))
}

pub(crate) fn value_to_json(value: Value<'_>, budget: &mut Budget, depth: usize) -> Result<Json, Failure> {
    budget.spend(depth)?;
    Ok(match value {
        Value::Null => Json::Null,
        Value::Bool(value) => value.into(),
        Value::Int(value) => value.into(),
        Value::UInt(value) => value.into(),
        Value::F32(value) => decimal(&format!("{value:?}")),
        Value::F64(value) => decimal(&format!("{value:?}")),
        Value::Fixed(value) => decimal(&value.to_string()),
        Value::Json(text) => serde_json::from_str(text)
            .map_err(|error| Failure::Data(format!("the pack is damaged: {error}")))?,
        Value::Time(value) => value.to_string().into(),
        Value::Duration(value) => value.to_string().into(),
        Value::Date(value) => value.to_string().into(),
        Value::DateTime(value) => value.to_string().into(),
        Value::Condition(value) => value.source().into(),
        Value::Flags(flags) => flags.iter().map(|member| member.name()).collect(),
        Value::Curve(curve) => curve.points().map(|(x, y)| Json::from(vec![x, y])).collect(),
        Value::List(list) => {
            list.iter().map(|element| value_to_json(element, budget, depth + 1)).collect::<Result<_, _>>()?
        }
        Value::Map(map) => {
            let mut object = Map::new();
            for (key, value) in map.iter() {
                object.insert(
                    plain_text(&value_to_json(key, budget, depth + 1)?),
                    value_to_json(value, budget, depth + 1)?,
                );
            }
            Json::Object(object)
        }
        Value::Struct(record) => record_to_json(record, Map::new(), budget, depth)?,
        Value::Union(union, variant, record) => {
            let tag = (union.tag().unwrap_or_default().to_owned(), variant.name().into());
            record_to_json(record, Map::from_iter([tag]), budget, depth)?
        }
        Value::Ref(reference) => referenced_key(reference),
        Value::Local(local) => value_to_json(local.key(), budget, depth + 1)?,
        other => other
            .as_str()
            .ok_or_else(|| Failure::Data("the pack holds a value that this datac cannot read".to_owned()))?
            .into(),
    })
}

/// Keeps the digits as they are: a `fixed` has more than an `f64` holds.
fn decimal(text: &str) -> Json {
    text.parse::<Number>().map_or(Json::Null, Json::Number)
}

/// A row's key as a source would write it in a cell. Empty for a row with none.
pub(crate) fn key_text(row: Row<'_>) -> String {
    plain_text(&key_json(row.key().parts().zip(row.table().info().key_columns())))
}

fn referenced_key(reference: Reference<'_>) -> Json {
    key_json(reference.key().parts().zip(reference.table().info().key_columns()))
}

fn key_json<'a>(parts: impl Iterator<Item = (KeyPart<'a>, ColumnInfo<'a>)>) -> Json {
    let part_json = |(part, column): (KeyPart<'_>, ColumnInfo<'_>)| match (part.as_int(), column.ty()) {
        (Some(value), ty) if ty.kind() == Kind::Enum => ty
            .choice()
            .and_then(|choice| choice.member_with_value(value as i32))
            .map(|member| member.name())
            .into(),
        (Some(value), ty) if ty.kind() == Kind::Bool => (value != 0).into(),
        (Some(value), _) => decimal(&value.to_string()),
        (None, _) => part.as_str().into(),
    };
    let mut parts: Vec<Json> = parts.map(part_json).collect();
    if parts.len() == 1 { parts.remove(0) } else { parts.into() }
}

/// A key with no quotes, and its parts joined by `|`.
pub(crate) fn plain_text(key: &Json) -> String {
    match key {
        Json::String(text) => text.clone(),
        Json::Array(parts) => parts.iter().map(plain_text).collect::<Vec<_>>().join("|"),
        other => other.to_string(),
    }
}
