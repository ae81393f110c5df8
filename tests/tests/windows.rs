//! Files that other programs hold, as they do on Windows alone.

use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::time::Duration;

use datac_tests::Project;

use crate::hotfix::studio::{Studio, says};

const SHARE_READ: u32 = 1;

fn hold(project: &Project, file: &str, share: u32) -> File {
    File::options().read(true).share_mode(share).open(project.path(file)).unwrap()
}

#[test]
fn a_pack_that_a_game_will_not_share_changes_nothing_and_says_why() {
    let studio = Studio::new();
    let before = studio.files("out/default");
    studio.edit("weapons.csv", "30", "35");
    studio.edit("maps.csv", ",4", ",5");
    // `base.pack` would be replaced before either of these.
    for file in ["dlc.pack", "packs.set"] {
        let _game = hold(&studio, &format!("out/default/{file}"), SHARE_READ);
        says(studio.run(&["build"]), 2, &format!("{file}, so no file was changed; close the game"));
        assert!(studio.files("out/default") == before);
    }
    studio.build();
    assert_eq!(studio.damage("out/default"), 35);
}

#[test]
fn a_scanner_that_lets_go_holds_up_nothing() {
    let studio = Studio::new();
    for (file, damage) in [("out/default/base.pack", 35), ("weapons.csv", 40)] {
        studio.write("weapons.csv", format!("id,name,damage\nrifle,Rifle,{damage}\nknife,Knife,7\n"));
        let scanner = hold(&studio, file, 0);
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(1200));
            drop(scanner);
        });
        studio.build();
        assert_eq!(studio.damage("out/default"), damage);
    }
}

#[test]
fn a_depfile_waits_for_a_scanner_too() {
    let project =
        Project::new("tables:\n  t: { source: '*.csv', fields: { v: i32 } }\n").with("t.csv", "v\n1\n");
    project.build().write("notes.txt", "");
    let scanner = hold(&project, "out/default/manifest.json", SHARE_READ);
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(1200));
        drop(scanner);
    });
    project.run(&["build", "--depfile", "data.d"]).exits(0);
}

#[test]
fn a_workbook_that_is_open_in_excel_builds() {
    let project = Project::new("tables:\n  t: { source: '*.xlsx', fields: { v: i32 } }\n")
        .with("t.xlsx", crate::inputs::workbooks::xlsx(&["v", "7"], |_| {}))
        .with("~$t.xlsx", "the owner's name");
    let mut options = File::options();
    options.read(true).write(true).share_mode(SHARE_READ);
    let _excel = ["t.xlsx", "~$t.xlsx"].map(|file| options.open(project.path(file)).unwrap());
    assert_eq!(project.dump("t")[0]["v"], 7);
}

#[test]
fn a_source_that_has_not_changed_is_not_read_again() {
    let project =
        Project::new("tables:\n  t: { source: t.csv, fields: { v: i32 } }\n").with("t.csv", "v\n1\n");
    std::thread::sleep(Duration::from_millis(100));
    project.build();
    let unreadable = hold(&project, "t.csv", 0);
    project.build();
    drop(unreadable);

    // An edit that keeps the size and the time is still seen.
    let modified = project.path("t.csv").metadata().unwrap().modified().unwrap();
    project.write("t.csv", "v\n2\n");
    File::options().write(true).open(project.path("t.csv")).unwrap().set_modified(modified).unwrap();
    assert_eq!(project.dump("t")[0]["v"], 2);
}
