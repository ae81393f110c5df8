//! What work a build did and how long it took, for `--timings` and for tests of what an edit runs again.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::db::{Db, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Project,
    Hash,
    Read,
    Locate,
    Merge,
    Keys,
    Link,
    Check,
    Rules,
    Translate,
    Encode,
    Write,
}

pub(crate) struct Step {
    pub(crate) stage: Stage,
    /// A table, or for work on a file its path.
    pub(crate) subject: String,
    /// Without the steps that it ran or waited for.
    pub(crate) time: Duration,
}

#[derive(Default)]
pub(crate) struct Timings(Mutex<Vec<Step>>);

thread_local! {
    static IN_INNER_STEPS: Cell<Duration> = const { Cell::new(Duration::ZERO) };
}

pub(crate) fn timed<T>(db: &dyn Db, stage: Stage, subject: &str, work: impl FnOnce() -> T) -> T {
    let (earlier, start) = (IN_INNER_STEPS.take(), Instant::now());
    let result = work();
    let elapsed = start.elapsed();
    let time = elapsed.saturating_sub(IN_INNER_STEPS.replace(earlier + elapsed));
    lock(&db.shared().timings.0).push(Step { stage, subject: subject.to_owned(), time });
    result
}

impl Timings {
    /// The steps since the last call.
    pub(crate) fn take(&self) -> Vec<Step> {
        std::mem::take(&mut lock(&self.0))
    }
}

/// The table that a step counts towards. A file counts towards the first table that reads it.
fn table_of<'a>(db: &'a dyn Db, step: &'a Step) -> Option<&'a str> {
    let schema = crate::project::schema(db);
    match step.stage {
        Stage::Project | Stage::Hash | Stage::Write => None,
        Stage::Read | Stage::Locate => {
            let source = *crate::project::readers(db, db.root()).get(step.subject.as_str())?.first()?;
            Some(&schema[schema[source].table].name.text)
        }
        _ => Some(step.subject.as_str()).filter(|table| !table.is_empty()),
    }
}

pub(crate) fn report(db: &dyn Db, steps: &[Step]) -> String {
    const SLOWEST: usize = 10;
    let (mut stages, mut tables) = (BTreeMap::<Stage, Duration>::new(), BTreeMap::<&str, Duration>::new());
    for step in steps {
        *stages.entry(step.stage).or_default() += step.time;
        if let Some(table) = table_of(db, step) {
            *tables.entry(table).or_default() += step.time;
        }
    }
    let mut tables: Vec<(&str, Duration)> = tables.into_iter().collect();
    tables.sort_by_key(|table| std::cmp::Reverse(table.1));
    let line = |name: &str, time: Duration| format!("  {:>9.1} ms  {name}\n", time.as_secs_f64() * 1000.0);
    let mut text = "time by stage, summed over threads:\n".to_owned();
    text.extend(stages.into_iter().map(|(stage, time)| line(&format!("{stage:?}").to_lowercase(), time)));
    if !tables.is_empty() {
        let _ = writeln!(text, "time by table, slowest first:");
        text.extend(tables.iter().take(SLOWEST).map(|(table, time)| line(table, *time)));
    }
    text
}
