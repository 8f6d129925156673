//! What an extrusion works out from each whole ring.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};

use super::caps::Footprints;
use super::extrude::{Extrusion, Heading};
use super::skin::{cross_axes, normalized};
use crate::geometry::Vectors;
use crate::memory::Buffer;
use crate::paths::Polyline;
use crate::polygons::ring;
use crate::{Exec, Fault, Result, ensure};

/// Outlines that one task measures.
const OUTLINES_PER_TASK: usize = 1 << 10;

/// What is worked out from a whole outline. A hole has its outline's, but for the way that it turns.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Prism {
    pub direction: DVec3,
    /// 1 if the outline runs anticlockwise about the direction, or else -1.
    pub turning: f64,
    /// The same about the way that it really moves, which a negative distance reverses.
    pub winding: f64,
    /// The bottom's, then the top's.
    pub cap_normals: [DVec3; 2],
    /// The axes of the caps' texture, and the shift and scale that fit the outline to 0–1.
    pub uv_axes: [DVec3; 2],
    pub uv_origin: DVec2,
    pub uv_scale: DVec2,
    /// 1 on an outline that a fan would not fill, or else 0.
    pub is_concave: u64,
}

impl Prism {
    /// 1 if it moves along its direction, or else -1.
    pub fn travel(&self) -> f64 {
        self.turning * self.winding
    }

    /// The same for one of its holes, whose walls face the other way.
    fn for_hole(self, area: DVec3) -> Self {
        let turning = -sign(area.dot(self.direction));
        Self { turning, winding: turning * self.travel(), is_concave: 0, ..self }
    }

    pub fn flatten(&self, position: DVec3) -> DVec2 {
        self.uv_axes.map(|axis| position.dot(axis)).into()
    }
}

fn sign(value: f64) -> f64 {
    if value >= 0.0 { 1.0 } else { -1.0 }
}

/// One edge's share of an outline's area vector, by Newell's method.
#[inline(always)]
fn newell_term(a: DVec3, b: DVec3) -> DVec3 {
    let (difference, sum) = (a - b, a + b);
    DVec3::new(difference.y * sum.z, difference.z * sum.x, difference.x * sum.y)
}

fn newell(outline: Polyline, position: impl Fn(u32) -> DVec3) -> DVec3 {
    let start = (DVec3::ZERO, position(outline.points[0]));
    let corners = outline.points[1..].iter().map(|&point| position(point));
    corners.fold(start, |(sum, a), b| (sum + newell_term(a, b), b)).0
}

/// `vector` at the signed `length`, unless it has none of its own.
#[inline]
pub(super) fn resized(vector: DVec3, length: f64) -> Option<DVec3> {
    (vector.length_squared() > 0.0).then(|| vector * (length / vector.length()))
}

impl Extrusion<'_> {
    /// If `is_strict`, an outline counts as concave whenever its fan would show.
    pub(super) fn prisms(
        &self,
        exec: &Exec,
        footprints: &Footprints,
        is_strict: bool,
    ) -> Result<Buffer<Prism>> {
        let Footprints { lines, positions, holes } = *footprints;
        let mut prisms = exec.buffer::<Prism>(lines.len())?;
        exec.workers.chunks(&mut prisms, OUTLINES_PER_TASK, |first, prisms| {
            let mut flat = Vec::new();
            for (prism, line) in prisms.iter_mut().zip(first..) {
                if holes.is_none_or(|holes| !holes.is_hole(line)) {
                    let own = holes.map_or(&[][..], |holes| holes.within(line));
                    let own = own.iter().map(|&hole| lines.get(hole as usize));
                    *prism = self.measure(lines.get(line), own, positions, &mut flat)?;
                    let is_concave =
                        !ring::is_convex(&flat) || (is_strict && ring::folds_its_fan(&flat));
                    prism.is_concave = is_concave.into();
                }
            }
            Ok::<_, Fault>(())
        })?;
        if let Some(holes) = holes {
            for hole in (0..lines.len()).filter(|&line| holes.is_hole(line)) {
                let area = newell(lines.get(hole), |point| positions.get(point as usize));
                prisms[hole] = prisms[holes.outline(hole)].for_hole(area);
            }
        }
        Ok(prisms)
    }

    /// Leaves the outline's flattened corners in `flat`.
    fn measure<'a>(
        &self,
        outline: Polyline<'a>,
        holes: impl Iterator<Item = Polyline<'a>>,
        positions: &Vectors,
        flat: &mut Vec<DVec2>,
    ) -> Result<Prism> {
        let position = |point: u32| positions.get(point as usize);
        let distance = |point: u32| self.distance.get(point as usize);
        let (primitive, area) = (outline.primitive, newell(outline, position));
        let (heading, lacking) = match self.heading {
            Heading::Along(vectors) => (vectors.get(primitive), "its \"vector\" has no length"),
            Heading::Normal => (area, "it has no area, and so no normal"),
        };
        ensure!(heading.length_squared() != 0.0, "cannot extrude primitive {primitive}: {lacking}");
        let direction = normalized(heading);
        let turning = sign(area.dot(direction));
        let corners = outline.walk().iter().chain(holes.flat_map(Polyline::walk));
        let travel = sign(corners.map(|&point| distance(point)).sum());
        let winding = turning * travel;
        let top_area = newell(outline, |point| position(point) + direction * distance(point));
        let cap_normals = [
            resized(-area, winding).unwrap_or(-direction * travel),
            resized(top_area, winding).unwrap_or(direction * travel),
        ];
        let uv_axes = cross_axes(direction, DVec3::Y);
        let mut prism =
            Prism { direction, turning, winding, cap_normals, uv_axes, ..Prism::zeroed() };

        let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
        flat.clear();
        flat.extend(outline.walk().iter().map(|&point| prism.flatten(position(point))));
        for &flat in flat.iter() {
            low = DVec2::select(flat.cmplt(low), flat, low);
            high = DVec2::select(flat.cmpgt(high), flat, high);
        }
        prism.uv_origin = low;
        prism.uv_scale = DVec2::select(high.cmpgt(low), 1.0 / (high - low), DVec2::ZERO);
        Ok(prism)
    }
}
