//! Holds a zipped workbook to the limit on its unpacked size, before anything parses it.

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};

use super::{MAX_CELLS, damaged, too_many_cells};
use crate::read::tape::At;
use crate::read::{ReadError, ReadResult};

const MAX_UNPACKED: u64 = 512 << 20;

struct Part<'b> {
    name: &'b [u8],
    is_deflated: bool,
    packed: &'b [u8],
    size: u64,
}

/// Checks each part against its stated size, and gives the contents of the one named `wanted`.
pub(super) fn check(bytes: &[u8], wanted: &str) -> ReadResult<Option<Vec<u8>>> {
    let mut parts = parts(bytes).ok_or_else(|| damaged("it is cut short or damaged"))?;
    // Pictures are never unpacked.
    parts.retain(|part| !part.name.starts_with(b"xl/media/") && !part.name.starts_with(b"Pictures/"));
    if parts.iter().fold(0, |total: u64, part| total.saturating_add(part.size)) > MAX_UNPACKED {
        let message = format!("the workbook unpacks to more than {} MiB", MAX_UNPACKED >> 20);
        return Err(
            ReadError::limit(At::default(), message).help("split it, or save its large sheets as CSV")
        );
    }
    let mut found = None;
    for part in parts {
        let (mut kept, mut cells) = ((part.name == wanted.as_bytes()).then(|| found.insert(Vec::new())), 0);
        let unpacked = part.unpack(|bytes| {
            kept.iter_mut().for_each(|kept| kept.extend_from_slice(bytes));
            // Counting cells is far quicker than parsing them up to the limit.
            cells += memchr::memmem::find_iter(bytes, b"</c>").count();
        });
        unpacked.ok_or_else(|| damaged("a part of it is not the size that it states"))?;
        if cells > MAX_CELLS {
            return Err(too_many_cells(At::default()));
        }
    }
    Ok(found)
}

impl Part<'_> {
    fn unpack(&self, mut each: impl FnMut(&[u8])) -> Option<()> {
        let (mut rest, mut room) = (self.packed, self.size);
        let mut take = |bytes: &[u8]| {
            room = room.checked_sub(bytes.len() as u64)?;
            each(bytes);
            Some(())
        };
        if !self.is_deflated {
            return take(rest);
        }
        let (mut state, mut buffer) = (InflateState::new_boxed(DataFormat::Raw), [0; 1 << 15]);
        loop {
            let step = inflate(&mut state, rest, &mut buffer, MZFlush::None);
            take(&buffer[..step.bytes_written])?;
            rest = &rest[step.bytes_consumed..];
            if step.status.ok()? == MZStatus::StreamEnd {
                return Some(());
            }
        }
    }
}

/// A little-endian number of `size` bytes.
fn number(bytes: &[u8], at: usize, size: usize) -> Option<u64> {
    Some(bytes.get(at..)?.get(..size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
}

fn from(bytes: &[u8], offset: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)
}

/// The entries of the central directory.
fn parts(bytes: &[u8]) -> Option<Vec<Part<'_>>> {
    const IN_ZIP64: u64 = u32::MAX as u64;
    let start = match number(bytes, memchr::memmem::rfind(bytes, b"PK\x05\x06")? + 16, 4)? {
        IN_ZIP64 => number(bytes, memchr::memmem::rfind(bytes, b"PK\x06\x06")? + 48, 8)?,
        start => start,
    };
    let (mut entry, mut parts) = (from(bytes, start)?, Vec::new());
    while entry.starts_with(b"PK\x01\x02") {
        let (name, rest) = entry.get(46..)?.split_at_checked(number(entry, 28, 2)? as usize)?;
        let (mut extra, rest) = rest.split_at_checked(number(entry, 30, 2)? as usize)?;
        while number(extra, 0, 2).is_some_and(|id| id != 1) {
            extra = number(extra, 2, 2).and_then(|size| from(extra, 4 + size)).unwrap_or_default();
        }
        let mut wide = (4..).step_by(8).map(|at| number(extra, at, 8));
        let mut field =
            |at| number(entry, at, 4).filter(|&value| value != IN_ZIP64).or_else(|| wide.next()?);
        let (size, packed_size, local) = (field(24)?, field(20)?, from(bytes, field(42)?)?);
        let packed = from(local, 30 + number(local, 26, 2)? + number(local, 28, 2)?)?;
        let packed = packed.get(..usize::try_from(packed_size).ok()?)?;
        parts.push(Part { name, is_deflated: number(entry, 10, 2)? == 8, packed, size });
        entry = from(rest, number(entry, 32, 2)?)?;
    }
    (!parts.is_empty()).then_some(parts)
}
