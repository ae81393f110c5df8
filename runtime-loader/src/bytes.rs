//! Bounds-checked little-endian reads. A read outside the bytes gives zero or nothing.

use crate::format::archive::section;

#[inline]
pub(crate) fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    slice(bytes, at, N).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

#[inline]
pub(crate) fn u16_at(bytes: &[u8], at: usize) -> u16 {
    u16::from_le_bytes(array(bytes, at))
}

#[inline]
pub(crate) fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(array(bytes, at))
}

#[inline]
pub(crate) fn usize_at(bytes: &[u8], at: usize) -> usize {
    u32_at(bytes, at) as usize
}

#[inline]
pub(crate) fn u64_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_le_bytes(array(bytes, at))
}

#[inline]
pub(crate) fn slice(bytes: &[u8], at: usize, len: usize) -> Option<&[u8]> {
    bytes.get(at..at.checked_add(len)?)
}

/// The bytes named by the (offset, length) pair at `at` in a table's data.
#[inline]
pub(crate) fn pooled(data: &[u8], at: usize) -> &[u8] {
    let pair = u64_at(data, at);
    slice(data, pair as u32 as usize, (pair >> 32) as usize).unwrap_or_default()
}

/// Most keys are two words that overlap, which spares a call.
#[inline(always)]
pub(crate) fn are_equal(one: &[u8], other: &[u8]) -> bool {
    match one.len() {
        len @ 8..=16 if other.len() == len => {
            (u64_at(one, 0) ^ u64_at(other, 0)) | (u64_at(one, len - 8) ^ u64_at(other, len - 8)) == 0
        }
        _ => one == other,
    }
}

#[inline]
pub(crate) fn utf8(bytes: &[u8]) -> &str {
    core::str::from_utf8(bytes).unwrap_or_default()
}

/// As `utf8(pooled(data, at))`, but faster for a short string.
///
/// Checking an aligned window of one size around it takes the same few branches every time, where the
/// string alone is checked byte by byte. Its neighbours in the pool are nearly always text too.
#[inline]
pub(crate) fn pooled_str(data: &[u8], at: usize) -> &str {
    const WINDOW: usize = 32;
    let bytes = pooled(data, at);
    let lead = bytes.as_ptr().addr() % 8;
    if lead + bytes.len() <= WINDOW
        && let Some(window) = slice(data, usize_at(data, at).wrapping_sub(lead), WINDOW)
        && let Ok(window) = core::str::from_utf8(window)
        && let Some(text) = window.get(lead..lead + bytes.len())
    {
        return text;
    }
    utf8(bytes)
}

/// A struct inside an rkyv archive.
#[derive(Clone, Copy, Default)]
pub(crate) struct Archived<'a> {
    pub(crate) archive: &'a [u8],
    pub(crate) at: usize,
}

impl<'a> Archived<'a> {
    #[inline]
    pub(crate) fn u32(self, field: usize) -> u32 {
        u32_at(self.archive, self.at.wrapping_add(field))
    }

    #[inline]
    pub(crate) fn usize(self, field: usize) -> usize {
        self.u32(field) as usize
    }

    #[inline]
    pub(crate) fn u64(self, field: usize) -> u64 {
        u64_at(self.archive, self.at.wrapping_add(field))
    }

    /// An archived `Vec` is an offset from its own position and a count. One that does not fit is empty.
    #[inline]
    pub(crate) fn vec(self, field: usize, stride: usize) -> ArchivedVec<'a> {
        let pair = self.u64(field);
        let at = self.at.wrapping_add(field).wrapping_add(pair as i32 as usize);
        let len = (pair >> 32) as usize;
        let fits = len.checked_mul(stride).and_then(|size| slice(self.archive, at, size)).is_some();
        ArchivedVec { archive: self.archive, at, len: if fits { len } else { 0 }, stride }
    }

    /// As [`vec`](Self::vec), for callers that run seldom and should be small.
    #[inline(never)]
    pub(crate) fn list(self, field: usize, stride: usize) -> ArchivedVec<'a> {
        self.vec(field, stride)
    }

    /// Out of line, since it has many callers and none is in a lookup's inner loop.
    #[inline(never)]
    pub(crate) fn bytes(self, field: usize) -> &'a [u8] {
        self.vec(field, 1).as_bytes()
    }

    pub(crate) fn str(self, field: usize) -> &'a str {
        utf8(self.bytes(field))
    }

    /// The bytes with this tag in a list of sections. They are empty if it has none.
    pub(crate) fn section(self, field: usize, tag: u32) -> &'a [u8] {
        let found = self.list(field, section::SIZE).iter().find(|entry| entry.u32(section::TAG) == tag);
        found.map_or(&[], |entry| entry.bytes(section::BYTES))
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct ArchivedVec<'a> {
    archive: &'a [u8],
    at: usize,
    pub(crate) len: usize,
    stride: usize,
}

impl<'a> ArchivedVec<'a> {
    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<Archived<'a>> {
        (index < self.len).then(|| Archived { archive: self.archive, at: self.at + index * self.stride })
    }

    /// A missing element reads as zeros, like any other damage.
    #[inline]
    pub(crate) fn get_or_blank(self, index: usize) -> Archived<'a> {
        self.get(index).unwrap_or_default()
    }

    pub(crate) fn iter(self) -> impl ExactSizeIterator<Item = Archived<'a>> + Clone {
        (0..self.len).map(move |index| self.get_or_blank(index))
    }

    #[inline]
    pub(crate) fn as_bytes(self) -> &'a [u8] {
        slice(self.archive, self.at, self.len * self.stride).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_changes_no_string() {
        let mut data = [0xff; 96];
        let text = "plain words, épée and 火 and then some more plain words";
        data[20..][..text.len()].copy_from_slice(text.as_bytes());
        for (start, len) in (0..100u32).flat_map(|start| (0..40u32).map(move |len| (start, len))) {
            data[..4].copy_from_slice(&start.to_le_bytes());
            data[4..8].copy_from_slice(&len.to_le_bytes());
            assert_eq!(pooled_str(&data, 0), utf8(pooled(&data, 0)), "{len} bytes at {start}");
        }
    }
}
