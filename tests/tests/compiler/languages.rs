//! PO files and language packs.

use std::process::Command;

use datac_tests::{Project, tool};

use super::items;

fn translated() -> Project {
    let locales = "locales: { source: en, all: [en, es-ES, es-MX], fallback: { es-MX: es-ES } }\n";
    let project = items("name: text", locales, "id,name\ncar,Car\nsign,\"Say \"\"hi\"\"\nto {who}\"\n");
    project.run(&["loc", "extract"]).exits(0);
    project.edit("loc/es-ES.po", "msgid \"Car\"\nmsgstr \"\"", "msgid \"Car\"\nmsgstr \"Coche\"");
    project.edit("loc/es-ES.po", "{who}\"\nmsgstr \"\"", "{who}\"\nmsgstr \"Saluda a {who}\"");
    project.edit("loc/es-MX.po", "msgid \"Car\"\nmsgstr \"\"", "msgid \"Car\"\nmsgstr \"Carro\"");
    project
}

fn names(project: &Project, locale: &str) -> Vec<String> {
    let rows = project.build().run(&["dump", "out/default", "items", "--locale", locale]).exits(0).json();
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap().to_owned()).collect()
}

fn codes(project: &Project) -> Vec<String> {
    project
        .check()
        .iter()
        .map(|found| format!("{} {}", found["code"].as_str().unwrap(), found["file"].as_str().unwrap()))
        .collect()
}

#[test]
fn each_language_reads_with_its_fallback() {
    let project = translated();
    assert_eq!(codes(&project), [""; 0]);
    assert_eq!(names(&project, "es-MX"), ["Carro", "Saluda a {who}"]);
    assert_eq!(names(&project, "es-ES")[0], "Coche");
    assert_eq!(names(&project, "en")[0], "Car");
}

#[test]
fn a_changed_source_makes_its_translations_fuzzy_and_none_is_lost() {
    let project = translated();
    project.edit("items.csv", "car,Car", "car,Truck");
    assert_eq!(names(&project, "es-ES")[0], "Truck");
    project.run(&["loc", "extract"]).exits(0);
    assert!(project.text("loc/es-ES.po").contains(
        "#, fuzzy\n#| msgid \"Car\"\nmsgctxt \"items/car/name\"\nmsgid \"Truck\"\nmsgstr \"Coche\""
    ));
    assert_eq!(codes(&project), ["stale-translation loc/es-ES.po", "stale-translation loc/es-MX.po"]);
    assert_eq!(names(&project, "es-ES")[0], "Truck");

    let with_both_rows = (project.text("items.csv"), project.text("loc/es-ES.po"));
    project.write("items.csv", "id,name\nother,Other\n");
    project.run(&["loc", "extract"]).exits(0);
    assert!(project.text("loc/es-ES.po").contains("#~ msgstr \"Saluda a {who}\""));
    if let Some(msgfmt) = tool("msgfmt") {
        let checked = Command::new(msgfmt)
            .args(["--check", "-o"])
            .arg(project.path("es.mo"))
            .arg(project.path("loc/es-ES.po"))
            .output()
            .unwrap();
        assert!(checked.status.success(), "{checked:?}");
    }
    project.write("items.csv", with_both_rows.0);
    project.run(&["loc", "extract"]).exits(0);
    assert_eq!(project.text("loc/es-ES.po"), with_both_rows.1);
}

#[test]
fn a_new_row_or_a_rename_leaves_language_packs_alone() {
    let project = translated();
    let before = project.build().read("out/default/base.es-ES.pack");
    project.edit("items.csv", "car,", "bus,Bus\ncar,");
    project.edit("datac.yaml", "name: text", "title: { type: text, was: name }");
    assert_eq!(project.build().read("out/default/base.es-ES.pack"), before);
}

#[test]
fn a_po_file_that_cannot_be_read_is_never_rewritten() {
    let project = translated();
    project.edit("loc/es-ES.po", "\"Coche\"", "\"Coche");
    let broken = project.text("loc/es-ES.po");
    assert!(project.run(&["loc", "extract"]).exits(1).stderr.contains("es-ES.po"));
    assert_eq!(project.text("loc/es-ES.po"), broken);
}

#[test]
fn unreals_own_keys_are_kept() {
    let project = Project::new(
        "locales: { source: en, all: [fr] }\ntables: { items: { source: items.csv, key: id, fields: { id: string, title: text } } }\n",
    );
    project.write(
        "items.csv",
        "---,Title\na,\"NSLOCTEXT(\"\"UI\"\", \"\"Hello\"\", \"\"Hi\"\")\"\nb,\"INVTEXT(\"\"v1\"\")\"\n",
    );
    project.run(&["loc", "extract"]).exits(0);
    assert!(project.text("loc/fr.po").ends_with("\n\nmsgctxt \"UI,Hello\"\nmsgid \"Hi\"\nmsgstr \"\"\n"));
}

#[test]
fn a_build_system_is_told_where_a_translation_may_appear() {
    let project = Project::new(
        "locales: {source: en, all: [en, fr], files: 'loc/{locale}.po'}\n\
         tables:\n  items: {source: items.csv, key: id, fields: {id: string, name: text}}\n",
    );
    let project = project.with("items.csv", "id,name\nsword,Sword\n").with("loc/notes.txt", "");
    project.run(&["build", "--depfile", "deps.d"]).exits(0);
    assert!(project.text("deps.d").lines().any(|line| line == "loc:"), "{}", project.text("deps.d"));
}

#[test]
fn a_cached_text_keeps_its_place_whatever_the_threads() {
    let project = Project::new(
        "locales: {source: en, all: [en, fr], files: '{locale}.po'}\n\
         tables:\n  t: {source: t.csv, key: id, fields: {id: i32, pad: string, name: text?}}\n",
    );
    let rows: String = (0..4000).map(|id| format!("{id},{},\n", "x".repeat(300))).collect();
    let project = project.with("t.csv", format!("id,pad,name\n{rows}4000,x,Sword\n"));
    for jobs in ["1", "2"] {
        project.write("fr.po", format!("# {jobs}\nmsgid \"\"\nmsgstr \"\"\n"));
        let said = project.run(&["build", "--jobs", jobs]).exits(0).stderr;
        assert!(said.contains("t.csv:4002:8"), "{said}");
    }
}
