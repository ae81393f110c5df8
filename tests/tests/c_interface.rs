//! Builds the C interface as docs/c.md says to, and runs a C program against it under sanitizers.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use datac_tests::{repository, tool};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

#[track_caller]
fn succeed(command: &mut Command) -> Output {
    let output = command.current_dir(repository()).output().unwrap();
    assert!(output.status.success(), "{command:?} failed\n{}", String::from_utf8_lossy(&output.stderr));
    output
}

/// The library without Rust's standard library, as a console links it.
fn library() -> &'static Path {
    static LIBRARY: OnceLock<PathBuf> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let target = Path::new(SCRATCH).join("c-library");
        let build = "build -p datac-c --release --no-default-features --features portable --target-dir";
        let profile = [("CARGO_PROFILE_RELEASE_PANIC", "abort"), ("CARGO_PROFILE_RELEASE_LTO", "fat")];
        succeed(Command::new(env!("CARGO")).args(build.split(' ')).arg(&target).envs(profile));
        target.join("release/libdatac_c.a")
    })
}

fn reads_the_golden_build(compiler: &str) {
    let Some(path) = tool(compiler) else { return };
    let program = Path::new(SCRATCH).join(format!("read-{compiler}"));
    let flags =
        "-std=c99 -Wall -Wextra -Werror -pedantic -g -fsanitize=address,undefined -fno-sanitize-recover=all";
    let sources = ["-Iruntime-loader/c/include", "runtime-loader/c/tests/read.c"];
    succeed(Command::new(path).args(flags.split(' ')).args(sources).arg(library()).arg("-o").arg(&program));
    assert_eq!(succeed(Command::new(program).arg("runtime-loader/tests/golden/v1")).stdout, b"ok\n");
}

#[test]
fn gcc_reads_the_golden_build() {
    reads_the_golden_build("gcc");
}

#[test]
fn clang_reads_the_golden_build() {
    reads_the_golden_build("clang");
}

#[test]
fn the_header_is_cpp_too() {
    let Some(compiler) = tool("g++") else { return };
    let flags =
        "-std=c++11 -Wall -Wextra -Werror -pedantic -fsyntax-only -xc++ runtime-loader/c/include/datac.h";
    succeed(Command::new(compiler).args(flags.split(' ')));
}

#[test]
fn the_library_asks_for_no_allocator() {
    let Some(nm) = tool("nm") else { return };
    let symbols = String::from_utf8(succeed(Command::new(nm).arg(library())).stdout).unwrap();
    assert!(symbols.contains("T datac_open"));
    assert!(!symbols.contains("malloc") && !symbols.contains("rust_alloc"));
}
