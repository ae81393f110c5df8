//! The cache across runs.

mod hashing;
mod print;

pub(crate) use hashing::hash_with_digest;
pub(crate) use print::Print;

use crate::files::Stamp;

pub(crate) struct Cache;

impl Cache {
    pub(crate) fn note_file(&self, _: &str, _: Option<Stamp>, _: Option<Print>) {}
    pub(crate) fn known_file(&self, _: &str, _: Stamp) -> Option<Print> {
        None
    }
    pub(crate) fn distrust_this_run(&self) {}
}
