//! Runs a story's steps.

use super::code::{Node, Outcome, Reader};
use super::play::{CHOOSING, CHOOSING_OR_PASSING, Frame, PASSED, RUNNING};
use super::values::{Operand, Stack};
use super::{Candidate, Event, Game, Line, Play, Saliency, Story, StoryError};
use crate::Variable;
use crate::bytes::u32_at;
use crate::format::name_id;
use crate::format::story::{self as op, MAX_DETOURS, MAX_OPTIONS, NOWHERE};

const MOST_INSTRUCTIONS: usize = 4_000_000;

pub(super) struct Machine<'a, 'm, 'b> {
    story: Story<'a>,
    pub(super) play: &'m mut Play,
    pub(super) game: &'m mut dyn Game,
    pub(super) stack: Stack<'b>,
    pub(super) node: Node<'a>,
    pub(super) code: Reader<'a>,
    /// How many options, or members of a group, have had their conditions worked out.
    offered: usize,
    enabled: u64,
    best: Option<Best<'a>>,
}

/// The member of a group that will play, unless a better one follows.
#[derive(Clone, Copy)]
struct Best<'a> {
    rank: i64,
    equals: u64,
    offset: u32,
    counter: (&'a str, &'a str),
}

/// What follows `OPTIONS`.
struct Options<'a> {
    place: u32,
    conditions: u32,
    pass: u32,
    /// For each, the offsets of its text and of what choosing it does.
    each: &'a [[u8; 8]],
}

impl<'a> Options<'a> {
    fn read(code: &mut Reader<'a>) -> Outcome<Self> {
        Ok(Self {
            place: code.u32()?,
            conditions: code.u32()?,
            pass: code.u32()?,
            each: code.list(8)?.as_chunks().0,
        })
    }

    fn offset(&self, position: usize, at: usize) -> Outcome<u32> {
        self.each.get(position).map(|offsets| u32_at(offsets, at)).ok_or(StoryError::NoSuchOption)
    }
}

impl<'a: 'b, 'm, 'b> Machine<'a, 'm, 'b> {
    pub(super) fn resume(
        story: Story<'a>,
        play: &'m mut Play,
        game: &'m mut dyn Game,
        buffer: &'b mut [u8],
    ) -> Outcome<Self> {
        let frame = play.frames[play.depth - 1];
        let node = story.node(frame.node).ok_or(StoryError::PlaceGone)?;
        let code = node.place(frame.place)?;
        Ok(Self {
            story,
            play,
            game,
            stack: Stack::new(buffer),
            node,
            code,
            offered: 0,
            enabled: 0,
            best: None,
        })
    }

    pub(super) fn next(mut self) -> Outcome<Event<'b>> {
        if self.play.phase != RUNNING {
            let options = Options::read(&mut self.code)?;
            self.code = self.node.at(match self.play.phase {
                CHOOSING | CHOOSING_OR_PASSING => options.conditions,
                PASSED => options.pass,
                chosen => options.offset(chosen.into(), 4)?,
            })?;
        }
        for _ in 0..MOST_INSTRUCTIONS {
            match self.code.byte()? {
                op::SAY => {
                    let place = self.code.u32()?;
                    let said = self.say()?;
                    self.pause(place, RUNNING);
                    return Ok(said.event(self.stack));
                }
                op::OPTIONS => {
                    let options = Options::read(&mut self.code)?;
                    let (may_pass, count) = (options.pass != NOWHERE, options.each.len());
                    (self.play.enabled, self.offered) = (core::mem::take(&mut self.enabled), 0);
                    if self.play.enabled != 0 || !may_pass {
                        self.pause(options.place, if may_pass { CHOOSING_OR_PASSING } else { CHOOSING });
                        return Ok(Event::Options { count, may_pass });
                    }
                    self.code = self.node.at(options.pass)?;
                }
                code => self.step(code)?,
            }
            if self.play.is_over() {
                return Ok(Event::End);
            }
        }
        Err(StoryError::Endless)
    }

    pub(super) fn option(mut self, position: usize) -> Outcome<Line<'b>> {
        self.code = self.node.at(Options::read(&mut self.code)?.offset(position, 0)?)?;
        loop {
            match self.code.byte()? {
                op::SAY => return self.code.u32().and_then(|_| self.say()).map(|said| said.line(self.stack)),
                code => self.evaluate(code)?,
            }
        }
    }

    fn pause(&mut self, place: u32, phase: u8) {
        (self.play.frames[self.play.depth - 1].place, self.play.phase) = (place, phase);
    }

    fn step(&mut self, code: u8) -> Outcome {
        match code {
            op::GOTO => self.code = self.node.at(self.code.u32()?)?,
            op::UNLESS => {
                let otherwise = self.node.at(self.code.u32()?)?;
                self.code = if self.stack.pop_bool()? { self.code } else { otherwise };
            }
            op::OFFER if self.offered < MAX_OPTIONS => {
                self.enabled |= u64::from(self.stack.pop_bool()?) << self.offered;
                self.offered += 1;
            }
            op::CANDIDATE => self.candidate()?,
            op::PICK => {
                self.offered = 0;
                if let Some(best) = self.best.take() {
                    self.count(best.counter);
                    self.code = self.node.at(best.offset)?;
                }
            }
            op::INTERRUPT => {
                let offsets = self.code.list(4)?.as_chunks::<4>().0;
                if let Some(position) = self.game.interrupt() {
                    self.code =
                        self.node.at(u32_at(offsets.get(position).ok_or(StoryError::NoSuchOption)?, 0))?;
                }
            }
            op::JUMP | op::DETOUR => self.enter(code)?,
            op::STOP => self.leave(0),
            op::RETURN => {
                self.leave(self.play.depth - 1);
                if let Some(frame) = self.play.frames[..self.play.depth].last() {
                    self.node = self.story.node(frame.node).ok_or(StoryError::PlaceGone)?;
                    self.code = self.node.place(frame.place)?;
                }
            }
            _ => return self.evaluate(code),
        }
        self.stack.tidy();
        Ok(())
    }

    fn enter(&mut self, code: u8) -> Outcome {
        let Operand::Text(start, end) = self.stack.pop()? else { return Err(StoryError::WrongType) };
        let node = self.story.node(name_id(self.stack.text(start..end))).ok_or(StoryError::NoSuchNode)?;
        match code {
            op::JUMP => self.leave(0),
            _ if self.play.depth == MAX_DETOURS => return Err(StoryError::Endless),
            _ => self.code.u32().map(|place| self.pause(place, RUNNING))?,
        }
        self.play.frames[self.play.depth] = Frame { node: node.hash, place: 0 };
        (self.play.depth, self.play.phase, self.node, self.code) =
            (self.play.depth + 1, RUNNING, node, node.at(0)?);
        Ok(())
    }

    /// Leaves nodes until this many are left. A visit counts once it is over.
    fn leave(&mut self, depth: usize) {
        while self.play.depth > depth {
            self.play.depth -= 1;
            let node = self.story.node(self.play.frames[self.play.depth].node);
            node.into_iter()
                .filter(|node| !node.visits.is_empty())
                .for_each(|node| self.count((node.visits, node.title)));
        }
    }

    fn counted(&self, (name, key): (&str, &str)) -> u32 {
        match self.game.get(name, Some(Variable::Str(key))) {
            Some(Variable::Int(count)) => count.clamp(0, i32::MAX.into()) as u32,
            Some(Variable::Float(count)) => (count as i32).max(0) as u32,
            _ => 0,
        }
    }

    fn count(&mut self, counter: (&str, &str)) {
        let count = i64::from(self.counted(counter)) + 1;
        self.game.set(counter.0, Some(Variable::Str(counter.1)), Variable::Int(count));
    }

    fn candidate(&mut self) -> Outcome {
        let (counter, tags) = ((self.code.str()?, self.code.str()?), self.code.str()?);
        let (complexity, offset, position) = (self.code.u32()?, self.code.u32()?, self.offered);
        self.offered += 1;
        if !self.stack.pop_bool()? {
            return Ok(());
        }
        let (seen, saliency) = (self.counted(counter), self.play.saliency);
        let own =
            self.game.rank(Candidate { position, is_first: self.best.is_none(), complexity, seen, tags });
        let rank = own.unwrap_or(match saliency {
            Saliency::First => 0,
            Saliency::Best => complexity.into(),
            _ => i64::from(complexity) - (i64::from(seen) << 32),
        });
        let this = Best { rank, equals: 1, offset, counter };
        self.best = Some(match self.best {
            // Each of the equals so far is as likely to be the one that is kept.
            Some(best)
                if best.rank == rank
                    && own.is_none()
                    && saliency == Saliency::RandomBestLeastRecentlySeen =>
            {
                let equals = best.equals + 1;
                Best { equals, ..if self.play.random().is_multiple_of(equals) { this } else { best } }
            }
            Some(best) if best.rank >= rank => best,
            _ => this,
        });
        Ok(())
    }
}
