//! Each thing that a proof finds, and the play that shows it.

use datac_tests::{Project, shared};
use serde_json::Value;

use super::story;

fn node(title: &str, body: &str) -> String {
    format!("title: {title}\n---\n{body}\n===\n")
}

/// The one diagnostic's code, line and `datac play` commands.
fn finding(project: &Project) -> (String, Vec<String>) {
    let [found] = &project.check()[..] else { panic!("{:?}", project.problems()) };
    let commands =
        found["help"].as_str().unwrap().lines().filter_map(|line| line.trim().strip_prefix("datac "));
    (format!("{} {}", found["code"].as_str().unwrap(), found["line"]), commands.map(str::to_owned).collect())
}

fn events(project: &Project, command: &str) -> Vec<Value> {
    project.run(&Vec::from_iter(command.split(' ').chain(["--format", "json"]))).exits(0).diagnostics()
}

#[test]
fn a_softlock_behind_a_way_out_is_found_and_played() {
    let body = "<<declare $gold = 1>>\n-> Leave\n    <<stop>>\n-> Stay\nToll!\n-> Pay <<if $gold > 0>>\n    <<set $gold -= 1>>";
    let project = story("", node("Gate", body));
    let (found, play) = finding(&project);
    assert_eq!(found, "softlock 8");
    assert_eq!(play, ["play . story Gate --choose 2,1", "play . story Gate --set gold=0 --choose 2"]);
    assert_eq!(
        events(&project, &play[1]).last().unwrap().to_string(),
        r#"{"event":"options","options":[{"speaker":null,"text":"Pay","enabled":false}]}"#
    );
}

#[test]
fn a_goal_is_lost_at_the_choice_that_cannot_be_undone() {
    let smith = node(
        "Smith",
        "<<declare $gold = 10>>\n<<declare $pass = false>>\n-> Ale <<if $gold >= 1>>\n    <<set $gold -= 1>>\n-> Pass <<if $gold >= 10>>\n    <<set $pass = true>>\n-> Leave",
    );
    let project = story("    goals: { through: pass }\n", &smith);
    assert_eq!(
        finding(&project),
        ("goal-lost 5".to_owned(), vec!["play . story Smith --choose 1".to_owned()])
    );
    project.write("story.yarn", smith + &node("Mine", "Dig.\n<<set $gold += 1>>"));
    assert_eq!(project.problems(), [""; 0]);
}

#[test]
fn a_dead_line_is_told_once_at_its_gate_unless_the_game_may_open_it() {
    let script = node("Gate", "-> Show <<if $pass>>\n    <<set $pass = true>>\n    <<jump In>>\n-> Leave")
        + &node("In", "One.\nTwo.");
    let with = |pass: &str| story(&format!("variables: {{ pass: {{ type: bool, {pass} }} }}\n"), &script);
    assert_eq!(with("start: false").problems(), ["dead-line story.yarn:3:14"]);
    assert_eq!(with("start: false, game: true").problems(), [""; 0]);
    assert_eq!(with("").problems(), [""; 0]);
    let unset = story("", node("Gate", "<<declare $pass = false>>\n<<if $pass>>\nIn.\n<<endif>>"));
    assert_eq!(unset.problems(), ["unset-variable story.yarn:4:6"]);
}

#[test]
fn a_range_is_left_only_if_some_play_leaves_it() {
    let with = |gate: &str, clamp: bool| {
        let gold =
            format!("variables: {{ gold: {{ type: i32, min: 0, max: 99, start: 20, clamp: {clamp} }} }}\n");
        story(
            &gold,
            node("Inn", &format!("-> Ale <<if $gold >= {gate}>>\n    <<set $gold -= 15>>\n-> Leave")),
        )
    };
    let (found, play) = finding(&with("5", false));
    assert_eq!(
        (found.as_str(), play.last().unwrap().as_str()),
        ("variable-range 4", "play . story Inn --set gold=5 --choose 1")
    );
    assert_eq!([with("15", false).problems(), with("5", true).problems()].concat(), [""; 0]);
}

#[test]
fn a_search_that_does_not_finish_says_so() {
    let body = "<<declare $a = 0>>\n<<declare $b = 0>>\n<<set $a += 2>>\n<<set $b += 4>>\n<<if $a * 2 != $b>>\nNever.\n<<endif>>";
    let found = story("", node("Start", body)).check();
    assert_eq!((found.len(), &found[0]["code"]), (1, &"unproved".into()), "{found:?}");
    assert!(found[0]["help"].as_str().unwrap().contains("`a`"), "{found:?}");
}

#[test]
fn options_that_cover_every_state_are_no_dead_end() {
    let Some(folder) = shared("faults/dialogue") else { return };
    assert_eq!(Project::copy_of(&folder.join("if-else-dead-end")).problems(), [""; 0]);
    // As released, its variables are the game's. With a `start`, they are the story's.
    let project = Project::copy_of(&folder.join("self-locked-option"));
    assert_eq!(project.problems(), [""; 0]);
    project.edit("datac.yaml", "has_pass: bool", "has_pass: { type: bool, start: false }");
    project.edit("datac.yaml", "max: 1000", "max: 1000, start: 60");
    assert_eq!(project.problems(), ["dead-line talk.yaml:7:38", "variable-range talk.yaml:8:71"]);
}

#[test]
fn commands_functions_and_speakers_are_checked_against_tables() {
    let settings = "    fields: { steps.speaker: ref<items>? }
    commands: { give: { item: ref<items>, count: u8 } }
    functions: { has: { args: { item: ref<items> }, returns: bool } }
  items: { source: items.yaml, key: id, fields: { id: string } }
";
    let body = "sword: Hi.\n<<give sword 1>>\n<<give swrod 1>>\n<<give sword 256>>\n<<gvie sword 1>>\n<<if has(\"axe\")>>\nBea: Oh.\n<<endif>>";
    let project = story(settings, node("Start", body)).with("items.yaml", "- id: sword");
    let expected = [
        "unknown-reference story.yarn:5:8",
        "out-of-range story.yarn:6:14",
        "unknown-name story.yarn:7:3",
        "unknown-reference story.yarn:8:11",
        "unknown-reference story.yarn:9:1",
    ];
    assert_eq!(project.problems(), expected);
}

#[test]
fn yaml_has_the_same_steps_and_play_prints_each_event() {
    let rows = "id: Gate
steps:
  - { type: declare, variable: $pass, value: 'false' }
  - { type: line, speaker: Bea, text: Halt. }
  - type: options
    options:
      - { text: Show the pass, when: $pass }
      - { text: Buy one, steps: [{ type: set, variable: $pass, value: 'true' }, { type: command, text: give pass 1 }] }
";
    let project = Project::new("tables:\n  story: { extends: std/story, source: story.yaml }\n")
        .with("story.yaml", rows);
    let played = project
        .build()
        .run(&["play", "out/default", "story", "Gate", "--choose", "2", "--format", "json"])
        .exits(0)
        .stdout;
    let expected = r#"{"event":"line","speaker":"Bea","text":"Halt."}
{"event":"options","options":[{"speaker":null,"text":"Show the pass","enabled":false},{"speaker":null,"text":"Buy one","enabled":true}]}
{"event":"command","text":"give pass 1"}
{"event":"end"}
"#;
    assert_eq!(played, expected);
    assert!(
        project
            .run(&["play", "out/default", "story", "Gate", "--choose", "1"])
            .exits(2)
            .stderr
            .contains("option 1 is disabled")
    );
}

#[test]
fn an_edit_to_a_lines_words_proves_nothing_again() {
    let project = story(
        "",
        node("Start", "<<declare $met = false>>\n<<if $met>>\nBea: Again?\n<<endif>>\n<<set $met = true>>"),
    );
    let proves = || project.run(&["build", "--out", "out", "--timings"]).exits(0).stderr.contains("prove");
    assert!(proves());
    project.edit("story.yarn", "Bea: Again?", "\nAl: Back so soon?");
    assert!(!proves());
    project.edit("story.yarn", "<<if $met>>", "<<if !$met>>");
    assert!(proves());
}

#[test]
fn quests_that_share_counters_are_proved_and_one_that_can_be_lost_is_found() {
    let project = datac_tests::workload::story(76);
    assert_eq!(project.problems(), [""; 0]);
    project.edit("story/0005.yarn", "    -> Leave\n", "    -> Insult\n        <<set $done_5 = false>>\n        <<set $accepted_5 = false>>\n        <<set $rewarded_4 = false>>\n    -> Leave\n");
    assert_eq!(project.problems(), [""; 0]);
    project.edit(
        "story/0005.yarn",
        "<<set $rewarded_4 = false>>",
        "<<set $rewarded_5 = true>>\n        <<set $rewarded_6 = true>>",
    );
    project.edit(
        "story/0007.yarn",
        "<<elseif $rewarded_6>>",
        "<<elseif $rewarded_6 and $done_6 and $done_5>>",
    );
    assert_eq!(project.problems(), ["goal-lost story/0005.yarn:170:8"]);
}

#[test]
fn a_copy_of_what_the_game_gives_is_followed() {
    let body = "<<declare $r = 0>>\n<<declare $s = 0>>\n<<set $r = level()>>\n<<set $s = $r>>\n-> Fight <<if $s <= 5>>";
    let project = story("    functions: { level: { args: {}, returns: i32 } }\n", node("S", body));
    assert_eq!(
        finding(&project),
        ("softlock 7".to_owned(), vec!["play . story S --answer level=6".to_owned()])
    );
    project.edit("story.yarn", "===", "-> Flee <<if $r > 5>>\n===");
    assert_eq!(project.problems(), [""; 0]);
}

#[test]
fn only_the_step_that_leaves_a_range_is_blamed() {
    let body = "-> Up\n    <<set $g += 1>>\n-> Down <<if $g > 0>>\n    <<set $g -= 1>>";
    let project = story("variables: { g: { type: i32, min: 0, max: 2, start: 0 } }\n", node("S", body));
    assert_eq!(finding(&project).0, "variable-range 4");
}
