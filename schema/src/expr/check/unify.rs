//! Brings two values to one type: numbers widen, literals take their neighbour's type, and a row stands
//! for its key.

use super::{Checked, Checker, Reported};
use crate::diagnostic::quote;
use crate::expr::{Expr, ExprKind, Function, Loop, LoopKind, Ty};
use crate::literal::{self, MICROS_PER_DAY};
use crate::model::{LinkTarget, Plain, TableId, Type};
use crate::names::normal_form;
use crate::suggest::hint;

impl Checker<'_> {
    /// The expression as a `ty`, or a mistake.
    pub(super) fn expect(&mut self, mut expr: Expr, ty: &Ty) -> Checked {
        read_path_as(&mut expr, ty);
        if self
            .common(&expr.ty, ty)
            .is_some_and(|common| common == *ty || common.is_string() && ty.is_string())
        {
            return self.convert(expr, ty);
        }
        let help = (*ty == Ty::Bool && expr.ty != Ty::Any).then(|| {
            format!(
                "compare it with something, or test that it is there with `has({})`",
                &self.text[expr.range.clone()]
            )
        });
        let message = format!("expected {}, but {}", ty.describe(self.schema), self.what_is(&expr));
        self.fail_with(expr.range, message, help)
    }

    /// The expression as a formula for a field of this type.
    pub(super) fn fit(&mut self, mut expr: Expr, to: &Ty) -> Checked {
        read_path_as(&mut expr, to);
        if *to == Ty::Invalid {
            return Err(Reported);
        }
        let is_literal = matches!(expr.kind, ExprKind::Float(..)) && matches!(to, Ty::F32 | Ty::Fixed);
        if is_literal || !matches!(to, Ty::Link(_)) && self.common(&expr.ty, to).as_ref() == Some(to) {
            return self.convert(expr, to);
        }
        if self.may_become(&expr.ty, to) {
            return Ok(expr);
        }
        let help = (*to == Ty::String).then(|| "turn it into text with `string(...)`".to_owned());
        let message = format!("the field is {}, but {}", to.describe(self.schema), self.what_is(&expr));
        self.fail_with(expr.range, message, help)
    }

    fn may_become(&self, from: &Ty, to: &Ty) -> bool {
        match (from, to) {
            (Ty::Any, _) => true,
            (Ty::List(from), Ty::List(to)) => self.may_become(from, to),
            (Ty::Map(key, value), Ty::Map(to_key, to_value)) => {
                self.may_become(key, to_key) && self.may_become(value, to_value)
            }
            (_, Ty::Link(_)) => from.is_string() || self.common(from, to).is_some() && !from.is_float(),
            (_, Ty::String | Ty::Enum(_)) if from.is_string() => true,
            (Ty::Link(_) | Ty::Struct(_), _) => {
                self.key_type(from).is_some_and(|key| self.may_become(&key, to))
            }
            _ => from == to || from.is_number() && to.is_number(),
        }
    }

    pub(super) fn unify(&mut self, left: Expr, right: Expr) -> Checked<(Expr, Expr, Ty)> {
        let (mut items, ty) = self.unify_all(vec![left, right])?;
        let (right, left) = (items.pop().ok_or(Reported)?, items.pop().ok_or(Reported)?);
        Ok((left, right, ty))
    }

    pub(super) fn unify_all(&mut self, mut items: Vec<Expr>) -> Checked<(Vec<Expr>, Ty)> {
        if let Some(beside) = items.iter().find(|item| !item.ty.is_number()).map(|item| item.ty.clone()) {
            items.iter_mut().for_each(|item| read_path_as(item, &beside));
        }
        // A number literal takes the width of the values beside it.
        let narrowest = items.iter().find(|item| matches!(item.ty, Ty::F32 | Ty::Fixed)).map(|item| &item.ty);
        let mut ty = Ty::Any;
        for item in &items {
            let own = narrowest.filter(|_| matches!(item.kind, ExprKind::Float(..))).unwrap_or(&item.ty);
            let Some(common) = self.common(&ty, own) else {
                let message = format!("{}, but {}", self.what_is(&items[0]), self.what_is(item));
                return self.fail(
                    items[0].range.start.min(item.range.start)..items[0].range.end.max(item.range.end),
                    message,
                );
            };
            ty = common;
        }
        let converted: Vec<Checked> = items.into_iter().map(|item| self.convert(item, &ty)).collect();
        Ok((converted.into_iter().collect::<Checked<_>>()?, ty))
    }

    /// The type that both can be converted to.
    pub(super) fn common(&self, left: &Ty, right: &Ty) -> Option<Ty> {
        if left == right {
            return Some(left.clone());
        }
        self.common_one_way(left, right).or_else(|| self.common_one_way(right, left))
    }

    fn common_one_way(&self, left: &Ty, right: &Ty) -> Option<Ty> {
        Some(match (left, right) {
            (Ty::Invalid, _) | (_, Ty::Any) => left.clone(),
            (Ty::Float | Ty::F32 | Ty::Fixed, Ty::Int) | (Ty::DateTime, Ty::Date) => left.clone(),
            (Ty::Float | Ty::F32, Ty::F32 | Ty::Fixed) => Ty::Float,
            (Ty::Literal(left), Ty::Literal(right)) => Ty::Literal([&left[..], right].concat()),
            (
                Ty::Enum(_) | Ty::Tag(_) | Ty::Time | Ty::Duration | Ty::Date | Ty::DateTime,
                Ty::Literal(_),
            ) => left.clone(),
            (Ty::String | Ty::Variable | Ty::Path | Ty::Condition, _) if right.is_string() => Ty::String,
            (Ty::List(left), Ty::List(right)) => self.common(left, right)?.list(),
            (Ty::Point, Ty::List(element)) if element.is_number() => Ty::Float.list(),
            (Ty::Link(_) | Ty::Struct(_), Ty::Link(_) | Ty::Struct(_) | Ty::Union(_)) => {
                let (ours, theirs) = (self.tables_of(left), self.tables_of(right));
                let overlap = ours.iter().any(|table| theirs.contains(table));
                let same_element = self.followed(left) == self.followed(right);
                let wider = if theirs.len() > ours.len() { right } else { left };
                return (overlap || same_element).then(|| wider.clone());
            }
            (Ty::Link(_) | Ty::Struct(_), _) => self.common(&self.key_type(left)?, right)?,
            _ => return None,
        })
    }

    pub(super) fn tables_of(&self, ty: &Ty) -> Vec<TableId> {
        match ty {
            Ty::Link(link) => self.schema[*link].tables().to_vec(),
            Ty::Struct(id) => self.schema[*id].row_of.into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// The element that a `local` names; any other type as it is.
    pub(super) fn followed(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Link(link) if let LinkTarget::Local { element, .. } = &self.schema[*link].to => {
                Ty::of(self.schema, element)
            }
            _ => ty.clone(),
        }
    }

    /// The type of a row's or a reference's key, if that has one part.
    pub(super) fn key_type(&self, ty: &Ty) -> Option<Ty> {
        let parts: &[Type] = match ty {
            Ty::Link(link) => &self.schema[*link].key,
            Ty::Struct(id) => &self.schema[self.schema[*id].row_of?].key_parts,
            _ => return None,
        };
        if let [part] = parts { Some(Ty::of(self.schema, part)) } else { None }
    }

    /// `to` is the common type of the expression's and some other.
    pub(super) fn convert(&mut self, expr: Expr, to: &Ty) -> Checked {
        let range = expr.range.clone();
        let constant = |kind| Ok(Expr::new(kind, Vec::new(), to.clone(), range.clone()));
        match (&expr.kind, &expr.ty, to) {
            (_, _, Ty::Invalid) => Err(Reported),
            (ExprKind::String(text), _, Ty::String) => constant(ExprKind::String(normal_form(text).into())),
            (_, from, _) if from == to || *from == Ty::Any => Ok(expr),
            (ExprKind::Int(value), Ty::Int, Ty::Float | Ty::F32 | Ty::Fixed) => {
                self.number_as(&value.to_string(), to, range)
            }
            (ExprKind::Float(_, text), _, Ty::F32 | Ty::Fixed) => self.number_as(text, to, range),
            (_, Ty::F32, Ty::Float) | (_, Ty::Point, _) => Ok(Expr { ty: to.clone(), ..expr }),
            (_, Ty::Int | Ty::Fixed, Ty::Float) => Ok(expr.apply(Function::ToFloat, Ty::Float)),
            (_, Ty::Int, Ty::F32) => {
                Ok(expr.apply(Function::ToFloat, Ty::Float).apply(Function::ToF32, Ty::F32))
            }
            (_, Ty::Int, Ty::Fixed) => Ok(expr.apply(Function::ToFixed, Ty::Fixed)),
            (_, Ty::Literal(names), Ty::Enum(id)) => {
                let members = &self.schema[*id];
                let positions = self.positions(
                    names,
                    &expr,
                    &members.name.text,
                    |name| members.find(name),
                    members.names(),
                )?;
                match expr.kind {
                    ExprKind::String(_) => constant(ExprKind::Int(positions[0] as i128)),
                    _ => Ok(expr.apply(Function::ToEnum(*id), to.clone())),
                }
            }
            (_, Ty::Literal(names), Ty::Tag(id)) => {
                let union = &self.schema[*id];
                let find = |name: &str| union.names().position(|variant| variant == name);
                self.positions(names, &expr, &union.name.text, find, union.names()).map(|_| expr)
            }
            (ExprKind::String(text), ..) if let Some(plain) = to.temporal() => {
                match literal::parse(plain, text) {
                    Ok(bits) => {
                        let scale = if plain == Plain::Date { MICROS_PER_DAY } else { 1 };
                        constant(ExprKind::Int((bits as i64 * scale).into()))
                    }
                    Err(_) => self.fail(
                        range,
                        format!("expected {}, found {}", literal::expectation(plain), quote(text)),
                    ),
                }
            }
            (_, Ty::Literal(_), _) if to.temporal().is_some() => {
                self.fail(range, format!("only a literal can be read as {}", to.describe(self.schema)))
            }
            (_, Ty::List(from), Ty::List(element)) => self.convert_elements(expr.clone(), from, element),
            (_, Ty::Link(_) | Ty::Struct(_), Ty::Link(_) | Ty::Struct(_) | Ty::Union(_)) => Ok(expr),
            (_, Ty::Link(_) | Ty::Struct(_), _) => {
                let key = self.key_type(&expr.ty).ok_or(Reported)?;
                self.convert(expr.apply(Function::KeyOf, key), to)
            }
            _ => Ok(expr),
        }
    }

    fn convert_elements(&mut self, list: Expr, from: &Ty, to: &Ty) -> Checked {
        let (range, ty) = (list.range.clone(), to.clone().list());
        if let ExprKind::List = list.kind {
            let items: Vec<Checked> = list.operands.into_iter().map(|item| self.convert(item, to)).collect();
            return Ok(Expr::new(ExprKind::List, items.into_iter().collect::<Checked<_>>()?, ty, range));
        }
        self.with_locals(vec![(String::new(), from.clone())], &range, |checker, local| {
            let body = checker
                .convert(Expr::new(ExprKind::Local(local), Vec::new(), from.clone(), range.clone()), to)?;
            if let ExprKind::Local(_) = body.kind {
                return Ok(list);
            }
            let kind =
                ExprKind::Loop(Loop { kind: LoopKind::Map, local, has_two_locals: false, probe: None });
            Ok(Expr::new(kind, vec![list, body], ty, range.clone()))
        })
    }

    fn number_as(&mut self, text: &str, to: &Ty, range: std::ops::Range<usize>) -> Checked {
        let plain = match to {
            Ty::F32 => Plain::F32,
            Ty::Fixed => Plain::Fixed,
            _ => Plain::F64,
        };
        let kind = match literal::parse(plain, text) {
            Ok(bits) if plain == Plain::Fixed => ExprKind::Int((bits as i64).into()),
            Ok(bits) => ExprKind::Float(f64::from_bits(bits), text.into()),
            Err(error) => {
                return self.fail(range, format!("{} cannot be a `{}`: {error}", quote(text), plain.name()));
            }
        };
        Ok(Expr::new(kind, Vec::new(), to.clone(), range))
    }

    /// Where each literal lies among the members of `owner`.
    fn positions<'m>(
        &mut self,
        names: &[std::sync::Arc<str>],
        literal: &Expr,
        owner: &str,
        find: impl Fn(&str) -> Option<usize>,
        members: impl Iterator<Item = &'m str> + Clone,
    ) -> Checked<Vec<usize>> {
        let mut position = |name: &str| match find(name) {
            Some(position) => Ok(position),
            None => {
                let message = format!("{} is not a member of `{owner}`", quote(name));
                self.fail_with(literal.range.clone(), message, hint(name, members.clone()))
            }
        };
        names.iter().map(|name| position(name)).collect()
    }
}

/// What a `path` names is read as a number, unless it stands beside a value of some other plain type.
pub(super) fn read_path_as(expr: &mut Expr, beside: &Ty) {
    match (&expr.kind, beside) {
        (ExprKind::Call(Function::Value), _) if beside.is_string() => expr.ty = Ty::String,
        (ExprKind::Call(Function::Value), _) if *beside == Ty::Bool || beside.temporal().is_some() => {
            expr.ty = beside.clone()
        }
        _ => {}
    }
}
