//! The interpreter of a part's operations. They move and adjust bytes, and cannot branch or loop.

use super::{Reader, indexes};
use crate::bytes::{slice, u64_at};
use crate::hotfix::Error;

pub const WRITE: u8 = 0;
pub const COPY: u8 = 1;
pub const SPREAD: u8 = 2;
pub const MAP: u8 = 3;
pub const REMAP: u8 = 4;
pub const SET: u8 = 5;
pub const ADD: u8 = 6;
pub const STEP: u8 = 7;
pub const HASH_KEYS: u8 = 8;
pub const SORT_ROWS: u8 = 9;

/// A piece of the map, as it lies in the buffer: the first value that it covers, and what it adds.
pub const PIECE_SIZE: usize = 16;

/// What one operation leaves for the next.
#[derive(Clone, Copy, Default)]
pub struct Machine {
    /// Positions in the result are given from here.
    pub to: usize,
    /// Positions in the base are given from here.
    pub from: usize,
    pieces: usize,
}

impl Machine {
    pub fn run(
        &mut self,
        program: &[u8],
        base: &[u8],
        result: &mut [u8],
        map: &mut [u8],
    ) -> Result<(), Error> {
        let (program, map) = (&mut Reader::new(program), map.as_chunks_mut().0);
        while let Ok(&[operation]) = program.array() {
            match operation {
                WRITE => {
                    seek(&mut self.to, program)?;
                    self.put(program.bytes()?, result)?;
                }
                COPY => {
                    seek(&mut self.to, program)?;
                    seek(&mut self.from, program)?;
                    let bytes = slice(base, self.from, program.size()?).ok_or(Error::Damaged)?;
                    self.put(bytes, result)?;
                    self.from += bytes.len();
                }
                SPREAD => {
                    let cells = self.column(program, result)?;
                    seek(&mut self.from, program)?;
                    let (mut from, stride) = (self.from, program.size()?);
                    for cell in cells {
                        cell.copy_from_slice(slice(base, from, cell.len()).ok_or(Error::Damaged)?);
                        from = from.saturating_add(stride);
                    }
                }
                MAP => self.read_map(program, map)?,
                REMAP | SET | ADD | STEP => {
                    let pieces = map.get(..self.pieces).unwrap_or_default();
                    adjust(operation, self.column(program, result)?, program, pieces)?;
                }
                HASH_KEYS => indexes::hash_keys(program, result)?,
                SORT_ROWS => indexes::sort_rows(program, result)?,
                _ => return Err(Error::TooNew),
            }
        }
        Ok(())
    }

    fn put(&mut self, bytes: &[u8], result: &mut [u8]) -> Result<(), Error> {
        slice_mut(result, self.to, bytes.len())?.copy_from_slice(bytes);
        self.to += bytes.len();
        Ok(())
    }

    /// The same field of consecutive records.
    fn column<'r>(
        &mut self,
        program: &mut Reader<'_>,
        result: &'r mut [u8],
    ) -> Result<impl Iterator<Item = &'r mut [u8]> + use<'r>, Error> {
        seek(&mut self.to, program)?;
        let (count, stride, width) = (program.size()?, program.size()?, program.size()?);
        let len = count.checked_sub(1).and_then(|gaps| gaps.checked_mul(stride)?.checked_add(width));
        let len = len.filter(|_| (1..=stride).contains(&width)).ok_or(Error::Damaged)?;
        Ok(slice_mut(result, self.to, len)?.chunks_mut(stride).map(move |record| &mut record[..width]))
    }

    fn read_map(&mut self, program: &mut Reader<'_>, map: &mut [[u8; PIECE_SIZE]]) -> Result<(), Error> {
        self.pieces = program.size()?;
        let (mut start, mut shift) = (0u64, 0u64);
        for piece in map.get_mut(..self.pieces).ok_or(Error::Damaged)? {
            start = start.checked_add(program.number()?).ok_or(Error::Damaged)?;
            shift = shift.wrapping_add_signed(program.signed()?);
            *piece = (u128::from(start) | u128::from(shift) << 64).to_le_bytes();
        }
        Ok(())
    }
}

fn adjust<'r>(
    operation: u8,
    cells: impl Iterator<Item = &'r mut [u8]>,
    program: &mut Reader<'_>,
    pieces: &[[u8; PIECE_SIZE]],
) -> Result<(), Error> {
    let mut previous = 0u64;
    for cell in cells {
        if operation == SET {
            cell.copy_from_slice(program.take(cell.len())?);
            continue;
        }
        let old = little_endian(cell);
        previous = match operation {
            ADD => old.wrapping_add_signed(program.signed()?),
            STEP => previous.wrapping_add_signed(program.signed()?),
            _ => {
                let begun = &pieces[..pieces.partition_point(|piece| u64_at(piece, 0) <= old)];
                old.wrapping_add(begun.last().map_or(0, |piece| u64_at(piece, 8)))
            }
        };
        cell.copy_from_slice(previous.to_le_bytes().get(..cell.len()).ok_or(Error::Damaged)?);
    }
    Ok(())
}

/// An unsigned number of up to eight bytes.
#[inline]
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn seek(position: &mut usize, program: &mut Reader<'_>) -> Result<(), Error> {
    let distance = isize::try_from(program.signed()?).ok();
    *position = distance.and_then(|distance| position.checked_add_signed(distance)).ok_or(Error::Damaged)?;
    Ok(())
}

pub(super) fn slice_mut(bytes: &mut [u8], at: usize, len: usize) -> Result<&mut [u8], Error> {
    bytes.get_mut(at..).and_then(|rest| rest.get_mut(..len)).ok_or(Error::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(program: &[u8]) -> Result<[u8; 8], Error> {
        let mut result = [0; 8];
        Machine::default().run(program, b"abcdefgh", &mut result, &mut [0; 32]).map(|()| result)
    }

    #[test]
    fn each_operation_does_what_the_format_says() {
        assert_eq!(run(&[COPY, 0, 4, 3, WRITE, 2, 1, b'!', COPY, 0, 9, 2]), Ok(*b"cde\0!ab\0"));
        assert_eq!(run(&[SPREAD, 2, 2, 4, 2, 0, 3]), Ok(*b"\0ab\0\0de\0"));
        assert_eq!(run(&[COPY, 0, 0, 8, MAP, 2, b'c', 2, 4, 1, REMAP, 15, 4, 2, 1]), Ok(*b"abddffgh"));
        assert_eq!(run(&[SET, 0, 2, 4, 1, 255, 9, ADD, 0, 2, 4, 2, 2, 3]), Ok([0, 1, 0, 0, 7, 0, 0, 0]));
        assert_eq!(run(&[STEP, 0, 4, 2, 1, 10, 2, 2, 5]), Ok([5, 0, 6, 0, 7, 0, 4, 0]));
    }

    #[test]
    fn an_unknown_operation_is_refused() {
        assert_eq!(run(&[SORT_ROWS + 1]), Err(Error::TooNew));
    }

    #[test]
    fn no_program_reaches_outside_its_buffers() {
        assert_eq!(run(&[COPY, 2, 0, 8]), Err(Error::Damaged));
        assert_eq!(run(&[MAP, 3, 0, 0, 0, 0, 0, 0]), Err(Error::Damaged));
        let (mut finished, mut refused) = (0, 0);
        for seed in 0..300_000u64 {
            let mut program: [u8; 24] = core::array::from_fn(|at| {
                let random = crate::format::murmur64a(&[at as u8], seed);
                if random.is_multiple_of(16) { (random >> 8) as u8 } else { (random >> 8) as u8 % 5 }
            });
            program[0] = (seed % 10) as u8;
            match run(&program[..(seed % 23) as usize + 2]) {
                Ok(_) => finished += 1,
                Err(_) => refused += 1,
            }
        }
        assert!(finished > 1000 && refused > 1000, "{finished} finished, {refused} refused");
    }
}
