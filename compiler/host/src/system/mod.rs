//! Where Windows and the other systems differ about files.

#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "unix.rs")]
mod own;

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

pub use own::cpu_time;
pub(crate) use own::{claim, is_held, lock_without_trace, set_aside};
use own::{read_at, stamp};

/// A virus scanner or an indexer lets go of a file well within this.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(25);

/// Tries again for a moment while another program holds the file.
pub fn patiently<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    let start = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_held(&error) && start.elapsed() < PATIENCE => std::thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

/// Reads until the buffer is full or the file ends, and gives the count. Threads may share the file.
pub(crate) fn fill_from(file: &std::fs::File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let mut count = 0;
    while let more @ 1.. = read_at(file, &mut buffer[count..], offset + count as u64)? {
        count += more;
    }
    Ok(count)
}

/// Times are in nanoseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Stamp {
    size: u64,
    modified: i128,
    changed: i128,
    inode: u64,
}

const SECOND: i128 = 1_000_000_000;

impl Stamp {
    /// One that any later change will alter. A file that changed a moment ago has none, as it can change again
    /// within the same tick of the clock.
    pub(crate) fn of_settled_file(path: &Path) -> Option<Self> {
        let stamp = stamp(path)?;
        let tick = if stamp.is_coarse() { 3 * SECOND } else { SECOND / 50 };
        let now = std::time::UNIX_EPOCH.elapsed().ok()?.as_nanos() as i128;
        (stamp.changed.max(stamp.modified) + tick < now).then_some(stamp)
    }

    /// The stamp of a file that datac wrote. It sets such a file's modification time more finely than the
    /// clock of the file system ticks, so the very next write changes the stamp, however soon it comes.
    pub fn of_own_file(path: &Path) -> Option<Self> {
        stamp(path).filter(|stamp| !stamp.is_coarse())
    }

    pub fn size(self) -> u64 {
        self.size
    }

    /// Whether the file system keeps whole seconds only.
    fn is_coarse(self) -> bool {
        self.changed % SECOND == 0
    }
}
