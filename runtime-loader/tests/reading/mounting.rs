//! Chunks and the set.

use datac_loader::{Database, Error, Pack, PackSet};

use crate::golden::*;

#[test]
fn a_table_grows_and_shrinks_with_its_chunks() {
    let mut database = with(&[ISLES, PEAKS]);
    assert_eq!(keys(database.table("items").unwrap()), "sword ore épée cutlass pearl crown");
    assert_eq!(item(&database, "pearl").pack().chunk(), "isles");
    assert!(database.packs().map(Pack::chunk).eq(["base", "isles", "peaks"]));
    database.unmount("peaks").unwrap();
    assert_eq!(keys(database.table("items").unwrap()), "sword ore épée cutlass pearl");
    assert!(database.is_mounted("isles") && !database.is_mounted("peaks"));
}

#[test]
fn references_cross_chunks_both_ways() {
    let (base, both) = (with(&[]), with(&[ISLES]));
    let upgrade = held!(Ref, item(&base, "sword").field("upgrade").unwrap());
    assert!(upgrade.key().as_str() == Some("cutlass") && upgrade.row().is_none());
    let cutlass = item(&both, "sword").field("upgrade").unwrap();
    assert_eq!(cutlass.field("made_from").unwrap().field("price").unwrap().as_i64(), Some(100));
}

#[test]
fn a_chunk_comes_after_what_it_needs_and_goes_before() {
    let mut database = with(&[]);
    assert_eq!(database.mount(PEAKS), Err(Error::NeedsChunk));
    assert_eq!(database.mount(BASE), Err(Error::AlreadyMounted));
    assert_eq!(database.mount(SET), Err(Error::NotAPack));
    assert_eq!(database.unmount("isles"), Err(Error::NotMounted));
    assert_eq!(database.unmount("base"), Err(Error::StillNeeded));
    assert_eq!(with(&[ISLES, PEAKS]).unmount("isles"), Err(Error::StillNeeded));
    assert_eq!(Database::open(ISLES).err(), Some(Error::NotBase));
}

#[test]
fn a_pack_of_another_project_or_schema_is_refused() {
    let project = ISLES.windows(7).position(|bytes| bytes == b"fixture").unwrap();
    let schema_id = ISLES.len() - 32 - 104;
    for position in [project, schema_id] {
        let mut other = ISLES.to_vec();
        other[position] ^= 1;
        assert_eq!(with(&[]).mount(&other), Err(Error::Mismatched));
    }
}

#[test]
fn a_newer_version_or_feature_is_refused() {
    for position in [8, 12] {
        let mut newer = BASE.to_vec();
        newer[position] += 1;
        assert_eq!(Database::open(&newer).err(), Some(Error::TooNew));
    }
}

#[test]
fn the_set_lists_the_build() {
    let set = PackSet::open(SET).unwrap();
    assert_eq!((set.project(), set.target(), set.source_locale()), ("fixture", "default", None));
    let files = ["base.pack", "isles.pack", "peaks.pack"];
    assert_eq!(set.packs().map(|entry| entry.to_string()).collect::<Vec<_>>(), files);
    for bytes in [BASE, ISLES, PEAKS] {
        let pack = Pack::open(bytes).unwrap();
        let entry = set.find(pack.chunk(), pack.locale()).unwrap();
        assert_eq!((entry.size(), entry.digest(), set.check(pack)), (bytes.len(), pack.digest(), Ok(())));
    }
    assert!(set.find("isles", None).unwrap().is_streamed() && !set.find("base", None).unwrap().is_streamed());
    assert!(Pack::open(PEAKS).unwrap().needs().any(|chunk| chunk == "isles"));

    let mut stale = ISLES.to_vec();
    *stale.last_mut().unwrap() ^= 1;
    assert_eq!(set.check(Pack::open(&stale).unwrap()), Err(Error::NotInSet));
    assert_eq!(PackSet::open(BASE).err(), Some(Error::NotAPack));
}
