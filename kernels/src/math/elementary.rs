//! The simple functions on which JavaScript and Rust disagree.

macro_rules! extremes {
    ($float:ty, $min:ident, $max:ident) => {
        /// The lesser of two numbers. NaN wins, and −0 is below +0.
        #[inline(always)]
        pub fn $min(a: $float, b: $float) -> $float {
            // The two differ only for a NaN or opposite zeros, where `or` keeps the NaN or the sign.
            let (one, other) = (if a < b { a } else { b }, if b < a { b } else { a });
            <$float>::from_bits(one.to_bits() | other.to_bits())
        }

        /// The greater of two numbers. NaN wins, and +0 is above −0.
        #[inline(always)]
        pub fn $max(a: $float, b: $float) -> $float {
            -$min(-a, -b)
        }
    };
}

extremes!(f64, min, max);
extremes!(f32, min32, max32);

/// The nearest integer, with ties toward +∞. A zero result has the sign of `x`.
#[inline(always)]
pub fn round(x: f64) -> f64 {
    let below = x.floor();
    (if x - below >= 0.5 { below + 1.0 } else { below }).copysign(x)
}

/// The length of a vector, by a scaled and compensated sum. An infinity wins over a NaN.
#[inline(always)]
pub fn hypot(components: &[f64]) -> f64 {
    let (mut largest, mut infinite) = (0.0, false);
    for component in components {
        largest = max(largest, component.abs());
        infinite |= component.is_infinite();
    }
    let (mut sum, mut lost) = (0.0, 0.0);
    for component in components {
        let scaled = component.abs() / largest;
        let term = scaled * scaled - lost;
        let next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    let length = if largest == 0.0 { 0.0 } else { f64::sqrt(sum) * largest };
    if infinite { f64::INFINITY } else { length }
}
