fn main() -> std::process::ExitCode {
    datac::run_command_line()
}
