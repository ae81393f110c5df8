//! A game that plays a story as it is told to, and says what happens. The drivers in C++ and C# do the same.
//!
//! | Order | Does | Says |
//! |---|---|---|
//! | `saliency N`, `seed N` | sets it for the next `start`; at first 2 and 0 | |
//! | `set NAME bool\|number\|string VALUE` | gives a variable a value | |
//! | `start TITLE` | begins a conversation | |
//! | `next` | saves the play, loads it again, and runs to the next event | `line LINE`, `command TEXT` or `end`; or for each option `option 0\|1 LINE`, and then `pass` if none need be taken |
//! | `choose N` | takes an option from 1, or with 0 none | |
//! | `rank N`, `interrupt N` | has the game prefer that member of each group, or take that interrupt once; from 1, and 0 for none | |
//! | `save` | | `save` and the play's bytes in hexadecimal |
//!
//! A `LINE` is `speaker|text|id|tags`. Each tag of markup says `markup POSITION TAG` before its line, each write of a
//! variable says `set NAME[.KEY] bool|int|number|string VALUE` with a number as its bits, and an error says `error NAME`.

use std::collections::BTreeMap;

use datac_loader::story::{Candidate, Event, Game, Line, Play, Saliency, Story, StoryError};
use datac_loader::{Build, Variable, Variables};
use datac_tests::Project;

#[derive(Default)]
pub(super) struct Host {
    /// Each with its type, as a transcript has them.
    values: BTreeMap<String, (String, String)>,
    said: Vec<String>,
    preferred: usize,
    interrupt: usize,
}

pub(super) fn full_name(name: &str, key: Option<Variable<'_>>) -> String {
    match key {
        Some(Variable::Str(key)) => format!("{name}.{key}"),
        Some(Variable::Int(key)) => format!("{name}.{key}"),
        _ => name.to_owned(),
    }
}

impl Variables for Host {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        let (ty, text) = self.values.get(&full_name(name, key))?;
        Some(match ty.as_str() {
            "bool" => Variable::Bool(text == "true"),
            "int" => Variable::Int(text.parse().unwrap()),
            "number" => Variable::Float(f64::from_bits(text.parse().unwrap())),
            _ => Variable::Str(text),
        })
    }
}

impl Game for Host {
    fn set(&mut self, name: &str, key: Option<Variable<'_>>, value: Variable<'_>) {
        let (ty, text) = match value {
            Variable::Bool(value) => ("bool", value.to_string()),
            Variable::Int(value) => ("int", value.to_string()),
            Variable::Fixed(value) => ("int", value.to_bits().to_string()),
            Variable::Float(value) => ("number", value.to_bits().to_string()),
            Variable::Str(value) => ("string", value.to_owned()),
            other => panic!("a story sets no {other:?}"),
        };
        self.said.push(format!("set {} {ty} {text}", full_name(name, key)));
        self.values.insert(full_name(name, key), (ty.to_owned(), text));
    }

    /// The functions that Yarn's own tests expect of a game.
    fn call(&mut self, name: &str, arguments: &[Variable<'_>]) -> Option<Variable<'_>> {
        self.said
            .extend((name == "assert" && arguments != [Variable::Bool(true)]).then(|| "failed".to_owned()));
        Some(match (name, arguments) {
            ("add_three_operands", &[Variable::Float(a), Variable::Float(b), Variable::Float(c)]) => {
                Variable::Float(a + b + c)
            }
            ("dummy_number", _) => Variable::Int(1),
            ("dummy_bool", _) => Variable::Bool(true),
            ("dummy_string", _) => Variable::Str("string"),
            ("get_quest_status", _) => Variable::Str("InProgress"),
            _ => return None,
        })
    }

    fn rank(&mut self, candidate: Candidate<'_>) -> Option<i64> {
        let Candidate { position, is_first, complexity, seen, tags, .. } = candidate;
        (self.preferred > 0).then(|| {
            self.said.push(format!("rank {position} {} {complexity} {seen} {tags}", u8::from(is_first)))
        })?;
        Some((position + 1 == self.preferred).into())
    }

    fn interrupt(&mut self) -> Option<usize> {
        std::mem::take(&mut self.interrupt).checked_sub(1)
    }

    fn markup(&mut self, position: usize, tag: &str) {
        self.said.push(format!("markup {position} {tag}"));
    }
}

fn shown(line: Line<'_>) -> String {
    format!("{}|{}|{}|{}", line.speaker.unwrap_or_default(), line.text, line.id, line.tags)
}

fn next(story: Story<'_>, play: &mut Play, host: &mut Host) -> Result<(), StoryError> {
    let mut buffer = [0; 4096];
    *play = Play::from_bytes(&play.to_bytes()).unwrap();
    let said = match story.next(play, host, &mut buffer)? {
        Event::Line(line) => format!("line {}", shown(line)),
        Event::Command(text) => format!("command {text}"),
        Event::End => "end".to_owned(),
        Event::Options { count, may_pass } => {
            for position in 0..count {
                let line = shown(story.option(play, position, host, &mut buffer)?);
                host.said.push(format!("option {} {line}", u8::from(play.is_enabled(position))));
            }
            host.said.extend(may_pass.then(|| "pass".to_owned()));
            return Ok(());
        }
    };
    host.said.push(said);
    Ok(())
}

/// What the first table of a project's build says to these orders.
pub(super) fn transcript(project: &Project, locale: Option<&str>, orders: &[String]) -> Vec<String> {
    use Saliency::{Best, BestLeastRecentlySeen, First, RandomBestLeastRecentlySeen};
    let mut build = Build::open(project.path("out/default")).unwrap();
    build.set_locale(locale).unwrap();
    let (database, mut host, mut play, mut saliency, mut seed) =
        (build.database(), Host::default(), None, 2, 0);
    let story = Story::new(database.tables().next().unwrap());
    for order in orders {
        let (verb, rest) = order.split_once(' ').unwrap_or((order, ""));
        let number = rest.parse::<usize>().unwrap_or(0);
        let mut outcome = Ok(());
        match (verb, &mut play) {
            ("saliency", _) => saliency = number,
            ("seed", _) => seed = number as u64,
            ("rank", _) => host.preferred = number,
            ("interrupt", _) => host.interrupt = number,
            ("set", _) => {
                let [name, ty, text] = rest.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{order}") };
                let text = if ty == "number" {
                    text.parse::<f64>().unwrap().to_bits().to_string()
                } else {
                    text.to_owned()
                };
                host.values.insert(name.to_owned(), (ty.to_owned(), text));
            }
            ("start", _) => {
                let strategy = [First, Best, BestLeastRecentlySeen, RandomBestLeastRecentlySeen][saliency];
                outcome = story.start(rest, strategy, seed).map(|started| play = Some(started));
            }
            ("next", Some(play)) => outcome = next(story, play, &mut host),
            ("choose", Some(play)) => outcome = play.choose(number.checked_sub(1)),
            ("save", Some(play)) => host.said.push(format!(
                "save {}",
                String::from_iter(play.to_bytes().map(|byte| format!("{byte:02x}")))
            )),
            _ => panic!("no order {order:?} can be given here"),
        }
        host.said.extend(outcome.err().map(|error| format!("error {error:?}")));
    }
    host.said
}
