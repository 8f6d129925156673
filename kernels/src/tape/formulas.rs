//! Functions that a few instructions spell out, with the bits of their scalar forms.

use std::ops::Neg;

use super::{Arithmetic, F64, Mask};

impl<'t> F64<'t> {
    /// A literal on the same trace.
    pub fn literal(self, value: f64) -> Self {
        self.trace.literal(value)
    }

    /// A [uniform](super::Trace::uniform) on the same trace.
    pub fn uniform(self, value: f64) -> Self {
        self.trace.uniform(value)
    }

    /// The magnitude.
    pub fn abs(self) -> Self {
        self.unary(Arithmetic::Abs)
    }

    /// As [`math::min`](crate::math::min).
    pub fn min(self, other: Self) -> Self {
        self.binary(Arithmetic::Min, other)
    }

    /// As [`math::max`](crate::math::max).
    pub fn max(self, other: Self) -> Self {
        self.binary(Arithmetic::Max, other)
    }

    /// Whether it is neither NaN nor infinite.
    pub fn is_finite(self) -> Mask<'t> {
        self.abs().lt(self.literal(f64::INFINITY))
    }

    /// Rounds toward +∞.
    pub fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// As [`math::round`](crate::math::round).
    pub fn round(self) -> Self {
        let below = self.floor();
        self.ceil().when(self.literal(0.5).le(self - below), below)
    }

    /// As [`math::hypot`](crate::math::hypot), of finite components.
    pub fn hypot<const N: usize>(components: [Self; N]) -> Self {
        let zero = components[0].literal(0.0);
        let largest = components.iter().fold(zero, |largest, it| largest.max(it.abs()));
        let (mut sum, mut lost) = (zero, zero);
        for component in components {
            let scaled = component.abs() / largest;
            let term = scaled * scaled - lost;
            let next = sum + term;
            (lost, sum) = ((next - sum) - term, next);
        }
        zero.when(largest.eq(zero), sum.sqrt() * largest)
    }

    /// As [`boxes::ulp`](crate::boxes::ulp).
    pub fn ulp(self) -> Self {
        // Scaled down by this, no finite number overflows below.
        const HEADROOM: f64 = (1_u64 << 60) as f64;
        let (least, infinity) =
            (self.literal(f32::MIN_POSITIVE.into()), self.literal(f64::INFINITY));
        let magnitude = self.abs().when(least.lt(self.abs()), least);
        // Rump's unit in the first place: these roundings leave the leading power of two.
        let spread = magnitude * (((1_u64 << 52) + 1) as f64 / HEADROOM);
        let leading = spread - spread * (1.0 - f64::EPSILON / 2.0);
        (leading * (HEADROOM * f64::from(f32::EPSILON))).when(magnitude.lt(infinity), infinity)
    }
}

impl Neg for F64<'_> {
    type Output = Self;
    fn neg(self) -> Self {
        self * -1.0
    }
}
