//! Publishing on channels, and what `pull` then does.

use datac_loader::hotfix::format::channel::ChannelIndex;
use datac_loader::hotfix::format::{INDEX_MAGIC, Signed};

use super::studio::{Studio, says};

fn index(studio: &Studio, channel: &str) -> ChannelIndex {
    ChannelIndex::read(Signed::open(&studio.read(format!("{channel}/index")), INDEX_MAGIC).unwrap().body)
        .unwrap()
}

/// Publishes a version for each damage, from `v1` on.
fn studio_with(damages: &[i32]) -> Studio {
    let studio = Studio::new();
    for (version, &damage) in (1..).zip(damages) {
        studio.with_damage(&format!("v{version}"), damage);
        studio.publish(&format!("v{version}"), "").exits(0);
    }
    studio
}

#[test]
fn a_client_at_any_version_reaches_the_newest_in_one_download() {
    let studio = Studio::new();
    let shipped = studio.files("v0");
    for version in 1..=4 {
        studio.with_damage(&format!("v{version}"), 30 + version);
        studio.publish(&format!("v{version}"), "").exits(0);
        studio.pull(&format!("store{version}"), "").exits(0);
    }
    // Games need nothing that is private.
    std::fs::remove_dir_all(studio.path("live/private")).unwrap();
    let line = index(&studio, "live").lines.remove(0);
    let steps: Vec<_> = line.steps.iter().map(|step| (step.from, step.to)).collect();
    assert_eq!(steps, [(0, 1), (1, 2), (2, 3), (0, 4), (3, 4)]);
    for version in 0..4 {
        let (store, size) = (
            format!("store{version}"),
            line.steps[3].size.min(line.steps[if version == 3 { 4 } else { 3 }].size),
        );
        says(studio.pull(&store, ""), 0, &format!("version 4, after {size} bytes"));
        assert_eq!(studio.damage(&store), 34);
        says(studio.pull(&store, ""), 0, "up to date at version 4");
    }
    assert!(studio.files("v0") == shipped);
    says(studio.hotfix("status --channel live"), 0, &line.steps[3].path());
    says(studio.publish("v1", ""), 2, "restore that folder");
}

#[test]
fn a_rollback_is_a_higher_version_and_needs_no_download() {
    let studio = studio_with(&[35]);
    studio.pull("store", "").exits(0);
    studio.with_damage("v2", 9000);
    studio.publish("v2", "").exits(0);
    studio.pull("late", "").exits(0);
    says(studio.hotfix("rollback --channel live --to 1 --key daily"), 0, "version 3");
    says(studio.pull("store", ""), 0, "version 3, after 0 bytes");
    studio.pull("late", "").exits(0);
    assert_eq!((studio.damage("store"), studio.damage("late")), (35, 35));

    studio.hotfix("rollback --channel live --to 0 --key daily").exits(0);
    says(studio.pull("store", ""), 0, "version 4, after 0 bytes");
    assert_eq!(studio.damage("store"), 30);
    assert_eq!(
        studio.files("store").keys().collect::<Vec<_>>(),
        ["client-id", "hotfix.lock", "hotfix.state"]
    );
    says(studio.hotfix("rollback --channel live --to 5 --key daily"), 2, "the newest is 4");
    says(studio.hotfix("status --channel live"), 0, "the data of version 1");
}

#[test]
fn publishing_again_adds_no_version_and_each_index_has_its_own_size() {
    let studio = studio_with(&[35]);
    let mut sizes = vec![studio.read("live/index").len()];
    for _ in 0..5 {
        says(studio.publish("v1", ""), 0, "version 1 has this data already");
        assert!(!sizes.contains(&studio.read("live/index").len()));
        sizes.push(studio.read("live/index").len());
    }
}

#[test]
fn a_rollout_grows_without_dropping_anyone() {
    let studio = studio_with(&[35]);
    studio.with_damage("v2", 40);
    studio.publish("v2", "--rollout 0").exits(0);
    let reached = |stores: &str| -> Vec<bool> {
        let pull = |client| studio.pull(&format!("{stores}{client}"), &format!("--client {client}")).exits(0);
        (0..24).map(|client| !pull(client).stdout.contains("has not reached")).collect()
    };
    let roll_out = |percent: u32| {
        studio.hotfix(&format!("amend --channel live --key daily --rollout {percent}")).exits(0)
    };
    assert_eq!(reached("a"), [false; 24]);
    assert_eq!(studio.damage("a0"), 35);
    roll_out(30);
    let early = reached("a");
    roll_out(70);
    let later = reached("b");
    let count = |reached: &[bool]| reached.iter().filter(|&&is_reached| is_reached).count();
    assert!(0 < count(&early) && count(&early) < count(&later) && count(&later) < 24, "{early:?} {later:?}");
    assert!(early.iter().zip(&later).all(|(early, later)| early <= later));

    roll_out(100);
    roll_out(0);
    assert_eq!(reached("b"), later);
    says(studio.pull("new", ""), 0, "now at version 1");
}

#[test]
fn an_older_index_and_a_fork_are_refused() {
    let studio = studio_with(&[35]);
    studio.copy("live", "earlier");
    studio.with_damage("v2", 40);
    studio.publish("v2", "").exits(0);
    studio.pull("store", "").exits(0);

    studio.copy("earlier", "live");
    says(studio.pull("store", ""), 1, "older than");
    // Its serial catches up, and its version is still lower.
    studio.hotfix("amend --channel live --key daily").exits(0);
    says(studio.pull("store", ""), 1, "older than");
    studio.with_damage("fork", 41);
    studio.publish("fork", "").exits(0);
    says(studio.pull("store", ""), 1, "contradicts");
    assert_eq!(studio.damage("store"), 40);

    studio.with_damage("v3", 42);
    studio.publish("v3", "").exits(0);
    studio.pull("store", "").exits(0);
    assert_eq!(studio.damage("store"), 42);
}

#[test]
fn another_channel_another_target_and_mixed_files_are_refused() {
    let studio = studio_with(&[35]);
    studio.pull("store", "").exits(0);
    studio.with_damage("v2", 40);
    studio.publish("v2", "").exits(0);
    studio.copy("live", "good");

    let steps = index(&studio, "live").lines.remove(0).steps;
    for step in &steps[1..] {
        studio.write(format!("live/{}", step.path()), studio.read(format!("live/{}", steps[0].path())));
    }
    says(studio.pull("store", ""), 1, "patches/");
    says(studio.hotfix("status --channel live"), 1, "missing or damaged");
    std::fs::remove_dir_all(studio.path("live/patches")).unwrap();
    says(studio.pull("store", ""), 2, "try again later");

    studio.hotfix("publish --channel staging --base v0 --build v2 --key daily").exits(0);
    studio.copy("staging", "live");
    says(studio.pull("store", ""), 1, "another channel, `staging`");
    says(studio.pull("new", "--name live"), 1, "another channel, `staging`");

    studio.edit("datac.yaml", "tables:", "targets: { default: {}, switch: {} }\ntables:");
    studio.build();
    let for_switch = "--base out/switch --build out/switch --key daily --name live";
    says(studio.hotfix(&format!("publish --channel good {for_switch}")), 1, "its own channel");
    studio.hotfix(&format!("publish --channel switch {for_switch}")).exits(0);
    studio.copy("switch", "live");
    says(studio.pull("store", ""), 1, "another target");
    assert_eq!(studio.damage("store"), 35);

    studio.copy("good", "live");
    studio.pull("store", "").exits(0);
    assert_eq!(studio.damage("store"), 40);
}

#[test]
fn a_higher_key_retires_a_stolen_one_and_undoes_its_work() {
    let studio = studio_with(&[35]);
    studio.copy("live", "ours");
    for damage in [666, 667, 668] {
        studio.with_damage("stolen", damage);
        studio.publish("stolen", "").exits(0);
    }
    studio.pull("store", "").exits(0);
    assert_eq!(studio.damage("store"), 668);
    studio.copy("live", "theirs");

    studio.copy("ours", "live");
    says(studio.hotfix("amend --channel live --key spare"), 0, "another key signed the index");
    says(studio.pull("store", ""), 0, "now at version 1");
    assert_eq!(studio.damage("store"), 35);

    studio.copy("theirs", "live");
    says(studio.pull("store", ""), 1, "retired");
    // A game update does not bring the key back.
    says(
        studio.hotfix("pull --channel live --base v1 --pub daily.pub --pub spare.pub --store store"),
        1,
        "retired",
    );
    says(
        studio.hotfix("pull --channel live --base v0 --pub spare.pub --store new"),
        1,
        "not signed by a trusted key",
    );
}

#[test]
fn a_change_of_signers_tells_what_games_will_do() {
    let studio = studio_with(&[35]);
    assert!(studio.hotfix("amend --channel live --key daily --key spare").exits(0).stderr.is_empty());
    says(studio.hotfix("retire --channel live --base v0 --key daily"), 0, "will refuse it");
    says(studio.hotfix("amend --channel live --key spare"), 0, "go back to their shipped data");
}

#[test]
fn a_channel_that_has_lost_its_index_does_not_start_again() {
    let studio = studio_with(&[35]);
    studio.remove("live/index");
    says(studio.publish("v1", ""), 2, "restore it");
    assert!(!studio.path("live/index").exists());
}

#[test]
fn promotion_publishes_the_very_same_bytes() {
    let studio = studio_with(&[35, 40]);
    says(studio.hotfix("promote --from live --channel production --key spare"), 0, "offers version 1");
    let (staged, promoted) = (studio.files("live/patches"), studio.files("production/patches"));
    assert!(promoted.len() == 1 && promoted.iter().all(|(name, patch)| staged.get(name) == Some(patch)));
    studio.hotfix("pull --channel production --base v0 --pub spare.pub --store store").exits(0);
    let stored = studio.files("store");
    assert!(stored.values().any(|file| *file == studio.read("v2/base.pack")));
    assert_eq!(index(&studio, "production").name, "production");
}

#[test]
fn a_channel_serves_several_bases_and_a_game_update_sets_old_hotfixes_aside() {
    let studio = studio_with(&[35]);
    studio.copy("v0", "installed");
    let pull = || studio.hotfix("pull --channel live --base installed --pub daily.pub --store store");
    pull().exits(0);
    studio.with_damage("update", 50);
    studio.copy("update", "installed");
    assert_eq!(studio.damage("store"), 50);
    says(pull(), 0, "no hotfixes for this base");
    assert!(!studio.files("store").keys().any(|name| name.ends_with(".patched")));

    studio.with_damage("update1", 55);
    studio.hotfix("publish --channel live --base update --build update1 --key daily").exits(0);
    pull().exits(0);
    studio.pull("old", "").exits(0);
    assert_eq!((studio.damage("store"), studio.damage("old")), (55, 35));

    says(studio.hotfix("rollback --channel live --to 0 --key daily"), 2, "choose one with --base");
    says(studio.hotfix("rollback --channel live --to 0 --key daily --base v1"), 2, "not a base");
    let status = studio.hotfix("status --channel live").exits(0).stdout;
    let id = status.lines().rev().find_map(|line| line.strip_prefix("base ")).unwrap();
    studio.hotfix(&format!("rollback --channel live --to 0 --key daily --base {id}")).exits(0);
    studio.hotfix("retire --channel live --base v0 --key daily").exits(0);
    pull().exits(0);
    says(studio.pull("old", ""), 0, "no hotfixes for this base");
    assert_eq!((studio.damage("store"), studio.damage("old")), (50, 35));

    says(studio.publish("update1", ""), 0, "offers version 2");
    studio.pull("old", "").exits(0);
    assert_eq!(studio.damage("old"), 55);
}
