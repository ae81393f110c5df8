//! The parts of a zipped workbook, each held to the size that it states.

use std::io::{Cursor, Read};
use std::sync::Mutex;

use datac_host::fingerprint::Fingerprint;
use datac_host::parallel::{self, lock};
use datac_schema::archive::SharedBytes;
use foldhash::HashMap;
use zip::ZipArchive;

use super::damaged;
use crate::{At, ReadError, ReadResult};

/// How much of a part one core takes at a time.
const PIECE: usize = 256 << 10;

pub(super) struct Archive {
    bytes: SharedBytes,
    zip: ZipArchive<Cursor<SharedBytes>>,
    /// By [`plain_name`].
    parts: HashMap<String, Part>,
}

#[derive(Clone, Copy)]
struct Part {
    index: usize,
    size: u64,
    packed: (u64, u64),
}

/// Programs differ on case and on slashes.
fn plain_name(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches('/').to_ascii_lowercase()
}

fn wrong_size() -> Box<ReadError> {
    damaged("a part of it is damaged, or is not the size that it states")
}

impl Archive {
    pub(super) fn open(bytes: SharedBytes, most_unpacked: u64) -> ReadResult<Self> {
        let cut_short = |_| damaged("it is cut short or damaged");
        let mut zip = ZipArchive::new(Cursor::new(bytes.clone())).map_err(cut_short)?;
        let (mut parts, mut total) = (HashMap::default(), 0_u64);
        for index in 0..zip.len() {
            let part = zip.by_index_raw(index).map_err(cut_short)?;
            let name = plain_name(&String::from_utf8_lossy(part.name_raw()));
            // Pictures are never unpacked.
            if !name.starts_with("xl/media/") && !name.starts_with("pictures/") {
                total = total.saturating_add(part.size());
                let packed = (part.data_start().unwrap_or(0), part.compressed_size());
                parts.insert(name, Part { index, size: part.size(), packed });
            }
        }
        if total > most_unpacked {
            let message = format!("the workbook unpacks to more than {} MiB", most_unpacked >> 20);
            return Err(
                ReadError::limit(At::default(), message).help("split it, or save its large sheets as CSV")
            );
        }
        Ok(Self { bytes, zip, parts })
    }

    /// Unpacked. `None` if there is no such part.
    pub(super) fn size(&self, name: &str) -> Option<u64> {
        self.parts.get(&plain_name(name)).map(|part| part.size)
    }

    /// Of a part as it is packed.
    pub(super) fn fingerprint(&self, name: &str) -> Option<Fingerprint> {
        let (start, size) = self.parts.get(&plain_name(name))?.packed;
        let packed = self.bytes.get(start as usize..)?;
        Some(Fingerprint::of_bytes(packed.get(..size as usize).unwrap_or(packed), 1))
    }

    /// For a reader that would not hold them to their sizes itself.
    pub(super) fn check_sizes(&self) -> ReadResult {
        self.parts.keys().try_for_each(|name| self.bytes_of(name).map(drop))
    }

    /// A part that is not there is empty.
    pub(super) fn bytes_of(&self, name: &str) -> ReadResult<Vec<u8>> {
        let Some(&Part { index, size, .. }) = self.parts.get(&plain_name(name)) else {
            return Ok(Vec::new());
        };
        let (mut zip, mut bytes) = (self.zip.clone(), Vec::new());
        let read = zip.by_index(index).map_err(damaged)?.take(size + 1).read_to_end(&mut bytes);
        read.ok().filter(|&count| count as u64 <= size).map(|_| bytes).ok_or_else(wrong_size)
    }

    pub(super) fn text_of(&self, name: &str) -> ReadResult<String> {
        match encoding_rs::UTF_8.decode(&self.bytes_of(name)?) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(damaged("a part of it is not valid Unicode")),
        }
    }

    /// Reads a part in pieces on all cores, as it is unpacked. Each but the last ends with the `closing` tag, which
    /// is only a guess at where an element ends. `None` if any of that fails, and then the part must be read whole.
    pub(super) fn in_pieces<T: Send>(
        &self,
        jobs: usize,
        (name, closing): (&str, &str),
        read: impl Fn(&str) -> Option<T> + Sync,
    ) -> Option<Vec<T>> {
        let &Part { index, size, .. } = self.parts.get(&plain_name(name))?;
        let (mut zip, closing) = (self.zip.clone(), memchr::memmem::FinderRev::new(closing));
        let (mut part, mut rest, mut is_done) = (zip.by_index(index).ok()?.take(size + 1), Vec::new(), false);
        let next_piece = || {
            let mut piece = Some(std::mem::take(&mut rest)).filter(|_| !is_done)?;
            loop {
                let start = piece.len();
                piece.reserve(PIECE);
                let count = part
                    .by_ref()
                    .take(PIECE as u64)
                    .read_to_end(&mut piece)
                    .ok()
                    .filter(|_| part.limit() > 0);
                is_done = count != Some(PIECE);
                if is_done {
                    return Some(count.map(|_| piece));
                }
                if let Some(end) = closing.rfind(&piece[start..]) {
                    rest = piece.split_off(start + end + closing.needle().len());
                    return Some(Some(piece));
                }
            }
        };
        let pieces = Mutex::new(std::iter::from_fn(next_piece).enumerate());
        let work = |_| {
            let taken = std::iter::from_fn(|| lock(&pieces).next());
            Vec::from_iter(taken.map(|(number, piece)| {
                (number, piece.and_then(|it| read(simdutf8::basic::from_utf8(&it).ok()?)))
            }))
        };
        let threads = 0..jobs.min(size as usize / PIECE + 1);
        let mut all = Vec::from_iter(parallel::map(jobs, threads, work).into_iter().flatten());
        all.sort_by_key(|piece| piece.0);
        all.into_iter().map(|piece| piece.1).collect()
    }
}
