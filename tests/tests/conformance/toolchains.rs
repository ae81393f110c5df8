//! Compiles generated code with each language's own compiler, with warnings as errors.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use datac_tests::{Project, repository, tool};

pub const SANITIZED: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";

/// What a command prints. It must succeed.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    let tail = &stdout[stdout.floor_char_boundary(stdout.len().saturating_sub(4000))..];
    assert!(
        output.status.success(),
        "{command:?}: {}\n{tail}{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    stdout
}

/// A compiler that finds the loader, which it builds into `folder` first.
pub fn rustc(compiler: &str, folder: &Path, optimization: &str) -> Command {
    let command = |compiler| {
        let mut command = Command::new(compiler);
        command.args([
            "--edition=2024",
            "-Dwarnings",
            "-Cpanic=abort",
            &format!("-Copt-level={optimization}"),
        ]);
        command.current_dir(folder);
        command
    };
    let loader = repository().join("runtime-loader/src/lib.rs");
    let library = ["--crate-type=rlib", "--crate-name=datac_loader", "--cap-lints=allow"];
    // Only the footprint is measured above level 1, and a game ships without these checks.
    let checks = format!("-Coverflow-checks={}", optimization <= "1");
    run(command("rustc").args(library).arg(checks).arg(loader));
    let mut command = command(compiler);
    command.args(["--extern", "datac_loader", "-L"]).arg(folder);
    command
}

/// Checks the file as a module and as an `include!`, with clippy if that is here.
pub fn lint_rust(generated: &Path) {
    let (folder, compiler) =
        (generated.parent().unwrap(), tool("clippy-driver").map_or("rustc", |_| "clippy-driver"));
    let root = "//! A game.\n#![no_std]\n#![warn(missing_docs, clippy::pedantic)]\n\
        /// Its data.\npub mod data;\nmod unused { include!(\"data.rs\"); }\n";
    std::fs::write(folder.join("lib.rs"), root).unwrap();
    run(rustc(compiler, folder, "0")
        .args(["--crate-type=rlib", "--emit=metadata"])
        .arg(folder.join("lib.rs")));
}

pub fn cpp(compiler: &Path, generated: &Path, flags: &str) -> Command {
    let strict = "-std=c++17 -fno-exceptions -fno-rtti -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion \
        -Wsign-conversion -Wold-style-cast -Wundef";
    let mut command = Command::new(compiler);
    command.args(strict.split_whitespace()).args(flags.split_whitespace()).arg("-I").arg(generated);
    command
}

/// The folder with the C interface's static and shared libraries.
pub fn c_libraries() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("conformance-c");
        let arguments =
            "rustc --offline -p datac-c --features portable --crate-type staticlib,cdylib --target-dir";
        run(Command::new(env!("CARGO")).args(arguments.split(' ')).arg(&folder).current_dir(repository()));
        folder.join("debug")
    })
}

/// Compiles a program against the C interface.
pub fn link(command: &mut Command, source: &Path, program: PathBuf) -> PathBuf {
    command.arg("-I");
    command
        .arg(repository().join("runtime-loader/c/include"))
        .arg(source)
        .arg(c_libraries().join("libdatac_c.a"));
    run(command.args(["-lpthread", "-ldl", "-lm", "-o"]).arg(&program));
    program
}

pub fn c(source: &Path) -> Option<PathBuf> {
    let (mut command, program) = (Command::new(tool("gcc")?), c_libraries().join(source.file_stem()?));
    Some(link(
        command.args(["-std=c99", "-Werror", "-Wall", "-Wextra"]).args(SANITIZED.split(' ')),
        source,
        program,
    ))
}

/// What the project's `src/main.rs` prints. Cargo builds it, as these features of the loader need other crates.
pub fn cargo_run(project: &Project, name: &str, arguments: &[&str]) -> String {
    let loader = serde_json::json!(repository().join("runtime-loader"));
    let manifest = format!(
        "[package]\nname = \"{name}\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n\
         datac-loader = {{ path = {loader}, features = [\"std\", \"hotfix\", \"serde\"] }}\nserde_json = \"1\"\n"
    );
    project.write("Cargo.toml", manifest);
    project.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["run", "--offline", "--target-dir"])
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("manual"));
    run(cargo.arg("--").args(arguments).current_dir(project.path("")))
}

pub fn driver(name: &str) -> PathBuf {
    repository().join("tests/tests/conformance/drivers").join(name)
}

/// What a program prints in the project's folder.
#[track_caller]
pub fn run_in(project: &Project, line: &[PathBuf], arguments: &str) -> String {
    run(Command::new(&line[0])
        .args(&line[1..])
        .args(arguments.split_whitespace())
        .current_dir(project.path("")))
}

/// Calls the C# compiler itself, which unlike `dotnet build` restores no packages.
pub struct Dotnet(PathBuf);

impl Dotnet {
    pub fn find() -> Option<Self> {
        Some(Self(tool("dotnet")?.canonicalize().unwrap()))
    }

    /// The newest version under one of the SDK's folders.
    fn newest(&self, folder: &str) -> PathBuf {
        entries(&self.0.with_file_name(folder)).into_iter().max().expect("a .NET SDK")
    }

    fn compiler(&self, output: &Path) -> Command {
        let mut command = Command::new(&self.0);
        command
            .arg(self.newest("sdk").join("Roslyn/bincore/csc.dll"))
            .arg(format!("-out:{}", output.display()));
        command.args(["-nologo", "-optimize", "-checked", "-warn:9", "-warnaserror"]);
        command.env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
        command
    }

    /// Compiles the generated files as Unity would: C# 9, against .NET Standard 2.1 alone.
    pub fn library(&self, generated: &Path, flags: &[&str]) {
        let standard =
            self.newest("packs/NETStandard.Library.Ref").join("ref/netstandard2.1/netstandard.dll");
        let mut command = self.compiler(&generated.join("Game.dll"));
        command
            .args(["-target:library", "-langversion:9", "-doc:Game.xml", "Data.cs", "Datac.cs"])
            .args(flags);
        run(command.arg(format!("-reference:{}", standard.display())).current_dir(generated));
    }

    /// The same with the hotfix wrapper, whose native library goes beside it.
    pub fn library_with_hotfixes(&self, generated: &Path, flags: &[&str]) {
        let wrapper = entries(&repository().join("packaging/unity/Runtime/Hotfix"));
        self.library(
            generated,
            &[flags, &Vec::from_iter(wrapper.iter().filter_map(|file| file.to_str()))].concat(),
        );
        std::fs::copy(c_libraries().join("libdatac_c.so"), generated.join("libdatac_c.so")).unwrap();
    }

    /// Compiles these sources against Mono's own libraries, and gives the command line that runs the program.
    pub fn for_mono(&self, generated: &Path, sources: &[PathBuf]) -> Option<Vec<PathBuf>> {
        let (mono, program) = (tool("mono")?, generated.join("Game.exe"));
        let libraries = "mscorlib System System.Core System.Net.Http System.Runtime.Serialization System.Xml";
        let mut command = self.compiler(&program);
        command.args(libraries.split(' ').map(|name| {
            format!(
                "-reference:{}/4.5/{name}.dll",
                mono.canonicalize().unwrap().with_file_name("../lib/mono").display()
            )
        }));
        run(command
            .args(["-langversion:9", "-unsafe", "-define:MONO,DATAC_UNSAFE", "Data.cs", "Datac.cs"])
            .args(sources)
            .current_dir(generated));
        Some(vec![mono, program])
    }

    /// The copy of Json.NET that the SDK has for its own use.
    pub fn json_net(&self) -> PathBuf {
        self.newest("sdk").join("Newtonsoft.Json.dll")
    }

    /// Compiles a program against the libraries in `generated`, and gives the command line that runs it.
    pub fn program(&self, generated: &Path, source: &Path) -> Vec<PathBuf> {
        self.program_with(generated, source, &[])
    }

    pub fn program_with(&self, generated: &Path, source: &Path, flags: &[&str]) -> Vec<PathBuf> {
        let (program, framework) =
            (generated.join("Driver.dll"), self.newest("packs/Microsoft.NETCore.App.Ref"));
        let libraries = entries(&entries(&framework.join("ref"))[0])
            .into_iter()
            .chain(entries(generated))
            .filter(|path| *path != program);
        let references =
            libraries.filter(|path| path.extension().is_some_and(|extension| extension == "dll"));
        run(self
            .compiler(&program)
            .args(references.map(|path| format!("-reference:{}", path.display())))
            .arg(source)
            .args(flags)
            .current_dir(generated));
        let settings = serde_json::json!({ "runtimeOptions": {
            "framework": { "name": "Microsoft.NETCore.App", "version": "8.0.0" },
            "rollForward": "Major",
            "configProperties": { "System.Globalization.Invariant": true },
        }});
        std::fs::write(generated.join("Driver.runtimeconfig.json"), settings.to_string()).unwrap();
        vec![self.0.clone(), program]
    }
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.map(|entry| entry.unwrap().path()).collect()
}
