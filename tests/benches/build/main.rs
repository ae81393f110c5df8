//! Times `datac build` beside its peers, in pairs, and prints medians and their ratios.
//!
//! `cargo bench -p datac-tests --bench build [-- cold|engines|memory|large|rules|targets|real|shapes|stories|layers|baseline] [ROWS]`

mod baseline;
mod builder;
mod engines;
mod layers;
mod measure;
mod projects;
mod shapes;
mod stories;

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use builder::Builder;
use datac_tests::workload::{Format, Workload};
use datac_tests::{Project, tool};
use measure::{RUNS, compare, line, median, peak_mib, time};
use projects::Projects;

const ROWS: usize = 100_000;

fn main() {
    let arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with('-'));
    let (sizes, wanted): (Vec<_>, Vec<_>) = arguments.partition(|argument| argument.parse::<usize>().is_ok());
    let projects = Projects::new(sizes.first().and_then(|rows| rows.parse().ok()).unwrap_or(ROWS));
    let datac = Builder::current();
    let parts: [(&str, &dyn Fn()); 11] = [
        ("cold", &|| beside_peers(&datac, &projects)),
        ("engines", &|| engines::run(&datac, &projects)),
        ("memory", &|| _ = engines::memory(&datac, &projects)),
        ("large", &|| large(&datac, &projects)),
        ("rules", &|| rules(&projects)),
        ("targets", &|| targets(&datac, &projects)),
        ("real", &|| real_projects(&datac)),
        ("shapes", &shapes::run),
        ("stories", &|| stories::run(&datac)),
        ("layers", &|| layers::run(&datac, &projects)),
        ("baseline", &|| baseline::run(&projects)),
    ];
    let names = parts.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|wanted| !names.contains(&wanted.as_str())) {
        panic!("`{unknown}` is not a row count or one of {}", names.join(", "));
    }
    parts
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
        .for_each(|(_, run)| run());
}

fn beside_peers(datac: &Builder, projects: &Projects) {
    let (project, rows) = (projects.small(), projects.small.rows);
    let run = |peer: &PathBuf, arguments: &[&str]| {
        time(Command::new(peer).args(arguments).current_dir(project.path("")))
    };
    let (sqlite, flatc) = (tool("sqlite3"), tool("flatc"));
    projects.small.write_for_sqlite(project);
    projects.small.write_for_flatc(project);
    let import = sqlite.as_ref().map(|sqlite| {
        move || {
            let _ = fs::remove_file(project.path("fresh.db"));
            run(sqlite, &["fresh.db", ".read import.sql"])
        }
    });
    let convert = flatc.as_ref().map(|flatc| move || run(flatc, &["--binary", "items.fbs", "all.json"]));
    let cold = |file| move || datac.cold(project, file);

    beside(&format!("{rows} rows: sqlite3 / datac from CSV"), import, cold("csv.yaml"));
    beside(&format!("{rows} rows: flatc / datac from JSON"), convert, cold("json.yaml"));
    beside(&format!("{rows} rows: flatc from JSON / datac from YAML"), convert, cold("yaml.yaml"));
    compare(&format!("{rows} rows: datac from CSV / the floor"), cold("csv.yaml"), || floor(project));
    if flatc.is_some() {
        let size = |path: &str| project.read(path).len() as f64 / 1e6;
        line("pack size: datac / flatc", size("out/default/base.pack"), size("all.bin"), "MB");
    }
}

/// Where the peer is absent, datac is timed alone.
fn beside(name: &str, peer: Option<impl Fn() -> f64>, datac: impl Fn() -> f64) {
    match peer {
        Some(peer) => compare(name, peer, datac),
        None => {
            let millis = median((0..RUNS).map(|_| datac() * 1000.0).collect());
            println!("{name:<56} {:>12} / {millis:>7.1} ms", "skipped");
        }
    }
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

fn large(datac: &Builder, projects: &Projects) {
    let (whole, Workload { rows, tables }) = (projects.large(), projects.large);
    let tenth = Workload { rows: rows / 10, tables: tables / 10 }.project(Format::Csv);
    let cold = || datac.cold(whole, "csv.yaml");
    compare(&format!("{rows} rows, cold / a tenth of it"), cold, || datac.cold(&tenth, "csv.yaml"));
    compare(&format!("{rows} rows: cold / nothing changed"), cold, || datac.again(whole, "csv.yaml"));
    let copy = || {
        let start = Instant::now();
        fs::copy(whole.path("out/default/base.pack"), whole.path("copy.tmp")).expect("the pack is there");
        fs::rename(whole.path("copy.tmp"), whole.path("copy.pack")).expect("the folder is writable");
        start.elapsed().as_secs_f64()
    };
    compare(
        &format!("{rows} rows: one cell changed / copying the pack"),
        || datac.after_an_edit(whole, "data/items_100.csv"),
        copy,
    );
    if let Some(peak) = peak_mib(&mut datac.cold_command(whole, "csv.yaml")) {
        println!("{:<56} {peak:>9.0} MiB", format!("{rows} rows, cold: peak memory"));
    }
}

/// The CPU time of rules and formulas, as `--timings` gives it. On one thread, none of it is waiting.
fn rules(projects: &Projects) {
    let (project, rows) = (projects.small(), projects.small.rows);
    let simple = "a: self.level >= 1, b: self.price >= 0 && self.stack > 0, c: self.crit <= 1.0, d: size(self.effects) <= 4, e: \"self.icon.endsWith('.png')\"";
    let lookup = "a: \"tables.items.exists(i, i.name == self.name)\"";
    let formulas = "      lot: { type: i64, compute: self.price * self.stack }
      load: { type: f32, compute: self.weight * (1.0 + self.crit) }
      worth: { type: i64, compute: round(self.lot * 0.4) + self.level }
";
    for (name, formulas, rules) in [
        ("five simple rules", "", simple),
        ("three arithmetic formulas and five simple rules", formulas, simple),
        (&format!("a rule that looks a row up among {rows}"), "", lookup),
    ] {
        project
            .write("rules.yaml", format!("{}{formulas}    rules: {{ {rules} }}\n", project.text("csv.yaml")));
        let micros_a_row = |_| {
            let timings = project
                .run(&["check", "rules.yaml", "--no-cache", "--jobs", "1", "--timings"])
                .exits(0)
                .stderr;
            let millis = |stage: &str| {
                let millis =
                    timings.lines().find_map(|line| line.strip_suffix(stage)?.trim().parse::<f64>().ok());
                millis.expect("the stage ran")
            };
            (millis(" ms  rules") + if formulas.is_empty() { 0.0 } else { millis(" ms  compute") }) * 1000.0
                / rows as f64
        };
        println!("{name:<56} {:>9.2} µs a row", median((0..RUNS).map(micros_a_row).collect()));
    }
}

fn targets(datac: &Builder, projects: &Projects) {
    let (project, rows) = (projects.small(), projects.small.rows);
    let targets: String =
        (0..10).map(|number| format!("  client{number}: {{ groups: [client] }}\n")).collect();
    let schema = project.text("csv.yaml").replace("icon: string", "icon: { type: string, only: [client] }");
    project.write("one.yaml", format!("{schema}targets:\n  client0: {{ groups: [client] }}\n"));
    project.write("eleven.yaml", format!("{schema}targets:\n{targets}  server: {{ groups: [server] }}\n"));
    compare(
        &format!("{rows} rows: ten clients and a server / one client"),
        || datac.cold(project, "eleven.yaml"),
        || datac.cold(project, "one.yaml"),
    );
}

fn real_projects(datac: &Builder) {
    for (name, file) in projects::real() {
        let scratch = Project::empty();
        let label = format!("{name}: cold / nothing changed");
        compare(&label, || datac.cold(&scratch, &file), || datac.again(&scratch, &file));
    }
}
