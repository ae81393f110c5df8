//! Every name and value that a target must not get has `hush` in it. None of the target's files has.

use datac_tests::{Project, files_under, for_each_seed};
use rand::Rng;
use rand::rngs::SmallRng;
use serde_json::{Value, json};

use super::{holds, pick};

const PROJECT: &str = "
chunks: {hush_season: {secret: true, install: streamed}, hush_draft: {secret: true, ship: false}, dlc: {}}
locales: {source: en, all: [en, fr]}
targets: {dev: {groups: [client, server]}, demo: {groups: [client], without: hush_season}}
codegen:
  rust: 'out/{target}/gen/data.rs'
  cpp: 'out/{target}/gen/data.hpp'
  csharp: 'out/{target}/gen/Data.cs'
  unreal_tags: 'out/{target}/gen/{chunk}.ini'
tags: [tags.ini, {table: units, field: declares}, {table: hush_cheats, field: id}]
enums:
  Rank: [low, {hush_mid: {doc: Hush.}}, high, hush_top]
  Element: {fire: 0, hush_void: 1}
  Chunk: [base, dlc, hush_season, hush_draft]
  HushPhase: [hush_calm]
structs:
  HushLair: {doc: Hush., fields: {hush_depth: HushPhase}}
  HushOdds: {fields: {hush_odds: u8}}
unions:
  Effect: {variants: {heal: {fields: {hp: u8}}, hush_morph: {fields: {hush_into: HushLair?}}}}
variables:
  rank: Rank
  slain: 'map<ref<units>, bool>'
  hush_flag: bool
  hush_ban: {type: bool, only: server}
tables:
  units:
    source: units.json
    key: id
    chunk: {from: chunk}
    fields:
      id: string
      chunk: Chunk
      name: text
      rank: Rank
      elements: flags<Element>
      effects: list<Effect>
      by_rank: 'map<Rank, u8>'
      declares: list<string>
      tags: list<tag>
      rival: {type: 'soft<units>?', index: true}
      friends: 'list<soft<units|hush_bosses>>'
      cheat: 'soft<hush_cheats>?'
      when: condition?
      sets: variable?
      hush_loot: {type: HushOdds?, only: server, doc: Hush.}
  hush_bosses: {source: bosses.json, key: id, chunk: hush_season, doc: Hush., fields: {id: string, hush_lair: HushLair, hush_rank: Rank, hush_if: condition}}
  hush_cheats: {source: cheats.json, key: id, only: server, fields: {id: string}}
";

/// What only a secret row may say, since it would be in the pack. A row that ships says it with this chance.
const SLIP: f64 = 0.02;

fn unit(random: &mut SmallRng, (id, chunk): &(String, &str), ids: &[(String, &str)]) -> Value {
    let is_secret = chunk.starts_with("hush");
    let visible: Vec<&String> =
        ids.iter().filter(|other| other.1 != "hush_draft").map(|other| &other.0).collect();
    let (rival, friend) = (pick(random, &visible), pick(random, &visible));
    let mut either = |open: Value, secret: Value, slip| {
        if random.random_bool(if is_secret { 0.5 } else { slip }) { secret } else { open }
    };
    json!({
        "id": id,
        "chunk": chunk,
        "name": format!("{id}'s name"),
        "rank": either("low".into(), "hush_mid".into(), 0.0),
        "elements": either(json!(["fire"]), json!(["fire", "hush_void"]), 0.0),
        "effects": either(json!([{"type": "heal", "hp": 1}]), json!([{"type": "hush_morph"}]), 0.0),
        "by_rank": either(json!({"high": 1}), json!({"hush_top": 1}), 0.0),
        "declares": [format!("Unit.{id}.Own")],
        "tags": [either("Unit".into(), format!("Unit.{rival}").into(), SLIP)],
        "rival": rival,
        "friends": [friend, "hush_dragon"],
        "cheat": "hush_aimbot",
        "when": either("rank > 'low'".into(), format!("slain.{friend}").into(), SLIP),
        "sets": either("rank".into(), format!("slain.{rival}").into(), SLIP),
        "hush_loot": {"hush_odds": 3},
    })
}

fn random_project(random: &mut SmallRng) -> Project {
    let chunks = ["base", "hush_season", "hush_draft", "base", "dlc"];
    let id = |number: usize| {
        let chunk = chunks.get(number).copied().unwrap_or_else(|| pick(random, &chunks));
        (format!("{}{number}", if chunk.starts_with("hush") { "hush" } else { "open" }), chunk)
    };
    let ids: Vec<(String, &str)> = (0..8).map(id).collect();
    let mut units: Vec<Value> = ids.iter().map(|id| unit(random, id, &ids)).collect();
    // A name that nothing uses belongs to no chunk, so each marked one is used at least once.
    let uses = json!({"rank": "hush_mid", "elements": "hush_void", "effects": "hush_morph", "by_rank": {"hush_top": 1}});
    units[random.random_range(1..3)].as_object_mut().unwrap().extend(uses.as_object().unwrap().clone());
    let boss = json!({"id": "hush_dragon", "hush_lair": {"hush_depth": "hush_calm"}, "hush_rank": "high", "hush_if": "hush_flag"});
    let entry = |(id, _): &(String, &str)| {
        format!("msgctxt \"units/{id}/name\"\nmsgid \"{id}'s name\"\nmsgstr \"nom de {id}\"\n\n")
    };
    Project::new(PROJECT)
        .with("units.json", json!(units).to_string())
        .with("bosses.json", boss.to_string())
        .with("cheats.json", r#"{"id": "hush_aimbot"}"#)
        .with("tags.ini", "+GameplayTagRedirects=(OldTagName=\"hush_old\",NewTagName=\"Unit.hush1.Own\")\n")
        .with("loc/fr.po", ids.iter().map(entry).collect::<String>())
}

#[test]
fn nothing_leaks() {
    let built = std::sync::atomic::AtomicUsize::new(0);
    for_each_seed(0..30, |random| {
        let project = random_project(random);
        if let found @ [_, ..] = &project.check()[..] {
            let is_refusal = |found: &Value| {
                found["code"] == "unshipped-reference"
                    && holds(found["message"].to_string().as_bytes(), "hush")
            };
            return assert!(found.iter().all(is_refusal), "{found:?}");
        }
        let leaks = |target: &str| {
            let files = files_under(&project.path(target));
            let leaks = |file: &&std::path::PathBuf| {
                holds(&project.read(file), "hush")
                    || holds(file.file_name().unwrap().as_encoded_bytes(), "hush")
            };
            files.iter().filter(leaks).cloned().collect::<Vec<_>>()
        };
        project.build();
        assert_eq!(leaks("out/demo"), Vec::<std::path::PathBuf>::new());
        assert!(leaks("out/dev").len() > 6, "the target that has the chunk lacks its names");

        let dump = |target: &str| project.run(&["dump", target, "units", "open0"]).exits(0).json();
        let (demo, dev) = (dump("out/demo"), dump("out/dev"));
        assert!(
            ["name", "rank", "elements", "effects", "by_rank", "when"]
                .iter()
                .all(|field| demo[field] == dev[field])
        );
        assert_eq!(
            demo["rival"],
            if holds(dev["rival"].to_string().as_bytes(), "hush") {
                Value::Null
            } else {
                dev["rival"].clone()
            }
        );
        built.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    });
    assert!(built.into_inner() > 10, "too few of the projects build");
}
