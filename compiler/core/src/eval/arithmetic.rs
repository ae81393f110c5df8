//! Numbers, which most expressions are made of. They are worked out by their static type, with no [`Val`] in
//! between. Overflow and division by zero are errors, never a wrapped or infinite value.

use datac_schema::expr::Operator::{Add, Divide, Multiply, Remainder, Subtract};
use datac_schema::expr::{Expr, ExprKind, Function, Held, Operator, Ty};

use super::{Evaluator, Outcome, Val, fault};

const FIXED_ONE: f64 = 4_294_967_296.0;

/// Results fit an `i64`, or a `u64` where an operand needed one.
#[inline]
pub(super) fn checked(expr: &Expr, result: Option<i128>, operands: [i128; 2]) -> Outcome<i128> {
    let is_wide = || operands.iter().any(|&operand| operand > i64::MAX.into());
    match result {
        Some(result) if i64::try_from(result).is_ok() || is_wide() && u64::try_from(result).is_ok() => {
            Ok(result)
        }
        _ => fault(expr, "overflows"),
    }
}

#[inline]
pub(super) fn finite(expr: &Expr, result: f64) -> Outcome<f64> {
    match result {
        _ if result.is_finite() => Ok(result),
        _ if result.is_nan() => fault(expr, "is not a real number"),
        _ => fault(expr, "overflows"),
    }
}

#[inline]
pub(super) fn of_integers(expr: &Expr, operator: Operator, a: i128, b: i128) -> Outcome<i128> {
    let scale = if matches!(expr.ty, Ty::Fixed) { 32 } else { 0 };
    let result = match operator {
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        // The processor multiplies 64 bits by itself.
        Multiply if let (Ok(a), Ok(b)) = (i64::try_from(a), i64::try_from(b)) => {
            Some((i128::from(a) * i128::from(b)) >> scale)
        }
        Multiply => a.checked_mul(b).map(|product| product >> scale),
        _ if b == 0 => return fault(expr, "divides by zero"),
        Divide => (a << scale).checked_div(b),
        // The remainder overflows where the quotient does, as it does in a game.
        _ => checked(expr, a.checked_div(b), [a, b]).ok().and_then(|_| a.checked_rem(b)),
    };
    checked(expr, result, [a, b])
}

#[inline]
fn of_floats(expr: &Expr, operator: Operator, a: f64, b: f64) -> Outcome<f64> {
    let result = match operator {
        Add => a + b,
        Subtract => a - b,
        Multiply => a * b,
        Divide | Remainder if b == 0.0 => return fault(expr, "divides by zero"),
        Divide => a / b,
        _ => libm::fmod(a, b),
    };
    finite(expr, result)
}

/// Whether an expression of a number's type is worked out here.
#[inline]
pub(super) fn is_numeric(expr: &Expr) -> bool {
    use Function::{Abs, Ceil, Clamp, Exp, Floor, InUnits, Lerp, Log, Pow, Round, Sqrt};
    use Function::{ToF32, ToFixed, ToFloat, ToInt};
    match &expr.kind {
        ExprKind::Negate => true,
        ExprKind::Binary(operator) => {
            operator.is_arithmetic() && (expr.ty.is_float() || expr.ty.is_integral())
        }
        ExprKind::Call(Abs | Pow | Sqrt | Exp | Log | Round | Floor | Ceil | Clamp | Lerp) => true,
        ExprKind::Call(InUnits(_) | ToInt | ToFloat | ToF32 | ToFixed) => true,
        _ => false,
    }
}

impl<'a> Evaluator<'a> {
    #[inline(always)]
    pub(super) fn integer(&mut self, expr: &'a Expr) -> Outcome<i128> {
        self.integer_or_null(expr)?.map_or_else(|| fault(expr, "is null"), Ok)
    }

    #[inline(always)]
    pub(super) fn float(&mut self, expr: &'a Expr) -> Outcome<f64> {
        self.float_or_null(expr)?.map_or_else(|| fault(expr, "is null"), Ok)
    }

    #[inline(always)]
    pub(crate) fn integer_or_null(&mut self, expr: &'a Expr) -> Outcome<Option<i128>> {
        match (self.at_hand(expr), &expr.kind) {
            (Some((place, Held::Signed)), _) => Ok(Some((place.bits() as i64).into())),
            (Some((place, Held::Unsigned)), _) => Ok(Some(place.bits().into())),
            (_, ExprKind::Int(value)) => Ok(Some(*value)),
            (_, ExprKind::Binary(operator)) => self.two_integers(expr, *operator),
            _ => self.other_integer(expr),
        }
    }

    #[inline(always)]
    pub(crate) fn float_or_null(&mut self, expr: &'a Expr) -> Outcome<Option<f64>> {
        match (self.at_hand(expr), &expr.kind) {
            (Some((place, Held::Float)), _) => Ok(Some(f64::from_bits(place.bits()))),
            (_, ExprKind::Float(value, _)) => Ok(Some(*value)),
            (_, ExprKind::Binary(operator)) => self.two_floats(expr, *operator),
            _ => self.other_float(expr),
        }
    }

    fn two_integers(&mut self, expr: &'a Expr, operator: Operator) -> Outcome<Option<i128>> {
        of_integers(expr, operator, self.integer(&expr.operands[0])?, self.integer(&expr.operands[1])?)
            .map(Some)
    }

    fn two_floats(&mut self, expr: &'a Expr, operator: Operator) -> Outcome<Option<f64>> {
        of_floats(expr, operator, self.float(&expr.operands[0])?, self.float(&expr.operands[1])?).map(Some)
    }

    /// A conversion keeps null, so that an optional value can be compared with one of another type.
    fn other_integer(&mut self, expr: &'a Expr) -> Outcome<Option<i128>> {
        Ok(Some(match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Field(_), _) if let Some((bits, Held::Signed)) = self.drafted_bits(expr) => {
                (bits as i64).into()
            }
            (ExprKind::Call(Function::Size), [of])
                if let Some((place, Held::Collection)) = self.at_hand(of) =>
            {
                place.len() as i128
            }
            (ExprKind::Negate, [operand]) => {
                let value = self.integer(operand)?;
                checked(expr, Some(-value), [value, 0])?
            }
            (ExprKind::Call(Function::ToFixed), [operand]) => match self.integer_or_null(operand)? {
                Some(value) => checked(expr, Some(value << 32), [0; 2])?,
                None => return Ok(None),
            },
            (ExprKind::Call(function), _) if is_numeric(expr) => self.integer_function(expr, function)?,
            _ => match self.eval(expr)? {
                Val::Int(value) => value,
                _ => return Ok(None),
            },
        }))
    }

    fn other_float(&mut self, expr: &'a Expr) -> Outcome<Option<f64>> {
        Ok(Some(match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Field(_), _) if let Some((bits, Held::Float)) = self.drafted_bits(expr) => {
                f64::from_bits(bits)
            }
            (ExprKind::Negate, [operand]) => -self.float(operand)?,
            (ExprKind::Call(Function::ToF32), [operand]) => match self.float_or_null(operand)? {
                Some(value) => finite(expr, (value as f32).into())?,
                None => return Ok(None),
            },
            (ExprKind::Call(Function::ToFloat), [operand]) if operand.ty.is_float() => {
                return self.float_or_null(operand);
            }
            (ExprKind::Call(Function::ToFloat), [operand]) => match self.integer_or_null(operand)? {
                Some(bits) if matches!(operand.ty, Ty::Fixed) => bits as i64 as f64 / FIXED_ONE,
                // The processor converts 64 bits by itself, and 128 by a routine.
                Some(value) => {
                    i64::try_from(value).map_or_else(|_| value as u64 as f64, |value| value as f64)
                }
                None => return Ok(None),
            },
            (ExprKind::Call(function), _) if is_numeric(expr) => {
                finite(expr, self.float_function(expr, function)?)?
            }
            _ => match self.eval(expr)? {
                Val::Float(value) => value,
                _ => return Ok(None),
            },
        }))
    }
}
