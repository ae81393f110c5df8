//! Compares two builds' lists of packs: the project, the chunks and the languages.

use std::collections::BTreeSet;

use datac_loader::{Database, PackEntry, PackSet};

use super::changes::{StructureChange, Subject};
use super::{Pair, by_id};
use crate::builds::OpenBuild;

pub(super) fn compare(old: PackSet<'_>, new: PackSet<'_>) -> Vec<StructureChange> {
    let mut found = Vec::new();
    let renamed = Subject("project", new.project()).renamed(old.project(), new.project());
    found.extend(renamed.map(|change| change.noting("a game takes only its own project's packs").breaking()));
    if old.target() != new.target() {
        found.push(Subject("target", new.target()).changed(&format!("is compared with `{}`", old.target())));
    }
    for pair in by_id(chunks(old), chunks(new), PackEntry::chunk) {
        match pair {
            Pair::Added(entry) => found.push(Subject("chunk", entry.chunk()).added()),
            Pair::Removed(entry) => found.push(
                Subject("chunk", entry.chunk())
                    .removed()
                    .noting("a game built before may mount it by name")
                    .breaking(),
            ),
            Pair::Both(old, new) if old.is_streamed() && !new.is_streamed() => {
                let change = Subject("chunk", new.chunk()).changed("is now installed first");
                found.push(change.noting("a device may not have it").breaking());
            }
            Pair::Both(old, new) if new.is_streamed() && !old.is_streamed() => {
                found.push(Subject("chunk", new.chunk()).changed("is now streamed"));
            }
            Pair::Both(..) => {}
        }
    }
    let all_locales = |set| locales(set).into_iter().chain(set.source_locale());
    for pair in by_id(all_locales(old), all_locales(new), |locale| locale) {
        match pair {
            Pair::Added(locale) => found.push(Subject("language", locale).added()),
            Pair::Removed(locale) => found
                .push(Subject("language", locale).removed().noting("a player may have chosen it").breaking()),
            Pair::Both(_, locale) if Some(locale) == new.source_locale() && locales(old).contains(locale) => {
                found.push(Subject("language", locale).changed("is now the source language"));
            }
            Pair::Both(..) => {}
        }
    }
    found
}

fn chunks(set: PackSet<'_>) -> impl Iterator<Item = PackEntry<'_>> {
    set.packs().filter(|entry| entry.locale().is_none())
}

/// The languages that have translations. The source language's packs are empty.
pub(super) fn locales(set: PackSet<'_>) -> BTreeSet<&str> {
    set.packs().filter_map(PackEntry::locale).filter(|&locale| Some(locale) != set.source_locale()).collect()
}

/// Streamed chunks that have not arrived in one build or the other. Their rows are not gone.
pub(super) fn absent_chunks<'a>(builds: [(&'a OpenBuild, &Database<'_>); 2]) -> BTreeSet<&'a str> {
    let absent = builds.into_iter().flat_map(|(build, database)| {
        chunks(build.set()).map(PackEntry::chunk).filter(move |chunk| !database.is_mounted(chunk))
    });
    absent.collect()
}
