//! The workload's rows. Each is drawn when it is needed, so a million are never held at once.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::Value;

/// Each field's name and value, in the schema's order.
pub type Row = Vec<(&'static str, Value)>;

pub const RARITIES: [&str; 5] = ["Common", "Uncommon", "Rare", "Epic", "Legendary"];
const FACTIONS: usize = 100;
const QUALITIES: [&str; 12] = [
    "Faded", "Gilded", "Hallowed", "Jagged", "Runic", "Sturdy", "Nimble", "Molten", "Twisted", "Noble",
    "Stormy", "Ghostly",
];
const KINDS: [&str; 12] = [
    "Sabre", "Mace", "Orb", "Spear", "Hammer", "Gloves", "Cape", "Torch", "Belt", "Charm", "Elixir", "Tablet",
];

pub enum Table {
    Factions,
    Items { name: String, numbers: Range<usize> },
}

impl Table {
    pub fn name(&self) -> &str {
        match self {
            Self::Factions => "factions",
            Self::Items { name, .. } => name,
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = Row> {
        match self {
            Self::Factions => (0..FACTIONS).map(faction as fn(usize) -> Row),
            Self::Items { numbers, .. } => numbers.clone().map(item as fn(usize) -> Row),
        }
    }
}

fn faction_key(number: usize) -> Value {
    format!("faction_{number:03}").into()
}

fn faction(number: usize) -> Row {
    vec![("id", faction_key(number)), ("name", format!("Faction {number}").into())]
}

/// The item's number is its seed, so it is the same however the rows are divided into tables.
fn item(number: usize) -> Row {
    let random = &mut SmallRng::seed_from_u64(number as u64);
    let (quality, kind) = (pick(&QUALITIES, random), pick(&KINDS, random));
    let icon = format!("icons/{kind}/{quality}_{:02}.png", random.random_range(0..20)).to_lowercase();
    vec![
        ("id", format!("item_{number:07}").into()),
        ("name", format!("{quality} {kind} {number}").into()),
        ("rarity", pick(&RARITIES, random).into()),
        ("level", random.random_range(1..=100).into()),
        ("price", random.random_range(0..=100_000).into()),
        ("stack", pick(&[1, 5, 20, 99, 999], random).into()),
        ("weight", (f64::from(random.random_range(10..=5000)) / 100.0).into()),
        ("crit", (f64::from(random.random_range(0..=1000)) / 1000.0).into()),
        ("tradable", random.random_bool(0.7).into()),
        ("icon", icon.into()),
        ("effects", (0..random.random_range(0..=4)).map(|_| random.random_range(1..=5000)).collect()),
        ("faction", faction_key(random.random_range(0..FACTIONS))),
    ]
}

fn pick<T: Copy>(choices: &[T], random: &mut SmallRng) -> T {
    *choices.choose(random).expect("there are choices")
}
