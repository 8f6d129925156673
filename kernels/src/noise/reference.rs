//! Each noise for one point, written straight from its definition.
//!
//! This is the tests' oracle. The kernels only fall back on it for points that are not finite, or
//! so far out that neighbouring cells run together.

use std::array::from_fn;

use super::{Noise, Sampling, WorleyOutput};
use crate::hash::{combine, unit, wrap};

type Point = [f64; 3];

const GRADIENTS: [[i8; 3]; 12] = [
    [1, 1, 0],
    [-1, 1, 0],
    [1, -1, 0],
    [-1, -1, 0],
    [1, 0, 1],
    [-1, 0, 1],
    [1, 0, -1],
    [-1, 0, -1],
    [0, 1, 1],
    [0, -1, 1],
    [0, 1, -1],
    [0, -1, -1],
];

/// The raw noise at a position.
pub fn sample(noise: Noise, position: Point, sampling: &Sampling) -> f32 {
    let (point, seed) = (sampling.to_lattice(position), sampling.seed);
    let value = match noise {
        Noise::Value => blend(point, |corner, _| unit(corner_hash(seed, corner))),
        Noise::Perlin => {
            2.0 / 6.0_f64.sqrt() * blend(point, |corner, delta| slope(seed, corner, delta))
        }
        Noise::Simplex => simplex(seed, point),
        Noise::Worley { output, exact } => {
            let found = worley(seed, point, output, exact);
            match output {
                WorleyOutput::F1 => found.first,
                WorleyOutput::F2 => found.second,
                WorleyOutput::Gap => found.second - found.first,
                WorleyOutput::Cell => found.winner.map_or(f64::NAN, |cell| draw(seed, cell, 3)),
            }
        }
    };
    value as f32
}

/// The nearest Worley feature point to a position.
pub fn worley_feature(exact: bool, position: Point, sampling: &Sampling) -> [f32; 3] {
    let found = worley(sampling.seed, sampling.to_lattice(position), WorleyOutput::F1, exact);
    let feature = found.winner.map_or([f64::NAN; 3], |cell| feature(sampling.seed, cell));
    from_fn(|axis| ((feature[axis] - sampling.offset[axis]) / sampling.frequency) as f32)
}

fn add(a: Point, b: Point) -> Point {
    from_fn(|axis| a[axis] + b[axis])
}

fn subtract(a: Point, b: Point) -> Point {
    from_fn(|axis| a[axis] - b[axis])
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn corner_hash(seed: u32, [x, y, z]: Point) -> u32 {
    combine(&[seed, wrap(x), wrap(y), wrap(z)])
}

fn slope(seed: u32, corner: Point, delta: Point) -> f64 {
    dot(GRADIENTS[corner_hash(seed, corner) as usize % 12].map(f64::from), delta)
}

fn blend(point: Point, corner_value: impl Fn(Point, Point) -> f64) -> f64 {
    let cell = point.map(f64::floor);
    let fraction = subtract(point, cell);
    let weight = fraction.map(|t| t * t * t * (t * (t * 6.0 - 15.0) + 10.0));
    let mix = |axis: usize, [low, high]: [f64; 2]| low + (high - low) * weight[axis];
    let corner = |step| corner_value(add(cell, step), subtract(fraction, step));
    let ends = [0.0, 1.0];
    mix(2, ends.map(|z| mix(1, ends.map(|y| mix(0, ends.map(|x| corner([x, y, z])))))))
}

fn simplex(seed: u32, point: Point) -> f64 {
    let skew = (point[0] + point[1] + point[2]) * (1.0 / 3.0);
    let cell = point.map(|coordinate| (coordinate + skew).floor());
    let unskew = (cell[0] + cell[1] + cell[2]) * (1.0 / 6.0);
    let delta @ [x, y, z] = subtract(point, subtract(cell, [unskew; 3]));
    let (first, second) = match () {
        _ if x >= y && y >= z => ([1, 0, 0], [1, 1, 0]),
        _ if x >= y && x >= z => ([1, 0, 0], [1, 0, 1]),
        _ if x >= y => ([0, 0, 1], [1, 0, 1]),
        _ if y < z => ([0, 0, 1], [0, 1, 1]),
        _ if x < z => ([0, 1, 0], [0, 1, 1]),
        _ => ([0, 1, 0], [1, 1, 0]),
    };
    let steps = [[0; 3], first, second, [1; 3]].map(|step: [u8; 3]| step.map(f64::from));
    let [a, b, c, d] = from_fn(|corner| {
        let moved = add(subtract(delta, steps[corner]), [corner as f64 * (1.0 / 6.0); 3]);
        let delta @ [x, y, z] = if corner == 0 { delta } else { moved };
        let reach = 0.5 - x * x - y * y - z * z;
        let falloff = (reach * reach) * (reach * reach);
        if reach <= 0.0 { 0.0 } else { falloff * slope(seed, add(cell, steps[corner]), delta) }
    });
    72.0 * (a + b + c + d)
}

fn draw(seed: u32, [x, y, z]: Point, channel: u32) -> f64 {
    unit(combine(&[seed, wrap(x), wrap(y), wrap(z), channel]))
}

fn feature(seed: u32, cell: Point) -> Point {
    from_fn(|axis| cell[axis] + draw(seed, cell, axis as u32))
}

struct Nearest {
    first: f64,
    second: f64,
    winner: Option<Point>,
}

fn worley(seed: u32, point: Point, output: WorleyOutput, exact: bool) -> Nearest {
    let mut found = Nearest { first: f64::INFINITY, second: f64::INFINITY, winner: None };
    for radius in 1..=3_i32 {
        let span = || -radius..=radius;
        let cube = span().flat_map(|z| span().flat_map(move |y| span().map(move |x| [x, y, z])));
        for step in cube.filter(|step| radius == 1 || step.iter().any(|s| s.abs() == radius)) {
            let cell = add(point.map(f64::floor), step.map(f64::from));
            let delta = subtract(feature(seed, cell), point);
            let distance = dot(delta, delta).sqrt();
            if distance < found.first {
                found = Nearest { first: distance, second: found.first, winner: Some(cell) };
            } else if distance < found.second {
                found.second = distance;
            }
        }
        let needed = match output {
            WorleyOutput::F2 | WorleyOutput::Gap => found.second,
            WorleyOutput::F1 | WorleyOutput::Cell => found.first,
        };
        if !exact || needed <= f64::from(radius) {
            break;
        }
    }
    found
}
