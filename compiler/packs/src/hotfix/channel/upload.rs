//! Sends channels to a bucket: every patch, and only then the indexes that list them.

use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_loader::hotfix::format::channel::{INDEX_FILE, Step};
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
        log.say(format_args!(
            "{label}`{prefix}{INDEX_FILE}` is {when} number {} of `{}`",
            index.serial, index.name
        ));
    }
    Ok(())
}

impl Destination {
    fn check(upload: &Upload, target: &Target, bucket: &mut impl Bucket) -> Result<Self, Failure> {
        let channel = Channel::open(&upload.folder, target)?;
        let prefix = target.key_prefix(&upload.prefix, &channel.index.target);
        let served = bucket.read(&format!("{prefix}{INDEX_FILE}"))?;
        let other = served.as_ref().filter(|served| !upload.overwrites && served.bytes != channel.file);
        if let Some(fault) = other.map_or(Ok(None), |served| conflict(&channel, &served.bytes))? {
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

/// Why the channel is not a later state of the index that is served.
fn conflict(channel: &Channel, served: &[u8]) -> Result<Option<String>, Failure> {
    let Ok((theirs, _)) = read_index(served) else {
        return Ok(Some("is not an index that datac can read".to_owned()));
    };
    let ours = &channel.index;
    Ok(if (&theirs.name, &theirs.project, &theirs.target) != (&ours.name, &ours.project, &ours.target) {
        Some(format!("is that of `{}`, for target `{}` of `{}`", theirs.name, theirs.target, theirs.project))
    } else if theirs.serial > ours.serial {
        Some(format!("is newer: it is number {}, and this one is {}", theirs.serial, ours.serial))
    } else if theirs.serial == ours.serial || !channel.descends_from(theirs.serial, served)? {
        Some("has changes that this one lacks".to_owned())
    } else {
        None
    })
}
