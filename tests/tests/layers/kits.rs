//! What a kit holds, and what it keeps back.

use datac_tests::{Project, repository, shared};
use serde_json::json;

use super::{dump, files, game, link, mod_faults, run, shipped, shipped_to, write_mod};

/// Every word that starts with `zz` is one that the client does not ship.
const SECRETIVE: &str = "\
tags: [Open.Tag, { table: tag_list, field: id }]
assets: { list: art.txt }
chunks: { zzlater: { secret: true }, zzdraft: { ship: false } }
targets: { pc: { groups: [client], without: [zzlater] }, zzserver: { groups: [zzgroup], overrides: { items: zzover.csv } } }
variables: { level: u8, zzheat: { type: u8, only: zzgroup } }
mods: { templates: true, tables: { items: true, zzodds: true, quests: [zzreward] } }
enums: { Kind: [tool, zzrelic], ZzTier: [zzlow] }
structs: { ZzDrop: { fields: { zzchance: u8 } } }
unions: { Use: { variants: { eat: { fields: { hp: u8 } }, zzsummon: { fields: { zzwho: string } } } } }
layers: { zzevent: { tables: { items: zzevent.yaml } } }
waive: [{ rule: priced, row: zzorb, reason: zzexcuse }]
tables:
  items:
    source: [items.yaml, { path: zzlater.yaml, chunk: zzlater }, { path: zzdraft.yaml, chunk: zzdraft }]
    key: id
    inherit: { abstract: abstract }
    params: { zzlimit: 5, zzbanned: [zzorb], floor: 1 }
    fields:
      id: string
      zzdrops: { type: list<ZzDrop>, only: zzgroup, doc: zzdoc }
      zzcosts: { type: list<u8>, only: zzgroup }
      names: list<string>
      sizes: list<u8>
      price: { type: u8, doc: Never below zzcosts. }
      kind: { type: Kind, default: tool, doc: The zzsled is a tool. }
      use: Use?
      icon: asset?
      mark: tag?
      upgrade: { type: soft<items>?, default: zzorb }
      odds: soft<zzodds>?
      hint: { type: u8, compute: 'self.zzcosts.size()', reveals: true }
      rank: { type: u8, compute: 'rows.filter(it, it.price < self.price).size()', reveals: true }
    rules:
      priced: { check: self.price >= params.floor, help: See zzodds. }
      zzcheap: self.zzcosts.size() < params.zzlimit
      plain: \"self.id != 'zzproto' || self.price > 1\"
      allowed: '!(self.id in params.zzbanned) || self.price == 0'
      early: \"self.id != 'zzsled' || self.price < 9\"
      looped: { for: { key: [zzorb] }, check: self.id != key || self.price < 9 }
      matched: \"!self.id.matches('^(zzorb|x)$') || self.price < 9\"
      spelled: \"string(self.kind) != 'zzrelic' || self.price < 9\"
      relics: \"self.kind != 'zzrelic' || self.price < 200\"
  zzodds: { source: zzodds.csv, key: id, only: zzgroup, fields: { id: string, tier: ZzTier } }
  tag_list: { source: [{ path: zztags.csv, chunk: zzlater }], key: id, fields: { id: string } }
  quests: { source: quests.csv, key: id, fields: { id: string, zzreward: { type: u8, only: zzgroup } } }
";

fn secretive() -> Project {
    Project::new(SECRETIVE)
        .with("items.yaml", "- { id: base, abstract: true, price: 3, zzcosts: [7] }\n- { id: zzunused, abstract: true, price: 4 }\n\
               - { id: axe, parent: base, names: [a], sizes: [1], use: { type: eat, hp: 1 }, icon: art/axe, mark: Open.Tag, odds: zzrare }\n")
        .with("zzlater.yaml", "- { id: zzorb, price: 0, kind: zzrelic, use: { type: zzsummon, zzwho: zzboss }, icon: art/zzorb, mark: ZzTag }\n")
        .with("zzdraft.yaml", "- { id: zzproto, price: 2 }\n")
        .with("zzevent.yaml", "- { id: zzsled, price: 2 }\n")
        .with("zzover.csv", "id,price\naxe,9\n")
        .with("zzodds.csv", "id,tier\nzzrare,zzlow\n")
        .with("zztags.csv", "id\nZzTag\n")
        .with("quests.csv", "id,zzreward\nfetch,1\n")
        .with("art.txt", "art/axe\nart/zzorb\nart/zzsketch\n")
}

#[test]
fn a_kit_has_nothing_that_its_target_does_not_ship() {
    let studio = secretive();
    let player = shipped_to(&studio, "pc");
    for (name, bytes) in files(&player, "kit") {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        let secrets = text
            .match_indices("zz")
            .filter(|it| text[it.0 + 2..].starts_with(|it: char| it.is_ascii_lowercase()));
        let words = Vec::from_iter(
            secrets.map(|(at, _)| String::from_iter(text[at..].chars().take_while(char::is_ascii_lowercase))),
        );
        assert!(words.iter().all(|word| word.len() < 5) && !name.contains("zz"), "{name}: {words:?}");
    }
    let server = shipped_to(&studio, "zzserver");
    assert!(["zzcheap", "zzsummon", "zzodds"].iter().all(|word| server.text("kit/kit.yaml").contains(word)));

    write_mod(&player, "a", "tables: { items: a.yaml }", &[("a.yaml", "- { id: axe, price: 0 }")]);
    assert_eq!(
        mod_faults(&player, "a"),
        ["rule-failed a/a.yaml:1"],
        "a rule that needs nothing secret stays"
    );
    player.write("a/a.yaml", "- { id: axe, price: 5 }\n- { id: saw, parent: base, hint: 0, rank: 0 }");
    link(&player, "a").exits(0);
    let mut axe = dump(&player, "game items axe");
    axe["price"] = json!(5);
    assert_eq!(
        [dump(&player, "modded items axe"), dump(&player, "modded items saw")["price"].clone()],
        [axe, json!(3)]
    );
}

#[test]
fn a_secret_is_told_from_a_word_that_looks_like_one() {
    let studio = Project::new(
        "chunks: { draft: { ship: false } }
targets: { pc: { groups: [] } }
tables:
  bosses:
    source: [bosses.csv, { path: secret.csv, chunk: draft }]
    key: id
    fields:
      id: string
      hp: { type: u16, doc: The dragon has most. }
      grown: { type: u16, compute: round(self.hp * 1.5) }
      mode: { type: string?, default: round }
    rules:
      last: \"self.id != 'dragon' || self.hp == 9000\"
      total: rows.map(it, it.hp).sum() == 9012
      sane: { check: self.hp < 9999, level: warning }
  floors:
    source: [floors.csv, { path: vault.csv, chunk: draft }]
    key: id
    fields: { id: u16, depth: u16 }
    rules: { vault: self.id != 777 || self.depth == 4242, listed: '![777].contains(self.id) || self.depth == 4242', shallow: self.depth != 777 || self.id > 1 }",
    );
    let studio = studio
        .with("bosses.csv", "id,hp\ndragonfly,10\n")
        .with("secret.csv", "id,hp\ndragon,9000\nround,1\nwarning,1\n");
    let player = shipped_to(
        &studio.with("floors.csv", "id,depth\n1,1\n").with("vault.csv", "id,depth\n777,4242\n"),
        "pc",
    );
    let kit = player.text("kit/kit.yaml");
    assert!(
        !["dragon", "9012", "4242"].iter().any(|it| kit.contains(it)) && kit.contains("shallow"),
        "{kit}"
    );
    write_mod(&player, "a", "tables: { bosses: a.csv }", &[("a.csv", "id,hp\nimp,10000\n")]);
    assert_eq!(mod_faults(&player, "a"), ["rule-failed a/a.csv:2"]);
    link(&player, "a").exits(0);
    assert_eq!(
        dump(&player, "modded bosses imp"),
        json!({ "id": "imp", "hp": 10000, "grown": 15000, "mode": "round" })
    );
}

#[test]
fn what_ships_may_come_from_what_does_not() {
    let studio = Project::new(
        "chunks: { later: { secret: true } }
targets: { pc: { groups: [], without: [later] }, server: { groups: [server] } }
enums: { Kind: [old, new] }
tables:
  items:
    source: [items.csv, { path: later.csv, chunk: later }]
    key: id
    aliases: was
    fields:
      id: string
      kind: Kind
      was: { type: list<string>, only: server }
      odds: { type: u8, only: server }
      hint: { type: u8, compute: self.odds * 2, reveals: true, overridable: true }
      kinds: { type: u8, compute: size(enums.Kind), reveals: true }",
    );
    let studio = studio
        .with("items.csv", "id,kind,was,odds,hint\nrope,old,,1,\naxe,old,hatchet,1,7\n")
        .with("later.csv", "id,kind,odds\norb,new,1\n");
    assert_links_to_itself(&studio, "pc");
    let player = shipped_to(&studio, "pc");
    write_mod(&player, "a", "remove: { items: rope }", &[]);
    link(&player, "a").exits(0);
    assert_eq!(
        dump(&player, "modded items hatchet"),
        json!({ "id": "axe", "kind": "old", "hint": 7, "kinds": 2 })
    );
}

#[test]
fn abstract_rows_stay_out_unless_the_game_shares_them() {
    let player = shipped(&game(""));
    assert!(files(&player, "kit").iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("beast")));
    write_mod(&player, "a", "tables: { monsters: a.yaml }", &[("a.yaml", "- { id: bear, parent: beast }")]);
    assert!(link(&player, "a").exits(1).stderr.contains("templates: true"));
}

#[track_caller]
fn assert_links_to_itself(studio: &Project, target: &str) {
    let player = shipped_to(studio, target);
    assert!(!link(&player, "").exits(0).stderr.contains("warning"));
    assert!(files(&player, "modded") == files(&player, "game"), "{target}");
}

#[test]
fn no_mod_gives_the_shipped_bytes() {
    let sample = Project::copy_of(&repository().join("source-data"));
    ["windows", "switch2", "server"].iter().for_each(|target| assert_links_to_itself(&sample, target));
    assert_links_to_itself(&secretive(), "pc");
    for project in ["srd5e", "ss14"].map(|name| shared(&format!("projects/{name}.yaml"))).iter().flatten() {
        Project::empty().run(&["mod", "kit", project.to_str().unwrap(), "--output", "kit"]).exits(0);
    }
}

#[test]
fn the_samples_mod_and_event() {
    let sample = Project::copy_of(&repository().join("source-data"));
    let player = shipped_to(&sample, "windows");
    run(&sample, "build --layer winter --target windows --out out --deny-warnings").exits(0);
    assert_eq!(dump(&sample, "out/windows wares iron_bar")["cost"], 44);
    files(&sample, "mods").into_iter().for_each(|(name, bytes)| player.write(name, bytes));
    link(&player, "long_nights --deny-warnings").exits(0);
    assert_eq!(dump(&player, "modded monsters lantern_moth --locale fr")["name"], "Phalène lanterne");
}

#[test]
fn a_mod_adds_to_a_story_and_is_proved_with_it() {
    let node = |title: &str, body: &str| format!("title: {title}\n---\n{body}\n===\n");
    let studio = Project::new("tables: { story: { extends: std/story, source: a.yarn } }").with(
        "a.yarn",
        node("Start", "<<declare $met = false>>\nAda: Hello.\n<<set $met to true>>\n<<jump End>>")
            + &node("End", "Ada: Bye."),
    );
    let player = shipped(&studio);
    write_mod(
        &player,
        "a",
        "tables: { story: b.yarn }",
        &[("b.yarn", &(node("End", "<<if $met>>\n<<jump More>>\n<<endif>>") + &node("More", "Ada: Wait!")))],
    );
    link(&player, "a").exits(0);
    assert!(run(&player, "play modded story Start").exits(0).stdout.contains("Wait!"));
    player.edit("a/b.yarn", "jump More", "jump Mroe");
    assert_eq!(mod_faults(&player, "a")[0], "unknown-reference a/b.yarn:4");
}
