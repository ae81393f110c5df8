//! Conversations, stories and graphs of rows.

use datac_tests::Project;

use super::browser::{Browser, in_browsers};
use super::{in_order, reported, sample};

/// No box or label overlaps another, each holds its text, and no edge crosses any but its own label.
#[track_caller]
fn assert_clear(browser: &Browser<'_>) {
    let faults = browser.run(
        "return all('svg.graph').flatMap((graph) => {
          const boxes = [...graph.querySelectorAll('rect')].map((it) => ({it, box: it.getBBox(), name: it.parentNode.textContent}));
          const holds = (box, x, y, slack) => x > box.x + slack && x < box.x + box.width - slack && y > box.y + slack && y < box.y + box.height - slack;
          const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
          const faults = boxes.flatMap((a) => boxes.filter((b) => a !== b && meet(a.box, b.box)).map((b) => `${a.name} is on ${b.name}`));
          for (const {it, box, name} of boxes) {
            for (const text of [...it.parentNode.querySelectorAll('text')].map((it) => it.getBBox())) {
              if (!holds(box, text.x + text.width, text.y + text.height, -1)) faults.push(`${name} spills`);
            }
          }
          for (const path of graph.querySelectorAll('path')) {
            for (let at = 0, end = path.getTotalLength(); at < end; at += 5) {
              const {x, y} = path.getPointAtLength(at);
              if (x < 0 || y < 0) faults.push('an edge leaves the picture');
              const crossed = boxes.find(({it, box}) => it.parentNode !== path.parentNode && holds(box, x, y, 1.5));
              if (crossed) faults.push(`an edge crosses ${crossed.name}`);
            }
          }
          return faults.concat(boxes.length > 0 ? [] : ['nothing is drawn']);
        })",
    );
    assert_eq!(faults, serde_json::json!([]));
    assert!(!browser.texts("svg.graph").is_empty());
}

#[test]
fn a_conversation_shows_its_options_conditions_effects_speakers_and_endings() {
    in_browsers(&sample(), |browser| {
        browser.open("table=conversations&key=missing_cargo");
        let said =
            "greeting · harbormaster Forty barrels of salt came in last night. This morning I count thirty.";
        assert!(browser.texts(".node.start")[0].starts_with(said));
        let options =
            ["Who had the night watch? add: paragon 10", "Perhaps you cannot count.", "Not my problem."];
        in_order(&browser.texts(".edge:not(.gated)").join("\n"), &options);
        assert_eq!(
            browser.texts(".edge.gated"),
            [
                "Trust me with the ledger, and I will find them. morality: paragon when: paragon >= 70 set: has_ledger true",
                "interrupts from_frame: 40 to_frame: 95 morality: renegade"
            ]
        );
        assert_eq!(browser.texts(".node.end").len(), 4);
        assert_clear(browser);
        assert!(browser.click("#q").press("bring it back").texts(".match")[0].starts_with("ledger"));
    });
}

const TANGLE: &str = "
- id: tangle
  start: a
  nodes:
    - id: a
      text: Short.
      options:
        - {text: The first way to the same line, next: b}
        - {text: The second way to the same line, next: b}
        - {text: Skip two lines, next: d}
        - {text: Say that again, next: a}
        - {text: 你好，这是一个很长的选项，没有任何空格可以用来换行, next: tall}
    - {id: b, text: B, next: c}
    - {id: tall, text: WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW, next: d}
    - {id: c, text: <b>C</b>, options: [{text: Back, next: a}, {text: Onward, next: d}]}
    - {id: d, text: D, end: true}
";

#[test]
fn labels_and_edges_keep_clear_and_a_search_marks_its_node() {
    let techs = (0..400).map(|tech: u32| {
        let needs = [1, 3, 7]
            .into_iter()
            .filter(|back| tech.is_multiple_of(*back))
            .filter_map(|back| tech.checked_sub(back));
        format!(
            "- {{id: t{tech}, needs: [{}]}}\n",
            Vec::from_iter(needs.map(|it| format!("t{it}"))).join(", ")
        )
    });
    let project = Project::new(
        "tables:
  talks: {extends: std/dialogue, source: talks.yaml}
  techs:
    source: techs.yaml
    key: id
    fields: {id: string, needs: list<ref<techs>>}
    graphs: {tree: {edges: needs, require: [acyclic]}}",
    );
    let project = reported(project.with("talks.yaml", TANGLE).with("techs.yaml", String::from_iter(techs)));
    in_browsers(&project, |browser| {
        let labels = browser.open("table=talks&key=tangle").texts(".edge");
        assert_eq!(
            labels[..4],
            [
                "The first way to the same line",
                "The second way to the same line",
                "Skip two lines",
                "Say that again"
            ]
        );
        assert!(browser.text().contains("<b>C</b>"));
        assert_clear(browser);

        // Every node is drawn once, however many pictures that takes.
        let count = |page| {
            browser.open(&format!("graph=tree+(techs)&page={page}")).texts(".node:not(.elsewhere)").len()
        };
        assert_eq!(count(0) + count(1), 400);
        browser.click("#q").press("t390");
        assert_eq!(browser.texts(".match:not(.elsewhere)"), ["t390"]);
        assert_clear(browser);
        assert_eq!(browser.click(".match:not(.elsewhere) text").address(), "table=techs&key=t390");
    });
}

const TRAP: &str = "title: Start
---
<<declare $gold = 1>>
Guard: Halt.
-> Go down the well
    <<set $gold -= 1>>
    <<jump Well>>
-> Bribe him <<if $gold > 5>>
    Guard: Never said.
-> Leave
    Guard: Good.
===
title: Well
---
It is dark.
-> Pay for a rope <<if $gold > 0>>
-> Wait
    <<jump Well>>
===
";

#[test]
fn a_story_marks_its_dead_lines_and_the_play_to_a_softlock() {
    let project =
        Project::new("tables: {story: {extends: std/story, source: story.yarn}}").with("story.yarn", TRAP);
    project.run(&["report"]).exits(1);
    in_browsers(&project, |browser| {
        browser.open("table=story&key=Start");
        assert_eq!(browser.texts(".dead:not(.key)"), ["Bribe him when: $gold > 5", "Guard: Never said."]);
        assert_eq!(
            browser.texts(".node.played"),
            ["Guard: Halt.", "the player picks", "set $gold -= 1", "jump Well"]
        );
        assert!(browser.texts(".edge.played").contains(&"Go down the well".to_owned()));
        assert!(browser.texts(".edge:not(.played)").contains(&"Leave".to_owned()));
        assert_clear(browser);
        assert_eq!(browser.click("a.node text").texts(".node.stuck").len(), 1);
        in_order(&browser.text(), &["Well", "error", "datac play . story Start --choose 1"]);
        assert_eq!(browser.open("graph=jumps+(story)").texts(".node.stuck"), ["Well has dead lines"]);
        assert_clear(browser);
    });
}

#[test]
fn a_graph_has_no_arrow_that_the_data_lacks_and_shows_the_broken_ones() {
    let project = Project::new(
        "tables:
  story: {extends: std/story, source: story.yarn}
  perks:
    source: perks.csv
    key: id
    fields: {id: string, needs: ref<perks>?, bans: ref<perks>?}
    graphs: {tree: {edges: [needs, {path: bans, optional: true}], require: [acyclic]}}",
    );
    let story =
        "title: A\n---\n<<detour B>>\n<<jump Nowhere>>\n===\ntitle: B\n---\n<<jump {where()}>>\n===\n";
    let project = project.with("story.yarn", story).with("perks.csv", "id,needs,bans\na,,\nb,typo,a\n");
    project.run(&["report"]).exits(1);
    in_browsers(&project, |browser| {
        assert_eq!(
            browser.open("graph=jumps+(story)").texts(".node"),
            ["A", "B", "missing", "worked out in play"]
        );
        assert_eq!(browser.texts(".edge").len(), 3);
        assert_eq!(browser.open("graph=tree+(perks)").texts(".edge"), ["bans", "needs"]);
        assert_eq!([browser.texts(".edge.gated"), browser.texts(".node.stuck")], [["bans"], ["missing"]]);
        assert_clear(browser);
    });
}
