//! Every gate of the sample game, shown to fail: one small edit to good data gives one diagnostic, at its place.
//!
//! The YAML files beside this one map a file of the sample game to its cases, by name. A case has:
//!
//! - `old` and `new`: the first `old` in the file is replaced. With `cut`, so is all that follows it.
//! - `fails` or `warns`: the diagnostic's code, or the name of the rule for `rule-failed`.
//! - `at` and `in`: text on the diagnostic's line, and its file, where that is not the edited line.
//! - `also`: other codes or rules that the edit rightly sets off. Anything else fails the case.
//! - `target`: the one to check, if not `windows`.

mod fitting;

use datac_tests::{Project, repository};
use serde_json::Value;

#[test]
fn the_templates_gates_fail() {
    run_cases(include_str!("templates.yaml"));
}

#[test]
fn the_studios_gates_fail() {
    run_cases(include_str!("studio.yaml"));
}

#[test]
fn the_shipping_gates_fail() {
    run_cases(include_str!("shipping.yaml"));
}

fn run_cases(yaml: &str) {
    let files: serde_json::Map<String, Value> = serde_yaml::from_str(yaml).expect("cases by file");
    let project = Project::copy_of(&repository().join("source-data"));
    assert_eq!(check(&project, "windows"), Vec::<Value>::new(), "the sample game is clean before any edit");
    let mut failures = Vec::new();
    for (file, cases) in &files {
        let good = project.text(file);
        for (name, case) in cases.as_object().expect("cases by name") {
            failures.extend(run_case(&project, file, case).err().map(|problem| format!("{name}: {problem}")));
            project.write(file, &good);
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn run_case(project: &Project, file: &str, case: &Value) -> Result<(), String> {
    let setting = |name: &str| case[name].as_str();
    let (old, new) = setting("old").zip(setting("new")).ok_or("it needs `old` and `new`")?;
    let good = project.text(file);
    let (before, after) = good.split_once(old).ok_or_else(|| format!("{file} has no {old:?}"))?;
    project.write(file, [before, new, if case["cut"] == true { "" } else { after }].concat());

    let place = setting("in").unwrap_or(file);
    let text = project.text(place);
    let offset =
        setting("at").map_or(Some(before.len()), |at| text.find(at)).ok_or("its `at` is not there")?;
    let line = 1 + text[..offset].matches('\n').count();
    let (wanted, severity) = match setting("warns") {
        Some(warning) => (warning, "warning"),
        None => (setting("fails").ok_or("it needs `fails` or `warns`")?, "error"),
    };

    let mut found = check(project, setting("target").unwrap_or("windows"));
    // An edit that adds or moves a line of text leaves the translations behind, which is no gate's doing.
    found.retain(|found| !name_of(found).ends_with("-translation"));
    let is_wanted = |found: &Value| {
        name_of(found) == wanted
            && found["severity"] == severity
            && found["file"] == place
            && found["line"] == line
    };
    let is_allowed = |found: &Value| {
        name_of(found) == wanted
            || case["also"].as_array().into_iter().flatten().any(|also| also == name_of(found))
    };
    if found.iter().any(is_wanted) && found.iter().all(is_allowed) {
        return Ok(());
    }
    let found: String = found.iter().map(|found| format!("\n  {found}")).collect();
    Err(format!("expected the {severity} {wanted} at {place}:{line}, and found:{found}"))
}

fn check(project: &Project, target: &str) -> Vec<Value> {
    project.run(&["check", "--out", "out", "--format", "json", "--target", target]).diagnostics()
}

fn name_of(diagnostic: &Value) -> &str {
    let member = if diagnostic["code"] == "rule-failed" { "rule" } else { "code" };
    diagnostic[member].as_str().unwrap_or_default()
}
