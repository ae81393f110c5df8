//! Curves and their sampling. The order of operations is part of the pack format, so that every reader
//! gives the same bits.

use crate::bytes::array;

/// How a curve runs between its points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// In straight lines.
    #[default]
    Linear = 0,
    /// Level with each point until the next.
    Constant = 1,
    /// Smoothly, and never beyond the two points on either side.
    Cubic = 2,
}

/// A `curve`: points in order of x.
#[derive(Clone, Copy)]
pub struct Curve<'a> {
    points: &'a [u8],
    interpolation: Interpolation,
}

impl<'a> Curve<'a> {
    pub(crate) const POINT_SIZE: usize = 16;

    /// A curve over pairs of little-endian `f64`.
    #[doc(hidden)]
    pub fn new(points: &'a [u8], interpolation: u8) -> Self {
        let interpolation = match interpolation {
            1 => Interpolation::Constant,
            2 => Interpolation::Cubic,
            _ => Interpolation::Linear,
        };
        Self { points, interpolation }
    }

    /// How it runs between its points.
    pub fn interpolation(self) -> Interpolation {
        self.interpolation
    }

    /// The points, as (x, y).
    pub fn points(self) -> impl ExactSizeIterator<Item = (f64, f64)> + Clone {
        (0..self.len()).map(move |index| self.point(index))
    }

    /// The curve's value at `x`. It is level before the first point and after the last.
    pub fn at(self, x: f64) -> f64 {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low + (high - low) / 2;
            if self.point(middle).0 <= x { low = middle + 1 } else { high = middle }
        }
        if low == 0 {
            return self.point(0).1;
        }
        let (left, (x0, y0)) = (low - 1, self.point(low - 1));
        if low == self.len() || self.interpolation == Interpolation::Constant {
            return y0;
        }
        let (x1, y1) = self.point(low);
        let (width, rise) = (x1 - x0, y1 - y0);
        let t = (x - x0) / width;
        if self.interpolation == Interpolation::Linear {
            return y0 + rise * t;
        }
        let (start, end) = (self.tangent(left) * width, self.tangent(low) * width);
        let (square, cube) = (3.0 * rise - 2.0 * start - end, start + end - 2.0 * rise);
        y0 + t * (start + t * (square + t * cube))
    }

    /// The harmonic mean of the slopes on either side, which keeps each segment monotone.
    fn tangent(self, index: usize) -> f64 {
        if index == 0 {
            return self.slope(0);
        }
        let before = self.slope(index - 1);
        if index + 1 == self.len() {
            return before;
        }
        let after = self.slope(index);
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    }

    fn slope(self, index: usize) -> f64 {
        let ((x0, y0), (x1, y1)) = (self.point(index), self.point(index + 1));
        (y1 - y0) / (x1 - x0)
    }

    fn len(self) -> usize {
        self.points.len() / Self::POINT_SIZE
    }

    fn point(self, index: usize) -> (f64, f64) {
        let at = index * Self::POINT_SIZE;
        (f64::from_le_bytes(array(self.points, at)), f64::from_le_bytes(array(self.points, at + 8)))
    }
}

impl core::fmt::Debug for Curve<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_list().entries(self.points()).finish()
    }
}
