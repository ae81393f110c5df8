//! Rows, members, words and files that a source holds and that must not vanish unnoticed.

use datac_tests::Project;

use super::{column, says, table};

const NONE: [&str; 0] = [];

#[test]
fn rows_above_the_header_are_reported_and_a_title_is_not() {
    let sorted = table("t.csv", "hp: u16", "bat,4\nelf,12\nid,hp\nimp,10\n");
    assert_eq!(sorted.problems(), ["skipped-row t.csv:1:1", "skipped-row t.csv:2:1"]);
    let pasted = table("t.csv", "hp: u16, level: u8?", "hp,id\n10,sword\nid,hp,level\nbow,30,4\n");
    says(&pasted, "skipped-row", "2:1", "above the header");
    for title in ["Monsters,\n", "Monsters\n\nName,Hit points\n", "# a,1\n"] {
        assert_eq!(table("t.csv", "hp: u16", format!("{title}id,hp\nimp,10\n")).problems(), NONE, "{title}");
    }
    assert_eq!(table("t.csv, header: 2", "hp: u16", "bat,4\nid,hp\nimp,10\n").problems(), NONE);
    says(
        &table("t.csv", "name: string", "id,name\na,A\nName,ID\nB,b\n"),
        "ambiguous-value",
        "3:1",
        "second header",
    );
}

#[test]
fn a_lost_quote_is_reported_and_text_of_several_lines_is_not() {
    for (file, text, place) in [
        ("t.csv", "id,line\ngreet,\"Hello, there\nask,Who goes?\nnail,A nail of 5\"\nbye,Bye\n", "2:7"),
        ("t.csv", "id, line\ngreet,\"Hello\nask, Who goes?\nnail, A nail of 5\"\n", "2:7"),
        ("t.csv", "line;id\n\"Hello;greet\nA nail of 5\";nail\n", "2:1"),
        ("t.tsv", "id\tline\ngreet\tHi\nask\t\"\nbye\t\"\n", "3:5"),
        ("t.yaml", "- id: greet\n  line: \"Hello there\n- id: nail\n  line: A nail of 5\"\n", "2:9"),
        ("t.yaml", "- line: 'Hello\n  note: the dogs'\n  id: greet\n", "1:9"),
    ] {
        says(&table(file, "line: text", text), "lost-quote", place, "swallows");
    }
    for (file, text) in [
        (
            "t.csv",
            "id,line\ngreet,\"Hello,\nthere\"\nask,\"Who goes?\nWell, speak.\"\npay,\"That is\n1,000 gold\"\n",
        ),
        ("t.yaml", "- id: greet\n  line: \"Hello\n    note: there\"\n- id: ask\n  line: \"Who\n  goes?\"\n"),
    ] {
        assert_eq!(table(file, "line: text", text).problems(), NONE, "{text}");
    }
}

#[test]
fn an_anchor_that_no_alias_uses_is_a_lost_word() {
    let rows = "- id: a\n  name: &6Golden Sword\n- {id: b, name: &nbsp; x}\n- id: c\n  name: &a&lReady\n- id: &7Old d\n";
    let places = ["2:9", "3:17", "5:9", "6:7"].map(|place| format!("unused-anchor t.yaml:{place}"));
    assert_eq!(table("t.yaml", "name: text?", rows).problems(), places);
    says(&table("t.csv", "v: list<string>", "id,v\na,[&6Gold bar]\n"), "unused-anchor", "2:4", "`&6Gold`");
    assert_eq!(
        table("t.csv", "v: {type: text, default: &6Gold bar}", "id\na\n").check()[0]["code"],
        "unused-anchor"
    );
    let used = table("t.yaml", "name: text?", "- &row {id: a, name: &n Sword}\n- {id: b, name: *n}\n");
    assert_eq!(used.problems(), NONE);
}

fn family(source: &str, rows: &str) -> Project {
    let file = source.split(',').next().unwrap();
    let fields =
        "{id: {type: string, from: [id, abstract]}, a: {type: i32, default: 0}, b: {type: i32, default: 0}}";
    let table =
        format!("{{source: {{path: {source}}}, key: id, inherit: {{abstract: abstract}}, fields: {fields}}}");
    Project::new(&format!("tables:\n  t: {table}\n")).with(file, rows)
}

#[test]
fn every_parent_counts() {
    for (source, rows) in [
        ("t.csv", "id,parent,parent,a,b\np,,,1,\nq,,,,2\nr,p,q,,\n"),
        ("t.csv", "id,parent,parent,a,b\np,,,1,\nq,,,,2\nr,p|q,,,\n"),
        ("t.csv", "id,parent,Parent,a,b\np,,,1,\nq,,p,,2\nr,,q,,\n"),
        ("t.csv, continued: true", "id,parent,a,b\np,,1,\nq,,,2\nr,p,,\n,q,,\n"),
    ] {
        assert_eq!(family(source, rows).dump("t")[2].to_string(), r#"{"id":"r","a":1,"b":2}"#, "{rows}");
    }
    says(
        &family("t.yaml", "- {id: p}\n- {id: q}\n- {id: r, parent: p, parent: q}\n"),
        "duplicate-field",
        "3:22",
        "twice",
    );
}

#[test]
fn abstract_may_hold_a_templates_key() {
    let project = family("t.json", r#"[{"abstract": "base", "a": 5}, {"id": "rat", "parent": "base"}]"#);
    assert_eq!(project.dump("t").to_string(), r#"[{"id":"rat","a":5,"b":0}]"#);
    project.edit("datac.yaml", ", from: [id, abstract]", "");
    project.write("t.json", r#"[{"id": "a", "abstract": "base"}, {"id": "b"}]"#);
    says(&project, "wrong-type", "1:26", "inherit.abstract");
}

#[test]
fn a_member_that_no_field_stands_for_may_not_repeat() {
    for (source, fields, text) in [
        ("t.yaml, where: {type: a}", "v: u8?", "- {id: x, type: a}\n- {id: y, type: b, type: a}\n"),
        ("t.csv, where: {type: a}", "v: u8?", "id,type,type\nx,a,a\ny,b,a\n"),
        ("t.json, at: rows", "v: u8?", r#"{"rows": [{"id": "x"}], "rows": [{"id": "y"}]}"#),
        ("t.yaml", "v: {type: u8, via: n}", "- {id: x, v: {n: 1, n: 2}}\n"),
        ("t.yaml", "v: curve", "- {id: x, v: [{x: 1, y: 2, y: 3}]}\n"),
        ("t.yaml", "v: ref<t>", "- {id: x, v: {RowName: x, RowName: y}}\n"),
    ] {
        let found = table(source, fields, text).check();
        assert_eq!(
            found.iter().map(|found| &found["code"]).collect::<Vec<_>>(),
            ["duplicate-field"],
            "{text}"
        );
    }
}

#[test]
fn where_takes_blank_absent_and_null_alike() {
    for none in ["null", "~"] {
        let source = format!("'s.*', where: {{status: [{none}, final]}}");
        let project =
            table(&source, "n: u8?", "").with("s.csv", "id,status\nsword,\naxe,cut\nbow,final\n").with(
                "s.json",
                r#"[{"id": "spear"}, {"id": "club", "status": null}, {"id": "x", "status": []}]"#,
            );
        assert_eq!(column(&project, "id"), r#"["sword","bow","spear","club"]"#, "{none}");
    }
}

#[test]
fn a_slip_in_what_picks_rows_is_reported_unless_another_table_takes_them() {
    let rows = "- {type: item, id: rope}\n- {type: itme, id: torch}\n- {tpye: item, id: map}\n- {type: npc, id: bob}\n";
    let project = table("t.yaml, where: {type: item}", "n: u8?", rows);
    assert_eq!(project.problems(), ["skipped-row t.yaml:2:10", "skipped-row t.yaml:3:4"]);
    project.edit(
        "datac.yaml",
        "tables:\n",
        "tables:\n  u: {source: {path: t.yaml, where: {type: itme}}, fields: {id: string}}\n",
    );
    assert_eq!(project.problems(), ["skipped-row t.yaml:3:4"]);

    let project = table("'*.json', at: techs", "n: u8?", "")
        .with("a.json", r#"[{"techs": [{"id": "fire"}]}]"#)
        .with("b.json", r#"{"techs": [{"id": "wheel"}]}"#)
        .with("c.json", r#"{"tehcs": [{"id": "iron"}]}"#)
        .with("d.json", r#"{"era": {"techs": [{"id": "sail"}]}}"#)
        .with("e.json", r#"[{"unit": "archer", "techs": ["fire"]}]"#);
    assert_eq!(
        project.problems(),
        ["skipped-row a.json:1:3", "skipped-row c.json:1:2", "skipped-row d.json:1:10"]
    );
}

#[test]
fn a_file_that_a_glob_nearly_matches_is_reported() {
    for name in ["b.YAML", "b.yml", "b.yaml.txt"] {
        let project = table("'d/*.yaml'", "n: u8?", "").with("d/a.yaml", "id: a").with("d/notes.txt", "");
        assert_eq!(project.problems(), NONE);
        project.write(format!("d/{name}"), "id: b");
        assert!(project.check()[0]["message"].as_str().unwrap().contains(name));
        project.edit(
            "datac.yaml",
            "tables:\n",
            &format!("tables:\n  u: {{source: {{path: d/{name}, format: yaml}}, fields: {{id: string}}}}\n"),
        );
        assert_eq!(project.problems(), NONE);
    }
}

#[test]
fn brackets_in_a_list_of_text_are_kept_or_reported() {
    says(&table("t.csv", "v: list<text>", "id,v\na,[sighs]\n"), "bracketed-text", "2:3", "to keep them");
    let kept = table("t.csv", "v: list<text>", "id,v\na,[b]Go[/b]\nb,Hi|[nods]\nc,[\"[sighs]\"]\n");
    assert_eq!(
        (column(&kept, "v").as_str(), kept.problems()),
        (r#"[["[b]Go[/b]"],["Hi","[nods]"],["[sighs]"]]"#, vec![])
    );
}

#[test]
fn an_override_says_what_it_does_not_keep_or_add() {
    let project = table(
        "t.csv",
        "n: u8, v: list<u16>, m: 'map<string, u8>', p: Point",
        "id,n,v,m.a,p.x,p.y\na,30,1|2,1,2,3\n",
    );
    project.edit("datac.yaml", "tables:", "targets: {default: {overrides: {t: o.csv}}}\ntables:");
    project.write("o.csv", "id,v[0],v[1]\na,,5\n");
    says(&project, "partial-override", "2:4", "whole list");
    project.write("o.csv", "id,m.b\na,5\n");
    says(&project, "partial-override", "2:3", "whole list or map");
    project.write("o.csv", "id,v[1]\na,5\n");
    says(&project, "partial-override", "2:3", "drops");
    project.write("o.csv", "id,v[0],v[1],v[2],m.a,m.b\na,4,5,,6,\n");
    assert_eq!(project.problems(), NONE);
    project.write("o.csv", "id,n\na,+5\n");
    says(&project, "ambiguous-value", "2:3", "does not add");
    project.write("o.csv", "id,v[0],v[1],p.x,p.y,m.a,m.b\na,4,5,,9,,\n");
    assert_eq!(project.problems(), NONE);
}

#[test]
fn a_list_in_a_cell_may_have_stray_brackets_in_its_strings() {
    let project = table("t.csv", "v: list<string>", "id;v\na;['Hi :)', 'Bye']\nb;[1) Go, 2) Stop]\n");
    assert_eq!(column(&project, "v"), r#"[["Hi :)","Bye"],["1) Go","2) Stop"]]"#);
    assert_eq!(table("t.csv", "v: list<string>", "id;v\na;[a, b], [c]\n").check()[0]["code"], "syntax");
}

#[test]
fn where_tells_an_empty_string_from_no_value_and_minds_spelling() {
    let rows = r#"[{"id": "a", "cut": ""}, {"id": "b", "cut": null}, {"id": "c"}]"#;
    let project = table("t.json, where: {cut: ''}", "", rows);
    assert_eq!((column(&project, "id").as_str(), project.problems().len()), (r#"["a"]"#, 2));
    for (wanted, given) in [("true", "yes"), ("1", "1.0")] {
        let project =
            table(&format!("t.csv, where: {{k: {wanted}}}"), "", format!("id,k\na,{wanted}\nb,{given}\n"));
        assert_eq!(project.check()[0]["code"], "ambiguous-value");
    }
}

#[test]
fn a_comment_is_neither_a_header_nor_a_later_cell() {
    let rows = "# columns: key,id,lines\nid,lines\na,Hello\n,#1 fan\n#b,Old\n";
    let project = table("t.csv, comments: '#', continued: true", "lines: list<string>", rows);
    assert_eq!(column(&project, "lines"), r##"[["Hello","#1 fan"]]"##);
}

#[test]
fn rows_in_a_file_with_nothing_at_its_path_are_reported() {
    let found = table("t.json, at: items", "", r#"[{"id": "a"}]"#).problems();
    assert!(found.contains(&"skipped-row t.json:1:2".to_owned()), "{found:?}");
}

#[test]
fn an_unreal_key_keeps_its_spelling_under_an_override_and_is_equal_in_any_case() {
    let project = Project::new(
        "targets: {default: {overrides: {t: o.csv}}}\ntables:\n  t: {source: t.csv, key: id, fields: {id: string, hp: u8}, rules: {r: self.id == 'sword'}}\n",
    );
    let project = project.with("t.csv", "---,hp\nSword,1\n").with("o.csv", "id,hp\nSWORD,9\n");
    assert_eq!(project.dump("t").to_string(), r#"[{"id":"Sword","hp":9}]"#);
}

#[test]
fn infer_says_what_it_leaves_out() {
    let project = Project::empty()
        .with("d/monsters.csv", "imp,3,fire\nbat,4,ice\nogre,9,fire\n")
        .with("d/a.ink", "Hello.\n")
        .with("d/t.json", r#"[{"id": "a", "//": "TODO nerf", "//1": "x", "//-1": "y"}, {"id": "b"}]"#);
    let said = project.run(&["infer", "d", "--output", "datac.yaml"]).exits(0).stderr;
    assert!(
        ["monsters.csv:1:5", "looks like data", "`a.ink`"].iter().all(|part| said.contains(part)),
        "{said}"
    );
    assert_eq!(
        (project.dump("t").to_string().as_str(), project.problems()),
        (r#"[{"id":"a"},{"id":"b"}]"#, vec![])
    );
}
