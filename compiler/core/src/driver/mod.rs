//! Runs the stages in order, each on all cores. The command line, the watcher and the language server
//! are fronts on this.

mod blame;
mod checks;
mod generated;
#[expect(clippy::disallowed_methods, reason = "it opens the kit where that is to be written")]
mod kit;
mod layers;
#[expect(clippy::disallowed_methods, reason = "it finds the kit and the mods")]
mod mods;
mod outputs;
mod portability;
#[expect(clippy::disallowed_methods, reason = "it writes what the stages give")]
mod run;
#[expect(clippy::disallowed_methods, reason = "it finds the project")]
mod session;

pub use checks::check;
pub use generated::generated_paths;
pub use kit::{GAME_FOLDER, Kit};
pub use mods::{Mods, require_kit};
pub use outputs::{outputs, target_paths};
pub use run::{Finished, Mode, Request};
pub use session::{Compiled, Session};

pub use crate::kit::KIT_FILE;
