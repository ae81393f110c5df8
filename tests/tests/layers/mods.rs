//! Mods, as a modder and a player meet them.

use std::process::Command;

use datac_tests::{Client, Project, datac, repository, tool, validate_packs};
use serde_json::json;

use super::{dump, files, game, link, mod_faults, run, shipped, write_mod};

const ITEMS: &str = "tables: { items: items.csv }";

#[test]
fn a_mod_runs_formulas_again_and_brings_its_translations() {
    let player = shipped(&game(""));
    let po = "msgctxt \"items/sled/name\"\nmsgid \"Sled\"\nmsgstr \"Luge\"\n";
    let rows = "id,name,price,weight\nsword,Sword,120,\nparasol,,30,\nfur,Pelt,,\nsled,Sled,50,20\n";
    write_mod(&player, "snow", ITEMS, &[("items.csv", rows), ("loc/fr.po", po)]);
    assert_eq!(mod_faults(&player, "snow"), [""; 0]);
    link(&player, "snow").exits(0);
    validate_packs(&player.path("modded"));
    let rows = dump(&player, "modded items --locale fr");
    let shown = Vec::from_iter(rows.as_array().unwrap().iter().map(|it| json!([it["name"], it["value"]])));
    // The parasol's value was given, though it was also what the formula gave.
    assert_eq!(json!(shown), json!([["Épée", 240], ["Ombrelle", 20], ["Pelt", 10], ["Luge", 100]]));
    let hash = |build: &str| {
        serde_json::from_str::<serde_json::Value>(&player.text(format!("{build}/manifest.json"))).unwrap()["gameplay_hash"].clone()
    };
    assert_ne!(hash("game"), hash("modded"));
    assert!(run(&player, "diff game modded --compatible").exits(0).stdout.contains("100 → 120 (by snow)"));
    std::fs::rename(player.path("snow"), player.path("renamed")).unwrap();
    let before = hash("modded");
    link(&player, "renamed").exits(0);
    assert_eq!(hash("modded"), before);
    std::fs::rename(player.path("renamed"), player.path("snow")).unwrap();
    player.edit("snow/loc/fr.po", "msgid \"Sled", "msgid \"Sledge");
    assert_eq!(mod_faults(&player, "snow"), ["stale-translation snow/loc/fr.po:3"]);
}

#[test]
fn mods_apply_in_order_after_those_that_they_need() {
    let player = shipped(&game(""));
    for (name, price, more) in
        [("a", 11, ""), ("b", 12, ""), ("c", 13, "needs: a, excludes: [nobody],"), ("d", 14, "excludes: a,")]
    {
        write_mod(
            &player,
            name,
            &format!("{more} {ITEMS}"),
            &[("items.csv", &format!("id,price\nsword,{price}\n"))],
        );
    }
    for (mods, price) in [("a b", 12), ("b a", 11), ("c a", 13)] {
        link(&player, mods).exits(0);
        assert_eq!(dump(&player, "modded items sword")["price"], price, "{mods}");
    }
    assert_eq!(mod_faults(&player, "a b"), ["layer-conflict b/items.csv:2"]);
    assert_eq!(mod_faults(&player, "c a"), [""; 0]);
    assert_eq!(mod_faults(&player, "c"), ["unknown-name c/datac.yaml:3"]);
    assert_eq!(mod_faults(&player, "a a"), ["duplicate-key a/datac.yaml:2"]);
    link(&player, "a d").exits(1);
}

#[test]
fn a_bad_mod_is_named_and_the_last_output_stays() {
    let studio = game("rules: { cheap: 'tables.items.map(it, it.price).sum() < 500' }");
    let player = shipped(&studio);
    write_mod(&player, "good", ITEMS, &[("items.csv", "id,weight\nparasol,2\n")]);
    link(&player, "good").exits(0);
    let before = files(&player, "modded");
    for (settings, rows, fault) in [
        (ITEMS, "id,price\nsword,cheap\n", "wrong-type bad/items.csv:2"),
        (ITEMS, "id,price\nsword,3\n", "rule-failed bad/items.csv:2"),
        (ITEMS, "id,price\nsword,900\n", "rule-failed bad/items.csv:2"),
        ("remove: { monsters: [wolf, cub] }", "", "empty-table bad/datac.yaml:2"),
        ("remove: { items: fur }", "", "unknown-reference bad/datac.yaml:3"),
        ("tables: { spells: items.csv }", "", "unknown-name bad/datac.yaml:3"),
    ] {
        write_mod(&player, "bad", settings, &[("items.csv", rows)]);
        assert_eq!(mod_faults(&player, "bad good")[0], fault);
        let said = link(&player, "bad good").exits(1).stderr;
        assert!(said.contains("because of the mod `bad`"), "{said}");
        assert_eq!(files(&player, "modded"), before);
    }
    assert!(
        run(&player, "mod link good --kit kit --base game --output game")
            .exits(2)
            .stderr
            .contains("overwrite")
    );
}

#[test]
fn the_games_own_faults_are_not_the_mods() {
    let studio = game("waive: [{ rule: light, row: fur, reason: it is wet }]");
    studio.edit("items.csv", "Fur,5,2", "Fur,5,8");
    let player = shipped(&studio);
    write_mod(&player, "a", ITEMS, &[("items.csv", "id,name,price\nsword,,90\nfur,Pelt,6\n")]);
    assert_eq!(mod_faults(&player, "a"), [""; 0]);
    link(&player, "a").exits(0);
}

#[test]
fn the_game_may_limit_what_is_modded() {
    let player = shipped(&game("mods: { tables: { items: [price] } }"));
    for (settings, rows, fault) in [
        (ITEMS, "id,price,weight\nsword,90,9\n", None),
        (ITEMS, "id,price,weight\nsword,90,8\n", Some("a/items.csv:2")),
        (ITEMS, "id,name,price,weight\naxe,Axe,90,8\n", Some("a/items.csv:2")),
        ("remove: { items: parasol }", "", Some("a/datac.yaml:3")),
        ("tables: { monsters: items.csv }", "id\nwolf\n", Some("a/datac.yaml:3")),
    ] {
        write_mod(&player, "a", settings, &[("items.csv", rows)]);
        assert_eq!(
            mod_faults(&player, "a"),
            Vec::from_iter(fault.map(|place| format!("not-moddable {place}"))),
            "{rows}"
        );
    }
}

#[test]
fn mods_link_again_on_a_hotfix_store() {
    let studio = game("");
    let player = shipped(&studio);
    studio.edit("items.csv", "Sword,100,9", "Sword,100,7");
    let build = studio.build().path("out/default");
    run(&player, "hotfix keygen key").exits(0);
    player
        .run(&[
            "hotfix",
            "publish",
            "--channel",
            "live",
            "--base",
            "game",
            "--key",
            "key",
            "--build",
            build.to_str().unwrap(),
        ])
        .exits(0);
    run(&player, "hotfix pull --channel live --base game --pub key.pub --store store").exits(0);
    write_mod(&player, "a", ITEMS, &[("items.csv", "id,price\nsword,90\n")]);
    run(&player, "mod link a --kit kit --base store --output modded").exits(0);
    let sword = dump(&player, "modded items sword");
    assert_eq!([&sword["price"], &sword["weight"]], [90, 7]);
    run(&player, "mod link a --kit kit --base store --output game").exits(2);

    // The kit's formula would undo the hotfix.
    for (old, new) in [("weight: u8", "weight: u16"), ("self.price * 2", "self.price * 3")] {
        studio.edit("datac.yaml", old, new);
        let other = studio.build().path("out/default");
        let run = player.run(&["mod", "check", "a", "--kit", "kit", "--base", other.to_str().unwrap()]);
        assert!(run.exits(1).stderr.contains("the kit does not fit"), "{new}");
        studio.edit("datac.yaml", new, old);
    }
}

#[test]
fn the_mod_that_breaks_one_of_the_games_rows_is_found_among_many() {
    let player = shipped(&game(""));
    let names = Vec::from_iter((0..40).map(|number| format!("m{number}")));
    names.iter().for_each(|name| write_mod(&player, name, ITEMS, &[("items.csv", "id,weight\nsword,1\n")]));
    write_mod(&player, "m29", "remove: { monsters: [wolf, cub] }", &[]);
    assert_eq!(mod_faults(&player, &names.join(" ")), ["empty-table m29/datac.yaml:2"]);
}

#[test]
fn what_a_mod_writes_in_vain_is_reported() {
    let player = shipped(&game(""));
    let po = "msgctxt \"items/swrod/name\"\nmsgid \"Sword\"\nmsgstr \"Lame\"\n";
    for (file, text, fault) in [
        ("loc/fr.po", po, "stale-translation a/loc/fr.po:3"),
        ("loc/de.po", po, "skipped-file a/loc/de.po:1"),
        ("a.yaml", "- delete: parasol\n  id: sword", "skipped-row a/a.yaml:2"),
        ("a.yaml", "- { id: fur, price: 6 }\n- { id: fur, price: 7 }", "duplicate-key a/a.yaml:2"),
        ("a.yaml", "- delete: umbrella", "unknown-reference a/a.yaml:1"),
    ] {
        write_mod(
            &player,
            "a",
            "tables: { items: { path: a.yaml, remove: delete } }",
            &[("a.yaml", "[]"), (file, text)],
        );
        assert_eq!(mod_faults(&player, "a"), [fault]);
        link(&player, "a").exits(0);
        std::fs::remove_dir_all(player.path("a")).unwrap();
    }
}

#[test]
fn the_shipped_games_code_reads_a_modded_build() {
    let Some(compiler) = tool("g++") else { return };
    let studio = game("codegen: { cpp: gen/data.hpp }");
    let player = shipped(&studio);
    let rows = "- { id: yeti, stats: { hp: 77 }, drops: [sled] }";
    let files = [("items.csv", "id,name,price,weight\nsled,Sled,50,20\n"), ("m.yaml", rows)];
    write_mod(
        &player,
        "a",
        "tables: { items: items.csv, monsters: m.yaml }, remove: { items: parasol }",
        &files,
    );
    link(&player, "a").exits(0);
    studio.write("gen/main.cpp", include_str!("game.cpp"));
    let compiled = Command::new(compiler)
        .args(["-std=c++17", "main.cpp", "-o", "game"])
        .current_dir(studio.path("gen"))
        .status();
    assert!(compiled.unwrap().success());
    let played = Command::new(studio.path("gen/game")).current_dir(player.path("modded")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&played.stdout), "77 100 0\n");
}

#[test]
fn a_game_links_through_the_library() {
    let player = shipped(&game(""));
    write_mod(&player, "a", ITEMS, &[("items.csv", "id,price\nsword,90\n")]);
    let linker = datac::Linker::new(player.path("kit")).base(player.path("game")).with_mod(player.path("a"));
    assert_eq!(linker.link(player.path("own")).unwrap().warnings(), "");
    link(&player, "a").exits(0);
    assert_eq!(files(&player, "own"), files(&player, "modded"));
    player.write("a/items.csv", "id,price\nsword,-1\n");
    let said = linker.link(player.path("own")).unwrap_err().to_string();
    assert!(said.contains("items.csv:2") && said.ends_with("because of the mod `a`"), "{said}");
}

#[test]
fn init_writes_a_mod_that_an_editor_completes_from_the_game() {
    let player = shipped(&game(""));
    run(&player, "mod init mods/night --kit kit").exits(0);
    run(&player, "mod init mods/night --kit kit").exits(2);
    assert_eq!(mod_faults(&player, "mods/night"), [""; 0]);
    assert!(run(&player, "check mods/night").exits(1).stderr.contains("datac mod check"));
    player.edit("mods/night/datac.yaml", "# items: items.csv", "monsters: monsters.yaml");
    player.write("mods/night/monsters.yaml", "");
    let mut client = Client::start(datac(), &player.path("mods/night"), json!({}));
    client.open("monsters.yaml", "- id: wolf\n  drops: [swrod]\n");
    assert_eq!(client.diagnostics("monsters.yaml", 1)[0]["code"], "unknown-reference");
    for (line, character, expected) in
        [(1, 10, ["sword", "parasol", "fur"].as_slice()), (0, 6, &["wolf", "cub"])]
    {
        let at = json!({ "textDocument": { "uri": client.uri("monsters.yaml") }, "position": { "line": line, "character": character } });
        let offered = client.request("textDocument/completion", at).unwrap();
        assert_eq!(
            Vec::from_iter(offered["items"].as_array().unwrap().iter().map(|it| &it["label"])),
            expected
        );
    }
    client.change("monsters.yaml", 1, [10, 15], "sword");
    client.diagnostics("monsters.yaml", 0);
    let manifest = player.text("mods/night/datac.yaml");
    for (text, count) in [(manifest.replace("/kit", "/kot"), 1), (manifest, 0)] {
        client.open("datac.yaml", &text);
        client.diagnostics("datac.yaml", count);
    }
    client.change("monsters.yaml", 1, [10, 15], "lance");
    client.diagnostics("monsters.yaml", 1);
    let later = game("");
    later.edit("items.csv", "fur,Fur", "lance,Lance,9,1,\nfur,Fur");
    files(&shipped(&later), "kit")
        .into_iter()
        .for_each(|(name, bytes)| player.write(format!("kit/{name}"), bytes));
    client.change("monsters.yaml", 1, [10, 15], "lance");
    client.diagnostics("monsters.yaml", 0);
}

/// The folder has no sources, so nothing in it can be made again by a later datac.
#[test]
fn a_released_kit_and_build_still_link() {
    let player = Project::copy_of(&repository().join("tests/tests/layers/golden"));
    run(&player, "mod link --kit kit --base event --output plain").exits(0);
    assert_eq!(dump(&player, "plain"), dump(&player, "event"));
    run(&player, "mod link snow --kit kit --base event --output modded").exits(0);
    let said = run(&player, "diff kit/game modded").exits(0).stdout;
    assert_eq!(said, player.text("diff.txt"));
}
