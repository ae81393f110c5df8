//! Runs a rule, and on a failure runs it again to find the values that decided it.

use std::f64::consts::GOLDEN_RATIO;
use std::ops::Range;

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::expr::{Expr, Expression};
use datac_schema::model::{MessagePart, Rule, StructId, TableId, Type};

use super::Report;
use crate::compute::evaluator;
use crate::eval::{Evaluator, Fault, Outcome, Val, View, Visit, WORK_LIMIT, WORK_PER_ROW, element_types};
use crate::link::LinkedSlot;
use crate::rows::{for_each_record, row_key_text};

/// The label of the place where a failed rule is declared.
pub(crate) const THE_RULE: &str = "the rule";

const WORK_BEFORE_SAMPLING: usize = 1_000_000;

/// What a rule is about.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Project,
    Rows(TableId),
    /// Every value of a struct in a table's rows.
    Struct(TableId, StructId),
}

pub(super) fn check<'db>(report: &mut Report<'db>, rule: &'db Rule, subject: Subject, view: View) {
    let table = match subject {
        Subject::Project => None,
        Subject::Rows(table) | Subject::Struct(table, _) => Some(table),
    };
    let mut run = Run { evaluator: evaluator(report.db, view), report, rule, table, this: None };
    let finished = match table.filter(|_| rule.needs.uses_self) {
        Some(table) => run.on_rows(table, subject),
        None => run.bind(0),
    };
    if finished.is_err() {
        let error = Diagnostic::error(
            Code::Limit,
            rule.span.clone(),
            format!("the rule `{}` visits more than {WORK_LIMIT} values", rule.name),
        );
        report.add(error.help(
            "a search with `==`, as in `rows.exists(r, r.id == self.parent)`, is a lookup and not a scan",
        ));
    }
}

struct Run<'r, 'db> {
    report: &'r mut Report<'db>,
    evaluator: Evaluator<'db>,
    rule: &'db Rule,
    table: Option<TableId>,
    this: Option<LinkedSlot<'db>>,
}

/// Only too much work stops a rule.
struct TooMuchWork;

impl<'db> Run<'_, 'db> {
    fn on_rows(&mut self, table: TableId, subject: Subject) -> Result<(), TooMuchWork> {
        let (rows, mut is_sampled) = (self.evaluator.world.table(table), false);
        for part in &rows.parts {
            for (&index, number) in part.segment.block.rows.iter().zip(part.first_row..) {
                if self.evaluator.work_left < WORK_LIMIT - WORK_BEFORE_SAMPLING && !is_sampled {
                    is_sampled = true;
                    self.refuse_the_hopeless(table, subject, number..rows.len as u32)?;
                }
                if self.evaluator.world.ships(table, number) {
                    self.on_row(table, subject, LinkedSlot { owner: part, index })?;
                }
            }
        }
        Ok(())
    }

    /// Spares the wait for the limit, where a sample of the rows still to come shows it far out of reach.
    #[cold]
    fn refuse_the_hopeless(
        &mut self,
        table: TableId,
        subject: Subject,
        rest: Range<u32>,
    ) -> Result<(), TooMuchWork> {
        const SAMPLES: u32 = 15;
        const MARGIN: usize = 3;
        if rest.len() < 50 * SAMPLES as usize {
            return Ok(());
        }
        let (work_left, reported) = (self.evaluator.work_left, self.report.diagnostics.len());
        let mut costs = Vec::new();
        for sample in 1..=SAMPLES {
            // Steps of the golden ratio fall in with no pattern in the rows.
            let number = rest.start + ((f64::from(sample) * GOLDEN_RATIO).fract() * rest.len() as f64) as u32;
            if self.evaluator.world.ships(table, number) {
                let row = self.evaluator.world.table(table).row(number);
                self.on_row(table, subject, row)?;
            }
            costs.push(work_left.saturating_sub(std::mem::replace(&mut self.evaluator.work_left, work_left)));
        }
        self.report.diagnostics.truncate(reported);
        costs.sort_unstable();
        if costs[costs.len() / 2] * rest.len() > MARGIN * WORK_LIMIT { Err(TooMuchWork) } else { Ok(()) }
    }

    #[inline(always)]
    fn on_row(&mut self, table: TableId, subject: Subject, row: LinkedSlot<'db>) -> Result<(), TooMuchWork> {
        let (schema, mut outcome) = (self.report.schema, Ok(()));
        let Subject::Struct(_, id) = subject else { return self.on_record(row, schema[table].row) };
        for_each_record(schema, (row, schema[table].row), id, |record| {
            if outcome.is_ok() {
                outcome = self.on_record(record, id);
            }
        });
        outcome
    }

    #[inline(always)]
    fn on_record(&mut self, record: LinkedSlot<'db>, id: StructId) -> Result<(), TooMuchWork> {
        (self.this, self.evaluator.locals[0]) = (Some(record), Val::Record(record, id));
        self.evaluator.work_left = (self.evaluator.work_left + WORK_PER_ROW).min(WORK_LIMIT);
        self.bind(0)
    }

    /// Runs the rule for each element of the `for` lists from this one on.
    #[inline(always)]
    fn bind(&mut self, depth: usize) -> Result<(), TooMuchWork> {
        match self.rule.loops.get(depth) {
            Some((_, list)) => self.bind_each(list, depth),
            None => match self.evaluator.holds(&self.rule.check.root) {
                Ok(true) => Ok(()),
                outcome => self.fail(&self.rule.check, outcome.err(), depth),
            },
        }
    }

    fn bind_each(&mut self, list: &'db Expression, depth: usize) -> Result<(), TooMuchWork> {
        let collection = self
            .evaluator
            .eval(&list.root)
            .and_then(|collection| Ok((self.evaluator.len(&collection)?, collection)));
        let (len, collection) = match collection {
            Ok(collection) => collection,
            Err(fault) => return self.fail(list, Some(fault), depth),
        };
        for position in 0..len.unwrap_or(0) {
            self.evaluator.work_left = self.evaluator.work_left.checked_sub(1).ok_or(TooMuchWork)?;
            if let Ok(item) = self.evaluator.item(&collection, position) {
                self.evaluator.locals[depth + 1] = item;
                self.bind(depth + 1)?;
            }
        }
        Ok(())
    }

    /// `bound` is how many of the rule's names have values.
    #[cold]
    fn fail(
        &mut self,
        expression: &'db Expression,
        fault: Option<Fault>,
        bound: usize,
    ) -> Result<(), TooMuchWork> {
        let message = match fault {
            Some(Fault::Reported | Fault::Pending) => return Ok(()),
            Some(Fault::TooMuchWork) => return Err(TooMuchWork),
            Some(Fault::At(ref at)) => format!(
                "the rule `{}` cannot be checked: {} {}",
                self.rule.name,
                quote(&expression.text[at.0.clone()]),
                at.1
            ),
            None => self.message().unwrap_or_else(|| self.plain_message()),
        };
        let (reads, schema) = (self.trace(&expression.root, bound), self.report.schema);
        let mut error = match reads.first().map(|read| read.place).or(self.this) {
            Some(place) => self.report.error(Code::RuleFailed, place, message),
            None => Diagnostic {
                table: self.table.map(|table| schema[table].name.text.clone()),
                ..Diagnostic::error(Code::RuleFailed, self.rule.span.clone(), message)
            },
        };
        if let Some(this) = self.this {
            let row = self.evaluator.world.table(this.owner.table).row(this.row_number());
            (error.table, error.row) = (
                Some(schema[this.owner.table].name.text.clone()),
                row_key_text(schema, this.owner.table, row),
            );
        }
        for (position, read) in reads.iter().enumerate() {
            let label = self.evaluator.describe(&mut self.report.locator, read);
            let span = self.report.locator.span(read.place.written());
            error = if position == 0 { error.label(label) } else { error.related(span, label) };
        }
        if error.span != self.rule.span {
            error = error.related(self.rule.span.clone(), THE_RULE);
        }
        let is_null = matches!(&fault, Some(Fault::At(at)) if at.1 == "is null");
        let help = if is_null {
            Some("give it a value, or have the rule test it with `has(...)` first".to_owned())
        } else {
            self.rule.help.clone()
        };
        self.report.add(Diagnostic {
            severity: self.rule.severity,
            rule: Some(self.rule.name.clone()),
            help,
            ..error
        });
        Ok(())
    }

    /// The values that decided the failure, those most to blame first.
    fn trace(&mut self, expr: &'db Expr, bound: usize) -> Vec<Visit<'db>> {
        if self.this.is_none() && bound == 0 {
            self.evaluator.forget();
        }
        let bound = self.bound_places(bound);
        self.evaluator.blame(expr, self.this, bound)
    }

    /// Where the elements that the rule's names stand for are written, innermost first.
    fn bound_places(&mut self, bound: usize) -> Vec<Visit<'db>> {
        let mut places = Vec::new();
        for (depth, (_, list)) in self.rule.loops[..bound].iter().enumerate().rev() {
            match self.evaluator.locals[depth + 1].clone() {
                Val::Data(place, ty) => {
                    places.push(Visit {
                        place,
                        ty,
                        is_passed_through: !matches!(ty, Type::Link(_) | Type::List(_)),
                    });
                }
                Val::Record(..) => {}
                plain => places.extend(self.place_of(&plain, &list.root)),
            }
        }
        places
    }

    /// A plain element does not know its place, so its list is searched for it.
    fn place_of(&mut self, element: &Val<'db>, list: &'db Expr) -> Option<Visit<'db>> {
        let (place, ty, stride) = match self.evaluator.eval(list).ok()? {
            Val::Data(place, Type::List(element)) => (place, &**element, 1),
            Val::Data(place, Type::Map(key, _)) => (place, &**key, 2),
            _ => return None,
        };
        let mut places = (0..place.len()).map(|position| place.field(position * stride));
        let is_it = |place: &LinkedSlot<'db>| {
            self.evaluator
                .read(*place, ty)
                .is_ok_and(|value| value.order(element).is_some_and(|ordering| ordering.is_eq()))
        };
        places.find(is_it).map(|place| Visit { place, ty, is_passed_through: false })
    }

    /// The rule's own words. `None` if it has none, or they cannot be worked out.
    fn message(&mut self) -> Option<String> {
        let part = |part: &'db MessagePart| match part {
            MessagePart::Text(text) => Ok(text.clone()),
            MessagePart::Value(value) => {
                self.evaluator.eval(&value.root).and_then(|shown| self.evaluator.show(&shown, &value.root.ty))
            }
        };
        self.rule
            .message
            .iter()
            .map(part)
            .collect::<Outcome<String>>()
            .ok()
            .filter(|message| !message.is_empty())
    }

    fn plain_message(&mut self) -> String {
        let mut message = format!("the rule `{}` does not hold", self.rule.name);
        for (depth, (name, list)) in self.rule.loops.iter().enumerate() {
            let value = self.evaluator.locals[depth + 1].clone();
            let shown = self.evaluator.show(&value, element_types(&list.root.ty).0).unwrap_or_default();
            message += &format!("{} {name} = {shown}", if depth == 0 { " for" } else { "," });
        }
        format!(
            "{message}: {}",
            quote(&self.rule.check.text.split_whitespace().collect::<Vec<_>>().join(" "))
        )
    }
}

/// Whether an expression over one value picks it. `None` if it has no answer, which is reported.
pub(super) fn picks<'db>(
    report: &mut Report<'db>,
    evaluator: &mut Evaluator<'db>,
    expression: &'db Expression,
    this: Val<'db>,
    at: LinkedSlot<'db>,
) -> Option<bool> {
    (evaluator.locals[0], evaluator.work_left) = (this, (evaluator.work_left + WORK_PER_ROW).min(WORK_LIMIT));
    match evaluator.holds(&expression.root) {
        Ok(holds) => return Some(holds),
        Err(Fault::Reported | Fault::Pending) => {}
        Err(Fault::TooMuchWork) => report.add(Diagnostic::error(
            Code::Limit,
            expression.span.clone(),
            format!("this visits more than {WORK_LIMIT} values"),
        )),
        Err(Fault::At(fault)) => {
            let error = report.error(
                Code::RuleFailed,
                at,
                format!("{} {}", quote(&expression.text[fault.0.clone()]), fault.1),
            );
            report.add(error.related(expression.span.part(&expression.text, fault.0), "read here"));
        }
    }
    None
}
