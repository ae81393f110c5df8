//! Makes a formula's result a value of its field, or says why it cannot be one.

use datac_read::unreal::asset_path;
use datac_schema::diagnostic::{Code, quote};
use datac_schema::expr::{Expr, Ty};
use datac_schema::literal::{self, LiteralError, MICROS_PER_DAY};
use datac_schema::model::{EnumId, Field, Limits, LinkId, LinkTarget, Plain, Type};
use datac_schema::suggest::hint;
use foldhash::HashSet;

use super::solver::{Failure, Solver};
use crate::eval::{Val, element_types};
use crate::link::{LinkedSlot, Referent};
use crate::rows::{State, pair};

/// Where a value goes: a slot of the block that `field` is in.
#[derive(Clone, Copy)]
struct Destination<'a> {
    field: LinkedSlot<'a>,
    slot: u32,
    limits: Option<&'a Limits>,
}

type Stored<T> = Result<T, Failure>;

fn misfit<T>(code: Code, what: String, help: Option<String>) -> Stored<T> {
    Err(Failure::Misfit(Box::new((code, what, help))))
}

/// Adding zero turns -0 into 0, which is what a designer would have typed.
#[inline]
fn float_bits(plain: Plain, value: f64) -> Option<u64> {
    match plain {
        Plain::F64 => Some((value + 0.0).to_bits()),
        Plain::F32 if value == 0.0 || (value as f32).is_normal() => {
            Some((f64::from(value as f32) + 0.0).to_bits())
        }
        _ => None,
    }
}

impl<'a> Solver<'a> {
    /// Runs a field's formula, and stores its value. Most give a number that fits as it is.
    #[inline(always)]
    pub(super) fn work_out(
        &mut self,
        place: LinkedSlot<'a>,
        field: &'a Field,
        formula: &'a Expr,
    ) -> Stored<()> {
        let (value, bits) = match (&formula.ty, &field.ty) {
            (Ty::Int, Type::Plain(Plain::Int(int)))
                if let Some(value) = self.evaluator.integer_or_null(formula)? =>
            {
                (Val::Int(value), int.range().contains(&value).then_some(value as u64))
            }
            (Ty::Float | Ty::F32, &Type::Plain(plain))
                if let Some(value) = self.evaluator.float_or_null(formula)? =>
            {
                (Val::Float(value), float_bits(plain, value))
            }
            _ => (self.evaluator.eval(formula)?, None),
        };
        let Some(bits) = bits.filter(|_| field.limits.is_none()) else {
            return self.store(place, field, value, &formula.ty);
        };
        let block = &mut self.draft(place).block;
        block.set(place.index, bits);
        block.mark(place.index, State::Computed);
        Ok(())
    }

    #[inline(never)]
    fn store(&mut self, place: LinkedSlot<'a>, field: &'a Field, value: Val<'a>, from: &Ty) -> Stored<()> {
        let to = Destination { field: place, slot: place.index, limits: field.limits.as_deref() };
        if let (Type::Plain(plain), Val::Int(_) | Val::Float(_) | Val::Bool(_)) = (field.ty.present(), &value)
        {
            let bits = self.plain(to, &value, from, *plain)?;
            self.draft(place).block.set(place.index, bits);
        } else {
            let stored = self.value(to, value, from, &field.ty);
            if !matches!(field.ty.present(), Type::Plain(_) | Type::Enum(_) | Type::String | Type::Text) {
                self.own_added_slots(place);
            }
            let stored = stored?;
            if let Val::Null = stored {
                return Ok(());
            }
            let length = match stored.as_str() {
                Some(text) => Some((text.chars().count(), "character")),
                None => self.evaluator.len(&stored)?.map(|length| (length, "element")),
            };
            if let Some(miss) =
                to.limits.zip(length).and_then(|(it, (length, unit))| it.missed_by_length(length, unit))
            {
                return misfit(Code::OutOfRange, format!("a value that {miss}"), None);
            }
            self.draft(place).values.insert(place.index, stored);
        }
        self.draft(place).block.mark(place.index, State::Computed);
        Ok(())
    }

    /// Gives the value as other formulas are to read it.
    fn value(&mut self, to: Destination<'a>, value: Val<'a>, from: &Ty, ty: &'a Type) -> Stored<Val<'a>> {
        let bits = match (ty.present(), &value) {
            (_, Val::Null) if ty.is_optional() => {
                self.draft(to.field).block.mark(to.slot, State::Null);
                return Ok(Val::Null);
            }
            (_, Val::Null) => {
                let help = format!(
                    "give the formula a value for this case, or make the type `{}?`",
                    self.schema.type_name(ty)
                );
                return misfit(Code::WrongType, "null".to_owned(), Some(help));
            }
            (Type::List(_) | Type::Map(..), _) => return self.collection(to, &value, from, ty.present()),
            (Type::Link(link), _) => return self.link(to, &value, from, *link),
            (Type::Plain(plain), _) => {
                let key = self.evaluator.key_of(value)?;
                self.plain(to, &key, from, *plain)?
            }
            (Type::Enum(id), _) => self.member(to, &value, from, *id)? as u64,
            (Type::Flags(id), _) => self.evaluator.items(&value)?.iter().try_fold(0, |bits, item| {
                let position = self.member(to, item, element_types(from).0, *id)?;
                Stored::Ok(bits | 1 << self.schema[*id].members[position].value)
            })?,
            _ => {
                let text = self.text(to, &value, from)?;
                self.draft(to.field).block.set_text(to.slot, &text);
                return Ok(self.evaluator.new_string(text)?);
            }
        };
        self.draft(to.field).block.set(to.slot, bits);
        Ok(self.evaluator.of_bits(bits, ty).unwrap_or(Val::Null))
    }

    #[inline]
    fn plain(&mut self, to: Destination<'a>, value: &Val<'a>, from: &Ty, plain: Plain) -> Stored<u64> {
        let is_fixed = matches!(from, Ty::Fixed);
        let bits = match (plain, value) {
            (Plain::Bool, &Val::Bool(value)) => Ok(value.into()),
            (Plain::Int(int), &Val::Int(value)) if !is_fixed && int.range().contains(&value) => {
                Ok(value as u64)
            }
            (_, &Val::Float(value)) if let Some(bits) = float_bits(plain, value) => Ok(bits),
            (Plain::Fixed, &Val::Int(bits)) if is_fixed => Ok(bits as u64),
            (Plain::Duration, &Val::Int(micros)) => Ok(micros as u64),
            (Plain::Time, &Val::Int(micros)) if !(0..2 * i128::from(MICROS_PER_DAY)).contains(&micros) => {
                Err(LiteralError::OutOfRange)
            }
            (Plain::Time, &Val::Int(micros)) => Ok(micros as u64),
            (Plain::Date, &Val::Int(micros)) if micros % i128::from(MICROS_PER_DAY) != 0 => {
                Err(LiteralError::Fractional)
            }
            // The rest is read as if it had been typed, with the same limits.
            _ => literal::parse(plain, &self.evaluator.show(value, from)?),
        };
        match bits.map(|bits| (bits, to.limits.and_then(|limits| limits.missed_by(plain, bits)))) {
            Ok((bits, None)) => Ok(bits),
            Ok((bits, Some(miss))) => misfit(
                Code::OutOfRange,
                format!("{}, which {miss}", quote(&literal::display(plain, bits))),
                None,
            ),
            Err(error) => self.refuse_plain(value, from, plain, error),
        }
    }

    #[cold]
    fn refuse_plain(&mut self, value: &Val<'a>, from: &Ty, plain: Plain, error: LiteralError) -> Stored<u64> {
        let shown = quote(&self.evaluator.show(value, from)?);
        match (error, plain) {
            (LiteralError::Fractional, Plain::Date) => {
                misfit(Code::WrongType, format!("a time within {shown}, and not a whole day"), None)
            }
            (LiteralError::Fractional, _) => {
                let help = "put `round(...)` around the formula, or `floor(...)` or `ceil(...)`".to_owned();
                misfit(Code::WrongType, format!("{shown}, which is not a whole number"), Some(help))
            }
            (LiteralError::Vanishes, _) => {
                misfit(Code::OutOfRange, format!("a number too close to zero for `{}`", plain.name()), None)
            }
            _ => misfit(Code::OutOfRange, format!("{shown}, which does not fit in `{}`", plain.name()), None),
        }
    }

    fn member(&mut self, to: Destination<'a>, value: &Val<'a>, from: &Ty, id: EnumId) -> Stored<usize> {
        let (members, name) = (&self.schema[id], self.evaluator.show(value, from)?);
        let Some(position) = members.find(&name) else {
            let what = format!("{}, which is not a member of `{}`", quote(&name), members.name);
            return misfit(Code::UnknownVariant, what, Some(hint(&name, members.names())).flatten());
        };
        match to.limits.and_then(|limits| limits.missed_by_member(members, position)) {
            Some(miss) => misfit(Code::OutOfRange, format!("{}, which {miss}", quote(&name)), None),
            None => Ok(position),
        }
    }

    fn text(&mut self, to: Destination<'a>, value: &Val<'a>, from: &Ty) -> Stored<String> {
        let text = self.evaluator.show(value, from)?;
        match to.limits.and_then(|limits| limits.missed_by_text(&text)) {
            Some((code, miss)) => misfit(code, format!("{}, which {miss}", quote(&text)), None),
            None => Ok(text),
        }
    }

    /// One that names nothing is stored too, and reported with those that sources give.
    fn link(&mut self, to: Destination<'a>, value: &Val<'a>, from: &Ty, id: LinkId) -> Stored<Val<'a>> {
        let (link, mut key) = (&self.schema[id], self.text(to, value, from)?);
        if let LinkTarget::Asset { .. } = link.to {
            key = asset_path(&key).to_string();
        }
        let schema = self.schema;
        if !self.draft(to.field).block.set_key(schema, to.slot, id, &key) {
            let what = format!("{}, which cannot be a `{}`", quote(&key), schema.type_name(&Type::Link(id)));
            return misfit(Code::WrongType, what, None);
        }
        Ok(match self.evaluator.linker.find(id, &key) {
            Referent::Row(table, row) => {
                Val::Record(self.evaluator.world.table(table).row(row), schema[table].row)
            }
            _ if link.key == [Type::String] || link.key.len() > 1 => self.evaluator.new_string(key)?,
            _ => self.evaluator.key_of(value.clone())?,
        })
    }

    fn collection(
        &mut self,
        to: Destination<'a>,
        value: &Val<'a>,
        from: &Ty,
        ty: &'a Type,
    ) -> Stored<Val<'a>> {
        let (items, (from_item, from_value)) = (self.evaluator.items(value)?, element_types(from));
        let width = if let Type::Map(..) = ty { 2 } else { 1 };
        let block = &mut self.draft(to.field).block;
        let first = block.reserve(width * items.len(), ());
        block.set(to.slot, pair(first, items.len()));
        let slots = items.into_iter().enumerate().zip((first..).step_by(width));
        let (key_type, value_type) = match ty {
            Type::Map(key, value) => (key, value),
            Type::List(element) => {
                let stored = slots.map(|((_, item), slot)| {
                    self.value(Destination { slot, ..to }, item, from_item, element)
                });
                return stored.collect::<Stored<_>>().map(Val::List);
            }
            _ => return Ok(Val::Null),
        };
        let (mut entries, mut keys) = (Vec::new(), HashSet::default());
        for ((position, key), slot) in slots {
            let shown = self.evaluator.show(&key, from_item)?;
            if let Some(repeated) = keys.replace(shown) {
                return misfit(
                    Code::DuplicateField,
                    format!("a map with the key {} twice", quote(&repeated)),
                    None,
                );
            }
            let entry = self.evaluator.entry_value(value, position)?.unwrap_or(Val::Null);
            entries.push((
                self.value(Destination { slot, limits: None, ..to }, key, from_item, key_type)?,
                self.value(Destination { slot: slot + 1, ..to }, entry, from_value, value_type)?,
            ));
        }
        Ok(Val::Map(entries.into()))
    }
}
