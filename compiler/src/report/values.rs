//! Values as the pages take them. A scalar is its text, so that no digit is lost; anything else is an array
//! that starts with its kind: `["ref", table, row]`, `["list", items]`, `["map", pairs]` or
//! `["curve", points, samples]`.

use std::collections::BTreeMap;

use datac_core::compute::finished;
use datac_core::db::Db;
use datac_core::link::{Linked, LinkedSlot, Referent};
use datac_core::rows::{Edition, row_key_text, show};
use datac_loader::Curve;
use datac_schema::model::{Field, Plain, Schema, TableId, Type};
use serde_json::{Value as Json, json};

/// A curve is drawn as this many straight pieces, and more where it has points.
const CURVE_PIECES: u32 = 48;

/// Every table as its sources have it, before any target's overrides.
pub(super) struct ValueReader<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) schema: &'db Schema,
    tables: Vec<&'db Linked>,
}

/// What to call each row that some values refer to, by table and row.
pub(super) type Labels = BTreeMap<usize, BTreeMap<u32, String>>;

pub(super) fn is_number(ty: &Type) -> bool {
    matches!(ty.present(), Type::Plain(Plain::Int(_) | Plain::F32 | Plain::F64 | Plain::Fixed))
}

impl<'db> ValueReader<'db> {
    pub(super) fn new(db: &'db dyn Db) -> Self {
        let schema = datac_core::project::schema(db);
        let tables = TableId::all(schema).map(|table| finished(db, Edition::plain(table))).collect();
        Self { db, schema, tables }
    }

    pub(super) fn rows(&self, table: TableId) -> &'db Linked {
        self.tables[table.index()]
    }

    /// A row's key. A number says little, so the row's first string follows it.
    pub(super) fn label(&self, table: TableId, number: u32) -> String {
        let (row, fields) = (self.rows(table).row(number), self.schema.row_fields(table));
        let key = row_key_text(self.schema, table, row).unwrap_or_else(|| format!("row {}", number + 1));
        let is_numbered = matches!(self.schema[table].key.as_slice(), &[key] if is_number(&fields[key].ty));
        match first_text(row, fields, |ty| matches!(ty, Type::String | Type::Text)).filter(|_| is_numbered) {
            Some(name) => format!("{key} {}", String::from_iter(name.chars().take(40))),
            None => key,
        }
    }

    pub(super) fn fields(&self, record: LinkedSlot<'_>, fields: &[Field], labels: &mut Labels) -> Vec<Json> {
        fields.iter().enumerate().map(|(at, field)| self.value(record.field(at), &field.ty, labels)).collect()
    }

    fn value(&self, value: LinkedSlot<'_>, ty: &Type, labels: &mut Labels) -> Json {
        if !value.has_value() {
            return Json::Null;
        }
        if let Some(id) = value.record(self.schema, ty) {
            let fields = &self.schema[id].fields;
            let tag = match ty.present() {
                Type::Union(union) => Some(json!([self.schema[*union].tag, show(self.schema, value, ty)])),
                _ => None,
            };
            let members = fields.iter().zip(self.fields(value, fields, labels));
            return tagged(
                "map",
                tag.into_iter()
                    .chain(members.map(|(field, value)| pair(field.name.text.as_str().into(), value))),
            );
        }
        match ty.present() {
            Type::Link(_) if let Referent::Row(table, row) = value.target() => {
                labels.entry(table.index()).or_default().entry(row).or_insert_with(|| self.label(table, row));
                json!(["ref", table.index(), row])
            }
            Type::List(element) => {
                tagged("list", value.elements().map(|item| self.value(item, element, labels)))
            }
            Type::Map(key_type, item_type) => tagged(
                "map",
                value.pairs().map(|(key, item)| {
                    pair(self.value(key, key_type, labels), self.value(item, item_type, labels))
                }),
            ),
            Type::Curve(interpolation) => {
                let coordinates =
                    value.pairs().flat_map(|point| <[LinkedSlot<'_>; 2]>::from(point).map(LinkedSlot::bits));
                curve(Curve::new(
                    &Vec::from_iter(coordinates.flat_map(u64::to_le_bytes)),
                    *interpolation as u8,
                ))
            }
            Type::Text => value.text().source.into(),
            _ => show(self.schema, value, ty).into(),
        }
    }
}

fn pair(first: Json, second: Json) -> Json {
    vec![first, second].into()
}

fn tagged(kind: &str, items: impl Iterator<Item = Json>) -> Json {
    pair(kind.into(), items.collect())
}

/// Sampled by the loader, so that the plot shows what a game reads.
fn curve(curve: Curve<'_>) -> Json {
    let points: Vec<(f64, f64)> = curve.points().collect();
    let (first, last) =
        (points.first().map_or(0.0, |point| point.0), points.last().map_or(0.0, |point| point.0));
    let even =
        (0..CURVE_PIECES).map(|step| first + (last - first) * f64::from(step) / f64::from(CURVE_PIECES));
    // A sample just before each point keeps a step upright.
    let corners = points.iter().flat_map(|point| [point.0.next_down().max(first), point.0]);
    let mut xs: Vec<f64> = even.chain(corners).collect();
    xs.sort_by(f64::total_cmp);
    json!(["curve", points, Vec::from_iter(xs.into_iter().map(|x| [x as f32, curve.at(x) as f32]))])
}

/// The first value of the record whose type passes the test, which only strings may.
pub(super) fn first_text<'a>(
    record: LinkedSlot<'a>,
    fields: &[Field],
    is_wanted: fn(&Type) -> bool,
) -> Option<&'a str> {
    let is_given =
        |&(at, field): &(usize, &Field)| is_wanted(field.ty.present()) && record.field(at).has_value();
    let (at, field) = fields.iter().enumerate().find(is_given)?;
    Some(if *field.ty.present() == Type::Text {
        record.field(at).text().source
    } else {
        record.field(at).str()
    })
}
