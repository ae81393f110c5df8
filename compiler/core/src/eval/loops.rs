//! Comprehensions, and what is kept from one row to the next.

use std::rc::Rc;

use datac_schema::expr::{Expr, Loop, LoopKind, Probe};
use foldhash::HashMap;

use super::{Evaluator, Fault, Outcome, Val};

/// Keeping an element costs more than visiting one, and this bounds a rule's memory.
pub(super) const WORK_TO_KEEP: usize = 4;
/// A shorter list is quicker to scan than to look things up in.
const WORTH_A_LOOKUP: usize = 8;

#[derive(Clone, Default)]
pub(super) enum Remembered<'a> {
    #[default]
    Empty,
    Value(Outcome<Val<'a>>),
    Lookup(Rc<Lookup>),
}

/// The positions of a list's elements by some key.
#[derive(Default)]
pub(super) struct Lookup {
    by_key: HashMap<Vec<u8>, Rc<Vec<usize>>>,
    /// Elements whose key has no value. They are always tried, so that they fail or wait as in a scan.
    keyless: Vec<usize>,
}

impl<'a> Evaluator<'a> {
    fn cache(&mut self, cache: usize) -> &mut Remembered<'a> {
        if self.caches.len() <= cache {
            self.caches.resize(cache + 1, Remembered::Empty);
        }
        &mut self.caches[cache]
    }

    #[inline]
    pub(super) fn cached(&mut self, cache: usize, expr: &'a Expr) -> Outcome<Val<'a>> {
        if let Remembered::Value(known) = self.cache(cache) {
            return known.clone();
        }
        let value = self.eval(expr);
        if !matches!(value, Err(Fault::Pending)) {
            *self.cache(cache) = Remembered::Value(value.clone());
        }
        value
    }

    /// A list's elements or a map's keys.
    pub fn items(&mut self, collection: &Val<'a>) -> Outcome<Vec<Val<'a>>> {
        let len = self.len(collection)?.unwrap_or(0);
        self.spend(len * WORK_TO_KEEP)?;
        (0..len).map(|position| self.item(collection, position)).collect()
    }

    pub(super) fn comprehension(&mut self, expr: &'a Expr, bound: &'a Loop) -> Outcome<Val<'a>> {
        let start = self.mark();
        let collection = self.present(&expr.operands[0])?;
        let (len, after_collection) = (self.len(&collection)?.unwrap_or(0), self.mark());
        let candidates = bound
            .probe
            .as_deref()
            .filter(|_| len >= WORTH_A_LOOKUP)
            .and_then(|probe| self.candidates(probe, bound.local, &collection, len));
        // A loop inside another's search value may use the same locals.
        let outer = [bound.local, bound.local + usize::from(bound.has_two_locals)]
            .map(|local| (local, self.locals[local].clone()));
        let before_elements = self.mark();
        let result = match candidates {
            Some(positions) => self.run(expr, bound, &collection, positions.iter().copied()),
            None => self.run(expr, bound, &collection, 0..len),
        };
        outer.into_iter().for_each(|(local, value)| self.locals[local] = value);
        self.pass_through(start..if self.mark() > before_elements { after_collection } else { start });
        result
    }

    fn run(
        &mut self,
        expr: &'a Expr,
        bound: &Loop,
        collection: &Val<'a>,
        positions: impl Iterator<Item = usize>,
    ) -> Outcome<Val<'a>> {
        let (mut kept, mut keys, mut first_fault) = (Vec::new(), Vec::new(), None);
        let (start, test) = (
            self.mark(),
            (!matches!(bound.kind, LoopKind::Map | LoopKind::SortBy) || expr.operands.len() == 3)
                .then(|| &expr.operands[1]),
        );
        for position in positions {
            self.spend(1)?;
            let mark = self.mark();
            let passes = self
                .bind(bound, collection, position)
                .and_then(|()| test.map_or(Ok(true), |test| self.holds(test)));
            match (bound.kind, passes) {
                (LoopKind::All, Ok(false)) | (LoopKind::Exists, Ok(true)) => {
                    self.reads.iter_mut().for_each(|reads| drop(reads.drain(start..mark)));
                    return Ok(Val::Bool(bound.kind == LoopKind::Exists));
                }
                (LoopKind::All | LoopKind::Exists, Err(fault @ (Fault::Reported | Fault::At(_))))
                    if first_fault.is_none() =>
                {
                    first_fault = Some(fault)
                }
                (LoopKind::All | LoopKind::Exists, Ok(_) | Err(Fault::Reported | Fault::At(_)))
                | (_, Ok(false)) => self.rewind(mark),
                // It goes on, to ask for all that it needs at once.
                (LoopKind::Filter | LoopKind::Map | LoopKind::ExistsOne, Err(Fault::Pending)) => {
                    first_fault = Some(Fault::Pending)
                }
                (_, Err(fault)) => return Err(fault),
                (LoopKind::Find, Ok(true)) => {
                    return Ok(self.locals[bound.local + usize::from(bound.has_two_locals)].clone());
                }
                (kind, Ok(true)) => {
                    self.spend(WORK_TO_KEEP)?;
                    if kind != LoopKind::Map {
                        kept.push(self.locals[bound.local + usize::from(bound.has_two_locals)].clone());
                    }
                    let body = &expr.operands[expr.operands.len() - 1];
                    let outcome = match kind {
                        LoopKind::Map => self.eval(body).map(|value| kept.push(value)),
                        LoopKind::SortBy => self.present(body).map(|key| keys.push(key)),
                        _ => Ok(()),
                    };
                    match outcome {
                        Err(Fault::Pending) => first_fault = Some(Fault::Pending),
                        outcome => outcome?,
                    }
                }
            }
        }
        first_fault.map_or(Ok(()), Err)?;
        Ok(match bound.kind {
            LoopKind::All | LoopKind::Exists => Val::Bool(bound.kind == LoopKind::All),
            LoopKind::ExistsOne => Val::Bool(kept.len() == 1),
            LoopKind::Find => Val::Null,
            LoopKind::Filter | LoopKind::Map => Val::List(kept.into()),
            LoopKind::SortBy => self.sorted(&kept, &keys)?,
        })
    }

    /// Items with equal keys keep their order.
    pub(super) fn sorted(&mut self, items: &[Val<'a>], keys: &[Val<'a>]) -> Outcome<Val<'a>> {
        self.spend(items.len() * items.len().max(1).ilog2() as usize)?;
        let mut order = Vec::from_iter(0..items.len());
        order.sort_by(|&a, &b| keys[a].order(&keys[b]).unwrap_or(std::cmp::Ordering::Equal));
        Ok(Val::List(order.into_iter().map(|position| items[position].clone()).collect()))
    }

    #[inline]
    fn bind(&mut self, bound: &Loop, collection: &Val<'a>, position: usize) -> Outcome<()> {
        let mark = self.mark();
        let item = self.item(collection, position)?;
        if matches!(item, Val::Record(..) | Val::Data(_, datac_schema::model::Type::Union(_))) {
            self.pass_through(mark..self.mark());
        }
        if !bound.has_two_locals {
            self.locals[bound.local] = item;
            return Ok(());
        }
        (self.locals[bound.local], self.locals[bound.local + 1]) =
            match self.entry_value(collection, position)? {
                Some(value) => (item, value),
                None => (Val::Int(position as i128), item),
            };
        Ok(())
    }

    /// The positions that can matter, in order. `None` if the wanted value has no value, so that all do.
    fn candidates(
        &mut self,
        probe: &'a Probe,
        local: usize,
        collection: &Val<'a>,
        len: usize,
    ) -> Option<Rc<Vec<usize>>> {
        // The scan asks for what it turns out to need.
        let awaited = self.awaited.len();
        let wanted = self.eval(&probe.wanted).and_then(|wanted| self.rough_identity(&wanted));
        self.awaited.truncate(awaited);
        let wanted = wanted.ok()?;
        let lookup = match self.cache(probe.cache).clone() {
            Remembered::Lookup(lookup) => lookup,
            _ => {
                let (reads, outer, mut lookup) =
                    (self.reads.take(), self.locals[local].clone(), Lookup::default());
                // Building it takes time in step with the list, so it does not count as the rule's work.
                self.work_left += len * WORK_TO_KEEP;
                for position in 0..len {
                    let key = self.item(collection, position).and_then(|item| {
                        self.locals[local] = item;
                        self.eval(&probe.key).and_then(|key| self.rough_identity(&key))
                    });
                    key.map_or(&mut lookup.keyless, |key| {
                        Rc::make_mut(lookup.by_key.entry(key).or_default())
                    })
                    .push(position);
                }
                (self.reads, self.locals[local]) = (reads, outer);
                self.awaited.truncate(awaited);
                let lookup = Rc::new(lookup);
                *self.cache(probe.cache) = Remembered::Lookup(lookup.clone());
                lookup
            }
        };
        let mut positions = lookup.by_key.get(&wanted).cloned().unwrap_or_default();
        if !lookup.keyless.is_empty() {
            Rc::make_mut(&mut positions).extend(&lookup.keyless);
            Rc::make_mut(&mut positions).sort_unstable();
        }
        Some(positions)
    }
}
