//! Evaluates typed expressions over typed rows.

mod arithmetic;
mod functions;
mod loops;
mod quick;
mod satisfiable;
mod value;
mod world;

use std::ops::Range;

use datac_schema::expr::{Expr, ExprKind, MAX_LOCALS, Operator};
use datac_schema::model::{Schema, StructId, Type};
pub use quick::Quick;
pub use value::{Val, element_types};
pub use world::{View, World};

use crate::db::Db;
use crate::link::LinkedSlot;
use crate::project::schema;

/// The elements that one rule may visit or build, besides some for each row that it runs on.
pub const WORK_LIMIT: usize = 30_000_000;
pub const WORK_PER_ROW: usize = 1000;

#[derive(Clone, Debug)]
pub enum Fault {
    /// It read a value whose mistake has been reported.
    Reported,
    /// Such as "is null", about this part of the expression.
    At(Box<(Range<usize>, String)>),
    TooMuchWork,
}

pub type Outcome<T> = Result<T, Fault>;

#[cold]
fn fault<T>(expr: &Expr, what: impl Into<String>) -> Outcome<T> {
    Err(Fault::At(Box::new((expr.range.clone(), what.into()))))
}

/// A value that decided the result.
#[derive(Clone, Copy)]
pub struct Visit<'a> {
    pub place: LinkedSlot<'a>,
    pub ty: &'a Type,
    /// It was only the way to another value.
    pub is_passed_through: bool,
}

/// Evaluates the expressions of one rule.
pub struct Evaluator<'a> {
    db: &'a dyn Db,
    schema: &'a Schema,
    pub world: World<'a>,
    pub locals: [Val<'a>; MAX_LOCALS],
    /// The game's variables, when a condition is evaluated.
    pub variables: Option<&'a dyn Fn(usize, Option<Val<'a>>) -> Val<'a>>,
    caches: Vec<loops::Remembered<'a>>,
    pub work_left: usize,
    /// What has been read, while a failure is run again to explain it.
    pub reads: Option<Vec<Visit<'a>>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(db: &'a dyn Db, view: View) -> Self {
        let (world, locals) = (World::new(db, view), std::array::from_fn(|_| Val::Null));
        Self {
            db,
            schema: schema(db),
            world,
            locals,
            variables: None,
            caches: Vec::new(),
            work_left: WORK_LIMIT,
            reads: None,
        }
    }

    /// Makes it ready for another rule, or to work out again what it has cached.
    pub(crate) fn forget(&mut self) {
        self.caches.clear();
    }

    #[inline]
    pub fn holds(&mut self, expr: &'a Expr) -> Outcome<bool> {
        match self.eval(expr)? {
            Val::Bool(holds) => Ok(holds),
            _ => fault(expr, "is null"),
        }
    }

    #[inline]
    fn present(&mut self, expr: &'a Expr) -> Outcome<Val<'a>> {
        match self.eval(expr)? {
            Val::Null => fault(expr, "is null"),
            value => Ok(value),
        }
    }

    pub fn eval(&mut self, expr: &'a Expr) -> Outcome<Val<'a>> {
        let operands = expr.operands.as_slice();
        Ok(match &expr.kind {
            ExprKind::Null => Val::Null,
            ExprKind::Bool(value) => Val::Bool(*value),
            ExprKind::Int(value) => Val::Int(*value),
            ExprKind::Float(value, _) => Val::Float(*value),
            ExprKind::String(value) => Val::Str(value),
            ExprKind::Local(local) => self.locals[*local].clone(),
            ExprKind::Table(table) => Val::Table(*table),
            ExprKind::Field(positions) => return self.field(&operands[0], positions),
            ExprKind::Not => Val::Bool(!self.holds(&operands[0])?),
            ExprKind::Binary(operator) => return self.binary(expr, *operator, &operands[0], &operands[1]),
            ExprKind::Select => {
                let branch = if self.holds(&operands[0])? { 1 } else { 2 };
                return self.eval(&operands[branch]);
            }
            ExprKind::Negate => {
                return self.present(&operands[0]).and_then(|value| arithmetic::negate(expr, &value));
            }
            ExprKind::Index => return self.index(expr)?.map_or_else(|| fault(expr, "is not there"), Ok),
            ExprKind::Call(function) => return self.call(expr, function),
            ExprKind::Loop(bound) => return self.comprehension(expr, bound),
            ExprKind::Cached(cache) => return self.cached(*cache, &operands[0]),
            ExprKind::List => Val::List(operands.iter().map(|item| self.eval(item)).collect::<Outcome<_>>()?),
            ExprKind::Map => Val::Map(
                operands
                    .chunks(2)
                    .map(|pair| Ok((self.eval(&pair[0])?, self.eval(&pair[1])?)))
                    .collect::<Outcome<_>>()?,
            ),
            ExprKind::Variable(position) => {
                let key = operands.first().map(|key| self.eval(key)).transpose()?;
                self.variables.map_or(Val::Null, |variables| variables(*position, key))
            }
        })
    }

    #[inline]
    fn field(&mut self, of: &'a Expr, positions: &[(StructId, usize)]) -> Outcome<Val<'a>> {
        let mark = self.mark();
        let value = self.present(of)?;
        self.pass_through(mark..self.mark());
        let (record, id) = match self.follow(value)? {
            Val::Record(record, id) => (record, id),
            Val::Data(place, Type::Union(union)) => (place, place.variant_struct(self.schema, *union)),
            _ => return fault(of, "names something outside the project"),
        };
        let Some(&(_, position)) = positions.iter().find(|entry| entry.0 == id) else {
            return fault(of, "is of another kind");
        };
        let is_name = record.owner.segment.ignores_case
            && self.schema[id].row_of.is_some_and(|table| self.schema[table].key == [position]);
        match self.read_traced(record.field(position), &self.schema[id].fields[position].ty)? {
            Val::Str(key) if is_name => Ok(Val::Name(key)),
            value => Ok(value),
        }
    }

    /// `None` where a list has no such position or a map no such key.
    fn index(&mut self, expr: &'a Expr) -> Outcome<Option<Val<'a>>> {
        let start = self.mark();
        let (collection, mark, wanted) =
            (self.present(&expr.operands[0])?, self.mark(), self.present(&expr.operands[1])?);
        let len = self.len(&collection)?.unwrap_or(0);
        let found = if let (Val::Int(position), Val::List(_) | Val::Table(_) | Val::Data(_, Type::List(_))) =
            (&wanted, &collection)
        {
            usize::try_from(*position)
                .ok()
                .filter(|&position| position < len)
                .map(|position| self.item(&collection, position))
                .transpose()?
        } else {
            self.lookup(&collection, len, &wanted)?
        };
        self.pass_through(start..if found.is_some() { mark } else { start });
        Ok(found)
    }

    fn lookup(&mut self, map: &Val<'a>, len: usize, wanted: &Val<'a>) -> Outcome<Option<Val<'a>>> {
        let mark = self.mark();
        for position in 0..len {
            let key = self.item(map, position).and_then(|key| self.key_of(key))?;
            self.rewind(mark);
            self.spend(1)?;
            if self.equal(&key, wanted)? {
                return self.entry_value(map, position);
            }
        }
        Ok(None)
    }

    #[inline]
    fn binary(
        &mut self,
        expr: &'a Expr,
        operator: Operator,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Outcome<Val<'a>> {
        Ok(Val::Bool(match operator {
            Operator::And | Operator::Or => self.logical(operator == Operator::Or, left, right)?,
            Operator::Equal | Operator::NotEqual => {
                let (left, right) = (self.eval(left)?, self.eval(right)?);
                self.equal(&left, &right)? == (operator == Operator::Equal)
            }
            Operator::In => {
                let (item, Val::List(items)) = (self.eval(left)?, self.eval(right)?) else {
                    return fault(right, "is null");
                };
                items.iter().try_fold(false, |found, other| Ok(found || self.equal(&item, other)?))?
            }
            _ if operator.is_arithmetic() => {
                let (left, right) = (self.present(left)?, self.present(right)?);
                return self.arithmetic(expr, operator, &left, &right);
            }
            _ => self
                .present(left)?
                .order(&self.present(right)?)
                .is_some_and(|ordering| operator.accepts(ordering)),
        }))
    }

    /// As in CEL, either side settles the result even if the other has no value.
    #[inline]
    fn logical(&mut self, decisive: bool, left: &'a Expr, right: &'a Expr) -> Outcome<bool> {
        let start = self.mark();
        let first = self.holds(left);
        if matches!(first, Ok(holds) if holds == decisive) || matches!(first, Err(Fault::TooMuchWork)) {
            return first;
        }
        let middle = self.mark();
        let second = self.holds(right);
        if matches!(second, Ok(holds) if holds == decisive) {
            self.reads.iter_mut().for_each(|reads| drop(reads.drain(start..middle)));
            return second;
        }
        // In `!has(x) || x > 0` the first side only guards the second.
        self.pass_through(start..if decisive { middle } else { start });
        first.and(second)
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 { Err(Fault::TooMuchWork) } else { Ok(()) }
    }

    #[inline]
    fn read_traced(&mut self, place: LinkedSlot<'a>, ty: &'a Type) -> Outcome<Val<'a>> {
        /// More than a message can show.
        const MOST: usize = 256;
        if let Some(reads) = self.reads.as_mut().filter(|reads| reads.len() < MOST) {
            reads.push(Visit { place, ty, is_passed_through: false });
        }
        self.read(place, ty)
    }

    #[inline]
    fn mark(&self) -> usize {
        self.reads.as_ref().map_or(0, Vec::len)
    }

    /// Forgets what was read since the mark, as it did not decide anything.
    #[inline]
    fn rewind(&mut self, mark: usize) {
        self.reads.iter_mut().for_each(|reads| reads.truncate(mark));
    }

    #[inline]
    fn pass_through(&mut self, range: Range<usize>) {
        self.reads
            .iter_mut()
            .flat_map(|reads| &mut reads[range.clone()])
            .for_each(|read| read.is_passed_through = true);
    }
}
