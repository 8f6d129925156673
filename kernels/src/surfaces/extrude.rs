//! Raising closed polylines into prisms.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec3};

use super::mesh::Triangle;
use super::skin::{Skin, SkinPoint, cross_axes, normalized};
use crate::geometry::{Geometry, Numbers, Vectors};
use crate::memory::Buffer;
use crate::paths::{ArcTable, Curve, Polyline, Segment};
use crate::{Exec, Fault, Result, ensure};

/// Outlines that one task measures.
const OUTLINES_PER_TASK: usize = 1 << 10;

/// The way that outlines rise.
#[derive(Clone, Copy, Debug)]
pub enum Heading<'a> {
    /// Along a vector for each primitive.
    Along(Vectors<'a>),
    /// Along each one's own normal.
    Normal,
}

/// How to raise outlines, and which parts of their prisms to make.
#[derive(Clone, Copy, Debug)]
pub struct Extrusion<'a> {
    /// How far each point rises.
    pub distance: Numbers<'a>,
    /// Which way.
    pub heading: Heading<'a>,
    /// Whether to make the walls.
    pub walls: bool,
    /// Whether to fill the outline.
    pub bottom: bool,
    /// Whether to fill the raised outline.
    pub top: bool,
}

/// What is worked out from a whole outline.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Prism {
    direction: DVec3,
    /// 1 if the outline runs anticlockwise about the direction, or else -1.
    turning: f64,
    /// The same about the way that it really moves, which a negative distance reverses.
    winding: f64,
    /// The bottom's, then the top's.
    cap_normals: [DVec3; 2],
    /// The axes of the caps' texture, and the shift and scale that fit the outline to 0–1.
    uv_axes: [DVec3; 2],
    uv_origin: DVec2,
    uv_scale: DVec2,
}

impl Prism {
    fn flatten(&self, position: DVec3) -> DVec2 {
        self.uv_axes.map(|axis| position.dot(axis)).into()
    }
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
fn resized(vector: DVec3, length: f64) -> Option<DVec3> {
    (vector.length_squared() > 0.0).then(|| vector * (length / vector.length()))
}

impl Extrusion<'_> {
    /// The prisms of all the polylines of `outlines`, which must be closed.
    pub fn skin(&self, exec: &Exec, outlines: &Geometry) -> Result<Geometry> {
        let table = ArcTable::of(exec, outlines)?;
        let (lines, positions) = (table.lines(), table.positions());
        let skin = Skin::plan(exec, outlines, lines, |line| self.size(lines.get(line)))?;
        let mut prisms = exec.buffer::<Prism>(lines.len())?;
        exec.workers.chunks(&mut prisms, OUTLINES_PER_TASK, |first, prisms| {
            for (prism, line) in prisms.iter_mut().zip(first..) {
                *prism = self.measure(lines.get(line), positions)?;
            }
            Ok::<_, Fault>(())
        })?;
        let normals = wall_normals(exec, &table, &prisms)?;
        let (prisms, normals) = (&*prisms, &*normals);
        let points = |line: usize| {
            let normals = &normals[table.segments().range(line)];
            self.points(table.curve(line), positions, &prisms[line], normals)
        };
        skin.build(exec, points, |line| self.triangles(lines.get(line).segments(), &prisms[line]))
    }

    /// The numbers of an outline's points and triangles.
    fn size(&self, outline: Polyline) -> Result<[f64; 2]> {
        let (primitive, corners) = (outline.primitive, outline.segments() as f64);
        ensure!(
            outline.is_closed(),
            "primitive {primitive} is an open polyline, so has no inside; close it, or sweep a \
             profile along it instead"
        );
        ensure!(corners >= 3.0, "primitive {primitive} has {corners} corners, but needs 3 or more");
        let (walls, caps) = (f64::from(self.walls), f64::from(self.bottom) + f64::from(self.top));
        Ok([corners * (4.0 * walls + caps), 2.0 * walls * corners + caps * (corners - 2.0)])
    }

    fn measure(&self, outline: Polyline, positions: &Vectors) -> Result<Prism> {
        let position = |point: u32| positions.get(point as usize);
        let distance = |point: u32| self.distance.get(point as usize);
        let (primitive, area) = (outline.primitive, newell(outline, position));
        let (heading, lacking) = match self.heading {
            Heading::Along(vectors) => (vectors.get(primitive), "its \"vector\" has no length"),
            Heading::Normal => (area, "it has no area, and so no normal"),
        };
        ensure!(heading.length_squared() != 0.0, "cannot extrude primitive {primitive}: {lacking}");
        let direction = normalized(heading);
        let sign = |value: f64| if value >= 0.0 { 1.0 } else { -1.0 };
        let turning = sign(area.dot(direction));
        let travel = sign(outline.walk().iter().map(|&point| distance(point)).sum());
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
        for flat in outline.walk().iter().map(|&point| prism.flatten(position(point))) {
            low = DVec2::select(flat.cmplt(low), flat, low);
            high = DVec2::select(flat.cmpgt(high), flat, high);
        }
        prism.uv_origin = low;
        prism.uv_scale = DVec2::select(high.cmpgt(low), 1.0 / (high - low), DVec2::ZERO);
        Ok(prism)
    }

    /// Four points for each wall, then the bottom's, then the top's.
    fn points(
        &self,
        outline: Curve,
        positions: &Vectors,
        prism: &Prism,
        wall_normals: &[Vec3],
    ) -> impl FnMut(usize) -> SkinPoint {
        let corners = outline.line.segments();
        let walls = if self.walls { 4 * corners } else { 0 };
        let per_length = if outline.length() > 0.0 { 1.0 / outline.length() } else { 0.0 };
        #[inline(always)]
        move |rank| {
            let corner = |corner: usize| {
                let source = outline.line.points[corner];
                (source, positions.get(source as usize), self.distance.get(source as usize))
            };
            let Some(beyond) = rank.checked_sub(walls) else {
                let (edge, level) = (rank / 4, f64::from(rank & 2 != 0));
                let vertex = edge + rank % 2;
                let (source, base, distance) = corner(vertex);
                let u = if vertex == corners { 1.0 } else { outline.arc(vertex) * per_length };
                let position = base + prism.direction * (distance * level);
                let normal = wall_normals[edge].as_dvec3();
                return SkinPoint { position, normal, uv: DVec2::new(u, level), source };
            };
            let is_top = !self.bottom || beyond >= corners;
            let (source, base, distance) = corner(beyond.checked_sub(corners).unwrap_or(beyond));
            SkinPoint {
                position: if is_top { base + prism.direction * distance } else { base },
                normal: prism.cap_normals[usize::from(is_top)],
                uv: (prism.flatten(base) - prism.uv_origin) * prism.uv_scale,
                source,
            }
        }
    }

    fn triangles(&self, corners: usize, prism: &Prism) -> impl FnMut(u32) -> Triangle {
        let (corners, is_forward) = (corners as u32, prism.winding > 0.0);
        let (walls, fan) = (if self.walls { corners } else { 0 }, corners - 2);
        move |rank| {
            let ([a, b, c], is_bottom) = match rank.checked_sub(2 * walls) {
                None => {
                    let corners = if rank % 2 == 0 { [0, 1, 2] } else { [1, 3, 2] };
                    (corners.map(|corner| rank / 2 * 4 + corner), false)
                }
                Some(beyond) => {
                    let cap = u32::from(beyond >= fan);
                    let (hub, place) = (4 * walls + cap * corners, beyond - cap * fan);
                    ([hub, hub + place + 1, hub + place + 2], self.bottom && cap == 0)
                }
            };
            if is_forward != is_bottom { [a, b, c] } else { [a, c, b] }
        }
    }
}

/// The outward normal of each edge's wall. A wall of no width borrows that of the one before.
fn wall_normals(exec: &Exec, table: &ArcTable, prisms: &[Prism]) -> Result<Buffer<Vec3>> {
    let [mut normals] = table.segments().fill(exec, |line| {
        let (outline, prism) = (table.lines().get(line), &prisms[line]);
        move |edge| {
            let across = Segment::of(outline, table.positions(), edge).delta.cross(prism.direction);
            [resized(across, prism.turning).unwrap_or(across * 0.0).as_vec3()]
        }
    })?;
    table.segments().for_each(exec, &mut normals, |line, normals| {
        let last = normals.iter().copied().rfind(|&normal| normal != Vec3::ZERO);
        let mut before = last.unwrap_or(prisms[line].uv_axes[0].as_vec3());
        for normal in normals {
            if *normal == Vec3::ZERO {
                *normal = before;
            }
            before = *normal;
        }
        Ok(())
    })?;
    Ok(normals)
}
