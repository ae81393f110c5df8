//! Files as designers save them: each gives the values of a clean one, or a message that names the cause.

mod any_format;
mod csv;
mod doubtful;
mod dropped;
mod large;
mod real_files;
mod refusals;
mod slips;
mod unreal;
pub mod workbooks;

use datac_tests::Project;
use serde_json::Value;

const TYPES: &str = "
enums: {Mode: [None, Fast]}
structs:
  Point: {fields: {x: i32, y: i32}}
  Drop: {fields: {item: string, weight: u8}}
";

/// A project with one table, `t`, keyed by the string `id`. `source` is a file's name, then any options.
fn table(source: &str, fields: &str, contents: impl AsRef<[u8]>) -> Project {
    let file = source.split(',').next().unwrap_or(source);
    let fields = format!("{{id: string, {fields}}}");
    let project = Project::new(&format!(
        "{TYPES}tables:\n  t: {{source: {{path: {source}}}, key: id, fields: {fields}}}\n"
    ));
    if file.contains('*') { project } else { project.with(file, contents) }
}

/// One field of each row of `t`, as JSON text.
#[track_caller]
fn column(project: &Project, field: &str) -> String {
    let rows = project.dump("t");
    rows.as_array().expect("rows").iter().map(|row| row[field].clone()).collect::<Value>().to_string()
}

/// The project's one diagnostic, which has this code and place and mentions these words.
#[track_caller]
fn says(project: &Project, code: &str, place: &str, words: &str) -> Value {
    let all = project.check();
    let [found] = &all[..] else { panic!("expected one diagnostic: {}", Value::from(all.clone())) };
    let found_place = match found["cell"].as_str() {
        Some(cell) => cell.to_owned(),
        None => format!("{}:{}", found["line"], found["column"]),
    };
    assert_eq!((found["code"].as_str(), found_place.as_str()), (Some(code), place), "{found}");
    assert!(format!("{} {}", found["message"], found["help"]).contains(words), "{found}");
    found.clone()
}

#[track_caller]
fn pack(project: &Project) -> Vec<u8> {
    project.build().read("out/default/base.pack")
}
