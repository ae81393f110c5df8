//! Arithmetic. Overflow and division by zero are errors, never a wrapped or infinite value.

use datac_schema::expr::{Expr, Operator, Ty};

use super::{Evaluator, Outcome, Val, fault};

/// Results fit an `i64`, or a `u64` where an operand needed one.
pub(super) fn checked<'a>(expr: &Expr, result: Option<i128>, operands: [i128; 2]) -> Outcome<Val<'a>> {
    let most = if operands.iter().any(|&operand| operand > i64::MAX.into()) {
        u64::MAX.into()
    } else {
        i128::from(i64::MAX)
    };
    result
        .filter(|result| (i64::MIN.into()..=most).contains(result))
        .map_or_else(|| fault(expr, "overflows"), |result| Ok(Val::Int(result)))
}

pub(super) fn finite<'a>(expr: &Expr, result: f64) -> Outcome<Val<'a>> {
    if result.is_finite() { Ok(Val::Float(result)) } else { fault(expr, "overflows") }
}

pub(super) fn negate<'a>(expr: &Expr, value: &Val<'a>) -> Outcome<Val<'a>> {
    match *value {
        Val::Int(value) => checked(expr, Some(-value), [value, 0]),
        Val::Float(value) => Ok(Val::Float(-value)),
        _ => fault(expr, "is not a number"),
    }
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub(super) fn arithmetic(
        &mut self,
        expr: &Expr,
        operator: Operator,
        left: &Val<'a>,
        right: &Val<'a>,
    ) -> Outcome<Val<'a>> {
        use Operator::{Add, Divide, Multiply, Remainder, Subtract};
        match (left, right) {
            (_, Val::Int(0) | Val::Float(0.0)) if matches!(operator, Divide | Remainder) => {
                fault(expr, "divides by zero")
            }
            (&Val::Int(a), &Val::Int(b)) => {
                let scale = if expr.ty == Ty::Fixed { 32 } else { 0 };
                let result = match operator {
                    Add => a.checked_add(b),
                    Subtract => a.checked_sub(b),
                    Multiply => a.checked_mul(b).map(|product| product >> scale),
                    Divide => (a << scale).checked_div(b),
                    // The remainder overflows where the quotient does, as it does in a game.
                    _ => checked(expr, a.checked_div(b), [a, b]).ok().and_then(|_| a.checked_rem(b)),
                };
                checked(expr, result, [a, b])
            }
            (&Val::Float(a), &Val::Float(b)) => finite(
                expr,
                match operator {
                    Add => a + b,
                    Subtract => a - b,
                    Multiply => a * b,
                    Divide => a / b,
                    _ => a % b,
                },
            ),
            _ if let Some((a, b)) = left.as_str().zip(right.as_str()) => self.new_string([a, b].concat()),
            _ => {
                let mut items = self.items(left)?;
                items.extend(self.items(right)?);
                Ok(Val::List(items.into()))
            }
        }
    }
}
