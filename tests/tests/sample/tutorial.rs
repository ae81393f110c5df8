//! Follows docs/tutorial.md with the page's own snippets, and compares what it says that datac prints.

use datac_tests::Project;

/// The page's fenced blocks in one language.
fn blocks<const COUNT: usize>(language: &str) -> [&'static str; COUNT] {
    let fenced = include_str!("../../../docs/tutorial.md").split("```").skip(1).step_by(2);
    let blocks: Vec<&str> =
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    blocks.try_into().expect("the test follows every block")
}

#[test]
fn the_tutorial_works_as_written() {
    let [rule, formula, table, variables, conversation, way_out, drops, targets] = blocks("yaml");
    let [misspelt, too_cheap, stuck] = blocks("text");
    let project = Project::empty();
    let append = |path, text| project.write(path, project.text(path) + text);
    let fails_with = |shown: &str| {
        let run = project.run(&["check"]).exits(1);
        let printed: String =
            (run.stdout + &run.stderr).lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        assert!(printed.starts_with(shown), "the tutorial shows\n{shown}\nbut datac prints\n{printed}");
    };
    project.run(&["init"]).exits(0);

    project.edit("data/monsters.yaml", "wolf_pelt", "wolf_plet");
    fails_with(misspelt);
    project.edit("data/monsters.yaml", "wolf_plet", "wolf_pelt");

    project.edit("datac.yaml", "    graphs:", &format!("{rule}    graphs:"));
    project.edit("data/items.csv", ",480,", ",48,");
    fails_with(too_cheap);
    project.edit("data/items.csv", ",48,", ",480,");

    project.edit("datac.yaml", "      upgrade:", &format!("{formula}      upgrade:"));
    assert_eq!(
        project.dump("items").as_array().unwrap().iter().find(|item| item["id"] == "sword").unwrap()["sells_for"],
        48
    );

    project.edit("datac.yaml", "  monsters:", &format!("{table}  monsters:"));
    append("datac.yaml", variables);
    project.write("data/conversations.yaml", conversation);
    fails_with(stuck);
    project.edit("data/conversations.yaml", "    - { id: pass", &format!("{way_out}    - {{ id: pass"));

    project.edit("datac.yaml", "      drops: list<Drop>\n", drops);
    append("datac.yaml", targets);
    project.build();
    let has_drops =
        |build| project.run(&["dump", build, "monsters", "wolf"]).exits(0).json().get("drops").is_some();
    assert_eq!(["out/pc", "out/server"].map(has_drops), [false, true]);
    assert!(project.text("gen/pc/data.rs").contains("fn upgrade("));
}
