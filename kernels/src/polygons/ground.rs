//! Filling polygons with triangles, on a grid if they are to be draped.
//!
//! Every point is rounded to f32 before the triangles are chosen, so storing turns none over.

use glam::{DVec2, DVec3, IVec2};

use super::arrangement::{Arrangement, Crossings, EDGE_BYTES, Edge};
use super::monotone;
use super::outlines::{Outlines, Polygon};
use super::patch::Patch;
use super::ring::{area, resolution, sides, turn};
use super::subdivision::Subdivision;
use crate::geometry::Geometry;
use crate::{Exec, Result, ensure, refuse};

/// The polygons of `outlines` as a mesh that faces up. A `spacing` above 0 also cuts them along the
/// world's grid of that size.
pub fn ground_mesh(exec: &Exec, outlines: &Geometry, spacing: f64) -> Result<Geometry> {
    let outlines = Outlines::of(exec, outlines)?;
    let zero = DVec2::new(0.0 - exec.origin().x, exec.origin().z);
    let fill = |polygon: Polygon| fill(exec, polygon, Grid { spacing, zero });
    let patches = outlines.map(exec, fill, |patch| patch.points.len())?;
    Ok(Patch::join(exec, &outlines, &patches.iter().collect::<Vec<_>>())?.0)
}

#[derive(Clone, Copy)]
struct Grid {
    spacing: f64,
    /// Where the world's origin is, flattened.
    zero: DVec2,
}

/// Where a ring crosses a line of the grid.
struct Passage {
    /// The coordinate that is constant along the line.
    axis: usize,
    at: DVec3,
    /// The layers that begin here, as the other coordinate grows.
    layers: i32,
}

fn stored(value: f64) -> f64 {
    f64::from(value as f32) + 0.0
}

impl Grid {
    /// The lines from `low` up to, but not at, `high`.
    fn lines(self, axis: usize, low: f64, high: f64) -> impl Iterator<Item = f64> {
        let number = |place: f64| ((place - self.zero[axis]) / self.spacing).floor() as i64;
        let numbers = if self.spacing > 0.0 { number(low)..number(high) + 2 } else { 0..0 };
        let lines = numbers.map(move |line| stored(line as f64 * self.spacing + self.zero[axis]));
        lines.filter(move |line| (low..high).contains(line))
    }

    /// About how many lines a segment crosses.
    fn count(self, from: DVec3, to: DVec3) -> f64 {
        let way = (to - from).truncate().abs().element_sum();
        if self.spacing > 0.0 { way / self.spacing } else { 0.0 }
    }

    /// A ring with a corner wherever it crosses a line. It has `layers` on its left.
    fn divide(self, ring: &[DVec3], layers: i32, passages: &mut Vec<Passage>) -> Vec<DVec3> {
        let mut divided = Vec::with_capacity(ring.len());
        for (from, to) in sides(ring) {
            divided.push(from);
            let first = divided.len();
            for axis in 0..2 {
                // Working from the lower end gives two polygons the same points on a shared edge.
                let is_rising = from[axis] < to[axis];
                let (low, high) = if is_rising { (from, to) } else { (to, from) };
                let layers = if is_rising == (axis == 0) { layers } else { -layers };
                for line in self.lines(axis, low[axis], high[axis]) {
                    let share = (line - low[axis]) / (high[axis] - low[axis]);
                    let mut at = low + (high - low) * share;
                    (at[axis], at[1 - axis]) = (line, stored(at[1 - axis]));
                    passages.push(Passage { axis, at, layers });
                    divided.push(at);
                }
            }
            let ahead = |at: &DVec3| (*at - from).truncate().dot((to - from).truncate());
            divided[first..].sort_by(|a, b| ahead(a).total_cmp(&ahead(b)));
        }
        divided
    }
}

/// The stretches of the grid's lines that are inside, each with its constant axis.
fn spans(mut passages: Vec<Passage>) -> Vec<(usize, [DVec3; 2])> {
    let key = |&Passage { axis, at, .. }: &Passage| (axis, at[axis], at[1 - axis]);
    passages.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    // The passages of a line add up to nothing, so no span reaches from one line to the next.
    let mut layers = 0;
    let inside = passages.windows(2).filter(|pair| {
        layers += pair[0].layers;
        layers > 0
    });
    inside.map(|pair| (pair[0].axis, [pair[0].at, pair[1].at])).collect()
}

/// A polygon's plane graph, with a height for each vertex and the weight that this has so far.
struct Draft {
    arrangement: Arrangement,
    heights: Vec<(f64, f64)>,
}

impl Draft {
    /// A corner of a ring has an infinite weight, and so keeps its height.
    fn vertex(&mut self, at: DVec3, weight: f64) -> u32 {
        let vertex = self.arrangement.vertices.weld(at.truncate());
        match self.heights.get_mut(vertex as usize) {
            None => self.heights.push((at.z, weight)),
            Some((height, total)) if total.is_finite() => {
                *total += weight;
                *height += (at.z - *height) * (weight / *total);
            }
            Some(_) => {}
        }
        vertex
    }

    /// Cuts along a span. A point of the grid blends the heights of its two spans, and leans to
    /// the one whose ends are nearer.
    fn cut(&mut self, grid: Grid, axis: usize, [from, to]: [DVec3; 2]) {
        let (low, high) = (from[1 - axis], to[1 - axis]);
        let (mut last, end) = (self.vertex(from, f64::INFINITY), self.vertex(to, f64::INFINITY));
        let cut = Edge { is_cut: true, ..Edge::default() };
        for line in grid.lines(1 - axis, low, high).filter(|&line| line > low) {
            let mut at = from + (to - from) * ((line - low) / (high - low));
            at[1 - axis] = line;
            let next = self.vertex(at, 1.0 / ((line - low) * (high - line)));
            self.arrangement.edges.push(cut.between(std::mem::replace(&mut last, next), next));
        }
        self.arrangement.edges.push(cut.between(last, end));
    }
}

fn fill(exec: &Exec, polygon: Polygon, grid: Grid) -> Result<Patch> {
    let primitive = polygon.primitive();
    ensure!(
        grid.spacing == 0.0 || grid.spacing > 2.0 * polygon.rounding(),
        "\"spacing\" is {}, which is finer than positions can be stored at primitive {primitive}; \
         raise it",
        grid.spacing
    );
    let (mut rings, mut passages, mut room, mut finest) = (Vec::new(), Vec::new(), 0.0, 0.0_f64);
    for (place, ring) in polygon.rings().enumerate() {
        let area = area(polygon.flat(ring));
        if area == 0.0 && place == 0 {
            return Ok(Patch::default());
        } else if area != 0.0 {
            let corners: Vec<_> = polygon.corners(ring).collect();
            room += sides(&corners).map(|(from, to)| 1.0 + grid.count(from, to)).sum::<f64>();
            exec.admit(room, EDGE_BYTES, "polygon edges")?;
            let layers = if (area > 0.0) == (place == 0) { 1 } else { -1 };
            rings.push((grid.divide(&corners, layers, &mut passages), layers));
            finest = finest.max(resolution(polygon.flat(ring)));
        }
    }
    let spans = spans(passages);
    room += spans.iter().map(|&(_, [from, to])| 1.0 + grid.count(from, to)).sum::<f64>();
    let room = exec.admit(room, EDGE_BYTES, "polygon edges")?;

    let mut draft = Draft { arrangement: Arrangement::new(exec, finest, room)?, heights: vec![] };
    for (ring, layers) in rings {
        let vertices: Vec<_> = ring.iter().map(|&at| draft.vertex(at, f64::INFINITY)).collect();
        draft.arrangement.add_ring(&vertices, IVec2::X * layers);
    }
    for (axis, ends) in spans {
        exec.check()?;
        draft.cut(grid, axis, ends);
    }
    let Draft { mut arrangement, heights } = draft;
    let is_resolved = arrangement.resolve(exec, Crossings::Split, finest)?;
    let subdivision = if is_resolved { Subdivision::of(exec, &arrangement)? } else { None };
    let Some(subdivision) = subdivision else {
        refuse!("the edges of primitive {primitive} could not be untangled; use polygonBoolean");
    };

    // Only where a ring crosses another, or itself, is there a vertex with no height.
    let incline = polygon.incline();
    let position = |&(at, vertex): &(DVec2, u32)| {
        let height = heights.get(vertex as usize).map_or_else(|| incline.height(at), |it| it.0);
        at.map(stored).extend(height)
    };
    let positions: Vec<_> = subdivision.vertices.iter().map(position).collect();
    Ok(shaded(&positions, grid, monotone::fill(exec, &subdivision)?))
}

/// The triangles that have an area, over the points that they use, with normals weighted by area.
fn shaded(positions: &[DVec3], grid: Grid, mut triangles: Vec<[u32; 3]>) -> Patch {
    let mut normals = vec![DVec3::ZERO; positions.len()];
    triangles.retain(|triangle| {
        let [a, b, c] = triangle.map(|corner| positions[corner as usize]);
        let up = turn(a.truncate(), b.truncate(), c.truncate());
        if up > 0.0 {
            let normal = (b - a).cross(c - a).with_z(up);
            triangle.iter().for_each(|&corner| normals[corner as usize] += normal);
        }
        up > 0.0
    });
    let mut patch = Patch::default();
    let add = |(&at, normal): (&DVec3, DVec3)| match normal.z > 0.0 {
        true => patch.add(at, normal / normal.length(), at.truncate() - grid.zero),
        false => u32::MAX,
    };
    let numbers: Vec<_> = positions.iter().zip(normals).map(add).collect();
    triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
    Patch { triangles, ..patch }
}
