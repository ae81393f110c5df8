//! Publishes on a channel: a folder of static files that any host can serve.

mod folder;
mod graph;
mod status;

use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_loader::hotfix::format::channel::EVERYONE;
use folder::{Channel, Draft};
pub use status::status;

use super::review::{open_whole, review};
use super::units::{Lifetime, percent};
use crate::builds::OpenBuild;
use crate::log::Log;

/// One change to a channel, which ends with its index signed.
pub struct Publication {
    pub folder: PathBuf,
    /// Where the secret keys are: files, or `env:NAME`.
    pub keys: Vec<PathBuf>,
    /// By default, that of the last index.
    pub lifetime: Option<Lifetime>,
    /// For a new channel. By default, the folder's.
    pub name: Option<String>,
    /// For the newest version, in hundredths of a percent.
    pub rollout: Option<u16>,
    pub log: Log,
}

pub fn publish(mut to: Publication, base: &Path, new: &Path, may_remove: bool) -> Result<(), Failure> {
    let (base, new) = (open_whole(base, &mut to.log)?, open_whole(new, &mut to.log)?);
    release(Draft::open_or_start(to, base.set())?, &base, &new, may_remove)
}

pub fn promote(mut to: Publication, from: &Path, base: Option<&Path>) -> Result<(), Failure> {
    let source = Channel::open(from)?;
    let line = &source.index.lines[source.choose_line(base, &mut to.log)?];
    let (base, new) = (source.kept_build(line.base())?, source.kept_build(line.build(line.newest()))?);
    let mut draft = Draft::open_or_start(to, base.set())?;
    draft.to.log.say(format_args!("promoting version {} of `{}`", line.newest(), source.index.name));
    draft.promoted_from = Some(source);
    release(draft, &base, &new, true)
}

/// Running it again with the same build adds no version, so a job that failed later can be repeated.
fn release(mut draft: Draft, base: &OpenBuild, new: &OpenBuild, may_remove: bool) -> Result<(), Failure> {
    let (number, rollout) = (draft.line_for(base)?, draft.to.rollout);
    let line = &draft.channel.index.lines[number];
    let (newest, current) = (line.newest(), line.build(line.newest()));
    if current == new.set().digest() {
        draft.to.log.say(format_args!("version {newest} has this data already"));
        if let Some(rollout) = rollout.filter(|_| newest > 0) {
            draft.channel.index.lines[number].versions[newest].rollout = rollout;
        }
    } else {
        let kept = (current != line.base()).then(|| draft.channel.kept_build(current)).transpose()?;
        review(base, kept.as_ref().unwrap_or(base), new, may_remove, &mut draft.to.log)?;
        draft.add_version(number, new.set().digest(), rollout.unwrap_or(EVERYONE));
    }
    draft.keep(&[base, new])?;
    finish(draft, Some(number))
}

pub fn amend(to: Publication, base: Option<&Path>) -> Result<(), Failure> {
    let (rollout, mut draft) = (to.rollout, Draft::open(to)?);
    // An expiry and a key belong to the whole index, so they need no base.
    let needs_base = base.is_some() || rollout.is_some();
    let number = needs_base.then(|| draft.channel.choose_line(base, &mut draft.to.log)).transpose()?;
    if let Some((number, rollout)) = number.zip(rollout) {
        let newest = draft.channel.index.lines[number].versions[1..].last_mut();
        newest.ok_or_else(|| Failure::Usage("the base has no hotfix to roll out".to_owned()))?.rollout =
            rollout;
    }
    finish(draft, number)
}

pub fn rollback(to: Publication, base: Option<&Path>, version: usize) -> Result<(), Failure> {
    let mut draft = Draft::open(to)?;
    let number = draft.channel.choose_line(base, &mut draft.to.log)?;
    let line = &draft.channel.index.lines[number];
    if version > line.newest() {
        let newest = line.newest();
        return Err(Failure::Usage(format!("there is no version {version}; the newest is {newest}")));
    }
    let kept = |version| draft.channel.kept_build(line.build(version));
    review(&kept(0)?, &kept(line.newest())?, &kept(version)?, true, &mut draft.to.log)?;
    draft.add_version(number, line.build(version), EVERYONE);
    finish(draft, Some(number))
}

pub fn retire(to: Publication, base: &Path) -> Result<(), Failure> {
    let mut draft = Draft::open(to)?;
    draft.retire(base)?;
    draft.to.log.say("games with this base keep the version that they have, and get no other");
    finish(draft, None)
}

/// Makes the patches that a changed line needs, then signs.
fn finish(mut draft: Draft, changed_line: Option<usize>) -> Result<(), Failure> {
    changed_line.map_or(Ok(()), |number| graph::link(&mut draft, number))?;
    draft.sign()?;
    let Draft { channel, to: Publication { mut log, .. }, .. } = draft;
    let (name, expiry) = (&channel.index.name, status::expiry(&channel.index));
    if let Some(line) = changed_line.map(|number| &channel.index.lines[number]) {
        let (newest, share) = (line.newest(), percent(line.versions[line.newest()].rollout));
        log.say(format_args!(
            "`{name}` offers version {newest} to {share} of clients{}",
            status::downloads(line)
        ));
    }
    log.say(format_args!(
        "signed the index of `{name}`, which {expiry}; upload patches/ first and index last"
    ));
    Ok(())
}
