//! Works out the lists of a source that has `generate`.

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::expr::Expression;
use datac_schema::model::{SourceId, TargetId};

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, kept_query, query};
use crate::eval::{Evaluator, Fault, Outcome, Val, View, WORK_LIMIT, element_types};
use crate::project::schema;
use crate::tables::Generator;
use crate::typing::{SourceRows, generated_rows};

const MOST_ROWS: usize = 5_000_000;
const MOST_TEXT: usize = 256 << 20;

inventory::submit!(Generator(generated));

#[apply(query)]
fn generated(db: &dyn Db, source: SourceId) -> SourceRows {
    let schema = schema(db);
    timed(db, Stage::Compute, &schema[schema[source].table].name.text, || {
        match lists(db, source, View::Sources) {
            Ok(lists) => generated_rows(db, source, &lists),
            Err(error) => SourceRows {
                source,
                segments: Vec::new(),
                diagnostics: Vec::from_iter(error.map(|it| *it)),
                incomplete: true,
            },
        }
    })
}

/// Every target has the same rows, so no override may change what the lists hold.
#[apply(kept_query)]
pub(crate) fn check_generated(db: &dyn Db, source: SourceId, target: TargetId) -> Vec<Diagnostic> {
    let schema = schema(db);
    let [usual, own] = [View::Sources, View::Overridden(target)].map(|view| lists(db, source, view).ok());
    let message = format!("the overrides of `{}` change what `generate` makes", schema[target].name);
    let error = Diagnostic::error(Code::InvalidSetting, schema[source].span.clone(), message)
        .help("every target has the same rows: generate them all, and compute what differs");
    Vec::from_iter((usual.is_some() && usual != own).then_some(error))
}

/// It fails with no error where it reads a mistake that has been reported.
fn lists(
    db: &dyn Db,
    source: SourceId,
    view: View,
) -> Result<Vec<Vec<Option<String>>>, Option<Box<Diagnostic>>> {
    let (source, mut evaluator) = (&schema(db)[source], super::evaluator(db, view));
    let too_large = |what: String| {
        let error =
            Diagnostic::error(Code::Limit, source.span.clone(), format!("`generate` would make {what}"));
        Some(Box::new(error.help("several lists give every combination of their values")))
    };
    let (mut lists, mut rows) = (Vec::new(), 1_usize);
    for (_, expression) in &source.generate {
        evaluator.forget();
        let list =
            evaluator.eval(&expression.root).and_then(|list| Ok((evaluator.len(&list)?.unwrap_or(0), list)));
        let (len, list) = list.map_err(|fault| refusal(expression, fault))?;
        rows = rows.saturating_mul(len);
        lists.push((expression, list, len));
    }
    if rows > MOST_ROWS {
        return Err(too_large(format!("more than {MOST_ROWS} rows")));
    }
    let (mut texts, mut bytes) = (Vec::new(), 0);
    for (expression, list, len) in lists.into_iter().filter(|_| rows > 0) {
        let mut values = Vec::new();
        for position in 0..len {
            let value =
                text_of(&mut evaluator, expression, &list, position).map_err(|it| refusal(expression, it))?;
            bytes += value.as_ref().map_or(0, String::len) * (rows / len);
            if bytes > MOST_TEXT {
                return Err(too_large(format!("more than {} MiB of text", MOST_TEXT >> 20)));
            }
            values.push(value);
        }
        texts.push(values);
    }
    Ok(if rows == 0 { vec![Vec::new()] } else { texts })
}

fn text_of<'a>(
    evaluator: &mut Evaluator<'a>,
    expression: &Expression,
    list: &Val<'a>,
    position: usize,
) -> Outcome<Option<String>> {
    match evaluator.item(list, position)? {
        Val::Null => Ok(None),
        value => evaluator.show(&value, element_types(&expression.root.ty).0).map(Some),
    }
}

fn refusal(expression: &Expression, fault: Fault) -> Option<Box<Diagnostic>> {
    Some(Box::new(match fault {
        Fault::Reported | Fault::Pending => return None,
        Fault::TooMuchWork => Diagnostic::error(
            Code::Limit,
            expression.span.clone(),
            format!("this list visits more than {WORK_LIMIT} values"),
        ),
        Fault::At(at) => {
            let message =
                format!("the rows cannot be generated: {} {}", quote(&expression.text[at.0.clone()]), at.1);
            Diagnostic::error(Code::ComputeFailed, expression.span.part(&expression.text, at.0), message)
        }
    }))
}
