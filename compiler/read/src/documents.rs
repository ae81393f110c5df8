//! The interface of a format whose values nest.

use std::hash::BuildHasher;
use std::ops::Range;

use crate::{Item, ReadError, ReadResult};

/// A part of a large file is typed, checked and encoded while it stays in the processor's cache.
pub const SHORTEST_PART: usize = 384 << 10;

/// All that the compiler, `infer` and the editor know of a text format whose values nest.
pub trait Documents: Sync {
    /// Reads the whole text. It is never [`ReadOutcome::Unsure`].
    fn read(&self, text: &str, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome {
        self.read_part(text, 0..text.len(), each)
    }

    /// Reads what lies between two cut points. If any part is not [`ReadOutcome::Whole`], what all the parts
    /// handed on must be dropped, and the whole text read instead.
    fn read_part(&self, text: &str, part: Range<usize>, each: &mut dyn FnMut(Item<'_>)) -> ReadOutcome;

    /// Where the text might be cut, with its start and its end.
    fn cut_points(&self, text: &str) -> Vec<usize>;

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

/// `boundary` finds the next likely start of a row, and `is_likely` may still turn one down. A reader proves each
/// guess by ending exactly there. A cut is chosen by the row before it, so that an edit moves no cut but the nearest.
pub(crate) fn cut_points(
    text: &[u8],
    start: usize,
    boundary: impl Fn(&[u8]) -> Option<usize>,
    is_likely: impl Fn(usize) -> bool,
) -> Vec<usize> {
    /// How far past the shortest a part runs, on average.
    const SLACK: u64 = 48 << 10;
    let next =
        |at: usize| Some(at + boundary(text.get(at..)?)?).filter(|&at| at + SHORTEST_PART / 2 < text.len());
    let next_cut = |&last: &usize| {
        let mut row = next(last + SHORTEST_PART)?;
        loop {
            let end = next(row)?;
            let is_chosen = foldhash::quality::FixedState::default().hash_one(&text[row..end]) % SLACK
                < (end - row) as u64;
            if (is_chosen || end - last > 4 * SHORTEST_PART) && is_likely(end) {
                return Some(end);
            }
            row = end;
        }
    };
    std::iter::successors(Some(start), next_cut).chain([text.len()]).collect()
}
