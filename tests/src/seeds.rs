//! Runs a random test once for each seed.

use std::ops::Range;

use rand::SeedableRng;
use rand::rngs::SmallRng;

/// `DATAC_SEEDS=100..5000` runs others than the usual ones. A failure names its seeds.
pub fn for_each_seed(usual: Range<u64>, check: impl Fn(&mut SmallRng) + Sync) {
    let seeds = std::env::var("DATAC_SEEDS").map_or(usual, |text| {
        let range =
            text.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
        range.expect("DATAC_SEEDS is a range, such as 0..500")
    });
    let fails = |&seed: &u64| {
        std::thread::scope(|scope| {
            let case = std::thread::Builder::new().name(format!("seed {seed}"));
            let case = case.spawn_scoped(scope, || check(&mut SmallRng::seed_from_u64(seed)));
            case.expect("a thread starts").join().is_err()
        })
    };
    let failed: Vec<u64> = seeds.filter(fails).take(5).collect();
    assert!(failed.is_empty(), "these seeds failed: {failed:?}");
}
