//! 32.32 fixed point.

use core::fmt;
use core::ops::{Add, Div, Mul, Neg, Sub};

/// A 32.32 fixed-point number. Its arithmetic gives the same bits on every machine and in every build
/// profile: the operators wrap, products round down and quotients round towards zero.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed(i64);

impl Fixed {
    /// 0.
    pub const ZERO: Self = Self(0);
    /// 1.
    pub const ONE: Self = Self(1 << 32);

    /// The number `bits` / 2³².
    pub const fn from_bits(bits: i64) -> Self {
        Self(bits)
    }

    /// The number times 2³².
    pub const fn to_bits(self) -> i64 {
        self.0
    }

    /// A whole number.
    pub const fn from_int(value: i32) -> Self {
        Self((value as i64) << 32)
    }

    /// The greatest whole number that is not above it.
    pub const fn floor(self) -> i32 {
        (self.0 >> 32) as i32
    }

    /// The nearest `f64`, for display. A simulation should not depend on it.
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / 4_294_967_296.0
    }

    /// The product, unless it overflows.
    pub fn checked_mul(self, other: Self) -> Option<Self> {
        self.wide_product(other).try_into().ok().map(Self)
    }

    /// The quotient, unless it overflows or `other` is zero.
    pub fn checked_div(self, other: Self) -> Option<Self> {
        self.wide_quotient(other)?.try_into().ok().map(Self)
    }

    fn wide_product(self, other: Self) -> i128 {
        (i128::from(self.0) * i128::from(other.0)) >> 32
    }

    fn wide_quotient(self, other: Self) -> Option<i128> {
        (i128::from(self.0) << 32).checked_div(other.0.into())
    }
}

impl Add for Fixed {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Fixed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Fixed {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl Mul for Fixed {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.wide_product(other) as i64)
    }
}

/// Dividing by zero gives the greatest or the least number, by the dividend's sign.
impl Div for Fixed {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let by_zero = if self.0 < 0 { i64::MIN } else { i64::MAX };
        Self(self.wide_quotient(other).map_or(by_zero, |bits| bits as i64))
    }
}

/// The shortest decimal that datac reads back as the same bits.
impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let magnitude = self.0.unsigned_abs();
        write!(f, "{}{}", if self.0 < 0 { "-" } else { "" }, magnitude >> 32)?;
        let fraction = u128::from(magnitude as u32);
        if fraction == 0 {
            return Ok(());
        }
        // Ten digits always tell two neighbours apart.
        let mut width = 1;
        loop {
            let scale = 10u128.pow(width);
            let digits = (fraction * scale + (1 << 31)) >> 32;
            if width == 10 || ((digits << 32) + scale / 2) / scale == fraction {
                return write!(f, ".{digits:00$}", width as usize);
            }
            width += 1;
        }
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
