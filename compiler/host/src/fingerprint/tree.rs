//! BLAKE3 over several cores. The hash is a tree, so equal blocks of the input are hashed apart and
//! their results joined.

use blake3::Hasher;
use blake3::hazmat::{ChainingValue, HasherExt, Mode, merge_subtrees_non_root, merge_subtrees_root};

use crate::parallel;

/// A power of two times BLAKE3's chunk size, so that each block is a whole subtree.
const BLOCK: usize = 1 << 20;

/// The hash of the pieces, then the hash of the pieces followed by that first hash.
pub fn hash_with_digest(
    pieces: &[impl std::ops::Deref<Target = [u8]> + Sync],
    jobs: usize,
) -> ([u8; 32], blake3::Hash) {
    let len: usize = pieces.iter().map(|piece| piece.len()).sum();
    let starts: Vec<usize> = (0..len.saturating_sub(1) / BLOCK).map(|block| block * BLOCK).collect();
    let blocks = parallel::map(jobs, &starts, |&start| {
        subtree(start, &gather(pieces, start..start + BLOCK)).finalize_non_root()
    });
    let mut tail = gather(pieces, starts.len() * BLOCK..len).into_owned();
    let digest = finish(blocks.clone(), &tail);
    tail.extend_from_slice(digest.as_bytes());
    (digest.into(), finish(blocks, &tail))
}

/// The hash is fastest on long aligned runs, so a block that spans pieces is copied together.
fn gather(
    pieces: &[impl std::ops::Deref<Target = [u8]>],
    range: std::ops::Range<usize>,
) -> std::borrow::Cow<'_, [u8]> {
    let (mut start, mut bytes) = (0, Vec::new());
    for piece in pieces {
        let inside = &piece[range.start.saturating_sub(start).min(piece.len())
            ..range.end.saturating_sub(start).min(piece.len())];
        if inside.len() == range.len() {
            return inside.into();
        }
        bytes.extend_from_slice(inside);
        start += piece.len();
    }
    bytes.into()
}

fn subtree(start: usize, bytes: &[u8]) -> Hasher {
    let mut hasher = Hasher::new();
    hasher.set_input_offset(start as u64).update(bytes);
    hasher
}

/// `tail` follows the blocks. It is empty only if the whole input is.
fn finish(mut blocks: Vec<ChainingValue>, tail: &[u8]) -> blake3::Hash {
    if blocks.is_empty() {
        return blake3::hash(tail);
    }
    for block in tail.chunks(BLOCK) {
        blocks.push(subtree(blocks.len() * BLOCK, block).finalize_non_root());
    }
    let (left, right) = halves(&blocks);
    merge_subtrees_root(&left, &right, Mode::Hash)
}

/// The left subtree holds the largest power of two that leaves something for the right.
fn halves(blocks: &[ChainingValue]) -> (ChainingValue, ChainingValue) {
    let join = |blocks: &[ChainingValue]| match blocks {
        [only] => *only,
        _ => {
            let (left, right) = halves(blocks);
            merge_subtrees_non_root(&left, &right, Mode::Hash)
        }
    };
    let (left, right) = blocks.split_at(blocks.len().next_power_of_two() / 2);
    (join(left), join(right))
}
