//! Sines and cosines that are wanted only as f32, for half the work of their f64 bits.
//!
//! A short series gives a range that the f64 result lies in. Nearly always both its ends round to
//! one f32, which is then the answer. If not, the scalar form is asked.

use std::f64::consts::FRAC_1_PI;

use super::float::{LOW_BITS, flip, from_high, horner};
use super::trig::QUARTER_TURN;
use crate::isa::LANES;

/// Below this, a multiple of a piece of π/2 is exact.
const REACH: f64 = (1 << 19) as f64;
/// Over four times the error of the series and of the scalar form, as a share of the result: 2^−42.
const SERIES_ERROR: f64 = from_high((1023 - 42) << 20);
/// The same for the reduction, as a share of the angle: 2^−80.
const REDUCTION_ERROR: f64 = from_high((1023 - 80) << 20);

/// Taylor's series of `sin(x) / x` in `x²`, good to 2^−44 within a quarter turn.
const SERIES: [f64; 9] = {
    let (mut series, mut term) = ([1.0; 9], 1);
    while term < series.len() {
        series[term] = -series[term - 1] / (2 * term * (2 * term + 1)) as f64;
        term += 1;
    }
    series
};

/// [`sin`](super::sin) of each lane, rounded to f32.
#[inline(always)]
pub fn sin(angles: [f64; LANES]) -> [f32; LANES] {
    shifted_sine(angles, 0.0).unwrap_or_else(|| settle(angles, super::sin))
}

/// [`cos`](super::cos) of each lane, rounded to f32.
#[inline(always)]
pub fn cos(angles: [f64; LANES]) -> [f32; LANES] {
    shifted_sine(angles, 1.0).unwrap_or_else(|| settle(angles, super::cos))
}

/// The sines of angles with `shift` quarter turns added, unless any is in doubt.
#[inline(always)]
fn shifted_sine(angles: [f64; LANES], shift: f64) -> Option<[f32; LANES]> {
    let (mut sines, mut doubts) = ([0.0; LANES], 0);
    for (sine, &angle) in sines.iter_mut().zip(&angles) {
        let biased = (angle * FRAC_1_PI + 0.5 * shift) + LOW_BITS;
        let quarters = 2.0 * (biased - LOW_BITS) - shift;
        let rest = (angle - quarters * QUARTER_TURN[0].0) - quarters * QUARTER_TURN[0].1;
        let rough = flip(rest * horner(rest * rest, SERIES), biased.to_bits() << 63);
        let error = rough.abs() * SERIES_ERROR + angle.abs() * REDUCTION_ERROR;
        *sine = (rough - error) as f32;
        doubts |= u32::from((*sine != (rough + error) as f32) | (angle.abs() >= REACH));
    }
    (doubts == 0).then_some(sines)
}

#[cold]
#[inline(never)]
fn settle(angles: [f64; LANES], function: fn(f64) -> f64) -> [f32; LANES] {
    angles.map(|angle| function(angle) as f32)
}
