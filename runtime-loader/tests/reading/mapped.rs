//! A build's folder, mapped.

use std::fs;
use std::path::PathBuf;

use datac_loader::{Build, BuildError, Error};

use crate::golden::*;

/// A folder with the set and these packs.
fn folder(name: &str, packs: &[(&str, &[u8])]) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("mapped").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    for (file, bytes) in [("packs.set", SET), ("base.pack", BASE)].iter().chain(packs) {
        fs::write(folder.join(file), bytes).unwrap();
    }
    folder
}

fn name(build: &Build, key: &str) -> String {
    item(&build.database(), key).field("name").unwrap().as_str().unwrap().to_owned()
}

#[test]
fn a_streamed_chunk_is_mounted_when_it_arrives_in_the_current_language() {
    let folder = folder("streamed", &[("base.fr.pack", BASE_FR), ("peaks.pack", PEAKS)]);
    let mut build = Build::open(&folder).unwrap();
    assert_eq!(build.database().packs().len(), 1);
    build.set_locale(Some("fr")).unwrap();
    fs::write(folder.join("isles.pack"), ISLES).unwrap();
    fs::write(folder.join("isles.fr.pack"), ISLES_FR).unwrap();
    build.mount("isles").unwrap();
    assert_eq!(name(&build, "cutlass"), "Sabre");
    build.set_locale(Some("en")).unwrap();
    assert_eq!(name(&build, "cutlass"), "Cutlass");
    build.unmount("isles").unwrap();
    assert!(matches!(build.mount("moon"), Err(BuildError::NoSuchChunk(_))));
}

#[test]
fn a_language_that_one_chunk_lacks_switches_none() {
    let mut build =
        Build::open(folder("partly", &[("base.fr.pack", BASE_FR), ("isles.pack", ISLES)])).unwrap();
    assert!(matches!(build.set_locale(Some("fr")), Err(BuildError::Io(..))));
    assert!(matches!(build.set_locale(Some("de")), Err(BuildError::NoSuchLocale(_))));
    assert_eq!((build.locale(), name(&build, "sword").as_str()), (None, "Sword"));
}

#[test]
fn a_half_replaced_build_is_noticed() {
    let mut other = ISLES.to_vec();
    *other.last_mut().unwrap() ^= 1;
    let outcome =
        Build::open(folder("half", &[("isles.pack", &other)])).and_then(|mut build| build.mount("isles"));
    assert!(matches!(outcome, Err(BuildError::Pack(path, Error::NotInSet)) if path.ends_with("isles.pack")));
}

#[cfg(feature = "verify")]
#[test]
fn verify_names_the_damaged_pack() {
    Build::open(folder("sound", &[("isles.pack", ISLES)])).unwrap().verify().unwrap();
    let mut damaged = ISLES.to_vec();
    damaged[ISLES.windows(5).position(|bytes| bytes == b"Pearl").unwrap()] = b'p';
    let outcome = Build::open(folder("damaged", &[("isles.pack", &damaged)])).unwrap().verify();
    assert!(matches!(outcome, Err(BuildError::Pack(path, Error::Damaged)) if path.ends_with("isles.pack")));
}
