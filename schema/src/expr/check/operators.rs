//! Types the operators.

use std::ops::Range;

use super::{Checked, Checker};
use crate::expr::{Expr, ExprKind, Function, Loop, LoopKind, Operator, Ty};

impl Checker<'_> {
    pub(super) fn negate(&mut self, operand: Expr, range: Range<usize>) -> Checked {
        if !operand.ty.is_number() && operand.ty != Ty::Duration {
            return self.fail(range, format!("`-` needs a number, but {}", self.what_is(&operand)));
        }
        let ty = operand.ty.clone();
        Ok(Expr::new(ExprKind::Negate, vec![operand], ty, range))
    }

    pub(super) fn select(&mut self, [test, then, otherwise]: [Expr; 3], range: Range<usize>) -> Checked {
        let (test, branches) = (self.expect(test, &Ty::Bool), self.unify(then, otherwise));
        let (then, otherwise, ty) = branches?;
        Ok(Expr::new(ExprKind::Select, vec![test?, then, otherwise], ty, range))
    }

    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: Expr,
        right: Expr,
        range: Range<usize>,
    ) -> Checked {
        let (left, right) = match operator {
            Operator::And | Operator::Or => {
                let (left, right) = (self.expect(left, &Ty::Bool), self.expect(right, &Ty::Bool));
                (left?, right?)
            }
            Operator::In => return self.membership(left, right, range),
            _ if operator.is_arithmetic() => return self.arithmetic(operator, left, right, range),
            Operator::Equal | Operator::NotEqual => {
                self.unify(left, right).map(|(left, right, _)| (left, right))?
            }
            _ => {
                let (left, right) = (self.key_if_row(left)?, self.key_if_row(right)?);
                let (left, right, ty) = self.unify(left, right)?;
                if !is_ordered(&ty) {
                    return self.no_order(&left, range);
                }
                (left, right)
            }
        };
        Ok(Expr::new(ExprKind::Binary(operator), vec![left, right], Ty::Bool, range))
    }

    pub(super) fn ordered(&mut self, expr: Expr) -> Checked {
        let expr = self.key_if_row(expr)?;
        if is_ordered(&expr.ty) { Ok(expr) } else { self.no_order(&expr, expr.range.clone()) }
    }

    fn no_order(&mut self, expr: &Expr, range: Range<usize>) -> Checked {
        self.fail(range, format!("{}, which has no order", self.what_is(expr)))
    }

    /// Where only a plain value makes sense, a reference stands for its key.
    pub(super) fn key_if_row(&mut self, expr: Expr) -> Checked {
        match self.key_type(&expr.ty) {
            Some(key) => self.convert(expr, &key),
            None => Ok(expr),
        }
    }

    fn membership(&mut self, item: Expr, collection: Expr, range: Range<usize>) -> Checked {
        let list = match &collection.ty {
            Ty::List(_) => collection,
            Ty::Map(key, _) => {
                let ty = key.clone().list();
                collection.apply(Function::Keys, ty)
            }
            _ => {
                let help = collection
                    .ty
                    .is_string()
                    .then(|| "for part of a string, use `.contains(...)`".to_owned());
                let message = format!("`in` needs a list or a map, but {}", self.what_is(&collection));
                return self.fail_with(collection.range, message, help);
            }
        };
        if !matches!(list.kind, ExprKind::List) {
            return self.search(LoopKind::Exists, list, item, range);
        }
        let list_range = list.range;
        let (mut items, ty) = self.unify_all(std::iter::once(item).chain(list.operands).collect())?;
        let list = Expr::new(ExprKind::List, items.split_off(1), ty.list(), list_range);
        items.push(list);
        Ok(Expr::new(ExprKind::Binary(Operator::In), items, Ty::Bool, range))
    }

    /// `list.exists(x, x == item)`, or the same with `find`.
    pub(super) fn search(&mut self, kind: LoopKind, list: Expr, item: Expr, range: Range<usize>) -> Checked {
        let element = if let Ty::List(element) = &list.ty { (**element).clone() } else { Ty::Invalid };
        self.with_locals(vec![(String::new(), element.clone())], &range, |checker, local| {
            if checker.common(&element, &item.ty).is_none() && !(element.is_number() && item.ty.is_number()) {
                let holds = element.describe(checker.schema);
                return checker
                    .fail(range.clone(), format!("{}, but each element is {holds}", checker.what_is(&item)));
            }
            let each = Expr::new(ExprKind::Local(local), Vec::new(), element.clone(), list.range.clone());
            let test = checker.binary(Operator::Equal, each, item, range.clone())?;
            let ty = if kind == LoopKind::Find { element.clone() } else { Ty::Bool };
            let bound = Loop { kind, local, has_two_locals: false, probe: None };
            Ok(Expr::new(ExprKind::Loop(bound), vec![list, test], ty, range.clone()))
        })
    }

    fn arithmetic(&mut self, operator: Operator, left: Expr, right: Expr, range: Range<usize>) -> Checked {
        let (left, right) = (self.key_if_row(left)?, self.key_if_row(right)?);
        let mismatch = format!(
            "`{}` does not apply: {} and {}",
            operator.symbol(),
            self.what_is(&left),
            self.what_is(&right)
        );
        let scales = |duration: &Expr, factor: &Expr| {
            duration.ty == Ty::Duration && factor.ty.is_number() && factor.ty != Ty::Int
        };
        if matches!(operator, Operator::Multiply | Operator::Divide) && scales(&left, &right)
            || operator == Operator::Multiply && scales(&right, &left)
        {
            let operands = [left, right].map(|side| side.apply(Function::ToFloat, Ty::Float)).into();
            return Ok(Expr::new(ExprKind::Binary(operator), operands, Ty::Float, range)
                .apply(Function::Round, Ty::Duration));
        }
        let operands = if left.ty.temporal().is_some() || right.ty.temporal().is_some() {
            let (left, right) = (self.beside_time(left, &right.ty)?, right);
            let right = self.beside_time(right, &left.ty)?;
            temporal_result(operator, &left.ty, &right.ty).map(|ty| (left, right, ty))
        } else if left.ty.is_number() && right.ty.is_number() {
            Some(self.unify(left, right)?)
        } else if operator == Operator::Add && left.ty.is_string() && right.ty.is_string() {
            Some((left, right, Ty::String))
        } else if operator == Operator::Add && matches!((&left.ty, &right.ty), (Ty::List(_), Ty::List(_))) {
            Some(self.unify(left, right)?)
        } else {
            None
        };
        let Some((left, right, ty)) = operands else { return self.fail(range, mismatch) };
        let result = Expr::new(ExprKind::Binary(operator), vec![left, right], ty, range);
        // As in the game, each step on `f32` values rounds to an `f32`.
        Ok(if result.ty == Ty::F32 { result.apply(Function::ToF32, Ty::F32) } else { result })
    }

    /// A literal beside a time or a date is a duration, unless it only reads as another time or date.
    fn beside_time(&mut self, expr: Expr, other: &Ty) -> Checked {
        let ExprKind::String(text) = &expr.kind else { return Ok(expr) };
        let is_duration = crate::literal::parse(crate::model::Plain::Duration, text).is_ok();
        let reads_as_other = other.temporal().is_some_and(|plain| crate::literal::parse(plain, text).is_ok());
        self.convert(expr.clone(), if reads_as_other || !is_duration { other } else { &Ty::Duration })
    }
}

pub(super) fn is_ordered(ty: &Ty) -> bool {
    ty.is_number() || ty.is_string() || ty.temporal().is_some() || matches!(ty, Ty::Enum(_) | Ty::Bool)
}

fn temporal_result(operator: Operator, left: &Ty, right: &Ty) -> Option<Ty> {
    use {Operator::*, Ty::*};
    match (operator, left, right) {
        (Add | Subtract, Time | Duration | Date | DateTime, Duration) => Some(left.clone()),
        (Add, Duration, Time | Date | DateTime) => Some(right.clone()),
        (Add, Date, Time) => Some(DateTime),
        (Subtract, Time, Time) | (Subtract, Date | DateTime, Date | DateTime) => Some(Duration),
        (Multiply | Divide, Duration, Int)
        | (Multiply, Int, Duration)
        | (Remainder, Time | Duration, Duration) => Some(Duration),
        _ => None,
    }
}
