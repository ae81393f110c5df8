//! Decimal arithmetic that loses nothing, so that 90 times 0.35 is 31.5 and rounds up.

/// `mantissa` × 10^`exponent`. An operation gives `None` where that takes more than 38 digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exact {
    pub mantissa: i128,
    pub exponent: i32,
}

impl Exact {
    pub fn whole(mantissa: i128) -> Self {
        Self { mantissa, exponent: 0 }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let exponent = self.exponent.min(other.exponent);
        let scaled = |number: Self| number.mantissa.checked_mul(power(number.exponent.abs_diff(exponent))?);
        Some(Self { mantissa: scaled(self)?.checked_add(scaled(other)?)?, exponent })
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let mantissa = self.mantissa.checked_mul(other.mantissa)?;
        Some(Self { mantissa, exponent: self.exponent.checked_add(other.exponent)? })
    }

    /// Halves go away from zero.
    pub fn rounded(self) -> Option<i128> {
        match power(self.exponent.unsigned_abs()) {
            scale if self.exponent >= 0 => self.mantissa.checked_mul(scale?),
            Some(scale) => Some(self.mantissa / scale + self.mantissa % scale / (scale / 2)),
            None => Some(0),
        }
    }
}

fn power(exponent: u32) -> Option<i128> {
    10_i128.checked_pow(exponent)
}

impl std::fmt::Display for Exact {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}e{}", self.mantissa, self.exponent)
    }
}
