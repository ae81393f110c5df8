//! Carries strings, buffers and the loader's own values across to C and back.

use core::ffi::{CStr, c_char, c_void};
use core::mem::MaybeUninit;

/// UTF-8 inside a pack. It need not end in NUL: print it with `%.*s`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DatacString {
    pub data: *const c_char,
    pub size: usize,
}

impl DatacString {
    pub(crate) unsafe fn as_str(self) -> Option<&'static str> {
        core::str::from_utf8(bytes(self.data.cast(), self.size)).ok()
    }
}

impl Default for DatacString {
    fn default() -> Self {
        Self { data: c"".as_ptr(), size: 0 }
    }
}

impl From<&str> for DatacString {
    /// An empty `&str` has a dangling pointer, which C may not even pass to `memcmp`.
    fn from(text: &str) -> Self {
        if text.is_empty() { Self::default() } else { Self { data: text.as_ptr().cast(), size: text.len() } }
    }
}

pub(crate) unsafe fn bytes(data: *const c_void, size: usize) -> &'static [u8] {
    elements(data.cast(), size)
}

pub(crate) unsafe fn elements<T>(first: *const T, count: usize) -> &'static [T] {
    if first.is_null() { &[] } else { core::slice::from_raw_parts(first, count) }
}

pub(crate) unsafe fn c_bytes(text: *const c_char) -> &'static [u8] {
    if text.is_null() { &[] } else { CStr::from_ptr(text).to_bytes() }
}

/// What is not UTF-8 names nothing, as the empty name does.
pub(crate) unsafe fn name(text: *const c_char) -> &'static str {
    core::str::from_utf8(c_bytes(text)).unwrap_or_default()
}

/// Fills `out`, with the empty value if nothing was found, and says whether something was.
pub(crate) unsafe fn give<T: Default>(out: *mut T, found: Option<impl Into<T>>) -> bool {
    let is_found = found.is_some();
    if !out.is_null() {
        out.write(found.map(Into::into).unwrap_or_default());
    }
    is_found
}

/// A Rust value in a struct's `opaque` words. Zeroed words hold none.
#[repr(C)]
struct Kept<T> {
    is_present: u64,
    value: MaybeUninit<T>,
}

pub(crate) fn keep<T, const WORDS: usize>(value: Option<T>) -> [MaybeUninit<u64>; WORDS] {
    const { assert!(size_of::<Kept<T>>() <= WORDS * 8 && align_of::<Kept<T>>() <= align_of::<u64>()) };
    let mut words = [MaybeUninit::new(0); WORDS];
    if let Some(value) = value {
        let kept = Kept { is_present: 1, value: MaybeUninit::new(value) };
        // SAFETY: the words are large enough and aligned, as asserted above.
        unsafe { words.as_mut_ptr().cast::<Kept<T>>().write(kept) };
    }
    words
}

/// The words must be zeros, or come from [`keep`] with the same `T`.
pub(crate) unsafe fn kept<T>(words: &[MaybeUninit<u64>]) -> Option<&T> {
    let kept = &*words.as_ptr().cast::<Kept<T>>();
    (kept.is_present == 1).then(|| kept.value.assume_init_ref())
}

pub(crate) unsafe fn kept_mut<T>(words: &mut [MaybeUninit<u64>]) -> Option<&mut T> {
    let kept = &mut *words.as_mut_ptr().cast::<Kept<T>>();
    (kept.is_present == 1).then(|| kept.value.assume_init_mut())
}
