//! Finding a key in a large map, in every language. A driver takes a build's folder. It asks each map for 100 keys,
//! and prints the sum of each value that it finds times the key's number.

use datac_loader::format::SECTION_MAP_INDEXES;
use datac_schema::archive::{Root, deserialize};
use datac_tests::{Project, tool};

use super::suite::folder;
use super::toolchains::{self, Dotnet, driver, run_in};

/// It has maps with indexes. Never make it again.
const GOLDEN: &str = "golden/maps";

/// The maps of the first row have every second key, and those of the last too few to have an index.
const SIZES: [i64; 3] = [50, 40, 5];

fn project() -> Project {
    let members = Vec::from_iter((0..100).map(|number| format!("m{number}: {}", number - 50))).join(", ");
    type Key = fn(i64) -> String;
    let keys: [(&str, &str, Key); 5] = [
        ("names", "string", |number| format!("é{number}")),
        ("numbers", "i64", |number| ((number - 50) * 0x1_0000_0001).to_string()),
        ("members", "Member", |number| format!("m{number}")),
        ("items", "soft<items>", |number| format!("item{number}")),
        ("cells", "ref<cells>", |number| format!("{}|c{}", number / 10, number % 10)),
    ];
    let fields = keys.map(|(name, ty, _)| format!("{name}: 'map<{ty}, i32>'")).join(", ");
    let row = |size: i64| {
        let entries = |key: fn(i64) -> String| {
            Vec::from_iter((0..size).rev().map(|at| format!("'{}': {}", key(2 * at), at + size))).join(", ")
        };
        format!("- {{{}}}\n", keys.map(|(name, _, key)| format!("{name}: {{{}}}", entries(key))).join(", "))
    };
    let items = |numbers: std::ops::Range<i64>| {
        String::from_iter(numbers.map(|number| format!("- id: item{number}\n")))
    };
    let project = Project::new(&format!(
        "
codegen: {{ rust: src/data.rs, cpp: gen/data.hpp, csharp: gen/Data.cs }}
chunks: {{ dlc: {{}} }}
enums: {{ Member: {{ {members} }} }}
tables:
  items: {{ source: [items.yaml, {{ path: dlc.yaml, chunk: dlc }}], key: id, fields: {{ id: string }} }}
  shops: {{ source: shops.yaml, fields: {{ {fields} }} }}
  cells: {{ source: cells.yaml, key: [x, y], fields: {{ x: u8, y: string }} }}
"
    ))
    .with("items.yaml", items(0..60))
    .with("dlc.yaml", items(60..100))
    .with(
        "cells.yaml",
        String::from_iter((0..100).map(|at| format!("- {{x: {}, y: c{}}}\n", at / 10, at % 10))),
    )
    .with("shops.yaml", SIZES.map(row).concat());
    project.build();
    project
}

#[track_caller]
fn check(project: &Project, run: impl Fn(&str) -> String) {
    let line = |size: i64| {
        format!("{} ", (0..size).map(|at| (2 * at + 1) * (at + size)).sum::<i64>()).repeat(5) + "\n"
    };
    let expected = SIZES.map(line).concat();
    assert_eq!(run("out/default"), expected);
    assert_eq!(run(folder().join(GOLDEN).to_str().unwrap()), expected);

    // With the indexes wiped, only the small maps' keys are found: so the others' were found through them.
    let mut pack = project.read("out/default/base.pack");
    let root: Root = deserialize(pack.clone().into()).unwrap();
    let (data, section) = (&root.parts[1].data, &root.parts[1].sections[0]);
    let number = |bytes: &[u8], at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    assert_eq!((section.tag, number(&section.bytes, 4)), (SECTION_MAP_INDEXES, 10));
    let start = pack.windows(data.len()).position(|bytes| *bytes == **data).unwrap();
    (0..10).for_each(|map| pack[start + number(&section.bytes, 0) + 12 * map + 8..][..4].fill(0));
    project.write("wiped/base.pack", pack);
    assert_eq!(run("wiped"), "0 0 0 0 0 \n".repeat(2) + &line(SIZES[2]));
}

#[test]
fn rust() {
    let project = project().with("src/main.rs", std::fs::read(driver("maps.rs")).unwrap());
    check(&project, |build| toolchains::cargo_run(&project, "maps", &[build]));
}

#[test]
fn cpp() {
    let Some(compiler) = tool("g++") else { return };
    let (project, program) = (project(), "./game");
    let mut command = toolchains::cpp(&compiler, &project.path("gen"), toolchains::SANITIZED);
    toolchains::run(command.arg(driver("maps.cpp")).arg("-o").arg(project.path(program)));
    check(&project, |build| run_in(&project, &[project.path(program)], build));
}

#[test]
fn csharp() {
    let Some(dotnet) = Dotnet::find() else { return };
    let project = project();
    dotnet.library(&project.path("gen"), &[]);
    let program = dotnet.program(&project.path("gen"), &driver("Maps.cs"));
    check(&project, |build| run_in(&project, &program, build));
}
