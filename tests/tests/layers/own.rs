//! A project's own `layers`.

use datac_tests::Project;
use serde_json::json;

use super::{dump, faults, files, game, run};

fn with_layers(layers: &str, files: &[(&str, &str)]) -> Project {
    let project = game(&format!("allow: []\nlayers:\n{layers}"));
    files.iter().for_each(|(file, text)| project.write(file, text));
    project
}

#[test]
fn a_layer_changes_adds_replaces_and_removes_rows() {
    let project = with_layers(
        "  winter:\n    tables: { items: items2.csv, monsters: [{ path: a.yaml, remove: delete }, { path: b.yaml, replace: true }] }\n    remove: { items: parasol }",
        &[
            ("items2.csv", "id,name,price,weight\nsword,,120,\nsled,Sled,50,20\n"),
            (
                "a.yaml",
                "- delete: cub\n- { id: wolf, times: { stats: { hp: 1.5 } }, more: { drops: [sled] } }\n- { id: elder, parent: wolf, add: { stats: { armour: 2 } } }\n",
            ),
            ("b.yaml", "- { id: cub, stats: { hp: 1 } }\n"),
        ],
    );
    let plain = files(project.build(), "out/default");
    run(&project, "build --layer winter").exits(0);
    assert_eq!(
        dump(&project, "out/default items"),
        json!([
            { "id": "sword", "name": "Sword", "price": 120, "weight": 9, "value": 240 },
            { "id": "fur", "name": "Fur", "price": 5, "weight": 2, "value": 10 },
            { "id": "sled", "name": "Sled", "price": 50, "weight": 20, "value": 100 },
        ])
    );
    assert_eq!(
        dump(&project, "out/default monsters"),
        json!([
            { "id": "wolf", "stats": { "hp": 15, "armour": 1 }, "drops": ["fur", "sled"] },
            { "id": "elder", "stats": { "hp": 15, "armour": 3 }, "drops": ["fur", "sled"] },
            { "id": "cub", "stats": { "hp": 1, "armour": 0 }, "drops": [] },
        ])
    );
    assert_eq!(files(project.build(), "out/default"), plain, "the cache keeps the two apart");
}

#[test]
fn a_later_layer_wins_and_brings_what_it_needs() {
    let project = with_layers(
        "  winter: { tables: { items: w.csv } }\n  blizzard: { needs: winter, tables: { items: b.csv } }\n  sale: { tables: { items: s.csv } }\n  summer: { excludes: winter }",
        &[
            ("w.csv", "id,price,weight\nsword,200,1\n"),
            ("b.csv", "id,price\nsword,300\n"),
            ("s.csv", "id,price\nsword,50\n"),
        ],
    );
    for (layers, price) in [
        ("blizzard", 300),
        ("blizzard --layer winter", 300),
        ("winter --layer sale", 50),
        ("sale --layer winter", 200),
    ] {
        run(&project, &format!("build --layer {layers}")).exits(0);
        let sword = dump(&project, "out/default items sword");
        assert_eq!([&sword["price"], &sword["weight"]], [price, 1], "{layers}");
    }
    assert_eq!(faults(&project, "check"), ["layer-conflict s.csv:2"; 2]);
    assert_eq!(faults(&project, "check --layer blizzard"), [""; 0]);
    let refusal = run(&project, "build --layer blizzard --layer summer").exits(1).stderr;
    assert!(refusal.contains("`summer` and `winter` cannot be on together"), "{refusal}");
    assert!(run(&project, "build --layer wintre").exits(2).stderr.contains("did you mean `winter`"));
}

#[test]
fn check_finds_each_layers_faults_at_its_own_cells() {
    for (text, fault, words) in [
        ("- { id: sword, price: 2000 }", "out-of-range", "1000"),
        ("- { id: sword, price: 3 }", "rule-failed", "light"),
        ("- { id: swrod, price: 3 }", "missing-field", "did you mean `sword`"),
        ("- { id: fur, price: 6 }\n- { id: fur, price: 7 }", "duplicate-key", "already"),
        ("- delete: parasl", "unknown-reference", "did you mean `parasol`"),
        ("- delete: [[{}]]", "wrong-type", "key of a row"),
    ] {
        let project = with_layers(
            "  winter: { tables: { items: { path: w.yaml, remove: delete } } }",
            &[("w.yaml", text)],
        );
        project.build();
        for line in ["check", "check --layer winter", "build --layer winter"] {
            assert_eq!(
                faults(&project, line),
                [format!("{fault} w.yaml:{}", text.lines().count())],
                "{line}"
            );
        }
        assert!(run(&project, "check").stderr.contains(words), "{text}");
    }
    let project = with_layers("  winter: { remove: { items: fur } }", &[]);
    let said = run(&project, "check").exits(1).stderr;
    assert!(said.contains("no row `fur` in `items`") && said.contains("`winter` removes the row"), "{said}");
}

#[test]
fn a_layer_is_checked_without_the_others() {
    let files = [("a.yaml", "- { id: pup, parent: wolf }"), ("b.yaml", "- { id: runt, parent: pup }")];
    let project =
        with_layers("  a: { tables: { monsters: a.yaml } }\n  b: { tables: { monsters: b.yaml } }", &files);
    assert_eq!(faults(&project, "check"), ["unknown-reference b.yaml:1"]);
    project.edit("datac.yaml", "b: {", "b: { needs: a,");
    assert_eq!(faults(&project, "check"), [""; 0]);
}

#[test]
fn conflicts_are_what_one_layer_undoes_of_another() {
    let (set, add) = ("{ id: wolf, stats: { hp: 20 } }", "{ id: wolf, add: { stats: { hp: 1 } } }");
    for (one, other, conflict) in [
        (set, set, None),
        (set, "{ id: wolf, stats: { armour: 3 } }", None),
        (add, add, None),
        ("delete: cub", "delete: cub", None),
        (set, "{ id: wolf, stats: { hp: 21 } }", Some("`a` and `b` disagree about `stats.hp` of `wolf`")),
        (set, "delete: wolf\n- { id: wolf, stats: { hp: 20 }, drops: [] }", None),
        (
            "{ id: cub, drops: [fur] }",
            "delete: cub\n- { id: cub, stats: { hp: 4 } }",
            Some("`a` and `b` disagree about `drops` of `cub`"),
        ),
        (
            "{ id: cub, drops: [fur] }",
            "{ id: cub, parent: beast }",
            Some("`a` and `b` disagree about `drops` of `cub`"),
        ),
        (
            "{ id: elk, stats: { hp: 1 } }",
            "{ id: elk, stats: { hp: 1 }, drops: [fur] }",
            Some("`a` and `b` disagree about `drops` of `elk`"),
        ),
        (add, set, Some("`a` and `b` disagree about `stats.hp` of `wolf`")),
        (
            "{ id: cub, drops: [fur] }",
            "{ id: cub, drops: [sword] }",
            Some("`a` and `b` disagree about `drops` of `cub`"),
        ),
        ("delete: wolf", set, Some("`b` changes `wolf`, which `a` removes")),
        ("{ id: pup, parent: cub }", "delete: cub", Some("`a` refers to `cub`, which `b` removes")),
    ] {
        let layer = |name| {
            format!("  {name}: {{ tables: {{ monsters: {{ path: {name}.yaml, remove: delete }} }} }}\n")
        };
        let project = with_layers(
            &(layer("a") + &layer("b")),
            &[("a.yaml", &format!("- {one}")), ("b.yaml", &format!("- {other}"))],
        );
        let found = project.check();
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it["message"].as_str().unwrap())),
            conflict.as_slice()
        );
        assert!(
            found.iter().all(|it| it["severity"] == "warning" && it["related"][0]["file"] != it["file"]),
            "{found:?}"
        );
        for mend in ["needs: a,", "excludes: a,"]
            .into_iter()
            .filter(|_| conflict.is_some() && !one.starts_with("delete"))
        {
            project.edit("datac.yaml", "  b: {", &format!("  b: {{ {mend}"));
            assert_eq!(project.problems(), [""; 0], "{mend}");
            project.edit("datac.yaml", mend, "");
        }
    }
    let project = with_layers(
        "  a: { remove: { items: parasol } }\n  b: { tables: { monsters: b.yaml } }",
        &[("b.yaml", "- { id: cub, more: { drops: [parasol] } }")],
    );
    assert_eq!(faults(&project, "check"), ["layer-conflict b.yaml:1"]);
    project.edit("datac.yaml", "allow: []", "allow: layer-conflict");
    assert_eq!(faults(&project, "check"), [""; 0]);
}

#[test]
fn each_file_of_a_layer_may_give_a_part_of_a_row() {
    let files = [
        (
            "m/a.yaml",
            "- { id: pup, parent: elk }\n- { id: elk, drops: [fur] }\n- { id: wolf, add: { stats: { hp: 1 } } }",
        ),
        (
            "m/b.yaml",
            "- { id: elk, stats: { hp: 9 } }\n- { id: wolf, parent: wolf, times: { stats: { hp: 2 } } }",
        ),
    ];
    let project = with_layers("  a: { tables: { monsters: m/*.yaml } }", &files);
    run(&project, "build --layer a --deny-warnings").exits(0);
    let rows = ["wolf", "elk", "pup"].map(|key| dump(&project, &format!("out/default monsters {key}")));
    assert_eq!(
        json!(rows.map(|it| json!([it["stats"]["hp"], it["drops"]]))),
        json!([[22, ["fur"]], [9, ["fur"]], [9, ["fur"]]])
    );
}

/// Each layer's rows lead to those of all the layers beneath it, which must not be gone through again and again.
#[test]
fn a_long_chain_of_layers() {
    let layer = |number: usize| {
        format!("  l{}: {{ needs: l{number}, tables: {{ monsters: a.yaml }} }}\n", number + 1)
    };
    let layers = format!(
        "  l0: {{}}\n{}  top: {{ needs: l60, remove: {{ monsters: cub }} }}",
        String::from_iter((0..60).map(layer))
    );
    let project = with_layers(&layers, &[("a.yaml", "- { id: wolf, add: { stats: { hp: 1 } } }")]);
    assert_eq!(project.problems(), [""; 0]);
    run(&project, "build --layer top").exits(0);
    assert_eq!(dump(&project, "out/default monsters wolf")["stats"]["hp"], 70);
}

#[test]
fn the_first_part_of_a_new_row_gives_its_place_and_the_last_its_values() {
    let layers = "  a: { tables: { monsters: [{ path: 1.yaml, chunk: dlc }, 2.yaml] } }\n  b: { tables: { monsters: 3.yaml } }\nchunks: { dlc: {} }\ntargets: { all: {}, pc: { without: dlc } }";
    let files = [
        ("1.yaml", "- { id: elk, stats: { hp: 1 } }\n- { id: yak, parent: beast }\n- { id: cub, drops: [] }"),
        ("2.yaml", "- { id: elk, drops: [fur] }\n- { id: cub, drops: [sword] }"),
        ("3.yaml", "- { id: elk, stats: { hp: 1 }, drops: [fur] }\n- { id: cub, drops: [sword] }"),
    ];
    let project = with_layers(layers, &files);
    assert_eq!(project.problems(), [""; 0], "the two come to the same");
    run(&project, "build --layer a").exits(0);
    let keys = |target| {
        Vec::from_iter(
            dump(&project, &format!("out/{target} monsters"))
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["id"].clone()),
        )
    };
    assert_eq!(json!(["all", "pc"].map(keys)), json!([["wolf", "cub", "elk", "yak"], ["wolf", "cub"]]));
}

#[test]
fn a_rule_is_told_from_another_of_its_name() {
    let project =
        with_layers("  a: { tables: { monsters: a.yaml } }", &[("a.yaml", "- { id: cub, drops: [] }")]);
    project.edit(
        "datac.yaml",
        "default: 0 } } }",
        "default: 0 } }, rules: { sane: { check: self.hp > 5, level: warning } } }",
    );
    project.edit("datac.yaml", "    inherit:", "    rules: { sane: self.drops.size() > 0 }\n    inherit:");
    assert_eq!(faults(&project, "check"), ["rule-failed a.yaml:1", "rule-failed monsters.yaml:3"]);
}

#[test]
fn a_row_stays_in_its_chunk_and_an_override_has_no_parent() {
    let project = Project::new(
        "chunks: { dlc: {} }\nlayers: { l: { tables: { t: over.yaml } } }\ntargets: { pc: { overrides: { t: over.yaml } } }\n\
         tables: { t: { source: t.yaml, key: id, inherit: {}, chunk: { from: c }, fields: { id: string, c: string } } }",
    );
    project.write("t.yaml", "- { id: a, c: base }\n- { id: b, c: dlc }");
    for (text, line, expected) in [
        ("- { id: a, parent: b }", "build", &[][..]),
        ("- { id: a, parent: b }", "build --layer l", &["invalid-setting over.yaml:1"]),
        ("- { id: a, c: dlc }", "build", &["invalid-setting over.yaml:1"]),
    ] {
        project.write("over.yaml", text);
        assert_eq!(faults(&project, line), expected, "{text}");
    }
}

#[test]
fn mistakes_in_the_settings() {
    for (layers, code) in [
        ("  a: { needs: b }\n  b: { needs: a }", "graph-cycle"),
        ("  a: { needs: c }", "unknown-name"),
        ("  a: { needs: b, excludes: b }\n  b: {}", "invalid-setting"),
        ("  a: { tables: { itmes: items.csv } }", "unknown-name"),
        ("  a: { tables: { items: { generate: { id: [x] } } } }", "invalid-setting"),
        ("  default: {}", "duplicate-field"),
        ("  a: { tables: { items: gone.csv } }", "missing-file"),
    ] {
        let found = with_layers(layers, &[]).check();
        assert_eq!(Vec::from_iter(found.iter().map(|it| &it["code"])), [code], "{layers}");
    }
}

#[test]
fn layers_lie_over_a_targets_overrides() {
    let project = with_layers(
        "  a: { tables: { monsters: a.yaml }, remove: { monsters: cub } }\ntargets: { pc: {}, easy: { overrides: { monsters: easy.yaml } } }",
        &[
            ("a.yaml", "- { id: wolf, times: { stats: { hp: 3 } } }"),
            ("easy.yaml", "- { id: wolf, add: { stats: { hp: -5 } } }\n- { id: cub, drops: [] }"),
        ],
    );
    run(&project, "build --layer a").exits(0);
    assert_eq!(
        ["pc", "easy"].map(|it| dump(&project, &format!("out/{it} monsters wolf"))["stats"]["hp"].clone()),
        [30, 15]
    );
}

#[test]
fn refs_and_diff_say_which_layer_set_a_value() {
    let project = with_layers(
        "  winter: { tables: { items: w.csv }, remove: { items: parasol } }",
        &[("w.csv", "id,name,price,weight\nsword,,120,\nsled,Sled,50,20\n")],
    );
    assert!(
        run(&project, "refs items sword --layer winter")
            .exits(0)
            .stdout
            .ends_with("winter sets price  w.csv:2:8\n")
    );
    run(&project, "build --out old").exits(0);
    run(&project, "build --layer winter").exits(0);
    let said = run(&project, "diff old/default out/default").exits(0).stdout;
    for line in [
        "price: 100 → 120 (by winter)\n",
        "value: 200 → 240\n",
        "+ sled (by winter)",
        "- parasol (by winter)",
    ] {
        assert!(said.contains(line), "{said}");
    }
}

#[test]
fn a_layers_wording_has_translations_of_its_own() {
    let project = with_layers(
        "  winter: { tables: { items: w.csv } }",
        &[("w.csv", "id,name\nsword,Icicle\nfur,Fur\n")],
    );
    assert_eq!(faults(&project, "check"), ["missing-translation loc/fr.po:1"]);
    run(&project, "loc extract").exits(0);
    assert_eq!(project.text("loc/fr.po").matches("@winter").count(), 1);
    project.edit("loc/fr.po", "\"Icicle\"\nmsgstr \"\"", "\"Icicle\"\nmsgstr \"Glaçon\"");
    for (line, names) in [("build", ["Épée", "Fourrure"]), ("build --layer winter", ["Glaçon", "Fourrure"])]
    {
        run(&project, &format!("{line} --deny-warnings")).exits(0);
        assert_eq!(
            ["sword", "fur"]
                .map(|it| dump(&project, &format!("out/default items {it} --locale fr"))["name"].clone()),
            names
        );
    }
}

#[test]
fn a_waiver_may_be_for_a_layer_alone() {
    let project = with_layers(
        "  a: { tables: { items: a.csv } }\nwaive: [{ rule: light, row: sword, reason: a joke }]",
        &[("a.csv", "id,price\nsword,1\n")],
    );
    for line in ["check", "build", "build --layer a"] {
        assert_eq!(faults(&project, line), [""; 0], "{line}");
    }
    project.write("a.csv", "id,price\nsword,99\n");
    assert_eq!(project.check()[0]["code"], "unused-waiver");
}
