//! Looks at sixteen bytes at once. Values are short, so this beats `memchr`, which is a call for each.

use wide::u8x16;

/// Some bytes of a text. Its questions give one bit for each of them, the first byte lowest.
#[derive(Clone, Copy)]
pub(super) struct Window(u8x16);

impl Window {
    pub(super) const LEN: usize = 16;

    /// What lies past the end reads as line breaks.
    #[inline(always)]
    pub(super) fn at(bytes: &[u8], at: usize) -> Self {
        let rest = bytes.get(at..).unwrap_or_default();
        Self(u8x16::from_array(rest.first_chunk().copied().unwrap_or_else(|| padded(rest))))
    }

    #[inline(always)]
    pub(super) fn four_at(bytes: &[u8], at: usize) -> [Self; 4] {
        match bytes.get(at..).and_then(|rest| rest.as_chunks().0.first_chunk()) {
            Some(windows) => windows.map(|window| Self(u8x16::from_array(window))),
            None => [0, 1, 2, 3].map(|window| Self::at(bytes, at + window * Self::LEN)),
        }
    }

    #[inline(always)]
    pub(super) fn any_of<const N: usize>(self, bytes: [u8; N]) -> u32 {
        let add = |found: u8x16, byte| found | self.0.simd_eq(u8x16::splat(byte));
        bytes.into_iter().fold(u8x16::splat(0), add).to_bitmask()
    }

    #[inline(always)]
    pub(super) fn non_digits(self) -> u32 {
        let digits = self.0 - u8x16::splat(b'0');
        digits.max(u8x16::splat(10)).simd_eq(digits).to_bitmask()
    }

    #[inline(always)]
    pub(super) fn controls(self) -> u32 {
        self.0.min(u8x16::splat(b' ' - 1)).simd_eq(self.0).to_bitmask()
    }
}

#[cold]
fn padded(rest: &[u8]) -> [u8; Window::LEN] {
    std::array::from_fn(|position| rest.get(position).copied().unwrap_or(b'\n'))
}

/// The first byte from `at` on that `stops` picks, or the end. It must pick line breaks.
#[inline(always)]
pub(super) fn first(bytes: &[u8], mut at: usize, stops: impl Fn(Window) -> u32) -> usize {
    loop {
        match stops(Window::at(bytes, at)) {
            0 => at += Window::LEN,
            found => return at + found.trailing_zeros() as usize,
        }
    }
}

/// The pieces of a text between an ASCII separator, and how many there are.
#[inline(always)]
pub fn split(text: &str, separator: u8) -> (usize, impl Iterator<Item = &str>) {
    let marks_at = move |at: usize| {
        let bytes = text.as_bytes()[at..].iter().take(64);
        bytes.rev().fold(0_u64, |marks, &byte| marks << 1 | u64::from(byte == separator))
    };
    let (mut from, mut marks, mut start) = (0, marks_at(0), 0);
    let later = text.as_bytes().iter().skip(64).filter(|&&byte| byte == separator).count();
    let count = marks.count_ones() as usize + later + 1;
    let next = move |_| {
        while marks == 0 && from + 64 < text.len() {
            from += 64;
            marks = marks_at(from);
        }
        let end = (from + marks.trailing_zeros() as usize).min(text.len());
        marks &= marks.wrapping_sub(1);
        &text[std::mem::replace(&mut start, end + 1)..end]
    };
    (count, (0..count).map(next))
}
