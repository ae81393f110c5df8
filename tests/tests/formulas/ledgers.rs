//! Paths, a ledger that is held to the data, and `diff --ledger`.

use datac_tests::{Project, Run};
use serde_json::{Value, json};

use super::{said, table};

const GUNS: &str = "- { id: rifle, was: [gun], damage: 30, reload: 2s, spread: [0.1] }\n- { id: iron sword, damage: 9, reload: 1s }\n";

fn game(more: &str) -> Project {
    let fields = "was: list<string>\ndamage: u8\nreload: duration\nspread: list<f32>";
    table(fields, &format!("    aliases: was\n{more}"), "t.yaml", GUNS)
}

#[test]
fn a_path_is_checked_like_a_reference() {
    for (path, expected) in [
        ("t.rifle.damage", None),
        ("t['iron sword'].damage", None),
        ("t.rifle.spread[0]", None),
        ("t.gun.damage", Some("renamed-row p.csv:2:3")),
        ("tt.rifle.damage", Some("unknown-reference p.csv:2:1")),
        ("t.rilfe.damage", Some("unknown-reference p.csv:2:3")),
        ("t.rifle.damag", Some("unknown-reference p.csv:2:9")),
        ("t.rifle.spread[1]", Some("unknown-reference p.csv:2:16")),
        ("t.rifle", Some("unknown-reference p.csv:2:1")),
    ] {
        let project =
            game("  p: { source: p.csv, fields: { to: path }, rules: { some: self.to.value() > 0 } }")
                .with("p.csv", format!("to\n{path}\n"));
        assert_eq!(project.problems(), Vec::from_iter(expected), "{path}");
    }
}

fn ledger(changes: &[(&str, f64, f64)]) -> String {
    let change = |&(target, before, after): &(&str, f64, f64)| {
        format!(
            "\n- {}",
            json!({ "kind": "Buff", "target": target, "before": before, "after": after, "rationale": "r", "metric_source": "m", "match_count": 10_000 })
        )
    };
    let evidence = "{ sample_window_days: 7, minimum_match_count: 10000, dashboard_path: d }";
    format!("telemetry_evidence: {evidence}\nchanges:{}\n", String::from_iter(changes.iter().map(change)))
}

fn with_ledger(settings: &str, changes: &[(&str, f64, f64)]) -> Project {
    let table = "  other: { source: other.csv, fields: { n: u8 } }
  ledger:
    extends: std/ledger
    source: ledger.yaml
    with: { check_values: true, min_tier_entries: 0, required_metrics: [], required_kinds: [], required_subject_types: [], required_matrices: [] }
";
    game(&format!("{table}{settings}")).with("ledger.yaml", ledger(changes)).with("other.csv", "n\n1\n")
}

#[test]
fn a_ledger_is_held_to_the_data() {
    let damage = "t.rifle.damage";
    for (changes, expected) in [
        (
            &[
                (damage, 20.0, 25.0),
                ("t.rifle.spread[0]", 1.0, 0.1),
                ("t['rifle'].damage", 25.0, 30.0),
                ("t.rifle.reload", 3.0, 2.0),
            ][..],
            None,
        ),
        (&[("t.bow.damage", 1.0, 999.0)], Some("unknown-reference: no row `bow` in `t`")),
        (&[(damage, 30.0, 30.0)], Some("rule-failed: `t.rifle.damage` is 30 both before and after")),
        (
            &[(damage, 20.0, 999.0)],
            Some("rule-failed: the ledger leaves `t.rifle.damage` at 999, but it is 30"),
        ),
        (
            &[(damage, 20.0, 25.0), (damage, 26.0, 30.0)],
            Some(
                "rule-failed: this change to `t.rifle.damage` starts from 26, but the one before it ends at 25",
            ),
        ),
    ] {
        assert_eq!(said(&with_ledger("", changes)), Vec::from_iter(expected));
    }
}

#[test]
fn diff_asks_for_an_entry_for_each_changed_number() {
    for settings in ["", "    chunk: studio\nchunks: { studio: { ship: false } }"] {
        let first = ("t.rifle.damage", 20.0, 30.0);
        let project = with_ledger(settings, &[first]);
        project.run(&["build", "--out", "old"]).exits(0);
        let diff = |more: &[&str]| -> Run {
            project
                .build()
                .run(&[&["diff", "old/default", "out/default", "--ledger", "ledger"], more].concat())
        };
        project.edit("other.csv", "1", "2");
        diff(&[]).exits(0);

        project.edit("t.yaml", "damage: 9, reload: 1s", "damage: 12, reload: 1500ms");
        let missing = diff(&["--format", "json"]).exits(1).json()["missing_entries"].clone();
        let numbers = |entry: &Value| json!([entry["target"], entry["before"], entry["after"]]);
        let expected = json!([["t['iron sword'].damage", 9, 12], ["t['iron sword'].reload", 1, 1.5]]);
        assert_eq!(Value::from_iter(missing.as_array().unwrap().iter().map(numbers)), expected);

        let printed = diff(&[]).exits(1).stdout;
        let pasted = String::from_iter(printed.split_inclusive('\n').filter(|line| line.starts_with("- {")));
        project.write(
            "ledger.yaml",
            ledger(&[first]) + &pasted.replace("\"\"", "x").replace("count\":0", "count\":10000"),
        );
        diff(&[]).exits(0);

        project.edit("ledger.yaml", "\"before\":9", "\"before\":8");
        assert!(diff(&[]).exits(1).stderr.contains("has `before: 8`, but it was 9"));
    }
}

#[test]
fn a_path_names_no_field_that_is_kept_from_its_target() {
    let rest = "targets: { pc: { groups: [client] }, server: { groups: [server] } }";
    let project = table(
        "odds: { type: u8, only: server }\nabout: path",
        rest,
        "t.csv",
        "id,odds,about\na,7,t.a.odds\n",
    );
    assert_eq!(project.problems(), ["unshipped-reference t.csv:2:5"]);
}

#[test]
fn diff_follows_a_rename_and_takes_a_list_by_position() {
    let project = with_ledger(
        "targets: { default: {}, phone: { overrides: { t: phone.csv } } }",
        &[("t.rifle.damage", 20.0, 30.0)],
    );
    project.write("phone.csv", "id,damage\nrifle,1\n");
    project.run(&["build", "--out", "old"]).exits(0);
    let diff = || project.build().run(&["diff", "old/default", "out/default", "--ledger", "ledger"]);
    project.edit("t.yaml", "id: rifle, was: [gun]", "id: carbine, was: [gun, rifle]");
    diff().exits(0);
    project.edit("t.yaml", "[0.1]", "[0.7, 0.1]");
    assert!(diff().exits(1).stderr.contains("`t.carbine.spread[0]` went from 0.1 to 0.7"));
}
