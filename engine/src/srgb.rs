//! The sRGB curve, with the same bits on every machine. It goes on past 1, and is straight below 0.

use pcg_kernels::math::pow;

const SLOPE: f64 = 12.92;
/// Where the straight part meets the curve. The standard rounds this, which leaves a step.
const LINEAR_KNEE: f64 = 0.003_130_668_442_500_63;

/// A linear component as sRGB.
pub(crate) fn encode(linear: f64) -> f64 {
    if linear <= LINEAR_KNEE { linear * SLOPE } else { 1.055 * pow(linear, 1.0 / 2.4) - 0.055 }
}

/// An sRGB component as linear.
pub(crate) fn decode(encoded: f64) -> f32 {
    let is_straight = encoded <= LINEAR_KNEE * SLOPE;
    (if is_straight { encoded / SLOPE } else { pow((encoded + 0.055) / 1.055, 2.4) }) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_gives_back_the_bits_that_were_encoded() {
        assert_eq!([0.0, 0.5, 1.0].map(decode), [0.0, 0.214_041_14, 1.0]);
        let knee = (LINEAR_KNEE as f32).to_bits();
        for bits in (0..4.0_f32.to_bits()).step_by(99_991).chain(knee - 500..knee + 500) {
            assert_eq!(decode(encode(f32::from_bits(bits).into())).to_bits(), bits);
        }
    }
}
