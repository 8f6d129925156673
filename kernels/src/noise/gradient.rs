//! The twelve gradients along a cube's face diagonals, without a table or a division.

/// The gradients of up to eight corners, four bits each: two pick a pair of axes, two their signs.
#[derive(Clone, Copy, Default)]
pub struct Gradients(pub u32);

impl Gradients {
    /// Gradient `hash % 12`, at one corner.
    #[inline(always)]
    pub fn pick(hash: u32, corner: usize) -> Self {
        // The top two bits are 00, 01 or 1x as `hash / 4` is 0, 1 or 2 modulo 3.
        let third = (hash >> 2).wrapping_mul(0x5555_5556);
        Self(((third & 3 << 30) | (hash & 3)).rotate_left(2 + 4 * corner as u32))
    }

    /// The gradients that some corners' hashes pick.
    #[inline(always)]
    pub fn of(hashes: &[u32]) -> Self {
        let mut all = 0;
        for (corner, &hash) in hashes.iter().enumerate() {
            all |= Self::pick(hash, corner).0;
        }
        Self(all)
    }

    /// The dot product of a corner's gradient with an offset, but for the sign of a zero.
    #[inline(always)]
    pub fn dot(self, corner: usize, [x, y, z]: [f64; 3]) -> f64 {
        let (first_is_y, second_is_y) = self.axes(corner);
        self.signed(corner, 0, if first_is_y { y } else { x })
            + self.signed(corner, 1, if second_is_y { y } else { z })
    }

    /// [`Self::dot`] with an offset whose y is zero.
    #[inline(always)]
    pub fn flat_dot(self, corner: usize, [x, _, z]: [f64; 3]) -> f64 {
        let (first_is_y, second_is_y) = self.axes(corner);
        let (x, z) = (self.signed(corner, 0, x), self.signed(corner, 1, z));
        (if first_is_y { 0.0 } else { x }) + (if second_is_y { 0.0 } else { z })
    }

    /// Whether y takes the place of x in the first term, and of z in the second.
    #[inline(always)]
    fn axes(self, corner: usize) -> (bool, bool) {
        let bits = u64::from(self.0);
        (((bits << (62 - 4 * corner)) as i64) < 0, bits & 3 << (4 * corner) == 0)
    }

    #[inline(always)]
    fn signed(self, corner: usize, term: usize, value: f64) -> f64 {
        let sign = u64::from(self.0) << (61 - 4 * corner - term) & 1 << 63;
        f64::from_bits(value.to_bits() ^ sign)
    }
}
