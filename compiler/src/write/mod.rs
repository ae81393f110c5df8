//! The last stage: puts outputs on disk.

mod replace;

pub(crate) use replace::{Output, replace_files};
