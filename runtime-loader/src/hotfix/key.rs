//! The public keys that a game trusts.

use core::fmt;

use super::format::{Hex, PUBLIC_KEY_PREFIX, parse_key};

/// An Ed25519 public key. It displays as a `.pub` file holds it.
///
/// A game lists the keys that it trusts from the lowest rank to the highest: the everyday key, then
/// the spares that are kept offline. A file that is signed by one retires those before it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    /// Reads the text of a `.pub` file. It can make a constant of `include_str!`.
    pub const fn parse(text: &str) -> Option<Self> {
        match parse_key(text, PUBLIC_KEY_PREFIX) {
            Some(bytes) => Some(Self(bytes)),
            None => None,
        }
    }

    /// The key with these bytes, in the encoding of RFC 8032.
    pub const fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The key's bytes.
    pub const fn to_bytes(self) -> [u8; 32] {
        self.0
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PUBLIC_KEY_PREFIX}{}", Hex(&self.0))
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_public_key_parses() {
        let text = "datac-public-1:000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1eFF\r\n";
        let bytes = PublicKey::parse(text).unwrap().to_bytes();
        assert_eq!((bytes[0], bytes[30], bytes[31]), (0, 30, 255));
        assert_eq!(PublicKey::parse(&text[..text.len() - 3]), None);
        assert_eq!(PublicKey::parse(&text[1..]), None);
        let secret = "datac-secret-1:000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
        assert_eq!(PublicKey::parse(secret), None);
        let not_hex = "datac-public-1:g00102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f";
        assert_eq!(PublicKey::parse(not_hex), None);
    }
}
