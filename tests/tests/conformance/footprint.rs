//! What the loader adds to a game: the code and constants of a library that only opens and looks up.

use std::path::Path;
use std::process::Command;

use datac_tests::{Project, tool};

use super::suite::folder;
use super::toolchains;

const LIMIT: usize = 16 * 1024;

const PROJECT: &str = "
codegen: { rust: gen/data.rs, cpp: gen/data.hpp }
tables:
  factions: { source: factions.csv, key: id, fields: { id: string } }
  items:
    source: items.csv
    key: id
    fields: { id: string, name: string, level: i32, weight: f32, faction: ref<factions> }
";

#[test]
fn open_lookup_and_reads_are_under_16_kb() {
    let (Some(size), Some(gcc)) = (tool("size"), tool("g++")) else { return };
    let project = Project::new(PROJECT)
        .with("factions.csv", "id\nguild\n")
        .with("items.csv", "id,name,level,weight,faction\naxe,Axe,1,2,guild\n");
    let (generated, sources) = (project.build().path("gen"), folder().join("footprint"));
    let measure = |language: &str, library: &Path| {
        let table = toolchains::run(Command::new(&size).arg(library));
        // The second line starts with the sizes of code and constants, and of initialised data.
        let columns = table.lines().nth(1).unwrap().split_whitespace();
        let bytes: usize = columns.take(2).map(|column| column.parse::<usize>().unwrap()).sum();
        println!("{language}: {bytes} bytes");
        assert!((1000..LIMIT).contains(&bytes), "{language} takes {bytes} bytes");
    };
    for level in ["s", "3"] {
        let mut rustc = toolchains::rustc("rustc", &generated, level);
        rustc.args(["--crate-type=cdylib", "-Clto", "-Cstrip=symbols"]).arg(sources.join("lookup.rs"));
        toolchains::run(rustc.env("GENERATED", generated.join("data.rs")));
        measure(&format!("Rust at opt-level {level}"), &generated.join("liblookup.so"));
    }
    for level in ["-Os", "-O2"] {
        let flags = format!("{level} -shared -fPIC -s -fvisibility=hidden -fno-asynchronous-unwind-tables");
        let library = generated.join("lookup.so");
        toolchains::run(
            toolchains::cpp(&gcc, &generated, &flags).arg(sources.join("lookup.cpp")).arg("-o").arg(&library),
        );
        measure(&format!("C++ at {level}"), &library);
    }
}
