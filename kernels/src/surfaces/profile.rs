//! The cross-sections that can be swept.

use std::f64::consts::TAU;

use glam::DVec2;

use super::mesh::Triangle;
use crate::polygons::{cap_triangles, ring};
use crate::{Exec, Result, ensure, math};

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
    /// Whether a cap has one more point after those, on the path.
    pub(super) has_centre: bool,
    /// The triangles of the end cap, over the cap's own points.
    pub(super) cap: Vec<Triangle>,
}

/// The triangles that fill a convex rim, from a centre point or else from its first corner.
fn fan(corners: u32, has_centre: bool) -> Vec<Triangle> {
    match has_centre {
        true => (0..corners).map(|this| [corners, this, (this + 1) % corners]).collect(),
        false => (2..corners).map(|next| [0, next - 1, next]).collect(),
    }
}

impl Profile {
    /// A smooth polygon of radius 1. Its seam has two entries, for the texture's sake.
    pub fn circle(sides: usize, has_centre: bool) -> Self {
        let entry = |i: usize| {
            let (sin, cos) = math::sin_cos((TAU * (i % sides) as f64) / sides as f64);
            let position = DVec2::new(cos, sin);
            Entry { position, normal: position, v: i as f64 / sides as f64 }
        };
        Self {
            entries: (0..=sides).map(entry).collect(),
            strips: (0..sides as u32).map(|i| [i, i + 1]).collect(),
            rim: (0..sides).collect(),
            has_centre,
            cap: fan(sides as u32, has_centre),
        }
    }

    /// A square of side 2 with sharp corners.
    pub fn square(has_centre: bool) -> Self {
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
            has_centre,
            cap: fan(4, has_centre),
        }
    }

    /// A flat strip of width 1.
    pub fn ribbon() -> Self {
        let entry = |v: f64| Entry { position: DVec2::new(v - 0.5, 0.0), normal: DVec2::Y, v };
        Self {
            entries: vec![entry(0.0), entry(1.0)],
            strips: vec![[1, 0]],
            rim: Vec::new(),
            has_centre: false,
            cap: Vec::new(),
        }
    }

    /// An outline with sharp corners, which may run either way and need not be convex.
    pub fn polygon(exec: &Exec, corners: &[[f64; 2]]) -> Result<Self> {
        let corners = counter_clockwise(corners)?;
        let (mut entries, mut along) = (Vec::with_capacity(2 * corners.len()), 0.0);
        for (from, to) in ring::sides(bytemuck::cast_slice::<_, DVec2>(&corners)) {
            let step = to - from;
            let length = math::hypot(&step.to_array());
            let normal = DVec2::new(step.y, -step.x) / length;
            entries.push(Entry { position: from, normal, v: along });
            along += length;
            entries.push(Entry { position: to, normal, v: along });
        }
        entries.iter_mut().for_each(|entry| entry.v /= along);
        Ok(Self {
            strips: (0..corners.len() as u32).map(|face| [2 * face, 2 * face + 1]).collect(),
            rim: (0..entries.len()).step_by(2).collect(),
            has_centre: false,
            cap: cap_triangles(exec, &corners)?,
            entries,
        })
    }

    /// The low corner and the size of the box around it.
    pub(super) fn extent(&self) -> [DVec2; 2] {
        let positions = self.entries.iter().map(|entry| entry.position);
        let low = positions.clone().fold(DVec2::INFINITY, |low, position| {
            DVec2::new(math::min(low.x, position.x), math::min(low.y, position.y))
        });
        [low, positions.fold(DVec2::NEG_INFINITY, DVec2::max) - low]
    }

    /// The number of a cap's points.
    pub(super) fn cap_points(&self) -> usize {
        self.rim.len() + usize::from(self.has_centre)
    }
}

/// An outline from the same first corner, or a refusal if it encloses nothing.
fn counter_clockwise(corners: &[[f64; 2]]) -> Result<Vec<[f64; 2]>> {
    let (count, ring): (_, &[DVec2]) = (corners.len(), bytemuck::cast_slice(corners));
    ensure!(count >= 3, "\"section\" has {count} corners, but needs 3 or more, each as x then y");
    for (corner, (from, to)) in ring::sides(ring).enumerate() {
        ensure!(
            from.as_vec2().is_finite(),
            "corner {corner} of \"section\" is too large for an f32"
        );
        ensure!(
            from != to,
            "corners {corner} and {} of \"section\" are both {from}; list each once, as the \
             outline closes by itself",
            (corner + 1) % count
        );
    }
    let doubled_area = ring::sides(ring).fold(0.0, |sum, (from, to)| sum + from.perp_dot(to));
    ensure!(doubled_area != 0.0, "\"section\" encloses no area; move a corner out of line");
    let mut corners = corners.to_vec();
    if doubled_area < 0.0 {
        corners[1..].reverse();
    }
    Ok(corners)
}
