//! Chunks, languages and the set.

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
    assert_eq!(database.mount(ISLES_FR), Err(Error::NotMounted));
    assert_eq!(database.mount(BASE), Err(Error::AlreadyMounted));
    assert_eq!(database.mount(SET), Err(Error::NotAPack));
    assert_eq!(database.unmount("isles"), Err(Error::NotMounted));
    assert_eq!(database.unmount("base"), Err(Error::StillNeeded));
    assert_eq!(with(&[ISLES, PEAKS]).unmount("isles"), Err(Error::StillNeeded));
    assert_eq!([ISLES, BASE_FR].map(|pack| Database::open(pack).err()), [Some(Error::NotBase); 2]);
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
fn text_follows_the_language_of_its_own_chunk() {
    let names = |database: &Database<'_>| {
        ["sword", "ore", "cutlass"]
            .map(|key| item(database, key).field("name").unwrap().as_str().unwrap().to_owned())
    };
    let mut database = with(&[ISLES, BASE_FR]);
    assert_eq!(names(&database), ["Épée longue", "Ore", "Cutlass"]);
    database.mount(ISLES_FR).unwrap();
    assert_eq!(names(&database), ["Épée longue", "Ore", "Sabre"]);
    assert_eq!(sample(&database, "start").field("line").unwrap().as_str(), Some("Bonjour"));
    let sword = held!(Text, item(&database, "sword").field("name").unwrap());
    assert_eq!(
        (sword.source(), sword.engine_key(), sword.id()),
        ("Sword", None, Some(0x5647_6992_A04F_00F8))
    );

    database.unmount("isles").unwrap();
    database.mount(ISLES).unwrap();
    assert_eq!(names(&database), ["Épée longue", "Ore", "Cutlass"]);
    database.unmount_languages();
    assert_eq!(names(&database), ["Sword", "Ore", "Cutlass"]);
}

#[test]
fn the_set_lists_the_build() {
    let set = PackSet::open(SET).unwrap();
    assert_eq!((set.project(), set.target(), set.source_locale()), ("fixture", "default", Some("en")));
    let files = ["base", "isles", "peaks"]
        .map(|chunk| ["", ".en", ".fr"].map(|locale| format!("{chunk}{locale}.pack")));
    assert_eq!(set.packs().map(|entry| entry.to_string()).collect::<Vec<_>>(), files.concat());
    for bytes in [BASE, BASE_FR, ISLES, ISLES_FR, PEAKS] {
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
