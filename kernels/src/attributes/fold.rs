//! Folding one component of a whole domain.

use crate::geometry::Numbers;

/// The folds of a list of numbers, in their order, with NaNs left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Totals {
    /// How many are not NaN.
    pub count: usize,
    /// Their running sum.
    pub sum: f64,
    /// The first of the smallest, or +Infinity.
    pub min: f64,
    /// The first of the largest, or -Infinity.
    pub max: f64,
}

impl Totals {
    const NONE: Self = Self { count: 0, sum: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY };

    /// Folds the first `len` numbers. A sum's order shows in its bits, so this is one sequential pass.
    pub fn of(numbers: Numbers, len: usize) -> Self {
        match numbers {
            Numbers::F32(values) => values.iter().map(|&x| x.into()).fold(Self::NONE, Self::with),
            _ => (0..len).map(|index| numbers.get(index)).fold(Self::NONE, Self::with),
        }
    }

    /// The mean, or 0 of nothing.
    pub fn average(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    #[inline(always)]
    fn with(self, x: f64) -> Self {
        if x.is_nan() {
            return self;
        }
        Self {
            count: self.count + 1,
            sum: self.sum + x,
            min: if x < self.min { x } else { self.min },
            max: if x > self.max { x } else { self.max },
        }
    }
}
