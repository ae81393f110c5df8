//! The same builds by this binary and by an older one, to show whether a change made datac slower.

use datac_tests::Project;
use datac_tests::workload::Format;

use crate::builder::Builder;
use crate::measure::{RUNS, line, median, peak_mib};
use crate::projects::{self, Projects};

pub fn run(projects: &Projects) {
    let Some(baseline) = Builder::baseline() else {
        return eprintln!("SKIPPED baseline: DATAC_BASELINE names no older binary");
    };
    let builders = [Builder::current(), baseline];
    println!("\nthis binary / the baseline: under 1 is better");

    let (small, rows) = (projects.small(), projects.small.rows);
    for format in Format::ALL.map(Format::extension) {
        let file = format!("{format}.yaml");
        pairs(&format!("{rows} rows from {format}: cold"), &builders, |datac| datac.cold(small, &file));
    }

    let (large, rows) = (projects.large(), projects.large.rows);
    pairs(&format!("{rows} rows: cold"), &builders, |datac| datac.cold(large, "csv.yaml"));
    pairs(&format!("{rows} rows: nothing changed"), &builders, |datac| datac.again(large, "csv.yaml"));
    pairs(&format!("{rows} rows: one cell changed"), &builders, |datac| {
        datac.after_an_edit(large, "data/items_100.csv")
    });
    let peaks = builders.each_ref().map(|datac| peak_mib(&mut datac.cold_command(large, "csv.yaml")));
    if let [Some(current), Some(baseline)] = peaks {
        line(&format!("{rows} rows, cold: peak memory"), current, baseline, "MiB");
    }

    for (name, file) in projects::real() {
        let scratch = Project::empty();
        pairs(&format!("{name}: cold"), &builders, |datac| datac.cold(&scratch, &file));
        pairs(&format!("{name}: nothing changed"), &builders, |datac| datac.again(&scratch, &file));
    }
}

/// Prints each binary's median time, the median of the pairs' ratios, and the middle half of those ratios.
fn pairs(name: &str, [current, baseline]: &[Builder; 2], build: impl Fn(&Builder) -> f64) {
    // They take turns to go first, since the first warms the machine for the second.
    let pair = |run: usize| match run % 2 {
        0 => (build(current), build(baseline)),
        _ => {
            let first = build(baseline);
            (build(current), first)
        }
    };
    let (new, old): (Vec<f64>, Vec<f64>) = (0..RUNS).map(pair).unzip();
    let mut ratios: Vec<f64> = new.iter().zip(&old).map(|(new, old)| new / old).collect();
    ratios.sort_by(f64::total_cmp);
    let [low, ratio, high] = [1, 2, 3].map(|quarter| ratios[RUNS * quarter / 4]);
    let [new, old] = [new, old].map(|times| median(times) * 1000.0);
    println!("{name:<56} {new:>9.1} ms / {old:>7.1} ms, in pairs {ratio:.2} ({low:.2} to {high:.2})");
}
