//! A condition's code: postfix, with no jumps.

pub const MAX_STACK: usize = 32;

pub const FALSE: u8 = 1;
pub const TRUE: u8 = 2;
/// Followed by an `i64`.
pub const INT: u8 = 3;
/// Followed by an `f64`.
pub const FLOAT: u8 = 4;
/// Followed by a `u16` length and that many bytes.
pub const STRING: u8 = 5;
/// Followed by a name, written as for `STRING`.
pub const VARIABLE: u8 = 6;
/// Followed by a name. Takes the map's key from the stack.
pub const ENTRY: u8 = 7;

pub const NOT: u8 = 16;
pub const NEGATE: u8 = 17;
pub const ROUND_TO_F32: u8 = 18;

pub const ADD: u8 = 32;
pub const SUBTRACT: u8 = 33;
pub const MULTIPLY: u8 = 34;
pub const DIVIDE: u8 = 35;
pub const REMAINDER: u8 = 36;
pub const EQUAL: u8 = 37;
pub const NOT_EQUAL: u8 = 38;
pub const LESS: u8 = 39;
pub const LESS_OR_EQUAL: u8 = 40;
pub const GREATER: u8 = 41;
pub const GREATER_OR_EQUAL: u8 = 42;
pub const AND: u8 = 43;
pub const OR: u8 = 44;

/// `test ? a : b`, pushed in that order.
pub const SELECT: u8 = 64;
