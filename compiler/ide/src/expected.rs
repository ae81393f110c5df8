//! What the schema expects at the cursor in a table's file.

use datac_schema::model::{EACH, Name, Schema, Source, StructId, TableId, Type, UnionId};
use datac_schema::names::loose;

use crate::cursor::{Cursor, CursorStep, Outline, Site};
use crate::view::{Point, View};

pub(crate) enum Expected<'a, 'c> {
    /// The name of a member that is not among those `given`. A union's variant may not be known yet.
    Member {
        fields: Option<StructId>,
        reserved: Vec<&'a str>,
        given: Option<&'c Outline>,
    },
    Value {
        ty: &'a Type,
        table: TableId,
        row: &'c Outline,
    },
    Variant(UnionId),
    /// The key of a row to override or, abstract rows included, to inherit from.
    Key {
        table: TableId,
        is_parent: bool,
    },
    /// One of the values that a source's `where` wants.
    Wanted(&'a [Option<String>]),
}

/// One answer for each source that may read the row.
pub(crate) fn expected<'a, 'c>(view: &View<'a>, point: &Point, cursor: &'c Cursor) -> Vec<Expected<'a, 'c>> {
    let sources = view.sources(&point.file).iter();
    sources.filter_map(|&source| in_source(view.schema, &view.schema[source], cursor)).collect()
}

/// The field, enum member or variant whose name is at the cursor, with its type as the project writes it.
pub(crate) fn declaration<'a>(view: &View<'a>, point: &Point) -> Option<(&'a Name, String)> {
    let (schema, mut cursor) = (view.schema, Cursor::at(view, point)?);
    cursor.narrow(if cursor.site == Site::Tag { &[':'] } else { &['|'] });
    let word = cursor.word();
    expected(view, point, &cursor).into_iter().find_map(|expected| match expected {
        Expected::Member { fields, .. } => {
            let field = schema[fields?].field_reading(&word)?;
            let formula =
                field.expression().map_or(String::new(), |formula| format!(" = {}", formula.text.trim()));
            Some((&field.name, schema.type_name(&field.ty) + &formula))
        }
        Expected::Value { ty: &(Type::Enum(id) | Type::Flags(id)), .. } => {
            Some((&schema[id].members[schema[id].find(&word)?].name, schema[id].name.text.clone()))
        }
        Expected::Variant(id) => {
            Some((&schema[id].variants[schema[id].find(&word)?].name, schema[id].name.text.clone()))
        }
        _ => None,
    })
}

fn in_source<'a, 'c>(schema: &'a Schema, source: &'a Source, cursor: &'c Cursor) -> Option<Expected<'a, 'c>> {
    let (table, mut steps) = (&schema[source.table], &cursor.steps[..]);
    for wanted in &source.options.at {
        let step = steps.split_off_first()?;
        (wanted == EACH || matches!(step, CursorStep::Member { name, .. } if loose(name) == loose(wanted)))
            .then_some(())?;
    }
    if let [CursorStep::Element, rest @ ..] = steps {
        steps = rest;
    }
    let key = Expected::Key { table: source.table, is_parent: false };
    if source.options.keyed {
        let CursorStep::Member { of: row, .. } = steps.split_off_first()? else { return None };
        if steps.is_empty() && cursor.site == Site::Name {
            let ty = &schema[table.row].fields[*table.key.first()?].ty;
            return Some(if source.layer.is_some() {
                key
            } else {
                Expected::Value { ty, table: source.table, row }
            });
        }
    }
    let reserved = table.reserved_members(&source.options).collect();
    let [CursorStep::Member { name, of: row }, rest @ ..] = steps else {
        return Some(Expected::Member { fields: Some(table.row), reserved, given: None });
    };
    let is_refused = |(member, wanted): &(String, Vec<Option<String>>)| {
        row.settled(member).is_some_and(|given| {
            !wanted.iter().any(|wanted| wanted.as_deref().unwrap_or_default().eq_ignore_ascii_case(given))
        })
    };
    if source.options.filter.iter().any(is_refused) {
        return None;
    }
    if rest.is_empty() && cursor.site == Site::Name {
        return Some(Expected::Member { fields: Some(table.row), reserved, given: Some(row) });
    }
    if let Some((_, wanted)) = source.options.filter.iter().find(|entry| loose(&entry.0) == loose(name)) {
        return Some(Expected::Wanted(wanted));
    }
    if table.inherit.as_ref().is_some_and(|inherit| loose(&inherit.parent) == loose(name)) {
        return Some(Expected::Key { table: source.table, is_parent: true });
    }
    let walk = Walk { schema, site: cursor.site, table: source.table, row };
    if table.inherit.iter().flat_map(|inherit| &inherit.changes).any(|change| loose(&change.1) == loose(name))
    {
        return walk.record(table.row, rest);
    }
    let field = schema[table.row].field_reading(name)?;
    if source.layer.is_some()
        && matches!(table.key[..], [only] if std::ptr::eq(&schema[table.row].fields[only], field))
    {
        return Some(key);
    }
    walk.value(&field.ty, &field.via, rest)
}

struct Walk<'a, 'c> {
    schema: &'a Schema,
    site: Site,
    table: TableId,
    row: &'c Outline,
}

impl<'a, 'c> Walk<'a, 'c> {
    fn value(&self, ty: &'a Type, via: &'a [String], steps: &'c [CursorStep]) -> Option<Expected<'a, 'c>> {
        let (ty, is_name) = (ty.present(), steps.len() == 1 && self.site == Site::Name);
        let member = |fields, reserved, given| Some(Expected::Member { fields, reserved, given });
        match (ty, steps) {
            (Type::List(element), [CursorStep::Element, rest @ ..]) => self.value(element, via, rest),
            (Type::Map(key, _), [CursorStep::Member { .. }]) if is_name => self.value(key, &[], &[]),
            (Type::Map(_, item), [_, rest @ ..]) => self.value(item, via, rest),
            (_, [CursorStep::Member { name, of }, rest @ ..]) if !via.is_empty() => match is_name {
                true => member(None, vec![via[0].as_str()], Some(of)),
                false => self.value(ty, &via[1..], rest).filter(|_| loose(name) == loose(&via[0])),
            },
            // One value alone is a list of one.
            (Type::List(element), _) => self.value(element, via, steps),
            (Type::Struct(id), []) if let Some(short) = self.schema[*id].short => {
                self.value(&self.schema[*id].fields[short].ty, &[], &[])
            }
            (Type::Struct(id), _) => self.record(*id, steps),
            (Type::Union(id), []) => Some(Expected::Variant(*id)),
            (Type::Union(id), [CursorStep::Member { name, of }, rest @ ..]) => {
                let union = &self.schema[*id];
                let named = of
                    .tag
                    .as_deref()
                    .and_then(|tag| tag.rsplit(':').next())
                    .or_else(|| of.settled(&union.tag));
                let fields =
                    named.and_then(|name| union.find(name)).map(|variant| union.variants[variant].fields);
                match is_name {
                    true => member(
                        fields,
                        of.tag.is_none().then_some(union.tag.as_str()).into_iter().collect(),
                        Some(of),
                    ),
                    false if loose(name) == loose(&union.tag) => Some(Expected::Variant(*id)),
                    false => self.field(fields?, name, rest),
                }
            }
            (_, []) | (Type::Flags(_), [CursorStep::Element]) => {
                Some(Expected::Value { ty, table: self.table, row: self.row })
            }
            _ => None,
        }
    }

    fn record(&self, id: StructId, steps: &'c [CursorStep]) -> Option<Expected<'a, 'c>> {
        let member = |given| Some(Expected::Member { fields: Some(id), reserved: Vec::new(), given });
        match steps {
            [] => member(None),
            [CursorStep::Member { of, .. }] if self.site == Site::Name => member(Some(of)),
            [CursorStep::Member { name, .. }, rest @ ..] => self.field(id, name, rest),
            _ => None,
        }
    }

    fn field(&self, id: StructId, name: &str, steps: &'c [CursorStep]) -> Option<Expected<'a, 'c>> {
        let field = self.schema[id].field_reading(name)?;
        self.value(&field.ty, &field.via, steps)
    }
}
