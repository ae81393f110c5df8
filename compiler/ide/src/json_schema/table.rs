//! A table's files as a JSON Schema. It must not refuse what datac takes, so it allows every spelling of a
//! name and requires no member.

use datac_schema::literal;
use datac_schema::model::{
    EACH, Field, FieldSource, Limits, Name, Plain, Schema, Source, StructId, TableId, Type, UnionId, Unknown,
};
use datac_schema::names::loose;
use serde_json::{Map, Value, json};

/// An editor guesses the type of what datac reads as text.
const SCALAR: [&str; 3] = ["string", "number", "boolean"];

pub fn table_schema(schema: &Schema, table: TableId) -> Value {
    let mut writer = Writer { schema, table, definitions: Map::new() };
    let mut shapes: Vec<Value> = Vec::new();
    for source in schema.sources.iter().filter(|source| source.table == table) {
        let shape = writer.file(source);
        shapes.extend(Some(shape).filter(|shape| !shapes.contains(shape)));
    }
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": schema[table].name.text,
        "anyOf": shapes,
        "definitions": writer.definitions,
    })
}

struct Writer<'a> {
    schema: &'a Schema,
    table: TableId,
    definitions: Map<String, Value>,
}

impl Writer<'_> {
    fn file(&mut self, source: &Source) -> Value {
        let table = &self.schema[self.table];
        let mut row = self.record(table.row, &Vec::from_iter(table.reserved_members(&source.options)));
        if !source.options.filter.is_empty() {
            let (names, wanted): (Vec<&String>, Map<String, Value>) = (source.options.filter.iter())
                .map(|(name, values)| {
                    (
                        name,
                        (
                            name.clone(),
                            json!({ "enum": literals(values.iter().flatten().map(String::as_str)) }),
                        ),
                    )
                })
                .unzip();
            row = json!({ "if": { "required": names, "properties": wanted }, "then": row });
        }
        if source.options.keyed {
            row = json!({ "type": "object", "properties": { "$schema": true }, "additionalProperties": or_null(row) });
        }
        let rows = or_null(one_or_many(row));
        source.options.at.iter().rev().fold(rows, |rows, name| match name.as_str() {
            EACH => json!({ "items": rows, "properties": { "$schema": true }, "additionalProperties": rows }),
            _ => json!({ "properties": { name: rows } }),
        })
    }

    /// A reference to the definition, which is written once, as types may be recursive.
    fn record(&mut self, id: StructId, reserved: &[&str]) -> Value {
        let entry = &self.schema[id];
        let words = std::iter::once(entry.name.text.as_str()).chain(reserved.iter().copied());
        let name: String =
            words.flat_map(|word| word.chars().filter(char::is_ascii_alphanumeric).chain(['-'])).collect();
        let name = format!("{name}{}", id.index());
        if !self.definitions.contains_key(&name) {
            self.definitions.insert(name.clone(), Value::Null);
            let mut properties: Map<String, Value> =
                reserved.iter().map(|&name| (name.to_owned(), json!(true))).collect();
            for field in &entry.fields {
                let value = self.field(field);
                properties.extend(field.source_names().iter().map(|name| (name.clone(), value.clone())));
            }
            let mut record = json!({ "type": "object", "properties": properties });
            let has_points = entry.fields.iter().any(|field| field.from == FieldSource::Numbered);
            if entry.unknown.unwrap_or(self.schema[self.table].unknown) != Unknown::Ignore && !has_points {
                let facts = entry
                    .fields
                    .iter()
                    .filter(|field| field.source_names().is_empty())
                    .map(|field| &field.name.text);
                let spellings = properties.keys().chain(facts).map(|name| any_case(&loose(name), "[\\s_-]*"));
                let pattern: Vec<String> =
                    spellings.chain(["(#|//).*".to_owned(), "\\$schema".to_owned()]).collect();
                record["patternProperties"] = json!({ format!("^({})$", pattern.join("|")): true });
                record["additionalProperties"] = false.into();
            }
            self.definitions[&name] = record;
        }
        json!({ "$ref": format!("#/definitions/{name}") })
    }

    fn field(&mut self, field: &Field) -> Value {
        let value = self.value(&field.ty, field.limits.as_deref(), &field.via);
        let doc = field.name.doc.iter().flat_map(|doc| ["\n\n", doc]);
        let description = self.schema.type_name(&field.ty) + &doc.collect::<String>();
        let blank = (field.default.is_some() || field.formula.is_some()).then(|| json!({ "type": "null" }));
        let blank = blank.into_iter().chain(field.separator.map(|_| json!({ "type": SCALAR })));
        json!({ "description": description, "anyOf": std::iter::once(value).chain(blank).collect::<Vec<_>>() })
    }

    fn value(&mut self, ty: &Type, limits: Option<&Limits>, via: &[String]) -> Value {
        match (ty, via) {
            (Type::Optional(inner), _) => or_null(self.value(inner, limits, via)),
            (Type::Map(_, item), _) => {
                json!({ "type": ["object", "null"], "additionalProperties": self.value(item, limits, via) })
            }
            (Type::List(element), _) => or_null(one_or_many(self.value(element, limits, via))),
            (_, [name, rest @ ..]) => {
                let inner = self.value(ty, limits, rest);
                json!({ "if": { "type": "object" }, "then": { "properties": { name: inner } }, "else": inner })
            }
            (Type::Plain(Plain::Bool), _) => {
                let words = ["true", "false", "yes", "no", "0", "1"].map(|word| any_case(word, "")).join("|");
                json!({ "anyOf": [{ "enum": [true, false, 0, 1] }, { "type": "string", "pattern": format!("^({words})$") }] })
            }
            (Type::Plain(plain), _) if plain.is_number() => number(*plain, limits),
            (Type::Enum(id), _) => choice(self.schema[*id].members.iter().map(|member| &member.name)),
            (Type::Flags(id), _) => or_null(one_or_many(self.value(&Type::Enum(*id), None, &[]))),
            (Type::Struct(id), _) => {
                let (entry, record) = (&self.schema[*id], self.record(*id, &[]));
                let has_other_forms = entry.positional || entry.separator.is_some() || entry.short.is_some();
                if has_other_forms { json!({ "if": { "type": "object" }, "then": record }) } else { record }
            }
            (Type::Union(id), _) => self.union(*id),
            (Type::Link(link), _) if self.schema[*link].key.len() > 1 => {
                json!({ "type": ["array", "string"] })
            }
            (Type::Curve(_), _) => json!({ "type": ["array", "object"] }),
            (Type::Json | Type::Invalid, _) => json!(true),
            _ => json!({ "type": SCALAR }),
        }
    }

    /// A variant that a YAML tag picks is not checked, as a JSON Schema cannot see the tag.
    fn union(&mut self, id: UnionId) -> Value {
        let union = &self.schema[id];
        let variants = union.variants.iter().map(|variant| {
            let picked = json!({ "type": "object", "required": [union.tag], "properties": { &union.tag: { "const": variant.name.text } } });
            json!({ "if": picked, "then": self.record(variant.fields, &[&union.tag]) })
        });
        let names = choice(union.variants.iter().map(|variant| &variant.name));
        json!({ "allOf": variants.collect::<Vec<_>>(), "properties": { &union.tag: names } })
    }
}

fn or_null(value: Value) -> Value {
    json!({ "anyOf": [value, { "type": "null" }] })
}

fn one_or_many(value: Value) -> Value {
    json!({ "if": { "type": "array" }, "then": { "items": value }, "else": value })
}

/// A number may be written as text, as `0x1F` must be in JSON.
fn number(plain: Plain, limits: Option<&Limits>) -> Value {
    let mut number = json!({ "type": ["number", "string"], "pattern": "^\\s*[-+.0-9]" });
    if let Plain::Int(int) = plain {
        number["type"][0] = "integer".into();
        (number["minimum"], number["maximum"]) =
            (json!(*int.range().start() as i64), json!(*int.range().end() as u64));
    }
    for (word, bound) in
        limits.into_iter().flat_map(|limits| [("minimum", limits.min), ("maximum", limits.max)])
    {
        if let Some(bound) = bound.and_then(|bits| literal::display(plain, bits).parse().ok()) {
            number[word] = Value::Number(bound);
        }
    }
    number
}

/// Each text, and what an editor takes it for if that is a number or a word of JSON's.
fn literals<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<Value> {
    texts.flat_map(|text| std::iter::once(text.into()).chain(text.parse::<Value>().ok())).collect()
}

fn choice<'a>(names: impl Iterator<Item = &'a Name> + Clone) -> Value {
    let all = names.clone().flat_map(|name| name.was.iter().chain([&name.text]));
    let spellings: Vec<String> = all.map(|name| any_case(name, "")).collect();
    json!({ "anyOf": [
        { "enum": literals(names.map(|name| name.text.as_str())) },
        { "type": "string", "pattern": format!("^({})$", spellings.join("|")) },
    ] })
}

/// A pattern for the text in any case, with `gap` around its characters.
fn any_case(text: &str, gap: &str) -> String {
    let character = |character: char| match character {
        _ if character.is_lowercase() || character.is_uppercase() => {
            format!("[{}{}]{gap}", character.to_lowercase(), character.to_uppercase())
        }
        _ if "\\^$.|?*+()[]{}".contains(character) => format!("\\{character}{gap}"),
        _ => format!("{character}{gap}"),
    };
    gap.to_owned() + &text.chars().map(character).collect::<String>()
}
