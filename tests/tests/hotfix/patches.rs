//! `create` and `apply`, and the loader's side of them.

use datac_loader::hotfix::{Error, Patch};
use datac_loader::{Database, PackSet};

use super::studio::{Studio, damaged_forms, says};

#[test]
fn a_patch_shows_what_changes_and_has_parts_for_those_packs_alone() {
    let studio = Studio::new();
    studio.edit("loc/fr.po", "fr Dunes", "Les dunes");
    studio.with_damage("v1", 35);
    let printed = studio.hotfix("create --base v0 --new v1 --key daily --output fix").exits(0).stdout;
    assert!(["rifle", "damage", "30", "35"].iter().all(|word| printed.contains(word)), "{printed}");
    studio.round_trip("v0", "v1");

    let (file, set) = (studio.read("fix"), studio.read("v0/packs.set"));
    let patch = Patch::verify(&file, &studio.public_keys(), PackSet::open(&set).unwrap()).unwrap();
    let parts: Vec<_> = patch.parts().map(|part| (part.chunk(), part.locale())).collect();
    assert_eq!(parts, [("base", None), ("dlc", Some("fr"))]);
}

#[test]
fn the_loader_patches_into_the_callers_buffer_and_handles_survive() {
    let studio = Studio::new();
    studio.edit("weapons.csv", "rifle,", "axe,Axe,12\nrifle,");
    studio.with_damage("v1", 35);
    studio.hotfix("create --base v0 --new v1 --key daily --key spare --output fix").exits(0);
    let (file, set, base) = (studio.read("fix"), studio.read("v0/packs.set"), studio.read("v0/base.pack"));
    let ([daily, spare], set) = (studio.public_keys(), PackSet::open(&set).unwrap());
    let rank = |keys: &[_]| Patch::verify(&file, keys, set).map(Patch::rank);
    assert_eq!([rank(&[daily]), rank(&[daily, spare]), rank(&[])], [Ok(0), Ok(1), Err(Error::Untrusted)]);

    let part = Patch::verify(&file, &[spare], set).unwrap().find("base", None).unwrap();
    let mut buffer = vec![0xaa; part.buffer_size()];
    assert_eq!(part.apply(&base, &mut buffer[1..]), Err(Error::BufferTooSmall));
    assert_eq!(part.apply(&studio.read("v0/dlc.pack"), &mut buffer), Err(Error::OtherBase));
    let mut decayed = base.clone();
    decayed[base.len() / 2] ^= 1;
    assert_eq!(part.apply(&decayed, &mut buffer), Err(Error::WrongResult));
    let patched = part.apply(&base, &mut buffer).unwrap();
    assert_eq!(patched, studio.read("v1/base.pack"));

    let (old, new) = (Database::open(&base).unwrap(), Database::open(patched).unwrap());
    let rifle = old.table("weapons").unwrap().get("rifle").unwrap().handle().unwrap();
    let damage =
        |database: &Database<'_>| database.table("weapons")?.resolve(rifle)?.field("damage")?.as_i64();
    assert_eq!((damage(&old), damage(&new)), (Some(30), Some(35)));
}

#[test]
fn every_altered_or_truncated_patch_is_refused() {
    let studio = Studio::new();
    studio.with_damage("v1", 35);
    studio.hotfix("create --base v0 --new v1 --key daily --key spare --output fix").exits(0);
    let (file, set, keys) = (studio.read("fix"), studio.read("v0/packs.set"), studio.public_keys());
    // The second signature is by a key that this game does not know, and is covered all the same.
    let verify = |file: &[u8]| Patch::verify(file, &keys[..1], PackSet::open(&set).unwrap()).is_ok();
    assert!(verify(&file));
    assert_eq!(damaged_forms(&file).filter(|damaged| verify(damaged)).count(), 0);

    studio.write("cut", &file[..file.len() - 1]);
    says(
        studio.hotfix("apply --base v0 --patch cut --pub daily.pub --output new"),
        1,
        "altered or cut short",
    );
    says(
        studio.hotfix("apply --base v0 --patch v0/base.pack --pub daily.pub --output new"),
        1,
        "not a patch",
    );
    assert!(!studio.path("new").exists());
}

#[test]
fn a_patch_is_bound_to_its_key_base_target_and_project() {
    let studio = Studio::new();
    studio.with_damage("v1", 35);
    studio.round_trip("v0", "v1");
    let apply = |base: &str, key: &str| {
        studio.hotfix(&format!("apply --base {base} --patch fix --pub {key} --output new"))
    };
    says(apply("v0", "spare.pub"), 1, "not signed by a trusted key");
    says(apply("v1", "daily.pub"), 1, "another build");
    says(studio.hotfix("apply --base v0 --patch fix --pub daily.pub --output v0/."), 2, "never written");

    studio.edit("weapons.csv", "35", "30");
    studio.edit("datac.yaml", "tables:", "targets: { default: {}, switch: {} }\ntables:");
    studio.build();
    says(apply("out/switch", "daily.pub"), 1, "another target");
    says(studio.hotfix("create --base v0 --new out/switch --key daily --output x"), 1, "target `switch`");
    studio.edit("datac.yaml", "name: game", "name: sequel");
    studio.build();
    says(apply("out/default", "daily.pub"), 1, "another project");
}

#[test]
fn a_device_with_some_chunks_and_languages_patches_those() {
    let studio = Studio::new();
    studio.edit("weapons.csv", "Knife", "Dagger");
    studio.edit("maps.csv", "Dunes,knife,4", "Sands,rifle,5");
    studio.translate();
    studio.snapshot("v1");
    studio.round_trip("v0", "v1");

    let is_held = |name: &String| ["packs.set", "base.pack", "base.fr.pack"].contains(&&**name);
    let absent = studio.files("v0").into_keys().filter(|name| !is_held(name));
    absent.for_each(|name| studio.remove(&format!("v0/{name}")));
    says(
        studio.hotfix("apply --base v0 --patch fix --pub daily.pub --output patched"),
        0,
        "2 of the build's",
    );
    let mut expected = studio.files("v1");
    expected.retain(|name, _| is_held(name));
    assert!(studio.files("patched") == expected);
    says(studio.hotfix("create --base v0 --new v1 --key daily --output fix"), 2, "whole builds");
}

#[test]
fn a_hotfix_can_add_fields_tables_chunks_and_languages() {
    let studio = Studio::new();
    studio.edit("datac.yaml", "name: text, ", "weight: { type: f32, default: 1.5 }, name: text, ");
    studio.edit("datac.yaml", "chunks: {", "chunks: { event: { needs: [base] },");
    studio.edit(
        "datac.yaml",
        "tables:",
        "tables:\n  gifts: { source: gifts.csv, chunk: event, fields: { gift: ref<weapons> } }",
    );
    studio.edit("datac.yaml", "fr, ja", "de, fr, ja");
    studio.write("gifts.csv", "gift\nknife\n");
    studio.translate();
    studio.snapshot("v1");
    studio.round_trip("v0", "v1");

    studio.publish("v1", "").exits(0);
    studio.pull("store", "").exits(0);
    let dump = |build| studio.run(&["dump", build, "--locale", "de"]).exits(0).json();
    assert_eq!(dump("store"), dump("v1"));
}

#[test]
fn a_schema_that_shipped_games_cannot_read_is_refused() {
    let studio = Studio::new();
    studio.edit("datac.yaml", "damage: i32", "damage: f32");
    studio.snapshot("v1");
    says(studio.hotfix("create --base v0 --new v1 --key daily --output fix --allow-removals"), 1, "damage");
    says(studio.publish("v1", ""), 1, "could not read");
    assert!(!studio.path("fix").exists() && !studio.path("live").exists());
}

#[test]
fn removing_a_row_has_to_be_asked_for() {
    let studio = Studio::new();
    studio.edit("weapons.csv", "rifle,", "axe,Axe,12\nrifle,");
    studio.snapshot("v1");
    says(studio.hotfix("create --base v1 --new v0 --key daily --output fix"), 1, "`axe` of `weapons`");
    assert!(!studio.path("fix").exists());
    studio.round_trip("v1", "v0");

    // The base never had the row, but players have had it since.
    studio.publish("v1", "").exits(0);
    says(studio.publish("v0", ""), 1, "--allow-removals");
    says(studio.publish("v0", "--allow-removals"), 0, "version 2");
}
