//! The benchmarks' workload is the same data for every format and every tool, so their times compare.

use std::process::Command;

use datac_tests::workload::{Format, Workload};
use datac_tests::{Project, tool};
use serde_json::Value;

/// The rows do not divide evenly among the tables.
const WORKLOAD: Workload = Workload { rows: 200, tables: 3 };

fn built(format: Format) -> Project {
    let project = WORKLOAD.project(format);
    project.run(&["build", &format!("{}.yaml", format.extension()), "--out", "out"]).exits(0);
    project
}

#[test]
fn every_format_gives_the_same_pack() {
    let [csv, json, yaml] = Format::ALL.map(|format| built(format).read("out/default/base.pack"));
    assert!(csv == json && csv == yaml);
}

#[test]
fn more_tables_only_divide_the_same_rows() {
    let (one, three) =
        (Workload { tables: 1, ..WORKLOAD }.project(Format::Yaml), WORKLOAD.project(Format::Yaml));
    let joined: String = (0..3).map(|table| three.text(format!("data/items_00{table}.yaml"))).collect();
    assert_eq!(joined.matches("- id:").count(), WORKLOAD.rows);
    assert_eq!(joined, one.text("data/items.yaml"));
}

#[test]
fn flatc_is_given_the_rows_that_datac_builds() {
    let project = built(Format::Csv);
    WORKLOAD.write_for_flatc(&project);
    let given: Value = serde_json::from_str(&project.text("all.json")).unwrap();
    for table in ["factions", "items_000", "items_001", "items_002"] {
        assert_eq!(given[table], project.run(&["dump", "out/default", table]).exits(0).json(), "{table}");
    }
}

#[test]
fn sqlite_imports_every_row_and_checks_references() {
    let Some(sqlite) = tool("sqlite3") else { return };
    let project = WORKLOAD.project(Format::Csv);
    WORKLOAD.write_for_sqlite(&project);
    let import = || {
        let count = "SELECT count(*) FROM (SELECT id FROM items_000 UNION SELECT id FROM items_001 \
                     UNION SELECT id FROM items_002)";
        let mut command = Command::new(&sqlite);
        let output =
            command.args([":memory:", ".read import.sql", count]).current_dir(project.path("")).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(import().lines().collect::<Vec<_>>(), ["off", "200"]);
    project.edit("data/items_001.csv", ",faction_", ",nobody_");
    assert!(import().contains("items_001|1|factions"));
}
