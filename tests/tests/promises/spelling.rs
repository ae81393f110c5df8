//! However tags, assets and Unreal's keys are spelled, the packs and the errors are the same.

use datac_tests::{Project, for_each_seed};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::pick;

const PROJECT: &str = "
tags: tags.ini
assets: {list: depot.txt}
variables: {kills: 'map<ref<ue>, i32>', seen: 'map<tag, bool>', held: ref<ue>}
structs:
  Step: {fields: {item: ref<ue>, next: 'local<steps>?'}}
tables:
  ue: {source: ue.csv, key: id, fields: {id: string}}
  t:
    source: t.json
    key: [item, n]
    fields:
      item: ref<ue>
      n: u8
      name: text
      tag: {type: tag?, unique: true, index: true}
      icon: {type: asset?, unique: true}
      other: {type: 'soft<ue>?', index: true}
      by_tag: 'map<tag, text>'
      by_item: 'map<ref<ue>, u8>'
      by_variable: 'map<variable, u8>'
      steps: {type: list<Step>, key: item}
      when: condition
    rules:
      r: self.tag != 'RULE_TAG' || self.item != 'RULE_KEY'
";
const TAGS: [&str; 6] = ["Damage.Fire", "Damage.Ice", "Damage", "Status.Wet", "Status.Éveillé", "Noise"];
const KEYS: [&str; 6] = ["Sword", "IronAxe", "bow", "NET", "Épée", "Club"];
const ASSETS: [&str; 4] = ["T_Sword", "T_Axe", "SM_Rock", "T_Net"];

/// `choice` picks what the project says, and `spelling`, if there is one, how it is typed.
struct Writer {
    choice: SmallRng,
    spelling: Option<SmallRng>,
}

impl Writer {
    fn spell(&mut self, name: &str) -> String {
        let Some(random) = &mut self.spelling else { return name.to_owned() };
        pick(random, &[name.to_owned(), name.to_lowercase(), name.to_uppercase()])
    }

    fn one_of(&mut self, names: &[&str]) -> String {
        let name = pick(&mut self.choice, names);
        self.spell(name)
    }

    fn asset(&mut self) -> String {
        let name = self.one_of(&ASSETS);
        let path = format!("{}/{name}", self.spell("/Game/Art"));
        let forms = [path.clone(), format!("{path}.{name}"), format!("Texture2D'{path}.{name}'")];
        self.spelling.as_mut().map_or(path, |random| pick(random, &forms))
    }

    fn sometimes(&mut self, value: impl FnOnce(&mut Self) -> String) -> Value {
        if self.choice.random_bool(0.4) { value(self).into() } else { Value::Null }
    }

    /// It is text, as the same key may come twice.
    fn map(&mut self, value: &str, key: impl Fn(&mut Self) -> String) -> String {
        let entries: Vec<String> =
            (0..self.choice.random_range(0..3)).map(|_| format!("{}: {value}", json!(key(self)))).collect();
        format!("{{{}}}", entries.join(",\n"))
    }

    fn row(&mut self) -> String {
        let (step, when) =
            (pick(&mut self.choice, &KEYS), [&KEYS, &KEYS, &KEYS, &TAGS].map(|names| self.one_of(names)));
        let plain = json!({
            "item": self.one_of(&KEYS),
            "n": self.choice.random_range(0..2),
            "name": "Name",
            "tag": self.sometimes(|writer| writer.one_of(&TAGS)),
            "icon": self.sometimes(Self::asset),
            "other": self.sometimes(|writer| writer.one_of(&KEYS)),
            "steps": [{"item": self.spell(step), "next": self.spell(step)}],
            "when": format!("kills.{} > 0 && (held in ['{}', \"{}\"] || seen['{}'])", when[0], when[1], when[2], when[3]),
        });
        let maps = [
            ("by_tag", self.map("\"Text\"", |writer| writer.one_of(&TAGS))),
            ("by_item", self.map("1", |writer| writer.one_of(&KEYS))),
            ("by_variable", self.map("1", |writer| format!("kills.{}", writer.one_of(&KEYS)))),
        ];
        format!("{plain:#}").replacen(
            '{',
            &format!("{{{}", maps.map(|(name, map)| format!("\"{name}\": {map},\n")).concat()),
            1,
        )
    }

    fn project(mut self) -> Project {
        let rows: Vec<String> = (0..self.choice.random_range(1..4)).map(|_| self.row()).collect();
        Project::new(
            &PROJECT
                .replace("RULE_TAG", &self.one_of(&TAGS[..2]))
                .replace("RULE_KEY", &self.one_of(&KEYS[..2])),
        )
        .with("tags.ini", TAGS.map(|tag| format!("+GameplayTagList=(Tag=\"{tag}\")\n")).concat())
        .with("depot.txt", ASSETS.map(|name| format!("/Game/Art/{name}\n")).concat())
        .with("ue.csv", format!("---\n{}\n", KEYS.join("\n")))
        .with("t.json", format!("[{}]", rows.join(",\n")))
    }
}

/// The errors by code, line and row, or else the digest of every pack. An error may quote a key as it was typed.
fn outcome(project: &Project) -> Result<Vec<u8>, Vec<String>> {
    let errors: Vec<String> = project
        .check()
        .iter()
        .map(|found| format!("{} {} {}", found["code"], found["line"], found["row"]).to_lowercase())
        .collect();
    if errors.is_empty() { Ok(project.build().read("out/default/packs.set")) } else { Err(errors) }
}

#[test]
fn spelling_does_not_matter() {
    let built = std::sync::atomic::AtomicUsize::new(0);
    for_each_seed(0..80, |random| {
        let choice = SmallRng::from_rng(random);
        let registered = outcome(&Writer { choice: choice.clone(), spelling: None }.project());
        assert_eq!(
            outcome(&Writer { choice, spelling: Some(SmallRng::from_rng(random)) }.project()),
            registered
        );
        built.fetch_add(registered.is_ok().into(), std::sync::atomic::Ordering::Relaxed);
    });
    assert!(built.into_inner() > 10, "too few of the projects build");
}
