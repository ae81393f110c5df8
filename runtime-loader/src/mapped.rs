//! A build's folder, mapped into memory.

use std::fs::File;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::string::{String, ToString};
use std::sync::Arc;
use std::vec::Vec;
use std::{fmt, io};

use memmap2::Mmap;

use crate::format::{BASE_CHUNK, SET_FILE};
use crate::{Database, Error, Pack, PackEntry, PackSet};

/// One target's output folder, with some of its packs mapped.
///
/// datac replaces files by renaming, so what is mapped stays as it was while a new build lands. Open the
/// folder again to see the new one. Do not let another program write into a mapped file.
pub struct Build {
    files: Arc<dyn PackFiles>,
    set: Vec<u8>,
    locale: Option<String>,
    /// In an order that they can be mounted in.
    chunks: Vec<MappedChunk>,
}

struct MappedChunk {
    name: String,
    data: Mmap,
    language: Option<Mmap>,
}

/// Where a build's files lie: in its folder, or partly in a hotfix store.
pub(crate) trait PackFiles: Send + Sync + RefUnwindSafe {
    fn build_folder(&self) -> &Path;

    fn locate(&self, entry: PackEntry<'_>) -> Result<PathBuf, BuildError> {
        let (folder, name) = (self.build_folder(), entry.file_name());
        name.map(|name| folder.join(name)).map_err(|error| BuildError::Pack(folder.join(SET_FILE), error))
    }
}

impl PackFiles for PathBuf {
    fn build_folder(&self) -> &Path {
        self
    }
}

fn read_set(folder: &Path) -> Result<Vec<u8>, BuildError> {
    let path = folder.join(SET_FILE);
    let set = std::fs::read(&path).map_err(|error| BuildError::Io(path.clone(), error))?;
    PackSet::open(&set).map_err(|error| BuildError::Pack(path, error))?;
    Ok(set)
}

pub(crate) fn map_file(path: &Path) -> io::Result<Mmap> {
    // On Windows, `File::open` shares deletion, so a build can rename a mapped pack aside.
    let file = File::open(path)?;
    #[allow(unsafe_code)]
    // SAFETY: datac never writes into an existing pack, and `Build`'s documentation asks that nothing
    // else does.
    unsafe {
        Mmap::map(&file)
    }
}

impl Build {
    /// Maps every chunk that is there. A streamed one may be absent, half downloaded or left from another
    /// build: [`mount`](Self::mount) it when it has arrived, or to learn why it cannot be.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, BuildError> {
        Self::open_base(folder)?.with_all_chunks()
    }

    /// Maps the `base` chunk alone.
    pub fn open_base(folder: impl AsRef<Path>) -> Result<Self, BuildError> {
        Self::with_base(Arc::new(folder.as_ref().to_path_buf()), read_set(folder.as_ref())?)
    }

    /// `set` is one that opens.
    pub(crate) fn with_base(files: Arc<dyn PackFiles>, set: Vec<u8>) -> Result<Self, BuildError> {
        let mut build = Self { files, set, locale: None, chunks: Vec::new() };
        build.mount(BASE_CHUNK)?;
        Ok(build)
    }

    pub(crate) fn with_all_chunks(mut self) -> Result<Self, BuildError> {
        let set = self.set.clone();
        for entry in PackSet::open(&set).into_iter().flat_map(PackSet::packs) {
            if entry.locale().is_none() && entry.chunk() != BASE_CHUNK {
                match self.mount(entry.chunk()) {
                    Err(error) if entry.is_streamed() && error.is_absence() => {}
                    result => result?,
                }
            }
        }
        Ok(self)
    }

    /// The list of the build's packs.
    pub fn set(&self) -> PackSet<'_> {
        PackSet::open(&self.set).expect("the set was checked when the build was opened")
    }

    /// The mapped chunks, as tables. Pass it to the generated code's `Data::bind`.
    pub fn database(&self) -> Database<'_> {
        database_of(self.chunks.iter()).expect("each pack was checked when it was mapped")
    }

    /// Maps a chunk, in the current language.
    pub fn mount(&mut self, chunk: &str) -> Result<(), BuildError> {
        let entry = self.set().find(chunk, None).ok_or_else(|| BuildError::NoSuchChunk(chunk.to_string()))?;
        let data = self.map(entry)?;
        let mapped =
            MappedChunk { name: chunk.to_string(), data, language: self.map_language(chunk, self.locale())? };
        database_of(self.chunks.iter().chain([&mapped])).map_err(|error| self.pack_error(entry, error))?;
        self.chunks.push(mapped);
        Ok(())
    }

    /// Unmaps a chunk.
    pub fn unmount(&mut self, chunk: &str) -> Result<(), Error> {
        self.database().unmount(chunk)?;
        self.chunks.retain(|mapped| mapped.name != chunk);
        Ok(())
    }

    /// The language that was last set.
    pub fn locale(&self) -> Option<&str> {
        self.locale.as_deref()
    }

    /// Switches every chunk to this language, or back to the source language. On failure none switches.
    pub fn set_locale(&mut self, locale: Option<&str>) -> Result<(), BuildError> {
        let languages = self.chunks.iter().map(|chunk| self.map_language(&chunk.name, locale));
        for (chunk, language) in languages.collect::<Result<Vec<_>, _>>()?.into_iter().enumerate() {
            self.chunks[chunk].language = language;
        }
        self.locale = locale.map(str::to_string);
        Ok(())
    }

    /// Hashes every mapped pack and compares the result with its digest.
    #[cfg(feature = "verify")]
    pub fn verify(&self) -> Result<(), BuildError> {
        self.set()
            .verify()
            .map_err(|error| BuildError::Pack(self.files.build_folder().join(SET_FILE), error))?;
        for chunk in &self.chunks {
            for (bytes, locale) in [(Some(&chunk.data), None), (chunk.language.as_ref(), self.locale())] {
                if let (Some(bytes), Some(entry)) = (bytes, self.set().find(&chunk.name, locale)) {
                    Pack::open(bytes)
                        .and_then(Pack::verify)
                        .map_err(|error| self.pack_error(entry, error))?;
                }
            }
        }
        Ok(())
    }

    fn map_language(&self, chunk: &str, locale: Option<&str>) -> Result<Option<Mmap>, BuildError> {
        let Some(locale) = locale.filter(|&locale| Some(locale) != self.set().source_locale()) else {
            return Ok(None);
        };
        let entry = self.set().find(chunk, Some(locale));
        self.map(entry.ok_or_else(|| BuildError::NoSuchLocale(locale.to_string()))?).map(Some)
    }

    fn map(&self, entry: PackEntry<'_>) -> Result<Mmap, BuildError> {
        let path = self.files.locate(entry)?;
        let map = map_file(&path).map_err(|error| BuildError::Io(path, error))?;
        let pack = Pack::open(&map).map_err(|error| self.pack_error(entry, error))?;
        let listed = (self.set().project(), entry.chunk(), entry.locale(), entry.digest());
        if (pack.project(), pack.chunk(), pack.locale(), pack.digest()) != listed {
            return Err(self.pack_error(entry, Error::NotInSet));
        }
        Ok(map)
    }

    fn pack_error(&self, entry: PackEntry<'_>, error: Error) -> BuildError {
        BuildError::Pack(self.files.locate(entry).unwrap_or_else(|_| entry.to_string().into()), error)
    }
}

fn database_of<'a>(chunks: impl Iterator<Item = &'a MappedChunk>) -> Result<Database<'a>, Error> {
    let mut packs = chunks.flat_map(|chunk| [Some(&chunk.data), chunk.language.as_ref()]).flatten();
    let mut database = Database::open(packs.next().ok_or(Error::NotBase)?)?;
    packs.try_for_each(|pack| database.mount(pack))?;
    Ok(database)
}

/// Why a build's folder cannot be read.
#[derive(Debug)]
#[non_exhaustive]
pub enum BuildError {
    /// This file could not be read.
    Io(PathBuf, io::Error),
    /// This file is not what it should be.
    Pack(PathBuf, Error),
    /// The build has no chunk of this name.
    NoSuchChunk(String),
    /// The build has no language of this name.
    NoSuchLocale(String),
    /// This file of a hotfix store could not be written.
    #[cfg(feature = "hotfix")]
    Write(PathBuf, io::Error),
    /// This shipped pack could not be patched.
    #[cfg(feature = "hotfix")]
    Patch(PathBuf, crate::hotfix::Error),
}

impl BuildError {
    /// Whether a streamed chunk or a language has yet to arrive: whole, and as this build lists it.
    fn is_absence(&self) -> bool {
        match self {
            // A download may still hold its file.
            Self::Io(..) => true,
            Self::Pack(_, error) => error.is_absence(),
            _ => false,
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(path, error) => write!(f, "cannot read {}: {error}", path.display()),
            Self::Pack(path, error) => write!(f, "{}: {error}", path.display()),
            Self::NoSuchChunk(chunk) => write!(f, "the build has no chunk `{chunk}`"),
            Self::NoSuchLocale(locale) => write!(f, "the build has no language `{locale}`"),
            #[cfg(feature = "hotfix")]
            Self::Write(path, error) => write!(f, "cannot write {}: {error}", path.display()),
            #[cfg(feature = "hotfix")]
            Self::Patch(path, error) => write!(f, "cannot patch {}: {error}", path.display()),
        }
    }
}

impl std::error::Error for BuildError {}
