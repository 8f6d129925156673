//! The cross-sections that can be swept.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::math;

/// One point of a cross-section.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub position: DVec2,
    pub normal: DVec2,
    /// The texture coordinate around the section.
    pub v: f64,
}

/// A cross-section at unit scale.
#[derive(Clone, Debug)]
pub struct Profile {
    pub(super) entries: Vec<Entry>,
    /// The pairs of entries that quads join.
    pub(super) strips: Vec<[u32; 2]>,
    /// The entries that outline a cap.
    pub(super) rim: Vec<usize>,
}

impl Profile {
    /// A smooth polygon of radius 1. Its seam has two entries, for the texture's sake.
    pub fn circle(sides: usize) -> Self {
        let entry = |i: usize| {
            let (sin, cos) = math::sin_cos((TAU * (i % sides) as f64) / sides as f64);
            let position = DVec2::new(cos, sin);
            Entry { position, normal: position, v: i as f64 / sides as f64 }
        };
        Self {
            entries: (0..=sides).map(entry).collect(),
            strips: (0..sides as u32).map(|i| [i, i + 1]).collect(),
            rim: (0..sides).collect(),
        }
    }

    /// A square of side 2 with sharp corners.
    pub fn square() -> Self {
        const CORNERS: [[f64; 2]; 4] = [[1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]];
        const NORMALS: [[f64; 2]; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];
        let entry = |i: usize| {
            let (face, corner) = (i / 2, i.div_ceil(2));
            let (position, normal) = (CORNERS[corner % 4].into(), NORMALS[face].into());
            Entry { position, normal, v: corner as f64 / 4.0 }
        };
        Self {
            entries: (0..8).map(entry).collect(),
            strips: vec![[0, 1], [2, 3], [4, 5], [6, 7]],
            rim: vec![0, 2, 4, 6],
        }
    }

    /// A flat strip of width 1.
    pub fn ribbon() -> Self {
        let entry = |v: f64| Entry { position: DVec2::new(v - 0.5, 0.0), normal: DVec2::Y, v };
        Self { entries: vec![entry(0.0), entry(1.0)], strips: vec![[1, 0]], rim: Vec::new() }
    }
}
