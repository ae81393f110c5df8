//! Runs the stages in order, each on all cores. The command line, the watcher and the language server
//! are fronts on this.

mod checks;
mod generated;
#[cfg(test)]
mod incremental_tests;
mod outputs;
mod run;
mod session;

pub(crate) use checks::check;
pub(crate) use outputs::outputs;
pub(crate) use run::{Finished, Mode, Request};
pub(crate) use session::Session;
