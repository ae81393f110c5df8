//! The examples on the reference pages. The programs among them are compiled with the conformance suite.

mod commands;

use std::fs;

use datac_tests::{Page, Project, Run, repository};
use serde_json::{Value, json};

/// Every language that these pages' examples are in, but for Rust and nginx's, which need other tools.
const LANGUAGES: &[&str] = &["yaml", "csv", "json", "sh", "text", "rust,ignore", ""];

#[track_caller]
fn builds_cleanly(project: &Project) {
    project.run(&["build", "--deny-warnings"]).exits(0);
}

/// Runs a block's lines, which must all succeed, and gives what each did.
#[track_caller]
fn run_lines(project: &Project, block: &str) -> Vec<Run> {
    let mut runs = Vec::new();
    for line in block.lines() {
        let words: Vec<&str> = line.split_whitespace().take_while(|&word| word != "#").collect();
        match words[..] {
            [] => {}
            ["datac", ref arguments @ ..] => runs.push(project.run(arguments).exits(0)),
            ["cp", "-r", from, to] => {
                for file in fs::read_dir(project.path(from)).unwrap().map(Result::unwrap) {
                    project.write(project.path(to).join(file.file_name()), project.read(file.path()));
                }
            }
            _ => panic!("the test cannot run {line:?}"),
        }
    }
    runs
}

fn codes(project: &Project) -> Vec<Value> {
    project.check().iter().map(|found| found["code"].clone()).collect()
}

#[test]
fn language() {
    let page = Page::read("language");
    let project = page.project("language");
    builds_cleanly(&project);
    assert_eq!(
        project.dump("items")[0]["effects"],
        json!([{ "type": "drop", "item": "potion", "weight": 1 }])
    );
    assert_eq!(
        project.dump("snakes")[1],
        json!({ "id": "big_snake", "hp": 30, "flags": ["SWIMS", "VENOM"] })
    );
    page.assert_used(LANGUAGES);
}

#[test]
fn formulas() {
    let page = Page::read("formulas");
    let project = page.project("formulas");
    builds_cleanly(&project);
    assert_eq!(project.dump("levels")[99], json!({ "level": 100, "xp": 100_000 }));
    assert_eq!(project.dump("prices")[2], json!({ "weapon": "bow", "tier": 3, "gold": 900 }));
    assert_eq!(project.dump("recipes")[0]["cost"], 7);
    let expression = page.example("datac eval").split('"').nth(1).unwrap();
    assert_eq!(
        project.run(&["eval", expression, "--format", "csv"]).exits(0).stdout,
        "id,dps,kills_in\r\nbow,25,4\r\n"
    );
    page.assert_used(LANGUAGES);
}

#[test]
fn rules() {
    let page = Page::read("rules");
    builds_cleanly(&page.project("rules"));
    for (old, new, code, message) in [
        ("price: 7", "price: 0", "rule-failed", "priced"),
        ("min_level: 1", "min_level: 4", "rule-failed", "min_level 4 is above max_level"),
        ("cell: ridge", "cell: marsh", "rule-failed", "no monster lives in ridge"),
        ("prerequisites: [old_sword]", "prerequisites: [axe]", "graph-cycle", "axe"),
        ("{ next: rest }", "{ next: work }", "graph-not-closed", "work"),
    ] {
        let project = page.project("rules");
        project.edit("items.yaml", old, new);
        assert_eq!(codes(&project), [code]);
        assert!(project.check()[0].to_string().contains(message), "{:?}", project.check());
    }
    page.assert_used(LANGUAGES);
}

#[test]
fn templates() {
    let page = Page::read("templates");
    let project = page.project("templates");
    builds_cleanly(&project);
    assert_eq!(project.dump("curves")[0]["curve"].as_array().unwrap().len(), 3);
    project.edit("data/shops.yaml", "price: 9", "price: 4");
    assert_eq!(project.check()[0]["message"], "`rope` costs 4, below the floor of 5");
    page.assert_used(LANGUAGES);
}

#[test]
fn sources() {
    let (page, mut book) = (Page::read("sources"), rust_xlsxwriter::Workbook::new());
    book.add_worksheet().write_row(0, 0, ["id", "mass"]).unwrap();
    let rows = [["Weapons", ""], ["id", "mass"], ["name", "kg"], ["axe", "3"]];
    book.add_worksheet().set_name("Weapons").unwrap().write_row_matrix(0, 0, rows).unwrap();
    let project = page.project("sources").with("Items.xlsx", book.save_to_buffer().unwrap());
    builds_cleanly(&project);
    assert_eq!(project.dump("items"), json!([{ "id": "axe", "mass": 3 }]));
    page.assert_used(LANGUAGES);
}

#[test]
fn shipping() {
    let page = Page::read("shipping");
    let project = page.project("shipping");
    project.run(&["loc", "extract"]).exits(0);
    project.build();
    assert!(codes(&project).iter().all(|code| code == "missing-translation"));
    let damage = |build| project.run(&["dump", build, "weapons", "rifle"]).exits(0).json()["damage"].clone();
    assert_eq!(["out/pc", "out/switch2"].map(damage), [30, 35]);
    for (file, exists) in [
        ("out/pc/arena.pack", true),
        ("out/pc/base.es-MX.pack", true),
        ("out/pc/prototypes.pack", false),
        ("out/server/base.es-MX.pack", false),
        ("out/cabinet/warzone.pack", false),
        ("gen/cabinet/Data.cs", true),
    ] {
        assert_eq!(project.path(file).exists(), exists, "{file}");
    }
    page.assert_used(LANGUAGES);
}

#[test]
fn layers() {
    let page = Page::read("layers");
    let project = page.project("layers");
    let runs = run_lines(&project, page.example("datac check"));
    assert!(runs[2].stdout.contains("winter sets damage"), "{runs:?}");
    let built = project.run(&["dump", "out/default"]).exits(0).json();
    let expected = json!({
        "weapons": [{ "id": "bow", "damage": 5 }],
        "monsters": [{ "id": "wolf" }, { "id": "elk" }],
        "items": [{ "id": "rope" }],
    });
    assert_eq!(built, expected);
    page.assert_used(LANGUAGES);
}

#[test]
fn mods() {
    let page = Page::read("mods");
    let project = page.project("mods");
    run_lines(
        project.build(),
        &format!("cp -r out/pc game\n{}{}", page.example("mod kit"), page.example("mod init")),
    );
    project.write("long_nights/datac.yaml", page.example("of: frontier"));
    project.write("long_nights/weapons.csv", page.example("lantern,"));
    let said = &run_lines(&project, page.example("mod link"))[2].stdout;
    assert!(
        ["10 → 12 (by long_nights)", "+ lantern", "- parasol"].iter().all(|it| said.contains(it)),
        "{said}"
    );
    // The library's own documentation has the same example, which is compiled there.
    let library = fs::read_to_string(repository().join("compiler/src/linker.rs")).unwrap();
    assert!(page.example("datac::Linker").lines().all(|line| library.contains(line)));
    page.assert_used(LANGUAGES);
}

#[test]
fn saves() {
    let page = Page::read("saves");
    let project = page.project("saves");
    builds_cleanly(&project);
    assert_eq!(project.run(&["dump", "out/default", "weapons", "rifle"]).exits(0).json()["id"], "carbine");
    page.assert_used(LANGUAGES);
}

#[test]
fn cli() {
    let page = Page::read("cli");
    let shown: Value = serde_json::from_str(page.example("unknown-reference")).unwrap();
    assert_eq!(page.project("cli").check(), [shown]);
    let script = fs::read_to_string(repository().join("examples/build.rs")).unwrap();
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    assert!(squeezed(&script).contains(&squeezed(page.example("datac::Compiler"))));
    page.assert_used(LANGUAGES);
}

#[test]
fn diff() {
    let page = Page::read("diff");
    let project = page.project("diff");
    project.run(&["build", "--out", "release-1.2"]).exits(0);
    project.edit("datac.yaml", "size: u8", "size: u8, boss: bool?");
    project.edit("datac.yaml", "price: u8", "cost: { type: u8, was: price, from: price }");
    project.edit("items.yaml", "price: 5", "price: 8");
    project.edit(
        "items.yaml",
        "{ item: coin, weight: 3 }",
        "{ item: key, weight: 9 }, { item: coin, weight: 4 }",
    );
    project.edit("items.yaml", "id: stick, name: Stick", "id: twig, name: Twig");
    project.write("dlc.yaml", "- { id: stick, name: Stick, price: 1 }\n");
    project.edit("loc/fr.po", "Coffre", "Malle");
    let (command, shown) = page.example("$ datac diff").split_once('\n').unwrap();
    assert_eq!(run_lines(project.build(), &command[2..])[0].stdout, shown);

    let project = page.project("diff");
    project.run(&["build", "--out", "old"]).exits(0);
    project.edit("datac.yaml", "size: u8", "size: u8, boss: bool?");
    project.edit("items.yaml", "price: 5", "price: 8");
    project.write("dlc.yaml", "- { id: twig, name: Twig, price: 1 }\n");
    project.edit("loc/fr.po", "Coffre", "Malle");
    let printed = project.build().run(&["diff", "old/pc", "out/pc", "--format", "json"]).exits(0).json();
    assert_eq!(printed, serde_json::from_str::<Value>(page.example("\"identical\"")).unwrap());
    page.assert_used(LANGUAGES);
}

#[test]
fn hotfixes() {
    let page = Page::read("hotfixes");
    let project = page.project("hotfixes");
    project.build().edit("weapons.csv", "30", "35");
    let runs = run_lines(&project, page.example("hotfix keygen"));
    assert!(runs.iter().any(|run| run.stdout.contains("\"damage\": 35")), "{runs:?}");
    let pull = "datac hotfix pull --channel channels/pc/production --base release-1.0 --pub daily.pub --store player";
    assert_eq!(
        run_lines(&project, &format!("{pull}\ndatac dump player weapons rifle"))[1].json()["damage"],
        30
    );
    project.write(
        "datac.yaml",
        project.text("datac.yaml") + "layers: { winter: { tables: { weapons: winter.csv } } }\n",
    );
    project.write("winter.csv", "id,damage\nrifle,20\n");
    let runs = run_lines(&project, page.example("--layer winter"));
    assert!(runs[1].stdout.contains("35 → 20 (by winter)") && runs[3].stdout.contains("20 → 35"), "{runs:?}");
    // These need several targets or a bucket, and the tests of hotfixes run their like.
    page.example("--build out --key");
    page.example("--endpoint");
    page.assert_used(LANGUAGES);
}

#[test]
fn infer() {
    let page = Page::read("infer");
    let project = page.project("infer");
    run_lines(&project, page.example("datac infer"));
    assert!(project.path("game/out/default/base.pack").exists());
    let written = project.text("design/tables/datac.yaml");
    assert!(written.contains(page.example("loot:")), "{written}");
    page.assert_used(LANGUAGES);
}

#[test]
fn the_page_on_warnings_lists_each_and_turns_some_off() {
    let page = Page::read("warnings");
    builds_cleanly(&page.project("warnings"));
    page.assert_used(LANGUAGES);
    let text = std::fs::read_to_string(repository().join("docs/warnings.md")).unwrap();
    for code in datac_schema::diagnostic::Code::LINTS {
        assert!(text.contains(&format!("| `{}` |", code.name())), "{code:?}");
    }
}

#[test]
fn stories() {
    let page = Page::read("stories");
    let project = page.project("stories");
    builds_cleanly(&project);
    assert!(run_lines(&project, page.example("datac play"))[0].stdout.contains("Bea: Who goes there?"));
    let played =
        run_lines(&project, "datac play . story Gate --answer has_item=false --choose 1 --format json");
    assert_eq!(played[0].stdout, page.example("\"event\""));
    page.assert_used(LANGUAGES);
}
