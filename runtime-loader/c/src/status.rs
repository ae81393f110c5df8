//! The loader's errors, as numbers that never change.

use core::ffi::c_char;

use datac_loader::{ConditionError, Error};

/// `DATAC_OK`, or why a call failed. Later releases add more.
pub type DatacStatus = u32;

pub const DATAC_OK: DatacStatus = 0;
pub const DATAC_BAD_ARGUMENT: DatacStatus = 1;
pub const DATAC_NOT_A_PACK: DatacStatus = 2;
pub const DATAC_WRONG_SIZE: DatacStatus = 3;
pub const DATAC_TOO_NEW: DatacStatus = 4;
pub const DATAC_DAMAGED: DatacStatus = 5;
pub const DATAC_NOT_BASE: DatacStatus = 6;
pub const DATAC_MISMATCHED: DatacStatus = 7;
pub const DATAC_NOT_IN_SET: DatacStatus = 8;
pub const DATAC_ALREADY_MOUNTED: DatacStatus = 9;
pub const DATAC_NOT_MOUNTED: DatacStatus = 10;
pub const DATAC_NEEDS_CHUNK: DatacStatus = 11;
pub const DATAC_STILL_NEEDED: DatacStatus = 12;
pub const DATAC_TOO_MANY_MOUNTS: DatacStatus = 13;
pub const DATAC_UNKNOWN_VARIABLE: DatacStatus = 14;
pub const DATAC_WRONG_VARIABLE_TYPE: DatacStatus = 15;
pub const DATAC_ARITHMETIC: DatacStatus = 16;
pub const DATAC_NOT_A_PATCH: DatacStatus = 17;
pub const DATAC_UNTRUSTED: DatacStatus = 18;
pub const DATAC_OTHER_PROJECT: DatacStatus = 19;
pub const DATAC_OTHER_TARGET: DatacStatus = 20;
pub const DATAC_OTHER_BASE: DatacStatus = 21;
pub const DATAC_BUFFER_TOO_SMALL: DatacStatus = 22;
pub const DATAC_WRONG_RESULT: DatacStatus = 23;
pub const DATAC_UNFINISHED: DatacStatus = 24;
pub const DATAC_FETCH_FAILED: DatacStatus = 25;
pub const DATAC_NOT_ON_HOST: DatacStatus = 26;
pub const DATAC_TOO_LARGE: DatacStatus = 27;
pub const DATAC_OTHER_CHANNEL: DatacStatus = 28;
pub const DATAC_RETIRED_KEY: DatacStatus = 29;
pub const DATAC_STALE: DatacStatus = 30;
pub const DATAC_EXPIRED: DatacStatus = 31;
pub const DATAC_BUSY: DatacStatus = 32;
pub const DATAC_READ_FAILED: DatacStatus = 33;
pub const DATAC_WRITE_FAILED: DatacStatus = 34;
pub const DATAC_ABSENT_FILE: DatacStatus = 35;

/// A sentence in English that ends in NUL and is there for ever.
#[unsafe(no_mangle)]
pub extern "C" fn datac_status_message(status: DatacStatus) -> *const c_char {
    let message = match status {
        DATAC_OK => c"no error",
        DATAC_BAD_ARGUMENT => c"an argument is null, empty or of the wrong kind",
        DATAC_NOT_A_PACK => c"this is not a file that datac wrote",
        DATAC_WRONG_SIZE => c"the file is longer or shorter than its header says",
        DATAC_TOO_NEW => c"the file was written by a newer datac than this loader understands",
        DATAC_DAMAGED => c"the file is damaged",
        DATAC_NOT_BASE => c"the first pack must be `base.pack`",
        DATAC_MISMATCHED => c"the pack belongs to another project or schema",
        DATAC_NOT_IN_SET => c"the pack is not the one that `packs.set` lists: the build is half replaced",
        DATAC_ALREADY_MOUNTED => c"the chunk is mounted already",
        DATAC_NOT_MOUNTED => c"the chunk is not mounted",
        DATAC_NEEDS_CHUNK => c"a chunk that this one needs is not mounted",
        DATAC_STILL_NEEDED => c"a mounted chunk needs this one",
        DATAC_TOO_MANY_MOUNTS => c"too many chunks are mounted",
        DATAC_UNKNOWN_VARIABLE => c"the game has no value for a variable",
        DATAC_WRONG_VARIABLE_TYPE => c"a variable has another type than the project declares",
        DATAC_ARITHMETIC => c"overflow or division by zero",
        DATAC_NOT_A_PATCH => c"this is not a patch",
        DATAC_UNTRUSTED => c"the patch is not signed by a trusted key",
        DATAC_OTHER_PROJECT => c"the patch is for another project",
        DATAC_OTHER_TARGET => c"the patch is for another target",
        DATAC_OTHER_BASE => c"the patch was made from another build",
        DATAC_BUFFER_TOO_SMALL => c"the buffer is too small for the patched pack",
        DATAC_WRONG_RESULT => c"the patched pack does not match its digest; the old pack may be damaged",
        DATAC_UNFINISHED => c"the task has not ended",
        DATAC_FETCH_FAILED => c"a download failed",
        DATAC_NOT_ON_HOST => c"the channel lacks a file; try again later",
        DATAC_TOO_LARGE => c"a download is larger than allowed",
        DATAC_OTHER_CHANNEL => c"the index is that of another channel",
        DATAC_RETIRED_KEY => c"the index is signed by a key that has been retired",
        DATAC_STALE => c"the index is older than one that this store has seen, or contradicts it",
        DATAC_EXPIRED => c"the index has expired",
        DATAC_BUSY => c"the store is being updated already",
        DATAC_READ_FAILED => c"a file cannot be read",
        DATAC_WRITE_FAILED => c"a file cannot be written",
        DATAC_ABSENT_FILE => c"a file of the build is not there",
        _ => c"an unknown status",
    };
    message.as_ptr()
}

pub(crate) fn status_of<T>(outcome: &Result<T, Error>) -> DatacStatus {
    match outcome {
        Ok(_) => DATAC_OK,
        Err(Error::NotAPack) => DATAC_NOT_A_PACK,
        Err(Error::WrongSize) => DATAC_WRONG_SIZE,
        Err(Error::TooNew) => DATAC_TOO_NEW,
        Err(Error::NotBase) => DATAC_NOT_BASE,
        Err(Error::Mismatched) => DATAC_MISMATCHED,
        Err(Error::NotInSet) => DATAC_NOT_IN_SET,
        Err(Error::AlreadyMounted) => DATAC_ALREADY_MOUNTED,
        Err(Error::NotMounted) => DATAC_NOT_MOUNTED,
        Err(Error::NeedsChunk) => DATAC_NEEDS_CHUNK,
        Err(Error::StillNeeded) => DATAC_STILL_NEEDED,
        Err(Error::TooManyMounts) => DATAC_TOO_MANY_MOUNTS,
        Err(_) => DATAC_DAMAGED,
    }
}

#[cfg(feature = "hotfix")]
pub(crate) fn patch_status(error: datac_loader::hotfix::Error) -> DatacStatus {
    use datac_loader::hotfix::Error;
    match error {
        Error::WrongKind => DATAC_NOT_A_PATCH,
        Error::TooNew => DATAC_TOO_NEW,
        Error::Untrusted => DATAC_UNTRUSTED,
        Error::OtherProject => DATAC_OTHER_PROJECT,
        Error::OtherTarget => DATAC_OTHER_TARGET,
        Error::OtherBase => DATAC_OTHER_BASE,
        Error::BufferTooSmall => DATAC_BUFFER_TOO_SMALL,
        Error::WrongResult => DATAC_WRONG_RESULT,
        _ => DATAC_DAMAGED,
    }
}

#[cfg(feature = "store")]
pub(crate) fn store_status<E>(fault: &datac_loader::hotfix::Fault<E>) -> DatacStatus {
    use datac_loader::hotfix::{Fault, UpdateError};
    match fault {
        Fault::Update(UpdateError::NotFound(_)) => DATAC_NOT_ON_HOST,
        Fault::Update(UpdateError::Refused(_, error)) | Fault::Patch(_, error) => patch_status(*error),
        Fault::Update(UpdateError::TooLarge(_)) => DATAC_TOO_LARGE,
        Fault::Update(UpdateError::OtherChannel(_)) => DATAC_OTHER_CHANNEL,
        Fault::Update(UpdateError::RetiredKey) => DATAC_RETIRED_KEY,
        Fault::Update(UpdateError::Stale) => DATAC_STALE,
        Fault::Update(UpdateError::Expired) => DATAC_EXPIRED,
        Fault::Update(UpdateError::Busy) => DATAC_BUSY,
        Fault::Fetch(..) => DATAC_FETCH_FAILED,
        Fault::Read(..) => DATAC_READ_FAILED,
        Fault::Write(..) => DATAC_WRITE_FAILED,
        Fault::Absent(_) => DATAC_ABSENT_FILE,
        Fault::Pack(_, error) => status_of::<()>(&Err(*error)),
        _ => DATAC_DAMAGED,
    }
}

pub(crate) fn condition_status(error: ConditionError) -> DatacStatus {
    match error {
        ConditionError::UnknownVariable => DATAC_UNKNOWN_VARIABLE,
        ConditionError::WrongType => DATAC_WRONG_VARIABLE_TYPE,
        ConditionError::Arithmetic => DATAC_ARITHMETIC,
        _ => DATAC_DAMAGED,
    }
}
