//! The envelope of a patch or an index: magic, version, the signers' keys, a body and their signatures.

use ed25519_dalek::{Signature, VerifyingKey};

use super::{Reader, VERSION};
use crate::hotfix::{Error, PublicKey};

pub const MAX_SIGNERS: usize = 8;
pub const SIGNATURE_SIZE: usize = 64;

/// A file that has been taken apart, and not yet verified.
#[derive(Clone, Copy)]
pub struct Signed<'a> {
    pub body: &'a [u8],
    signers: &'a [[u8; 32]],
    /// All that precedes the signatures.
    message: &'a [u8],
    signatures: &'a [[u8; SIGNATURE_SIZE]],
}

impl<'a> Signed<'a> {
    pub fn open(bytes: &'a [u8], magic: [u8; 8]) -> Result<Self, Error> {
        let mut reader = Reader::new(bytes.strip_prefix(&magic).ok_or(Error::WrongKind)?);
        if reader.number()? != VERSION {
            return Err(Error::TooNew);
        }
        let count = reader.size()?;
        if !(1..=MAX_SIGNERS).contains(&count) {
            return Err(Error::Damaged);
        }
        let signers = reader.take(count * 32)?.as_chunks().0;
        let body = reader.take(reader.rest().len().wrapping_sub(count * SIGNATURE_SIZE))?;
        let (message, signatures) = bytes.split_at(bytes.len() - count * SIGNATURE_SIZE);
        Ok(Self { body, signers, message, signatures: signatures.as_chunks().0 })
    }

    pub fn signers(self) -> impl Iterator<Item = PublicKey> {
        self.signers.iter().copied().map(PublicKey::from_bytes)
    }

    /// The position of the last of `keys` that signed. Every signature must hold, trusted or not, so
    /// that no byte of the file can be altered.
    pub fn verify(self, keys: &[PublicKey]) -> Result<usize, Error> {
        let rank =
            keys.iter().rposition(|key| self.signers.contains(&key.to_bytes())).ok_or(Error::Untrusted)?;
        for (signer, signature) in self.signers.iter().zip(self.signatures) {
            VerifyingKey::from_bytes(signer)
                .and_then(|key| key.verify_strict(self.message, &Signature::from_bytes(signature)))
                .map_err(|_| Error::Damaged)?;
        }
        Ok(rank)
    }
}
