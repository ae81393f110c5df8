//! What the names in the project's own files mean. Its settings come from its JSON Schema.

use std::sync::LazyLock;

use datac_core::project::files_of;
use datac_schema::diagnostic::Span;
use datac_schema::model::{Field, Name, Plain, Type};
use datac_schema::templates::builtin_names;
use serde_json::Value;

use crate::cursor::{Cursor, CursorStep, Site};
use crate::json_schema::project_schema;
use crate::offers::{Kind, Offer, values};
use crate::view::{Point, View};

static SETTINGS: LazyLock<Value> = LazyLock::new(project_schema);

const TYPE_PUNCTUATION: [char; 5] = ['<', '>', ',', '|', '?'];
const TYPE_CONSTRUCTORS: [&str; 8] = ["list", "map", "flags", "ref", "soft", "local", "tag", "asset"];
/// The settings whose descriptions quote their values and nothing else.
const CHOICES: [&str; 9] =
    ["unknown", "format", "level", "require", "interpolation", "scope", "install", "date_order", "dialect"];

/// A schema, and each of the forms that it allows.
fn forms(schema: &'static Value) -> Vec<&'static Value> {
    let referred = schema["$ref"].as_str().and_then(|pointer| SETTINGS.pointer(pointer.strip_prefix('#')?));
    let listed = ["anyOf", "allOf"].into_iter().filter_map(|word| schema[word].as_array()).flatten();
    std::iter::once(schema).chain(listed.chain(referred).flat_map(forms)).collect()
}

/// The forms that the value at the end of the steps may take.
fn forms_at(view: &View<'_>, point: &Point, steps: &[CursorStep]) -> Vec<&'static Value> {
    let is_template = point.file != *view.db.project_file()
        && point.lines.text.lines().any(|line| line.starts_with("fields:"));
    let top = if is_template { &SETTINGS["definitions"]["Table"] } else { &*SETTINGS };
    steps.iter().fold(forms(top), |outer, step| {
        let inner = outer.into_iter().filter_map(|form| match step {
            CursorStep::Element => form.get("items"),
            CursorStep::Member { name, .. } => {
                form["properties"].get(name).or(form.get("additionalProperties"))
            }
        });
        inner.flat_map(forms).collect()
    })
}

fn description(forms: &[&'static Value]) -> Option<&'static str> {
    forms.iter().find_map(|form| form["description"].as_str())
}

fn names(cursor: &Cursor) -> Vec<&str> {
    cursor
        .steps
        .iter()
        .filter_map(
            |step| if let CursorStep::Member { name, .. } = step { Some(name.as_str()) } else { None },
        )
        .collect()
}

fn is_type(cursor: &Cursor) -> bool {
    cursor.site == Site::Value
        && matches!(
            names(cursor)[..],
            [.., "fields" | "variables" | "variants", _] | [.., "fields" | "variables", _, "type"]
        )
}

fn type_names<'a>(view: &View<'a>) -> impl Iterator<Item = &'a Name> + use<'a> {
    let schema = view.schema;
    let structs = schema.structs.iter().filter(|entry| entry.row_of.is_none()).map(|entry| &entry.name);
    let enums = schema.enums.iter().map(|entry| &entry.name);
    enums.chain(structs).chain(schema.unions.iter().map(|entry| &entry.name))
}

pub(crate) fn offers(view: &View<'_>, point: &Point, cursor: &mut Cursor) -> Vec<Offer> {
    let (last, outer) = cursor.steps.split_last().unzip();
    let (mapping, given) = match (cursor.site, last) {
        (Site::Name, Some(CursorStep::Member { of, .. })) => (outer.unwrap_or_default(), Some(of)),
        _ => (&cursor.steps[..], None),
    };
    let settings = forms_at(view, point, mapping)
        .into_iter()
        .filter_map(|form| form["properties"].as_object())
        .flatten();
    let mut offers: Vec<Offer> = settings
        .filter(|(name, _)| given.is_none_or(|given| given.member(name).is_none()))
        .map(|(name, setting)| Offer {
            doc: description(&forms(setting)).map(str::to_owned),
            ..Offer::new(Kind::Field, name)
        })
        .collect();
    if is_type(cursor) {
        offers.extend(type_offers(view, &cursor.before));
        cursor.narrow(&TYPE_PUNCTUATION);
    } else if cursor.site == Site::Value {
        offers.extend(value_offers(view, point, cursor));
    }
    offers
}

fn type_offers(view: &View<'_>, typed: &str) -> Vec<Offer> {
    let named = |name| Offer::named(Kind::Type, name);
    match typed.rsplit_once('<').filter(|(_, inside)| !inside.contains('>')) {
        Some((outside, _)) if outside.ends_with("ref") || outside.ends_with("soft") => {
            view.schema.tables.iter().map(|table| named(&table.name)).collect()
        }
        Some((outside, _)) if outside.ends_with("flags") => {
            view.schema.enums.iter().map(|entry| named(&entry.name)).collect()
        }
        Some((outside, _)) if ["local", "tag", "asset"].iter().any(|word| outside.ends_with(word)) => {
            Vec::new()
        }
        _ => {
            let words = Plain::ALL
                .iter()
                .map(|entry| entry.1)
                .chain(Type::WORDS.map(|entry| entry.1))
                .chain(TYPE_CONSTRUCTORS);
            words.map(|word| Offer::new(Kind::Type, word)).chain(type_names(view).map(named)).collect()
        }
    }
}

fn value_offers(view: &View<'_>, point: &Point, cursor: &Cursor) -> Vec<Offer> {
    let (schema, members) = (view.schema, |names: Vec<&str>| {
        names.into_iter().map(|name| Offer::new(Kind::Member, name)).collect()
    });
    let fields_of = |owner: &str| -> &[Field] {
        let declared =
            || schema.structs.iter().find(|entry| entry.name.text == owner).map(|entry| &entry.fields[..]);
        schema.table_named(owner).map(|table| schema.row_fields(table)).or_else(declared).unwrap_or_default()
    };
    let setting = cursor
        .steps
        .iter()
        .rposition(|step| matches!(step, CursorStep::Member { .. }))
        .map_or(0, |last| last + 1);
    let forms = forms_at(view, point, &cursor.steps[..setting]);
    let is_flag = |form: &&Value| form["type"] == "boolean" || form["type"][0] == "boolean";
    match names(cursor)[..] {
        ["tables", table, "key"] | ["tables", table, "graphs", _, "edges" | "nodes"] => {
            fields_of(table).iter().map(|field| Offer::named(Kind::Member, &field.name)).collect()
        }
        [.., owner, "fields", field, "default" | "const"] => {
            let field = fields_of(owner).iter().find(|known| known.name.text == field);
            field.map(|field| values(view, field.ty.leaf())).unwrap_or_default()
        }
        [.., "extends"] => members(builtin_names().iter().map(String::as_str).collect()),
        [.., "chunk" | "chunks" | "needs" | "without"] => {
            members(schema.chunks.iter().map(|chunk| chunk.name.as_str()).collect())
        }
        [.., "table"] => members(schema.table_names().collect()),
        [.., setting] if CHOICES.contains(&setting) => {
            members(description(&forms).unwrap_or_default().split('`').skip(1).step_by(2).collect())
        }
        _ if forms.iter().any(is_flag) => values(view, &Type::Plain(Plain::Bool)),
        _ => Vec::new(),
    }
}

/// What the setting at the cursor is for.
pub(crate) fn setting_doc(view: &View<'_>, point: &Point) -> Option<&'static str> {
    let cursor = Cursor::at(view, point).filter(|cursor| cursor.site == Site::Name)?;
    description(&forms_at(view, point, &cursor.steps))
}

/// The table or type that is named at the cursor, inside a field's type.
pub(crate) fn named<'a>(view: &View<'a>, point: &Point) -> Option<&'a Name> {
    let mut cursor = Cursor::at(view, point).filter(is_type)?;
    cursor.narrow(&TYPE_PUNCTUATION);
    let word = cursor.word();
    type_names(view).chain(view.schema.tables.iter().map(|table| &table.name)).find(|name| name.text == word)
}

/// The files of the source at the cursor.
pub(crate) fn source_files(view: &View<'_>, point: &Point) -> Vec<Span> {
    let sources = datac_schema::model::SourceId::all(view.schema)
        .filter(|&source| point.is_in(&view.schema[source].span));
    sources.flat_map(|source| files_of(view.db, source)).map(Span::start_of).collect()
}
