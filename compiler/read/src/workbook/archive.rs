//! Holds a zipped workbook to the limit on its unpacked size, before anything parses it.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::{MAX_CELLS, damaged, too_many_cells};
use crate::{At, ReadError, ReadResult};

const MAX_UNPACKED: u64 = 512 << 20;

/// Checks each part against its stated size, and gives the contents of the one named `wanted`.
pub(super) fn check(bytes: &[u8], wanted: &str) -> ReadResult<Option<Vec<u8>>> {
    let cut_short = |_| damaged("it is cut short or damaged");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(cut_short)?;
    let (mut parts, mut total) = (Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let part = archive.by_index_raw(index).map_err(cut_short)?;
        let name = part.name_raw();
        // Pictures are never unpacked.
        if !name.starts_with(b"xl/media/") && !name.starts_with(b"Pictures/") {
            total = total.saturating_add(part.size());
            parts.push((index, part.size(), name == wanted.as_bytes()));
        }
    }
    if total > MAX_UNPACKED {
        let message = format!("the workbook unpacks to more than {} MiB", MAX_UNPACKED >> 20);
        return Err(
            ReadError::limit(At::default(), message).help("split it, or save its large sheets as CSV")
        );
    }
    let mut found = None;
    for (index, size, is_wanted) in parts {
        let (mut kept, mut cells) = (is_wanted.then(|| found.insert(Vec::new())), 0);
        let unpacked = unpack(archive.by_index(index).map_err(damaged)?, size, |bytes| {
            kept.iter_mut().for_each(|kept| kept.extend_from_slice(bytes));
            // Counting cells is far quicker than parsing them up to the limit.
            cells += memchr::memmem::find_iter(bytes, b"</c>").count();
        });
        unpacked.ok_or_else(|| damaged("a part of it is damaged, or is not the size that it states"))?;
        if cells > MAX_CELLS {
            return Err(too_many_cells(At::default()));
        }
    }
    Ok(found)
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
