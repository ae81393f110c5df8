//! The hashes that name things and find rows.

use crate::bytes::{u32_at, u64_at};
use crate::key::{KeyPart, Part};

/// MurmurHash64A, reading words little-endian.
#[inline]
pub fn murmur64a(bytes: &[u8], seed: u64) -> u64 {
    const M: u64 = 0xc6a4_a793_5bd1_e995;
    let mut hash = seed ^ (bytes.len() as u64).wrapping_mul(M);
    let (words, tail) = bytes.as_chunks::<8>();
    for word in words {
        let word = u64::from_le_bytes(*word).wrapping_mul(M);
        hash = (hash ^ (word ^ (word >> 47)).wrapping_mul(M)).wrapping_mul(M);
    }
    if !tail.is_empty() {
        hash = (hash ^ last_word(bytes, tail.len())).wrapping_mul(M);
    }
    hash = (hash ^ (hash >> 47)).wrapping_mul(M);
    hash ^ (hash >> 47)
}

/// The last `count` bytes, 1 to 7, as a little-endian number. Overlapping reads avoid a loop.
#[inline]
fn last_word(bytes: &[u8], count: usize) -> u64 {
    if bytes.len() >= 8 {
        u64_at(bytes, bytes.len() - 8) >> (64 - 8 * count)
    } else if count >= 4 {
        u64::from(u32_at(bytes, 0)) | u64::from(u32_at(bytes, count - 4)) << (8 * (count - 4))
    } else {
        bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }
}

/// What a table, type, field or member is known by.
pub fn name_id(name: &str) -> u64 {
    murmur64a(name.as_bytes(), 0)
}

#[inline(always)]
pub fn key_hash(key: &[KeyPart<'_>]) -> u64 {
    KeyPart::lone_string(key).map_or_else(|| hash_parts(key.iter().copied()), |text| murmur64a(text, 0))
}

/// What a map's index holds of a key's hash.
#[inline]
pub fn map_hash(key_hash: u64) -> u32 {
    (key_hash ^ key_hash >> 32) as u32
}

#[inline(always)]
pub(crate) fn hash_parts<'a>(key: impl ExactSizeIterator<Item = KeyPart<'a>>) -> u64 {
    let is_alone = key.len() == 1;
    key.fold(0, |hash, part| {
        let bits = match part.0 {
            // A lone integer is its own hash, so that a handle can find a row in a table with no index.
            Part::Int(number) if is_alone => return number as u64,
            Part::Int(number) => number as u64,
            Part::Float(number) => number.to_bits(),
            Part::Fixed(number) => number.to_bits() as u64,
            Part::Str(bytes) => return murmur64a(bytes, hash),
        };
        murmur64a(&bits.to_le_bytes(), hash)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_is_read_as_a_little_endian_number() {
        let bytes: [u8; 23] = core::array::from_fn(|index| index as u8 * 11 + 3);
        for len in (1..bytes.len()).filter(|len| len % 8 != 0) {
            let mut word = [0; 8];
            word[..len % 8].copy_from_slice(&bytes[len - len % 8..len]);
            assert_eq!(last_word(&bytes[..len], len % 8), u64::from_le_bytes(word), "{len} bytes");
        }
    }

    /// The check value that SMHasher publishes for MurmurHash64A.
    #[test]
    fn matches_the_published_check_value() {
        let key: [u8; 256] = core::array::from_fn(|index| index as u8);
        let mut hashes = [0; 256 * 8];
        for len in 0..256 {
            hashes[len * 8..][..8].copy_from_slice(&murmur64a(&key[..len], 256 - len as u64).to_le_bytes());
        }
        assert_eq!(murmur64a(&hashes, 0) as u32, 0x1F0D_3804);
    }
}
