//! A story with no fault: quests of 250 lines and five flags, in chains of four, which share 20 counters.

use crate::Project;

const FACTIONS: usize = 19;

/// `Q` is the quest, `F` its faction, and `P` holds once it is on offer. `* n` stands for so many lines.
const QUEST: &str = "title: Giver_Q
---
<<if $rewarded_Q>>
    * 10
<<elseif $done_Q>>
    * 15
    -> Take the gold
        <<set $gold += 25>>
        * 5
    -> Refuse it
        <<set $favour_F += 1>>
        * 5
    <<set $favour_F += 1>>
    <<set $rewarded_Q = true>>
<<elseif $accepted_Q>>
    => Any news?
    => You found something? <<if $clue_Q>>
    * 10
<<elseif P>>
    <<if !$met_Q>>
        * 20
        <<set $met_Q = true>>
    <<endif>>
    <<jump Offer_Q>>
<<else>>
    * 5
<<endif>>
===
title: Offer_Q
---
* 5
-> Tell me more <<once>>
    * 20
    <<jump Offer_Q>>
-> You know me <<if $favour_F >= 2>>
    * 10
    <<jump Offer_Q>>
-> Yes
    <<set $accepted_Q = true>>
    * 10
-> No
    * 5
===
title: Witness_Q
---
* 10
<<if $accepted_Q and !$clue_Q>>
    -> Bribe <<if $gold >= 15>>
        <<set $gold -= 15>>
        <<detour Clue_Q>>
    -> Ask as a friend <<if $favour_F >= 3>>
        <<detour Clue_Q>>
    -> Leave
        * 5
<<endif>>
===
title: Clue_Q
---
* 25
<<set $clue_Q = true>>
===
title: Culprit_Q
---
* 15
-> Accuse <<if $clue_Q and !$done_Q>>
    * 40
    <<set $done_Q = true>>
-> Say nothing <<if !$clue_Q>>
    * 12
-> Say goodbye <<if $done_Q>>
    * 10
===
";

/// A scratch project with so many quests, and a goal for each chain.
pub fn story(quests: usize) -> Project {
    let (mut goals, mut variables) = (String::new(), String::new());
    let project =
        Project::empty().with("story/mine.yarn", "title: Mine\n---\nYou dig.\n<<set $gold += 5>>\n===\n");
    for quest in 0..quests {
        let opens =
            if quest % 4 == 0 { "$gold >= 10".to_owned() } else { format!("$rewarded_{}", quest - 1) };
        let script = QUEST
            .replace("_Q", &format!("_{quest}"))
            .replace("_F", &format!("_{}", quest % FACTIONS))
            .replace(" P>>", &format!(" {opens}>>"));
        let spoken = |(position, line): (usize, &str)| match line.split_once("* ") {
            Some((indent, count)) => (0..count.parse().expect("a number"))
                .map(|own| {
                    format!(
                        "{indent}Ann: This is line {own} of part {position} in quest {quest}, more or less.\n"
                    )
                })
                .collect(),
            None => format!("{line}\n"),
        };
        project.write(
            format!("story/{quest:04}.yarn"),
            String::from_iter(script.lines().enumerate().map(spoken)),
        );
        variables.extend(
            ["met", "accepted", "clue", "done", "rewarded"]
                .map(|flag| format!("  {flag}_{quest}: {{ type: bool, start: false }}\n")),
        );
        goals.extend((quest % 4 == 3).then(|| format!("      chain-{quest}: rewarded_{quest}\n")));
    }
    variables.extend((0..FACTIONS).map(|faction| {
        format!("  favour_{faction}: {{ type: i32, min: 0, max: 100, start: 0, clamp: true }}\n")
    }));
    project.with(
        "datac.yaml",
        format!(
            "datac: 1\nname: saga\ntables:\n  story:\n    extends: std/story\n    source: story/*.yarn\n    goals:\n{goals}\
             variables:\n  gold: {{ type: i32, min: 0, max: 9999, start: 20, clamp: true }}\n{variables}"
        ),
    )
}
