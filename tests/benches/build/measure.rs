//! Timing whole processes.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const RUNS: usize = 15;

/// Seconds on the wall.
pub fn time(command: &mut Command) -> f64 {
    let start = Instant::now();
    let output = command.output().expect("the command starts");
    assert!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Runs the two in turn, so that a busy moment slows both.
pub fn compare(name: &str, mut first: impl FnMut() -> f64, mut second: impl FnMut() -> f64) {
    let (first, second) = (0..RUNS).map(|_| (first() * 1000.0, second() * 1000.0)).unzip();
    line(name, median(first), median(second), "ms");
}

pub fn line(name: &str, first: f64, second: f64, unit: &str) {
    println!("{name:<56} {first:>9.1} {unit} / {second:>7.1} {unit} = {:.2}", first / second);
}

/// The most memory that the process holds, where Linux's `/proc` tells.
pub fn peak_mib(command: &mut Command) -> Option<f64> {
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("the command starts");
    let mut peak = None;
    while child.try_wait().expect("it can be waited for").is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kib = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
        peak = kib.map(|kib| kib / 1024.0).or(peak);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(child.wait().is_ok_and(|status| status.success()), "{command:?} failed");
    peak
}
