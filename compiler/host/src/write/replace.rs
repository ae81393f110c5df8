//! Replaces a set of files so that no reader ever sees a torn one.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use datac_schema::archive::SharedBytes;

use crate::failure::Failure;
use crate::{parallel, system};

const BLOCK: usize = 128 << 10;
const WORTH_SETTING_ASIDE: usize = 256 << 10;

pub(crate) const TEMPORARY: &str = ".datac-tmp";

/// A file to write, as pieces that it may share with others.
#[derive(Clone)]
pub struct Output {
    pub path: PathBuf,
    pub pieces: Vec<SharedBytes>,
}

impl Output {
    pub fn new(path: PathBuf, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path, pieces: vec![bytes.into().into()] }
    }

    pub fn size(&self) -> usize {
        self.pieces.iter().map(|piece| piece.len()).sum()
    }

    pub fn bytes(&self) -> Vec<u8> {
        Vec::from_iter(self.pieces.iter().map(|piece| &piece[..])).concat()
    }

    /// Whether the file holds these very bytes already.
    pub fn is_current(&self) -> bool {
        let same = |mut file: File| {
            let mut buffer = vec![0; self.size().min(BLOCK)];
            let mut holds = |file: &mut File, block: &[u8]| {
                file.read_exact(&mut buffer[..block.len()]).map(|()| buffer[..block.len()] == *block)
            };
            // A pack ends in its digest, so its last bytes show a change anywhere in it.
            let last = self.pieces.last().and_then(|piece| piece.rchunks(BLOCK).next()).unwrap_or_default();
            if file.seek(SeekFrom::End(-(last.len() as i64)))? != (self.size() - last.len()) as u64
                || !holds(&mut file, last)?
            {
                return io::Result::Ok(false);
            }
            file.rewind()?;
            let mut blocks = self.pieces.iter().flat_map(|piece| piece.chunks(BLOCK));
            Ok(blocks.all(|block| holds(&mut file, block).unwrap_or(false)))
        };
        File::open(&self.path).and_then(same).unwrap_or(false)
    }
}

/// Writes every changed file under a temporary name, then renames them in order, so that a full disk
/// changes nothing and a game's mapping of an old file stays valid. Gives how many changed.
pub fn replace_files(outputs: &[Output]) -> Result<usize, Failure> {
    replace(1, outputs, &[], false).map(|changed| changed.len())
}

/// The same for files that no build could make again: they outlast a power cut.
pub fn replace_files_durably(outputs: &[Output]) -> Result<(), Failure> {
    replace(1, outputs, &[], true).map(drop)
}

/// Removes the `stale` files too. Gives the paths that changed.
pub(super) fn replace(
    jobs: usize,
    outputs: &[Output],
    stale: &[PathBuf],
    is_durable: bool,
) -> Result<Vec<PathBuf>, Failure> {
    // On Windows and macOS, a stale file whose name differs from an output's in case alone is that output.
    let twin =
        |output: &Output| stale.iter().find(|path| path.as_os_str().eq_ignore_ascii_case(&output.path));
    let is_current = parallel::map(jobs, outputs, |output| twin(output).is_none() && output.is_current());
    let changed: Vec<&Output> = outputs
        .iter()
        .zip(is_current)
        .filter(|(_, is_current)| !is_current)
        .map(|(output, _)| output)
        .collect();
    changed.iter().try_for_each(|output| refuse_read_only(&output.path))?;
    let staged: Vec<Staged> = parallel::map(jobs, &changed, |output| Staged::write(output, is_durable))
        .into_iter()
        .collect::<Result<_, _>>()?;
    // Nothing moves until everything can.
    let paths =
        staged.iter().flat_map(|file| [file.path, &file.temporary]).chain(stale.iter().map(PathBuf::as_path));
    let _claims: Vec<Option<File>> = paths.map(claim).collect::<Result<_, _>>()?;
    let mut stale_only: Vec<&PathBuf> = stale.iter().collect();
    for (old, new) in changed.iter().filter_map(|output| Some((twin(output)?, &output.path))) {
        fs::rename(old, new).map_err(Failure::io("rename", old))?;
        stale_only.retain(|path| *path != old);
    }
    staged.iter().try_for_each(Staged::commit)?;
    stale_only.iter().try_for_each(|path| remove(path).map_err(Failure::io("remove", path)))?;
    Ok(changed.into_iter().map(|output| output.path.clone()).collect())
}

/// Gives a file the time of now, and leaves its bytes.
pub fn touch(path: &Path) -> Result<(), Failure> {
    let file = system::patiently(|| File::options().write(true).open(path));
    file.and_then(|file| file.set_modified(std::time::SystemTime::now())).map_err(Failure::io("write", path))
}

fn claim(path: &Path) -> Result<Option<File>, Failure> {
    system::claim(path).map_err(|error| match system::is_held(&error) {
        true => Failure::Usage(format!(
            "another program holds {}, so no file was changed; close the game, editor or tool that has it open. \
             A game that opens packs with FILE_SHARE_DELETE (FileShare.Delete in C#) can keep running",
            path.display()
        )),
        false => Failure::io("replace", path)(error),
    })
}

/// Windows may not remove a file that a game has mapped, but it can move that file aside for a later build.
fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| {
        if cfg!(windows) { fs::rename(path, temporary_beside(path, "-old")) } else { Err(error) }
    })
}

/// A rename would replace it all the same, behind the back of the version control that locked it.
fn refuse_read_only(path: &Path) -> Result<(), Failure> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_dir() => {
            Err(Failure::Usage(format!("{} is a folder, and a file has to go there", path.display())))
        }
        Ok(metadata) if metadata.permissions().readonly() => Err(Failure::Usage(format!(
            "{} is read-only; check it out (`p4 edit`) or make it writable, then try again",
            path.display()
        ))),
        _ => Ok(()),
    }
}

/// A temporary file that is removed unless it has been renamed into place.
struct Staged<'a> {
    temporary: PathBuf,
    path: &'a Path,
    is_durable: bool,
}

impl<'a> Staged<'a> {
    fn write(output: &'a Output, is_durable: bool) -> Result<Self, Failure> {
        if let Some(folder) = output.path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            fs::create_dir_all(folder).map_err(Failure::io("create", folder))?;
        }
        let staged = Self { temporary: temporary_beside(&output.path, ""), path: &output.path, is_durable };
        let written = File::create(&staged.temporary).and_then(|file| {
            // Without it, a rename over the old file makes ext4 write this one to the disk at once.
            if output.size() > WORTH_SETTING_ASIDE {
                system::set_aside(&file, output.size() as u64);
            }
            let mut writer = io::BufWriter::new(file);
            output.pieces.iter().try_for_each(|piece| writer.write_all(piece))?;
            writer.flush()?;
            // See `Stamp::of_own_file`. Where the time cannot be set, the file is right all the same.
            let _ = writer.get_ref().set_modified(std::time::SystemTime::now());
            if is_durable { writer.get_ref().sync_all() } else { Ok(()) }
        });
        written.map_err(Failure::io("write", &output.path)).map(|()| staged)
    }

    fn commit(&self) -> Result<(), Failure> {
        let mut renamed = fs::rename(&self.temporary, self.path);
        // Windows cannot replace a file that a game has mapped, but it can move that file aside.
        if cfg!(windows) && renamed.is_err() {
            let aside = temporary_beside(self.path, "-old");
            renamed = fs::rename(self.path, &aside).and_then(|()| fs::rename(&self.temporary, self.path));
            let _ = if renamed.is_ok() { fs::remove_file(&aside) } else { fs::rename(&aside, self.path) };
        }
        if let Some(folder) = self.path.parent().filter(|_| self.is_durable) {
            // Not every system can flush a folder.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        renamed.map_err(Failure::io("replace", self.path))
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.temporary);
    }
}

fn temporary_beside(path: &Path, mark: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Two threads may write one cached table at once.
    static NEXT: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    let number = NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    path.with_file_name(format!(".{name}.{}-{number}{mark}{TEMPORARY}", std::process::id()))
}
