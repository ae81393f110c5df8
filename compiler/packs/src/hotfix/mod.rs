//! Signed patches and channels.

mod apply;
pub mod channel;
mod create;
mod delta;
mod keys;
mod pull;
mod review;
pub mod units;

use std::path::Path;

pub use apply::apply;
pub use create::create;
use datac_host::failure::Failure;
pub use keys::{keygen, read_public_keys};
pub use pull::{Client, pull};

fn refuse_writing_into(base: &Path, folder: &Path, flag: &str) -> Result<(), Failure> {
    match (base.canonicalize(), folder.canonicalize()) {
        (Ok(base), Ok(folder)) if base == folder => {
            Err(Failure::Usage(format!("the base is never written; give {flag} another folder")))
        }
        _ => Ok(()),
    }
}
