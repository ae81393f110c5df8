//! Layers in a project, and mods against a kit.

mod kits;
mod mods;
mod own;
mod random;
mod real_games;
mod strangers;

use datac_tests::{Project, Run, files_under};
use serde_json::Value;

const GAME: &str = "\
locales: { source: en, all: [en, fr] }
structs:
  Stats: { fields: { hp: u16, armour: { type: u8, default: 0 } } }
tables:
  items:
    source: items.csv
    key: id
    fields:
      id: string
      name: text
      price: { type: u32, max: 1000 }
      weight: u8
      value: { type: u32, compute: self.price * 2, overridable: true }
    rules: { light: self.weight <= self.price }
  monsters:
    source: monsters.yaml
    key: id
    inherit: { parent: parent, abstract: abstract, add: add, multiply: times, append: more, remove: less }
    fields: { id: string, stats: Stats, drops: list<ref<items>> }
";

const FRENCH: &str = "\
msgctxt \"items/sword/name\"\nmsgid \"Sword\"\nmsgstr \"Épée\"\n
msgctxt \"items/parasol/name\"\nmsgid \"Parasol\"\nmsgstr \"Ombrelle\"\n
msgctxt \"items/fur/name\"\nmsgid \"Fur\"\nmsgstr \"Fourrure\"\n";

/// `more` goes at the end of its project file.
fn game(more: &str) -> Project {
    Project::new(&format!("{GAME}{more}"))
        .with(
            "items.csv",
            "id,name,price,weight,value\nsword,Sword,100,9,\nparasol,Parasol,10,1,20\nfur,Fur,5,2,\n",
        )
        .with("loc/fr.po", FRENCH)
        .with(
            "monsters.yaml",
            "- { id: beast, abstract: true, stats: { hp: 10, armour: 1 } }\n\
             - { id: wolf, parent: beast, drops: [fur] }\n\
             - { id: cub, parent: wolf, stats: { hp: 4 } }\n",
        )
}

fn run(project: &Project, line: &str) -> Run {
    project.run(&Vec::from_iter(line.split(' ')))
}

#[track_caller]
fn dump(project: &Project, what: &str) -> Value {
    run(project, &format!("dump {what}")).exits(0).json()
}

/// Each diagnostic of a command as `code file:line`.
#[track_caller]
fn faults(project: &Project, line: &str) -> Vec<String> {
    let run = run(project, &format!("{line} --format json"));
    let found = run.diagnostics();
    run.exits(found.iter().any(|found| found["severity"] == "error").into());
    found.iter().map(|it| format!("{} {}:{}", it["code"], it["file"], it["line"]).replace('"', "")).collect()
}

/// Writes the mod `name` in a folder of that name.
fn write_mod(project: &Project, name: &str, settings: &str, files: &[(&str, &str)]) {
    project.write(
        format!("{name}/datac.yaml"),
        format!("datac: 1\nname: {name}\nmod: {{ of: game, {settings} }}\n"),
    );
    files.iter().for_each(|(file, text)| project.write(format!("{name}/{file}"), text));
}

/// What a player has: the `default` target's build in `game`, its kit in `kit`, and no source.
#[track_caller]
fn shipped(studio: &Project) -> Project {
    shipped_to(studio, "default")
}

#[track_caller]
fn shipped_to(studio: &Project, target: &str) -> Project {
    run(studio.build(), &format!("mod kit --target {target} --output kit")).exits(0);
    let player = Project::empty();
    for (from, to) in [("kit".to_owned(), "kit"), (format!("out/{target}"), "game")] {
        files(studio, &from)
            .into_iter()
            .for_each(|(name, bytes)| player.write(format!("{to}/{name}"), bytes));
    }
    player
}

fn files(project: &Project, folder: &str) -> Vec<(String, Vec<u8>)> {
    let name =
        |path: &std::path::Path| path.strip_prefix(project.path(folder)).unwrap().display().to_string();
    let mut all = Vec::from_iter(
        files_under(&project.path(folder)).iter().map(|path| (name(path), project.read(path))),
    );
    all.sort();
    all
}

const ON_THE_GAME: &str = "--kit kit --base game";

fn link(player: &Project, mods: &str) -> Run {
    run(player, &format!("mod link {mods} {ON_THE_GAME} --output modded").replace("  ", " "))
}

#[track_caller]
fn mod_faults(player: &Project, mods: &str) -> Vec<String> {
    faults(player, &format!("mod check {mods} {ON_THE_GAME}"))
}
