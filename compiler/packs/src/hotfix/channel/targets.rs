//! One command may act on a channel for each of a project's targets.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_loader::format::SET_FILE;
use datac_loader::hotfix::format::channel::INDEX_FILE;
use datac_schema::diagnostic::list_of;

use super::folder::{PATCHES, PRIVATE};

const PLACEHOLDER: &str = "{target}";

/// Which of several targets' folders is meant. `None` where paths name one target's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Target(Option<String>);

impl Target {
    /// Those that have a build under `folder`.
    pub(super) fn built_in(folder: &Path, only: &[String]) -> Result<Vec<Self>, Failure> {
        Self::find(folder, &[SET_FILE], only)
    }

    /// Those that have a channel under `folder`, even one that has lost its index.
    pub(super) fn served_in(folder: &Path, only: &[String]) -> Result<Vec<Self>, Failure> {
        Self::find(folder, &[INDEX_FILE, PRIVATE, PATCHES], only)
    }

    /// Where there are none, `folder` is taken for one target's, so that opening it says what is wrong.
    fn find(folder: &Path, marks: &[&str], only: &[String]) -> Result<Vec<Self>, Failure> {
        refuse_stray_placeholder(folder)?;
        let above: PathBuf = folder.iter().take_while(|&part| part != PLACEHOLDER).collect();
        let inside = fs::read_dir(Path::new(".").join(above)).into_iter().flatten().flatten();
        let mut names: Vec<String> = inside
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| {
                let own = Self(Some(name.clone())).folder(folder);
                !folder.join(marks[0]).is_file() && marks.iter().any(|mark| own.join(mark).exists())
            })
            .collect();
        names.sort_unstable();
        if let Some(unknown) = only.iter().find(|&wanted| !names.contains(wanted)) {
            let known = match names.is_empty() {
                true => "it is not a folder of several".to_owned(),
                false => format!("it has {}", list_of(names.iter().map(String::as_str), "and")),
            };
            return Err(Failure::Usage(format!("{} has no target `{unknown}`; {known}", folder.display())));
        }
        names.retain(|name| only.is_empty() || only.contains(name));
        Ok(if names.is_empty() { vec![Self(None)] } else { names.into_iter().map(Some).map(Self).collect() })
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// Its name takes the place of `{target}`, or else goes at the end.
    pub(super) fn folder(&self, shared: &Path) -> PathBuf {
        match self.name() {
            Some(name) if shared.iter().any(|part| part == PLACEHOLDER) => {
                shared.iter().map(|part| if part == PLACEHOLDER { OsStr::new(name) } else { part }).collect()
            }
            Some(name) => shared.join(name),
            None => shared.to_owned(),
        }
    }

    /// Its own part of a path in a bucket, which may have `{target}` even for one channel.
    pub(super) fn key_prefix(&self, shared: &str, name: &str) -> String {
        let own = self.folder(Path::new(shared));
        own.iter().map(|part| part.to_string_lossy().replace(PLACEHOLDER, name) + "/").collect()
    }

    /// A folder beside the targets' may be a backup, or another channel of one target.
    pub(super) fn confirm(&self, folder: &Path, actual: &str) -> Result<(), Failure> {
        if self.name().is_none_or(|name| name == actual) {
            return Ok(());
        }
        Err(Failure::Usage(format!(
            "{} is for the target `{actual}`, and is not named after it; name one channel's folder, or choose targets with --target",
            folder.display()
        )))
    }

    /// What a line about it starts with.
    pub(super) fn label(&self) -> String {
        self.name().map(|name| format!("{name}: ")).unwrap_or_default()
    }

    /// Runs one target's share of a command, and names the target if that fails.
    pub(super) fn attempt<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
        work().map_err(|failure| match failure {
            Failure::Data(message) => Failure::Data(self.label() + &message),
            Failure::Usage(message) => Failure::Usage(self.label() + &message),
            other => other,
        })
    }
}

fn refuse_stray_placeholder(path: &Path) -> Result<(), Failure> {
    if path.iter().any(|part| part != PLACEHOLDER && part.to_string_lossy().contains(PLACEHOLDER)) {
        return Err(Failure::Usage(format!(
            "in {}, `{PLACEHOLDER}` must be a folder's whole name",
            path.display()
        )));
    }
    Ok(())
}

/// Refuses to start channels where one of the other arrangement lies, as no game would look for them.
pub(super) fn refuse_mixing(channels: &Path, targets: &[Target]) -> Result<(), Failure> {
    refuse_stray_placeholder(channels)?;
    let has_several = |path: &Path| Target::served_in(path, &[]).is_ok_and(|found| found[0].name().is_some());
    let (is_for_one, is_pattern) =
        (channels.join(INDEX_FILE).is_file(), channels.iter().any(|part| part == PLACEHOLDER));
    let has_own = has_several(channels);
    let is_for_each = is_pattern || has_own;
    let rearranged: PathBuf = match is_pattern {
        true => channels.iter().filter(|&part| part != PLACEHOLDER).collect(),
        false => channels.with_file_name(PLACEHOLDER).join(channels.file_name().unwrap_or_default()),
    };
    if targets[0].name().is_some() && !has_own && has_several(&rearranged) {
        let (given, found) = (channels.display(), rearranged.display());
        return Err(Failure::Usage(format!("{given} has no channels; did you mean '{found}'?")));
    }
    let fault = match targets {
        [Target(None)] if is_for_each => "has a channel for each target, and the data is one target's",
        [Target(Some(_)), ..] if is_for_one => "is one target's channel, and the data is several targets'",
        _ => return Ok(()),
    };
    Err(Failure::Usage(format!(
        "{} {fault}; name one target's folders, or those above them",
        channels.display()
    )))
}

/// The last part of the path that all the targets share.
pub(super) fn channel_name(channels: &Path) -> Result<String, Failure> {
    let path = std::path::absolute(channels).map_err(Failure::io("find", channels))?;
    let path = if path.ends_with(PLACEHOLDER) { path.with_file_name("") } else { path };
    let name = path.file_name().map(|name| name.to_string_lossy().into_owned());
    Ok(name.unwrap_or_default())
}
