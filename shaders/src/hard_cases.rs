//! Operands on which a quotient or root that is nearly always right goes wrong.
//!
//! Random operands never come within 2^−50 of an ulp of a tie, so those are constructed.

use pcg_kernels::hash::combine;

const FRACTION: u64 = (1 << 52) - 1;

/// A dividend, which is also a number to take the root of, and a divisor.
pub(crate) fn operands(index: u32) -> [f64; 2] {
    let draw = |salt: u32| {
        u64::from(combine(&[index, salt, 0])) << 32 | u64::from(combine(&[index, salt, 1]))
    };
    let with_exponent = |salt, exponent: u64| f64::from_bits(exponent << 52 | draw(salt) >> 12);
    // An even power of two, which takes a 53-bit integer near 1 or anywhere else.
    let scale = |salt| match draw(salt) % 2 {
        0 => f64::from_bits(971 << 52),
        _ => f64::from_bits((1 + draw(salt) / 2 % 985 * 2) << 52),
    };
    let miss = draw(0) % 16;
    let [a, b] = match index % 8 {
        0 | 1 => {
            let divisor = draw(1) >> 11 | 1 << 52 | 1;
            [dividend_near_tie(divisor, 2 * miss + 1) * scale(2), divisor as f64 * scale(3)]
        }
        // Newton's steps for a reciprocal do worst on a divisor of nearly all ones.
        2 => {
            let square = square_near_tie((8 * miss + 1).wrapping_sub(64));
            return [square * scale(1), ((2 * FRACTION + 1) - draw(2) % 4) as f64 * scale(3)];
        }
        3 => [1, 2].map(|salt| f64::from_bits(draw(salt))),
        // Subnormal operands, and quotients about the ends of the range.
        4 => {
            let tiny = |salt| f64::from_bits(draw(salt) >> (10 + draw(salt + 1) % 54));
            [tiny(1), if miss < 4 { tiny(3) } else { with_exponent(3, 1015 + draw(4) % 64) }]
        }
        5 => {
            let divisor = [1021, 1022, 1023, 2045][miss as usize % 4] + draw(3) % 2;
            [with_exponent(1, [2046, 1023][miss as usize / 14]), with_exponent(2, divisor)]
        }
        // Only a subnormal quotient can be a tie.
        6 => {
            let factor = draw(1) >> 44 | 1;
            [f64::from_bits(factor * (draw(2) >> (33 + miss) | 1)), 2.0 * factor as f64]
        }
        // Exact quotients and roots, and their neighbours.
        _ => {
            let root = (draw(1) >> 38 | 1) as f64;
            [f64::from_bits((root * root).to_bits() + miss % 3 - 1) * scale(2), root]
        }
    };
    [if draw(8) % 8 == 0 { -a } else { a }, if draw(9) % 2 == 0 { -b } else { b }]
}

/// The integer that, times 2^54, is `miss` away from the product of an odd divisor and a tie: an odd
/// number of 54 bits.
fn dividend_near_tie(divisor: u64, miss: u64) -> f64 {
    let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(divisor.wrapping_mul(x)));
    let tie = upper_tie((0..5).fold(divisor, newton).wrapping_mul(miss));
    ((u128::from(tie) * u128::from(divisor) + (1 << 53)) >> 54) as f64
}

/// The integer that, times 2^54, is `miss` away from the square of a tie. `miss` is 1 modulo 8.
fn square_near_tie(miss: u64) -> f64 {
    let lift = |x: u64, bit: u32| x + ((x.wrapping_mul(x) ^ miss) >> bit & 1) * (1 << (bit - 1));
    let tie = upper_tie((3..55).fold(1, lift));
    2.0 * ((u128::from(tie).pow(2) + (1 << 54)) >> 55) as f64
}

/// Whichever of an odd number and its negative, modulo 2^54, has 54 bits.
fn upper_tie(residue: u64) -> u64 {
    let residue = residue % (1 << 54);
    residue.max((1 << 54) - residue)
}
