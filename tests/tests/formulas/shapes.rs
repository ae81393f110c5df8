//! Nested rows, tuples, short forms, units, and changes to what is inherited.

use datac_tests::Project;
use serde_json::json;

use super::{column, said, table};

const STRUCTS: &str = "structs:
  Part: { positional: true, fields: { what: string, count: { type: u8, default: 1 } } }
  Point: { separator: ',', fields: { x: i8, y: i8 } }
  Name: { short: str, fields: { str: string, plural: string? } }
";

#[test]
fn each_shape_reads_as_its_plain_form() {
    let toast = json!({ "what": "toast", "count": 2 });
    for (field, written, expected) in [
        ("Part", "[toast, 2]", toast.clone()),
        ("Part", "{ count: 2, what: toast }", toast.clone()),
        ("Part", "[jam]", json!({ "what": "jam", "count": 1 })),
        ("list<Part>", "[toast, 2]", json!([toast])),
        ("list<Part>", "[[toast, 2], [toast, 2]]", json!([toast, toast])),
        ("Point", "'1, -2'", json!({ "x": 1, "y": -2 })),
        ("{ type: list<Point>, separator: ; }", "'1,2;3,4'", json!([{ "x": 1, "y": 2 }, { "x": 3, "y": 4 }])),
        ("{ type: 'map<string, u8>', separator: ',' }", "'a,1,b,2'", json!({ "a": 1, "b": 2 })),
        (
            "list<Name>",
            "[wolf, { str: ox, plural: oxen }]",
            json!([{ "str": "wolf", "plural": null }, { "str": "ox", "plural": "oxen" }]),
        ),
        (
            "{ type: list<i32>, units: { g: 1, kg: 1000 } }",
            "[113 g, 1 kg 500 g, 1.5kg, -2 kg, 7]",
            json!([113, 1500, 1500, -2000, 7]),
        ),
        ("{ type: f64, units: { '%': 0.01 } }", "7%", json!(0.07)),
    ] {
        let project = table(&format!("v: {field}"), STRUCTS, "t.yaml", &format!("- id: a\n  v: {written}\n"));
        assert_eq!(column(&project, "v"), json!([expected]), "{written}");
    }
}

#[test]
fn a_malformed_shape_is_refused_where_it_is() {
    for (field, written, expected) in [
        ("Part", "[toast, 2, 3]", "wrong-type t.yaml:2:17"),
        ("Part", "[toast, many]", "wrong-type t.yaml:2:14"),
        ("Point", "1,x", "wrong-type t.yaml:2:8"),
        ("{ type: 'map<string, u8>', separator: ',' }", "a,1,b", "wrong-type t.yaml:2:6"),
        ("{ type: u32, units: { g: 1 } }", "3 kg", "wrong-type t.yaml:2:6"),
        ("{ type: u32, units: { g: 1 } }", "0.5 g", "wrong-type t.yaml:2:6"),
        ("{ type: u8, units: { kg: 1000 } }", "1 kg", "out-of-range t.yaml:2:6"),
    ] {
        let project = table(&format!("v: {field}"), STRUCTS, "t.yaml", &format!("- id: a\n  v: {written}\n"));
        assert_eq!(project.problems(), [expected], "{written}");
    }
}

#[test]
fn nested_rows_read_the_objects_around_them() {
    let project = Project::new(
        "tables:
  t:
    source: { path: t.yaml, at: 'ages.*.columns.*.techs' }
    fields: { id: string, cost: { type: u8, from: [cost, $parent.base] }, year: { type: i16, from: $parent.$parent.year } }",
    )
    .with("t.yaml", "ages:\n  old: { year: -9, columns: [{ base: 1, techs: [{ id: a }, { id: b, cost: 5 }] }] }\n  new: { year: 7, columns: [{ base: 2, techs: [{ id: c }] }] }");
    assert_eq!([column(&project, "cost"), column(&project, "year")], [json!([1, 5, 2]), json!([-9, -9, 7])]);
}

fn heirs(rows: &str) -> Project {
    let inherit =
        "    inherit: { abstract: abstract, add: plus, multiply: times, append: with, remove: without }\n";
    let base = "- { abstract: base, hp: 1 kg, tags: [a, b], drops: { x: 1, y: 2 } }\n";
    let fields =
        "hp: { type: u16, units: { kg: 1000 } }\nspeed: f32?\ntags: list<string>\ndrops: 'map<string, u8>'";
    table(fields, inherit, "t.yaml", &format!("{base}{rows}"))
}

#[test]
fn changes_apply_in_order_and_are_inherited() {
    let project = heirs(
        "- { id: a, parent: base, without: { tags: [a, c], drops: [x] }, with: { tags: [c, d], drops: { z: 3 } }, times: { hp: 0.5 }, plus: { hp: 1 } }
- { id: b, parent: a, plus: { hp: -0.1 kg } }",
    );
    let expected = |id, hp| json!({ "id": id, "hp": hp, "speed": null, "tags": ["b", "d"], "drops": { "y": 2, "z": 3 } });
    assert_eq!(project.dump("t"), json!([expected("a", 501), expected("b", 401)]));
}

#[test]
fn a_change_that_cannot_be_made_says_why() {
    for (change, expected) in [
        ("plus: { hp: -2 kg }", "out-of-range"),
        ("plus: { speed: 1 }", "missing-field: the row inherits no `speed` to change"),
        ("times: { speed: 2 }", "nothing-to-change: the row inherits no `speed` to multiply"),
        ("without: { tags: z }", "nothing-to-change: `z` is not in the row's `tags`"),
        ("plus: { tags: 1 }", "wrong-type: `plus` works on numbers"),
    ] {
        let found = said(&heirs(&format!("- {{ id: a, parent: base, {change} }}")));
        assert!(matches!(&found[..], [only] if only.starts_with(expected)), "{change}: {found:?}");
    }
}

#[test]
fn infer_finds_nested_rows_tuples_and_short_forms() {
    let techs = json!([
        { "era": "old", "techs": [
            { "id": "fire", "title": "Fire", "needs": [["wood", 2], ["flint", 1]] },
            { "id": "wheel", "title": { "str": "Wheel", "plural": "Wheels" }, "needs": ["wood", 9] }] },
        { "era": "new", "techs": [{ "id": "radio", "title": "Radio", "needs": [["wire", 3]] }] },
    ]);
    let project = Project::empty().with("t.json", techs.to_string());
    project.run(&["infer", "."]).exits(0);
    let expected = json!({ "id": "wheel", "title": { "str": "Wheel", "plural": "Wheels" }, "needs": [{ "what": "wood", "amount": 9 }], "era": "old" });
    assert_eq!(project.dump("t")[1], expected);
    assert_eq!(column(&project, "title")[2], json!({ "str": "Radio", "plural": null }));
}
