//! The designer's loop, on the workload and on a scratch copy of the PokeAPI project: from an edit to its
//! diagnostics, and from a save to the rebuilt pack, beside whole runs of `datac check` and `datac build`.

use std::time::{Duration, Instant};

use datac_tests::workload::{Format, Workload};
use datac_tests::{Client, Project, Watching, datac, shared};
use serde_json::json;

const ROUNDS: usize = 20;

/// The median and the slowest, in milliseconds.
fn measure(rounds: usize, mut work: impl FnMut(usize)) -> (f64, f64) {
    let mut times: Vec<f64> = (0..rounds)
        .map(|round| {
            // Each round starts with the last one's work over.
            std::thread::sleep(Duration::from_millis(60));
            let start = Instant::now();
            work(round);
            start.elapsed().as_secs_f64() * 1e3
        })
        .collect();
    times.sort_by(f64::total_cmp);
    (times[rounds / 2], times[rounds - 1])
}

fn print(what: &str, (median, slowest): (f64, f64), whole: f64) {
    println!("{what:<60}{median:>9.1}{slowest:>9.1}{:>9.1}x", whole / median);
}

fn main() {
    let rows = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let generated = Workload { rows, tables: 20 }.project(Format::Csv);
    generated.write("datac.yaml", generated.read("csv.yaml"));
    run(&format!("{rows} rows in 20 tables"), &generated, &["data/factions.csv", "data/items_010.csv"]);
    let large = Workload { rows: 10 * rows, tables: 1 }.project(Format::Csv);
    large.write("datac.yaml", large.read("csv.yaml"));
    run(&format!("{} rows in one table", 10 * rows), &large, &["data/items.csv"]);

    let (Some(file), Some(tables)) = (shared("projects/pokeapi.yaml"), shared("data/pokeapi/csv")) else {
        return;
    };
    let settings = std::fs::read_to_string(file).unwrap().replace("../data/pokeapi/csv/", "");
    // A file of about the median size, one that many tables refer to, and the largest.
    let files = ["conquest_pokemon_moves.csv", "moves.csv", "encounters.csv"];
    run("PokeAPI", &Project::copy_of(&tables).with("datac.yaml", settings), &files);
}

fn run(name: &str, project: &Project, files: &[&str]) {
    let whole = |command: &str| {
        let run = || datac().args([command, "--no-cache"]).current_dir(project.path("")).output().unwrap();
        let times = measure(5, |_| assert!(run().status.success()));
        print(&format!("datac {command} --no-cache"), times, times.0);
        times.0
    };
    let label = |what: &str, file: &str| format!("  {what}: {file}, {} KB", project.read(file).len() / 1000);
    println!("\n{:<60}{:>9}{:>9}{:>10}", format!("{name}, in milliseconds"), "median", "slowest", "speed-up");

    let (checked, mut client) = (whole("check"), Client::start(datac(), &project.path(""), json!({})));
    for &file in files {
        let text = project.text(file);
        client.open(file, &text);
        // The second cell of the first row is spoilt and mended in turn.
        let column = text.lines().nth(1).unwrap().find(',').unwrap() + 1;
        let mut edit = |round: usize| {
            let (removed, typed, shown) = if round.is_multiple_of(2) { (0, "x,", 1) } else { (2, "", 0) };
            client.change(file, 1, [column, column + removed], typed);
            client.diagnostics(file, shown);
        };
        (0..2).for_each(&mut edit);
        print(&label("edit to diagnostics", file), measure(ROUNDS, edit), checked);
    }
    drop(client);

    let (built, watching) = (whole("build"), Watching::start(datac(), &project.path("")));
    watching.next_build();
    for &file in files {
        // The first two rows change places, so every row number that names them changes too.
        let text = project.text(file);
        let mut lines: Vec<&str> = text.lines().collect();
        lines.swap(1, 2);
        let versions = [lines.join("\n"), text.clone()];
        let save = |round: usize| {
            project.write(".saving", &versions[round % 2]);
            std::fs::rename(project.path(".saving"), project.path(file)).unwrap();
            let printed = watching.next_build();
            assert!(printed.starts_with("built") && !printed.contains(" 0 files"), "{printed}");
        };
        print(&label("save to rebuilt pack", file), measure(ROUNDS, save), built);
        assert!(watching.lines.try_recv().is_err(), "one save is one build");
    }
}
