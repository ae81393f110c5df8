//! Files on Windows.

use std::fs::File;
use std::io;
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::time::Duration;

use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, ERROR_SHARING_VIOLATION, FILETIME};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, DELETE, FILE_BASIC_INFO, FILE_FLAG_DELETE_ON_CLOSE, FILE_READ_ATTRIBUTES,
    FileBasicInfo, GetFileInformationByHandle, GetFileInformationByHandleEx,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, GetProcessTimes};

use super::{PAUSE, Stamp, patiently};

/// Windows counts tenths of a microsecond since 1601.
const TICKS_TO_1970: i128 = 116_444_736_000_000_000;

/// FAT has no change time, and without one an edit that keeps the size and the modification time would go unseen.
pub(super) fn stamp(path: &Path) -> Option<Stamp> {
    let file = File::options().access_mode(FILE_READ_ATTRIBUTES).open(path).ok()?;
    let (handle, mut times, mut identity) =
        (file.as_raw_handle(), FILE_BASIC_INFO::default(), BY_HANDLE_FILE_INFORMATION::default());
    // SAFETY: the handle is open, and each call is given the struct that it fills.
    let is_known = unsafe {
        GetFileInformationByHandleEx(
            handle,
            FileBasicInfo,
            (&raw mut times).cast(),
            size_of_val(&times) as u32,
        ) != 0
            && GetFileInformationByHandle(handle, &mut identity) != 0
    };
    let (nanos, joined) = (
        |ticks: i64| (i128::from(ticks) - TICKS_TO_1970) * 100,
        |high: u32, low: u32| u64::from(high) << 32 | u64::from(low),
    );
    (is_known && times.ChangeTime != 0).then(|| Stamp {
        size: joined(identity.nFileSizeHigh, identity.nFileSizeLow),
        modified: nanos(times.LastWriteTime),
        changed: nanos(times.ChangeTime),
        inode: joined(identity.nFileIndexHigh, identity.nFileIndexLow),
    })
}

pub(crate) fn is_held(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error().map(|code| code as u32),
        Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION)
    )
}

/// While this is kept, no program can open the file in a way that would stop a rename.
pub(crate) fn claim(path: &Path) -> io::Result<Option<File>> {
    match patiently(|| File::options().access_mode(DELETE).open(path)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        claimed => claimed.map(Some),
    }
}

/// A file to lock that leaves nothing in the folder. A folder cannot be locked here, so this waits its turn for
/// one that goes when it is closed.
pub(crate) fn lock_without_trace(folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    loop {
        match options.open(folder.join(".lock")) {
            Err(error) if is_held(&error) => std::thread::sleep(PAUSE),
            opened => return opened,
        }
    }
}

pub(super) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub(crate) fn set_aside(_: &File, _: u64) {}

/// What all the process's threads have used.
pub fn cpu_time() -> Duration {
    let [mut start, mut exit, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: each pointer is to a struct that the call fills.
    unsafe { GetProcessTimes(GetCurrentProcess(), &mut start, &mut exit, &mut kernel, &mut user) };
    let ticks = |time: FILETIME| u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime);
    Duration::from_nanos((ticks(kernel) + ticks(user)) * 100)
}
