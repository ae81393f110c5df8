//! The fixture project, built once, with a driver for each toolchain that is here.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use datac_tests::{Project, repository, tool};

use super::toolchains;

pub const ALL_PACKS: &str = "base.pack dlc.pack sequel.pack base.fr.pack";

pub fn folder() -> PathBuf {
    repository().join("tests/tests/conformance")
}

pub fn fixture() -> Project {
    Project::copy_of(&folder().join("project"))
}

pub struct Suite {
    /// Holds the fixture's `out` and `gen`. A static is never dropped, so it is not a scratch folder.
    built: PathBuf,
    /// Keeps another run of the suite out of that folder.
    _lock: File,
    drivers: Drivers,
}

/// Each driver's name and command line. Rust comes first.
type Drivers = Vec<(&'static str, Vec<PathBuf>)>;

impl Suite {
    pub fn get() -> &'static Self {
        static SUITE: OnceLock<Suite> = OnceLock::new();
        SUITE.get_or_init(|| {
            let built = Path::new(env!("CARGO_TARGET_TMPDIR")).join("conformance");
            let lock = File::create(built.with_extension("lock")).unwrap();
            lock.lock().unwrap();
            let _ = fs::remove_dir_all(&built);
            let project = fixture();
            for part in ["out/client", "out/server", "gen/client", "gen/server"] {
                fs::create_dir_all(built.join(part)).unwrap();
                for file in toolchains::entries(&project.build().path(part)) {
                    fs::copy(&file, built.join(part).join(file.file_name().unwrap())).unwrap();
                }
            }
            Self { drivers: compile_drivers(&built.join("gen/client"), true), built, _lock: lock }
        })
    }

    pub fn packs(&self) -> PathBuf {
        self.built.join("out/client")
    }

    /// What every driver prints for these commands.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        self.run_in(&self.packs(), script)
    }

    #[track_caller]
    pub fn run_in(&self, packs: &Path, script: &str) -> String {
        run_drivers(&self.drivers, packs, script)
    }
}

#[track_caller]
pub fn run_drivers(drivers: &Drivers, packs: &Path, script: &str) -> String {
    let mut outputs = drivers.iter().map(|(name, line)| {
        let mut command = Command::new(&line[0]);
        command.args(&line[1..]).args(script.split_whitespace()).current_dir(packs);
        (name, toolchains::run(&mut command))
    });
    let (_, rust) = outputs.next().expect("Rust is always here");
    outputs.for_each(|(name, output)| assert_same(&format!("{name}, beside Rust"), &rust, &output));
    rust
}

/// One for each language, or if `is_thorough` several for C++.
pub fn compile_drivers(generated: &Path, is_thorough: bool) -> Drivers {
    let source = |file: &str| folder().join("drivers").join(file);
    let cpp = |name: &'static str, compiler: &str, flags: &str| {
        let program = generated.join(name);
        toolchains::run(
            toolchains::cpp(&tool(compiler)?, generated, flags)
                .arg(source("driver.cpp"))
                .arg("-o")
                .arg(&program),
        );
        Some((name, vec![program]))
    };
    let sanitized = toolchains::SANITIZED;
    // What a game's release build may do to floating point must not change a bit.
    let reckless = "-O2 -march=native -ffp-contract=fast";
    std::thread::scope(|scope| {
        let others = scope.spawn(|| match is_thorough {
            true => vec![cpp("gcc", "g++", sanitized), cpp("gcc-optimized", "g++", reckless)],
            false => vec![cpp("gcc", "g++", "")],
        });
        let program = generated.join("rust");
        let mut rustc = toolchains::rustc("rustc", generated, "1");
        toolchains::run(
            rustc
                .arg(source("driver.rs"))
                .env("GENERATED", generated.join("data.rs"))
                .arg("-o")
                .arg(&program),
        );
        let csharp = toolchains::Dotnet::find().map(|dotnet| {
            dotnet.library(generated, &["-unsafe", "-define:DATAC_UNSAFE"]);
            ("csharp", dotnet.program(generated, &source("Driver.cs")))
        });
        let own = [
            Some(("rust", vec![program])),
            csharp,
            is_thorough.then(|| cpp("clang", "clang++", sanitized)).flatten(),
        ];
        own.into_iter().chain(others.join().expect("the drivers compile")).flatten().collect()
    })
}

/// Shows the first lines that differ.
#[track_caller]
pub fn assert_same(what: &str, expected: &str, found: &str) {
    let differing = expected.lines().zip(found.lines()).filter(|(expected, found)| expected != found);
    let shown: String =
        differing.take(12).map(|(expected, found)| format!("- {expected}\n+ {found}\n")).collect();
    assert!(shown.is_empty(), "{what}:\n{shown}");
    assert_eq!(expected.lines().count(), found.lines().count(), "{what}: the number of lines");
}
