//! One large table beside Polars, from CSV and from workbooks, and what an edit to it costs.

use std::path::{Path, PathBuf};
use std::process::Command;

use datac_tests::workload::{Format, Workload};
use datac_tests::{Project, datac, shared, tool};
use rust_xlsxwriter::Workbook;

use crate::builder::Builder;
use crate::measure::{RUNS, compare, line, median, peak_mib, time};
use crate::projects::Projects;
use crate::{beside, floor};

/// A Python that has `polars`, `fastexcel` and `openpyxl`, and the folder of the scripts that use them.
struct Polars(PathBuf, PathBuf);

impl Polars {
    fn find() -> Option<Self> {
        let (python, scripts) = (tool("python3")?, shared("bench")?);
        let imported =
            Command::new(&python).args(["-c", "import polars, fastexcel, openpyxl"]).output().ok()?;
        imported.status.success().then_some(Self(python, scripts))
    }

    fn script(&self, name: &str, project: &Project) -> Command {
        let mut command = Command::new(&self.0);
        command.arg(self.1.join(name)).arg(project.path(""));
        command
    }

    /// The script times the second of two passes, so neither Python's start nor fresh memory counts against it.
    fn seconds(&self, project: &Project, format: &str) -> f64 {
        let printed =
            self.script("polars_peer.py", project).arg(format).output().expect("Python starts").stdout;
        std::fs::remove_file(project.path("items.arrow")).expect("Polars has written its table");
        String::from_utf8_lossy(&printed).trim().parse().expect("a number of seconds")
    }
}

pub fn run(builder: &Builder, projects: &Projects) {
    let (polars, rows) = (Polars::find(), projects.small.rows);
    let race = |name: String, project: &Project, format: &'static str| {
        let peer = polars.as_ref().map(|polars| move || polars.seconds(project, format));
        beside(&name, peer, || builder.cold(project, &format!("{format}.yaml")));
    };
    race(format!("{rows} rows: Polars / datac from CSV"), projects.small(), "csv");
    let [one, thirty] = [1, 30].map(|tables| in_one_workbook(Workload { rows, tables }));
    race(format!("{rows} rows: Polars / datac from xlsx, shared strings"), &one, "xlsx");
    if let Some(polars) = &polars {
        let inline = Project::empty();
        time(polars.script("workload.py", &inline).args([&rows.to_string(), "--xlsx"]));
        race(format!("{rows} rows: Polars / datac from xlsx, inline strings"), &inline, "xlsx");
    }
    let cold = |project| move || builder.cold(project, "xlsx.yaml");
    compare(&format!("{rows} rows: thirty sheets / one"), cold(&thirty), cold(&one));

    let (large, rows) = (&Workload { rows: 10 * rows, tables: 1 }.project(Format::Csv), 10 * rows);
    let cold = || builder.cold(large, "csv.yaml");
    race(format!("{rows} rows in one table: Polars / datac"), large, "csv");
    compare(&format!("{rows} rows in one table: cold / the floor"), cold, || floor(large));
    compare(
        &format!("{rows} rows in one table: one cell changed / cold"),
        || builder.after_an_edit(large, "data/items.csv"),
        cold,
    );
    let share = |_| {
        let printed =
            builder.cold_command(large, "csv.yaml").arg("--timings").output().expect("datac starts").stderr;
        let printed = String::from_utf8_lossy(&printed);
        printed
            .split_once("% is serial")
            .and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok())
            .unwrap_or(100.0)
    };
    println!(
        "{:<56} {:>9.0} %",
        format!("{rows} rows in one table: serial"),
        median((0..RUNS).map(share).collect())
    );
}

/// Each table of items is a sheet of `items.xlsx`, with its strings shared as Excel has them.
fn in_one_workbook(workload: Workload) -> Project {
    let (project, mut book) = (workload.project(Format::Csv), Workbook::new());
    let settings = project.text("csv.yaml");
    let files = Vec::from_iter(settings.split_whitespace().filter(|word| word.starts_with("data/items")));
    for file in &files {
        let name = Path::new(file).file_stem().and_then(|stem| stem.to_str()).expect("a table's name");
        let sheet = book.add_worksheet().set_name(name).expect("a short name");
        for (row, line) in (0..).zip(project.text(file).lines()) {
            for ((column, cell), is_list) in (0..).zip(line.split(',')).zip((0..).map(|column| column == 10))
            {
                let written = match (cell.parse::<f64>(), cell.parse::<bool>()) {
                    (Ok(number), _) if !is_list => sheet.write(row, column, number),
                    (_, Ok(truth)) => sheet.write(row, column, truth),
                    _ => sheet.write(row, column, cell),
                };
                written.expect("the sheet has room");
            }
        }
    }
    project.write("data/items.xlsx", book.save_to_buffer().expect("a workbook"));
    project.with(
        "xlsx.yaml",
        files.iter().fold(settings.clone(), |text, file| text.replace(file, "data/items.xlsx")),
    )
}

/// The peak memory of the commands that read a large project or its builds, beside that of its build.
pub fn memory(builder: &Builder, projects: &Projects) -> Option<()> {
    let workload = Workload { rows: 10 * projects.small.rows, tables: 1 };
    let project = &workload.project(Format::Csv);
    let peak = |line: &str| peak_mib(datac().args(line.split(' ')).current_dir(project.path("")));
    let translated =
        project.text("csv.yaml").replace("name: string", "name: text") + "locales: {source: en, all: [fr]}\n";
    project.write("loc.yaml", translated);
    let (build, with_texts) = (peak("build csv.yaml --out old")?, peak("build loc.yaml --out translated")?);
    println!("{:<56} {build:>9.0} MiB", format!("{} rows in one table, cold: peak memory", workload.rows));
    project.edit(
        "data/items.csv",
        "item_0000001,",
        "new,New,Rare,1,5,1,1.5,0.5,true,new.png,,faction_001\nitem_0000001,",
    );
    builder.after_an_edit(project, "data/items.csv");
    peak("hotfix keygen key")?;
    let commands = [
        ("report", "report csv.yaml", build),
        ("diff", "diff old/default out/default", build),
        (
            "hotfix create",
            "hotfix create --base old/default --new out/default --key key --output fix.patch",
            build,
        ),
        ("loc extract", "loc extract loc.yaml", with_texts),
    ];
    for (name, arguments, build) in commands {
        line(&format!("peak memory: {name} / the same project's build"), peak(arguments)?, build, "MiB");
    }
    Some(())
}
