//! How outputs reach the disk.

use std::fs;
use std::process::{Command, Stdio};

use datac_loader::{Build, BuildError, Error};
use datac_tests::{Project, datac, tool, validate_packs};
use serde_json::Value;

use super::items;

const PACK: &str = "out/default/base.pack";

fn hp(build: &Build) -> Option<i64> {
    build.database().table("items")?.get("rat")?.field("hp")?.as_i64()
}

#[test]
fn the_manifest_has_sizes_and_hashes() {
    let project = items("hp: u8", "", "id,hp\nrat,1\n");
    let manifest: Value = serde_json::from_slice(&project.build().read("out/default/manifest.json")).unwrap();
    let (entry, pack) = (&manifest["packs"][0], project.read(PACK));
    assert_eq!((&entry["file"], &entry["size"]), (&"base.pack".into(), &pack.len().into()));
    assert_eq!(entry["blake3"], blake3::hash(&pack).to_string());
}

#[test]
fn a_failed_or_unchanged_build_touches_nothing_and_a_mapping_outlives_a_new_one() {
    let project = items("hp: u8", "", "id,hp\nrat,1\n");
    let running = Build::open(project.build().path("out/default")).unwrap();
    let modified = || project.path(PACK).metadata().unwrap().modified().unwrap();
    let first = modified();
    project.run(&["build", "--no-cache"]).exits(0);
    project.write("items.csv", "id,hp\nrat,x\n");
    project.run(&["build"]).exits(1);
    assert_eq!(modified(), first);
    project.write("items.csv", "id,hp\nrat,2\n");
    assert_eq!(
        (hp(&Build::open(project.build().path("out/default")).unwrap()), hp(&running)),
        (Some(2), Some(1))
    );
}

#[test]
fn bytes_do_not_depend_on_folder_threads_zone_or_creation_order() {
    let build = |order: &[usize], jobs: &str, zone: &str| {
        let project = Project::new(
            "tables: { items: { source: \"data/*.csv\", key: id, fields: { id: string, at: datetime } } }\n",
        );
        for file in order {
            let rows: String = (0..if *file == 1 { 50_000 } else { 3 })
                .map(|row| format!("item_{file}_{row},2026-03-29 02:30\n"))
                .collect();
            project.write(format!("data/{file}.csv"), format!("id,at\n{rows}"));
        }
        assert!(
            datac()
                .args(["build", "--jobs", jobs])
                .arg(project.path(""))
                .env("TZ", zone)
                .output()
                .unwrap()
                .status
                .success()
        );
        validate_packs(&project.path("out"));
        (project.read(PACK), project.read("out/default/manifest.json"))
    };
    assert!(build(&[0, 1, 2], "1", "UTC") == build(&[2, 0, 1], "4", "Europe/Berlin"));
}

#[test]
fn verify_lists_what_differs_and_writes_nothing() {
    let project = items("hp: u8", "", "id,hp\nrat,1\n");
    project.run(&["build", "--verify"]).exits(1);
    assert!(!project.path("out").exists());
    project.build().run(&["build", "--verify"]).exits(0);
    let before = project.read(PACK);
    project.edit("items.csv", "1", "2");
    assert!(project.run(&["build", "--verify"]).exits(1).stderr.contains("base.pack"));
    assert_eq!(project.read(PACK), before);
}

#[test]
fn a_read_only_output_is_named_and_nothing_changes() {
    let project = items("hp: u8", "", "id,hp\nrat,1\n");
    let (manifest, before) = (project.build().path("out/default/manifest.json"), project.read(PACK));
    let mut permissions = manifest.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&manifest, permissions).unwrap();
    project.edit("items.csv", "1", "2");
    assert!(project.run(&["build"]).exits(2).stderr.contains("manifest.json is read-only"));
    assert_eq!(project.read(PACK), before);
}

#[test]
fn a_half_replaced_set_is_noticed_and_mended() {
    let project = items("hp: u8", "", "id,hp\nrat,1\n");
    let old = project.build().read(PACK);
    project.edit("items.csv", "1", "2");
    project.build().write(PACK, old);
    assert!(matches!(Build::open(project.path("out/default")), Err(BuildError::Pack(_, Error::NotInSet))));
    assert_eq!(hp(&Build::open(project.build().path("out/default")).unwrap()), Some(2));
}

fn many_targets() -> Project {
    let targets: String = (0..40).map(|n| format!("  t{n}: {{}}\n")).collect();
    let rows: String = (0..3000).map(|n| format!("item{n},{}\n", n % 200)).collect();
    items("hp: u8", &format!("targets:\n{targets}"), &format!("id,hp\nrat,0\n{rows}"))
}

#[test]
fn killed_builds_leave_no_torn_file() {
    let project = many_targets();
    project.build();
    let mut kills_midway = 0;
    for round in 1..=12 {
        project.edit("items.csv", &format!("rat,{}\n", round - 1), &format!("rat,{round}\n"));
        let mut child = datac().arg("build").arg(project.path("")).stderr(Stdio::null()).spawn().unwrap();
        // It is killed once it has started to write in some target's folder, a later one each time.
        let folder = project.path(format!("out/t{}", round * 3));
        while fs::read_dir(&folder).unwrap().count() == 3 && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        kills_midway += usize::from(!child.wait().unwrap().success());
        validate_packs(&project.path("out"));
        for target in 0..40 {
            match Build::open(project.path(format!("out/t{target}"))) {
                Ok(build) => build.verify().unwrap(),
                Err(error) => assert!(matches!(error, BuildError::Pack(_, Error::NotInSet)), "{error}"),
            }
        }
        project.build().run(&["build", "--verify"]).exits(0);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3, "temporary files are removed");
    }
    assert!(kills_midway > 0);
}

#[test]
fn builds_at_once_do_not_harm_each_other() {
    let project = many_targets();
    let children: Vec<_> = (0..4)
        .map(|_| datac().arg("build").arg(project.path("")).stderr(Stdio::null()).spawn().unwrap())
        .collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    project.run(&["build", "--verify"]).exits(0);
}

#[test]
fn ninja_rebuilds_just_when_the_depfile_says() {
    let Some(ninja) = tool("ninja") else { return };
    let project =
        Project::new("tables: { items: { source: \"my data/*.csv\", key: id, fields: { id: string } } }\n")
            .with("my data/a.csv", "id\na\n");
    let command = format!("{} build --depfile out/deps.d", datac().get_program().display());
    project.write("build.ninja", format!("rule datac\n  command = {command}\n  depfile = out/deps.d\n  restat = 1\nbuild out/default/manifest.json: datac\n"));
    let runs_datac = || {
        let output = Command::new(&ninja).current_dir(project.path("")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        // File times tick more coarsely than this test runs.
        std::thread::sleep(std::time::Duration::from_millis(30));
        !String::from_utf8_lossy(&output.stdout).contains("no work to do")
    };
    assert_eq!([runs_datac(), runs_datac()], [true, false]);
    project.write("my data/a.csv", "id\nb\n");
    assert_eq!([runs_datac(), runs_datac()], [true, false]);
    project.write("my data/new.csv", "id\nc\n");
    assert_eq!([runs_datac(), runs_datac()], [true, false]);
    fs::remove_file(project.path("my data/a.csv")).unwrap();
    assert_eq!([runs_datac(), runs_datac()], [true, false]);
    assert_eq!(project.run(&["dump", "out/default", "items"]).json(), serde_json::json!([{ "id": "c" }]));
}
