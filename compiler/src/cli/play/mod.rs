//! `datac play`: a conversation in the terminal, through the runner that games use.

mod player;

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};

use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_host::files::PROJECT_FILE;
use datac_loader::story::{Event, Line, Play, Saliency, Story, StoryError};
use datac_packs::builds::OpenBuild;
use datac_packs::dump::find_table;
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::{TargetId, ships_to};
use datac_schema::suggest::hint;
use player::Player;
use serde_json::{Value as Json, json};

const BUFFER_SIZE: usize = 1 << 20;
/// A script that says lines for ever would otherwise fill the terminal for ever.
const MOST_EVENTS_WITH_NO_CHOICE: usize = 100_000;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac play . story Gate\n  datac play out/pc story Gate --set gold=50 --choose 2,1 --format json"
)]
pub(crate) struct Args {
    /// One target's output folder, a hotfix store, or a project.
    build: PathBuf,
    /// A table that extends std/story or std/dialogue.
    table: String,
    /// The node's title, or the conversation's key.
    #[arg(allow_negative_numbers = true)]
    key: String,
    /// Give a variable a value first.
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The options to take, from 1. Disabled ones count, and 0 takes none.
    #[arg(long, value_name = "N", value_delimiter = ',')]
    choose: Vec<usize>,
    /// The same for each group that has a line or node available, and for each line with interrupts.
    #[arg(long, value_name = "N", value_delimiter = ',')]
    pick: Vec<usize>,
    /// The result of the next call of a function, `dice` included. The last one given is kept.
    #[arg(long, value_name = "NAME=VALUE")]
    answer: Vec<String>,
    /// How a group's line or node is picked.
    #[arg(long, value_enum, default_value_t)]
    saliency: Strategy,
    /// For dice, and for a random saliency.
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Show lines in this language.
    #[arg(long)]
    locale: Option<String>,
    /// For a project: the target to play. By default, the first that has the table.
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// With `json`, one event a line, and it stops when no choice is left.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
#[value(rename_all = "snake_case")]
enum Strategy {
    First,
    Best,
    #[default]
    #[value(alias = "best-least-recently-seen", alias = "best_least_recently_viewed")]
    BestLeastRecentlySeen,
    #[value(alias = "random-best-least-recently-seen", alias = "random_best_least_recently_viewed")]
    RandomBestLeastRecentlySeen,
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let is_project = args.build.is_file()
        && args.build.extension().is_some_and(|it| it == "yaml" || it == "yml")
        || args.build.join(PROJECT_FILE).is_file();
    let build = match (is_project, &args.target) {
        (true, _) => built(args)?,
        (false, None) => OpenBuild::open(&args.build, &mut super::terminal())?,
        (false, Some(_)) => {
            return Err(Failure::Usage(
                "`--target` is for a project; a build is one target's already".to_owned(),
            ));
        }
    };
    let database = build.database(args.locale.as_deref())?;
    let table = find_table(&database, &args.table)?;
    let story = Story::new(table);
    if story.variable_lists().all(<[u8]>::is_empty) {
        return Err(Failure::Usage(format!(
            "`{}` has nothing to play: it has to extend `std/story` or `std/dialogue`, and ship whole to this target",
            args.table
        )));
    }
    let saliency = [
        Saliency::First,
        Saliency::Best,
        Saliency::BestLeastRecentlySeen,
        Saliency::RandomBestLeastRecentlySeen,
    ][args.saliency as usize];
    let play = story.start(&args.key, saliency, args.seed).map_err(|_| {
        let titles = Vec::from_iter(table.rows().filter_map(|row| row.key().parts().next()?.as_str()));
        Failure::Usage(format!(
            "`{}` has no node {}{}",
            args.table,
            quote(&args.key),
            hint(&args.key, titles).map_or(String::new(), |hint| format!("; {hint}"))
        ))
    })?;
    let player = Player::new(story, database.schema(), args)?;
    Sitting { story, play, player, buffer: vec![0; BUFFER_SIZE], args, out: io::stdout().lock() }.run()
}

/// A story that a proof refutes gets no pack, and still has to be played to see why.
fn built(args: &Args) -> Result<OpenBuild, Failure> {
    let session = Session::open(Some(&args.build), None)?;
    let (schema, targets) = (session.schema(), session.targets(args.target.as_slice())?);
    let has_table = |&&target: &&TargetId| {
        schema
            .table_named(&args.table)
            .is_some_and(|table| ships_to(&schema[table].only, &schema[target].groups))
    };
    let target = Vec::from_iter(targets.iter().find(has_table).or(targets.first()).copied());
    let compiled = session.compile_despite(
        &[Code::Softlock, Code::GoalLost, Code::GraphDeadEnd],
        &target,
        Path::new(""),
    );
    let errors = Vec::from_iter(compiled.diagnostics.into_iter().filter(|found| found.diagnostic.is_error()));
    let (Some(&target), []) = (target.first(), &errors[..]) else {
        super::diagnostics::print(&errors, super::diagnostics::Format::Human, &session.folder)?;
        return Err(Failure::Reported);
    };
    OpenBuild::from_outputs(Path::new(&schema[target].name), &compiled.outputs)
}

struct Sitting<'a> {
    story: Story<'a>,
    play: Play,
    player: Player,
    buffer: Vec<u8>,
    args: &'a Args,
    out: io::StdoutLock<'static>,
}

fn spoken(line: Line<'_>) -> Json {
    json!({ "speaker": line.speaker, "text": line.text })
}

/// A script's words must not steer the terminal.
fn printable(event: &Json, name: &str) -> String {
    event[name]
        .as_str()
        .unwrap_or_default()
        .replace(|next: char| next.is_control() && next != '\n', "\u{fffd}")
}

fn human(event: &Json) -> String {
    let said = |line: &Json| {
        if line["speaker"].is_null() {
            printable(line, "text")
        } else {
            format!("{}: {}", printable(line, "speaker"), printable(line, "text"))
        }
    };
    let option = |(option, number): (&Json, usize)| {
        format!("  {number}. {}{}", said(option), if option["enabled"] == true { "" } else { " (disabled)" })
    };
    match (event["event"].as_str(), event["options"].as_array()) {
        (Some("line"), _) => said(event),
        (Some("command"), _) => format!("<<{}>>", printable(event, "text")),
        (_, Some(options)) => Vec::from_iter(options.iter().zip(1..).map(option)).join("\n"),
        _ => "(the end)".to_owned(),
    }
}

impl Sitting<'_> {
    fn run(mut self) -> Result<(), Failure> {
        let (mut choices, mut since_a_choice) = (self.args.choose.iter().copied(), 0);
        loop {
            let (event, offer) = self.next().map_err(|error| self.player.failure(error))?;
            self.player.check()?;
            writeln!(
                self.out,
                "{}",
                if self.args.format == Format::Json { event.to_string() } else { human(&event) }
            )?;
            since_a_choice += 1;
            match offer {
                _ if self.play.is_over() => return Ok(()),
                None if since_a_choice > MOST_EVENTS_WITH_NO_CHOICE => {
                    return Err(self.player.failure(StoryError::Endless));
                }
                None => {}
                Some((count, may_pass)) => {
                    since_a_choice = 0;
                    let is_chosen = match choices.next() {
                        Some(number) => self.choose(number).map(|()| true).map_err(Failure::Usage)?,
                        None => self.args.format == Format::Human && self.ask(count, may_pass)?,
                    };
                    if !is_chosen {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// The event, and for options how many they are and whether none may be taken.
    fn next(&mut self) -> Result<(Json, Option<(usize, bool)>), StoryError> {
        Ok(match self.story.next(&mut self.play, &mut self.player, &mut self.buffer)? {
            Event::Line(line) => {
                (json!({ "event": "line", "speaker": line.speaker, "text": line.text }), None)
            }
            Event::Command(text) => (json!({ "event": "command", "text": text }), None),
            Event::End => (json!({ "event": "end" }), None),
            Event::Options { count, may_pass } => {
                let mut options = Vec::new();
                for position in 0..count {
                    options.push(spoken(self.story.option(
                        &mut self.play,
                        position,
                        &mut self.player,
                        &mut self.buffer,
                    )?));
                    options[position]["enabled"] = self.play.is_enabled(position).into();
                }
                (json!({ "event": "options", "options": options }), Some((count, may_pass)))
            }
        })
    }

    fn choose(&mut self, number: usize) -> Result<(), String> {
        self.play
            .choose(number.checked_sub(1))
            .map_err(|_| format!("option {number} is disabled, or is not there"))
    }

    /// False if nothing can be chosen, or the input ends.
    fn ask(&mut self, count: usize, may_pass: bool) -> io::Result<bool> {
        if !(0..count).any(|position| self.play.is_enabled(position)) {
            return writeln!(self.out, "(no option can be chosen, so the player is stuck)").map(|()| false);
        }
        write!(self.out, "{}", if may_pass { "  0. (say nothing)\n" } else { "" })?;
        for answer in io::stdin().lock().lines() {
            match answer?
                .trim()
                .parse()
                .map_err(|_| "type an option's number".to_owned())
                .and_then(|number| self.choose(number))
            {
                Ok(()) => return Ok(true),
                Err(why) => writeln!(self.out, "({why})")?,
            }
        }
        Ok(false)
    }
}
