//! Compares a formula's value with the one that a source holds for it, as a workbook with its own formula does.

use datac_schema::diagnostic::{Code, quote};
use datac_schema::expr::{Expression, Ty};
use datac_schema::model::{FieldId, Plain, Schema, Type};

use super::solver::Solver;
use crate::eval::{Cell, Fault, Outcome, Val};
use crate::link::LinkedSlot;
use crate::rows::State;

impl<'a> Solver<'a> {
    pub(super) fn compare(&mut self, cell: Cell<'a>, given: LinkedSlot<'a>) {
        let schema = self.schema;
        let field = &schema[cell.field.0].fields[cell.field.1];
        // A value cannot know what the layers above it change.
        let is_for_this_edition = given.owner.segment.layer_of(schema, given.index) == self.top_layer;
        let Some(expression) = field.expression().filter(|_| is_for_this_edition) else { return };
        if let Ok(Some((given, computed))) = self.disagreement(cell, given, expression) {
            let message = format!(
                "`{}` is given as {}, but its formula gives {}",
                field.name,
                quote(&given),
                quote(&computed)
            );
            let error = self.explained(cell, expression, Code::ComputedMismatch, message);
            let help =
                "correct it or leave it out; with `overridable: true` on the field, a given value wins";
            self.report(cell.place(), error.related(expression.span.clone(), "the formula").help(help));
        }
    }

    /// Both values in words, if they differ.
    fn disagreement(
        &mut self,
        cell: Cell<'a>,
        given: LinkedSlot<'a>,
        expression: &Expression,
    ) -> Outcome<Option<(String, String)>> {
        let ty = &self.schema[cell.field.0].fields[cell.field.1].ty;
        let (computed, shown_as) =
            (self.evaluator.read_field(cell.record, cell.field)?, Ty::of(self.schema, ty));
        let (written, is_same) = if given.state() == State::Claimed {
            (given.str().to_owned(), false)
        } else {
            let value = self.evaluator.read(given, ty)?;
            (self.evaluator.show(&value, &shown_as)?, self.evaluator.equal(&value, &computed)?)
        };
        let shown = self.evaluator.show(&computed, &shown_as)?;
        let is_same = match (ty.present(), &computed) {
            (_, Val::Null) => is_same,
            (Type::Plain(Plain::F32 | Plain::F64 | Plain::Fixed), _) if given.state() != State::Null => {
                let [claimed, exact] =
                    [&written, &shown].map(|text| text.parse::<f64>().map_err(|_| Fault::Reported));
                let (claimed, exact) = (claimed?, exact?);
                let decimals = written.split_once('.').map_or(0, |parts| parts.1.len());
                let last_digit =
                    if given.state() == State::Claimed { libm::pow(0.1, decimals as f64) } else { 0.0 };
                (claimed - exact).abs()
                    <= last_digit / 2.0 + exact.abs() * precision(self.schema, cell.field, expression)
            }
            (Type::Link(_), _) => is_same || written == shown,
            _ => is_same,
        };
        Ok((!is_same).then_some((written, shown)))
    }
}

/// How far apart, as a share, two right answers may be. A sheet works in `f64`, whatever the fields are.
fn precision(schema: &Schema, field: FieldId, expression: &Expression) -> f64 {
    let read = expression.root.fields_read().map(|read| read.1);
    let is_narrow =
        |(id, at): FieldId| matches!(schema[id].fields[at].ty.leaf(), Type::Plain(Plain::F32 | Plain::Fixed));
    if read.chain([field]).any(is_narrow) { 4.0 * f64::from(f32::EPSILON) } else { 1e-13 }
}
