//! Opens and lookups in Rust, C++ and C#, beside FlatBuffers and a hash map. `docs/loader-benchmarks.md` has
//! the method. Arguments are row counts.

#[path = "../../tests/conformance/toolchains.rs"]
#[expect(dead_code, reason = "only its C# compiler is needed")]
mod toolchains;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use datac_tests::workload::{Format, Workload};
use datac_tests::{Project, repository, shared, tool};

const CODEGEN: &str = "codegen: { rust: gen/data.rs, cpp: gen/data.hpp, csharp: gen/Data.cs }\n";

fn main() {
    let mut sizes: Vec<usize> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![1000, 100_000, 1_000_000];
    }
    let (flatc, gcc) = (tool("flatc"), tool("g++"));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loader-bench");
    fs::create_dir_all(&scratch).expect("a writable folder");
    let mut programs = Vec::new();
    for rows in sizes {
        let workload = Workload { rows, tables: 1 };
        let project = workload.project(Format::Csv);
        project.write("datac.yaml", project.text("csv.yaml") + CODEGEN);
        let folder = project.build().path("");
        if let Some(flatc) = &flatc {
            workload.write_for_flatc(&project);
            run(Command::new(flatc).args(["--binary", "items.fbs", "all.json"]).current_dir(&folder));
            run(Command::new(flatc).args(["--rust", "--cpp", "-o", "gen", "items.fbs"]).current_dir(&folder));
        }
        if programs.is_empty() {
            let generated = project.path("gen");
            programs.push(vec![rust(&scratch, &generated, flatc.is_some())]);
            programs.extend(gcc.as_ref().map(|gcc| vec![cpp(&scratch, &generated, gcc, flatc.as_deref())]));
            programs.extend(toolchains::Dotnet::find().map(|dotnet| csharp(&scratch, &generated, &dotnet)));
        }
        println!("\n{rows} rows");
        for program in &programs {
            run(Command::new(&program[0])
                .args(&program[1..])
                .args(["out/default/base.pack", "all.bin"])
                .current_dir(&folder));
        }
    }
    if let Some(gcc) = gcc {
        maps(&gcc);
        cost_of_including(&gcc);
    }
}

fn maps(gcc: &Path) {
    let shop = |size| {
        let prices = Vec::from_iter((0..size).map(|number| format!("key_{number}: {number}")));
        format!("- prices: {{{}}}\n", prices.join(", "))
    };
    let tables = "tables: {shops: {source: shops.yaml, fields: {prices: 'map<string, i32>'}}}";
    let project = Project::new(&format!("{CODEGEN}{tables}"))
        .with("shops.yaml", [100, 10_000, 100_000].map(shop).concat());
    let folder = project.build().path("");
    let flags = ["-std=c++17", "-O2", "-DNDEBUG", "-Igen", "-o", "maps"];
    run(Command::new(gcc).args(flags).arg(source("maps.cpp")).current_dir(&folder));
    println!();
    run(Command::new(folder.join("maps")).current_dir(&folder));
}

/// Compiles a file that reads one of PokeAPI's 180 tables, beside one that includes the reader alone.
fn cost_of_including(gcc: &Path) -> Option<()> {
    let (settings, data) = (fs::read_to_string(shared("projects/pokeapi.yaml")?).ok()?, shared("data")?);
    let project = Project::empty()
        .with("datac.yaml", settings.replace("../data", data.to_str()?) + "\n" + CODEGEN)
        .with("gen/reader.cpp", "#include \"datac.hpp\"\n")
        .with("gen/game.cpp", "#include \"data.hpp\"\nint f(pokeapi::Data& data) { return data.pokemon().get(25)->height(); }\n");
    let folder = project.build().path("gen");
    let time = |file| {
        let start = Instant::now();
        run(Command::new(gcc).args(["-std=c++17", "-c", file]).current_dir(&folder));
        start.elapsed().as_secs_f64()
    };
    let rounds = (0..9).map(|_| [time("game.cpp"), time("reader.cpp")]);
    let [game, reader] = rounds.reduce(|best, round| [best[0].min(round[0]), best[1].min(round[1])])?;
    println!("\none table of PokeAPI compiles in {game:.2} s, {:.1} times the reader alone", game / reader);
    Some(())
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}

fn source(file: &str) -> PathBuf {
    repository().join("tests/benches/loader").join(file)
}

/// A package of its own, since it is compiled against code that this benchmark generates.
fn rust(scratch: &Path, generated: &Path, has_flatc: bool) -> PathBuf {
    let (main, loader) = (source("lookups.rs"), repository().join("runtime-loader"));
    let manifest = format!(
        "[workspace]\n[package]\nname = \"lookups\"\nedition = \"2024\"\n\
         [[bin]]\nname = \"lookups\"\npath = {main:?}\n\
         [dependencies]\ndatac-loader = {{ path = {loader:?} }}\nfoldhash = \"0.2\"\n\
         flatbuffers = {{ version = \"25\", optional = true }}\n"
    );
    fs::write(scratch.join("Cargo.toml"), manifest).expect("a writable folder");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--target-dir", "target"]);
    cargo.args(has_flatc.then_some("--features=flatbuffers"));
    run(cargo.env("GENERATED", generated).current_dir(scratch));
    scratch.join("target/release/lookups")
}

fn cpp(scratch: &Path, generated: &Path, gcc: &Path, flatc: Option<&Path>) -> PathBuf {
    let (program, mut command) = (scratch.join("lookups-cpp"), Command::new(gcc));
    command.args(["-std=c++17", "-O2", "-DNDEBUG", "-I"]).arg(generated);
    if let Some(flatc) = flatc {
        command.args(["-DWITH_FLATBUFFERS", "-I"]).arg(flatc.with_file_name("../include"));
    }
    run(command.arg(source("lookups.cpp")).arg("-o").arg(&program));
    program
}

fn csharp(scratch: &Path, generated: &Path, dotnet: &toolchains::Dotnet) -> Vec<PathBuf> {
    for file in ["Data.cs", "Datac.cs"] {
        fs::copy(generated.join(file), scratch.join(file)).expect("a writable folder");
    }
    // As a game compiles it, with no checks for overflow.
    dotnet.library(scratch, &["-checked-"]);
    dotnet.program_with(scratch, &source("Lookups.cs"), &["-checked-"])
}
