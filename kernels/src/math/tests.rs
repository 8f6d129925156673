//! The scalar forms against V8, and the block forms against the scalar ones.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4};

use super::*;
use crate::hash::{combine, unit};
use crate::isa::{BLOCK, Isa};

type Scalar = fn(f64, f64) -> f64;
type Block = fn(Isa, &[f64], &[f64], &mut [f64]);

const AWKWARD: [f64; 14] = [
    0.0,
    1.0,
    2.0,
    0.5,
    3.0,
    FRAC_PI_4,
    5e-324,
    1e-310,
    1e-9,
    1.0 - f64::EPSILON / 2.0,
    709.9,
    1074.5,
    f64::INFINITY,
    f64::NAN,
];

/// Awkward numbers, three ranges, multiples of π/2 and numbers near 1, with either sign.
fn arguments(seed: u32) -> Vec<f64> {
    let argument = |index| {
        let hash = combine(&[seed, index]);
        let draw = combine(&[hash]);
        let sizes = [
            AWKWARD[draw as usize % AWKWARD.len()],
            unit(draw) / 1.0000001,
            unit(draw) * 7.3,
            unit(draw) * 733.1,
            f64::from(draw % 999) * FRAC_PI_2,
            1.0 + unit(draw) * 1e-6,
        ];
        let size = sizes[(hash >> 1) as usize % sizes.len()];
        if hash & 1 == 1 { -size } else { size }
    };
    (0..8192).map(argument).collect()
}

fn bits(x: f64) -> u64 {
    if x.is_nan() { 0x7FF8 << 48 } else { x.to_bits() }
}

#[test]
fn results_have_the_f64_bits_that_v8_gives() {
    // Digests of the same arguments through `Math` in Node 20.
    let cases: [(&str, Scalar, u32); 16] = [
        ("sin", |x, _| sin(x), 0xd88631fa),
        ("cos", |x, _| cos(x), 0x7177fac6),
        ("tan", |x, _| tan(x), 0x9693525d),
        ("asin", |x, _| asin(x), 0xf19f38c2),
        ("acos", |x, _| acos(x), 0x427babb2),
        ("atan", |x, _| atan(x), 0xdcb8bd57),
        ("exp", |x, _| exp(x), 0x26deaa9f),
        ("exp2", |x, _| exp2(x), 0xb753d287),
        ("log", |x, _| log(x), 0x5c7de1dc),
        ("log2", |x, _| log2(x), 0x09e68f68),
        ("round", |x, _| round(x), 0x0f251f2b),
        ("atan2", atan2, 0x6df05334),
        ("pow", pow, 0x999efd3c),
        ("min", min, 0xc6d3d5ef),
        ("max", max, 0x2e7d2f51),
        ("hypot", |a, b| hypot(&[a, b]), 0x666f9c8a),
    ];
    for (name, function, expected) in cases {
        let results = arguments(0).into_iter().zip(arguments(1)).map(|(a, b)| bits(function(a, b)));
        let digest = results
            .fold(0x811C_9DC5, |digest, bits| combine(&[digest, (bits >> 32) as u32, bits as u32]));
        assert_eq!(digest, expected, "{name}");
    }
}

#[test]
fn every_instruction_set_gives_the_scalar_bits() {
    macro_rules! unary {
        ($name:ident) => {
            (stringify!($name), |x, _| $name(x), |isa, x, _, out| block::$name(isa, x, out))
        };
    }
    let cases: [(&str, Scalar, Block); 14] = [
        unary!(sin),
        unary!(cos),
        unary!(tan),
        unary!(asin),
        unary!(acos),
        unary!(atan),
        unary!(exp),
        unary!(exp2),
        unary!(log),
        unary!(log2),
        ("atan2", atan2, block::atan2),
        ("field_pow", field_pow, block::field_pow),
        (
            "sin of both",
            |x, _| sin(x),
            |isa, x, _, out| block::sin_cos(isa, x, out, &mut [0.0; BLOCK]),
        ),
        (
            "cos of both",
            |x, _| cos(x),
            |isa, x, _, out| block::sin_cos(isa, x, &mut [0.0; BLOCK], out),
        ),
    ];
    // Scaled, the arguments straddle the reduction limit; the ordinary ones need no second pass.
    let scaled = arguments(2).into_iter().map(|x| x * 1e5);
    let ordinary = (0..8192).map(|index| unit(combine(&[index])) * 40.0 - 20.0);
    let first: Vec<_> = arguments(0).into_iter().chain(scaled).chain(ordinary).collect();
    let second = arguments(1).repeat(3);
    for (name, scalar, block) in cases {
        for isa in Isa::available() {
            for (first, second) in first.chunks(BLOCK).zip(second.chunks(BLOCK)) {
                let mut out = [0.0; BLOCK];
                block(isa, first, second, &mut out);
                for ((&a, &b), found) in first.iter().zip(second).zip(out) {
                    assert_eq!(bits(found), bits(scalar(a, b)), "{name}({a}, {b}) on {isa:?}");
                }
            }
        }
    }
}

#[test]
fn huge_angles_are_still_reduced() {
    assert_eq!(sin_cos(1e22), (-0.8522008497671888, 0.523214785395139));
}

#[test]
fn field_pow_has_a_narrower_domain_than_pow() {
    let undefined = [(-2.0, 2.0), (-2.0, 0.0), (0.0, 0.0), (f64::INFINITY, 0.0), (f64::NAN, 0.0)];
    for (base, exponent) in undefined {
        assert!(field_pow(base, exponent).is_nan() && !pow(base, exponent).is_nan());
    }
    assert_eq!(bits(field_pow(-0.0, 3.0)), 0);
    assert_eq!(field_pow(-0.0, -1.0), f64::INFINITY);
    assert_eq!(field_pow(7.5, 0.0), 1.0);
}

#[test]
fn f32_extremes_agree_with_f64() {
    for (a, b) in arguments(0).into_iter().zip(arguments(1)) {
        let (a32, b32) = (a as f32, b as f32);
        assert_eq!(bits(min32(a32, b32).into()), bits((min(a, b) as f32).into()));
        assert_eq!(bits(max32(a32, b32).into()), bits((max(a, b) as f32).into()));
    }
}

#[test]
fn sines_and_cosines_wanted_as_f32_are_the_scalar_ones_rounded() {
    use crate::isa::LANES;
    let spread = (0..1 << 14).map(|index| f32::from_bits(combine(&[index])).into());
    // Their sines are as near as can be to halfway between two f32.
    let halfway = (0..4096).map(|index| asin(0.5 + (f64::from(index) + 0.5) / f64::from(1 << 24)));
    let angles = arguments(9).into_iter().chain(spread).chain(halfway);
    // One angle fills the lanes, so that no other can send it to the scalar form.
    for angle in angles.flat_map(|angle| [angle, FRAC_PI_2 - angle]) {
        let found = [rounded::sin([angle; LANES])[0], rounded::cos([angle; LANES])[0]];
        let expected = [sin(angle) as f32, cos(angle) as f32];
        assert_eq!(found.map(crate::hash::bits), expected.map(crate::hash::bits), "{angle}");
    }
}

/// Larger angles go to the scalar form whole.
#[test]
#[ignore = "takes a minute in a release build"]
fn every_f32_angle_below_a_million_has_the_rounded_sine_and_cosine_of_libm() {
    use crate::isa::LANES;
    for first in (0..1e6_f32.to_bits()).step_by(LANES) {
        for sign in [1.0, -1.0] {
            let angle = |lane| sign * f64::from(f32::from_bits(first + lane as u32));
            let angles: [f64; LANES] = std::array::from_fn(angle);
            let found = [rounded::sin(angles), rounded::cos(angles)];
            let expected =
                [libm::sin, libm::cos].map(|function| angles.map(|x| function(x) as f32));
            let same = bytemuck::bytes_of(&found) == bytemuck::bytes_of(&expected);
            assert!(same, "{angles:?}");
        }
    }
}
