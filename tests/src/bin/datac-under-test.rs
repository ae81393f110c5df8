//! The `datac` binary again: Cargo builds only a package's own binaries for its tests.

fn main() -> std::process::ExitCode {
    datac::run_command_line()
}
