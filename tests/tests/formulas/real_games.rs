//! Unciv's, Cataclysm's and Luban's files build unedited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use datac_tests::{Project, files_under, shared};
use serde_json::{Value, json};

use super::said;

fn over(folder: &Path, project: &str) -> Project {
    Project::empty().with("datac.yaml", project.replace("DATA/", &format!("{}/", folder.display())))
}

#[test]
fn uncivs_technologies_are_a_table_with_a_tree() {
    let Some(folder) = shared("data/unciv/base") else { return };
    let project =
        Project::copy_of(&folder).with("datac.yaml", include_str!("unciv.yaml").replace("DATA/", ""));
    assert_eq!(project.problems(), [""; 0]);
    let techs = project.dump("techs");
    let tech = |name: &str| techs.as_array().unwrap().iter().find(|tech| tech["id"] == name).unwrap();
    assert_eq!(techs.as_array().unwrap().len(), 80);
    assert_eq!(
        ["era", "cost", "depth"].map(|name| &tech("Pottery")[name]),
        [&json!("Ancient era"), &json!(35), &json!(1)]
    );
    assert_eq!(tech("Optics")["cost"], 85);

    project.edit("Units.json", "\"requiredTech\": \"Archery\"", "\"requiredTech\": \"Archrey\"");
    project.edit("Techs.json", "\"prerequisites\": [\"Agriculture\"]", "\"prerequisites\": [\"Writing\"]");
    let codes =
        BTreeSet::from_iter(project.check().iter().map(|found| found["code"].as_str().unwrap().to_owned()));
    assert_eq!(Vec::from_iter(codes), ["compute-cycle", "graph-cycle", "unknown-reference"]);
}

/// A monster's `hp`, `speed` and `flags`, as the game's own documentation says that they are inherited.
fn inherited(monsters: &BTreeMap<String, Value>, id: &str) -> ([Option<i64>; 2], Vec<Value>) {
    let own = &monsters[id];
    let (numbers, flags) =
        own["copy-from"].as_str().map(|parent| inherited(monsters, parent)).unwrap_or_default();
    let numbers = [("hp", numbers[0]), ("speed", numbers[1])].map(|(name, inherited)| {
        let value = own[name].as_i64().or(inherited)? as f64 + own["relative"][name].as_f64().unwrap_or(0.0);
        // The nudge makes 0.7 times 45 the 31.5 that it is on paper.
        Some((value * own["proportional"][name].as_f64().unwrap_or(1.0) + 1e-9).round() as i64)
    });
    let list =
        |value: &Value| value.as_array().cloned().or_else(|| value.is_string().then(|| vec![value.clone()]));
    let mut flags = list(&own["flags"]).unwrap_or(flags);
    flags.extend(list(&own["extend"]["flags"]).unwrap_or_default());
    flags.retain(|flag| !list(&own["delete"]["flags"]).unwrap_or_default().contains(flag));
    (numbers, flags)
}

#[test]
fn cataclysms_monsters_items_and_recipes() {
    let Some(folder) = shared("data/cdda/json") else { return };
    let project = over(&folder, include_str!("cdda.yaml"));
    // The faults in the data. 88 items multiply a price that none of their parents has.
    let mut faults: BTreeMap<String, usize> = BTreeMap::new();
    said(&project).into_iter().for_each(|fault| *faults.entry(fault).or_default() += 1);
    let expected = json!({
        "duplicate-key: `requirements` has a row `any_weak_acid` already": 1,
        "nothing-to-change: the row inherits no `price` to multiply, so it stays null": 88,
        "unknown-reference: no row `glock_31` in `items` or `requirements`": 1,
    });
    assert_eq!(json!(faults), expected);

    project.edit("datac.yaml", "ref<items|requirements>", "string");
    project.edit("datac.yaml", "ref<requirements>", "string");
    project.edit("datac.yaml", "type: requirement } }\n    key: id", "type: requirement } }");
    let tables = project.build().run(&["dump", "out/default"]).exits(0).json();
    let row = |table: &str, field: &str, key: &str| {
        tables[table].as_array().unwrap().iter().find(|row| row[field] == key).unwrap()
    };

    let objects = files_under(&folder)
        .into_iter()
        .flat_map(|file| serde_json::from_slice::<Vec<Value>>(&std::fs::read(file).unwrap()).unwrap());
    let named = |monster: Value| {
        (monster["id"].as_str().or(monster["abstract"].as_str()).unwrap().to_owned(), monster)
    };
    let monsters = BTreeMap::from_iter(objects.filter(|object| object["type"] == "MONSTER").map(named));
    let shipped =
        Vec::from_iter(monsters.iter().filter(|entry| entry.1["abstract"].is_null()).map(|entry| entry.0));
    assert_eq!(tables["monsters"].as_array().unwrap().len(), shipped.len());
    for id in shipped {
        let (([hp, speed], flags), built) = (inherited(&monsters, id), row("monsters", "id", id));
        assert_eq!(json!([built["hp"], built["speed"], built["flags"]]), json!([hp, speed, flags]), "{id}");
    }
    assert_eq!(row("monsters", "id", "mon_rattlesnake_big")["hp"], 32);
    assert_eq!(row("items", "id", "toast")["weight"], 58_000);
    assert_eq!(
        row("recipes", "result", "toast")["components"],
        json!([[{ "what": "bread_toastable", "count": 1, "mode": "LIST", "more": null }]])
    );
}

#[test]
fn lubans_structs_and_maps_in_cells() {
    let Some(folder) = shared("data/xlsx/luban") else { return };
    let project = over(
        &folder,
        "datac: 1
name: luban
enums: { Letter: [A, B] }
structs:
  Bean: { fields: { a: i32, b: i32, c: string }, separator: ',' }
  Vector: { fields: { x: i32, y: i32, z: i32 }, separator: ',' }
tables:
  sep:
    source: { path: DATA/test_sep.xlsx, comments: '##' }
    fields:
      id: u8
      a1: { type: list<i32>, separator: ; }
      a2: { type: list<i32>, separator: '#' }
      a3: { type: list<i32>, separator: '&' }
      x2: Bean
      x3: Vector
      x4: { type: list<Vector>, separator: ; }
      x6: { type: list<Bean>, separator: ; }
  map:
    source: { path: DATA/test_map.xlsx, comments: '##' }
    fields:
      id: u8
      x1: { type: 'map<i32, i32>', separator: ',', from: 'x1#sep=,' }
      x2: { type: 'map<i64, i32>', separator: ',', from: 'x2#sep=,' }
      x3: { type: 'map<string, i32>', separator: ',', from: 'x3#sep=,' }
      x4: { type: 'map<Letter, i32>', separator: ',', from: 'x4#sep=,' }
",
    );
    let (bean, vector) =
        (|a, b, c| json!({ "a": a, "b": b, "c": c }), |x: i32| json!({ "x": x, "y": x + 1, "z": x + 2 }));
    let first = json!({
        "id": 1, "a1": [1, 2, 3], "a2": [1, 2, 3], "a3": [1, 2, 3], "x2": bean(1, 2, "abc"), "x3": vector(1),
        "x4": [vector(1), vector(4)], "x6": [bean(1, 2, "abc"), bean(20, 40, "defg")],
    });
    assert_eq!(project.dump("sep")[0], first);
    assert_eq!(project.dump("sep")[1]["x4"], json!([vector(1)]));
    let numbers = json!({ "1": 2, "3": 4 });
    assert_eq!(
        project.dump("map"),
        json!([{ "id": 1, "x1": numbers, "x2": numbers, "x3": { "aaa": 1, "bbb": 2 }, "x4": { "A": 1, "B": 20 } }])
    );
}
