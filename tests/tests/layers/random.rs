//! Random mods give the same rows as layers, and as editing the sources would.

use datac_tests::{Project, for_each_seed};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use serde_json::{Map, Value, json};

use super::{dump, files, link, run, shipped, write_mod};

const SCHEMA: &str = "\
enums: { Mood: [calm, angry], Trait: { fast: 0, loud: 1, shy: 5 } }
structs:
  Stats: { fields: { hp: i16, pace: { type: f32, default: 1.5 }, twice: { type: i32, compute: self.hp * 2 } } }
  Step: { fields: { id: string, next: local<steps>? } }
unions: { Deed: { variants: { rest: {}, give: { fields: { zone: ref<zones>, count: u8 } } } } }
chunks: { north: {} }
tables:
  zones: { source: [zones.csv, { path: north.csv, chunk: north }], key: [id, floor], fields: { id: string, floor: i8 } }
  units:
    source: units.json
    key: id
    min_rows: 0
    inherit: { add: add, append: more }
    fields:
      id: i32
      name: text
      stats: Stats
      extra: Stats?
      mood: { type: Mood, default: calm, index: true }
      traits: flags<Trait>
      bag: list<u8>
      prices: map<string, fixed>
      deed: Deed?
      haunt: soft<zones>?
      steps: { type: list<Step>, key: id }
      born: date?
      growth: curve?
      cost: { type: i64, compute: self.stats.twice + self.bag.sum(), overridable: true }
      share: { type: i64, compute: 'rows.map(it, it.stats.hp).sum()' }
";

const OPTIONAL: [&str; 11] =
    ["extra", "mood", "traits", "bag", "prices", "deed", "haunt", "steps", "born", "growth", "cost"];

fn value(field: &str, random: &mut SmallRng) -> Value {
    let small = random.random_range(0..4);
    let choices = match field {
        "name" => json!(["", "Ada", "Bö \"b\""]),
        "stats" => json!([{ "hp": -small }, { "hp": 300, "pace": 0.1 }]),
        "extra" => json!([null, { "hp": small, "pace": 2 }]),
        "mood" => json!(["calm", "angry"]),
        "traits" => json!([[], ["shy"], ["fast", "loud"]]),
        "bag" => json!([[], [small, 255]]),
        "prices" => json!([{}, { "b": 0.1, "a": -small }]),
        "deed" => json!([null, { "type": "rest" }, { "type": "give", "zone": "cave|-1", "count": small }]),
        "haunt" => json!([null, "peak|3", "field|0"]),
        "steps" => json!([[], [{ "id": "a", "next": "b" }, { "id": "b" }]]),
        "born" => json!([null, "1901-02-03"]),
        "growth" => json!([null, [[0, small], [1, 0.5]]]),
        // It is often what the formula would give.
        _ => json!([0, 600, -2 * small]),
    };
    choices.as_array().unwrap().choose(random).unwrap().clone()
}

fn row(id: i64, required: &[&str], random: &mut SmallRng) -> Value {
    let mut row = Map::from_iter([("id".to_owned(), id.into())]);
    for &field in ["name", "stats"].iter().chain(&OPTIONAL) {
        if required.contains(&field) || random.random_bool(0.3) {
            row.insert(field.to_owned(), value(field, random));
        }
    }
    row.into()
}

fn whole_row(id: i64, random: &mut SmallRng) -> Value {
    row(id, &["name", "stats"], random)
}

/// One entry of a layer's file, which is also applied to `rows` as a person would.
fn edit(id: i64, replaces: bool, rows: &mut Vec<Value>, random: &mut SmallRng) -> Value {
    let Some(at) = rows.iter().position(|row| row["id"] == id) else {
        rows.push(whole_row(id, random));
        return rows[rows.len() - 1].clone();
    };
    match random.random_range(0..5) {
        0 => (rows.remove(at), json!({ "delete": id })).1,
        _ if replaces => (rows[at] = whole_row(id, random), rows[at].clone()).1,
        1 => {
            rows[at]["stats"]["hp"] = json!(rows[at]["stats"]["hp"].as_i64().unwrap() + 7);
            rows[at]["bag"] =
                rows[at]["bag"].as_array().into_iter().flatten().cloned().chain([json!(9)]).collect();
            json!({ "id": id, "add": { "stats": { "hp": 7 } }, "more": { "bag": [9] } })
        }
        _ => {
            let change = row(id, &[], random);
            for (field, value) in change.as_object().unwrap() {
                match (rows[at][field].as_object_mut(), value.as_object()) {
                    (Some(old), Some(new)) if field == "stats" || field == "extra" => old.extend(new.clone()),
                    _ => rows[at][field] = value.clone(),
                }
            }
            // Looking a field up has given it a null.
            rows[at].as_object_mut().unwrap().retain(|_, value| !value.is_null());
            change
        }
    }
}

#[test]
fn mods_layers_and_edits_agree() {
    for_each_seed(0..12, |random| {
        // Some tables are longer than one of the pieces that a layer copies.
        let count = *[0, 5, 600].choose(random).unwrap();
        let mut rows = Vec::from_iter((0..count).map(|id| whole_row(id * 3 - 4, random)));
        let studio = Project::new(SCHEMA)
            .with("zones.csv", "id,floor\nfield,0\ncave,-1\n")
            .with("north.csv", "id,floor\npeak,3\n")
            .with("units.json", json!(rows).to_string());
        let player = shipped(&studio);
        link(&player, "").exits(0);
        assert!(files(&player, "modded") == files(&player, "game"));

        let names = &["a", "b", "c", "d"][..random.random_range(1..=4)];
        let mut project = studio.text("datac.yaml") + "layers:\n";
        for name in names {
            let replaces = random.random_bool(0.3);
            let ids = Vec::from_iter(
                [-4, -1, 0, 1, 2, 5, 761, 764, 1793].into_iter().filter(|_| random.random_bool(0.5)),
            );
            let entries =
                json!(Vec::from_iter(ids.into_iter().map(|id| edit(id, replaces, &mut rows, random))))
                    .to_string();
            let settings =
                format!("tables: {{ units: {{ path: {name}.json, remove: delete, replace: {replaces} }} }}");
            write_mod(&player, name, &settings, &[(&format!("{name}.json"), &entries)]);
            studio.write(format!("{name}.json"), entries);
            project += &format!("  {name}: {{ {settings} }}\n");
        }
        link(&player, &names.join(" ")).exits(0);
        studio.write("datac.yaml", project);
        run(&studio, &format!("build --layer {}", names.join(" --layer "))).exits(0);
        assert_eq!(dump(&player, "modded"), dump(&studio, "out/default"));
        studio.write("units.json", json!(rows).to_string());
        assert_eq!(dump(&player, "modded"), dump(studio.build(), "out/default"));
    });
}
