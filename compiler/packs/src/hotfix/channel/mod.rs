//! Publishes on a channel: a folder of static files that any host can serve.

mod folder;
mod graph;
mod status;
mod targets;
mod upload;

use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_host::write::replace_files_durably;
use datac_loader::hotfix::format::Digest;
use datac_loader::hotfix::format::channel::{EVERYONE, Version};
use folder::{Channel, Draft, now};
pub use status::status;
use targets::Target;
pub use upload::{Bucket, Object, Upload, upload};

use super::keys::Signer;
use super::review::{open_whole, review};
use super::units::{Lifetime, percent};
use crate::builds::OpenBuild;
use crate::log::Log;

/// One change to a channel, or to one for each target, which ends with every index signed or none.
pub struct Publication {
    pub folder: PathBuf,
    /// Where there are several: just these. By default, all.
    pub targets: Vec<String>,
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

/// What one target is to get.
struct Release {
    target: Target,
    base: OpenBuild,
    new: OpenBuild,
    promoted_from: Option<Channel>,
}

pub fn publish(mut to: Publication, base: &Path, new: &Path, may_remove: bool) -> Result<(), Failure> {
    let (shipped, built) = (Target::built_in(base, &to.targets)?, Target::built_in(new, &to.targets)?);
    for (ours, theirs, lacking) in [(&shipped, &built, new), (&built, &shipped, base)] {
        if let Some(name) = ours.iter().filter(|target| !theirs.contains(target)).find_map(Target::name) {
            return Err(Failure::Usage(format!(
                "{} has no folder with a build of `{name}`; give --base and --build the same targets, or choose some with --target",
                lacking.display()
            )));
        }
    }
    let open = |target: Target| {
        let (base, new) = (target.folder(base), target.folder(new));
        let (base, new) = (open_whole(&base, &mut to.log)?, open_whole(&new, &mut to.log)?);
        Ok(Release { target, base, new, promoted_from: None })
    };
    let releases = built.into_iter().map(open).collect::<Result<_, Failure>>()?;
    release(to, releases, may_remove)
}

pub fn promote(mut to: Publication, from: &Path, base: Option<&Path>) -> Result<(), Failure> {
    let mut releases = Vec::new();
    for target in Target::served_in(from, &to.targets)? {
        releases.push(target.attempt(|| {
            let source = Channel::open(from, &target)?;
            let line = &source.index.lines[source.choose_line(&target, base, &mut to.log)?];
            let (base, new) =
                (source.kept_build(line.base())?, source.kept_build(line.build(line.newest()))?);
            let (label, name) = (target.label(), &source.index.name);
            to.log.say(format_args!("{label}promoting version {} of `{name}`", line.newest()));
            Ok(Release { target: target.clone(), base, new, promoted_from: Some(source) })
        })?);
    }
    release(to, releases, true)
}

/// Running it again with the same builds adds no version, and brings up any target that lacks it, so a job
/// that failed can be repeated.
fn release(mut to: Publication, mut releases: Vec<Release>, may_remove: bool) -> Result<(), Failure> {
    let targets: Vec<Target> = releases.iter().map(|release| release.target.clone()).collect();
    targets::refuse_mixing(&to.folder, &targets)?;
    let (signer, mut drafts, mut changes) = (Signer::read(&to.keys)?, Vec::new(), Vec::new());
    for Release { target, base, new, promoted_from } in &mut releases {
        drafts.push(target.attempt(|| {
            let mut draft = Draft::open_or_start(&mut to, target, &signer, base.set())?;
            draft.promoted_from = promoted_from.take();
            let number = draft.line_for(base, &mut to.log)?;
            let current = draft.line(number).build(draft.line(number).newest());
            if current != new.set().digest() {
                let kept = (current != base.set().digest()).then(|| draft.channel.kept_build(current));
                let kept = kept.transpose()?;
                changes.push((
                    target.clone(),
                    review(base, kept.as_ref().unwrap_or(base), new, may_remove, &mut to.log)?,
                ));
            }
            Ok((draft, number))
        })?);
    }
    say_changes(&changes, &mut to.log);
    let builds: Vec<Digest> = releases.iter().map(|release| release.new.set().digest()).collect();
    let top = highest_version(&drafts);
    let lines = drafts.iter().map(|(draft, number)| draft.line(*number));
    let at_top: Vec<_> =
        lines.zip(&builds).filter_map(|(line, build)| Some((*line.versions.get(top)?, build))).collect();
    if at_top.iter().all(|(version, build)| version.build == **build) {
        if changes.is_empty() {
            to.log.say(format_args!("version {top} has this data already"));
        }
        reach_version(&mut drafts, top, &builds, at_top[0].0);
        if let Some(rollout) = to.rollout.filter(|_| top > 0) {
            for (draft, number) in &mut drafts {
                draft.channel.index.lines[*number].versions[top].rollout = rollout;
            }
        }
    } else {
        reach_version(&mut drafts, top + 1, &builds, new_version(to.rollout.unwrap_or(EVERYONE)));
    }
    for ((draft, _), release) in drafts.iter_mut().zip(&releases) {
        draft.keep(&[&release.base, &release.new])?;
    }
    finish(to, drafts.into_iter().map(|(draft, number)| (draft, Some(number))).collect())
}

fn highest_version(drafts: &[(Draft<'_>, usize)]) -> usize {
    drafts.iter().map(|(draft, number)| draft.line(*number).newest()).max().unwrap_or(0)
}

/// It has no build yet.
fn new_version(rollout: u16) -> Version {
    Version { build: Digest::default(), rollout, published_at: now() }
}

/// Every target gets the same number, changed or not, so that one number names the version in all of them.
fn reach_version(drafts: &mut [(Draft<'_>, usize)], version: usize, builds: &[Digest], like: Version) {
    for ((draft, number), &build) in drafts.iter_mut().zip(builds) {
        let line = &mut draft.channel.index.lines[*number];
        if line.newest() < version {
            line.versions.resize(version, line.versions[line.newest()]);
            line.versions.push(Version { build, ..like });
        }
    }
}

/// Once for all the targets that change alike.
fn say_changes(changes: &[(Target, String)], log: &mut Log) {
    for (position, (_, text)) in changes.iter().enumerate() {
        let alike = || changes.iter().enumerate().filter(|(_, change)| change.1 == *text);
        if alike().all(|(other, _)| other >= position) {
            let names: Vec<&str> = alike().filter_map(|(_, change)| change.0.name()).collect();
            let heading =
                if names.is_empty() { String::new() } else { format!("for {}:\n", names.join(", ")) };
            log.say(format_args!("{heading}{text}"));
        }
    }
}

/// Opens and locks each target's channel, and changes it in memory.
fn edit_each<'k, T>(
    to: &mut Publication,
    signer: &'k Signer,
    mut edit: impl FnMut(&mut Draft<'k>, &mut Log) -> Result<T, Failure>,
) -> Result<Vec<(Draft<'k>, T)>, Failure> {
    let targets = Target::served_in(&to.folder, &to.targets)?;
    let edited = |target: &Target| {
        target.attempt(|| {
            let mut draft = Draft::open(to, target, signer)?;
            edit(&mut draft, &mut to.log).map(|result| (draft, result))
        })
    };
    targets.iter().map(edited).collect()
}

pub fn amend(mut to: Publication, base: Option<&Path>) -> Result<(), Failure> {
    let (signer, rollout) = (Signer::read(&to.keys)?, to.rollout);
    let drafts = edit_each(&mut to, &signer, |draft, log| {
        // An expiry and a key belong to the whole index, so they need no base.
        let needs_base = base.is_some() || rollout.is_some();
        let number = needs_base.then(|| draft.channel.choose_line(&draft.target, base, log)).transpose()?;
        if let Some((number, rollout)) = number.zip(rollout) {
            let newest = draft.channel.index.lines[number].versions[1..].last_mut();
            newest.ok_or_else(|| Failure::Usage("the base has no hotfix to roll out".to_owned()))?.rollout =
                rollout;
        }
        Ok(number)
    })?;
    finish(to, drafts)
}

pub fn rollback(mut to: Publication, base: Option<&Path>, version: usize) -> Result<(), Failure> {
    let (signer, mut changes, mut goals) = (Signer::read(&to.keys)?, Vec::new(), Vec::new());
    let mut drafts = edit_each(&mut to, &signer, |draft, log| {
        let number = draft.channel.choose_line(&draft.target, base, log)?;
        let line = draft.line(number);
        goals.push(*line.versions.get(version).ok_or_else(|| {
            Failure::Usage(format!("there is no version {version}; the newest is {}", line.newest()))
        })?);
        let kept = |version| draft.channel.kept_build(line.build(version));
        changes.push((
            draft.target.clone(),
            review(&kept(0)?, &kept(line.newest())?, &kept(version)?, true, log)?,
        ));
        Ok(number)
    })?;
    if version > 0 && goals.iter().any(|goal| goal.published_at != goals[0].published_at) {
        return Err(Failure::Usage(format!(
            "the targets' versions {version} were not published together, so they may be different fixes; see `datac hotfix status`, and roll each back with --target"
        )));
    }
    say_changes(&changes, &mut to.log);
    let (next, builds) = (highest_version(&drafts) + 1, Vec::from_iter(goals.iter().map(|goal| goal.build)));
    reach_version(&mut drafts, next, &builds, new_version(EVERYONE));
    finish(to, drafts.into_iter().map(|(draft, number)| (draft, Some(number))).collect())
}

pub fn retire(mut to: Publication, base: &Path) -> Result<(), Failure> {
    let signer = Signer::read(&to.keys)?;
    let drafts = edit_each(&mut to, &signer, |draft, log| draft.retire(base, log).map(|()| None))?;
    to.log.say("games with this base keep the version that they have, and get no other");
    finish(to, drafts)
}

/// Makes the patches that each changed line needs, and signs. Every file is written before any takes its name.
fn finish(mut to: Publication, mut drafts: Vec<(Draft<'_>, Option<usize>)>) -> Result<(), Failure> {
    let (mut files, mut indexes) = (Vec::new(), Vec::new());
    for (draft, changed_line) in &mut drafts {
        indexes.push(draft.target.clone().attempt(|| {
            changed_line.map_or(Ok(()), |number| graph::link(draft, number))?;
            draft.sign(to.lifetime)
        })?);
        files.append(&mut draft.new_files);
    }
    files.append(&mut indexes);
    replace_files_durably(&files)?;
    for (draft, changed_line) in &drafts {
        let (label, index) = (draft.target.label(), &draft.channel.index);
        if let Some(line) = changed_line.map(|number| &index.lines[number]) {
            let (newest, share) = (line.newest(), percent(line.versions[line.newest()].rollout));
            let (name, downloads) = (&index.name, status::downloads(line));
            to.log.say(format_args!(
                "{label}`{name}` offers version {newest} to {share} of clients{downloads}"
            ));
        }
        to.log.say(format_args!(
            "{label}signed the index of `{}`, which {}",
            index.name,
            status::expiry(index)
        ));
    }
    to.log.say("now run `datac hotfix upload`, or upload patches/ first and index last");
    Ok(())
}
