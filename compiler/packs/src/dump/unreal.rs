//! Writes rows as the JSON that Unreal's DataTable and CurveTable importers read.

use datac_host::failure::Failure;
use datac_loader::schema::{Kind, TypeInfo};
use datac_loader::value::Record;
use datac_loader::{Row, Table, Text, Value};
use datac_schema::diagnostic::quote;
use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value as Json, json};

use crate::budget::Budget;
use crate::json::{key_text, plain_text, value_to_json};

const ROW_NAME: &str = "Name";

/// What Unreal calls fields, by the names of the struct and the field, where a pack's name does not show it.
pub type EngineNames = HashMap<(String, String), String>;

/// A warning for each row that Unreal would rename or drop.
pub(super) fn row_name_faults<'a>(rows: &[Row<'a>]) -> Vec<String> {
    let mut seen = HashSet::default();
    let fault = |row: &Row<'a>| {
        let name = row.table().info().key_fields().next().map(|_| key_text(*row))?;
        let kept = name.replace(['"', '\'', ' ', ',', '\n', '\r', '\t'], "");
        let fate = match kept.to_lowercase() {
            lower if matches!(lower.as_str(), "" | "none") => {
                "drops it, as that stands for no name".to_owned()
            }
            lower if !seen.insert(lower.clone()) => "takes it for an earlier row".to_owned(),
            _ if kept != name => format!("makes it {}, so references to it break", quote(&kept)),
            _ => return None,
        };
        Some(format!("a row is named {}, and Unreal {fate}", quote(&name)))
    };
    rows.iter().filter_map(fault).collect()
}

/// A warning, if the table has a field that Unreal cannot tell from the row's name.
pub(super) fn name_clash(table: Table<'_>) -> Option<String> {
    let keys: Vec<&str> = table.info().key_fields().map(|field| field.name()).collect();
    let mut names = table.info().row().fields().map(|field| field.name());
    let clash = names.find(|name| name.eq_ignore_ascii_case(ROW_NAME) && keys != [*name])?;
    let remedy = match keys[..] {
        [key] => format!("set the DataTable's Import Key Field to `{}`", member_name(key)),
        _ => "give the field another name".to_owned(),
    };
    Some(format!("Unreal ignores case, so it takes the field `{clash}` for the row's name; {remedy}"))
}

pub(super) fn rows(rows: &[Row<'_>], names: &EngineNames) -> Result<Json, Failure> {
    rows.iter().enumerate().map(|(position, &row)| row_object(row, position, names)).collect()
}

fn row_object(row: Row<'_>, position: usize, names: &EngineNames) -> Result<Json, Failure> {
    let keys: Vec<&str> = row.table().info().key_fields().map(|field| field.name()).collect();
    let name = if keys.is_empty() { position.to_string() } else { key_text(row) };
    let mut object = Map::from_iter([(ROW_NAME.to_owned(), name.into())]);
    let keeps_key = name_clash(row.table()).is_some();
    let fields: Vec<_> =
        row.record().fields().filter(|(field, _)| keeps_key || keys != [field.name()]).collect();
    if let [(_, Value::Curve(curve))] = fields[..] {
        object.extend(curve.points().map(|(x, y)| (x.to_string(), y.into())));
        return Ok(object.into());
    }
    let mut converter = Converter(Budget::of(row), names);
    for (field, value) in fields {
        let name = Some(converter.name(row.record(), field.name()))
            .filter(|name| name != ROW_NAME)
            .unwrap_or("name".to_owned());
        object.extend(converter.value(value, field.ty(), 0)?.map(|value| (name, value)));
    }
    Ok(object.into())
}

/// `fire_rate` as `FireRate`.
fn member_name(field: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    field.split('_').map(capitalised).collect()
}

fn present(mut ty: TypeInfo<'_>) -> TypeInfo<'_> {
    for wrapper in [Kind::Optional, Kind::Boxed] {
        ty = ty.element().filter(|_| ty.kind() == wrapper).unwrap_or(ty);
    }
    ty
}

struct Converter<'a>(Budget, &'a EngineNames);

impl Converter<'_> {
    fn name(&self, record: Record<'_>, field: &str) -> String {
        let known = self.1.get(&(record.info().name().to_owned(), field.to_owned()));
        known.cloned().unwrap_or_else(|| member_name(field))
    }

    /// None for a null that Unreal has no way to write.
    fn value(&mut self, value: Value<'_>, ty: TypeInfo<'_>, depth: usize) -> Result<Option<Json>, Failure> {
        self.0.spend(depth)?;
        let (kind, element) = (present(ty).kind(), present(ty).element().unwrap_or(ty));
        Ok(Some(match (value, kind) {
            (Value::Null, Kind::Tag) => json!({ "TagName": "None" }),
            (Value::Null, Kind::Ref | Kind::Soft) => json!({ "RowName": "None" }),
            (Value::Null, Kind::Asset) => "None".into(),
            (Value::Null, _) => return Ok(None),
            (Value::Tag(_), _) => json!({ "TagName": value_to_json(value, &mut self.0, depth)? }),
            (Value::Ref(_), _) => {
                json!({ "RowName": plain_text(&value_to_json(value, &mut self.0, depth)?) })
            }
            (Value::String(path), Kind::Asset) => object_path(path).into(),
            (Value::Text(text), _) => text_macro(text).into(),
            (Value::Date(date), _) => format!("{}-00.00.00", date.to_string().replace('-', ".")).into(),
            (Value::DateTime(time), _) => {
                time.to_string().trim_end_matches('Z').replace(['-', ':'], ".").replace('T', "-").into()
            }
            (Value::Duration(duration), _) => timespan(duration.as_micros()).into(),
            // Only a container that is read from text works out its tags' parents.
            (Value::List(list), _) if element.kind() == Kind::Tag => {
                list.iter().try_for_each(|_| self.0.spend(depth + 1))?;
                let tags: Vec<String> = list
                    .iter()
                    .map(|tag| format!("(TagName=\"{}\")", tag.as_str().unwrap_or_default()))
                    .collect();
                format!("(GameplayTags=({}))", tags.join(",")).into()
            }
            (Value::List(list), _) => {
                let items =
                    list.iter().map(|item| Ok(self.value(item, element, depth + 1)?.unwrap_or_default()));
                items.collect::<Result<Json, Failure>>()?
            }
            (Value::Map(map), _) => {
                let mut object = Map::new();
                for (key, item) in map.iter() {
                    let key = plain_text(&value_to_json(key, &mut self.0, depth + 1)?);
                    object.insert(key, self.value(item, element, depth + 1)?.unwrap_or_default());
                }
                object.into()
            }
            (Value::Struct(record), _) => self.record(record, Map::new(), depth)?,
            (Value::Union(union, variant, record), _) => {
                let tag = (member_name(union.tag().unwrap_or_default()), variant.name().into());
                self.record(record, Map::from_iter([tag]), depth)?
            }
            _ => value_to_json(value, &mut self.0, depth)?,
        }))
    }

    fn record(
        &mut self,
        record: Record<'_>,
        mut object: Map<String, Json>,
        depth: usize,
    ) -> Result<Json, Failure> {
        for (field, value) in record.fields() {
            let name = self.name(record, field.name());
            object.extend(self.value(value, field.ty(), depth + 1)?.map(|value| (name, value)));
        }
        Ok(object.into())
    }
}

fn timespan(micros: i64) -> String {
    let (sign, seconds, fraction) = (
        if micros < 0 { '-' } else { '+' },
        micros.unsigned_abs() / 1_000_000,
        micros.unsigned_abs() % 1_000_000,
    );
    format!(
        "{sign}{:08}.{:02}:{:02}:{:02}.{fraction:06}000",
        seconds / 86_400,
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60
    )
}

/// A package's path with the name of the object in it: `/Game/T_A.T_A`. For a Blueprint that is its class, as
/// the Blueprint itself is not in a cooked game.
fn object_path(path: &str) -> String {
    let class = |name: &str| {
        if ["BP_", "WBP_", "ABP_"].iter().any(|start| name.starts_with(start)) { "_C" } else { "" }
    };
    match path.rsplit_once('/') {
        Some((_, name)) if path.starts_with('/') && !name.contains('.') => {
            format!("{path}.{name}{}", class(name))
        }
        _ => path.to_owned(),
    }
}

fn text_macro(text: Text<'_>) -> String {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"));
    match (text.engine_key().and_then(|key| key.split_once(',')), text.id()) {
        (Some((namespace, key)), Some(_)) => {
            format!("NSLOCTEXT({}, {}, {})", quoted(namespace), quoted(key), quoted(text.as_str()))
        }
        (Some((table, key)), None) => format!("LOCTABLE({}, {})", quoted(table), quoted(key)),
        (None, None) if !text.as_str().is_empty() => format!("INVTEXT({})", quoted(text.as_str())),
        (None, _) => text.as_str().to_owned(),
    }
}
