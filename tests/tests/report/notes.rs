//! What stands beside a value: its origin, a ledger's entry, a change or a diagnostic.

use datac_tests::Project;

use super::browser::in_browsers;
use super::{in_order, reported};

fn game() -> Project {
    Project::new(
        "targets:
  pc: {groups: [server]}
  phone: {groups: [client], overrides: {units: phone.csv}}
layers: {winter: {tables: {units: winter.csv}, remove: {units: [bear]}}}
tables:
  items: {source: items.csv, key: id, fields: {id: string}}
  units:
    source: units.csv
    key: id
    fields:
      id: string
      health: i32
      drop: ref<items>
      speed: {type: i32, default: 3}
      threat: {type: i32, compute: self.health * 2}
      cheat: {type: i32?, only: [server]}
  ledger: {source: ledger.csv, fields: {target: string, before: f64, after: f64, why: string}}",
    )
    .with("items.csv", "id\nfur\ngem\n")
    .with("units.csv", "id,health,drop,cheat\nwolf,10,fur,7\nbear,30,fur,\n")
    .with("phone.csv", "id,drop\nwolf,gem\n")
    .with("winter.csv", "id,health,drop\nwolf,15,\nyeti,90,fur\n")
    .with("ledger.csv", "target,before,after,why\nunits.wolf.health,8,10,It died too soon\n")
}

#[test]
fn a_row_is_shown_as_each_target_and_layer_has_it() {
    in_browsers(&reported(game()), |browser| {
        in_order(
            &browser.open("table=items&key=gem").text(),
            &["Referred to by", "units (1)", "wolf", "drop for phone"],
        );
        assert_eq!(browser.click("td a").texts(".rows tr + tr th"), ["wolf"]);

        let values = browser.open("table=units&key=wolf").texts("dd");
        in_order(&values[1], &["10", "Ledger: 8 → 10", "It died too soon"]);
        assert_eq!(values[2..], ["fur", "3the default", "20= self.health * 2", "7not shipped to phone"]);
        assert!(browser.text().contains("It differs in target phone, layer winter."));
        assert_eq!(browser.texts(".withheld"), [""; 0]);

        browser.click("option[value='target:phone']");
        in_order(
            &browser.texts("dd")[2],
            &["gem", "overridden for phone, at phone.csv:2", "the sources have fur"],
        );
        assert_eq!(browser.texts(".withheld"), ["7"]);

        let values = browser.click("option[value='layer:winter']").texts("dd");
        in_order(&values.concat(), &["15", "set by winter, at winter.csv:2", "30", "the sources have 20"]);
        assert_eq!(browser.click("h1 a").texts(".rows tr + tr th a"), ["wolf", "yeti"]);
        assert!(browser.click(".rows tr:last-child a").text().contains("added by winter, in winter.csv"));
        assert!(
            browser
                .open("table=units&key=bear&view=layer:winter")
                .text()
                .contains("no row bear in layer winter")
        );
    });
}

#[test]
fn changes_since_a_build_are_marked() {
    let project = game();
    project.run(&["build", "--out", "shipped"]).exits(0);
    project.edit("units.csv", "wolf,10", "wolf,12");
    project.write("items.csv", "id\nfur\ngem\nhorn\n");
    project.run(&["report", "--since", "absent"]).exits(2);
    project.run(&["report", "--since", "shipped/pc"]).exits(0);
    in_browsers(&project, |browser| {
        browser.open("").click("header a[href*=changes]");
        in_order(
            &browser.text(),
            &["shipped/pc", "items horn", "added", "units wolf", "health: 10 → 12", "threat: 20 → 24"],
        );
        assert!(browser.click("tr:last-child a").texts("dd")[1].contains("health: 10 → 12"));
        assert_eq!(browser.open("table=units").texts("td.change"), ["10 12", "20 24"]);
        assert_eq!(browser.open("table=items").click("#marked").texts(".rows tr + tr th"), ["hornadded"]);
    });
}

#[test]
fn a_project_with_errors_has_each_at_its_row() {
    let project = game();
    project.edit("units.csv", "bear,30,fur", "bear,lots,fru");
    project.write("items.csv", "id\nfur\ngem\nfur\n");
    project.edit(
        "ledger.csv",
        "why\n",
        "why\nunits.wolf.speed,1,2,Slow\nunits.wolf.speed,two,3,Still slow\n",
    );
    assert!(project.run(&["report"]).exits(1).stderr.contains("units.csv:3"));
    in_browsers(&project, |browser| {
        in_order(&browser.open("").text(), &["Errors and warnings", "units bear", "not built"]);
        let values = browser.open("table=units&key=bear").texts("dd");
        in_order(&values[1], &["no value", "error", "lots", "units.csv:3"]);
        in_order(&values[2], &["fru", "error", "units.csv:3"]);
        assert_eq!(browser.open("table=items&marked=1").texts(".rows tr + tr th a"), ["fur"]);
        assert_eq!(browser.click(".rows th.error a").address(), "table=items&key=fur%7E2");
        assert_eq!(browser.open("table=ledger").texts("tr:has(th.error) td:last-child"), ["Still slow"]);
    });
}

#[test]
fn the_same_data_gives_the_same_site_and_a_table_that_is_gone_leaves_nothing() {
    let (project, again) = (super::sample(), super::sample());
    let files = datac_tests::files_under(&project.path("out"));
    assert!(files.len() > 50);
    for file in files.iter().map(|file| file.strip_prefix(project.path("")).unwrap_or(file)) {
        assert!(project.read(file) == again.read(file), "{}", file.display());
    }
    project.write(
        "datac.yaml",
        "datac: 1\nname: game\ntables: {items: {source: items.csv, fields: {id: string}}}",
    );
    let project = reported(project.with("items.csv", "id\naxe\n"));
    assert!(again.path("out/report/data/rows-1-0.js").exists());
    assert!(!project.path("out/report/data/rows-1-0.js").exists());
}

#[test]
fn a_change_or_a_fault_says_which_target_or_layer_has_it() {
    let project = game();
    project.run(&["build", "--layer", "winter", "--out", "shipped"]).exits(0);
    project.edit("winter.csv", "wolf,15", "wolf,17");
    project.run(&["report", "--since", "shipped/pc", "--layer", "winter"]).exits(0);
    in_browsers(&project, |browser| {
        assert_eq!(
            browser.open("table=units").texts("td.change")[0],
            "10health: 15 → 17 in target pc with layer winter"
        );
        assert_eq!(browser.open("changes=1").click("td a").click("h1 a").texts("td.change")[0], "15 17");
    });
    project.edit("winter.csv", "90,fur", "90,fru");
    project.run(&["report"]).exits(1);
    in_browsers(&project, |browser| {
        in_order(&browser.open("").click(".note a").texts("dd")[2], &["fru", "error with layer winter"]);
    });
}

#[test]
fn an_inherited_value_names_its_parent_and_its_change() {
    let fields = "fields: {id: string, health: i32, speed: i32}";
    let project = Project::new(&format!(
        "tables: {{units: {{source: units.yaml, key: id, inherit: {{parent: like, multiply: times}}, {fields}}}}}"
    ));
    let units = "- {id: wolf, health: 10, speed: 3}\n- {id: alpha, like: wolf, times: {health: 2}}";
    in_browsers(&reported(project.with("units.yaml", units)), |browser| {
        let values = browser.open("table=units&key=alpha").texts("dd");
        in_order(&values[1], &["20", "after `multiply` at units.yaml:2"]);
        assert_eq!(values[2], "3inherited from wolf, in units.yaml");
    });
}

#[test]
fn a_line_that_a_layer_kills_from_another_node_is_drawn_dead() {
    let start = |lit| {
        format!("title: Start\n---\n<<declare $lit = false>>\n<<set $lit = {lit}>>\n<<jump Cave>>\n===\n")
    };
    let cave = "title: Cave\n---\n<<if $lit>>\nYou see.\n<<endif>>\n===\n";
    let project = Project::new(
        "layers: {night: {tables: {story: night.yarn}}}\ntables: {story: {extends: std/story, source: story.yarn}}",
    );
    let project = reported(project.with("story.yarn", start(true) + cave).with("night.yarn", start(false)));
    in_browsers(&project, |browser| {
        assert_eq!(browser.open("table=story&key=Cave").texts(".node.dead"), [""; 0]);
        assert_eq!(browser.click("option[value='layer:night']").texts(".node.dead"), ["You see."]);
    });
}
