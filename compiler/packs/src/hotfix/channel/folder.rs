//! A channel's folder: its signed index, its patches, and the builds that are kept to make more.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files_durably};
use datac_loader::PackSet;
use datac_loader::hotfix::PublicKey;
use datac_loader::hotfix::format::channel::{
    ChannelIndex, EVERYONE, INDEX_FILE, Line, MAX_INDEX_SIZE, Step, Version,
};
use datac_loader::hotfix::format::{Digest, Hex, INDEX_MAGIC, Signed};

use super::Publication;
use crate::builds::OpenBuild;
use crate::hotfix::keys::Signer;
use crate::log::Log;

/// What games never ask for, and so need not be served.
const PRIVATE: &str = "private";
/// The extension of the last index that listed a base.
const RETIRED: &str = "retired";
/// Any this many indexes in a row differ in size. nginx's `ETag` is a file's size and its time in whole
/// seconds, so two quick publishes would otherwise look the same to it.
const DISTINCT_SIZES: usize = 32;

pub(super) struct Channel {
    pub(super) folder: PathBuf,
    pub(super) index: ChannelIndex,
    pub(super) signers: Vec<PublicKey>,
}

/// A channel that is being changed. Games see nothing of it until it is signed.
pub(super) struct Draft {
    pub(super) channel: Channel,
    pub(super) signer: Signer,
    /// A channel whose patches are taken as they are.
    pub(super) promoted_from: Option<Channel>,
    pub(super) new_patches: Vec<Output>,
    pub(super) to: Publication,
    /// A new channel has none until it has a folder, so that a refused first publish leaves nothing.
    lock: Option<File>,
}

pub(super) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

/// How a build is named to people.
pub(super) fn short_id(digest: &Digest) -> Hex<'_> {
    Hex(&digest[..6])
}

impl Channel {
    pub(super) fn open(folder: &Path) -> Result<Self, Failure> {
        match Self::read(folder, &folder.join(INDEX_FILE)) {
            Err(Failure::Io { source, .. }) if source.kind() == io::ErrorKind::NotFound => {
                Err(Failure::Usage(format!(
                    "{} is not a channel, as it has no `{INDEX_FILE}`; `datac hotfix publish` starts one",
                    folder.display()
                )))
            }
            read => read,
        }
    }

    /// The signatures show that the index is whole. Whose they are is for the caller to judge.
    fn read(folder: &Path, path: &Path) -> Result<Self, Failure> {
        let bytes = fs::read(path).map_err(Failure::io("read", path))?;
        let channel = Signed::open(&bytes, INDEX_MAGIC).and_then(|signed| {
            let signers: Vec<PublicKey> = signed.signers().collect();
            signed.verify(&signers)?;
            Ok(Self { folder: folder.to_owned(), index: ChannelIndex::read(signed.body)?, signers })
        });
        channel.map_err(|error| Failure::Data(format!("{}: {error}", path.display())))
    }

    /// Only a game knows how its keys rank, so a change of them cannot be refused here.
    fn note_new_signers(&self, signers: &[PublicKey], log: &mut Log) {
        for dropped in self.signers.iter().filter(|key| !signers.contains(key)) {
            log.note(format_args!(
                "another key signed the index, {dropped}; all that it lists is now signed with yours, and games that rank that key above yours will refuse it"
            ));
        }
        let is_dropped_base = |file: fs::DirEntry| {
            let is_served = |line: &Line| self.private(line.base(), RETIRED) == file.path();
            file.path().extension() == Some(RETIRED.as_ref()) && !self.index.lines.iter().any(is_served)
        };
        let mut kept = fs::read_dir(self.folder.join(PRIVATE)).into_iter().flatten().flatten();
        if signers.iter().any(|key| !self.signers.contains(key)) && kept.any(is_dropped_base) {
            log.note(
                "under a higher key, games on a retired base go back to their shipped data, unless you publish for it again",
            );
        }
    }

    fn private(&self, digest: Digest, extension: &str) -> PathBuf {
        self.folder.join(PRIVATE).join(format!("{}.{extension}", Hex(&digest)))
    }

    pub(super) fn kept_build(&self, digest: Digest) -> Result<OpenBuild, Failure> {
        let set = self.private(digest, "set");
        let lost = || {
            let folder = self.folder.join(PRIVATE);
            let (folder, id) = (folder.display(), short_id(&digest));
            Failure::Usage(format!(
                "{folder} lacks the build {id}, which new patches are made from; restore that folder"
            ))
        };
        if !set.exists() {
            return Err(lost());
        }
        let build = OpenBuild::from_files(&set, |entry| self.private(entry.digest(), "pack"))?;
        let is_whole = build.set().digest() == digest && build.packs().count() == build.set().packs().len();
        if is_whole { Ok(build) } else { Err(lost()) }
    }

    /// The patch, if its file is there and whole.
    pub(super) fn patch(&self, step: &Step) -> Option<Vec<u8>> {
        fs::read(self.folder.join(step.path())).ok().filter(|patch| step.is(patch))
    }

    /// `base` is a build's folder, or the start of its digest.
    pub(super) fn choose_line(&self, base: Option<&Path>, log: &mut Log) -> Result<usize, Failure> {
        let wanted = match base {
            Some(folder) if folder.exists() => Hex(&OpenBuild::open(folder, log)?.set().digest()).to_string(),
            _ => base.map(|id| id.to_string_lossy().into_owned()).unwrap_or_default(),
        };
        let ids: Vec<String> = self.index.lines.iter().map(|line| Hex(&line.base()).to_string()).collect();
        let found: Vec<usize> = (0..ids.len()).filter(|&number| ids[number].starts_with(&wanted)).collect();
        let known: Vec<String> =
            self.index.lines.iter().map(|line| short_id(&line.base()).to_string()).collect();
        let (name, known) = (&self.index.name, known.join(", "));
        Err(Failure::Usage(match (&found[..], base) {
            (&[number], _) => return Ok(number),
            _ if ids.is_empty() => format!("`{name}` serves no base"),
            ([], Some(base)) => {
                format!("{} is not a base that `{name}` serves; those are {known}", base.display())
            }
            _ => format!("`{name}` serves several bases; choose one with --base: {known}"),
        }))
    }
}

impl Draft {
    pub(super) fn open(mut to: Publication) -> Result<Self, Failure> {
        let signer = Signer::read(&to.keys)?;
        let lock = to.folder.join(INDEX_FILE).exists().then(|| lock(&to.folder)).transpose()?;
        let channel = Channel::open(&to.folder)?;
        channel.note_new_signers(&signer.public_keys(), &mut to.log);
        Ok(Self { lock, ..Self::new(channel, signer, to) })
    }

    fn new(channel: Channel, signer: Signer, to: Publication) -> Self {
        Self { channel, signer, promoted_from: None, new_patches: Vec::new(), to, lock: None }
    }

    pub(super) fn open_or_start(to: Publication, base: PackSet<'_>) -> Result<Self, Failure> {
        let (project, target) = (base.project().to_owned(), base.target().to_owned());
        if !to.folder.join(INDEX_FILE).exists() {
            // Numbering would start again, and every game would refuse the index as an old one.
            if fs::read_dir(to.folder.join("patches")).is_ok_and(|mut patches| patches.next().is_some()) {
                return Err(Failure::Usage(format!(
                    "{} has patches but no `{INDEX_FILE}`; restore it from the host, or empty the folder if no game has seen it",
                    to.folder.display()
                )));
            }
            let folder = std::path::absolute(&to.folder).map_err(Failure::io("find", &to.folder))?;
            let name = to.name.clone().or(folder.file_name().map(|name| name.to_string_lossy().into_owned()));
            let name = name.filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| Failure::Usage("the channel needs a --name".to_owned()))?;
            let index = ChannelIndex { name, project, target, ..ChannelIndex::default() };
            let channel = Channel { folder: to.folder.clone(), index, signers: Vec::new() };
            return Ok(Self::new(channel, Signer::read(&to.keys)?, to));
        }
        let draft = Self::open(to)?;
        let index = &draft.channel.index;
        if draft.to.name.as_ref().is_some_and(|name| *name != index.name) {
            return Err(Failure::Usage(format!(
                "the channel is named `{}`, and games have pinned that",
                index.name
            )));
        }
        if (&project, &target) != (&index.project, &index.target) {
            return Err(Failure::Data(format!(
                "`{}` serves target `{}` of `{}`, and this is target `{target}` of `{project}`; each target has its own channel",
                index.name, index.target, index.project
            )));
        }
        Ok(draft)
    }

    /// Adds a line for a base that has none. A retired base goes on from its last number, since games
    /// refuse a lower one.
    pub(super) fn line_for(&mut self, base: &OpenBuild) -> Result<usize, Failure> {
        let build = base.set().digest();
        if let Some(number) = self.channel.index.lines.iter().position(|line| line.base() == build) {
            return Ok(number);
        }
        if !self.channel.index.lines.is_empty() {
            self.to.log.note(format_args!(
                "the base {} is new to this channel, so only games that shipped with it get this",
                short_id(&build)
            ));
        }
        let retired = self.channel.private(build, RETIRED);
        let retired = retired.exists().then(|| Channel::read(&self.channel.folder, &retired)).transpose()?;
        let line =
            retired.and_then(|retired| retired.index.lines.into_iter().find(|line| line.base() == build));
        let versions = vec![Version { build, rollout: EVERYONE, published_at: now() }];
        self.channel.index.lines.push(line.unwrap_or(Line { versions, steps: Vec::new() }));
        Ok(self.channel.index.lines.len() - 1)
    }

    pub(super) fn add_version(&mut self, line: usize, build: Digest, rollout: u16) {
        self.channel.index.lines[line].versions.push(Version { build, rollout, published_at: now() });
    }

    pub(super) fn retire(&mut self, base: &Path) -> Result<(), Failure> {
        let line = self.channel.choose_line(Some(base), &mut self.to.log)?;
        let base = self.channel.index.lines.remove(line).base();
        let path = self.channel.folder.join(INDEX_FILE);
        let index = fs::read(&path).map_err(Failure::io("read", &path))?;
        replace_files_durably(&[Output::new(self.channel.private(base, RETIRED), index)])
    }

    pub(super) fn keep(&mut self, builds: &[&OpenBuild]) -> Result<(), Failure> {
        if self.lock.is_none() {
            self.lock = Some(lock(&self.channel.folder)?);
            if self.channel.folder.join(INDEX_FILE).exists() {
                return Err(busy(&self.channel.folder));
            }
        }
        for build in builds {
            let packs = build
                .packs()
                .map(|(entry, pack)| Output::new(self.channel.private(entry.digest(), "pack"), pack));
            let set = Output::new(self.channel.private(build.set().digest(), "set"), build.set().bytes());
            replace_files_durably(&packs.chain([set]).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// Writes the new patches, and last of all the index that lists them.
    pub(super) fn sign(&mut self) -> Result<(), Failure> {
        let index = &mut self.channel.index;
        let as_before =
            index.expires_at.map(|expiry| Duration::from_secs(expiry.saturating_sub(index.signed_at)));
        (index.serial, index.signed_at) = (index.serial.saturating_add(1), now());
        let lifetime = self.to.lifetime.map_or(as_before, |lifetime| lifetime.0);
        index.expires_at = lifetime.map(|lifetime| index.signed_at.saturating_add(lifetime.as_secs()));

        let mut file = self.signer.begin(INDEX_MAGIC);
        index.write(&mut file);
        while (file.0.len() + self.signer.signatures_size()) % DISTINCT_SIZES
            != index.serial as usize % DISTINCT_SIZES
        {
            file.raw(&[0]);
        }
        let file = self.signer.sign(file);
        if file.len() > MAX_INDEX_SIZE {
            let advice = "drop old bases with `datac hotfix retire`";
            return Err(Failure::Usage(format!("the index would be larger than games accept; {advice}")));
        }
        self.new_patches.push(Output::new(self.channel.folder.join(INDEX_FILE), file));
        replace_files_durably(&self.new_patches)
    }
}

fn lock(folder: &Path) -> Result<File, Failure> {
    let (private, path) = (folder.join(PRIVATE), folder.join(PRIVATE).join("lock"));
    fs::create_dir_all(&private).map_err(Failure::io("create", &private))?;
    let file = File::options().append(true).create(true).open(&path).map_err(Failure::io("create", &path))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(busy(folder)),
        // Some network drives have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

fn busy(folder: &Path) -> Failure {
    Failure::Usage(format!("another datac is publishing on {}; try again when it is done", folder.display()))
}
