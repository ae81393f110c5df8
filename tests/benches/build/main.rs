//! Times `datac build` beside its peers, in pairs, and prints medians and their ratios.
//!
//! `cargo bench -p datac-tests --bench build [-- cold|large|rules|targets|real]`

mod measure;
mod workload;

use std::fs;
use std::path::Path;
use std::time::Instant;

use datac_tests::{Project, shared, tool};
use measure::{compare, line, median, peak_mib, time};
use workload::{build, cold, generate};

const ROWS: usize = 100_000;

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let Some(script) = shared("bench/workload.py").zip(tool("python3")) else { return };
    let small = generate(&script, ROWS, 1);
    let parts: [(&str, &dyn Fn()); 5] = [
        ("cold", &|| beside_peers(&small)),
        ("large", &|| large(&generate(&script, ROWS, 20), &generate(&script, 10 * ROWS, 200))),
        ("rules", &|| rules(&small)),
        ("targets", &|| targets(&small)),
        ("real", &real_projects),
    ];
    parts
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
        .for_each(|(_, run)| run());
}

fn beside_peers(project: &Project) {
    let Some((sqlite, flatc)) = tool("sqlite3").zip(tool("flatc")) else { return };
    let import = || {
        let _ = fs::remove_file(project.path("fresh.db"));
        time(
            std::process::Command::new(&sqlite)
                .args(["fresh.db", ".read import.sql"])
                .current_dir(project.path("")),
        )
    };
    let flatbuffers = || {
        time(
            std::process::Command::new(&flatc)
                .args(["--binary", "items.fbs", "all.json"])
                .current_dir(project.path("")),
        )
    };
    compare("100,000 rows: sqlite3 / datac from CSV", import, || cold(project, "csv.yaml"));
    compare("100,000 rows: flatc / datac from JSON", flatbuffers, || cold(project, "json.yaml"));
    compare("100,000 rows: flatc from JSON / datac from YAML", flatbuffers, || cold(project, "yaml.yaml"));
    compare("100,000 rows: datac from CSV / the floor", || cold(project, "csv.yaml"), || floor(project));
    let size = |path: &str| project.read(path).len() as f64 / 1e6;
    line("pack size: datac / flatc", size("out/default/base.pack"), size("all.bin"), "MB");
}

/// Reading, hashing and writing the same bytes, on one thread.
fn floor(project: &Project) -> f64 {
    let (pack, start) = (project.read("out/default/base.pack"), Instant::now());
    std::hint::black_box([blake3::hash(&project.read("data/items.csv")), blake3::hash(&pack)]);
    project.write("floor.tmp", &pack);
    let elapsed = start.elapsed().as_secs_f64();
    fs::remove_file(project.path("floor.tmp")).expect("it was just written");
    elapsed
}

fn large(tenth: &Project, whole: &Project) {
    compare("1,000,000 rows, cold / a tenth of it", || cold(whole, "csv.yaml"), || cold(tenth, "csv.yaml"));
    compare(
        "1,000,000 rows: cold / nothing changed",
        || cold(whole, "csv.yaml"),
        || time(&mut build(whole, "csv.yaml")),
    );
    let original = whole.text("data/items_100.csv");
    let mut edits = (0..).map(|edit| original.replacen(".png", &format!(".{edit:03}"), 1));
    let edit_and_build = || {
        whole.write("data/items_100.csv", edits.next().expect("there is no end to them"));
        time(&mut build(whole, "csv.yaml"))
    };
    let copy = || {
        let start = Instant::now();
        fs::copy(whole.path("out/default/base.pack"), whole.path("copy.tmp")).expect("the pack is there");
        fs::rename(whole.path("copy.tmp"), whole.path("copy.pack")).expect("the folder is writable");
        start.elapsed().as_secs_f64()
    };
    compare("1,000,000 rows: one cell changed / copying the pack", edit_and_build, copy);
    fs::remove_dir_all(whole.path("out")).expect("it was just built");
    if let Some(peak) = peak_mib(&mut build(whole, "csv.yaml")) {
        println!("{:<56} {peak:>9.0} MiB", "1,000,000 rows, cold: peak memory");
    }
}

/// The CPU time of the rules, as `--timings` gives it.
fn rules(project: &Project) {
    let simple = "a: self.level >= 1, b: self.price >= 0 && self.stack > 0, c: self.crit <= 1.0, d: size(self.effects) <= 4, e: \"self.icon.endsWith('.png')\"";
    let lookup = "a: \"tables.items.exists(i, i.name == self.name)\"";
    for (name, rules) in [("five simple rules", simple), ("a rule that looks a row up among 100,000", lookup)]
    {
        project.write("rules.yaml", format!("{}    rules: {{ {rules} }}\n", project.text("csv.yaml")));
        let micros_a_row = |_| {
            let timings = project.run(&["check", "rules.yaml", "--no-cache", "--timings"]).exits(0).stderr;
            let millis =
                timings.lines().find_map(|line| line.strip_suffix(" ms  rules")?.trim().parse::<f64>().ok());
            millis.expect("the rules ran") * 1000.0 / ROWS as f64
        };
        println!("{name:<56} {:>9.2} µs a row", median((0..measure::RUNS).map(micros_a_row).collect()));
    }
}

fn targets(project: &Project) {
    let targets: String =
        (0..10).map(|number| format!("  client{number}: {{ groups: [client] }}\n")).collect();
    let schema = project.text("csv.yaml").replace("icon: string", "icon: { type: string, only: [client] }");
    project.write("one.yaml", format!("{schema}targets:\n  client0: {{ groups: [client] }}\n"));
    project.write("eleven.yaml", format!("{schema}targets:\n{targets}  server: {{ groups: [server] }}\n"));
    compare(
        "100,000 rows: ten clients and a server / one client",
        || cold(project, "eleven.yaml"),
        || cold(project, "one.yaml"),
    );
}

fn real_projects() {
    for name in ["pokeapi", "srd5e", "ss14"] {
        let (Some(path), scratch) = (shared(&format!("projects/{name}.yaml")), Project::empty()) else {
            continue;
        };
        let path = Path::to_str(&path).expect("a UTF-8 path");
        compare(
            &format!("{name}: cold / nothing changed"),
            || cold(&scratch, path),
            || time(&mut build(&scratch, path)),
        );
    }
}
