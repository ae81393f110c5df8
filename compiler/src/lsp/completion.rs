//! Offers what may be written at the cursor: fields, enum members, variants, tags, assets and keys.

use datac_core::link::{assets, is_under, tags};
use datac_core::rows::{Edition, Segment, Slot, row_key_text};
use datac_core::tables::rows;
use datac_read::json::is_number;
use datac_schema::model::{LinkId, LinkTarget, Name, Plain, Schema, StructId, TableId, Type};
use foldhash::HashSet;
use serde_json::{Value, json};

use super::cursor::{Cursor, Outline, Site, Syntax};
use super::expected::{Expected, expected, source_names};
use super::project_file;
use super::view::{Point, View};

/// With more than this, the list is marked incomplete and the editor asks again as the user types.
const MOST: usize = 1000;

/// The protocol's numbers for the icon beside an offer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Field = 5,
    Type = 7,
    Literal = 12,
    Asset = 17,
    Key = 18,
    Member = 20,
}

pub(super) struct Offer {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) detail: Option<String>,
    pub(super) doc: Option<String>,
}

impl Offer {
    pub(super) fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind, detail: None, doc: None }
    }

    pub(super) fn named(kind: Kind, name: &Name) -> Self {
        Self { doc: name.doc.clone(), ..Self::new(kind, &name.text) }
    }
}

pub(super) fn complete(view: &mut View<'_>, point: &Point) -> Option<Value> {
    let mut cursor = Cursor::at(view, point)?;
    let mut offers = match view.is_project_file(&point.file) {
        true => project_file::offers(view, point, &mut cursor),
        false => table_offers(view, point, &mut cursor),
    };
    let (is_incomplete, typed) = (offers.len() > MOST, cursor.before.to_lowercase());
    if is_incomplete {
        offers.retain(|offer| offer.text.to_lowercase().contains(&typed));
        offers.sort_by_cached_key(|offer| !offer.text.to_lowercase().starts_with(&typed));
    }
    let bytes = cursor.range(point);
    let (before, after) = (&point.lines.text[..bytes.start], &point.lines.text[bytes.end..]);
    let (range, mut seen) = (view.workspace.columns.range(&point.lines, bytes), HashSet::default());
    let starts_a_block = before.rsplit('\n').next()?.chars().all(|character| matches!(character, ' ' | '-'));
    let can_name = cursor.site == Site::Name || cursor.syntax == Syntax::Yaml && starts_a_block;
    let fitting =
        offers.iter().filter(|offer| (can_name || offer.kind != Kind::Field) && seen.insert(&offer.text));
    let items = fitting.take(MOST).enumerate().map(|(position, offer)| {
        let mut item = json!({
            "label": offer.text,
            "kind": offer.kind as u8,
            "sortText": format!("{position:04}"),
            "textEdit": { "range": range, "newText": spell(offer, cursor.syntax, before, after) },
        });
        for (member, text) in [("detail", &offer.detail), ("documentation", &offer.doc)] {
            text.iter().for_each(|text| item[member] = text.as_str().into());
        }
        item
    });
    Some(json!({ "isIncomplete": is_incomplete, "items": items.collect::<Vec<_>>() }))
}

/// Whether text needs no quotes in YAML or in a cell.
pub(super) fn is_plain(text: &str) -> bool {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '/');
    (text.starts_with(is_word) || is_number(text.as_bytes()))
        && text.chars().all(|character| is_word(character) || "-.+: ".contains(character))
        && !(text.ends_with([' ', ':']) || text.contains(": ") || datac_schema::node::is_null(text))
}

/// The offer as it must be written between `before` and `after`.
fn spell(offer: &Offer, syntax: Syntax, before: &str, after: &str) -> String {
    let (text, quoted) = (&offer.text, Value::from(offer.text.as_str()).to_string());
    let is_bare = offer.kind == Kind::Literal || offer.kind == Kind::Key && is_number(text.as_bytes());
    let spelled = match (syntax, before.chars().next_back()) {
        (Syntax::Cell, Some('"')) => return text.replace('"', "\"\""),
        (Syntax::Cell, _) if text.contains([',', ';', '"', '\t', '\n']) => {
            return format!("\"{}\"", text.replace('"', "\"\""));
        }
        (Syntax::Cell, _) => return text.clone(),
        (_, Some('"')) => return quoted[1..quoted.len() - 1].to_owned(),
        (_, Some('\'')) => return text.replace('\'', "''"),
        (Syntax::Yaml, _) if offer.kind == Kind::Type || is_plain(text) => text.clone(),
        _ if is_bare => text.clone(),
        _ => quoted,
    };
    spelled
        + if offer.kind == Kind::Field && !after.trim_start_matches(' ').starts_with(':') { ": " } else { "" }
}

fn table_offers(view: &View<'_>, point: &Point, cursor: &mut Cursor) -> Vec<Offer> {
    let (schema, mut offers, mut is_one_part) = (view.schema, Vec::new(), true);
    for expected in expected(view, point, cursor) {
        match expected {
            Expected::Variant(id) => offers
                .extend(schema[id].variants.iter().map(|variant| Offer::named(Kind::Member, &variant.name))),
            _ if cursor.site == Site::Tag => {}
            Expected::Member { fields, reserved, given } => {
                let is_new = |name: &str| given.is_none_or(|given| given.member(name).is_none());
                for field in fields.iter().flat_map(|&id| &schema[id].fields) {
                    let names = source_names(field);
                    offers.extend(names.first().filter(|_| names.iter().all(|name| is_new(name))).map(
                        |name| Offer {
                            text: name.clone(),
                            detail: Some(schema.type_name(&field.ty)),
                            ..Offer::named(Kind::Field, &field.name)
                        },
                    ));
                }
                offers.extend(
                    reserved
                        .into_iter()
                        .filter(|name| is_new(name))
                        .map(|name| Offer::new(Kind::Field, name)),
                );
            }
            Expected::Wanted(values) => {
                offers.extend(values.iter().map(|value| Offer::new(Kind::Member, value)))
            }
            Expected::Key { table, is_parent } => {
                let templates = rows(view.db, Edition::plain(table)).abstract_keys.iter();
                offers.extend(templates.filter(|_| is_parent).map(|key| Offer::new(Kind::Key, key)));
                offers.extend(keys(view, table));
            }
            Expected::Value { ty: Type::Link(link), table, row } => {
                is_one_part &= schema[*link].key.len() == 1;
                offers.extend(link_offers(view, *link, Some((table, row))));
            }
            Expected::Value { ty, .. } => offers.extend(values(view, ty)),
        }
    }
    let separator =
        view.sources(&point.file).first().and_then(|&source| schema[source].options.list_separator);
    match (cursor.site, cursor.syntax) {
        (Site::Tag, _) => cursor.narrow(&[':']),
        (_, Syntax::Cell) if is_one_part => cursor.narrow(&[separator.unwrap_or('|')]),
        _ => {}
    }
    offers
}

/// The values of a type that has a list of them.
pub(super) fn values(view: &View<'_>, ty: &Type) -> Vec<Offer> {
    match ty {
        Type::Plain(Plain::Bool) => ["true", "false"].map(|word| Offer::new(Kind::Literal, word)).into(),
        Type::Enum(id) | Type::Flags(id) => {
            view.schema[*id].members.iter().map(|member| Offer::named(Kind::Member, &member.name)).collect()
        }
        Type::Variable => {
            view.schema.variables.iter().map(|variable| Offer::named(Kind::Member, &variable.name)).collect()
        }
        Type::Link(link) => link_offers(view, *link, None),
        _ => Vec::new(),
    }
}

fn link_offers(view: &View<'_>, link: LinkId, row: Option<(TableId, &Outline)>) -> Vec<Offer> {
    let (db, schema) = (view.db, view.schema);
    match &schema[link].to {
        LinkTarget::Rows { tables, .. } => tables.iter().flat_map(|&table| keys(view, table)).collect(),
        LinkTarget::Local { list, element, key_member } => {
            let written = |id: StructId, name: &str| {
                Some(source_names(&schema[id].fields[schema[id].field_named(name)?]))
            };
            let key_names = schema.structs_of(element).into_iter().filter_map(|id| written(id, key_member));
            let key_names: Vec<&String> = key_names.flatten().collect();
            let list = row.and_then(|(table, row)| {
                written(schema[table].row, list)?.iter().find_map(|name| row.member(name))
            });
            let elements = list.into_iter().flat_map(|list| &list.children);
            let names =
                elements.filter_map(|(_, element)| key_names.iter().find_map(|name| element.settled(name)));
            names.map(|name| Offer::new(Kind::Key, name)).collect()
        }
        LinkTarget::Tag { under } => {
            let allowed = tags(db)
                .tags
                .iter()
                .filter(|tag| under.as_ref().is_none_or(|under| is_under(&tag.name, under)));
            let comment = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
            allowed
                .map(|tag| Offer { doc: comment(&tag.comment), ..Offer::new(Kind::Member, &tag.name) })
                .collect()
        }
        LinkTarget::Asset { kind } => {
            let allowed =
                assets(db).assets.iter().filter(|asset| kind.as_ref().is_none_or(|kind| asset.may_be(kind)));
            allowed.map(|asset| Offer::new(Kind::Asset, &asset.path)).collect()
        }
    }
}

fn keys<'a>(view: &View<'a>, table: TableId) -> impl Iterator<Item = Offer> + use<'a> {
    let schema = view.schema;
    rows(view.db, Edition::plain(table)).iter().filter_map(move |row| {
        Some(Offer {
            detail: caption(schema, table, row),
            ..Offer::new(Kind::Key, row_key_text(schema, table, row)?)
        })
    })
}

/// A row's first words besides its key, which tell one number from another.
fn caption(schema: &Schema, table: TableId, row: Slot<'_, Segment>) -> Option<String> {
    let mut fields = schema.row_fields(table).iter().enumerate();
    let (position, _) = fields.find(|(position, field)| {
        matches!(field.ty.present(), Type::String | Type::Text)
            && !schema[table].key.contains(position)
            && row.field(*position).has_value()
    })?;
    Some(row.field(position).str().lines().next()?.chars().take(60).collect())
}
