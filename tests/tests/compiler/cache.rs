//! The cache across runs: it saves work, and never changes a result.

use std::fs;

use datac_tests::Project;

const PACK: &str = "out/default/base.pack";

fn project() -> Project {
    let tables = "tables:\n  kinds: { source: kinds.csv, key: id, fields: { id: string, hp: u8 } }\n  \
                  items: { source: items.csv, key: id, fields: { id: string, kind: ref<kinds> } }\n";
    let rows: String = (0..2000).map(|n| format!("item{n},rat,\n")).collect();
    Project::new(tables)
        .with("kinds.csv", "id,hp\nrat,12\n")
        .with("items.csv", format!("id,kind,notes\n{rows}"))
}

/// The tables that a build works on, and whether it warns.
fn worked_on(project: &Project) -> (Vec<&'static str>, bool) {
    let text = project.run(&["build", "--timings"]).exits(0).stderr;
    (
        ["kinds", "items"].into_iter().filter(|table| text.contains(&format!("ms  {table}\n"))).collect(),
        text.contains("warning[unknown-field]"),
    )
}

#[test]
fn only_what_changed_is_done_again_and_warnings_survive() {
    let project = project();
    assert_eq!(worked_on(&project), (vec!["kinds", "items"], true));
    assert_eq!(worked_on(&project), (vec![], true));
    project.edit("kinds.csv", "12", "13");
    assert_eq!(worked_on(&project), (vec!["kinds"], true));
    project.run(&["build", "--verify"]).exits(0);
}

#[test]
fn it_stays_valid_in_another_folder() {
    let moved = Project::copy_of(&project().build().path(""));
    fs::remove_dir_all(moved.path("out/default")).unwrap();
    assert_eq!(worked_on(&moved), (vec![], true));
    moved.run(&["build", "--verify"]).exits(0);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = project();
    // Only a file that has been left alone for a moment is trusted by its stamp.
    std::thread::sleep(std::time::Duration::from_millis(60));
    let modified = project.build().path("kinds.csv").metadata().unwrap().modified().unwrap();
    project.edit("kinds.csv", "12", "21");
    fs::File::options().write(true).open(project.path("kinds.csv")).unwrap().set_modified(modified).unwrap();
    assert_eq!(project.dump("kinds")[0]["hp"], 21);
}

#[test]
fn damage_to_the_cache_or_an_output_costs_only_time() {
    let project = project();
    let good = project.build().read(PACK);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        Vec::clear,
        |bytes| bytes.iter_mut().rev().step_by(101).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        let files: Vec<_> =
            fs::read_dir(project.path("out/.cache")).unwrap().map(|entry| entry.unwrap().path()).collect();
        assert!(files.len() >= 3, "an index, a table and .gitignore");
        for file in files {
            for path in [file, project.path(PACK)] {
                let mut bytes = project.read(&path);
                damage(&mut bytes);
                project.write(path, bytes);
            }
            assert!(project.build().read(PACK) == good);
        }
    }
    fs::remove_dir_all(project.path("out")).unwrap();
    project.write("out/.cache", "a file where the folder should be");
    assert!(project.build().read(PACK) == good);
}

#[test]
fn its_size_is_bounded() {
    let project = project();
    for round in 0..24 {
        project.write("items.csv", project.text("items.csv") + &format!("new{round},rat,\n"));
        project.build();
    }
    assert!(
        fs::read_dir(project.path("out/.cache")).unwrap().count() <= 19,
        "the last 17 runs' tables, an index and .gitignore"
    );
}

#[test]
fn other_files_in_its_folder_are_left_alone() {
    let (project, hash) = (project(), "ab".repeat(32));
    let foreign = ["notes.txt", "index", ".gitignore", "datac-notes", &hash, "clangd/index"];
    foreign.iter().for_each(|name| project.write(format!("out/.cache/{name}"), "mine"));
    let unused = project.path(format!("out/.cache/datac-{hash}"));
    for command in ["check", "build"] {
        project.write(&unused, "a table that no build lists");
        project.run(&[command]).exits(0);
        foreign.iter().for_each(|name| assert_eq!(project.text(format!("out/.cache/{name}")), "mine"));
        assert!(!unused.exists());
    }
}

#[test]
fn the_first_releases_cache_is_cleared_away() {
    let project = project();
    let names = || -> Vec<String> {
        let files = fs::read_dir(project.path("out/.cache")).unwrap();
        files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect()
    };
    project.build();
    for name in names() {
        let [from, to] =
            [&name, &name.replace("datac-", "")].map(|name| project.path("out/.cache").join(name));
        fs::rename(from, to).unwrap();
    }
    project.build();
    assert!(names().iter().all(|name| name.starts_with("datac-") || name == ".gitignore"), "{:?}", names());
}
