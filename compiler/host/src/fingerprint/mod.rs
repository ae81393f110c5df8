//! Hashes of files, and of whatever a cached result depends on.

mod tree;

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
pub use tree::hash_with_digest;
use twox_hash::XxHash3_128;

use crate::parallel;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// It tells one version of a user's own data from another, and is no proof against forgery. XXH3 is several
    /// times as fast as BLAKE3, which only joins its results.
    pub fn of_bytes(bytes: &[u8], jobs: usize) -> Self {
        const BLOCK: usize = 2 << 20;
        let blocks =
            parallel::map(jobs, bytes.chunks(BLOCK), |block| XxHash3_128::oneshot(block).to_le_bytes());
        Self(blake3::hash(blocks.as_flattened()).into())
    }

    pub fn of(value: &impl Hash) -> Self {
        let mut bytes = Collector(Vec::with_capacity(256));
        value.hash(&mut bytes);
        Self(blake3::hash(&bytes.0).into())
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
