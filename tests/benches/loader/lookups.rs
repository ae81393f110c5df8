//! The Rust side of the loader benchmark. `lookups.cpp` does the same work.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::hint::black_box;
use std::time::Instant;

mod bench {
    include!(concat!(env!("GENERATED"), "/data.rs"));
}

#[cfg(feature = "flatbuffers")]
#[allow(warnings)]
mod flat {
    include!(concat!(env!("GENERATED"), "/items_generated.rs"));
}

const LOOKUPS: usize = 500_000;
const ROUNDS: usize = 9;

#[allow(dead_code)]
struct Item {
    name: String,
    rarity: bench::Rarity,
    level: i32,
    price: i32,
    stack: i32,
    weight: f32,
    crit: f32,
    tradable: bool,
    icon: String,
    effects: Vec<i32>,
    faction: String,
}

fn deserialize<S: BuildHasher + Default>(data: &bench::Data) -> HashMap<String, Item, S> {
    let item = |row: bench::ItemsRow| Item {
        name: row.name().to_owned(),
        rarity: row.rarity(),
        level: row.level(),
        price: row.price(),
        stack: row.stack(),
        weight: row.weight(),
        crit: row.crit(),
        tradable: row.tradable(),
        icon: row.icon().to_owned(),
        effects: row.effects().iter().collect(),
        faction: row.faction().id().to_owned(),
    };
    data.items().iter().map(|row| (row.id().to_owned(), item(row))).collect()
}

/// Reads a byte of the name, so that every contender has to reach it.
#[inline]
fn total(level: i32, price: i32, weight: f32, name: &str) -> u64 {
    (level + price) as u64 + u64::from(weight.to_bits()) + u64::from(name.as_bytes()[0])
}

/// A name, a number of steps, and the work that takes them.
type Contender<'a> = (&'a str, usize, &'a dyn Fn() -> u64);

/// Prints the least time that each contender takes for a step, beside the first's. They take turns, and
/// must agree.
fn race(title: &str, contenders: &[Contender]) {
    let mut best = vec![f64::MAX; contenders.len()];
    for _ in 0..ROUNDS {
        let mut results = Vec::new();
        for ((_, steps, work), best) in contenders.iter().zip(&mut best) {
            let start = Instant::now();
            results.push(work());
            *best = best.min(start.elapsed().as_nanos() as f64 / *steps as f64);
        }
        assert!(results.iter().all(|&result| result == results[0]), "{results:?}");
    }
    print!("  {title:<12} {} {:.0} ns", contenders[0].0, best[0]);
    for ((name, ..), time) in contenders.iter().zip(&best).skip(1) {
        print!(", {name} {time:.0} ns ({:.2}x)", time / best[0]);
    }
    println!();
}

#[inline(never)]
fn each(keys: &[String], look_up: impl Fn(&str) -> u64) -> u64 {
    keys.iter().map(|key| look_up(black_box(key))).sum()
}

fn in_map<S: BuildHasher>(keys: &[String], map: &HashMap<String, Item, S>) -> u64 {
    each(keys, |key| map.get(key).map_or(0, |item| total(item.level, item.price, item.weight, &item.name)))
}

fn main() {
    let read = |argument| std::fs::read(std::env::args().nth(argument).unwrap()).unwrap();
    let pack = read(1);
    let open = || bench::Data::open(black_box(&pack)).unwrap();
    let data = open();
    let (standard, folded) =
        (deserialize::<std::hash::RandomState>(&data), deserialize::<foldhash::fast::RandomState>(&data));

    let mut state = 1u64;
    let keys: Vec<String> = (0..LOOKUPS)
        .map(|_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            format!("item_{:07}", (state >> 33) as usize % standard.len())
        })
        .collect();
    let in_pack = |key: &str| {
        data.items().get(key).map_or(0, |row| total(row.level(), row.price(), row.weight(), row.name()))
    };

    #[cfg(feature = "flatbuffers")]
    let (buffer, options) =
        (read(2), flatbuffers::VerifierOptions { max_tables: usize::MAX, ..Default::default() });
    #[cfg(feature = "flatbuffers")]
    let verify = || flat::root_as_db_with_opts(&options, black_box(&buffer)).unwrap().items().unwrap();
    #[cfg(feature = "flatbuffers")]
    let in_buffer = {
        let flat = verify();
        move |key: &str| {
            let found = flat.lookup_by_key(key, |item, key| item.key_compare_with_value(key));
            found.map_or(0, |item| total(item.level(), item.price(), item.weight(), item.name().unwrap()))
        }
    };

    race(
        "Rust open:",
        &[
            ("datac", 1000, &|| (0..1000).fold(0, |_, _| black_box(&open()).items().len() as u64)),
            #[cfg(feature = "flatbuffers")]
            ("FlatBuffers", 1, &|| verify().len() as u64),
        ],
    );
    race(
        "Rust lookup:",
        &[
            ("datac", LOOKUPS, &|| each(&keys, in_pack)),
            #[cfg(feature = "flatbuffers")]
            ("FlatBuffers", LOOKUPS, &|| each(&keys, in_buffer)),
            ("HashMap", LOOKUPS, &|| in_map(&keys, &standard)),
            ("with foldhash", LOOKUPS, &|| in_map(&keys, &folded)),
        ],
    );
}
