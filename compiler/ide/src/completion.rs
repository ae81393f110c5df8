//! Offers what may be written at the cursor: fields, enum members, variants, tags, assets and keys.

use std::ops::Range;

use datac_core::rows::Edition;
use datac_core::tables::rows;
use datac_read::Syntax;
use datac_read::json::is_number;
use datac_schema::model::Type;
use foldhash::HashSet;
use serde_json::Value;

use crate::cursor::{Cursor, Site};
use crate::expected::{Expected, expected};
use crate::offers::{Kind, Offer, keys, link_offers, values};
use crate::project_file;
use crate::view::{Point, View};

/// With more than this, the list is marked incomplete and the editor asks again as the user types.
const MOST: usize = 1000;

pub struct Completions {
    /// Each with the way to write it in place of `bytes`.
    pub offers: Vec<(Offer, String)>,
    pub bytes: Range<usize>,
    pub is_incomplete: bool,
}

pub fn complete(view: &mut View<'_>, point: &Point) -> Option<Completions> {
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
    let bytes = point.offset - cursor.before.len()..point.offset + cursor.after.len();
    let (before, after) = (&point.lines.text[..bytes.start], &point.lines.text[bytes.end..]);
    let starts_a_block = before.rsplit('\n').next()?.chars().all(|character| matches!(character, ' ' | '-'));
    let can_name = cursor.site == Site::Name || cursor.syntax == Syntax::Yaml && starts_a_block;
    let mut seen = HashSet::default();
    let fits = |offer: &Offer| (can_name || offer.kind != Kind::Field) && seen.insert(offer.text.clone());
    let offers: Vec<Offer> = offers.into_iter().filter(fits).take(MOST).collect();
    let spellings: Vec<String> =
        offers.iter().map(|offer| spell(offer, cursor.syntax, before, after)).collect();
    Some(Completions { offers: offers.into_iter().zip(spellings).collect(), bytes, is_incomplete })
}

/// Whether text needs no quotes in YAML or in a cell.
pub(crate) fn is_plain(text: &str) -> bool {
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
                    let names = field.source_names();
                    let name = names.first().filter(|_| names.iter().all(|name| is_new(name)));
                    offers.extend(name.map(|name| Offer {
                        text: name.clone(),
                        detail: Some(schema.type_name(&field.ty)),
                        ..Offer::named(Kind::Field, &field.name)
                    }));
                }
                let reserved = reserved.into_iter().filter(|name| is_new(name));
                offers.extend(reserved.map(|name| Offer::new(Kind::Field, name)));
            }
            Expected::Wanted(values) => {
                offers.extend(values.iter().flatten().map(|value| Offer::new(Kind::Member, value)))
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
