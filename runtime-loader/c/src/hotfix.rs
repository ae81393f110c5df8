//! Verifying a hotfix patch, and applying its parts into the caller's buffers.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use datac_loader::PackSet;
use datac_loader::hotfix::{Error, Part, Patch, PublicKey};

use crate::boundary::{self, bytes, elements, give, keep, kept};
use crate::status::{DATAC_BAD_ARGUMENT, DATAC_OK, DatacStatus, patch_status, status_of};

/// An Ed25519 public key, in the encoding of RFC 8032. You may fill it yourself.
#[repr(C)]
#[derive(Default)]
pub struct DatacPublicKey {
    pub bytes: [u8; 32],
}

/// A patch whose signature has been checked. It and its parts point into the patch's bytes.
#[repr(C)]
pub struct DatacPatch {
    /// The position among the keys of the highest that signed. To retire the lower ones, remember it
    /// and pass only the keys from there on.
    pub rank: usize,
    opaque: [MaybeUninit<u64>; 24],
}

/// What turns one file of the old build into that of the new.
#[repr(C)]
pub struct DatacPatchPart {
    pub result_size: usize,
    /// What `datac_patch_apply` needs: room for the result, and a little to work in.
    pub buffer_size: usize,
    /// The old build has no such pack, so the part applies to no bytes.
    pub is_new: bool,
    opaque: [MaybeUninit<u64>; 20],
}

impl From<PublicKey> for DatacPublicKey {
    fn from(key: PublicKey) -> Self {
        Self { bytes: key.to_bytes() }
    }
}

impl Default for DatacPatch {
    fn default() -> Self {
        Self { rank: 0, opaque: keep(None::<Patch<'_>>) }
    }
}

impl From<Patch<'_>> for DatacPatch {
    fn from(patch: Patch<'_>) -> Self {
        Self { rank: patch.rank(), opaque: keep(Some(patch)) }
    }
}

impl Default for DatacPatchPart {
    fn default() -> Self {
        Self { result_size: 0, buffer_size: 0, is_new: false, opaque: keep(None::<Part<'_>>) }
    }
}

impl From<Part<'_>> for DatacPatchPart {
    fn from(part: Part<'_>) -> Self {
        Self {
            result_size: part.result_size(),
            buffer_size: part.buffer_size(),
            is_new: part.base_digest().is_none(),
            opaque: keep(Some(part)),
        }
    }
}

unsafe fn verified(patch: *const DatacPatch) -> Option<Patch<'static>> {
    kept(&patch.as_ref()?.opaque).copied()
}

/// Reads the text of a `.pub` file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_public_key(text: *const c_char, out: *mut DatacPublicKey) -> bool {
    give(out, PublicKey::parse(boundary::name(text)))
}

/// Checks that one of the keys signed the patch, and that it patches the build whose `packs.set` this is.
/// The keys run from the lowest rank to the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_patch_verify(
    patch: *const c_void,
    patch_size: usize,
    keys: *const DatacPublicKey,
    key_count: usize,
    set: *const c_void,
    set_size: usize,
    out: *mut DatacPatch,
) -> DatacStatus {
    // Both kinds of key are their 32 bytes and nothing else.
    let (keys, set) = (elements(keys.cast::<PublicKey>(), key_count), PackSet::open(bytes(set, set_size)));
    let patch = set.map(|set| Patch::verify(bytes(patch, patch_size), keys, set));
    give(out, patch.ok().and_then(Result::ok));
    match patch {
        Ok(Err(error)) => patch_status(error),
        _ => status_of(&patch),
    }
}

/// The part that makes the new `packs.set`, which lists the new packs and is the base of the next patch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_patch_set(patch: *const DatacPatch, out: *mut DatacPatchPart) -> bool {
    give(out, verified(patch).map(Patch::set))
}

/// The part for a chunk's data pack, or with a `locale` for one of its language packs. A pack that does
/// not change has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_patch_find(
    patch: *const DatacPatch,
    chunk: *const c_char,
    locale: *const c_char,
    out: *mut DatacPatchPart,
) -> bool {
    let locale = Some(boundary::name(locale)).filter(|locale| !locale.is_empty());
    give(out, verified(patch).and_then(|patch| patch.find(boundary::name(chunk), locale)))
}

/// Writes the new file at the start of `buffer`, and checks it against its digest. `base` is the old
/// file, which is only read and may not overlap the buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_patch_apply(
    part: *const DatacPatchPart,
    base: *const c_void,
    base_size: usize,
    buffer: *mut c_void,
    buffer_size: usize,
) -> DatacStatus {
    let part = part.as_ref().and_then(|part| kept::<Part<'_>>(&part.opaque).copied());
    let is_apart = base.addr().saturating_add(base_size) <= buffer.addr()
        || buffer.addr().saturating_add(buffer_size) <= base.addr();
    let Some(part) = part.filter(|_| is_apart && !buffer.is_null()) else { return DATAC_BAD_ARGUMENT };
    if buffer_size < part.buffer_size() {
        return patch_status(Error::BufferTooSmall);
    }
    // Rust may not see the bytes as `malloc` leaves them.
    buffer.cast::<u8>().write_bytes(0, part.buffer_size());
    let buffer = core::slice::from_raw_parts_mut(buffer.cast(), part.buffer_size());
    part.apply(bytes(base, base_size), buffer).map_or_else(patch_status, |_| DATAC_OK)
}
