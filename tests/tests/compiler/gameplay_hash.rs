//! The gameplay hash changes with what every target plays by, and with nothing else.

use std::collections::BTreeSet;

use datac_tests::Project;

const GAME: &str = "
locales: { source: en, all: [en, fr] }
chunks: { dlc: { install: streamed }, bonus: {} }
variables: { level: i32 }
enums: { Kind: [melee, ranged] }
structs: { Drop: { fields: { item: ref<items>, weight: f32, label: text? } } }
targets:
  windows: { groups: [client] }
  phone: { groups: [client], chunks: [base, dlc], overrides: { items: phone.csv } }
  server: { groups: [server], locales: [en] }
tables:
  items:
    source: [items.yaml, { path: dlc.yaml, chunk: dlc }, { path: bonus.yaml, chunk: bonus }]
    key: id
    fields:
      id: string
      name: text
      kind: Kind
      damage: i32
      note: string?
      drops: list<Drop>
      when: { type: condition, default: level > 1 }
      icon: { type: string?, only: [client] }
  bans: { source: bans.csv, key: id, only: [server], fields: { id: string } }
";

/// Every target has the same.
fn hash_after(file: &str, old: &str, new: &str) -> String {
    let project = Project::new(GAME)
        .with("items.yaml", "- { id: axe, name: Axe, kind: melee, damage: 5, icon: a, drops: [{ item: bow, weight: 1 }] }\n- { id: bow, name: Bow, kind: ranged, damage: 3 }\n")
        .with("dlc.yaml", "- { id: ray, name: Ray, kind: ranged, damage: 70 }\n")
        .with("bonus.yaml", "- { id: hat, name: Hat, kind: melee, damage: 1 }\n")
        .with("phone.csv", "id,damage\naxe,6\n")
        .with("bans.csv", "id\neve\n")
        .with("loc/fr.po", "msgctxt \"items/axe/name\"\nmsgid \"Axe\"\nmsgstr \"Hahce\"\n");
    let hashes = || {
        let manifest = |target| {
            serde_json::from_str::<serde_json::Value>(&project.text(format!("out/{target}/manifest.json")))
                .unwrap()
        };
        project.build();
        BTreeSet::from(
            ["windows", "phone", "server"]
                .map(|target| manifest(target)["gameplay_hash"].as_str().unwrap().to_owned()),
        )
    };
    // The first build fills the cache.
    hashes();
    project.write(file, project.text(file).replacen(old, new, 1));
    let mut hashes = hashes();
    assert_eq!(hashes.len(), 1);
    hashes.pop_first().unwrap()
}

#[test]
fn only_shared_values_count() {
    let first = hash_after("bans.csv", "", "");
    for (file, old, new) in [
        ("loc/fr.po", "Hahce", "Hache"),
        ("items.yaml", "name: Axe", "name: Great axe"),
        ("items.yaml", "weight: 1", "weight: 1, label: Rare"),
        ("items.yaml", "icon: a", "icon: b"),
        ("bonus.yaml", "damage: 1", "damage: 2"),
        ("phone.csv", "6", "7"),
        ("datac.yaml", "level > 1", "(level>1)"),
        ("bans.csv", "eve", "mallory"),
        ("datac.yaml", "kind: Kind\n      damage: i32", "damage: i32\n      kind: Kind"),
        ("datac.yaml", "[melee, ranged]", "[ranged, melee]"),
        ("datac.yaml", "note: string?", "remark: { type: string?, was: note }"),
    ] {
        assert_eq!(hash_after(file, old, new), first, "{new}");
    }
    let mut seen = BTreeSet::from([first]);
    for (file, old, new) in [
        ("items.yaml", "damage: 3", "damage: 4"),
        ("items.yaml", "kind: melee", "kind: ranged"),
        ("items.yaml", "item: bow", "item: axe"),
        ("items.yaml", "weight: 1", "weight: 1.0001"),
        ("items.yaml", "damage: 3", "damage: 3, note: ''"),
        ("items.yaml", "damage: 3", "damage: 3, drops: [{ item: bow, weight: 0 }]"),
        ("datac.yaml", "level > 1", "level > 2"),
        ("dlc.yaml", "70", "71"),
        ("dlc.yaml", "id: ray", "id: rays"),
    ] {
        assert!(seen.insert(hash_after(file, old, new)), "{new}");
    }
}
