//! The Rust side of the loader benchmark. `lookups.cpp` does the same work.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::hint::black_box;
use std::time::Instant;

mod bench {
    include!(concat!(env!("GENERATED"), "/data.rs"));
}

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

/// The least time that each contender takes for one of its `count` steps. They take turns, and must agree.
fn race<const N: usize>(contenders: [(usize, &dyn Fn() -> u64); N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..ROUNDS {
        let mut results = Vec::new();
        for ((count, work), best) in contenders.iter().zip(&mut best) {
            let start = Instant::now();
            results.push(work());
            *best = best.min(start.elapsed().as_nanos() as f64 / *count as f64);
        }
        assert!(results.iter().all(|&result| result == results[0]), "{results:?}");
    }
    best
}

#[inline(never)]
fn each(keys: &[String], look_up: impl Fn(&str) -> u64) -> u64 {
    keys.iter().map(|key| look_up(black_box(key))).sum()
}

fn in_map<S: BuildHasher>(keys: &[String], map: &HashMap<String, Item, S>) -> u64 {
    each(keys, |key| map.get(key).map_or(0, |item| total(item.level, item.price, item.weight, &item.name)))
}

fn main() {
    let [pack, buffer] = [1, 2].map(|at| std::fs::read(std::env::args().nth(at).unwrap()).unwrap());
    let options = flatbuffers::VerifierOptions { max_tables: usize::MAX, ..Default::default() };
    let open = || bench::Data::open(black_box(&pack)).unwrap();
    let verify = || flat::root_as_db_with_opts(&options, black_box(&buffer)).unwrap().items().unwrap();
    let (data, flat) = (open(), verify());
    let (standard, folded) =
        (deserialize::<std::hash::RandomState>(&data), deserialize::<foldhash::fast::RandomState>(&data));

    let [ours, theirs] = race([
        (1000, &|| (0..1000).fold(0, |_, _| black_box(&open()).items().len() as u64)),
        (1, &|| verify().len() as u64),
    ]);
    println!("  Rust open:   datac {ours:.0} ns, FlatBuffers {theirs:.0} ns ({:.0}x)", theirs / ours);

    let mut state = 1u64;
    let keys: Vec<String> = (0..LOOKUPS)
        .map(|_| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            format!("item_{:07}", (state >> 33) as usize % flat.len())
        })
        .collect();
    let in_pack = |key: &str| {
        data.items().get(key).map_or(0, |row| total(row.level(), row.price(), row.weight(), row.name()))
    };
    let in_buffer = |key: &str| {
        let found = flat.lookup_by_key(key, |item, key| item.key_compare_with_value(key));
        found.map_or(0, |item| total(item.level(), item.price(), item.weight(), item.name().unwrap()))
    };
    let [ours, theirs, standard, folded] = race([
        (LOOKUPS, &|| each(&keys, in_pack)),
        (LOOKUPS, &|| each(&keys, in_buffer)),
        (LOOKUPS, &|| in_map(&keys, &standard)),
        (LOOKUPS, &|| in_map(&keys, &folded)),
    ]);
    println!(
        "  Rust lookup: datac {ours:.0} ns, FlatBuffers {theirs:.0} ns ({:.1}x), HashMap {standard:.0} ns ({:.2}x), \
         with foldhash {folded:.0} ns ({:.2}x)",
        theirs / ours,
        standard / ours,
        folded / ours
    );
}
