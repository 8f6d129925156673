//! The twelve gradients along a cube's face diagonals, without a table or a division.

/// A gradient: its two signs in the lowest bits, and its pair of axes in the highest.
#[derive(Clone, Copy, Default)]
pub struct Gradient(pub u32);

impl Gradient {
    /// Gradient `hash % 12`.
    #[inline(always)]
    pub fn pick(hash: u32) -> Self {
        // The top two bits are 00, 01 or 1x as `hash / 4` is 0, 1 or 2 modulo 3.
        let third = (hash >> 2).wrapping_mul(0x5555_5556);
        Self((third & !3) | (hash & 3))
    }

    /// The dot product with an offset, but for the sign of a zero.
    #[inline(always)]
    pub fn dot(self, [x, y, z]: [f64; 3]) -> f64 {
        let code = self.0 as i32 as i64;
        let first = if code < 0 { y } else { x };
        let second = if code >> 30 == 0 { y } else { z };
        let signed =
            |term: f64, sign: i64| f64::from_bits(term.to_bits() ^ (sign as u64 & 1 << 63));
        signed(first, code << 63) + signed(second, code << 62)
    }
}
