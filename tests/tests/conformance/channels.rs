//! A game in each language follows a channel on a real nginx, and all must print the same.
//!
//! A follower takes `STORE PORT CLIENT NOW [WRITE]`, and each run is one start of the game. It prints its data,
//! updates, and prints the outcome, the new data and what a running match keeps. With `WRITE` it keeps the
//! store's files itself, and that write or removal fails, as do all after it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use datac_tests::{Game, Project, repository, tool};

use super::toolchains::{self, Dotnet, driver};
use crate::hotfix::servers::{Server, nginx_with};
use crate::hotfix::studio::Studio;

struct Players {
    studio: Studio,
    nginx: Server,
    followers: Vec<(&'static str, Vec<PathBuf>)>,
}

impl Players {
    fn new() -> Option<Self> {
        let studio = Studio::new();
        let nginx = nginx_with(&studio, "")?;
        studio.edit("datac.yaml", "tables:", "codegen: { cpp: gen/data.hpp, csharp: gen/Data.cs }\ntables:");
        let generated = studio.build().path("gen");
        let cpp = tool("g++").map(|compiler| {
            let mut command = toolchains::cpp(&compiler, &generated, toolchains::SANITIZED);
            toolchains::link(&mut command, &driver("follower.cpp"), studio.path("cpp"))
        });
        let csharp = Dotnet::find().map(|dotnet| {
            dotnet.library_with_hotfixes(&generated, &[]);
            dotnet.program(&generated, &driver("Follower.cs"))
        });
        let followers = [
            ("rust", Some(vec![env!("CARGO_BIN_EXE_follower-under-test").into()])),
            ("c", toolchains::c(&driver("follower.c")).map(|program| vec![program])),
            ("console", console(&studio).map(|program| vec![program])),
            ("cpp", cpp.map(|program| vec![program])),
            ("csharp", csharp),
        ];
        let followers = followers.into_iter().filter_map(|(name, line)| Some((name, line?))).collect();
        Some(Self { studio, nginx, followers })
    }

    /// Every language starts the game on a store of its own, in `stores/<language>/<client>`.
    #[track_caller]
    fn start(&self, client: &str, days_ahead: u64, failing: &str) -> String {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + days_ahead * 86_400;
        // nginx's `ETag` is a file's size and second, and these indexes come faster than that.
        if let Ok(index) = File::options().append(true).open(self.studio.path("live/index")) {
            let second = datac_loader::format::murmur64a(&self.studio.read("live/index"), 0) >> 34;
            index.set_modified(UNIX_EPOCH + Duration::from_secs(second)).unwrap();
        }
        let run = |(name, line): &(&str, Vec<PathBuf>)| {
            let store = format!("stores/{name}/{client}");
            std::fs::create_dir_all(self.studio.path(&store)).unwrap();
            let arguments = format!("{store} {} {client} {now} {failing}", self.nginx.address.port());
            toolchains::run_in(&self.studio, line, &arguments).lines().collect::<Vec<_>>().join("; ")
        };
        let rust = run(&self.followers[0]);
        // A library with no `std` has no folders of its own.
        let others = self.followers[1..].iter().filter(|(name, _)| *name != "console" || !failing.is_empty());
        others.for_each(|follower| assert_eq!(run(follower), rust, "{}", follower.0));
        rust
    }

    /// The data that the game has at its start, the update's outcome, and the data after it.
    #[track_caller]
    fn assert_plays(&self, client: &str, days_ahead: u64, (before, outcome, after): (&str, &str, &str)) {
        let [before, after] = [before, after].map(|build| self.data_of(build));
        assert_eq!(self.start(client, days_ahead, ""), format!("{before}; {outcome}; {after}; {before}"));
    }

    /// As a follower prints it: the rifle's damage, a streamed chunk's title in French, and the gameplay hash.
    fn data_of(&self, build: &str) -> String {
        let manifest: serde_json::Value =
            serde_json::from_str(&self.studio.text(format!("{build}/manifest.json"))).unwrap();
        let map = self.studio.run(&["dump", build, "maps", "dunes", "--locale", "fr"]).exits(0).json();
        let [title, hash] = [&map["title"], &manifest["gameplay_hash"]].map(|text| text.as_str().unwrap());
        format!("{} {title} {hash}", self.studio.damage(build))
    }

    fn make(&self, build: &str, damage: i32) {
        self.studio.write("maps.csv", format!("id,title,reward,size\ndunes,Dunes {damage},knife,4\n"));
        self.studio.translate();
        self.studio.with_damage(build, damage);
    }

    fn follow_a_channel(&self) {
        let hotfix = |line: &str| _ = self.studio.hotfix(&format!("{line} --channel live")).exits(0);
        self.assert_plays("amy", 0, ("v0", "the channel has no `index`; try again later", "v0"));

        // A rollout of half reaches Amy and not Eve.
        self.make("v1", 35);
        self.studio.publish("v1", "--rollout 50 --expires 7d").exits(0);
        self.assert_plays("amy", 0, ("v0", "version 1 of 1, changed", "v1"));
        self.assert_plays("eve", 0, ("v0", "version 0 of 1", "v0"));
        self.assert_plays("amy", 0, ("v1", "version 1 of 1", "v1"));
        hotfix("amend --key daily --rollout 100");
        self.assert_plays("eve", 0, ("v0", "version 1 of 1, changed", "v1"));
        let with_the_fault = self.studio.read("live/index");

        hotfix("rollback --key daily --to 0");
        self.assert_plays("amy", 0, ("v1", "version 2 of 2, changed", "v0"));
        self.assert_plays("eve", 8, ("v1", "the index has expired", "v1"));
        let replay = |index: &[u8], outcome: &str, data: &str| {
            let current = self.studio.read("live/index");
            self.studio.write("live/index", index);
            self.assert_plays("amy", 0, (data, outcome, data));
            self.studio.write("live/index", current);
        };
        replay(
            &with_the_fault,
            "the index is older than one that this store has seen, or contradicts it",
            "v0",
        );

        self.make("v3", 40);
        self.studio.publish("v3", "").exits(0);
        let by_the_daily_key = self.studio.read("live/index");
        hotfix("amend --key spare");
        self.assert_plays("amy", 0, ("v0", "version 3 of 3, changed", "v3"));
        replay(&by_the_daily_key, "the index is signed by a key that has been retired", "v3");
        assert!(self.studio.text("access.log").matches("\" 304 ").count() >= self.followers.len() - 1);
        for (name, _) in self.followers.iter().filter(|(name, _)| *name != "console") {
            assert_eq!(
                self.studio.damage(&format!("stores/{name}/amy")),
                40,
                "datac reads the store of {name}"
            );
        }
    }

    /// Eve goes from version 1 to version 3.
    fn fail_each_write(&self) {
        let [old, new] = ["v1", "v3"].map(|build| self.data_of(build));
        self.studio.copy("stores/rust", "stores/console");
        self.studio.copy("stores", "before");
        let mut failures = 0;
        for failing in 0.. {
            self.studio.copy("before", "stores");
            let printed = self.start("eve", 0, &failing.to_string());
            let has_failed = printed.contains("the disk is full");
            let installed = if has_failed { &old } else { &new };
            assert!(printed.ends_with(&format!("; {installed}; {old}")), "{printed}");
            let again = self.start("eve", 0, "");
            assert!(
                again.starts_with(installed) && again.ends_with(&format!("; {new}; {installed}")),
                "{again}"
            );
            if !has_failed {
                break;
            }
            failures += 1;
        }
        // The set, `base.pack`, `dlc.pack`, its two languages and the state.
        assert_eq!(failures, 6);
    }

    /// The game must hear of it, and not play on without its DLC.
    fn fail_to_patch_a_late_chunk(&self) {
        let pack = self.studio.read("v3/dlc.pack");
        for (name, line) in self.followers.iter().filter(|(name, _)| matches!(*name, "cpp" | "csharp")) {
            let store = format!("stores/{name}/eve");
            let (patched, _) = self.studio.files(&store).into_iter().find(|file| file.1 == pack).unwrap();
            self.studio.remove(&format!("{store}/{patched}"));
            let mut command = Command::new(&line[0]);
            command.args(&line[1..]).args([&store, "1", "eve", "0", "0"]).current_dir(self.studio.path(""));
            let ended = command.output().unwrap();
            let printed = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
            assert!(!ended.status.success() && printed.contains("the disk is full"), "{name}: {printed}");
        }
    }
}

/// The C follower, on the library as a console links it.
fn console(studio: &Studio) -> Option<PathBuf> {
    let (mut compiler, target) =
        (Command::new(tool("gcc")?), Path::new(env!("CARGO_TARGET_TMPDIR")).join("c-store"));
    let build = "build -p datac-c --release --no-default-features --features store,portable --target-dir";
    let profile = [("CARGO_PROFILE_RELEASE_PANIC", "abort"), ("CARGO_PROFILE_RELEASE_LTO", "fat")];
    toolchains::run(
        Command::new(env!("CARGO"))
            .args(build.split(' '))
            .arg(&target)
            .envs(profile)
            .current_dir(repository()),
    );
    compiler
        .args(toolchains::SANITIZED.split(' '))
        .arg("-I")
        .arg(repository().join("runtime-loader/c/include"));
    toolchains::run(
        compiler
            .arg(driver("follower.c"))
            .arg(target.join("release/libdatac_c.a"))
            .arg("-o")
            .arg(studio.path("console")),
    );
    Some(studio.path("console"))
}

#[test]
fn every_language_follows_a_channel_and_outlasts_a_full_disk() {
    let Some(players) = Players::new() else { return };
    players.follow_a_channel();
    players.fail_each_write();
    players.fail_to_patch_a_late_chunk();
}

/// The example game of the first release, from the repository's history.
fn first_release_s_game() -> Option<PathBuf> {
    let (old, target) = (Project::empty(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("first-release"));
    let mut archive = Command::new(tool("git")?);
    let archived =
        archive.args(["archive", "65b1c5b", "-o"]).arg(old.path("old.tar")).current_dir(repository());
    if !archived.output().ok()?.status.success() {
        let _ = std::io::Write::write_all(&mut std::io::stderr(), b"SKIPPED: this copy lacks the history\n");
        return None;
    }
    toolchains::run(Command::new("tar").args(["-xf", "old.tar"]).current_dir(old.path("")));
    let build = "build -p datac-loader --features std,hotfix --example live_game --target-dir";
    toolchains::run(
        Command::new(env!("CARGO")).args(build.split(' ')).arg(&target).current_dir(old.path("")),
    );
    Some(target.join("debug/examples/live_game"))
}

#[test]
#[ignore = "slow: CI runs it"]
fn a_game_of_the_first_release_follows_today_s_channel() {
    let studio = Studio(Project::copy_of(&repository().join("tests/tests/hotfix/golden")));
    let (Some(program), Some(nginx)) = (first_release_s_game(), nginx_with(&studio, "")) else { return };
    let mut command = Command::new(program);
    command.args([
        "shipped",
        "player",
        &nginx.address.to_string(),
        "live",
        "daily.pub",
        "weapons",
        "rifle",
        "damage",
    ]);
    let game = Game::start(command.current_dir(studio.path("")));
    assert_eq!(game.next_line(), "version 0: damage is 30");
    studio.edit("datac.yaml", "key: id", "key: id\n    aliases: earlier");
    studio.edit("datac.yaml", "id: string", "id: string, earlier: { type: list<string>, default: [] }");
    for version in 1..=3 {
        studio.write("weapons.csv", studio.text("weapons.csv") + &format!("new{version},New,{version}\n"));
        studio.with_damage("today", 50 + version);
        studio.hotfix("publish --channel live --base shipped --build today --key daily").exits(0);
        assert_eq!(
            game.next_line(),
            format!("version {version}: damage is {}; the running match keeps 30", 50 + version)
        );
    }
    game.quit();
}
