//! The command lines and flags that the pages name in sentences and tables are ones that datac takes.

use datac_tests::{Page, Project};

const PAGES: [&str; 14] = [
    "layers",
    "mods",
    "stories",
    "language",
    "rules",
    "formulas",
    "templates",
    "sources",
    "shipping",
    "diff",
    "hotfixes",
    "cli",
    "infer",
    "editors",
];

fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// A synopsis with all its optional parts, the first of each choice, and values where the form matters.
fn arguments(synopsis: &str) -> Vec<&str> {
    let words = synopsis.split_whitespace().map(|word| word.trim_matches(['[', ']', '.']));
    let words = words.filter_map(|word| word.split("\\|").next()).filter(|word| !word.is_empty());
    let value = |word| match word {
        "SHELL" => "bash",
        "N" | "VERSION" | "PERCENT" => "1",
        "DURATION" => "1h",
        other => other,
    };
    words.map(value).collect()
}

/// For a line that may lack arguments: `--help` is reached only if all before it is known.
#[track_caller]
fn assert_known(line: &str) {
    let run = Project::empty().run(&[&arguments(line)[..], &["--help"]].concat());
    assert_eq!(run.code, 0, "datac {line}\n{}", run.stderr);
}

/// With no files to work on it may fail, but not for how it is written.
#[track_caller]
fn assert_whole(line: &str) {
    let run = Project::empty().run(&arguments(line));
    assert!(!run.stderr.contains("try '--help'"), "datac {line}\n{}", run.stderr);
}

/// The cells of each row of the tables whose first heading is this.
fn table(page: &str, heading: &str) -> Vec<Vec<String>> {
    let (prose, start) = (Page::read(page).prose, format!("| {heading} |"));
    let rows = prose.split("\n\n").filter(|part| part.starts_with(&start)).flat_map(|it| it.lines().skip(2));
    let rows: Vec<Vec<String>> = rows.map(|row| row.split(" | ").map(str::to_owned).collect()).collect();
    assert!(!rows.is_empty(), "{page}.md has no table of {heading}");
    rows
}

#[test]
fn a_wrong_line_is_told_from_a_right_one() {
    assert!(std::panic::catch_unwind(|| assert_known("build --fast")).is_err());
    assert!(std::panic::catch_unwind(|| assert_whole("diff OLD")).is_err());
}

#[test]
fn commands_in_sentences() {
    for page in PAGES.map(Page::read) {
        spans(&page.prose).filter_map(|span| span.strip_prefix("datac ")).for_each(assert_known);
    }
}

#[test]
fn tables_of_commands() {
    for (page, heading, prefix) in [("cli", "Command", ""), ("hotfixes", "`datac hotfix`", "hotfix")] {
        for row in table(page, heading) {
            for line in spans(&row[0]).map(|synopsis| format!("{prefix} {synopsis}")) {
                if line.ends_with(" ...") { assert_known(&line) } else { assert_whole(&line) }
            }
        }
    }
}

#[test]
fn tables_of_flags() {
    let known = |command: &str, row: &[String]| {
        spans(&row[0]).for_each(|flag| assert_known(&format!("{command} {flag}")))
    };
    for row in table("cli", "Flag of `check` and `build`") {
        known("check", &row);
        known("build", &row);
    }
    table("diff", "Flag").iter().for_each(|row| known("diff", row));
    for row in table("hotfixes", "Option") {
        let commands: Vec<&str> = match row[1].as_str() {
            "all that sign" => vec!["create", "publish", "promote", "amend", "rollback", "retire"],
            "all that sign an index" => vec!["publish", "promote", "amend", "rollback", "retire"],
            named => spans(named).collect(),
        };
        assert!(!commands.is_empty(), "{row:?}");
        commands.iter().for_each(|command| known(&format!("hotfix {command}"), &row));
    }
}
