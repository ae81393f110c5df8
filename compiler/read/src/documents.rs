//! The interface of a format whose values nest.

use std::ops::Range;

use crate::{Item, ReadError, ReadResult};

/// All that the compiler, `infer` and the editor know of a text format whose values nest.
pub trait Documents: Sync {
    /// Reads the whole text. It is never [`ReadOutcome::Unsure`].
    fn read(&self, text: &str, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        self.read_part(text, 0..text.len(), each)
    }

    /// Reads what lies between two cut points. If any part is not [`ReadOutcome::Whole`], what all the parts
    /// handed on must be dropped, and the whole text read instead.
    fn read_part(&self, text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome;

    /// Where the text might be cut for `jobs` threads, with its start and its end.
    fn cut_points(&self, text: &str, jobs: usize) -> Vec<usize>;

    fn syntax(&self) -> Syntax;

    /// Whether each line is a row that can be read alone.
    fn has_row_per_line(&self) -> bool {
        false
    }
}

/// How values are written, for a tool that completes or rewrites one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Json,
    Cell,
    /// Not as values at all.
    Script,
}

/// How the reading of a text, or of a part of one, went.
pub enum ReadOutcome {
    /// It ended where it was meant to, perhaps having passed over some bad lines.
    Whole(Vec<ReadError>),
    /// It has to be read another way.
    Unsure,
    Failed(ReadError),
}

impl ReadOutcome {
    pub fn errors(self) -> Vec<ReadError> {
        match self {
            Self::Whole(errors) => errors,
            Self::Failed(error) => vec![error],
            Self::Unsure => Vec::new(),
        }
    }
}

impl From<ReadResult<bool>> for ReadOutcome {
    fn from(is_whole: ReadResult<bool>) -> Self {
        match is_whole {
            Ok(true) => Self::Whole(Vec::new()),
            Ok(false) => Self::Unsure,
            Err(error) => Self::Failed(*error),
        }
    }
}

/// `boundary` finds the next likely start of a row. A reader proves each guess by ending exactly there.
pub(crate) fn cut_points(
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
