//! Works out a story's expressions. Strings lie in the game's buffer.

use core::ops::Range;

use super::StoryError;
use super::code::Outcome;
use super::machine::Machine;
use crate::bytes::utf8;
use crate::format::story::{self as op, Decimal, MAX_STACK, accepts, arithmetic, chance, narrowed, ty};
use crate::{Fixed, Variable};

#[derive(Clone, Copy)]
pub(super) enum Operand {
    Nothing,
    Bool(bool),
    Number(f64),
    /// Its start and end in the buffer.
    Text(usize, usize),
}

pub(super) struct Stack<'b> {
    pub(super) operands: [Operand; MAX_STACK],
    pub(super) depth: usize,
    pub(super) buffer: &'b mut [u8],
    /// How much of the buffer is in use.
    pub(super) used: usize,
}

impl<'b> Stack<'b> {
    pub(super) fn new(buffer: &'b mut [u8]) -> Self {
        Self { operands: [Operand::Nothing; MAX_STACK], depth: 0, buffer, used: 0 }
    }

    /// Frees the buffer, if no operand can be in it.
    pub(super) fn tidy(&mut self) {
        self.used = if self.depth == 0 { 0 } else { self.used };
    }

    pub(super) fn pop(&mut self) -> Outcome<Operand> {
        self.depth = self.depth.checked_sub(1).ok_or(StoryError::BadCode)?;
        Ok(self.operands[self.depth])
    }

    pub(super) fn pop_bool(&mut self) -> Outcome<bool> {
        if let Operand::Bool(value) = self.pop()? { Ok(value) } else { Err(StoryError::WrongType) }
    }

    pub(super) fn bytes(&self, range: Range<usize>) -> &[u8] {
        self.buffer.get(range).unwrap_or_default()
    }

    pub(super) fn text(&self, range: Range<usize>) -> &str {
        utf8(self.bytes(range))
    }

    fn grow(&mut self, length: usize) -> Outcome<Range<usize>> {
        let room = Some(self.used..self.used + length).filter(|room| room.end <= self.buffer.len());
        room.inspect(|room| self.used = room.end).ok_or(StoryError::BufferTooSmall)
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Outcome<Operand> {
        let room = self.grow(bytes.len())?;
        self.buffer[room.clone()].copy_from_slice(bytes);
        Ok(Operand::Text(room.start, room.end))
    }

    /// Writes a value as a player sees it.
    pub(super) fn show(&mut self, value: Operand) -> Outcome<Operand> {
        match value {
            Operand::Nothing => self.write(b""),
            Operand::Bool(value) => self.write(if value { b"True" } else { b"False" }),
            Operand::Number(value) if value.abs() >= u64::MAX as f64 => Err(StoryError::Arithmetic),
            Operand::Number(value) => self.write(Decimal::of(value).text(&mut [0; 24])),
            Operand::Text(start, end) => {
                let room = self.grow(end - start)?;
                self.buffer.copy_within(start..end, room.start);
                Ok(Operand::Text(room.start, room.end))
            }
        }
    }

    /// As the game takes it. `wanted` says how to give a number.
    fn variable(&self, value: Operand, wanted: u8) -> Option<Variable<'_>> {
        Some(match (value, wanted) {
            (Operand::Nothing, _) => return None,
            (Operand::Bool(value), _) => Variable::Bool(value),
            (Operand::Number(value), ty::INT) => Variable::Int(value as i64),
            (Operand::Number(bits), ty::FIXED) => Variable::Fixed(Fixed::from_bits(bits as i64)),
            (Operand::Number(value), _) => Variable::Float(value),
            (Operand::Text(start, end), _) => Variable::Str(self.text(start..end)),
        })
    }

    /// What the game has given.
    fn operand(&mut self, value: Variable<'_>, wanted: u8) -> Outcome<Operand> {
        match (value, wanted) {
            (Variable::Bool(value), ty::BOOL | ty::ANY) => Ok(Operand::Bool(value)),
            (Variable::Str(text), ty::STRING | ty::ANY) => self.write(text.as_bytes()),
            (Variable::Bool(_) | Variable::Str(_), _) | (_, ty::BOOL | ty::STRING) => {
                Err(StoryError::WrongType)
            }
            (Variable::Int(value), _) => number(value as f64),
            (Variable::Float(value), _) => number(narrowed(value)),
            (Variable::Fixed(value), _) => number(value.to_bits() as f64),
        }
    }

    fn unary(&mut self, code: u8, value: Operand) -> Outcome<Operand> {
        let is_word =
            |start, end, word: &[u8]| self.bytes(start..end).trim_ascii().eq_ignore_ascii_case(word);
        match (code, value) {
            (op::TO_STRING, _) => self.show(value),
            (op::NOT, Operand::Bool(value)) => Ok(Operand::Bool(!value)),
            (op::TO_BOOL, Operand::Bool(_)) | (op::TO_NUMBER, Operand::Number(_)) => Ok(value),
            (op::TO_BOOL, Operand::Number(value)) => Ok(Operand::Bool(value != 0.0)),
            (op::TO_BOOL, Operand::Text(start, end)) if is_word(start, end, b"true") => {
                Ok(Operand::Bool(true))
            }
            (op::TO_BOOL, Operand::Text(start, end)) if is_word(start, end, b"false") => {
                Ok(Operand::Bool(false))
            }
            (op::TO_NUMBER, Operand::Bool(value)) => number(value.into()),
            (op::TO_NUMBER, Operand::Text(start, end)) => {
                number(Decimal::parse(self.bytes(start..end)).ok_or(StoryError::WrongType)?.value())
            }
            (_, Operand::Number(value)) => number(arithmetic(code, value, 0.0).ok_or(StoryError::WrongType)?),
            _ => Err(StoryError::WrongType),
        }
    }

    fn binary(&mut self, code: u8, left: Operand, right: Operand) -> Outcome<Operand> {
        let order = match (code, left, right) {
            (op::AND, Operand::Bool(left), Operand::Bool(right)) => return Ok(Operand::Bool(left && right)),
            (op::OR, Operand::Bool(left), Operand::Bool(right)) => return Ok(Operand::Bool(left || right)),
            (op::ADD, Operand::Text(..), Operand::Text(..)) => {
                let start = self.used;
                return self
                    .show(left)
                    .and_then(|_| self.show(right))
                    .map(|_| Operand::Text(start, self.used));
            }
            (_, Operand::Number(left), Operand::Number(right)) => match arithmetic(code, left, right) {
                Some(result) => return number(result),
                None => left.total_cmp(&right),
            },
            (_, Operand::Bool(left), Operand::Bool(right)) => left.cmp(&right),
            (_, Operand::Text(a, b), Operand::Text(c, d)) => self.bytes(a..b).cmp(self.bytes(c..d)),
            _ => return Err(StoryError::WrongType),
        };
        let is_comparison = (op::EQUAL..=op::GREATER_OR_EQUAL).contains(&code);
        is_comparison.then(|| Operand::Bool(accepts(code, order))).ok_or(StoryError::WrongType)
    }
}

fn number(value: f64) -> Outcome<Operand> {
    if value.is_finite() { Ok(Operand::Number(value)) } else { Err(StoryError::Arithmetic) }
}

impl Machine<'_, '_, '_> {
    /// Runs an instruction that does not move about in the code.
    pub(super) fn evaluate(&mut self, code: u8) -> Outcome {
        let result = match code {
            op::NOTHING => Operand::Nothing,
            op::FALSE | op::TRUE => Operand::Bool(code == op::TRUE),
            op::NUMBER => number(f64::from_bits(self.code.u64()?))?,
            op::STRING => self.stack.write(self.code.list(1)?)?,
            op::LOAD | op::STORE => {
                let (name, ty, value, key) =
                    (self.code.str()?, self.code.byte()?, self.stack.pop()?, self.stack.pop()?);
                let key = self.stack.variable(key, ty::INT);
                if code == op::STORE {
                    self.game.set(name, key, self.stack.variable(value, ty).ok_or(StoryError::BadCode)?);
                    self.stack.tidy();
                    return Ok(());
                }
                match (self.game.get(name, key), value) {
                    (Some(given), _) => self.stack.operand(given, ty)?,
                    (None, Operand::Nothing) => return Err(StoryError::UnknownVariable),
                    (None, start) => start,
                }
            }
            op::CALL => match self.call()? {
                Some(result) => result,
                None => return Ok(()),
            },
            op::NOT..=op::TO_BOOL => self.stack.pop().and_then(|value| self.stack.unary(code, value))?,
            op::ADD..=op::ROUND_PLACES => {
                let (right, left) = (self.stack.pop()?, self.stack.pop()?);
                self.stack.binary(code, left, right)?
            }
            op::SELECT => {
                let (otherwise, then) = (self.stack.pop()?, self.stack.pop()?);
                if self.stack.pop_bool()? { then } else { otherwise }
            }
            _ => return Err(StoryError::BadCode),
        };
        *self.stack.operands.get_mut(self.stack.depth).ok_or(StoryError::BadCode)? = result;
        self.stack.depth += 1;
        Ok(())
    }

    /// `None` if the result is not used.
    fn call(&mut self) -> Outcome<Option<Operand>> {
        let (name, ty, chance, count) =
            (self.code.str()?, self.code.byte()?, self.code.byte()?, usize::from(self.code.byte()?));
        self.stack.depth = self.stack.depth.checked_sub(count).ok_or(StoryError::BadCode)?;
        let operands = &self.stack.operands[self.stack.depth..][..count];
        let mut arguments = [Variable::Bool(false); MAX_STACK];
        for (argument, &operand) in arguments.iter_mut().zip(operands) {
            *argument = self.stack.variable(operand, ty::FLOAT).ok_or(StoryError::BadCode)?;
        }
        let (least, most) = match (self.game.call(name, &arguments[..count]), operands) {
            _ if ty == ty::UNUSED => {
                self.stack.tidy();
                return Ok(None);
            }
            (Some(result), _) => return self.stack.operand(result, ty).map(Some),
            _ if chance == chance::NONE => return Err(StoryError::UnknownFunction),
            (None, &[Operand::Number(sides)]) => (1.0, sides),
            (None, &[Operand::Number(least), Operand::Number(most)]) => (least.min(most), most.max(least)),
            _ => (0.0, 1.0),
        };
        let random = self.play.random();
        let result = match chance {
            chance::WHOLE => {
                least as i64 as f64
                    + (random % ((most as i64 as f64 - least as i64 as f64) as u64).saturating_add(1)) as f64
            }
            _ => least + (most - least) * ((random >> 40) as f64 / 16_777_216.0),
        };
        number(narrowed(result)).map(Some)
    }
}
