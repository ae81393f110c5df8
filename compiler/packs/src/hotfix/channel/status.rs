//! Tells what a channel offers.

use std::io::Write;
use std::path::Path;

use datac_host::failure::Failure;
use datac_loader::hotfix::format::channel::{ChannelIndex, Line, download_size};

use super::folder::{Channel, now, short_id};
use super::graph::offered;
use super::targets::Target;
use crate::hotfix::units::{percent, roughly};

/// Goes on past a damaged channel, and fails with the first.
pub fn status(folder: &Path, only: &[String], out: &mut impl Write) -> Result<(), Failure> {
    let mut outcome = Ok(());
    for (target, position) in Target::served_in(folder, only)?.iter().zip(0..) {
        write!(out, "{}", if position > 0 { "\n" } else { "" })?;
        outcome = outcome.and(target.attempt(|| describe(&Channel::open(folder, target)?, out)));
    }
    outcome
}

fn describe(channel: &Channel, out: &mut impl Write) -> Result<(), Failure> {
    let index = &channel.index;
    let ago = |time| roughly(now().saturating_sub(time));
    writeln!(out, "channel `{}`, for target `{}` of `{}`", index.name, index.target, index.project)?;
    writeln!(out, "index {} was signed {} ago, and {}", index.serial, ago(index.signed_at), expiry(index))?;
    channel.signers.iter().try_for_each(|key| writeln!(out, "signed by {key}"))?;

    let mut lost = Vec::new();
    for line in &index.lines {
        writeln!(out, "\nbase {}", short_id(&line.base()))?;
        let offered = offered(line);
        for (number, version) in line.versions.iter().enumerate() {
            let mut facts = vec![match number {
                0 => "shipped".to_owned(),
                _ => format!(
                    "published {} ago, rollout {}",
                    ago(version.published_at),
                    percent(version.rollout)
                ),
            }];
            let first = (0..number).find(|&earlier| line.build(earlier) == version.build);
            facts.extend(first.map(|first| format!("the data of version {first}")));
            facts.extend(offered.contains(&number).then(|| "on offer".to_owned()));
            writeln!(out, "  version {number}  {}  {}", short_id(&version.build), facts.join(", "))?;
            for step in line.steps.iter().filter(|step| step.to == number) {
                writeln!(out, "    {} -> {}  {:>9} bytes  {}", step.from, step.to, step.size, step.path())?;
                lost.extend(channel.patch(step).is_none().then(|| step.path()));
            }
        }
    }
    match lost.is_empty() {
        true => Ok(()),
        false => {
            Err(Failure::Data(format!("these patches are missing or damaged:\n  {}", lost.join("\n  "))))
        }
    }
}

pub(super) fn expiry(index: &ChannelIndex) -> String {
    match index.expires_at {
        None => "never expires".to_owned(),
        Some(time) if time > now() => format!("expires in {}", roughly(time - now())),
        Some(time) => format!("expired {} ago", roughly(now() - time)),
    }
}

/// What clients download to reach the newest version, as the end of a sentence.
pub(super) fn downloads(line: &Line) -> String {
    let goal = line.build(line.newest());
    let routes = (0..line.newest()).filter_map(|from| line.route(&[line.base(), line.build(from)], goal));
    match routes.map(|route| download_size(&route)).max() {
        Some(most) if most > 0 => format!(", who download at most {most} bytes"),
        _ => String::new(),
    }
}
