//! Reads numbers exactly, with their units.

use datac_read::tape::Value;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::literal::{self, has_unit, parse_exact, quantity};
use datac_schema::model::{Exact, Plain, Unit};

use super::Typer;

const HUNDRED: Exact = Exact { mantissa: 1, exponent: 2 };

impl Typer<'_> {
    /// `None` for a bare number.
    #[inline]
    pub(super) fn quantity(
        &mut self,
        value: Value<'_>,
        units: &[Unit],
    ) -> Option<Result<Exact, Box<Diagnostic>>> {
        if has_unit(units, value.text()) {
            let reading = self.reading;
            let span = || reading.span(value.at());
            return Some(quantity(units, value.text(), span, |number| self.without_region(value, number)));
        }
        // A sheet holds 0.15 for the `15%` that was typed.
        let percent = units.iter().find(|unit| unit.0 == "%")?.1;
        self.reading.sheet()?.shown(value.at()).filter(|shown| shown.ends_with('%'))?;
        parse_exact(value.text()).ok()?.times(HUNDRED)?.times(percent).map(Ok)
    }

    /// A number that no field's width has rounded.
    pub(super) fn exact(&mut self, value: Value<'_>, units: &[Unit]) -> Result<Exact, Box<Diagnostic>> {
        self.quantity(value, units).unwrap_or_else(|| {
            let text = value.text().trim();
            parse_exact(self.without_region(value, text)?.as_deref().unwrap_or(text))
                .map_err(|error| Box::new(literal::diagnose(Plain::F64, text, error, self.span(value.at()))))
        })
    }

    fn without_region(&mut self, value: Value<'_>, number: &str) -> Result<Option<String>, Box<Diagnostic>> {
        match parse_exact(number).is_ok() && self.regional.is_plain_number(Plain::F64, value.kind(), number) {
            true => Ok(None),
            false => self.regional.plainly(&self.findings.path, Plain::F64, value, number),
        }
    }
}
