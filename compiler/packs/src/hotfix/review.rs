//! Shows what a hotfix changes, and refuses one that would break shipped games or their saves.

use std::path::Path;

use datac_host::failure::Failure;

use crate::builds::OpenBuild;
use crate::diff::compare;
use crate::log::Log;

const MOST_LISTED: usize = 20;

/// A patch has a part for every chunk and language, so it cannot be made from a device's few.
pub(super) fn open_whole(folder: &Path, log: &mut Log) -> Result<OpenBuild, Failure> {
    let build = OpenBuild::open(folder, log)?;
    let is_present = |digest| build.packs().any(|(entry, _)| entry.digest() == digest);
    if let Some(entry) = build.set().packs().find(|entry| !is_present(entry.digest())) {
        let missing = folder.join(entry.to_string());
        return Err(Failure::Usage(format!(
            "{} is missing; a hotfix is made from whole builds",
            missing.display()
        )));
    }
    Ok(build)
}

/// Games were built for `base`. Players have `current`, which may be the same. Gives the changes, to print.
pub(super) fn review(
    base: &OpenBuild,
    current: &OpenBuild,
    new: &OpenBuild,
    may_remove: bool,
    log: &mut Log,
) -> Result<String, Failure> {
    let (shipped, built) = (base.set(), new.set());
    if (shipped.project(), shipped.target()) != (built.project(), built.target()) {
        return Err(Failure::Data(format!(
            "the base is target `{}` of `{}`, and the new build is target `{}` of `{}`",
            shipped.target(),
            shipped.project(),
            built.target(),
            built.project()
        )));
    }
    let changes = compare(current, new)?;
    let incompatibilities = match current.set().digest() == shipped.digest() {
        true => changes.incompatibilities(),
        false => compare(base, new)?.incompatibilities(),
    };
    if !incompatibilities.is_empty() {
        let (reasons, advice) = (listed(incompatibilities), "ship this change in a game update");
        return Err(Failure::Data(format!("shipped games could not read the new build:{reasons}\n{advice}")));
    }
    let (renames, removed) = (changes.renames(), changes.lost_keys());
    if !renames.is_empty() && !shipped.follows_aliases() {
        return Err(Failure::Data(format!(
            "the shipped game was built before datac had `aliases`, so it could not follow these renames:{}\n\
             keep the old keys, and rename the rows in a game update",
            listed(renames)
        )));
    }
    if !removed.is_empty() {
        let warning = format!("the hotfix removes rows, whose keys saves may hold:{}", listed(removed));
        if !may_remove {
            return Err(Failure::Data(format!("{warning}\nkeep the rows, or pass --allow-removals")));
        }
        log.warn(warning);
    }
    Ok(changes.to_string().trim_end().to_owned())
}

fn listed(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_LISTED {
        let rest = lines.split_off(MOST_LISTED - 1).len();
        lines.push(format!("and {rest} more"));
    }
    lines.iter().flat_map(|line| ["\n  ", line]).collect()
}
