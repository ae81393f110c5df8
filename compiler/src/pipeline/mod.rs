//! Runs the stages in order, each on all cores. The command line, the watcher and the language server
//! are fronts on this.

mod checks;
mod outputs;
mod session;

pub(crate) use checks::check;
pub(crate) use outputs::outputs;
pub(crate) use session::{Compiled, Session};
