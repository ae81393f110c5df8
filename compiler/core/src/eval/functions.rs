//! The functions of the rule language.

use datac_loader::Curve;
use datac_schema::expr::{Expr, ExprKind, Function, Operator, Ty};
use datac_schema::literal;
use datac_schema::model::{Field, Schema, Type};
use foldhash::HashSet;

use super::arithmetic::of_integers;
use super::maths::statistic;
use super::{Evaluator, Fault, Outcome, Val, element_types, fault};
use crate::link::{LinkedSlot, Linker, Referent, is_under};

pub(super) fn curve_bytes(curve: LinkedSlot<'_>) -> Vec<u8> {
    curve.pairs().flat_map(|(x, y)| [x.bits(), y.bits()]).flat_map(u64::to_le_bytes).collect()
}

/// `None` for a function that does not look for a part of a text.
#[inline]
pub(super) fn has_part(function: &Function, text: &str, part: &str) -> Option<bool> {
    match function {
        Function::StartsWith => Some(text.starts_with(part)),
        Function::EndsWith => Some(text.ends_with(part)),
        Function::Contains => Some(text.contains(part)),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new_string(&mut self, text: String) -> Outcome<Val<'a>> {
        self.spend(1 + text.len() / 8).map(|()| Val::OwnedStr(text.into()))
    }

    pub(super) fn call(&mut self, expr: &'a Expr, function: &'a Function) -> Outcome<Val<'a>> {
        let operand = &expr.operands[0];
        if let Function::Has = function {
            let value = if let ExprKind::Index = operand.kind {
                self.index(operand)?
            } else {
                Some(self.eval(operand)?)
            };
            return Ok(Val::Bool(!matches!(value, None | Some(Val::Null))));
        }
        if let Function::Range = function {
            return self.range(expr);
        }
        let value = self.eval(operand)?;
        let second = expr
            .operands
            .get(1)
            .map(
                |second| {
                    if let Function::Accepts = function { self.eval(second) } else { self.present(second) }
                },
            )
            .transpose()?;
        match (function, &value) {
            (Function::ToString, _) => self.show(&value, &operand.ty).and_then(|text| self.new_string(text)),
            // A conversion keeps null, so that an optional value can be compared with one of another type.
            (Function::KeyOf | Function::AsVariant(_) | Function::AsTable(_), Val::Null) => Ok(Val::Null),
            (_, Val::Null) => fault(operand, "is null"),
            (Function::KeyOf, _) => self.key_of(value),
            _ if let Some(text) = value.as_str() => self.of_string(expr, function, text, second),
            (Function::Tag | Function::AsVariant(_) | Function::AsTable(_), _) => {
                Ok(match (function, self.follow(value)?) {
                    (Function::Tag, Val::Data(place, Type::Union(id))) => {
                        Val::Str(&self.schema[*id].variants[place.variant()].name.text)
                    }
                    (Function::AsVariant(wanted), Val::Data(place, Type::Union(id)))
                        if place.variant() == *wanted =>
                    {
                        Val::Record(place, place.variant_struct(self.schema, *id))
                    }
                    (Function::AsTable(table), row @ Val::Record(_, id)) if self.schema[*table].row == id => {
                        row
                    }
                    _ => Val::Null,
                })
            }
            (_, &Val::Data(place, Type::Curve(interpolation))) => {
                let bytes = curve_bytes(place);
                let curve = Curve::new(&bytes, *interpolation as u8);
                self.spend(place.len())?;
                Ok(match second {
                    Some(Val::Float(x)) => Val::Float(curve.at(x)),
                    _ => Val::List(
                        curve
                            .points()
                            .map(|(x, y)| Val::List([Val::Float(x), Val::Float(y)].into()))
                            .collect(),
                    ),
                })
            }
            (Function::Size, _) => Ok(Val::Int(self.len(&value)?.unwrap_or(0) as i128)),
            _ => self.of_collection(expr, function, &value, second),
        }
    }

    fn of_string(
        &mut self,
        expr: &Expr,
        function: &Function,
        text: &str,
        second: Option<Val<'a>>,
    ) -> Outcome<Val<'a>> {
        let other = second.as_ref().and_then(Val::as_str).unwrap_or_default();
        let variable = || {
            self.schema
                .named_variable(text)
                .ok_or(Fault::Reported)
                .map(|(variable, key)| (variable, key.is_some()))
        };
        Ok(Val::Bool(match function {
            Function::Size => return Ok(Val::Int(text.chars().count() as i128)),
            Function::Lower => return self.new_string(text.to_ascii_lowercase()),
            Function::Upper => return self.new_string(text.to_ascii_uppercase()),
            Function::Split => {
                return text
                    .split(other)
                    .map(|piece| self.new_string(piece.to_owned()))
                    .collect::<Outcome<_>>()
                    .map(Val::List);
            }
            Function::ToEnum(id) => {
                return self.schema[*id]
                    .find(text)
                    .map(|position| Val::Int(position as i128))
                    .ok_or(Fault::Reported);
            }
            Function::Value => return self.value_at(expr, text),
            _ if let Some(holds) = has_part(function, text, other) => holds,
            Function::Matches(pattern) => pattern.is_match(text),
            Function::IsUnder => is_under(text, other),
            Function::Satisfiable => {
                super::satisfiable::is_satisfiable(self.schema, text).ok_or(Fault::Reported)?
            }
            Function::IsNumberVariable => {
                matches!(value_type(variable()?)?, Type::Plain(plain) if plain.is_number())
            }
            Function::Accepts => {
                let (variable, given) = (variable()?, &expr.operands[1].ty);
                let text = self.show(second.as_ref().unwrap_or(&Val::Null), given)?;
                let text =
                    serde_json::from_str::<String>(&text).ok().filter(|_| *given == Ty::Json).unwrap_or(text);
                accepts(self.schema, &mut self.linker, variable.0, value_type(variable)?, &text)
            }
            _ => return fault(expr, "does not apply to a string"),
        }))
    }

    fn of_collection(
        &mut self,
        expr: &'a Expr,
        function: &Function,
        collection: &Val<'a>,
        second: Option<Val<'a>>,
    ) -> Outcome<Val<'a>> {
        let (operand, items) = (&expr.operands[0], self.items(collection)?);
        let needs_values =
            !matches!(function, Function::Join | Function::Distinct | Function::Keys | Function::Values);
        if needs_values && items.iter().any(|item| matches!(item, Val::Null)) {
            return fault(operand, "has an element that is null");
        }
        let list: Vec<Val<'a>> = match function {
            Function::Sum | Function::Average | Function::Median if expr.ty.is_float() => {
                return statistic(expr, function, &items).map(Val::Float);
            }
            Function::Sum => {
                let mut numbers =
                    items.iter().map(|item| if let Val::Int(number) = item { *number } else { 0 });
                return numbers
                    .try_fold(0, |total, number| of_integers(expr, Operator::Add, total, number))
                    .map(Val::Int);
            }
            Function::Sort => return self.sorted(&items, &items),
            Function::Min | Function::Max => {
                let wanted = if let Function::Min = function {
                    std::cmp::Ordering::Less
                } else {
                    std::cmp::Ordering::Greater
                };
                let best = items
                    .into_iter()
                    .reduce(|best, item| if item.order(&best) == Some(wanted) { item } else { best });
                return best.map_or_else(|| fault(operand, "is empty"), Ok);
            }
            Function::Join => {
                let texts = items
                    .iter()
                    .map(|item| self.show(item, element_types(&operand.ty).0))
                    .collect::<Outcome<Vec<_>>>()?;
                return self
                    .new_string(texts.join(second.as_ref().and_then(Val::as_str).unwrap_or_default()));
            }
            Function::Distinct => {
                let mut seen = HashSet::default();
                let is_first = items
                    .iter()
                    .map(|item| Ok(seen.insert(self.identity(item)?)))
                    .collect::<Outcome<Vec<bool>>>()?;
                items
                    .into_iter()
                    .zip(is_first)
                    .filter_map(|(item, is_first)| is_first.then_some(item))
                    .collect()
            }
            Function::Flatten => {
                items.iter().map(|inner| self.items(inner)).collect::<Outcome<Vec<_>>>()?.concat()
            }
            Function::Values => (0..items.len())
                .filter_map(|position| self.entry_value(collection, position).transpose())
                .collect::<Outcome<_>>()?,
            _ => items,
        };
        Ok(Val::List(list.into()))
    }
}

/// The type of a variable, or with `is_entry` that of a map's entries.
fn value_type((variable, is_entry): (&Field, bool)) -> Outcome<&Type> {
    match &variable.ty {
        Type::Invalid => Err(Fault::Reported),
        Type::Map(_, value) if is_entry => Ok(value),
        ty => Ok(ty),
    }
}

/// Whether a variable can be set to this value.
fn accepts(schema: &Schema, linker: &mut Linker<'_>, variable: &Field, ty: &Type, text: &str) -> bool {
    let (least, most) = variable.limits.as_ref().map_or((None, None), |limits| (limits.min, limits.max));
    match ty {
        Type::Plain(datac_schema::model::Plain::Bool) => matches!(text, "true" | "false"),
        Type::Plain(plain) => {
            literal::parse(*plain, text).is_ok_and(|bits| plain.is_within(bits, least, most))
        }
        Type::Enum(id) => schema[*id].names().any(|name| name == text),
        Type::Link(link) => linker.find(*link, text) != Referent::Missing,
        other => *other == Type::String,
    }
}
