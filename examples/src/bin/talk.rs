//! Plays a conversation in the terminal: `cargo run -p datac-examples --bin talk`.

use std::error::Error;
use std::io;

use datac_examples::PACKS;
use datac_examples::data::{ConversationsNode, ConversationsOption, Data, variables};
use datac_loader::{Build, Variable, Variables};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The game's own state, with a field for each of the project's `variables`.
#[derive(Debug)]
struct Player {
    paragon: i64,
    renegade: i64,
    has_ledger: bool,
}

impl Variables for Player {
    fn get(&self, name: &str, _key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        match name {
            variables::PARAGON => Some(Variable::Int(self.paragon)),
            variables::RENEGADE => Some(Variable::Int(self.renegade)),
            variables::HAS_LEDGER => Some(Variable::Bool(self.has_ledger)),
            _ => None,
        }
    }
}

impl Player {
    fn score(&mut self, name: &str) -> Result<&mut i64> {
        match name {
            variables::PARAGON => Ok(&mut self.paragon),
            variables::RENEGADE => Ok(&mut self.renegade),
            _ => Err(format!("the game keeps no score `{name}`").into()),
        }
    }

    fn choose(&mut self, option: ConversationsOption<'_>) -> Result<()> {
        for (name, amount) in option.add() {
            let score = self.score(name)?;
            *score = (*score + i64::from(amount)).clamp(0, 100);
        }
        for (name, json) in option.set() {
            match name {
                variables::HAS_LEDGER => self.has_ledger = json.parse()?,
                _ => *self.score(name)? = json.parse()?,
            }
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let build = Build::open(PACKS)?;
    let data = Data::bind(build.database())?;
    let conversation = data.conversations().get("missing_cargo").ok_or("the harbour is not installed")?;

    let mut player = Player { paragon: 60, renegade: 0, has_ledger: false };
    let mut next = Some(conversation.start());
    while let Some(line) = next {
        next = play(line, &mut player)?;
    }
    println!("\n{player:?}");
    Ok(())
}

/// Gives the line that follows. The template's gates see to it that there is one, or that this is an end.
fn play<'a>(line: ConversationsNode<'a>, player: &mut Player) -> Result<Option<ConversationsNode<'a>>> {
    match line.speaker() {
        Some(speaker) => println!("\n{}: {}", speaker.name(), line.text()),
        None => println!("\n{}", line.text()),
    }
    for interrupt in line.interrupts() {
        if ask(&["(Let it pass.)", "(Cut in.)"])? == 1 {
            return Ok(Some(interrupt.next()));
        }
    }
    let mut offered = Vec::new();
    for option in line.options() {
        if option.when().map_or(Ok(true), |condition| condition.holds(player))? {
            offered.push(option);
        }
    }
    if offered.is_empty() {
        return Ok(line.next().filter(|_| !line.end()));
    }
    let option = offered[ask(&offered.iter().map(|option| option.text().as_str()).collect::<Vec<_>>())?];
    player.choose(option)?;
    Ok(option.next().filter(|_| !option.end()))
}

/// The position of the choice whose number the player types.
fn ask(choices: &[&str]) -> Result<usize> {
    for (choice, number) in choices.iter().zip(1..) {
        println!("  {number}. {choice}");
    }
    for answer in io::stdin().lines() {
        match answer?.trim().parse::<usize>() {
            Ok(number) if (1..=choices.len()).contains(&number) => return Ok(number - 1),
            _ => println!("Type a number from 1 to {}.", choices.len()),
        }
    }
    Err("the input ended before the conversation did".into())
}
