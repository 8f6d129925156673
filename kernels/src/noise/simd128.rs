//! Cells and Perlin's blend in WebAssembly's vectors, where the compiler leaves most of them scalar.
//!
//! The operations and their order are those of `cubic`, two lanes at a time.

use std::arch::wasm32::*;

use bytemuck::cast;

use super::cubic::{PERLIN_SCALE, Span};
use super::points::{Cell, Lanes, Points, Remoteness};
use crate::isa::LANES;

#[inline(always)]
fn pair(lanes: &Lanes<f64>, pair: usize) -> v128 {
    cast(lanes.as_chunks::<2>().0[pair])
}

#[inline(always)]
pub fn span(points: &Points, group: usize, axis: usize, remoteness: &mut Remoteness) -> Span {
    let (positions, sampling) = (points.positions(group, axis), &points.sampling);
    let (frequency, offset) = (f64x2_splat(sampling.frequency), f64x2_splat(sampling.offset[axis]));
    let (bias, mut span, mut strays) = (f64x2_splat(Cell::BIAS), Span::default(), u64x2_splat(0));
    for quad in 0..LANES / 4 {
        let mut biased = [bias; 2];
        for (half, biased) in biased.iter_mut().enumerate() {
            let coordinate =
                f64x2_add(f64x2_mul(pair(positions, 2 * quad + half), frequency), offset);
            let floor = f64x2_floor(coordinate);
            *biased = f64x2_add(floor, bias);
            strays = v128_or(strays, v128_xor(*biased, bias));
            span.fraction.as_chunks_mut::<2>().0[2 * quad + half] =
                cast(f64x2_sub(coordinate, floor));
        }
        let cells = u32x4_shuffle::<0, 2, 4, 6>(biased[0], biased[1]);
        span.cell.as_chunks_mut::<4>().0[quad] = cast(cells);
    }
    remoteness.note_bits(0, u64x2_extract_lane::<0>(strays) | u64x2_extract_lane::<1>(strays));
    span
}

/// Blends a group, given each lane's [`Gradients`](super::gradient::Gradients).
#[inline(always)]
pub fn perlin<const FLAT: bool>(
    fractions: &[Lanes<f64>; 3],
    gradients: &Lanes<u32>,
    out: &mut Lanes<f32>,
) {
    for (place, out) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        let [first, second] = gradients.as_chunks().0[place];
        // Each is in both halves of its lane, so that comparing words makes a mask for the whole.
        let gradients = u32x4(first, first, second, second);
        let at @ [x, y, z] =
            [pair(&fractions[0], place), pair(&fractions[1], place), pair(&fractions[2], place)];
        let across = fade(x);
        let mut near = edge::<FLAT>(gradients, at, across, 0);
        let mut far = edge::<FLAT>(gradients, at, across, 2);
        if !FLAT {
            near = mix(near, edge::<FLAT>(gradients, at, across, 4), fade(y));
            far = mix(far, edge::<FLAT>(gradients, at, across, 6), fade(y));
        }
        let blend = f64x2_add(mix(near, far, fade(z)), f64x2_splat(0.0));
        let rounded = f32x4_demote_f64x2_zero(f64x2_mul(f64x2_splat(PERLIN_SCALE), blend));
        *out = cast(u64x2_extract_lane::<0>(rounded));
    }
}

#[inline(always)]
fn edge<const FLAT: bool>(
    gradients: v128,
    [x, y, z]: [v128; 3],
    across: v128,
    corner: u32,
) -> v128 {
    let (y, z) = (less(y, corner >> 2), less(z, corner >> 1 & 1));
    let low = dot::<FLAT>(gradients, corner, [x, y, z]);
    mix(low, dot::<FLAT>(gradients, corner + 1, [less(x, 1), y, z]), across)
}

#[inline(always)]
fn less(offset: v128, steps: u32) -> v128 {
    if steps == 0 { offset } else { f64x2_sub(offset, f64x2_splat(1.0)) }
}

#[inline(always)]
fn dot<const FLAT: bool>(gradients: v128, corner: u32, [x, y, z]: [v128; 3]) -> v128 {
    let first_is_y = i32x4_shr(i32x4_shl(gradients, 30 - 4 * corner), 31);
    let second_is_y = u32x4_eq(v128_and(gradients, u32x4_splat(3 << (4 * corner))), u32x4_splat(0));
    f64x2_add(
        term::<FLAT>(i32x4_shl(gradients, 29 - 4 * corner), first_is_y, x, y),
        term::<FLAT>(i32x4_shl(gradients, 28 - 4 * corner), second_is_y, z, y),
    )
}

/// `value`, or `y` where that takes its place, with the sign that is the top bit of `signs`.
#[inline(always)]
fn term<const FLAT: bool>(signs: v128, is_y: v128, value: v128, y: v128) -> v128 {
    let sign = v128_and(signs, u64x2_splat(1 << 63));
    match FLAT {
        true => v128_andnot(v128_xor(value, sign), is_y),
        false => v128_xor(v128_bitselect(y, value, is_y), sign),
    }
}

#[inline(always)]
fn fade(t: v128) -> v128 {
    let inner = f64x2_sub(f64x2_mul(t, f64x2_splat(6.0)), f64x2_splat(15.0));
    f64x2_mul(f64x2_mul(f64x2_mul(t, t), t), f64x2_add(f64x2_mul(t, inner), f64x2_splat(10.0)))
}

#[inline(always)]
fn mix(low: v128, high: v128, weight: v128) -> v128 {
    f64x2_add(low, f64x2_mul(f64x2_sub(high, low), weight))
}
