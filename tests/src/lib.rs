//! What the end-to-end tests and benchmarks share: scratch projects, the binary, the manual,
//! generated data and outside tools.

mod client;
pub mod edits;
pub mod fuzzing;
mod game;
mod memory;
mod needs;
mod page;
mod project;
mod seeds;
mod watching;
pub mod workload;

pub use client::Client;
pub use game::Game;
pub use memory::Memory;
pub use needs::{datac, header, repository, shared, tool};
pub use page::Page;
pub use project::{Project, Run, files_under, validate_packs};
pub use seeds::for_each_seed;
pub use watching::Watching;
