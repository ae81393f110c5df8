//! Rules, waivers and graphs.

use std::fmt::Write;

use datac_tests::Project;
use serde_json::json;

use super::items;

#[test]
fn a_failure_points_at_the_values_that_decided_it() {
    let rules = "    rules:\n      same-kind:\n        check: \"!has(self.gives) || self.kind == self.gives.kind\"\n        message: \"{self.gives} is a {self.gives.kind}\"\n";
    let found = items(
        "kind: string, gives: ref<items>?",
        rules,
        "id,kind,gives\npistol,gun,\npickup,health,pistol\n",
    )
    .check();
    assert_eq!(
        (&found[0]["message"], &found[0]["rule"], &found[0]["row"]),
        (&json!("pistol is a gun"), &json!("same-kind"), &json!("pickup"))
    );
    assert_eq!((&found[0]["line"], &found[0]["column"], found.len()), (&json!(3), &json!(8), 1));
    let related: Vec<_> = found[0]["related"]
        .as_array()
        .unwrap()
        .iter()
        .map(|place| format!("{}:{}", place["line"], place["column"]))
        .collect();
    assert_eq!(related, ["3:15", "2:8", "9:7"]);
}

#[test]
fn an_error_inside_a_folded_expression_has_its_own_place() {
    let rules = "    rules:\n      r: >-\n        self.hp > 0 &&\n        self.hpp < 5\n";
    assert_eq!(items("hp: u8", rules, "id,hp\na,1\n").problems(), ["invalid-expression datac.yaml:11:14"]);
}

#[test]
fn literals_take_the_width_of_what_they_are_compared_with() {
    let rules = "    rules: { a: self.f == 0.3, b: self.x == 0.1, c: self.f + self.g == 1.0, d: self.x * 2 == self.x + self.x, e: has(self.n) }\n";
    assert_eq!(
        items("f: f32, g: f32, x: fixed, n: i32?", rules, "id,f,g,x,n\na,0.3,0.7,0.1,0\n").problems(),
        [""; 0]
    );
}

#[test]
fn a_waiver_silences_one_failure() {
    let settings = "    rules: { alive: self.hp > 0 }\nwaive: [{ rule: alive, table: items, row: ghost, reason: It is dead }]\n";
    assert_eq!(
        items("hp: u8", settings, "id,hp\nghost,0\nrat,0\n").problems(),
        ["rule-failed items.csv:3:5"]
    );
}

fn chain(rows: usize, last_next: &str) -> String {
    let mut csv = "id,next\n".to_owned();
    (1..rows).for_each(|row| writeln!(csv, "{row},{}", row + 1).unwrap());
    csv + &format!("{rows},{last_next}\n")
}

/// A scan for each of 20,000 rows would be far past the limit on a rule's work, as the second rule shows.
#[test]
fn a_search_by_equality_does_not_scan() {
    let project = |check: &str| {
        items("next: string", &format!("    rules: {{ r: \"{check}\" }}\n"), &chain(20_000, "1"))
    };
    assert_eq!(
        project("tables.items.exists(i, i.id == self.next) && self.next in rows.map(i, i.id)").problems(),
        [""; 0]
    );
    assert_eq!(project("size(rows.map(i, self.id)) > 0").problems(), ["limit datac.yaml:8:14"]);
}

#[test]
fn a_chain_of_a_million_nodes_does_not_overflow_the_stack() {
    let table = "tables:\n  links:\n    source: links.csv\n    key: id\n    fields: { id: u32, next: ref<links> }\n    \
                 graphs: { g: { edges: next, start: self.id == 1, require: [acyclic, reachable, closed] } }\n";
    let project = Project::new(table).with("links.csv", chain(1_000_000, "1"));
    let found = project.run(&["check", "--no-cache", "--format", "json"]).exits(1).diagnostics();
    assert_eq!((found.len(), &found[0]["code"]), (1, &json!("graph-cycle")));
}

#[test]
fn a_graph_spans_tables() {
    let project = Project::new(
        "tables:\n  quests: { source: quests.csv, key: id, fields: { id: string, gives: ref<items> } }\n  \
         items: { source: items.csv, key: id, fields: { id: string, starts: ref<quests> } }\n\
         graphs: { story: { edges: [quests.gives, items.starts], require: [acyclic] } }\n",
    );
    project.write("quests.csv", "id,gives\nhunt,map\n");
    project.write("items.csv", "id,starts\nmap,hunt\n");
    assert_eq!(project.check()[0]["message"], "`story` has a cycle: quests.hunt → items.map → quests.hunt");
}

#[test]
fn a_template_of_the_users_takes_parameters_fields_and_changed_rules() {
    let template = "params: { most: 10 }\nenums: { Kind: [a] }\nstructs: { Part: { fields: { of: string } } }\nkey: id\n\
                    fields: { id: string, kind: Kind, hp: { type: u8, max: params.most }, parts: list<Part> }\n\
                    rules: { never: \"false\", half: self.hp * 2 >= params.most }\n";
    let project = Project::new(
        "enums: { Kind: [b] }\ntables:\n  units:\n    extends: unit.yaml\n    with: { most: 50 }\n    source: units.yaml\n    \
         fields: { parts.of: ref<units> }\n    rules: { never: off }\n",
    );
    project.write("unit.yaml", template);
    project.write(
        "units.yaml",
        "- { id: x, kind: b, hp: 50, parts: [{ of: z }] }\n- { id: y, kind: b, hp: 24 }\n",
    );
    assert_eq!(project.problems(), ["unknown-reference units.yaml:1:43", "rule-failed units.yaml:2:25"]);
}

#[test]
fn maps_are_equal_in_any_order() {
    let project = Project::new(
        "tables:\n  t:\n    source: t.yaml\n    fields: {a: 'map<string, i32>', b: 'map<string, i32>'}\n    rules: {same: self.a == self.b}\n",
    );
    let rows = "- {a: {p: 1, q: 2}, b: {q: 2, p: 1}}\n- {a: {p: 1, q: 2}, b: {q: 1, p: 2}}\n";
    let found = project.with("t.yaml", rows).check();
    assert!(found.len() == 1 && found[0]["line"] == 2, "{found:?}");
}
