//! Hashing on several threads.

use datac_host::fingerprint::hash_with_digest;

/// What one thread hashes.
const BLOCK: usize = 1 << 20;

#[test]
fn equals_the_plain_hash_at_every_boundary() {
    let bytes: Vec<u8> = (0..5 * BLOCK + 40).map(|position| (position % 251) as u8).collect();
    for len in [
        0,
        1,
        BLOCK - 32,
        BLOCK - 1,
        BLOCK,
        BLOCK + 1,
        2 * BLOCK - 31,
        2 * BLOCK,
        3 * BLOCK + 7,
        4 * BLOCK,
        bytes.len(),
    ] {
        let pieces: Vec<&[u8]> = bytes[..len].chunks(700_001).collect();
        let (digest, whole) = hash_with_digest(&pieces, 2);
        assert_eq!(blake3::hash(&bytes[..len]), digest, "{len} bytes");
        assert_eq!(blake3::hash(&[&bytes[..len], &digest].concat()), whole, "{len} bytes");
    }
}
