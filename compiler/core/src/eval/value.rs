//! The values of rule expressions, and how they are read from rows, compared and shown.

use std::cmp::Ordering;
use std::rc::Rc;

use datac_schema::expr::Ty;
use datac_schema::literal::{self, MICROS_PER_DAY};
use datac_schema::model::{LinkTarget, Plain, StructId, TableId, Type};
use datac_schema::names::normal_form;

use super::{Evaluator, Fault, Outcome};
use crate::link::{LinkedSlot, Referent};
use crate::rows::{State, row_key_text, show};

#[derive(Clone)]
pub enum Val<'a> {
    Null,
    Bool(bool),
    /// Also the bits of a `fixed`, an enum member's position, and microseconds. The static type says which.
    Int(i128),
    Float(f64),
    Str(&'a str),
    /// A tag, an asset or one of Unreal's keys, which is equal to any spelling of itself.
    Name(&'a str),
    OwnedStr(Rc<str>),
    List(Rc<[Val<'a>]>),
    Map(Rc<[(Val<'a>, Val<'a>)]>),
    Table(TableId),
    /// A row or a struct.
    Record(LinkedSlot<'a>, StructId),
    /// A list, map, curve, union, reference or `local`, which is read further only as needed.
    Data(LinkedSlot<'a>, &'a Type),
}

impl Val<'_> {
    #[inline]
    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::Str(text) | Self::Name(text) => Some(text),
            Self::OwnedStr(text) => Some(text),
            _ => None,
        }
    }

    #[inline]
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(b),
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            _ => Some(normal_form(self.as_str()?).cmp(&normal_form(other.as_str()?))),
        }
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn read(&self, place: LinkedSlot<'a>, ty: &'a Type) -> Outcome<Val<'a>> {
        match place.state() {
            State::Null => return Ok(Val::Null),
            State::Failed | State::Absent | State::Claimed => return Err(Fault::Reported),
            _ => {}
        }
        Ok(match ty.present() {
            Type::Path => Val::OwnedStr(datac_schema::path::respelled(place.str()).into()),
            textual if textual.is_textual() => Val::Str(place.str()),
            Type::Struct(id) => Val::Record(place, *id),
            ty @ Type::Link(link) => match (&self.schema[*link].to, place.target()) {
                (_, Referent::Missing | Referent::Unknown) => return Err(Fault::Reported),
                (LinkTarget::Tag { .. } | LinkTarget::Asset { .. }, _) => Val::Name(place.key_part(0).str()),
                (LinkTarget::Rows { soft: true, .. }, Referent::Row(table, row))
                    if !self.world.has_row(table, row) =>
                {
                    Val::Null
                }
                _ => Val::Data(place, ty),
            },
            other => self.of_bits(place.bits(), other).unwrap_or(Val::Data(place, other)),
        })
    }

    /// `None` for a type whose values are more than their slot's bits.
    #[inline]
    pub(crate) fn of_bits(&self, bits: u64, ty: &Type) -> Option<Val<'a>> {
        Some(match ty.present() {
            Type::Plain(Plain::Bool) => Val::Bool(bits != 0),
            Type::Plain(Plain::Int(int)) => Val::Int(int.widen(bits)),
            Type::Plain(Plain::F32 | Plain::F64) => Val::Float(f64::from_bits(bits)),
            Type::Plain(Plain::Date) => Val::Int((bits as i64 * MICROS_PER_DAY).into()),
            Type::Plain(_) | Type::Enum(_) => Val::Int((bits as i64).into()),
            Type::Flags(id) => {
                let members = self.schema[*id].members.iter().zip(0..);
                let members = members.filter(|(member, _)| bits >> member.value & 1 != 0);
                Val::List(members.map(|(_, position)| Val::Int(position)).collect())
            }
            _ => return None,
        })
    }

    /// What a reference or a `local` leads to. Any other value is itself.
    #[inline]
    pub(super) fn follow(&self, value: Val<'a>) -> Outcome<Val<'a>> {
        let Val::Data(place, Type::Link(link)) = value else { return Ok(value) };
        match (place.target(), &self.schema[*link].to) {
            (Referent::Row(table, row), _) => {
                Ok(Val::Record(self.world.table(table).row(row), self.schema[table].row))
            }
            (Referent::Element(_, slot), LinkTarget::Local { element, .. }) => {
                self.read(place.at(slot), element)
            }
            _ => Ok(value),
        }
    }

    /// The key that a row has or a reference holds. Any other value is itself.
    pub(crate) fn key_of(&self, value: Val<'a>) -> Outcome<Val<'a>> {
        match value {
            Val::Data(place, Type::Link(link))
                if self.schema[*link].key.len() == 1 && !matches!(place.target(), Referent::Row(..)) =>
            {
                self.read(place.key_part(0), &self.schema[*link].key[0])
            }
            Val::Data(_, Type::Link(link)) if self.schema[*link].key.len() == 1 => {
                self.key_of(self.follow(value)?)
            }
            Val::Record(row, id)
                if let Some(&[key]) =
                    self.schema[id].row_of.map(|table| self.schema[table].key.as_slice()) =>
            {
                match self.read(row.field(key), &self.schema[id].fields[key].ty)? {
                    Val::Str(key) if row.owner.segment.ignores_case => Ok(Val::Name(key)),
                    key => self.key_of(key),
                }
            }
            _ => Ok(value),
        }
    }

    /// How many elements or entries a collection has. `None` for anything else.
    #[inline]
    pub fn len(&self, value: &Val<'a>) -> Outcome<Option<usize>> {
        Ok(match value {
            Val::List(items) => Some(items.len()),
            Val::Map(entries) => Some(entries.len()),
            Val::Table(table) => Some(self.world.len(*table).ok_or(Fault::Reported)?),
            Val::Data(place, Type::List(_) | Type::Map(..)) => Some(place.len()),
            _ => None,
        })
    }

    /// A list's element, or a map's key.
    #[inline]
    pub fn item(&mut self, collection: &Val<'a>, position: usize) -> Outcome<Val<'a>> {
        match collection {
            Val::List(items) => Ok(items[position].clone()),
            Val::Map(entries) => Ok(entries[position].0.clone()),
            Val::Table(table) => {
                Ok(Val::Record(self.world.row_at(*table, position), self.schema[*table].row))
            }
            Val::Data(place, Type::List(element)) => self.read_traced(place.field(position), element),
            Val::Data(place, Type::Map(key, _)) => self.read_traced(place.field(2 * position), key),
            _ => Ok(Val::Null),
        }
    }

    /// A map's value. `None` for a list.
    #[inline]
    pub fn entry_value(&mut self, map: &Val<'a>, position: usize) -> Outcome<Option<Val<'a>>> {
        match map {
            Val::Map(entries) => Ok(Some(entries[position].1.clone())),
            Val::Data(place, Type::Map(_, item)) => {
                self.read_traced(place.field(2 * position + 1), item).map(Some)
            }
            _ => Ok(None),
        }
    }

    #[inline]
    pub(crate) fn equal(&mut self, left: &Val<'a>, right: &Val<'a>) -> Outcome<bool> {
        match (left, right) {
            (Val::Str(a), Val::Str(b)) if a == b => Ok(true),
            (Val::Name(name), other) | (other, Val::Name(name)) if let Some(other) = other.as_str() => {
                Ok(*name == other || folded(name) == folded(other))
            }
            (Val::Null, other) | (other, Val::Null) => Ok(matches!(other, Val::Null)),
            _ if let Some(ordering) = left.order(right) => Ok(ordering.is_eq()),
            _ => Ok(self.identity(left)? == self.identity(right)?),
        }
    }

    /// Bytes that are equal for all values that are, and perhaps for a few more.
    pub(super) fn rough_identity(&mut self, value: &Val<'a>) -> Outcome<Vec<u8>> {
        value.as_str().map_or_else(|| self.identity(value), |text| Ok(folded(text).into_bytes()))
    }

    /// Bytes that are equal just when two values of one type are. A row is equal only to itself.
    pub(super) fn identity(&mut self, value: &Val<'a>) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_identity(&self.follow(value.clone())?, &mut bytes)?;
        Ok(bytes)
    }

    fn write_identity(&mut self, value: &Val<'a>, out: &mut Vec<u8>) -> Outcome<()> {
        self.spend(1)?;
        let mut put = |kind: u8, bytes: &[u8]| {
            out.push(kind);
            out.extend((bytes.len() as u32).to_le_bytes());
            out.extend(bytes);
        };
        let row = |table: TableId, row: u32| (u64::from(table.0) << 32 | u64::from(row)).to_le_bytes();
        let mut inside = Vec::new();
        match *value {
            Val::Null => put(0, &[]),
            Val::Bool(value) => put(1, &[value.into()]),
            Val::Int(value) => put(2, &value.to_le_bytes()),
            Val::Float(value) => put(3, &(value + 0.0).to_le_bytes()),
            Val::Str(_) | Val::Name(_) | Val::OwnedStr(_) => {
                put(4, normal_form(value.as_str().unwrap_or_default()).as_bytes())
            }
            Val::Record(place, id) if let Some(table) = self.schema[id].row_of => {
                put(5, &row(table, place.row_number()))
            }
            Val::Data(place, ty @ Type::Link(_)) => match place.target() {
                Referent::Row(table, number) => put(5, &row(table, number)),
                _ => put(6, show(self.schema, place, ty).as_bytes()),
            },
            Val::Record(place, id) => inside.extend(
                (0..self.schema[id].fields.len()).map(|position| self.read_field(place, (id, position))),
            ),
            Val::Data(place, Type::Union(union)) => {
                put(7, &place.variant().to_le_bytes());
                inside.push(Ok(Val::Record(place, place.variant_struct(self.schema, *union))));
            }
            Val::Data(place, Type::Curve(_)) => put(8, &super::functions::curve_bytes(place)),
            Val::Map(_) | Val::Data(_, Type::Map(..)) => {
                let mut entries = vec![Vec::new(); self.len(value)?.unwrap_or(0)];
                put(9, &entries.len().to_le_bytes());
                for (position, bytes) in entries.iter_mut().enumerate() {
                    for part in [Some(self.item(value, position)?), self.entry_value(value, position)?]
                        .into_iter()
                        .flatten()
                    {
                        self.write_identity(&part, bytes)?;
                    }
                }
                // The order that entries were written in is no part of a map.
                entries.sort_unstable();
                out.extend(entries.concat());
            }
            _ => {
                let len = self.len(value)?.unwrap_or(0);
                put(9, &len.to_le_bytes());
                inside.extend((0..len).map(|position| self.item(value, position)));
            }
        }
        inside.into_iter().try_for_each(|value| self.write_identity(&value?, out))
    }

    /// A value in words, for a message.
    pub fn show(&mut self, value: &Val<'a>, ty: &Ty) -> Outcome<String> {
        Ok(match (value, ty) {
            (Val::Null, _) => "null".to_owned(),
            (Val::Bool(value), _) => value.to_string(),
            (Val::Float(value), Ty::F32) => (*value as f32).to_string(),
            (Val::Float(value), _) => value.to_string(),
            (Val::Int(position), Ty::Enum(id)) => {
                self.schema[*id].members[*position as usize].name.text.clone()
            }
            (Val::Int(bits), Ty::Fixed) => literal::display(Plain::Fixed, *bits as u64),
            (Val::Int(micros), Ty::Date) => {
                literal::display(Plain::Date, micros.div_euclid(MICROS_PER_DAY.into()) as u64)
            }
            (Val::Int(micros), _) if let Some(plain) = ty.temporal() => {
                literal::display(plain, *micros as u64)
            }
            (Val::Int(value), _) => value.to_string(),
            (Val::Str(_) | Val::Name(_) | Val::OwnedStr(_), _) => {
                value.as_str().unwrap_or_default().to_owned()
            }
            (Val::Record(row, id), _) => {
                let key = self.schema[*id].row_of.and_then(|table| row_key_text(self.schema, table, *row));
                key.unwrap_or_else(|| self.schema[*id].name.text.clone())
            }
            (Val::Map(entries), Ty::Record(members)) => {
                let show = |((_, value), (name, ty)): (&(Val<'a>, Val<'a>), _)| {
                    Ok(format!("{name}: {}", self.show(value, ty)?))
                };
                format!(
                    "[{}]",
                    entries
                        .iter()
                        .zip(members.iter().map(|(name, ty)| (name, ty)))
                        .map(show)
                        .collect::<Outcome<Vec<_>>>()?
                        .join(", ")
                )
            }
            (_, Ty::List(_) | Ty::Map(..) | Ty::Point) => self.show_collection(value, ty)?,
            (Val::Data(place, ty), _) => show(self.schema, *place, ty),
            _ => String::new(),
        })
    }

    fn show_collection(&mut self, collection: &Val<'a>, ty: &Ty) -> Outcome<String> {
        const MOST: usize = 20;
        let (first, second) = element_types(ty);
        let (len, mut shown) = (self.len(collection)?.unwrap_or(0), Vec::new());
        for position in 0..len.min(MOST) {
            let item = self.item(collection, position)?;
            shown.push(match self.entry_value(collection, position)? {
                Some(value) => format!("{}: {}", self.show(&item, first)?, self.show(&value, second)?),
                None => self.show(&item, first)?,
            });
        }
        shown.extend((len > MOST).then(|| format!("and {} more", len - MOST)));
        Ok(format!("[{}]", shown.join(", ")))
    }
}

fn folded(text: &str) -> String {
    normal_form(text).to_lowercase()
}

/// The type of a list's elements or a map's keys, and that of a map's values.
pub fn element_types(ty: &Ty) -> (&Ty, &Ty) {
    match ty {
        Ty::List(element) => (element, element),
        Ty::Map(key, value) => (key, value),
        _ => (&Ty::Float, &Ty::Float),
    }
}
