//! Holds a zipped workbook to the limit on its unpacked size, before anything parses it.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{MAX_CELLS, damaged, too_many_cells};
use crate::{At, ReadError, ReadResult};

/// The parts that are parsed here as well as by calamine.
#[derive(Default)]
pub(super) struct Parts {
    /// All the sheets of an ods file.
    pub(super) ods_content: Option<Vec<u8>>,
    /// Those of an xlsx file in which some text may be struck out.
    pub(super) with_strikes: Vec<Vec<u8>>,
}

/// Checks each part against its stated size.
pub(super) fn check(bytes: &[u8], most_unpacked: u64) -> ReadResult<Parts> {
    let cut_short = |_| damaged("it is cut short or damaged");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(cut_short)?;
    let (mut parts, mut total) = (Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(cut_short)?;
        let name = part.name_raw();
        // Pictures are never unpacked.
        if !name.starts_with(b"xl/media/") && !name.starts_with(b"Pictures/") {
            total = total.saturating_add(part.size());
            let has_text = name.starts_with(b"xl/worksheets/") || name.starts_with(b"xl/sharedStrings");
            parts.push((index, part.size(), name == b"content.xml", has_text));
        }
    }
    if total > most_unpacked {
        let message = format!("the workbook unpacks to more than {} MiB", most_unpacked >> 20);
        return Err(
            ReadError::limit(At::default(), message).help("split it, or save its large sheets as CSV")
        );
    }
    let mut found = Parts::default();
    for (index, size, is_content, has_text) in parts {
        let (mut kept, mut cells) = (is_content.then(|| found.ods_content.insert(Vec::new())), 0);
        let (mut has_strike, mut seam) = (false, Vec::new());
        let unpacked = unpack(archive.by_index(index).map_err(damaged)?, size, |bytes| {
            kept.iter_mut().for_each(|kept| kept.extend_from_slice(bytes));
            // Counting cells is far quicker than parsing them up to the limit.
            cells += memchr::memmem::find_iter(bytes, b"</c>").count();
            seam.extend(bytes.iter().take(STRIKE.len() + 1));
            has_strike |= has_text && (has_strike_tag(bytes) || has_strike_tag(&seam));
            seam = bytes[bytes.len().saturating_sub(STRIKE.len() + 1)..].to_vec();
        });
        unpacked.ok_or_else(|| damaged("a part of it is damaged, or is not the size that it states"))?;
        if cells > MAX_CELLS {
            return Err(too_many_cells(At::default()));
        }
        if has_strike {
            let mut part = Vec::new();
            archive.by_index(index).map_err(damaged)?.read_to_end(&mut part).map_err(damaged)?;
            found.with_strikes.push(part);
        }
    }
    Ok(found)
}

const STRIKE: &[u8] = b"strike";

fn has_strike_tag(xml: &[u8]) -> bool {
    memchr::memmem::find_iter(xml, STRIKE).any(|at| matches!(xml[..at].last(), Some(b'<' | b':')))
}

/// Stops as soon as the part outgrows its `room`.
fn unpack(mut part: impl Read, mut room: u64, mut each: impl FnMut(&[u8])) -> Option<()> {
    let mut buffer = [0; 1 << 15];
    loop {
        let count = part.read(&mut buffer).ok()?;
        if count == 0 {
            return Some(());
        }
        room = room.checked_sub(count as u64)?;
        each(&buffer[..count]);
    }
}
