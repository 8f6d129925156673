//! Every instruction set against the reference, and both against known values.

use std::array::from_fn;

use super::*;
use crate::hash::{bits, combine, fnv1a, unit};
use crate::isa::{BLOCK, LANES};

const AWKWARD: [f64; 24] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    -0.5,
    0.25,
    2.0,
    1.0 / 3.0,
    5e-324,
    -5e-324,
    -1e-20,
    1e-40,
    2147483647.5,
    -2147483648.5,
    4294967296.25,
    1e12,
    2251799813685247.5,
    -3e15,
    9007199254740992.0,
    1e308,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

const PLAIN: Sampling = Sampling { frequency: 1.0, offset: [-0.0; 3], seed: 1 };

fn noises() -> impl Iterator<Item = Noise> {
    let outputs = [WorleyOutput::F1, WorleyOutput::F2, WorleyOutput::Gap, WorleyOutput::Cell];
    let worleys = outputs.map(|output| [false, true].map(|exact| Noise::Worley { output, exact }));
    [Noise::Value, Noise::Perlin, Noise::Simplex].into_iter().chain(worleys.into_iter().flatten())
}

/// Three columns of a block, each value made from a hash of its own.
fn columns(round: u32, value: impl Fn(u32) -> f64) -> [[f64; BLOCK]; 3] {
    from_fn(|axis| from_fn(|index| value(combine(&[round, axis as u32, index as u32]))))
}

fn varying(columns: &[[f64; BLOCK]; 3], length: usize) -> [Axis<'_>; 3] {
    columns.each_ref().map(|column| Axis::Varying(&column[..length]))
}

fn assert_matches_reference(position: [Axis; 3], sampling: &Sampling, length: usize) {
    let points = || (0..length).map(|index| position.map(|axis| axis.at(index)));
    for noise in noises() {
        let expected: Vec<_> = points().map(|at| reference::sample(noise, at, sampling)).collect();
        for isa in Isa::available() {
            let mut out = vec![7.0; length];
            sample(isa, noise, position, sampling, &mut out);
            for ((at, found), &expected) in points().zip(out).zip(&expected) {
                assert_eq!(bits(found), bits(expected), "{noise:?} on {isa:?} at {at:?}");
            }
        }
    }
    for exact in [false, true] {
        let expected: Vec<_> =
            points().map(|at| reference::worley_feature(exact, at, sampling).map(bits)).collect();
        for isa in Isa::available() {
            let mut out = from_fn(|_| vec![7.0; length]);
            worley_feature(
                isa,
                exact,
                position,
                sampling,
                out.each_mut().map(|axis| &mut axis[..]),
            );
            for (index, at) in points().enumerate() {
                let found = out.each_ref().map(|axis| bits(axis[index]));
                assert_eq!(found, expected[index], "feature on {isa:?} at {at:?}");
            }
        }
    }
}

#[test]
fn random_points_match_the_reference_at_every_block_length() {
    for round in 0..170 {
        let columns = columns(round, |hash| unit(hash) * 200.0 - 100.0);
        let frequency = [0.013, 0.31, -7.7, 1.9e7, 3e12][round as usize % 5];
        let sampling = Sampling { frequency, offset: [0.1, -2.0, 30.7], seed: round };
        let length = round as usize % 17 * LANES;
        assert_matches_reference(varying(&columns, length), &sampling, length);
    }
}

#[test]
fn awkward_points_match_the_reference() {
    // The shorter lists keep whole blocks free of remote points.
    for (round, choices) in [9, 13, 17, 24].repeat(4).into_iter().enumerate() {
        let columns = columns(round as u32, |hash| AWKWARD[hash as usize % choices]);
        let sampling = Sampling { seed: round as u32, ..PLAIN };
        assert_matches_reference(varying(&columns, BLOCK), &sampling, BLOCK);
    }
}

#[test]
fn uniform_axes_match_the_reference() {
    for (round, uniform) in AWKWARD.into_iter().enumerate() {
        let columns = columns(round as u32, |hash| f64::from(hash % 33) / 4.0 - 4.0);
        for uniform_axes in 1..8 {
            let mut position = varying(&columns, 2 * LANES);
            for axis in (0..3).filter(|axis| uniform_axes >> axis & 1 == 1) {
                position[axis] = Axis::Uniform(uniform);
            }
            assert_matches_reference(position, &PLAIN, 2 * LANES);
        }
    }
}

#[test]
fn points_that_share_few_cells_match_the_reference() {
    // Boxes of cells on both sides of the largest that is hashed whole, where indices wrap too.
    let sizes = [
        [1, 1, 1],
        [15, 1, 15],
        [16, 1, 15],
        [127, 1, 1],
        [1, 1, 127],
        [1, 63, 1],
        [3, 7, 7],
        [6, 5, 6],
    ];
    for (round, size) in sizes.into_iter().enumerate() {
        let mut columns = columns(round as u32, unit);
        for (column, size) in columns.iter_mut().zip(size) {
            column.iter_mut().for_each(|coordinate| *coordinate *= f64::from(size));
        }
        for offset in [-2.0, 2147483646.0, 4294967294.0] {
            let sampling = Sampling { offset: [offset, -3.0, offset], ..PLAIN };
            let [x, y, z] = varying(&columns, BLOCK);
            assert_matches_reference([x, y, z], &sampling, BLOCK);
            assert_matches_reference([x, Axis::Uniform(1.0), z], &sampling, BLOCK);
        }
    }
}

#[test]
fn worley_picks_the_right_cell_a_hair_from_a_border() {
    let cell = Noise::Worley { output: WorleyOutput::Cell, exact: false };
    let mut columns = columns(0, |hash| unit(hash) * 20.0);
    let [x, y, z] = &mut columns;
    for (index, x) in x.iter_mut().enumerate() {
        let owner = |x| reference::sample(cell, [x, y[index], z[index]], &PLAIN);
        let mut outside = *x + 3.0;
        for _ in 0..10 + index % 50 {
            let middle = (*x + outside) / 2.0;
            if owner(middle) == owner(*x) { *x = middle } else { outside = middle }
        }
    }
    assert_matches_reference(varying(&columns, BLOCK), &PLAIN, BLOCK);
}

/// The fingerprint of some planes computed over 2000 points scattered on a 100 × 100 square.
fn fingerprint<const WIDTH: usize>(kernel: impl Fn([Axis; 3], &mut [[f32; LANES]; WIDTH])) -> u32 {
    fnv1a((0..125).flat_map(|group| {
        let [x, z]: [[f64; LANES]; 2] = [0, 2].map(|axis| {
            let draw = |lane| unit(combine(&[780738834, (group * LANES + lane) as u32, axis]));
            from_fn(|lane| f64::from((100.0 * draw(lane)) as f32))
        });
        let mut planes = [[0.0; LANES]; WIDTH];
        kernel([Axis::Varying(&x), Axis::Uniform(0.0), Axis::Varying(&z)], &mut planes);
        let values = (0..LANES).flat_map(move |lane| planes.map(|plane| plane[lane]));
        values.flat_map(f32::to_le_bytes).map(u32::from)
    }))
}

#[test]
fn known_columns_are_reproduced() {
    let isa = Isa::best();
    let sampling = |noise: Noise, seed, frequency| Sampling {
        frequency,
        offset: [0.0; 3],
        seed: combine(&[noise.salt(), seed]),
    };
    let seed = combine(&[2454708624, 5]);

    let perlin = sampling(Noise::Perlin, seed, 0.17);
    assert_eq!(fingerprint(|at, [out]| sample(isa, Noise::Perlin, at, &perlin, out)), 0xe7d838c4);

    let simplex_fbm = fingerprint(|at, [sum]| {
        for octave in 0..4 {
            let (mut raw, scale) = ([0.0; LANES], (1 << octave) as f32);
            let octave =
                sampling(Noise::Simplex, combine(&[seed, octave]), 0.17 * f64::from(scale));
            sample(isa, Noise::Simplex, at, &octave, &mut raw);
            sum.iter_mut().zip(raw).for_each(|(sum, raw)| *sum += raw / scale);
        }
    });
    assert_eq!(simplex_fbm, 0x60f64953);

    let cell = Noise::Worley { output: WorleyOutput::Cell, exact: true };
    let worley = sampling(cell, 0, 0.17);
    assert_eq!(fingerprint(|at, [out]| sample(isa, cell, at, &worley, out)), 0x5294efbf);
    let shifted = Sampling { offset: [1.0, 2.0, 3.0], ..worley };
    assert_eq!(
        fingerprint(|at, [x, y, z]| worley_feature(isa, true, at, &shifted, [x, y, z])),
        0x7967faa7
    );
}
