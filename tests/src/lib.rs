//! What the end-to-end tests and benchmarks share: scratch projects, the binary, and outside tools.

mod needs;
mod project;

pub use needs::{datac, repository, shared, tool};
pub use project::{Project, Run, validate_packs};
