//! Expressions in CEL's syntax, for rules, formulas and conditions: parsed, then typed against the schema.

mod check;
pub mod condition;
mod lexer;
mod optimize;
mod parser;

use std::ops::Range;

pub use crate::model::expressions::*;
pub use check::{Scope, Wanted, compile};

use crate::diagnostic::{Code, Diagnostic, Span};

/// A mistake at a part of an expression's text.
#[derive(Debug)]
pub struct ExprError {
    pub code: Code,
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl ExprError {
    fn new(range: Range<usize>, message: impl Into<String>) -> Self {
        Self { code: Code::InvalidExpression, range, message: message.into(), help: None }
    }

    fn help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    /// `span` is the place of `text`, the whole expression.
    pub fn diagnose(self, text: &str, span: &Span) -> Diagnostic {
        Diagnostic::error(self.code, span.part(text, self.range), self.message).maybe_help(self.help)
    }
}
