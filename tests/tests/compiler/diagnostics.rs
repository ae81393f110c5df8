//! Every mistake in one run, each once, at its place.

use datac_tests::Project;
use serde_json::json;

use super::items;

#[test]
fn json_has_the_documented_shape() {
    let project = Project::new(
        "structs: { Drop: { fields: { item: ref<items> } } }\ntables:\n  items: { source: items.csv, key: id, fields: { id: string } }\n  \
         loot: { source: data/loot.csv, key: id, fields: { id: string, drops: list<Drop> } }\n",
    );
    project.write("items.csv", "id\niron_sword\n");
    project.write("data/loot.csv", "id,drops[0].item\nbändit,iron_swrod\n");
    let expected = json!({
        "code": "unknown-reference", "severity": "error", "message": "no row `iron_swrod` in `items`",
        "file": "data/loot.csv", "line": 2, "column": 8, "table": "loot", "row": "bändit", "field": "drops[0].item",
        "help": "did you mean `iron_sword`?", "related": [],
    });
    assert_eq!(project.check(), [expected]);
}

#[test]
fn a_bad_cell_keeps_its_row_and_silences_rules() {
    let project = items(
        "hp: u8, next: ref<items>?",
        "    rules: { alive: self.hp > 0 }\n",
        "id,hp,next\nrat,lots,\nbat,300,rat\ncat,0,ratt\nrat,1,\n",
    );
    let expected = [
        "wrong-type items.csv:2:5",
        "out-of-range items.csv:3:5",
        "rule-failed items.csv:4:5",
        "unknown-reference items.csv:4:7",
        "duplicate-key items.csv:5:1",
    ];
    assert_eq!(project.problems(), expected);
}

#[test]
fn mistakes_in_the_project_do_not_hide_those_in_the_data() {
    let project = Project::new(
        "tables:\n  items:\n    source: items.csv\n    key: id\n    fields:\n      id: string\n      a: strng\n      \
         b: { type: u8, defualt: 1 }\n      c: list<ref<itmes>>\n      d: { type: u8, default: 300 }\n      e: u8\n  \
         other:\n    sorce: items.csv\n    fields: { id: string }\n",
    );
    project.write("items.csv", "id,a,c,e\nx,1,y,oops\n");
    let found = project.check();
    let helps: Vec<_> = found
        .iter()
        .filter_map(|found| found["help"].as_str())
        .filter(|help| help.starts_with("did"))
        .collect();
    assert_eq!(
        helps,
        ["`string`?", "`default`?", "`items`?", "`source`?"].map(|name| format!("did you mean {name}"))
    );
    let expected = [
        "unknown-name datac.yaml:9:10",
        "unknown-field datac.yaml:10:22",
        "unknown-name datac.yaml:11:19",
        "out-of-range datac.yaml:12:31",
        "unknown-field datac.yaml:15:5",
        "wrong-type items.csv:2:7",
    ];
    assert_eq!(project.problems(), expected);
}

#[test]
fn a_mistake_in_a_parent_or_a_default_is_reported_once() {
    let fields = "next: ref<items>, home: { type: ref<items>, default: nowhere }";
    let project = items(
        fields,
        "    inherit: { parent: parent, abstract: abstract }\n",
        "id,parent,abstract,next\nbase,,yes,gone\na,base,,\nb,base,,\nc,,,base\n",
    );
    assert_eq!(
        project.problems(),
        [
            "unknown-reference datac.yaml:7:80",
            "unknown-reference items.csv:2:11",
            "unknown-reference items.csv:5:5"
        ]
    );
    assert!(project.check()[2]["help"].as_str().unwrap().contains("abstract"));
}

#[test]
fn rows_inherit_in_order_and_structs_merge_by_member() {
    let project = Project::new(
        "structs: { Stats: { fields: { hp: u8, speed: { type: u8, default: 5 } } } }\ntables:\n  units:\n    source: units.yaml\n    key: id\n    \
         inherit: { parent: parent, abstract: abstract }\n    fields: { id: string, stats: Stats, cry: string?, tags: list<string> }\n",
    );
    project.write(
        "units.yaml",
        "- { id: beast, abstract: true, stats: { hp: 10 }, cry: growl, tags: [wild] }\n- { id: quick, abstract: true, stats: { hp: 1, speed: 9 } }\n\
         - { id: wolf, parent: [beast, quick] }\n- { id: pup, parent: wolf, stats: { hp: 2 }, cry: null, tags: [] }\n- { id: boar, parent: beast }\n",
    );
    let expected = json!([
        { "id": "wolf", "stats": { "hp": 10, "speed": 9 }, "cry": "growl", "tags": ["wild"] },
        { "id": "pup", "stats": { "hp": 2, "speed": 9 }, "cry": null, "tags": [] },
        { "id": "boar", "stats": { "hp": 10, "speed": 5 }, "cry": "growl", "tags": ["wild"] },
    ]);
    assert_eq!(project.dump("units"), expected);
}

#[test]
fn people_see_the_source_line_a_folded_run_and_a_count() {
    let rows: String = (0..20).map(|n| format!("item{n},x{n}\n")).collect();
    let text = items("hp: u8", "", &format!("id,hp\n{rows}")).run(&["check"]).exits(1).stderr;
    assert!(text.contains("items.csv:2:7") && text.contains("2 │ item0,x0") && text.contains("^^"), "{text}");
    assert_eq!(text.matches("error[wrong-type]").count(), 5);
    assert!(text.contains("and 15 more like this") && text.contains("failed with 20 errors"), "{text}");
}

#[test]
fn sarif_and_github_carry_the_place() {
    let project = items("hp: u8", "", "id,hp\nrat,100%\n");
    let log = project.run(&["check", "--format", "sarif"]).exits(1).json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!(
        (&log["version"], &result["ruleId"], &result["level"]),
        (&json!("2.1.0"), &json!("wrong-type"), &json!("error"))
    );
    let region = json!({ "startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 9 });
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "items.csv" }, "region": region })
    );
    let annotation = project.run(&["check", "--format", "github"]).exits(1).stdout;
    assert!(
        annotation.starts_with("::error file=items.csv,line=2,col=5,endColumn=9,title=wrong-type::")
            && annotation.contains("100%25"),
        "{annotation}"
    );
}

#[test]
fn warnings_fail_only_when_denied() {
    let project = items("hp: u8", "", "id,hp,notes\nrat,1,small\n");
    project.run(&["build", "--deny-warnings"]).exits(1);
    assert!(!project.path("out/default").exists());
    project.run(&["build"]).exits(0);
    project.run(&["build", "--deny-warnings"]).exits(1);
}

#[test]
fn a_file_saved_again_as_utf8_is_not_read_in_its_old_encoding() {
    let project = items("name: string", "", "id,name\nsword,Épée\n");
    project.edit("datac.yaml", "items.csv", "{ path: items.csv, encoding: windows-1252 }");
    assert_eq!(project.problems(), ["encoding items.csv:2:7"]);
    project.write("items.csv", b"id,name\nsword,\xC9p\xE9e\n");
    assert_eq!(project.dump("items")[0]["name"], "Épée");
}

#[test]
fn a_key_that_looks_like_one_of_unreals_structs_is_still_a_key() {
    let project = items("next: ref<items>", "", "id,next\n(X=1),(X=1)\nb,(RowName=b)\n");
    assert_eq!(
        project.dump("items"),
        json!([{ "id": "(X=1)", "next": "(X=1)" }, { "id": "b", "next": "b" }])
    );
}

#[test]
fn a_reference_with_a_string_key_takes_a_pattern_or_a_constant() {
    let with_key = |key: &str| {
        let fields =
            format!("{{id: {key}, a: {{type: ref<t>, pattern: '1+'}}, b: {{type: ref<t>, const: '2'}}}}");
        Project::new(&format!("tables:\n  t: {{source: t.csv, key: id, fields: {fields}}}\n"))
            .with("t.csv", "id,a,b\n1,1,2\n2,2,1\n")
    };
    assert_eq!(with_key("string").problems(), ["pattern-mismatch t.csv:3:3", "out-of-range t.csv:3:5"]);
    let refused = with_key("u8").problems();
    assert_eq!(refused.iter().filter(|found| found.starts_with("invalid-setting datac.yaml")).count(), 2);
}

#[test]
fn a_warning_never_hides_an_error_at_the_same_place() {
    let union = Project::new(
        "unions: {Fx: {variants: {stun: {fields: {secs: i32}}, heal: {fields: {amount: i32}}}}}\n\
         tables:\n  t: {source: t.csv, key: id, fields: {id: string, fx: Fx}}\n",
    );
    union.with("t.csv", "id,fx.type,fx.secs,fx.amout\na,stun,2,1\nb,heal,,50\n").run(&["build"]).exits(1);
    let rules = Project::new(
        "tables:\n  t:\n    source: t.csv\n    fields: {x: i32}\n    rules:\n      \
         a: {check: self.x < 10, level: warning, message: too high}\n      b: {check: self.x < 100, message: too high}\n",
    );
    rules.with("t.csv", "x\n500\n").run(&["build"]).exits(1);
}

#[test]
fn unique_by_refuses_a_member_that_it_cannot_compare() {
    let project = Project::new(
        "structs: {P: {fields: {x: i32}}, S: {fields: {pos: P}}}\n\
         tables:\n  t: {source: t.yaml, fields: {s: {type: list<S>, unique_by: pos}}}\n",
    );
    let found = project.with("t.yaml", "- s: [{pos: {x: 1}}]\n").check();
    assert!(found.len() == 1 && found[0]["message"].as_str().unwrap().contains("told apart"), "{found:?}");
}

#[test]
fn an_array_type_is_pointed_to_list() {
    let project =
        Project::new("tables:\n  t: {source: t.csv, fields: {s: 'string[]'}}\n").with("t.csv", "s\na\n");
    assert_eq!(project.check()[0]["help"], "did you mean `list<string>`?");
}

#[test]
fn a_generated_file_s_path_takes_no_unknown_placeholder() {
    let project = Project::new(
        "codegen: {rust: '{out}/data.rs'}\ntables:\n  t: {source: t.csv, fields: {s: string}}\n",
    );
    assert_eq!(project.with("t.csv", "s\na\n").problems(), ["invalid-setting datac.yaml:3:17"]);
}
