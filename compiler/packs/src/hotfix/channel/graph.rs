//! Keeps the patches that lead every client of one base to the version that it is offered.

use datac_host::failure::Failure;
use datac_host::write::Output;
use datac_loader::hotfix::format::Digest;
use datac_loader::hotfix::format::channel::{EVERYONE, Line, Step, download_size};

use super::folder::{Channel, Draft};
use crate::hotfix::create::signed_patch;

/// Each version keeps its patch from the one before. A version on offer also has one from the base, where
/// that is smaller than the chain, so no client downloads more than a new one does.
/// A patch whose file is lost is made again.
pub(super) fn link(draft: &mut Draft<'_>, number: usize) -> Result<(), Failure> {
    let mut line = draft.channel.index.lines[number].clone();
    line.steps.retain(|step| step.to == step.from + 1 && draft.channel.patch(step).is_some());
    // Every client has the base already.
    for to in offered(&line).into_iter().filter(|&to| line.build(to) != line.base()).collect::<Vec<_>>() {
        let (goal, mut new) = (line.build(to), None);
        for from in [to - 1, 0] {
            let start = line.build(from);
            if start == goal || step_between(&line, start, goal).is_some() {
                continue;
            }
            let patch = match published_patch(draft, start, goal) {
                Some(patch) => patch,
                None => {
                    let new = match &mut new {
                        Some(new) => new,
                        unread => unread.insert(draft.channel.kept_build(goal)?),
                    };
                    signed_patch(&draft.channel.kept_build(start)?, new, draft.signer)?
                }
            };
            let chain = line.route(&[start], goal);
            if from + 1 == to || chain.is_none_or(|chain| patch.len() < download_size(&chain)) {
                let step = Step { from, to, size: patch.len(), hash: blake3::hash(&patch).into() };
                draft.new_files.push(Output::new(draft.channel.folder.join(step.path()), patch));
                line.steps.push(step);
            }
        }
    }
    line.steps.sort_by_key(|step| (step.to, step.from));
    draft.channel.index.lines[number] = line;
    Ok(())
}

/// The versions that some client is offered, from the oldest.
pub(super) fn offered(line: &Line) -> Vec<usize> {
    // The offer changes only at the place where a rollout ends.
    let places = line.versions.iter().map(|version| version.rollout).filter(|&place| place < EVERYONE);
    let mut offered: Vec<usize> = places.chain([0]).map(|place| line.offered_to(place)).collect();
    offered.sort_unstable();
    offered.dedup();
    offered
}

fn step_between(line: &Line, start: Digest, goal: Digest) -> Option<&Step> {
    line.steps.iter().find(|step| (line.build(step.from), line.build(step.to)) == (start, goal))
}

/// A patch that this channel, or the one that it is promoted from, has already.
fn published_patch(draft: &Draft<'_>, start: Digest, goal: Digest) -> Option<Vec<u8>> {
    let find = |channel: &Channel| {
        channel.index.lines.iter().find_map(|line| channel.patch(step_between(line, start, goal)?))
    };
    find(&draft.channel).or_else(|| find(draft.promoted_from.as_ref()?))
}
