//! Seeded searches for faults that no one has listed, one for each promise about what ships.

mod c_formats;
mod nothing_leaks;
mod nothing_vanishes;
mod spelling;

use rand::Rng;
use rand::rngs::SmallRng;

fn pick<T: Clone>(random: &mut SmallRng, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())].clone()
}

fn holds(bytes: &[u8], marker: &str) -> bool {
    String::from_utf8_lossy(bytes).to_lowercase().contains(&marker.to_lowercase())
}
