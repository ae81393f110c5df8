//! Sends channels to a bucket: every patch, and only then the indexes that list them.

use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_loader::hotfix::format::channel::{ChannelIndex, INDEX_FILE, Line, Step};
use datac_schema::diagnostic::count_of;

use super::folder::{Channel, read_index};
use super::targets::Target;
use crate::log::Log;

const FOR_EVER: &str = "public, max-age=31536000, immutable";
const FOR_A_MINUTE: &str = "public, max-age=60";

/// An object store, whose keys have `/` between their parts.
pub trait Bucket {
    fn size(&mut self, key: &str) -> Result<Option<usize>, Failure>;

    fn read(&mut self, key: &str) -> Result<Option<Object>, Failure>;

    fn write(&mut self, key: &str, bytes: &[u8], cache_control: &str) -> Result<(), Failure>;

    /// Fails unless the key still holds `seen`, or still holds nothing.
    fn swap(
        &mut self,
        key: &str,
        seen: Option<&Object>,
        bytes: &[u8],
        cache_control: &str,
    ) -> Result<(), Failure>;
}

pub struct Object {
    pub bytes: Vec<u8>,
    pub tag: Option<String>,
}

pub struct Upload {
    pub folder: PathBuf,
    /// Where there are several: just these. By default, all.
    pub targets: Vec<String>,
    /// Where in the bucket the folder goes.
    pub prefix: String,
    /// Trusts nothing that the bucket has.
    pub overwrites: bool,
}

struct Destination {
    target: Target,
    channel: Channel,
    /// Empty, or ends with `/`.
    prefix: String,
    served: Option<Object>,
}

pub fn upload(upload: &Upload, bucket: &mut impl Bucket, log: &mut Log) -> Result<(), Failure> {
    let mut destinations = Vec::new();
    for target in Target::served_in(&upload.folder, &upload.targets)? {
        destinations.push(target.attempt(|| Destination::check(upload, &target, bucket))?);
    }
    for to in &destinations {
        let mut sent = 0;
        for step in to.steps() {
            let key = format!("{}{}", to.prefix, step.path());
            if upload.overwrites || bucket.size(&key)? != Some(step.size) {
                bucket.write(&key, &to.patch(step)?, FOR_EVER)?;
                sent += 1;
            }
        }
        log.say(format_args!("{}sent {}", to.target.label(), count_of(sent, "patch file")));
    }
    for Destination { target, channel, prefix, served } in &destinations {
        let is_current = served.as_ref().is_some_and(|served| served.bytes == channel.file);
        if upload.overwrites || !is_current {
            let key = format!("{prefix}{INDEX_FILE}");
            target.attempt(|| bucket.swap(&key, served.as_ref(), &channel.file, FOR_A_MINUTE))?;
        }
        let (label, index, when) =
            (target.label(), &channel.index, if is_current { "already" } else { "now" });
        log.say(format_args!("{label}the bucket {when} has index {} of `{}`", index.serial, index.name));
    }
    Ok(())
}

impl Destination {
    fn check(upload: &Upload, target: &Target, bucket: &mut impl Bucket) -> Result<Self, Failure> {
        let (channel, prefix) =
            (Channel::open(&target.folder(&upload.folder))?, target.folder(Path::new(&upload.prefix)));
        let prefix: String = prefix.iter().map(|part| format!("{}/", part.display())).collect();
        let served = bucket.read(&format!("{prefix}{INDEX_FILE}"))?;
        let other = served.as_ref().filter(|served| !upload.overwrites && served.bytes != channel.file);
        if let Some(fault) = other.and_then(|served| conflict(&channel.index, &served.bytes)) {
            return Err(Failure::Data(format!(
                "the bucket's `{prefix}{INDEX_FILE}` {fault}, so nothing was sent; publish from the copy of the channel that it came from, or if that was a thief's, pass --overwrite"
            )));
        }
        let to = Self { target: target.clone(), channel, prefix, served };
        to.steps().try_for_each(|step| to.patch(step).map(drop))?;
        Ok(to)
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.channel.index.lines.iter().flat_map(|line| &line.steps)
    }

    fn patch(&self, step: &Step) -> Result<Vec<u8>, Failure> {
        let path = self.channel.folder.join(step.path());
        self.channel.patch(step).ok_or_else(|| {
            Failure::Data(format!("{} is missing or damaged; publish the newest build again", path.display()))
        })
    }
}

/// Why `ours` is not a later state of the index that is served.
fn conflict(ours: &ChannelIndex, served: &[u8]) -> Option<String> {
    let Ok((theirs, _)) = read_index(served) else {
        return Some("is not an index that datac can read".to_owned());
    };
    let has_forked = |served: &Line| {
        ours.lines.iter().filter(|line| line.base() == served.base()).any(|line| {
            served.newest() > line.newest()
                || (0..=served.newest()).any(|at| served.build(at) != line.build(at))
        })
    };
    if (&theirs.name, &theirs.project, &theirs.target) != (&ours.name, &ours.project, &ours.target) {
        Some(format!("is that of `{}`, for target `{}` of `{}`", theirs.name, theirs.target, theirs.project))
    } else if theirs.serial > ours.serial {
        Some(format!("is newer: it is number {}, and this one is {}", theirs.serial, ours.serial))
    } else if theirs.serial == ours.serial || theirs.lines.iter().any(has_forked) {
        Some("has changes that this one lacks".to_owned())
    } else {
        None
    }
}
