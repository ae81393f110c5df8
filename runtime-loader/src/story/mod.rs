//! Plays the conversations of a `std/story` or `std/dialogue` table, with no allocation.
//!
//! The game owns all the state: its variables, behind [`Game`], and the place in the conversation, a [`Play`].
//!
//! ```
//! use datac_loader::story::{Event, Game, Saliency, Story, StoryError};
//!
//! /// Takes the first option each time.
//! fn talk(story: Story<'_>, game: &mut impl Game) -> Result<(), StoryError> {
//!     let (mut play, mut buffer) = (story.start("Gate", Saliency::default(), 7)?, [0; 4096]);
//!     loop {
//!         match story.next(&mut play, game, &mut buffer)? {
//!             Event::Line(line) => println!("{}: {}", line.speaker.unwrap_or(""), line.text),
//!             Event::Command(command) => println!("<<{command}>>"),
//!             Event::Options { .. } => play.choose(Some(0))?,
//!             Event::End => return Ok(()),
//!         }
//!     }
//! }
//! ```

mod code;
mod machine;
mod play;
mod text;
mod values;

use core::fmt;

pub use play::{Play, Saliency};

use crate::format::archive::part;
use crate::format::{SECTION_STORY_VARIABLES, name_id};
use crate::{Table, Variable, Variables};
use machine::Machine;

/// What a story needs of the game. It keeps its own counts there too, under names such as `story.visits`.
///
/// Where [`Variables::get`] gives `None`, a variable has its `start`, so a new game may begin with an empty map.
pub trait Game: Variables {
    /// Gives a variable a value; for a map, its entry for `key`.
    fn set(&mut self, name: &str, key: Option<Variable<'_>>, value: Variable<'_>);

    /// Runs one of the game's functions. `None` is an error if the script uses the result. It is asked about
    /// `dice` and the other random functions too, and there `None` leaves them to the story.
    fn call(&mut self, _name: &str, _arguments: &[Variable<'_>]) -> Option<Variable<'_>> {
        None
    }

    /// Ranks an available line or node of a group, in place of the [`Saliency`]. The first with the highest rank plays.
    fn rank(&mut self, _candidate: Candidate<'_>) -> Option<i64> {
        None
    }

    /// Asked after a line that has `interrupts`: which of them the player took, if any.
    fn interrupt(&mut self) -> Option<usize> {
        None
    }

    /// Told of each tag that is taken out of a line, such as `wave size=2` or `/wave`, with its place in the
    /// line's text, in bytes.
    fn markup(&mut self, _position: usize, _tag: &str) {}
}

/// A line or a node of a group, whose conditions hold.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// In its group, from 0.
    pub position: usize,
    /// No earlier one of its group is available.
    pub is_first: bool,
    /// How many conditions it has.
    pub complexity: u32,
    /// How often it has played.
    pub seen: u32,
    /// A line's hashtags, or a node's headers as `name:value`, parted by spaces.
    pub tags: &'a str,
}

/// What happens next in a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Show it.
    Line(Line<'a>),
    /// Read them with [`Story::option`], and answer with [`Play::choose`].
    Options {
        /// Disabled ones count too.
        count: usize,
        /// The player may choose none of them.
        may_pass: bool,
    },
    /// Carry it out.
    Command(&'a str),
    /// The conversation is over.
    End,
}

/// A line or an option, in the mounted language, with its values filled in and its markup taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// Who says it, as the script names them.
    pub speaker: Option<&'a str>,
    /// What they say.
    pub text: &'a str,
    /// Its `#line:` id, or in `std/dialogue` its node's. It may be empty.
    pub id: &'a str,
    /// Its other hashtags, without `#` and parted by spaces.
    pub tags: &'a str,
}

/// Why a conversation cannot go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StoryError {
    /// No mounted pack has a node with this title.
    NoSuchNode,
    /// A hotfix has taken away the step that a [`Play`] was at, or its chunk is not mounted.
    PlaceGone,
    /// There is no such option to choose, or it is disabled.
    NoSuchOption,
    /// The game has no value for a variable with no `start`.
    UnknownVariable,
    /// The game gave no result for a function.
    UnknownFunction,
    /// The game gave a value of another type than the script uses, or a string is not the number that it needs.
    WrongType,
    /// Something was divided by zero, or overflowed.
    Arithmetic,
    /// The text does not fit in the buffer.
    BufferTooSmall,
    /// It ran four million instructions with nothing to show, or has 32 detours under way.
    Endless,
    /// The code is damaged, or comes from a newer datac.
    BadCode,
}

impl fmt::Display for StoryError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoSuchNode => "the story has no such node",
            Self::PlaceGone => "the conversation's place is no longer in the story",
            Self::NoSuchOption => "there is no such option, or it is disabled",
            Self::UnknownVariable => "the game has no value for a variable",
            Self::UnknownFunction => "the game gave no result for a function",
            Self::WrongType => "a value has another type than the script needs",
            Self::Arithmetic => "overflow or division by zero",
            Self::BufferTooSmall => "the text does not fit in the buffer",
            Self::Endless => "the script loops or detours without end",
            Self::BadCode => "the story's code cannot be read",
        })
    }
}

impl core::error::Error for StoryError {}

/// A table's conversations, in the packs that are mounted.
#[derive(Clone, Copy)]
pub struct Story<'a> {
    table: Table<'a>,
}

impl<'a> Story<'a> {
    /// A table that is not a story has no nodes.
    pub fn new(table: Table<'a>) -> Self {
        Self { table }
    }

    /// Begins a conversation. The same `seed` gives the same dice.
    pub fn start(self, title: &str, saliency: Saliency, seed: u64) -> Result<Play, StoryError> {
        self.node(name_id(title))
            .map(|node| Play::new(node.hash, saliency, seed))
            .ok_or(StoryError::NoSuchNode)
    }

    /// Runs up to the next event, whose text is put in `buffer`. Until a choice is made, it gives the options
    /// again. After an error the conversation cannot go on, though some variables may have been set.
    pub fn next<'b>(
        self,
        play: &mut Play,
        game: &mut dyn Game,
        buffer: &'b mut [u8],
    ) -> Result<Event<'b>, StoryError>
    where
        'a: 'b,
    {
        if play.is_over() { Ok(Event::End) } else { Machine::resume(self, play, game, buffer)?.next() }
    }

    /// One of the options that are on offer. [`Play::is_enabled`] says whether it can be chosen.
    pub fn option<'b>(
        self,
        play: &mut Play,
        position: usize,
        game: &mut dyn Game,
        buffer: &'b mut [u8],
    ) -> Result<Line<'b>, StoryError>
    where
        'a: 'b,
    {
        if play.is_choosing() {
            Machine::resume(self, play, game, buffer)?.option(position)
        } else {
            Err(StoryError::NoSuchOption)
        }
    }

    /// Each mounted pack's list of variables, for `datac play`.
    #[doc(hidden)]
    pub fn variable_lists(self) -> impl Iterator<Item = &'a [u8]> {
        self.table.parts().map(|part| part.entry.section(part::SECTIONS, SECTION_STORY_VARIABLES))
    }
}
