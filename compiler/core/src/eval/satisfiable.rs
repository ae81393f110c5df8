//! Whether a condition can hold within its variables' ranges. It evaluates the condition over ranges, and
//! splits a variable's range wherever that leaves the answer open.

use datac_schema::expr::condition::compile_condition;
use datac_schema::expr::{Expr, ExprKind, Function, Operator, Ty};
use datac_schema::model::{Plain, Schema, Type};

/// After this many splits the condition is given the benefit of the doubt.
const MOST_SPLITS: usize = 5000;
const FIXED_ONE: f64 = 4_294_967_296.0;

/// The least and the greatest value. False is 0 and true is 1; each string has a number of its own.
type Interval = (f64, f64);

const ANYTHING: Interval = (f64::MIN, f64::MAX);

/// `None` if the condition has a mistake.
pub(crate) fn is_satisfiable(schema: &Schema, text: &str) -> Option<bool> {
    let condition = compile_condition(schema, text).ok()?;
    let mut search =
        Search { schema, variables: Vec::new(), strings: Vec::new(), ranges: Vec::new(), split: None };
    let mut pending = vec![Vec::new()];
    for _ in 0..MOST_SPLITS {
        let Some(ranges) = pending.pop() else { return Some(false) };
        (search.ranges, search.split) = (ranges, None);
        let (least, most) = search.range(&condition.expression.root);
        if most == 0.0 {
            continue;
        }
        let Some((unknown, at)) = search.split.filter(|_| least == 0.0) else { return Some(true) };
        let ((low, high), is_whole) = (search.ranges[unknown], search.variables[unknown].is_whole);
        let (below, above) =
            if is_whole { (at.ceil() - 1.0, at.floor() + 1.0) } else { (at.next_down(), at.next_up()) };
        let parts = [(low, below), (above, high), if is_whole { (at.ceil(), at.floor()) } else { (at, at) }];
        for part in parts.into_iter().filter(|part| part.0 <= part.1) {
            search.ranges[unknown] = part;
            pending.push(search.ranges.clone());
        }
    }
    Some(true)
}

/// A variable, or one entry of a map.
struct Variable {
    name: (usize, String),
    whole_range: Interval,
    is_whole: bool,
}

struct Search<'a> {
    schema: &'a Schema,
    variables: Vec<Variable>,
    strings: Vec<String>,
    ranges: Vec<Interval>,
    /// The unknown to split next, and where.
    split: Option<(usize, f64)>,
}

fn truth(must: bool, may: bool) -> Interval {
    (u8::from(must).into(), u8::from(may).into())
}

impl Search<'_> {
    fn range(&mut self, expr: &Expr) -> Interval {
        let exactly = |value: f64| (value, value);
        match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Bool(value), _) => truth(*value, *value),
            (ExprKind::Int(value), _) => exactly(*value as f64),
            (ExprKind::Float(value, _), _) => exactly(*value),
            (ExprKind::String(text), _) => {
                exactly(self.strings.iter().position(|known| **known == **text).unwrap_or_else(|| {
                    self.strings.push(text.to_string());
                    self.strings.len() - 1
                }) as f64)
            }
            (ExprKind::Variable(_), _) => {
                let Some(unknown) = self.unknown(expr) else {
                    return if expr.ty == Ty::Bool { (0.0, 1.0) } else { ANYTHING };
                };
                let (low, high) = self.ranges[unknown];
                let is_wider =
                    |(other, _): (usize, f64)| high - low > self.ranges[other].1 - self.ranges[other].0;
                if low < high && self.split.is_none_or(is_wider) {
                    self.split = Some((unknown, low / 2.0 + high / 2.0));
                }
                (low, high)
            }
            (ExprKind::Not, [operand]) => {
                arithmetic(Operator::Subtract, exactly(1.0), self.range(operand), true)
            }
            (ExprKind::Negate, [operand]) => {
                arithmetic(Operator::Subtract, exactly(0.0), self.range(operand), true)
            }
            (ExprKind::Select, [test, then, otherwise]) => {
                match (self.range(test), self.range(then), self.range(otherwise)) {
                    ((1.0, _), then, _) => then,
                    ((_, 0.0), _, otherwise) => otherwise,
                    (_, a, b) => (a.0.min(b.0), a.1.max(b.1)),
                }
            }
            (ExprKind::Call(function), [operand]) => {
                let (low, high) = self.range(operand);
                let convert = |value: f64| match function {
                    Function::ToF32 => f64::from(value as f32),
                    Function::ToFixed => value * FIXED_ONE,
                    Function::ToFloat if operand.ty == Ty::Fixed => value / FIXED_ONE,
                    _ => value,
                };
                (convert(low), convert(high))
            }
            (ExprKind::Binary(Operator::In), [item, list]) => self.first_open(
                list.operands.iter(),
                |search, other| search.compare(Operator::Equal, item, other),
                f64::max,
                0.0,
            ),
            (ExprKind::Binary(Operator::And), sides) => {
                self.first_open(sides.iter(), Self::range, f64::min, 1.0)
            }
            (ExprKind::Binary(Operator::Or), sides) => {
                self.first_open(sides.iter(), Self::range, f64::max, 0.0)
            }
            (ExprKind::Binary(operator), [left, right]) if operator.is_arithmetic() => arithmetic(
                *operator,
                self.range(left),
                self.range(right),
                !matches!(expr.ty, Ty::Float | Ty::F32),
            ),
            (ExprKind::Binary(operator), [left, right]) => self.compare(*operator, left, right),
            _ => ANYTHING,
        }
    }

    /// Joins truths, and keeps the split of the first that is still open.
    fn first_open<'e>(
        &mut self,
        terms: impl Iterator<Item = &'e Expr>,
        range: impl Fn(&mut Self, &Expr) -> Interval,
        join: fn(f64, f64) -> f64,
        start: f64,
    ) -> Interval {
        let (mut joined, mut split) = ((start, start), self.split.take());
        for term in terms {
            let (low, high) = range(self, term);
            (joined, split) = (
                (join(joined.0, low), join(joined.1, high)),
                split.or(self.split.take().filter(|_| low < high)),
            );
            self.split = None;
        }
        self.split = split;
        joined
    }

    fn compare(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Interval {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let (a, b) = (self.range(left), self.range(right));
        if left.ty.is_string() && !matches!(operator, Operator::Equal | Operator::NotEqual) {
            return (0.0, 1.0);
        }
        // A variable against one value is settled by one split, at that value.
        for (side, own, other) in [(left, a, b), (right, b, a)] {
            if let Some(unknown) = self
                .unknown(side)
                .filter(|_| own.0 < own.1 && other.0 == other.1 && (own.0..=own.1).contains(&other.0))
            {
                self.split = Some((unknown, other.0));
            }
        }
        let orderings = [(Less, a.0 < b.1), (Equal, a.0 <= b.1 && b.0 <= a.1), (Greater, a.1 > b.0)];
        let mut outcomes =
            orderings.into_iter().filter(|ordering| ordering.1).map(|ordering| operator.accepts(ordering.0));
        truth(outcomes.clone().all(|holds| holds), outcomes.any(|holds| holds))
    }

    /// `None` for anything but a variable, or a map's entry under a literal key.
    fn unknown(&mut self, expr: &Expr) -> Option<usize> {
        let name = match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Call(Function::KeyOf), [operand]) => return self.unknown(operand),
            (ExprKind::Variable(position), []) => (*position, String::new()),
            (ExprKind::Variable(position), [key])
                if key.operands.is_empty() && !matches!(key.kind, ExprKind::Variable(_)) =>
            {
                (*position, format!("{:?}", key.kind))
            }
            _ => return None,
        };
        let position = self.variables.iter().position(|unknown| unknown.name == name).unwrap_or_else(|| {
            let (whole_range, is_whole) = self.domain(name.0);
            self.variables.push(Variable { name, whole_range, is_whole });
            self.variables.len() - 1
        });
        self.ranges.extend(self.variables[self.ranges.len()..].iter().map(|unknown| unknown.whole_range));
        Some(position)
    }

    fn domain(&self, position: usize) -> (Interval, bool) {
        /// Whole numbers up to this are exact as floats.
        const EXACT: f64 = 9e15;
        let variable = &self.schema.variables[position];
        let plain = match variable.ty.leaf() {
            Type::Plain(plain) => *plain,
            Type::Enum(id) => return ((0.0, self.schema[*id].members.len() as f64 - 1.0), true),
            _ => return ((-EXACT, EXACT), true),
        };
        let is_float = matches!(plain, Plain::F32 | Plain::F64);
        let (low, high) = match plain {
            Plain::Bool => (0.0, 1.0),
            Plain::Int(int) => (*int.range().start() as f64, *int.range().end() as f64),
            _ => (-1e300, 1e300),
        };
        let bound = |bits: u64| if is_float { f64::from_bits(bits) } else { bits as i64 as f64 };
        let limits = variable.limits.as_deref();
        (
            (
                limits.and_then(|limits| limits.min).map_or(low, bound),
                limits.and_then(|limits| limits.max).map_or(high, bound),
            ),
            !is_float,
        )
    }
}

fn arithmetic(operator: Operator, a: Interval, b: Interval, is_whole: bool) -> Interval {
    let corners = |apply: &dyn Fn(f64, f64) -> f64| {
        let values = [apply(a.0, b.0), apply(a.0, b.1), apply(a.1, b.0), apply(a.1, b.1)];
        let extreme = |pick: fn(f64, f64) -> f64| values.into_iter().reduce(pick).unwrap_or(0.0);
        if values.iter().any(|value| value.is_nan()) {
            ANYTHING
        } else {
            (extreme(f64::min), extreme(f64::max))
        }
    };
    match operator {
        Operator::Add => corners(&|a, b| a + b),
        Operator::Subtract => corners(&|a, b| a - b),
        Operator::Multiply => corners(&|a, b| a * b),
        _ if b.0 <= 0.0 && b.1 >= 0.0 => ANYTHING,
        Operator::Divide => corners(&|a, b| if is_whole { (a / b).trunc() } else { a / b }),
        _ if a.0 == a.1 && b.0 == b.1 => corners(&|a, b| a % b),
        _ => {
            let most = b.0.abs().max(b.1.abs()) - 1.0;
            (if a.0 < 0.0 { -most } else { 0.0 }, if a.1 > 0.0 { most } else { 0.0 })
        }
    }
}
