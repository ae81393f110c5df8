//! `datac report`, as headless Chromium draws it from disk.

use std::process::Command;

use datac_tests::{Project, repository, tool};

/// What the page at an address holds once its scripts have run.
fn page(project: &Project, address: &str) -> Option<String> {
    let mut browser = Command::new(tool("chromium")?);
    browser.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    browser.args(["--disable-background-networking", "--disable-component-update"]);
    // Chromium refuses to start as root with its sandbox.
    #[cfg(unix)]
    browser.args(
        (std::os::unix::fs::MetadataExt::uid(&project.path(".").metadata().unwrap()) == 0)
            .then_some("--no-sandbox"),
    );
    browser.arg(format!("--user-data-dir={}", project.path("profile").display()));
    browser.args(["--virtual-time-budget=20000", "--dump-dom"]);
    let output = browser
        .arg(format!("file://{}#{address}", project.path("out/report/index.html").display()))
        .output()
        .unwrap();
    let document = String::from_utf8(output.stdout).unwrap();
    let (_, article) =
        document.split_once("<article>").unwrap_or_else(|| panic!("{address} drew nothing:\n{document}"));
    assert!(!article.contains("class=\"failure\""), "{address}: {article}");
    Some(article.to_owned())
}

#[track_caller]
fn in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in its turn in\n{text}")).1
    });
}

fn game() -> Project {
    let project = Project::new(
        "targets: {pc: {budget: 1MiB}}
structs:
  Choice: {fields: {text: text, next: local<lines>}}
  Line: {fields: {id: string, text: text, options: list<Choice>}}
tables:
  items:
    source: items.csv
    key: id
    fields: {id: string, price: u64, needs: list<ref<items>>, note: string?}
    graphs: {crafting: {edges: needs, require: [acyclic]}}
  talks:
    source: talks.yaml
    key: id
    fields: {id: string, gift: ref<items>, lines: {type: list<Line>, key: id}, mood: curve, sides: list<string>, odds: list<list<f32>>}
    graphs: {flow: {nodes: lines, edges: options.next, require: [reachable]}}
",
    )
    .with("items.csv", "id,price,needs,note\nore,9,,<img src=x onerror=alert(1)></script>\nsword,18446744073709551615,ore,\naxe,10,ore,\n")
    .with(
        "talks.yaml",
        "- id: smith
  gift: ore
  lines: [{id: hello, text: Well met, options: [{text: Farewell, next: bye}]}, {id: bye, text: Go well}]
  mood: {0: 1, 5: 3}
  sides: [red, blue]
  odds: [[50, 61.5], [38.5, 50]]
",
    );
    project.run(&["report"]).exits(0);
    project
}

#[test]
fn tables_sort_and_search_and_show_markup_as_text() {
    let project = game();
    let Some(sorted) = page(&project, "table=items&sort=price&down=1") else { return };
    in_order(
        &sorted,
        &[">18446744073709551615<", ">10<", ">9<", "&lt;img src=x onerror=alert(1)&gt;&lt;/script&gt;"],
    );
    assert!(!sorted.contains("<img"));
    let found = page(&project, "table=items&q=AXE").unwrap();
    assert!(found.contains("1 row<") && found.contains(">axe<") && !found.contains(">sword<"), "{found}");
    in_order(&page(&project, "").unwrap(), &["4 rows in 2 tables", ">pc<", "<meter", "of 1 MiB", ">base<"]);
}

#[test]
fn references_link_both_ways() {
    let project = game();
    let Some(ore) = page(&project, "table=items&row=0") else { return };
    in_order(&ore, &["Referred to by", "items (2)", "row=1\">sword<", ">axe<", "talks (1)", ">smith<"]);
    let users = page(&project, "table=items&to=items&toRow=0").unwrap();
    in_order(&users, &["2 rows", ">sword<", "href=\"#table=items&amp;row=0\">ore<"]);
}

#[test]
fn draws_graphs_curves_and_heat_maps() {
    let project = game();
    let Some(talk) = page(&project, "table=talks&row=0") else { return };
    in_order(&talk, &["class=\"graph\"", ">Farewell<", "node start", ">Well met<", ">Go well<"]);
    in_order(
        &talk,
        &["<polyline", "<title>5, 3<", "class=\"heat\"", ">red<", ">blue<", "background", ">61.5<"],
    );
    let crafting = page(&project, "graph=0").unwrap();
    assert_eq!((crafting.matches("<rect").count(), crafting.matches("class=\"edge\"").count()), (3, 2));
}

#[test]
fn errors_keep_the_last_report_and_a_table_that_is_gone_leaves_nothing() {
    let project = game();
    let before = project.read("out/report/data/table-0.js");
    project.edit("items.csv", "axe,10", "axe,ten");
    assert!(project.run(&["report"]).exits(1).stderr.contains("items.csv:4"));
    assert_eq!(project.read("out/report/data/table-0.js"), before);
    project.write(
        "datac.yaml",
        "datac: 1\nname: game\ntables: {items: {source: items.csv, unknown: ignore, fields: {id: string}}}",
    );
    project.run(&["report"]).exits(0);
    assert!(!project.path("out/report/data/table-1.js").exists());
}

#[test]
fn reports_the_sample_game() {
    let project = Project::empty();
    project.run(&["report", repository().join("source-data").to_str().unwrap(), "--out", "out"]).exits(0);
    let Some(overview) = page(&project, "") else { return };
    in_order(&overview, &["Sizes", "switch2", "of 256 KiB", "Translations", ">fr<", "<meter", "Tables"]);
}
