//! Types lists, maps, flags and curves.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::{EnumId, Field, Plain, Type};
use foldhash::HashMap;

use super::{Spec, Typer};
use crate::rows::{KeyBytes, State, Step, pair};

const COORDINATE: Type = Type::Plain(Plain::F64);

/// A list's elements. One value alone is a list of one.
pub(super) fn elements(value: Value<'_>, is_alone: bool) -> (usize, impl Iterator<Item = Value<'_>>) {
    let alone = (is_alone || value.kind() != Kind::List).then_some(value);
    let len = if alone.is_some() { 1 } else { value.elements().len() };
    (len, alone.into_iter().chain(value.elements()).take(len))
}

impl<'a> Typer<'a> {
    #[inline]
    pub(super) fn list(&mut self, slot: u32, element: &'a Type, value: Value<'_>, spec: Spec<'a>) {
        let (len, items) = elements(value, spec.removing_from.is_none() && self.is_one_tuple(element, value));
        let first = self.out.reserve(len, value.at());
        self.out.set(slot, pair(first, len));
        if matches!(element.present(), Type::Plain(_))
            && let Some(slip) = self.reading.split_thousands(value)
        {
            self.report(slip);
        }
        for (position, item) in items.enumerate() {
            self.within(Step::Element(position), |typer| {
                typer.value(first + position as u32, element, item, spec)
            });
        }
    }

    pub(super) fn map(
        &mut self,
        slot: u32,
        (key_type, item_type): (&'a Type, &'a Type),
        value: Value<'_>,
        spec: Spec<'a>,
    ) {
        // Unreal writes a map as a list of pairs.
        let pairs = value.elements().filter_map(|pair| {
            let mut parts = pair.elements();
            parts.next().zip(parts.next()).filter(|_| parts.len() == 0)
        });
        if value.kind() != Kind::Map
            && (value.kind() != Kind::List || pairs.clone().count() != value.elements().len())
        {
            return self.wrong_type(slot, value, "a mapping, written as `{key: value}`");
        }
        if let Some(slip) = value.entries().find_map(|(key, item)| self.reading.lacks_a_space(key, item)) {
            return self.fail(slot, slip);
        }
        // A map that is spread over columns has no entry for a blank cell.
        let entries = value.entries().filter(|(_, item)| !item.is_blank_cell()).chain(pairs);
        let len = entries.clone().count();
        let first = self.out.reserve(2 * len, value.at());
        self.out.set(slot, pair(first, len));
        let mut seen = HashMap::default();
        for ((key, item), key_slot) in entries.zip((first..).step_by(2)) {
            self.map_key(key_slot, key_type, key);
            let mut bytes = KeyBytes::default();
            self.within(Step::Entry { key: key_slot, key_type, is_value: true }, |typer| {
                let is_sound = len > 1 && bytes.push(typer.schema, typer.out.slot(key_slot), key_type);
                if let Some(first) = is_sound.then(|| seen.insert(bytes, key.at())).flatten() {
                    let error = typer.error(
                        Code::DuplicateField,
                        key.at(),
                        format!("{} is given twice", quote(key.text())),
                    );
                    typer.report(error.related(typer.span(first), "first given here"));
                }
                typer.value(key_slot + 1, item_type, item, spec);
            });
        }
    }

    /// A key is text whatever it spells, `null` included.
    pub(super) fn map_key(&mut self, slot: u32, ty: &'a Type, key: Value<'_>) {
        if !key.is_null() {
            return self.key_part(slot, ty, key, Spec::default());
        }
        self.with_tape(|typer, tape| {
            tape.copy(Kind::Quoted, key.text(), key.at());
            typer.key_part(slot, ty, tape.value(0), Spec::default());
        });
    }

    pub(super) fn flags(&mut self, slot: u32, id: EnumId, value: Value<'_>) {
        let (mut bits, mut is_sound) = (0, true);
        for (position, item) in elements(value, false).1.enumerate() {
            self.within(Step::Element(position), |typer| match typer.reading.lost_value(item) {
                Some(error) => typer.fail(slot, error),
                None => typer.enum_member(slot, id, item, Spec::default()),
            });
            match self.out.slot(slot) {
                member if member.has_value() => {
                    bits |= 1 << self.schema[id].members[member.bits() as usize].value
                }
                _ => is_sound = false,
            }
        }
        if is_sound { self.out.set(slot, bits) } else { self.out.mark(slot, State::Failed) }
    }

    pub(super) fn curve(&mut self, slot: u32, value: Value<'_>, spec: Spec<'a>) {
        let mut points = Vec::new();
        for point in value.elements() {
            let mut coordinates = point.elements();
            match (
                coordinates.next().zip(coordinates.next()).filter(|_| coordinates.len() == 0),
                self.only_member(point, "x").zip(self.only_member(point, "y")),
            ) {
                (Some(point), _) | (_, Some(point)) => points.push(point),
                _ => return self.wrong_type(slot, point, "a point, written as `[x, y]`"),
            }
        }
        points.extend(in_numeric_order(value.entries()));
        if points.is_empty() {
            return self.wrong_type(
                slot,
                value,
                "a curve with at least one point, written as `[[x, y], ...]` or `{x: y}`",
            );
        }
        self.points(slot, &points, spec);
    }

    /// False if the row has no value under any number.
    pub(super) fn numbered_curve(&mut self, slot: u32, field: &'a Field, row: Value<'_>) -> bool {
        let points =
            in_numeric_order(row.entries().filter(|(x, _)| x.text().parse().is_ok_and(f64::is_finite)));
        if !points.is_empty() {
            self.points(slot, &points, Spec { limits: field.limits.as_deref(), ..Spec::default() });
        }
        !points.is_empty()
    }

    fn points(&mut self, slot: u32, points: &[(Value<'_>, Value<'_>)], spec: Spec<'a>) {
        let first = self.out.reserve(2 * points.len(), points[0].1.at());
        self.out.set(slot, pair(first, points.len()));
        let mut previous: Option<(f64, Value<'_>)> = None;
        for (position, (&(x, y), x_slot)) in points.iter().zip((first..).step_by(2)).enumerate() {
            self.within(Step::Element(position), |typer| {
                typer.value(x_slot, &COORDINATE, x, Spec::default());
                typer.value(x_slot + 1, &COORDINATE, y, Spec { limits: spec.limits, ..Spec::default() });
                if !typer.out.slot(x_slot).has_value() || !typer.out.slot(x_slot + 1).has_value() {
                    return typer.out.mark(slot, State::Failed);
                }
                let here = f64::from_bits(typer.out.slot(x_slot).bits());
                if let Some((before, earlier)) =
                    previous.replace((here, x)).filter(|(before, _)| *before >= here)
                {
                    let code = if before == here { Code::DuplicateValue } else { Code::OutOfRange };
                    let error = typer.error(
                        code,
                        x.at(),
                        format!("a curve's x must rise, but {here} follows {before}"),
                    );
                    typer.fail(slot, error.related(typer.span(earlier.at()), "the point before"));
                }
            });
        }
    }
}

/// A mapping has no order of its own. A blank cell is no point.
fn in_numeric_order<'t>(
    entries: impl Iterator<Item = (Value<'t>, Value<'t>)>,
) -> Vec<(Value<'t>, Value<'t>)> {
    let mut points: Vec<_> = entries.filter(|(_, y)| !y.is_blank_cell()).collect();
    let x = |point: &(Value<'_>, Value<'_>)| {
        datac_schema::literal::parse(Plain::F64, point.0.text().trim()).map_or(f64::MAX, f64::from_bits)
    };
    points.sort_by(|a, b| x(a).total_cmp(&x(b)));
    points
}
