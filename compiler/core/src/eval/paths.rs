//! Follows a `path` to the value that it names.

use datac_schema::diagnostic::{count_of, quote};
use datac_schema::expr::{Expr, Ty};
use datac_schema::literal::MICROS_PER_MINUTE;
use datac_schema::model::Type;
use datac_schema::path::{Path, PathError, Step};

use super::{Evaluator, Fault, Outcome, Val, element_types, fault};
use crate::link::Referent;

/// A value with its type, or why the row has no such value.
pub type Named<'a> = Result<(Val<'a>, Ty), PathError>;

impl<'a> Evaluator<'a> {
    /// What a path names in the row that it leads into.
    pub fn within(&mut self, path: &Path, row: u32) -> Outcome<Named<'a>> {
        let (id, rows) = (self.schema[path.table].row, self.world.table(path.table));
        // A `single` table whose row could not be read has none.
        let row = (rows.len > row as usize).then(|| rows.row(row)).ok_or(Fault::Reported)?;
        let mut found = (Val::Record(row, id), Ty::Struct(id));
        for step in &path.steps {
            match self.step_into(&found.0, &found.1, step)? {
                Ok(inner) => found = inner,
                error => return Ok(error),
            }
        }
        Ok(Ok(found))
    }

    fn step_into(&mut self, value: &Val<'a>, ty: &Ty, step: &Step) -> Outcome<Named<'a>> {
        let missing =
            |why: String| Ok(Err(step.error(format!("there is no {}: {why}", quote(&step.text)), None)));
        let (record, id) = match *value {
            Val::Record(record, id) => (record, id),
            Val::Data(place, Type::Union(union)) => (place, place.variant_struct(self.schema, *union)),
            _ => {
                let Some(len) = self.len(value)? else {
                    return missing("what would hold it is null".to_owned());
                };
                let (first, second) = element_types(ty);
                if let Ty::List(_) = ty {
                    return match step.text.parse().ok().filter(|&position: &usize| position < len) {
                        Some(position) => Ok(Ok((self.item(value, position)?, first.clone()))),
                        None => {
                            missing(format!("the list has {}, and starts at 0", count_of(len, "element")))
                        }
                    };
                }
                for position in 0..len {
                    self.spend(1)?;
                    if self.item(value, position).and_then(|key| self.show(&key, first))? == step.text {
                        return Ok(Ok((
                            self.entry_value(value, position)?.unwrap_or(Val::Null),
                            second.clone(),
                        )));
                    }
                }
                return missing("the map has no such key".to_owned());
            }
        };
        let Some(position) = self.schema[id].field_named(&step.text) else {
            return missing(format!("this one is a `{}`", self.schema[id].name));
        };
        let ty = Ty::of(self.schema, &self.schema[id].fields[position].ty);
        Ok(Ok((self.traced_field(record, (id, position))?, ty)))
    }

    /// `path.value()`. A path that names nothing is reported where it is written.
    pub(super) fn value_at(&mut self, expr: &Expr, text: &str) -> Outcome<Val<'a>> {
        let path = Path::parse(self.schema, text).map_err(|_| Fault::Reported)?;
        let Referent::Row(_, row) = self.linker.row_of(&path) else { return Err(Fault::Reported) };
        let (value, ty) = self.within(&path, row)?.map_err(|_| Fault::Reported)?;
        match (value, &expr.ty) {
            (Val::Null, _) => Ok(Val::Null),
            (value, wanted) if ty == *wanted => Ok(value),
            (Val::Int(micros), Ty::Float) if ty == Ty::Duration => {
                Ok(Val::Float(micros as f64 / (MICROS_PER_MINUTE / 60) as f64))
            }
            // By its digits, so that an `f32` of 0.1 is equal to the 0.1 that a ledger has.
            (value, Ty::Float) if ty.is_number() => {
                self.show(&value, &ty)?.parse().map(Val::Float).map_err(|_| Fault::Reported)
            }
            (value, Ty::String) if ty.is_string() || matches!(ty, Ty::Enum(_) | Ty::Link(_)) => {
                self.show(&value, &ty).and_then(|text| self.new_string(text))
            }
            (_, wanted) => {
                let wanted =
                    if wanted.is_number() { "a number".to_owned() } else { wanted.describe(self.schema) };
                fault(expr, format!("is {}, not {wanted}", ty.describe(self.schema)))
            }
        }
    }
}
