//! The size of hotfix patches beside bsdiff's, and the time that a device takes to apply them.
//!
//! `cargo bench -p datac-tests --bench patch [WORD]` runs the edits whose names have that word.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use datac_loader::PackSet;
use datac_loader::hotfix::{Patch, PublicKey};
use datac_tests::Project;
use datac_tests::edits::{EDITS, Goal, Shipped};

fn main() -> ExitCode {
    let word = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let shipped = Shipped::new(100_000);
    println!("base.pack has {} bytes\n", shipped.0.read("old/default/base.pack").len());
    println!("| Edit | datac | bsdiff | Ratio | Verify and apply | Goal |\n|---|--:|--:|--:|--:|---|");
    let mut outcome = ExitCode::SUCCESS;
    for edit in EDITS.iter().filter(|edit| edit.name.contains(&word)) {
        let size = shipped.patch(edit);
        let peer = shipped.bsdiff();
        let ratio = peer.map(|peer| size as f64 / peer as f64);
        let (goal, is_met) = match (edit.goal, ratio) {
            (Some(Goal::Bytes(most)), _) => (format!("{most} bytes"), size <= most),
            (Some(Goal::TimesBsdiff(most)), Some(ratio)) => (format!("{most}× bsdiff"), ratio <= most),
            (Some(Goal::TimesBsdiff(most)), None) => (format!("{most}× bsdiff: skipped"), true),
            (None, _) => (String::new(), true),
        };
        let peer = peer.map_or("skipped".to_owned(), |peer| peer.to_string());
        let ratio = ratio.map_or(String::new(), |ratio| format!("{ratio:.3}"));
        let (time, verdict) = (time_to_apply(&shipped.0).as_millis(), if is_met { "" } else { ": MISSED" });
        println!("| {} | {size} | {peer} | {ratio} | {time} ms | {goal}{verdict} |", edit.name);
        if !is_met {
            outcome = ExitCode::FAILURE;
        }
    }
    outcome
}

/// The best of five, from bytes in memory to a checked pack in memory.
fn time_to_apply(project: &Project) -> Duration {
    let [file, set, base] =
        ["fix", "old/default/packs.set", "old/default/base.pack"].map(|path| project.read(path));
    let (keys, mut buffer) = ([PublicKey::parse(&project.text("key.pub")).unwrap()], Vec::new());
    let once = |_| {
        let start = Instant::now();
        let patch = Patch::verify(&file, &keys, PackSet::open(&set).unwrap()).unwrap();
        let part = patch.find("base", None).unwrap();
        buffer.resize(part.buffer_size(), 0);
        part.apply(&base, &mut buffer).unwrap();
        start.elapsed()
    };
    (0..5).map(once).min().unwrap()
}
