//! A channel's index: the versions of each shipped base, and the patches between them.

use alloc::collections::{BTreeMap, BinaryHeap};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::{Digest, Hex, Reader, Writer};
use crate::hotfix::Error;

pub const INDEX_FILE: &str = "index";
pub const MAX_INDEX_SIZE: usize = 4 << 20;
/// A rollout is in hundredths of a percent.
pub const EVERYONE: u16 = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChannelIndex {
    pub name: String,
    pub project: String,
    pub target: String,
    /// Rises each time that the index is signed.
    pub serial: u64,
    /// In seconds since 1970, like the other times.
    pub signed_at: u64,
    pub expires_at: Option<u64>,
    pub lines: Vec<Line>,
}

/// The versions for games that shipped with one base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// By number. Version 0 is the base, and is always there.
    pub versions: Vec<Version>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version {
    /// The digest of its `packs.set`.
    pub build: Digest,
    pub rollout: u16,
    pub published_at: u64,
}

/// A patch between the data of two versions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub size: usize,
    pub hash: Digest,
}

impl ChannelIndex {
    /// Bytes after the last line are padding.
    pub fn read(body: &[u8]) -> Result<Self, Error> {
        let body = &mut Reader::new(body);
        Ok(Self {
            name: body.text()?.into(),
            project: body.text()?.into(),
            target: body.text()?.into(),
            serial: body.number()?,
            signed_at: body.number()?,
            expires_at: Some(body.number()?).filter(|&time| time != 0),
            lines: body.list(Line::read)?,
        })
    }

    pub fn write(&self, body: &mut Writer) {
        body.text(&self.name).text(&self.project).text(&self.target);
        body.number(self.serial).number(self.signed_at).number(self.expires_at.unwrap_or(0));
        body.list(&self.lines, |body, line| {
            body.list(&line.versions, |body, version| {
                body.raw(&version.build).number(version.rollout.into()).number(version.published_at)
            })
            .list(&line.steps, |body, step| {
                body.size(step.from).size(step.to).size(step.size).raw(&step.hash)
            })
        });
    }

    /// Where a client stands in every rollout of this channel, below [`EVERYONE`].
    pub fn place_of(&self, client: &[u8]) -> u16 {
        let hash = blake3::hash(&Writer::default().text(&self.name).raw(client).0);
        (crate::bytes::u64_at(hash.as_bytes(), 0) % u64::from(EVERYONE)) as u16
    }
}

impl Line {
    fn read(body: &mut Reader<'_>) -> Result<Self, Error> {
        let versions = body.list(|body| {
            let (build, rollout) = (*body.array()?, body.number()?.try_into().map_err(|_| Error::Damaged)?);
            Ok(Version { build, rollout, published_at: body.number()? })
        })?;
        let steps = body.list(|body| {
            Ok(Step { from: body.size()?, to: body.size()?, size: body.size()?, hash: *body.array()? })
        })?;
        if versions.is_empty() || steps.iter().any(|step| step.from.max(step.to) >= versions.len()) {
            return Err(Error::Damaged);
        }
        Ok(Self { versions, steps })
    }

    pub fn base(&self) -> Digest {
        self.build(0)
    }

    pub fn newest(&self) -> usize {
        self.versions.len() - 1
    }

    pub fn build(&self, version: usize) -> Digest {
        self.versions[version].build
    }

    /// The newest version whose rollout has reached this place.
    pub fn offered_to(&self, place: u16) -> usize {
        self.versions.iter().rposition(|version| place < version.rollout).unwrap_or(0)
    }

    /// The smallest download that leads from any of these builds to `goal`.
    pub fn route(&self, starts: &[Digest], goal: Digest) -> Option<Vec<Step>> {
        let mut leaving: BTreeMap<Digest, Vec<usize>> = BTreeMap::new();
        for (number, step) in self.steps.iter().enumerate() {
            leaving.entry(self.build(step.from)).or_default().push(number);
        }
        let mut reached_by = BTreeMap::new();
        let mut queue: BinaryHeap<_> = starts.iter().map(|&start| Reverse((0usize, None, start))).collect();
        while let Some(Reverse((size, last, build))) = queue.pop() {
            reached_by.entry(build).or_insert(last);
            for number in leaving.remove(&build).unwrap_or_default() {
                let step = self.steps[number];
                queue.push(Reverse((size.saturating_add(step.size), Some(number), self.build(step.to))));
            }
        }
        let (mut route, mut build) = (Vec::new(), goal);
        while let Some(number) = *reached_by.get(&build)? {
            route.push(self.steps[number]);
            build = self.build(self.steps[number].from);
        }
        route.reverse();
        Some(route)
    }
}

impl Step {
    /// Where the patch lies in the channel.
    pub fn path(&self) -> String {
        format!("patches/{}.patch", Hex(&self.hash))
    }

    pub fn is(&self, patch: &[u8]) -> bool {
        patch.len() == self.size && blake3::hash(patch) == self.hash
    }
}

pub fn download_size(route: &[Step]) -> usize {
    route.iter().fold(0, |size, step| size.saturating_add(step.size))
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    fn line(builds: &[u8], steps: &[(usize, usize, usize)]) -> Line {
        let version = |&build| Version { build: [build; 32], rollout: EVERYONE, published_at: 0 };
        let step = |&(from, to, size)| Step { from, to, size, hash: [0; 32] };
        Line { versions: builds.iter().map(version).collect(), steps: steps.iter().map(step).collect() }
    }

    #[test]
    fn the_route_is_the_smallest_download() {
        let line =
            line(&[0, 1, 2, 3, 1], &[(0, 1, 10), (1, 2, 10), (2, 3, 10), (0, 3, 25), (1, 3, 21), (3, 4, 5)]);
        let sizes = |starts: &[Digest], goal| {
            line.route(starts, [goal; 32]).map(|route| route.iter().map(|step| step.size).collect::<Vec<_>>())
        };
        assert_eq!(sizes(&[[0; 32]], 3), Some(vec![25]));
        assert_eq!(sizes(&[[0; 32], [1; 32]], 3), Some(vec![10, 10]));
        assert_eq!(sizes(&[[1; 32], [3; 32]], 1), Some(vec![]));
        assert_eq!(sizes(&[[9; 32]], 3), None);
    }

    #[test]
    fn a_rollout_reaches_its_share_of_clients() {
        let index = ChannelIndex { name: "live".into(), ..ChannelIndex::default() };
        let mut line = line(&[0, 1, 2], &[]);
        line.versions[2].rollout = EVERYONE / 10;
        let offers = (0..20_000u32).map(|client| line.offered_to(index.place_of(&client.to_le_bytes())));
        let counts = offers.fold([0; 3], |mut counts, version| {
            counts[version] += 1;
            counts
        });
        assert!(counts[0] == 0 && (1850..2150).contains(&counts[2]), "{counts:?}");
    }
}
