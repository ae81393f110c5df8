//! Exact decimal numbers, with no float on the way.

use super::LiteralError;
use crate::model::Exact;

/// `digits` × 10^`exponent`, with no zero at either end of the digits.
pub(super) struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    exponent: i64,
}

impl Decimal {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let plain = without_separators(text);
        let (negative, text) = split_sign(plain.as_deref().unwrap_or(text));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (exponent_is_negative, exponent) = split_sign(exponent);
        let mut digits: Vec<u8> = whole.bytes().chain(fraction.bytes()).collect();
        if digits.is_empty()
            || exponent.is_empty()
            || !digits.iter().chain(exponent.as_bytes()).all(u8::is_ascii_digit)
        {
            return None;
        }
        let exponent = i64::from(exponent.parse().unwrap_or(i32::MAX));
        let mut exponent = if exponent_is_negative { -exponent } else { exponent } - fraction.len() as i64;
        digits.iter_mut().for_each(|digit| *digit -= b'0');
        while digits.pop_if(|digit| *digit == 0).is_some() {
            exponent += 1;
        }
        digits.drain(..digits.iter().take_while(|&&digit| digit == 0).count());
        Some(Self { negative, exponent: if digits.is_empty() { 0 } else { exponent }, digits })
    }

    /// The number times `scale`, rounded to the nearest integer with ties away from zero.
    pub(super) fn scaled(&self, scale: u64) -> Result<i128, LiteralError> {
        let point = self.digits.len() as i64 + self.exponent;
        if point > 24 {
            return Err(LiteralError::OutOfRange);
        }
        let digit = |position: i64| {
            usize::try_from(position)
                .ok()
                .and_then(|position| self.digits.get(position))
                .map_or(0, |&digit| i128::from(digit))
        };
        let whole = (0..point).fold(0, |whole, position| whole * 10 + digit(position));
        // Long multiplication of the fraction by twice the scale, keeping only the carry.
        let fraction = (point.max(-40)..self.digits.len() as i64).rev();
        let halves =
            fraction.fold(0, |carry, position| (digit(position) * 2 * i128::from(scale) + carry) / 10);
        match whole * i128::from(scale) + (halves + 1) / 2 {
            0 if !self.digits.is_empty() => Err(LiteralError::Vanishes),
            magnitude => Ok(if self.negative { -magnitude } else { magnitude }),
        }
    }
}

pub(super) fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// `1_000` as `1000`, if it has such separators and each lies between digits.
pub(super) fn without_separators(text: &str) -> Option<String> {
    let bytes = text.as_bytes();
    let is_between_digits = |at: usize| {
        at > 0 && bytes[at - 1].is_ascii_digit() && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
    };
    (text.contains('_') && text.match_indices('_').all(|(at, _)| is_between_digits(at)))
        .then(|| text.replace('_', ""))
}

#[inline]
pub fn parse_integer(text: &str) -> Result<i128, LiteralError> {
    match text.parse::<i64>() {
        Ok(value) => Ok(value.into()),
        Err(_) => parse_unusual_integer(text),
    }
}

#[cold]
fn parse_unusual_integer(text: &str) -> Result<i128, LiteralError> {
    let (negative, unsigned) = split_sign(text);
    let radix = match unsigned.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ => {
            let decimal = Decimal::parse(text).ok_or(LiteralError::Malformed)?;
            return if decimal.exponent < 0 { Err(LiteralError::Fractional) } else { decimal.scaled(1) };
        }
    };
    let digits = &unsigned[2..];
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(LiteralError::Malformed);
    }
    let magnitude = i128::from_str_radix(digits, radix).map_err(|_| LiteralError::OutOfRange)?;
    Ok(if negative { -magnitude } else { magnitude })
}

/// The bits of the nearest 32.32 number.
pub fn parse_fixed(text: &str) -> Result<i64, LiteralError> {
    let bits = Decimal::parse(text).ok_or(LiteralError::Malformed)?.scaled(1 << 32)?;
    bits.try_into().map_err(|_| LiteralError::OutOfRange)
}

pub fn parse_exact(text: &str) -> Result<Exact, LiteralError> {
    let Some(Decimal { negative, digits, exponent }) = Decimal::parse(text) else {
        return parse_integer(text).map(Exact::whole);
    };
    let add = |number: i128, &digit: &u8| number.checked_mul(10)?.checked_add(digit.into());
    let parts = digits.iter().try_fold(0, add).zip(i32::try_from(exponent).ok());
    let (magnitude, exponent) = parts.ok_or(LiteralError::OutOfRange)?;
    Ok(Exact { mantissa: if negative { -magnitude } else { magnitude }, exponent })
}
