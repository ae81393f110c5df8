//! The functions over numbers. `libm` gives the same bits on every processor and system.

use datac_schema::expr::{Expr, Function, Ty};
use datac_schema::literal::parse_exact;
use datac_schema::model::Exact;

use super::arithmetic::{checked, finite};
use super::loops::WORK_TO_KEEP;
use super::{Evaluator, Outcome, Val, fault};

impl<'a> Evaluator<'a> {
    #[inline(never)]
    pub(super) fn integer_function(&mut self, expr: &'a Expr, function: &Function) -> Outcome<i128> {
        let operand = &expr.operands[0];
        if operand.ty.is_float() {
            let value = self.float(operand)?;
            let whole = match function {
                Function::Round => libm::round(value),
                Function::Floor => libm::floor(value),
                Function::Ceil => libm::ceil(value),
                _ => value,
            };
            let fits = (i64::MIN as f64..-(i64::MIN as f64)).contains(&whole);
            return if fits { Ok((whole as i64).into()) } else { fault(expr, "overflows") };
        }
        let (value, one) = (self.integer(operand)?, if operand.ty == Ty::Fixed { 1 << 32 } else { 1 });
        match (function, &expr.operands[1..]) {
            (Function::Abs, _) => checked(expr, Some(value.abs()), [value, 0]),
            (Function::Clamp, [least, most]) => clamp(expr, value, self.integer(least)?, self.integer(most)?),
            (Function::Round, _) => Ok((value + value.signum() * (one / 2)) / one),
            (Function::Floor, _) => Ok(value.div_euclid(one)),
            (Function::Ceil, _) => Ok(-(-value).div_euclid(one)),
            _ => Ok(value / one),
        }
    }

    #[inline(never)]
    pub(super) fn float_function(&mut self, expr: &'a Expr, function: &Function) -> Outcome<f64> {
        if let Function::InUnits(micros) = function {
            return Ok(self.integer(&expr.operands[0])? as f64 / *micros as f64);
        }
        let value = self.float(&expr.operands[0])?;
        Ok(match (function, &expr.operands[1..]) {
            (Function::Pow, [exponent]) => libm::pow(value, self.float(exponent)?),
            (Function::Sqrt, _) => libm::sqrt(value),
            (Function::Exp, _) => libm::exp(value),
            (Function::Log, _) if value <= 0.0 => return fault(expr, "needs a number above zero"),
            // A quotient of two logarithms would make `log(1000, 10)` just under 3.
            (Function::Log, [base]) => match self.float(base)? {
                10.0 => libm::log10(value),
                2.0 => libm::log2(value),
                base if base <= 0.0 || base == 1.0 => {
                    return fault(expr, "needs a base above zero, and not 1");
                }
                base => {
                    let quotient = libm::log(value) / libm::log(base);
                    if libm::pow(base, libm::round(quotient)) == value {
                        libm::round(quotient)
                    } else {
                        quotient
                    }
                }
            },
            (Function::Log, _) => libm::log(value),
            (Function::Round, [decimals]) => to_decimals(value, self.integer(decimals)?),
            (Function::Clamp, [least, most]) => clamp(expr, value, self.float(least)?, self.float(most)?)?,
            (Function::Lerp, [end, share]) => match (self.float(end)?, self.float(share)?) {
                (end, 1.0) => end,
                (end, share) => value + (end - value) * share,
            },
            _ => value.abs(),
        })
    }

    pub(super) fn range(&mut self, expr: &'a Expr) -> Outcome<Val<'a>> {
        let bounds =
            expr.operands.iter().map(|operand| self.integer(operand)).collect::<Outcome<Vec<_>>>()?;
        let (start, end, step) = match bounds[..] {
            [_, _, 0] => return fault(expr, "has a step of zero"),
            [start, end, step] => (start, end, step),
            [start, end] => (start, end, 1),
            _ => (0, bounds[0], 1),
        };
        let count = ((end - start + step - step.signum()) / step).max(0);
        self.spend(usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(WORK_TO_KEEP))?;
        Ok(Val::List((0..count as usize).map(|position| Val::Int(start + position as i128 * step)).collect()))
    }
}

fn clamp<T: PartialOrd>(expr: &Expr, value: T, least: T, most: T) -> Outcome<T> {
    match value {
        _ if least > most => fault(expr, "has its least above its most"),
        _ if value < least => Ok(least),
        _ => Ok(if value > most { most } else { value }),
    }
}

/// It goes by the digits that the number is shown with, so that 1.005 rounds up, as it does in a spreadsheet.
fn to_decimals(value: f64, decimals: i128) -> f64 {
    let exponent = decimals.clamp(-400, 400) as i32;
    let whole = parse_exact(&format!("{value:e}"))
        .ok()
        .and_then(|it| it.times(Exact { mantissa: 1, exponent })?.rounded());
    whole
        .and_then(|mantissa| Exact { mantissa, exponent: -exponent }.to_string().parse().ok())
        .unwrap_or(value)
}

/// `Sum`, `Average` or `Median` of floats.
pub(super) fn statistic(expr: &Expr, function: &Function, items: &[Val<'_>]) -> Outcome<f64> {
    let number = |item: &Val<'_>| if let Val::Float(number) = item { *number } else { 0.0 };
    let total = items.iter().map(number).fold(0.0, |total, number| total + number);
    let result = match function {
        // Summed at full width and rounded once, so that weights of 0.1, 0.2 and 0.7 make 1.
        Function::Sum if expr.ty == Ty::F32 => (total as f32).into(),
        Function::Sum => total,
        _ if items.is_empty() => return fault(&expr.operands[0], "is empty"),
        Function::Average => total / items.len() as f64,
        _ => {
            let mut numbers = Vec::from_iter(items.iter().map(number));
            numbers.sort_unstable_by(f64::total_cmp);
            numbers[(numbers.len() - 1) / 2].midpoint(numbers[numbers.len() / 2])
        }
    };
    finite(expr, result)
}
