//! What formulas give, and how they fail.

use datac_tests::Project;
use serde_json::json;

use super::{column, said, table};

const COST: &str = "fee: u32
    parts: list<ref<t>>
    cost: { type: u32, compute: 'self.fee + self.parts.map(p, p.cost).sum()' }";

fn computed(ty: &str, formula: &str) -> Project {
    table(
        &format!("n: i32\nv: {{ type: {ty}, compute: \"{formula}\" }}"),
        "enums: { Size: [small, big] }\n",
        "t.csv",
        "id,n\na,5\n",
    )
}

#[test]
fn each_function_and_each_type_of_result() {
    for (ty, formula, expected) in [
        (
            "'list<i32>'",
            "[round(2.5), round(-2.5), floor(-0.5), ceil(0.1), clamp(self.n, 0, 3)]",
            json!([3, -3, -1, 1, 3]),
        ),
        (
            "'list<f64>'",
            "[pow(2, 0.5), sqrt(6.25), exp(1), log(8, 2) / 2, lerp(1, 2, 0.25), round(1.256, 2)]",
            json!([std::f64::consts::SQRT_2, 2.5, 2.718_281_828_459_045_5, 1.5, 1.25, 1.26]),
        ),
        ("'list<f64>'", "[avg([1, 2]), median([9, 1, 2, 3])]", json!([1.5, 2.5])),
        ("'list<u8>'", "range(2, self.n) + range(9, 0, -4).sort()", json!([2, 3, 4, 1, 5, 9])),
        ("'list<string>'", "['bb', 'a', 'cc'].sort_by(word, -size(word))", json!(["bb", "cc", "a"])),
        ("'map<string, i8>'", "{'x': self.n, 'y': -self.n}", json!({ "x": 5, "y": -5 })),
        ("Size", "self.n > 3 ? 'big' : 'small'", json!("big")),
        ("'ref<t>'", "rows.find(r, r.n == 5)", json!("a")),
        ("string", "self.id + '_' + string(self.n)", json!("a_5")),
        ("'u8?'", "self.n > 9 ? self.n : null", json!(null)),
        ("duration", "duration('90s') + duration('30s')", json!("2m")),
        ("duration", "duration('2s') * 0.8 + 0.25 * duration('2s')", json!("2s100ms")),
        ("fixed", "self.n / 4.0", json!(1.25)),
        ("u8", "self.n * 2.0", json!(10)),
    ] {
        assert_eq!(column(&computed(ty, formula), "v"), json!([expected]), "{formula}");
    }
}

#[test]
fn a_result_that_does_not_fit_is_refused_at_its_row() {
    for (ty, formula, expected) in [
        ("u8", "self.n * 0.5", "wrong-type: the formula for `v` gives `2.5`, which is not a whole number"),
        ("u8", "self.n * 100", "out-of-range: the formula for `v` gives `500`, which does not fit in `u8`"),
        ("u8, max: 4", "self.n", "out-of-range: the formula for `v` gives `5`, which"),
        ("f64", "sqrt(-self.n)", "compute-failed: `v` cannot be computed: `sqrt(-self.n)`"),
        ("i32", "1 / (self.n - 5)", "compute-failed: `v` cannot be computed: `1 / (self.n - 5)`"),
        ("'ref<t>'", "self.id + 'x'", "unknown-reference: no row `ax` in `t`"),
        ("i32", "self.v", "compute-cycle: `t.a.v` needs itself"),
    ] {
        let project = computed(ty, formula);
        assert!(matches!(&said(&project)[..], [only] if only.starts_with(expected)), "{:?}", said(&project));
        assert_eq!(project.problems()[0].split(' ').nth(1), Some("t.csv:2:1"), "{formula}");
    }
    let twins = table("v: { type: u8, compute: size(self.id), unique: true }", "", "t.csv", "id\na\nb\n");
    assert_eq!(twins.problems(), ["duplicate-value t.csv:3:1"]);
}

#[test]
fn a_formula_recurses_through_references_and_a_cycle_names_its_rows() {
    let project =
        table(COST, "", "t.csv", "id,fee,parts\nsword,9,bar|bar|grip\nbar,2,ore\ngrip,1,\nore,3,\n");
    assert_eq!(column(&project, "cost"), json!([20, 5, 1, 3]));
    project.edit("t.csv", "ore,3,", "ore,3,sword");
    assert_eq!(
        said(&project),
        [
            "compute-cycle: `t.sword.cost` needs itself: t.sword.cost -> t.bar.cost -> t.ore.cost -> t.sword.cost"
        ]
    );
}

#[test]
fn tables_read_one_another_and_structs_have_formulas() {
    let project = Project::new(
        "structs:
  Drop: { fields: { item: ref<items>, count: u8, worth: { type: u32, compute: self.count * self.item.price } } }
tables:
  chests:
    source: chests.yaml
    key: id
    fields: { id: string, drops: list<Drop>, worth: { type: u32, compute: 'self.drops.map(d, d.worth).sum()' } }
  items:
    source: items.csv
    key: id
    fields:
      id: string
      opens: ref<chests>?
      price: { type: u32, compute: self.opens.worth, overridable: true }
",
    )
    .with("chests.yaml", "- { id: big, drops: [{ item: key, count: 2 }] }\n- { id: small, drops: [{ item: gem, count: 3 }] }")
    .with("items.csv", "id,opens,price\nkey,small,\ngem,,7\n");
    assert_eq!(
        project.dump("chests")[0],
        json!({ "id": "big", "drops": [{ "item": "key", "count": 2, "worth": 42 }], "worth": 42 })
    );
}

#[test]
fn a_given_value_must_agree_to_its_digits() {
    for (given, agrees) in [
        ("3.33", true),
        ("3.3", true),
        ("3", true),
        ("3.333333333", true),
        ("", true),
        ("3.34", false),
        ("3.30", false),
        ("4", false),
    ] {
        let project =
            table("v: { type: f32, compute: 10.0 / 3 }", "", "t.csv", &format!("id,v\na,{given}\n"));
        match agrees {
            true => assert_eq!(column(&project, "v"), json!([3.3333333]), "{given}"),
            false => assert_eq!(project.problems(), ["computed-mismatch t.csv:2:3"], "{given}"),
        }
    }
}

#[test]
fn so_must_one_with_a_unit_or_an_exponent() {
    for (given, problems) in [("33%", 0), ("33.3%", 0), ("3.33e-1", 0), ("34%", 1), ("3.34e-1", 1)] {
        let project = table(
            "v: { type: f64, compute: 1.0 / 3, units: { '%': 0.01 } }",
            "",
            "t.csv",
            &format!("id,v\na,{given}\n"),
        );
        assert_eq!(project.problems().len(), problems, "{given}");
    }
}

#[test]
fn formulas_follow_inheritance_and_each_targets_overrides() {
    let rest = "    inherit: {}
  sums: { source: { generate: { id: [1] } }, key: id, fields: { id: u8, all: { type: u16, compute: 'tables.t.map(r, r.v).sum()' } } }
targets: { default: {}, phone: { overrides: { t: phone.csv } } }";
    let project = table(
        "n: u8\nv: { type: u16, compute: self.n * 2 }",
        rest,
        "t.csv",
        "id,parent,n,v\na,,1,2\nb,a,5,\nc,b,,\n",
    )
    .with("phone.csv", "id,n\na,100\n");
    assert_eq!(column(&project, "v"), json!([2, 10, 10]));
    let sum = |build| project.run(&["dump", build, "sums"]).exits(0).json()[0]["all"].clone();
    assert_eq!(["out/default", "out/phone"].map(sum), [22, 220]);
}

#[test]
fn a_formula_tells_a_target_nothing_that_is_kept_from_it() {
    let targets = "chunks: { later: { ship: false } }\ntargets: { default: { groups: [client] }, server: { groups: [server] } }";
    for formula in ["self.odds", "rows.size()"] {
        let fields = format!(
            "home: string\nodds: {{ type: u8, only: [server] }}\nv: {{ type: u8, compute: {formula} }}"
        );
        let project = table(
            &fields,
            &format!("    chunk: {{ from: home }}\n{targets}"),
            "t.csv",
            "id,home,odds\na,base,2\nb,later,3\n",
        );
        assert_eq!(project.problems(), ["unshipped-reference datac.yaml:11:31"], "{formula}");
        project.edit("datac.yaml", "compute:", "reveals: true, compute:");
        assert_eq!(column(&project, "v"), json!([2]));
    }
}

fn generated(lists: &str, fields: &str) -> Project {
    Project::new(&format!("tables:\n  t:\n    source: {{ generate: {{ {lists} }} }}\n    {fields}\n"))
}

#[test]
fn generated_rows_are_every_combination() {
    let project = generated(
        "a: 'range(1, 3)', b: [x, y]",
        "fields: { a: u8, b: string, v: { type: string, compute: self.b + string(self.a) } }",
    );
    assert_eq!(column(&project, "v"), json!(["x1", "y1", "x2", "y2"]));
}

#[test]
fn generated_rows_tell_no_secret_and_are_the_same_for_every_target() {
    let project = |list: &str, setting: &str| {
        let rest = format!(
            "  g: {{ source: {{ generate: {{ n: '{list}' }} }}, fields: {{ n: u8 }} }}\ntargets: {{ pc: {{ groups: [client]{setting} }}, server: {{ groups: [server] }} }}"
        );
        table("cap: u8\nodds: { type: u8, only: server }", &rest, "t.csv", "id,cap,odds\na,2,7\n")
            .with("pc.csv", "id,cap\na,4\n")
    };
    let leak = project("tables.t.map(r, r.odds)", "");
    assert_eq!(said(&leak), ["unshipped-reference: `n` ships to `pc`, which does not get `r.odds`"]);
    leak.edit("datac.yaml", "generate:", "reveals: true, generate:");
    assert_eq!(said(&leak), [""; 0]);
    let overridden = project("range(0, tables.t[0].cap)", ", overrides: { t: pc.csv }");
    assert_eq!(said(&overridden), ["invalid-setting: the overrides of `pc` change what `generate` makes"]);
}

#[test]
fn a_chain_of_a_million_rows_needs_no_deep_stack() {
    let fields = "key: n\n    fields: { n: u32, v: { type: u32, compute: 'self.n == 999999 ? 0 : rows[self.n + 1].v + 1' } }";
    assert_eq!(
        generated("n: 'range(0, 1000000)'", fields).run(&["eval", "tables.t[0].v"]).exits(0).json(),
        999_999
    );
}

#[test]
fn too_much_work_and_too_many_rows_are_a_limit() {
    for project in [
        generated("a: 'range(0, 4000000000)'", "fields: { a: u32 }"),
        generated("a: 'range(0, 100000)', b: 'range(0, 100000)'", "fields: { a: u32, b: u32 }"),
        computed("u32", "range(0, 100000).map(a, range(a, 100000).size()).sum()"),
    ] {
        assert!(matches!(&said(&project)[..], [only] if only.starts_with("limit: ")), "{:?}", said(&project));
    }
}

#[test]
fn eval_prints_records_of_mixed_types_and_a_sheet_that_runs_nothing() {
    let project = table("n: i32\nnote: string?", "", "t.csv", "id,n,note\n=1+1,-4,\"a,b\"\n@é,2,\n");
    let records = "tables.t.map(r, {'id': r.id, 'n': r.n, 'more': {'half': r.n / 8.0, 'note': r.note}})";
    assert_eq!(
        project.run(&["eval", records]).exits(0).json()[0],
        json!({ "id": "=1+1", "n": -4, "more": { "half": -0.5, "note": "a,b" } })
    );
    assert_eq!(
        project.run(&["eval", records, "--format", "csv"]).exits(0).stdout,
        "\u{feff}id,n,more.half,more.note\r\n'=1+1,-4,-0.5,\"a,b\"\r\n'@é,2,0.25,\r\n"
    );
    assert_eq!(project.run(&["eval", "{'a': 1, 'b': 2.5}.values().sum()"]).exits(0).json(), 3.5);
}
