//! Raising closed polylines into prisms.

use glam::{DVec2, Vec3};

use super::caps::{Cap, Footprints, RingCorner};
use super::mesh::Triangle;
use super::prism::{Prism, resized};
use super::skin::{Skin, SkinPoint};
use crate::geometry::{Column, Domain, Geometry, HOLE_OF, Numbers, Shape, Vectors};
use crate::memory::Buffer;
use crate::paths::{ArcTable, Curve, Polyline, Polylines, Segment};
use crate::polygons::Holes;
use crate::{Exec, Result, ensure};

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

impl Extrusion<'_> {
    /// The prisms of all the polylines of `outlines`, which must be closed. Those that `holeOf`
    /// marks are holes through another's prism.
    pub fn skin(&self, exec: &Exec, outlines: &Geometry) -> Result<Geometry> {
        let primitives = &outlines[Domain::Primitive];
        let marks = primitives.get(HOLE_OF).map(|_| primitives.require_shaped(HOLE_OF, Shape::I32));
        // A polygon node's rings may have the shortest of edges, and it may rightly leave none.
        let is_linked = marks.transpose()?.is_some_and(Column::is_links);
        let lines = match is_linked && primitives.is_empty() {
            true => Polylines::of(exec, outlines)?,
            false => Polylines::unless_empty(exec, outlines)?,
        };
        let table = ArcTable::new(exec, lines, outlines.points().require_f32("P", 3)?.vectors())?;
        let (lines, positions) = (table.lines(), table.positions());
        let plan = |caps: &[Cap]| {
            let size = |line| self.size(lines.get(line), caps.get(line).unwrap_or(&Cap::Fan));
            Skin::plan(exec, outlines, lines, size)
        };
        let fanned = plan(&[])?;

        let holes = Holes::of(exec, outlines, lines.primitives())?;
        let footprints = Footprints { lines, positions, holes: holes.as_ref() };
        let prisms = self.prisms(exec, &footprints, is_linked)?;
        let normals = wall_normals(exec, &table, &prisms)?;
        let (prisms, normals) = (&*prisms, &*normals);
        let outline = |line: usize| (prisms[line].uv_axes, prisms[line].is_concave != 0);
        let caps = footprints.caps(exec, self.bottom || self.top, outline)?;
        let skin = if caps.is_empty() { fanned } else { plan(&caps)? };

        let points = |line: usize| {
            let normals = &normals[table.segments().range(line)];
            self.points(table.curve(line), positions, &prisms[line], normals)
        };
        skin.build(exec, points, |line| {
            self.triangles(&skin, lines, line, &prisms[line], caps.get(line))
        })
    }

    /// The numbers of a ring's points and triangles.
    fn size(&self, outline: Polyline, cap: &Cap) -> Result<[f64; 2]> {
        let (primitive, corners) = (outline.primitive, outline.segments() as f64);
        ensure!(
            outline.is_closed(),
            "primitive {primitive} is an open polyline, so has no inside; close it, or sweep a \
             profile along it instead"
        );
        ensure!(corners >= 3.0, "primitive {primitive} has {corners} corners, but needs 3 or more");
        let (walls, caps) = (f64::from(self.walls), f64::from(self.bottom) + f64::from(self.top));
        let (points, triangles) = match cap {
            Cap::Fan => (corners, corners - 2.0),
            Cap::Triangles(triangles) => (corners, triangles.len() as f64),
            Cap::Absent => (0.0, 0.0),
        };
        Ok([4.0 * walls * corners + caps * points, 2.0 * walls * corners + caps * triangles])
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

    /// Two triangles for each wall, then the bottom's, then the top's.
    fn triangles(
        &self,
        skin: &Skin,
        lines: &Polylines,
        line: usize,
        prism: &Prism,
        cap: Option<&Cap>,
    ) -> impl FnMut(u32) -> Triangle {
        let corners = lines.get(line).segments() as u32;
        let (is_forward, is_rising) = (prism.winding > 0.0, prism.travel() > 0.0);
        let (has_walls, has_bottom) = (u32::from(self.walls), self.bottom);
        let listed = if let Some(Cap::Triangles(listed)) = cap { Some(&**listed) } else { None };
        let per_cap = listed.map_or(corners - 2, |listed| listed.len() as u32);
        move |rank| {
            let ([a, b, c], is_kept) = match rank.checked_sub(2 * has_walls * corners) {
                None => {
                    let corners = if rank % 2 == 0 { [0, 1, 2] } else { [1, 3, 2] };
                    (corners.map(|corner| rank / 2 * 4 + corner), is_forward)
                }
                Some(beyond) => {
                    let cap = u32::from(beyond >= per_cap);
                    let (place, is_bottom) = (beyond - cap * per_cap, has_bottom && cap == 0);
                    // The points that each corner of a ring has before those of this cap.
                    let before = 4 * has_walls + cap;
                    match listed {
                        None => {
                            let hub = before * corners;
                            ([hub, hub + place + 1, hub + place + 2], is_forward != is_bottom)
                        }
                        Some(listed) => {
                            let rank = |[ring, corner]: RingCorner| {
                                let corners = lines.get(ring as usize).segments() as u32;
                                skin.rank_from(line, ring as usize, before * corners + corner)
                            };
                            (listed[place as usize].map(rank), is_rising != is_bottom)
                        }
                    }
                }
            };
            if is_kept { [a, b, c] } else { [a, c, b] }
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
