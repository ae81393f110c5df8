//! The device's store, driven as a game drives it.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use datac_loader::Build;
use datac_loader::hotfix::format::{Disk, RealDisk};
use datac_loader::hotfix::{
    Request, Response, SetAside, Store, Subscription, Transport, Update, UpdateError,
};

use super::studio::{Studio, damaged_forms, says};

/// A host that has these files.
struct Host(BTreeMap<String, Vec<u8>>);

impl Transport for Host {
    fn fetch(&mut self, request: Request<'_>) -> io::Result<Response> {
        let found = |bytes: &Vec<u8>| Response::Found { bytes: bytes.clone(), validator: None };
        Ok(self.0.get(request.path).map_or(Response::NotFound, found))
    }
}

fn open(studio: &Studio) -> Store {
    Store::open(studio.path("store"), studio.path("v0")).unwrap()
}

fn update(studio: &Studio, store: &mut Store, host: &mut dyn Transport) -> Result<Update, UpdateError> {
    store.update(&Subscription::new("live", &studio.public_keys(), b"me"), host, None)
}

/// Publishes a version in which every pack changes.
fn publish_everything(studio: &Studio, version: i32) -> Host {
    studio.write("weapons.csv", format!("id,name,damage\nrifle,Rifle {version},{version}\nknife,Knife,7\n"));
    studio.write("maps.csv", format!("id,title,reward,size\ndunes,Dunes {version},knife,{version}\n"));
    studio.translate();
    studio.snapshot(&format!("v{version}"));
    studio.publish(&format!("v{version}"), "").exits(0);
    Host(studio.files("live"))
}

#[track_caller]
fn assert_holds(studio: &Studio, store: &Store, version: u64) {
    assert_eq!((store.version(), store.set_aside()), (version, None));
    assert_eq!(store.set().bytes(), studio.read(format!("v{version}/packs.set")));
    for entry in store.set().packs() {
        let pack = std::fs::read(store.locate(entry).unwrap()).unwrap();
        assert!(
            pack == studio.read(format!("v{version}/{entry}")),
            "{entry} is not that of version {version}"
        );
    }
    store.build().unwrap().verify().unwrap();
}

fn title(build: &Build) -> Option<String> {
    Some(build.database().table("maps")?.get("dunes")?.field("title")?.as_str()?.to_owned())
}

/// Fails one operation, half way if it is a write. If the power is cut, none after it has any effect.
struct FailingDisk {
    failing: usize,
    cuts_power: bool,
    count: AtomicUsize,
}

impl FailingDisk {
    fn step(&self, whole: impl FnOnce() -> io::Result<()>, half: impl FnOnce()) -> io::Result<()> {
        let number = self.count.fetch_add(1, Ordering::Relaxed);
        if number == self.failing {
            half();
        } else if number < self.failing || !self.cuts_power {
            return whole();
        }
        Err(io::ErrorKind::StorageFull.into())
    }
}

impl Disk for FailingDisk {
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.step(|| RealDisk.create_folder(path), || ())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.step(|| std::fs::write(path, bytes), || std::fs::write(path, &bytes[..bytes.len() / 2]).unwrap())
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.step(|| std::fs::rename(from, to), || ())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.step(|| RealDisk.remove(path), || ())
    }
}

#[test]
fn whichever_write_fails_the_store_is_wholly_old_or_wholly_new() {
    let studio = Studio::new();
    for new in [1, 2] {
        let host = &mut publish_everything(&studio, new as i32);
        studio.copy("store", "before");
        update(&studio, &mut open(&studio), host).unwrap();
        let after = studio.files("store");
        for cuts_power in [false, true] {
            let mut versions = Vec::new();
            for failing in 0.. {
                studio.copy("before", "store");
                let disk = Arc::new(FailingDisk { failing, cuts_power, count: 0.into() });
                let mut store =
                    Store::open_on(disk.clone(), &studio.path("store"), &studio.path("v0")).unwrap();
                let version = if update(&studio, &mut store, host).is_ok() { new } else { new - 1 };
                assert_eq!(store.version(), version);
                versions.push(version);

                // Opening needs no write, so it works while the disk is still full.
                let full = Arc::new(FailingDisk { failing: 0, cuts_power: true, count: 1.into() });
                assert_holds(
                    &studio,
                    &Store::open_on(full, &studio.path("store"), &studio.path("v0")).unwrap(),
                    version,
                );
                let mut store = open(&studio);
                update(&studio, &mut store, host).unwrap();
                assert_holds(&studio, &store, new);
                assert!(studio.files("store") == after, "write {failing} leaves something behind");
                if disk.count.load(Ordering::Relaxed) <= failing {
                    break;
                }
            }
            // A folder, and a write and a rename for six packs, the set and the state.
            assert_eq!(versions.iter().filter(|&&version| version < new).count(), 17);
        }
    }
}

#[test]
fn every_altered_or_truncated_file_of_a_channel_is_refused() {
    let studio = Studio::new();
    studio.with_damage("v1", 35);
    studio.publish("v1", "").exits(0);
    let mut served = studio.files("live");
    served.retain(|path, _| !path.starts_with("private/"));
    assert_eq!(served.len(), 2);
    let mut store = open(&studio);
    for (path, file) in &served {
        for damaged in damaged_forms(file) {
            let mut host = Host(served.clone());
            host.0.insert(path.clone(), damaged);
            let outcome = update(&studio, &mut store, &mut host);
            assert!(
                matches!(&outcome, Err(UpdateError::Refused(at, _) | UpdateError::TooLarge(at)) if at == path),
                "{outcome:?}"
            );
        }
    }
    assert_holds(&studio, &open(&studio), 0);
    assert!(update(&studio, &mut store, &mut Host(served)).unwrap().changed);
}

#[test]
fn a_chunk_and_a_language_are_patched_when_they_arrive() {
    let studio = Studio::new();
    studio.copy("v0", "phone");
    for file in ["dlc.pack", "dlc.fr.pack", "dlc.ja.pack", "base.ja.pack"] {
        studio.remove(&format!("phone/{file}"));
    }
    let mut store = Store::open(studio.path("store"), studio.path("phone")).unwrap();
    update(&studio, &mut store, &mut publish_everything(&studio, 1)).unwrap();
    let mut running_match = store.build().unwrap();
    update(&studio, &mut store, &mut publish_everything(&studio, 2)).unwrap();
    assert_eq!(title(&store.build().unwrap()), None);
    // The set, `base.pack` and `base.fr.pack`. Windows may keep the `base.pack` that the match has mapped.
    let patched = || studio.files("store").keys().filter(|name| name.ends_with(".patched")).count();
    assert!(patched() == 3 || cfg!(windows) && patched() == 4);

    studio.copy("v0", "phone");
    let mut build = store.build().unwrap();
    build.set_locale(Some("ja")).unwrap();
    assert_eq!(title(&build).unwrap(), "ja Dunes 2");
    running_match.mount("dlc").unwrap();
    running_match.set_locale(Some("fr")).unwrap();
    assert_eq!(title(&running_match).unwrap(), "fr Dunes 1");
    assert_holds(&studio, &store, 2);

    drop(running_match);
    update(&studio, &mut store, &mut Host(studio.files("live"))).unwrap();
    assert_eq!(patched(), 1 + store.set().packs().filter(|entry| entry.locale() != Some("en")).count());
}

#[test]
fn a_half_downloaded_or_outdated_chunk_holds_up_nothing() {
    let studio = Studio::new();
    let (host, whole) = (&mut publish_everything(&studio, 1), studio.read("v0/dlc.pack"));
    studio.edit("maps.csv", "Dunes", "Marsh");
    studio.snapshot("other");
    for pack in [&whole[..whole.len() / 2], &[], &studio.read("other/dlc.pack")] {
        studio.write("v0/dlc.pack", pack);
        studio.copy("nothing", "store");
        let mut store = open(&studio);
        assert_eq!(title(&store.build().unwrap()), None);
        assert_eq!(update(&studio, &mut store, host).unwrap().version, 1);
        let mut build = store.build().unwrap();
        assert!(build.mount("dlc").is_err());
        studio.write("v0/dlc.pack", &whole);
        build.mount("dlc").unwrap();
        assert_eq!(title(&build).unwrap(), "Dunes 1");
    }
}

/// Loses the first file that it writes, as when an update tidies up beside a mount.
struct TidiedDisk(AtomicUsize);

impl Disk for TidiedDisk {
    fn create_folder(&self, path: &Path) -> io::Result<()> {
        RealDisk.create_folder(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.0.fetch_add(1, Ordering::Relaxed) == 0 { Ok(()) } else { RealDisk.write(path, bytes) }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        RealDisk.rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        RealDisk.remove(path)
    }
}

#[test]
fn a_mount_outlasts_an_update_that_tidies_up_beside_it() {
    let studio = Studio::new();
    let (host, pack) = (&mut publish_everything(&studio, 1), studio.read("v0/dlc.pack"));
    studio.remove("v0/dlc.pack");
    update(&studio, &mut open(&studio), host).unwrap();
    studio.write("v0/dlc.pack", pack);
    let store = Store::open_on(Arc::new(TidiedDisk(0.into())), &studio.path("store"), &studio.path("v0"));
    assert_eq!(title(&store.unwrap().build().unwrap()).unwrap(), "Dunes 1");
}

#[test]
fn a_store_that_decays_is_mended_by_the_next_update() {
    let studio = Studio::new();
    let host = &mut publish_everything(&studio, 1);
    update(&studio, &mut open(&studio), host).unwrap();
    let whole = studio.files("store");
    for (name, file) in whole.iter().filter(|(_, file)| !file.is_empty()) {
        let mut decayed = file.clone();
        decayed[file.len() / 2] ^= 1;
        studio.write(format!("store/{name}"), decayed);
        let mut store = open(&studio);
        if name == "hotfix.state" {
            assert_eq!((store.version(), store.set_aside()), (0, Some(SetAside::Unreadable)));
            says(studio.run(&["dump", "store"]), 1, "is damaged");
        }
        let mended = update(&studio, &mut store, host).unwrap();
        assert!(studio.files("store") == whole, "{name} is not mended");
        assert!(mended.changed || *file == studio.read("v1/packs.set"), "the game is not told of {name}");
    }
}

#[test]
fn expiry_refuses_an_index_and_removes_nothing() {
    let studio = Studio::new();
    let mut store = open(&studio);
    let keys = studio.public_keys();
    let mut update_in = |days: Option<u64>| {
        let now = days.map(|days| SystemTime::now() + Duration::from_secs(days * 86_400));
        let update =
            store.update(&Subscription::new("live", &keys, b"me"), &mut Host(studio.files("live")), now);
        (matches!(update, Err(UpdateError::Expired)), store.version())
    };
    studio.with_damage("v1", 35);
    says(studio.publish("v1", "--expires 7d"), 0, "expires in");
    assert_eq!([Some(8), Some(6), Some(8)].map(&mut update_in), [(true, 0), (false, 1), (true, 1)]);
    // The next index lasts as long as the last one did.
    studio.with_damage("v2", 40);
    studio.publish("v2", "").exits(0);
    assert_eq!([Some(8), None].map(&mut update_in), [(true, 1), (false, 2)]);
    studio.hotfix("amend --channel live --key daily --expires never").exits(0);
    assert_eq!(update_in(Some(9999)), (false, 2));
}

#[test]
fn a_download_is_capped_and_one_update_runs_at_a_time() {
    struct Meddler<'a>(&'a Studio);
    impl Transport for Meddler<'_> {
        fn fetch(&mut self, _: Request<'_>) -> io::Result<Response> {
            says(self.0.pull("store", ""), 2, "being updated already");
            Err(io::ErrorKind::TimedOut.into())
        }
    }

    let studio = Studio::new();
    let (host, mut store, keys) = (&mut publish_everything(&studio, 1), open(&studio), studio.public_keys());
    assert!(matches!(update(&studio, &mut store, &mut Meddler(&studio)), Err(UpdateError::Transport(..))));
    let mut thrifty = Subscription::new("live", &keys, b"me");
    thrifty.max_download = 100;
    assert!(matches!(store.update(&thrifty, host, None), Err(UpdateError::TooLarge(_))));

    // This store sees what another process has installed.
    studio.pull("store", "").exits(0);
    let update = update(&studio, &mut store, host).unwrap();
    assert_eq!((update.changed, update.version, update.downloaded), (true, 1, 0));
}
