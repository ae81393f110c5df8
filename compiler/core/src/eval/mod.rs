//! Evaluates typed expressions over typed rows.

mod arithmetic;
mod blame;
mod drafts;
mod functions;
mod loops;
mod maths;
mod paths;
mod satisfiable;
mod value;
mod world;

use std::ops::Range;

use datac_schema::expr::{Expr, ExprKind, Held, MAX_LOCALS, Operator, Ty};
use datac_schema::model::{FieldId, Schema, StructId, Type};
pub(crate) use drafts::{Cell, Draft};
pub(crate) use satisfiable::is_satisfiable;
pub use value::{Val, element_types};
pub use world::{View, World};

use crate::db::Db;
use crate::link::{LinkedSlot, Linker};
use crate::project::schema;
use crate::rows::State;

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
    /// It needs computed values that are not there yet.
    Pending,
}

impl Fault {
    /// Whether it says nothing of the result, so that no other operand can settle that.
    fn is_interruption(&self) -> bool {
        matches!(self, Self::TooMuchWork | Self::Pending)
    }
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

/// Evaluates the expressions of one rule, or the formulas of some tables.
pub struct Evaluator<'a> {
    pub(crate) linker: Linker<'a>,
    schema: &'a Schema,
    pub world: World<'a>,
    pub locals: [Val<'a>; MAX_LOCALS],
    /// The game's variables, when a condition is evaluated.
    pub variables: Option<&'a dyn Fn(usize, Option<Val<'a>>) -> Val<'a>>,
    caches: Vec<loops::Remembered<'a>>,
    pub work_left: usize,
    /// What has been read, while a failure is run again to explain it.
    reads: Option<Vec<Visit<'a>>>,
    /// By table and segment.
    pub(crate) drafts: Vec<Vec<Draft<'a>>>,
    /// What a [`Fault::Pending`] waits for.
    pub(crate) awaited: Vec<Cell<'a>>,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(db: &'a dyn Db, view: View, source: world::Source<'a>) -> Self {
        let (world, locals) = (World::new(db, view, source), std::array::from_fn(|_| Val::Null));
        Self {
            linker: Linker::new(db),
            schema: schema(db),
            world,
            locals,
            variables: None,
            caches: Vec::new(),
            work_left: WORK_LIMIT,
            reads: None,
            drafts: Vec::new(),
            awaited: Vec::new(),
        }
    }

    /// Makes it ready for another rule, or to work out again what it has cached.
    pub(crate) fn forget(&mut self) {
        self.caches.clear();
    }

    pub fn holds(&mut self, expr: &'a Expr) -> Outcome<bool> {
        match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Not, [operand]) => Ok(!self.holds(operand)?),
            (ExprKind::Binary(Operator::And), [left, right]) => self.logical(false, left, right),
            (ExprKind::Binary(Operator::Or), [left, right]) => self.logical(true, left, right),
            (ExprKind::Binary(Operator::In), [left, right]) => self.is_among(left, right),
            (ExprKind::Binary(operator), [left, right]) => self.compare(*operator, left, right),
            (ExprKind::Call(function), [text, part])
                if let (Some((place, Held::Text)), ExprKind::String(part)) =
                    (self.at_hand(text), &part.kind)
                    && let Some(holds) = functions::has_part(function, place.str(), part) =>
            {
                Ok(holds)
            }
            _ if let Some((place, Held::Bool)) = self.at_hand(expr) => Ok(place.bits() != 0),
            _ => self.any_truth(expr),
        }
    }

    // These are kept apart, so that what most rules run stays small.
    #[inline(never)]
    fn any_truth(&mut self, expr: &'a Expr) -> Outcome<bool> {
        match self.eval(expr)? {
            Val::Bool(holds) => Ok(holds),
            _ => fault(expr, "is null"),
        }
    }

    #[inline(never)]
    fn is_among(&mut self, left: &'a Expr, right: &'a Expr) -> Outcome<bool> {
        let (item, Val::List(items)) = (self.eval(left)?, self.eval(right)?) else {
            return fault(right, "is null");
        };
        items.iter().try_fold(false, |found, other| Ok(found || self.equal(&item, other)?))
    }

    #[inline(never)]
    fn compare_any(&mut self, operator: Operator, left: &'a Expr, right: &'a Expr) -> Outcome<bool> {
        if matches!(operator, Operator::Equal | Operator::NotEqual) {
            let (left, right) = (self.eval(left)?, self.eval(right)?);
            return Ok(self.equal(&left, &right)? == (operator == Operator::Equal));
        }
        Ok(self
            .present(left)?
            .order(&self.present(right)?)
            .is_some_and(|ordering| operator.accepts(ordering)))
    }

    #[inline]
    fn present(&mut self, expr: &'a Expr) -> Outcome<Val<'a>> {
        match self.eval(expr)? {
            Val::Null => fault(expr, "is null"),
            value => Ok(value),
        }
    }

    #[inline(never)]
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
            ExprKind::Negate | ExprKind::Binary(_) | ExprKind::Call(_) if arithmetic::is_numeric(expr) => {
                match expr.ty {
                    Ty::Float | Ty::F32 => self.float_or_null(expr)?.map_or(Val::Null, Val::Float),
                    _ => self.integer_or_null(expr)?.map_or(Val::Null, Val::Int),
                }
            }
            ExprKind::Binary(Operator::Add) => return self.concatenate(&operands[0], &operands[1]),
            ExprKind::Not | ExprKind::Negate | ExprKind::Binary(_) => Val::Bool(self.holds(expr)?),
            ExprKind::Select => {
                let branch = if self.holds(&operands[0])? { 1 } else { 2 };
                return self.eval(&operands[branch]);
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

    /// A local record's field, if the sources give it a value. Anything else takes the long way.
    #[inline(always)]
    fn at_hand(&self, expr: &Expr) -> Option<(LinkedSlot<'a>, Held)> {
        self.local_place(expr)
            .filter(|it| matches!(it.0.state(), State::Given | State::Default | State::Computed))
    }

    #[inline(always)]
    fn local_place(&self, expr: &Expr) -> Option<(LinkedSlot<'a>, Held)> {
        let field = expr.local_field?;
        let Val::Record(record, id) = *self.locals.get(usize::from(field.local))? else { return None };
        (id == field.of && self.reads.is_none()).then(|| (record.field(field.position as usize), field.held))
    }

    /// The struct, row or union that an expression is or refers to.
    #[inline]
    fn record(&mut self, of: &'a Expr) -> Outcome<(LinkedSlot<'a>, StructId)> {
        if let ExprKind::Local(local) = of.kind
            && let Val::Record(record, id) = self.locals[local]
        {
            return Ok((record, id));
        }
        let mark = self.mark();
        let value = self.present(of)?;
        self.pass_through(mark..self.mark());
        match self.follow(value)? {
            Val::Record(record, id) => Ok((record, id)),
            Val::Data(place, Type::Union(union)) => Ok((place, place.variant_struct(self.schema, *union))),
            _ => fault(of, "names something outside the project"),
        }
    }

    #[inline]
    fn field(&mut self, of: &'a Expr, positions: &[FieldId]) -> Outcome<Val<'a>> {
        let (record, id) = self.record(of)?;
        let Some(&(_, position)) = positions.iter().find(|entry| entry.0 == id) else {
            return fault(of, "is of another kind");
        };
        let is_name = record.owner.segment.ignores_case
            && self.schema[id].row_of.is_some_and(|table| self.schema[table].key == [position]);
        match self.traced_field(record, (id, position))? {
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
    fn compare(&mut self, operator: Operator, left: &'a Expr, right: &'a Expr) -> Outcome<bool> {
        let (is_equality, wants_equal) =
            (matches!(operator, Operator::Equal | Operator::NotEqual), operator == Operator::Equal);
        let ordering = match (&left.ty, is_equality) {
            (ty, true) if ty.is_integral() && right.ty.is_integral() => {
                return Ok((self.integer_or_null(left)? == self.integer_or_null(right)?) == wants_equal);
            }
            (ty, false) if ty.is_integral() => Some(self.integer(left)?.cmp(&self.integer(right)?)),
            (ty, false) if ty.is_float() => self.float(left)?.partial_cmp(&self.float(right)?),
            _ => return self.compare_any(operator, left, right),
        };
        Ok(ordering.is_some_and(|ordering| operator.accepts(ordering)))
    }

    /// Of strings or of lists.
    fn concatenate(&mut self, left: &'a Expr, right: &'a Expr) -> Outcome<Val<'a>> {
        let (left, right) = (self.present(left)?, self.present(right)?);
        if let Some((left, right)) = left.as_str().zip(right.as_str()) {
            return self.new_string([left, right].concat());
        }
        Ok(Val::List([self.items(&left)?, self.items(&right)?].concat().into()))
    }

    /// As in CEL, either side settles the result even if the other has no value.
    #[inline(never)]
    fn logical(&mut self, decisive: bool, left: &'a Expr, right: &'a Expr) -> Outcome<bool> {
        let start = self.mark();
        let first = self.holds(left);
        if matches!(first, Ok(holds) if holds == decisive)
            || first.as_ref().is_err_and(Fault::is_interruption)
        {
            return first;
        }
        let middle = self.mark();
        let second = self.holds(right);
        if second.as_ref().is_err_and(Fault::is_interruption) {
            return second;
        }
        if matches!(second, Ok(holds) if holds == decisive) {
            self.reads.iter_mut().for_each(|reads| drop(reads.drain(start..middle)));
            return second;
        }
        // In `!has(x) || x > 0` the first side only guards the second.
        if decisive && self.reads.is_some() {
            self.pass_through(start..middle);
        }
        first.and(second)
    }

    #[inline]
    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work_left = self.work_left.saturating_sub(work);
        if self.work_left == 0 { Err(Fault::TooMuchWork) } else { Ok(()) }
    }

    #[inline]
    fn read_traced(&mut self, place: LinkedSlot<'a>, ty: &'a Type) -> Outcome<Val<'a>> {
        self.note(place, ty);
        self.read(place, ty)
    }

    #[inline]
    fn traced_field(&mut self, record: LinkedSlot<'a>, (id, position): FieldId) -> Outcome<Val<'a>> {
        self.note(record.field(position), &self.schema[id].fields[position].ty);
        self.read_field(record, (id, position))
    }

    #[inline]
    fn note(&mut self, place: LinkedSlot<'a>, ty: &'a Type) {
        /// More than a message can show.
        const MOST: usize = 256;
        if let Some(reads) = self.reads.as_mut().filter(|reads| reads.len() < MOST) {
            reads.push(Visit { place, ty, is_passed_through: false });
        }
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
