//! Reads bytes into values with places. It knows formats and nothing of the schema.

pub mod csv;
pub mod json;
mod scan;
pub mod sparse;
pub mod tape;
pub mod text;
pub mod unreal;
pub mod workbook;
pub mod yaml;
mod yaml_plain;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use tape::{At, Value};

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
#[derive(Debug)]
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

    pub fn too_deep(at: At) -> Box<Self> {
        Self::limit(at, format!("values nest more than {MAX_DEPTH} deep"))
    }

    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help = Some(help.into());
        self
    }

    pub fn diagnose(self, span: Span) -> Diagnostic {
        Diagnostic::error(self.code, span, self.message).maybe_help(self.help)
    }
}

pub type ReadResult<T = ()> = Result<T, Box<ReadError>>;

/// Where a large file might be cut for `jobs` threads, with its start and its end. `boundary` finds the
/// next likely start of a row in some text. A reader proves each guess by ending exactly there.
pub fn cut_points(
    text: &str,
    start: usize,
    jobs: usize,
    boundary: impl Fn(&[u8]) -> Option<usize>,
) -> Vec<usize> {
    const SMALLEST_PART: usize = 512 << 10;
    /// A fast core then takes more parts than a slow one.
    const PARTS_A_THREAD: usize = 12;
    let parts = if jobs > 1 { jobs * PARTS_A_THREAD } else { 1 };
    let parts = parts.min((text.len() - start) / SMALLEST_PART).max(1);
    let guesses = (1..parts).map(|part| start + (text.len() - start) / parts * part);
    let cuts = guesses
        .filter_map(|guess| Some(guess + boundary(&text.as_bytes()[guess..])?))
        .filter(|&cut| cut < text.len());
    let mut points: Vec<usize> = std::iter::once(start).chain(cuts).collect();
    points.sort_unstable();
    points.dedup();
    points.push(text.len());
    points
}
