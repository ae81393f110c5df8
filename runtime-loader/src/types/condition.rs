//! Conditions: small expressions over the game's variables.

use core::cmp::Ordering;
use core::fmt;

use crate::Fixed;
use crate::bytes::utf8;
use crate::format::opcode as op;

/// The value of one of the game's variables, or the key of an entry in one that is a map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Variable<'a> {
    /// For `bool`.
    Bool(bool),
    /// For any integer type, and for a reference to a row with an integer key.
    Int(i64),
    /// For `f32` and `f64`.
    Float(f64),
    /// For `fixed`.
    Fixed(Fixed),
    /// For `string`, an enum member's first name, and a reference to a row with a string key.
    Str(&'a str),
}

/// The game's state, as conditions see it.
pub trait Variables {
    /// The variable with this name; for a map, its entry for `key`. `None` makes a condition that
    /// depends on it fail with [`ConditionError::UnknownVariable`].
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>>;
}

/// Why a condition has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConditionError {
    /// The game has no value for a variable.
    UnknownVariable,
    /// The game gave a value of another type than the project declares.
    WrongType,
    /// A result overflowed, or something was divided by zero.
    Arithmetic,
    /// The code is damaged, or comes from a newer datac.
    BadCode,
}

impl fmt::Display for ConditionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownVariable => "the game has no value for a variable",
            Self::WrongType => "a variable has another type than the project declares",
            Self::Arithmetic => "overflow or division by zero",
            Self::BadCode => "the condition's code cannot be read",
        })
    }
}

impl core::error::Error for ConditionError {}

/// An error is a value like any other, so that `false && x` is false whatever `x` is.
type Outcome<'a> = Result<Variable<'a>, ConditionError>;

/// A `condition`. It displays as the designer wrote it.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    source: &'a str,
    code: &'a [u8],
}

impl<'a> Condition<'a> {
    /// A condition with this compiled code.
    #[doc(hidden)]
    pub fn new(source: &'a str, code: &'a [u8]) -> Self {
        Self { source, code }
    }

    /// The expression as the designer wrote it.
    pub fn source(self) -> &'a str {
        self.source
    }

    /// Whether it holds for the game's variables. Every variable that it names is asked for.
    pub fn holds(self, variables: &(impl Variables + ?Sized)) -> Result<bool, ConditionError> {
        let mut machine =
            Machine { code: self.code, stack: [Err(ConditionError::BadCode); op::MAX_STACK], depth: 0 };
        while !machine.code.is_empty() {
            machine.step(variables).ok_or(ConditionError::BadCode)?;
        }
        match machine.pop().filter(|_| machine.depth == 0).ok_or(ConditionError::BadCode)?? {
            Variable::Bool(holds) => Ok(holds),
            _ => Err(ConditionError::WrongType),
        }
    }
}

impl fmt::Display for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.source)
    }
}

impl fmt::Debug for Condition<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.source.fmt(f)
    }
}

struct Machine<'a> {
    code: &'a [u8],
    stack: [Outcome<'a>; op::MAX_STACK],
    depth: usize,
}

impl<'a> Machine<'a> {
    /// Runs one instruction. `None` means bad code.
    fn step(&mut self, variables: &'a (impl Variables + ?Sized)) -> Option<()> {
        let read = |name, key| match variables.get(name, key) {
            // The compiler scales the literals beside a `fixed` variable, so it counts as its bits.
            Some(Variable::Fixed(value)) => Ok(Variable::Int(value.to_bits())),
            value => value.ok_or(ConditionError::UnknownVariable),
        };
        let [code] = self.take()?;
        let result = match code {
            op::FALSE | op::TRUE => Ok(Variable::Bool(code == op::TRUE)),
            op::INT => Ok(Variable::Int(i64::from_le_bytes(self.take()?))),
            op::FLOAT => Ok(Variable::Float(f64::from_le_bytes(self.take()?))),
            op::STRING => Ok(Variable::Str(self.take_string()?)),
            op::VARIABLE => read(self.take_string()?, None),
            op::ENTRY => {
                let name = self.take_string()?;
                self.pop()?.and_then(|key| read(name, Some(key)))
            }
            op::NOT..=op::ROUND_TO_F32 => self.pop()?.and_then(|value| unary(code, value)),
            op::AND | op::OR => {
                let (right, left) = (self.pop()?, self.pop()?);
                logical(code == op::OR, left, right)
            }
            op::ADD..=op::GREATER_OR_EQUAL => {
                let (right, left) = (self.pop()?, self.pop()?);
                left.and_then(|left| binary(code, left, right?))
            }
            op::SELECT => {
                let (otherwise, then) = (self.pop()?, self.pop()?);
                self.pop()?.and_then(as_bool).and_then(|test| if test { then } else { otherwise })
            }
            _ => return None,
        };
        *self.stack.get_mut(self.depth)? = result;
        self.depth += 1;
        Some(())
    }

    fn pop(&mut self) -> Option<Outcome<'a>> {
        self.depth = self.depth.checked_sub(1)?;
        self.stack.get(self.depth).copied()
    }

    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.code.split_first_chunk()?;
        self.code = rest;
        Some(*bytes)
    }

    fn take_string(&mut self) -> Option<&'a str> {
        let len = u16::from_le_bytes(self.take()?);
        let (bytes, rest) = self.code.split_at_checked(len.into())?;
        self.code = rest;
        Some(utf8(bytes))
    }
}

fn as_bool(value: Variable<'_>) -> Result<bool, ConditionError> {
    if let Variable::Bool(value) = value { Ok(value) } else { Err(ConditionError::WrongType) }
}

fn unary<'a>(code: u8, value: Variable<'_>) -> Outcome<'a> {
    match (code, value) {
        (op::NOT, Variable::Bool(value)) => Ok(Variable::Bool(!value)),
        (op::NEGATE, Variable::Int(value)) => {
            value.checked_neg().map(Variable::Int).ok_or(ConditionError::Arithmetic)
        }
        (op::NEGATE, Variable::Float(value)) => Ok(Variable::Float(-value)),
        (op::ROUND_TO_F32, Variable::Float(value)) => finite((value as f32).into()),
        _ => Err(ConditionError::WrongType),
    }
}

fn finite<'a>(value: f64) -> Outcome<'a> {
    if value.is_finite() { Ok(Variable::Float(value)) } else { Err(ConditionError::Arithmetic) }
}

/// `decisive` is the value that settles the result from either side: true for `||`, false for `&&`.
fn logical<'a>(decisive: bool, left: Outcome<'_>, right: Outcome<'_>) -> Outcome<'a> {
    let (left, right) = (left.and_then(as_bool), right.and_then(as_bool));
    let result = if left == Ok(decisive) || right == Ok(decisive) { Ok(decisive) } else { left.and(right) };
    result.map(Variable::Bool)
}

fn binary<'a>(code: u8, left: Variable<'_>, right: Variable<'_>) -> Outcome<'a> {
    let arithmetic = code < op::EQUAL;
    let as_float = |value| match value {
        Variable::Int(value) => Ok(value as f64),
        Variable::Float(value) => Ok(value),
        _ => Err(ConditionError::WrongType),
    };
    let ordering = match (left, right) {
        (Variable::Int(left), Variable::Int(right)) if arithmetic => {
            let result = match code {
                op::ADD => left.checked_add(right),
                op::SUBTRACT => left.checked_sub(right),
                op::MULTIPLY => left.checked_mul(right),
                op::DIVIDE => left.checked_div(right),
                _ => left.checked_rem(right),
            };
            return result.map(Variable::Int).ok_or(ConditionError::Arithmetic);
        }
        _ if arithmetic => {
            let (left, right) = (as_float(left)?, as_float(right)?);
            let result = match code {
                op::ADD => left + right,
                op::SUBTRACT => left - right,
                op::MULTIPLY => left * right,
                op::DIVIDE => left / right,
                _ => return Err(ConditionError::WrongType),
            };
            return finite(result);
        }
        (Variable::Int(left), Variable::Int(right)) => left.cmp(&right),
        (Variable::Bool(left), Variable::Bool(right)) => left.cmp(&right),
        (Variable::Str(left), Variable::Str(right)) => left.cmp(right),
        _ => as_float(left)?.partial_cmp(&as_float(right)?).ok_or(ConditionError::Arithmetic)?,
    };
    Ok(Variable::Bool(match code {
        op::EQUAL => ordering == Ordering::Equal,
        op::NOT_EQUAL => ordering != Ordering::Equal,
        op::LESS => ordering.is_lt(),
        op::LESS_OR_EQUAL => ordering.is_le(),
        op::GREATER => ordering.is_gt(),
        _ => ordering.is_ge(),
    }))
}
