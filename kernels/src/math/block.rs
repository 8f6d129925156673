//! The transcendentals over blocks, on vector lanes, with the bits of their scalar forms.
//!
//! The slices of a call have one length, which is a multiple of [`LANES`].

use super::REDUCTION_LIMIT;
use super::trig::Reduced;
use crate::isa::{Isa, LANES};

type Lanes = [f64; LANES];

/// Calls `kernel` on each group of lanes. Its inputs are copies, so its loops need no alias checks.
#[inline(always)]
fn map<const N: usize>(
    isa: Isa,
    inputs: [&[f64]; N],
    out: &mut [f64],
    kernel: impl Fn([Lanes; N], &mut Lanes),
) {
    debug_assert!(out.len().is_multiple_of(LANES) && inputs.iter().all(|x| x.len() == out.len()));
    isa.run(
        #[inline(always)]
        || {
            for (group, out) in out.as_chunks_mut().0.iter_mut().enumerate() {
                kernel(inputs.map(|input| input.as_chunks().0[group]), out);
            }
        },
    );
}

macro_rules! lanewise {
    ($($name:ident($($input:ident),+);)+) => {$(
        #[doc = concat!("[`", stringify!($name), "`](super::", stringify!($name), ") of each lane.")]
        pub fn $name(isa: Isa, $($input: &[f64],)+ out: &mut [f64]) {
            map(isa, [$($input),+], out, #[inline(always)] |[$($input),+], out| {
                for lane in 0..LANES {
                    out[lane] = super::$name($($input[lane]),+);
                }
            });
        }
    )+};
}

lanewise! {
    asin(x);
    acos(x);
    atan(x);
    atan2(y, x);
    exp(x);
    exp2(x);
    log(x);
    log2(x);
    field_pow(base, exponent);
}

/// Reduces the angles by the cheapest means that is exact for them all, and hands each to `store`.
/// Returns whether any may be [`huge`], and so have a result that is still to be replaced.
#[inline(always)]
fn reduce(angles: &Lanes, mut store: impl FnMut(usize, Reduced)) -> bool {
    let mut inexact = 0_u64;
    for (lane, &angle) in angles.iter().enumerate() {
        let reduced = Reduced::rough(angle);
        inexact |= u64::from(!reduced.is_exact());
        store(lane, reduced);
    }
    if inexact != 0 {
        for (lane, &angle) in angles.iter().enumerate() {
            store(lane, Reduced::new(angle));
        }
    }
    inexact != 0
}

/// The lanes that are past [`REDUCTION_LIMIT`].
fn huge(angles: &Lanes) -> impl Iterator<Item = usize> {
    (0..LANES).filter(|&lane| angles[lane].abs() >= REDUCTION_LIMIT)
}

macro_rules! trigonometric {
    ($($name:ident = $($of_reduced:ident())+ $(. $part:tt)?;)+) => {$(
        #[doc = concat!("[`", stringify!($name), "`](super::", stringify!($name), ") of each lane.")]
        pub fn $name(isa: Isa, x: &[f64], out: &mut [f64]) {
            map(isa, [x], out, #[inline(always)] |[x], out| {
                let unusual = reduce(&x, #[inline(always)] |lane, reduced| {
                    out[lane] = reduced$(.$of_reduced())+$(.$part)?;
                });
                if unusual {
                    huge(&x).for_each(|lane| out[lane] = super::$name(x[lane]));
                }
            });
        }
    )+};
}

trigonometric! {
    sin = sin_cos().0;
    cos = sin_cos().1;
    tan = tan();
}

/// [`sin_cos`](super::sin_cos) of each lane.
pub fn sin_cos(isa: Isa, x: &[f64], sin: &mut [f64], cos: &mut [f64]) {
    isa.run(
        #[inline(always)]
        || {
            let outputs = sin.as_chunks_mut().0.iter_mut().zip(cos.as_chunks_mut().0);
            for (&x, (sin_out, cos_out)) in x.as_chunks().0.iter().zip(outputs) {
                let (mut sin, mut cos) = ([0.0; LANES], [0.0; LANES]);
                let unusual = reduce(
                    &x,
                    #[inline(always)]
                    |lane, reduced| (sin[lane], cos[lane]) = reduced.sin_cos(),
                );
                if unusual {
                    huge(&x).for_each(|lane| (sin[lane], cos[lane]) = super::sin_cos(x[lane]));
                }
                (*sin_out, *cos_out) = (sin, cos);
            }
        },
    );
}
