//! Yarn Spinner's own tests and sample games.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use datac_tests::{Project, files_under, shared};

use super::runner::Case;
use super::story;

/// A test plan, as orders for a driver and as the events that it expects.
pub(super) struct Plan {
    pub(super) case: Case,
    expected: Vec<String>,
}

fn with_extension(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = files_under(folder);
    files.retain(|file| file.extension().is_some_and(|own| own == extension));
    files.sort();
    files
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap().to_str().unwrap().to_owned()
}

fn read_plan(file: &Path) -> Plan {
    let (text, mut orders, mut expected) =
        (std::fs::read_to_string(file).unwrap(), Vec::new(), Vec::<String>::new());
    for run in text.trim_start_matches('\u{feff}').split("\n---") {
        let mut start = Some("start Start".to_owned());
        for line in run.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (verb, rest) = line.split_once(": ").unwrap_or((line, ""));
            let quoted = rest.split_once('`').and_then(|it| it.1.rsplit_once('`')).map_or(rest, |it| it.0);
            match verb {
                "node" => start = Some(format!("start {rest}")),
                "saliency" => orders.push(format!(
                    "saliency {}",
                    ["first", "best", "best_least_recently_seen"].iter().position(|&it| it == rest).unwrap()
                )),
                "select" => orders.push(format!("choose {rest}")),
                "set" => {
                    let (name, value) = rest.trim_start_matches('$').split_once(" = ").unwrap();
                    orders.push(format!(
                        "set {name} {} {value}",
                        if value.parse::<bool>().is_ok() { "bool" } else { "number" }
                    ));
                }
                _ => {
                    let is_next_option = verb == "option"
                        && orders.last().is_some_and(|it| it == "next")
                        && expected.last().is_some_and(|it| it.starts_with("option"));
                    orders
                        .extend(start.take().into_iter().chain((!is_next_option).then(|| "next".to_owned())));
                    expected.push(match verb {
                        "stop" => "end".to_owned(),
                        "option" => format!("option {} {quoted}", u8::from(!rest.ends_with("[disabled]"))),
                        _ => format!("{verb} {quoted}"),
                    });
                }
            }
        }
    }
    let project = story("", std::fs::read(file.with_extension("yarn")).unwrap());
    project.build();
    Plan { case: Case { name: stem(file), project, locale: None, orders }, expected }
}

pub(super) fn plans() -> Option<Vec<Plan>> {
    let plans = Vec::from_iter(
        with_extension(&shared("data/yarn/suite")?, "testplan").iter().map(|file| read_plan(file)),
    );
    assert_eq!(plans.len(), 27);
    Some(plans)
}

/// An event as a plan has it: with its speaker before its text, and nothing else.
fn as_planned(said: &str) -> Option<String> {
    let start = ["line ", "option 0 ", "option 1 "].into_iter().find(|start| said.starts_with(start));
    let Some(start) = start else {
        return Some(said.to_owned())
            .filter(|said| !said.starts_with("set ") && !said.starts_with("markup "));
    };
    let (speaker, text) = said[start.len()..].rsplitn(3, '|').nth(2)?.split_once('|')?;
    Some(if speaker.is_empty() { format!("{start}{text}") } else { format!("{start}{speaker}: {text}") })
}

#[test]
fn every_test_plan_passes() {
    for plan in plans().unwrap_or_default() {
        let said = Vec::from_iter(plan.case.transcript().lines().filter_map(as_planned));
        assert_eq!(said, plan.expected, "{}", plan.case.name);
    }
}

#[test]
fn every_script_that_must_fail_does_so_at_its_fault() {
    let Some(folder) = shared("data/yarn/suite") else { return };
    let refused = |file: &PathBuf| {
        let found = story("", std::fs::read(file).unwrap())
            .check()
            .into_iter()
            .filter(|found| found["severity"] == "error");
        let found = found.map(|found| {
            format!("{} {}:{}", found["code"].as_str().unwrap(), found["line"], found["column"])
        });
        format!("{}: {}\n", stem(file), Vec::from_iter(found).join(", "))
    };
    let files =
        [with_extension(&folder.join("ParseFailures"), "yarn"), vec![folder.join("DuplicateLineTags.yarn")]]
            .concat();
    assert_eq!(String::from_iter(files.iter().map(refused)), include_str!("refusals.txt"));
}

#[test]
fn every_game_builds_from_what_infer_writes_and_is_proved() {
    let Some(folder) = shared("data/yarn/games") else { return };
    let mut games: BTreeMap<String, PathBuf> = BTreeMap::new();
    games.extend(
        with_extension(&folder, "yarn")
            .iter()
            .map(|file| file.parent().unwrap())
            .map(|game| (stem(game), game.to_owned())),
    );
    let findings = |(name, folder): (&String, &PathBuf)| {
        let project = Project::copy_of(folder);
        project.run(&["infer", "."]).exits(0);
        String::from_iter(project.build().problems().iter().map(|problem| format!("{name}: {problem}\n")))
    };
    assert_eq!(
        (games.len(), String::from_iter(games.iter().map(findings))),
        (13, include_str!("findings.txt").to_owned())
    );
}
