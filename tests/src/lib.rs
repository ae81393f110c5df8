//! What the end-to-end tests and benchmarks share: scratch projects, the binary, the manual and outside tools.

pub mod fuzzing;
mod memory;
mod needs;
mod page;
mod project;

pub use memory::Memory;
pub use needs::{datac, repository, shared, tool};
pub use page::Page;
pub use project::{Project, Run, validate_packs};
