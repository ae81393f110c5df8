//! Opening a build, and mounting its chunks and languages.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use datac_loader::{Database, Error};

use crate::boundary::{self, bytes, give, keep, kept, kept_mut};
use crate::status::{DATAC_BAD_ARGUMENT, DatacStatus, status_of};

/// The mounted packs of one build. Any number of threads may read it while none mounts or unmounts.
#[repr(C)]
pub struct DatacDatabase {
    opaque: [MaybeUninit<u64>; 320],
}

impl Default for DatacDatabase {
    fn default() -> Self {
        Self { opaque: keep(None::<Database<'_>>) }
    }
}

impl From<Database<'_>> for DatacDatabase {
    fn from(database: Database<'_>) -> Self {
        Self { opaque: keep(Some(database)) }
    }
}

pub(crate) unsafe fn opened(database: *const DatacDatabase) -> Option<&'static Database<'static>> {
    kept(&database.as_ref()?.opaque)
}

unsafe fn change(
    database: *mut DatacDatabase,
    change: impl FnOnce(&mut Database<'static>) -> Result<(), Error>,
) -> DatacStatus {
    let database = database.as_mut().and_then(|database| kept_mut(&mut database.opaque));
    database.map_or(DATAC_BAD_ARGUMENT, |database| status_of(&change(database)))
}

/// Opens the bytes of `base.pack`, at any alignment, in a time that does not depend on their size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_open(
    base: *const c_void,
    size: usize,
    out: *mut DatacDatabase,
) -> DatacStatus {
    let database = Database::open(bytes(base, size));
    let status = if out.is_null() { DATAC_BAD_ARGUMENT } else { status_of(&database) };
    give(out, database.ok());
    status
}

/// Mounts a chunk's data pack, after the chunks that it needs. Or mounts a language pack on its chunk, in
/// place of the language that the chunk had. A failure changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_mount(
    database: *mut DatacDatabase,
    pack: *const c_void,
    size: usize,
) -> DatacStatus {
    change(database, |database| database.mount(bytes(pack, size)))
}

/// Unmounts a chunk and its language pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_unmount(database: *mut DatacDatabase, chunk: *const c_char) -> DatacStatus {
    change(database, |database| database.unmount(boundary::name(chunk)))
}

/// Unmounts every language pack, so that text reads in the source language.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_unmount_languages(database: *mut DatacDatabase) {
    change(database, |database| {
        database.unmount_languages();
        Ok(())
    });
}

/// Whether the chunk is mounted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_is_mounted(database: *const DatacDatabase, chunk: *const c_char) -> bool {
    opened(database).is_some_and(|database| database.is_mounted(boundary::name(chunk)))
}
