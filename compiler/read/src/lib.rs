//! Reads bytes into values with places. It knows formats and nothing of the schema.

mod place;
mod scan;

pub mod tape;
pub mod text;

mod documents;

pub mod csv;
pub mod yaml;
pub mod yarn;

pub mod json;
pub mod sparse;

pub mod unreal;
pub mod workbook;

mod formats;

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
pub use documents::{Documents, ReadOutcome, SHORTEST_PART, Syntax};
pub use formats::Reader;
pub use place::{At, Position};
pub use scan::split;
use tape::Value;

/// Values nest no deeper, so every later stage may recurse over them.
pub const MAX_DEPTH: usize = 128;

/// What a reader hands on. The elements of a file's top list come one at a time where that is possible,
/// so that a large table is never in memory as a tree.
#[derive(Clone, Copy)]
pub enum Item<'t> {
    Element(Value<'t>),
    Document(Value<'t>),
}

/// Why the rest of a file cannot be read.
#[derive(Clone, Debug)]
pub struct ReadError {
    pub code: Code,
    pub at: At,
    pub message: String,
    pub help: Option<String>,
}

impl ReadError {
    pub fn syntax(at: At, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { code: Code::Syntax, at, message: message.into(), help: None })
    }

    pub fn limit(at: At, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { code: Code::Limit, ..*Self::syntax(at, message) })
    }

    pub(crate) fn too_deep(at: At) -> Box<Self> {
        Self::limit(at, format!("values nest more than {MAX_DEPTH} deep"))
    }

    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    /// For an error in a text, or about a whole file.
    pub fn in_file(self, file: &Arc<str>) -> Diagnostic {
        let span = self.at.span(file, None);
        self.diagnose(span)
    }

    pub fn diagnose(self, span: Span) -> Diagnostic {
        Diagnostic::error(self.code, span, self.message).maybe_help(self.help)
    }
}

pub type ReadResult<T = ()> = Result<T, Box<ReadError>>;
