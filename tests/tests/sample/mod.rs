//! The sample game, built for all its targets and read back through the loader.

mod tutorial;

use std::fs;
use std::path::PathBuf;

use datac_loader::{Build, Database, Row, Value};
use datac_tests::{Project, repository};

const ALL_CHUNKS: [&str; 6] = ["base", "harbor", "fens", "breach", "royale", "card_room"];

/// Each target, with the chunks that it leaves out.
const TARGETS: [(&str, &[&str]); 12] = [
    ("windows", &[]),
    ("mac", &[]),
    ("linux", &[]),
    ("ps5", &[]),
    ("ps5_pro", &[]),
    ("xbox_series_x", &[]),
    ("xbox_series_s", &["breach"]),
    ("switch2", &["breach", "royale"]),
    ("ios", &["breach", "royale"]),
    ("android", &["breach", "royale"]),
    ("server", &[]),
    ("windows_no_cards", &["card_room"]),
];

/// A copy of the sample game, built with no warning into an `out` folder of its own.
fn built(arguments: &[&str]) -> Project {
    let project = Project::copy_of(&repository().join("source-data"));
    project.run(&[&["build", "--out", "out", "--deny-warnings"], arguments].concat()).exits(0);
    project
}

fn open(project: &Project, target: &str) -> Build {
    Build::open(project.path("out").join(target)).unwrap()
}

fn row<'a>(database: &'a Database<'_>, table: &str, key: &str) -> Option<Row<'a>> {
    database.table(table).unwrap().get(key)
}

/// The row that a reference names, if it is mounted.
fn follow<'a>(row: Row<'a>, field: &str) -> Option<Row<'a>> {
    let Some(Value::Ref(reference)) = row.field(field) else { panic!("`{field}` is not a reference") };
    reference.row()
}

/// Whether the words occur in a target's packs, manifest or generated code, in any case.
fn mentions(project: &Project, target: &str, words: &str) -> bool {
    let folders = [format!("out/{target}"), format!("out/gen/{target}")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(project.path(folder)).unwrap());
    let files: Vec<PathBuf> =
        files.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
    // Generated code writes `cheat_profiles` as `CheatProfiles`.
    let loose = |text: &str| text.to_ascii_lowercase().replace('_', "");
    files.iter().any(|file| loose(&String::from_utf8_lossy(&fs::read(file).unwrap())).contains(&loose(words)))
}

#[test]
fn every_target_reads_back_with_its_own_chunks() {
    let project = built(&[]);
    for (target, without) in TARGETS {
        let build = open(&project, target);
        build.verify().unwrap();
        let database = build.database();
        let mounted: Vec<&str> = database.packs().map(|pack| pack.chunk()).collect();
        let expected: Vec<&str> = ALL_CHUNKS.into_iter().filter(|chunk| !without.contains(chunk)).collect();
        assert_eq!(mounted, expected, "{target}");

        let rifle = row(&database, "weapons", "heron_rifle").unwrap();
        assert_eq!(follow(rifle, "damage_table").unwrap().field("head").unwrap().as_u64(), Some(220));
        for (chunk, table, key) in [
            ("breach", "weapons", "doorknocker"),
            ("royale", "playlists", "last_boat"),
            ("card_room", "missions", "marked_deck"),
        ] {
            assert_eq!(row(&database, table, key).is_some(), !without.contains(&chunk), "{key} on {target}");
        }

        let is_handheld = matches!(target, "switch2" | "ios" | "android");
        let city = row(&database, "partition_profiles", "city").unwrap();
        let [size, radius] = ["cell_size", "streaming_ring_radius"].map(|name| city.field(name)?.as_u64());
        assert_eq!((size, radius), (Some(128), Some(if is_handheld { 256 } else { 640 })), "{target}");

        // A dump reads every value of every table.
        let dump = project.run(&["dump", &format!("out/{target}")]).exits(0).json();
        assert_eq!(dump["monsters"].as_array().unwrap().len(), 12, "{target}");
    }
}

#[test]
fn the_base_game_and_one_world_install_first() {
    let project = built(&["--target", "ps5"]);
    let manifest: serde_json::Value = serde_json::from_slice(&project.read("out/ps5/manifest.json")).unwrap();
    let packs = manifest["packs"].as_array().unwrap().iter();
    let first = packs.filter(|pack| pack["install"] == "first" && pack["locale"].is_null());
    assert_eq!(first.map(|pack| pack["chunk"].as_str().unwrap()).collect::<Vec<_>>(), ["base", "harbor"]);
}

#[test]
fn references_lead_into_and_out_of_a_mounted_chunk() {
    let project = built(&["--target", "windows"]);
    let mut build = Build::open_base(project.path("out/windows")).unwrap();
    // From the base game into the chunk, and from there back into the base game.
    let signature_damage = |build: &Build| {
        let database = build.database();
        let weapon = follow(row(&database, "operators", "bosun").unwrap(), "signature_weapon")?;
        let damage = follow(weapon, "damage_table").unwrap();
        assert_eq!((weapon.pack().chunk(), damage.pack().chunk()), ("breach", "base"));
        damage.field("body")?.as_u64()
    };
    let weapons = |build: &Build| build.database().table("weapons").unwrap().len();

    assert_eq!((weapons(&build), signature_damage(&build)), (3, None));
    build.mount("breach").unwrap();
    assert_eq!((weapons(&build), signature_damage(&build)), (4, Some(110)));
    build.unmount("breach").unwrap();
    assert_eq!((weapons(&build), signature_damage(&build)), (3, None));

    assert!(build.mount("card_room").is_err(), "it needs the harbour");
    build.mount("harbor").unwrap();
    build.mount("card_room").unwrap();
}

#[test]
fn every_chunk_switches_language() {
    let project = built(&["--target", "windows", "--target", "server"]);
    let mut build = open(&project, "windows");
    for (locale, expected) in [
        (Some("fr"), ["Fusil Héron", "Phare"]),
        (Some("de"), ["Reiher-Gewehr", "Leuchtturm"]),
        (None, ["Heron Rifle", "Lighthouse"]),
    ] {
        build.set_locale(locale).unwrap();
        let database = build.database();
        let names = [("weapons", "heron_rifle"), ("places", "lighthouse")]
            .map(|(table, key)| row(&database, table, key).unwrap().field("name").unwrap().as_str().unwrap());
        assert_eq!(names, expected);
    }
    assert!(open(&project, "server").set_locale(Some("fr")).is_err(), "the server ships no translation");
}

#[test]
fn each_target_holds_only_what_is_meant_for_it() {
    let project = built(&[]);
    let server_only =
        ["cheat_profile", "suspicious_headshot_percent", "watch_close_range", "loot_tables", "lair_hoard"];
    let client_only =
        ["fire_sound", "Audio/Weapons", "voice_lines", "cargo_greeting", "night_tide", "#0C161B"];
    let never_shipped = ["harpoon", "balance_ledger", "dashboards/balance", "SaltGunplay", "day_one_patch"];
    for (target, without) in TARGETS {
        let expect = |words: &[&str], is_there| {
            for words in words {
                assert_eq!(mentions(&project, target, words), is_there, "{words} on {target}");
            }
        };
        expect(&server_only, target == "server");
        expect(&client_only, target != "server");
        expect(&never_shipped, false);
        expect(&["marked_deck", "The Marked Deck"], !without.contains(&"card_room"));
    }
}
