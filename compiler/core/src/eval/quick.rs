//! A short cut for the rules that most tables have: comparisons of a row's own plain fields. It gives no
//! answer for anything else, nor for a value that is null or has failed, and the evaluator then runs.

use datac_schema::expr::{Expr, ExprKind, Function, Operator};
use datac_schema::model::{Field, Int, Plain, Type};

use crate::link::LinkedSlot;

/// A record and its fields: what `self` is.
#[derive(Clone, Copy)]
pub struct Quick<'a>(pub LinkedSlot<'a>, pub &'a [Field]);

impl<'a> Quick<'a> {
    pub fn holds(&self, expr: &'a Expr) -> Option<bool> {
        match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Binary(Operator::And), [left, right]) => Some(self.holds(left)? && self.holds(right)?),
            (ExprKind::Binary(Operator::Or), [left, right]) => Some(self.holds(left)? || self.holds(right)?),
            (ExprKind::Binary(operator), [left, right]) if *operator != Operator::In => {
                let ordering = match self.integer(left) {
                    Some(left) => left.cmp(&self.integer(right)?),
                    None => self.float(left)?.partial_cmp(&self.float(right)?)?,
                };
                Some(operator.accepts(ordering))
            }
            (ExprKind::Not, [operand]) => self.holds(operand).map(|holds| !holds),
            (ExprKind::Call(Function::StartsWith), [text, start]) => {
                Some(self.string(text)?.starts_with(self.string(start)?))
            }
            (ExprKind::Call(Function::EndsWith), [text, end]) => {
                Some(self.string(text)?.ends_with(self.string(end)?))
            }
            _ => self
                .field(expr)
                .filter(|field| *field.1 == Type::Plain(Plain::Bool))
                .map(|field| field.0.bits() != 0),
        }
    }

    #[inline]
    fn field(&self, expr: &Expr) -> Option<(LinkedSlot<'a>, &'a Type)> {
        let (ExprKind::Field(positions), [Expr { kind: ExprKind::Local(0), .. }]) =
            (&expr.kind, expr.operands.as_slice())
        else {
            return None;
        };
        let position = positions.first()?.1;
        Some((self.0.field(position), self.1[position].ty.present())).filter(|field| field.0.has_value())
    }

    #[inline]
    fn integer(&self, expr: &Expr) -> Option<i64> {
        match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Int(value), _) => i64::try_from(*value).ok(),
            (ExprKind::Call(Function::Size), [list]) => self
                .field(list)
                .filter(|field| matches!(field.1, Type::List(_) | Type::Map(..)))
                .map(|field| field.0.len() as i64),
            _ => match self.field(expr)? {
                (_, Type::Plain(Plain::Int(Int::U64))) => None,
                (
                    value,
                    Type::Plain(Plain::Int(_) | Plain::Fixed | Plain::Time | Plain::Duration) | Type::Enum(_),
                ) => Some(value.bits() as i64),
                _ => None,
            },
        }
    }

    #[inline]
    fn float(&self, expr: &Expr) -> Option<f64> {
        match &expr.kind {
            ExprKind::Float(value, _) => Some(*value),
            _ => self
                .field(expr)
                .filter(|field| matches!(field.1, Type::Plain(Plain::F32 | Plain::F64)))
                .map(|field| f64::from_bits(field.0.bits())),
        }
    }

    #[inline]
    fn string(&self, expr: &'a Expr) -> Option<&'a str> {
        match &expr.kind {
            ExprKind::String(value) => Some(value),
            _ => self
                .field(expr)
                .filter(|field| matches!(field.1, Type::String | Type::Text))
                .map(|field| field.0.str()),
        }
    }
}
