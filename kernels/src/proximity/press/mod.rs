//! Pressing ground to roads and pads.
//!
//! A source is cut into `pieces`, each a shape in plan under a plane. At a point, `blend` makes one
//! height of the planes of the pieces nearby, which is above none that is within the `margin`. A
//! triangle no larger than the margin that lies over part of a piece then has all three corners
//! under that piece's plane, and so cannot poke through it.

mod blend;
mod index;
mod margin;
mod pads;
mod pieces;
mod roads;

use glam::{DVec2, DVec3, Vec3Swizzles};

use self::blend::Target;
pub use self::index::PressIndex;
use self::pieces::Pieces;
pub(crate) use self::roads::STUB;
use super::index::Index;
use super::queries::{Measure, Queries, extent};
use super::rings::Rings;
use super::source::{Edge, Source, SourceOutlines};
use super::zones::Zones;
use crate::geometry::{Column, Domain, Geometry, Numbers, Plane, Type};
use crate::memory::Buffer;
use crate::spatial::{Aabb, MISS};
use crate::{Exec, Result};

/// What a closed polyline stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClosedAs {
    /// A road that goes round.
    Road,
    /// The outline of a pad.
    Pad,
}

/// How to press ground.
#[derive(Clone, Copy, Debug)]
pub struct Press<'a> {
    /// A road's full width, at each of the source's points.
    pub widths: Numbers<'a>,
    /// The flat beyond an edge, at each of the ground's points. 0 suits the ground's polygons.
    pub margins: Numbers<'a>,
    /// The distance past the flat over which the ground returns to its own height.
    pub shoulder: f64,
    /// How far under the surface the flat lies.
    pub depth: f64,
    /// What closed polylines are.
    pub closed_as: ClosedAs,
    /// The point attribute for how fully a point is pressed, or `""`.
    pub weight: &'a str,
}

impl Press<'_> {
    /// The ground with new heights and normals.
    pub fn apply(&self, exec: &Exec, ground: &Geometry, source: &Geometry) -> Result<Geometry> {
        let (mut output, len) = (ground.clone(), ground.points().len());
        let positions = (len > 0).then(|| ground.points().require_f32("P", 3)).transpose()?;
        let (mut points, mut targets) = self.targets(exec, ground, &Source::of(exec, source)?)?;
        let heights = positions.map_or(Numbers::Constant(0.0), |it| it.numbers(1));
        let mut kept = 0;
        for place in 0..points.len() {
            (points[kept], targets[kept]) = (points[place], targets[place]);
            let is_finite = heights.get(points[kept] as usize).is_finite();
            kept += usize::from(is_finite && targets[kept].weight > 0.0);
        }
        let (points, targets) = (&points[..kept], &targets[..kept]);
        let height = |place: usize| heights.get(points[place] as usize);

        if !self.weight.is_empty() {
            let mut planes = [Plane::Uniform(0)];
            patch(exec, &mut planes, len, points, |place| [targets[place].weight as f32])?;
            output.points_mut().set_slot(Column::new(self.weight, Type::F32, planes))?;
        }
        let Some(column) = output.points_mut().get_mut("P").filter(|_| kept > 0) else {
            return Ok(output);
        };
        patch(exec, &mut column.planes_mut()[1..], len, points, |place| {
            [targets[place].press(height(place)) as f32]
        })?;
        for domain in [Domain::Point, Domain::Vertex] {
            let is_normal = |it: &&Column| it.ty() == Type::F32 && it.width() == 3;
            let Some(old) = ground[domain].get("normal").filter(is_normal) else { continue };
            let (elements, places) = elements_on(exec, ground, domain, points)?;
            let (normals, mut new) = (old.vectors(), old.clone());
            patch(exec, new.planes_mut(), ground[domain].len(), &elements, |element| {
                let (normal, place) = (normals.get(elements[element] as usize), places[element]);
                targets[place as usize].turn(normal, height(place as usize)).as_vec3().to_array()
            })?;
            output[domain].set(new);
        }
        Ok(output)
    }

    /// The points that may be in reach, and where each is pressed to.
    fn targets(
        &self,
        exec: &Exec,
        ground: &Geometry,
        source: &Source,
    ) -> Result<(Buffer<u32>, Buffer<Target>)> {
        if source.primitives() == 0 {
            return Ok(Default::default());
        }
        let queries = Queries::new(exec, ground.points(), Measure::Xz, self.margins)?;
        let widest = extent(exec, self.widths, source.geometry.points().len())?[1].max(0.0);
        let [least, most] = extent(exec, self.margins, queries.len)?;
        let is_measured = least <= 0.0 && !ground.topology().counts.is_empty();
        let across = queries.bounds.min.distance(queries.bounds.max);
        let utmost = if is_measured { most.max(margin::round_up(across)) } else { most };
        // With room to spare, since a very short segment takes its grade from those beside it.
        let room = DVec3::splat(utmost + self.shoulder + widest + 1.0);
        let near = Aabb { min: queries.bounds.min - room, max: queries.bounds.max + room };
        let layout = Layout::of(exec, source, self.closed_as, Some(near))?;
        let Layout { edges, outlines } = &layout;
        let shapes_within = |margin: f64| {
            let reach = margin + self.shoulder + 2.0 * blend::TOUCHING;
            let is_near = |bounds: &Aabb, radius: f64| queries.may_reach(bounds, reach + radius);
            let roads = exec.select(edges.len(), |edge| {
                let ends = source.ends(edges[edge]).map(|end| end.with_y(0.0));
                is_near(&Aabb::around(ends), 0.5 * widest)
            })?;
            let pads = exec.select(outlines.len(), |ring| {
                let corners = outlines.corners(ring).iter().map(|it| DVec3::new(it.x, 0.0, it.y));
                outlines.outline(ring) == ring && is_near(&Aabb::around(corners), 0.0)
            })?;
            Ok::<_, crate::Fault>((!roads.is_empty() || !pads.is_empty()).then_some((roads, pads)))
        };

        let mut own_margin = 0.0;
        if is_measured {
            // Measuring the polygons is the dearest step for ground that nothing is near.
            if shapes_within(utmost)?.is_none() {
                return Ok(Default::default());
            }
            own_margin = margin::of(exec, ground, &queries)?;
        }
        let most = most.max(own_margin);
        let Some((roads, pads)) = shapes_within(most)? else { return Ok(Default::default()) };

        let index = layout.pieces(exec, source, self.widths, [&roads, &pads])?;
        let reach = most + self.shoulder + blend::TOUCHING;
        let settle = |centre, radius| index.is_clear(centre, radius + reach).then_some(MISS);
        let points = Zones::new(exec, &queries, settle)?.open(exec, |_| true)?;
        let targets = index.answer(exec, &queries, &points, |index, point, margin, steps| {
            let margin = if margin > 0.0 { margin } else { own_margin };
            let target = Target::at(index, point, margin, self.shoulder, steps);
            Target { height: target.height - self.depth, ..target }
        })?;
        Ok((points, targets))
    }
}

/// A source as the edges of its roads and the outlines of its pads.
struct Layout {
    edges: Buffer<Edge>,
    outlines: SourceOutlines,
}

impl Layout {
    /// Most of the edges that miss the box `near` are left out.
    fn of(exec: &Exec, source: &Source, closed_as: ClosedAs, near: Option<Aabb>) -> Result<Self> {
        let is_face = source.face_test();
        let is_pad = |primitive: usize| {
            is_face(primitive) || (closed_as == ClosedAs::Pad && source.returns(primitive))
        };
        let edges = source.edges(exec, Measure::Xz, near, |it| !is_pad(it))?;
        Ok(Self { edges, outlines: SourceOutlines::of(exec, source, is_pad)? })
    }

    /// The pieces of the listed edges and outlines.
    fn pieces(
        &self,
        exec: &Exec,
        source: &Source,
        widths: Numbers,
        [roads, pads]: [&[u32]; 2],
    ) -> Result<Index<Pieces>> {
        let (mut all, mut rings) = (Vec::new(), Vec::new());
        roads::add(exec, source, (&self.edges, roads), widths, &mut all)?;
        pads::add(exec, source, (&self.outlines, pads), &mut rings, &mut all)?;
        Index::new(exec, Pieces { all, rings: Rings::new(exec, &rings)? })
    }
}

impl Target {
    fn press(&self, height: f64) -> f64 {
        self.height + (1.0 - self.weight) * (height - self.height)
    }

    /// A normal of the ground at `height`, once that is pressed: the chain rule, multiplied through
    /// by the normal's Y so that a wall needs no division.
    fn turn(&self, normal: DVec3, height: f64) -> DVec3 {
        let added: DVec2 = self.weight * self.slope + (self.height - height) * self.weight_slope;
        let lean = (1.0 - self.weight) * normal.xz() - normal.y * added;
        DVec3::new(lean.x, normal.y, lean.y).try_normalize().unwrap_or(normal)
    }
}

/// The points or vertices that stand on the listed `points`, and the place of each in that list.
fn elements_on(
    exec: &Exec,
    ground: &Geometry,
    domain: Domain,
    points: &[u32],
) -> Result<(Buffer<u32>, Buffer<u32>)> {
    if domain == Domain::Point {
        return Ok((exec.concat(&[points])?, exec.collect(points.len(), |place| place as u32)?));
    }
    let owners = &*ground.topology().vertex_points;
    let places = &mut *exec.filled(ground.points().len(), MISS)?;
    points.iter().zip(0..).for_each(|(&point, place)| places[point as usize] = place);
    let place = |vertex: usize| places[owners[vertex] as usize];
    let vertices = exec.select(owners.len(), |vertex| place(vertex) != MISS)?;
    let places = exec.collect(vertices.len(), |k| place(vertices[k] as usize))?;
    Ok((vertices, places))
}

/// Gives the `listed` elements of the first `N` planes new values, by their place in the list.
fn patch<const N: usize>(
    exec: &Exec,
    planes: &mut [Plane],
    len: usize,
    listed: &[u32],
    value: impl Fn(usize) -> [f32; N] + Sync,
) -> Result<()> {
    if listed.is_empty() {
        return Ok(());
    }
    for (plane, new) in planes.iter_mut().zip(exec.planes(listed.len(), value)?) {
        let (old, new) = (plane.words(), new.words());
        let mut words = exec.collect(len, |element| old.get(element))?;
        let slots = &mut *words;
        listed.iter().enumerate().for_each(|(place, &it)| slots[it as usize] = new.get(place));
        *plane = words.into();
    }
    Ok(())
}
