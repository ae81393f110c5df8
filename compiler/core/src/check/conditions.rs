//! Checks the values whose text names other things: each `condition`, `variable` and `path`.

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::expr::condition::compile_condition;
use datac_schema::model::Type;
use datac_schema::path::Path;
use datac_schema::suggest::hint;

use super::Report;
use super::links::{Explainer, Problem};
use crate::compute::evaluator;
use crate::eval::{Evaluator, View, WORK_LIMIT};
use crate::link::{Linked, LinkedSlot, Referent};
use crate::rows::{Edition, KeyBytes, for_each_value};

pub(super) fn check<'db>(report: &mut Report<'db>, Edition { table, overrides }: Edition, rows: &'db Linked) {
    let schema = report.schema;
    let has_any = schema.has_type(table, |ty| matches!(ty, Type::Condition | Type::Variable | Type::Path));
    let evaluator = evaluator(report.db, View::with(overrides));
    let mut checker = Checker { evaluator, explainer: Explainer::new(report.db), report };
    for row in rows.rows().take_while(|_| has_any) {
        for_each_value(schema, row, schema[table].row, &mut |value, ty, _| {
            match ty {
                Type::Condition => checker.condition(value),
                Type::Variable => checker.variable(value),
                Type::Path => checker.path(value),
                _ => {}
            }
            true
        });
    }
}

struct Checker<'a, 'db> {
    report: &'a mut Report<'db>,
    evaluator: Evaluator<'db>,
    explainer: Explainer<'db>,
}

impl<'db> Checker<'_, 'db> {
    fn fail(
        &mut self,
        code: Code,
        value: LinkedSlot<'db>,
        part: std::ops::Range<usize>,
        message: String,
        help: Option<String>,
    ) {
        let error = self.report.error(code, value, message).maybe_help(help);
        let (span, row) = match self.report.locator.default_span(value.written()) {
            Some(default) => (default, None),
            None => (error.span.clone(), error.row.clone()),
        };
        self.report.add(Diagnostic { span: span.part(value.as_typed().str(), part), row, ..error });
    }

    fn condition(&mut self, value: LinkedSlot<'db>) {
        match compile_condition(self.report.schema, value.as_typed().str()) {
            Ok(_)
                if value.str() != value.as_typed().str()
                    && compile_condition(self.report.schema, value.str()).is_err() =>
            {
                let message =
                    "this names a row by an earlier key, and its new key cannot stand in that place"
                        .to_owned();
                let help = Some("write the new key in quotes, as in `bag['key']`".to_owned());
                self.fail(Code::RenamedRow, value, 0..value.as_typed().str().len(), message, help)
            }
            Ok(condition) => {
                condition.keys.into_iter().for_each(|key| self.key(value, key.link, &key.text, key.range))
            }
            Err(errors) => errors
                .into_iter()
                .for_each(|error| self.fail(error.code, value, error.range, error.message, error.help)),
        }
    }

    fn key(
        &mut self,
        value: LinkedSlot<'db>,
        link: datac_schema::model::LinkId,
        text: &str,
        part: std::ops::Range<usize>,
    ) {
        let problem =
            self.explainer.problem(link, self.evaluator.linker.find(link, text), || text.to_owned());
        self.refuse(value, part, problem);
    }

    fn path(&mut self, value: LinkedSlot<'db>) {
        let named = Path::parse(self.report.schema, value.as_typed().str()).and_then(|path| {
            let target = self.evaluator.linker.row_of(&path);
            if let Some(key) = &path.key {
                let problem = self.explainer.row_problem(&[path.table], target, &key.text);
                self.refuse(value, key.range.clone(), problem);
            }
            let Referent::Row(_, row) = target else { return Ok(()) };
            self.evaluator.work_left = WORK_LIMIT;
            // A value on the way that has a mistake is reported where it is.
            self.evaluator.within(&path, row).map_or(Ok(()), |named| named.map(drop))
        });
        if let Err(error) = named {
            self.fail(Code::UnknownReference, value, error.range, error.message, error.help);
        }
    }

    fn refuse(&mut self, value: LinkedSlot<'db>, part: std::ops::Range<usize>, problem: Option<Problem>) {
        if let Some(problem) = problem {
            self.fail(problem.code, value, part, problem.message, problem.help);
            if let Some(found) = self.report.diagnostics.last_mut() {
                found.severity = problem.severity;
            }
        }
    }

    fn variable(&mut self, value: LinkedSlot<'db>) {
        let (schema, text) = (self.report.schema, value.as_typed().str());
        let Some((variable, key)) = schema.named_variable(text) else {
            let help = hint(
                text.split('.').next().unwrap_or(text),
                schema.variables.iter().map(|variable| variable.name.text.as_str()),
            );
            let help = help.or_else(|| Some("declare it under `variables` in the project".to_owned()));
            return self.fail(
                Code::UnknownVariable,
                value,
                0..text.len(),
                format!("no variable {}", quote(text)),
                help,
            );
        };
        let Some(key) = key else { return };
        let part = text.len() - key.len()..text.len();
        match &variable.ty {
            Type::Invalid => {}
            Type::Map(key_type, _) if let Type::Link(link) = **key_type => self.key(value, link, key, part),
            Type::Map(key_type, _)
                if KeyBytes::parse(schema, std::slice::from_ref(key_type), key).is_some() => {}
            _ => self.fail(
                Code::UnknownVariable,
                value,
                part,
                format!("`{}` has no entry {}", variable.name, quote(key)),
                None,
            ),
        }
    }
}
