//! Shapes of project that invite a search inside a loop. Ten times the size should cost ten times the CPU.

use std::process::Stdio;
use std::time::Instant;

use datac_tests::{Project, datac};

use crate::measure::compare;

/// A name, the command with the exit code that it gives, the smaller size, and the project at a size.
type Shape = (&'static str, &'static [&'static str], i32, usize, fn(usize) -> Project);

const BUILD: &[&str] = &["build", "--no-cache", "--jobs", "1"];

const SHAPES: [Shape; 11] = [
    ("enum values in another case", BUILD, 0, 2000, |size| members(size, "MEMBER")),
    ("misspelt enum values", BUILD, 1, 1000, |size| members(size, "membr")),
    ("rules that get a row by key", BUILD, 0, 10_000, lookups),
    ("rows in one chain of parents", BUILD, 0, 5000, chain),
    ("rows in one chain of formulas", BUILD, 0, 100_000, formulas),
    ("tables in a ring", BUILD, 0, 300, ring),
    ("columns", BUILD, 0, 400, wide),
    ("columns, for infer", &["infer", "data", "--output", "out/datac.yaml"], 0, 200, wide),
    ("misspelt locals", BUILD, 1, 1000, locals),
    ("broken references beside abstract rows", BUILD, 1, 2000, abstract_rows),
    ("renamed tags", BUILD, 0, 1000, redirects),
];

pub fn run() {
    println!("\nten times the size / the size, on one thread");
    for (name, arguments, code, size, project) in SHAPES {
        let time = |project: &Project| {
            let _ = std::fs::remove_dir_all(project.path("out"));
            let start = Instant::now();
            let status = datac().args(arguments).current_dir(project.path("")).stderr(Stdio::null()).status();
            assert_eq!(status.expect("datac starts").code(), Some(code), "{name}");
            start.elapsed().as_secs_f64()
        };
        let (large, small) = (project(10 * size), project(size));
        compare(&format!("{size} {name}"), || time(&large), || time(&small));
    }
}

fn lines(size: usize, line: impl Fn(usize) -> String) -> String {
    (0..size).map(|number| line(number) + "\n").collect()
}

fn members(size: usize, spelling: &str) -> Project {
    let members = lines(size, |number| format!("  - member_{number}"));
    Project::new(&format!("tables:\n  t: {{source: t.csv, fields: {{e: E}}}}\nenums:\n  E:\n{members}"))
        .with("t.csv", format!("e\n{}", lines(size, |number| format!("{spelling}_{number}"))))
}

fn lookups(size: usize) -> Project {
    Project::new("tables:\n  t: {source: t.csv, key: id, fields: {id: string, v: string}, rules: {r: has(rows.get(self.v))}}\n")
        .with("t.csv", format!("id,v\n{}", lines(size, |number| format!("r{number},r{}", size - 1 - number))))
}

fn chain(size: usize) -> Project {
    Project::new("tables:\n  t: {source: t.csv, key: id, inherit: {}, fields: {id: i32, v: i32}}\n").with(
        "t.csv",
        format!("id,parent,v\n0,,1\n{}", lines(size, |number| format!("{},{number},", number + 1))),
    )
}

fn formulas(size: usize) -> Project {
    let fields = "{id: i32, next: ref<t>?, v: {type: i32, compute: 'has(self.next) ? self.next.v + 1 : 0'}}";
    Project::new(&format!("tables:\n  t: {{source: t.csv, key: id, fields: {fields}}}\n")).with(
        "t.csv",
        format!("id,next\n{}{size},\n", lines(size, |number| format!("{number},{}", number + 1))),
    )
}

fn ring(size: usize) -> Project {
    let table = |number: usize| {
        let fields = format!("{{id: i32, r: ref<t{}>}}", (number + 1) % size);
        format!("  t{number}: {{source: d/{number}.csv, key: id, referenced: true, fields: {fields}}}")
    };
    let project = Project::new(&format!("targets: {{a: {{}}, b: {{}}}}\ntables:\n{}", lines(size, table)));
    (0..size).fold(project, |project, number| project.with(format!("d/{number}.csv"), "id,r\n1,2\n2,1\n"))
}

fn wide(size: usize) -> Project {
    let cells = |cell: &dyn Fn(usize) -> String| (0..size).map(cell).collect::<String>();
    let rows = lines(300, |row| format!("r{row}{}", cells(&|column| format!(",{}", row * column % 50))));
    let fields = lines(size, |column| format!("      col_{column}: i32"));
    Project::new(&format!("tables:\n  t:\n    source: data/t.csv\n    fields:\n      id: string\n{fields}"))
        .with("data/t.csv", format!("id{}\n{rows}", cells(&|column| format!(",col_{column}"))))
}

fn locals(size: usize) -> Project {
    let nodes = lines(size, |number| format!("- {{id: node_{number}, next: ndoe_{number}}}"));
    Project::new("structs:\n  N: {fields: {id: string, next: local<nodes>}}\ntables:\n  t: {source: t.yaml, fields: {nodes: {type: list<N>, key: id}}}\n")
        .with("t.yaml", format!("nodes:\n{nodes}"))
}

fn abstract_rows(size: usize) -> Project {
    Project::new("tables:\n  t: {source: t.csv, key: id, inherit: {abstract: abstract}, fields: {id: string, r: ref<t>?}}\n")
        .with("t.csv", format!("id,abstract,r\n{}", lines(size, |number| format!("base_{number},true,\nrow_{number},,gone_{number}"))))
}

fn redirects(size: usize) -> Project {
    let line = |number| {
        format!(
            "+GameplayTagList=(Tag=\"New.T{number}\")\n+GameplayTagRedirects=(OldTagName=\"Old.T{number}\",NewTagName=\"New.T{number}\")"
        )
    };
    Project::new("tags: t.ini\ntables:\n  t: {source: t.csv, fields: {t: tag}}\n")
        .with("t.ini", lines(size, line))
        .with("t.csv", "t\nNew.T0\n")
}
