//! Rays that all go one way.
//!
//! Seen along the rays, each ray is a point, and the box that a hit on a triangle must lie in is
//! within a rectangle: the triangle's *shadow*. A grid lists the shadows that touch each of its cells.

use std::sync::Arc;

use glam::DVec3;

use super::Triangles;
use super::shadows::{Shadow, ShadowGrid};
use super::shapes::Shapes;
use super::triangles::{Hit, faces, ray_bounds, ray_direction, ray_hit, ray_limit};
use crate::geometry::{Domain, Geometry, Numbers};
use crate::isa::{BLOCK, Isa};
use crate::memory::{Buffer, prefetch};
use crate::spatial::{Aabb, MISS, finite_bounds, finite_range};
use crate::{Exec, Result};

/// The shadows that a block may look at, before a tree would be quicker.
const BLOCK_STEPS: usize = 128 * BLOCK;
/// How many pairs of a ray and a triangle are listed before they are tested.
const PAIRS: usize = 2 * BLOCK;
/// Rays may start this many times as far from zero as the mesh reaches.
const FURTHEST_START: f64 = (1 << 20) as f64;

/// A mesh's triangles, sorted for rays of one direction.
#[derive(Debug)]
pub struct ParallelRays {
    view: View,
    primitives: Arc<Buffer<u32>>,
    shapes: Arc<Shapes>,
    grid: ShadowGrid,
}

impl ParallelRays {
    /// The index for rays of this heading, which the geometry keeps. Refuses one with no triangles.
    pub fn of(exec: &Exec, source: &Geometry, heading: DVec3) -> Result<Arc<Self>> {
        source.derived().get(heading.to_array().map(f64::to_bits), || {
            let triangles = Triangles::of(exec, source)?;
            let positions = source.points().require_f32("P", 3)?;
            let shapes = Shapes::of(exec, &triangles, (positions, Domain::Point), 3)?;
            let bounds = finite_bounds(exec, positions.vectors(), source.points().len())?;
            let view = View::new(ray_direction(heading).unwrap_or_default(), bounds);
            let shadows = exec.collect(shapes.len(), |t| view.shadow(shapes.get(t as u32)))?;
            let grid = ShadowGrid::new(exec, shadows)?;
            Ok(Self { view, primitives: triangles.primitives, shapes, grid })
        })
    }

    /// The primitive that each of up to a [`BLOCK`] of rays meets first, or [`MISS`], and its corners'
    /// weights there. A limit counts if above 0. Returns false, and leaves the answers meaning nothing,
    /// if the rays are so hard that they should be put to [`by_ray`](super::SurfaceHits::by_ray).
    pub fn answer(
        &self,
        isa: Isa,
        origins: [&[f32]; 3],
        limits: &[f64],
        primitives: &mut [u32],
        weights: [&mut [f64]; 3],
    ) -> bool {
        let ([first, second, third], numbers) = (weights, &**self.primitives);
        primitives.fill(MISS);
        let origins = origins.map(|axis| &axis[..primitives.len()]);
        self.cast(isa, origins, limits, &mut |ray, hit| {
            primitives[ray] = numbers[hit.triangle as usize];
            [first[ray], second[ray], third[ray]] = hit.weights;
        })
    }

    /// Reports hits, of which a ray's last is its answer. Returns false, having reported none, if the
    /// rays are too hard.
    pub(super) fn cast(
        &self,
        isa: Isa,
        origins: [&[f32]; 3],
        limits: &[f64],
        report: &mut dyn FnMut(usize, Hit),
    ) -> bool {
        let len = origins[0].len();
        let around =
            Aabb::spanning(origins.map(|axis| finite_range(isa, Numbers::F32(axis), 0..len)));
        if !around.min.cmple(around.max).all() {
            return true;
        }
        if !self.view.is_sharp_from(around) {
            return false;
        }
        if !self.grid.touches(self.view.shadow_of_box(around)) {
            return true;
        }
        let (mut places, mut lists) = ([[0.0; 2]; BLOCK], [&[][..]; BLOCK]);
        for (ray, place) in places[..len].iter_mut().enumerate() {
            *place = self.view.place(origin(origins, ray));
        }
        self.grid.look_up(&places[..len], &mut lists);
        if lists.iter().map(|list| list.len()).sum::<usize>() > BLOCK_STEPS {
            return false;
        }
        let (shadows, mut pairs, mut count) = (self.grid.shadows(), [(0, 0); PAIRS], 0);
        let mut best = (u32::MAX, 0.0, MISS);
        for (ray, (list, &place)) in lists[..len].iter().zip(&places).enumerate() {
            for &triangle in *list {
                pairs[count] = (ray as u32, triangle);
                count += usize::from(shadows[triangle as usize].covers(place));
                if count == PAIRS {
                    self.test(&pairs, origins, limits, &mut best, report);
                    count = 0;
                }
            }
        }
        self.test(&pairs[..count], origins, limits, &mut best, report);
        true
    }

    /// Tests pairs of a ray and a triangle, in which a ray's are together. `best` is the last ray that
    /// met anything, with the distance and the triangle to beat.
    fn test(
        &self,
        pairs: &[(u32, u32)],
        origins: [&[f32]; 3],
        limits: &[f64],
        best: &mut (u32, f64, u32),
        report: &mut dyn FnMut(usize, Hit),
    ) {
        let (shapes, direction) = (self.shapes.corners(), self.view.direction);
        pairs.iter().for_each(|&(_, triangle)| prefetch(&shapes[triangle as usize]));
        for &(ray, triangle) in pairs {
            let corners = shapes[triangle as usize].map(|corner| corner.as_dvec3());
            let from = origin(origins, ray as usize);
            let Some((distance, weights)) = ray_hit(corners, from, direction) else { continue };
            if best.0 != ray {
                *best = (ray, ray_limit(limits[ray as usize]), MISS);
            }
            if (ray, distance, triangle) < *best {
                *best = (ray, distance, triangle);
                report(ray as usize, Hit::new(triangle, weights));
            }
        }
    }
}

#[inline(always)]
fn origin([xs, ys, zs]: [&[f32]; 3], ray: usize) -> DVec3 {
    DVec3::new(xs[ray].into(), ys[ray].into(), zs[ray].into())
}

/// Space as it is seen along the rays: sheared until they run along an axis, which is then dropped.
#[derive(Clone, Copy, Debug)]
struct View {
    direction: DVec3,
    /// A point's two coordinates are its products with these.
    across: [DVec3; 2],
    /// The largest coordinate that a ray may start from.
    furthest: f64,
}

impl View {
    fn new(direction: DVec3, mesh: Aabb) -> Self {
        let along = direction.abs().max_position();
        let across = [(along + 2) % 3, (along + 1) % 3].map(|axis| {
            let slope =
                if direction[axis] == 0.0 { 0.0 } else { direction[axis] / direction[along] };
            DVec3::AXES[axis] - DVec3::AXES[along] * slope
        });
        // Meshes mostly run along the lower axis first, and the grid's rows then do too.
        let across = if along == 1 { across } else { [across[1], across[0]] };
        Self { direction, across, furthest: FURTHEST_START * (magnitude(mesh) + 1.0) }
    }

    /// Whether rounding moves the hit of a ray from this box by less than the shadows allow for. A
    /// ray along an axis never leaves its line.
    fn is_sharp_from(&self, origins: Aabb) -> bool {
        magnitude(origins) <= self.furthest
            || self.direction.cmpne(DVec3::ZERO).bitmask().count_ones() < 2
    }

    /// Rounding to f32 keeps order, so it cannot move a place out of a shadow.
    #[inline(always)]
    fn place(&self, point: DVec3) -> [f32; 2] {
        self.across.map(|across| narrowed(across.dot(point)))
    }

    #[inline(always)]
    fn shadow_of_box(&self, bounds: Aabb) -> Shadow {
        let margin = 32.0 * f64::EPSILON * self.furthest;
        let ends = self.across.map(|across| {
            let (one, other) = (across * bounds.min, across * bounds.max);
            [one.min(other).element_sum() - margin, one.max(other).element_sum() + margin]
        });
        Shadow { low: ends.map(|end| narrowed(end[0])), high: ends.map(|end| narrowed(end[1])) }
    }

    #[inline(always)]
    fn shadow(&self, corners: [DVec3; 3]) -> Shadow {
        match ray_bounds(corners) {
            Some(bounds) if faces(corners, self.direction) => self.shadow_of_box(bounds),
            _ => Shadow::NONE,
        }
    }
}

fn magnitude(bounds: Aabb) -> f64 {
    bounds.min.abs().max(bounds.max.abs()).max_element()
}

#[inline(always)]
fn narrowed(x: f64) -> f32 {
    (x as f32).clamp(f32::MIN, f32::MAX)
}
