//! What work a build did and how long it took, for `--timings` and for tests of what an edit runs again.

use std::cell::Cell;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use datac_host::parallel::lock;

use super::Db;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Project,
    Hash,
    Unpack,
    Read,
    Locate,
    Merge,
    Keys,
    Link,
    Compute,
    Check,
    Rules,
    Story,
    Prove,
    Translate,
    Encode,
    Write,
}

pub struct Timing {
    pub stage: Stage,
    /// A table, or for work on a file its path.
    pub subject: String,
    /// Without the steps that it ran or waited for.
    pub time: Duration,
}

#[derive(Default)]
pub struct Timings(Mutex<Vec<Timing>>);

thread_local! {
    static IN_INNER_STEPS: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub fn timed<T>(db: &dyn Db, stage: Stage, subject: &str, work: impl FnOnce() -> T) -> T {
    let (earlier, start) = (IN_INNER_STEPS.take(), Instant::now());
    let result = work();
    let elapsed = start.elapsed();
    let time = elapsed.saturating_sub(IN_INNER_STEPS.replace(earlier + elapsed));
    lock(&db.shared().timings.0).push(Timing { stage, subject: subject.to_owned(), time });
    result
}

impl Timings {
    /// The steps since the last call.
    pub fn take(&self) -> Vec<Timing> {
        std::mem::take(&mut lock(&self.0))
    }
}
