//! The code for real projects, and for the smallest one, compiles without a warning in every language.

use std::path::Path;
use std::process::Command;

use datac_tests::{Project, shared, tool};

use super::toolchains;

pub const CODEGEN: &str = "\ncodegen: { rust: gen/data.rs, cpp: gen/data.hpp, csharp: gen/Data.cs }\n";

pub fn compiles(project: &Project) {
    let generated = project.build().path("gen");
    toolchains::lint_rust(&generated.join("data.rs"));
    if let Some(compiler) = tool("clang++") {
        project.write("gen/use.cpp", "#include \"data.hpp\"\n");
        let mut command: Command = toolchains::cpp(&compiler, &generated, "-fsyntax-only");
        toolchains::run(command.arg(generated.join("use.cpp")));
    }
    if let Some(dotnet) = toolchains::Dotnet::find() {
        dotnet.library(&generated, &[]);
    }
}

/// A project file's paths are relative to it, so its copy names the data by where it really lies.
fn real(name: &str) {
    let (Some(file), Some(data)) = (shared(&format!("projects/{name}.yaml")), shared("data")) else { return };
    let text = std::fs::read_to_string(file).unwrap().replace("../data", &absolute(&data));
    compiles(&Project::empty().with("datac.yaml", text + CODEGEN));
}

fn absolute(path: &Path) -> String {
    path.display().to_string().replace('\\', "/")
}

#[test]
fn pokeapi() {
    real("pokeapi");
}

#[test]
fn srd5e() {
    real("srd5e");
}

#[test]
fn ss14() {
    real("ss14");
}

#[test]
fn a_project_with_no_tables() {
    compiles(&Project::new(CODEGEN));
}
