//! A channel's folder: its signed index, its patches, and the builds that are kept to make more.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files_durably};
use datac_loader::PackSet;
use datac_loader::hotfix::format::channel::{
    ChannelIndex, EVERYONE, INDEX_FILE, Line, MAX_INDEX_SIZE, Step, Version,
};
use datac_loader::hotfix::format::{Digest, Hex, INDEX_MAGIC, Signed};
use datac_loader::hotfix::{Error, PublicKey};

use super::Publication;
use super::targets::{Target, channel_name};
use crate::builds::OpenBuild;
use crate::hotfix::keys::Signer;
use crate::hotfix::units::Lifetime;
use crate::log::Log;

/// What games never ask for, and so need not be served.
pub(super) const PRIVATE: &str = "private";
pub(super) const PATCHES: &str = "patches";
/// In `private`: a line for each index that this copy of the channel has replaced, with its serial and its hash.
const HISTORY: &str = "history";
/// The extension of the last index that listed a base.
const RETIRED: &str = "retired";
/// Any this many indexes in a row differ in size. nginx's `ETag` is a file's size and its time in whole
/// seconds, so two quick publishes would otherwise look the same to it.
const DISTINCT_SIZES: usize = 32;

pub(super) struct Channel {
    pub(super) folder: PathBuf,
    pub(super) index: ChannelIndex,
    pub(super) signers: Vec<PublicKey>,
    /// The index as it was read.
    pub(super) file: Vec<u8>,
}

/// A channel that is being changed. Games see nothing of it until it is signed.
pub(super) struct Draft<'k> {
    pub(super) channel: Channel,
    pub(super) target: Target,
    pub(super) signer: &'k Signer,
    /// A channel whose patches are taken as they are.
    pub(super) promoted_from: Option<Channel>,
    /// What must be in place before the index is.
    pub(super) new_files: Vec<Output>,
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

/// The signatures show that the index is whole. Whose they are is for the caller to judge.
pub(super) fn read_index(file: &[u8]) -> Result<(ChannelIndex, Vec<PublicKey>), Error> {
    let signed = Signed::open(file, INDEX_MAGIC)?;
    let signers: Vec<PublicKey> = signed.signers().collect();
    signed.verify(&signers)?;
    Ok((ChannelIndex::read(signed.body)?, signers))
}

fn history_line(serial: u64, file: &[u8]) -> String {
    format!("{serial} {}\n", Hex(blake3::hash(file).as_bytes()))
}

impl Channel {
    pub(super) fn open(shared: &Path, target: &Target) -> Result<Self, Failure> {
        let folder = &target.folder(shared);
        match Self::read(folder, &folder.join(INDEX_FILE)) {
            Err(Failure::Io { source, .. }) if source.kind() == io::ErrorKind::NotFound => {
                let advice = match folder.join(PATCHES).exists() {
                    true => "restore it from the host",
                    false => "`datac hotfix publish` starts one",
                };
                let folder = folder.display();
                Err(Failure::Usage(format!(
                    "{folder} is not a channel, as it has no `{INDEX_FILE}`; {advice}"
                )))
            }
            read => read.and_then(|channel| target.confirm(folder, &channel.index.target).map(|()| channel)),
        }
    }

    fn read(folder: &Path, path: &Path) -> Result<Self, Failure> {
        let file = fs::read(path).map_err(Failure::io("read", path))?;
        let (index, signers) =
            read_index(&file).map_err(|error| Failure::Data(format!("{}: {error}", path.display())))?;
        Ok(Self { folder: folder.to_owned(), index, signers, file })
    }

    fn history(&self) -> Result<String, Failure> {
        let path = self.folder.join(PRIVATE).join(HISTORY);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            read => read.map_err(Failure::io("read", &path)),
        }
    }

    /// Whether an index with a lower serial was signed in this copy. Before the history starts, any may have been.
    pub(super) fn descends_from(&self, serial: u64, file: &[u8]) -> Result<bool, Failure> {
        let (history, start, wanted) = (self.history()?, format!("{serial} "), history_line(serial, file));
        let mut own = history.lines().filter(|line| line.starts_with(&start)).peekable();
        Ok(own.peek().is_none() || own.any(|line| line == wanted.trim_end()))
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
    pub(super) fn choose_line(
        &self,
        target: &Target,
        base: Option<&Path>,
        log: &mut Log,
    ) -> Result<usize, Failure> {
        let wanted = match base {
            Some(folder) if target.folder(folder).exists() => {
                Hex(&OpenBuild::open(&target.folder(folder), log)?.set().digest()).to_string()
            }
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
            _ if target.name().is_some() => {
                format!("`{name}` serves several bases; give --base the folder with one release's builds")
            }
            _ => format!("`{name}` serves several bases; choose one with --base: {known}"),
        }))
    }
}

impl<'k> Draft<'k> {
    pub(super) fn open(to: &mut Publication, target: &Target, signer: &'k Signer) -> Result<Self, Failure> {
        let folder = target.folder(&to.folder);
        let lock = folder.join(INDEX_FILE).exists().then(|| lock(&folder)).transpose()?;
        let channel = Channel::open(&to.folder, target)?;
        channel.note_new_signers(&signer.public_keys(), &mut to.log);
        Ok(Self { lock, ..Self::new(channel, target, signer) })
    }

    fn new(channel: Channel, target: &Target, signer: &'k Signer) -> Self {
        Self {
            channel,
            target: target.clone(),
            signer,
            promoted_from: None,
            new_files: Vec::new(),
            lock: None,
        }
    }

    pub(super) fn open_or_start(
        to: &mut Publication,
        place: &Target,
        signer: &'k Signer,
        base: PackSet<'_>,
    ) -> Result<Self, Failure> {
        let (project, target, folder) =
            (base.project().to_owned(), base.target().to_owned(), place.folder(&to.folder));
        place.confirm(Path::new("the build"), &target)?;
        if !folder.join(INDEX_FILE).exists() {
            // Numbering would start again, and every game would refuse the index as an old one.
            if fs::read_dir(folder.join(PATCHES)).is_ok_and(|mut patches| patches.next().is_some()) {
                return Err(Failure::Usage(format!(
                    "{} has patches but no `{INDEX_FILE}`; restore it from the host, or empty the folder if no game has seen it",
                    folder.display()
                )));
            }
            let name = to.name.clone().map_or_else(|| channel_name(&to.folder), Ok)?;
            if name.is_empty() {
                return Err(Failure::Usage("the channel needs a --name".to_owned()));
            }
            let index = ChannelIndex { name, project, target, ..ChannelIndex::default() };
            return Ok(Self::new(
                Channel { folder, index, signers: Vec::new(), file: Vec::new() },
                place,
                signer,
            ));
        }
        let draft = Self::open(to, place, signer)?;
        let index = &draft.channel.index;
        if to.name.as_ref().is_some_and(|name| *name != index.name) {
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
    pub(super) fn line_for(&mut self, base: &OpenBuild, log: &mut Log) -> Result<usize, Failure> {
        let build = base.set().digest();
        if let Some(number) = self.channel.index.lines.iter().position(|line| line.base() == build) {
            return Ok(number);
        }
        if !self.channel.index.lines.is_empty() {
            log.note(format_args!(
                "{}the base {} is new to this channel, so only games that shipped with it get this",
                self.target.label(),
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

    pub(super) fn line(&self, number: usize) -> &Line {
        &self.channel.index.lines[number]
    }

    pub(super) fn retire(&mut self, base: &Path, log: &mut Log) -> Result<(), Failure> {
        let line = self.channel.choose_line(&self.target, Some(base), log)?;
        let base = self.channel.index.lines.remove(line).base();
        self.new_files.push(Output::new(self.channel.private(base, RETIRED), self.channel.file.clone()));
        Ok(())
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

    /// The next index. It is not yet written.
    pub(super) fn sign(&mut self, lifetime: Option<Lifetime>) -> Result<Output, Failure> {
        if !self.channel.file.is_empty() {
            let history =
                self.channel.history()? + &history_line(self.channel.index.serial, &self.channel.file);
            self.new_files.push(Output::new(self.channel.folder.join(PRIVATE).join(HISTORY), history));
        }
        let index = &mut self.channel.index;
        let as_before =
            index.expires_at.map(|expiry| Duration::from_secs(expiry.saturating_sub(index.signed_at)));
        (index.serial, index.signed_at) = (index.serial.saturating_add(1), now());
        let lifetime = lifetime.map_or(as_before, |lifetime| lifetime.0);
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
        Ok(Output::new(self.channel.folder.join(INDEX_FILE), file))
    }
}

fn lock(folder: &Path) -> Result<File, Failure> {
    let (private, path) = (folder.join(PRIVATE), folder.join(PRIVATE).join("lock"));
    fs::create_dir_all(&private).map_err(Failure::io("create", &private))?;
    // Windows locks no file that is open for appending alone.
    let file = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(&path)
        .map_err(Failure::io("create", &path))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(busy(folder)),
        Err(TryLockError::Error(error))
            if cfg!(windows) && error.kind() != std::io::ErrorKind::Unsupported =>
        {
            Err(Failure::io("lock", &path)(error))
        }
        // Some network drives have no locks, which Unix has several errors for.
        _ => Ok(file),
    }
}

fn busy(folder: &Path) -> Failure {
    Failure::Usage(format!("another datac is publishing on {}; try again when it is done", folder.display()))
}
