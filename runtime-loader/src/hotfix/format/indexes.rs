//! The operations that rebuild a table's indexes from its patched rows, so that a patch carries neither.

use core::cmp::Ordering;

use super::Reader;
use super::program::slice_mut;
use crate::Key;
use crate::bytes::slice;
use crate::format::fill_key_slots;
use crate::hotfix::Error;
use crate::key::Part;

/// A table's rows, and the columns that an index is over.
#[derive(Clone, Copy)]
struct Rows<'a> {
    data: &'a [u8],
    count: u32,
    stride: usize,
    columns: &'a [u8],
}

impl<'a> Rows<'a> {
    /// Also gives the index's bytes, which lie after the table's data.
    fn read<'p: 'a>(program: &mut Reader<'p>, result: &'a mut [u8]) -> Result<(Self, &'a mut [u8]), Error> {
        let (before, after) = result.split_at_mut_checked(program.size()?).ok_or(Error::Damaged)?;
        let index = slice_mut(after, 0, program.size()?)?;
        let data = slice(before, program.size()?, program.size()?).ok_or(Error::Damaged)?;
        let (count, stride) = (program.size()?, program.size()?);
        if data.len().checked_div(stride).is_none_or(|most| count > most) {
            return Err(Error::Damaged);
        }
        Ok((Self { data, count: count as u32, stride, columns: program.bytes()? }, index))
    }

    fn key(self, row: u32) -> Key<'a> {
        Key { columns: self.columns, data: self.data, at: row as usize * self.stride, spelled_out: false }
    }

    /// A total order even over NaN, since sorting may panic without one.
    fn compare(self, left: u32, right: u32) -> Ordering {
        let mut orderings = self.key(left).parts().zip(self.key(right).parts()).map(|(left, right)| {
            match (left.0, right.0) {
                // Adding zero makes the two zeros equal.
                (Part::Float(left), Part::Float(right)) => (left + 0.0).total_cmp(&(right + 0.0)),
                (left, right) => left.partial_cmp(&right).unwrap_or(Ordering::Equal),
            }
        });
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(left.cmp(&right))
    }
}

pub(super) fn hash_keys(program: &mut Reader<'_>, result: &mut [u8]) -> Result<(), Error> {
    let (rows, slots) = Rows::read(program, result)?;
    let is_filled = fill_key_slots(slots, program.number()?, rows.count, |row| rows.key(row).hash());
    if is_filled { Ok(()) } else { Err(Error::WrongResult) }
}

pub(super) fn sort_rows(program: &mut Reader<'_>, result: &mut [u8]) -> Result<(), Error> {
    let (rows, index) = Rows::read(program, result)?;
    let (index, presence) = (index.as_chunks_mut::<4>().0, program.size()?.checked_sub(1));
    let mut listed = (0..rows.count).filter(|&row| {
        presence.is_none_or(|flag| rows.data.get(flag.saturating_add(row as usize * rows.stride)) != Some(&0))
    });
    for entry in index.iter_mut() {
        *entry = listed.next().ok_or(Error::WrongResult)?.to_le_bytes();
    }
    index.sort_unstable_by(|left, right| rows.compare(u32::from_le_bytes(*left), u32::from_le_bytes(*right)));
    Ok(())
}
