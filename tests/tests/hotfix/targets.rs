//! One command over a channel for each target.

use datac_tests::Project;

use super::studio::{Studio, says};

const GAME: &str = "
targets: {pc: {groups: [client]}, ps5: {groups: [client]}, server: {groups: [server]}}
tables:
  weapons: {source: weapons.csv, key: id, fields: {id: string, damage: i32, drop: {type: i32, only: [server]}}}
";
pub const TARGETS: [&str; 3] = ["pc", "ps5", "server"];

/// The shipped game is in `v0`.
pub fn studio() -> Studio {
    let studio = Studio::of(Project::new(GAME));
    build(&studio, "v0", 30, 1);
    studio
}

pub fn build(studio: &Studio, out: &str, damage: i32, drop: i32) {
    studio.write("weapons.csv", format!("id,damage,drop\nrifle,{damage},{drop}\n"));
    studio.run(&["build", "--out", out]).exits(0);
}

/// The rifle's damage in each target's game, which must be at this version.
#[track_caller]
pub fn pulled(studio: &Studio, channels: &str, version: usize) -> [i64; 3] {
    TARGETS.map(|target| {
        let (channel, store) = (channels.replace('*', target), format!("stores/{target}"));
        let pull = format!(
            "pull --channel {channel} --name live --base v0/{target} --pub daily.pub --store {store}"
        );
        says(studio.hotfix(&pull), 0, &format!("at version {version}"));
        studio.damage(&store)
    })
}

#[test]
fn one_command_takes_every_target_through_the_same_versions() {
    for (staging, live, channels) in
        [("staging", "live", "live/*"), ("{target}/staging", "{target}/live", "*/live")]
    {
        let studio = studio();
        let sign = |command: &str| studio.hotfix(&format!("{command} --key daily"));
        for (damage, drop, version) in [(35, 1, 1), (35, 2, 2), (35, 2, 2), (40, 2, 3)] {
            build(&studio, "out", damage, drop);
            let said = sign(&format!("publish --channel {staging} --base v0 --build out")).exits(0).stdout;
            assert!(version == 2 || said.contains("for pc, ps5, server:"), "{said}");
            sign(&format!("promote --from {staging} --channel {live} --rollout 0")).exits(0);
            sign(&format!("amend --channel {live} --rollout 100 --base v0")).exits(0);
            assert_eq!(pulled(&studio, channels, version), [i64::from(damage); 3]);
        }
        sign(&format!("rollback --channel {live} --to 2")).exits(0);
        assert_eq!(pulled(&studio, channels, 4), [35; 3]);
        assert_eq!(
            studio.hotfix(&format!("status --channel {live}")).exits(0).stdout.matches("version 4").count(),
            3
        );
        sign(&format!("retire --channel {live} --base v0")).exits(0);
        assert!(!studio.hotfix(&format!("status --channel {live}")).exits(0).stdout.contains("version"));
    }
}

#[test]
fn a_refusal_for_one_target_changes_no_channel() {
    let studio = studio();
    build(&studio, "v1", 35, 1);
    studio.edit("datac.yaml", "type: i32, only", "type: string, only");
    build(&studio, "unreadable", 40, 1);
    says(studio.publish("unreadable", ""), 1, "server: shipped games could not read");
    assert!(!studio.path("live").exists());

    studio.publish("v1", "").exits(0);
    let before = studio.files("live");
    says(studio.publish("unreadable", ""), 1, "server: ");
    says(studio.publish("v1/pc", ""), 2, "--target");
    says(studio.publish("v1", "--target xbox"), 2, "no target `xbox`");
    says(
        studio.hotfix("publish --channel live --base v0/pc --build v1/pc --key daily"),
        2,
        "for each target",
    );
    says(
        studio.hotfix("publish --channel live/pc --base v0 --build v1 --key daily"),
        2,
        "one target's channel",
    );
    let mut locked = studio.path("live/server/index").metadata().unwrap().permissions();
    locked.set_readonly(true);
    std::fs::set_permissions(studio.path("live/server/index"), locked).unwrap();
    says(studio.hotfix("rollback --channel live --to 0 --key daily"), 2, "read-only");
    assert!(studio.files("live") == before);
}

#[test]
fn targets_that_were_published_apart_come_back_into_step() {
    let studio = studio();
    for (out, damage) in [("v1", 35), ("v2", 40), ("v3", 45)] {
        build(&studio, out, damage, 1);
    }
    studio.publish("v1", "").exits(0);
    // Versions are told apart by the second in which they were published.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    studio.publish("v2", "--target pc").exits(0);
    studio.publish("v3", "").exits(0);
    assert_eq!(pulled(&studio, "live/*", 3), [45; 3]);
    says(studio.hotfix("rollback --channel live --to 2 --key daily"), 2, "not published together");
    studio.hotfix("rollback --channel live --to 1 --key daily").exits(0);
    assert_eq!(pulled(&studio, "live/*", 4), [35; 3]);
}

#[test]
fn a_channels_files_grow_in_step_with_its_versions() {
    let studio = Studio::new();
    for version in 1..=20 {
        studio.with_damage("new", 30 + version);
        studio.publish("new", "").exits(0);
        studio.pull(if version % 7 == 0 { "seldom" } else { "often" }, "").exits(0);
    }
    studio.pull("seldom", "").exits(0);
    assert_eq!(["seldom", "often"].map(|store| studio.damage(store)), [50; 2]);
    assert!(studio.files("live/patches").len() < 40);
}

#[test]
fn a_publish_that_was_cut_short_is_finished_by_running_it_again() {
    let studio = studio();
    build(&studio, "v1", 35, 1);
    build(&studio, "v2", 40, 1);
    studio.publish("v1", "").exits(0);
    let index = studio.read("live/server/index");
    studio.publish("v2", "--rollout 99.99").exits(0);
    studio.write("live/server/index", index);
    studio.publish("v2", "--rollout 99.99").exits(0);
    studio.hotfix("amend --channel live --rollout 0 --key daily").exits(0);
    assert_eq!(pulled(&studio, "live/*", 1), [35; 3]);
    studio.hotfix("amend --channel live --rollout 100 --target pc --key daily").exits(0);
    says(studio.publish("v2", ""), 0, "ps5: `live` offers version 2 to 0%");
    studio.hotfix("rollback --channel live --to 2 --key daily").exits(0);
    assert_eq!(pulled(&studio, "live/*", 3), [40; 3]);
}

#[test]
fn a_folder_that_is_not_what_it_seems_is_refused() {
    let studio = studio();
    build(&studio, "v1", 35, 1);
    let publish = |channel: &str| {
        studio.hotfix(&format!("publish --channel {channel} --base v0 --build v1 --key daily"))
    };
    let rollback = |channel: &str| studio.hotfix(&format!("rollback --channel {channel} --to 0 --key daily"));
    publish("all/{target}/live").exits(0);
    says(rollback("all/pc"), 2, "is for the target `pc`");
    says(publish("all/live"), 2, "did you mean");
    says(publish("live-{target}"), 2, "whole name");
    studio.remove("all/ps5/live/index");
    says(rollback("all/{target}/live"), 2, "restore it");
}
