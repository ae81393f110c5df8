//! Unreal's DataTable and CurveTable exports.

use datac_tests::Project;
use serde_json::json;

use super::{column, pack, says, table};

/// A DataTable in CSV with one column, `V`, and rows named `r0`, `r1` and so on.
fn cells(ty: &str, values: &[&str]) -> Project {
    let rows =
        values.iter().enumerate().map(|(row, value)| format!("r{row},\"{}\"\n", value.replace('"', "\"\"")));
    with_registries(table("t.csv", &format!("v: '{ty}'"), format!("---,V\n{}", rows.collect::<String>())))
}

fn with_registries(project: Project) -> Project {
    project.edit("datac.yaml", "tables:", "tags: [tags.ini]\nassets: {list: assets.txt}\ntables:");
    let tags = "[/Script/GameplayTags.GameplayTagsSettings]\n+GameplayTagList=(Tag=\"A.B\",DevComment=\"\")\n\
        GameplayTagList=(Tag=\"A.Two Words\")\n+GameplayTagRedirects=(OldTagName=\"A.Old\",NewTagName=\"A.B\")\n";
    project.with("tags.ini", tags).with("assets.txt", "/Game/T_A\n")
}

#[test]
fn the_first_column_is_the_key_and_case_is_ignored() {
    for (source, text) in [
        ("t.csv", "---,Next\nHeal,HEAL\n"),
        ("t.csv, dialect: unreal", "Name,Next\nHeal,heal\n"),
        ("t.csv, dialect: unreal", ",Next\nHeal,heal\n"),
        ("t.json, dialect: unreal", r#"[{"Name": "Heal", "Next": "heal"}]"#),
    ] {
        let project = table(source, "next: ref<t>", text);
        assert!(project.check().is_empty(), "{text}");
        assert_eq!(project.dump("t"), json!([{"id": "Heal", "next": "Heal"}]));
    }
    says(&table("t.csv", "n: u8", "---,N\nHeal,1\nHEAL,2\n"), "duplicate-key", "3:1", "");
    says(&table("t.csv", "n: u8", "---,Id,N\nRow1,heal,1\n"), "unknown-field", "1:1", "row names differ");
}

#[test]
fn each_form_is_read_as_the_schema_says() {
    let assets = [
        "/Script/Engine.Texture2D'/Game/T_A.T_A'",
        "Texture2D'\"/Game/T_A.T_A\"'",
        "/Game/T_A.T_A",
        "/Game/T_A.T_A_C",
    ];
    let handles =
        [r#"(DataTable="/Game/DT.DT",RowName="R0")"#, r#"(DataTable=None,RowName="")"#, "(RowName=None)"];
    let containers = [r#"(GameplayTags=((TagName="A.B")),ParentTags=)"#, "(GameplayTags=)", "()"];
    let tags = [r#"(TagName="A.B")"#, r#"(TagName="A.Two Words")"#, r#"(TagName="")"#];
    let forms: [(&str, &[&str], _); 13] = [
        ("Point", &["(X=1,Y=2)", "( Y = 2.000000, X = \"1\" )"], json!([{"x": 1, "y": 2}, {"x": 1, "y": 2}])),
        ("list<string>", &[r#"("a","b\"\n),")"#, "()", "(a)"], json!([["a", "b\"\n),"], [], ["a"]])),
        ("map<string, i32>", &[r#"((k,1),("l", 2))"#, "()"], json!([{"k": 1, "l": 2}, {}])),
        ("tag?", &tags, json!(["A.B", "A.Two Words", null])),
        ("list<tag>", &containers, json!([["A.B"], [], []])),
        ("ref<t>?", &handles, json!(["r0", null, null])),
        ("asset", &assets, json!(vec!["/Game/T_A"; 4])),
        ("list<asset>", &[&format!("({})", assets.join(","))], json!([vec!["/Game/T_A"; 4]])),
        ("asset?", &["None"], json!([null])),
        ("string?", &["None"], json!([null])),
        ("Mode?", &["None", "EMode::Fast"], json!(["None", "Fast"])),
        ("datetime", &["2026.03.04-18.00.00"], json!(["2026-03-04T18:00:00Z"])),
        ("list<text>", &[r#"(NSLOCTEXT("n", "k", "Hi, (you)"),INVTEXT("x"))"#], json!([["Hi, (you)", "x"]])),
    ];
    for (ty, values, expected) in forms {
        assert_eq!(column(&cells(ty, values), "v"), expected.to_string(), "{ty}");
    }
    let json = r#"[{"Name": "a", "V": "(X=1,Y=2)"}, {"Name": "b", "V": {"X": 1, "Y": 2}}]"#;
    assert_eq!(
        column(&table("t.json, dialect: unreal", "v: Point", json), "v"),
        r#"[{"x":1,"y":2},{"x":1,"y":2}]"#
    );
}

#[test]
fn mistakes_inside_a_cell_have_their_places() {
    says(&cells("Point", &["(X=1,Y=two)"]), "wrong-type", "2:12", "`two`");
    says(&cells("Point", &["(X=1,Y=2"]), "syntax", "2:5", "never closed");
    says(&cells("text", &["NSLOCTEXT(\"a\")"]), "syntax", "2:4", "wrong arguments");
    says(&cells("ref<t>", &["(RowName=None)"]), "missing-field", "2:14", "");
    let renamed = cells("tag", &["(TagName=A.Old)"]);
    assert_eq!(says(&renamed, "renamed-tag", "2:14", "A.B")["severity"], "warning");
    assert_eq!(column(&renamed, "v"), r#"["A.B"]"#);
}

#[test]
fn a_blueprint_heading_loses_its_suffix() {
    let project = table("t.csv", "damage: i32", "---,Damage_2_5C32556442B4DA4D7EAE1A8610E0A950\na,7\n");
    assert_eq!(column(&project, "damage"), "[7]");
}

#[test]
fn curve_tables_are_in_numeric_order() {
    for (source, text) in [
        ("t.csv", "---,1,14.9,5\nhp,10,30,20\n"),
        ("t.csv", "Attribute,1,5,14.9\nhp,10,20,30\n"),
        ("t.json, dialect: unreal", r#"[{"Name": "hp", "1": 10, "14.9": 30, "5": 20}]"#),
    ] {
        let project = table(source, "curve: {type: curve, from: $numbered}", text);
        assert_eq!(
            project.dump("t"),
            json!([{"id": "hp", "curve": [[1.0, 10.0], [5.0, 20.0], [14.9, 30.0]]}])
        );
        let dumped = project.run(&["dump", "out/default", "t", "--format", "unreal-json"]).exits(0).json();
        assert_eq!(dumped, json!([{"Name": "hp", "1": 10.0, "5": 20.0, "14.9": 30.0}]));
    }
}

#[test]
fn unreal_json_comes_out_as_it_went_in() {
    let fields = "hit_at: Point, kind: tag?, tags: list<tag>, next: ref<t>?, icon: asset?, lines: list<text>";
    let mut rows = json!([{
        "Name": "Heal",
        "HitAt": {"X": 1, "Y": 2},
        "Kind": {"TagName": "None"},
        "Tags": {"GameplayTags": [{"TagName": "A.B"}]},
        "Next": {"RowName": "Heal"},
        "Icon": "/Game/T_A.T_A",
        "Lines": [r#"NSLOCTEXT("ns", "key", "Say \"hi\"")"#, r#"INVTEXT("x")"#, r#"LOCTABLE("table", "k")"#, "plain"],
    }]);
    let project = with_registries(table("t.json, dialect: unreal", fields, rows.to_string()));
    assert_eq!(column(&project, "lines"), r#"[["Say \"hi\"","x","k","plain"]]"#);
    // Unreal reads tags in both forms, and writes this one.
    rows[0]["Tags"] = json!(r#"(GameplayTags=((TagName="A.B")))"#);
    assert_eq!(project.run(&["dump", "out/default", "t", "--format", "unreal-json"]).exits(0).json(), rows);
    project.run(&["dump", "out/default", "--format", "unreal-json"]).exits(2);
}

#[test]
fn a_field_called_name_is_dumped_with_a_warning() {
    let project = table("t.csv", "name: string", "id,name\na,Axe\n");
    let run = project.build().run(&["dump", "out/default", "t", "--format", "unreal-json"]).exits(0);
    assert!(run.stderr.contains("Import Key Field to `Id`"), "{}", run.stderr);
    assert!(pack(&table("t.json, dialect: unreal", "name: string", run.stdout)) == pack(&project));
}
