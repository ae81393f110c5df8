//! What proving a long story costs, beside the rest of its build.

use datac_tests::workload::story;

use crate::builder::Builder;
use crate::measure::{line, median, peak_mib};

pub fn run(datac: &Builder) {
    for quests in [200, 2000] {
        let project = story(quests);
        let millis = |_| {
            let start = std::time::Instant::now();
            let timings = project
                .run(&["build", "--no-cache", "--deny-warnings", "--jobs", "1", "--timings"])
                .exits(0)
                .stderr;
            let proving = timings
                .lines()
                .find_map(|line| line.strip_suffix(" ms  prove")?.trim().parse::<f64>().ok())
                .expect("it was proved");
            (proving, start.elapsed().as_secs_f64() * 1000.0 - proving)
        };
        let (proving, rest) = (0..5).map(millis).unzip();
        line(
            &format!("{quests} quests: the proofs / the rest of the build"),
            median(proving),
            median(rest),
            "ms",
        );
        if let Some(peak) = peak_mib(&mut datac.cold_command(&project, "datac.yaml")) {
            println!("{:<56} {peak:>9.0} MiB", format!("{quests} quests: peak memory"));
        }
    }
}
