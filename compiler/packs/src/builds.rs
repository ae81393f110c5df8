//! Opens a finished build, or a hotfix store, for the commands that read one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_host::fingerprint::hash_with_digest;
use datac_host::parallel::cores;
use datac_host::write::Output;
use datac_loader::format::{DIGEST_SIZE, SET_FILE};
use datac_loader::hotfix::format::STATE_FILE;
use datac_loader::hotfix::{SetAside, Store};
use datac_loader::{BuildError, Database, Pack, PackEntry, PackSet};

use crate::log::Log;

/// Every pack of one target that is present, each checked against its digest and the set.
pub struct OpenBuild {
    set: Vec<u8>,
    /// In the set's order. A streamed chunk or a language may be absent, as on a device.
    packs: Vec<Option<Vec<u8>>>,
}

impl OpenBuild {
    pub fn open(folder: &Path, log: &mut Log) -> Result<Self, Failure> {
        if folder.join(STATE_FILE).exists() {
            Self::from_store(folder, log)
        } else if folder.is_dir() && !folder.join(SET_FILE).exists() {
            Err(not_a_build(folder))
        } else {
            Self::from_files(&folder.join(SET_FILE), |entry| folder.join(entry.to_string()))
        }
    }

    /// The shipped build that a hotfix store lies over.
    pub fn base_of(store: &Path) -> Option<PathBuf> {
        Store::recorded_base(store).ok()?.map(PathBuf::from)
    }

    fn from_store(folder: &Path, log: &mut Log) -> Result<Self, Failure> {
        let unreadable = || {
            Failure::Data(format!("the store {} is damaged; `datac hotfix pull` mends it", folder.display()))
        };
        let base =
            PathBuf::from(Store::recorded_base(folder).map_err(files_failure)?.ok_or_else(unreadable)?);
        let (store, false) = open_store(folder, &base, log)? else { return Err(unreadable()) };
        let mut paths = HashMap::new();
        for entry in store.set().packs() {
            let path = match store.locate(entry) {
                // Whether the build can do without it is judged below.
                Err(BuildError::Io(path, _)) => path,
                located => located.map_err(files_failure)?,
            };
            paths.insert(entry.digest(), path);
        }
        let path_of = |entry: PackEntry<'_>| paths.get(&entry.digest()).cloned().unwrap_or_default();
        Self::from_files(&store.locate_set().map_err(files_failure)?, path_of)
    }

    /// `path_of` says where each pack of the set lies.
    pub(crate) fn from_files(
        set_path: &Path,
        path_of: impl Fn(PackEntry<'_>) -> PathBuf,
    ) -> Result<Self, Failure> {
        Self::read(set_path, path_of, |path| std::fs::read(path))
    }

    /// A target's folder among files that have not been written.
    pub fn from_outputs(folder: &Path, outputs: &[Output]) -> Result<Self, Failure> {
        Self::read(
            &folder.join(SET_FILE),
            |entry| folder.join(entry.to_string()),
            |path| {
                let output =
                    outputs.iter().find(|output| output.path == path).ok_or(std::io::ErrorKind::NotFound)?;
                Ok(output.bytes())
            },
        )
    }

    fn read(
        set_path: &Path,
        path_of: impl Fn(PackEntry<'_>) -> PathBuf,
        read: impl Fn(&Path) -> std::io::Result<Vec<u8>>,
    ) -> Result<Self, Failure> {
        let at_fault = |path: &Path, error| Failure::Data(format!("{}: {error}", path.display()));
        let set_bytes = read(set_path).map_err(Failure::io("read", set_path))?;
        let set = PackSet::open(&set_bytes).and_then(|set| set.verify().map(|()| set));
        let set = set.map_err(|error| at_fault(set_path, error))?;
        let (mut packs, jobs) = (Vec::new(), cores());
        for entry in set.packs() {
            let path = path_of(entry);
            let is_optional = entry.is_streamed() || entry.locale().is_some();
            let bytes = match read(&path) {
                Err(error) if is_optional && error.kind() == std::io::ErrorKind::NotFound => None,
                read => Some(read.map_err(Failure::io("read", &path))?),
            };
            if let Some(bytes) = &bytes {
                let pack = Pack::open(bytes).and_then(|pack| verify(pack, bytes, jobs).map(|()| pack));
                let is_listed = |pack: Pack<'_>| {
                    (pack.digest() == entry.digest()).then_some(()).ok_or(datac_loader::Error::NotInSet)
                };
                pack.and_then(is_listed).map_err(|error| at_fault(&path, error))?;
            }
            packs.push(bytes);
        }
        Ok(Self { set: set_bytes, packs })
    }

    /// The bytes of the set, and of each pack that is present.
    pub fn into_files(self) -> (Vec<u8>, impl Iterator<Item = Vec<u8>>) {
        (self.set, self.packs.into_iter().flatten())
    }

    pub fn set(&self) -> PackSet<'_> {
        PackSet::open(&self.set).expect("the set was checked when the build was opened")
    }

    /// The packs that are present.
    pub(crate) fn packs(&self) -> impl Iterator<Item = (PackEntry<'_>, &[u8])> {
        self.set().packs().zip(&self.packs).filter_map(|(entry, bytes)| Some((entry, bytes.as_deref()?)))
    }

    /// Every chunk that is present, with text in this language or else in the source language.
    pub fn database(&self, locale: Option<&str>) -> Result<Database<'_>, Failure> {
        let locale = locale.filter(|&locale| Some(locale) != self.set().source_locale());
        if let Some(locale) =
            locale.filter(|&locale| !self.packs().any(|(entry, _)| entry.locale() == Some(locale)))
        {
            let mut known: Vec<&str> = self.packs().filter_map(|(entry, _)| entry.locale()).collect();
            known.sort_unstable();
            known.dedup();
            let hint =
                datac_schema::suggest::hint(locale, known).map_or(String::new(), |hint| format!("; {hint}"));
            return Err(Failure::Usage(format!("the build has no language `{locale}`{hint}")));
        }
        let at_fault = |entry: PackEntry<'_>, error| Failure::Data(format!("{entry}: {error}"));
        let mut wanted =
            self.packs().filter(|(entry, _)| entry.locale().is_none() || entry.locale() == locale);
        let (base, bytes) =
            wanted.next().ok_or_else(|| Failure::Data("the build has no packs".to_owned()))?;
        let mut database = Database::open(bytes).map_err(|error| at_fault(base, error))?;
        for (entry, bytes) in wanted {
            match database.mount(bytes) {
                Ok(()) | Err(datac_loader::Error::NotMounted | datac_loader::Error::NeedsChunk) => {}
                Err(error) => return Err(at_fault(entry, error)),
            }
        }
        Ok(database)
    }
}

/// The loader's own check uses one core, so it runs only to give its error.
fn verify(pack: Pack<'_>, bytes: &[u8], jobs: usize) -> Result<(), datac_loader::Error> {
    let (digest, _) = hash_with_digest(&[&bytes[..bytes.len() - DIGEST_SIZE]], jobs);
    if digest == pack.digest() { Ok(()) } else { pack.verify() }
}

/// The store, and whether it is damaged.
pub(crate) fn open_store(folder: &Path, base: &Path, log: &mut Log) -> Result<(Store, bool), Failure> {
    let store = Store::open(folder, base).map_err(files_failure)?;
    let has_new_base = matches!(store.set_aside(), Some(SetAside::BaseChanged));
    if has_new_base {
        log.note("the base has changed, so the store's hotfixes are set aside");
    }
    let is_damaged = store.set_aside().is_some() && !has_new_base;
    Ok((store, is_damaged))
}

pub(crate) fn files_failure(error: BuildError) -> Failure {
    match error {
        BuildError::Io(path, source) => Failure::Io { action: "read", path, source },
        BuildError::Write(path, source) => Failure::Io { action: "write", path, source },
        _ => Failure::Data(error.to_string()),
    }
}

fn not_a_build(folder: &Path) -> Failure {
    let inside = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let hint = match inside.filter(|path| path.join(SET_FILE).exists()).min() {
        Some(target) => format!("name one target's folder, such as {}", target.display()),
        None => "run `datac build` first".to_owned(),
    };
    Failure::Usage(format!("{} is not a build, as it has no {SET_FILE}; {hint}", folder.display()))
}
