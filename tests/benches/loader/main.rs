//! Opens and lookups in Rust and C++, beside FlatBuffers and a hash map. `docs/loader-benchmarks.md` has
//! the method. Arguments are row counts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use datac_tests::{datac, repository, shared, tool};

const CODEGEN: &str = "codegen: { rust: gen/data.rs, cpp: gen/data.hpp }\n";

fn main() {
    let mut sizes: Vec<u32> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    if sizes.is_empty() {
        sizes = vec![1000, 100_000, 1_000_000];
    }
    let (Some(workload), Some(python), Some(flatc), Some(gcc)) =
        (shared("bench/workload.py"), tool("python3"), tool("flatc"), tool("g++"))
    else {
        return;
    };
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loader-bench");
    let mut programs = Vec::new();
    for rows in sizes {
        let folder = scratch.join(rows.to_string());
        if !folder.join("all.bin").exists() {
            run(Command::new(&python).arg(&workload).arg(&folder).arg(rows.to_string()));
            run(Command::new(&flatc).args(["--binary", "items.fbs", "all.json"]).current_dir(&folder));
        }
        let project = fs::read_to_string(folder.join("csv.yaml")).expect("the workload's project");
        fs::write(folder.join("datac.yaml"), project + CODEGEN).expect("a writable folder");
        run(datac().args(["build", "--out", "out"]).current_dir(&folder));
        if programs.is_empty() {
            run(Command::new(&flatc)
                .args(["--rust", "--cpp", "-o", "gen", "items.fbs"])
                .current_dir(&folder));
            let generated = folder.join("gen");
            programs = vec![rust(&scratch, &generated), cpp(&gcc, &flatc, &generated)];
        }
        println!("\n{rows} rows");
        for program in &programs {
            run(Command::new(program).args(["out/default/base.pack", "all.bin"]).current_dir(&folder));
        }
    }
}

fn run(command: &mut Command) {
    let status = command.status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
}

fn source(file: &str) -> PathBuf {
    repository().join("tests/benches/loader").join(file)
}

/// A package of its own, since it is compiled against code that this benchmark generates.
fn rust(scratch: &Path, generated: &Path) -> PathBuf {
    let (main, loader) = (source("lookups.rs"), repository().join("runtime-loader"));
    let manifest = format!(
        "[workspace]\n[package]\nname = \"lookups\"\nedition = \"2024\"\n\
         [[bin]]\nname = \"lookups\"\npath = {main:?}\n\
         [dependencies]\ndatac-loader = {{ path = {loader:?} }}\nflatbuffers = \"25\"\nfoldhash = \"0.2\"\n"
    );
    fs::write(scratch.join("Cargo.toml"), manifest).expect("a writable folder");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--target-dir", "target"]);
    run(cargo.env("GENERATED", generated).current_dir(scratch));
    scratch.join("target/release/lookups")
}

fn cpp(gcc: &Path, flatc: &Path, generated: &Path) -> PathBuf {
    let (program, headers) = (generated.join("lookups"), flatc.with_file_name("../include"));
    let mut command = Command::new(gcc);
    command.args(["-std=c++17", "-O2", "-DNDEBUG", "-I"]).arg(generated).arg("-I").arg(headers);
    run(command.arg(source("lookups.cpp")).arg("-o").arg(&program));
    program
}
