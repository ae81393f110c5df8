//! Lists the values that a type allows: enum members, tags, assets and keys.

use datac_core::link::{assets, is_under, tags};
use datac_core::rows::{Edition, Segment, Slot, row_key_text};
use datac_core::tables::rows;
use datac_schema::model::{LinkId, LinkTarget, Name, Plain, Schema, StructId, TableId, Type};

use crate::cursor::Outline;
use crate::view::View;

/// Picks the icon beside an offer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Field,
    Type,
    Literal,
    Asset,
    Key,
    Member,
}

pub struct Offer {
    pub text: String,
    pub kind: Kind,
    pub detail: Option<String>,
    pub doc: Option<String>,
}

impl Offer {
    pub(crate) fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { text: text.into(), kind, detail: None, doc: None }
    }

    pub(crate) fn named(kind: Kind, name: &Name) -> Self {
        Self { doc: name.doc.clone(), ..Self::new(kind, &name.text) }
    }
}

/// The values of a type that has a list of them.
pub(crate) fn values(view: &View<'_>, ty: &Type) -> Vec<Offer> {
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

pub(crate) fn link_offers(view: &View<'_>, link: LinkId, row: Option<(TableId, &Outline)>) -> Vec<Offer> {
    let (db, schema) = (view.db, view.schema);
    match &schema[link].to {
        LinkTarget::Rows { tables, .. } => tables.iter().flat_map(|&table| keys(view, table)).collect(),
        LinkTarget::Local { list, element, key_member } => {
            let written = |id: StructId, name: &str| {
                Some(schema[id].fields[schema[id].field_named(name)?].source_names())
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

pub(crate) fn keys<'a>(view: &View<'a>, table: TableId) -> impl Iterator<Item = Offer> + use<'a> {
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
