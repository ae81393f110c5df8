//! Values as the pages take them.
//!
//! What has more to it than its text, such as a reference or a duration, is an atom. Each is listed once for
//! many rows, and a value names it as `[position]`.

use datac_core::link::{LinkedSlot, Referent};
use datac_core::rows::{State, show};
use datac_loader::Curve;
use datac_schema::literal::{MICROS_PER_DAY, MICROS_PER_MINUTE};
use datac_schema::model::{Field, Plain, TableId, Type};
use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::tables::Tables;

/// A curve is drawn as this many straight pieces, and more where it has points.
const CURVE_PIECES: u32 = 48;

pub(super) struct Encoder<'t, 'db> {
    tables: &'t Tables<'db>,
    positions: HashMap<Atom, usize>,
    pub(super) atoms: Vec<Json>,
}

#[derive(PartialEq, Eq, Hash)]
enum Atom {
    Row(TableId, u32),
    /// Its text, and the bits of the number that orders it.
    Ordered(String, u64),
    Failed,
}

/// The unit that a time is plotted in, and how many of its own steps make one.
pub(super) fn unit_of(plain: Plain) -> Option<(&'static str, i64)> {
    match plain {
        Plain::Duration => Some(("seconds", MICROS_PER_MINUTE / 60)),
        Plain::Time => Some(("hours", MICROS_PER_MINUTE * 60)),
        Plain::Date => Some(("days from 1970", 1)),
        Plain::DateTime => Some(("days from 1970", MICROS_PER_DAY)),
        _ => None,
    }
}

impl<'t, 'db> Encoder<'t, 'db> {
    pub(super) fn new(tables: &'t Tables<'db>) -> Self {
        Self { tables, positions: HashMap::default(), atoms: Vec::new() }
    }

    pub(super) fn fields(&mut self, record: LinkedSlot<'_>, fields: &[Field]) -> Vec<Json> {
        fields.iter().enumerate().map(|(at, field)| self.value(record.field(at), &field.ty)).collect()
    }

    fn value(&mut self, value: LinkedSlot<'_>, ty: &Type) -> Json {
        let schema = self.tables.schema;
        if !value.has_value() {
            return if value.state() == State::Null { Json::Null } else { self.atom(Atom::Failed) };
        }
        if let Some(id) = value.record(schema, ty) {
            let tag = match ty.present() {
                Type::Union(union) => Some(json!([schema[*union].tag, show(schema, value, ty)])),
                _ => None,
            };
            let members = schema[id].fields.iter().zip(self.fields(value, &schema[id].fields));
            let members = members.map(|(field, value)| pair(field.name.text.as_str().into(), value));
            return tagged("record", tag.into_iter().chain(members));
        }
        match ty.present() {
            Type::Link(_) if let Referent::Row(table, row) = value.target() => {
                self.atom(Atom::Row(table, row))
            }
            Type::List(element) => tagged("list", value.elements().map(|item| self.value(item, element))),
            Type::Map(key_type, item_type) => tagged(
                "map",
                value.pairs().map(|(key, item)| pair(self.value(key, key_type), self.value(item, item_type))),
            ),
            Type::Curve(interpolation) => {
                let coordinates =
                    value.pairs().flat_map(|point| <[LinkedSlot<'_>; 2]>::from(point).map(LinkedSlot::bits));
                let bytes = Vec::from_iter(coordinates.flat_map(u64::to_le_bytes));
                curve(Curve::new(&bytes, *interpolation as u8))
            }
            Type::Text => value.text().source.into(),
            Type::Enum(id) => {
                let (members, position) = (&schema[*id], value.bits() as usize);
                let order = if members.numbered { members.members[position].value } else { position as i32 };
                self.ordered(show(schema, value, ty), order.into())
            }
            Type::Plain(plain) if plain.is_number() => self.number(show(schema, value, ty)),
            Type::Plain(plain) if let Some((_, steps)) = unit_of(*plain) => {
                let count =
                    if *plain == Plain::Date { (value.bits() as i32).into() } else { value.bits() as i64 };
                self.ordered(show(schema, value, ty), count as f64 / steps as f64)
            }
            _ => show(schema, value, ty).into(),
        }
    }

    /// As itself only where a browser prints the same digits.
    fn number(&mut self, text: String) -> Json {
        let number: f64 = text.parse().unwrap_or_default();
        let is_plain = text == "0" || (1e-6..9e15).contains(&number.abs()) && number.to_string() == text;
        if !is_plain {
            self.ordered(text, number)
        } else if number.fract() == 0.0 {
            (number as i64).into()
        } else {
            number.into()
        }
    }

    fn ordered(&mut self, text: String, order: f64) -> Json {
        self.atom(Atom::Ordered(text, order.to_bits()))
    }

    fn atom(&mut self, atom: Atom) -> Json {
        let position = self.positions.entry(atom).or_insert_with_key(|atom| {
            self.atoms.push(match atom {
                Atom::Row(table, row) => self.tables.link(*table, *row),
                Atom::Ordered(text, order) => json!({"text": text, "order": f64::from_bits(*order)}),
                Atom::Failed => json!({"text": "no value", "failed": true}),
            });
            self.atoms.len() - 1
        });
        json!([position])
    }
}

fn pair(first: Json, second: Json) -> Json {
    vec![first, second].into()
}

fn tagged(kind: &str, items: impl Iterator<Item = Json>) -> Json {
    Json::from_iter([(kind, Json::from_iter(items))])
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
    json!({"points": points, "samples": Vec::from_iter(xs.into_iter().map(|x| [x as f32, curve.at(x) as f32]))})
}
