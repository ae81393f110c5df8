//! Groups, chunks, overrides and generated files.

use datac_tests::Project;
use serde_json::json;

use super::items;

#[test]
fn overrides_change_some_fields_of_some_rows_and_are_checked() {
    let settings = "    rules: { order: self.low <= self.high }\ntargets:\n  pc: {}\n  phone: { overrides: { items: phone.csv } }\n";
    let project = items("low: u8, high: u8", settings, "id,low,high\na,1,9\nb,2,9\n")
        .with("phone.csv", "id,low,high\nb,,4\n");
    let dump = |target: &str| project.build().run(&["dump", &format!("out/{target}"), "items", "b"]).json();
    assert_eq!(
        (dump("pc"), dump("phone")),
        (json!({ "id": "b", "low": 2, "high": 9 }), json!({ "id": "b", "low": 2, "high": 4 }))
    );
    project.write("phone.csv", "id,low\nb,10\nc,1\n");
    assert_eq!(project.problems(), ["rule-failed phone.csv:2:3", "unknown-reference phone.csv:3:1"]);
    project.run(&["check", "--target", "pc"]).exits(0);
}

fn chunked() -> Project {
    let settings = "    chunk: { from: part }\nchunks: { dlc: { install: streamed }, lab: { ship: false } }\ntargets: { full: {}, lite: { without: [dlc] } }\n";
    items(
        "part: string?, hard: ref<items>?, loose: soft<items>?",
        settings,
        "id,part,hard,loose\nx,dlc,a,\na,,,x\nproto,lab,x,\n",
    )
}

#[test]
fn editing_one_chunk_leaves_the_others_alone() {
    let project = chunked();
    let (base, dlc) = (project.build().read("out/full/base.pack"), project.read("out/full/dlc.pack"));
    assert_eq!(project.run(&["dump", "out/full", "items"]).json()[1]["id"], "x", "base comes first");
    project.edit("items.csv", "x,dlc", "w,dlc,,\nx,dlc");
    assert!(project.build().read("out/full/base.pack") == base && project.read("out/full/dlc.pack") != dlc);
    let dlc = project.read("out/full/dlc.pack");
    project.edit("items.csv", "a,,,x", "first,,,\na,,,x");
    assert!(project.build().read("out/full/dlc.pack") == dlc);
    assert!(!project.path("out/lite/dlc.pack").exists() && !project.path("out/full/lab.pack").exists());
}

#[test]
fn references_must_ship() {
    for (row, expected) in [
        ("b,,x,", "unshipped-reference items.csv:5:4"),
        ("b,,,proto", "unshipped-reference items.csv:5:5"),
        ("b,dcl,,", "unknown-name items.csv:5:3"),
    ] {
        let project = chunked();
        project.write("items.csv", project.text("items.csv") + row);
        assert_eq!(project.problems(), [expected]);
    }
}

#[test]
fn a_target_rule_sees_only_what_ships() {
    let project = chunked();
    project.write(
        "datac.yaml",
        project.text("datac.yaml") + "rules: { enough: { check: size(tables.items) >= 2, scope: target } }\n",
    );
    let found = project.check();
    assert_eq!(
        (found.len(), &found[0]["related"]),
        (1, &json!([{ "file": "datac.yaml", "line": 10, "column": 22, "message": "for the target `lite`" }]))
    );
}

#[test]
fn nothing_of_the_servers_reaches_a_client() {
    let project = Project::new(
        "enums: { SecretKind: [secret_member] }\ntables:\n  secret_table: { source: s.csv, key: id, only: [server], fields: { id: string, kind: SecretKind } }\n  \
         items:\n    source: items.csv\n    key: id\n    fields: { id: string, secret_field: { type: string, only: [server] }, hint: soft<secret_table> }\n\
         targets: { pc: { groups: [client] }, server: { groups: [server] } }\ncodegen: { rust: \"out/{target}/data.rs\", cpp: \"out/{target}/data.hpp\" }\n",
    );
    project.write("s.csv", "id,kind\nsecret_key,secret_member\n");
    project.write("items.csv", "id,secret_field,hint\na,secret_value,secret_key\n");
    project.build();
    for file in ["base.pack", "data.rs", "data.hpp"] {
        let leaks = |target: &str| {
            String::from_utf8_lossy(&project.read(format!("out/{target}/{file}")))
                .to_lowercase()
                .contains("secret")
        };
        assert_eq!((leaks("pc"), leaks("server")), (false, true), "{file}");
    }
    assert_eq!(project.run(&["dump", "out/pc"]).json(), json!({ "items": [{ "id": "a", "hint": null }] }));
    project.edit("datac.yaml", "{target}/data.rs", "data.rs");
    assert_eq!(project.check()[0]["code"], "invalid-setting");
    project.edit("datac.yaml", "soft<", "ref<");
    assert_eq!(project.problems(), ["unshipped-reference items.csv:2:16"]);
    project.edit("datac.yaml", "{ groups: [client] }", "{}");
    assert_eq!(project.check()[0]["code"], "missing-field");
}

#[test]
fn rows_declare_tags_and_each_chunk_gets_an_ini_file() {
    let settings = "    chunk: { from: part }\nchunks: { dlc: {} }\ntags: [Core.Hit, { table: items, field: declares }]\ncodegen: { unreal_tags: \"Tags/{chunk}.ini\" }\n";
    let project = items(
        "part: string, declares: list<string>, uses: tag",
        settings,
        "id,part,declares,uses\na,base,,core.hit\nb,dlc,Dlc.Swim,Dlc\n",
    );
    assert_eq!(project.dump("items")[0]["uses"], "Core.Hit");
    let tags = |chunk: &str| project.text(format!("Tags/{chunk}.ini")).lines().skip(2).collect::<String>();
    assert_eq!(
        [tags("base"), tags("dlc")],
        ["Core.Hit", "Dlc.Swim"].map(|tag| format!("GameplayTagList=(Tag=\"{tag}\",DevComment=\"\")"))
    );
}

#[test]
fn a_tags_comment_stays_whole_and_on_one_line() {
    let project = Project::new("tags: [in.ini]\ncodegen: { unreal_tags: made.ini }\ntables: {}\n");
    for (comment, written) in [(r"one\ntwo", r"one\ntwo"), (r#"The "big" one"#, "The big one")] {
        let entry = |comment| format!("GameplayTagList=(Tag=\"A\",DevComment=\"{comment}\")\n");
        project.write("in.ini", entry(comment));
        assert!(project.build().text("made.ini").ends_with(&entry(written)), "{}", project.text("made.ini"));
    }
}

#[test]
fn a_target_has_no_more_chunks_than_a_game_can_mount() {
    let with_chunks = |count: usize| {
        let chunks: String = (1..count).map(|number| format!("  c{number}: {{}}\n")).collect();
        let table = "tables:\n  items: {source: items.csv, key: id, fields: {id: string}}\n";
        Project::new(&format!("chunks:\n{chunks}{table}")).with("items.csv", "id\nsword\n")
    };
    assert_eq!(with_chunks(64).build().dump("items")[0]["id"], "sword");
    assert_eq!(with_chunks(65).check()[0]["code"], "limit");
}

#[test]
fn an_override_keeps_what_a_row_takes_from_its_own_path() {
    let project = Project::new(
        "targets: {sw: {overrides: {w: over/sw/w.csv}}}\n\
         tables:\n  w: {source: melee/w.csv, key: id, fields: {id: string, dmg: i32, kind: {type: string, from: $dir}}}\n",
    );
    let project = project.with("melee/w.csv", "id,dmg\naxe,1\n").with("over/sw/w.csv", "id,dmg\naxe,2\n");
    let row = project.build().run(&["dump", "out/sw", "w", "axe"]).exits(0).json();
    assert_eq!(row, serde_json::json!({"id": "axe", "dmg": 2, "kind": "melee"}));
}

#[test]
fn an_override_that_breaks_a_rule_is_not_hidden_by_a_row_with_the_same_parent() {
    let project = Project::new(
        "targets: {sw: {overrides: {t: over.csv}}}\ntables:\n  t:\n    source: t.csv\n    key: id\n    \
         inherit: {parent: parent}\n    fields: {id: string, lo: i32, hi: i32}\n    \
         rules: {r: {check: self.lo <= self.hi, message: '{self.id}'}}\n",
    );
    let project = project
        .with("t.csv", "id,parent,lo,hi\nbase,,5,9\nold,base,,1\nnew,base,,\n")
        .with("over.csv", "id,hi\nnew,2\n");
    let mut rows: Vec<String> = project.check().iter().map(|found| found["row"].to_string()).collect();
    rows.sort();
    assert_eq!(rows, ["\"new\"", "\"old\""]);
}

#[test]
fn a_condition_cannot_name_a_row_that_never_ships() {
    let project = Project::new(
        "chunks: {cut: {ship: false}}\nvariables: {rep: 'map<ref<f>, i32>'}\ntables:\n  \
         f: {source: [f.csv, {path: cut.csv, chunk: cut}], key: id, fields: {id: string}}\n  \
         t: {source: t.yaml, fields: {when: condition, sets: variable}}\n",
    );
    let rows = "- when: rep['open'] > 1\n  sets: rep.open\n- when: rep['secret'] > 1\n  sets: rep.secret\n";
    let project = project.with("f.csv", "id\nopen\n").with("cut.csv", "id\nsecret\n").with("t.yaml", rows);
    assert_eq!(project.problems(), ["unshipped-reference t.yaml:3:9", "unshipped-reference t.yaml:4:9"]);
}
