//! `--timings`: where a build's time went.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::{Duration, Instant};

use datac_core::db::Db;
use datac_core::db::timings::{Stage, Timing};
use datac_host::cpu_time;

#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) wall: Instant,
    cpu: Duration,
}

impl Start {
    pub(super) fn now() -> Self {
        Self { wall: Instant::now(), cpu: cpu_time() }
    }
}

/// The table that a step counts towards. A file counts towards the first table that reads it.
fn table_of<'a>(db: &'a dyn Db, step: &'a Timing) -> Option<&'a str> {
    let schema = datac_core::project::schema(db);
    match step.stage {
        Stage::Project | Stage::Hash | Stage::Write => None,
        _ if let Some(sources) = datac_core::project::readers(db).get(step.subject.as_str()) => {
            Some(&schema[schema[*sources.first()?].table].name.text)
        }
        _ => Some(step.subject.as_str()).filter(|table| !table.is_empty()),
    }
}

pub(super) fn report(db: &dyn Db, steps: &[Timing], start: Start) -> String {
    let (elapsed, cpu) = (start.wall.elapsed(), cpu_time() - start.cpu);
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
    let cores = db.jobs().min(datac_host::parallel::cores());
    if let Some(share) = serial_share(cores, elapsed, cpu) {
        let _ = writeln!(
            text,
            "{:.0} ms of work on {cores} cores, of which {:.0}% is serial",
            cpu.as_secs_f64() * 1000.0,
            share * 100.0
        );
    }
    text
}

/// The share that would explain the time taken, by Amdahl's law. Waiting for the disk or for another program counts
/// as serial work.
fn serial_share(cores: usize, elapsed: Duration, cpu: Duration) -> Option<f64> {
    let cores = Some(cores as f64).filter(|&cores| cores > 1.0 && !cpu.is_zero())?;
    Some(((cores * elapsed.div_duration_f64(cpu) - 1.0) / (cores - 1.0)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_serial_share_is_the_same_on_any_number_of_cores() {
        let share =
            |cores, millis| serial_share(cores, Duration::from_millis(millis), Duration::from_secs(1));
        assert_eq!(
            [share(1, 1000), share(2, 1000), share(2, 625), share(3, 500)],
            [None, Some(1.0), Some(0.25), Some(0.25)]
        );
    }
}
