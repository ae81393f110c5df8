//! Other people's Unreal exports and workbooks, unedited, against what another reader found in them.

use datac_tests::{Project, shared};
use serde_json::{Value, json};

/// A project whose table `t` reads a file in place. `rest` holds the table's other settings.
fn reading(file: &str, options: &str, rest: &str, types: &str) -> Option<Project> {
    let path = json!(shared(&format!("data/{file}"))?);
    let project = format!("{types}\ntables:\n  t: {{source: {{path: {path}, {options}}}, {rest}}}\n");
    Some(Project::new(&project))
}

fn facts(folder: &str) -> Option<Vec<Value>> {
    let text = std::fs::read_to_string(shared(&format!("data/{folder}/facts.json"))?).expect("the facts");
    serde_json::from_str(&text).expect("a list")
}

fn len(list: &Value) -> usize {
    list.as_array().expect("a list").len()
}

#[test]
fn every_unreal_table_has_all_its_rows() {
    for fact in facts("unreal").into_iter().flatten().filter(|fact| fact["rows"].is_number()) {
        let file = fact["file"].as_str().expect("a name");
        let settings = match file {
            _ if file.starts_with("narxim") || file.contains("Curve_") => {
                "key: name, fields: {name: string, curve: {type: curve, from: $numbered}}"
            }
            _ if file.starts_with("suqs") => "key: identifier, unknown: ignore, fields: {identifier: string}",
            _ => "key: row, unknown: ignore, fields: {row: string}",
        };
        let project = reading(&format!("unreal/{file}"), "dialect: unreal", settings, "").expect("the file");
        assert_eq!(fact["rows"], len(&project.dump("t")), "{file}");
    }
}

/// The generated ini file lists the tags that were declared, without the parents that they imply.
#[test]
fn every_ini_file_has_all_its_tags() {
    let Some(facts) = facts("unreal") else { return };
    let files: Vec<&Value> = facts.iter().filter(|fact| fact["tags"].is_number()).collect();
    assert!(!files.is_empty());
    for fact in files {
        let file = fact["file"].as_str().expect("a name");
        let path = json!(shared(&format!("data/unreal/{file}")).expect("the file"));
        let project = Project::new(&format!("tags: [{path}]\ncodegen: {{unreal_tags: gen/Tags.ini}}\n"));
        let written = project.build().text("gen/Tags.ini");
        assert_eq!(fact["tags"], written.matches("GameplayTagList=").count(), "{file}");
        assert_eq!(fact["redirects"], written.matches("GameplayTagRedirects=").count(), "{file}");
    }
}

#[test]
fn an_editor_export_has_its_tags_and_colours() {
    let Some(tags) = shared("data/unreal/openpf2/PF2DamageTypes.ini") else { return };
    let types =
        format!("tags: [{}]\nstructs: {{Color: {{fields: {{r: u8, g: u8, b: u8, a: u8}}}}}}", json!(tags));
    let settings = "key: id, fields: {id: string, damage_type_tag: tag<DamageType>, color: Color}";
    let project = reading("unreal/openpf2/DT_DamageTypeColors.csv", "", settings, &types).expect("the file");
    let rows = project.dump("t");
    assert_eq!(rows[0]["color"], json!({"r": 204, "g": 102, "b": 0, "a": 255}));
    assert!(rows.as_array().expect("rows").iter().all(|row| row["id"] == row["damage_type_tag"]));
}

#[test]
fn one_table_in_csv_and_in_json_has_the_same_values() {
    let types = "structs:
  Pair: {fields: {test_id1: i32, test_id2: i32}}
  Dep: {fields: {id: i32, level: string}}
  Item: {fields: {name: string, int_arr: list<i32>, str_arr: list<string>}}";
    let settings = "key: name, unknown: ignore, fields: {name: string, arr: list<Item>, test_plain_int_arr: list<i32>, \
        test_plain_msg: Pair?, test_plain_msg_arr: list<Pair>, test_map_is: 'map<i32, string>', \
        test_map_sm: 'map<string, Dep>'}";
    let [csv, json] = ["ArrInArrCfgRec.csv", "ArrInArrCfg.json"].map(|file| {
        Some(reading(&format!("unreal/xresloader/{file}"), "dialect: unreal", settings, types)?.dump("t"))
    });
    assert_eq!(csv, json);
    assert!(csv.is_none_or(|rows| rows[0]["test_map_sm"]["aa"] == json!({"id": 111, "level": "112"})));
}

/// Each column of each sheet is read as JSON under the first row's heading, and compared cell by cell.
#[test]
fn every_sheet_has_the_values_that_another_reader_found() {
    let Some(books) = facts("xlsx") else { return };
    let mut compared = 0;
    for (book, sheet) in books
        .iter()
        .flat_map(|book| book["sheets"].as_array().into_iter().flatten().map(move |sheet| (book, sheet)))
    {
        let rows = sheet["first_rows"].as_array().expect("rows");
        let Some(headings) = rows.first().and_then(Value::as_array).filter(|_| sheet["non_empty_rows"] != 0)
        else {
            continue;
        };
        // Merged and repeated headings are lists, which the other tests cover.
        let is_single = |column: usize| {
            headings[column].as_str().is_some_and(|text| !text.starts_with('#'))
                && headings.iter().filter(|other| **other == headings[column]).count() == 1
                && (sheet["merged"] == 0 || headings.get(column + 1).is_some_and(|next| !next.is_null()))
        };
        // The facts have a formula's text, and not its result. A date does not belong in a string.
        let is_plain = |column: usize| {
            !rows.iter().any(|row| row[column].as_str().is_some_and(|text| text.starts_with('=')))
                && !headings[column].to_string().contains("SpawnEvent")
        };
        let columns: Vec<usize> =
            (0..headings.len()).filter(|&column| is_single(column) && is_plain(column)).collect();
        if columns.is_empty() {
            continue;
        }
        let fields = columns
            .iter()
            .map(|column| format!("c{column}: {{type: string?, from: {}}}, ", headings[*column]));
        let settings = format!("unknown: ignore, min_rows: 0, fields: {{{}}}", fields.collect::<String>());
        let file = format!("xlsx/{}", book["file"].as_str().expect("a name"));
        let options = format!("sheet: {}, header: 1", sheet["name"]);
        let read = reading(&file, &options, &settings, "").expect("the file").dump("t");
        for column in columns {
            let shown = |cell: &Value| match cell {
                Value::Null => None,
                Value::String(text) => {
                    Some(text.trim_matches([' ', '\t']).to_owned()).filter(|text| !text.is_empty())
                }
                other => Some(other.to_string().to_uppercase()),
            };
            let expected: Vec<String> = rows[1..].iter().filter_map(|row| shown(&row[column])).collect();
            let found =
                read.as_array().expect("rows").iter().filter_map(|row| shown(&row[format!("c{column}")]));
            assert_eq!(
                found.take(expected.len()).collect::<Vec<_>>(),
                expected,
                "{file} {} {column}",
                sheet["name"]
            );
            compared += expected.len();
        }
    }
    assert!(compared > 400, "{compared}");
}

#[test]
fn other_tools_conventions_map_onto_options() {
    let rewards = "structs: {Level: {fields: {effective_level: u8}}}";
    for (file, options, settings, types, pointer, expected) in [
        (
            "bakingsheet/Heroes.xlsx",
            "continued: true",
            "key: id, unknown: ignore, fields: {id: string, required_exp: list<u32>}",
            "",
            "/0/required_exp",
            json!([0, 10, 20, 40, 100]),
        ),
        (
            "bakingsheet/Others.xlsx",
            "sheet: Dungeons",
            "key: id, fields: {id: string, name: text, monsters: list<string>, items: list<string>}",
            "",
            "/1/monsters",
            json!(["MONSTER001", "MONSTER002"]),
        ),
        (
            "bakingsheet/Others.xlsx",
            "sheet: Npcs",
            "key: id, fields: {id: string, name: text, texts: 'map<string, text>'}",
            "",
            "/0/texts/Leaving",
            json!("Come again!"),
        ),
        (
            "bakingsheet/Others.xlsx",
            "sheet: Monsters, continued: true",
            "key: id, unknown: ignore, fields: {id: string, spawn_event_end: datetime?}",
            "",
            "/4/spawn_event_end",
            json!("2020-10-31T23:59:59Z"),
        ),
        (
            "tabtoy/Sample.xlsx",
            "skip: 3, list_separator: ';'",
            "key: id, unknown: ignore, fields: {id: u32, skill_id: list<u32>}",
            "",
            "/0/skill_id",
            json!([4, 6, 7]),
        ),
        (
            "luban/等级信息表.xlsx",
            "sheet: 等级经验数值表, skip: 1",
            "key: level, unknown: ignore, fields: {level: u8, clothes_attrs: list<i32>}",
            "",
            "/1/clothes_attrs",
            json!([1, 1, 1, 1, 1, 0, 0, 0, 0, 0]),
        ),
        (
            "luban/等级信息表.xlsx",
            "sheet: 等级奖励系数表, header: [1, 2], skip: 1, continued: true",
            "key: id, unknown: ignore, fields: {id: u32, levels: {type: list<Level>, from: '*distinct_bonus_infos'}}",
            rewards,
            "/0/levels/2/effective_level",
            json!(20),
        ),
        (
            "luban/全局常量配置表.xlsx",
            "transpose: true, skip: 2",
            "single: true, unknown: ignore, fields: {x1: i32, x2: i32}",
            "",
            "/0/x2",
            json!(150),
        ),
    ] {
        let Some(project) = reading(&format!("xlsx/{file}"), options, settings, types) else { return };
        assert_eq!(project.dump("t").pointer(pointer), Some(&expected), "{file}");
    }
}
