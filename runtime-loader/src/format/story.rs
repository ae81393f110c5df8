//! A story's code: one stack machine for steps and expressions. `docs/story-format.md` describes it.

// These are the same as in a condition.
pub use super::opcode::{
    ADD, AND, DIVIDE, EQUAL, GREATER, GREATER_OR_EQUAL, LESS, LESS_OR_EQUAL, MULTIPLY, NEGATE, NOT,
    NOT_EQUAL, OR, REMAINDER, SUBTRACT,
};

pub const MAX_STACK: usize = 32;
pub const MAX_DETOURS: usize = 32;
pub const MAX_OPTIONS: usize = 64;
/// A node's hash, offset and length.
pub const NODE_ENTRY_SIZE: usize = 16;
/// In place of an offset into a node's code.
pub const NOWHERE: u32 = u32::MAX;

pub const NOTHING: u8 = 1;
pub const FALSE: u8 = 2;
pub const TRUE: u8 = 3;
pub const NUMBER: u8 = 4;
pub const STRING: u8 = 5;
pub const LOAD: u8 = 6;
pub const STORE: u8 = 7;
pub const CALL: u8 = 8;

pub const FLOOR: u8 = 18;
pub const TRUNCATE: u8 = 19;
pub const ROUND: u8 = 20;
pub const TO_STRING: u8 = 21;
pub const TO_NUMBER: u8 = 22;
pub const TO_BOOL: u8 = 23;

pub const MIN: u8 = 45;
pub const MAX: u8 = 46;
pub const ROUND_PLACES: u8 = 47;
pub const SELECT: u8 = 48;

pub const GOTO: u8 = 64;
pub const UNLESS: u8 = 65;
pub const SAY: u8 = 66;
pub const OFFER: u8 = 67;
pub const OPTIONS: u8 = 68;
pub const CANDIDATE: u8 = 69;
pub const PICK: u8 = 70;
pub const JUMP: u8 = 71;
pub const DETOUR: u8 = 72;
pub const RETURN: u8 = 73;
pub const STOP: u8 = 74;
pub const INTERRUPT: u8 = 75;

/// The type that `LOAD` or `CALL` expects, or that `STORE` gives the game.
pub mod ty {
    pub const BOOL: u8 = 0;
    pub const FLOAT: u8 = 1;
    pub const INT: u8 = 2;
    pub const FIXED: u8 = 3;
    pub const STRING: u8 = 4;
    pub const ANY: u8 = 5;
    /// The result of a call is not used.
    pub const UNUSED: u8 = 6;
}

/// What `CALL` does where the game gives no answer.
pub mod chance {
    pub const NONE: u8 = 0;
    /// From 0 to 1, or between its two arguments.
    pub const FRACTION: u8 = 1;
    /// From 1 to its argument, or from its first argument to its second.
    pub const WHOLE: u8 = 2;
}

/// What `SAY` gives.
pub mod say {
    pub const MARKED_UP: u8 = 0;
    pub const AS_WRITTEN: u8 = 1;
    pub const COMMAND: u8 = 2;
}

/// By the half of a byte that a table of plurals has for a number.
pub const CATEGORIES: [&str; 6] = ["other", "zero", "one", "two", "few", "many"];
pub const PLURALS_SIZE: usize = 2631;

/// A number's place in a table of plurals. `decimals` counts the digits of `fraction`.
pub fn plural_position(whole: u64, fraction: u64, decimals: u32) -> usize {
    (match decimals {
        0 if whole < 1000 => whole,
        0 if whole.is_multiple_of(1_000_000) => 2000,
        0 => 1000 + whole % 1000,
        _ => 2001 + whole.min(2) * 210 + [0, 10, 110][decimals.min(3) as usize - 1] + fraction % 100,
    }) as usize
}

/// From here on, every `f64` is whole.
const ALL_WHOLE: f64 = 4_503_599_627_370_496.0;

fn truncated(value: f64) -> f64 {
    if value.abs() < ALL_WHOLE { value as i64 as f64 } else { value }
}

fn floor(value: f64) -> f64 {
    truncated(value) - f64::from(truncated(value) > value)
}

/// Halves go to the even number, as in Yarn.
fn rounded(value: f64) -> f64 {
    let (below, rest) = (floor(value), value - floor(value));
    below + f64::from(rest > 0.5 || rest == 0.5 && below % 2.0 != 0.0)
}

/// A fraction has an `f32`'s precision, as in Yarn, and a whole number stays exact.
pub fn narrowed(value: f64) -> f64 {
    if truncated(value) == value { value + 0.0 } else { f64::from(value as f32) + 0.0 }
}

/// An instruction from numbers to a number. One that takes one number ignores `right`.
pub fn arithmetic(code: u8, left: f64, right: f64) -> Option<f64> {
    Some(narrowed(match code {
        NEGATE => -left,
        FLOOR => floor(left),
        TRUNCATE => truncated(left),
        ROUND => rounded(left),
        ADD => left + right,
        SUBTRACT => left - right,
        MULTIPLY => left * right,
        DIVIDE => left / right,
        REMAINDER => left % right,
        MIN => left.min(right),
        MAX => left.max(right),
        ROUND_PLACES => {
            let scale = 10_u64.pow((right as u32).min(15)) as f64;
            rounded(left * scale) / scale
        }
        _ => return None,
    }))
}

/// Whether a comparison holds for two values in this order.
pub fn accepts(code: u8, order: core::cmp::Ordering) -> bool {
    match code {
        EQUAL => order.is_eq(),
        NOT_EQUAL => order.is_ne(),
        LESS => order.is_lt(),
        LESS_OR_EQUAL => order.is_le(),
        GREATER => order.is_gt(),
        _ => order.is_ge(),
    }
}

/// A number in decimal digits, with a point where it has a fraction.
#[derive(Clone, Copy)]
pub struct Decimal {
    pub is_negative: bool,
    pub digits: u64,
    pub decimals: u32,
}

impl Decimal {
    const MOST_DECIMALS: u32 = 18;

    /// The fewest digits that give the same `f32`. Past 2^64 it stays at that.
    pub fn of(value: f64) -> Self {
        let with = |decimals| {
            let digits = (value.abs() * 10_u64.pow(decimals) as f64
                + if truncated(value) == value { 0.0 } else { 0.5 }) as u64;
            Self { is_negative: value < 0.0, digits, decimals }
        };
        let mut all = (0..=Self::MOST_DECIMALS).map(with);
        all.find(|number| truncated(value) == value || number.value() == value)
            .unwrap_or(with(Self::MOST_DECIMALS))
    }

    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = text.trim_ascii();
        let (mut digits, mut decimals) = (None, None::<u32>);
        for &byte in text.strip_prefix(b"-").unwrap_or(text) {
            match byte {
                b'.' if decimals.is_none() => decimals = Some(0),
                b'0'..=b'9' => {
                    digits =
                        Some(digits.unwrap_or(0_u64).checked_mul(10)?.checked_add(u64::from(byte - b'0'))?);
                    decimals = decimals.map(|count| count.saturating_add(1));
                }
                _ => return None,
            }
        }
        let decimals = Some(decimals.unwrap_or(0)).filter(|&count| count <= Self::MOST_DECIMALS)?;
        Some(Self { is_negative: text.starts_with(b"-"), digits: digits?, decimals })
    }

    pub fn value(self) -> f64 {
        narrowed(
            self.digits as f64 / 10_u64.pow(self.decimals) as f64 * if self.is_negative { -1.0 } else { 1.0 },
        )
    }

    /// Writes it at the end of `room`, and gives that part.
    pub fn text(mut self, room: &mut [u8; 24]) -> &[u8] {
        let mut start = room.len();
        let mut put = |byte| {
            start -= 1;
            room[start] = byte;
        };
        for position in 0.. {
            put(b'0' + (self.digits % 10) as u8);
            self.digits /= 10;
            if position + 1 == self.decimals {
                put(b'.');
            } else if self.digits == 0 && position >= self.decimals {
                break;
            }
        }
        if self.is_negative {
            put(b'-');
        }
        &room[start..]
    }
}
