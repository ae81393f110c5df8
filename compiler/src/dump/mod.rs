//! `datac dump`: a build's rows, read back through the runtime loader.

mod json;

pub(crate) use json::{key_text, row_to_json};
