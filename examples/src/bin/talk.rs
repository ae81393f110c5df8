//! Plays conversations in the terminal: `cargo run -p datac-examples --bin talk [Lighthouse Market ...]`.

use std::collections::BTreeMap;
use std::error::Error;
use std::io;

use datac_examples::PACKS;
use datac_examples::data::{Data, variables};
use datac_loader::story::{Event, Game, Saliency, Story};
use datac_loader::{Build, Variable, Variables};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The game's own state, which it would save. Saltmarch has only flags and whole numbers.
struct Player {
    values: BTreeMap<String, Variable<'static>>,
}

fn full_name(name: &str, key: Option<Variable<'_>>) -> String {
    if let Some(Variable::Str(key)) = key { format!("{name}.{key}") } else { name.to_owned() }
}

impl Variables for Player {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        self.values.get(&full_name(name, key)).copied()
    }
}

impl Game for Player {
    fn set(&mut self, name: &str, key: Option<Variable<'_>>, value: Variable<'_>) {
        let value = match value {
            Variable::Bool(value) => Variable::Bool(value),
            Variable::Int(value) => Variable::Int(value),
            other => return eprintln!("the game cannot keep {other:?}"),
        };
        self.values.insert(full_name(name, key), value);
    }

    fn interrupt(&mut self) -> Option<usize> {
        println!("  1. (Let it pass.)\n  2. (Cut in.)");
        ask(&[None, Some(0)]).ok()?
    }
}

fn main() -> Result<()> {
    let build = Build::open(PACKS)?;
    let data = Data::bind(build.database())?;
    // These have no `start` in the project, so they are the game's to supply.
    let own = [
        (variables::PARAGON, Variable::Int(60)),
        (variables::RENEGADE, Variable::Int(0)),
        (variables::HAS_LEDGER, Variable::Bool(false)),
    ];
    let mut player = Player { values: own.map(|(name, value)| (name.to_owned(), value)).into() };

    let titles: Vec<String> = std::env::args().skip(1).collect();
    if titles.is_empty() {
        play(&data, Story::new(data.conversations().untyped()), "missing_cargo", &mut player)?;
    }
    for title in titles {
        play(&data, Story::new(data.story().untyped()), &title, &mut player)?;
    }
    println!("\n{:?}", player.values);
    Ok(())
}

fn play(data: &Data<'_>, story: Story<'_>, title: &str, player: &mut Player) -> Result<()> {
    let (mut play, mut buffer) = (story.start(title, Saliency::default(), 0)?, [0; 1024]);
    loop {
        match story.next(&mut play, player, &mut buffer)? {
            Event::Line(line) => match line.speaker.and_then(|speaker| data.npcs().get(speaker)) {
                Some(speaker) => println!("\n{}: {}", speaker.name(), line.text),
                None => println!("\n{}", line.text),
            },
            Event::Command(command) => println!("\n(The game carries out `{command}`.)"),
            Event::Options { count, .. } => {
                let offered: Vec<usize> = (0..count).filter(|&position| play.is_enabled(position)).collect();
                for (&position, number) in offered.iter().zip(1..) {
                    println!("  {number}. {}", story.option(&mut play, position, player, &mut buffer)?.text);
                }
                play.choose(Some(ask(&offered)?))?;
            }
            Event::End => return Ok(()),
        }
    }
}

/// The choice whose number the player types.
fn ask<T: Copy>(choices: &[T]) -> Result<T> {
    for answer in io::stdin().lines() {
        match answer?.trim().parse::<usize>() {
            Ok(number) if (1..=choices.len()).contains(&number) => return Ok(choices[number - 1]),
            _ => println!("Type a number from 1 to {}.", choices.len()),
        }
    }
    Err("the input ended before the conversation did".into())
}
