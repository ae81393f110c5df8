//! `--timings`: where a build's time went.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use datac_core::db::Db;
use datac_core::db::timings::{Stage, Timing};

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

pub(super) fn report(db: &dyn Db, steps: &[Timing]) -> String {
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
