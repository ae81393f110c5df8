//! Other people's data builds unedited, and reads back as other parsers read the sources.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use datac_tests::{Project, shared};
use serde_json::{Value, json};
use serde_yaml::Value as Yaml;

/// Every table, once the project has built with no diagnostic at all.
fn build(project: &Path) -> Value {
    let scratch = Project::empty();
    assert_eq!(
        scratch
            .run(&["build", project.to_str().unwrap(), "--out", "out", "--format", "json"])
            .exits(0)
            .stdout,
        ""
    );
    scratch.run(&["dump", "out/default"]).exits(0).json()
}

#[test]
fn pokeapi() {
    let Some((project, folder)) = shared("projects/pokeapi.yaml").zip(shared("data/pokeapi/csv")) else {
        return;
    };
    let (tables, mut total) = (build(&project), 0);
    for (name, rows) in tables.as_object().unwrap() {
        let mut reader = csv::Reader::from_path(folder.join(format!("{name}.csv"))).unwrap();
        let (headings, records): (_, Vec<_>) =
            (reader.headers().unwrap().clone(), reader.records().map(Result::unwrap).collect());
        assert_eq!(rows.as_array().unwrap().len(), records.len(), "{name}");
        for (row, record) in rows.as_array().unwrap().iter().zip(&records) {
            for (heading, cell) in headings.iter().zip(record) {
                let read = match &row[heading] {
                    Value::Null => String::new(),
                    Value::Bool(value) => u8::from(*value).to_string(),
                    value => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
                };
                // datac drops the spaces around an unquoted value, and before an opening quote.
                let is_padded_quote = cell.starts_with(" \"") && read == cell.trim().trim_matches('"');
                assert!(
                    read == cell || read == cell.trim_matches(' ') || is_padded_quote,
                    "{name}.{heading}: {read:?} from {cell:?}"
                );
            }
        }
        total += records.len();
    }
    assert_eq!((tables.as_object().unwrap().len(), total), (180, 465_120));
}

/// Whether what was read is what the source has, for the fields that the project declares.
fn agrees(read: &Value, source: &Value) -> bool {
    match (read, source) {
        (Value::String(key), Value::Object(reference)) => reference["index"] == *key,
        (Value::String(text), Value::Bool(_) | Value::Number(_)) => *text == format!("{source}"),
        (Value::Number(_), _) => {
            read.as_f64().map(|read| read as f32) == source.as_f64().map(|source| source as f32)
        }
        (Value::Array(items), _) => {
            let written = source.as_array().map_or(&[][..], Vec::as_slice);
            items.len() == written.len()
                && items.iter().zip(written).all(|(read, source)| agrees(read, source))
        }
        (Value::Object(fields), _) => fields
            .iter()
            .all(|(name, read)| agrees(read, &source[if name == "ability" { "dc_type" } else { name }])),
        _ => read == source,
    }
}

#[test]
fn srd5e() {
    let Some((project, folder)) = shared("projects/srd5e.yaml").zip(shared("data/srd5e/json")) else {
        return;
    };
    let tables = build(&project);
    let files = [
        ("abilities", "Ability-Scores"),
        ("conditions", "Conditions"),
        ("damage_types", "Damage-Types"),
        ("equipment", "Equipment"),
        ("spells", "Spells"),
        ("monsters", "Monsters"),
    ];
    for (table, file) in files {
        let mut source: Value =
            serde_json::from_slice(&fs::read(folder.join(format!("5e-SRD-{file}.json"))).unwrap()).unwrap();
        // An enum reads back as its member is declared.
        for size in source.as_array_mut().unwrap().iter_mut().filter_map(|row| row.get_mut("size")) {
            *size = size.as_str().unwrap().to_lowercase().into();
        }
        assert!(agrees(&tables[table], &source), "{table}");
    }
    assert_eq!(tables["monsters"].as_array().unwrap().len(), 334);
}

fn prototypes(folder: &Path, rows: &mut HashMap<(String, String), Yaml>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            prototypes(&path, rows);
            continue;
        }
        // serde_yaml refuses an integer past 64 bits, which one field that is not declared has.
        let written =
            fs::read_to_string(&path).unwrap().replace("340282300000000000000000000000000000000", "3.4e38");
        let file: Yaml = serde_yaml::from_str(written.trim_start_matches('\u{feff}')).unwrap();
        rows.extend(
            file.as_sequence().into_iter().flatten().map(|row| {
                ((text(&row["type"]).unwrap(), text(&row["id"]).unwrap_or_default()), row.clone())
            }),
        );
    }
}

fn text(value: &Yaml) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_i64().map(|number| number.to_string()))
}

fn inherited<'a>(rows: &'a HashMap<(String, String), Yaml>, row: &'a Yaml, field: &str) -> Option<&'a Yaml> {
    let parents = row["parent"].as_sequence().map_or(std::slice::from_ref(&row["parent"]), Vec::as_slice);
    row.get(field).or_else(|| {
        parents.iter().find_map(|parent| inherited(rows, &rows[&(text(&row["type"])?, text(parent)?)], field))
    })
}

#[test]
fn ss14() {
    let Some((project, folder)) = shared("projects/ss14.yaml").zip(shared("data/ss14/Prototypes")) else {
        return;
    };
    let (tables, mut rows) = (build(&project), HashMap::new());
    prototypes(&folder, &mut rows);
    for (table, kind, count, fields) in [
        ("entities", "entity", 8264 - 558, &["name", "description"][..]),
        ("reagents", "reagent", 360, &["group", "color"]),
        ("reactions", "reaction", 257, &["products"]),
        ("lathe_recipes", "latheRecipe", 644, &["result", "materials"]),
        ("technologies", "technology", 53, &["tier", "cost", "recipeUnlocks"]),
        ("construction_graphs", "constructionGraph", 206, &["start"]),
    ] {
        assert_eq!(tables[table].as_array().unwrap().len(), count, "{table}");
        for (row, field) in tables[table]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|row| fields.iter().map(move |field| (row, field)))
        {
            let source = json!(inherited(
                &rows,
                &rows[&(kind.to_owned(), row["id"].as_str().unwrap().to_owned())],
                field
            ));
            let read = &row[field.replace("Unlocks", "_unlocks")];
            let has_all_entries = read
                .as_object()
                .is_none_or(|map| map.len() == source.as_object().map_or(0, serde_json::Map::len));
            assert!(
                agrees(read, &source) && has_all_entries,
                "{table} {} {field}: {read} from {source}",
                row["id"]
            );
        }
    }
}

#[test]
fn pokeapis_real_faults_are_found_and_no_others() {
    let Some(project) = shared("projects/pokeapi-faults.yaml") else { return };
    let found = Project::empty()
        .run(&["check", project.to_str().unwrap(), "--out", "out", "--format", "json"])
        .exits(1)
        .diagnostics();
    let found: Vec<String> = found
        .iter()
        .map(|found| {
            format!(
                "{} {} {}",
                found["code"].as_str().unwrap(),
                found["table"].as_str().unwrap(),
                found["line"]
            )
        })
        .collect();
    let at =
        |what: &str, lines: &[u32]| lines.iter().map(|line| format!("{what} {line}")).collect::<Vec<_>>();
    let expected = [
        at("duplicate-key item_game_indices", &[323, 1398, 1440, 4847, 5038]),
        at("duplicate-value items", &[2224]),
        at("duplicate-key location_area_prose", &[1911, 1915, 1919, 1923, 1927, 2280, 2281, 2282]),
        at("rule-failed pokemon_species", &[810]),
    ];
    assert_eq!(found, expected.concat());
}
