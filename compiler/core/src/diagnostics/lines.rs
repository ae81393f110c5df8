//! Finds the line and column of an offset, quickly even in a file that is one long line.

use std::ops::Range;

/// Characters are counted ahead at every multiple of this many bytes.
const STRIDE: usize = 256;

#[derive(Default)]
pub struct Lines {
    pub text: String,
    /// The offset of each line break.
    breaks: Vec<usize>,
    characters_before: Vec<usize>,
}

fn characters_in(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

impl Lines {
    pub fn new(text: String) -> Self {
        let counts = text.as_bytes().chunks(STRIDE).scan(0, |count, block| {
            *count += characters_in(block);
            Some(*count)
        });
        Self {
            breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            characters_before: std::iter::once(0).chain(counts).collect(),
            text,
        }
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_of(offset);
        (line + 1, self.characters_to(offset) - self.characters_to(self.line(line).start) + 1)
    }

    /// From 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset)
    }

    /// Without its line break. A line past the last is empty.
    pub fn line(&self, line: usize) -> Range<usize> {
        let start = line
            .checked_sub(1)
            .map_or(0, |before| self.breaks.get(before).map_or(self.text.len(), |at| at + 1));
        start..self.breaks.get(line).copied().unwrap_or(self.text.len())
    }

    fn characters_to(&self, offset: usize) -> usize {
        let counted = self.characters_before.get(offset / STRIDE).copied().unwrap_or(0);
        counted + characters_in(&self.text.as_bytes()[offset - offset % STRIDE..offset])
    }
}
