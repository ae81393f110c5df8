//! What cannot be built is refused in good time, with its cause.

use datac_tests::Project;

use super::{column, says, table};

#[track_caller]
fn is_too_large(project: &Project, words: &str) {
    let found = project.check();
    assert!(found.iter().all(|found| found["code"] == "limit"), "{found:?}");
    assert!(found[0]["message"].as_str().unwrap().contains(words), "{found:?}");
}

#[test]
fn rows_that_multiply_meet_a_limit() {
    let (list, children) = (format!("[{}]", "1,".repeat(20_000)), 0..20_000);
    for (ty, value) in [("list<i64>", list.clone()), ("string", "x".repeat(200_000))] {
        let rows: String = children.clone().map(|row| format!("- {{id: r{row}, parent: p}}\n")).collect();
        let project = table("t.yaml", &format!("v: {ty}"), format!("- {{id: p, v: {value}}}\n{rows}"));
        project.edit("datac.yaml", "key: id,", "key: id, inherit: {},");
        is_too_large(&project, "inherit more than");
    }
    let rows: String = children.map(|row| format!("r{row}\n")).collect();
    is_too_large(
        &table("t.csv", &format!("v: {{type: list<i64>, default: {list}}}"), format!("id\n{rows}")),
        "adds more than",
    );

    let field = |level: usize| format!("{{type: 'S{}?', default: {{}}}}", level + 1);
    let doubling: String =
        (0..40).map(|level| format!("  S{level}: {{fields: {{a: {0}, b: {0}}}}}\n", field(level))).collect();
    let project = table("t.csv", "v: S0?", "id\na\n");
    project.edit("datac.yaml", "structs:\n", &format!("structs:\n{doubling}  S40: {{fields: {{n: u8?}}}}\n"));
    is_too_large(&project, "takes more than");

    let project = table("t.csv", "v: tag?", "id\na\n");
    project.edit("datac.yaml", "tables:", &format!("tags: [{}a]\ntables:", "a.".repeat(30_000)));
    is_too_large(&project, "longer than");
}

#[test]
fn a_long_chain_of_parents_gives_each_row_the_nearest_value() {
    let row = |row: usize| match row % 700 {
        0 => format!("- {{id: r{row}, parent: r{}, p: {{x: {row}}}}}\n", row - 1),
        _ => format!("- {{id: r{row}, parent: r{}, p: {{}}}}\n", row - 1),
    };
    let rows: String = (1..3000).rev().map(row).collect();
    let project = table("t.yaml", "p: Point", format!("{rows}- {{id: r0, p: {{x: 0, y: 7}}}}\n"));
    project.edit("datac.yaml", "key: id,", "key: id, inherit: {},");
    for (found, row) in project.dump("t").as_array().unwrap().iter().zip((0..3000).rev()) {
        assert_eq!(found["p"], serde_json::json!({"x": row / 700 * 700, "y": 7}));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    says(&table("t.csv", "v: u8?", "Here it is:\n```csv\nid,v\na,1\n```\n"), "syntax", "2:1", "Markdown");
    for text in ["- id: a\n  v:\u{a0}1\n- id: b\n", "- id:\u{a0}a\n  v: 1\n", "- id:\u{a0}a\n"] {
        let found = table("t.yaml", "v: u8?", text).check();
        assert!(found[0]["help"].as_str().unwrap().contains("no-break space"), "{found:?}");
    }
    let found = says(&table("t.json", "v: u8?", r#"[{"id": ["a"]}]"#), "wrong-type", "1:9", "a list");
    assert!(!found.to_string().contains("YAML"));
}

#[test]
fn expressions_take_cels_strings_and_empty_lists() {
    let project = table("t.csv", "v: u8?", "id\na\n");
    let eval = |text: &str| project.run(&["eval", text]).exits(0).stdout.trim().to_owned();
    assert_eq!(eval(r#"'\x41\101\U0001F43A' + """a"b""" + r'\n'"#), r#""AA🐺a\"b\\n""#);
    assert_eq!(eval("[].all(x, x.a > 1) && ![].exists(x, x == 'b') && size([].map(x, x + 1)) == 0"), "true");
    project.edit(
        "datac.yaml",
        "key: id,",
        "key: id, rules: {r: {for: {kind: []}, check: self.id.startsWith(kind)}},",
    );
    assert_eq!(column(&project, "id"), r#"["a"]"#);
}

#[test]
fn a_lookup_by_key_in_every_row_stays_within_the_limit_on_work() {
    let rows: String = (0..10_000).map(|row| format!("r{row},r{}\n", 9999 - row)).collect();
    let project = table("t.csv", "v: string", format!("id,v\n{rows}"));
    project.edit("datac.yaml", "key: id,", "key: id, rules: {r: 'has(tables.t.get(self.v))'},");
    assert_eq!(project.problems(), [""; 0]);
}

#[test]
fn a_rule_is_refused_early_only_if_most_of_its_rows_are_costly() {
    let rows: String = (0..20_000).map(|id| format!("{id}\n")).collect();
    let project = |costly: u32| {
        let rule = format!("self.id >= {costly} || rows.all(other, other.id + self.id >= 0)");
        let table = format!("{{source: t.csv, fields: {{id: i32}}, rules: {{r: '{rule}'}}}}");
        Project::new(&format!("tables:\n  t: {table}\n")).with("t.csv", format!("id\n{rows}"))
    };
    assert_eq!(project(20_000).check()[0]["code"], "limit");
    assert_eq!(project(60).problems(), [""; 0]);
}
