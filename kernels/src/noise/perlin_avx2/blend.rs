//! The blend of a group's corners, in the steps of `cubic::blend`.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::Group;
use crate::noise::cubic::PERLIN_SCALE;
use crate::noise::points::Lanes;

/// A group's lanes. Each step is taken for all of them, so that none waits for the step before.
type Fours = [__m256d; 4];

macro_rules! each {
    ($step:ident($($operand:expr),+)) => {
        [
            $step($($operand[0]),+),
            $step($($operand[1]),+),
            $step($($operand[2]),+),
            $step($($operand[3]),+),
        ]
    };
}

#[inline]
#[target_feature(enable = "avx2,fma")]
pub fn cubes<const FLAT: bool>(Group { spans, rows, .. }: &Group) -> Lanes<f32> {
    let splat = |value| [_mm256_set1_pd(value); 4];
    let add = |a: Fours, b: Fours| each!(_mm256_add_pd(a, b));
    let sub = |a: Fours, b: Fours| each!(_mm256_sub_pd(a, b));
    let mul = |a: Fours, b: Fours| each!(_mm256_mul_pd(a, b));
    let mul_add = |a: Fours, b: Fours, c: Fours| each!(_mm256_fmadd_pd(a, b, c));
    let mix = |low, high, weight| add(low, mul(sub(high, low), weight));

    let (mut offsets, mut weights) = ([[splat(0.0); 2]; 3], [splat(0.0); 3]);
    for axis in 0..3 {
        let t = cast(spans[axis].fraction);
        let slope = add(mul(t, sub(mul(t, splat(6.0)), splat(15.0))), splat(10.0));
        (offsets[axis], weights[axis]) = ([t, sub(t, splat(1.0))], mul(mul(mul(t, t), t), slope));
    }
    let component = |corner, axis| {
        let row = |four| rows.component(corner, axis, four);
        [row(0), row(1), row(2), row(3)]
    };
    // Macros, because closures this large are not inlined.
    macro_rules! dot {
        ($corner:expr) => {{
            // The products are exact and one is zero, so neither fusing nor their order shows.
            let x = mul(component($corner, 0), offsets[0][$corner & 1]);
            let flat = mul_add(component($corner, 2), offsets[2][$corner >> 1 & 1], x);
            if FLAT { flat } else { mul_add(component($corner, 1), offsets[1][$corner >> 2], flat) }
        }};
    }
    macro_rules! edge {
        ($corner:literal) => {
            mix(dot!($corner), dot!($corner + 1), weights[0])
        };
    }
    let (mut near, mut far) = (edge!(0), edge!(2));
    if !FLAT {
        let (upper_near, upper_far) = (edge!(4), edge!(6));
        (near, far) = (mix(near, upper_near, weights[1]), mix(far, upper_far, weights[1]));
    }
    let noise = mul(splat(PERLIN_SCALE), add(mix(near, far, weights[2]), splat(0.0)));
    cast(each!(_mm256_cvtpd_ps(noise)))
}
