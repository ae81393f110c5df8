//! `datac hotfix`: signed patches and channels.

mod apply;
mod channel;
mod create;
mod delta;
mod keys;
mod pull;
mod review;
mod transport;
mod units;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use datac_host::failure::Failure;
pub(crate) use pull::open_store;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Makes a signing key
    Keygen(keys::KeygenArgs),
    /// Makes one signed patch between two builds, and prints what it changes
    Create(create::Args),
    /// Verifies a patch, and writes the build that it makes
    Apply(apply::Args),
    /// Publishes a build on a channel, as the next version for games that shipped with a base
    Publish(channel::PublishArgs),
    /// Signs a channel's index again, with a new rollout, expiry or key
    Amend(channel::AmendArgs),
    /// Publishes an earlier version's data again, under the next number
    Rollback(channel::RollbackArgs),
    /// Publishes one channel's newest data on another, byte for byte
    Promote(channel::PromoteArgs),
    /// Drops a shipped base that nobody plays any more from a channel's index
    Retire(channel::RetireArgs),
    /// Shows a channel's versions, the patches between them and its expiry
    Status(channel::StatusArgs),
    /// Brings a store up to date with a channel, as a game does
    Pull(pull::Args),
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    match args.command {
        Command::Keygen(args) => keys::keygen(args),
        Command::Create(args) => create::run(args),
        Command::Apply(args) => apply::run(args),
        Command::Publish(args) => channel::publish(args),
        Command::Amend(args) => channel::amend(args),
        Command::Rollback(args) => channel::rollback(args),
        Command::Promote(args) => channel::promote(args),
        Command::Retire(args) => channel::retire(args),
        Command::Status(args) => channel::status(args),
        Command::Pull(args) => pull::run(args),
    }
}

/// A closed pipe, as after `| head`, must not stop a hotfix half way and pass for success.
fn say(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "note: {line}");
}

fn refuse_writing_into(base: &Path, folder: &Path, flag: &str) -> Result<(), Failure> {
    match (base.canonicalize(), folder.canonicalize()) {
        (Ok(base), Ok(folder)) if base == folder => {
            Err(Failure::Usage(format!("the base is never written; give {flag} another folder")))
        }
        _ => Ok(()),
    }
}
