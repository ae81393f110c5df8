//! The commands that publish on a channel: a folder of static files that any host can serve.

mod folder;
mod graph;
mod status;

use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_loader::hotfix::format::channel::EVERYONE;
use folder::{Channel, Draft};
pub(super) use status::{StatusArgs, status};

use super::keys::SecretKeyArgs;
use super::review::{RemovalArgs, Removals, open_whole, review};
use super::say;
use super::units::{self, Lifetime, percent};
use crate::builds::OpenBuild;

/// What every command that signs an index takes.
#[derive(clap::Args)]
struct ChannelArgs {
    /// The channel's folder
    #[arg(long, value_name = "DIR")]
    channel: PathBuf,
    #[command(flatten)]
    keys: SecretKeyArgs,
    /// How long games accept the index, such as `14d`, or `never` [default: as long as the last one]
    #[arg(long, value_name = "DURATION", value_parser = units::lifetime)]
    expires: Option<Lifetime>,
}

#[derive(clap::Args)]
struct RolloutArgs {
    /// The share of clients that get the newest version. A new version goes to all unless this is given
    #[arg(long, value_name = "PERCENT", value_parser = units::rollout)]
    rollout: Option<u16>,
}

#[derive(clap::Args)]
struct BaseArgs {
    /// Which shipped base, where the channel has several: its build, or its id from `hotfix status`
    #[arg(long, value_name = "BUILD|ID")]
    base: Option<PathBuf>,
}

#[derive(clap::Args)]
struct NameArgs {
    /// A new channel's name, which games pin [default: the folder's]
    #[arg(long)]
    name: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct PublishArgs {
    /// The build that the games shipped with, which is version 0
    #[arg(long, value_name = "BUILD")]
    base: PathBuf,
    /// The build that they are to get
    #[arg(long, value_name = "BUILD")]
    build: PathBuf,
    #[command(flatten)]
    channel: ChannelArgs,
    #[command(flatten)]
    rollout: RolloutArgs,
    #[command(flatten)]
    name: NameArgs,
    #[command(flatten)]
    removals: RemovalArgs,
}

#[derive(clap::Args)]
pub(super) struct AmendArgs {
    #[command(flatten)]
    channel: ChannelArgs,
    #[command(flatten)]
    base: BaseArgs,
    #[command(flatten)]
    rollout: RolloutArgs,
}

#[derive(clap::Args)]
pub(super) struct RollbackArgs {
    /// The version whose data to go back to. 0 is the shipped base
    #[arg(long, value_name = "VERSION")]
    to: usize,
    #[command(flatten)]
    channel: ChannelArgs,
    #[command(flatten)]
    base: BaseArgs,
}

#[derive(clap::Args)]
pub(super) struct PromoteArgs {
    /// The channel whose newest data to publish
    #[arg(long, value_name = "DIR")]
    from: PathBuf,
    #[command(flatten)]
    channel: ChannelArgs,
    #[command(flatten)]
    base: BaseArgs,
    #[command(flatten)]
    rollout: RolloutArgs,
    #[command(flatten)]
    name: NameArgs,
}

#[derive(clap::Args)]
pub(super) struct RetireArgs {
    /// The shipped base: its build, or its id from `hotfix status`
    #[arg(long, value_name = "BUILD|ID")]
    base: PathBuf,
    #[command(flatten)]
    channel: ChannelArgs,
}

pub(super) fn publish(args: PublishArgs) -> Result<(), Failure> {
    let (base, new) = (open_whole(&args.base)?, open_whole(&args.build)?);
    let draft = Draft::open_or_start(&args.channel, args.name.name, base.set())?;
    release(draft, &base, &new, args.rollout.rollout, args.removals.policy())
}

pub(super) fn promote(args: PromoteArgs) -> Result<(), Failure> {
    let source = Channel::open(&args.from)?;
    let line = &source.index.lines[source.choose_line(args.base.base.as_deref())?];
    let (base, new) = (source.kept_build(line.base())?, source.kept_build(line.build(line.newest()))?);
    let mut draft = Draft::open_or_start(&args.channel, args.name.name, base.set())?;
    say(format_args!("promoting version {} of `{}`", line.newest(), source.index.name));
    draft.promoted_from = Some(source);
    release(draft, &base, &new, args.rollout.rollout, Removals::Warn)
}

/// Running it again with the same build adds no version, so a job that failed later can be repeated.
fn release(
    mut draft: Draft,
    base: &OpenBuild,
    new: &OpenBuild,
    rollout: Option<u16>,
    removals: Removals,
) -> Result<(), Failure> {
    let number = draft.line_for(base)?;
    let line = &draft.channel.index.lines[number];
    let (newest, current) = (line.newest(), line.build(line.newest()));
    if current == new.set().digest() {
        say(format_args!("version {newest} has this data already"));
        if let Some(rollout) = rollout.filter(|_| newest > 0) {
            draft.channel.index.lines[number].versions[newest].rollout = rollout;
        }
    } else {
        let kept = (current != line.base()).then(|| draft.channel.kept_build(current)).transpose()?;
        review(base, kept.as_ref().unwrap_or(base), new, removals)?;
        draft.add_version(number, new.set().digest(), rollout.unwrap_or(EVERYONE));
    }
    draft.keep(&[base, new])?;
    finish(draft, Some(number))
}

pub(super) fn amend(args: AmendArgs) -> Result<(), Failure> {
    let mut draft = Draft::open(&args.channel)?;
    let (base, rollout) = (args.base.base.as_deref(), args.rollout.rollout);
    // An expiry and a key belong to the whole index, so they need no base.
    let number =
        (base.is_some() || rollout.is_some()).then(|| draft.channel.choose_line(base)).transpose()?;
    if let Some((number, rollout)) = number.zip(rollout) {
        let newest = draft.channel.index.lines[number].versions[1..].last_mut();
        newest.ok_or_else(|| Failure::Usage("the base has no hotfix to roll out".to_owned()))?.rollout =
            rollout;
    }
    finish(draft, number)
}

pub(super) fn rollback(args: RollbackArgs) -> Result<(), Failure> {
    let mut draft = Draft::open(&args.channel)?;
    let number = draft.channel.choose_line(args.base.base.as_deref())?;
    let line = &draft.channel.index.lines[number];
    if args.to > line.newest() {
        return Err(Failure::Usage(format!(
            "there is no version {}; the newest is {}",
            args.to,
            line.newest()
        )));
    }
    let kept = |version| draft.channel.kept_build(line.build(version));
    review(&kept(0)?, &kept(line.newest())?, &kept(args.to)?, Removals::Warn)?;
    draft.add_version(number, line.build(args.to), EVERYONE);
    finish(draft, Some(number))
}

pub(super) fn retire(args: RetireArgs) -> Result<(), Failure> {
    let mut draft = Draft::open(&args.channel)?;
    draft.retire(draft.channel.choose_line(Some(&args.base))?)?;
    say("games with this base keep the version that they have, and get no other");
    finish(draft, None)
}

/// Makes the patches that a changed line needs, then signs.
fn finish(mut draft: Draft, changed_line: Option<usize>) -> Result<(), Failure> {
    changed_line.map_or(Ok(()), |number| graph::link(&mut draft, number))?;
    let channel = draft.sign()?;
    let (name, expiry) = (&channel.index.name, status::expiry(&channel.index));
    if let Some(line) = changed_line.map(|number| &channel.index.lines[number]) {
        let (newest, share) = (line.newest(), percent(line.versions[line.newest()].rollout));
        say(format_args!(
            "`{name}` offers version {newest} to {share} of clients{}",
            status::downloads(line)
        ));
    }
    say(format_args!("signed the index of `{name}`, which {expiry}; upload patches/ first and index last"));
    Ok(())
}
