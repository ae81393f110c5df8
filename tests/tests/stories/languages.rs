//! The runners in C++ and C# say all that the one in Rust says.

use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use datac_tests::{Project, tool};

use super::runner::{Case, dialogue, scripts};
use super::suite::plans;
use crate::conformance::toolchains::{Dotnet, SANITIZED, cpp, driver, run};

/// `compile` takes a project with generated code and its table's name, and gives the driver's command line.
fn assert_as_in_rust(compile: impl Fn(&Project, &str) -> Vec<PathBuf>) {
    let plans = plans().unwrap_or_default().into_iter().map(|plan| plan.case);
    for (table, cases) in
        [("story", Vec::from_iter(scripts().into_iter().chain(plans))), ("talk", vec![dialogue()])]
    {
        let code = Project::copy_of(&cases[0].project.path(""));
        code.write(
            "datac.yaml",
            code.text("datac.yaml") + "codegen: { cpp: gen/data.hpp, csharp: gen/Data.cs }\n",
        );
        let line = compile(code.build(), table);
        for case @ Case { project, .. } in &cases {
            project.write("orders.txt", case.orders.join("\n") + "\n");
            let mut command = Command::new(&line[0]);
            command.args(&line[1..]).arg(project.path("out/default")).args(case.locale);
            let said = run(command.stdin(File::open(project.path("orders.txt")).unwrap()));
            assert_eq!(said.replace("\r\n", "\n"), case.transcript(), "{}", case.name);
        }
    }
}

#[test]
fn in_cpp() {
    let Some(compiler) = tool("g++") else { return };
    assert_as_in_rust(|project, table| {
        let mut command = cpp(&compiler, &project.path("gen"), &format!("{SANITIZED} -DTABLE={table}"));
        run(command.arg(driver("story.cpp")).arg("-o").arg(project.path("game")));
        vec![project.path("game")]
    });
}

#[test]
fn in_csharp() {
    let Some(dotnet) = Dotnet::find() else { return };
    assert_as_in_rust(|project, table| {
        dotnet.library(&project.path("gen"), &[]);
        dotnet.program_with(
            &project.path("gen"),
            &driver("Stories.cs"),
            &[&format!("-define:{}", table.to_uppercase())],
        )
    });
}
