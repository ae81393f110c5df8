//! A build's files before they are mounted: `packs.set`, and checks on a pack.

use core::ffi::c_void;

use datac_loader::{Error, Pack, PackEntry, PackSet};

use crate::boundary::{DatacString, bytes, give};
use crate::status::{DatacStatus, status_of};

/// What `packs.set` says of its build.
#[repr(C)]
#[derive(Default)]
pub struct DatacSetInfo {
    pub project: DatacString,
    pub target: DatacString,
    /// The language of the data packs' own text. Empty if the project names none.
    pub source_locale: DatacString,
    pub pack_count: usize,
    /// Identifies the whole build.
    pub digest: [u8; 32],
    /// Equal where two builds play alike. 0 for a build by a datac that wrote none.
    pub gameplay_hash: u64,
}

/// One pack of a build. Its file is `<chunk>.pack`, or `<chunk>.<locale>.pack`.
#[repr(C)]
#[derive(Default)]
pub struct DatacPackInfo {
    pub chunk: DatacString,
    /// Empty for a data pack.
    pub locale: DatacString,
    pub size: usize,
    /// The chunk arrives after the game is installed.
    pub is_streamed: bool,
    pub digest: [u8; 32],
}

impl From<PackSet<'_>> for DatacSetInfo {
    fn from(set: PackSet<'_>) -> Self {
        Self {
            project: set.project().into(),
            target: set.target().into(),
            source_locale: set.source_locale().unwrap_or_default().into(),
            pack_count: set.packs().len(),
            digest: set.digest(),
            gameplay_hash: set.gameplay_hash().unwrap_or(0),
        }
    }
}

impl From<PackEntry<'_>> for DatacPackInfo {
    fn from(entry: PackEntry<'_>) -> Self {
        Self {
            chunk: entry.chunk().into(),
            locale: entry.locale().unwrap_or_default().into(),
            size: entry.size(),
            is_streamed: entry.is_streamed(),
            digest: entry.digest(),
        }
    }
}

/// Reads the bytes of `packs.set`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_set_info(
    set: *const c_void,
    size: usize,
    out: *mut DatacSetInfo,
) -> DatacStatus {
    let set = PackSet::open(bytes(set, size));
    give(out, set.ok());
    status_of(&set)
}

/// The pack at this position in the set. A chunk comes after those that it needs, and before its languages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_set_pack(
    set: *const c_void,
    size: usize,
    position: usize,
    out: *mut DatacPackInfo,
) -> bool {
    give(out, PackSet::open(bytes(set, size)).ok().and_then(|set| set.packs().nth(position)))
}

/// Whether a pack belongs to the set's build. It compares digests and hashes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_set_check(
    set: *const c_void,
    set_size: usize,
    pack: *const c_void,
    pack_size: usize,
) -> DatacStatus {
    let (set, pack) = (PackSet::open(bytes(set, set_size)), Pack::open(bytes(pack, pack_size)));
    status_of(&set.and_then(|set| set.check(pack?)))
}

/// Hashes a whole pack, or `packs.set`, and compares the result with the digest that it carries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_verify(file: *const c_void, size: usize) -> DatacStatus {
    let file = bytes(file, size);
    status_of(&match Pack::open(file) {
        Err(Error::NotAPack) => PackSet::open(file).and_then(PackSet::verify),
        pack => pack.and_then(Pack::verify),
    })
}
