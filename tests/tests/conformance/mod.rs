//! One suite for every language: a driver in each reads the same packs, and all must print the same.
//!
//! A driver takes commands as arguments:
//!
//! - `open FILE`, `mount FILE`, `unmount CHUNK` and `check SET FILE` print `ok` or the error.
//! - `source` unmounts the language packs.
//! - `rows` prints every value, `queries` what keys, indexes and handles find, `constants` what is asked
//!   of sound packs alone, and `arithmetic` the results of `fixed` operations.
//! - `damage STEP FILE...` alters every STEPth byte in turn, and prints a digest of `rows` and `queries`.
//! - `allocations FILE...` counts those that `rows` and `queries` make.
//!
//! Floats print as their bits, `-` is null, and `@ KEY +` is a reference whose row is mounted (`!` if not).

mod builds;
mod channels;
mod debugger;
mod evolution;
#[cfg(target_os = "linux")]
mod footprint;
mod golden;
mod ids;
mod manual;
mod maps;
mod mono;
mod names;
mod real_projects;
pub mod suite;
pub mod toolchains;

use std::process::Command;

use suite::{ALL_PACKS, Suite, assert_same, fixture, folder};

/// The expected text is in `expected/`. To update it, set `DATAC_BLESS` and read the difference.
#[track_caller]
fn assert_expected(name: &str, found: &str) {
    let path = folder().join("expected").join(name);
    if std::env::var_os("DATAC_BLESS").is_some() {
        std::fs::write(&path, found).unwrap();
    }
    assert_same(name, &std::fs::read_to_string(path).unwrap(), found);
}

#[test]
fn every_type_reads_the_same() {
    let script = "open base.pack mount dlc.pack mount sequel.pack rows";
    let rows = Suite::get().run(script);
    assert_expected("rows.txt", &rows);
    if let Some(driver) = toolchains::c(&folder().join("drivers/driver.c")) {
        let by_name =
            toolchains::run(Command::new(driver).args(script.split(' ')).current_dir(Suite::get().packs()));
        assert_same("C", &rows, &by_name);
    }
}

#[test]
fn keys_indexes_and_handles_find_the_same_rows() {
    assert_expected(
        "queries.txt",
        &Suite::get().run("open base.pack mount dlc.pack mount sequel.pack queries constants"),
    );
}

#[test]
fn fixed_arithmetic_gives_the_same_bits() {
    assert_eq!(Suite::get().run("arithmetic").lines().count(), 70 * 70);
}

#[test]
fn chunks_come_and_go() {
    let suite = Suite::get();
    let refusals = suite.run(
        "open dlc.pack open packs.set open base.fr.pack open base.pack mount sequel.pack mount dlc.fr.pack \
         unmount dlc mount dlc.pack mount dlc.pack mount sequel.pack unmount dlc unmount base \
         mount ../server/dlc.pack check packs.set dlc.pack check packs.set ../server/dlc.pack",
    );
    let expected = "NotBase NotAPack NotBase ok NeedsChunk NotMounted \
         NotMounted ok AlreadyMounted ok StillNeeded StillNeeded \
         Mismatched ok NotInSet";
    assert_eq!(refusals.lines().collect::<Vec<_>>().join(" "), expected);

    let alone = suite.run("open base.pack rows queries");
    assert!(
        alone.contains("@ \"laser\" !")
            && alone.contains("get \"laser\" -")
            && !alone.contains("dlc_settings")
    );
    let again =
        suite.run("open base.pack mount dlc.pack mount sequel.pack unmount sequel unmount dlc rows queries");
    assert_same("after unmounting", &format!("{}{alone}", "ok\n".repeat(4)), &again);
}

#[test]
fn text_follows_the_mounted_language() {
    let suite = Suite::get();
    let french = suite.run("open base.pack mount dlc.pack mount base.fr.pack mount dlc.fr.pack rows");
    for text in [r#"{ "Épée" "Sword" }"#, r#"{ "Croix" "Cross" }"#, r#"{ "Rapier" "Rapier" }"#] {
        assert!(french.contains(text), "no {text} in\n{french}");
    }
    assert!(suite.run("open base.pack mount base.fr.pack source rows").contains(r#"{ "Sword" "Sword" }"#));
}

/// A crash or a sanitizer's report fails it, and so does any value that two languages read differently.
#[test]
fn damaged_packs_read_the_same_and_stay_in_bounds() {
    let step = std::env::var("DATAC_DAMAGE_STEP").unwrap_or_else(|_| "7".to_owned());
    let results = Suite::get().run(&format!("damage {step} {ALL_PACKS}"));
    let digests: std::collections::HashSet<_> = results.lines().map(|line| line.rsplit(' ').next()).collect();
    assert!(digests.len() > 200, "the damage changed only {} results", digests.len());
}

#[test]
fn reading_allocates_nothing() {
    let counted = Suite::get().run(&format!("allocations {ALL_PACKS}"));
    assert!(counted.starts_with("allocations 0 "), "{counted}");
}

#[test]
fn a_client_s_code_holds_nothing_of_the_server_s() {
    let project = fixture();
    project.build();
    for file in ["data.rs", "data.hpp", "Data.cs"] {
        let mentions =
            |target: &str| project.text(format!("gen/{target}/{file}")).to_lowercase().contains("secret");
        assert!(mentions("server") && !mentions("client"), "{file}");
    }
}

#[test]
fn generated_rust_is_a_clean_module_without_std() {
    let project = fixture();
    project.build();
    toolchains::lint_rust(&project.path("gen/server/data.rs"));
}
