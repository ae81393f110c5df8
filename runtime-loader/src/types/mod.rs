//! The value types that Rust has no equivalent of.

pub(crate) mod condition;
pub(crate) mod curve;
pub(crate) mod fixed;
pub(crate) mod tag;
pub(crate) mod text;
pub(crate) mod time;
