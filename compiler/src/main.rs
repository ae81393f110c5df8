#[cfg(target_os = "linux")]
mod allocator;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator::new();

fn main() -> std::process::ExitCode {
    datac::run_command_line()
}
