//! What the runner does beyond Yarn's own plans, and that C++ and C# do the same.

use datac_loader::Build;
use datac_loader::story::{Event, Play, Saliency, Story, StoryError};
use datac_tests::Project;

use super::driver::{Host, transcript};
use super::story;

/// A built project, and orders for a driver.
pub(super) struct Case {
    pub(super) name: String,
    pub(super) project: Project,
    pub(super) locale: Option<&'static str>,
    pub(super) orders: Vec<String>,
}

impl Case {
    pub(super) fn transcript(&self) -> String {
        String::from_iter(
            transcript(&self.project, self.locale, &self.orders).iter().map(|said| format!("{said}\n")),
        )
    }
}

/// `next*3` stands for three.
fn orders(text: &str) -> Vec<String> {
    let repeated = |order: &str| {
        order
            .split_once('*')
            .map_or(vec![order.to_owned()], |(order, count)| vec![order.to_owned(); count.parse().unwrap()])
    };
    text.split(',').flat_map(|order| repeated(order.trim())).collect()
}

const POLISH: &str = r#"msgctxt "line:apples"
msgid "[plural value={$n} one=\"an apple\" other=\"% apples\"/], [ordinal value={$n} one=\"%st\" two=\"%nd\" few=\"%rd\" other=\"%th\"/]"
msgstr "[plural value={$n} one=\"jabłko\" few=\"% jabłka\" many=\"% jabłek\" other=\"% jabłka!\"/]"
"#;

fn features(name: &str, locale: Option<&'static str>, given: &str) -> Case {
    let project = story(
        "    entry: \"!(self.id in ['Faults', 'Loop'])\"\nlocales: { source: en, all: [en, pl] }\n",
        include_str!("features.yarn"),
    )
    .with("loc/pl.po", POLISH);
    project.build();
    Case { name: name.to_owned(), project, locale, orders: orders(given) }
}

pub(super) fn scripts() -> [Case; 2] {
    let faults = String::from_iter(
        (1..=7).map(|fault| format!(", set n number 0, set fault number {fault}, start Faults, next")),
    );
    let all = "start Numbers, next*6, start Markup, next*9, set n number 0, saliency 3, seed 7, start Chance, next*2, seed 8, start Chance, next*2, \
        saliency 1, start Chance, next*2, rank 2, start Chance, next*2, start Menu, next, choose 1, choose 0, choose 9, next, choose 2, next, save, next*2, \
        set n number 3, next, choose 1, next*2, choose 3, next*2, start Nowhere, set n string x, start Numbers, next*5";
    [
        features("features", None, &(all.to_owned() + &faults)),
        features("polish", Some("pl"), "start Markup, next*8"),
    ]
}

/// Its table is `talk`.
pub(super) fn dialogue() -> Case {
    let project = Project::new(
        "enums: { Rank: [cadet, captain] }
variables:
  gold: { type: i32, min: 0, max: 50, start: 20, clamp: true }
  rank: { type: Rank, start: cadet }
  trust: { type: 'map<string, fixed>', start: 0 }
  night: bool
tables:
  talk: { extends: std/dialogue, source: talk.yaml }
",
    );
    project.write("talk.yaml", "id: toll
start: halt
nodes:
  - { id: halt, speaker: Guard, text: 'Halt, {name} [sic].', next: ask, interrupts: [{ from_frame: 0, to_frame: 9, next: rude }] }
  - { id: rude, text: Manners!, next: ask }
  - id: ask
    text: Well?
    end: true
    options:
      - { text: Pay, when: gold / 7 == 2, add: { gold: -30, trust.guard: 2 }, next: ask }
      - { text: Enlist, when: \"trust['guard'] > 1.5 && rank < 'captain'\", set: { rank: captain }, next: ask }
      - { text: Sneak, when: night, end: true }
");
    project.build();
    let given = "start toll, next*3, set night bool false, start toll, next, interrupt 1, next*3, choose 0, next, \
        start toll, next*3, choose 1, next*2, choose 2, next*2";
    Case { name: "dialogue".to_owned(), project, locale: None, orders: orders(given) }
}

#[test]
fn numbers_markup_plurals_chance_and_faults() {
    let all = scripts()
        .into_iter()
        .chain([dialogue()])
        .map(|case| format!("# {}\n{}", case.name, case.transcript()));
    assert_eq!(String::from_iter(all), include_str!("features.txt"));
}

#[test]
fn a_saved_play_survives_a_hotfix_or_says_that_its_place_is_gone() {
    let script = |body: &str| {
        format!("title: Start\n---\n<<detour Talk>>\nBye.\n===\ntitle: Talk\n---\n{body}\n===\n")
    };
    let project = story("", script("One. #line:one\nTwo.\nThree."));
    let next = |play: Option<&[u8]>| {
        let (build, mut buffer) = (Build::open(project.build().path("out/default")).unwrap(), [0; 64]);
        let database = build.database();
        let story = Story::new(database.table("story").unwrap());
        let mut play = play.map_or_else(
            || story.start("Start", Saliency::First, 0).unwrap(),
            |bytes| Play::from_bytes(bytes).unwrap(),
        );
        let Event::Line(line) = story.next(&mut play, &mut Host::default(), &mut buffer)? else {
            panic!("a line follows")
        };
        Ok((line.text.to_owned(), play.to_bytes()))
    };
    let after_one = next(None).unwrap().1;
    let after_two = next(Some(&after_one)).unwrap().1;
    project.write("story.yarn", script("Zero.\nUno. #line:one\nAnd a half.\nTwo.\n"));
    assert_eq!([after_one, after_two].map(|play| next(Some(&play)).unwrap().0), ["And a half.", "Bye."]);
    project.write("story.yarn", script("One.\nTwo!\nThree."));
    assert_eq!([after_one, after_two].map(|play| next(Some(&play)).err()), [Some(StoryError::PlaceGone); 2]);
}

/// Never make the files in `golden` again: games have shipped such packs, and players keep such saves.
#[test]
fn a_released_pack_plays_and_saves_as_it_did() {
    let project = Project::copy_of(&datac_tests::repository().join("tests/tests/stories/golden"));
    let orders = project.text("orders.txt").lines().map(str::to_owned).collect();
    let case = Case { name: "golden".to_owned(), project, locale: None, orders };
    assert_eq!(case.transcript(), case.project.text("transcript.txt"));
}

#[test]
fn a_translation_may_not_lose_words_to_a_tag() {
    let project =
        story("locales: { source: en, all: [en, pl] }\n", "title: S\n---\nBea: Well. #line:e\n===\n")
            .with("loc/pl.po", "msgctxt \"line:e\"\nmsgid \"Well.\"\nmsgstr \"[wzdycha] No.\"\n");
    assert_eq!(project.problems(), ["placeholder-mismatch loc/pl.po:3:1"]);
    project.edit("loc/pl.po", "[wzdycha]", "[b]Och[/b]");
    assert_eq!(project.problems(), [""; 0]);
}
