//! BLAKE3 hashes of files and of whatever a cached result depends on.

mod tree;

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
pub use tree::hash_with_digest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn of_bytes(bytes: &[u8], jobs: usize) -> Self {
        const WORTH_THREADS: usize = 4 << 20;
        Self(if bytes.len() < WORTH_THREADS {
            blake3::hash(bytes).into()
        } else {
            hash_with_digest(&[bytes], jobs).0
        })
    }

    pub fn of(value: &impl Hash) -> Self {
        let mut bytes = Collector(Vec::with_capacity(256));
        value.hash(&mut bytes);
        Self::of_bytes(&bytes.0, 1)
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

/// Collects what `Hash` feeds it, which tells any two values of a type apart.
struct Collector(Vec<u8>);

impl Hasher for Collector {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        datac_loader::format::murmur64a(&self.0, 0)
    }
}

impl From<[u8; 32]> for Fingerprint {
    fn from(hash: [u8; 32]) -> Self {
        Self(hash)
    }
}
