//! The numbers, strings and hex that hotfix files are made of.

use core::fmt;

use crate::hotfix::Error;

/// Reading past the end is [`Error::Damaged`].
#[derive(Clone, Copy)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn rest(self) -> &'a [u8] {
        self.0
    }

    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..len).ok_or(Error::Damaged)
    }

    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N], Error> {
        self.take(N)?.first_chunk().ok_or(Error::Damaged)
    }

    /// Unsigned LEB128.
    pub fn number(&mut self) -> Result<u64, Error> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = *self.array()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Error::Damaged)
    }

    /// A number whose lowest bit is the sign.
    pub fn signed(&mut self) -> Result<i64, Error> {
        self.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    pub fn size(&mut self) -> Result<usize, Error> {
        self.number()?.try_into().map_err(|_| Error::Damaged)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Error> {
        let len = self.size()?;
        self.take(len)
    }

    pub fn text(&mut self) -> Result<&'a str, Error> {
        core::str::from_utf8(self.bytes()?).map_err(|_| Error::Damaged)
    }

    /// A count, and then that many items.
    #[cfg(feature = "alloc")]
    pub fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T, Error>,
    ) -> Result<alloc::vec::Vec<T>, Error> {
        (0..self.size()?).map(|_| item(self)).collect()
    }
}

/// Writes what [`Reader`] reads.
#[cfg(feature = "alloc")]
#[derive(Clone, Default)]
pub struct Writer(pub alloc::vec::Vec<u8>);

#[cfg(feature = "alloc")]
impl Writer {
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    pub fn number(&mut self, mut number: u64) -> &mut Self {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.raw(&[number as u8])
    }

    pub fn signed(&mut self, number: i64) -> &mut Self {
        self.number(((number << 1) ^ (number >> 63)) as u64)
    }

    pub fn size(&mut self, size: usize) -> &mut Self {
        self.number(size as u64)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.size(bytes.len()).raw(bytes)
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    pub fn list<T>(
        &mut self,
        items: &[T],
        mut item: impl for<'w> FnMut(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        items.iter().fold(self.size(items.len()), |writer, each| item(writer, each))
    }
}

/// Displays bytes in lower-case hex.
pub struct Hex<'a>(pub &'a [u8]);

impl fmt::Display for Hex<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Reads `prefix` and 64 hex digits, with any white space around them.
pub const fn parse_key(text: &str, prefix: &str) -> Option<[u8; 32]> {
    let (text, prefix) = (text.trim_ascii().as_bytes(), prefix.as_bytes());
    if text.len() != prefix.len() + 64 {
        return None;
    }
    let (mut key, mut at) = ([0; 32], 0);
    while at < text.len() {
        match (at.checked_sub(prefix.len()), (text[at] as char).to_digit(16)) {
            (None, _) if text[at] == prefix[at] => {}
            (Some(digit), Some(value)) => key[digit / 2] = key[digit / 2] << 4 | value as u8,
            _ => return None,
        }
        at += 1;
    }
    Some(key)
}

#[cfg(all(test, feature = "alloc"))]
mod tests {
    use super::*;

    #[test]
    fn numbers_come_back_as_they_were_written() {
        let mut writer = Writer::default();
        writer.number(300).signed(-2).number(u64::MAX).signed(i64::MIN).signed(i64::MAX);
        assert_eq!(writer.0[..3], [0xac, 0x02, 0x03]);
        let mut reader = Reader::new(&writer.0);
        assert_eq!((reader.number(), reader.signed(), reader.number()), (Ok(300), Ok(-2), Ok(u64::MAX)));
        assert_eq!((reader.signed(), reader.signed()), (Ok(i64::MIN), Ok(i64::MAX)));
        assert_eq!(reader.number(), Err(Error::Damaged));
    }
}
